//! Reads what git did between snapshots, in any work tree, and enters it in the register.
//!
//! Every snapshot is a *fence*: it says where the refs were at a known time. What moved between
//! two fences is an agent's if its time falls in a spell of the work tree that did it, and
//! otherwise a person's. Names and dates in commits prove nothing, as an agent uses the person's.

mod adoption;
mod local;
mod members;
mod moves;
mod remote;

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use self::members::{Members, Span};
pub use self::moves::{BRANCHES, Deed, Tips, new_stashes, write_tips};
use self::moves::{Fence, Move};
use self::remote::Fetch;
use super::register::Register;
use crate::events::{Head, Picture, Position, Time};
use crate::git::{self, Repo};
use crate::projections::State;
use crate::store::{SharedDir, Store};

const SWEEP_EVERY: Duration = Duration::from_hours(24);

/// How far the register has read.
#[derive(Default, Serialize, Deserialize)]
struct Progress {
    fence: Fence,
    /// The members whose earlier marks it has taken over.
    adopted: BTreeSet<String>,
    next_rank: i64,
    /// Fetches that may hold a merge of unreviewed work, and that no local branch has yet.
    fetches: Vec<Fetch>,
    /// When each member's agent was last seen to commit, merge or push.
    agent_acted: BTreeMap<String, Time>,
    swept: Time,
}

pub struct History<'a> {
    register: &'a Register<'a>,
    store: &'a Store,
    members: Members,
    progress: Progress,
    /// The other members' snapshots, oldest first, each with the member's index.
    waiting: VecDeque<(usize, Picture)>,
    tagged: OnceCell<Vec<git::Oid>>,
}

/// What happened between two fences.
struct Step<'a> {
    before: &'a Fence,
    after: &'a Fence,
    moves: Vec<Move>,
}

impl Step<'_> {
    fn span(&self) -> Span {
        Span(self.before.at, self.after.at)
    }

    fn moves_under(&self, prefix: &str) -> impl Iterator<Item = &Move> {
        self.moves
            .iter()
            .filter(move |it| it.name.starts_with(prefix))
    }
}

