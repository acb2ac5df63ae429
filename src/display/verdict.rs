//! The verdict as `judge` and `show` print it.

use std::collections::BTreeSet;

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::{BOLD, CYAN, DIM, YELLOW, fit_end, pad, paint, style, wrap};
use crate::projections::Verdict;
use crate::projections::verdict::{Cause, FileRow, Reason, Tone, Which};
use crate::text::{self, count};

/// A terminal shows this many unjudged, flagged and calm files, so that the worst stay on screen.
const MAX_ROWS: [usize; 3] = [8, 20, 10];
/// A pipe gets more, but a pile must not flood a log or an agent's window either.
const MAX_PIPED_ROWS: [usize; 3] = [20, 40, 20];
const MAX_REASONS: usize = 4;

/// With less room than this beside a path, its reasons go below it.
const MIN_REASON_WIDTH: usize = 30;
const LABEL_WIDTH: usize = 11;

/// Which commands to suggest.
#[derive(Clone, Copy)]
pub enum Hints<'a> {
    Commands,
    SlashCommands,
    /// For one turn of the pending verdict.
    Turn(Which),
    /// For a one-off comparison with this revision.
    Base {
        revision: &'a str,
        is_exact: bool,
    },
}

/// With no `width`, no line is wrapped or shortened.
pub fn verdict(verdict: &Verdict, width: Option<usize>, hints: Hints<'_>) -> String {
    let mut page = Page {
        lines: Vec::new(),
        width: width.unwrap_or(usize::MAX).max(40),
    };
    page.header(verdict);
    page.files(verdict, width.map_or(MAX_PIPED_ROWS, |_| MAX_ROWS));
    page.remarks(verdict);
    page.hints(verdict, hints);
    page.lines.dedup_by(|a, b| a.is_empty() && b.is_empty());
    page.lines.join("\n").trim_end().to_owned()
}

struct Page {
    lines: Vec<String>,
    width: usize,
}

struct Columns {
    path: usize,
    size: usize,
    /// The column at which reasons start, if they fit beside the paths.
    reasons_beside: Option<usize>,
    numbered_prompts: bool,
}

impl Page {
    fn header(&mut self, verdict: &Verdict) {
        let labels = &verdict.labels;
        let mut facts = vec![labels.size.clone(), labels.judge.clone()];
        facts.extend(
            verdict
                .session
                .iter()
                .filter_map(|session| Some(text::one_line(session.name.as_ref()?).into_owned())),
        );
        let answer = &labels.answer;
        let title = format!(
            "{}  {}",
            paint(BOLD, "jev-lens"),
            paint(style(labels.tone).bold(), answer)
        );
        let facts = facts.join(" · ");
        if "jev-lens".len() + answer.width() + facts.width() + 4 <= self.width {
            self.lines.push(format!("{title}  {}", paint(DIM, facts)));
        } else {
            self.lines.push(title);
            self.lines.extend(
                wrap(&facts, self.width)
                    .into_iter()
                    .map(|line| paint(DIM, line)),
            );
        }
        self.lines.push(String::new());
    }

