//! A repository's ban on sending: `judge: local` in its config. Only a person lifts one.

use serde::{Deserialize, Serialize};

use crate::oid::Oid;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "what", rename_all = "snake_case")]
pub enum Ban {
    /// `file` states it. If it does so `between_turns`, no agent can be behind its removal before
    /// the next turn.
    Seen { file: String, between_turns: bool },
    /// It was taken out of the config while an agent was at work, and still holds.
    Missing,
    /// The journal of the linked worktree at `root` holds one, which outlives that worktree.
    SeenInWorktree { root: String },
    /// A verdict on `tree` shows it being taken out of `files`. Accepting that lifts it.
    RemovalShown { tree: Oid, files: Vec<String> },
    /// The person took it out between turns, or ran `allow-sending`.
    Lifted,
    /// No snapshot in use still states the ban that was lifted, so one that does states a new one.
    Gone,
}
