//! Tells the commits that a turn made from those that it only pulled, merged or switched to.
//!
//! A commit is someone else's only on evidence: it was there when the turn began, or it was
//! fetched. Names and dates prove nothing, since the agent commits under the person's name.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Result, bail};

use crate::events::Picture;
use crate::git::{Content, Entry, Mode, Oid, ReflogEntry, Repo};

const MAX_COMMITS: usize = 200_000;
const MAX_REFLOG_ENTRIES: usize = 2000;
/// Of the fetches that one pull may bring in.
const MAX_FETCHES: usize = 50;

const STASH: &str = "refs/stash";

/// Where each ref pointed.
pub type Tips = BTreeMap<String, Oid>;

pub fn write_tips(repo: &Repo, tips: &Tips) -> Result<Oid> {
    repo.write_blob(&serde_json::to_vec(tips)?)
}

fn read_tips(repo: &Repo, blob: &Oid) -> Result<Tips> {
    match repo.read(&Entry {
        mode: Mode::File,
        id: blob.clone(),
    })? {
        Content::Bytes(bytes) => Ok(serde_json::from_slice(&bytes)?),
        // With no refs known, every new commit is in doubt, and so the agent's.
        Content::TooLarge(_) => Ok(Tips::new()),
        _ => bail!("the record of the branches is missing"),
    }
}

/// Whether the command behind a reflog entry made the commit that it names.
pub fn made_a_commit(entry: &ReflogEntry) -> bool {
    let (action, detail) = entry
        .message
        .split_once(": ")
        .unwrap_or((&entry.message, ""));
    let command = action.split(' ').next().unwrap_or_default();
    let rebase_steps = [
        "(pick)",
        "(reword)",
        "(edit)",
        "(squash)",
        "(fixup)",
        "(continue)",
        "(merge)",
    ];
    matches!(command, "commit" | "cherry-pick" | "revert" | "am")
        || rebase_steps.iter().any(|step| action.ends_with(step))
        || detail.starts_with("Merge made")
}

fn was_fetched(entry: &ReflogEntry) -> bool {
    entry.message.starts_with("fetch") || entry.message.starts_with("pull")
}

/// How the refs moved between two pictures.
pub struct History<'a> {
    repo: &'a Repo,
    before: &'a Picture,
    after: &'a Picture,
    old_tips: Tips,
    new_tips: Tips,
}

/// What `HEAD` rests on, beneath the commits that the turn made.
#[derive(Default)]
pub struct Foundation {
    /// Reached through first parents.
    pub base: Option<Oid>,
    /// Merged in.
    pub merged: Vec<Oid>,
    /// Made in the turn, and left on another branch or beneath someone else's commits.
    pub elsewhere: Vec<Oid>,
}

impl<'a> History<'a> {
    pub fn between(repo: &'a Repo, before: &'a Picture, after: &'a Picture) -> Result<Self> {
        let (old_tips, new_tips) = (
            read_tips(repo, &before.tips)?,
            read_tips(repo, &after.tips)?,
        );
        Ok(Self {
            repo,
            before,
            after,
            old_tips,
            new_tips,
        })
    }

    pub fn foundation(&self) -> Result<Foundation> {
        let mut made = self.made()?;
        let mut foundation = Foundation::default();
        let mut under_head = HashSet::new();
        let mut to_visit: Vec<(Oid, bool)> = self
            .after
            .head
            .commit
            .iter()
            .map(|head| (head.clone(), true))
            .collect();
        while let Some((id, by_first_parents)) = to_visit.pop() {
            if made.remove(&id) {
                let parents = self.repo.commit(&id)?.parents.into_iter().enumerate().rev();
                to_visit
                    .extend(parents.map(|(nth, parent)| (parent, by_first_parents && nth == 0)));
                under_head.insert(id);
            } else if by_first_parents {
                foundation.base = Some(id);
            } else if !under_head.contains(&id) && !foundation.merged.contains(&id) {
                foundation.merged.push(id);
            }
        }
        foundation.elsewhere = made.into_iter().collect();
        Ok(foundation)
    }

    /// The commits that were rebased or amended away on any branch.
    pub fn rewritten(&self, limit: usize) -> Result<Vec<Oid>> {
        let mut gone = Vec::new();
        for (name, new) in self.moved("refs/heads/") {
            if let Some(old) = self.old_tips.get(name) {
                gone.extend(self.repo.commits(
                    std::slice::from_ref(old),
                    std::slice::from_ref(new),
                    limit,
                )?);
            }
        }
        Ok(gone)
    }