    fn files(&mut self, verdict: &Verdict, limits: [usize; 3]) {
        let class = |file: &FileRow| {
            if file.is_unjudged() {
                0
            } else if file.flagged {
                1
            } else {
                2
            }
        };
        let classes = verdict.files.chunk_by(|a, b| class(a) == class(b));
        let classes: Vec<_> = classes
            .map(|files| files.split_at(files.len().min(limits[class(&files[0])])))
            .collect();
        let shown = || classes.iter().flat_map(|(shown, _)| *shown);
        let size_width = shown()
            .map(|file| size(file.added, file.removed).len())
            .max()
            .unwrap_or(0);
        let fixed = "! 0.00  ".len() + size_width + 4;
        let longest = shown()
            .map(|file| file.path.as_str().width())
            .max()
            .unwrap_or(0);
        let columns = Columns {
            path: longest.min(self.width - fixed + 2),
            size: size_width,
            reasons_beside: (fixed + longest + MIN_REASON_WIDTH <= self.width)
                .then_some(fixed + longest),
            numbered_prompts: prompts_used(verdict).len() > 1,
        };
        for (shown, hidden) in classes {
            shown.iter().for_each(|file| self.file(file, &columns));
            if let Some(next) = hidden.first() {
                let what = ["not judged", "flagged", "not flagged"][class(next)];
                let line = format!(
                    "and {} {what}; `jev-lens review` lists all",
                    count(hidden.len(), "more file")
                );
                self.lines.push(format!(
                    "        {}",
                    paint(if next.flagged { YELLOW } else { DIM }, line)
                ));
            }
        }
        self.lines.push(String::new());
    }

    fn file(&mut self, file: &FileRow, columns: &Columns) {
        let mark = match file.labels.tone {
            Tone::Unjudged => "?",
            Tone::Look => "!",
            _ => " ",
        };
        let path = pad(&fit_end(file.path.as_str(), columns.path), columns.path);
        let size_is_known = !file.is_unjudged() || file.added + file.removed > 0;
        let size = if size_is_known {
            size(file.added, file.removed)
        } else {
            String::new()
        };
        let row = format!(
            "{}  {}  {}",
            paint(
                style(file.labels.tone),
                format!("{mark} {:>4}", file.labels.score)
            ),
            paint(if file.flagged { BOLD } else { Style::new() }, path),
            paint(DIM, format!("{size:>0$}", columns.size)),
        );
        let indent = columns.reasons_beside.unwrap_or("! 0.00    ".len());
        let room = self.width - indent;
        let mut reasons = explanation(file, columns.numbered_prompts)
            .into_iter()
            .flat_map(|(style, text)| {
                wrap(&text, room)
                    .into_iter()
                    .map(move |line| paint(style, line))
            });
        self.lines
            .push(match columns.reasons_beside.and_then(|_| reasons.next()) {
                Some(first) => format!("{row}  {first}"),
                None => row,
            });
        self.lines
            .extend(reasons.map(|line| format!("{:indent$}{line}", "")));
    }

    fn remarks(&mut self, verdict: &Verdict) {
        for remarks in verdict.labels.remarks.chunk_by(|a, b| a.topic == b.topic) {
            let entries = remarks.iter().map(|it| (style(it.tone), it.text.clone()));
            self.section(&remarks[0].topic.to_string(), entries);
        }

        let used = prompts_used(verdict);
        let room = (self.width - LABEL_WIDTH - 4).min(100);
        let prompt = |&index: &usize| {
            let text = verdict.prompts.get(index).filter(|text| !text.is_empty())?;
            let number = if used.len() > 1 {
                format!("{}. ", index + 1)
            } else {
                String::new()
            };
            Some((
                DIM,
                format!("{number}{}", text::shorten(&text::one_line(text), room)),
            ))
        };
        self.section("prompt", used.iter().filter_map(prompt));

        self.lines.push(String::new());
    }

