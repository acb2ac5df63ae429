//! Keeps credentials on the machine: which files hold them, and where they are in other text.

mod paths;

pub use paths::{Sensitivity, sensitivity};
