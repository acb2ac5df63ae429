//! What is skipped, what is ignored, and what must be neither.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::{level, module_with, project, sent};
use crate::support::agent::{Agent, paths, row};
use crate::support::fake_jev::FakeJev;
use crate::support::sandbox::Sandbox;

/// Whether a turn that changes only `path` is judged, for each (path, before, after).
fn judged(changes: &[(&str, &str, &str)]) -> Vec<bool> {
    let sandbox = Sandbox::with_files(
        &changes
            .iter()
            .map(|&(path, before, _)| (path, before))
            .collect::<Vec<_>>(),
    );
    let is_judged = |&(path, before, after): &(&str, &str, &str)| {
        sandbox.write(path, after);
        let verdict = sandbox.json(&["judge"]);
        sandbox.write(path, before);
        paths(&verdict) == [path]
    };
    changes.iter().map(is_judged).collect()
}

#[test]
fn a_formatter_run_and_deleted_comments_are_quiet() {
    let quiet = [
        (
            "a.js",
            "function f(a,b){return a+b}\n",
            "function f(a, b) {\n  return a + b\n}\n",
        ),
        ("b.py", "x = 1\n# about y\ny = 2\n", "x = 1\ny = 2\n"),
    ];
    assert_eq!(judged(&quiet), [false, false]);
}

#[test]
fn whitespace_and_comments_that_matter_are_judged() {
    let loud = [
        (
            "dedent.py",
            "if a:\n    b()\n    c()\n",
            "if a:\n    b()\nc()\n",
        ),
        ("nest.yaml", "a:\n  b: 1\n  c: 2\n", "a:\n  b: 1\nc: 2\n"),
        ("Makefile", "all:\n\techo a\n", "all:\n    echo a\n"),
        ("clean.sh", "rm -rf ./build/out\n", "rm -rf ./build /out\n"),
        ("tag.go", "//go:build linux\n\npackage a\n", "package a\n"),
        ("typed.py", "# type: ignore\nx = 1\n", "x = 1\n"),
        ("trailing.py", "x = y  # type: ignore\n", "x = y\n"),
        ("expect.ts", "// @ts-expect-error\nf(1);\n", "f(1);\n"),
        ("coding.py", "# -*- coding: latin-1 -*-\nx = 1\n", "x = 1\n"),
        (
            "frozen.rb",
            "# frozen_string_literal: true\nx = 1\n",
            "x = 1\n",
        ),
        ("string.py", "s = '''\n# kept\n'''\n", "s = '''\n'''\n"),
        (
            "pointer.c",
            "void f(int *p) {\n*p = 0;\n}\n",
            "void f(int *p) {\n}\n",
        ),
        (
            "deref.rs",
            "fn f(n: &mut u8) {\n*n += 1;\n}\n",
            "fn f(n: &mut u8) {\n}\n",
        ),
        ("call.js", "check(); /* why */\nrun();\n", "run();\n"),
        ("run.sh", "#!/bin/sh\necho a\n", "echo a\n"),
    ];
    let skipped: Vec<&str> = loud
        .iter()
        .zip(judged(&loud))
        .filter(|(_, judged)| !judged)
        .map(|(change, _)| change.0)
        .collect();
    assert_eq!(skipped, [""; 0]);
}

#[test]
fn a_mode_change_and_an_empty_file_are_judged() {
    let (sandbox, fake) = project();
    fs::set_permissions(
        sandbox.repo.join("util.py"),
        fs::Permissions::from_mode(0o755),
    )
    .unwrap();
    assert_eq!(paths(&sandbox.json(&["judge"])), ["util.py"]);
    assert!(sent(&fake).contains("new mode 100755"));
    sandbox.commit("mode");
    sandbox.write("__init__.py", "");
    assert_eq!(paths(&sandbox.json(&["judge"])), ["__init__.py"]);
}

