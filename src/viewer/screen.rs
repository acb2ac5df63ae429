//! The terminal, which is put back as it was however the viewer ends.

use std::io::{self, BufWriter, Stdout};
use std::process::{Command, ExitStatus};

use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{
    DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
};
use ratatui::crossterm::terminal::{
    self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen,
};
use ratatui::crossterm::{cursor, execute};
use ratatui::{Frame, Terminal};

/// A frame goes out in one piece.
const BUFFER_BYTES: usize = 1 << 16;

pub struct Screen(Terminal<CrosstermBackend<BufWriter<Stdout>>>);

impl Screen {
    pub fn open() -> io::Result<Self> {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            // A job that crashes is told of on the screen, which stays.
            match std::thread::current().name() {
                Some("main") => _ = (leave(), report(panic)),
                _ => tracing::error!("{panic}"),
            }
        }));
        let screen = Self(terminal()?);
        enter()?;
        Ok(screen)
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame<'_>)) -> io::Result<()> {
        self.0.draw(draw).map(drop)
    }

    /// Lends the terminal to another program.
    pub fn run(&mut self, command: &mut Command) -> io::Result<ExitStatus> {
        leave()?;
        let status = command.status();
        // A new one draws everything again.
        self.0 = terminal()?;
        enter()?;
        status
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ = leave();
    }
}

fn terminal() -> io::Result<Terminal<CrosstermBackend<BufWriter<Stdout>>>> {
    Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(
        BUFFER_BYTES,
        io::stdout(),
    )))
}

fn enter() -> io::Result<()> {
    terminal::enable_raw_mode()?;
    // Without bracketed paste, a stray paste would be taken for keys.
    execute!(
        io::stdout(),
        EnterAlternateScreen,
        Clear(ClearType::All),
        EnableBracketedPaste,
        EnableMouseCapture
    )
}

fn leave() -> io::Result<()> {
    terminal::disable_raw_mode()?;
    execute!(
        io::stdout(),
        DisableMouseCapture,
        DisableBracketedPaste,
        LeaveAlternateScreen,
        cursor::Show
    )
}
