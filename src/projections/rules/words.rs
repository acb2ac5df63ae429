//! A verdict's rules, in words.

use super::RuleRow;
use crate::projections::verdict::{Remark, Tone, Topic};
use crate::rules::outcome::{Outcome, Reason};
use crate::text::{count, probability};

/// A few words on the rules that came to `outcome`, if any did.
pub fn summary(rows: &[RuleRow], outcome: Outcome) -> Option<String> {
    let rows: Vec<&RuleRow> = having(rows, outcome).collect();
    let first = rows.first()?;
    let others = match rows.len() - 1 {
        _ if outcome == Outcome::Unavailable => {
            return Some(format!("{} not checked", names(&rows)));
        }
        0 => String::new(),
        others => format!(" (and {})", count(others, "other rule")),
    };
    Some(format!(
        "rule {} {outcome} in {}{others}",
        first.name(),
        first.files(1)
    ))
}

/// Worst first.
pub fn remarks(rows: &[RuleRow]) -> Vec<Remark> {
    let raised = |outcome, tone| {
        having(rows, outcome).map(move |row| {
            let p = row
                .p
                .map_or_else(String::new, |p| format!(" {}", probability(p)));
            let text = row
                .text
                .as_ref()
                .map_or_else(String::new, |text| format!(": {text}"));
            let text = format!("{outcome} {}{p} in {}{text}", row.name(), row.files(3));
            Remark {
                rule: row.id.clone(),
                path: row.paths.first().cloned(),
                ..Remark::new(Topic::Rules, tone, text)
            }
        })
    };
    let mut remarks: Vec<Remark> = raised(Outcome::Fail, Tone::Look).collect();
    remarks.extend(
        unavailable_lines(rows).map(|line| Remark::new(Topic::Rules, Tone::Unjudged, line)),
    );
    remarks.extend(raised(Outcome::Warn, Tone::Unsure));

    let tally = [(Outcome::Pass, "passed"), (Outcome::Skipped, "skipped")].into_iter();
    let tally: Vec<String> = tally
        .map(|(outcome, word)| (having(rows, outcome).count(), word))
        .filter(|&(rules, _)| rules > 0)
        .map(|(rules, word)| format!("{rules} {word}"))
        .collect();
    remarks.extend(
        (!tally.is_empty()).then(|| Remark::new(Topic::Rules, Tone::Plain, tally.join(", "))),
    );
    remarks
}

/// One line for each cause, however many rules it stopped.
fn unavailable_lines(rows: &[RuleRow]) -> impl Iterator<Item = String> {
    let mut causes: Vec<Vec<&RuleRow>> = Vec::new();
    for row in having(rows, Outcome::Unavailable) {
        let is_same = |cause: &&mut Vec<&RuleRow>| {
            cause[0].reason == row.reason
                && (row.reason == Some(Reason::JevFailure) || cause[0].text == row.text)
        };
        match causes.iter_mut().find(is_same) {
            Some(cause) => cause.push(row),
            None => causes.push(vec![row]),
        }
    }
    causes.into_iter().map(|rows| {
        if rows[0].reason == Some(Reason::AwaitsReviewer) {
            return format!("{}: the reviewer has yet to answer", names(&rows));
        }
        let why = rows.iter().find_map(|row| row.text.as_deref());
        format!(
            "UNAVAILABLE {}: {}",
            names(&rows),
            why.unwrap_or("not judged without Jev or a reviewer")
        )
    })
}

fn having(rows: &[RuleRow], outcome: Outcome) -> impl Iterator<Item = &RuleRow> {
    rows.iter().filter(move |row| row.outcome == outcome)
}

fn names(rows: &[&RuleRow]) -> String {
    match rows {
        [row] => row.name().to_owned(),
        rows => count(rows.len(), "rule"),
    }
}
