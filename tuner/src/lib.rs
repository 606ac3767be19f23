//! The tuner: profiles a VM that supergen generated, selects superinstructions for it, rebuilds it and
//! measures the result. `cargo supergen` is [`commands`] with a `main`.

pub mod cargo;
pub mod chart;
pub mod commands;
pub mod console;
pub mod definitions;
pub mod files;
pub mod guest;
pub mod measure;
pub mod profile;
pub mod select;
pub mod workload;
