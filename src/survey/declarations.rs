//! What a file's change adds, changes and removes, by name.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

use crate::change::diff::TextDiff;
use crate::privacy::Redacted;
use crate::privacy::pattern::Pattern;
use crate::syntax::{self, Declaration, Nature, Rows};
use crate::text::{self, MINIFIED_BYTES};

const NAMED: usize = 3;
const MAX_NAME_CHARS: usize = 40;

/// "adds `a` and 2 tests; changes `B.c`". `None` if it touches no declaration.
pub fn in_words(diff: &TextDiff, [old, new]: &[Vec<Declaration>; 2]) -> Option<Redacted> {
    let (removed, added): (Vec<_>, Vec<_>) = diff
        .replacements
        .iter()
        .map(|it| (it.old.clone(), it.new.clone()))
        .unzip();
    let (old, new) = (
        Side::of(old, &diff.old, removed),
        Side::of(new, &diff.new, added),
    );
    let (were, are): (HashSet<_>, HashSet<_>) =
        (old.titles.iter().collect(), new.titles.iter().collect());
    let edited: HashSet<&String> = old.edited().chain(new.edited()).collect();
    let changed = (0..new.titles.len())
        .filter(|&at| were.contains(&new.titles[at]) && edited.contains(&new.titles[at]));
    let parts = [
        ("adds", new.list(new.lacking(&were))),
        ("changes", new.list(changed)),
        ("removes", old.list(old.lacking(&are))),
    ];
    let parts: Vec<String> = parts
        .into_iter()
        .filter_map(|(verb, list)| Some(format!("{verb} {}", list?)))
        .collect();
    (!parts.is_empty()).then(|| Redacted::from(parts.join("; ")).one_line())
}

struct Side<'a> {
    outline: &'a [Declaration],
    titles: Vec<String>,
    text: &'a str,
    changed: Vec<Range<usize>>,
}

impl<'a> Side<'a> {
    fn of(outline: &'a [Declaration], text: &'a str, changed: Vec<Range<usize>>) -> Self {
        let title = |it: &Declaration| match it.parent.filter(|_| it.nature != Nature::Test) {
            Some(parent) => format!("{}.{}", outline[parent].name, it.name),
            None => it.name.clone(),
        };
        let titles = outline.iter().map(title).collect();
        Self {
            outline,
            titles,
            text,
            changed,
        }
    }

    /// Whether a reader would look for it by itself, rather than in what is around it.
    fn stands_alone(&self, at: usize) -> bool {
        let it = &self.outline[at];
        it.nature != Nature::Local && !(it.nature == Nature::Value && it.parent.is_some())
    }

    fn is_test(&self, at: usize) -> bool {
        static TEST: Pattern = Pattern::new(r"(?:^|\.)(?:test_|Test[A-Z_])\w*$|^tests(?:\.|$)");
        self.outline[at].nature == Nature::Test || TEST.is_match(&self.titles[at])
    }

    /// The titles of the innermost declarations around the changed rows.
    fn edited(&self) -> impl Iterator<Item = &String> {
        let rows = Rows::of(self.text);
        let mut owners = vec![None; rows.count()];
        for at in (0..self.outline.len()).filter(|&at| self.stands_alone(at)) {
            owners[self.outline[at].rows.clone()].fill(Some(at));
        }
        let changed = self
            .changed
            .iter()
            .flat_map(Range::clone)
            .filter(move |&row| !rows.line(row).is_empty());
        changed.filter_map(move |row| Some(&self.titles[(*owners.get(row)?)?]))
    }

    /// Those that `others` lack. A member of one of them goes without saying, unless it is a test.
    fn lacking(&self, others: &HashSet<&String>) -> impl Iterator<Item = usize> {
        let is_lacking = move |at: usize| !others.contains(&self.titles[at]);
        let is_implied =
            move |at: usize| !self.is_test(at) && self.outline[at].parent.is_some_and(is_lacking);
        (0..self.outline.len())
            .filter(move |&at| self.stands_alone(at) && is_lacking(at) && !is_implied(at))
    }

    fn list(&self, places: impl Iterator<Item = usize>) -> Option<String> {
        let mut places: Vec<usize> = places.collect();
        places.first()?;
        let is_group = |at: usize| {
            let end = self.outline[at].rows.end;
            let mut inner =
                (at + 1..self.outline.len()).take_while(|&it| self.outline[it].rows.start < end);
            inner.any(|it| self.is_test(it))
        };
        let tests = places
            .extract_if(.., |at| self.is_test(*at))
            .filter(|&at| !is_group(at))
            .count();
        // A name on a row with a secret may be part of it.
        let rows = Rows::of(self.text);
        let secrets: HashSet<usize> = syntax::secrets_in(self.text)
            .iter()
            .map(|it| rows.row_of(it.range.start))
            .collect();
        let is_readable =
            |row: usize| !secrets.contains(&row) && rows.line(row).len() < MINIFIED_BYTES;
        places.retain(|&at| is_readable(self.outline[at].name_row));
        if places.len() > NAMED {
            places.sort_by_key(|&at| Reverse(self.outline[at].rows.len()));
        }
        let mut seen = HashSet::new();
        let titles = places
            .iter()
            .map(|&at| &self.titles[at])
            .filter(|it| seen.insert(*it));
        let names: Vec<String> = titles
            .map(|it| {
                format!(
                    "`{}`",
                    text::shorten(
                        if it.len() > MAX_NAME_CHARS {
                            it.rsplit('.').next().unwrap_or(it)
                        } else {
                            it
                        },
                        MAX_NAME_CHARS
                    )
                )
            })
            .collect();
        match (text::some_of(&names, NAMED), tests) {
            (named, 0) => Some(named).filter(|it| !it.is_empty()),
            (named, _) if named.is_empty() => Some(text::count(tests, "test")),
            (named, _) => Some(format!("{named}, and {}", text::count(tests, "test"))),
        }
    }
}
