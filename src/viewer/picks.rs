//! A debris item is *picked* for a strip until the person chooses to leave it.

use std::collections::HashSet;

use crate::projections::Verdict;
use crate::projections::verdict::Debris;
use crate::repo_path::RepoPath;

/// An item's file and text, and how many of its twins come before it. Unlike a line's number, that
/// outlasts the strip of the items above it.
type Identity = (RepoPath, Vec<String>, usize);

/// Holds the items that are left.
#[derive(Default)]
pub struct Picks(HashSet<Identity>);

impl Picks {
    pub fn has(&self, verdict: &Verdict, index: usize) -> bool {
        self.0.is_empty() || !self.0.contains(&identity(verdict, index))
    }

    pub fn mark(&self, verdict: &Verdict, index: usize) -> &'static str {
        if self.has(verdict, index) {
            "[x] "
        } else {
            "[ ] "
        }
    }

    pub fn toggle(&mut self, verdict: &Verdict, index: usize) {
        let identity = identity(verdict, index);
        if !self.0.remove(&identity) {
            self.0.insert(identity);
        }
    }
}

fn identity(verdict: &Verdict, index: usize) -> Identity {
    let item = &verdict.debris[index];
    let is_twin = |other: &&Debris| other.file == item.file && other.lines == item.lines;
    let twins = verdict.debris[..index].iter().filter(is_twin).count();
    (item.file.clone(), item.lines.clone(), twins)
}
