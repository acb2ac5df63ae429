//! Keeping, reverting and commenting in buffers and in the diff.

use serde_json::{Value, json};

use super::editor::{Editor, Neovim, POPUP, in_each_neovim};
use crate::by_hunk::turns::after_two_turns;
use crate::by_hunk::{FILE, accepted, after_a_turn, await_accepted, lines, open_hunks, sandbox};
use crate::support::agent::{Agent, eventually};
use crate::support::fake_reviewer::{FakeReviewer, SENTENCE};
use crate::support::sandbox::Sandbox;

fn open(neovim: Neovim, sandbox: &Sandbox, path: &str) -> Editor {
    let editor = neovim.start_with(sandbox, "on_startup = false");
    editor.press(&format!(":edit {path}<CR>"));
    editor.wait_until("vim.b.jev_lens_keys == true");
    editor
}

fn at_line(editor: &Editor, line: u32) {
    editor.wait_until(&format!("vim.fn.line('.') == {line}"));
}

fn baseline_is(editor: &Editor, text: &str) {
    let left = "table.concat(vim.fn.getbufline(vim.fn.winbufnr(1), 1, '$'), '\\n') .. '\\n'";
    editor.wait_until(&format!("vim.wo.diff and {left} == {text:?}"));
}

#[test]
fn signs_mark_the_hunks_and_keys_go_to_keep_revert_and_undo_them() {
    in_each_neovim(|neovim| {
        let sandbox = sandbox();
        after_a_turn(&sandbox);
        let editor = open(neovim, &sandbox, FILE);
        editor.wait_for("▎ LINE 15");
        editor.press("\\jk");
        editor.wait_for_message("no pending hunk is here; ]j goes to the next");
        editor.press("]j");
        at_line(&editor, 5);
        editor.press("\\jk");
        editor.wait_for("✓ LINE 5");
        at_line(&editor, 15);
        await_accepted(&sandbox, &[5]);

        editor.press("\\jr");
        assert!(editor.wait_for("y reverts").contains("15 - LINE 15"));
        editor.press("q");
        editor.wait_while("y reverts");
        assert_eq!(sandbox.read(FILE), lines(&[5, 15, 25]));
        editor.press("\\jr");
        editor.wait_for("y reverts");
        editor.press("y");
        editor.wait_while("LINE 15");
        assert_eq!(sandbox.read(FILE), lines(&[5, 25]));

        editor.wait_for_message("reverted line 15 of");
        editor.press("\\ju");
        editor.wait_for("Take back the revert");
        editor.press("y");
        editor.wait_for("▎ LINE 15");
        editor.press("10GV25G\\jk");
        editor.wait_until("require('jev-lens').pending() == nil");
        await_accepted(&sandbox, &[5, 15, 25]);
    });
}

#[test]
fn nothing_is_settled_from_a_buffer_that_is_unsaved_or_behind_its_file() {
    in_each_neovim(|neovim| {
        let sandbox = sandbox();
        after_a_turn(&sandbox);
        let editor = open(neovim, &sandbox, FILE);
        editor.press("ggOmine<Esc>]j");
        at_line(&editor, 6);
        editor.press("\\jr");
        editor.wait_for_message("has unsaved changes");
        editor.press("u");
        sandbox.write(FILE, lines(&[5, 15, 25]) + "more\n");
        editor.press("5G\\jk");
        editor.wait_for_message("was read again");
        editor.press("5G\\jk");
        editor.wait_for_message("has changed since the verdict");
        assert_eq!(accepted(&sandbox), lines(&[]));
    });
}

#[test]
fn the_diff_loses_what_is_kept_and_goes_on_into_the_next_file() {
    in_each_neovim(|neovim| {
        let sandbox = sandbox();
        after_two_turns(&sandbox);
        let editor = open(neovim, &sandbox, FILE);
        editor.press("5G\\jd");
        baseline_is(&editor, &lines(&[]));
        editor.wait_for("10 lines left in all");
        editor.press("<C-w>h\\jk");
        baseline_is(&editor, &lines(&[5]));
        editor.wait_for("8 lines left in all");

        editor.press("\\jt");
        baseline_is(&editor, &lines(&[5, 15, 25]));
        editor.press("\\jx");
        baseline_is(&editor, "one\n");
        assert_eq!(open_hunks(&sandbox.verdict(), FILE), [15, 25]);
        assert_eq!(editor.eval("vim.fn.tabpagenr('$')"), 2);
        editor.press("\\jk");
        baseline_is(&editor, &lines(&[5, 10]));
        editor.press("\\jx");
        editor.wait_until("vim.fn.tabpagenr('$') == 1 and not vim.wo.diff");
        assert!(sandbox.verdict().is_null());
    });
}

