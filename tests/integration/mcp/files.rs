//! Which files the tools read, and which they never do.

use std::os::unix::fs::symlink;

use rmcp::service::ClientLifecycleMode;
use serde_json::{Value, json};

use super::{Session, all_sent, lines, made_up_token, needle_finder, project};
use crate::support::sandbox::Sandbox;

const PRIVATE: &str = "PRIVATE\n";

/// The paths ranked, and the reasons for skipping that have a count.
fn select(sandbox: &Sandbox, mut arguments: Value) -> (Value, Value) {
    arguments["query"] = "q".into();
    arguments["unit"] = "file".into();
    let mut output = Session::open(sandbox).call("jev_rank", arguments);
    let mut skipped = output["skipped"].take();
    assert_eq!(skipped.as_object().unwrap().len(), 6);
    skipped
        .as_object_mut()
        .unwrap()
        .retain(|_, count| count != 0);
    let rows = output["ranked"].as_array().unwrap().iter();
    (rows.map(|row| row["path"].clone()).collect(), skipped)
}

#[test]
fn each_of_the_six_reasons_is_counted() {
    let fake = needle_finder();
    let (largest, too_large) = ("x".repeat(512 << 10), "x".repeat((512 << 10) + 1));
    let sandbox = project(
        &fake,
        &[
            ("largest.txt", &largest),
            ("big.txt", &too_large),
            ("a.bin", "PRIVATE\0"),
            (".env", PRIVATE),
            ("node_modules/a/index.js", PRIVATE),
            ("Cargo.lock", PRIVATE),
            ("app.min.js", PRIVATE),
            ("../outside.txt", PRIVATE),
        ],
    );
    sandbox.command("mkfifo").arg("pipe").status().unwrap();
    let paths = json!([
        "largest.txt",
        "./largest.txt",
        sandbox.repo.join("largest.txt"),
        "big.txt",
        "a.bin",
        "pipe",
        ".env",
        ".git/config",
        "node_modules/a/index.js",
        "Cargo.lock",
        "app.min.js",
        "../outside.txt",
        "../absent.txt",
        "absent.txt",
    ]);
    let skipped = json!({
        "binary": 2, "too_large": 1, "sensitive": 2, "outside_root": 2, "not_found": 1, "ignored": 3,
    });
    assert_eq!(
        select(&sandbox, json!({ "paths": paths })),
        (json!(["largest.txt"]), skipped)
    );
    assert!(!all_sent(&fake).contains("PRIVATE"));
}

#[test]
fn links_are_followed_only_within_the_project_and_never_to_a_secret() {
    let fake = needle_finder();
    let files = [
        ("lib/a.rs", "a\n"),
        (".env", PRIVATE),
        ("../out/1.rs", PRIVATE),
        ("../out/2.rs", PRIVATE),
    ];
    let sandbox = project(&fake, &files);
    sandbox.write("src/main.rs", "main\n");
    for (link, target) in [
        ("src/shared", "../lib"),
        ("src/cycle", "."),
        ("src/notes.rs", "../.env"),
        ("src/one.rs", "../../out/1.rs"),
        ("src/all", "../../out"),
    ] {
        symlink(target, sandbox.repo.join(link)).unwrap();
    }
    let (paths, skipped) = select(&sandbox, json!({ "glob": "src/**/*.rs" }));
    assert_eq!(paths, json!(["lib/a.rs", "src/main.rs"]));
    assert_eq!(skipped, json!({ "sensitive": 1, "outside_root": 2 }));
    for glob in [
        "src/all/*.rs",
        "../out/**",
        &format!("{}/out/*", sandbox.home.display()),
    ] {
        let nothing = (json!([]), json!({ "outside_root": 1 }));
        assert_eq!(select(&sandbox, json!({ "glob": glob })), nothing);
    }
    assert!(!all_sent(&fake).contains("PRIVATE"));
}

#[test]
fn a_glob_leaves_out_generated_and_git_ignored_files_unless_asked() {
    let fake = needle_finder();
    let names = [
        "src/build.js",
        "local.js",
        ".venv/a.js",
        ".venv/b.js",
        "web/dist/a.js",
        ".ssh/a.js",
    ];
    let sandbox = project(&fake, &names.map(|name| (name, "x\n")));
    sandbox.write(".gitignore", "local.js\r\n.venv/\r\n");
    let skipped = json!({ "sensitive": 1, "ignored": 3 });
    assert_eq!(
        select(&sandbox, json!({ "glob": "**/*.js" })),
        (json!(["src/build.js"]), skipped)
    );
    let (paths, skipped) = select(
        &sandbox,
        json!({ "glob": "**/*.js", "include_ignored": true }),
    );
    assert_eq!(
        (paths.as_array().unwrap().len(), skipped),
        (5, json!({ "sensitive": 1 }))
    );
}

