//! Writes the person's notes on lines, and finds where those lines are now.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use crate::change::{self, diff, keys, splice};
use crate::events::line_notes::{Noted, NotesRemoved};
use crate::events::{Batch, Seq};
use crate::git::{Oid, Repo};
use crate::privacy::Redacted;
use crate::projections::delivery::quoting::{defuse, quote};
use crate::projections::line_notes::{LineNote, MAX_NOTES, Stage};
use crate::repo_path::RepoPath;
use crate::store::Store;
use crate::text::{self, count};
use crate::tracking;

const MAX_TEXT_CHARS: usize = 2000;
const EXCERPT_LINES: usize = 12;
const EXCERPT_CHARS: usize = 600;
const PATH_CHARS: usize = 200;

#[derive(Debug, PartialEq, Serialize)]
pub struct Note {
    #[serde(skip)]
    pub seq: Seq,
    pub number: usize,
    #[serde(flatten)]
    pub place: Place,
    pub text: String,
    /// The lines as they were when it was written.
    pub excerpt: String,
    pub state: Progress,
    /// Its state in words.
    pub label: &'static str,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Place {
    pub path: RepoPath,
    pub line: u32,
    pub end_line: u32,
    /// Whether the lines differ from those that the note was written on.
    pub changed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Progress {
    Unsent,
    Queued,
    Sent,
    Answered,
}

impl Note {
    pub fn is_unsent(&self) -> bool {
        matches!(self.state, Progress::Unsent | Progress::Queued)
    }

    pub fn for_agent(&self) -> String {
        let Place {
            path,
            line,
            end_line,
            changed,
        } = &self.place;
        let lines = if line == end_line {
            format!("line {line}")
        } else {
            format!("lines {line}-{end_line}")
        };
        let code = Vec::from_iter(self.excerpt.lines().map(|line| quote(line, EXCERPT_CHARS)));
        let excerpt = match (self.excerpt.trim().is_empty(), changed) {
            (true, _) => String::new(),
            (false, true) => format!(", which used to read {}", code.join(" ")),
            (false, false) => format!(", at {}", code.join(" ")),
        };
        format!(
            "{} {lines}{excerpt}: {}",
            quote(&path.name(), PATH_CHARS),
            defuse(&on_one_line(&self.text))
        )
    }
}

/// "src/app.py:12-14".
impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.path, self.line)?;
        if self.end_line > self.line {
            write!(f, "-{}", self.end_line)?;
        }
        Ok(())
    }
}

pub fn on_one_line(note: &str) -> String {
    Vec::from_iter(note.lines().map(|line| text::one_line(line.trim()))).join(" ")
}

/// Notes `words` on the lines from `line` to `end_line` of the file as it is now.
pub fn add(
    store: &Store,
    path: &RepoPath,
    (line, end_line): (u32, u32),
    words: &str,
) -> Result<Note> {
    let words = words.trim();
    ensure!(!words.is_empty(), "the note is empty");
    ensure!(
        words.chars().count() <= MAX_TEXT_CHARS,
        "a note holds at most {MAX_TEXT_CHARS} characters"
    );
    ensure!(
        0 < line && line <= end_line,
        "lines count from 1, and a range names its first line first"
    );
    store.create_dir()?;
    let repo = store.repo()?;
    tracking::observe(store, &repo)?;
    let state = tracking::settle(store, &repo)?;
    ensure!(
        state.line_notes.unsent().count() < MAX_NOTES,
        "{MAX_NOTES} notes are unsent; `jev-lens send` sends them"
    );
    let position = state.position.context("tracking has not begun")?;
    let tree = position.seen.tree;
    let Some(entry) = repo
        .entry(&tree, path)?
        .or(repo.entry(&position.baseline, path)?)
    else {
        bail!("there is no file {path}, or git ignores it");
    };
    let content = keys::text_of(&repo, path, Some(&entry))?;
    let content = content.with_context(|| {
        format!("{path} is secret, binary or too large, so its lines take no notes")
    })?;
    // As a whole, since a secret may begin above the excerpt.
    let content = Redacted::new(&String::from_utf8_lossy(&content));
    let lines: Vec<&str> = content.lines().collect();
    ensure!(
        end_line as usize <= lines.len().max(1),
        "{path} has only {}",
        count(lines.len(), "line")
    );
    let shown = lines
        .iter()
        .take(end_line as usize)
        .skip(line as usize - 1)
        .take(EXCERPT_LINES);
    let excerpt = Redacted::join(&Vec::from_iter(shown.map(|line| content.part(line))), "\n");
    let mut batch = Batch::default();
    let noted = Noted {
        path: path.clone(),
        line,
        end_line,
        tree: tree.clone(),
        text: batch.text(Redacted::new(words)),
        excerpt: batch.text(excerpt.shorten(EXCERPT_CHARS)),
    };
    batch.push(noted);
    let state = store.append(&batch)?;
    let newest = state
        .line_notes
        .all
        .last()
        .context("the note was not recorded")?;
    describe(store, &mut Follower::new(&repo, tree), newest)
}

