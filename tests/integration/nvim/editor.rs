//! A headless Neovim with the plugin, driven by key presses and read from its screen.

use std::cell::RefCell;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::LazyLock;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::sandbox::{BINARY, Sandbox, stdout_of};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const PATIENCE: Duration = Duration::from_secs(30);

/// The popup's title, which is on the screen exactly while it is open.
pub const POPUP: &str = "╭ jev-lens ";

static NEOVIMS: LazyLock<[PathBuf; 2]> = LazyLock::new(|| {
    let script = Path::new(ROOT).join("scripts/neovim.sh");
    // Some test runners start a process for each test.
    let lock = File::open(&script).unwrap();
    lock.lock().unwrap();
    stdout_of(Command::new(script).arg("install").output().unwrap());
    let tools = crate::support::sandbox::tools();
    ["nvim-oldest", "nvim-newest"].map(|name| tools.join(name).join("bin/nvim"))
});

#[derive(Clone, Copy)]
pub struct Neovim(&'static Path);

pub fn in_each_neovim(test: impl Fn(Neovim)) {
    for program in NEOVIMS.iter() {
        println!("in {}", program.display());
        test(Neovim(program));
    }
}

impl Neovim {
    pub fn start(self, sandbox: &Sandbox) -> Editor {
        self.start_with(sandbox, "")
    }

    /// `options` are Lua fields for `setup()`. By default the plugin runs the binary under test,
    /// records its messages, and polls so seldom that only file events can wake it.
    pub fn start_with(self, sandbox: &Sandbox, options: &str) -> Editor {
        let init = sandbox.home.join("init.lua");
        let source = format!(
            "vim.opt.runtimepath:prepend({ROOT:?})
             -- Opening a Python file would otherwise search for an interpreter, which is slow.
             vim.g.loaded_python3_provider = 0
             said = {{}}
             require('jev-lens').setup({{
               judge_cmd = {{ {BINARY:?}, 'judge' }},
               poll_ms = 600000,
               notify = function(text, level) table.insert(said, {{ text, level }}) end,
               {options}
             }})"
        );
        fs::write(&init, source).unwrap();
        let mut relay = sandbox
            .command(self.0)
            .args(["--clean", "-l"])
            .arg(Path::new(ROOT).join("tests/integration/nvim/relay.lua"))
            .args(["110", "36", "-u"])
            .arg(init)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(relay.stdout.take().unwrap());
        let editor = Editor {
            relay: RefCell::new((relay, replies)),
        };
        editor.wait_until("require('jev-lens.lens').is_ready()");
        editor
    }
}

pub struct Editor {
    relay: RefCell<(Child, BufReader<ChildStdout>)>,
}

/// A message of the plugin's, with its `vim.log.levels`.
#[derive(Debug, serde::Deserialize)]
pub struct Message(pub String, pub u8);

pub const INFO: u8 = 2;
pub const WARN: u8 = 3;
pub const ERROR: u8 = 4;

impl Editor {
    #[track_caller]
    fn call(&self, call: Value) -> Value {
        let (relay, replies) = &mut *self.relay.borrow_mut();
        writeln!(relay.stdin.as_mut().unwrap(), "{call}").unwrap();
        let mut line = String::new();
        replies.read_line(&mut line).unwrap();
        let mut reply: Value = serde_json::from_str(&line).unwrap();
        assert!(reply["error"].is_null(), "{call}: {}", reply["error"]);
        reply["result"].take()
    }

    pub fn press(&self, keys: &str) {
        self.call(json!(["nvim_input", keys]));
    }

    /// Presses a key that asks before it accepts everything, and agrees.
    pub fn accept_everything(&self) {
        self.press("r");
        self.wait_for("Accept everything shown");
        self.press("y");
    }

    pub fn resize(&self, columns: u16, rows: u16) {
        self.call(json!(["nvim_ui_try_resize", columns, rows]));
    }

    #[track_caller]
    pub fn run(&self, lua: &str) -> Value {
        self.call(json!(["nvim_exec_lua", lua, []]))
    }

    #[track_caller]
    pub fn eval(&self, expression: &str) -> Value {
        self.run(&format!("return {expression}"))
    }

    pub fn screen(&self) -> String {
        self.call(json!(["screen"])).as_str().unwrap().to_owned()
    }

    /// The popup's lines, frame included.
    pub fn popup(&self) -> String {
        let screen = self.wait_for(POPUP);
        let framed = |line: &str| Some(line[line.find(['╭', '│', '╰'])?..].to_owned() + "\n");
        screen.lines().filter_map(framed).collect()
    }

    /// Each coloured piece of the current buffer, with its highlight group.
    pub fn highlights(&self) -> Vec<(String, String)> {
        let pieces = self.eval(
            "vim.tbl_map(function(mark)
               local line = vim.fn.getline(mark[2] + 1)
               return { vim.trim(line:sub(mark[3] + 1, mark[4].end_col)), mark[4].hl_group }
             end, vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true }))",
        );
        serde_json::from_value(pieces).unwrap()
    }

    /// The group that colours `text`, which must be a whole piece.
    pub fn highlight_of(&self, text: &str) -> Option<String> {
        let mut pieces = self.highlights().into_iter();
        Some(pieces.find(|piece| piece.0 == text)?.1)
    }

    pub fn messages(&self) -> Vec<Message> {
        serde_json::from_value(self.eval("said")).unwrap()
    }

    #[track_caller]
    fn wait<T>(&self, subject: &str, probe: impl Fn() -> Option<T>) -> T {
        let deadline = Instant::now() + PATIENCE;
        while Instant::now() < deadline {
            if let Some(found) = probe() {
                return found;
            }
            sleep(Duration::from_millis(10));
        }
        println!("{}", self.screen());
        self.press("<C-c>");
        panic!("waited in vain for {subject}; {:?}", self.messages());
    }

    /// Returns the screen, once it shows `text`.
    #[track_caller]
    pub fn wait_for(&self, text: &str) -> String {
        self.wait(text, || Some(self.screen()).filter(|s| s.contains(text)))
    }

    #[track_caller]
    pub fn wait_while(&self, text: &str) {
        let gone = || (!self.screen().contains(text)).then_some(());
        self.wait(&format!("the end of {text}"), gone);
    }

    #[track_caller]
    pub fn wait_until(&self, condition: &str) {
        self.wait(condition, || (self.eval(condition) == true).then_some(()));
    }

    #[track_caller]
    pub fn wait_for_message(&self, text: &str) -> Message {
        self.wait(text, || {
            self.messages().into_iter().find(|m| m.0.contains(text))
        })
    }

    /// Moves the popup's cursor, by its own keys, to the row that shows `text`.
    #[track_caller]
    pub fn select(&self, text: &str) {
        self.wait_for(POPUP);
        self.wait(text, || {
            let line = self.eval("vim.api.nvim_get_current_line()");
            let there = line.as_str().unwrap().contains(text);
            if !there {
                self.press("<Tab>");
            }
            there.then_some(())
        });
    }

    /// Checks that no popup is open, nor about to open at the next pause in typing.
    #[track_caller]
    pub fn assert_no_popup(&self) {
        sleep(Duration::from_millis(450));
        let screen = self.screen();
        assert!(!screen.contains(POPUP), "{screen}");
    }
}

impl Drop for Editor {
    /// No test may leave a Lua error behind.
    fn drop(&mut self) {
        let history = (!std::thread::panicking()).then(|| self.eval("vim.fn.execute('messages')"));
        let (relay, _) = self.relay.get_mut();
        drop(relay.stdin.take());
        relay.wait().unwrap();
        let history = history.unwrap_or_default().to_string();
        assert!(!history.contains("stack traceback"), "{history}");
    }
}
