//! Finds work that the register knows in a change that is new to it.

use std::collections::HashSet;

use anyhow::Result;

use super::{Record, Register, Unreviewed};
use crate::git::{Change, Oid};
use crate::tracking::delta::{self, Delta, Fit, Line, Lines};

impl Register<'_> {
    /// What nobody has accepted of `change`, which is made on top of the commit `base`.
    /// `with_own` counts the person's own uncommitted lines as accepted.
    pub fn unreviewed_in(
        &self,
        change: &Change,
        base: &[Oid],
        with_own: bool,
    ) -> Result<Unreviewed> {
        let sources = self.db.sources(&change.path, with_own)?;
        // What is already beneath the change was not brought by it, however alike the two are.
        let mut beneath = self.beneath(&sources, base)?;
        // Nor were the acceptances that led, one after another, to the file that it starts from.
        let mut start = &change.old;
        for (source, is_beneath) in sources.iter().zip(&mut beneath) {
            if source.commit.is_none() && start.is_some() && source.change.new == *start {
                (*is_beneath, start) = (true, &source.change.old);
            }
        }
        if beneath.iter().all(|&is_beneath| is_beneath) {
            return Ok(Unreviewed::Everything);
        }
        let delta = self.delta(change)?;
        let mut left = delta.lines();
        for (age, source) in sources.iter().enumerate().filter(|&(age, _)| !beneath[age]) {
            let (theirs, reviewed) = self.reviewed_lines(source)?;
            let mut found = &left & &delta.shared_with(&theirs, &reviewed, Fit::Unbroken);
            for later in &sources[..age] {
                if found.is_empty() {
                    break;
                }
                let (later, reviewed) = self.reviewed_lines(later)?;
                let (reversed, reviewed) = later.reversed(&reviewed);
                found = &found - &delta.shared_with(&reversed, &reviewed, Fit::Any);
            }
            left = &left - &found;
            if left.is_empty() {
                break;
            }
        }
        Ok(Unreviewed::of(&delta, left))
    }

    /// The lines of `change` that read as unreviewed lines of `originals` do. A copy may have been
    /// put anywhere, so the text alone decides. An original counts if `least` of it is there.
    pub fn copied_in(
        &self,
        change: &Change,
        originals: &[Record],
        least: f64,
    ) -> Result<Unreviewed> {
        if originals.is_empty() {
            return Ok(Unreviewed::Nothing);
        }
        let delta = self.delta(change)?;
        let here = texts(&delta, &delta.lines());
        let mut unreviewed = HashSet::new();
        for original in originals {
            let theirs = self.delta_of(original)?;
            let texts = texts(&theirs, &original.unreviewed.lines(&theirs));
            let worded = || texts.iter().filter(|(_, hash)| delta::has_words(*hash));
            let present = worded().filter(|text| here.contains(text)).count();
            if present as f64 >= least * worded().count() as f64 {
                unreviewed.extend(texts);
            }
        }
        let lines = delta.select(|line| unreviewed.contains(&text(&delta, line)));
        Ok(Unreviewed::of(&delta, lines))
    }

    /// The file's open records, but for those of `base` and its ancestors.
    pub fn open_apart_from(&self, change: &Change, base: &[Oid]) -> Result<Vec<Record>> {
        let open = self.db.open_in_file(&change.path)?;
        let beneath = self.beneath(&open, base)?;
        let apart = open
            .into_iter()
            .zip(beneath)
            .filter(|(_, is_beneath)| !is_beneath);
        Ok(apart.map(|(record, _)| record).collect())
    }

    fn beneath(&self, records: &[Record], base: &[Oid]) -> Result<Vec<bool>> {
        let commits: Vec<Oid> = records.iter().filter_map(|it| it.commit.clone()).collect();
        let under = self.repo.reachable(&commits, base)?;
        let is_under =
            |record: &Record| record.commit.as_ref().is_some_and(|id| under.contains(id));
        Ok(records.iter().map(is_under).collect())
    }

    fn reviewed_lines(&self, record: &Record) -> Result<(Delta, Lines)> {
        let delta = self.delta_of(record)?;
        let mut reviewed = &delta.lines() - &record.unreviewed.lines(&delta);
        // What a merge only put in another order is not its own work, but nobody has read it.
        if let Some(commit) = &record.commit
            && self
                .repo
                .commit(commit)
                .is_ok_and(|it| it.parents.len() > 1)
        {
            reviewed = &reviewed - &delta.reordered();
        }
        Ok((delta, reviewed))
    }
}

fn text(delta: &Delta, line: Line) -> (bool, u64) {
    (matches!(line, Line::Added(_)), delta.hash(line))
}

fn texts(delta: &Delta, lines: &Lines) -> HashSet<(bool, u64)> {
    lines.iter().map(|&line| text(delta, line)).collect()
}
