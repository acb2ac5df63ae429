//! `feedback`: lists the findings that have no label, and labels one.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context as _, Result, bail};
use clap::ValueEnum;
use serde_json::json;

use super::context::Context;
use super::report::table::Table;
use crate::display::{DIM, paint};
use crate::events::feedback::{Feedback, Label, Subject};
use crate::events::reviewer::Words;
use crate::events::{Batch, TextRef, Time};
use crate::insights::Coverage;
use crate::insights::findings::{Finding, Findings};
use crate::repo_path::RepoPath;
use crate::store::Store;
use crate::text::{self, count};
use crate::{hooks, platform};

const MAX_LISTED: usize = 20;
const MAX_SENTENCE_CHARS: usize = 44;

/// Holds the subjects of the last listing, so that its numbers keep their meaning.
const LISTING: &str = "feedback-listing.json";

#[derive(clap::Args)]
#[command(override_usage = "jev-lens feedback
       jev-lens feedback NUMBER right|wrong
       jev-lens feedback --file FILE [--line N] right|wrong|missed
       jev-lens feedback --rule ID right|wrong|missed")]
pub struct Args {
    /// A number from the last listing, unless --file or --rule is given, and then the answer:
    /// right, wrong, or missed for something that was passed and should not have been
    #[arg(value_name = "ANSWER", num_args = 0..=2)]
    words: Vec<String>,
    /// The file, as it was last judged
    #[arg(long, conflicts_with = "rule")]
    file: Option<PathBuf>,
    /// The reviewer's finding on this line of the file, or the debris that starts there
    #[arg(long, value_name = "N", requires = "file")]
    line: Option<u32>,
    /// The rule's latest finding
    #[arg(long, value_name = "ID")]
    rule: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Answer {
    Right,
    Wrong,
    Missed,
}

pub fn run(args: &Args, context: &Context) -> Result<ExitCode> {
    // Listing too, since a new listing changes what the person's numbers mean.
    hooks::require_person("feedback")?;
    let store = context.store()?;
    let (mut findings, mut coverage) = (Findings::default(), Coverage::default());
    coverage.read(&store.dir, Time(0), |record| findings.apply(&record))?;

    let (finding, answer) = match (&args.file, &args.rule, &args.words[..]) {
        (None, None, []) => return list(&store, &findings, &coverage, context),
        (None, None, [number, word]) => (numbered(&store, &findings, number)?, answer(word)?),
        (Some(file), _, [word]) => {
            let finding = of_file(&findings, &store.root, &context.cwd, file, args.line)?;
            (finding, answer(word)?)
        }
        (_, Some(id), [word]) => (of_rule(&findings, id, answer(word)?)?, answer(word)?),
        _ => bail!(
            "name one finding and one answer, as in `jev-lens feedback 1 wrong` or \
             `jev-lens feedback --file src/app.py missed`"
        ),
    };
    let subject = finding.subject.clone();
    let name = text::one_line(&about(finding, None)).into_owned();
    let label = match (answer, finding.raised) {
        (Answer::Right, true) => Label::Right,
        (Answer::Wrong, true) => Label::Wrong,
        (Answer::Missed, true) => bail!("{name} was raised, not passed; answer right or wrong"),
        (Answer::Right, false) => Label::Fine,
        (Answer::Wrong | Answer::Missed, false) => Label::Missed,
    };
    let is_news = findings.label(&subject) != Some(label);
    let report = json!({ "subject": subject, "label": label, "recorded": is_news });
    if is_news {
        store.append(&Batch::of(Feedback { subject, label }))?;
    }
    context.report(&report, || {
        format!("jev-lens: noted as {}: {name}", label.name())
    })?;
    Ok(ExitCode::SUCCESS)
}

fn answer(word: &str) -> Result<Answer> {
    Answer::from_str(word, true).ok().with_context(|| {
        let word = text::one_line(word);
        format!("`{word}` is not an answer; say right, wrong or missed")
    })
}

fn numbered<'a>(store: &Store, findings: &'a Findings, number: &str) -> Result<&'a Finding> {
    let saved = fs::read(store.dir.0.join(LISTING)).unwrap_or_default();
    let listed: Vec<Subject> = serde_json::from_slice(&saved).unwrap_or_default();
    let place = number.parse::<usize>().ok().and_then(|n| n.checked_sub(1));
    let subject = place.and_then(|place| listed.get(place));
    let mut found = findings.newest_first().into_iter();
    found
        .find(|finding| Some(&finding.subject) == subject)
        .with_context(|| {
            let number = text::one_line(number);
            format!("the last listing has no number {number}; `jev-lens feedback` lists findings")
        })
}

