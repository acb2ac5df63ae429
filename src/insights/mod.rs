//! What the whole journal can tell: past decisions made again, and how good they were.
//!
//! Everything here but `eval` reads events alone: no texts, git objects or network.

pub mod calibration;
pub mod eval;
pub mod findings;
mod question;
pub mod replay;
mod scope;
mod share;
pub mod summary;
mod trial;

pub use self::question::{Question, Version};
pub use self::scope::{Coverage, Scope};
pub use self::share::Share;
pub use self::trial::Trial;

/// The name that JSON has for a variant without fields.
fn name_of(variant: impl serde::Serialize) -> String {
    let name = serde_json::to_value(variant).unwrap_or_default();
    name.as_str().unwrap_or("unjudged").to_owned()
}
