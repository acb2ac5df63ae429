//! Plays Claude Code's side of the hooks against a sandbox.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::fake_jev::{FakeJev, KEY};
use super::sandbox::Sandbox;

pub struct Agent<'a> {
    sandbox: &'a Sandbox,
    pub session: String,
    pub cwd: PathBuf,
}

impl<'a> Agent<'a> {
    /// A session whose start has been reported.
    pub fn start(sandbox: &'a Sandbox, session: &str) -> Self {
        let agent = Self::unannounced(sandbox, session);
        agent.hook("SessionStart", json!({ "source": "startup" }));
        agent
    }

    pub fn unannounced(sandbox: &'a Sandbox, session: &str) -> Self {
        Self {
            sandbox,
            session: session.into(),
            cwd: sandbox.repo.clone(),
        }
    }

    pub fn payload(&self, event: &str, mut fields: Value) -> String {
        fields["hook_event_name"] = event.into();
        fields["session_id"] = self.session.as_str().into();
        fields["cwd"] = self.cwd.to_str().unwrap().into();
        fields.to_string()
    }

    /// Sends one event and returns the reply, or null. The hook must succeed and not complain.
    #[track_caller]
    pub fn hook(&self, event: &str, fields: Value) -> Value {
        let output = self
            .sandbox
            .run_with_input(&["hook"], self.payload(event, fields));
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{output:?}"
        );
        if output.stdout.is_empty() {
            Value::Null
        } else {
            serde_json::from_slice(&output.stdout).unwrap()
        }
    }

    pub fn prompt(&self, text: &str) -> Value {
        self.hook("UserPromptSubmit", json!({ "prompt": text }))
    }

    /// Writes a file as the Write tool would.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.cwd.join(path);
        self.sandbox.write(&path, content);
        self.hook(
            "PostToolUse",
            json!({ "tool_name": "Write", "tool_input": { "file_path": path } }),
        );
    }

    /// Reports a stop, without waiting for its verdict.
    pub fn stop(&self) -> Value {
        self.hook(
            "Stop",
            json!({ "last_assistant_message": "Done.", "background_tasks": [] }),
        )
    }

    /// A whole turn in which `work` changes files by any means. Returns the verdict, or null.
    pub fn turn(&self, prompt: &str, work: impl FnOnce()) -> Value {
        self.prompt(prompt);
        work();
        self.stop();
        self.sandbox.verdict()
    }
}

impl Sandbox {
    pub fn use_jev(&mut self, fake: &FakeJev) -> &mut Self {
        self.set("JEV_LENS_BASE_URL", fake.url())
            .set("TYPESAFE_API_KEY", KEY)
    }

    /// The pending verdict once every stop is judged, or null.
    pub fn verdict(&self) -> Value {
        self.json(&["show", "--wait"])
    }

    /// The journal, as `log --json` prints it.
    pub fn events(&self) -> Vec<Value> {
        self.stdout(&["log", "--json"])
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    /// A JSON file beside the journal, or null if there is none.
    pub fn projection(&self, name: &str) -> Value {
        fs::read(self.repo_data().join(name))
            .map_or(Value::Null, |bytes| serde_json::from_slice(&bytes).unwrap())
    }
}

/// The paths of a verdict's files, sorted. Null has none.
pub fn paths(verdict: &Value) -> Vec<&str> {
    let files = verdict["files"].as_array().into_iter().flatten();
    let mut paths: Vec<&str> = files.map(|file| file["path"].as_str().unwrap()).collect();
    paths.sort_unstable();
    paths
}

#[track_caller]
pub fn row<'a>(verdict: &'a Value, path: &str) -> &'a Value {
    let mut files = verdict["files"].as_array().into_iter().flatten();
    files
        .find(|file| file["path"] == path)
        .unwrap_or_else(|| panic!("no {path} in {verdict:#}"))
}

/// Waits for something that another process brings about.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}
