//! Broken verdicts, options and installations give a readable display or one message.

use serde_json::{Value, json};

use super::editor::{ERROR, POPUP, in_each_neovim};
use super::verdicts::{With, crowded, green, look, project, publish};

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
    let verdict = crowded();
    let mut damaged = Vec::new();
    for pointer in pointers(&verdict, "") {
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
                 local line = verdict and require('jev-lens.wording').line(verdict) or ''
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
        let editor = neovim.start_with(&sandbox, "judge_cmd = { '/nowhere/jev-lens', 'judge' }");
        for key in ["r", "x", "R", "c", "f", "q"] {
            editor.wait_for(POPUP);
            editor.run("said = {}");
            editor.press(key);
            let message = editor.wait_for_message("cannot run `/nowhere/jev-lens`");
            assert!(message.0.ends_with("install it, or set `cmd` in setup()"));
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
