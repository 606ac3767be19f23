//! The interpreter that supergen generates from Ruby's instruction definitions. It is the only crate
//! that depends on the selected set, so a new set rebuilds nothing else.

use superrb_runtime::externs::*;

supergen::interpreter!();
