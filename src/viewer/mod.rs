//! The pending verdict in the terminal, with each file's diff, to be settled hunk by hunk.

mod app;
mod bookmark;
mod cells;
mod change;
mod code;
mod content;
mod converse;
mod decide;
mod dialog;
mod editor;
mod file;
mod highlight;
mod job;
mod keys;
mod list;
mod motion;
mod page;
mod pages;
mod paint;
mod picks;
mod row;
mod screen;
mod source;
mod theme;
mod trees;
mod view;
mod words;

use std::collections::VecDeque;
use std::fs;
use std::time::Duration;

use anyhow::{Context, Result};
use ratatui::crossterm::event::{self, Event};

use self::app::{App, Status};
use self::keys::Effect;
use self::screen::Screen;
pub use self::source::{Comparison, Source};
use self::trees::Choice;
use crate::actions::status;
use crate::git;
use crate::projections::Verdict;
use crate::projections::verdict::Which;
use crate::store::Store;

/// How often to look for a new verdict.
const TICK: Duration = Duration::from_millis(100);

/// How often to look whether another thread has finished.
const QUICK_TICK: Duration = Duration::from_millis(1);

/// `compared` is the verdict if `source` is a comparison.
pub fn run(source: Source, compared: Option<Verdict>, turn: Option<Which>) -> Result<()> {
    let mut screen = Screen::open()?;
    let may_choose =
        source.base.is_none() && turn.is_none() && git::worktrees(&source.store.root).len() > 1;
    let source = match may_choose
        .then(|| choose_tree(&mut screen, &source))
        .transpose()?
    {
        Some(Some(Choice::Quit)) => return Ok(()),
        Some(Some(Choice::Tree(root))) => in_tree(source, &root),
        _ => source,
    };
    let mut app = App::new(source, compared, turn);
    let ended = interact(&mut screen, &mut app);
    drop(screen);
    if let Some(activity) = app.activity {
        anstream::eprintln!("{activity}");
    }
    app.finish()?;
    if ended? { app.dismiss() } else { Ok(()) }
}

fn in_tree(source: Source, root: &std::path::Path) -> Source {
    Source {
        store: Store::new(&source.settings.data_dir, root),
        base: None,
        ..source
    }
}

/// `None` if no other work tree has pending work.
fn choose_tree(screen: &mut Screen, source: &Source) -> Result<Option<Choice>> {
    let rows = status::of_repository(&source.settings, &source.store.root);
    let has_others = rows
        .iter()
        .any(|row| trees::is_elsewhere(row, &source.store.root));
    has_others.then(|| trees::choose(screen, &rows)).transpose()
}

/// Runs until the person quits, and returns whether that dismisses the verdict.
fn interact(screen: &mut Screen, app: &mut App) -> Result<bool> {
    let (mut waiting, mut is_changed) = (VecDeque::new(), true);
    loop {
        if is_changed && !app.holds_keys() {
            screen.draw(|frame| view::draw(frame, app))?;
            is_changed = false;
        }
        if waiting.is_empty() || app.holds_keys() {
            let patience = match () {
                () if app.holds_keys() && app.job.await_end(TICK) => Duration::ZERO,
                () if app.awaits_something() => QUICK_TICK,
                () => TICK,
            };
            match event::poll(patience)? {
                true => waiting.push_back(event::read()?),
                false if !app.awaits_something() => app.use_pause(),
                false => {}
            }
        }
        let is_interrupted =
            matches!(waiting.back(), Some(Event::Key(key)) if keys::is_interrupt(*key));
        if app.holds_keys() && is_interrupted {
            return Ok(false);
        }
        let event = if app.holds_keys() {
            None
        } else {
            waiting.pop_front()
        };
        is_changed |= match event {
            Some(Event::Key(key)) => {
                match keys::press(app, key) {
                    Some(Effect::Quit { dismisses }) => return Ok(dismisses),
                    Some(Effect::Edit) => {
                        _ = edit(screen, app).map_err(|error| app.status = Some(Status::of(&error)))
                    }
                    Some(Effect::ChooseTree) => match choose_tree(screen, &app.source)? {
                        Some(Choice::Quit) => return Ok(false),
                        Some(Choice::Tree(root)) => {
                            app.finish()?;
                            *app = App::new(in_tree(app.source.clone(), &root), None, None);
                        }
                        Some(Choice::Back) => {}
                        None => app.say("No other worktree has pending work."),
                    },
                    None => {}
                }
                true
            }
            Some(Event::Mouse(mouse)) => keys::point(app, mouse),
            Some(Event::Paste(text)) => app
                .dialog
                .as_mut()
                .map(|dialog| dialog.paste(&text))
                .is_some(),
            other => other.is_some(),
        };
        let shown = app.verdict.as_ref().map(|it| it.id.clone());
        is_changed |= app.catch_up();
        // Keys that were typed ahead were meant for the verdict that has gone.
        if shown.is_some()
            && shown != app.verdict.as_ref().map(|it| it.id.clone())
            && app.dialog.is_none()
        {
            waiting.clear();
        }
    }
}

/// Opens the line under the cursor, and judges again if the file is changed.
fn edit(screen: &mut Screen, app: &mut App) -> Result<()> {
    let root = &app.source.store.root;
    let file = app
        .file()
        .context("Move to a file first.")?
        .path
        .under(root);
    let line = app.page.row().and_then(|row| row.line).unwrap_or(1);
    let change = app.page.painter.change.as_ref();
    let line = change.map_or(line, |change| change.on_disk(root, (line, line)).0.0);
    let modified = || fs::metadata(&file).and_then(|it| it.modified()).ok();
    let before = modified().context("That file is no longer there.")?;
    let mut command = editor::command(&file, line)?;
    let program = command.get_program().display().to_string();
    screen
        .run(command.current_dir(root))
        .with_context(|| format!("cannot run {program}; set $EDITOR"))?;
    match modified() == Some(before) {
        true => app.check_working_tree(),
        false => app.judge(),
    }
    Ok(())
}
