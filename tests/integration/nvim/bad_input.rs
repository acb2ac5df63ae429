//! Broken verdicts, options and installations give a readable display or one message.

use serde_json::{Value, json};

use super::editor::{ERROR, POPUP, in_each_neovim};
use super::verdicts::{With, crowded, green, look, project, publish, unlabelled, with_a_hunk};
use crate::support::sandbox::BINARY;
use crate::viewer::scene::Scene;

#[test]
fn a_half_written_verdict_gets_one_message_and_is_never_green() {
    in_each_neovim(|neovim| {
        let sandbox = project();
        publish(&sandbox, green());
        let editor = neovim.start_with(&sandbox, "on_startup = false, poll_ms = 20");
        let whole = look().to_string();
        publish(&sandbox, &whole[..100]);
        editor.wait_for_message("verdict.json is incomplete");
        publish(&sandbox, "");
        editor.assert_no_popup();
        assert_eq!(editor.messages().len(), 1);
        let status = editor.eval("require('jev-lens').statusline()");
        assert_eq!(status, "lens: unreadable");
        publish(&sandbox, whole);
        editor.wait_for(POPUP);
    });
}

#[test]
fn a_newer_verdict_asks_for_a_newer_plugin() {
    in_each_neovim(|neovim| {
        let sandbox = project();
        publish(&sandbox, look().with(json!({ "version": 2 })));
        let editor = neovim.start(&sandbox);
        editor.wait_for_message("has version 2 and this plugin reads 1; update the plugin");
        editor.assert_no_popup();
    });
}

#[test]
fn the_binary_is_asked_to_write_an_unlabelled_verdict_again() {
    in_each_neovim(|neovim| {
        let scene = Scene::judged();
        publish(&scene, unlabelled(scene.verdict()));
        // Nor did that release note in state.json which verdict it had written.
        let state = scene.projection("state.json");
        let state = state.with(json!({ "verdict": null }));
        scene.write(scene.repo_data().join("state.json"), state.to_string());
        let editor = neovim.start(&scene);
        editor.wait_for("● auth.py");
        assert!(editor.messages().is_empty());
    });
}

#[test]
fn a_verdict_that_stays_unlabelled_is_never_green_and_the_binary_is_called_too_old() {
    in_each_neovim(|neovim| {
        let sandbox = project();
        publish(&sandbox, unlabelled(green()));
        let script = "echo $1 >> ~/commands; exec \"$0\" \"$@\"";
        let options = format!("poll_ms = 20, cmd = {{ 'sh', '-c', {script:?}, {BINARY:?} }}");
        let editor = neovim.start_with(&sandbox, &options);
        editor.wait_for_message("the jev-lens binary is too old");
        editor.assert_no_popup();
        assert_eq!(editor.messages().len(), 1);
        assert_eq!(sandbox.read("../commands"), "paths\nshow\n");
        let status = editor.eval("{ require('jev-lens').status() }");
        assert_eq!(status, json!(["lens: unreadable", "JevLensFailed"]));
    });
}

#[test]
fn a_binary_without_the_paths_command_is_called_too_old() {
    in_each_neovim(|neovim| {
        let sandbox = project();
        let options = format!("cmd = {{ {BINARY:?}, 'a-later-command' }}");
        let editor = neovim.start_with(&sandbox, &options);
        editor.wait_for_message("the jev-lens binary is too old");
    });
}

/// The JSON pointer of every value inside `value`.
fn pointers(value: &Value, at: &str) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(fields) => fields.iter().map(|(k, v)| (k.clone(), v)).collect(),
        Value::Array(items) => (0..).map(|i: u32| i.to_string()).zip(items).collect(),
        _ => Vec::new(),
    };
    let below = |(name, child): (String, &Value)| {
        let pointer = format!("{at}/{name}");
        [pointers(child, &pointer), vec![pointer]].concat()
    };
    children.into_iter().flat_map(below).collect()
}

