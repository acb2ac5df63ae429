//! The keys that settle work: keep, revert, strip and undo.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use ratatui::style::{Color, Style};

use super::app::{App, Focus};
use super::code::is_due;
use super::content;
use super::dialog::Dialog;
use super::job::{Job, Outcome};
use super::row::Row;
use super::source::{QUIETLY, Source};
use crate::actions::places::Selection;
use crate::actions::undo::Undoable;
use crate::actions::{accept, revert, strip};
use crate::hooks::require_person;
use crate::projections::Verdict;
use crate::projections::verdict::{Debris, Which};
use crate::repo_path::RepoPath;
use crate::text::count;

const ONLY_PENDING: &str =
    "A comparison changes no verdict. Without --base, the viewer reverts pending work.";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// The hunks under the cursor or the selection. In the list, the file.
    Hunks,
    File,
    Everything,
}

/// What a key is about, as it was shown.
#[derive(Clone)]
struct Target {
    verdict: Arc<Verdict>,
    turn: Option<Which>,
    path: Option<RepoPath>,
    hunks: Vec<usize>,
}

impl Target {
    fn selection(&self) -> Result<Selection<'_>> {
        let mut selection = Selection::default();
        for row in self
            .verdict
            .files
            .iter()
            .filter(|row| Some(&row.path) == self.path.as_ref())
        {
            self.hunks
                .iter()
                .for_each(|&at| _ = selection.add_hunk(row, at));
            match self.hunks.is_empty() {
                true => selection.add_file(row),
                false => return Ok(selection),
            }
        }
        match self.turn {
            Some(which) => selection.within(&self.verdict, which),
            None => Ok(selection),
        }
    }

    /// As a comparison notes what has been read.
    fn ids(&self) -> Vec<String> {
        let files = self
            .verdict
            .files
            .iter()
            .filter(|row| self.path.as_ref().is_none_or(|it| *it == row.path));
        let mut ids = Vec::new();
        for file in files {
            let hunks = file
                .hunks
                .iter()
                .enumerate()
                .filter(|(at, _)| self.hunks.is_empty() || self.hunks.contains(at));
            ids.extend(
                hunks
                    .map(|(_, hunk)| hunk.id.clone())
                    .chain(file.hunks.is_empty().then(|| file.blob.clone())),
            );
        }
        ids
    }
}

impl App {
    fn target(&mut self, extent: Extent) -> Result<Target> {
        let verdict = self
            .verdict
            .clone()
            .context("Nothing is waiting for a review.")?;
        let mut target = Target {
            verdict,
            turn: self.wishes.turn,
            path: None,
            hunks: Vec::new(),
        };
        if extent == Extent::Everything {
            return Ok(target);
        }
        let file = self.file().context("Move to a file first.")?;
        target.path = Some(file.path.clone());
        let is_divided = self.page.rows.iter().any(Row::is_head);
        if extent == Extent::Hunks && self.focus == Focus::Page && is_divided {
            target.hunks.extend(
                self.page.rows[self.page.selected()]
                    .iter()
                    .filter_map(|row| row.hunk),
            );
            target.hunks.dedup();
            // A selection may run over hunks that are closed and settled.
            if target.hunks.len() > 1 {
                target
                    .hunks
                    .retain(|&at| is_due(&file.hunks[at], self.wishes.turn));
            }
            ensure!(
                !target.hunks.is_empty(),
                "Move to a hunk first: ] goes to the next."
            );
        }
        self.page.mark = None;
        Ok(target)
    }

    pub fn keep(&mut self, extent: Extent) -> Result<()> {
        let target = self.target(extent)?;
        if self.source.base.is_some() {
            self.mark_read(&target.ids());
            return Ok(());
        }
        require_person("reviewed")?;
        let job = Job::quick(move |source| {
            let (accepted, view) =
                accept::record(&source.store, &target.verdict, &target.selection()?)?;
            Ok(Outcome {
                advances: true,
                verdict: Some(view.pending_verdict()?),
                ..accepted.to_string().into()
            })
        });
        match self.shown.as_ref().filter(|_| extent == Extent::Everything) {
            Some(shown) => self.dialog = Some(ask_about_everything(shown, job)),
            None => self.start(job),
        }
        Ok(())
    }

    /// What is marked already is unmarked.
    fn mark_read(&mut self, ids: &[String]) {
        let was_read = ids.iter().all(|id| self.bookmark.read.contains(id));
        for id in ids {
            _ = if was_read {
                self.bookmark.read.remove(id)
            } else {
                self.bookmark.read.insert(id.clone())
            };
        }
        self.take_in(self.verdict.as_deref().cloned());
        self.bookmark.save(&self.source);
        if !was_read {
            self.say("Marked as read here. A comparison accepts nothing.");
            self.advance();
        }
    }

