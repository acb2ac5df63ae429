//! What each key does.

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::app::{App, Dialog, Entry, Focus, Status};
use super::job::Job;
use crate::projections::Verdict;
use crate::projections::verdict::Debris;
use crate::text::count;

/// Each key, its word in the help line (if it has one there), and its line in the help.
pub const KEYS: [(&str, &str, &str); 18] = [
    ("↑↓", "", "move; g and G go to the ends"),
    ("PgUp PgDn", "", "scroll the diff; also Ctrl-U, Ctrl-D"),
    ("l", "diff", "into the diff; also Enter, Tab"),
    ("h", "", "back to the list; also Esc, Tab"),
    ("n", "next", "next finding; N for the one before"),
    ("Space", "pick", "keep a debris item, or pick it again"),
    ("s", "strip", "strip the picked debris here"),
    ("u", "", "undo the last strip"),
    ("x", "file done", "mark this file reviewed"),
    ("r", "all reviewed", "mark everything shown reviewed"),
    ("c", "tell agent", "send the findings here to the agent"),
    ("C", "", "copy that correction instead"),
    ("f", "misjudged", "record a wrong finding or a missed file"),
    ("F", "", "record a right finding"),
    ("j", "session", "jump to the session's tmux pane"),
    ("R", "re-judge", "judge again"),
    ("q", "dismiss", "dismiss until a file changes, and quit"),
    ("Ctrl-C", "", "quit without dismissing"),
];

pub enum Effect {
    Run(Job),
    /// Leave the screen, then run the job.
    Quit(Option<Job>),
}

/// A job, or why the key does nothing here.
type Attempt = Result<Job, &'static str>;

pub fn press(app: &mut App, key: KeyEvent) -> Option<Effect> {
    if !matches!(app.status, Some(Status::Running(_))) {
        app.status = None;
    }
    let control = key.modifiers.contains(KeyModifiers::CONTROL);
    if control && key.code == KeyCode::Char('c') {
        return Some(Effect::Quit(None));
    }
    if let Some(dialog) = app.dialog.take() {
        return match (dialog, key.code) {
            (Dialog::Confirm { job, .. }, KeyCode::Char('y' | 'Y')) => Some(Effect::Run(job)),
            _ => None,
        };
    }
    match key.code {
        KeyCode::Char('d') if control => app.page.scroll(1),
        KeyCode::Char('u') if control => app.page.scroll(-1),
        _ if control || key.modifiers.contains(KeyModifiers::ALT) => {}
        KeyCode::PageDown => app.page.scroll(2),
        KeyCode::PageUp => app.page.scroll(-2),
        KeyCode::Down => step(app, 1),
        KeyCode::Up => step(app, -1),
        KeyCode::Home | KeyCode::Char('g') => step(app, isize::MIN),
        KeyCode::End | KeyCode::Char('G') => step(app, isize::MAX),
        KeyCode::Tab | KeyCode::Esc if app.focus == Focus::Page => app.focus = Focus::List,
        KeyCode::Left | KeyCode::Char('h') => app.focus = Focus::List,
        KeyCode::Tab | KeyCode::Enter | KeyCode::Right | KeyCode::Char('l') => {
            app.focus = Focus::Page
        }
        KeyCode::Char('n') => seek_finding(app, true),
        KeyCode::Char('N') => seek_finding(app, false),
        KeyCode::Char(' ') => match debris_at_cursor(app) {
            Some(index) => app.toggle_pick(index),
            None => {
                app.status = Some(Status::Done(
                    "Move to a debris item first: n goes to the next finding.".into(),
                ))
            }
        },
        KeyCode::Char('?') => app.dialog = Some(Dialog::Help),
        KeyCode::Char('q') | KeyCode::Esc => {
            return Some(Effect::Quit(app.verdict.as_ref().and_then(dismissal)));
        }
        KeyCode::Char(_) if matches!(app.status, Some(Status::Running(_))) => {}
        KeyCode::Char('s') => confirm_strip(app),
        KeyCode::Char(letter) => match job(app, letter)? {
            Ok(job) => return Some(Effect::Run(job)),
            Err(why) => app.status = Some(Status::Done(why.into())),
        },
        _ => {}
    }
    None
}

fn step(app: &mut App, by: isize) {
    match (app.focus, app.list.selected()) {
        (Focus::List, Some(at)) => {
            app.select(at.saturating_add_signed(by).min(app.entry_count() - 1))
        }
        _ => app.page.step(by),
    }
}

/// Goes on into the next or the previous file once this page has no more findings.
fn seek_finding(app: &mut App, forward: bool) {
    // From the list, the first press shows the cursor where it already is.
    let arrives = app.focus == Focus::List
        && app
            .page
            .rows
            .get(app.page.cursor_row())
            .is_some_and(|row| row.is_finding);
    app.focus = Focus::Page;
    if arrives || app.page.seek_finding(forward) {
        return;
    }
    match app.neighbour_with_findings(forward) {
        Some(index) => {
            app.select(index);
            while !forward && app.page.seek_finding(true) {}
        }
        None => app.status = Some(Status::Done("No more findings this way.".into())),
    }
}

