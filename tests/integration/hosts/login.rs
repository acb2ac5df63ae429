//! `login`, and the questions that it and `setup` ask on a terminal.

use std::os::unix::fs::PermissionsExt;

use super::rig::Rig;
use super::{doctor_codes, without_hosts};
use crate::support::fake_jev::{FakeJev, KEY};
use crate::support::sandbox::{BINARY, Sandbox, stdout_of};

const KEY_FILE: &str = ".config/typesafe/key";

fn without_key(mut sandbox: Sandbox, fake: &FakeJev) -> Sandbox {
    let bus = format!("unix:path={}/bus", sandbox.home.display());
    sandbox.set("DBUS_SESSION_BUS_ADDRESS", bus);
    sandbox.set("JEV_LENS_BASE_URL", fake.url());
    sandbox
}

#[test]
fn a_piped_key_goes_to_a_private_file_and_is_the_one_sent() {
    let fake = FakeJev::reviewer();
    let sandbox = without_key(without_hosts(), &fake);
    let said = stdout_of(sandbox.run_with_input(&["login", "--file"], format!("{KEY}\r\n")));
    assert!(said.contains(KEY_FILE) && !said.contains(KEY), "{said}");
    let file = sandbox.home.join(KEY_FILE);
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    sandbox.stdout(&["doctor", "--online"]);

    for bad in ["", "export KEY=hush"] {
        let output = sandbox.run_with_input(&["login", "--file"], bad);
        assert_eq!(output.status.code(), Some(2));
        assert!(!String::from_utf8_lossy(&output.stderr).contains("hush"));
        assert_eq!(sandbox.read(&file).trim(), KEY);
    }

    std::fs::set_permissions(&file, PermissionsExt::from_mode(0o644)).unwrap();
    assert_eq!(doctor_codes(&sandbox, "credential"), "CREDENTIAL_EXPOSED");
    sandbox.stdout(&["login", "--remove"]);
    assert!(!file.exists());
}

#[test]
fn a_providers_key_is_kept_for_that_provider_alone() {
    for (provider, host, model) in [
        ("openrouter", "openrouter.ai", "typesafe/jev-1.16"),
        ("Vercel", "ai-gateway.vercel.sh", "typesafe-ai/jev"),
        ("opencode-zen", "opencode.ai", "jev-1.16"),
    ] {
        let mut sandbox = without_hosts();
        sandbox.set("TYPESAFE_API_KEY", "for-typesafe");
        stdout_of(sandbox.run_with_input(&["login", "--provider", provider], "its-own\n"));
        let config = sandbox.read("../.config/jev-lens/config.yaml");
        assert!(
            config.contains(&format!("base_url: https://{host}/"))
                && config.contains(&format!("/systemone\nmodel: {model}\n"))
        );
        assert!(!sandbox.home.join(KEY_FILE).exists());
        let checks = String::from_utf8(sandbox.run(&["doctor"]).stdout).unwrap();
        assert!(checks.contains(&format!("keys/https-{host}")), "{checks}");

        sandbox.stdout(&["login", "--remove"]);
        assert!(
            !sandbox
                .read("../.config/jev-lens/config.yaml")
                .contains(host)
        );
        assert_eq!(
            doctor_codes(&sandbox, "credential"),
            "CREDENTIAL_ENVIRONMENT"
        );
    }
}

#[test]
fn real_keyring_holds_the_key_and_no_file_does() {
    let fake = FakeJev::reviewer();
    let rig = Rig::new(without_key(Sandbox::empty(), &fake));
    let script = r#"set -e
        printf password | gnome-keyring-daemon --unlock --components=secrets
        echo "$1" | "$0" login
        "$0" doctor --online
        DBUS_SESSION_BUS_ADDRESS=unix:path=$HOME/no-bus "$0" doctor || true
        if grep -rF -- "$1" "$HOME"; then exit 1; fi
        "$0" login --remove"#;
    let said = rig.exec("dbus-run-session", &["sh", "-c", script, BINARY, KEY]);
    for part in [
        "Stored the key in the OS credential store",
        "from the OS credential store",
        "answered in",
        "cannot read the key from the OS credential store",
        "Deleted the key from the OS credential store",
    ] {
        assert!(said.contains(part), "{said}");
    }
}

#[test]
fn real_keyring_is_missing_and_setup_on_a_terminal_does_just_what_is_agreed_to() {
    let fake = FakeJev::reviewer();
    let rig = Rig::new(without_key(Sandbox::empty(), &fake));
    let twice = r#""$0" setup; echo again; "$0" setup; read -r _"#;
    rig.open_terminal(&["sh", "-c", twice, BINARY]);
    let answer = |question: &str, keys: &str| {
        rig.wait_for_screen(question);
        rig.tmux(&["send-keys", keys, "Enter"]);
    };
    answer("Go ahead?", "n");
    rig.wait_for_screen("again");
    assert!(!rig.home.join(".codex/hooks.json").exists());
    rig.tmux(&["send-keys", "y", "Enter"]);
    assert!(
        rig.wait_for_screen("the reviewer, in all")
            .contains("spends the")
    );
    answer("the reviewer, in all", "y");
    answer("API key now?", "y");
    answer("(hidden)", KEY);
    answer("Try the model now", "n");
    answer("the gate, which", "y");
    answer("the stop check, which", "");
    answer("starter rules", "y");
    let screen = rig.wait_for_screen("undoes it");

    assert!(!screen.contains(KEY), "{screen}");
    assert_eq!(rig.read(rig.home.join(KEY_FILE)).trim(), KEY);
    let config = rig.read(rig.home.join(".config/jev-lens/config.yaml"));
    assert_eq!(config.trim(), "reviewer: agent\ngate: standard");
    assert_eq!(doctor_codes(&rig, "rules"), "RULES_VALID");
    assert!(rig.home.join(".codex/hooks.json").exists());
}
