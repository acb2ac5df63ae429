//! Each real host, with the server installed by `setup`, ranks a glob.

use serde_json::{Value, json};

use super::{all_sent, lines, needle_finder, project};
use crate::hosts::rig::Rig;
use crate::support::agent::eventually;

/// Has `play` run a turn that calls `jev_rank` with the given arguments.
fn assert_gets_lines_but_no_text(host: &str, play: impl Fn(&Rig, Value)) {
    let fake = needle_finder();
    let (hay, needle) = (lines(130, &[]), lines(130, &[(100, "NEEDLE")]));
    let rig = Rig::new(project(&fake, &[("src/a.rs", &hay), ("src/b.rs", &needle)]));
    // Keeps the lens from sending the same files when the turn ends.
    rig.commit("start");
    // Codex passes a server almost none of its environment, so no key reaches it either.
    fake.allow_keyless();
    let config = format!("base_url: {}\n", fake.url());
    rig.write(rig.home.join(".config/jev-lens/config.yaml"), config);
    rig.setup(host);
    play(
        &rig,
        json!({ "query": "Where is it?", "glob": "src/*.rs", "top_k": 1 }),
    );

    let seen_by_model = rig.model_log().replace("\\n", "");
    let seen_by_model = seen_by_model.replace(['\\', '"', ' '], "");
    let row = "path:src/b.rs,start_line:56,end_line:115,relevance:0.9";
    let end = seen_by_model.floor_char_boundary(seen_by_model.len().saturating_sub(2000));
    assert!(seen_by_model.contains(row), "…{}", &seen_by_model[end..]);
    assert!(!seen_by_model.contains("NEEDLE") && !seen_by_model.contains("filleronline"));
    assert!(all_sent(&fake).contains("NEEDLE"));
}

#[test]
fn real_claude_ranks_a_glob_and_gets_lines_but_no_text() {
    assert_gets_lines_but_no_text("claude-code", |rig, arguments| {
        let call = json!({ "tool": "mcp__plugin_jev-lens_jev__jev_rank", "input": arguments });
        rig.claude("find it", json!([call, { "text": "Found." }]));
    });
}

#[test]
fn real_codex_ranks_a_glob_and_gets_lines_but_no_text() {
    assert_gets_lines_but_no_text("codex", |rig, arguments| {
        let code = format!("text(await tools.mcp__jev__jev_rank({arguments}))");
        rig.script(json!([{ "tool": "exec", "input": code }, { "text": "Found." }]));
        rig.exec("codex", &["exec", "find it"]);
    });
}

#[test]
fn real_opencode_ranks_a_glob_and_gets_lines_but_no_text() {
    assert_gets_lines_but_no_text("opencode", |rig, arguments| {
        let input = json!({ "code": format!("return await tools.jev.jev_rank({arguments})") });
        // OpenCode connects to servers in the background, and a scripted model can be quicker.
        eventually("OpenCode has connected and the tool has answered", || {
            rig.opencode(
                "find it",
                json!([{ "tool": "execute", "input": input }, { "text": "Found." }]),
            );
            rig.model_log().contains("src/b.rs")
        });
    });
}