#[test]
fn the_popup_shows_and_accepts_one_turn_alone_and_j_and_k_move() {
    in_each_neovim(|neovim| {
        let sandbox = sandbox();
        after_two_turns(&sandbox);
        let editor = neovim.start_with(&sandbox, "on_startup = false");
        editor.press(":JevLens<CR>");
        editor.wait_for(POPUP);
        editor.press("ggjjk");
        at_line(&editor, 2);
        editor.press("t");
        editor.wait_for("the last turn: 2 files +2 -2");
        editor.press("r");
        editor.wait_for("Accept everything shown, in 2 files?");
        editor.press("y");
        editor.wait_for("1 file +4 -4, 6 lines to read");
        await_accepted(&sandbox, &[10]);
    });
}

#[test]
fn notes_stand_beside_their_lines_and_are_sent() {
    in_each_neovim(|neovim| {
        let sandbox = sandbox();
        let agent = after_a_turn(&sandbox);
        let editor = open(neovim, &sandbox, FILE);
        editor.press(":4,5JevLens note --yes  is | only %text<CR>");
        editor.wait_for("line 4  ✎ --yes  is | only %text  not sent");
        editor.press("15G\\jn");
        editor.wait_for("Note on line 15:");
        editor.press("Why<CR>");
        editor.wait_for("✎ Why  not sent");
        editor.press("\\jn");
        editor.wait_for("Note on line 15: Why");
        editor.press(" here?<CR>");
        editor.wait_for("✎ Why here?  not sent");
        let notes = sandbox.json(&["note"]);
        let places = notes
            .as_array()
            .unwrap()
            .iter()
            .map(|it| json!([it["line"], it["end_line"]]));
        assert_eq!(Value::from_iter(places), json!([[4, 5], [15, 15]]));

        editor.press("\\js");
        editor.wait_for("Why here?  goes with your next prompt");
        assert!(
            agent
                .prompt("carry on, please")
                .to_string()
                .contains("Why here?")
        );
        agent.write(FILE, lines(&[5, 25]));
        agent.stop();
        editor.wait_for("Why here?  its lines changed");
    });
}

#[test]
fn folded_hunks_are_left_out_of_the_diff_until_they_are_opened() {
    let moved = "def first(a):\n    b = a + 1\n    return b * 2\n";
    let others: String = (0..9)
        .map(|n| format!("def stays_{n}():\n    return {n}\n"))
        .collect();
    let (old, new) = (format!("{moved}{others}"), format!("{others}{moved}"));
    in_each_neovim(|neovim| {
        let sandbox = Sandbox::with_files(&[("a.py", &old)]);
        let agent = Agent::start(&sandbox, "s");
        agent.turn("move it down", || agent.write("a.py", &new));
        let editor = open(neovim, &sandbox, "a.py");
        editor.wait_for("def first(a):  3 lines moved");
        editor.press("\\jd");
        baseline_is(&editor, &new);
        editor.press("zM");
        editor.wait_for("⋯ 21 lines · 3 lines moved");
        editor.press("\\jz");
        baseline_is(&editor, &old);
    });
}

#[test]
fn explain_shows_what_the_reviewer_says_of_the_line() {
    in_each_neovim(|neovim| {
        let (mut sandbox, reviewer) = (sandbox(), FakeReviewer::new());
        let agent = Agent::start(&sandbox, "s");
        agent.turn("add a risk", || agent.write("other.txt", "one\nDANGER\n"));
        sandbox.set("JEV_LENS_REVIEWER", reviewer.url());
        let editor = open(neovim, &sandbox, "other.txt");
        editor.press("]j\\je");
        eventually("the reviewer is asked", || !reviewer.requests().is_empty());
        editor.wait_for(SENTENCE);
    });
}

#[test]
fn the_plugin_follows_the_repository_of_the_current_buffer() {
    in_each_neovim(|neovim| {
        let sandbox = sandbox();
        sandbox.git(&["worktree", "add", "-q", "../side"]);
        let agent = Agent::start(&sandbox, "s");
        agent.turn("change the other one", || {
            agent.write("../side/other.txt", "two\n")
        });
        sandbox.stdout(&["show", "--wait", "--cwd", "../side"]);
        let editor = open(neovim, &sandbox, "../side/other.txt");
        let root = "require('jev-lens').pending().repo:match('[^/]*$')";
        assert_eq!(editor.eval(root), "side");
        editor.press(":edit other.txt<CR>");
        editor.wait_until(&format!("{root} == 'project'"));
        editor.press("<C-^>\\jk");
        editor.wait_for_message("marked 1 file reviewed");
    });
}
