//! Removes listed debris from the working tree, and puts it back.
//!
//! A [`Plan`] is worked out from the files as they are on disk, and changes nothing. It is shown,
//! confirmed and then applied. Whatever is not as it was judged is skipped, with the reason.

mod undo;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

pub(super) use self::undo::last_strip;
pub use self::undo::{Undone, undo};
use super::disk;
use crate::ask::Progress;
use crate::change::diff::TextDiff;
use crate::debris::{self, Unsafe};
use crate::events::strip::{Choice, Item, Rewritten, Stripped};
use crate::events::{Backend, Batch};
use crate::projections::Verdict;
use crate::projections::verdict::Debris;
use crate::repo_path::RepoPath;
use crate::settings::Settings;
use crate::store::{Lock, Store};
use crate::text::count;

const MOVED: &str = "content moved";

pub struct Plan {
    pub edits: Vec<Edit>,
    pub skipped: Vec<Skipped>,
    deselected: Vec<Debris>,
}

/// One file's part in a plan.
pub struct Edit {
    pub path: RepoPath,
    pub items: Vec<Debris>,
    before: Vec<u8>,
    after: Vec<u8>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Skipped {
    #[serde(flatten)]
    pub item: Debris,
    pub reason: String,
}

/// What applying a plan did.
pub struct Applied {
    pub removed: Vec<Debris>,
    pub skipped: Vec<Skipped>,
    /// Nothing but the strip has changed since the verdict.
    follows_verdict: bool,
}

impl Edit {
    pub fn diff(&self) -> TextDiff {
        TextDiff::new(&self.before, &self.after)
    }

    /// Why it cannot be made now, if so. The confirmation may have taken minutes.
    fn check(&self, root: &Path) -> Result<(), String> {
        if !disk::read(root, &self.path).is_ok_and(|now| now == self.before) {
            return Err(MOVED.into());
        }
        disk::check_replaceable(root, &self.path).map_err(unwritable)
    }
}

fn unwritable(error: std::io::Error) -> String {
    format!("cannot write it: {error}")
}

impl Plan {
    /// Plans to remove `chosen`. `deselected` is what the person saw and chose to keep.
    pub fn new(root: &Path, chosen: Vec<Debris>, deselected: Vec<Debris>) -> Self {
        let mut by_file: BTreeMap<RepoPath, Vec<Debris>> = BTreeMap::new();
        for item in chosen {
            by_file.entry(item.file.clone()).or_default().push(item);
        }
        let mut plan = Self {
            edits: Vec::new(),
            skipped: Vec::new(),
            deselected,
        };
        for (path, items) in by_file {
            match disk::read(root, &path) {
                Ok(content) => plan.add_file(path, content, items),
                Err(error) => plan.skip(items, error),
            }
        }
        plan
    }

    fn add_file(&mut self, path: RepoPath, before: Vec<u8>, mut items: Vec<Debris>) {
        let text = String::from_utf8_lossy(&before);
        let lines: Vec<&str> = text.split('\n').collect();
        self.skip(
            items.extract_if(.., |item| !is_in_place(item, &lines)),
            MOVED,
        );
        while !items.is_empty() {
            let ranges: Vec<_> = items.iter().map(|item| item.line..=item.end_line).collect();
            match debris::remove(&path.name(), &before, &ranges) {
                Ok(after) => {
                    return self.edits.push(Edit {
                        path,
                        items,
                        before,
                        after,
                    });
                }
                Err(ref why @ Unsafe::NotCandidates(ref strays)) => {
                    self.skip(
                        items.extract_if(.., |item| strays.contains(&item.line)),
                        why,
                    );
                }
                Err(why) => self.skip(items.drain(..), why),
            }
        }
    }

    fn skip(&mut self, items: impl IntoIterator<Item = Debris>, reason: impl ToString) {
        self.skipped.extend(items.into_iter().map(|item| Skipped {
            item,
            reason: reason.to_string(),
        }));
    }

