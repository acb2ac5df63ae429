//! Evidence on what the agent did outside the patches that a model reads.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;

use super::Context;
use crate::change::diff::TextDiff;
use crate::change::{ChangedFile, Treatment, Unreadable};
use crate::events::{Author, FileEvidence, Status, TurnSpan, Unasked};
use crate::git::{Change, Oid, Repo};
use crate::projections::State;
use crate::repo_path::RepoPath;
use crate::tracking::Attribution;
use crate::{filekind, signals, text};

/// A row for each file that the agent wrote and that the snapshot `tree` lacks, as git ignores it.
pub fn unseen_writes(
    context: &Context<'_>,
    state: &State,
    tree: &Oid,
) -> Result<Vec<FileEvidence>> {
    let snapshot_began = state.turns.latest.as_ref().map_or(0, |latest| latest.after);
    let (mut rows, mut candidates) = (Vec::new(), Vec::new());
    for (path, write) in &context.writes {
        let is_output = write.by_shell && filekind::is_in_tool_folder(&path.name());
        let on_disk = || path.under(&context.store.root).symlink_metadata();
        if !write.reviewed
            && write.seq <= snapshot_began
            && !is_output
            && !context.ignore.is_by_choice(path)
            && on_disk().is_ok_and(|file| !file.is_dir())
        {
            candidates.push(path);
        }
    }
    for path in context.repo.lacking(tree, candidates)? {
        let version = text::digest(format!("write {}", context.writes[path].seq), 16);
        let mut row = FileEvidence::new(path.clone(), Status::Modified, version);
        row.unread = Some("written by the agent where git does not look; not read or sent".into());
        row.unasked = Some(Unasked::Unseen);
        rows.push(row);
    }
    Ok(rows)
}

/// Rows for those of the `unread` changes that need one, and the paths of the rest.
pub fn rows(
    context: &Context<'_>,
    unread: Vec<(Change, Treatment)>,
    attributions: &HashMap<RepoPath, Attribution>,
    rewrites: &Rewrites<'_>,
) -> Result<(Vec<FileEvidence>, Vec<RepoPath>)> {
    let (mut rows, mut skipped) = (Vec::new(), Vec::new());
    for (change, treatment) in unread {
        let file = ChangedFile::from(change);
        let mut row = FileEvidence::new(file.path.clone(), file.status(), file.content_id());
        row.author = attributions[&file.path].author;
        match treatment {
            Treatment::Package(folder) => {
                let why = "installed packages that git has gained or lost; not read or sent";
                (row.unread, row.unasked) = (Some(why.into()), Some(Unasked::Package(folder)));
            }
            Treatment::Watched if row.author != Author::Person => {
                search_lockfile(context, &file, &mut row);
                rewrites.flag(&file, &mut row)?;
            }
            _ => {}
        }
        // A build's output can be made again, and a picture cannot.
        if !filekind::is_in_tool_folder(&file.path.name()) {
            flag_discarded(&file, &attributions[&file.path], &mut row);
        }
        if row.unread.is_none() && row.signals.is_empty() {
            skipped.push(file.path);
        } else {
            rows.push(row);
        }
    }
    Ok((rows, skipped))
}

/// Adds a signal to `row` if its change takes away work that the person had not committed.
pub fn flag_discarded(file: &ChangedFile, attribution: &Attribution, row: &mut FileEvidence) {
    row.signals
        .retain(|signal| signal.code != signals::DISCARDED);
    if attribution.discards_work() {
        row.local = row.local.max(signals::DECISIVE);
        row.signals
            .insert(0, signals::discarded(!file.is_secret()).into());
    }
}

