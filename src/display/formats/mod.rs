//! A verdict's findings for other programs: an editor's list, GitHub's log and SARIF.

pub mod github;
mod sarif;

use std::path::Path;

use crate::projections::verdict::Finding;
use crate::text;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Format {
    /// `path:line:column: severity: text [code]`, as compilers print it
    Quickfix,
    /// Workflow commands that GitHub Actions turns into annotations
    Github,
    /// SARIF 2.1.0
    Sarif,
}

impl Format {
    /// `up` leads from where the reader is to the root of the work tree.
    pub fn render(self, findings: &[Finding], up: &Path) -> String {
        match self {
            Self::Quickfix => findings.iter().map(|it| quickfix(it, up) + "\n").collect(),
            Self::Github => findings
                .iter()
                .map(|it| github::annotation(it) + "\n")
                .collect(),
            Self::Sarif => format!("{:#}\n", sarif::log(findings)),
        }
    }
}

fn quickfix(finding: &Finding, up: &Path) -> String {
    let Finding { code, text, .. } = finding;
    let place = finding.path.as_ref().map_or("jev-lens".into(), |path| {
        let line = finding.lines.map_or(1, |(first, _)| first);
        format!(
            "{}:{line}:1",
            text::one_line(&path.under(up).to_string_lossy())
        )
    });
    format!("{place}: {}: {text} [{code}]", finding.severity.name())
}
