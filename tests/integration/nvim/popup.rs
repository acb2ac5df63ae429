//! What the popup shows, and how it behaves as a window.

use serde_json::json;

use super::editor::{POPUP, WARN, in_each_neovim};
use super::verdicts::{With, crowded, failed, green, look, project, publish, with_a_hunk};
use crate::support::sandbox::BINARY;
use crate::viewer::terminal::Terminal;

#[test]
fn the_popup_shows_every_kind_of_row_in_a_wide_window_and_in_a_narrow_one() {
    in_each_neovim(|neovim| {
        let sandbox = project();
        let editor = neovim.start(&sandbox);
        publish(&sandbox, with_a_hunk(crowded(), "src/app.ts", 6));
        editor.resize(110, 50);
        editor.wait_for("q dismiss");
        insta::allow_duplicates! {
            insta::assert_snapshot!("wide", editor.popup());
            editor.resize(60, 50);
            editor.wait_for("\n╭ jev-lens ");
            editor.wait_for("\n│ f misjudged  J session");
            insta::assert_snapshot!("narrow", editor.popup());
        }
    });
}

#[test]
fn labels_are_coloured_by_their_tone() {
    let mut local = failed();
    local["judge"]["failed"] = false.into();
    let cases = [
        (green(), "nothing needs a look", "JevLensOk"),
        (green(), "+1", "JevLensAdded"),
        (green(), "-0", "JevLensRemoved"),
        (look(), "needs a look", "JevLensLook"),
        (look(), "0.88", "JevLensLook"),
        (look(), "0.12", "JevLensMuted"),
        (crowded(), "not judged", "JevLensUnjudged"),
        (crowded(), "! unverified", "JevLensUnsure"),
        (crowded(), "stale", "JevLensStale"),
        (failed(), "Jev failed", "JevLensFailed"),
        (local, "Jev failed", "JevLensLocal"),
    ];
    in_each_neovim(|neovim| {
        let sandbox = project();
        let editor = neovim.start(&sandbox);
        for (verdict, text, group) in &cases {
            publish(&sandbox, verdict);
            editor.run("require('jev-lens').show()");
            assert_eq!(editor.highlight_of(text).as_deref(), Some(*group), "{text}");
        }
    });
}

#[test]
fn an_unknown_tone_or_topic_is_drawn_plainly() {
    let mut verdict = green();
    verdict["labels"]["tone"] = "rosy".into();
    verdict["files"][0]["labels"]["tone"] = "rosy".into();
    verdict["labels"]["remarks"] = json!([
        { "topic": "weather", "tone": "ok", "text": "fair all day" },
        { "topic": "note", "tone": "rosy", "text": "at dawn" },
    ]);
    in_each_neovim(|neovim| {
        let sandbox = project();
        publish(&sandbox, &verdict);
        let editor = neovim.start(&sandbox);
        assert_eq!(editor.wait_for_message("nothing needs").1, WARN);
        editor.press(":JevLens<CR>");
        let screen = editor.wait_for("weather   fair all day");
        assert!(screen.contains("note  at dawn"), "{screen}");
        for text in ["nothing needs a look", "0.02", "fair all day", "note"] {
            assert_eq!(editor.highlight_of(text), None, "{text}");
        }
        let status = editor.eval("{ require('jev-lens').status() }");
        assert_eq!(status[1], "StatusLine");
    });
}

#[test]
fn the_cursor_stays_on_its_file_when_the_rows_change() {
    in_each_neovim(|neovim| {
        let sandbox = project();
        publish(&sandbox, look());
        let editor = neovim.start(&sandbox);
        editor.select("format.ts");
        publish(&sandbox, crowded());
        editor.wait_for("ARCH-001");
        editor.wait_until("vim.fn.getline('.'):find('format.ts') ~= nil");
    });
}

#[test]
fn the_keys_stay_in_sight_when_the_rows_do_not_fit() {
    in_each_neovim(|neovim| {
        let sandbox = project();
        publish(&sandbox, crowded());
        let editor = neovim.start(&sandbox);
        editor.wait_for(POPUP);
        editor.resize(60, 12);
        editor.wait_for("╰ Tab next  l diff");
    });
}

#[test]
fn keys_can_be_changed_or_turned_off() {
    in_each_neovim(|neovim| {
        let sandbox = project();
        publish(&sandbox, look());
        let options = "keys = { jump = 'gs', send = false }, float = { border = 'none' }";
        let editor = neovim.start_with(&sandbox, options);
        assert!(!editor.wait_for("gs session").contains("tell agent"));
        let line = editor.eval("vim.fn.line('.')");
        editor.press("j");
        editor.wait_until(&format!("vim.fn.line('.') == {line} + 1"));
        editor.press("gs");
        editor.wait_for_message("neither tmux nor this Neovim");
    });
}

