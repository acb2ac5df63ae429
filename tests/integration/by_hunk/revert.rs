use super::*;
use crate::support::agent::paths;

fn revert(sandbox: &Sandbox, what: &[&str]) -> String {
    sandbox.stdout(&[&["revert", "--yes"], what].concat())
}

#[test]
fn a_hunk_is_shown_confirmed_reverted_and_put_back() {
    let sandbox = sandbox();
    let _agent = after_a_turn(&sandbox);
    let shown = sandbox.stdout(&["revert", "src/list.txt:15", "--dry-run"]);
    assert!(
        shown.contains("   15 - LINE 15\n      + line 15\n")
            && shown.ends_with("would revert line 15 of src/list.txt (+1 -1)\n"),
        "{shown}"
    );
    assert_refused(&sandbox, &["revert", "src/list.txt:15"], "pass --yes");

    revert(&sandbox, &["src/list.txt:15"]);
    assert_eq!(sandbox.read(FILE), lines(&[5, 25]));
    assert_eq!(open_hunks(&sandbox.verdict(), FILE), [5, 25]);

    sandbox.write(FILE, lines(&[5, 25]) + "mine\n");
    revert(&sandbox, &["--undo"]);
    assert_eq!(sandbox.read(FILE), lines(&[5, 15, 25]) + "mine\n");
    assert_eq!(row(&sandbox.verdict(), FILE)["hunks"][1]["prompt_index"], 0);
    assert_refused(&sandbox, &["revert", "--undo"], "no revert to undo");
}

#[test]
fn the_agent_hears_once_and_not_at_all_of_what_was_undone_in_time() {
    let sandbox = sandbox();
    let agent = after_a_turn(&sandbox);
    revert(&sandbox, &["src/list.txt:5"]);
    revert(&sandbox, &["--undo"]);
    revert(&sandbox, &["src/list.txt:15"]);
    let heard = told(&agent);
    assert!(
        heard.ends_with(
            "asked to.\n- The user reverted your change to \"src/list.txt\" at \"line 15\"."
        ),
        "{heard}"
    );
    agent.stop();
    sandbox.verdict();
    assert_eq!(told(&agent), "");
    agent.stop();
    sandbox.verdict();
    revert(&sandbox, &["--undo"]);
    assert!(told(&agent).contains("is back"));
}

#[test]
fn a_session_that_is_resumed_hears_too() {
    let sandbox = sandbox();
    after_a_turn(&sandbox).hook("SessionEnd", serde_json::json!({}));
    revert(&sandbox, &[FILE]);
    assert!(told(&Agent::start(&sandbox, "s")).contains("reverted your change"));
}

#[test]
fn a_turn_comes_back_to_the_byte_with_its_modes_moves_and_deletions() {
    let sandbox = sandbox();
    sandbox.write("crlf.txt", "a\r\nb\r\nno end");
    sandbox.write("logo.bin", [0, 1, 255]);
    sandbox.write("bin/run", "#!/bin/sh\n");
    sandbox.sh("chmod +x bin/run; chmod 600 crlf.txt");
    sandbox.commit("more");
    let agent = Agent::start(&sandbox, "s");
    sandbox.write("draft.txt", "never committed\n");
    sandbox.write("other.txt", "one\nmy own line\n");
    let tree = || {
        sandbox.sh("find . -name .git -prune -o -printf '%p %m\\n' -type f -exec cksum {} + | sort")
    };
    let before = tree();
    agent.turn("wreck it", || {
        sandbox.sh("git checkout -q other.txt; rm -r draft.txt bin; mv src/list.txt moved.txt; chmod +x other.txt");
        agent.write("crlf.txt", "a\r\nB\r\nno end\r\n");
        agent.write("logo.bin", [0, 2]);
        agent.write("new/deep/file.txt", "new\n");
    });
    let after = tree();

    revert(&sandbox, &["--turn", "last"]);
    assert_eq!(tree(), before);
    assert_eq!(sandbox.verdict(), Value::Null);
    revert(&sandbox, &["--undo"]);
    assert_eq!(
        tree().replace("./src 755\n", ""),
        after.replace("./src 755\n", "")
    );
}

#[test]
fn line_endings_that_git_converts_stay_as_they_were_on_disk() {
    for setting in ["true", "input"] {
        let sandbox = sandbox();
        let crlf = |text: String| text.replace('\n', "\r\n");
        sandbox.git(&["config", "core.autocrlf", setting]);
        sandbox.write(FILE, crlf(lines(&[])));
        let agent = Agent::start(&sandbox, "s");
        agent.turn("put some lines in capitals", || {
            agent.write(FILE, crlf(lines(&[5, 15])))
        });
        sandbox.stdout(&["reviewed", "src/list.txt:5"]);
        revert(&sandbox, &[FILE]);
        assert_eq!(sandbox.read(FILE), crlf(lines(&[5])));

        agent.turn("delete", || drop(sandbox.sh("rm src/list.txt")));
        revert(&sandbox, &[FILE]);
        assert_eq!(sandbox.read(FILE).contains('\r'), setting == "true");
    }
}

