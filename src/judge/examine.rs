//! One pass over a change: whether to skip it, the evidence, then each lane's questions.

use std::collections::HashMap;

use anyhow::Result;

use super::evidence::{self, PendingFile};
use super::prompts::{Brief, Prompts, Tasks};
use super::reviewer::{self, Place};
use super::rules::returned::{self, Work};
use super::unsent::{self, Rewrites};
use super::{Context, Turn, debris, guidance, latest_turn, lens, questions, rules};
use crate::ask::Asker;
use crate::change::Treatment;
use crate::events::{
    Author, Backend, Batch, FileEvidence, Judge, Outcome, Overall, Run, Skip, Trigger, TurnSpan,
};
use crate::git::Oid;
use crate::privacy::Redacted;
use crate::projections::State;
use crate::projections::rules::pending_paths;
use crate::text;
use crate::tracking::{Attribution, Authorship};

pub struct Subject<'a> {
    pub baseline: &'a Oid,
    pub tree: &'a Oid,
    pub authorship: Authorship<'a>,
    pub spans: Vec<TurnSpan>,
    /// Stands in for the recorded prompts.
    pub task: Option<&'a str>,
    pub trigger: Trigger,
    /// Whether a quiet change, or one that is not the agent's, goes unjudged.
    pub may_skip: bool,
    /// What the person wants the reviewer to read, whatever Jev made of it.
    pub explain: Option<&'a Place>,
    /// Whether the guidance on this machine counts, or only that in the baseline.
    pub is_ours: bool,
}

/// What remains to be asked of the reviewer once a run's verdict is out.
pub struct Outstanding<'a> {
    pub review: reviewer::Lane<'a>,
    pub rules: rules::Lane<'a>,
}

pub enum Examined<'a> {
    Skipped(Skip),
    /// With the rules lane's events, and the texts that both refer to.
    Judged(Box<Run>, Batch, Option<Box<Outstanding<'a>>>),
}

/// A write that no tree shows makes a new verdict too.
fn verdict_id(baseline: &Oid, tree: &Oid, unseen: &[FileEvidence]) -> String {
    let writes: String = unseen.iter().flat_map(|file| [":", &file.blob]).collect();
    text::digest(format!("{baseline}:{tree}{writes}"), 16)
}

