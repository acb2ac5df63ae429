//! The reviewer's lane: which passages it is to read, asking it, and its answers as evidence.
//!
//! Alone it reads every passage, and beside Jev those that are flagged. Answers are cached by
//! content, so a finding follows its line and nothing unchanged is asked about twice.

mod conclusion;
mod names;
mod quotes;
mod related;
mod reply;
mod request;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::mem;
use std::rc::Rc;

use anyhow::Result;

use self::related::Surroundings;
use self::reply::Answer;
use super::Context;
use super::evidence::PendingFile;
use super::material::Passage;
use super::prompts::{Task, Tasks};
use crate::ask::{Asker, Reviewer};
use crate::chat;
use crate::events::{Author, FileEvidence, Judge, Policy, Trigger};
use crate::git::Oid;
use crate::jev::{self, Size};
use crate::privacy::Redacted;
use crate::projections::verdict::{Flag, flagged_hunks, raises};
use crate::repo_path::RepoPath;

const LANE: &str = "reviewer";
const MAX_PASSAGES_IN_REQUEST: usize = 64;

/// What the person asks to have explained. Without a path, it is everything.
#[derive(Clone, Debug, Default)]
pub struct Place {
    pub path: Option<RepoPath>,
    pub line: Option<u32>,
}

pub struct Lane<'a> {
    context: &'a Context<'a>,
    trees: (&'a Oid, &'a Oid),
    guidance: Vec<Redacted>,
    files: Vec<File>,
    items: Vec<Item>,
    /// Both by the key of an item.
    answers: HashMap<String, Answer>,
    misses: HashMap<String, Miss>,
    /// The keys of flawed answers that are to be asked for again.
    doubted: HashSet<String>,
    /// The run's judge before the reviewer had a part in it.
    judge_before: Option<Judge>,
}

struct File {
    /// As it is without the reviewer's word.
    evidence: FileEvidence,
    /// What the reviewer knows it by.
    name: Redacted,
}

/// A passage of one of the files.
struct Item {
    file: usize,
    key: String,
    passage: Passage,
    task: Rc<Task>,
    is_wanted: bool,
}

/// Why a passage that was wanted has no answer.
#[derive(Clone)]
enum Miss {
    Error(chat::Error),
    NoAnswer,
    LeftOut,
}

fn key(reviewer: &Reviewer, file: &FileEvidence, passage: &Passage, task: &Task) -> String {
    let rows: Vec<_> = passage
        .rows
        .iter()
        .map(|row| (row.sign, &row.text))
        .collect();
    reviewer.key(&(
        LANE,
        request::VERSION,
        &task.hash,
        &file.path,
        &passage.header,
        rows,
    ))
}

/// Whether some passage of `file` has no answer in the cache.
pub fn needs_request(asker: &Asker<'_>, file: &PendingFile, tasks: &Tasks<'_>) -> Result<bool> {
    for (reviewer, passage) in asker.reviewer.iter().cycle().zip(&file.passages) {
        let key = key(
            reviewer,
            &file.evidence,
            passage,
            &tasks.behind(&passage.causes),
        );
        if asker.cached::<Answer>(&key)?.is_none() {
            return Ok(true);
        }
    }
    Ok(false)
}

impl<'a> Lane<'a> {
    /// Takes the passages of `pending`, and what the cache knows of them. `None` if it is off.
    pub fn begin(
        context: &'a Context<'a>,
        asker: &Asker<'_>,
        trees: (&'a Oid, &'a Oid),
        pending: &mut [PendingFile],
        tasks: &Tasks<'_>,
        (trigger, explain): (Trigger, Option<&Place>),
    ) -> Result<Option<Self>> {
        let Some(reviewer) = &asker.reviewer else {
            return Ok(None);
        };
        let (mut files, mut items) = (Vec::new(), Vec::new());
        for it in pending.iter_mut().filter(|it| !it.passages.is_empty()) {
            let passages = mem::take(&mut it.passages);
            let wanted = match explain {
                Some(place) => place.choose(&it.evidence.path, &passages),
                None if context.asks_jev => {
                    flagged(&it.evidence, &passages, &context.settings.policy)
                }
                None => vec![true; passages.len()],
            };
            for (passage, is_wanted) in passages.into_iter().zip(wanted) {
                let task = tasks.behind(&passage.causes);
                let key = key(reviewer, &it.evidence, &passage, &task);
                items.push(Item {
                    file: files.len(),
                    key,
                    passage,
                    task,
                    is_wanted,
                });
            }
            let name = Redacted::new(it.evidence.path.as_str()).one_line();
            files.push(File {
                evidence: it.evidence.clone(),
                name,
            });
        }
        let mut lane = Self {
            context,
            trees,
            guidance: tasks.brief.rules.to_vec(),
            files,
            items,
            answers: HashMap::new(),
            misses: HashMap::new(),
            doubted: HashSet::new(),
            judge_before: None,
        };
        lane.read_cache(asker)?;
        // A stop never pays twice for one passage. A person who asks again means that.
        let flawed = lane
            .answers
            .iter()
            .filter(|(_, answer)| answer.flaw.is_some());
        lane.doubted = flawed
            .filter(|_| trigger == Trigger::Manual)
            .map(|(key, _)| key.clone())
            .collect();
        Ok(Some(lane))
    }