#[test]
fn an_earlier_turn_goes_from_under_later_work_unless_that_builds_on_it() {
    let sandbox = sandbox();
    let agent = after_a_turn(&sandbox);
    agent.turn("make the second change to the list", || {
        agent.write(FILE, lines(&[5, 10, 15, 25]))
    });
    revert(&sandbox, &["src/list.txt:25"]);
    sandbox.write(FILE, format!("mine\n{}", lines(&[5, 10, 15])));
    revert(&sandbox, &["--turn", "1"]);
    assert_eq!(sandbox.read(FILE), format!("mine\n{}", lines(&[10])));

    agent.turn("make the third change to the list", || {
        agent.write(FILE, sandbox.read(FILE).replace("LINE 10", "louder"))
    });
    assert_refused(
        &sandbox,
        &["revert", "--yes", "--turn", "2"],
        "line 11 was edited since",
    );
    assert_refused(&sandbox, &["revert", "--yes", "--turn", "9"], "no prompt 9");
}

#[test]
fn lines_of_an_earlier_turn_that_come_back_are_still_unreviewed() {
    let sandbox = sandbox();
    let agent = Agent::start(&sandbox, "s");
    agent.turn("make the first change to the list", || {
        agent.write("other.txt", "one\nfirst try\n")
    });
    agent.turn("make the second change to the list", || {
        agent.write("other.txt", "one\nsecond try\n")
    });
    revert(&sandbox, &["--turn", "last"]);
    let verdict = sandbox.verdict();
    assert_eq!(row(&verdict, "other.txt")["author"], "agent");
    assert_eq!(row(&verdict, "other.txt")["prompt_index"], 0);
    assert_eq!(
        paths(&agent.turn("go on", || sandbox.commit("unasked"))),
        ["other.txt"]
    );
}

#[test]
fn the_last_turn_is_only_the_last_even_if_it_goes_on_with_a_task() {
    let sandbox = sandbox();
    let agent = after_a_turn(&sandbox);
    agent.turn("yes", || agent.write(FILE, lines(&[5, 10, 15, 25])));
    agent.turn("what did you do there?", || {});
    revert(&sandbox, &["--turn", "last"]);
    assert_eq!(sandbox.read(FILE), lines(&[5, 15, 25]));
}

#[test]
fn a_file_keeps_the_persons_edits_from_before_and_after_the_turn() {
    let sandbox = sandbox();
    let agent = Agent::start(&sandbox, "s");
    sandbox.write("other.txt", "one\nmy draft\n");
    agent.turn("polish", || {
        agent.write("other.txt", "one\npolished\n");
        agent.write(FILE, lines(&[5, 15]));
    });
    sandbox.write(FILE, lines(&[5, 15, 25]));
    sandbox.stdout(&["judge"]);
    assert_refused(
        &sandbox,
        &["revert", "--yes", "src/list.txt:25"],
        "is your own",
    );
    revert(&sandbox, &["other.txt", "src"]);
    assert_eq!(sandbox.read("other.txt"), "one\nmy draft\n");
    assert_eq!(sandbox.read(FILE), lines(&[25]));
    assert_eq!(sandbox.verdict(), Value::Null);
}

#[test]
fn what_was_accepted_of_a_turn_stays() {
    let sandbox = sandbox();
    let agent = Agent::start(&sandbox, "s");
    agent.turn("put some lines in capitals", || {
        agent.write(FILE, lines(&[5, 15, 25]));
        agent.write("other.txt", "ONE\n");
        agent.write("new.txt", "new\n");
    });
    sandbox.stdout(&["reviewed", "src/list.txt:15", "other.txt"]);
    assert_refused(
        &sandbox,
        &["revert", "--yes", "src/list.txt:15"],
        "you have kept that hunk",
    );
    revert(&sandbox, &["--turn", "last"]);
    assert_eq!(sandbox.read(FILE), lines(&[15]));
    assert_eq!(
        sandbox.git(&["status", "--short"]).trim(),
        "M other.txt\n M src/list.txt"
    );
}

#[test]
fn one_file_that_cannot_be_reverted_leaves_all_as_they_are() {
    let sandbox = sandbox();
    let agent = Agent::start(&sandbox, "s");
    agent.turn("put some lines in capitals", || {
        agent.write(FILE, lines(&[5, 15]));
        agent.write("other.txt", "ONE\n");
        agent.write(".env", "TOKEN=made-up\n");
    });
    let refused = |what: &[&str], words| {
        assert_refused(
            &sandbox,
            &[&["revert", "--yes", "other.txt"], what].concat(),
            words,
        )
    };
    refused(&[".env"], "holds secrets");
    refused(&["src/list.txt:9"], "in no hunk");
    refused(&["--verdict", "old"], "a newer verdict");
    sandbox.sh("chmod a-w src/list.txt");
    refused(&[FILE], "read-only");
    sandbox.sh("chmod u+w src/list.txt; mv src/list.txt real.txt; ln -s ../real.txt src/list.txt");
    refused(&[FILE], "link");
    sandbox.sh("rm src/list.txt");
    refused(&[FILE], "deleted since");
    sandbox.write(FILE, lines(&[5, 15]).replace("LINE 5", "my own"));
    refused(&[FILE], "line 5 was edited since");
    sandbox.write(FILE, "mine\n".repeat(10) + &lines(&[5, 15]));
    refused(&["src/list.txt:15"], "now in another hunk");
}

#[test]
fn the_agents_shell_can_neither_revert_nor_write_a_note() {
    let mut sandbox = sandbox();
    after_a_turn(&sandbox);
    sandbox.set("CLAUDE_CODE_CHILD_SESSION", 1);
    for args in [
        &["revert", "--yes", FILE][..],
        &["revert", "--undo"],
        &["reviewed", "--undo"],
        &["note", "other.txt:1", "-m", "ok"],
    ] {
        assert_refused(&sandbox, args, "the person's decision");
    }
}