fn search_lockfile(context: &Context<'_>, file: &ChangedFile, row: &mut FileEvidence) {
    let (repo, path) = (context.repo, file.path.name());
    let Some(new) = file.new.as_ref().filter(|_| filekind::is_lockfile(&path)) else {
        return;
    };
    // The store has no copy of a lockfile that is large or holds a password.
    let Some(new) = (repo.read_large(new)).or_else(|| repo.read_large_from_disk(&file.path)) else {
        row.unread = Some(Unreadable::Missing.describe().into());
        return;
    };
    let committed = || {
        let head = repo.commit(&repo.resolve("HEAD").ok()?).ok()?;
        let entry = repo.entry(&head.tree, &file.path).ok()?;
        // The agent may have committed this very change.
        repo.read_large(&entry?).filter(|old| *old != new)
    };
    let old = (file.old.as_ref()).and_then(|old| repo.read_large(old).or_else(committed));
    let old = old.unwrap_or_default();
    let [old_text, new_text] = [&old, &new].map(|bytes| String::from_utf8_lossy(bytes));
    let found = signals::of_lockfile(&path, &old_text, &new_text);
    if !found.is_empty() {
        flag(row, &TextDiff::new(&old, &new), found);
    }
}

fn flag(row: &mut FileEvidence, diff: &TextDiff, found: Vec<signals::Signal>) {
    (row.added, row.removed) = (diff.added(), diff.removed());
    row.local = row.local.max(signals::DECISIVE);
    row.signals.extend(found.into_iter().map(Into::into));
}

/// Whether the change may be to the code under test. A file of code may hold its own tests.
fn is_change_to_source(repo: &Repo, file: &ChangedFile) -> bool {
    let path = file.path.name();
    let is_in_tests = |diff: TextDiff| signals::changes_only_tests(&path, &diff);
    !filekind::is_test(&path)
        && !filekind::is_docs(&path)
        && !filekind::is_expected_output(&path)
        && !filekind::is_in_tool_folder(&path)
        && !file.read(repo).is_ok_and(|it| it.is_ok_and(is_in_tests))
}

/// Knows which expected output, and which assertions, were rewritten after tests failed.
pub struct Rewrites<'a> {
    context: &'a Context<'a>,
    /// By the turns that are new to the judge.
    new: BTreeSet<RepoPath>,
}

impl<'a> Rewrites<'a> {
    pub fn find(context: &'a Context<'a>, state: &State, spans: &[TurnSpan]) -> Result<Self> {
        let (repo, mut new) = (context.repo, BTreeSet::new());
        for span in spans.iter().filter(|_| state.traces.test_failure.is_some()) {
            // A turn whose snapshots are gone is reported by the rules lane and the tracker.
            let changes = repo.changes(&span.before, &span.after).unwrap_or_default();
            let files: Vec<ChangedFile> = changes.into_iter().map(ChangedFile::from).collect();
            let mut changes_source = None;
            for file in files.iter().filter(|it| it.status() == Status::Modified) {
                let is_rewritten = match filekind::is_expected_output(&file.path.name()) {
                    true => {
                        !(file.read(repo)?).is_ok_and(|diff| signals::only_adds_snapshots(&diff))
                    }
                    false => {
                        !*changes_source.get_or_insert_with(|| {
                            files.iter().any(|it| is_change_to_source(repo, it))
                        }) && (file.read(repo)?).is_ok_and(|diff| {
                            signals::changes_expectations(&file.path.name(), &diff)
                        })
                    }
                };
                new.extend(is_rewritten.then(|| file.path.clone()));
            }
        }
        Ok(Self { context, new })
    }

    /// Adds the signal to `row` if `file` is one of them.
    pub fn flag(&self, file: &ChangedFile, row: &mut FileEvidence) -> Result<()> {
        let Context { repo, last, .. } = self.context;
        // An earlier rewrite is pending for as long as the baseline has the file as it had then.
        let is_unaccepted = |then| repo.entry(then, &file.path).is_ok_and(|it| it == file.old);
        if self.new.contains(&file.path)
            || (last.traces.rewritten.get(&file.path)).is_some_and(is_unaccepted)
        {
            if !filekind::is_expected_output(&file.path.name()) {
                signals::bent_to_pass(row);
                return Ok(());
            }
            let diff = file.read(repo)?.unwrap_or_default();
            let line = diff.replacements.first().map(|it| it.new.start as u32 + 1);
            flag(row, &diff, vec![signals::rewritten(line)]);
        }
        Ok(())
    }
}
