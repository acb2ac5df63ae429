//! A file's page: its diff, with each finding and note under the line that it is about.

use std::collections::HashMap;

use ratatui::style::Style;

use super::code::{Layout, is_due};
use super::content::{self, note_row};
use super::paint;
use super::picks::Picks;
use super::row::{Role, Row};
use super::theme::{DEBRIS, MUTED};
use crate::actions::notes::Note;
use crate::events::Status;
use crate::projections::Verdict;
use crate::projections::verdict::{FileRow, RULE, SIZE};
use crate::text;

/// How much of a prompt stands above a diff. The overview has all of it.
const PROMPT_CHARS: usize = 160;

/// Makes a row from its lead and the code that stands above it.
type Draw<'a> = Box<dyn Fn(String, &str) -> Row + 'a>;

/// What is said of a line, or with no line of the whole file.
struct Remark<'a> {
    line: Option<u32>,
    row: Draw<'a>,
    is_note: bool,
}

pub struct Sources<'a> {
    pub verdict: &'a Verdict,
    pub picks: &'a Picks,
    /// Each with its lines in the file as it was judged.
    pub notes: Vec<(&'a Note, (u32, u32))>,
}

/// For a file that has no diff.
pub fn without_diff(sources: &Sources<'_>, file: &FileRow, header: &str, why: &str) -> Vec<Row> {
    let mut rows = preface(sources.verdict, file, header);
    rows.extend(remarks(sources, file).iter().map(unplaced));
    rows.extend([Row::default(), Row::words("", why, MUTED)]);
    rows
}

pub fn with_diff(sources: &Sources<'_>, mut layout: Layout<'_>) -> Vec<Row> {
    let (file, change) = (layout.file, layout.change);
    let remarks = remarks(sources, file);
    let noted = sources
        .notes
        .iter()
        .flat_map(|(_, (first, last))| *first..=*last);
    let wanted = remarks.iter().filter_map(|it| it.line).chain(noted);
    layout.opened.extend(wanted.map(|line| line as usize - 1));
    let mut code = layout.rows();

    let mut debris = HashMap::new();
    for (index, item) in sources
        .verdict
        .debris
        .iter()
        .enumerate()
        .filter(|(_, it)| it.file == file.path)
    {
        debris.extend((item.line..=item.end_line).map(|line| (line as usize - 1, index)));
    }
    // A removed line has the number of the line after it, and is the one that a finding is about.
    let mut anchors: HashMap<u32, [Option<usize>; 2]> = remarks
        .iter()
        .filter_map(|it| Some((it.line?, [None; 2])))
        .collect();
    for (index, row) in code.iter_mut().enumerate() {
        let Some(own) = row.code() else { continue };
        row.debris = own.new.and_then(|line| debris.get(&line).copied());
        row.is_struck = row
            .debris
            .is_some_and(|it| sources.picks.has(sources.verdict, it));
        if let Some([of_findings, of_notes]) = row.line.and_then(|line| anchors.get_mut(&line)) {
            *of_findings = if own.block.is_some() {
                Some(index)
            } else {
                of_findings.or(Some(index))
            };
            *of_notes = Some(index);
        }
    }
    let heads = code
        .iter()
        .enumerate()
        .filter(|(_, row)| row.role == Role::Head { is_open: false });
    let closed =
        Vec::from_iter(heads.filter_map(|(index, row)| Some((index, &file.hunks[row.hunk?]))));

    let mut rows = preface(sources.verdict, file, &change.header);
    let mut placed: HashMap<usize, Vec<Row>> = HashMap::new();
    let lead = format!("{:1$} ╰─ ", "", paint::digits(change));
    for remark in &remarks {
        let anchor = remark
            .line
            .and_then(|line| anchors[&line][usize::from(remark.is_note)]);
        let head = closed
            .iter()
            .find(|(_, hunk)| remark.line.is_some_and(|line| hunk.has_line(line)));
        match (anchor, head) {
            (None, Some((_, hunk))) if !remark.is_note && !is_due(hunk, layout.turn) => {}
            (Some(at), _) | (None, Some(&(at, _))) => {
                let above = code[at].code().and_then(|it| {
                    (it.new.map(|new| change.new.line(new)))
                        .or(it.old.map(|old| change.old.line(old)))
                });
                let row = (remark.row)(lead.clone(), above.unwrap_or_default());
                placed.entry(at).or_default().push(Row {
                    hunk: code[at].hunk,
                    line: remark.line,
                    ..row
                });
            }
            (None, None) => rows.push(unplaced(remark)),
        }
    }
    rows.extend((!rows.is_empty()).then(Row::default));
    for (index, row) in code.into_iter().enumerate() {
        rows.push(row);
        rows.extend(placed.remove(&index).into_iter().flatten());
    }
    rows
}

