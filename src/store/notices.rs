//! The lines that tell the person of verdicts in the agent's window.
//!
//! A worker only signals that there is news. The lines are made when the host asks for them, from
//! every repository of the session, so that one verdict can never hide a worse one.

use std::cmp::Reverse;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::{DataDir, Glance, SessionDir, Store};
use crate::events::{Level, Mode};
use crate::projections::{State, Verdict};
use crate::{platform, text};

/// In the watched file, it stands before any news that is not a verdict's.
const SIGNAL: &str = "news\n";

/// Tells a session that has stopped of `verdict`, unless it has been told of it as it is.
pub fn announce(store: &Store, session_id: &str, verdict: &Verdict) -> io::Result<()> {
    let session = SessionDir::new(&store.data, session_id);
    let (note, told) = (
        session.told(&store.root),
        format!("{} {}", verdict.id, verdict.alert_revision),
    );
    if verdict.mode != Mode::Active
        || !session.exists()
        || fs::read_to_string(&note).is_ok_and(|known| known == told)
    {
        return Ok(());
    }
    signal(&session, None)?;
    platform::write_private(&note, told.as_bytes())
}

/// Tells a session `news`, ahead of its verdicts, unless it has ended.
pub fn post(data: &DataDir, session_id: &str, news: &str) -> io::Result<()> {
    let session = SessionDir::new(data, session_id);
    if session.exists() {
        signal(&session, Some(news))
    } else {
        Ok(())
    }
}

fn signal(session: &SessionDir, news: Option<&str>) -> io::Result<()> {
    let waiting = fs::read_to_string(session.notice()).unwrap_or_default();
    let news = news.or(waiting.strip_prefix(SIGNAL)).unwrap_or_default();
    platform::write_private(&session.notice(), [SIGNAL, news].concat().as_bytes())
        // A longer file is a signal too, and its hole takes no room on a full disk.
        .or_else(|_| platform::open_private(&session.notice())?.set_len(waiting.len() as u64 + 1))
}

/// For a worker that has failed and no longer counts as alive. Its fault may have become a verdict
/// that it could not announce, so each session of `state` is told whatever stands.
pub fn announce_setback(store: &Store, state: &State) {
    if state.mode != Mode::Active {
        return;
    }
    if Glance::of(&store.dir).setback.is_some() {
        store.withdraw_green();
    }
    for stop in &state.unjudged_stops {
        let session = SessionDir::new(&store.data, &stop.session_id);
        if session.exists() {
            let _ = signal(&session, None);
        }
    }
}

/// What there is to tell a session, once: a line for each repository for which `is_active`,
/// worst first. A verdict that the person has dealt with meanwhile has none.
pub fn take(data: &DataDir, session_id: &str, is_active: impl Fn(&Path) -> bool) -> Option<String> {
    let session = SessionDir::new(data, session_id);
    let waiting = fs::read_to_string(session.notice())
        .ok()
        .filter(|text| !text.is_empty())?;
    // The file is emptied rather than removed, since it is watched.
    platform::write_private(&session.notice(), b"").ok()?;

    let roots = session.repos();
    let line = |root: &PathBuf| {
        let (level, words) = match Glance::of(&data.repo(root)) {
            Glance {
                setback: Some(setback),
                verdict,
                ..
            } => {
                let level = verdict.map_or(Level::Unsure, |it| it.look.verdict);
                (level, setback.headline().into())
            }
            Glance {
                verdict: Some(verdict),
                ..
            } => (verdict.look.verdict, verdict.news()),
            Glance { judging, .. } => judging.then(|| (Level::Unsure, "judging…".into()))?,
        };
        Some((Reverse(level), name(root, &roots) + &words))
    };
    let mut lines: Vec<_> = roots
        .iter()
        .filter(|root| is_active(root))
        .filter_map(line)
        .collect();
    lines.sort();
    let mut lines: Vec<String> = lines.into_iter().map(|(_, line)| line).collect();
    if let Some(news) = waiting
        .trim_end_matches('\0')
        .strip_prefix(SIGNAL)
        .filter(|news| !news.is_empty())
    {
        let first = lines.first_mut()?;
        *first = format!("{news}; {first}");
    }
    let lines: Vec<String> = lines
        .iter()
        .map(|line| format!("jev-lens: {}", text::one_line(line)))
        .collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}

/// As much of `root` as tells it from the others, ready to lead a line.
fn name(root: &Path, roots: &[PathBuf]) -> String {
    let namesakes = roots
        .iter()
        .filter(|other| other.file_name() == root.file_name());
    match root.file_name() {
        _ if roots.len() == 1 => String::new(),
        Some(name) if namesakes.count() == 1 => format!("{}: ", name.display()),
        _ => format!("{}: ", root.display()),
    }
}
