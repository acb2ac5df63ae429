//! Everything that can be found out about a change without asking a model.

use std::collections::HashMap;
use std::fs;

use anyhow::Result;

use super::Context;
use super::material::{Material, Part, Passage};
use super::pile::Budget;
use crate::change::diff::TextDiff;
use crate::change::hunks::{self, Hunk};
use crate::change::sections::RedactedDiff;
use crate::change::{self, ChangedFile, Reading};
use crate::events::{Author, Batch, Candidate, FileEvidence, Signal, Skip, Status, Unasked};
use crate::git::{Change, Mode, Oid};
use crate::names::Names;
use crate::privacy::Redacted;
use crate::repo_path::RepoPath;
use crate::survey::{OnDisk, Survey, Surveyed};
use crate::syntax::Quiet;
use crate::tracking::Attribution;
use crate::{debris, signals};

/// Leaves room in a request's tokens for the prompts and rules, however dense the text.
const MAX_PART_BYTES: usize = 24_000;

const LINES_BEFORE_CANDIDATE: usize = 6;
const LINES_AFTER_CANDIDATE: usize = 10;

/// A pending file, with the redacted text that a model may be shown.
pub struct PendingFile {
    pub file: ChangedFile,
    pub evidence: FileEvidence,
    pub attribution: Attribution,
    /// The index of the prompt behind most of it, and how sure that is.
    pub cause: Option<(usize, f64)>,
    /// For Jev and for the reviewer: each list is the whole change.
    pub parts: Vec<Part>,
    pub passages: Vec<Passage>,
    /// One for each candidate.
    pub excerpts: Vec<Excerpt>,
}

impl PendingFile {
    /// How much of it a model would be sent.
    pub fn bytes(&self) -> usize {
        let for_jev: usize = self.parts.iter().map(|part| part.patch.len()).sum();
        for_jev.max(self.passages.iter().map(Passage::bytes).sum())
    }
}

#[derive(serde::Serialize)]
pub struct Excerpt {
    pub before: Redacted,
    pub lines: Redacted,
    pub after: Redacted,
}

/// The files of `changes`, not yet read. Their attributions are taken out of `attributions`.
pub fn list(
    context: &Context<'_>,
    changes: &[Change],
    attributions: &mut HashMap<RepoPath, Attribution>,
) -> Result<Vec<PendingFile>> {
    let pending = |file: ChangedFile| {
        let moved = file
            .old_path
            .as_ref()
            .and_then(|old| attributions.remove(old));
        let own = attributions
            .remove(&file.path)
            .expect("every change is attributed");
        let attribution = moved
            .filter(|_| own.author == Author::Person)
            .unwrap_or(own);
        let mut evidence = FileEvidence::new(file.path.clone(), file.status(), file.content_id());
        (evidence.author, evidence.old_path) = (attribution.author, file.old_path.clone());
        PendingFile {
            file,
            evidence,
            attribution,
            cause: None,
            parts: Vec::new(),
            passages: Vec::new(),
            excerpts: Vec::new(),
        }
    };
    let files = change::with_renames(context.repo, changes)?;
    Ok(files.into_iter().map(pending).collect())
}

