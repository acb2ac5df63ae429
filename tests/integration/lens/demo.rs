//! `demo`, which the README begins with.

use std::fs;

use crate::support::fake_jev::FakeJev;
use crate::support::sandbox::{CHECKOUT, Sandbox};

#[test]
fn the_readme_shows_what_it_prints() {
    let mut sandbox = Sandbox::with_files(&[("app.py", "")]);
    sandbox.set("TMPDIR", sandbox.home.clone().display());
    let printed = sandbox.stdout(&["demo"]);
    let readme = fs::read_to_string(format!("{CHECKOUT}/README.md")).unwrap();
    let shown = readme.split_once("```text\n").unwrap().1;
    let shown = shown.split_once("```").unwrap().0;
    assert!(
        shown.lines().count() > 5 && printed.starts_with(shown),
        "{printed}"
    );
}

#[test]
fn it_sends_nothing_obeys_no_git_config_and_keeps_out_of_an_existing_folder() {
    let fake = FakeJev::reviewer();
    let mut sandbox = Sandbox::with_files(&[("app.py", "")]);
    sandbox.use_jev(&fake).write(
        "../signing",
        "[commit]\ngpgSign = true\n[gpg]\nprogram = false\n",
    );
    sandbox.set("GIT_CONFIG_GLOBAL", sandbox.home.join("signing").display());
    assert!(
        sandbox
            .stdout(&["demo", "../my shop"])
            .contains("needs a look")
    );
    assert_eq!(fake.bytes_received(), 0);

    sandbox.stdout(&["--cwd", "../my shop", "strip", "--yes"]);
    assert!(!sandbox.run(&["demo", "../my shop"]).status.success());
    assert!(!sandbox.read("../my shop/web/label.js").contains("debugger"));
}
