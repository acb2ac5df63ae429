//! The fold that knows whether a ban on sending stands.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::events::ban::Ban;
use crate::events::{Event, Reviewed};
use crate::oid::Oid;

/// The person may accept a verdict that a dry run or a newer judge has overtaken.
const REMOVALS_KEPT: usize = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Status {
    #[default]
    NeverSeen,
    Standing,
    /// Older snapshots may still state it.
    Lifted,
    Gone,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BanState {
    pub status: Status,
    /// The config that last stated it.
    pub file: Option<String>,
    /// No agent has been at work since the config was last seen to state it.
    pub is_untouched: bool,
    /// Linked worktrees that have had a ban of their own.
    pub worktrees: BTreeSet<String>,
    /// Trees whose verdicts show its removal, and from which files.
    pub removals: Vec<(Oid, Vec<String>)>,
}

impl BanState {
    pub fn apply(&mut self, event: &Event) {
        match event {
            Event::Ban(Ban::Seen {
                file,
                between_turns,
            }) => {
                (self.status, self.is_untouched) = (Status::Standing, *between_turns);
                self.file = Some(file.clone());
            }
            Event::Ban(Ban::SeenInWorktree { root }) => drop(self.worktrees.insert(root.clone())),
            Event::Ban(Ban::RemovalShown { tree, files }) => {
                self.removals.insert(0, (tree.clone(), files.clone()));
                self.removals.truncate(REMOVALS_KEPT);
            }
            Event::Ban(Ban::Lifted) => self.lift(),
            Event::Reviewed(review) if self.is_lifted_by(review) => self.lift(),
            Event::Ban(Ban::Gone) if self.status == Status::Lifted => self.status = Status::Gone,
            Event::Ban(Ban::Missing) | Event::Prompt(_) | Event::ToolCall(_) => {
                self.is_untouched = false;
            }
            // It may have been a ban.
            Event::Unknown(unknown) if unknown.kind == "ban" => {
                (self.status, self.is_untouched) = (Status::Standing, false);
            }
            _ => {}
        }
    }

    fn lift(&mut self) {
        (self.status, self.is_untouched) = (Status::Lifted, false);
        self.removals.clear();
    }

    fn is_lifted_by(&self, review: &Reviewed) -> bool {
        let is_accepted = |file: &String| {
            let accepted = review.files.as_ref();
            accepted.is_none_or(|paths| paths.iter().any(|path| path.as_str() == file))
        };
        let mut removals = self.removals.iter();
        removals.any(|(tree, files)| *tree == review.tree && files.iter().all(is_accepted))
    }
}
