//! Answers a rule's FAIL, where the user has opted in. It never edits code.

pub mod consent;
mod request;

use std::io;

use anyhow::{Context, Result, bail};

use crate::change::Ignore;
use crate::chat;
use crate::events::delivery::{Correction, NoProposal};
use crate::events::rules::RulesJudged;
use crate::events::{Batch, Event, Journal, Record, Seq, Session, TurnSpan};
use crate::git::Repo;
use crate::hosts::Host;
use crate::privacy::Redacted;
use crate::projections::delivery::Failure;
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
    for failure in open_failures(store)? {
        if let Err(error) = remedy(store, settings, &failure) {
            tracing::error!("remediation: {error:#}");
        }
    }
    Ok(())
}

/// Those behind the pending verdict that no worker has taken up.
fn open_failures(store: &Store) -> Result<Vec<Failure>> {
    let locked = store.lock()?;
    let verdict = locked.verdict()?.filter(|verdict| !verdict.reviewed);
    let rows = verdict.map(|verdict| verdict.rules).unwrap_or_default();
    let failures = locked.state.delivery.failures_behind(&rows).into_iter();
    Ok(failures.filter(|failure| !failure.taken).cloned().collect())
}

fn remedy(store: &Store, settings: &Settings, failure: &Failure) -> Result<()> {
    let (journal, repo) = (store.reader()?, store.repo()?);
    let Some(turn) = FailedTurn::find(&journal, failure.seq)? else {
        return Ok(());
    };
    let objection = consent::objection(settings, &store.root)
        .or(consent::objection_in(&repo, &turn.span.began)?)
        .or(consent::objection_in(&repo, &turn.judged.baseline)?);
    let session_id = &turn.session.id;
    let may_tell = settings.remediation.deliver_to_agent
        && objection.is_none()
        && !failure.muted.contains(session_id);
    // Before the proposal, so that a prompt that comes sooner still gets the findings.
    if !take(store, failure.seq, may_tell.then(|| session_id.clone()))? {
        return Ok(());
    }
    let proposal = match objection {
        Some(why) => Err(why),
        None => prompt(store, settings, &repo, &journal, &turn.judged)?
            .and_then(|prompt| propose(&turn.session.host, settings, &prompt)),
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
) -> Result<Result<String, NoProposal>> {
    let position = store.state()?.position.context("tracking has not begun")?;
    let ignore = Ignore::new(repo, &position.head_tree, &settings.ignore)?;
    request::prompt(repo, &ignore, journal, judged)
}

fn propose(host: &str, settings: &Settings, prompt: &str) -> Result<Redacted, NoProposal> {
    let host = Host::named(host).ok_or(NoProposal::HostMissing)?;
    let answer = chat::ask(host, settings.remediation.model.as_deref(), prompt);
    let answer = answer.map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => NoProposal::HostMissing,
        io::ErrorKind::TimedOut => NoProposal::TimedOut,
        _ => NoProposal::HostFailed,
    })?;
    match answer.trim() {
        "" => Err(NoProposal::EmptyReply),
        answer => Ok(Redacted::new(answer).shorten(MAX_STRATEGY_CHARS)),
    }
}

fn announce(store: &Store, session_id: &str, failure: Seq) -> Result<()> {
    let Some(verdict) = store.pending_verdict()? else {
        return Ok(());
    };
    let delivery = store.state()?.delivery;
    let standing = delivery.failures_behind(&verdict.rules);
    if standing.iter().any(|known| known.seq == failure) {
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
