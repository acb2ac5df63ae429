//! Leaves a correction for a session, and hands it over once.

mod request;

use std::cmp::Reverse;
use std::time::Duration;

use anyhow::Result;

pub use self::request::{Outcome, Road, Wish, send};
use crate::events::delivery::{Correction, Delivered, NoProposal};
use crate::events::line_notes::Worded;
use crate::events::{Batch, Seq, Session, Time};
use crate::hosts::Host;
use crate::judge::remediation::consent;
use crate::platform;
use crate::privacy::Redacted;
use crate::projections::delivery::{Draft, Inbox, Untold};
use crate::projections::rules::RuleRow;
use crate::projections::{State, Verdict};
use crate::repo_path::RepoPath;
use crate::settings::Settings;
use crate::store::{Locked, SessionDir, Store};

const AUTOMATIC_A_SESSION: u32 = 3;

/// After this long a correction is too old to deliver, and a session with no known process is
/// taken to be over.
const SHELF_LIFE: Duration = Duration::from_hours(24);

/// A correction as its two readers get it.
pub struct Message {
    pub agent: String,
    pub person: String,
}

/// The strategy for the newest of the failures behind `rows`, or why it has none.
fn proposal(locked: &Locked<'_>, rows: &[RuleRow]) -> Result<Option<Result<String, NoProposal>>> {
    let failures = locked.state.delivery.failures_behind(rows);
    Ok(
        match failures.first().and_then(|newest| newest.proposal.as_ref()) {
            Some(Ok(strategy)) => locked.journal.text(strategy)?.map(|text| Ok(text.into())),
            Some(Err(why)) => Some(Err(*why)),
            None => None,
        },
    )
}

/// The live session that last wrote one of `files`, or else the verdict's, or else the one that
/// was heard from last, as after `/clear`.
pub fn recipient(
    store: &Store,
    state: &State,
    verdict: Option<&Verdict>,
    files: &[RepoPath],
) -> Option<Session> {
    let edit = state
        .turns
        .edits
        .iter()
        .rfind(|edit| files.contains(&edit.file));
    let writer = edit.map(|edit| &edit.session_id);
    let judged = verdict
        .and_then(|it| it.session.as_ref())
        .map(|session| &session.id);
    let live = state.turns.sessions.values().filter(|known| {
        let is_recent = || Time::now().since(known.last_seen) < SHELF_LIFE;
        let pid = known.session.pid;
        Host::named(&known.session.host).is_some_and(|host| host.can_inform)
            && SessionDir::new(&store.data, &known.session.id).exists()
            && pid.map_or_else(is_recent, platform::process_is_alive)
    });
    let best = live.min_by_key(|known| {
        let id = Some(&known.session.id);
        (id != writer, id != judged, Reverse(known.last_seen))
    });
    best.map(|known| known.session.clone())
}

/// Adds `draft` and the worded `notes` to what waits for the session, and returns all its findings.
fn queue(
    locked: &mut Locked<'_>,
    session_id: &str,
    mut draft: Draft,
    notes: &[(Seq, String)],
) -> Result<Draft> {
    if let Some(inbox) = fresh_inbox(&locked.state, session_id) {
        draft.merge(persons_draft(locked, inbox)?);
    }
    let mut batch = Batch::default();
    let worded = |(note, words): &(Seq, String)| Worded {
        note: *note,
        words: batch.text(Redacted::new(words)),
    };
    let step = Correction::Queued {
        notes: notes.iter().map(worded).collect(),
        session_id: session_id.to_owned(),
        draft: batch.text(Redacted::json(&draft)),
    };
    batch.push(step);
    locked.append(&batch)?;
    Ok(draft)
}

/// Records that the person has taken `notes` to the agent themselves.
fn note_copied(store: &Store, notes: Vec<Seq>) -> Result<()> {
    if !notes.is_empty() {
        store.append(&Batch::of(Correction::Copied { notes }))?;
    }
    Ok(())
}

/// Whether the session's next prompt has something to carry.
pub fn waits_for(state: &State, session_id: &str) -> bool {
    fresh_inbox(state, session_id).is_some_and(Inbox::has_correction)
        || fresh_reverts(state, session_id).next().is_some()
}

/// Returns whether anything was waiting.
pub fn cancel(store: &Store) -> Result<bool> {
    let waits = store.exists() && store.state()?.delivery.anything_waits();
    if waits {
        store.append(&Batch::of(Correction::Cancelled))?;
    }
    Ok(waits)
}

