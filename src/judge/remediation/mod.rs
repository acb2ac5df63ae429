//! Answers a rule's FAIL, where the user has opted in. It never edits code.

pub mod consent;
mod request;

use anyhow::{Context, Result, bail};

use crate::ask::{self, Caller, Permit, Permits};
use crate::change::Ignore;
use crate::chat;
use crate::events::delivery::{Correction, NoProposal};
use crate::events::rules::RulesJudged;
use crate::events::{Batch, Event, Journal, Record, Seq, Session, TurnSpan};
use crate::git::Repo;
use crate::hosts::Host;
use crate::privacy::Redacted;
use crate::projections::delivery::Failure;
use crate::rules::config;
use crate::settings::Settings;
use crate::store::{Store, notices};

const MAX_STRATEGY_CHARS: usize = 2000;
/// How many of the tracker's events are searched for a turn. It is nearly always in the newest.
const TRACKINGS_SEARCHED: usize = 64;

/// Called by the worker once its verdict is out, so no fault here can touch that.
pub fn after_verdict(store: &Store, settings: &Settings) -> Result<()> {
    if !settings.remediation.enabled {
        return Ok(());
    }
    for failure in standing_failures(store)?.iter().filter(|it| !it.taken) {
        if let Err(error) = remedy(store, settings, failure) {
            tracing::error!("remediation: {error:#}");
        }
    }
    Ok(())
}

/// Those behind the pending verdict.
fn standing_failures(store: &Store) -> Result<Vec<Failure>> {
    let view = store.read()?;
    let rows = view
        .pending_verdict()?
        .map(|verdict| verdict.rules)
        .unwrap_or_default();
    Ok(view
        .state
        .delivery
        .failures_behind(&rows)
        .into_iter()
        .cloned()
        .collect())
}

fn remedy(store: &Store, settings: &Settings, failure: &Failure) -> Result<()> {
    let (journal, repo) = (store.reader()?, store.repo()?);
    let Some(turn) = FailedTurn::find(&journal, failure.seq)? else {
        return Ok(());
    };
    let trees = [&turn.span.began, &turn.judged.baseline];
    let permits = Permits::new(settings, Caller::Command);
    let mut permit = consent::obtain(settings, permits, &store.root, &trees);
    // The agent can edit the config, so its past counts too.
    for tree in trees {
        if !config::find_in_tree(&repo, tree, config::vetoes_delivery)?.is_empty() {
            permit = permit.and(Err(NoProposal::Vetoed));
        }
    }
    let session_id = &turn.session.id;
    let may_tell = settings.remediation.deliver_to_agent
        && permit.is_ok()
        && !failure.muted.contains(session_id);
    // Before the proposal, so that a prompt that comes sooner still gets the findings.
    if !take(store, failure.seq, may_tell.then(|| session_id.clone()))? {
        return Ok(());
    }
    let proposal = match permit {
        Err(why) => Err(why),
        Ok(permit) => match prompt(store, settings, &repo, &journal, &turn.judged)? {
            Ok(prompt) => propose(&permit, store, settings, &turn.session.host, &prompt)?,
            Err(why) => Err(why),
        },
    };
    let (mut batch, failure) = (Batch::default(), failure.seq);
    match proposal {
        Ok(strategy) => {
            let strategy = batch.text(strategy);
            batch.push(Correction::Proposed { failure, strategy });
            store.append(&batch)?;
            announce(store, session_id, failure)
        }
        Err(why) => {
            tracing::warn!("no proposal: {why}");
            batch.push(Correction::NotProposed { failure, why });
            store.append(&batch).map(drop)
        }
    }
}

/// Returns whether the failure is ours to answer.
fn take(store: &Store, failure: Seq, tell: Option<String>) -> Result<bool> {
    let mut locked = store.lock()?;
    let is_open = locked.state.delivery.is_open(failure);
    if is_open {
        locked.append(&Batch::of(Correction::Taken { failure, tell }))?;
    }
    Ok(is_open)
}

fn prompt(
    store: &Store,
    settings: &Settings,
    repo: &Repo,
    journal: &Journal,
    judged: &RulesJudged,
) -> Result<Result<Redacted, NoProposal>> {
    let fold = store.read()?.fold()?;
    let written = fold.last.traces.writes(&fold.state.traces).into_keys();
    let position = fold.state.position.context("tracking has not begun")?;
    let ignore = Ignore::new(repo, &position.head_tree, &settings.ignore)?.reading(written);
    request::prompt(repo, &ignore, journal, judged)
}

fn propose(
    permit: &Permit,
    store: &Store,
    settings: &Settings,
    host: &str,
    prompt: &Redacted,
) -> Result<Result<Redacted, NoProposal>> {
    let Some(host) = Host::named(host) else {
        return Ok(Err(NoProposal::HostMissing));
    };
    let may_bill_key = settings.host_api_key;
    let model = chat::Model {
        road: chat::Road::Host { host, may_bill_key },
        name: settings.remediation.model.clone(),
    };
    Ok(
        match ask::chat(permit, store, "remediation", &model, prompt)? {
            Ok(answer) if answer.trim().is_empty() => Err(NoProposal::EmptyReply),
            Ok(answer) => Ok(Redacted::new(answer.trim()).shorten(MAX_STRATEGY_CHARS)),
            Err(chat::Error::HostMissing(_)) => Err(NoProposal::HostMissing),
            Err(chat::Error::Timeout) => Err(NoProposal::TimedOut),
            Err(_) => Err(NoProposal::HostFailed),
        },
    )
}

fn announce(store: &Store, session_id: &str, failure: Seq) -> Result<()> {
    if standing_failures(store)?
        .iter()
        .any(|known| known.seq == failure)
    {
        notices::post(
            &store.data,
            session_id,
            "a strategy is ready (jev-lens send --print)",
        )?;
    }
    Ok(())
}

struct FailedTurn {
    judged: RulesJudged,
    span: TurnSpan,
    session: Session,
}

impl FailedTurn {
    /// `None` for work that no session is known to have done.
    fn find(journal: &Journal, failure: Seq) -> Result<Option<Self>> {
        let Some(Event::RulesJudged(judged)) = event(journal.record(failure)?) else {
            bail!("event {failure} is not a judgment of rules");
        };
        let Some((tracked, span)) = span_of(journal, failure, &judged)? else {
            return Ok(None);
        };
        // A turn that a slash command began has no typed prompt to its name.
        let prompt = match span.prompts.last() {
            Some(&prompt) => journal.record(prompt)?,
            None => journal.newest_before("prompt", tracked)?,
        };
        let Some(Event::Prompt(prompt)) = event(prompt) else {
            return Ok(None);
        };
        Ok(Some(Self {
            judged,
            span,
            session: prompt.session,
        }))
    }
}

/// The span that ended the judged turn, and the event that holds it.
fn span_of(
    journal: &Journal,
    mut before: Seq,
    judged: &RulesJudged,
) -> Result<Option<(Seq, TurnSpan)>> {
    for _ in 0..TRACKINGS_SEARCHED {
        let Some(record) = journal.newest_before("tracked", before)? else {
            break;
        };
        before = record.seq;
        if let Event::Tracked(tracked) = record.event
            && let Some(span) = tracked.turns.iter().rfind(|span| span.after == judged.tree)
        {
            return Ok(Some((before, span.clone())));
        }
    }
    Ok(None)
}

fn event(record: Option<Record>) -> Option<Event> {
    record.map(|record| record.event)
}