#[test]
fn globs_and_directories_select_what_a_shell_user_expects() {
    let fake = needle_finder();
    let names = [
        "a.ts",
        "app/[id]/page.tsx",
        "app/b.ts",
        "lib/c.ts",
        "lib/é f.md",
    ];
    let sandbox = project(&fake, &names.map(|name| (name, "x\n")));
    let absolute = format!("{}/lib/*.md", sandbox.repo.display());
    for (arguments, expected) in [
        (json!({ "glob": "*.ts" }), &[0][..]),
        (json!({ "glob": "./**/*.{ts,tsx}" }), &[0, 1, 2, 3]),
        (json!({ "glob": "{app,lib}/?.ts" }), &[2, 3]),
        (json!({ "glob": "*/[a-b].ts" }), &[2]),
        (json!({ "glob": r"app/\[id\]/*" }), &[1]),
        (json!({ "glob": absolute }), &[4]),
        (json!({ "glob": "lib" }), &[3, 4]),
        (json!({ "paths": ["app/[id]", "lib/"] }), &[1, 3, 4]),
    ] {
        let expected: Value = expected.iter().map(|&index| names[index]).collect();
        assert_eq!(select(&sandbox, arguments), (expected, json!({})));
    }
}

#[test]
fn the_root_is_the_directory_that_the_host_names() {
    let fake = needle_finder();
    let mut sandbox = project(&fake, &[("web/a.ts", "a\n"), ("server/b.ts", PRIVATE)]);
    let link = sandbox.home.join("link");
    symlink(sandbox.repo.join("web"), &link).unwrap();
    sandbox.set("CLAUDE_PROJECT_DIR", link.display());
    let selected = select(
        &sandbox,
        json!({ "paths": [link.join("a.ts"), "../server/b.ts"] }),
    );
    assert_eq!(selected, (json!(["a.ts"]), json!({ "outside_root": 1 })));
}

#[test]
fn the_cwd_flag_outranks_the_host_and_needs_no_repository() {
    let fake = needle_finder();
    let mut sandbox = project(&fake, &[("a.md", PRIVATE), ("../notes/b.md", "b\n")]);
    let repo = sandbox.repo.clone();
    sandbox.set("CLAUDE_PROJECT_DIR", repo.display());
    let session = Session::open_with(
        &sandbox,
        ClientLifecycleMode::Initialize,
        &["--cwd", "../notes"],
    );
    let output = session.call("jev_rank", json!({ "query": "q", "glob": "*.md" }));
    assert_eq!(output["ranked"][0]["path"], "b.md");
}

#[test]
fn a_nested_repository_that_stays_local_is_not_read() {
    let fake = needle_finder();
    let files = [
        ("a.rs", "a\n"),
        ("inner/src/b.rs", PRIVATE),
        ("client/c.rs", PRIVATE),
    ];
    let sandbox = project(&fake, &files);
    sandbox.write("inner/.jev/config.yaml", "judge: local\n");
    let config = format!("local_paths: [{}/client]", sandbox.repo.display());
    sandbox.write("../.config/jev-lens/config.yaml", config);
    let selected = select(&sandbox, json!({ "glob": "**/*.rs" }));
    assert_eq!(selected, (json!(["a.rs"]), json!({ "sensitive": 2 })));
}

#[test]
fn a_key_block_is_redacted_across_a_cut_and_lines_keep_their_numbers() {
    let fake = needle_finder();
    let edge = |word| format!("-----{word} PRIVATE KEY-----");
    let body = &"c2VjcmV0IGJvZHk5".repeat(4);
    let (begin, end, token) = (edge("BEGIN"), edge("END"), made_up_token());
    let mut replaced = vec![(50, &*begin), (66, &end), (70, &token), (116, "NEEDLE")];
    replaced.extend((51..66).map(|line| (line, body.as_str())));
    let sandbox = project(&fake, &[("deploy.py", &lines(130, &replaced))]);
    let session = Session::open(&sandbox);
    let output = session.call("jev_rank", json!({ "query": "q", "glob": "*.py" }));
    assert_eq!(output["ranked"][0]["start_line"], 111);
    let within =
        json!({ "claims": ["c"], "evidence_path": "deploy.py", "start_line": 55, "end_line": 56 });
    session.call("jev_verify", within);
    assert!(!all_sent(&fake).contains(body) && !all_sent(&fake).contains(&token));
}

#[test]
fn a_file_saved_on_windows_is_sent_like_a_clean_one() {
    let fake = needle_finder();
    let clean = lines(70, &[]);
    let sandbox = project(&fake, &[]);
    let session = Session::open(&sandbox);
    for text in [format!("\u{feff}{}", clean.replace('\n', "\r\n")), clean] {
        sandbox.write("a.txt", text);
        session.call("jev_rank", json!({ "query": "q", "paths": ["a.txt"] }));
    }
    assert_eq!(fake.requests()[0], fake.requests()[1]);
}
