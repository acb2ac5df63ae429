//! The lens's thresholds, as settings.

use super::values::{at_least, probability};
use crate::events::Policy;

impl Policy {
    pub const NAMES: [&str; 6] = [
        "green",
        "unsure",
        "file_threshold",
        "kind_confidence",
        "debris_threshold",
        "tiny_lines",
    ];

    /// Sets one of [`Self::NAMES`]. The error says what would be valid.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
        match name {
            "green" => self.green = probability(value)?,
            "unsure" => self.unsure = probability(value)?,
            "file_threshold" => self.file_threshold = probability(value)?,
            "kind_confidence" => self.kind_confidence = probability(value)?,
            "debris_threshold" => self.debris_threshold = probability(value)?,
            "tiny_lines" => self.tiny_lines = at_least(0)(value)?,
            _ => return Err(format!("one of {}", Self::NAMES.join(", "))),
        }
        Ok(())
    }
}
