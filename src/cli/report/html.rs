//! The report as one page that loads nothing and runs no script.

use super::charts;
use super::sections::{self, Section, number, percent};
use super::table::Table;
use crate::insights::calibration::Curve;
use crate::insights::summary::Summary;
use crate::text;

const STYLE: &str = include_str!("style.css");

pub fn page(summary: &Summary) -> String {
    let warnings = sections::warnings(summary);
    let mut body = vec![wrap_each(&warnings, "<p class=\"warning\">", "</p>")];
    if summary.coverage.events == 0 {
        body.push(format!("<p>{}</p>", sections::EMPTY));
    } else {
        let totals = &summary.totals;
        body.push(tiles(summary));
        body.push(section(&sections::verdicts(totals), &charts::days(totals)));
        body.push(section(&sections::trust(summary), ""));
        body.extend(summary.calibration.questions.iter().map(curve));
        body.extend(sections::lanes(totals).iter().map(|it| section(it, "")));
    }
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>jev-lens report</title>
<style>
{STYLE}</style>
</head>
<body>
<header><h1>jev-lens report</h1><p>{}</p></header>
<main>
{}
</main>
<footer>This page holds no prompt, path or code.</footer>
</body>
</html>
"#,
        escape(&sections::period(summary)),
        body.join("\n"),
    )
}

fn escape(plain: &str) -> String {
    text::one_line(plain)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

fn wrap_each(texts: &[String], open: &str, close: &str) -> String {
    let wrapped = texts.iter().map(|it| [open, &escape(it), close].concat());
    wrapped.collect()
}

fn tiles(summary: &Summary) -> String {
    let (totals, missed) = (&summary.totals, summary.calibration.greens_missed);
    let tiles = [
        (number(totals.verdicts), "verdicts"),
        (percent(totals.levels.ok, totals.verdicts), "were green"),
        (percent(missed.count, missed.of), "of greens marked missed"),
        (number(totals.lines.no_look), "lines needed no look"),
        (
            sections::dollars(totals.usage.spent.cost_usd),
            "estimated cost",
        ),
    ];
    let tiles = tiles.map(|(value, name)| format!("<li><b>{value}</b> {name}</li>"));
    format!("<ul class=\"tiles\">{}</ul>", tiles.concat())
}

fn section(section: &Section, extra: &str) -> String {
    format!(
        "<section><h2>{}</h2>{}{}{extra}</section>",
        escape(&section.title),
        wrap_each(&section.sentences, "<p>", "</p>"),
        section.table.as_ref().map(table).unwrap_or_default(),
    )
}

fn curve(curve: &Curve) -> String {
    let mut words = sections::curve(curve);
    let figures = words.table.take().map(|thresholds| {
        format!(
            "<div class=\"pair\">{}{}</div><details><summary>Every threshold</summary>{}</details>",
            charts::reliability(curve),
            charts::trade_off(curve),
            table(&thresholds),
        )
    });
    section(&words, &figures.unwrap_or_default())
}

fn table(table: &Table) -> String {
    let rows = table.rows.iter();
    let rows = rows.map(|row| format!("<tr>{}</tr>\n", wrap_each(row, "<td>", "</td>")));
    format!(
        "<div class=\"wide\"><table><thead><tr>{}</tr></thead><tbody>{}</tbody></table></div>",
        wrap_each(&table.head, "<th>", "</th>"),
        rows.collect::<String>(),
    )
}