/// Whether a session with these inboxes, one for each of its repositories, may be sent an
/// automatic correction now.
pub fn has_allowance<'a>(inboxes: impl Iterator<Item = &'a Inbox> + Clone) -> bool {
    let sent = inboxes.clone().map(|inbox| inbox.automatic_deliveries);
    sent.sum::<u32>() < AUTOMATIC_A_SESSION && !inboxes.into_iter().any(Inbox::is_answering)
}

/// What waits for the session. It is recorded as delivered first, so it is never sent twice.
pub fn collect(
    store: &Store,
    mut locked: Locked<'_>,
    settings: &Settings,
    session_id: &str,
    has_allowance: bool,
) -> Result<Option<Message>> {
    let no_inbox = Inbox::default();
    let inbox = fresh_inbox(&locked.state, session_id).unwrap_or(&no_inbox);
    let (mut draft, carried) = persons_words(&locked, session_id)?;
    draft.merge(persons_draft(&locked, inbox)?);
    let mut automatic = false;
    // The user, or the repository, may have changed their mind since it was queued.
    let opted_in = settings.remediation.enabled && settings.remediation.deliver_to_agent;
    if has_allowance
        && opted_in
        && consent::objection(settings, &store.root, &locked.state).is_none()
    {
        let due = remediations_draft(&locked, inbox)?;
        let has_due = !due.is_empty();
        draft.merge(due);
        automatic = has_due && !draft.findings.is_empty();
    }
    if draft.is_empty() {
        return Ok(None);
    }
    let message = Message {
        agent: draft.for_agent(&locked.state.root, automatic),
        person: draft.for_person(automatic),
    };
    let mut batch = Batch::default();
    let delivered = Delivered {
        session_id: session_id.to_owned(),
        automatic,
        carried,
        text: batch.text(Redacted::new(&message.agent)),
    };
    batch.push(delivered);
    let before = locked.state.seq;
    match locked.append(&batch) {
        Err(error) if locked.state.seq == before => Err(error),
        // If only a projection failed, the event stands and the next writer mends the file.
        _ => Ok(Some(message)),
    }
}

fn fresh_inbox<'a>(state: &'a State, session_id: &str) -> Option<&'a Inbox> {
    let inbox = state.delivery.inbox(session_id)?;
    (Time::now().since(inbox.since) < SHELF_LIFE).then_some(inbox)
}

fn fresh_reverts<'a>(state: &'a State, session_id: &'a str) -> impl Iterator<Item = &'a Untold> {
    let reverts = state.delivery.reverts_for(session_id);
    reverts.filter(|it| Time::now().since(it.at) < SHELF_LIFE)
}

/// As many of the waiting reverts and notes as fit, with their events.
fn persons_words(locked: &Locked<'_>, session_id: &str) -> Result<(Draft, Vec<Seq>)> {
    let (mut draft, mut carried) = (Draft::default(), Vec::new());
    for revert in fresh_reverts(&locked.state, session_id) {
        let words = locked.journal.text(&revert.notice.words)?;
        carried.extend(words.filter(|it| draft.add_revert(it)).map(|_| revert.seq));
    }
    let notes = locked.state.line_notes.all.iter();
    for note in notes.filter(|_| fresh_inbox(&locked.state, session_id).is_some()) {
        if let Some(words) = note.words_for(session_id) {
            let words = locked.journal.text(words)?;
            carried.extend(words.filter(|it| draft.add_note(it)).map(|_| note.seq));
        }
    }
    Ok((draft, carried))
}

fn persons_draft(locked: &Locked<'_>, inbox: &Inbox) -> Result<Draft> {
    let json = inbox.draft.as_ref().map(|draft| locked.journal.text(draft));
    match json.transpose()?.flatten() {
        Some(json) => Ok(serde_json::from_str(&json)?),
        None => Ok(Draft::default()),
    }
}

/// Only the rules that still fail in work that nobody has reviewed.
fn remediations_draft(locked: &Locked<'_>, inbox: &Inbox) -> Result<Draft> {
    let verdict = locked.pending_verdict()?;
    let mut rows = verdict.map(|verdict| verdict.rules).unwrap_or_default();
    rows.retain(|row| row.failed() && inbox.rules.iter().any(|id| id == row.name()));
    let mut draft = Draft::of_rules(&rows);
    draft.strategy = proposal(locked, &rows)?.and_then(Result::ok);
    Ok(draft)
}
