//! The report for a terminal.

use super::sections::{self, Section, number, percent};
use crate::cli::context::terminal_width;
use crate::display::{BOLD, CYAN, DIM, YELLOW, paint, style, wrap};
use crate::insights::summary::{Summary, Totals};
use crate::text;

const BAR_COLUMNS: usize = 30;
const DAYS: i64 = 30;
const HEIGHTS: [char; 9] = ['·', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

pub fn report(summary: &Summary) -> String {
    let mut blocks = Vec::new();
    if summary.coverage.events == 0 {
        blocks.push(sections::EMPTY.to_owned());
    } else {
        let totals = &summary.totals;
        blocks.push(paint(DIM, sections::period(summary)));
        blocks.push(section(&sections::verdicts(totals)));
        blocks.extend((totals.verdicts > 0).then(|| charts(totals)));
        blocks.push(section(&sections::trust(summary)));
        blocks.extend(sections::lanes(totals).iter().map(section));
        let hint = "`jev-lens replay --calibrate` weighs other thresholds; --html FILE draws them.";
        blocks.push(paint(DIM, hint));
    }
    blocks.extend(warnings(summary));
    blocks.join("\n\n")
}

pub fn section(section: &Section) -> String {
    let mut lines = vec![paint(BOLD, &section.title)];
    let sentences = section.sentences.iter().flat_map(|it| wrapped(it));
    lines.extend(sentences.map(|line| format!("  {line}")));
    lines.extend(section.table.iter().map(|table| table.text()));
    lines.join("\n")
}

pub fn warnings(summary: &Summary) -> Vec<String> {
    let warnings = sections::warnings(summary).into_iter();
    warnings
        .map(|warning| paint(YELLOW, wrapped(&warning).join("\n")))
        .collect()
}

fn wrapped(sentence: &str) -> Vec<String> {
    let width = terminal_width().map_or(usize::MAX, |columns| columns.saturating_sub(2));
    wrap(&text::one_line(sentence), width)
}

fn charts(totals: &Totals) -> String {
    let mut lines = Vec::new();
    for (level, n) in totals.levels.each() {
        let filled = (n * BAR_COLUMNS).div_ceil(totals.verdicts);
        lines.push(format!(
            "  {:<7} {}{} {:>4}  {}",
            level.name(),
            paint(style(level.into()), "█".repeat(filled)),
            paint(DIM, "·".repeat(BAR_COLUMNS - filled)),
            percent(n, totals.verdicts),
            number(n),
        ));
    }
    let days = totals.last_days(DAYS);
    let daily = || days.iter().map(|(_, levels)| levels.total());
    let most = daily().max().unwrap_or_default().max(1);
    let height = |n: usize| HEIGHTS[(n * (HEIGHTS.len() - 1)).div_ceil(most)];
    let spark: String = daily().map(height).collect();
    lines.push(format!(
        "  by day  {} {DAYS} days, at most {most} a day",
        paint(CYAN, spark)
    ));
    lines.join("\n")
}
