//! The clipboard, through the platform's own tool or else the terminal.

use std::fs::OpenOptions;
use std::io::Write;
use std::process::Command;
use std::time::{Duration, Instant};

use crate::judge::delivery::bounded;
use crate::platform;

const PATIENCE: Duration = Duration::from_secs(5);

/// Returns what took `text`, if anything did.
pub fn copy(text: &str) -> Option<&'static str> {
    let is_set = |name| platform::env_var(name).is_some();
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
    let sequence = format!("\x1b]52;c;{}\x07", base64(text.as_bytes()));
    terminal.write_all(sequence.as_bytes()).ok()?;
    Some("the terminal, if it allows OSC 52")
}

fn base64(bytes: &[u8]) -> String {
    const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let mut encoded = String::new();
    for chunk in bytes.chunks(3) {
        let byte = |index: usize| usize::from(chunk.get(index).copied().unwrap_or(0));
        let bits = byte(0) << 16 | byte(1) << 8 | byte(2);
        for place in 0..4 {
            let digit = char::from(DIGITS[(bits >> (18 - 6 * place)) & 63]);
            encoded.push(if place <= chunk.len() { digit } else { '=' });
        }
    }
    encoded
}

#[cfg(test)]
mod tests {
    #[test]
    fn base64_pads_each_length() {
        let encoded = ["foob", "fooba", "foobar"].map(|text| super::base64(text.as_bytes()));
        assert_eq!(encoded, ["Zm9vYg==", "Zm9vYmE=", "Zm9vYmFy"]);
    }
}
