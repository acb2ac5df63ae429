//! The table that `status` prints.

use unicode_width::UnicodeWidthStr;

use super::{BOLD, DIM, fit_end, pad, paint, style, wrap};
use crate::actions::status::Pending;
use crate::events::{Level, Time};
use crate::{platform, text};

/// With less room than this beside the columns, a headline goes below them.
const MIN_HEADLINE_WIDTH: usize = 36;
const MAX_CELL_WIDTH: usize = 32;

/// With no `width`, nothing is wrapped or shortened.
pub fn status(rows: &[Pending], width: Option<usize>) -> String {
    let fit = |cell: String| {
        fit_end(
            &text::one_line(&cell),
            width.map_or(usize::MAX, |_| MAX_CELL_WIDTH),
        )
    };
    let cells: Vec<[String; 4]> = rows.iter().map(|row| cells(row).map(fit)).collect();
    let widths: [usize; 4] =
        std::array::from_fn(|nth| cells.iter().map(|it| it[nth].width()).max().unwrap_or(0));
    let (used, width) = (
        2 + widths.iter().map(|it| it + 2).sum::<usize>(),
        width.unwrap_or(usize::MAX).max(40),
    );
    let is_beside = used + MIN_HEADLINE_WIDTH <= width;
    let indent = if is_beside { used } else { 4 };
    let mut lines = Vec::new();
    for (row, [place, branch, agent, age]) in rows.iter().zip(&cells) {
        let tone = style(row.level.into());
        let mark = match row.level {
            Level::Look => "!",
            Level::Unsure => "?",
            Level::Ok => "✓",
        };
        let mut line = format!(
            "{} {}  {}  {}",
            paint(tone.bold(), mark),
            paint(BOLD, pad(place, widths[0])),
            pad(branch, widths[1]),
            paint(
                DIM,
                format!("{}  {age:>1$}", pad(agent, widths[2]), widths[3])
            ),
        );
        let mut headline = wrap(&row.headline, width - indent)
            .into_iter()
            .map(|it| paint(tone, it));
        if is_beside {
            line += &format!("  {}", headline.next().unwrap_or_default());
        }
        lines.push(line);
        lines.extend(headline.map(|it| format!("{:indent$}{it}", "")));
    }
    if rows.iter().any(|row| !row.checked_out) {
        let hint = "To review a branch in brackets, switch to it and run `jev-lens`.";
        lines.push(format!("\n{}", paint(DIM, hint)));
    }
    lines.join("\n")
}

/// The place, the branch, the agent and the age.
pub fn cells(row: &Pending) -> [String; 4] {
    let home = platform::home().to_string_lossy().into_owned() + "/";
    let place = row
        .repo
        .strip_prefix(&home)
        .map_or(row.repo.clone(), |rest| format!("~/{rest}"));
    let branch = match row.branch.as_deref().unwrap_or("-") {
        name if row.checked_out => name.to_owned(),
        name => format!("[{name}]"),
    };
    let agent: Vec<&str> = row
        .agent
        .iter()
        .chain(&row.session)
        .map(String::as_str)
        .collect();
    [
        place,
        branch,
        agent.join(": "),
        text::ago(Time::now().since(row.at)),
    ]
}