fn unplaced(remark: &Remark<'_>) -> Row {
    let line = remark.line.map(|line| format!("line {line}: "));
    (remark.row)(format!("● {}", line.unwrap_or_default()), "")
}

fn remarks<'a>(sources: &'a Sources<'_>, file: &'a FileRow) -> Vec<Remark<'a>> {
    let Sources {
        verdict,
        picks,
        notes,
    } = sources;
    let style = if file.flagged {
        Style::new().yellow().bold()
    } else {
        Style::new().yellow()
    };
    let warning = |line: Option<u32>, words: String| Remark {
        line: line.filter(|&line| line > 0 && file.status != Status::Deleted),
        is_note: false,
        row: Box::new(move |lead, above| {
            // A reason need not quote the line that is right above it.
            let own = words.strip_suffix(&format!(": `{}`", above.trim()));
            Row::words(lead, own.unwrap_or(&words), style).with(Role::Finding)
        }),
    };
    let reasons = file.warnings().filter(|reason| reason.code != RULE);
    let mut remarks = Vec::from_iter(reasons.map(|it| warning(it.line, it.text.clone())));
    let unverified = verdict.unverified.iter().filter(|it| it.file == file.path);
    remarks
        .extend(unverified.map(|it| warning(Some(it.line), format!("unverified: {}", it.summary))));
    let debris = verdict
        .debris
        .iter()
        .enumerate()
        .filter(|(_, it)| it.file == file.path);
    remarks.extend(debris.map(|(index, item)| Remark {
        line: Some(item.end_line),
        is_note: false,
        row: Box::new(move |lead, _| Row {
            debris: Some(index),
            ..Row::words(lead + picks.mark(verdict, index), &item.label, DEBRIS).with(Role::Finding)
        }),
    }));
    remarks.extend(notes.iter().map(|&(note, (first, last))| Remark {
        line: Some(last),
        is_note: true,
        row: Box::new(move |lead, _| {
            let lines = (first < last).then(|| format!("lines {first}-{last}"));
            note_row(lead, note, lines)
        }),
    }));
    remarks
}

/// What stands above a file's diff.
fn preface(verdict: &Verdict, file: &FileRow, header: &str) -> Vec<Row> {
    let mut prompts = Vec::from_iter(
        file.hunks
            .iter()
            .filter_map(|it| it.prompt_index)
            .chain(file.prompt_index),
    );
    prompts.sort_unstable();
    prompts.dedup();
    let prompt = |index: usize| {
        let words = text::shorten(verdict.prompts.get(index)?, PROMPT_CHARS);
        Some(Row::words(format!("prompt {}  ", index + 1), words, MUTED))
    };
    let mut rows = Vec::from_iter(prompts.into_iter().filter_map(prompt));
    let declared = file.reasons.iter().filter(|reason| reason.code == SIZE);
    rows.extend(declared.map(|reason| Row::words("", &reason.text, MUTED)));
    // The list already says that a file is new or deleted.
    let notable = header
        .lines()
        .filter(|line| !line.ends_with("file mode 100644"));
    rows.extend(notable.map(|line| Row::words("", line, Style::new())));
    let broken = verdict
        .rules
        .iter()
        .filter(|rule| rule.failed() && rule.paths.contains(&file.path));
    rows.extend(broken.flat_map(|rule| content::rule_rows(verdict, rule)));
    rows
}
