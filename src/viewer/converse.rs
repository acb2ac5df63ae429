//! The keys that write or ask: notes, sending, the reviewer, feedback and the judge.

use std::process::Command;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::app::{App, Entry, Focus};
use super::change::Change;
use super::dialog::Dialog;
use super::job::{Job, Outcome};
use super::row::{Role, Row};
use super::source::{QUIETLY, Source};
use crate::actions::explain;
use crate::actions::feedback::{self, Answer};
use crate::actions::notes::{self, Note};
use crate::actions::send::{self, Road, Wish};
use crate::hooks::require_person;
use crate::judge::Place;
use crate::privacy;
use crate::repo_path::RepoPath;
use crate::text::count;

/// Where a note that is being written will go.
#[derive(Clone)]
pub struct Draft {
    pub path: RepoPath,
    pub lines: (u32, u32),
    /// The version that the lines count in, unless that is the working tree's.
    change: Option<Arc<Change>>,
    /// The number of the note that it takes the place of.
    replaces: Option<usize>,
}

impl Draft {
    pub fn save(self, words: String) -> Job {
        Job::quick(move |source| match self.write(source, &words) {
            Ok(note) => Ok(format!(
                "note {} is on {}; S sends your notes",
                note.number, note.place
            )
            .into()),
            // The words go back into the editor.
            Err(error) => Ok(Outcome {
                dialog: Some(Dialog::note(self, &words)),
                has_failed: true,
                ..privacy::redact(&format!("{error:#}")).into()
            }),
        })
    }

    fn write(&self, Source { store, .. }: &Source, words: &str) -> Result<Note> {
        let lines = self
            .change
            .as_ref()
            .map_or(self.lines, |it| it.on_disk(&store.root, self.lines).0);
        let note = notes::add(store, &self.path, lines, words)?;
        self.replaces
            .map_or(Ok(()), |number| notes::remove(store, &[number]))?;
        Ok(note)
    }
}

impl App {
    /// The cursor is only in sight while the page has the focus.
    pub fn row_at_cursor(&self) -> Option<&Row> {
        self.page.row().filter(|_| self.focus == Focus::Page)
    }

    pub fn note_at_cursor(&self) -> Option<&Note> {
        let role = &self.row_at_cursor()?.role;
        self.notes
            .iter()
            .find(|note| *role == Role::Note(note.number))
    }

    /// Opens the editor on the note under the cursor, or on a new one for the selected lines.
    pub fn write_note(&mut self) -> Result<()> {
        require_person("note")?;
        if let Some(Note {
            number,
            place,
            text,
            ..
        }) = self.note_at_cursor()
        {
            let (path, lines) = (place.path.clone(), (place.line, place.end_line));
            self.dialog = Some(Dialog::note(
                Draft {
                    path,
                    lines,
                    change: None,
                    replaces: Some(*number),
                },
                text,
            ));
            return Ok(());
        }
        const NO_LINE: &str = "Move to a line of a diff first.";
        let (row, change) = self
            .row_at_cursor()
            .zip(self.page.painter.change.clone())
            .context(NO_LINE)?;
        let lines = match self
            .hunk_of(row)
            .filter(|_| row.is_head() && self.page.mark.is_none())
        {
            Some(hunk) if change.new.count() > 0 => vec![hunk.line, hunk.end_line],
            _ => self.page.rows[self.page.selected()]
                .iter()
                .filter_map(|row| row.line)
                .collect(),
        };
        let lines = lines
            .iter()
            .copied()
            .min()
            .zip(lines.iter().copied().max())
            .context(NO_LINE)?;
        let draft = Draft {
            path: change.path.clone(),
            lines,
            change: Some(change),
            replaces: None,
        };
        self.dialog = Some(Dialog::note(draft, ""));
        Ok(())
    }

    pub fn remove_note(&mut self, number: usize, words: String) -> Result<()> {
        require_person("note")?;
        let job = Job::quick(move |source| {
            notes::remove(&source.store, &[number]).map(|()| "removed the note".into())
        });
        let rows = vec![Row::words("", words, super::theme::NOTE)];
        self.dialog = Some(Dialog::confirm(
            "Remove this note?".into(),
            "removes it",
            rows,
            job,
        ));
        Ok(())
    }