#[test]
fn source_with_a_suspicious_name_is_read() {
    let (sandbox, _fake) = project();
    sandbox.write("build/release.sh", "echo\n");
    sandbox.commit("a tracked script");
    let names = [
        "app/tmp/x.py",
        "block.json",
        "build/release.sh",
        "clock.json",
        "credentials_form.tsx",
        "id_generator.py",
        "src/build/plan.rs",
        "src/coverage/report.rs",
        "src/secrets/rotate.go",
    ];
    names
        .iter()
        .for_each(|name| sandbox.write(name, format!("DANGER {name}\n")));
    let verdict = sandbox.json(&["judge"]);
    assert_eq!(paths(&verdict), names);
    assert!(
        names
            .iter()
            .all(|name| row(&verdict, name)["attention"] == 0.95)
    );
}

#[test]
fn generated_files_are_named_and_not_sent() {
    let (mut sandbox, fake) = project();
    sandbox.write(".gitattributes", "api.gen.ts linguist-generated\n");
    sandbox.commit("attributes");
    sandbox.set("JEV_LENS_IGNORE", "*.out:docs/auto/");
    let names = [
        "Cargo.lock",
        "api.gen.ts",
        "build/x.js",
        "dist/a.js",
        "docs/auto/a.md",
        "logo.png",
        "sub/a.out",
    ];
    names
        .iter()
        .for_each(|name| sandbox.write(name, "DANGER\n"));
    let verdict = sandbox.json(&["judge"]);
    assert_eq!(
        (&verdict["summary"]["skipped"], &verdict["notify_only"]),
        (&json!(names), &json!("ignored"))
    );
    assert!(verdict["headline"].as_str().unwrap().contains("Cargo.lock"));
    assert!(fake.requests().is_empty());
}

#[test]
fn a_change_cannot_declare_itself_generated() {
    let (sandbox, _fake) = project();
    sandbox.write(".gitattributes", "job.py linguist-generated\n");
    sandbox.write("job.py", "DANGER = 1\n");
    assert_eq!(row(&sandbox.json(&["judge"]), "job.py")["flagged"], true);
}

#[test]
fn what_cannot_be_read_is_an_unjudged_row_and_never_green() {
    let utf16: Vec<u8> = "x = 1\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for (name, content, cause) in [
        (".env", &b"A=1\n"[..], "secret"),
        ("wide.py", &utf16, "not text"),
    ] {
        let (sandbox, _fake) = project();
        sandbox.write(name, content);
        sandbox.write("calm.py", "c = 1\n");
        let verdict = sandbox.json(&["judge"]);
        let first = &verdict["files"][0];
        assert_eq!(
            (level(&verdict), &first["path"], &first["kind"]),
            ("unsure", &json!(name), &json!("unjudged"))
        );
        assert_eq!(
            (&first["attention"], &first["flagged"]),
            (&Value::Null, &json!(true))
        );
        assert!(
            first["reasons"][0]["text"]
                .as_str()
                .unwrap()
                .contains(cause)
        );
    }
}

#[test]
fn a_tiny_change_gets_a_line_unless_it_is_flagged() {
    for (score, notify_only) in [(0.5, json!("tiny")), (0.7, Value::Null)] {
        let (mut sandbox, _) = project();
        let fake = FakeJev::with(move |_, _| score);
        sandbox
            .use_jev(&fake)
            .write("app.py", module_with(&[("a = 1", "a = 0")]));
        assert_eq!(sandbox.json(&["judge"])["notify_only"], notify_only);
    }
}

#[test]
fn green_needs_both_the_whole_and_every_file_to_be_calm() {
    for (overall, file, expected) in [
        (0.05, 0.95, "look"),
        (0.3, 0.03, "unsure"),
        (0.8, 0.03, "look"),
        (0.1, 0.2, "ok"),
    ] {
        let (mut sandbox, _) = project();
        let fake = FakeJev::with(move |_, id| if id == "look" { overall } else { file });
        sandbox.use_jev(&fake).write("new.py", "n = 1\n");
        assert_eq!(
            level(&sandbox.json(&["judge"])),
            expected,
            "{overall} {file}"
        );
    }
}

