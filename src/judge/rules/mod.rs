//! The rules lane of a judge run: each new turn, then the earlier findings that are due again.

mod answers;
pub mod check;
mod recheck;
pub mod returned;
pub mod source;

use std::collections::BTreeSet;

use anyhow::Result;

use super::{Context, Turn};
use crate::ask::Asker;
use crate::change::Patch;
use crate::events::rules::{RuleJudged, RulesJudged};
use crate::events::{Batch, Record, TextRef, TurnSpan};
use crate::git::{self, Oid};
use crate::privacy::Redacted;
use crate::projections::State;
use crate::repo_path::RepoPath;
use crate::rules::judging::{Change, Entry};
use crate::rules::outcome::{Gap, Judgment, Reason, Thresholds};
use crate::rules::policy::Policy;
use crate::rules::{RULES_PATH, questions};

/// Reads `turns`, oldest first, and has their first requests sent along with the next lane's.
pub fn begin<'a>(
    context: &'a Context<'a>,
    asker: &mut Asker<'_>,
    state: &State,
    (baseline, tree): (&'a Oid, &'a Oid),
    turns: &[Turn],
    pending: BTreeSet<RepoPath>,
) -> Result<Lane<'a>> {
    let mut lane = Lane {
        context,
        baseline,
        tree,
        pending,
        batch: Batch::default(),
        turns: Vec::new(),
        policy: None,
        tasks: Vec::new(),
        touched: BTreeSet::new(),
        awaits_reviewer: false,
    };
    for turn in whole_turns(turns) {
        let assignment = lane.open_turn(&turn, state.rules.has_rows())?;
        lane.turns.extend(assignment);
    }
    if turns.is_empty() && !state.rules.concerns().is_empty() {
        lane.policy = lane.policy_at(tree)?;
    }
    answers::send_early(asker, entries(&lane.turns), context.settings.max_chars)?;
    Ok(lane)
}

pub struct Lane<'a> {
    context: &'a Context<'a>,
    baseline: &'a Oid,
    /// The working tree.
    tree: &'a Oid,
    pending: BTreeSet<RepoPath>,
    batch: Batch,
    turns: Vec<Assignment>,
    /// The rules in force: as the last turn began, or as they are if there is no new turn.
    policy: Option<Policy>,
    /// What the new turns were asked to do, and the files that they changed.
    tasks: Vec<TextRef>,
    touched: BTreeSet<RepoPath>,
    /// Some question was put off, and [`Self::finish`] is to be called again.
    pub awaits_reviewer: bool,
}

/// A change to be judged by a policy, and the event that will hold the result.
struct Assignment {
    policy: Policy,
    change: Change,
    event: RulesJudged,
}

