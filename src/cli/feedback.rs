//! `feedback`: lists the findings that have no label, and labels one.

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context as _, Result, bail};
use serde_json::json;

use super::context::{Context, terminal_width};
use super::report::table::Table;
use crate::actions::feedback::{self, Answer, of_file, of_rule};
use crate::display::{DIM, paint, wrap};
use crate::events::Time;
use crate::events::feedback::Subject;
use crate::insights::Coverage;
use crate::insights::findings::{Finding, Findings};
use crate::store::Store;
use crate::text::{self, count};
use crate::{hooks, platform};

const MAX_LISTED: usize = 20;
const INDENT: &str = "      ";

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

pub fn run(args: &Args, context: &Context) -> Result<ExitCode> {
    // Listing too, since a new listing changes what the person's numbers mean.
    hooks::require_person("feedback")?;
    let store = context.store()?;
    let (findings, coverage) = feedback::findings(&store)?;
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
    let labelled = feedback::label(&store, &findings, finding, answer)?;
    context.report(&labelled, || format!("jev-lens: {}", labelled.message))?;
    Ok(ExitCode::SUCCESS)
}

fn answer(word: &str) -> Result<Answer> {
    Ok(match word.to_lowercase().as_str() {
        "right" => Answer::Right,
        "wrong" => Answer::Wrong,
        "missed" => Answer::Missed,
        _ => bail!(
            "`{}` is not an answer; say right, wrong or missed",
            text::one_line(word)
        ),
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
    let sentence = |finding: &Finding| finding.text(&|text| journal.as_ref()?.text(text).ok()?);
    let item = |(finding, number): (&&Finding, usize)| {
        let mut item = json!(finding.subject);
        item["number"] = number.into();
        item["ts"] = finding.ts.to_string().into();
        item["p"] = finding.p.into();
        item["text"] = sentence(finding).into();
        if let Some(line) = finding.line {
            item["line"] = line.into();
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
            finding.name(),
            finding.p.map(crate::text::probability).unwrap_or_default(),
        ]);
    }
    let hint = format!(
        "{} of {} without a label. Answer with `jev-lens feedback NUMBER right` or `wrong`.",
        open.len(),
        count(total, "finding")
    );
    let room = terminal_width().map_or(usize::MAX, |width| width.max(40) - INDENT.len());
    let sentences = [None].into_iter().chain(open.iter().map(|it| sentence(it)));
    let mut lines = Vec::new();
    for (row, sentence) in table.text().lines().zip(sentences) {
        lines.push(row.to_owned());
        let wrapped = sentence.iter().flat_map(|it| wrap(it, room));
        lines.extend(wrapped.map(|line| format!("{INDENT}{line}")));
    }
    format!("{}\n\n{}", lines.join("\n"), paint(DIM, hint))
}
