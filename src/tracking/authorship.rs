//! Who made a pending change, and for which prompt.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;

use super::marks::{FileMarks, Marks};
use crate::change::diff::TextDiff;
use crate::change::hunks::Hunk;
use crate::change::keys::{self, Key};
use crate::events::{self, Author, Position, Seq};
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
        self.is_agents(Key::added(line.as_bytes()))
    }

    pub fn is_agents(&self, key: Key) -> bool {
        self.author == Author::Agent || self.marks.has(key)
    }

    /// Whether the change takes away work that the person had not committed.
    pub fn discards_work(&self) -> bool {
        self.marks.has_exactly(Key::discarded())
    }

    /// The `hunks` of the file's `diff`, which must not be redacted, as they are recorded, each
    /// with all the prompts that explain it.
    pub fn explain(&self, hunks: &[Hunk], diff: &TextDiff) -> Vec<(events::Hunk, Vec<Seq>)> {
        let [old, new] = [&diff.old, &diff.new].map(|text| keys::lines(text.as_bytes()));
        let keys: Vec<Vec<Key>> = hunks
            .iter()
            .map(|hunk| telling_keys(hunk, &old, &new))
            .collect();
        let mut copies: HashMap<Key, usize> = HashMap::new();
        for key in keys.iter().flatten() {
            *copies.entry(*key).or_default() += 1;
        }
        let explained = |(hunk, keys): (&Hunk, &Vec<Key>)| {
            // A line that stands twice has the prompt of whichever was written last.
            let own: Vec<Key> = keys
                .iter()
                .copied()
                .filter(|key| copies[key] == 1)
                .collect();
            let causes = [&own, keys].into_iter().map(|keys| self.prompts_of(keys));
            let causes = causes.into_iter().find(|prompts| !prompts.is_empty());
            (
                hunk.recorded(self.prompt_behind(keys)),
                causes.unwrap_or_else(|| self.prompts.clone()),
            )
        };
        hunks.iter().zip(&keys).map(explained).collect()
    }

    fn prompts_of(&self, keys: &[Key]) -> Vec<Seq> {
        let marks = keys.iter().filter_map(|&key| self.marks.get(key));
        let prompts: BTreeSet<Seq> = marks
            .flat_map(|mark| mark.prompts.iter().copied())
            .collect();
        prompts.into_iter().collect()
    }

    /// The prompt behind most of the lines, and of two the later. `None` if those lines are the
    /// person's, or if the turns could not tell.
    fn prompt_behind(&self, keys: &[Key]) -> Option<Seq> {
        let mut lines_for: BTreeMap<&[Seq], usize> = BTreeMap::new();
        for &key in keys {
            let prompts = self.marks.get(key).map_or(&[][..], |mark| &mark.prompts);
            *lines_for.entry(prompts).or_default() += 1;
        }
        match lines_for.into_iter().max_by_key(|&(_, lines)| lines)? {
            (&[prompt], _) => Some(prompt),
            _ => None,
        }
    }
}

/// Marks go by content, so every blank line and lone bracket has the latest prompt's.
fn telling_keys(hunk: &Hunk, old: &[&[u8]], new: &[&[u8]]) -> Vec<Key> {
    let mut lines = Vec::new();
    for replacement in &hunk.replacements {
        let (removed, added) = (&old[replacement.old.clone()], &new[replacement.new.clone()]);
        lines.extend(removed.iter().map(|line| (line, Key::removed(line))));
        lines.extend(added.iter().map(|line| (line, Key::added(line))));
    }
    let has_words = |line: &[u8]| line.iter().any(u8::is_ascii_alphanumeric);
    if lines.iter().any(|(line, _)| has_words(line)) {
        lines.retain(|(line, _)| has_words(line));
    }
    lines.into_iter().map(|(_, key)| key).collect()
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

#[cfg(test)]
mod tests {
    use super::*;

    /// The prompt of each hunk, after `turns` marked their lines: `-` removed, or else added.
    fn prompts(old: &str, new: &str, turns: &[(&[Seq], &str)]) -> Vec<Option<Seq>> {
        let key = |line: &str| match line.strip_prefix('-') {
            Some(line) => Key::removed(line.as_bytes()),
            None => Key::added(line.as_bytes()),
        };
        let mut marks = FileMarks::default();
        for (prompts, lines) in turns {
            marks.add(lines.lines().map(key), prompts);
        }
        let attribution = Attribution {
            author: Author::Both,
            likeliest: Vec::new(),
            share: 1.0,
            prompts: Vec::new(),
            marks,
        };
        let diff = TextDiff::new(old, new);
        let hunks = attribution.explain(&crate::change::hunks::split("a.js", &diff), &diff);
        hunks.iter().map(|(hunk, _)| hunk.prompt).collect()
    }

    #[test]
    fn each_hunk_has_its_own_prompt_though_they_share_brackets_and_blank_lines() {
        let (f, g) = ("function f() {\n\n}\n\n", "function g() {\n\n}\n");
        let found = prompts("", &format!("{f}{g}"), &[(&[3], f), (&[8], g)]);
        assert_eq!(found, [Some(3), Some(8)]);
    }

    #[test]
    fn the_prompt_behind_most_lines_wins_and_of_two_the_later() {
        let turns: &[(&[Seq], &str)] = &[(&[3], "a\nb\n-x"), (&[8], "c")];
        assert_eq!(prompts("", "a\nb\nc\n", turns), [Some(3)]);
        assert_eq!(prompts("", "a\nc\n", turns), [Some(8)]);
        assert_eq!(prompts("x\n", "", turns), [Some(3)]);
    }

    #[test]
    fn a_hunk_has_no_prompt_if_the_turns_cannot_tell_or_the_person_wrote_most_of_it() {
        assert_eq!(prompts("", "a\n", &[(&[3, 8], "a")]), [None]);
        assert_eq!(prompts("", "a\nb\nc\n", &[(&[3], "a")]), [None]);
    }
}
