//! The format of `state.json`.

use serde::{Deserialize, Serialize};

use super::State;
use super::verdict::Texts;
use crate::events::{BaselineReason, Level, Seq};
use crate::git::Oid;
use crate::privacy::Redacted;
use crate::repo_path::RepoPath;

#[derive(Serialize)]
struct StateFile<'a> {
    version: u32,
    /// The newest event that the projections show.
    seq: Seq,
    root: &'a str,
    baseline: Option<&'a Oid>,
    baseline_at: Option<String>,
    baseline_reason: Option<BaselineReason>,
    #[serde(skip_serializing_if = "Option::is_none")]
    last_judged_tree: Option<&'a Oid>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reviewed_id: Option<&'a str>,
    judging: bool,
    reviewing: bool,
    verdict: Option<Written>,
    /// Changes whenever a note is written, removed or moves on towards the agent.
    #[serde(skip_serializing_if = "Option::is_none")]
    notes_id: Option<String>,
    unknown_events: u64,
    prompts: Vec<PromptEntry<'a>>,
    edits: Vec<EditEntry<'a>>,
}

/// What `verdict.json` held when `state.json` was written.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Written {
    pub revision: Option<Seq>,
    /// Absent when there is no such file.
    pub level: Option<Level>,
}

#[derive(Serialize)]
struct PromptEntry<'a> {
    ts: String,
    session_id: &'a str,
    text: Redacted,
}

#[derive(Serialize)]
struct EditEntry<'a> {
    ts: String,
    session_id: &'a str,
    file: &'a RepoPath,
    tool: &'a str,
}

pub fn render(state: &State, verdict: Option<Written>, texts: Texts<'_>) -> Vec<u8> {
    let baseline = state.baseline.as_ref();
    let prompts = state.turns.prompts.iter().map(|prompt| PromptEntry {
        ts: prompt.ts.to_string(),
        session_id: &prompt.session_id,
        text: texts(&prompt.text).unwrap_or_default(),
    });
    let edits = state.turns.edits.iter().map(|edit| EditEntry {
        ts: edit.ts.to_string(),
        session_id: &edit.session_id,
        file: &edit.file,
        tool: &edit.tool,
    });
    let file = StateFile {
        version: 1,
        seq: state.seq,
        root: &state.root,
        baseline: baseline.map(|baseline| &baseline.tree),
        baseline_at: baseline.map(|baseline| baseline.at.to_string()),
        baseline_reason: baseline.map(|baseline| baseline.reason),
        last_judged_tree: state.last_judged_tree.as_ref(),
        reviewed_id: state.reviewed_id.as_deref(),
        judging: !state.unjudged_stops.is_empty(),
        reviewing: state.awaits_reviewer(),
        verdict,
        notes_id: state.line_notes.id(),
        unknown_events: state.unknown_events,
        prompts: prompts.collect(),
        edits: edits.collect(),
    };
    serde_json::to_vec(&file).expect("the state is plain data")
}
