//! The only ways in which a line of the register stops being unreviewed, and the way back from a review.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

use anyhow::Result;

use super::rows::BeforeReview;
use super::{Acceptance, Act, Record, Register, Unreviewed};
use crate::events::Time;
use crate::git::{Change, Oid};
use crate::repo_path::RepoPath;
use crate::tracking::delta::{self, Delta, Fit, Lines};

/// How many lines of history one acceptance is compared with as a whole.
const MAX_TIPS: usize = 8;
const PATHS_NAMED: usize = 20;

/// The files in which an act accepted some of the agent's work.
pub type Accepted = BTreeSet<RepoPath>;

impl Register<'_> {
    /// Remembers a change that is in no commit, so that it is known when it turns up in one.
    pub fn remember(&self, change: &Change, unreviewed: &Unreviewed, is_own: bool) -> Result<()> {
        for side in [&change.old, &change.new] {
            if let Some(entry) = side {
                self.db
                    .keep_print(entry, &self.print(&change.path, side)?)?;
            }
        }
        self.db.insert(None, change, unreviewed, is_own)
    }

    /// Accepts the reviewed part of `change` in those `open` records that hold it too.
    /// Returns whether any did.
    pub fn accept_in(
        &self,
        open: Vec<Record>,
        (change, unreviewed): (&Change, &Unreviewed),
        fit: Fit,
    ) -> Result<bool> {
        if open.is_empty() {
            return Ok(false);
        }
        let source = self.delta(change)?;
        let accepted = &source.lines() - &unreviewed.lines(&source);
        let mut parts = Vec::new();
        for record in open {
            let delta = self.delta_of(&record)?;
            let left = record.unreviewed.lines(&delta);
            let commit = record.commit.clone().expect("an open record is a commit's");
            let rank = self.db.facts(&commit)?.unwrap_or_default().rank;
            parts.push(Part {
                commit,
                rank,
                record,
                delta,
                left,
            });
        }
        parts.sort_by_key(|part| Reverse(part.rank));
        self.accept_sums(&mut parts, (&source, &accepted), fit)?;
        let mut any = false;
        for Part {
            record,
            delta,
            left,
            ..
        } in parts
        {
            let left = &left - &delta.shared_with(&source, &accepted, fit);
            let left = Unreviewed::of(&delta, left);
            if left != record.unreviewed {
                self.db.revise()?;
                self.db.set_unreviewed(&record, &left)?;
                any = true;
            }
        }
        Ok(any)
    }

    /// A person reads what several commits add up to, which may line up badly with each alone.
    fn accept_sums(&self, parts: &mut [Part], source: (&Delta, &Lines), fit: Fit) -> Result<()> {
        let ids: Vec<Oid> = parts.iter().map(|part| part.commit.clone()).collect();
        let (mut summed, mut tips) = (HashSet::new(), 0);
        for newest in 0..parts.len() {
            if tips == MAX_TIPS || summed.contains(&ids[newest]) {
                continue;
            }
            tips += 1;
            let under = self.repo.reachable(&ids, &ids[newest..=newest])?;
            let mut sum = parts[newest].record.change.clone();
            sum.old.clone_from(&sum.new);
            for part in parts.iter().filter(|part| under.contains(&part.commit)) {
                sum.old = self.undo_record(&part.record, sum.old.as_ref())?;
            }
            let sum = self.delta(&sum)?;
            let found = sum.shared_with(source.0, source.1, fit);
            let (read, unread) = (sum.hashes(&found), sum.hashes(&(&sum.lines() - &found)));
            let is_whole = !read.is_empty() && unread.is_empty();
            for part in parts.iter_mut().filter(|part| under.contains(&part.commit)) {
                part.left.retain(|&line| {
                    let text = part.delta.hash(line);
                    let is_read = read.contains(&text) && !unread.contains(&text);
                    !(is_read || (is_whole && !delta::has_words(text)))
                });
            }
            summed.extend(under);
        }
        Ok(())
    }

    /// Accepts all of `commits`, and the same lines in any copy of them.
    pub fn accept_commits(&self, commits: &[Oid]) -> Result<Accepted> {
        let mut closed = Vec::new();
        for commit in commits {
            for record in self.db.open_in_commit(commit)? {
                self.db.revise()?;
                self.db.set_unreviewed(&record, &Unreviewed::Nothing)?;
                closed.push(record);
            }
        }
        for record in &closed {
            let open = self.db.open_in_file(&record.change.path)?;
            let change = self.readable(record)?;
            self.accept_in(open, (&change, &Unreviewed::Nothing), Fit::Any)?;
        }
        Ok(closed
            .into_iter()
            .map(|record| record.change.path)
            .collect())
    }

    /// To be called before the `review` of `changes`.
    pub fn prepare_undo(&self, review: &str, changes: &[Change]) -> Result<()> {
        let mut before = BeforeReview {
            last_record: self.db.last_record()?,
            open: Vec::new(),
        };
        for change in changes {
            let open = self.db.open_in_file(&change.path)?.into_iter();
            before
                .open
                .extend(open.map(|it| (it.n, it.commit, it.unreviewed)));
        }
        self.db.keep_before(review, &before)
    }

    /// Takes back the `review` of `changes`, which was made `at` that time.
    pub fn undo_acceptance(&self, review: &str, changes: &[Change], at: Time) -> Result<()> {
        let before = self.db.before(review)?.unwrap_or_default();
        self.db.revise()?;
        for record in &before.open {
            self.db.reopen(record)?;
        }
        for change in changes {
            self.db.forget(change, before.last_record)?;
        }
        self.db.remove_review_acceptance(at)
    }

    /// Keeps the reason for `why`, if anything was accepted.
    pub fn log(&self, at: Time, act: Act, accepted: Accepted) -> Result<()> {
        if accepted.is_empty() {
            return Ok(());
        }
        self.db.add_acceptance(&Acceptance {
            at,
            act,
            files: accepted.len(),
            paths: accepted.into_iter().take(PATHS_NAMED).collect(),
        })
    }
}

/// An open record, with the lines that are still unreviewed.
struct Part {
    commit: Oid,
    rank: i64,
    record: Record,
    delta: Delta,
    left: Lines,
}