    /// Takes in the answers that other judges have had.
    pub fn read_cache(&mut self, asker: &Asker<'_>) -> Result<()> {
        for Item { key, .. } in &self.items {
            if !self.answers.contains_key(key) {
                self.answers
                    .extend(asker.cached(key)?.map(|it| (key.clone(), it)));
            }
        }
        Ok(())
    }

    /// Whether it is wanted and nothing has come of that yet.
    fn is_open(&self, Item { key, is_wanted, .. }: &Item) -> bool {
        let is_known = self.answers.contains_key(key) && !self.doubted.contains(key);
        *is_wanted && !is_known && !self.misses.contains_key(key)
    }

    /// Asks about every open passage, unless that has been put off.
    pub fn ask(&mut self, asker: &mut Asker<'_>) -> Result<()> {
        let mut groups = match asker.reviewer.as_ref().is_some_and(|it| it.is_asked) {
            true => self.groups(),
            false => Vec::new(),
        };
        if groups.is_empty() {
            return Ok(());
        }
        let asked = groups
            .iter()
            .flatten()
            .map(|&at| &self.files[self.items[at].file].evidence.path);
        let surroundings = Surroundings::of(self.context, self.trees, asked.collect())?;
        let mut has_room = true;
        while !groups.is_empty() {
            let prompt = |group: &Vec<usize>| {
                let items: Vec<&Item> = group.iter().map(|&at| &self.items[at]).collect();
                let related = has_room.then(|| surroundings.related_to(&self.files, &items));
                request::prompt(self, &items, &related.unwrap_or_default())
            };
            let replies = asker.consult(LANE, groups.iter().map(prompt), &request::schema())?;
            let mut fresh = HashMap::new();
            for (mut group, reply) in mem::take(&mut groups).into_iter().zip(replies) {
                match reply {
                    Err(chat::Error::TooLarge) if group.len() > 1 || has_room => {
                        let second = group.split_off(group.len().div_ceil(2));
                        groups.extend([group, second].into_iter().filter(|it| !it.is_empty()));
                    }
                    reply => self.take_in(&group, reply, &mut fresh),
                }
            }
            asker.remember(&fresh)?;
            self.answers.extend(fresh);
            has_room = false;
        }
        self.doubted.clear();
        Ok(())
    }

    /// The open items of each request: the newest work first, and a file's passages together.
    fn groups(&self) -> Vec<Vec<usize>> {
        let (mut keys, mut newest) = (HashSet::new(), vec![None; self.files.len()]);
        let is_due =
            |&at: &usize| self.is_open(&self.items[at]) && keys.insert(&self.items[at].key);
        let mut open: Vec<usize> = (0..self.items.len()).filter(is_due).collect();
        for Item { file, passage, .. } in open.iter().map(|&at| &self.items[at]) {
            newest[*file] = newest[*file].max(passage.causes.last());
        }
        open.sort_by_key(|&at| {
            let file = self.items[at].file;
            (
                self.files[file].evidence.author == Author::Person,
                Reverse(newest[file]),
            )
        });
        let room = Size::bytes(self.context.settings.max_chars * 3 / 4);
        jev::pack(open, MAX_PASSAGES_IN_REQUEST, room, |&at| {
            Size::bytes(self.items[at].passage.bytes())
        })
    }

    fn take_in(
        &mut self,
        group: &[usize],
        reply: Result<chat::Reply, chat::Error>,
        fresh: &mut HashMap<String, Answer>,
    ) {
        let items: Vec<&Item> = group.iter().map(|&at| &self.items[at]).collect();
        let shown: Vec<_> = items
            .iter()
            .map(|it| (self.files[it.file].name.as_str(), &it.passage))
            .collect();
        let read = reply
            .map_err(Miss::Error)
            .and_then(|it| reply::read(&it, &shown).ok_or(Miss::NoAnswer));
        for (at, Item { key, .. }) in items.into_iter().enumerate() {
            match read.as_ref().map(|answers| answers[at].clone()) {
                Ok(Some(answer)) => drop(fresh.insert(key.clone(), answer)),
                Ok(None) => drop(self.misses.insert(key.clone(), Miss::LeftOut)),
                Err(miss) => drop(self.misses.insert(key.clone(), miss.clone())),
            }
        }
    }
}

/// Which of `passages` hold what Jev or a signal has flagged.
fn flagged(file: &FileEvidence, passages: &[Passage], policy: &Policy) -> Vec<bool> {
    let is_raised = matches!(raises(file, policy), Some(Flag::Signal | Flag::Score));
    let hunks = flagged_hunks(file, policy);
    let holds = |passage: &Passage| {
        hunks
            .get(passage.hunks.clone())
            .is_none_or(|it| it.is_empty() || it.contains(&true))
    };
    passages
        .iter()
        .map(|passage| is_raised && holds(passage))
        .collect()
}

impl Place {
    /// A line stands for the passage nearest to it.
    fn choose(&self, path: &RepoPath, passages: &[Passage]) -> Vec<bool> {
        let distance = |passage: &Passage| {
            let line = self.line?;
            passage
                .lines
                .iter()
                .flatten()
                .map(|own| own.abs_diff(line))
                .min()
        };
        let nearest = passages.iter().map(distance).min().flatten();
        let is_meant = self.path.as_ref().is_none_or(|meant| meant == path);
        passages
            .iter()
            .map(|passage| is_meant && distance(passage) == nearest)
            .collect()
    }
}