/// The cursor is only in sight while the page has the focus.
fn debris_at_cursor(app: &App) -> Option<usize> {
    app.page
        .debris_at_cursor()
        .filter(|_| app.focus == Focus::Page)
}

fn dismissal(verdict: &Verdict) -> Option<Job> {
    let interrupts = verdict
        .files
        .iter()
        .any(|file| file.flagged && !file.dismissed);
    interrupts.then(|| Job::new("Dismissing…", "dismiss").args(["--verdict", &verdict.id]))
}

fn confirm_strip(app: &mut App) {
    let file = match app.entry() {
        Some(Entry::File(file)) => Some(&file.path),
        _ => None,
    };
    let here = |item: &Debris| file.is_none_or(|path| *path == item.file);
    let items = app.debris().iter().enumerate();
    let picked: Vec<&Debris> = items
        .filter(|&(index, item)| here(item) && app.is_picked(index))
        .map(|(_, item)| item)
        .collect();
    if picked.is_empty() {
        app.status = Some(Status::Done("No debris is picked here.".into()));
        return;
    }
    let lines = picked.iter().map(|item| item.lines.len()).sum();
    let place = |item: &Debris| format!("{}:{}", item.file, item.line);
    let first_line = |item: &Debris| item.lines.first().map_or("", |line| line.trim()).to_owned();
    let job = Job::new("Stripping…", "strip")
        .args(["--yes"])
        .args(picked.iter().map(|item| format!("--only={}", place(item))));
    app.dialog = Some(Dialog::Confirm {
        question: format!(
            "Strip {} ({})?",
            count(picked.len(), "debris item"),
            count(lines, "line")
        ),
        details: picked
            .iter()
            .map(|item| format!("{}  {}", place(item), first_line(item)))
            .collect(),
        job,
    });
}

/// `None` for a letter that is not a key.
fn job(app: &App, letter: char) -> Option<Attempt> {
    match letter {
        'R' => {
            return Some(Ok(Job::new("Judging…", "judge")
                .args(["--reason", "manual", "--force"])
                .reporting("Judged again.")));
        }
        'u' => {
            return Some(Ok(Job::new("Undoing…", "strip")
                .args(["--undo"])
                .reporting("The last strip is undone.")));
        }
        _ => {}
    }
    let (verdict, entry) = (app.verdict.as_ref()?, app.entry()?);
    let file = match entry {
        Entry::File(file) => Some(&file.path),
        _ => None,
    };
    // The id makes the command accept what was shown, and nothing that came after it.
    let reviewed = || Job::new("Marking…", "reviewed").args(["--verdict", &verdict.id, "--"]);
    let tmux = verdict
        .session
        .as_ref()
        .and_then(|session| session.tmux.as_deref());
    Some(match letter {
        'r' => Ok(reviewed()),
        'x' => file
            .map(|path| {
                reviewed()
                    .args([path])
                    .reporting(format!("{path} marked reviewed."))
            })
            .ok_or("Move to a file first."),
        'c' => Ok(Job::new("Sending…", "send").args(["--"]).args(file)),
        'C' => Ok(Job::new("Copying…", "send")
            .args(["--copy", "--"])
            .args(file)),
        'f' | 'F' => feedback(app, entry, letter == 'F'),
        'j' => tmux
            .map(Job::switch_tmux)
            .ok_or("The session is not in tmux. The arrow keys move."),
        _ => return None,
    })
}

fn feedback(app: &App, entry: Entry<'_>, agrees: bool) -> Attempt {
    let verdict = if agrees { "right" } else { "wrong" };
    let (args, subject, label) = match (
        debris_at_cursor(app).map(|index| &app.debris()[index]),
        entry,
    ) {
        (Some(item), _) => (
            vec![
                format!("--file={}", item.file),
                format!("--line={}", item.line),
            ],
            format!("{}:{}", item.file, item.line),
            verdict,
        ),
        (None, Entry::File(file)) if agrees && !file.flagged => {
            return Err("This file was not flagged, so there is nothing to confirm.");
        }
        (None, Entry::File(file)) => (
            vec![format!("--file={}", file.path)],
            file.path.to_string(),
            if file.flagged { verdict } else { "missed" },
        ),
        (None, Entry::Rule(rule)) => {
            let id = rule.id.as_deref().unwrap_or_default();
            (vec![format!("--rule={id}")], format!("rule {id}"), verdict)
        }
        (None, Entry::Overview) => return Err("Move to a file, a debris item or a rule first."),
    };
    Ok(Job::new("Recording…", "feedback")
        .args(args)
        .args([label])
        .reporting(format!("Noted as {label}: {subject}")))
}
