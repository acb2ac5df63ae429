//! The clipboard, through the platform's own tool or else the terminal.

use std::fs::OpenOptions;
use std::io::Write;
use std::process::Command;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{bounded, env_var};

const PATIENCE: Duration = Duration::from_secs(5);

/// Returns what took `text`, if anything did.
pub fn copy(text: &str) -> Option<&'static str> {
    let is_set = |name| env_var(name).is_some();
    let tools: [(bool, &str, &[&str]); 5] = [
        // Over SSH it would fill the clipboard of the wrong machine.
        (!is_set("SSH_CONNECTION"), "pbcopy", &[]),
        (is_set("WAYLAND_DISPLAY"), "wl-copy", &[]),
        (is_set("DISPLAY"), "xclip", &["-selection", "clipboard"]),
        (is_set("DISPLAY"), "xsel", &["--clipboard", "--input"]),
        // By default tmux drops a program's OSC 52, but sends its own.
        (is_set("TMUX"), "tmux", &["load-buffer", "-w", "-"]),
    ];
    for (applies, tool, args) in tools {
        let deadline = Instant::now() + PATIENCE;
        if applies && bounded::run(Command::new(tool).args(args), text, deadline).is_ok() {
            return Some(tool);
        }
    }
    let mut terminal = OpenOptions::new().write(true).open("/dev/tty").ok()?;
    let sequence = format!("\x1b]52;c;{}\x07", BASE64_STANDARD.encode(text));
    terminal.write_all(sequence.as_bytes()).ok()?;
    Some("the terminal, if it allows OSC 52")
}