    fn hints(&mut self, verdict: &Verdict, hints: Hints<'_>) {
        let strip = format!("remove {}", count(verdict.debris.len(), "debris item"));
        let has_debris = !verdict.debris.is_empty();
        let needs_reading = !verdict.is_green() && verdict.summary.files > 0;
        let mut next: Vec<(String, &str)> = Vec::new();
        let mut suggest = |wanted: bool, command: &str, what| {
            next.extend(wanted.then(|| (command.to_owned(), what)))
        };
        match hints {
            Hints::Base { revision, is_exact } => {
                let exact = if is_exact { " --exact" } else { "" };
                let base = format!("--base {}{exact}", text::one_line(revision));
                suggest(
                    needs_reading,
                    &format!("jev-lens review {base}"),
                    "read the diffs, worst first",
                );
                suggest(
                    has_debris,
                    &format!("jev-lens strip {base}"),
                    strip.as_str(),
                );
            }
            Hints::SlashCommands => {
                suggest(true, "/jev-lens:reviewed [FILE]", "accept what is shown")
            }
            Hints::Turn(which) => {
                let turn = match which {
                    Which::Last => "--turn last".to_owned(),
                    Which::Prompt(index) => format!("--turn {}", index + 1),
                };
                suggest(
                    needs_reading,
                    &format!("jev-lens review {turn}"),
                    "read its diffs",
                );
                suggest(
                    true,
                    &format!("jev-lens reviewed {turn}"),
                    "accept what is shown",
                );
                suggest(true, &format!("jev-lens revert {turn}"), "take it back out");
            }
            Hints::Commands => {
                suggest(
                    verdict.stale
                        || verdict.judge.failed
                        || verdict.blockers.iter().any(|it| it.code == Cause::FlagKept),
                    "jev-lens",
                    "judge again",
                );
                suggest(
                    needs_reading,
                    "jev-lens review",
                    "read the diffs, worst first",
                );
                suggest(has_debris, "jev-lens strip", &strip);
                suggest(true, "jev-lens reviewed", "accept what is shown");
            }
        }
        let width = next
            .iter()
            .map(|(command, _)| command.width())
            .max()
            .unwrap_or(0);
        for (nth, (command, what)) in next.iter().enumerate() {
            let label = paint(DIM, pad(if nth == 0 { "next" } else { "" }, LABEL_WIDTH));
            self.lines.push(format!(
                "{label}{}  {}",
                paint(CYAN, pad(command, width)),
                paint(DIM, what)
            ));
        }
    }

    fn section(&mut self, mut label: &str, entries: impl IntoIterator<Item = (Style, String)>) {
        for (style, entry) in entries {
            for line in wrap(&text::one_line(&entry), self.width - LABEL_WIDTH) {
                self.lines.push(format!(
                    "{}{}",
                    paint(DIM, pad(label, LABEL_WIDTH)),
                    paint(style, line)
                ));
                label = "";
            }
        }
    }
}

fn size(added: usize, removed: usize) -> String {
    format!("+{added} -{removed}")
}

fn prompts_used(verdict: &Verdict) -> BTreeSet<usize> {
    verdict
        .files
        .iter()
        .filter_map(|file| file.prompt_index)
        .collect()
}

/// Why the file ranks where it does, most telling first.
fn explanation(file: &FileRow, numbered_prompts: bool) -> Vec<(Style, String)> {
    let style = if file.flagged { Style::new() } else { DIM };
    let labels = &file.labels;
    let prompt = file
        .prompt_index
        .filter(|_| numbered_prompts)
        .map(|index| format!("prompt {}", index + 1));
    // The place of a reason is a link already.
    let is_placed = file
        .reasons
        .iter()
        .take(MAX_REASONS)
        .any(|it| it.line.is_some());
    let places = if is_placed {
        labels.places.clone()
    } else {
        file.places_by_path()
    };
    let reason = |it: &Reason| match it.line {
        Some(line) => format!("{}:{line}: {}", file.path, it.text),
        None => it.text.clone(),
    };
    let first = [&labels.kind]
        .into_iter()
        .chain(&places)
        .chain(&labels.asides)
        .chain(&prompt);
    let mut lines = vec![first.cloned().collect::<Vec<_>>().join(" · ")];
    lines.extend(file.reasons.iter().take(MAX_REASONS).map(reason));
    if file.reasons.len() > MAX_REASONS {
        lines.push(format!(
            "and {}",
            count(file.reasons.len() - MAX_REASONS, "more reason")
        ));
    }
    let debris = labels.debris.clone().map(|debris| (YELLOW, debris));
    lines
        .into_iter()
        .map(|line| (style, line))
        .chain(debris)
        .collect()
}
