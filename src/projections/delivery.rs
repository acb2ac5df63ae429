//! Corrections that wait for a session's next turn.

use serde::{Deserialize, Serialize};

use crate::events::Record;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DeliveryState {}

impl DeliveryState {
    pub fn apply(&mut self, _record: &Record) {}
}
