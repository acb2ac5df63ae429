//! Installing from a release's files, with no compiler and no registry.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

use serde_json::Value;

use super::doctor_codes;
use super::recorded::session;
use super::setup::tree;
use crate::support::agent::paths;
use crate::support::sandbox::{BINARY, CHECKOUT, Sandbox, stdout_of, write_program};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Makes a release of `binary` in the sandbox's home.
fn release(sandbox: &Sandbox, binary: &Path) -> PathBuf {
    let folder = sandbox.home.join("the release");
    // It asks rustc for the target, and rustup needs the real home.
    let mut archive = Command::new(format!("{CHECKOUT}/scripts/archive"));
    stdout_of(archive.args([binary, &folder]).output().unwrap());
    let mut bundle = sandbox.command(format!("{CHECKOUT}/scripts/bundle"));
    stdout_of(bundle.arg(&folder).output().unwrap());
    folder
}

/// A release whose binary only states its version, since the real one takes long to pack.
fn light_release(sandbox: &Sandbox) -> PathBuf {
    let program = sandbox.home.join("stand-in");
    write_program(&program, &format!("echo jev-lens {VERSION}"));
    release(sandbox, &program)
}

fn files_ending(folder: &Path, end: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
    paths
        .filter(|it| it.to_str().unwrap().ends_with(end))
        .collect()
}

fn install_script(sandbox: &Sandbox, folder: &Path, args: &[&str]) -> Output {
    let mut sh = sandbox.command("sh");
    sh.arg(folder.join("install.sh"))
        .args(args)
        .output()
        .unwrap()
}

/// Plays a turn through the command that `setup` gave Gemini CLI, and returns that command.
fn turn_through_hooks(sandbox: &Sandbox, file: &str) -> String {
    let settings: Value = serde_json::from_str(&sandbox.read("../.gemini/settings.json")).unwrap();
    let hook = &settings["hooks"]["AfterAgent"][0]["hooks"][0]["command"];
    let payloads = session(sandbox, "gemini/session");
    for event in ["BeforeAgent", "AfterAgent", "SessionEnd"] {
        let payload = payloads.iter().find(|it| it["hook_event_name"] == event);
        sandbox.write("../payload", payload.unwrap().to_string());
        let input = fs::File::open(sandbox.home.join("payload")).unwrap();
        let mut sh = sandbox.command("sh");
        stdout_of(
            sh.args(["-c", hook.as_str().unwrap()])
                .stdin(input)
                .output()
                .unwrap(),
        );
        sandbox.write(file, "n = 1\n");
    }
    assert!(paths(&sandbox.verdict()).contains(&file));
    hook.as_str().unwrap().to_owned()
}

#[test]
fn the_npm_packages_give_hooks_the_native_binary_by_a_path_that_lasts() {
    let mut sandbox = Sandbox::with_files(&[("app.py", "x = 1\n")]);
    let packages = files_ending(&release(&sandbox, BINARY.as_ref()), ".tgz");
    assert_eq!(packages.len(), 2);
    let home = sandbox.home.clone();
    let npm = |sandbox: &Sandbox, place: &[&str], folder: &str| {
        let mut npm = sandbox.command("npm");
        npm.args(["install", "--offline", "--ignore-scripts", "--no-audit"]);
        npm.args(place).arg("--prefix").arg(home.join(folder));
        stdout_of(npm.args(&packages).output().unwrap());
    };
    let run = |sandbox: &Sandbox, launcher: &str, args: &[&str]| {
        sandbox
            .command(home.join(launcher))
            .args(args)
            .output()
            .unwrap()
    };
    let setup = ["setup", "--yes", "--host=gemini"];

    npm(&sandbox, &["--global"], "global");
    let path = format!("{}/global/bin:{}", home.display(), sandbox.env["PATH"]);
    sandbox.set("PATH", path);
    let global = "global/bin/jev-lens";
    stdout_of(run(&sandbox, global, &setup));
    let skill = sandbox.read("../.gemini/skills/jev-lens-write-rule/SKILL.md");
    assert!(!skill.contains("not on PATH"));
    let status = run(&sandbox, global, &["run", "--", "sh", "-c", "exit 7"]).status;
    assert_eq!(status.code(), Some(7));
    npm(&sandbox, &["--global"], "global");
    let hook = turn_through_hooks(&sandbox, "a.py");
    let called = shlex::split(&hook).unwrap().remove(0);
    assert!(fs::read(called).unwrap() == fs::read(BINARY).unwrap());

    // As under `npx`, whose folder is a cache.
    npm(&sandbox, &[], "cache");
    let cached = "cache/node_modules/.bin/jev-lens";
    let copy = home.join(".local/state/jev-lens/bin/jev-lens");
    stdout_of(run(&sandbox, cached, &setup));
    fs::write(&copy, "an earlier version").unwrap();
    let report = run(&sandbox, cached, &["doctor"]).stdout;
    assert!(String::from_utf8_lossy(&report).contains("a copy of another version"));
    stdout_of(run(&sandbox, cached, &setup));
    for folder in ["cache", "global"] {
        fs::remove_dir_all(home.join(folder)).unwrap();
    }
    turn_through_hooks(&sandbox, "b.py");
    assert!(doctor_codes(&sandbox, "gemini").ends_with("HOOK_SEEN"));
    sandbox.stdout(&["uninstall", "--yes", "--host=gemini"]);
    assert!(!copy.exists());
}