impl<'a> History<'a> {
    pub fn resume(
        register: &'a Register<'a>,
        (store, state): (&'a Store, &State),
        shared: &SharedDir,
    ) -> Result<Self> {
        let members = Members::read(store, state, shared);
        let others = members.all.iter().enumerate().skip(1);
        let mut waiting: Vec<(usize, Picture)> = others
            .flat_map(|(index, it)| {
                it.pictures
                    .iter()
                    .map(move |picture| (index, picture.clone()))
            })
            .collect();
        waiting.sort_by_key(|(_, picture)| picture.at);
        let progress = register.db.progress()?;
        let is_new = progress.is_none();
        let mut history = Self {
            register,
            store,
            members,
            progress: progress.unwrap_or_default(),
            waiting: waiting.into(),
            tagged: OnceCell::new(),
        };
        let fence = &mut history.progress.fence;
        // A clock that was put back must not leave every later snapshot looking old.
        fence.at = fence.at.min(Time::now());
        let was_replaced =
            !fence.tips.is_empty() && !fence.all().iter().any(|it| register.repo.has(it));
        if is_new || was_replaced {
            history.progress.fence = history.first_fence()?;
        }
        history.adopt()?;
        Ok(history)
    }

    /// Whatever was there when the first work tree began to be tracked needs no review.
    fn first_fence(&self) -> Result<Fence> {
        let members = self.members.all.iter().enumerate();
        let mut starts: Vec<_> = members
            .filter_map(|(index, it)| Some((index, &it.position.as_ref()?.seen)))
            .collect();
        starts.sort_by_key(|(_, picture)| picture.at);
        let repo = self.register.repo;
        for (index, picture) in starts {
            if let Some(tips) = self.tips_in(index, picture)
                && (tips.is_empty() || tips.values().any(|tip| repo.has(tip)))
            {
                let own = (
                    self.members.all[index].name.as_str(),
                    detached(&picture.head),
                );
                return Ok(Fence::default().next(picture.at, tips, own));
            }
        }
        Ok(Fence::default().next(Time::now(), repo.tips()?, ("", None)))
    }

    /// Reads up to `picture`, which is one of our own.
    pub fn read_until(&mut self, picture: &Picture) -> Result<()> {
        self.read_others(picture.at)?;
        let tips = self
            .tips_in(0, picture)
            .map_or_else(|| self.register.repo.tips(), Ok)?;
        self.cross(0, picture.at, tips, &picture.head)
    }

    /// Reads what only the other members have seen, and with `now` what nobody has.
    pub fn read_rest(&mut self, now: Option<(Time, Tips, Head)>) -> Result<()> {
        self.read_others(now.as_ref().map_or(Time(i64::MAX), |now| now.0))?;
        now.map_or(Ok(()), |(at, tips, head)| self.cross(0, at, tips, &head))
    }

    /// What agents have stashed in other work trees, and may not have been seen there: a stash
    /// that is popped here within the same turn leaves no trace where it was made.
    pub fn stashed_elsewhere(&self, position: &Position) -> Result<Vec<git::Change>> {
        let is_first_look = position.reviewed_head.is_none();
        let since = if is_first_look {
            Time::default()
        } else {
            position.seen.at
        };
        let mut changes = Vec::new();
        for stash in self.members.stashes_elsewhere(self.register.repo, since) {
            changes.extend(self.register.changes_of_stash(&stash)?);
        }
        Ok(changes)
    }

    pub fn agent_acted_since(&self, time: Time) -> bool {
        let acted = self.progress.agent_acted.get(&self.members.all[0].name);
        acted.is_some_and(|&at| at > time)
    }

    pub fn save(mut self) -> Result<()> {
        let (now, swept) = (Time::now(), self.progress.swept);
        if swept > now || now.since(swept) > SWEEP_EVERY {
            // A member that has not yet seen its branch rewritten still asks about the old commits.
            let positions = self.members.all.iter().flat_map(|it| &it.position);
            let heads = positions.filter_map(|it| it.seen.head.commit.clone());
            let mut tips = self.progress.fence.all();
            tips.extend(heads.filter(|head| self.register.repo.has(head)));
            self.register.sweep(&tips)?;
            self.progress.swept = now;
        }
        self.register.db.set_progress(&self.progress)
    }

    fn read_others(&mut self, until: Time) -> Result<()> {
        while let Some((member, picture)) = self.waiting.pop_front_if(|(_, it)| it.at <= until) {
            if picture.at > self.progress.fence.at
                && let Some(tips) = self.tips_in(member, &picture)
            {
                self.cross(member, picture.at, tips, &picture.head)?;
            }
        }
        Ok(())
    }

    /// A fence that cannot be read only makes the next step longer.
    fn tips_in(&self, member: usize, picture: &Picture) -> Option<Tips> {
        let own = moves::read_tips(self.register.repo, picture).ok();
        own.or_else(|| moves::read_tips(&self.store_of(member)?, picture).ok())
    }

    /// The repository, seen through another member's objects.
    fn store_of(&self, member: usize) -> Option<Repo> {
        Repo::open(&self.store.root, &self.members.all[member].objects).ok()
    }

    fn cross(&mut self, member: usize, at: Time, tips: Tips, head: &Head) -> Result<()> {
        let before = self.progress.fence.clone();
        let own = (self.members.all[member].name.as_str(), detached(head));
        // Another member has read past this snapshot, but could not see its detached `HEAD`.
        let after = if at < before.at {
            before.next(before.at, before.tips.clone(), own)
        } else {
            before.next(at, tips, own)
        };
        let moves = moves::between(self.register.repo, &before, &after)?;
        let step = Step {
            before: &before,
            after: &after,
            moves,
        };
        if before.tips == after.tips {
            self.land_if_merged(&step)?;
        } else {
            let new = self.new_commits(&step)?;
            self.record_dropped(&step)?;
            self.record_local(&step, &new)?;
            self.land_if_merged(&step)?;
            self.follow_remotes(&step, &new)?;
            self.accept_merges(&step)?;
            self.accept_pulled(&step)?;
        }
        self.progress.fence = after;
        Ok(())
    }

    fn note_agents(&mut self, agents: &[String], at: Time) {
        let acted = agents.iter().map(|member| (member.clone(), at));
        self.progress.agent_acted.extend(acted);
    }
}

fn detached(head: &Head) -> Option<git::Oid> {
    head.commit.clone().filter(|_| head.branch.is_none())
}
