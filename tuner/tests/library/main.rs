//! The tuner's library, on a made-up stack machine and made-up profiles.

mod machine;
mod profiles;
mod running;
mod selection;
mod workloads;
