//! Tells a firing that a second installation repeats from one that happens again.
//!
//! A host runs the hooks of every installation that it finds: the user's, the repository's, and
//! perhaps the plugin that was meant for Claude Code. Whichever comes first is recorded and answers.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::mem;
use std::time::Duration;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::input::Happening;
use super::{Hook, transcript};
use crate::events::{Ending, Time};
use crate::store::Lock;

/// A host may run the hooks one by one, and each may take until its timeout.
const MEMORY: Duration = Duration::from_secs(60);
/// Room for far more tool calls than a host runs side by side.
const TAIL_BYTES: u64 = 8 << 10;
const LOCK_PATIENCE: Duration = Duration::from_millis(200);

/// Which of our installations the host is calling.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Installation {
    Plugin,
    User,
    Project,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Firing {
    key: u64,
    from: Installation,
    at: Time,
}

/// Whether another installation has reported `happening`. In doubt it has not, since a lost event
/// is worse than a second one.
pub fn is_repeat(hook: &Hook<'_>, from: Installation, happening: &Happening) -> bool {
    let look_up = |key| -> io::Result<bool> {
        let path = hook.dir.firings();
        let lock = || Lock::within(&path, LOCK_PATIENCE);
        let lock = lock().or_else(|error| match happening {
            // A session that is over gets no folder again.
            Happening::TurnEnd(end) if end.ending == Ending::SessionEnded => Err(error),
            _ => hook.dir.create().and_then(|()| lock()),
        });
        let Some(lock) = lock? else {
            return Ok(false);
        };
        let (tail, digits) = (transcript::tail(&path, TAIL_BYTES), format!("{key}"));
        let lines = tail.iter().flat_map(|it| it.lines());
        let lines = lines.filter(|line| line.contains_str(&digits));
        let earlier = Vec::from_iter(lines.filter_map(|line| serde_json::from_slice(line).ok()));
        let at = Time::now();
        let firing = Firing { key, from, at };
        let line = serde_json::to_string(&firing)? + "\n";
        lock.file().write_all(line.as_bytes())?;
        Ok(is_behind(&earlier, firing))
    };
    key(happening).is_some_and(|key| look_up(key).unwrap_or(false))
}

/// Whether some installation has reported the same more often than the one that now does.
fn is_behind(earlier: &[Firing], now: Firing) -> bool {
    let is_same = |it: &&Firing| it.key == now.key && now.at.since(it.at) < MEMORY;
    let same = earlier.iter().filter(is_same);
    let count = |from| same.clone().filter(|it| it.from == from).count();
    same.clone().any(|it| count(it.from) > count(now.from))
}

/// `None` for what does no harm twice.
fn key(happening: &Happening) -> Option<u64> {
    let mut hasher = DefaultHasher::new();
    mem::discriminant(happening).hash(&mut hasher);
    match happening {
        Happening::SessionStart { .. } => {}
        Happening::Prompt { text } => text.hash(&mut hasher),
        Happening::BeforeTool(tool) | Happening::AfterTool(tool, _) => {
            (&tool.id, &tool.name, &tool.input).hash(&mut hasher);
        }
        Happening::TurnEnd(end) => {
            (mem::discriminant(&end.ending), end.after_block).hash(&mut hasher);
        }
        _ => return None,
    }
    Some(hasher.finish())
}

#[cfg(test)]
mod tests {
    use super::Installation::{Plugin, Project, User};
    use super::*;

    #[test]
    fn each_firing_counts_once_in_whatever_order_the_installations_report_it() {
        let mut random = fastrand::Rng::with_seed(1);
        for installations in [&[User][..], &[User, Project], &[User, Project, Plugin]] {
            for _ in 0..50 {
                let keys = Vec::from_iter((0..12).map(|_| random.u64(..3)));
                let reports = |&key| installations.iter().map(move |&from| (key, from));
                let mut reports = Vec::from_iter(keys.iter().flat_map(reports));
                random.shuffle(&mut reports);
                let at = Time(0);
                let all =
                    Vec::from_iter(reports.iter().map(|&(key, from)| Firing { key, from, at }));
                let counted = (0..all.len()).filter(|&at| !is_behind(&all[..at], all[at]));
                assert_eq!(counted.count(), keys.len());
            }
        }
    }

    #[test]
    fn an_old_firing_hides_no_new_one() {
        let firing = |from, ms| Firing {
            key: 1,
            from,
            at: Time(ms),
        };
        assert!(is_behind(&[firing(User, 0)], firing(Project, 59_000)));
        assert!(!is_behind(&[firing(User, 0)], firing(Project, 60_000)));
    }
}
