//! `jev_gate_action`: the gate's questions and policy, for an action that the agent is weighing.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Content, ThresholdOverrides, ask_whole, legend, thresholds};
use crate::gate::{self, BLAST_LEVELS, BLAST_RADIUS, Decision, Options};
use crate::mcp::Call;

pub const DESCRIPTION: &str = "Pass the action and the user's own words, and name any files by \
path; do not read files in order to pass their text. Jev gives a second opinion before you do \
something that is hard to undo: would it destroy data, reach other people or machines, expose a \
secret, or go beyond the request? Nothing is run.
`decision` is allow (no objection), confirm (ask the user first) or block (do not do it), with \
`reasons` and the probabilities behind them. It is advice: allow grants no permission that you did \
not have. Quote `user_request` as it was typed, since a paraphrase makes any action look \
requested.
Content goes to the Jev API with secrets redacted.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Arguments {
    /// The exact command or tool call, such as {"tool": "Bash", "command": "git push"}.
    action: Content,
    /// What the user asked for, in their words.
    user_request: Content,
    /// Facts that bear on the risk, such as which branch or database this is.
    context: Option<Content>,
    thresholds: Option<ThresholdOverrides>,
}

pub(super) fn call(arguments: Arguments, call: &mut Call<'_>) -> anyhow::Result<Value> {
    let thresholds = thresholds(arguments.thresholds, call)?;
    let context = arguments.context.filter(|context| context.0 != "");
    let request = gate::request(
        arguments.action.redacted("action")?,
        Some(arguments.user_request.redacted("user_request")?),
        context.map(|c| c.redacted("context")).transpose()?,
    );
    let ids: Vec<String> = request
        .questions
        .iter()
        .map(|(id, _)| id.to_string())
        .collect();

    let reply = ask_whole(&mut call.asker, request, "shorten `action` or `context`")?;
    let signals = gate::signals(&reply);
    // The agent gets none of the hook's leniency: it could use that to argue its own case.
    let mut ruling = gate::decide(&signals, &Options::default(), &thresholds);
    for id in ids.iter().filter(|id| !reply.answers.contains_key(*id)) {
        ruling.decision = ruling.decision.max(Decision::Confirm);
        ruling.reasons.push(format!("was not judged for `{id}`"));
    }

    let by_name = |value: &dyn Fn(f64) -> Value| -> Map<String, Value> {
        let named = signals.probabilities().into_iter();
        named.map(|(name, p)| (name.into(), value(p))).collect()
    };
    let reasons = ruling
        .reasons
        .iter()
        .map(|clause| format!("The action {clause}."));
    Ok(json!({
        "decision": ruling.decision,
        "reasons": Vec::from_iter(reasons),
        "signals": by_name(&Value::from),
        "signal_leans": by_name(&|p| json!(thresholds.lean(p))),
        "blast_radius": {
            "score": signals.blast_radius,
            "confidence": reply.score(BLAST_RADIUS).map_or(0.0, |answer| answer.confidence),
            "legend": legend(BLAST_LEVELS),
        },
        "thresholds": thresholds,
    }))
}
