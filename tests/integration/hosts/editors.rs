//! What `setup`, `doctor` and `uninstall` ask of an editor. `real_vscode` has the real one.

use std::fs::File;
use std::io::read_to_string;
use std::path::Path;

use serde_json::Value;
use zip::ZipArchive;

use super::{doctor_codes, without_hosts};
use crate::support::sandbox::{BINARY, Sandbox, write_program};

const LISTED: &str = concat!("jev-lens.jev-lens@", env!("CARGO_PKG_VERSION"));

/// `cursor` keeps its list in `~/list`, and the package that it was given in `~/given.vsix`.
fn with_cursor() -> Sandbox {
    let sandbox = without_hosts();
    sandbox.write("../list", "");
    let script = format!(
        "case $1 in\n\
         --list-extensions) /bin/cat ~/list ;;\n\
         --install-extension) /bin/cp \"$2\" ~/given.vsix; echo {LISTED} >~/list ;;\n\
         --uninstall-extension) [ $2 = jev-lens.jev-lens ] && : >~/list ;;\n\
         esac"
    );
    write_program(&sandbox.home.join("bin/cursor"), &script);
    sandbox
}

fn packed(vsix: &Path, name: &str) -> String {
    let mut archive = ZipArchive::new(File::open(vsix).unwrap()).unwrap();
    read_to_string(archive.by_name(name).unwrap()).unwrap()
}

#[test]
fn an_editor_gets_the_extension_only_when_asked_and_is_then_kept_up_to_date() {
    let sandbox = with_cursor();
    sandbox.stdout(&["setup", "--yes", "--host=claude-code"]);
    let said = sandbox.stdout(&["setup", "--yes"]);
    assert!(said.contains("`jev-lens setup --editor cursor`"), "{said}");
    sandbox.stdout(&["setup", "--editor=cursor"]);
    assert_eq!(doctor_codes(&sandbox, "editor"), "AVAILABLE");

    sandbox.stdout(&["setup", "--yes", "--editor=cursor"]);
    assert_eq!(doctor_codes(&sandbox, "editor"), "INSTALLED");
    let code = packed(&sandbox.home.join("given.vsix"), "extension/src/binary.js");
    assert!(code.contains(&format!("const BINARY = {BINARY:?};")));

    sandbox.write("../list", "jev-lens.jev-lens@0.0.1\n");
    assert_eq!(doctor_codes(&sandbox, "editor"), "OUTDATED");
    sandbox.stdout(&["setup", "--yes"]);
    assert_eq!(doctor_codes(&sandbox, "editor"), "INSTALLED");

    sandbox.stdout(&["uninstall", "--yes", "--host=claude-code"]);
    assert_eq!(doctor_codes(&sandbox, "editor"), "INSTALLED");
    let said = sandbox.stdout(&["uninstall", "--yes"]);
    assert!(said.contains("Removed from Cursor."), "{said}");
    assert_eq!(sandbox.read("../list"), "");
}

#[test]
fn naming_an_editor_alone_sets_up_no_agent() {
    let sandbox = with_cursor();
    write_program(&sandbox.home.join("bin/claude"), "echo 9.9.9");
    sandbox.stdout(&["setup", "--yes", "--editor=cursor"]);
    assert!(!sandbox.home.join(".claude").exists());
}

#[test]
fn an_editor_that_is_missing_fails_or_does_nothing_is_not_called_set_up() {
    let sandbox = without_hosts();
    for (script, words) in [
        (None, "`code-server` is not on PATH"),
        (Some("echo 'no display' >&2; exit 1"), "no display"),
        (Some("true"), "does not list the extension"),
    ] {
        if let Some(script) = script {
            write_program(&sandbox.home.join("bin/code-server"), script);
        }
        let output = sandbox.run(&["setup", "--yes", "--editor=code-server"]);
        let said = String::from_utf8_lossy(&output.stdout);
        assert!(
            output.status.code() == Some(1) && said.contains(words),
            "{said}"
        );
    }
}

#[test]
fn the_package_of_a_release_has_its_version_no_dependency_and_no_path() {
    let sandbox = Sandbox::empty();
    sandbox.stdout(&["vsix", "it.vsix"]);
    let vsix = sandbox.repo.join("it.vsix");
    let package: Value = serde_json::from_str(&packed(&vsix, "extension/package.json")).unwrap();
    assert_eq!(package["version"], env!("CARGO_PKG_VERSION"));
    assert_eq!(package["dependencies"], Value::Null);
    assert!(packed(&vsix, "extension/src/binary.js").contains(r#"const BINARY = "jev-lens";"#));
}
