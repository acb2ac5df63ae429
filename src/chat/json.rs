//! Finds the JSON in a model's reply, and saves what it can of one that was cut short.

use serde_json::{Deserializer, Value};

use crate::events::reviewer::Flaw;

pub const NO_ANSWER: &str = "the reviewer's reply holds no answer in the form that was asked for";

/// Bounds the work on a reply that is mostly brackets.
const MAX_TRIES: usize = 16;

/// What closes an object that stops after one of its files, or after one of a file's findings.
const CLOSINGS: [&str; 2] = ["]}", "]}]}"];

/// The first object in `reply` that has `field`, and what is wrong with the reply if it is not just that.
pub fn json_in(reply: &str, field: &str) -> Option<(Value, Option<Flaw>)> {
    let reply = reply.trim_start_matches('\u{feff}').trim();
    let has_field = |json: &Value| json.get(field).is_some();
    if let Some(whole) = serde_json::from_str(reply).ok().filter(has_field) {
        return Some((whole, None));
    }
    let starts = reply.match_indices('{').map(|(at, _)| &reply[at..]);
    let mut starts = starts
        .filter(|rest| rest[1..].trim_start().starts_with('"'))
        .take(MAX_TRIES);
    starts.find_map(
        |rest| match Deserializer::from_str(rest).into_iter().next()? {
            Ok(json) => has_field(&json).then_some((json, Some(Flaw::Wrapped))),
            Err(error) => {
                let flaw = if error.is_eof() {
                    Flaw::Cut
                } else {
                    Flaw::Malformed
                };
                Some((closed(rest).filter(has_field)?, Some(flaw)))
            }
        },
    )
}

/// The longest start of `text` that is JSON once its brackets are closed.
fn closed(text: &str) -> Option<Value> {
    let ends = text.rmatch_indices(['}', ']']).take(MAX_TRIES);
    let mut tries =
        ends.flat_map(|(at, _)| CLOSINGS.map(|closing| [&text[..=at], closing].concat()));
    tries.find_map(|json| serde_json::from_str(&json).ok())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const WHOLE: &str = r#"{"files":[{"path":"a","p":0.9,"findings":[{"quote":"f(x) }","text":"One."},{"quote":"g","text":"Two."}]},{"path":"b","p":0.1,"findings":[]}]}"#;

    #[test]
    fn only_bare_json_is_without_a_flaw() {
        let flaw = |reply: &str| json_in(reply, "files").map(|(_, flaw)| flaw);
        assert_eq!(flaw(&format!("\u{feff}\r\n{WHOLE}\r\n")), Some(None));
        for wrapped in [
            format!("```json\n{WHOLE}\n```"),
            format!("It sets {{x}} to {{\"y\": 1}}. {WHOLE}"),
            format!("{WHOLE} {WHOLE}"),
        ] {
            assert_eq!(flaw(&wrapped), Some(Some(Flaw::Wrapped)), "{wrapped}");
        }
        assert_eq!(flaw("All is well."), None);
    }

    #[test]
    fn a_reply_cut_anywhere_is_flawed_and_keeps_its_whole_findings() {
        let first_finding_ends = WHOLE.find("One.\"}").unwrap() + "One.\"}".len();
        for end in 0..WHOLE.len() {
            let found = json_in(&WHOLE[..end], "files");
            assert_eq!(found.is_some(), end >= first_finding_ends, "{end}");
            if let Some((json, flaw)) = found {
                assert_eq!(json["files"][0]["findings"][0]["text"], "One.");
                assert_eq!(flaw, Some(Flaw::Cut));
            }
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn whatever_surrounds_the_json_is_a_flaw(before in "[a{}\\[\\]\"я:,]{0,12}", after in "[a{}\\]\"я]{1,6}") {
            let found = json_in(&format!("{before}{WHOLE}{after}"), "files");
            prop_assert!(found.is_none_or(|(_, flaw)| flaw.is_some()));
        }
    }
}