#[test]
fn leaving_the_popup_closes_it_and_it_can_be_opened_again() {
    in_each_neovim(|neovim| {
        let sandbox = project();
        publish(&sandbox, look());
        let editor = neovim.start(&sandbox);
        for way_out in ["<C-w>w", ":q<CR>", ":bwipeout<CR>", ":tabnew<CR>"] {
            editor.wait_for(POPUP);
            editor.press(way_out);
            editor.wait_while(POPUP);
            editor.press(":JevLens toggle<CR>");
        }
        editor.wait_for(POPUP);
        assert!(editor.messages().is_empty());
    });
}

#[test]
fn capital_j_goes_to_the_terminal_buffer_that_the_session_runs_in() {
    in_each_neovim(|neovim| {
        let sandbox = project();
        let editor = neovim.start(&sandbox);
        editor.press(":terminal sh -c 'echo $$ > ~/pid; echo agent $((6*7)); read line'; true<CR>");
        editor.wait_for("agent 42");
        editor.press(":enew<CR>");
        editor.wait_while("agent 42");
        let pid = editor.eval("tonumber(vim.fn.readfile(vim.env.HOME .. '/pid')[1])");
        publish(&sandbox, look().with(json!({ "session": { "pid": pid } })));
        editor.wait_for(POPUP);
        editor.press("J");
        editor.wait_until("vim.bo.buftype == 'terminal'");
    });
}

#[test]
fn an_action_does_not_block_the_editor() {
    in_each_neovim(|neovim| {
        let sandbox = project();
        publish(&sandbox, look());
        let script =
            "echo \"$@\" > ~/arguments; until [ -e ~/go ] || [ ! -d ~ ]; do sleep 0.02; done";
        let options =
            format!("cmd = {BINARY:?}, judge_cmd = {{ 'sh', '-c', {script:?}, 'slow-judge' }}");
        let editor = neovim.start_with(&sandbox, &options);
        editor.wait_for(POPUP);
        editor.press("R");
        editor.wait_for("judging…");
        editor.select("format.ts");
        std::fs::write(sandbox.home.join("go"), "").unwrap();
        editor.wait_while("judging…");
        let expected = format!("--cwd {} --reason manual --force\n", sandbox.repo.display());
        assert_eq!(sandbox.read("../arguments"), expected);
    });
}

#[test]
fn capital_j_switches_to_the_session_s_tmux_pane() {
    in_each_neovim(|neovim| {
        let sandbox = project();
        let terminal = Terminal::open(&sandbox, 80, 24);
        let server = terminal.attach_beside_an_agent();
        publish(
            &sandbox,
            look().with(json!({ "session": { "tmux": "agent" } })),
        );
        let editor = neovim.start(&sandbox);
        editor.run(&format!("vim.env.TMUX = {server:?}"));
        editor.wait_for(POPUP);
        editor.press("J");
        terminal.wait_for_client_in("agent");
    });
}

#[test]
fn the_feedback_and_send_keys_name_the_row_under_the_cursor() {
    let cases = [
        ("FAIL ARCH-001", "f", "feedback --rule=ARCH-001 wrong"),
        ("FAIL ARCH-001", "c", "send --"),
        (
            "session.ts",
            "F",
            "feedback --file=src/auth/session.ts right",
        ),
        ("session.ts", "c", "send -- src/auth/session.ts"),
        (
            "console.log",
            "f",
            "feedback --file=src/app.ts --line=4 wrong",
        ),
        (
            "format.ts",
            "f",
            "feedback --file=src/util/format.ts missed",
        ),
        ("format.ts", "C", "send --print -- src/util/format.ts"),
    ];
    in_each_neovim(|neovim| {
        let sandbox = project();
        publish(&sandbox, crowded());
        let script = "[ $1 = paths ] && exec \"$0\" \"$@\"; \
                      name=$1; shift 3; [ $name = show ] || echo $name \"$@\" | tee ~/arguments";
        let editor = neovim.start_with(
            &sandbox,
            &format!("cmd = {{ 'sh', '-c', {script:?}, {BINARY:?} }}"),
        );
        for (row, key, expected) in cases {
            editor.run("said = {}");
            editor.select(row);
            editor.press(key);
            editor.wait_until("#said == 1");
            assert_eq!(sandbox.read("../arguments").trim(), expected);
        }
        assert_eq!(
            editor.eval("vim.fn.getreg('0')"),
            "send --print -- src/util/format.ts\n"
        );
    });
}
