//! Records the person's word on a finding.

use std::path::Path;

use anyhow::{Context, Result, bail};
use serde::Serialize;

use crate::events::feedback::{Feedback, Label, Subject};
use crate::events::{Batch, Time};
use crate::insights::Coverage;
use crate::insights::findings::{Finding, Findings};
use crate::repo_path::RepoPath;
use crate::store::Store;
use crate::{platform, text};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Right,
    Wrong,
    Missed,
}

#[derive(Serialize)]
pub struct Labelled {
    subject: Subject,
    label: Label,
    /// It had another label, or none.
    recorded: bool,
    pub message: String,
}

pub fn findings(store: &Store) -> Result<(Findings, Coverage)> {
    let (mut findings, mut coverage) = (Findings::default(), Coverage::default());
    coverage.read(&store.dir, Time(0), |record| findings.apply(&record))?;
    Ok((findings, coverage))
}

pub fn label(
    store: &Store,
    findings: &Findings,
    finding: &Finding,
    answer: Answer,
) -> Result<Labelled> {
    let (subject, name) = (finding.subject.clone(), finding.name());
    let label = match (answer, finding.raised) {
        (Answer::Right, true) => Label::Right,
        (Answer::Wrong, true) => Label::Wrong,
        (Answer::Missed, true) => bail!("{name} was raised, not passed; answer right or wrong"),
        (Answer::Right, false) => Label::Fine,
        (Answer::Wrong | Answer::Missed, false) => Label::Missed,
    };
    let recorded = findings.label(&subject) != Some(label);
    if recorded {
        let subject = subject.clone();
        store.append(&Batch::of(Feedback { subject, label }))?;
    }
    let message = format!("noted as {}: {name}", label.name());
    Ok(Labelled {
        subject,
        label,
        recorded,
        message,
    })
}

/// `name` is a path from `cwd`, or one as a verdict prints it.
pub fn of_file<'a>(
    findings: &'a Findings,
    root: &Path,
    cwd: &Path,
    name: &Path,
    line: Option<u32>,
) -> Result<&'a Finding> {
    let found = findings.newest_first();
    let newest_file = |is_meant: &dyn Fn(&RepoPath) -> bool| {
        found.iter().find_map(|&finding| match &finding.subject {
            Subject::File { path, blob } if is_meant(path) => Some((finding, path, blob)),
            _ => None,
        })
    };
    let typed = platform::real_location(&cwd.join(name));
    let (file, path, blob) = newest_file(&|path| path.under(root) == typed)
        .or_else(|| newest_file(&|path| Path::new(path.as_str()) == name))
        .with_context(|| {
            let name = text::one_line(&name.to_string_lossy()).into_owned();
            format!("no verdict has held `{name}`; `jev-lens show` lists the pending files")
        })?;
    let Some(line) = line else {
        return Ok(file);
    };
    let debris = Subject::Debris {
        path: path.clone(),
        blob: blob.clone(),
        line,
    };
    let is_on_line = |finding: &&&Finding| {
        let is_here = matches!(&finding.subject, Subject::Finding { path: own, .. } if own == path);
        is_here && finding.line == Some(line) && findings.is_latest(&finding.subject)
    };
    let item = found.iter().find(is_on_line);
    let item = item.or_else(|| found.iter().find(|finding| finding.subject == debris));
    item.copied().with_context(|| {
        format!(
            "no finding or debris is at {path}:{line}; leave out --line to label the whole file"
        )
    })
}

pub fn of_rule<'a>(findings: &'a Findings, id: &str, answer: Answer) -> Result<&'a Finding> {
    let is_this_rule = |finding: &&Finding| matches!(&finding.subject, Subject::Rule { id: known, .. } if known.eq_ignore_ascii_case(id));
    let mut found = findings.newest_first().into_iter().filter(is_this_rule);
    let newest = found.clone().next().with_context(|| {
        let id = text::one_line(id);
        format!("no rule `{id}` has been judged here; `jev-lens report` lists those that have")
    })?;
    // The verdict goes on showing an earlier turn's violation after a later turn has passed.
    let is_open = matches!(&newest.subject, Subject::Rule { id, .. } if findings.is_open_rule(id));
    let shown = found.find(|finding| finding.raised && is_open && answer != Answer::Missed);
    Ok(shown.unwrap_or(newest))
}