    pub fn removals(&self) -> Vec<Debris> {
        self.edits
            .iter()
            .flat_map(|edit| edit.items.clone())
            .collect()
    }

    /// Rewrites the files and records that. `one_off` says that `verdict` is not the pending one.
    pub fn apply(mut self, store: &Store, verdict: &Verdict, one_off: bool) -> Result<Applied> {
        let repo = store.repo()?;
        let _alone = Lock::exclusive(&store.dir.judge_lock())?;
        let follows_verdict = repo.snapshot(&store.data.0)? == verdict.tree;
        let (mut ready, mut files) = (Vec::new(), Vec::new());
        for edit in std::mem::take(&mut self.edits) {
            if let Err(reason) = edit.check(&store.root) {
                self.skip(edit.items, reason);
                continue;
            }
            files.push(Rewritten {
                path: edit.path.clone(),
                before: repo.write_blob(&edit.before)?,
                after: disk::digest(&edit.after),
            });
            ready.push(edit);
        }
        if !files.is_empty() {
            let skipped = self.skipped.iter().map(|skipped| &skipped.item);
            let items = ready
                .iter()
                .flat_map(|edit| &edit.items)
                .map(|item| decided(item, Choice::Removed))
                .chain(
                    self.deselected
                        .iter()
                        .map(|item| decided(item, Choice::Deselected)),
                )
                .chain(skipped.map(|item| decided(item, Choice::Skipped)));
            // Recorded first, so that no crash can leave a file that cannot be put back.
            store.append(&Batch::of(Stripped {
                verdict_id: verdict.id.clone(),
                one_off,
                items: items.collect(),
                files,
            }))?;
        }
        let mut removed = Vec::new();
        for edit in ready {
            let replace =
                |()| disk::replace(&store.root, &edit.path, &edit.after).map_err(unwritable);
            match edit.check(&store.root).and_then(replace) {
                Ok(()) => removed.extend(edit.items),
                Err(reason) => self.skip(edit.items, reason),
            }
        }
        Ok(Applied {
            removed,
            skipped: self.skipped,
            follows_verdict,
        })
    }
}

impl Applied {
    /// Brings the pending verdict up to date.
    pub fn judge_again(
        &self,
        store: &Store,
        settings: &Settings,
        progress: Progress<'_>,
    ) -> Result<()> {
        if !self.removed.is_empty() {
            super::judge_again(store, settings, self.follows_verdict, progress)?;
        }
        Ok(())
    }
}

impl std::fmt::Display for Applied {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.removed.is_empty() {
            write!(f, "stripped nothing")?;
        } else {
            write!(f, "stripped {}", extent(&self.removed))?;
        }
        match self.skipped.first() {
            Some(first)
                if self
                    .skipped
                    .iter()
                    .all(|other| other.reason == first.reason) =>
            {
                write!(f, "; skipped {}, {}", self.skipped.len(), first.reason)
            }
            Some(_) => write!(f, "; skipped {}", self.skipped.len()),
            None => Ok(()),
        }
    }
}

/// "3 items (5 lines) from 2 files", for items in file order.
pub fn extent(items: &[Debris]) -> String {
    format!(
        "{} ({}) from {}",
        count(items.len(), "item"),
        count(items.iter().map(|item| item.lines.len()).sum(), "line"),
        count(items.chunk_by(|a, b| a.file == b.file).count(), "file"),
    )
}

fn is_in_place(item: &Debris, lines: &[&str]) -> bool {
    let found = lines.get((item.line as usize).saturating_sub(1)..item.end_line as usize);
    found.is_some_and(|found| found == item.lines)
}

fn decided(item: &Debris, choice: Choice) -> Item {
    Item {
        file: item.file.clone(),
        line: item.line,
        end_line: item.end_line,
        kind: item.kind,
        p: item.p,
        judge: if item.local {
            Backend::Local
        } else {
            Backend::Jev
        },
        choice,
    }
}