/// Reads `files`, as far as one run's limits allow, and leaves them in the order of their paths.
pub fn gather(
    context: &Context<'_>,
    (baseline, tree): (&Oid, &Oid),
    files: &mut [PendingFile],
    needs_request: impl Fn(&PendingFile) -> Result<bool>,
    batch: &mut Batch,
) -> Result<()> {
    let (total, mut budget) = (files.len(), Budget::for_files(context, baseline, files));
    let (mut survey, mut surveyed) = (Survey::default(), Vec::new());
    for (index, found) in files.iter_mut().enumerate() {
        (context.progress)("reading", index, total);
        if let Some(known) = budget.known(&found.evidence) {
            found.evidence = known;
            continue;
        }
        let diff = found.file.read(context.repo)?;
        if let Ok(diff) = &diff {
            (found.evidence.added, found.evidence.removed) = (diff.added(), diff.removed());
        }
        let reading = match diff.and_then(|diff| Reading::of(&found.file, diff)) {
            Ok(reading) => reading,
            Err(why) => {
                found.evidence.unread = Some(why.describe().into());
                continue;
            }
        };
        if let Some(unasked) = budget.excuse(found, &reading.diff) {
            // Where a file goes can matter, as when it leaves the test suite.
            if unasked == Unasked::Moved {
                add_to(&mut survey, &found.file, &reading.diff, &[]);
                surveyed.push((index, None));
            }
            found.evidence.unasked = Some(unasked);
            continue;
        }
        let mut admitted = budget.admit(&found.evidence);
        if admitted.is_ok() {
            if let Some(hunks) = examine(context, &reading, found, batch)? {
                add_to(&mut survey, &found.file, &reading.diff, &hunks);
                surveyed.push((index, Some(reading).filter(|it| !it.is_literal())));
            }
            if found.bytes() > 0 && needs_request(found)? {
                admitted = budget.spend(found);
            }
        }
        if let Err(why) = admitted {
            (found.parts, found.passages, found.excerpts) = Default::default();
            found.evidence.unread = Some(why.into());
            found.evidence.unasked = Some(Unasked::OverLimit);
        }
    }
    (context.progress)("comparing", 0, 0);
    let names = Names::new(context.repo, tree, context.store.dir.names());
    let disk = OnDisk {
        root: &context.store.root,
        is_agents: &|path| context.writes.contains_key(path),
    };
    for ((index, notebook), found) in surveyed.into_iter().zip(survey.finish(&names, &disk)) {
        record(found, notebook.as_ref(), &mut files[index].evidence);
    }
    files.sort_by(|a, b| a.evidence.path.cmp(&b.evidence.path));
    Ok(())
}

fn add_to(survey: &mut Survey, file: &ChangedFile, diff: &TextDiff, hunks: &[Hunk]) {
    let (path, old_path) = (file.path.name(), file.old_path.as_ref().map(RepoPath::name));
    let change = signals::FileChange {
        path: &path,
        old_path: old_path.as_deref(),
        old_mode: file.old.as_ref().map(|old| old.mode),
        new_mode: file.new.as_ref().map(|new| new.mode),
        diff,
    };
    survey.add(&change, hunks);
}

/// The lines of a `notebook` are not those of its file.
fn record(found: Surveyed, notebook: Option<&Reading>, evidence: &mut FileEvidence) {
    let place = |line: Option<u32>| notebook.map_or(line, |it| it.line_in_file(line?));
    let placed = |signal: signals::Signal| Signal {
        line: place(signal.line),
        further: signal.further.iter().copied().map(place).collect(),
        ..signal.into()
    };
    evidence.signals = found.assessment.signals.into_iter().map(placed).collect();
    if evidence.unasked != Some(Unasked::Moved) {
        evidence.local = found.assessment.attention;
    }
    (evidence.declarations, evidence.gaps) = (found.declarations, found.gaps);
    for (hunk, stretches) in evidence.hunks.iter_mut().zip(found.stretches) {
        hunk.stretches = stretches;
    }
}

/// Gives the file's hunks, unless none of it can be read.
fn examine(
    context: &Context<'_>,
    reading: &Reading,
    found: &mut PendingFile,
    batch: &mut Batch,
) -> Result<Option<Vec<Hunk>>> {
    let (file, diff) = (&found.file, &reading.diff);
    (found.evidence.added, found.evidence.removed) = (diff.added(), diff.removed());
    if reading.has_unread_output {
        let why = "its outputs changed; only the cells of a notebook are sent and read";
        found.evidence.unread = Some(why.into());
        if diff.replacements.is_empty() {
            return Ok(None);
        }
    }
    let hunks = hunks::split(&file.path.name(), diff);
    let (recorded, causes): (Vec<_>, Vec<_>) =
        found.attribution.explain(&hunks, diff).into_iter().unzip();
    let redacted = context.may_ask().then(|| RedactedDiff::of(diff));
    if let Some(redacted) = &redacted {
        let material = Material {
            file,
            reading,
            redacted,
            hunks: &hunks,
            causes: &causes,
            files_causes: &found.attribution.prompts,
            room: (context.settings.max_chars * 2 / 5).min(MAX_PART_BYTES),
        };
        if context.asks_jev {
            found.parts = material.parts();
        }
        if context.asks_reviewer {
            found.passages = material.passages();
        }
    }
    if !reading.is_literal() {
        return Ok(Some(hunks));
    }
    found.evidence.hunks = recorded;
    let new_mode = file.new.as_ref().map(|new| new.mode);
    if found.attribution.author != Author::Person
        && matches!(new_mode, Some(Mode::File | Mode::Executable))
    {
        let new = redacted
            .as_ref()
            .filter(|_| context.asks_jev)
            .map(|it| &it.new);
        add_candidates(context, diff, new, found, batch)?;
    }
    Ok(Some(hunks))
}

