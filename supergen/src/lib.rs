//! Run-time support for interpreters that supergen generates.

pub mod profile;
