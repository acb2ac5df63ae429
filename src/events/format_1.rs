//! Reads the one event whose shape differs in journal format 1. Events are never rewritten.

use serde_json::Value;

use super::{Compared, Event, Fault, Judged};

/// Format 1 recorded every run whole, and recorded one-off runs and faults as runs.
pub(super) fn judged(payload: &str) -> Option<Event> {
    let mut run: Value = serde_json::from_str(payload).ok()?;
    // A file named its prompt by position, which serves as that prompt's number.
    for (position, prompt) in run
        .get_mut("prompts")?
        .as_array_mut()?
        .iter_mut()
        .enumerate()
    {
        prompt
            .as_object_mut()?
            .insert("seq".into(), position.into());
    }
    if run["trigger"] == "base" {
        run["trigger"] = "manual".into();
        run["rules"] = run
            .get("own_rules")
            .cloned()
            .unwrap_or(Value::Array(Vec::new()));
        serde_json::from_value(run)
            .ok()
            .map(|it: Box<Compared>| it.into())
    } else if run["judge"]["failed"] == true && run["files"][0].is_null() {
        run["error"] = run["judge"]["error"].clone();
        serde_json::from_value(run)
            .ok()
            .map(|it: Box<Fault>| it.into())
    } else {
        serde_json::from_value(run)
            .ok()
            .map(|it: Box<Judged>| it.into())
    }
}