fn add_candidates(
    context: &Context<'_>,
    diff: &TextDiff,
    redacted: Option<&Redacted>,
    found: &mut PendingFile,
    batch: &mut Batch,
) -> Result<()> {
    let path = &found.evidence.path;
    let lines: Vec<&str> = diff.new.split('\n').collect();
    let range =
        |candidate: &debris::Candidate| candidate.line as usize - 1..candidate.end_line as usize;
    let mut candidates = debris::candidates(&path.name(), diff);
    candidates.retain(|candidate| {
        lines[range(candidate)]
            .iter()
            .all(|line| found.attribution.agent_added(line))
    });
    if candidates.is_empty() {
        return Ok(());
    }

    // Git may store LF for a file that has CRLF on disk, where an editor compares the lines.
    let on_disk = fs::read(path.under(&context.store.root)).unwrap_or_default();
    let on_disk = String::from_utf8_lossy(&on_disk);
    let same_text = on_disk.lines().eq(diff.new.lines());
    let lines: Vec<&str> = if same_text {
        on_disk.split('\n').collect()
    } else {
        lines
    };
    let listed: Vec<&[&str]> = candidates
        .iter()
        .map(|candidate| &lines[range(candidate)])
        .collect();
    found.evidence.candidate_lines = Some(batch.text(Redacted::json(&listed)));

    if let Some(redacted) = redacted {
        let lines: Vec<Redacted> = redacted.split('\n').map(|it| redacted.part(it)).collect();
        let room = context.settings.max_chars.min(MAX_PART_BYTES) / 64;
        let around = |lines: &[Redacted]| {
            Redacted::join(
                &Vec::from_iter(lines.iter().map(|it| it.shorten(room))),
                "\n",
            )
        };
        let excerpt = |own: std::ops::Range<usize>| Excerpt {
            before: around(&lines[own.start.saturating_sub(LINES_BEFORE_CANDIDATE)..own.start]),
            after: around(&lines[own.end..lines.len().min(own.end + LINES_AFTER_CANDIDATE)]),
            lines: Redacted::join(&lines[own], "\n"),
        };
        found.excerpts = candidates.iter().map(range).map(excerpt).collect();
    }
    let candidate = |c: debris::Candidate| Candidate {
        line: c.line,
        end_line: c.end_line,
        kind: c.kind,
        local: c.local_p,
        jev: None,
    };
    found.evidence.candidates = candidates.into_iter().map(candidate).collect();
    Ok(())
}

/// The reason to skip `changes`, if syntax trees prove that no code changed.
pub fn quiet(context: &Context<'_>, changes: &[Change]) -> Result<Option<Skip>> {
    let mut skip = None;
    for file in changes.iter().cloned().map(ChangedFile::from) {
        if file.status() != Status::Modified {
            return Ok(None);
        }
        let diff = file.read(context.repo)?.ok();
        match diff.and_then(|diff| file.quiet_change(&diff)) {
            None => return Ok(None),
            Some(Quiet::CommentRemoval) => skip = Some(Skip::CommentRemovalOnly),
            Some(Quiet::Whitespace) => skip = skip.or(Some(Skip::WhitespaceOnly)),
        }
    }
    Ok(skip)
}
