//! Finds the definitions that a change uses, and the callers of what it changed.
//!
//! It goes by names, so it looks only in files that are *linked* to the changed one: the file
//! itself, one in its folder, or one that names it or is named by it, as an import does.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use anyhow::Result;

use super::names::{
    MIN_NAME_BYTES, calls, family, last_part, module, modules_in, shares_names, telling_names,
};
use super::{File, Item};
use crate::change::ChangedFile;
use crate::change::diff::Line;
use crate::filekind;
use crate::git::{Change, Entry, Oid};
use crate::judge::Context;
use crate::names::words;
use crate::privacy::Redacted;
use crate::repo_path::RepoPath;
use crate::syntax::{self, Declaration, Language};

const MAX_LISTED: usize = 3000;
/// For one verdict.
const MAX_READ: usize = 300;
const MAX_FILE_BYTES: usize = 512 << 10;
/// For each changed file.
const MAX_PARSED: usize = 12;

const MAX_DEFINITION_ROWS: usize = 40;
/// A name with more definitions than this says nothing about which is meant.
const MAX_NAMESAKES: usize = 2;
const MAX_CALLERS: usize = 3;
const AROUND_CALL: usize = 3;
const MAX_ROW_CHARS: usize = 200;
/// A request gets as much context as it has change, within these bounds.
const ROOM: Range<usize> = 1500..12_000;

pub struct Related {
    pub heading: Redacted,
    pub rows: Vec<Line<Redacted>>,
}

/// The source files near a change.
pub struct Surroundings<'a> {
    context: &'a Context<'a>,
    baseline: &'a Oid,
    listed: Vec<(RepoPath, Entry)>,
    /// Of each of those, and whether it is a test.
    families: Vec<Option<&'static str>>,
    tests: Vec<OnceCell<bool>>,
    read: RefCell<HashMap<usize, Option<Rc<Source>>>>,
}

struct Source {
    path: RepoPath,
    /// As the ignore list wants it.
    change: Change,
    text: String,
    outline: OnceCell<Vec<Declaration>>,
    redacted: OnceCell<Redacted>,
}

/// Rows of a source, from zero, and what they are.
struct Excerpt {
    source: Rc<Source>,
    rows: Range<usize>,
    what: &'static str,
}

