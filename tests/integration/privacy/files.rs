//! Files that hold credentials, and who may read ours.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::noise;
use super::traces::{Traces, everything_under};
use crate::support::agent::{Agent, row};
use crate::support::fake_jev::FakeJev;
use crate::support::sandbox::Sandbox;

/// Content that redaction would let through, so only withholding the file can keep it in.
fn content(index: usize) -> String {
    format!("plain words {}\n", noise(20 + index))
}

#[test]
fn a_secret_file_is_named_but_never_read_sent_or_copied() {
    let names = [
        ".env",
        ".env.local",
        "prod.env",
        ".npmrc",
        "secrets/db.txt",
        "tls/Server.PEM",
    ];
    let (mut sandbox, fake) = (
        Sandbox::with_files(&[(".npmrc", "old\n")]),
        FakeJev::reviewer(),
    );
    sandbox.use_jev(&fake);
    let objects = || sandbox.git(&["count-objects"]);
    let objects_before = objects();
    let verdict = Agent::start(&sandbox, "s").turn("configure it", || {
        sandbox.write("a.py", "harmless_call()\n");
        for (index, name) in names.iter().enumerate() {
            sandbox.write(name, content(index));
        }
    });
    sandbox.stdout(&["reviewed"]);

    assert_ne!(verdict["look"]["verdict"].as_str().unwrap(), "ok");
    assert_eq!(objects(), objects_before);
    let traces = Traces::of(&sandbox, &fake);
    assert!(traces.snapshots.contains("harmless_call()"));
    for (index, name) in names.iter().enumerate() {
        assert_eq!(row(&verdict, name)["kind"], "unjudged");
        traces.assert_nowhere(content(index).trim());
    }
}

#[test]
fn a_secret_file_stays_withheld_when_it_is_committed_renamed_or_deleted() {
    let files = [("old.env", &*content(0)), ("gone.env", &content(1))];
    let (mut sandbox, fake) = (Sandbox::with_files(&files), FakeJev::reviewer());
    sandbox.use_jev(&fake);
    Agent::start(&sandbox, "s").turn("tidy the settings", || {
        sandbox.git(&["mv", "old.env", "notes.txt"]);
        sandbox.git(&["rm", "gone.env"]);
        sandbox.write("new.env", content(2));
        sandbox.write("a.py", "harmless_call()\n");
        sandbox.commit("tidy");
    });
    sandbox.stdout(&["reviewed"]);

    let traces = Traces::of(&sandbox, &fake);
    assert!(traces.sent.contains("harmless_call()"));
    traces.assert_not_sent_or_recorded(content(0).trim());
    traces.assert_nowhere(content(1).trim());
    traces.assert_nowhere(content(2).trim());
}

#[test]
fn source_and_templates_that_sound_secret_are_judged() {
    let names = [
        "id_generator.py",
        "credentials_form.tsx",
        "src/secrets/rotate.go",
        ".env.example",
    ];
    let (mut sandbox, fake) = (Sandbox::with_files(&[]), FakeJev::reviewer());
    sandbox.use_jev(&fake);
    let verdict = Agent::start(&sandbox, "s").turn("add them all", || {
        names
            .iter()
            .for_each(|name| sandbox.write(name, "DANGER\n"));
    });
    for name in names {
        assert_eq!(row(&verdict, name)["attention"], 0.95, "{name}");
    }
}

#[test]
fn only_the_user_can_read_what_is_kept() {
    let (mut sandbox, fake) = (Sandbox::with_files(&[("a.py", "")]), FakeJev::reviewer());
    sandbox.use_jev(&fake);
    Agent::start(&sandbox, "s").turn("add a call", || sandbox.write("a.py", "DANGER()\n"));
    sandbox.stdout(&["export"]);

    let kept = everything_under(&sandbox.data);
    assert!(kept.contains(&sandbox.repo_data().join("verdict.json")));
    for path in kept {
        let Ok(metadata) = fs::metadata(&path) else {
            continue;
        };
        let expected = if metadata.is_dir() { 0o700 } else { 0o600 };
        assert_eq!(
            metadata.permissions().mode() & 0o777,
            expected,
            "{}",
            path.display()
        );
    }
}