    /// All notes alone, or the notes and findings of what is selected.
    pub fn send(&mut self, road: Road, only_notes: bool) -> Result<()> {
        require_person("send")?;
        let files = Vec::from_iter(
            self.file()
                .filter(|_| !only_notes)
                .map(|file| file.path.clone()),
        );
        let verdict = self.shown.clone();
        self.start(Job::slow("Sending…", move |source| {
            let report = send::send(
                &source.store,
                verdict.as_deref(),
                &files,
                Wish { only_notes, road },
            )?;
            Ok([vec![report.line()], report.shortfalls()]
                .concat()
                .join(". ")
                .into())
        }));
        Ok(())
    }

    pub fn explain(&mut self) -> Result<()> {
        ensure!(
            self.source.base.is_none(),
            "The reviewer, if it is on, has read this comparison already."
        );
        let line = self.row_at_cursor().and_then(|row| row.line);
        let place = Place {
            path: self.file().map(|file| file.path.clone()),
            line,
        };
        self.start(Job::slow(
            "The reviewer is reading…",
            move |Source {
                      store, settings, ..
                  }| {
                let verdict = explain::ask(store, settings, &place, QUIETLY)?
                    .context("Nothing is pending.")?;
                let reviewer = verdict
                    .judge
                    .reviewer
                    .as_ref()
                    .context("The reviewer was not asked.")?;
                if let Some(why) = &reviewer.error {
                    bail!("Not all was read: {}", &**why);
                }
                let files = verdict
                    .files
                    .iter()
                    .filter(|file| place.path.as_ref().is_none_or(|it| *it == file.path));
                Ok(match files.flat_map(|file| file.findings()).count() {
                    0 => format!("No finding from {}.", reviewer.model),
                    found => format!(
                        "{} from {}. n goes to the next.",
                        count(found, "finding"),
                        reviewer.model
                    ),
                }
                .into())
            },
        ));
        Ok(())
    }

    pub fn judge(&mut self) {
        self.start(Job::slow("Judging…", |source| {
            let verdict_after = Some(source.judge(QUIETLY)?).filter(|_| source.base.is_some());
            Ok(Outcome {
                verdict: verdict_after,
                ..Outcome::from("Judged again.")
            })
        }));
    }

    pub fn give_feedback(&mut self, answer: Answer) -> Result<()> {
        require_person("feedback")?;
        let (row, verdict) = (self.row_at_cursor(), self.verdict.as_ref());
        let debris = row.and_then(|row| verdict?.debris.get(row.debris?));
        let (rule, path, line) = match (debris, self.entry()) {
            (Some(item), _) => (None, Some(item.file.clone()), Some(item.line)),
            (_, Some(Entry::Rule(rule))) => (rule.id.clone(), None, None),
            (_, Some(Entry::File(file))) => {
                let line = row
                    .filter(|row| row.role == Role::Finding)
                    .and_then(|row| row.line);
                let line = line.filter(|_| file.findings().any(|it| it.line == line));
                let is_raised = file.flagged || line.is_some();
                ensure!(
                    is_raised || answer != Answer::Right,
                    "This file was not flagged, so there is nothing to confirm."
                );
                (None, Some(file.path.clone()), line)
            }
            _ => bail!("Move to a file, a debris item or a rule first."),
        };
        self.start(Job::slow(
            "Recording…",
            move |Source { store, .. }| {
                let (findings, _) = feedback::findings(store)?;
                let finding = match path {
                    Some(path) => feedback::of_file(
                        &findings,
                        &store.root,
                        &store.root,
                        path.as_str().as_ref(),
                        line,
                    )?,
                    None => feedback::of_rule(&findings, &rule.unwrap_or_default(), answer)?,
                };
                Ok(feedback::label(store, &findings, finding, answer)?
                    .message
                    .into())
            },
        ));
        Ok(())
    }

    pub fn jump_to_session(&self) -> Result<()> {
        let session = self.verdict.as_ref().and_then(|it| it.session.as_ref());
        let pane = session
            .and_then(|it| it.tmux.as_deref())
            .context("The session is not in tmux.")?;
        let output = Command::new("tmux")
            .args(["switch-client", "-t", pane])
            .output()
            .context("cannot run tmux")?;
        ensure!(
            output.status.success(),
            "tmux: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        );
        Ok(())
    }
}
