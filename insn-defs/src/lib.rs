//! Ruby's instruction set in the supergen DSL. The definitions are the `*.vm.rs` files beside this
//! crate's manifest; the crate exists so that they travel with a Cargo package.