impl<'a> Surroundings<'a> {
    pub fn of(
        context: &'a Context<'a>,
        (baseline, tree): (&'a Oid, &Oid),
        near: BTreeSet<&RepoPath>,
    ) -> Result<Self> {
        let near: Vec<&RepoPath> = near
            .into_iter()
            .filter(|it| filekind::is_source(it.as_str()))
            .collect();
        let limit = if near.is_empty() { 0 } else { MAX_LISTED };
        let mut listed = context.repo.files_near(tree, &near, limit)?;
        listed.retain(|(path, _)| filekind::is_source(path.as_str()));
        Ok(Self {
            context,
            baseline,
            families: listed.iter().map(|(path, _)| family(path)).collect(),
            tests: vec![OnceCell::new(); listed.len()],
            listed,
            read: RefCell::default(),
        })
    }

    /// For the passages of one request, the most telling first.
    pub fn related_to(&self, files: &[File], items: &[&Item]) -> Vec<Related> {
        let mut shown: Vec<(RepoPath, Range<usize>)> = Vec::new();
        for Item { file, passage, .. } in items {
            let bounds = passage.rows.first().zip(passage.rows.last());
            let rows =
                bounds.map(|(first, last)| first.new_line as usize - 1..last.new_line as usize);
            shown.extend(rows.map(|rows| (files[*file].evidence.path.clone(), rows)));
        }
        // Each list has a turn, so that no file and no sort of context crowds out the others.
        let mut ranked: Vec<(usize, Excerpt)> = Vec::new();
        for own in items.chunk_by(|a, b| a.file == b.file) {
            let path = &files[own[0].file].evidence.path;
            for found in [self.definitions(path, own), self.callers(path, own, files)] {
                ranked.extend(found.into_iter().enumerate());
            }
        }
        ranked.sort_by_key(|(rank, _)| *rank);

        let change: usize = items.iter().map(|item| item.passage.bytes()).sum();
        let mut room = change
            .clamp(ROOM.start, ROOM.end)
            .min(self.context.settings.max_chars / 3);
        let mut related = Vec::new();
        for (_, excerpt) in ranked {
            let overlaps = |(path, rows): &(RepoPath, Range<usize>)| {
                *path == excerpt.source.path
                    && rows.start < excerpt.rows.end
                    && excerpt.rows.start < rows.end
            };
            let size = excerpt
                .source
                .text
                .lines()
                .skip(excerpt.rows.start)
                .take(excerpt.rows.len());
            let size = size
                .map(|row| row.len().min(MAX_ROW_CHARS) + 6)
                .sum::<usize>()
                + excerpt.source.path.as_str().len();
            if size <= room && !shown.iter().any(overlaps) && self.may_send(&excerpt.source) {
                room -= size;
                related.push(excerpt.redacted());
                shown.push((excerpt.source.path.clone(), excerpt.rows));
            }
        }
        related
    }

    fn definitions(&self, path: &RepoPath, items: &[&Item]) -> Vec<Excerpt> {
        let own = self
            .listed
            .iter()
            .position(|(it, _)| it == path)
            .and_then(|at| self.source(at));
        let Some(own) = own else { return Vec::new() };
        let rows = items.iter().flat_map(|item| &item.passage.rows);
        let mut used: Vec<&str> = rows
            .filter(|row| row.sign == '+')
            .flat_map(|row| telling_names(&row.text))
            .collect();
        let mut wanted = HashSet::new();
        used.retain(|name| wanted.insert(*name));

        let named: HashSet<&str> = modules_in(&own.text).collect();
        let is_linked = |other: &RepoPath| {
            other == path || named.contains(module(other)) || shares_names(other, path)
        };
        let linked = self.nearest(path, is_linked);
        let sources = linked.filter_map(|at| self.source(at));
        let sources = sources.filter(|it| it.path == *path || it.may_declare(&wanted));
        let mut found: HashMap<String, Vec<Excerpt>> = HashMap::new();
        for source in sources.take(MAX_PARSED) {
            for it in source
                .outline()
                .iter()
                .filter(|it| !(it.is_tiny && it.parent.is_some()))
            {
                let name = last_part(&it.name);
                let is_nearer_known = found
                    .get(name)
                    .is_some_and(|it| it[0].source.path == *path && source.path != *path);
                if wanted.contains(name) && !is_nearer_known {
                    let rows = it.rows.start..it.rows.end.min(it.rows.start + MAX_DEFINITION_ROWS);
                    let what = if rows == it.rows {
                        "a definition in "
                    } else {
                        "the start of a definition in "
                    };
                    found.entry(name.to_owned()).or_default().push(Excerpt {
                        source: source.clone(),
                        rows,
                        what,
                    });
                }
            }
        }
        let each = used.into_iter().filter_map(|name| found.remove(name));
        each.filter(|namesakes| namesakes.len() <= MAX_NAMESAKES)
            .flatten()
            .collect()
    }

    fn callers(&self, path: &RepoPath, items: &[&Item], changed: &[File]) -> Vec<Excerpt> {
        let older = items
            .iter()
            .filter(|item| item.passage.rows.iter().any(|row| row.sign != '+'));
        let names = older
            .flat_map(|item| &item.passage.symbols)
            .map(|symbol| last_part(symbol));
        let mut left: HashMap<&str, usize> = HashMap::new();
        left.extend(
            names
                .filter(|name| name.len() >= MIN_NAME_BYTES && !name.contains(' '))
                .map(|name| (name, MAX_CALLERS)),
        );
        // Whatever calls a new declaration has changed too.
        let was_there = |row: &Line<Redacted>| {
            row.sign != '+' && left.keys().any(|name| row.text.contains(name))
        };
        let is_new = |item: &&Item| {
            let is_named = |symbol: &Redacted| {
                item.passage
                    .rows
                    .iter()
                    .any(|row| row.text.contains(last_part(symbol)))
            };
            item.passage.symbols.iter().all(is_named) && !item.passage.rows.iter().any(was_there)
        };
        let are_new = items.iter().all(is_new);
        let changed: HashSet<&RepoPath> = changed.iter().map(|it| &it.evidence.path).collect();
        let may_call = |other: &RepoPath| !left.is_empty() && (!are_new || changed.contains(other));
        let (mut found, mut nearest) = (Vec::new(), self.nearest(path, may_call));
        while !left.is_empty()
            && let Some(at) = nearest.next()
        {
            let Some(source) = self
                .source(at)
                .filter(|it| left.keys().any(|name| it.text.contains(name)))
            else {
                continue;
            };
            if source.path != *path
                && !shares_names(&source.path, path)
                && !modules_in(&source.text).any(|it| it == module(path))
            {
                continue;
            }
            for (row, line) in source.text.lines().enumerate() {
                let Some(name) = left.keys().copied().filter(|name| calls(line, name)).min() else {
                    continue;
                };
                if !source
                    .outline()
                    .iter()
                    .any(|it| it.name_row == row && last_part(&it.name) == name)
                {
                    let rows = row.saturating_sub(AROUND_CALL)..row + AROUND_CALL + 1;
                    found.push(Excerpt {
                        source: source.clone(),
                        rows,
                        what: "a caller in ",
                    });
                    left.entry(name).and_modify(|count| *count -= 1);
                    left.retain(|_, count| *count > 0);
                }
            }
        }
        found
    }

    /// The wanted files in the language of `path`: itself, then by their folder's distance, and tests last.
    fn nearest(
        &self,
        path: &RepoPath,
        is_wanted: impl Fn(&RepoPath) -> bool,
    ) -> std::vec::IntoIter<usize> {
        let own = family(path);
        let mut kin: Vec<usize> = (0..self.listed.len())
            .filter(|&at| {
                own.is_some() && self.families[at] == own && is_wanted(&self.listed[at].0)
            })
            .collect();
        kin.sort_by_cached_key(|&at| {
            let other = self.listed[at].0.as_str();
            let shared = other
                .split('/')
                .zip(path.as_str().split('/'))
                .take_while(|(a, b)| a == b)
                .count();
            (
                other != path.as_str(),
                *self.tests[at].get_or_init(|| filekind::is_test(other)),
                usize::MAX - shared,
                other.matches('/').count(),
            )
        });
        kin.into_iter()
    }

    fn may_send(&self, source: &Source) -> bool {
        let sorted = self
            .context
            .ignore
            .split(vec![source.change.clone()], self.baseline);
        sorted.is_ok_and(|(readable, _)| !readable.is_empty())
    }

    /// Context is never worth a fault, so a file that cannot be read is passed over.
    fn source(&self, at: usize) -> Option<Rc<Source>> {
        let mut read = self.read.borrow_mut();
        if read.len() >= MAX_READ && !read.contains_key(&at) {
            return None;
        }
        let load = || {
            let (path, entry) = self.listed[at].clone();
            let change = Change {
                path: path.clone(),
                old: None,
                new: Some(entry),
            };
            let text = ChangedFile::from(change.clone()).new_text(self.context.repo)?;
            let (outline, redacted) = Default::default();
            (text.len() <= MAX_FILE_BYTES).then(|| {
                Rc::new(Source {
                    path,
                    change,
                    text,
                    outline,
                    redacted,
                })
            })
        };
        read.entry(at).or_insert_with(load).clone()
    }
}

impl Source {
    fn outline(&self) -> &[Declaration] {
        self.outline.get_or_init(|| {
            let language = Language::of(self.path.as_str(), &self.text);
            let parsed = language
                .and_then(|it| Some(syntax::outline(it, &it.parse(&self.text)?, &self.text)));
            parsed.unwrap_or_default()
        })
    }

    /// Spares parsing a file in which none of `names` stands where a declaration would have it.
    fn may_declare(&self, names: &HashSet<&str>) -> bool {
        let is_shallow = |line: &&str| line.len() - line.trim_start().len() <= 4;
        let mut lines = self.text.lines().filter(is_shallow);
        lines.any(|line| words(line).take(6).any(|word| names.contains(word)))
    }
}

impl Excerpt {
    fn redacted(&self) -> Related {
        let text = self
            .source
            .redacted
            .get_or_init(|| Redacted::new(&self.source.text));
        let rows = text
            .lines()
            .zip(1..)
            .skip(self.rows.start)
            .take(self.rows.len());
        let row = |(row, line)| Line {
            sign: ' ',
            old_line: line,
            new_line: line,
            text: text.part(row).shorten(MAX_ROW_CHARS),
        };
        let heading = format!("{}{}", self.what, self.source.path).into();
        Related {
            heading,
            rows: rows.map(row).collect(),
        }
    }
}
