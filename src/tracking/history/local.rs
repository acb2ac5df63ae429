//! The commits and merges that were made on this machine.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::members::Span;
use super::moves::{BRANCHES, Deed, REMOTES, was_fetched, was_pushed};
use super::{History, Step};
use crate::git::{Change, Oid, ReflogEntry};
use crate::tracking::delta::Fit;
use crate::tracking::marks;
use crate::tracking::register::{Accepted, Act, CommitFacts, Unreviewed};

pub const MAX_COMMITS: usize = 200_000;

/// Of the commits that one step takes off a branch. The lines of any more are new when copied.
const MAX_DROPPED: usize = 500;

/// The commits that are new since the last fence.
#[derive(Default)]
pub struct NewCommits {
    /// Made here, parents first.
    local: Vec<Oid>,
    claims: HashMap<Oid, Claim>,
    /// Of local and fetched ones alike.
    pub ranks: HashMap<Oid, i64>,
}

/// The log entry of the command that made a commit.
pub struct Claim {
    origin: Option<String>,
    entry: ReflogEntry,
    /// A reset came before it, so it may be earlier commits made anew.
    follows_reset: bool,
}

impl History<'_> {
    /// A commit is someone else's only on evidence: it was there before, or it was fetched.
    pub(super) fn new_commits(&mut self, step: &Step<'_>) -> Result<NewCommits> {
        let (repo, known) = (self.register.repo, step.before.all());
        let entries = |test: fn(&ReflogEntry) -> bool| -> Vec<Oid> {
            let entries = step.moves_under(REMOTES).flat_map(|it| &it.entries);
            entries
                .filter(|it| test(it))
                .map(|it| it.new.clone())
                .collect()
        };
        let (pushed, mut fetched) = (entries(was_pushed), entries(was_fetched));
        let claims = self.claims(step);
        let mut tips = [step.after.local(), pushed.clone()].concat();
        // An agent's commit may be pushed, merged and deleted before any snapshot sees it.
        for (commit, Claim { origin, entry, .. }) in &claims {
            let span = step.span();
            if (span.0.0 / 1000..=span.1.0 / 1000).contains(&entry.seconds)
                && !(self.members)
                    .agents_in(origin.as_deref(), &span.narrowed_to(entry))
                    .is_empty()
                && entry.millis.is_none_or(|millis| millis <= span.1.0)
                && !fetched.is_empty()
            {
                tips.push(commit.clone());
            }
        }
        // A person's commit accepts its lines, even if their own rebase has dropped it since.
        for entry in step.moves_under(BRANCHES).flat_map(|it| &it.entries) {
            if let Some(Claim { origin, entry, .. }) = claims.get(&entry.new)
                && Deed::of(entry) == Deed::Commit
                && (self.members)
                    .agents_in(origin.as_deref(), &step.span().narrowed_to(entry))
                    .is_empty()
            {
                tips.push(entry.new.clone());
            }
        }
        tips.retain(|tip| !known.contains(tip) && repo.has(tip));
        let mut local: HashSet<Oid> = repo
            .commits(&tips, &known, MAX_COMMITS)?
            .into_iter()
            .collect();

        let checkouts = self.members.checkouts();
        // Without a log, a commit that was pushed and fetched back would look foreign.
        if checkouts.iter().any(|(_, it)| !it.log.is_empty())
            || self.members.agents_in(None, &[step.span()]).is_empty()
        {
            fetched.extend(checkouts.iter().flat_map(|(_, it)| it.fetched.clone()));
        }
        let mut foreign: HashSet<Oid> = repo
            .commits(&fetched, &known, MAX_COMMITS)?
            .into_iter()
            .collect();
        for tip in pushed
            .iter()
            .filter(|tip| foreign.contains(tip))
            .cloned()
            .collect::<Vec<_>>()
        {
            let earlier = repo.reachable(&fetched, std::slice::from_ref(&tip))?;
            let hidden: Vec<Oid> = earlier
                .into_iter()
                .filter(|it| *it != tip)
                .chain(known.clone())
                .collect();
            for own in repo.commits(&[tip], &hidden, MAX_COMMITS)? {
                foreign.remove(&own);
            }
        }
        let everything: HashSet<Oid> = &local | &foreign;
        local.retain(|id| claims.contains_key(id) || !foreign.contains(id));
        for id in self.only_tagged(local.iter().filter(|id| !claims.contains_key(id)), step)? {
            local.remove(&id);
        }

        let mut new = NewCommits {
            claims,
            ..NewCommits::default()
        };
        for id in self.parents_first(everything, &new.claims)? {
            self.progress.next_rank += 1;
            new.ranks.insert(id.clone(), self.progress.next_rank);
            if local.contains(&id) && self.register.db.facts(&id)?.is_none() {
                new.local.push(id);
            }
        }
        Ok(new)
    }

    fn claims(&self, step: &Step<'_>) -> HashMap<Oid, Claim> {
        let mut claims = HashMap::new();
        let mut read = |origin: Option<&String>, oldest_first: Vec<&ReflogEntry>| {
            let mut follows_reset = false;
            for entry in oldest_first {
                let deed = Deed::of(entry);
                if deed.makes_a_commit() {
                    let (origin, entry) = (origin.cloned(), self.timed(entry, step));
                    claims.insert(
                        entry.new.clone(),
                        Claim {
                            origin,
                            entry,
                            follows_reset,
                        },
                    );
                }
                // A stash logs a reset that stays where it is.
                let moves = entry.old.as_ref() != Some(&entry.new);
                follows_reset = if moves {
                    deed == Deed::Reset
                } else {
                    follows_reset
                };
            }
        };
        for branch in step.moves_under(BRANCHES) {
            read(None, branch.entries.iter().collect());
            if let Some(first) = branch
                .entries
                .first()
                .filter(|it| Deed::of(it) == Deed::Commit)
            {
                read(
                    self.members
                        .removed_origin(&branch.name[BRANCHES.len()..], first),
                    vec![first],
                );
            }
        }
        for (name, checkout) in self.members.checkouts() {
            read(Some(name), checkout.log.iter().rev().collect());
        }
        claims
    }

    /// A log has whole seconds, but for its last entry. The commit's own file has the rest.
    fn timed(&self, entry: &ReflogEntry, step: &Step<'_>) -> ReflogEntry {
        let written = || {
            let written =
                jiff::Timestamp::try_from(self.register.repo.written_at(&entry.new)?).ok();
            written
                .filter(|it| it.as_second().abs_diff(entry.seconds) <= 1)
                .map(jiff::Timestamp::as_millisecond)
        };
        let is_recent = entry.seconds >= step.before.at.0 / 1000 - 1;
        ReflogEntry {
            millis: entry.millis.or_else(|| is_recent.then(written)?),
            ..entry.clone()
        }
    }

    /// Those of `commits` that came with a tag, as a fetch of tags logs nothing.
    fn only_tagged<'c>(
        &self,
        commits: impl Iterator<Item = &'c Oid>,
        step: &Step<'_>,
    ) -> Result<HashSet<Oid>> {
        let repo = self.register.repo;
        let is_older = |id: &&Oid| {
            repo.commit(id)
                .is_ok_and(|it| it.seconds < step.before.at.0 / 1000)
        };
        let older: Vec<Oid> = commits.filter(is_older).cloned().collect();
        if older.is_empty() {
            return Ok(HashSet::new());
        }
        repo.reachable(
            &older,
            self.tagged
                .get_or_init(|| repo.tagged().unwrap_or_default()),
        )
    }

    /// Beyond that, an original comes before what may be a copy of it.
    pub(super) fn parents_first(
        &self,
        mut commits: HashSet<Oid>,
        claims: &HashMap<Oid, Claim>,
    ) -> Result<Vec<Oid>> {
        let mut starts = Vec::new();
        for id in &commits {
            let is_copy = claims
                .get(id)
                .is_some_and(|it| Deed::of(&it.entry) == Deed::Copy);
            let repo = self.register.repo;
            let made = (repo.commit(id)?.seconds, repo.written_at(id));
            starts.push((made, is_copy, id.clone()));
        }
        starts.sort();
        let mut to_visit: Vec<_> = starts
            .into_iter()
            .rev()
            .map(|(.., id)| (id, false))
            .collect();
        let mut ordered = Vec::new();
        while let Some((id, parents_are_done)) = to_visit.pop() {
            if parents_are_done {
                ordered.push(id);
            } else if commits.remove(&id) {
                let parents = self.register.repo.commit(&id)?.parents;
                to_visit.push((id, true));
                to_visit.extend(parents.into_iter().map(|parent| (parent, false)));
            }
        }
        Ok(ordered)
    }

    /// Reviewed commits that were rebased, reset or deleted away are still known in their copies.
    pub(super) fn record_dropped(&self, step: &Step<'_>) -> Result<()> {
        let (register, local) = (self.register, step.after.local());
        for (name, old) in &step.before.tips {
            let new = step.after.tips.get(name);
            if new == Some(old) || !name.starts_with(BRANCHES) {
                continue;
            }
            let kept = new.map_or(&local[..], std::slice::from_ref);
            let dropped = register
                .repo
                .commits(std::slice::from_ref(old), kept, MAX_DROPPED)?;
            for commit in dropped.iter().rev() {
                if register.db.facts(commit)?.is_none()
                    && register.repo.commit(commit)?.parents.len() < 2
                {
                    register.db.revise()?;
                    register.db.set_facts(commit, &CommitFacts::default())?;
                    for change in register.changes_of(commit)? {
                        register
                            .db
                            .insert(Some(commit), &change, &Unreviewed::Nothing, false)?;
                    }
                }
            }
        }
        Ok(())
    }

    pub(super) fn record_local(&mut self, step: &Step<'_>, new: &NewCommits) -> Result<()> {
        // A branch logs only the end of a rebase, and its work tree may be gone with the rest.
        let mut entries = step.moves_under(BRANCHES).flat_map(|it| &it.entries);
        let has_rebase = entries.any(|it| it.message.contains("(finish): "));
        for commit in &new.local {
            let claim = new.claims.get(commit);
            let origin = claim.and_then(|it| it.origin.clone());
            let when = claim.map_or(vec![step.span()], |it| step.span().narrowed_to(&it.entry));
            let agents = self.members.agents_in(origin.as_deref(), &when);
            let facts = CommitFacts {
                rank: new.ranks[commit],
                at: step.after.at,
                member: origin,
                ..CommitFacts::default()
            };
            self.register.db.revise()?;
            self.register.db.set_facts(commit, &facts)?;
            if agents.is_empty() {
                let is_copy = claim.map_or(has_rebase, |it| {
                    it.follows_reset || Deed::of(&it.entry) == Deed::Copy
                });
                let accepted = self.record_persons(commit, is_copy, &when)?;
                let act = Act::Committed {
                    commit: commit.clone(),
                };
                self.register.log(when[0].1, act, accepted)?;
            } else {
                self.record_agents(commit)?;
                self.note_agents(&agents, step.after.at);
            }
        }
        Ok(())
    }

    fn record_agents(&self, commit: &Oid) -> Result<()> {
        let register = self.register;
        let parents = register.repo.commit(commit)?.parents;
        for change in register.changes_of(commit)? {
            let mut unreviewed = register.unreviewed_in(&change, &parents, true)?;
            if parents.len() > 1 {
                unreviewed = self.less_reordered(&change, &unreviewed)?;
            }
            register
                .db
                .insert(Some(commit), &change, &unreviewed, false)?;
        }
        Ok(())
    }

    /// Where both sides of a merge add lines at one place, git's order may not be ours.
    fn less_reordered(&self, change: &Change, unreviewed: &Unreviewed) -> Result<Unreviewed> {
        let delta = self.register.delta(change)?;
        let lines = &unreviewed.lines(&delta) - &delta.reordered();
        Ok(Unreviewed::of(&delta, lines))
    }

    /// Rewriting history is no review, so the unreviewed lines of a copy stay so.
    fn record_persons(&self, commit: &Oid, is_copy: bool, when: &[Span]) -> Result<Accepted> {
        let register = self.register;
        let parents = register.repo.commit(commit)?.parents;
        let mut accepted = Accepted::new();
        for change in register.changes_of(commit)? {
            let mut originals = Vec::new();
            for record in register.open_apart_from(&change, &parents)? {
                if is_copy || self.is_in_agents_hands(record.commit.as_ref(), when)? {
                    originals.push(record);
                }
            }
            let unreviewed = register.copied_in(&change, &originals, 0.0)?;
            let open = register.db.open_in_file(&change.path)?;
            if unreviewed != Unreviewed::Everything
                && (register.accept_in(open, (&change, &unreviewed), Fit::Any)?
                    || (!is_copy && marks::any_in(register, &change)?))
            {
                accepted.insert(change.path.clone());
            }
            register
                .db
                .insert(Some(commit), &change, &unreviewed, false)?;
        }
        Ok(accepted)
    }

    /// A person's merge accepts the commits that it brings. Catching up with a remote does not.
    pub(super) fn accept_merges(&mut self, step: &Step<'_>) -> Result<()> {
        for branch in step.moves_under(BRANCHES) {
            let name = &branch.name[BRANCHES.len()..];
            let is_upstream = |it: &str| {
                let remote = it.strip_prefix(REMOTES).and_then(|it| it.split_once('/'));
                remote.is_some_and(|(_, theirs)| theirs == name)
            };
            let is_merge =
                |it: &&ReflogEntry| matches!(Deed::of(it), Deed::MergeCommit | Deed::FastForward);
            for entry in branch.entries.iter().filter(is_merge) {
                let when = step.span().narrowed_to(entry);
                let agents = self.members.agents_behind(entry, &when);
                if !agents.is_empty() {
                    self.note_agents(&agents, step.after.at);
                    continue;
                }
                let mut hidden = self.upstream_before(entry, step, is_upstream)?;
                hidden.extend(entry.old.clone());
                let mut brought = Vec::new();
                for commit in self.open_between(&hidden, &entry.new)? {
                    if !self.is_in_agents_hands(Some(&commit), &when)? {
                        brought.push(commit);
                    }
                }
                let accepted = self.register.accept_commits(&brought)?;
                self.register
                    .log(when[0].1, Act::Merged { into: name.into() }, accepted)?;
            }
        }
        Ok(())
    }

    fn is_in_agents_hands(&self, commit: Option<&Oid>, when: &[Span]) -> Result<bool> {
        let facts = commit
            .map(|id| self.register.db.facts(id))
            .transpose()?
            .flatten();
        Ok(facts.is_some_and(|facts| self.members.maker_is_busy(&facts, when)))
    }

    /// Where the branch's copies on remotes were, leaving out a push of the merge itself.
    fn upstream_before(
        &self,
        merge: &ReflogEntry,
        step: &Step<'_>,
        is_upstream: impl Fn(&str) -> bool,
    ) -> Result<Vec<Oid>> {
        let mut tips = step.before.named(&is_upstream);
        for remote in step.moves_under(REMOTES).filter(|it| is_upstream(&it.name)) {
            for entry in &remote.entries {
                let pushed = std::slice::from_ref(&entry.new);
                let holds_merge = !(self.register.repo)
                    .reachable(std::slice::from_ref(&merge.new), pushed)?
                    .is_empty();
                if !holds_merge
                    || merge.message.starts_with("pull")
                    || entry.new == merge.new && was_fetched(entry)
                {
                    tips.push(entry.new.clone());
                }
            }
        }
        Ok(tips)
    }

    /// The commits with unreviewed lines that `tip` has and `hidden` lack.
    pub(super) fn open_between(&self, hidden: &[Oid], tip: &Oid) -> Result<Vec<Oid>> {
        let under = self.register.open_under(Some(tip))?.into_iter();
        let mut open: Vec<Oid> = under.rev().map(|(id, _)| id).collect();
        let earlier = self.register.repo.reachable(&open, hidden)?;
        open.retain(|id| !earlier.contains(id));
        Ok(open)
    }
}
