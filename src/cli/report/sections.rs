//! The summary in words and tables, as plain text that each medium escapes for itself.

use std::collections::BTreeMap;

use super::table::Table;
use crate::insights::calibration::{Advice, Curve, MIN_LABELS, Point, Strips};
use crate::insights::summary::{Summary, Totals, Usage};
use crate::insights::{Question, Share};
use crate::rules::CONFIG_PATH;
use crate::text::count;

pub const EMPTY: &str = "Nothing has been recorded in this period.";

pub struct Section {
    pub title: String,
    pub sentences: Vec<String>,
    pub table: Option<Table>,
}

fn section(title: &str, sentences: Vec<String>, table: Option<Table>) -> Section {
    Section {
        title: title.to_owned(),
        sentences,
        table,
    }
}

/// "1,234,567".
pub fn number(n: impl ToString) -> String {
    let digits = n.to_string();
    let groups = digits.as_bytes().rchunks(3).rev();
    let groups: Vec<_> = groups.map(String::from_utf8_lossy).collect();
    groups.join(",")
}

pub fn percent(count: usize, of: usize) -> String {
    let share = Share { count, of }.value();
    share.map_or_else(|| "–".into(), |share| format!("{:.0}%", share * 100.0))
}

/// "80% (49–94)".
pub fn with_interval(share: Share) -> String {
    let (low, high) = share.interval();
    let value = percent(share.count, share.of);
    match share.of {
        0 => value,
        _ => format!("{value} ({:.0}–{:.0})", low * 100.0, high * 100.0),
    }
}

pub fn dollars(usd: f64) -> String {
    format!("${usd:.*}", if usd < 1.0 { 4 } else { 2 })
}

/// "3 allow, 1 confirm".
fn counts<K: AsRef<str>>(counts: &BTreeMap<K, usize>) -> String {
    let each =
        |(name, n): (&K, _)| format!("{} {}", number(n), name.as_ref().replace(['_', '-'], " "));
    counts.iter().map(each).collect::<Vec<_>>().join(", ")
}

pub fn period(summary: &Summary) -> String {
    let Summary {
        coverage, totals, ..
    } = summary;
    let mut parts = Vec::new();
    match (totals.days.keys().next(), totals.days.keys().next_back()) {
        (Some(first), Some(last)) if first != last => parts.push(format!("{first} to {last}")),
        (day, _) => parts.extend(day.cloned()),
    }
    if coverage.repositories > 1 {
        parts.push(format!("{} repositories", coverage.repositories));
    }
    parts.push(format!("{} events", number(coverage.events)));
    parts.join(" · ")
}

pub fn warnings(summary: &Summary) -> Vec<String> {
    [
        summary.calibration.warnings.clone(),
        summary.coverage.warnings(),
    ]
    .concat()
}

pub fn verdicts(totals: &Totals) -> Section {
    let (lines, debris) = (&totals.lines, &totals.debris);
    let mut sentences = vec![format!(
        "{} of {} changed lines ({}) needed no look; {} were in files that a model passed.",
        number(lines.no_look),
        number(lines.judged),
        percent(lines.no_look, lines.judged),
        number(lines.passed),
    )];
    sentences.push(format!(
        "Debris removed: {} on {}; {} deselected, {} put back.",
        count(debris.removed, "item"),
        count(debris.lines_removed, "line"),
        debris.deselected,
        debris.undone,
    ));
    if totals.findings.count > 0 {
        let Share { count: right, of } = totals.findings.precision;
        let findings = count(totals.findings.count, "finding");
        sentences.push(format!(
            "The reviewer made {findings}. You labelled {of}, and {right} of those right."
        ));
    }
    if totals.local_verdicts > 0 {
        let verdicts = count(totals.local_verdicts, "verdict");
        sentences.push(format!(
            "The local judge, which is never green, gave {verdicts}."
        ));
    }
    if !totals.quiet.is_empty() {
        sentences.push(format!(
            "Runs with no new verdict: {}.",
            counts(&totals.quiet)
        ));
    }
    section("Verdicts", sentences, None)
}

pub fn trust(summary: &Summary) -> Section {
    let (labels, missed) = (&summary.totals.labels, summary.calibration.greens_missed);
    let greens = match missed.of {
        0 => "There has been no green to check.".to_owned(),
        greens => format!(
            "{} of {} were later marked missed: {}. Misses that you never marked are not in this.",
            missed.count,
            count(greens, "green"),
            with_interval(missed),
        ),
    };
    let labels = match labels.is_empty() {
        true => {
            "Too few labels: there are none yet. `jev-lens feedback` lists what to label.".into()
        }
        false => format!("Your labels: {}. Ranges are 95% intervals.", counts(labels)),
    };
    section("How far to trust a green", vec![greens, labels], None)
}

