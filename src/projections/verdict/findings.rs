//! A verdict as a flat list, for tools that take one message a place.

use serde::{Deserialize, Serialize};

use super::{Cause, FileRow, SIZE, Tone, Verdict};
use crate::events::Location;
use crate::repo_path::RepoPath;

/// These say again what a file's or a rule's own finding does, or only how far to trust the rest.
const TOLD_ELSEWHERE: [Cause; 5] = [
    Cause::FileFlagged,
    Cause::FileUnjudged,
    Cause::RuleFailed,
    Cause::Unverified,
    Cause::LocalJudge,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
    Note,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// Absent for what concerns the change as a whole.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<RepoPath>,
    /// The first and the last.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lines: Option<(u32, u32)>,
    pub severity: Severity,
    pub code: String,
    /// One line that is safe to print.
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub other: Option<Location>,
}

/// What concerns the whole change, then each file's in the verdict's order, then the debris.
pub(super) fn of(verdict: &Verdict) -> Vec<Finding> {
    let blockers = verdict
        .blockers
        .iter()
        .filter(|it| !TOLD_ELSEWHERE.contains(&it.code));
    let mut findings = Vec::from_iter(
        blockers.map(|it| Finding::new(None, Tone::from(it.level).into(), it.code, &it.text)),
    );
    let remarks = verdict.labels.remarks.iter().filter(|it| it.path.is_some());
    findings.extend(remarks.map(|it| {
        let place = it
            .path
            .as_ref()
            .zip(it.line)
            .map(|(path, line)| format!("{path}:{line} "));
        let text = place
            .and_then(|place| it.text.strip_prefix(&place))
            .unwrap_or(&it.text);
        let text = format!("{}: {text}", it.topic);
        Finding::new(it.path.as_ref(), it.tone.into(), it.topic, &text).at(it.line)
    }));
    findings.extend(verdict.files.iter().flat_map(of_file));
    findings.extend(verdict.debris.iter().map(|it| Finding {
        lines: Some((it.line, it.end_line)),
        ..Finding::new(Some(&it.file), Severity::Note, "debris", &it.label)
    }));
    findings
}

fn of_file(file: &FileRow) -> Vec<Finding> {
    let severity = if file.flagged {
        Severity::Warning
    } else {
        Severity::Note
    };
    let path = Some(&file.path);
    let reasons = file.warnings();
    let mut findings = Vec::from_iter(reasons.map(|it| Finding {
        other: it.other.clone(),
        ..Finding::new(path, severity, &it.code, &it.text).at(it.line)
    }));
    // Jev flags a hunk and gives no sentence.
    let is_explained = |first: u32, last: u32| {
        file.reasons.iter().any(|it| {
            it.line
                .map_or(it.code != SIZE, |line| (first..=last).contains(&line))
        })
    };
    let unexplained = file
        .hunks
        .iter()
        .filter(|it| it.flagged && !is_explained(it.line, it.end_line));
    findings.extend(unexplained.map(|hunk| Finding {
        lines: Some((hunk.line, hunk.end_line)),
        ..Finding::new(
            path,
            severity,
            "flagged",
            &format!("{} at {hunk}", file.labels.kind),
        )
    }));
    if file.flagged && findings.is_empty() {
        findings.push(Finding::new(path, severity, "flagged", &file.labels.kind));
    }
    findings
}

impl Finding {
    fn new(path: Option<&RepoPath>, severity: Severity, code: impl ToString, text: &str) -> Self {
        Self {
            path: path.cloned(),
            lines: None,
            severity,
            code: code.to_string(),
            text: text.into(),
            other: None,
        }
    }

    fn at(self, line: Option<u32>) -> Self {
        let lines = line.zip(line);
        Self { lines, ..self }
    }
}

impl From<Tone> for Severity {
    fn from(tone: Tone) -> Self {
        match tone {
            Tone::Look => Self::Error,
            Tone::Unsure | Tone::Unjudged => Self::Warning,
            Tone::Ok | Tone::Plain | Tone::Muted => Self::Note,
        }
    }
}

impl Severity {
    /// As compilers and SARIF have it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}