#[test]
fn null_or_a_wrong_type_in_any_field_raises_no_error() {
    let verdict = with_a_hunk(crowded(), "src/app.ts", 6);
    let mut damaged = Vec::new();
    let mut pointers = pointers(&verdict, "");
    // The items of a list are all read alike, so one of each field will do.
    let field = |pointer: &String| pointer.replace(|c: char| c.is_ascii_digit(), "");
    pointers.sort_by_key(field);
    pointers.dedup_by_key(|pointer| field(pointer));
    for pointer in pointers {
        for junk in [
            json!(null),
            json!(-1e30),
            json!("\u{0}\n\u{1b}%s"),
            json!([[]]),
        ] {
            let mut copy = verdict.clone();
            *copy.pointer_mut(&pointer).unwrap() = junk;
            damaged.push(copy);
        }
    }
    in_each_neovim(|neovim| {
        let sandbox = project();
        let editor = neovim.start(&sandbox);
        editor.run("vim.cmd.edit('src/app.ts')");
        for verdict in &damaged {
            publish(&sandbox, verdict);
            let screen = editor.run(
                "local lens = require('jev-lens')
                 lens.show()
                 local verdict = lens.pending()
                 local line = verdict and verdict.headline or ''
                 return table.concat(vim.fn.getline(1, '$')) .. lens.statusline() .. line",
            );
            let screen = screen.as_str().unwrap();
            assert!(
                !screen.contains("vim.NIL") && !screen.contains("nil"),
                "{screen}"
            );
        }
    });
}

#[test]
fn control_characters_are_shown_as_text_and_a_quoted_path_leads_to_its_file() {
    in_each_neovim(|neovim| {
        let sandbox = project();
        sandbox.write("a\nb\u{1b} %#|$HOME.txt", "found it\n");
        let files = json!([
            { "path": r#""a\nb\033 %#|$HOME.txt""#, "status": "A", "flagged": true },
            { "path": "raw\n\u{1b}[2J\u{202e}.txt", "flagged": true }
        ]);
        publish(&sandbox, look().with(json!({ "files": files })));
        let editor = neovim.start(&sandbox);
        editor.wait_for("raw ^[[2J<202e>.txt");
        editor.select(r#""a\nb\033"#);
        editor.press("l");
        editor.wait_for("found it");
    });
}

#[test]
fn a_missing_binary_gets_one_message_with_the_remedy() {
    in_each_neovim(|neovim| {
        let sandbox = project();
        publish(&sandbox, look());
        let link = sandbox.home.join("jev-lens");
        let options = format!("judge_cmd = {{ {link:?}, 'judge' }}");
        let editor = neovim.start_with(&sandbox, &options);
        let cannot_run = format!("cannot run `{}`", link.display());
        let remedy = "install it, or set `cmd` in setup()";
        assert!(editor.wait_for_message(&cannot_run).0.ends_with(remedy));
        editor.assert_no_popup();
        assert_eq!(editor.messages().len(), 1);

        std::os::unix::fs::symlink(BINARY, &link).unwrap();
        editor.run("vim.cmd.doautocmd('FocusGained')");
        editor.wait_for(POPUP);
        std::fs::remove_file(&link).unwrap();
        for key in ["d", "u", "e", "x", "R", "c", "f", "q"] {
            editor.wait_for(POPUP);
            editor.run("said = {}");
            editor.press(key);
            let message = editor.wait_for_message(&cannot_run);
            assert!(message.0.ends_with(remedy));
            assert_eq!(editor.messages().iter().filter(|m| m.1 == ERROR).count(), 1);
        }
        editor.wait_while(POPUP);
    });
}

#[test]
fn a_bad_option_is_named_and_keeps_its_default() {
    in_each_neovim(|neovim| {
        let sandbox = project();
        publish(&sandbox, look());
        let options =
            "poll_ms = 'often', key = {}, keys = { close = 1 }, float = { border = 'wavy' }";
        let editor = neovim.start_with(&sandbox, options);
        editor.wait_for_message("option `poll_ms` must be a positive number");
        editor.wait_for_message("there is no option `key`");
        editor.wait_for_message("option `float.border` must be");
        editor.wait_for("q dismiss");
        editor.press(":JevLens frobnicate<CR>");
        editor.wait_for_message("no command `frobnicate`");
    });
}

#[test]
fn the_smallest_window_raises_no_error() {
    in_each_neovim(|neovim| {
        let sandbox = project();
        let editor = neovim.start(&sandbox);
        editor.resize(12, 4);
        publish(&sandbox, crowded());
        editor.wait_until("vim.bo.filetype == 'jev-lens'");
        editor.resize(100, 36);
        editor.wait_for("behavior change");
    });
}
