//! The pages that are no file's: the overview, a rule, and what a command is about to change.

use ratatui::style::{Color, Style};
use ratatui::text::Span;

use super::picks::Picks;
use super::row::{Role, Row};
use super::theme::{self, DEBRIS, MUTED, NOTE};
use crate::actions::notes::{self, Note};
use crate::change::diff::TextDiff;
use crate::projections::Verdict;
use crate::projections::rules::RuleRow;
use crate::projections::verdict::{Remark, Tone, Topic};
use crate::repo_path::RepoPath;

fn remark_row(remark: &Remark) -> Row {
    match remark.tone {
        Tone::Look => Row::words("✗ ", &remark.text, theme::style(remark.tone)),
        Tone::Unsure | Tone::Unjudged => Row::words("! ", &remark.text, theme::style(remark.tone)),
        _ => labelled(&remark.topic.to_string(), &remark.text),
    }
}

pub fn rule_rows<'a>(verdict: &'a Verdict, rule: &'a RuleRow) -> impl Iterator<Item = Row> + 'a {
    let remarks = verdict.labels.remarks.iter();
    remarks
        .filter(|remark| remark.rule.is_some() && remark.rule == rule.id)
        .map(remark_row)
}

fn labelled(label: &str, text: impl Into<String>) -> Row {
    Row::spans(
        Span::styled(format!("{label:<11}"), MUTED),
        vec![Span::raw(text.into())],
    )
}

pub fn note_row(lead: String, note: &Note, place: Option<String>) -> Row {
    let about = Vec::from_iter(place.into_iter().chain([note.label.to_owned()])).join(" · ");
    let text = vec![
        Span::styled(notes::on_one_line(&note.text), NOTE),
        Span::styled(format!("  {about}"), MUTED),
    ];
    Row::spans(Span::styled(lead + "✎ ", NOTE), text).with(Role::Note(note.number))
}

pub fn notes(notes: &[Note]) -> Vec<Row> {
    let title = (!notes.is_empty()).then(|| [Row::default(), labelled("your notes", "")]);
    let rows = notes
        .iter()
        .map(|note| note_row(String::new(), note, Some(note.place.to_string())));
    title.into_iter().flatten().chain(rows).collect()
}

/// What concerns the change as a whole.
pub fn overview(verdict: &Verdict, picks: &Picks, own_notes: &[Note]) -> Vec<Row> {
    // There is room here to name every skipped file.
    let remarks = verdict
        .labels
        .remarks
        .iter()
        .filter(|remark| remark.topic != Topic::Skipped);
    let mut rows: Vec<Row> = remarks.map(remark_row).collect();
    let skipped = verdict.summary.skipped.iter();
    rows.extend(skipped.map(|path| labelled("skipped", path.as_str())));
    rows.extend((!rows.is_empty()).then(Row::default));
    rows.push(labelled("judge", &verdict.labels.judge));
    for (index, prompt) in verdict.prompts.iter().enumerate() {
        rows.push(labelled(&format!("prompt {}", index + 1), prompt));
    }
    rows.extend(notes(own_notes));
    if !verdict.debris.is_empty() {
        rows.extend([Row::default(), labelled("debris", "")]);
    }
    for (index, item) in verdict.debris.iter().enumerate() {
        let (debris, place) = (Some(index), format!("{}:{}", item.file, item.line));
        let head = Row::words(picks.mark(verdict, index), place, DEBRIS).with(Role::Finding);
        let style = if picks.has(verdict, index) {
            Style::new().crossed_out()
        } else {
            Style::new()
        };
        let quote = |line: &String| {
            Row::spans(
                "    ".into(),
                vec![Span::styled(line.trim().to_owned(), style)],
            )
        };
        let own = [head].into_iter().chain(item.lines.iter().map(quote));
        rows.extend(own.map(|row| Row { debris, ..row }));
    }
    rows
}

pub fn rule(verdict: &Verdict, rule: &RuleRow) -> Vec<Row> {
    let mut rows: Vec<Row> = rule_rows(verdict, rule).collect();
    rows.push(Row::default());
    rows.extend(rule.paths.iter().map(|path| labelled("in", path.as_str())));
    rows
}

/// What is about to happen to a file, numbered as it is now.
pub fn edit(path: &RepoPath, fate: Option<String>, diff: Option<&TextDiff>) -> Vec<Row> {
    let fate = fate.map(|fate| Span::styled(format!("  {fate}"), Color::Yellow));
    let title = [Span::styled(path.to_string(), Style::new().bold())]
        .into_iter()
        .chain(fate);
    let mut rows = vec![Row::spans(Span::default(), title.collect())];
    for (index, section) in diff.iter().flat_map(|it| it.sections()).enumerate() {
        rows.extend((index > 0).then(|| Row::words("    ⋮", "", MUTED)));
        rows.extend(section.iter().map(|line| {
            let (number, style) = match line.sign {
                '+' => (String::new(), Style::new().green()),
                '-' => (line.old_line.to_string(), Style::new().red()),
                _ => (line.old_line.to_string(), MUTED),
            };
            Row::words(
                format!("{number:>5} {} ", line.sign),
                line.text.trim_end_matches('\r'),
                style,
            )
        }));
    }
    rows
}
