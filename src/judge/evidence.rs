//! Everything that can be found out about a change without asking a model.

use std::collections::HashMap;
use std::fs;

use anyhow::Result;

use super::Context;
use crate::change::diff::TextDiff;
use crate::change::sections::Sections;
use crate::change::{self, ChangedFile};
use crate::events::{Author, Batch, Candidate, FileEvidence, Signal, Skip, Status};
use crate::git::{Change, Mode};
use crate::privacy::Redacted;
use crate::repo_path::RepoPath;
use crate::syntax::{self, Quiet};
use crate::tracking::Attribution;
use crate::{debris, filekind, signals};

/// The most patch text that one verdict reads. Files past it are listed as unjudged.
const MAX_PATCH_BYTES: usize = 32 * 1024 * 1024;

/// Leaves room in a request's tokens for the prompts and rules, however dense the text.
const MAX_PART_BYTES: usize = 24_000;

const LINES_BEFORE_CANDIDATE: usize = 6;
const LINES_AFTER_CANDIDATE: usize = 10;

/// A pending file, with the redacted text that Jev may be shown.
pub struct PendingFile {
    pub evidence: FileEvidence,
    pub attribution: Attribution,
    /// The index of the prompt behind most of it, and how sure that is.
    pub cause: Option<(usize, f64)>,
    /// Together, the whole patch.
    pub parts: Vec<Redacted>,
    /// One for each candidate.
    pub excerpts: Vec<Excerpt>,
}

#[derive(serde::Serialize)]
pub struct Excerpt {
    pub before: Redacted,
    pub lines: Redacted,
    pub after: Redacted,
}

pub fn gather(
    context: &Context<'_>,
    changes: &[Change],
    mut attributions: HashMap<RepoPath, Attribution>,
    batch: &mut Batch,
) -> Result<Vec<PendingFile>> {
    let max_files = context.settings.max_files;
    let mut files = Vec::new();
    for file in change::with_renames(context.repo, changes)? {
        let moved = file
            .old_path
            .as_ref()
            .and_then(|old| attributions.remove(old));
        let own = attributions
            .remove(&file.path)
            .expect("every change is attributed");
        files.push((
            moved
                .filter(|_| own.author == Author::Person)
                .unwrap_or(own),
            file,
        ));
    }
    // If some must go unjudged, let them be the person's own, and then whatever is not code.
    if files.len() > max_files {
        files.sort_by_key(|(attribution, file)| {
            (
                attribution.author == Author::Person,
                !filekind::is_source(&file.path.name()),
            )
        });
    }

    let (total, mut patch_bytes) = (files.len(), 0);
    let mut pending = Vec::with_capacity(total);
    for (index, (attribution, file)) in files.into_iter().enumerate() {
        (context.progress)("reading", index, total);
        let mut evidence = FileEvidence::new(file.path.clone(), file.status(), file.content_id());
        (evidence.author, evidence.old_path) = (attribution.author, file.old_path.clone());
        let mut found = PendingFile {
            evidence,
            attribution,
            cause: None,
            parts: Vec::new(),
            excerpts: Vec::new(),
        };
        match file.read(context.repo)? {
            Err(why) => found.evidence.unread = Some(why.describe().into()),
            Ok(diff) => {
                (found.evidence.added, found.evidence.removed) = (diff.added(), diff.removed());
                if index >= max_files {
                    found.evidence.unread = Some(
                        format!("over the limit of {max_files} files (JEV_LENS_MAX_FILES)").into(),
                    );
                } else if patch_bytes > MAX_PATCH_BYTES {
                    found.evidence.unread = Some(
                        format!("over the limit of {} MiB a verdict", MAX_PATCH_BYTES >> 20).into(),
                    );
                } else {
                    examine(context, &file, &diff, &mut found, batch)?;
                    patch_bytes += found.parts.iter().map(|part| part.len()).sum::<usize>();
                }
            }
        }
        pending.push(found);
    }
    Ok(pending)
}

fn examine(
    context: &Context<'_>,
    file: &ChangedFile,
    diff: &TextDiff,
    found: &mut PendingFile,
    batch: &mut Batch,
) -> Result<()> {
    let (path, old_path) = (file.path.name(), file.old_path.as_ref().map(RepoPath::name));
    let (old_mode, new_mode) = (
        file.old.as_ref().map(|old| old.mode),
        file.new.as_ref().map(|new| new.mode),
    );
    let assessment = signals::assess(&signals::FileChange {
        path: &path,
        old_path: old_path.as_deref(),
        old_mode,
        new_mode,
        diff,
    });
    found.evidence.local = assessment.attention;
    let signal = |s: signals::Signal| Signal {
        code: s.code.into(),
        line: s.line,
        text: s.text.into(),
        decisive: s.decisive,
    };
    found.evidence.signals = assessment.signals.into_iter().map(signal).collect();
    found.evidence.hunks = found.attribution.hunks(&path, diff);

    let (sections, redacted) = context.may_ask.then(|| Sections::of(diff)).unzip();
    if let Some(sections) = sections {
        found.parts = sections.parts((context.settings.max_chars * 2 / 5).min(MAX_PART_BYTES));
        match found.parts.first_mut() {
            Some(first) => *first = Redacted::join([&file.header().into(), &*first], ""),
            None => found.parts.push(file.header().into()),
        }
    }
    if found.attribution.author != Author::Person
        && matches!(new_mode, Some(Mode::File | Mode::Executable))
    {
        add_candidates(context, diff, redacted.as_ref(), found, batch)?;
    }
    Ok(())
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
        let same_plain_file = file.status() == Status::Modified
            && file.header().is_empty()
            && file.new.as_ref().is_some_and(|new| new.mode != Mode::Link);
        // Decoding may have hidden a difference wherever it replaced a byte.
        let exact =
            |diff: &TextDiff| !diff.old.contains('\u{fffd}') && !diff.new.contains('\u{fffd}');
        let diff = if same_plain_file {
            file.read(context.repo)?.ok().filter(exact)
        } else {
            None
        };
        match diff.and_then(|diff| syntax::quiet_change(&file.path.name(), &diff.old, &diff.new)) {
            None => return Ok(None),
            Some(Quiet::CommentRemoval) => skip = Some(Skip::CommentRemovalOnly),
            Some(Quiet::Whitespace) => skip = skip.or(Some(Skip::WhitespaceOnly)),
        }
    }
    Ok(skip)
}