pub fn examine<'a>(
    context: &'a Context<'a>,
    asker: &mut Asker<'_>,
    state: &State,
    subject: Subject<'a>,
) -> Result<Examined<'a>> {
    let Subject {
        baseline,
        tree,
        trigger,
        ..
    } = subject;
    let changes = context.repo.changes(baseline, tree)?;
    let attribute =
        |change: &crate::git::Change| Ok((change.path.clone(), subject.authorship.of(change)?));
    let mut attributions: HashMap<_, _> = changes.iter().map(attribute).collect::<Result<_>>()?;
    let mut unread = context.ignore.sort(changes, baseline)?;
    let to_read = unread.extract_if(.., |(_, treatment)| *treatment == Treatment::Read);
    let changes: Vec<_> = to_read.map(|(change, _)| change).collect();
    let unseen = unsent::unseen_writes(context, state, tree)?;

    let discards_work = attributions.values().any(Attribution::discards_work);
    if !state.must_speak() && !discards_work && unseen.is_empty() {
        let skip = match &attributions {
            none if none.is_empty() => Some(Skip::NoDiff),
            _ if !subject.may_skip => None,
            all if context.settings.require_edits
                && all.values().all(|a| a.author == Author::Person) =>
            {
                Some(Skip::NoAgentEdits)
            }
            _ if unread.is_empty() => evidence::quiet(context, &changes)?,
            _ => None,
        };
        if let Some(skip) = skip {
            return Ok(Examined::Skipped(skip));
        }
    }

    let mut batch = Batch::default();
    let mut files = evidence::list(context, &changes, &mut attributions)?;
    // The row that says why it is not read takes the place of a deletion that did not happen.
    files.retain(|it| !unseen.iter().any(|row| row.path == it.evidence.path));
    unread.retain(|(it, _)| !unseen.iter().any(|row| row.path == it.path));
    let prompts = match subject.task {
        Some(task) => Prompts::given(batch.text(task.into()), task.into()),
        None => {
            let causes = files.iter().flat_map(|file| &file.attribution.prompts);
            Prompts::recorded(
                asker.journal(),
                &state.turns,
                causes.chain(subject.spans.iter().flat_map(|span| &span.prompts)),
            )?
        }
    };
    for file in &mut files {
        file.cause = prompts.cause(&file.attribution);
    }
    let guidance = match context.may_ask() {
        true => guidance::rules(context, baseline, subject.is_ours)?,
        false => Vec::new(),
    };
    let brief = Brief {
        prompts: &prompts,
        turns: &state.turns,
        rules: &guidance,
    };
    let tasks = Tasks::new(brief, context.settings.max_chars);
    let needs_request = |file: &PendingFile| match context.asks_jev {
        true => lens::needs_request(context, asker, file, &tasks),
        false => reviewer::needs_request(asker, file, &tasks),
    };
    evidence::gather(
        context,
        (baseline, tree),
        &mut files,
        needs_request,
        &mut batch,
    )?;
    let rewrites = Rewrites::find(context, state, &subject.spans)?;
    for it in &mut files {
        rewrites.flag(&it.file, &mut it.evidence)?;
        unsent::flag_discarded(&it.file, &it.attribution, &mut it.evidence);
    }
    let (unsent, mut skipped) = unsent::rows(context, unread, &attributions, &rewrites)?;

    let last_span = subject.spans.last();
    let last_turn = (last_span.filter(|span| context.repo.has(&span.began)))
        .map(|span| latest_turn::of(context.repo, span, &files, (baseline, tree)))
        .transpose()?;
    let turn = |Work { span, only }| Turn {
        task: prompts.task(&state.turns, &span.prompts),
        span,
        only,
    };
    let (trees, authorship) = ((baseline, tree), &subject.authorship);
    let works = returned::with_returns(context.repo, state, authorship, trees, &subject.spans);
    let turns: Vec<Turn> = works.into_iter().map(turn).collect();
    let pending = pending_paths(files.iter().map(|file| &file.evidence));
    let pending = pending.into_iter().cloned().collect();
    let mut rules = rules::begin(context, asker, state, (baseline, tree), &turns, pending)?;
    let (judge, overall) = ask_jev(context, asker, &mut files, &tasks)?;
    let wish = (trigger, subject.explain);
    let mut review =
        reviewer::Lane::begin(context, asker, (baseline, tree), &mut files, &tasks, wish)?;
    if let Some(review) = &mut review {
        review.ask(asker)?;
    }
    let conclude = |file: PendingFile| FileEvidence {
        prompt: file.cause.map(|(index, share)| (prompts.seq(index), share)),
        ..file.evidence
    };
    let id = verdict_id(baseline, tree, &unseen);
    let mut files: Vec<_> = files.into_iter().map(conclude).collect();
    files.extend(unsent.into_iter().chain(unseen));
    files.sort_by(|a, b| a.path.cmp(&b.path));
    skipped.sort();
    batch.extend(rules.finish(asker, state)?);

    let mut run = Run {
        id,
        next_id: None,
        mode: context.settings.mode(&context.store.root),
        trigger,
        covers: state.seq,
        session: None,
        baseline: baseline.clone(),
        tree: tree.clone(),
        policy: context.settings.policy,
        question_version: questions::VERSION,
        judge,
        prompts: prompts.refs(),
        files,
        skipped,
        overall,
        turn: last_turn,
        proof: None,
        latency_ms: asker.usage.latency_ms,
        outcome: Outcome::default(),
    };
    if let Some(review) = &mut review {
        review.conclude(asker, &mut run, rules.awaits_reviewer, &mut batch);
    }
    let review = review.filter(|_| run.judge.awaits_reviewer());
    let outstanding = review.map(|review| Box::new(Outstanding { review, rules }));
    Ok(Examined::Judged(Box::new(run), batch, outstanding))
}

fn ask_jev(
    context: &Context<'_>,
    asker: &mut Asker<'_>,
    files: &mut [PendingFile],
    tasks: &Tasks<'_>,
) -> Result<(Judge, Option<Overall>)> {
    if !context.asks_jev {
        let why = asker.unavailable().unwrap_or_default();
        return Ok((Judge::local(why.into(), false), None));
    }
    let findings = lens::ask(context, asker, files, tasks)?;
    let answered = files.iter().any(|file| file.evidence.jev.is_some());
    let backend = if answered || findings.error.is_none() {
        Backend::Jev
    } else {
        Backend::Local
    };
    // Where nothing came back, more questions would only add to the wait.
    let debris_error = if backend == Backend::Jev || asker.is_dry_run() {
        debris::ask(context, asker, files)?
    } else {
        None
    };
    let error = findings.error.or(debris_error);
    let models: Vec<&str> = asker.models.iter().map(String::as_str).collect();
    let model = (answered && !models.is_empty()).then(|| models.join(", "));
    Ok((
        Judge {
            backend,
            model,
            failed: error.is_some(),
            error: error.map(Redacted::from),
            untrusted: answered && !models.iter().all(|model| asker.trusts(model)),
            reviewer: None,
        },
        findings.overall,
    ))
}
