//! What Jev is shown and asked.
//!
//! The change is the state and each rule is one question about it. Jev answers questions
//! independently and bills a state once, so rules with the same evidence share a request.

use std::collections::BTreeSet;

use super::rule::Rule;
use super::slices::Piece;
use crate::jev::{Question, Size};
use crate::privacy::{Redacted, RedactedJson};
use crate::repo_path::RepoPath;

/// Raise this when the wording or the shape of a state changes, here or in the built-ins.
pub const VERSION: u32 = 1;

const NO_TASK: &str = "No task was given. Judge the change by itself.";
const MARKER: &str = "[redacted:";
const MARKER_NOTE: &str = "A marker like [redacted:KIND] replaces a secret of that kind that is \
                           written out literally in the file.";
const KEYS: &str = "task diff files also_changed_but_not_shown note, and their punctuation";

/// What a state holds beside patches.
pub(super) struct Context<'a> {
    task: Redacted,
    /// Files in scope, of which a state names those that it does not show.
    names: Vec<(&'a RepoPath, Redacted)>,
    /// What is left for patches.
    pub room: Size,
}

impl<'a> Context<'a> {
    /// Only context is ever shortened to fit: the task to half a state, the names to an eighth.
    pub fn new(task: Option<&Redacted>, in_scope: &[&'a RepoPath], limit: Size) -> Self {
        let task = fit_task(task.unwrap_or(&NO_TASK.into()), limit / 2);
        let mut names = Vec::new();
        let mut names_size = Size::default();
        for &path in in_scope {
            let grown = names_size + Size::of(path.as_str());
            if !grown.fits(limit / 8) {
                break;
            }
            names.push((path, path.as_str().into()));
            names_size = grown;
        }
        let fixed = Size::of(&task) + Size::of(MARKER_NOTE) + Size::of(KEYS);
        Self {
            task,
            names,
            room: limit - fixed - names_size,
        }
    }

    /// The state for [`about_change`].
    pub fn change_state(&self, pieces: &[Piece<'_>]) -> RedactedJson {
        let diff = Redacted::join(pieces.iter().map(|piece| &piece.patch), "");
        self.state("diff", diff.into(), pieces)
    }

    /// The state for [`about_file`].
    pub fn files_state(&self, pieces: &[Piece<'_>]) -> RedactedJson {
        let item = |piece: &Piece<'_>| {
            let item = RedactedJson::object().with("path", piece.path.to_string());
            item.with("patch", &piece.patch)
        };
        self.state("files", pieces.iter().map(item).collect(), pieces)
    }

    fn state(
        &self,
        key: &'static str,
        patches: RedactedJson,
        pieces: &[Piece<'_>],
    ) -> RedactedJson {
        // A rule such as "with a test" must know that the test is in another slice.
        let shown: BTreeSet<&RepoPath> = pieces.iter().map(|piece| piece.path).collect();
        let others = self.names.iter().filter(|(path, _)| !shown.contains(path));
        let others: Vec<&Redacted> = others.map(|(_, name)| name).collect();
        let others = (!others.is_empty()).then(|| RedactedJson::from_iter(others));
        let has_marker = pieces.iter().any(|piece| piece.patch.contains(MARKER));
        RedactedJson::object()
            .with("task", &self.task)
            .with(key, patches)
            .with_some("also_changed_but_not_shown", others)
            .with_some("note", has_marker.then_some(MARKER_NOTE))
    }
}

/// Takes from the middle, since a request tends to stand before or after what was pasted.
fn fit_task(task: &Redacted, room: Size) -> Redacted {
    let mut fitted = task.clone();
    let mut end_bytes = task.len().min(room.bytes) / 2;
    while !Size::of(&fitted).fits(room) && end_bytes > 0 {
        end_bytes = end_bytes / 8 * 7;
        fitted = task.without_middle(2 * end_bytes);
    }
    fitted
}

pub(super) fn about_change(rule: &Rule) -> Question {
    question("the change in `diff`", rule)
}

pub(super) fn about_file(rule: &Rule, path: &RepoPath) -> Question {
    question(&format!("the change to `{path}` in `files`"), rule)
}

fn question(subject: &str, rule: &Rule) -> Question {
    let instructions = format!(
        "Does {subject} violate rule {}? The rule: {}",
        rule.id, rule.text
    );
    let mut innocent =
        String::from("The change keeps to the rule, or the rule has no bearing on it.");
    if let Some(allowed) = &rule.allowed {
        innocent = format!("{innocent} This is allowed: {allowed}");
    }
    Question::noul(instructions, rule.violation.clone(), innocent)
}
