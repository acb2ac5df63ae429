//! A window of the real code-server in Chromium, inside a rig. `tests/rigs/vscode.cjs` has the steps.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::hosts::rig::Rig;
use crate::support::sandbox::{BINARY, CHECKOUT, tools, write_program};

pub const STATUS: &str = r#"[id="jev-lens.jev-lens.jevLens.verdict"]"#;
pub const VIEW: &str = ".part.sidebar";
pub const ROW: &str = ".part.sidebar .monaco-list-row";
pub const TOAST: &str = ".notification-toast";
pub const DIALOG: &str = ".monaco-dialog-box";
pub const BUTTON: &str = ".monaco-button";
/// A hunk's bar, or a note.
pub const THREAD: &str = ".review-widget";

const LIFETIME: Duration = Duration::from_mins(10);

/// Puts code-server on the rig's PATH, and has `setup` install the extension in it.
pub fn install(rig: &Rig) -> String {
    // conda-forge's own launcher would keep the extensions outside the throw-away home.
    let prefix = tools().join("code-server");
    let launcher = format!(
        r#"exec '{0}/bin/node' '{0}/share/code-server/out/node/entry.js' "$@""#,
        prefix.display()
    );
    write_program(&rig.home.join("rig/bin/code-server"), &launcher);
    rig.exec(BINARY, &["setup", "--editor", "code-server", "--yes"])
}

pub struct Window {
    driver: Child,
    answers: BufReader<ChildStdout>,
}

impl Drop for Window {
    fn drop(&mut self) {
        // Waiting closes its standard input, which ends it.
        let _ = self.driver.wait();
    }
}

impl Window {
    /// `query` is `folder=PATH` or `workspace=PATH`, and `flags` are code-server's.
    pub fn open(rig: &Rig, query: &str, flags: &[&str]) -> Self {
        let mut command = rig.inside_for("node", LIFETIME);
        command.arg(Path::new(CHECKOUT).join("tests/rigs/vscode.cjs"));
        command.arg(tools()).args(flags);
        let command = command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut driver = command.spawn().unwrap();
        let answers = BufReader::new(driver.stdout.take().unwrap());
        let mut window = Self { driver, answers };
        window.step(&["open", query]);
        window
    }

    #[track_caller]
    fn step(&mut self, step: &[&str]) -> Value {
        writeln!(self.driver.stdin.as_ref().unwrap(), "{}", json!(step)).unwrap();
        let mut line = String::new();
        self.answers.read_line(&mut line).unwrap();
        let mut answer: Value = serde_json::from_str(&line).expect("the browser has ended");
        if let Some(error) = answer["error"].as_str() {
            panic!("{step:?}: {error}");
        }
        answer["value"].take()
    }

    /// Waits until something that matches `selector` shows `text`.
    #[track_caller]
    pub fn see(&mut self, selector: &str, text: &str) {
        self.step(&["see", selector, text]);
    }

    #[track_caller]
    pub fn gone(&mut self, selector: &str, text: &str) {
        self.step(&["gone", selector, text]);
    }

    #[track_caller]
    pub fn click(&mut self, selector: &str, text: &str) {
        self.step(&["click", selector, text]);
    }

    /// Presses the button with the title `action` on the bar or note that shows `text`.
    #[track_caller]
    pub fn press_on_thread(&mut self, text: &str, action: &str) {
        let button = format!(r#"{THREAD}:has-text("{text}") [aria-label^="{action}"]"#);
        self.click(&button, "");
    }

    #[track_caller]
    pub fn press(&mut self, keys: &str) {
        self.step(&["press", keys]);
    }

    #[track_caller]
    pub fn press_until(&mut self, keys: &str, selector: &str, text: &str) {
        self.step(&["pressUntil", keys, selector, text]);
    }

    #[track_caller]
    pub fn write(&mut self, text: &str) {
        self.step(&["type", text]);
    }

    /// Runs a command from the palette.
    #[track_caller]
    pub fn command(&mut self, title: &str) {
        self.step(&["command", title]);
    }

    /// What each visible match of `selector` shows now.
    #[track_caller]
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        serde_json::from_value(self.step(&["texts", selector])).unwrap()
    }
}
