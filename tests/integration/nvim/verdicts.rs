//! Verdicts that the binary made, once for all tests, to be put before an editor at will.

use std::fs;
use std::sync::LazyLock;

use serde_json::{Value, json};

use super::script::{self, RULES};
use crate::support::agent::Agent;
use crate::support::fake_jev::{ALWAYS, FakeJev, Fault};
use crate::support::sandbox::Sandbox;

pub const APP: &str =
    "start();\n// Grab the session\n// and refresh it\nconsole.log('DEBUG', s);\nend();\n";

const SESSION_BEFORE: &str = "\
export function refresh(token) {
  if (token.expired) throw new Error('expired');
  return renew(token);
}
";
const SESSION: &str = "export function refresh(token) {\n  return renew(token);\n}\n";

/// The files as the verdicts have them, with no journal to rewrite what a test publishes.
pub fn project() -> Sandbox {
    Sandbox::with_files(&[("src/app.ts", APP), ("src/auth/session.ts", SESSION)])
}

/// The verdict of a turn in which `work` changes files and stops.
fn judged(work: impl FnOnce(&Sandbox, &Agent<'_>, &FakeJev)) -> Value {
    let jev = script::jev();
    let mut sandbox = Sandbox::with_files(&[
        RULES,
        ("src/app.ts", "start();\nend();\n"),
        ("src/auth/session.ts", SESSION_BEFORE),
        ("src/util/format.ts", "export const width = 1;\n"),
    ]);
    sandbox.use_jev(&jev).set("JEV_LENS_PROOF_WAIT_MS", 100);
    let agent = Agent::start(&sandbox, "s");
    agent.prompt("add session refresh to the auth flow");
    work(&sandbox, &agent, &jev);
    let session = json!({ "session": { "id": "s", "name": "base-7a" } });
    sandbox.verdict().with(session)
}

fn edit_three_files(agent: &Agent<'_>, app: &str) {
    agent.write("src/app.ts", app);
    agent.write("src/auth/session.ts", SESSION);
    agent.write("src/util/format.ts", "export const width = 2;\n");
    agent.write("pnpm-lock.yaml", "lockfileVersion: 9\n");
}

/// Two flagged files, of which one has debris, and one that passed.
pub fn look() -> Value {
    static MADE: LazyLock<Value> = LazyLock::new(|| {
        judged(|_, agent, _| {
            edit_three_files(agent, APP);
            agent.stop();
        })
    });
    MADE.clone()
}

pub fn green() -> Value {
    static MADE: LazyLock<Value> = LazyLock::new(|| {
        judged(|_, agent, _| {
            agent.write("src/limit.ts", "export const limit = 3;\n");
            agent.stop();
        })
    });
    MADE.clone()
}

/// Jev failed, and the local judge flagged nothing.
pub fn failed() -> Value {
    static MADE: LazyLock<Value> = LazyLock::new(|| {
        judged(|_, agent, jev| {
            jev.fail(Fault::BadKey, ALWAYS);
            agent.write("src/limit.ts", "export const limit = 3;\n");
            agent.stop();
        })
    });
    MADE.clone()
}

/// Every kind of row at once.
pub fn crowded() -> Value {
    static MADE: LazyLock<Value> = LazyLock::new(|| {
        judged(|sandbox, agent, _| {
            script::passes(agent, "eslint .");
            edit_three_files(agent, &format!("{APP}query(s);\n"));
            agent.write("文書/とても長い名前のフォルダー/設定ファイル.bin", "\0\0");
            script::fails(agent, "npm test");
            script::write_proof(sandbox, "src/app.ts", 5, jiff::Timestamp::now());
            script::stop_with_a_claim(agent);
            sandbox.verdict();
            sandbox.write("src/util/format.ts", "export const width = 3;\n");
        })
    });
    MADE.clone()
}

/// `verdict` with one flagged hunk, at `line` of `path` and after one that is not, and no others.
pub fn with_a_hunk(mut verdict: Value, path: &str, line: u32) -> Value {
    for file in verdict["files"].as_array_mut().unwrap() {
        file["hunks"] = json!([]);
        file["labels"]["places"] = Value::Null;
        if file["path"] == path {
            file["hunks"] = json!([
                { "id": "a", "line": 1, "end_line": 1, "flagged": false },
                { "id": "b", "line": line, "end_line": line, "flagged": true },
            ]);
            file["labels"]["places"] = json!(format!("at line {line} in refresh"));
        }
    }
    verdict
}

/// `verdict` as release 0.1.0 wrote it.
pub fn unlabelled(mut verdict: Value) -> Value {
    let drop_labels = |value: &mut Value| {
        let is_new = |name: &str| ["labels", "blockers", "interrupt", "hunks"].contains(&name);
        let fields = value.as_object_mut().unwrap();
        fields.retain(|name, _| !is_new(name));
    };
    drop_labels(&mut verdict);
    let files = verdict["files"].as_array_mut().unwrap();
    files.iter_mut().for_each(drop_labels);
    verdict
}

pub trait With {
    /// Replaces top-level fields.
    fn with(self, fields: Value) -> Value;
}

impl With for Value {
    fn with(mut self, fields: Value) -> Value {
        for (name, value) in fields.as_object().unwrap() {
            self[name] = value.clone();
        }
        self
    }
}

/// Writes the verdict as the binary does, by renaming it into place.
pub fn publish(sandbox: &Sandbox, verdict: impl ToString) {
    let dir = sandbox.repo_data();
    fs::create_dir_all(&dir).unwrap();
    fs::write(dir.join("verdict.tmp"), verdict.to_string()).unwrap();
    fs::rename(dir.join("verdict.tmp"), dir.join("verdict.json")).unwrap();
}
