//! Repository rules, through real git and the binary.

mod real_diffs;