/// `name` is a path from `cwd`, or one as a verdict prints it.
fn of_file<'a>(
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

fn of_rule<'a>(findings: &'a Findings, id: &str, answer: Answer) -> Result<&'a Finding> {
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

fn list(
    store: &Store,
    findings: &Findings,
    coverage: &Coverage,
    context: &Context,
) -> Result<ExitCode> {
    let mut open = findings.newest_first();
    open.retain(
        |Finding {
             subject,
             wants_label,
             ..
         }| {
            *wants_label && findings.is_latest(subject) && findings.label(subject).is_none()
        },
    );
    let total = open.len();
    open.truncate(MAX_LISTED);
    if store.exists() {
        let subjects: Vec<&Subject> = open.iter().map(|finding| &finding.subject).collect();
        platform::write_private(&store.dir.0.join(LISTING), &serde_json::to_vec(&subjects)?)?;
    }
    let journal = store.exists().then(|| store.reader()).transpose()?;
    let sentence = |finding: &Finding| {
        let Subject::Finding { id, .. } = &finding.subject else {
            return None;
        };
        let words = Words::read(
            &journal
                .as_ref()?
                .text(&TextRef { hash: id.clone() })
                .ok()??,
        )?;
        Some(String::from(words.text))
    };
    let item = |(finding, number): (&&Finding, usize)| {
        let mut item = json!(finding.subject);
        item["number"] = number.into();
        item["ts"] = finding.ts.to_string().into();
        item["p"] = finding.p.into();
        if matches!(finding.subject, Subject::Finding { .. }) {
            (item["line"], item["text"]) = (finding.line.into(), sentence(finding).into());
        }
        item
    };
    let items: Vec<_> = open.iter().zip(1..).map(item).collect();
    let report = json!({
        "version": 1, "listed_at": Time::now().to_string(), "total": total, "items": items,
        "undecodable": coverage.undecodable, "undecodable_types": coverage.undecodable_types,
    });
    context.report(&report, || {
        let mut lines = vec![listing(&open, total, sentence)];
        lines.extend(coverage.warnings());
        lines.join("\n")
    })?;
    Ok(ExitCode::SUCCESS)
}

/// Its subject, with its line and its words if it has any.
fn about(finding: &Finding, sentence: Option<String>) -> String {
    let line = finding.line.map(|line| format!(":{line}"));
    let sentence = sentence.map(|it| format!(" {}", text::shorten(&it, MAX_SENTENCE_CHARS)));
    format!(
        "{}{}{}",
        finding.subject,
        line.unwrap_or_default(),
        sentence.unwrap_or_default()
    )
}

fn listing(
    open: &[&Finding],
    total: usize,
    sentence: impl Fn(&Finding) -> Option<String>,
) -> String {
    if open.is_empty() {
        return "No finding is waiting for a label.".into();
    }
    let mut table = Table::new(&["#", "judged", "finding", "about", "score"]).with_words(4);
    for (finding, number) in open.iter().zip(1..) {
        let kind = match finding.subject {
            Subject::Rule { .. } => "FAIL",
            Subject::File { .. } => "flagged",
            Subject::Debris { .. } => "debris",
            Subject::Finding { .. } => "reviewer",
        };
        table.rows.push(vec![
            format!("{number}"),
            finding.ts.date(),
            kind.into(),
            about(finding, sentence(finding)),
            finding.p.map(crate::text::probability).unwrap_or_default(),
        ]);
    }
    let hint = format!(
        "{} of {} without a label. Answer with `jev-lens feedback NUMBER right` or `wrong`.",
        open.len(),
        count(total, "finding")
    );
    format!("{}\n\n{}", table.text(), paint(DIM, hint))
}
