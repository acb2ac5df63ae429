//! Which files get a model's attention when more are pending than one run may ask about.

use std::cmp::Reverse;
use std::time::SystemTime;

use super::Context;
use super::evidence::PendingFile;
use crate::change::ChangedFile;
use crate::change::diff::TextDiff;
use crate::events::{Author, FileEvidence, Fold, Signal, Unasked};
use crate::git::Oid;
use crate::repo_path::RepoPath;
use crate::syntax::Quiet;
use crate::{filekind, signals};

/// The most patch text that one run sends.
const MAX_PATCH_BYTES: usize = 32 << 20;

/// Files that need no request still cost time. A run examines this many times `max_files`.
const EXAMINED_PER_ASKED: usize = 25;

/// What is left of one run's limits.
pub struct Budget<'a> {
    context: &'a Context<'a>,
    is_pile: bool,
    has_same_baseline: bool,
    examined: usize,
    asked: usize,
    bytes: usize,
}

impl<'a> Budget<'a> {
    /// Puts `files` in the order in which they are to be served: the newest work first.
    pub fn for_files(context: &'a Context<'a>, baseline: &Oid, files: &mut [PendingFile]) -> Self {
        let is_pile = files.len() > context.settings.max_files;
        if is_pile {
            files.sort_by_cached_key(|it| {
                let path = &it.evidence.path;
                let on_disk = path.under(&context.store.root).symlink_metadata();
                let modified: Option<SystemTime> = on_disk.and_then(|it| it.modified()).ok();
                (
                    it.attribution.author == Author::Person,
                    as_last_judged(context, &it.evidence).is_some(),
                    Reverse(context.writes.get(path).map(|write| write.seq)),
                    Reverse(it.attribution.prompts.last().copied()),
                    !filekind::is_source(&path.name()),
                    Reverse(modified),
                )
            });
        }
        Self {
            context,
            is_pile,
            has_same_baseline: (context.last.run.as_ref())
                .is_some_and(|it| it.baseline == *baseline),
            examined: 0,
            asked: 0,
            bytes: 0,
        }
    }

    /// In a pile, the last run's evidence on the very same change.
    fn earlier(&self, file: &FileEvidence) -> Option<&'a FileEvidence> {
        as_last_judged(self.context, file).filter(|last| {
            self.is_pile
                && self.has_same_baseline
                && (last.author, &last.old_path) == (file.author, &file.old_path)
        })
    }

    /// Evidence that would come out the same, so that a pile is not parsed again at every stop.
    pub fn known(&self, file: &FileEvidence) -> Option<FileEvidence> {
        let holds = |last: &&FileEvidence| match last.unasked {
            Some(Unasked::Layout | Unasked::Moved) => true,
            Some(_) => false,
            None => {
                !self.context.may_ask()
                    && (last.unread.is_none()
                        && last.jev.is_none()
                        && last.review.is_none()
                        && last.candidates.is_empty())
            }
        };
        let is_its_own = |last: &&FileEvidence| {
            let rests_on_others = |it: &Signal| {
                signals::reaches_across(&it.code) || it.code == signals::EXPECTATION_CHANGED
            };
            !last.signals.iter().any(rests_on_others)
        };
        let mut known = self.earlier(file).filter(holds).filter(is_its_own)?.clone();
        // What a moved or repeated hunk was folded against may have changed since.
        for hunk in &mut known.hunks {
            if hunk
                .stretches
                .iter()
                .any(|it| it.fold != Some(Fold::Layout))
            {
                hunk.stretches.clear();
                known.gaps = vec![
                    "So much is pending that it was not compared with other files again.".into(),
                ];
            }
        }
        // That one is the turn's, not the file's, and is added afresh.
        known
            .signals
            .retain(|signal| signal.code != signals::REWRITTEN);
        Some(known)
    }

    /// In a pile, why `found` holds nothing for a model to read, if that can be proved.
    pub fn excuse(&self, found: &PendingFile, diff: &TextDiff) -> Option<Unasked> {
        let earlier = self.earlier(&found.evidence);
        let was_tried = earlier.is_some_and(|last| last.unasked == Some(Unasked::OverLimit));
        (self.is_pile && !was_tried).then(|| needs_no_reading(&found.file, diff))?
    }

    /// Says why `file` is not worth examining, or else counts it.
    pub fn admit(&mut self, file: &FileEvidence) -> Result<(), String> {
        // What an earlier run learnt must not be lost behind newer work.
        if as_last_judged(self.context, file).is_some_and(|last| last.by_models().is_some()) {
            return Ok(());
        }
        self.check()?;
        let most = self
            .context
            .settings
            .max_files
            .saturating_mul(EXAMINED_PER_ASKED);
        self.examined += 1;
        match self.examined > most {
            true => Err(over_files(most)),
            false => Ok(()),
        }
    }

    /// Says why no request can be made about `file`, or else counts it.
    pub fn spend(&mut self, file: &PendingFile) -> Result<(), String> {
        self.check()?;
        self.asked += 1;
        self.bytes += file.bytes();
        Ok(())
    }

    fn check(&self) -> Result<(), String> {
        let max_files = self.context.settings.max_files;
        if self.asked >= max_files {
            Err(over_files(max_files))
        } else if self.bytes > MAX_PATCH_BYTES {
            Err(format!(
                "over the limit of {} MiB a run",
                MAX_PATCH_BYTES >> 20
            ))
        } else {
            Ok(())
        }
    }
}

fn over_files(most: usize) -> String {
    format!("over the limit of {most} files a run (JEV_LENS_MAX_FILES)")
}

/// The last run's evidence on `file`, if the file has not changed since.
fn as_last_judged<'a>(context: &'a Context<'_>, file: &FileEvidence) -> Option<&'a FileEvidence> {
    let files = &context.last.run.as_ref()?.files;
    let at = files.binary_search_by(|it| it.path.cmp(&file.path)).ok()?;
    Some(&files[at]).filter(|last| last.blob == file.blob)
}

fn needs_no_reading(file: &ChangedFile, diff: &TextDiff) -> Option<Unasked> {
    let same_kind =
        |old: &RepoPath| filekind::extension(&old.name()) == filekind::extension(&file.path.name());
    if file.old == file.new && file.old_path.as_ref().is_some_and(same_kind) {
        Some(Unasked::Moved)
    } else {
        (file.quiet_change(diff) == Some(Quiet::Whitespace)).then_some(Unasked::Layout)
    }
}
