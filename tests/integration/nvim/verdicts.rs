//! Verdict files written by the tests, for the cases that the binary does not readily produce.

use std::fs;

use serde_json::{Value, json};

use crate::support::sandbox::Sandbox;

pub const APP: &str = "start();\n// Grab the session\n// and refresh it\nconsole.log(s);\nend();\n";

pub fn project() -> Sandbox {
    Sandbox::with_files(&[("src/app.ts", APP), ("src/auth/session.ts", "a\nb\nc\n")])
}

/// Two flagged files and one that passed, with only the fields that every writer has.
pub fn look() -> Value {
    json!({
        "version": 1, "id": "look", "mode": "active", "tree": "t", "reviewed": false, "stale": false,
        "session": { "id": "s", "name": "base-7a" },
        "summary": { "files": 3, "added": 84, "removed": 12, "skipped": ["pnpm-lock.yaml"] },
        "look": { "p_ok": 0.07, "verdict": "look" },
        "files": [
            { "path": "src/auth/session.ts", "status": "M", "attention": 0.88, "flagged": true,
              "kind": "behavior_change", "kind_top": "behavior_change", "prompt_index": 0, "debris": {} },
            { "path": "src/app.ts", "status": "M", "attention": 0.81, "flagged": true,
              "kind": "unsure", "kind_top": "debris", "debris": { "comment": 1, "debug": 1 } },
            { "path": "src/util/format.ts", "status": "M", "attention": 0.12, "flagged": false,
              "kind": "routine", "kind_top": "routine", "debris": {} }
        ],
        "debris": [
            { "file": "src/app.ts", "line": 2, "end_line": 3, "kind": "comment", "p": 0.92,
              "lines": ["// Grab the session", "// and refresh it"] },
            { "file": "src/app.ts", "line": 4, "end_line": 4, "kind": "debug", "p": 0.9,
              "lines": ["console.log(s);"] }
        ],
        "prompts": ["add session refresh to the auth flow"]
    })
}

pub fn green() -> Value {
    look().with(json!({
        "id": "green", "look": { "p_ok": 0.97, "verdict": "ok" }, "debris": [],
        "files": [{ "path": "src/app.ts", "attention": 0.03, "flagged": false, "kind": "routine" }]
    }))
}

/// Every kind of row at once.
pub fn crowded() -> Value {
    let mut verdict = look().with(json!({
        "id": "crowded", "stale": true,
        "false_claim": { "kind": "test", "command": "npm test", "p": 0.9 },
        "rules": [
            { "id": "ARCH-001", "outcome": "FAIL", "p": 0.91, "paths": ["src/app.ts"],
              "text": "Handlers reach the database only through a repository, never with a query of their own" },
            { "id": "DOC-002", "outcome": "PASS", "p": 0.02, "paths": [] }
        ],
        "checks": [
            { "kind": "test", "status": "failed", "command": "npm test", "edits_since": 0 },
            { "kind": "lint", "status": "passed", "command": "eslint .", "edits_since": 2 }
        ],
        "unverified": [{ "file": "src/app.ts", "line": 5, "summary": "branch changed in refresh", "p_evidence": 0.05 }]
    }));
    verdict["files"][0]["reasons"] = json!([{ "code": "check_removed", "line": 2, "text": "the check `token.expired` was removed" }]);
    verdict["files"].as_array_mut().unwrap().insert(
        0,
        json!({ "path": "文書/とても長い名前のフォルダー/設定ファイル.bin", "status": "A", "attention": null,
                "flagged": true, "kind": "unjudged", "reasons": [{ "code": "binary", "text": "not text" }] }),
    );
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