#[test]
fn the_install_script_installs_only_an_archive_that_matches_its_checksum() {
    let sandbox = Sandbox::empty();
    let folder = light_release(&sandbox);
    let installed = sandbox.home.join(".local/bin/jev-lens");
    let said = stdout_of(install_script(&sandbox, &folder, &[]));
    assert!(
        said.contains(VERSION) && said.contains("to your PATH"),
        "{said}"
    );
    assert_eq!(sandbox.read(&installed), sandbox.read("../stand-in"));

    fs::write(&installed, "the old one").unwrap();
    let archive = files_ending(&folder, ".tar.gz").remove(0);
    let refusal = |args: &[&str]| {
        let output = install_script(&sandbox, &folder, args);
        assert!(!output.status.success());
        assert_eq!(sandbox.read(&installed), "the old one");
        String::from_utf8(output.stderr).unwrap()
    };
    fs::write(&archive, [fs::read(&archive).unwrap(), vec![0]].concat()).unwrap();
    assert!(refusal(&[]).contains("does not match its checksum"));
    assert!(refusal(&["--from", "nowhere"]).contains("cannot get nowhere/SHA256SUMS"));
    assert!(refusal(&["--to"]).contains("usage"));
    fs::write(folder.join("SHA256SUMS"), "").unwrap();
    assert!(refusal(&[]).contains("has no archive for"));
}

#[test]
fn the_launcher_says_so_when_the_platforms_package_is_missing() {
    let launcher = format!("{CHECKOUT}/packaging/npm/launcher");
    let output = Sandbox::empty().command(launcher).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("optional dependencies"));
}

#[test]
fn the_binstall_metadata_names_the_archive_and_the_binary_in_it() {
    let sandbox = Sandbox::empty();
    let archive = files_ending(&light_release(&sandbox), ".tar.gz").remove(0);
    let manifest: toml_edit::DocumentMut = include_str!("../../../Cargo.toml").parse().unwrap();
    let mut rustc = Command::new("rustc");
    let target = stdout_of(rustc.args(["--print", "host-tuple"]).output().unwrap());
    let filled = |key: &str| {
        let template = manifest["package"]["metadata"]["binstall"][key].as_str();
        let values = [
            ("name", "jev-lens"),
            ("bin", "jev-lens"),
            ("version", VERSION),
            ("target", target.trim()),
        ];
        values
            .iter()
            .fold(template.unwrap().to_owned(), |text, (name, value)| {
                text.replace(&format!("{{ {name} }}"), value)
            })
    };
    let name = archive.file_name().unwrap().display();
    assert!(filled("pkg-url").ends_with(&format!("/v{VERSION}/{name}")));
    let listed = stdout_of(
        sandbox
            .command("tar")
            .arg("-tzf")
            .arg(&archive)
            .output()
            .unwrap(),
    );
    assert!(listed.lines().any(|it| it == filled("bin-dir")), "{listed}");
}

#[test]
fn the_crate_package_holds_every_file_that_the_binary_is_built_from() {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["package", "--list", "--offline", "--allow-dirty"]);
    let listed = stdout_of(cargo.current_dir(CHECKOUT).output().unwrap());
    let listed = Vec::from_iter(listed.lines().map(|it| Path::new(CHECKOUT).join(it)));
    for folder in [
        "src",
        "migrations",
        "integrations",
        "editors",
        ".claude-plugin",
    ] {
        let folder = Path::new(CHECKOUT).join(folder);
        let files = tree(&folder)
            .into_iter()
            .filter(|(_, bytes)| bytes.is_some());
        for (file, _) in files {
            assert!(listed.contains(&folder.join(&file)), "{file:?}");
        }
    }
}
