//! What the reviewer said of some files, in full.

use super::{BOLD, DIM, YELLOW, paint, wrap};
use crate::events::reviewer::Consulted;
use crate::projections::verdict::{DOUBT, FileRow, UNJUDGED};
use crate::text::{count, one_line};

pub fn explanation(
    files: &[&FileRow],
    reviewer: Option<&Consulted>,
    width: Option<usize>,
) -> String {
    let Some(reviewer) = reviewer.filter(|_| !files.is_empty()) else {
        return "Nothing is pending.".into();
    };
    let room = width.map_or(usize::MAX, |width| width.max(40) - 2);
    let indented = |words: &str| {
        wrap(words, room)
            .into_iter()
            .map(|line| format!("  {line}"))
    };
    let (mut lines, mut findings) = (Vec::new(), 0);
    for file in files {
        let path = one_line(file.path.as_str());
        for finding in file.findings() {
            let line = finding.line.map(|line| format!(":{line}"));
            lines.push(paint(BOLD, format!("{path}{}", line.unwrap_or_default())));
            lines.extend(
                finding
                    .quote
                    .iter()
                    .flat_map(|it| indented(it))
                    .map(|it| paint(DIM, it)),
            );
            lines.extend(indented(&finding.text).chain([String::new()]));
            findings += 1;
        }
        let gaps = file
            .reasons
            .iter()
            .filter(|it| [DOUBT, UNJUDGED].contains(&it.code.as_str()));
        lines.extend(gaps.flat_map(|gap| {
            [
                paint(YELLOW, format!("{path}: {}", gap.text)),
                String::new(),
            ]
        }));
    }
    let model = one_line(&reviewer.model);
    lines.push(match (&reviewer.error, findings) {
        (Some(why), _) => paint(YELLOW, format!("Not all was read: {}", one_line(why))),
        (None, 0) => format!("No finding from {model}."),
        (None, _) => paint(
            DIM,
            format!(
                "{} from {model}. `jev-lens send` tells the agent.",
                count(findings, "finding")
            ),
        ),
    });
    lines.join("\n")
}
