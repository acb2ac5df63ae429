//! Reads the two sides of a changed file, or says why it must not or cannot be read.

use anyhow::Result;

use super::diff::{self, TextDiff};
use super::renames;
use crate::events::Status;
use crate::git::{self, Change, Content, Entry, Mode, Repo};
use crate::privacy::{self, Sensitivity};
use crate::repo_path::RepoPath;
use crate::syntax::{self, Quiet};
use crate::text;

/// A changed file. A rename is one change, from `old_path` to `path`.
#[derive(Clone, Debug)]
pub struct ChangedFile {
    pub path: RepoPath,
    pub old_path: Option<RepoPath>,
    pub old: Option<Entry>,
    pub new: Option<Entry>,
}

/// Why a file's change cannot be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unreadable {
    Secret,
    Binary,
    TooLarge(u64),
    Submodule,
    Missing,
    /// It could be read, and nothing would be learnt.
    Bulk,
    BrokenNotebook,
}

impl Unreadable {
    pub fn describe(self) -> String {
        const MIB: f64 = 1024.0 * 1024.0;
        match self {
            Self::Secret => "secret file: its content is never read or sent".into(),
            Self::Binary => "not text (binary or UTF-16)".into(),
            Self::TooLarge(bytes) if bytes <= git::MAX_FILE_BYTES => {
                "one of too many large untracked files; commit or ignore them".into()
            }
            Self::TooLarge(bytes) => {
                format!(
                    "{:.1} MiB is over the limit of {} MiB",
                    bytes as f64 / MIB,
                    git::MAX_FILE_BYTES as f64 / MIB
                )
            }
            Self::Bulk => "bulk data, which is not sent or read".into(),
            Self::BrokenNotebook => "not a valid notebook, so its cells cannot be read".into(),
            Self::Submodule => {
                "a submodule or nested repository changed; run jev-lens inside it".into()
            }
            Self::Missing => {
                "its content could not be read (Git LFS, a filter or permissions)".into()
            }
        }
    }
}

/// `changes` in path order, with each rename as one.
pub fn with_renames(repo: &Repo, changes: &[Change]) -> Result<Vec<ChangedFile>> {
    let mut files: Vec<Option<ChangedFile>> =
        changes.iter().map(|it| Some(it.clone().into())).collect();
    for (from, to) in renames::find(repo, changes)? {
        if let (Some(source), Some(target)) = (files[from].take(), &mut files[to]) {
            (target.old_path, target.old) = (Some(source.path), source.old);
        }
    }
    Ok(files.into_iter().flatten().collect())
}

impl From<Change> for ChangedFile {
    fn from(Change { path, old, new }: Change) -> Self {
        let old_path = None;
        Self {
            path,
            old_path,
            old,
            new,
        }
    }
}

impl ChangedFile {
    /// Both names, so that moving a file takes it out of neither a scope nor secrecy.
    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.old_path.iter().chain([&self.path])
    }

    pub fn is_secret(&self) -> bool {
        let mut names = self.paths().map(RepoPath::name);
        names.any(|name| privacy::sensitivity(&name) == Some(Sensitivity::Secret))
    }

    pub fn status(&self) -> Status {
        match (&self.old, &self.new) {
            _ if self.old_path.is_some() => Status::Renamed,
            (None, _) => Status::Added,
            (_, None) => Status::Deleted,
            _ => Status::Modified,
        }
    }

    /// Changes whenever the file's new content or mode does.
    pub fn content_id(&self) -> String {
        let new = self
            .new
            .as_ref()
            .map(|entry| format!("{} {}", entry.mode.octal(), entry.id));
        text::digest(new.unwrap_or_default(), 16)
    }

    /// The diff, not yet redacted.
    pub fn read(&self, repo: &Repo) -> Result<Result<TextDiff, Unreadable>> {
        if self.is_secret() {
            return Ok(Err(Unreadable::Secret));
        }
        let (new, old) = (
            side(repo, self.new.as_ref())?,
            side(repo, self.old.as_ref())?,
        );
        Ok(new.and_then(|new| Ok(TextDiff::new(old?, new))))
    }

    /// The new side alone, not yet redacted, if it may be read and is on this machine.
    pub fn new_text(&self, repo: &Repo) -> Option<String> {
        let entry = self
            .new
            .as_ref()
            .filter(|it| !self.is_secret() && repo.has(&it.id))?;
        let bytes = side(repo, Some(entry)).ok()?.ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// Why the file's `diff` cannot matter, if syntax trees prove that.
    pub fn quiet_change(&self, diff: &TextDiff) -> Option<Quiet> {
        let same_plain_file = self.status() == Status::Modified
            && self.header().is_empty()
            && self.new.as_ref().is_some_and(|new| new.mode != Mode::Link);
        // Decoding may have hidden a difference wherever it replaced a byte.
        let is_exact = !diff.old.contains('\u{fffd}') && !diff.new.contains('\u{fffd}');
        (same_plain_file && is_exact)
            .then(|| syntax::quiet_change(&self.path.name(), &diff.old, &diff.new))?
    }

    /// What changed besides lines, in git's words. It is never empty for a change with no changed lines.
    pub fn header(&self) -> String {
        let renamed = self
            .old_path
            .as_ref()
            .map(|old| format!("rename from {old}\n"));
        renamed.unwrap_or_default() + &self.mode_lines()
    }

    pub(super) fn mode_lines(&self) -> String {
        let mode = |side: &Option<Entry>| side.as_ref().map(|entry| entry.mode.octal());
        match (mode(&self.old), mode(&self.new)) {
            (None, Some(new)) => format!("new file mode {new}\n"),
            (Some(old), None) => format!("deleted file mode {old}\n"),
            (Some(old), Some(new)) if old != new => format!("old mode {old}\nnew mode {new}\n"),
            _ => String::new(),
        }
    }
}

fn side(repo: &Repo, entry: Option<&Entry>) -> Result<Result<Vec<u8>, Unreadable>> {
    Ok(match entry.map(|entry| repo.read(entry)).transpose()? {
        None => Ok(Vec::new()),
        Some(Content::Bytes(bytes)) if diff::is_binary(&bytes) => Err(Unreadable::Binary),
        Some(Content::Bytes(bytes)) => Ok(bytes),
        Some(Content::TooLarge(size)) => Err(Unreadable::TooLarge(size)),
        Some(Content::Submodule) => Err(Unreadable::Submodule),
        Some(Content::Missing) => Err(Unreadable::Missing),
    })
}

/// The text of `path` in `tree`, if it is an ordinary file there.
pub fn text_in(repo: &Repo, tree: &git::Oid, path: &str) -> Result<Option<String>> {
    let entry = repo
        .entry(tree, &RepoPath::new(path))?
        .filter(|entry| entry.mode != Mode::Link);
    Ok(match entry.map(|entry| repo.read(&entry)).transpose()? {
        Some(Content::Bytes(bytes)) => Some(String::from_utf8_lossy(&bytes).into_owned()),
        _ => None,
    })
}