    pub fn stash_moved(&self) -> bool {
        self.old_tips.get(STASH) != self.new_tips.get(STASH)
    }

    pub fn new_stashes(&self) -> Result<Vec<Oid>> {
        if !self.stash_moved() {
            return Ok(Vec::new());
        }
        let log = self.repo.reflog(STASH, MAX_REFLOG_ENTRIES)?;
        // After a pop, the old top is gone and nothing says which of the rest are new.
        let old_top = self.old_tips.get(STASH);
        let known = log.iter().position(|entry| Some(&entry.new) == old_top);
        let count = known.unwrap_or(if old_top.is_some() { 1 } else { log.len() });
        Ok(log.into_iter().take(count).map(|entry| entry.new).collect())
    }

    /// The fetches of a remote's default branch that have now reached `HEAD`, oldest first, each
    /// as the commits it went from and to. What they hold was merged there. A push is no fetch.
    pub fn pulled_from_default_branch(&self) -> Result<Vec<(Oid, Oid)>> {
        let mut pulled = Vec::new();
        for name in self.repo.remote_default_branches()? {
            let mut seen_before = false;
            for entry in self.repo.reflog(&name, MAX_FETCHES)? {
                seen_before |= self.old_tips.get(&name) == Some(&entry.new);
                if seen_before && self.is_under(&entry.new, self.before)? {
                    break;
                }
                if was_fetched(&entry) && self.is_under(&entry.new, self.after)? {
                    pulled.extend(
                        entry
                            .old
                            .filter(|old| self.repo.has(old))
                            .map(|old| (old, entry.new)),
                    );
                }
            }
        }
        pulled.reverse();
        Ok(pulled)
    }

    pub fn merge_base(&self, a: &Oid, b: &Oid) -> Result<Option<Oid>> {
        if self.repo.has(a) && self.repo.has(b) {
            self.repo.merge_base(a, b)
        } else {
            Ok(None)
        }
    }

    fn is_under(&self, commit: &Oid, picture: &Picture) -> Result<bool> {
        match &picture.head.commit {
            Some(head) => Ok(self.merge_base(commit, head)?.as_ref() == Some(commit)),
            None => Ok(false),
        }
    }

    fn moved(&self, prefix: &'static str) -> impl Iterator<Item = (&String, &Oid)> {
        self.new_tips.iter().filter(move |&(name, tip)| {
            name.starts_with(prefix) && self.old_tips.get(name) != Some(tip)
        })
    }

    fn made(&self) -> Result<HashSet<Oid>> {
        let known: Vec<Oid> = self
            .old_tips
            .values()
            .chain(&self.before.head.commit)
            .cloned()
            .collect();
        let branches = self.moved("refs/heads/").map(|(_, tip)| tip);
        let heads: Vec<Oid> = branches
            .chain(&self.after.head.commit)
            .filter(|tip| !known.contains(tip))
            .cloned()
            .collect();
        if heads.is_empty() {
            return Ok(HashSet::new());
        }
        let mut made: HashSet<Oid> = self
            .repo
            .commits(&heads, &known, MAX_COMMITS)?
            .into_iter()
            .collect();

        // Without a reflog, a commit that was pushed and fetched back would look foreign.
        let mut local_log = self.repo.reflog("HEAD", MAX_REFLOG_ENTRIES)?;
        if local_log.is_empty() {
            return Ok(made);
        }
        for (name, _) in self.moved("refs/heads/") {
            local_log.extend(self.repo.reflog(name, MAX_REFLOG_ENTRIES)?);
        }
        let made_here: HashSet<Oid> = local_log
            .into_iter()
            .filter(made_a_commit)
            .map(|entry| entry.new)
            .collect();
        let mut fetched = self.repo.fetched();
        for (name, _) in self.moved("refs/remotes/") {
            fetched.extend(
                self.repo
                    .reflog(name, MAX_FETCHES)?
                    .into_iter()
                    .filter(was_fetched)
                    .map(|entry| entry.new),
            );
        }
        for id in self
            .repo
            .commits(&fetched, &known, MAX_COMMITS)?
            .iter()
            .filter(|id| !made_here.contains(id))
        {
            made.remove(id);
        }
        Ok(made)
    }
}
