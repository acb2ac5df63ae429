//! A verdict's rules, in words.

use super::RuleRow;
use crate::events::Level;
use crate::rules::outcome::{Outcome, Reason};
use crate::text::count;

/// A few words for the headline, unless every rule passed or was skipped.
pub fn summary(rows: &[RuleRow]) -> Option<String> {
    let flagged = |outcome| {
        let mut rows = having(rows, outcome);
        let first = rows.next()?;
        let more = match rows.count() {
            0 => String::new(),
            others => format!(" (and {})", count(others, "other rule")),
        };
        Some(format!(
            "rule {} {outcome} in {}{more}",
            first.name(),
            first.files(1)
        ))
    };
    let unavailable = match having(rows, Outcome::Unavailable).collect::<Vec<_>>()[..] {
        [] => None,
        ref rows => Some(format!("{} not checked", names(rows))),
    };
    let worst = flagged(Outcome::Fail).or_else(|| flagged(Outcome::Warn));
    let parts: Vec<String> = worst.into_iter().chain(unavailable).collect();
    (!parts.is_empty()).then(|| parts.join(", "))
}

/// The lines that the terminal verdict and the viewer show, worst first, each with how bad it is.
pub fn lines(rows: &[RuleRow]) -> Vec<(Level, String)> {
    let flagged = |outcome, level| {
        having(rows, outcome).map(move |row| {
            let p = row.p.map_or_else(String::new, |p| format!(" {p:.2}"));
            let text = row
                .text
                .as_ref()
                .map_or_else(String::new, |text| format!(": {text}"));
            (
                level,
                format!("{outcome} {}{p} in {}{text}", row.name(), row.files(3)),
            )
        })
    };
    let mut lines: Vec<_> = flagged(Outcome::Fail, Level::Look).collect();
    lines.extend(unavailable_lines(rows).map(|line| (Level::Unsure, line)));
    lines.extend(flagged(Outcome::Warn, Level::Unsure));
    let tally = [(Outcome::Pass, "passed"), (Outcome::Skipped, "skipped")].into_iter();
    let tally: Vec<String> = tally
        .map(|(outcome, word)| (having(rows, outcome).count(), word))
        .filter(|&(rules, _)| rules > 0)
        .map(|(rules, word)| format!("{rules} {word}"))
        .collect();
    lines.extend((!tally.is_empty()).then(|| (Level::Ok, tally.join(", "))));
    lines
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
        let why = rows.iter().find_map(|row| row.text.as_deref());
        format!(
            "UNAVAILABLE {}: {}",
            names(&rows),
            why.unwrap_or("not judged without Jev")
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
