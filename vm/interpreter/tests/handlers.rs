//! Every handler of the selected set, and every plain one, against the instruction definitions.

use superrb_runtime::externs::*;

supergen::tests!();
