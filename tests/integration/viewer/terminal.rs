//! A tmux server of the test's own, with a shell in it.

use std::process::Output;
use std::thread::sleep;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::support::agent::eventually;
use crate::support::sandbox::{BINARY, Sandbox, stdout_of};

pub struct Terminal<'a> {
    sandbox: &'a Sandbox,
    socket_dir: TempDir,
}

impl<'a> Terminal<'a> {
    pub fn open(sandbox: &'a Sandbox, columns: u16, rows: u16) -> Self {
        let terminal = Self {
            sandbox,
            socket_dir: TempDir::new().unwrap(),
        };
        let (columns, rows) = (columns.to_string(), rows.to_string());
        terminal.tmux(&[
            "new-session",
            "-d",
            "-s",
            "test",
            "-x",
            &columns,
            "-y",
            &rows,
            "sh",
        ]);
        terminal
    }

    /// A terminal with the viewer in it. When that ends, the shell prints `status` and its status.
    pub fn review(sandbox: &'a Sandbox, columns: u16, rows: u16) -> Self {
        Self::review_with(sandbox, "", (columns, rows))
    }

    pub fn review_with(sandbox: &'a Sandbox, flags: &str, (columns, rows): (u16, u16)) -> Self {
        let terminal = Self::open(sandbox, columns, rows);
        terminal.press(&[
            &format!("clear; '{BINARY}' review {flags}; echo status $?"),
            "Enter",
        ]);
        terminal.wait_for("q quit");
        terminal
    }

    fn attempt(&self, args: &[&str]) -> Output {
        let mut tmux = self.sandbox.command("tmux");
        tmux.args(["-u", "-f", "/dev/null", "-S"])
            .arg(self.socket_dir.path().join("tmux"));
        tmux.args(args).output().expect("these tests need tmux")
    }

    #[track_caller]
    pub fn tmux(&self, args: &[&str]) -> String {
        stdout_of(self.attempt(args))
    }

    /// Each of `keys` is a name that tmux knows, or else text.
    pub fn press(&self, keys: &[&str]) {
        self.tmux(&[&["send-keys", "-t", "test"], keys].concat());
    }

    /// Presses `keys`, and returns the screen once it shows `text`.
    #[track_caller]
    pub fn after(&self, keys: &[&str], text: &str) -> String {
        self.press(keys);
        self.wait_for(text)
    }

    /// The line of the page that has the cursor.
    pub fn cursor_line(&self) -> String {
        let screen = self.wait_for("█");
        screen
            .lines()
            .find_map(|line| Some(line.split_once('█')?.1))
            .unwrap()
            .trim_end_matches([' ', '│'])
            .to_owned()
    }

    /// Sends what a terminal does for the mouse, at the first place where `text` stands.
    pub fn point(&self, button: u8, text: &str) {
        let screen = self.wait_for(text);
        let place = |(row, line): (usize, &str)| {
            Some((line.split_once(text)?.0.chars().count() + 1, row + 1))
        };
        let (column, row) = screen.lines().enumerate().skip(2).find_map(place).unwrap();
        self.press(&["-l", &format!("\u{1b}[<{button};{column};{row}M")]);
    }

    /// Starts a session named `agent`, and attaches a client to the test's session, as a person
    /// at a terminal would be. Returns the variable `TMUX` of a program in this server.
    pub fn attach_beside_an_agent(&self) -> String {
        let server = self.tmux(&["display-message", "-p", "#{socket_path},#{pid},0"]);
        let attach = "env -u TMUX tmux -S \"${TMUX%%,*}\" attach -t test";
        self.tmux(&["new-session", "-d", "-s", "agent", "sh"]);
        self.tmux(&[
            "new-session",
            "-d",
            "-s",
            "person",
            "-x",
            "100",
            "-y",
            "24",
            attach,
        ]);
        self.wait_for_client_in("test");
        server.trim().to_owned()
    }

    #[track_caller]
    pub fn wait_for_client_in(&self, session: &str) {
        let shown = || self.tmux(&["list-clients", "-F", "#{client_session}"]);
        eventually(&format!("the client shows {session}"), || {
            shown().trim() == session
        });
    }

    pub fn screen(&self) -> String {
        self.tmux(&["capture-pane", "-p", "-t", "test"])
    }

    /// Returns the screen, once it shows `text` and has come to rest.
    #[track_caller]
    pub fn wait_for(&self, text: &str) -> String {
        let deadline = Instant::now() + Duration::from_secs(30);
        let mut before = String::new();
        loop {
            let screen = self.screen();
            if screen.contains(text) && screen == before {
                return screen;
            }
            assert!(Instant::now() < deadline, "no {text:?} in\n{screen}");
            before = screen;
            sleep(Duration::from_millis(30));
        }
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        self.attempt(&["kill-server"]);
    }
}