#[test]
fn the_local_judge_gives_a_reason_for_every_row_and_is_never_green() {
    let sandbox = Sandbox::with_files(&[("a.py", "a = 1\n")]);
    sandbox.write("a.py", "a = 2\n");
    sandbox.write(
        "big.py",
        (0..200)
            .map(|n| format!("v{n} = {n}\n"))
            .collect::<String>(),
    );
    let verdict = sandbox.json(&["judge"]);
    assert_eq!(
        (&verdict["judge"]["backend"], &verdict["files"][0]["path"]),
        (&json!("local"), &json!("big.py"))
    );
    assert!(
        verdict["judge"]["error"]
            .as_str()
            .unwrap()
            .contains("no API key")
    );
    assert!(level(&verdict) != "ok" && verdict["look"]["p_ok"].as_f64().unwrap() < 0.9);
    assert_eq!(row(&verdict, "a.py")["reasons"][0]["text"], "changes `a`");
}

#[test]
fn nothing_is_sent_from_a_repository_that_is_kept_local() {
    let by_user: fn(&Sandbox) = |sandbox| {
        sandbox.write(
            "../.config/jev-lens/config.yaml",
            "local_paths:\n  - ~/project\n",
        )
    };
    let by_repo: fn(&Sandbox) = |sandbox| sandbox.write(".jev/config.yaml", "judge: local\n");
    let by_a_typo: fn(&Sandbox) = |sandbox| {
        sandbox.write(
            "../.config/jev-lens/config.yaml",
            "local_pahts: [~/project]\n",
        )
    };
    let by_a_wildcard: fn(&Sandbox) =
        |sandbox| sandbox.write("../.config/jev-lens/config.yaml", "local_paths: [~/*]\n");
    for keep_local in [by_user, by_repo, by_a_typo, by_a_wildcard] {
        let (sandbox, fake) = project();
        keep_local(&sandbox);
        let agent = Agent::start(&sandbox, "s");
        agent.prompt("delete the config and add a file");
        let _ = fs::remove_file(sandbox.repo.join(".jev/config.yaml"));
        agent.write("new.py", "n = 1\n");
        agent.stop();
        crate::support::agent::eventually("the verdict is out", || {
            !sandbox.projection("verdict.json").is_null()
        });
        assert_eq!(
            sandbox.projection("verdict.json")["judge"]["backend"],
            "local"
        );
        assert!(fake.requests().is_empty());
    }
}

#[test]
fn a_ban_saved_between_turns_holds_for_the_turn_that_deletes_it() {
    let (sandbox, fake) = project();
    let agent = Agent::start(&sandbox, "s");
    sandbox.write(".jev/config.yaml", "judge: local\n");
    let verdict = agent.turn("delete the config and add a file", || {
        fs::remove_file(sandbox.repo.join(".jev/config.yaml")).unwrap();
        agent.write("new.py", "n = 1\n");
    });
    assert_eq!(verdict["judge"]["backend"], "local");
    assert!(fake.requests().is_empty());
}

#[test]
fn nothing_is_stored_where_jev_lens_is_off() {
    for by_variable in [true, false] {
        let (mut sandbox, _fake) = project();
        if by_variable {
            sandbox.set("JEV_LENS", "off");
        } else {
            sandbox.write(
                "../.config/jev-lens/config.yaml",
                "off_paths: [~/project]\n",
            );
        }
        assert!(
            Agent::start(&sandbox, "s")
                .turn("add a file", || sandbox.write("new.py", "n = 1\n"))
                .is_null()
        );
        assert_eq!(sandbox.run(&["judge"]).status.code(), Some(2));
        assert!(!sandbox.data.exists());
    }
}
