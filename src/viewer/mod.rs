//! The pending verdict in the terminal, with each file's diff.

mod app;
mod cells;
mod content;
mod highlight;
mod job;
mod keys;
mod list;
mod page;
mod source;
mod theme;
mod view;

use std::io::{self};
use std::path::Path;

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::Result;
use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste, Event};
use ratatui::crossterm::execute;

use self::app::{App, Status};
use self::job::Job;
use self::keys::Effect;
use self::source::Source;
use crate::actions::accept;
use crate::store::Store;

/// How often to look for a new verdict or a finished job.
const TICK: Duration = Duration::from_millis(100);

pub fn run(store: Store) -> Result<()> {
    let unjudged_work = accept::refresh(&store)?;
    let root = store.root.clone();
    let mut app = App::new(Source::new(store));
    app.refresh();
    if unjudged_work {
        app.status = Some(Status::Done(
            "The agent has made changes that are not judged yet. R judges them.".into(),
        ));
    }

    let parting = interact(&mut Screen::open()?.0, &mut app, &root)?;
    if let Some(job) = parting {
        job.run(&root)?;
    }
    Ok(())
}

/// The terminal, which is put back as it was however the viewer ends.
struct Screen(DefaultTerminal);

impl Screen {
    fn open() -> io::Result<Self> {
        let screen = Self(ratatui::try_init()?);
        // Otherwise a stray paste would be taken for keys, and `r` is one.
        execute!(io::stdout(), EnableBracketedPaste)?;
        Ok(screen)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ = execute!(io::stdout(), DisableBracketedPaste);
        ratatui::restore();
    }
}

/// Runs until the person quits, and returns the job that they left with.
fn interact(terminal: &mut DefaultTerminal, app: &mut App, root: &Path) -> Result<Option<Job>> {
    let (sender, finished) = mpsc::channel();
    let mut changed = true;
    loop {
        if changed {
            terminal.draw(|frame| view::draw(frame, app))?;
        }
        changed = event::poll(TICK)?;
        if changed && let Event::Key(key) = event::read()? {
            match keys::press(app, key) {
                Some(Effect::Quit(job)) => return Ok(job),
                Some(Effect::Run(job)) => {
                    app.status = Some(Status::Running(job.activity));
                    let (sender, root) = (sender.clone(), root.to_owned());
                    thread::spawn(move || sender.send(job.run(&root)));
                }
                None => {}
            }
        }
        if let Ok(outcome) = finished.try_recv() {
            app.status = Some(
                outcome.map_or_else(|error| Status::Failed(format!("{error:#}")), Status::Done),
            );
            changed = true;
        }
        // After the job, so that its report is never shown beside the verdict that it replaced.
        changed |= app.refresh();
    }
}
