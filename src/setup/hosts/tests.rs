use std::fs;

use proptest::prelude::*;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;

/// Our edit of the project file `name`, which holds `text`.
fn edit_of(name: &str, text: &str) -> (TempDir, Edit) {
    let dir = TempDir::new().unwrap();
    let binary = Binary::at("/opt/my tools/jev-lens");
    let layouts = Host::ALL
        .iter()
        .map(|&it| layout(it, Some(dir.path()), &binary).1);
    let mut edits = layouts.flat_map(|layout| layout.edits);
    let edit = edits.find(|edit| edit.path.ends_with(name)).unwrap();
    fs::create_dir_all(edit.path.parent().unwrap()).unwrap();
    fs::write(&edit.path, text).unwrap();
    (dir, edit)
}

/// Applies the edit twice and reverts it. Returns the text in between.
fn round_trip(name: &str, text: &str) -> String {
    let (_dir, edit) = edit_of(name, text);
    let mut undo = None;
    for needed in [true, false] {
        assert_eq!(edit.is_needed().unwrap(), needed);
        undo = edit.prepare_undo(undo.as_ref()).unwrap();
        edit.apply().unwrap();
    }
    let installed = fs::read_to_string(&edit.path).unwrap();
    edit.revert(undo.as_ref()).unwrap();
    assert_eq!(fs::read_to_string(&edit.path).unwrap(), text);
    installed.trim_start_matches('\u{feff}').to_owned()
}

fn as_saved_by_editors(text: &str) -> [String; 5] {
    [
        text.to_owned(),
        text.replace('\n', "\r\n"),
        text.replacen('\n', "\r\n", 1),
        format!("\u{feff}{text}"),
        format!("\n\n{}", text.trim_end()),
    ]
}

#[test]
fn toml_in_any_style_gains_the_server_and_comes_back_to_the_byte() {
    for text in [
        "",
        "# only a comment\n",
        "model = 'x' # mine\n\n[mcp_servers.docs]\ncommand = 'docs'\n\n[tui]\n# last word\n",
        "mcp_servers = { docs = { command = 'docs' } }\n",
        "mcp_servers.docs.command = 'docs'\n",
        "[mcp_servers]\n",
    ] {
        for text in as_saved_by_editors(text) {
            let installed = codex::parse_toml(&round_trip("config.toml", &text)).unwrap();
            let command = installed["mcp_servers"]["jev"]["command"].as_str();
            assert_eq!(command, Some("/opt/my tools/jev-lens"));
        }
    }
}

#[test]
fn blank_and_nearly_empty_json_comes_back_to_the_byte() {
    for text in [
        "",
        "{}\n",
        "{ }",
        r#"{"hooks":{"Stop":[]},"enabledPlugins":{}}"#,
    ] {
        for text in as_saved_by_editors(text) {
            round_trip("settings.local.json", &text);
            round_trip("hooks.json", &text);
        }
    }
}

#[test]
fn ordinary_files_are_undone_without_keeping_a_copy_of_their_secrets() {
    for (name, text) in [
        (
            "settings.local.json",
            "{\n  \"env\": {\n    \"TOKEN\": \"hush\"\n  }\n}\n",
        ),
        ("config.toml", "[env]\nTOKEN = 'hush'\n"),
    ] {
        let (_dir, edit) = edit_of(name, text);
        assert!(edit.prepare_undo(None).unwrap().is_none(), "{name}");
    }
}

#[test]
fn files_that_cannot_take_our_entries_are_refused_with_the_cause() {
    let deep = "[".repeat(100_000);
    for (name, text, cause) in [
        ("settings.local.json", "{\n\"a\": 1,\n}", "line 3"),
        ("settings.local.json", "[]", "not a JSON object"),
        (
            "settings.local.json",
            r#"{"enabledPlugins": []}"#,
            "not an object",
        ),
        ("settings.local.json", &deep, "recursion limit"),
        (
            "hooks.json",
            r#"{"hooks": {}, "hooks": {}}"#,
            "appears twice",
        ),
        ("hooks.json", r#"{"hooks": {"Stop": {}}}"#, "not a list"),
        ("config.toml", "a = 1\ntoken = hush\n", "line 2"),
        ("config.toml", "mcp_servers = 3", "not a table"),
        (
            "config.toml",
            "[mcp_servers.jev]\ncommand = 'npx'",
            "already named",
        ),
    ] {
        let refusal = edit_of(name, text).1.is_needed().unwrap_err();
        assert!(refusal.cause.contains(cause), "{}", refusal.cause);
        assert!(!refusal.cause.contains("hush") && refusal.snippet.contains("jev-lens"));
    }
}

fn json_value() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        any::<i32>().prop_map(Value::from),
        ".{0,8}".prop_map(Value::from)
    ];
    leaf.prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec(("[a-c]", inner), 0..3).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(crate::seeded(32))]

    #[test]
    fn the_users_json_keeps_its_values_and_comes_back_to_the_byte(
        value in json_value(),
        pretty: bool,
        style in 0..5usize,
    ) {
        let file = json!({"hooks": {"Stop": [value]}, "enabledPlugins": {"a@b": value}, "z": value});
        let text = if pretty { format!("{file:#}\n") } else { file.to_string() };
        for name in ["settings.local.json", "hooks.json"] {
            let installed = round_trip(name, &as_saved_by_editors(&text)[style]);
            let installed: Value = serde_json::from_str(&installed).unwrap();
            for place in ["/hooks/Stop/0", "/enabledPlugins/a@b", "/z"] {
                prop_assert_eq!(installed.pointer(place), Some(&value));
            }
        }
    }
}
