//! A synthetic repository, with the binary under test and a fake Jev to answer it.

use std::ffi::OsString;
use std::ops::Range;
use std::process::Command;
use std::time::Duration;
use std::{env, fs, thread};

use serde_json::{Value, json};

use crate::fake_jev::FakeJev;
use crate::measure::{self, Sample};
use crate::sandbox::{self, Sandbox, stdout_of};

/// Names the binary under test, in place of the one that cargo built.
pub const BINARY_VARIABLE: &str = "JEV_LENS_BIN";

const FILES_PER_DIRECTORY: usize = 100;

pub const SESSION_START: &str =
    include_str!("../../fixtures/hosts/claude-code/SessionStart.startup.json");
pub const PROMPT: &str =
    include_str!("../../fixtures/hosts/claude-code/UserPromptSubmit.typed.json");
pub const STOP: &str = include_str!("../../fixtures/hosts/claude-code/Stop.json");

pub struct Project {
    pub sandbox: Sandbox,
    pub jev: FakeJev,
    pub session: String,
    binary: OsString,
}

impl Project {
    /// `files` Python files of 40 lines, all different, committed and packed.
    pub fn with_files(files: usize) -> Self {
        let (mut sandbox, jev) = (Sandbox::empty(), FakeJev::reviewer());
        sandbox.set("JEV_LENS_BASE_URL", jev.url());
        sandbox.set("TYPESAFE_API_KEY", FakeJev::KEY);
        for file in 0..files {
            sandbox.write(path(file), source(file));
        }
        // Files over the threshold go straight into one pack.
        sandbox.git(&["-c", "core.bigFileThreshold=1", "add", "-A"]);
        sandbox.git(&["commit", "-qm", "start"]);
        sandbox.git(&["repack", "-qd"]);
        // git rereads files written in the same second as the index, which would flatter us.
        thread::sleep(Duration::from_millis(1100));
        sandbox.git(&["status"]);
        let binary = match env::var_os(BINARY_VARIABLE) {
            Some(path) => fs::canonicalize(path)
                .expect("the binary under test exists")
                .into(),
            None => sandbox::BINARY.into(),
        };
        Self {
            sandbox,
            jev,
            session: "benchmark".into(),
            binary,
        }
    }

    /// Gives each of `files` four more lines than it was committed with, new for each `round`.
    pub fn edit(&self, files: impl IntoIterator<Item = usize>, round: usize) {
        for file in files {
            let addition = format!(
                "def added_{file}_{round}(total):\n    # Add the round to the total\n    \
                 print(\"debug\", total)\n    return total + {round}\n"
            );
            self.append(file, &addition);
        }
    }

    /// Makes `file` what it was committed as, followed by `addition`.
    pub fn append(&self, file: usize, addition: &str) {
        self.sandbox.write(path(file), source(file) + addition);
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.sandbox.command(&self.binary);
        command.args(args);
        command
    }

    pub fn json(&self, args: &[&str]) -> Value {
        let output = self.command(args).arg("--json").output().unwrap();
        serde_json::from_str(&stdout_of(output)).unwrap()
    }

    /// Runs jev-lens on a payload recorded from Claude Code, moved into this repository.
    pub fn time_with_payload(&self, args: &[&str], payload: &str) -> Sample {
        let payload = payload.replace("/home/dev/project", self.sandbox.repo.to_str().unwrap());
        let mut payload: Value = serde_json::from_str(&payload).unwrap();
        payload["session_id"] = json!(self.session);
        measure::time(&self.command(args), &payload.to_string())
    }

    pub fn hook(&self, payload: &str) -> Sample {
        self.time_with_payload(&["hook"], payload)
    }

    /// Runs `judge`, and checks that it asked Jev and got all of `files` judged.
    pub fn judge(&self, files: &Range<usize>) -> Sample {
        let bytes_before = self.jev.bytes_received();
        let sample = measure::time(&self.command(&["judge"]), "");
        let verdict = self.json(&["show"]);
        assert!(
            self.jev.bytes_received() > bytes_before,
            "Jev was not asked"
        );
        assert_eq!(verdict["judge"]["error"], Value::Null);
        let rows = verdict["files"].as_array().expect("there is a verdict");
        let judged = rows.iter().filter(|row| row["attention"].is_number());
        assert_eq!(judged.count(), files.len(), "{verdict}");
        sample
    }

    pub fn journal(&self) -> rusqlite::Connection {
        let journal =
            rusqlite::Connection::open(self.sandbox.repo_data().join("journal.db")).unwrap();
        // Closing would otherwise tidy the write-ahead log, which a hook has to live with.
        let setting = rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;
        journal.set_db_config(setting, true).unwrap();
        journal
    }

    /// How many events the journal has whose type is `LIKE` this pattern.
    pub fn events(&self, kind: &str) -> usize {
        let sql = "SELECT count(*) FROM events WHERE type LIKE ?1";
        let count: u32 = self
            .journal()
            .query_row(sql, [kind], |row| row.get(0))
            .unwrap();
        count as usize
    }

    /// Forgets the journal, the snapshots and the answers.
    pub fn forget(&self) {
        if self.sandbox.data.exists() {
            fs::remove_dir_all(&self.sandbox.data).unwrap();
        }
    }
}

fn path(file: usize) -> String {
    format!("pkg{}/module{file}.py", file / FILES_PER_DIRECTORY)
}

fn source(file: usize) -> String {
    let function = |n| {
        format!(
            "def convert_record_{file}_{n}(records, threshold, fallback_value=None):\n    \
             selected = [record for record in records if record.weight > threshold + {n}]\n    \
             return max(selected, key=lambda record: record.score, default=fallback_value)\n\n"
        )
    };
    (0..10).map(function).collect()
}
