//! Who made a pending change, and for which prompt.

use std::collections::BTreeMap;

use anyhow::Result;

use super::marks::{FileMarks, Marks};
use crate::change::keys::{self, Key};
use crate::events::{Author, Position, Seq};
use crate::git::{Change, Repo};

pub struct Authorship<'a> {
    repo: &'a Repo,
    /// Absent when everything counts as the agent's.
    marks: Option<Marks<'a>>,
}

pub struct Attribution {
    pub author: Author,
    /// The prompts behind most of the agent's lines: several if the turns could not tell.
    pub likeliest: Vec<Seq>,
    /// The share of the agent's lines that they account for.
    pub share: f64,
    /// Every prompt behind any of its lines, oldest first.
    pub prompts: Vec<Seq>,
    marks: FileMarks,
}

impl Attribution {
    pub fn agent_added(&self, line: &str) -> bool {
        self.author == Author::Agent || self.marks.has(Key::added(line.as_bytes()))
    }
}

impl<'a> Authorship<'a> {
    pub fn at(repo: &'a Repo, position: &Position) -> Result<Self> {
        Ok(Self {
            repo,
            marks: Some(Marks::open(repo, &position.marks)?),
        })
    }

    pub fn all_agent(repo: &'a Repo) -> Self {
        Self { repo, marks: None }
    }

    pub fn of(&self, change: &Change) -> Result<Attribution> {
        let marks = self
            .marks
            .as_ref()
            .map(|marks| marks.of(&change.path))
            .transpose()?
            .unwrap_or_default();
        if marks.is_empty() {
            let author = if self.marks.is_some() {
                Author::Person
            } else {
                Author::Agent
            };
            return Ok(Attribution {
                author,
                likeliest: Vec::new(),
                share: 1.0,
                prompts: Vec::new(),
                marks,
            });
        }
        let keys = keys::between(
            self.repo,
            &change.path,
            change.old.as_ref(),
            change.new.as_ref(),
        )?;
        let mut lines_for: BTreeMap<&[Seq], usize> = BTreeMap::new();
        for mark in keys.iter().filter_map(|&key| marks.get(key)) {
            *lines_for.entry(&mark.prompts).or_default() += 1;
        }
        let marked: usize = lines_for.values().sum();
        if marked == 0
            && let Some(mark) = marks.get(Key::content(change.new.as_ref()))
        {
            lines_for.insert(&mark.prompts, 1);
        }
        let author = match marked {
            _ if lines_for.is_empty() => Author::Person,
            marked if marked == keys.len() => Author::Agent,
            _ => Author::Both,
        };
        let (likeliest, lines) = lines_for
            .iter()
            .max_by_key(|&(_, lines)| lines)
            .map_or((&[][..], 1), |(p, n)| (*p, *n));
        let mut prompts: Vec<Seq> = lines_for
            .keys()
            .flat_map(|prompts| prompts.iter().copied())
            .collect();
        prompts.sort_unstable();
        prompts.dedup();
        let (likeliest, share) = (likeliest.to_vec(), lines as f64 / marked.max(1) as f64);
        Ok(Attribution {
            author,
            likeliest,
            share,
            prompts,
            marks,
        })
    }
}