/// Those lanes that have anything to show.
pub fn lanes(totals: &Totals) -> Vec<Section> {
    let checks = [("Gate", &totals.gate), ("Stop check", &totals.stop)].into_iter();
    let checks: Vec<String> = checks
        .filter(|(_, decisions)| !decisions.is_empty())
        .map(|(name, decisions)| format!("{name}: {}.", counts(decisions)))
        .collect();
    let sections = [
        (!totals.rules.is_empty()).then(|| rules(totals)),
        (!checks.is_empty()).then(|| section("Checks", checks, None)),
        (totals.usage.spent.requests > 0).then(|| usage(totals)),
    ];
    sections.into_iter().flatten().collect()
}

fn rules(totals: &Totals) -> Section {
    let mut table = Table::new(&[
        "rule",
        "pass",
        "warn",
        "fail",
        "unavailable",
        "skipped",
        "FAILs right",
    ]);
    for (id, rule) in &totals.rules {
        let mut row = vec![id.clone()];
        row.extend(
            [
                rule.pass,
                rule.warn,
                rule.fail,
                rule.unavailable,
                rule.skipped,
            ]
            .map(number),
        );
        row.push(match rule.precision {
            Share { of: 0, .. } => "–".into(),
            Share { count, of } => format!("{count} of {of}"),
        });
        table.rows.push(row);
    }
    section("Rules", Vec::new(), Some(table))
}

fn usage(totals: &Totals) -> Section {
    let mut table = Table::new(&[
        "lane", "requests", "failed", "median", "p95", "tokens", "cost",
    ]);
    let millis = |ms: Option<u64>| ms.map_or_else(|| "–".into(), |ms| format!("{} ms", number(ms)));
    let row = |lane: &str, usage: &Usage| {
        vec![
            lane.to_owned(),
            number(usage.spent.requests),
            number(usage.failed),
            millis(usage.median_ms),
            millis(usage.p95_ms),
            number(usage.spent.input_tokens),
            match usage.spent.unpriced_tokens {
                0 => dollars(usage.spent.cost_usd),
                _ if usage.spent.cost_usd == 0.0 => "unknown".into(),
                _ => format!("over {}", dollars(usage.spent.cost_usd)),
            },
        ]
    };
    let lanes = totals.usage_by_lane.iter();
    table
        .rows
        .extend(lanes.map(|(lane, usage)| row(lane, usage)));
    table.rows.push(row("all", &totals.usage));
    section("Requests to models", Vec::new(), Some(table))
}

pub fn curve(curve: &Curve) -> Section {
    let noun = match curve.question {
        Question::Green => "verdict",
        _ => "finding",
    };
    let mut sentences = vec![
        format!(
            "Answered by {}: {}, {} labelled.",
            curve.version,
            count(curve.findings, noun),
            curve.labels
        ),
        advice(curve),
    ];
    sentences.extend(curve.weak_evidence.map(|Strips { accepted, deselected, undone }| {
        format!(
            "Weaker evidence, not counted here: {accepted} stripped, {deselected} deselected, {undone} put back."
        )
    }));
    let table = (curve.labels > 0).then(|| thresholds(curve));
    section(curve.question.title(), sentences, table)
}

fn advice(curve: &Curve) -> String {
    let Curve {
        setting, threshold, ..
    } = curve;
    match (curve.advice, curve.recommended) {
        (_, Some(value)) if curve.question.is_set_by_repository() => {
            format!("Recommended: {setting} {value}, now {threshold}. Set it in {CONFIG_PATH}.")
        }
        (_, Some(value)) => format!("Recommended: {setting} {value}, now {threshold}."),
        (Advice::Superseded, _) => {
            "Another judge answers this now, so no advice rests on it.".into()
        }
        (Advice::TooFewLabels, _) => {
            format!("No advice on {setting}: too few labels ({MIN_LABELS} are needed).")
        }
        _ => format!("No value of {setting} is clearly better than {threshold}."),
    }
}

fn thresholds(curve: &Curve) -> Table {
    let mut table = Table::new(&[curve.setting, "precision", "misses", "interruptions"]);
    let figures = |point: &Point| [point.precision, point.misses, point.interruptions];
    let mut last = None;
    for point in &curve.thresholds {
        let mark = match point.threshold {
            it if it == curve.threshold => " now",
            it if Some(it) == curve.recommended => " recommended",
            _ => "",
        };
        let repeats = last.replace(figures(point)) == Some(figures(point));
        if !repeats || !mark.is_empty() {
            let counted =
                |share: Share| format!("{} · {}", number(share.count), with_interval(share));
            table.rows.push(vec![
                format!("{:.2}{mark}", point.threshold),
                with_interval(point.precision),
                counted(point.misses),
                counted(point.interruptions),
            ]);
        }
    }
    table
}