impl Lane<'_> {
    /// The events to append together with the verdict.
    pub fn finish(&mut self, asker: &mut Asker<'_>, state: &State) -> Result<Batch> {
        let turns = std::mem::take(&mut self.turns);
        self.judge(asker, turns)?;

        // A turn that was judged just now may have been mended by the next.
        let mut rules = state.rules.clone();
        for event in self.batch.events.iter().cloned() {
            let (seq, ts) = (state.seq + 1, state.ts);
            rules.apply(&Record { seq, ts, event });
        }
        let assignments = recheck::due(self, asker, &rules, &state.rules)?;
        self.judge(asker, assignments)?;
        Ok(std::mem::take(&mut self.batch))
    }

    fn open_turn(&mut self, turn: &Turn, shows_rules: bool) -> Result<Option<Assignment>> {
        let TurnSpan {
            began,
            before,
            after,
            prompts,
        } = &turn.span;
        // With no recorded start, there is no moment at which the rules stood still.
        let policy = match self.policy_at(began) {
            Ok(None) if prompts.is_empty() => self.policy_at(after),
            policy => policy,
        };
        let files = match &policy {
            Ok(Some(_)) => self
                .context
                .repo
                .changes(before, after)
                .and_then(|mut changes| {
                    let only = turn.only.as_ref();
                    changes.retain(|change| only.is_none_or(|only| only.contains(&change.path)));
                    self.patches(changes)
                }),
            _ => Ok(Vec::new()),
        };
        let (policy, files) = match (policy, files) {
            (Ok(policy), Ok(files)) => (policy, files),
            (Err(error), _) | (_, Err(error)) => return self.lose_turn(&error).map(|()| None),
        };
        self.policy.clone_from(&policy);
        // An empty judgment takes the last turn's rows away once the rules are gone.
        let Some(policy) = policy.or_else(|| shows_rules.then(Policy::default)) else {
            return Ok(None);
        };
        let tasks: Vec<TextRef> = turn
            .task
            .iter()
            .map(|task| self.batch.text(task.clone()))
            .collect();
        self.tasks.extend(tasks.clone());
        self.touched
            .extend(files.iter().map(|patch| patch.file.path.clone()));
        let event = RulesJudged {
            tree: after.clone(),
            ..self.event(before, tasks, policy.thresholds())
        };
        let change = Change::new(turn.task.clone(), files);
        Ok(Some(Assignment {
            policy,
            change,
            event,
        }))
    }

    /// The turn's snapshots are gone, so any pending file may be its work.
    fn lose_turn(&mut self, error: &anyhow::Error) -> Result<()> {
        tracing::warn!("cannot read a turn for the rules lane: {error:#}");
        self.policy = self.policy_at(self.tree)?;
        if self.policy.is_some() {
            let paths = self.pending.iter().cloned().collect();
            let gap = Gap::new(Reason::MissingAttributedDiff, paths)
                .because("a turn's snapshots are gone; run `jev-lens` to judge what is pending");
            let judgment = Judgment {
                gap: Some(gap),
                ..Judgment::default()
            };
            let mut event = self.event(self.baseline, Vec::new(), Thresholds::default());
            event
                .rules
                .push(RuleJudged::new(judgment, None, &event.thresholds));
            self.batch.push(event);
        }
        Ok(())
    }

    /// Rules that git ignores are in no snapshot, and can only be read as they are now.
    fn policy_at(&self, tree: &Oid) -> Result<Option<Policy>> {
        let Context { repo, store, .. } = self.context;
        let policy = match Policy::at(repo, tree)? {
            None if repo.entry(self.tree, &RepoPath::new(RULES_PATH))?.is_none() => {
                Policy::in_dir(&store.root)
            }
            policy => policy,
        };
        Ok(policy.map(Policy::with_built_ins))
    }

    fn patches(&self, changes: Vec<git::Change>) -> Result<Vec<Patch>> {
        let Context { repo, ignore, .. } = self.context;
        Patch::read_all(repo, ignore, self.baseline, changes)
    }

    /// An event about the change from `before` to the working tree, with no judgments yet.
    fn event(&self, before: &Oid, tasks: Vec<TextRef>, thresholds: Thresholds) -> RulesJudged {
        RulesJudged {
            before: before.clone(),
            tree: self.tree.clone(),
            baseline: self.baseline.clone(),
            tasks,
            thresholds,
            question_version: questions::VERSION,
            model: None,
            error: None,
            recheck: None,
            rules: Vec::new(),
        }
    }

    /// Asks about all of `assignments` at once, and adds its events to the batch.
    fn judge(&mut self, asker: &mut Asker<'_>, assignments: Vec<Assignment>) -> Result<()> {
        let entries = entries(&assignments);
        let mut sources = Vec::new();
        for entry in &entries {
            sources.push(match entry {
                Entry::Open(case) => Some(self.batch.text(Redacted::json(case.rule))),
                Entry::Settled(_) => None,
            });
        }
        let judged = answers::judge(
            asker,
            answers::LANE,
            entries,
            self.context.settings.max_chars,
        )?;
        self.awaits_reviewer |= judged.was_deferred;
        let mut results = judged.judgments.into_iter().zip(sources);
        for Assignment {
            policy, mut event, ..
        } in assignments
        {
            let own = results.by_ref().take(policy.blocks.len());
            event.rules = own
                .map(|(judgment, source)| RuleJudged::new(judgment, source, &event.thresholds))
                .collect();
            event.model.clone_from(&judged.model);
            event.error = judged.error.as_deref().map(Redacted::new);
            self.batch.push(event);
        }
        Ok(())
    }
}

fn entries(assignments: &[Assignment]) -> Vec<Entry<'_>> {
    assignments
        .iter()
        .flat_map(|assignment| assignment.policy.entries(&assignment.change))
        .collect()
}

/// Joins the spans of a turn that snapshots cut up, unless other people's work came between them.
fn whole_turns(spans: &[Turn]) -> Vec<Turn> {
    let continues = |earlier: &Turn, later: &Turn| {
        let (a, b) = (&earlier.span, &later.span);
        let are_turns = earlier.only.is_none() && later.only.is_none();
        are_turns && a.began == b.began && a.after == b.before && earlier.task == later.task
    };
    let join = |spans: &[Turn]| Turn {
        span: TurnSpan {
            after: spans[spans.len() - 1].span.after.clone(),
            ..spans[0].span.clone()
        },
        task: spans[0].task.clone(),
        only: spans[0].only.clone(),
    };
    spans.chunk_by(continues).map(join).collect()
}