    pub fn revert(&mut self, extent: Extent) -> Result<()> {
        ensure!(self.source.base.is_none(), ONLY_PENDING);
        require_person("revert")?;
        let is_turn = extent == Extent::File && self.file().is_none();
        let target = self.target(if is_turn { Extent::Everything } else { extent })?;
        self.start(Job::quick(move |source| {
            let plan = match is_turn {
                true => {
                    revert::Plan::of_turn(&source.store, target.turn.unwrap_or(Which::Last), &[])?
                }
                false => revert::Plan::of(&source.store, &target.verdict, &target.selection()?)?,
            };
            if plan.edits.is_empty() {
                bail!(
                    "There is nothing of the agent's to revert there. {}",
                    plan.left.join(" ")
                );
            }
            let mut rows = Vec::from_iter(
                plan.left
                    .iter()
                    .map(|why| Row::words("", why, Color::Yellow)),
            );
            rows.extend(
                plan.edits
                    .iter()
                    .flat_map(|it| content::edit(&it.path, it.fate(), it.diff().as_ref())),
            );
            let turn = is_turn.then(|| format!("{}: ", target.turn.unwrap_or(Which::Last)));
            let extent = turn.unwrap_or_default() + &plan.extent();
            let question = format!("Revert {extent}?");
            let job = Job::slow(
                "Reverting…",
                move |Source {
                          store, settings, ..
                      }| {
                    plan.apply(store)?;
                    let done =
                        format!("reverted {extent}; the agent hears of it with your next prompt");
                    (plan.judge_again(store, settings, QUIETLY))
                        .with_context(|| format!("{done}, but could not judge again"))?;
                    Ok(done.into())
                },
            );
            Ok(Dialog::confirm(question, "reverts", rows, job).into())
        }));
        Ok(())
    }

    /// Strips the picked debris that is shown of this file, or of all.
    pub fn strip(&mut self) -> Result<()> {
        let verdict = self.verdict.clone().context("No debris is picked here.")?;
        let (path, shown) = (
            self.file().map(|file| &file.path),
            self.shown.as_ref().unwrap_or(&verdict),
        );
        let is_here = |item: &Debris| {
            path.is_none_or(|path| *path == item.file && shown.debris.contains(item))
        };
        let (mut picked, mut left) = (Vec::new(), Vec::new());
        for (index, item) in verdict
            .debris
            .iter()
            .enumerate()
            .filter(|(_, item)| is_here(item))
        {
            if self.picks.has(&verdict, index) {
                &mut picked
            } else {
                &mut left
            }
            .push(item.clone());
        }
        ensure!(!picked.is_empty(), "No debris is picked here.");
        let plan = strip::Plan::new(&self.source.store.root, picked, left);
        if let Some(first) = plan.skipped.first().filter(|_| plan.edits.is_empty()) {
            bail!("Nothing can be stripped: {}", first.reason);
        }
        let question = format!("Strip {}?", strip::extent(&plan.removals()));
        let rows = plan
            .edits
            .iter()
            .flat_map(|it| content::edit(&it.path, None, Some(&it.diff())))
            .collect();
        let job = Job::slow("Stripping…", move |source| {
            let applied = plan.apply(&source.store, &verdict, source.base.is_some())?;
            let verdict_after = match source.base {
                Some(_) => source.judge(QUIETLY).map(Some),
                None => applied
                    .judge_again(&source.store, &source.settings, QUIETLY)
                    .map(|()| None),
            };
            let verdict_after =
                verdict_after.with_context(|| format!("{applied}, but could not judge again"))?;
            Ok(Outcome {
                verdict: verdict_after,
                ..applied.to_string().into()
            })
        });
        self.dialog = Some(Dialog::confirm(question, "strips", rows, job));
        Ok(())
    }

    pub fn undo(&mut self) -> Result<()> {
        require_person("undo")?;
        let latest = Undoable::latest(&self.source.store)?;
        // In a comparison, the person may mean the hunk that they have just marked.
        let is_harmless = latest.files.is_empty() && self.source.base.is_none();
        let question = format!("Take back {}?", latest.what);
        let rows = latest
            .files
            .iter()
            .map(|path| Row::words("rewrites ", path.as_str(), Style::new()))
            .collect();
        let job = Job::slow("Undoing…", move |source| {
            let done = latest.take_back(&source.store, &source.settings, QUIETLY)?;
            let verdict_after = source
                .base
                .as_ref()
                .map(|_| source.judge(QUIETLY))
                .transpose()?;
            Ok(Outcome {
                verdict: verdict_after,
                ..done.into()
            })
        });
        match is_harmless {
            true => self.start(job),
            false => self.dialog = Some(Dialog::confirm(question, "takes it back", rows, job)),
        }
        Ok(())
    }

    /// Keeps the flagged files from interrupting again.
    pub fn dismiss(&self) -> Result<()> {
        let interrupts =
            |it: &&Arc<Verdict>| it.files.iter().any(|file| file.flagged && !file.dismissed);
        if let Some(verdict) = self
            .verdict
            .as_ref()
            .filter(interrupts)
            .filter(|_| self.source.base.is_none())
        {
            require_person("dismiss")?;
            accept::dismiss(&self.source.store, verdict)?;
        }
        Ok(())
    }
}

fn ask_about_everything(shown: &Verdict, job: Job) -> Dialog {
    let flagged = shown.files.iter().filter(|file| file.flagged);
    let mut rows = vec![Row::words("", &shown.labels.size, Style::new())];
    rows.extend(flagged.map(|file| Row::words("flagged ", file.path.as_str(), Color::Red)));
    let question = format!(
        "Accept everything shown, in {}?",
        count(shown.summary.files, "file")
    );
    Dialog::confirm(question, "accepts", rows, job)
}
