//! What every command starts from, and how it prints.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::{Context as _, Result, bail};
use serde::Serialize;

use crate::actions::places::Standpoint;
use crate::events::Mode;
use crate::git;
use crate::settings::Settings;
use crate::store::Store;

pub struct Context {
    /// A real path.
    pub cwd: PathBuf,
    pub json: bool,
    /// As loaded. Most commands want [`Self::settings`], which refuses bad values.
    pub unchecked_settings: Settings,
}

impl Context {
    pub fn settings(&self) -> Result<&Settings> {
        self.unchecked_settings.checked()
    }

    pub fn root(&self) -> Result<PathBuf> {
        git::discover(&self.cwd).with_context(|| {
            format!(
                "{} is not in a git repository; go to one, or name it with --cwd",
                self.cwd.display()
            )
        })
    }

    pub fn store(&self) -> Result<Store> {
        Ok(Store::new(&self.settings()?.data_dir, &self.root()?))
    }

    /// For commands that take snapshots, which must not happen where jev-lens is off.
    pub fn active_store(&self) -> Result<Store> {
        let store = self.store()?;
        if self.unchecked_settings.mode(&store.root) == Mode::Off {
            bail!("jev-lens is off here; see JEV_LENS, and `mode` and `off_paths` in your config");
        }
        Ok(store)
    }

    pub fn standpoint<'a>(&'a self, store: &'a Store) -> Standpoint<'a> {
        Standpoint {
            root: &store.root,
            cwd: &self.cwd,
        }
    }

    /// Prints `value` under `--json`, and otherwise `text`.
    pub fn report(&self, value: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        if self.json {
            Ok(writeln!(
                io::stdout(),
                "{}",
                serde_json::to_string_pretty(value)?
            )?)
        } else {
            print(text())
        }
    }
}

/// Prints a line, in colour only on a terminal that wants it.
pub fn print(text: impl std::fmt::Display) -> Result<()> {
    Ok(writeln!(anstream::stdout(), "{text}")?)
}

/// The terminal's columns, if standard output is one.
pub fn terminal_width() -> Option<usize> {
    let size = io::stdout()
        .is_terminal()
        .then(ratatui::crossterm::terminal::size)?;
    Some(
        size.ok()
            .map(|(columns, _)| columns.into())
            .filter(|&columns| columns > 0)
            .unwrap_or(80),
    )
}

/// Asks a yes-or-no question, to which no is the default. Fails if there is nobody to ask.
pub fn confirm(question: &str) -> Result<bool> {
    if !io::stdin().is_terminal() {
        bail!("there is no terminal to confirm on, so nothing was changed; pass --yes to go ahead");
    }
    write!(anstream::stderr(), "{question} [y/N] ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
