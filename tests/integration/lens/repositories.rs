//! Repositories as they come, judged through the binary.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::{level, project, sent};
use crate::support::agent::{Agent, paths, row};
use crate::support::fake_jev::FakeJev;
use crate::support::sandbox::Sandbox;

#[test]
fn an_agents_first_commit_is_pending_in_every_repository_format() {
    for format in [
        "--object-format=sha1",
        "--object-format=sha256",
        "--ref-format=reftable",
    ] {
        let (mut sandbox, fake) = (Sandbox::empty(), FakeJev::reviewer());
        fs::remove_dir_all(sandbox.repo.join(".git")).unwrap();
        sandbox.use_jev(&fake).git(&["init", "-q", format]);
        let agent = Agent::start(&sandbox, "s");
        agent.turn("start the project", || {
            agent.write("job.py", "DANGER = 1\n");
            sandbox.commit("first");
            agent.write("calm.py", "c = 1\n");
        });
        sandbox.commit("the person's");
        let verdict = agent.turn("anything else", || {});
        assert_eq!(
            (level(&verdict), paths(&verdict)),
            ("look", vec!["job.py"]),
            "{format}"
        );
    }
}

#[test]
fn an_edit_in_a_submodule_or_a_nested_repository_is_listed_as_not_judged() {
    let (sandbox, _fake) = project();
    sandbox.git(&["clone", "-q", ".", "../library"]);
    sandbox.git(&[
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        "-q",
        "../library",
        "vendored",
    ]);
    sandbox.commit("submodule");
    let verdict = Agent::start(&sandbox, "s").turn("edit everywhere", || {
        sandbox.write("vendored/app.py", "DANGER = 1\n");
        sandbox.git(&["init", "-q", "nested"]);
        sandbox.write("nested/x.py", "DANGER = 1\n");
        sandbox.write("calm.py", "c = 1\n");
    });
    assert_eq!(
        (level(&verdict), paths(&verdict)),
        ("unsure", vec!["calm.py", "nested", "vendored"])
    );
    assert_eq!(row(&verdict, "vendored")["kind"], "unjudged");
}

#[test]
fn odd_names_are_judged_literally_and_printed_safely() {
    let (sandbox, _fake) = project();
    let names = [
        "-dash.py",
        ":colon.py",
        "[id].js",
        "a b \"c\".py",
        "new\nline.py",
        "tab\t.py",
        "\u{1b}[2J.py",
        "док🙂.py",
    ];
    names
        .iter()
        .enumerate()
        .for_each(|(n, name)| sandbox.write(name, format!("DANGER = {n}\n")));
    sandbox.write("i.js", "calm();\n");
    let verdict = sandbox.json(&["judge"]);
    let flagged = verdict["files"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|file| file["attention"] == 0.95);
    assert_eq!(flagged.count(), names.len());
    assert_eq!(row(&verdict, "i.js")["flagged"], false);
    assert!(!sandbox.stdout(&["show"]).contains(['\u{1b}', '\t']));
    sandbox.stdout(&["reviewed", "new\nline.py", r#""tab\t.py""#]);
    assert_eq!(paths(&sandbox.verdict()).len(), names.len() - 1);
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_utf8_is_judged() {
    let (sandbox, _fake) = project();
    sandbox.write(
        jev_lens::platform::path_from_bytes(b"caf\xe9.py"),
        "DANGER = 1\n",
    );
    assert_eq!(
        row(&sandbox.json(&["judge"]), r#""caf\351.py""#)["attention"],
        0.95
    );
}

#[test]
fn a_rename_is_one_row_with_only_its_edits() {
    let (sandbox, fake) = project();
    sandbox.git(&["mv", "app.py", "core.py"]);
    sandbox.write("core.py", super::module_with(&[("j = 10", "j = 0")]));
    let verdict = sandbox.json(&["judge"]);
    assert_eq!(
        (paths(&verdict), super::size(&verdict, "core.py")),
        (vec!["core.py"], (1, 1))
    );
    assert!(sent(&fake).contains("rename from app.py"));
    sandbox.stdout(&["reviewed", "core.py"]);
    assert!(sandbox.json(&["judge", "--force"]).is_null());
}

#[test]
fn wide_characters_may_straddle_every_limit() {
    let (mut sandbox, _fake) = project();
    sandbox.set("JEV_LENS_MAX_CHARS", 1001);
    let agent = Agent::start(&sandbox, "s");
    let path = format!("{}.py", "я🙂".repeat(35));
    let verdict = agent.turn(&"я 🙂".repeat(30_000), || {
        agent.write(&path, format!("s = '{}'\nDANGER = 1\n", "я🙂".repeat(700)))
    });
    assert_eq!(
        (level(&verdict), paths(&verdict)),
        ("look", vec![path.as_str()])
    );
}

fn files_under(dir: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = ignore::WalkBuilder::new(dir)
        .standard_filters(false)
        .build()
        .flatten();
    entries
        .filter(|entry| entry.path().is_file())
        .map(|entry| (entry.path().to_owned(), fs::read(entry.path()).unwrap()))
        .collect()
}

#[test]
fn nothing_is_written_in_the_repository_whatever_the_environment_says() {
    let (mut sandbox, _fake) = project();
    sandbox.write("new.py", "n = 1\n");
    let git_dir = sandbox.repo.join(".git");
    sandbox
        .set("GIT_DIR", git_dir.display())
        .set("GIT_INDEX_FILE", git_dir.join("other").display());
    sandbox.set("GIT_OBJECT_DIRECTORY", git_dir.join("objects").display());
    let before = files_under(&sandbox.repo);
    assert_eq!(
        paths(&Agent::unannounced(&sandbox, "s").turn("look around", || {})),
        ["new.py"]
    );
    sandbox.stdout(&["reviewed"]);
    assert!(files_under(&sandbox.repo) == before);
}

#[test]
fn a_data_directory_inside_the_repository_is_left_out() {
    let (mut sandbox, _fake) = project();
    let inside = sandbox.repo.join(".lens");
    sandbox.set("JEV_LENS_DIR", inside.display());
    assert_eq!(
        paths(
            &Agent::start(&sandbox, "s").turn("add a file", || sandbox.write("new.py", "n = 1\n"))
        ),
        ["new.py"]
    );
}