pub fn remove(store: &Store, numbers: &[usize]) -> Result<()> {
    let all = store.state_if_any().line_notes.all;
    let find = |number: &usize| {
        let note = all.iter().find(|note| note.number == *number);
        Ok(note
            .with_context(|| format!("there is no note {number}; `jev-lens note` lists them"))?
            .seq)
    };
    let notes = numbers.iter().map(find).collect::<Result<_>>()?;
    store.append(&Batch::of(NotesRemoved { notes })).map(drop)
}

/// Every note, oldest first, at its place in the working tree.
pub fn list(store: &Store) -> Result<Vec<Note>> {
    let all = store.state_if_any().line_notes.all;
    if all.is_empty() {
        return Ok(Vec::new());
    }
    let repo = store.repo()?;
    let mut follower = Follower::new(&repo, repo.snapshot(&store.data.0)?);
    all.iter()
        .map(|note| describe(store, &mut follower, note))
        .collect()
}

fn describe(store: &Store, follower: &mut Follower<'_>, note: &LineNote) -> Result<Note> {
    let journal = store.reader()?;
    let text = |text| anyhow::Ok(String::from(journal.text(text)?.unwrap_or_default()));
    let Noted {
        path,
        line,
        end_line,
        ..
    } = note.noted.clone();
    // The words are worth more than the place, if the snapshot is lost.
    let place = follower.place(&note.noted).unwrap_or(Place {
        path,
        line,
        end_line,
        changed: true,
    });
    let (state, label) = match note.stage {
        Stage::Written => (Progress::Unsent, "not sent"),
        Stage::Queued { .. } => (Progress::Queued, "goes with your next prompt"),
        Stage::Sent { .. } => (Progress::Sent, "sent"),
        Stage::Answered if place.changed => (Progress::Answered, "its lines changed"),
        Stage::Answered => (Progress::Answered, "its lines did not change"),
    };
    Ok(Note {
        seq: note.seq,
        number: note.number,
        place,
        text: text(&note.noted.text)?,
        excerpt: text(&note.noted.excerpt)?,
        state,
        label,
    })
}

/// Follows lines into the tree `now`.
struct Follower<'a> {
    repo: &'a Repo,
    now: Oid,
    /// For each earlier tree that has been compared, the new names of its files.
    moves: HashMap<Oid, HashMap<RepoPath, RepoPath>>,
}

impl<'a> Follower<'a> {
    fn new(repo: &'a Repo, now: Oid) -> Self {
        Self {
            repo,
            now,
            moves: HashMap::new(),
        }
    }

    fn place(
        &mut self,
        Noted {
            path,
            line,
            end_line,
            tree,
            ..
        }: &Noted,
    ) -> Result<Place> {
        let (repo, old) = (self.repo, self.repo.entry(tree, path)?);
        let path = match repo.entry(&self.now, path)? {
            None if old.is_some() => self.new_name(tree, path)?,
            _ => path.clone(),
        };
        let new = repo.entry(&self.now, &path)?;
        let text = |side| keys::text_of(repo, &path, side);
        let (lines, changed) = match text(old.as_ref())?.zip(text(new.as_ref())?) {
            Some((before, after)) if old.is_some() && new.is_some() => splice::follow(
                &(*line as usize - 1..*end_line as usize),
                &diff::replacements(&before, &after),
            ),
            _ => (*line as usize - 1..*end_line as usize, old != new),
        };
        let line = lines.start as u32 + 1;
        Ok(Place {
            path,
            line,
            end_line: line.max(lines.end as u32),
            changed,
        })
    }

    fn new_name(&mut self, tree: &Oid, path: &RepoPath) -> Result<RepoPath> {
        if !self.moves.contains_key(tree) {
            let files = change::with_renames(self.repo, &self.repo.changes(tree, &self.now)?)?;
            let moves = files
                .into_iter()
                .filter_map(|file| Some((file.old_path?, file.path)));
            self.moves.insert(tree.clone(), moves.collect());
        }
        Ok(self.moves[tree].get(path).unwrap_or(path).clone())
    }
}
