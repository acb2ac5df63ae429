//! One version of a changed file, and the declaration that each row belongs to.
//!
//! A row's *owner* is the innermost declaration around it. Its *unit* is the one that decides its
//! hunk: not a tiny one, and not a member of a small declaration that came or went as a whole.

use std::collections::HashSet;
use std::ops::Range;

use tree_sitter::Tree;

use crate::change::diff::TextDiff;
use crate::privacy::Redacted;
use crate::syntax::{self, Declaration, Language, Rows};

/// A class of up to this many rows that is added or removed is not split at its members.
const MAX_WHOLE_ROWS: usize = 40;
const MAX_SYMBOL_CHARS: usize = 60;

/// A declaration's place in the outline. `None` is the top level of the file.
pub type Unit = Option<usize>;

/// Changed rows of one unit, with the blank rows and closing brackets after them.
#[derive(Clone)]
pub struct Part {
    pub rows: Range<usize>,
    pub unit: Unit,
}

pub struct Side<'a> {
    pub text: &'a str,
    pub rows: Rows<'a>,
    changed: Vec<Range<usize>>,
    declarations: Vec<Declaration>,
    owners: Vec<Unit>,
    /// By declaration, the unit of the rows that it owns.
    units: Vec<Unit>,
    secret_rows: HashSet<usize>,
}

impl<'a> Side<'a> {
    /// The old side and the new. One that has no changed rows is not parsed.
    pub fn both(path: &str, diff: &'a TextDiff) -> (Self, Self) {
        let undoing: Vec<_> = (diff.replacements.iter())
            .map(|lines| (lines.new.clone(), lines.old.clone()))
            .collect();
        let (added, removed) = undoing.iter().cloned().unzip();
        let new = Self::new(path, &diff.new, added, |language| language.parse(&diff.new));
        let old = Self::new(path, &diff.old, removed, |language| {
            language.parse_beside(&diff.old, &diff.new, &undoing)
        });
        (old, new)
    }

    fn new(
        path: &str,
        text: &'a str,
        mut changed: Vec<Range<usize>>,
        parse: impl FnOnce(&Language) -> Option<Tree>,
    ) -> Self {
        changed.retain(|rows| !rows.is_empty());
        let mut side = Self {
            text,
            rows: Rows::of(text),
            changed,
            declarations: Vec::new(),
            owners: Vec::new(),
            units: Vec::new(),
            secret_rows: HashSet::new(),
        };
        if side.changed.is_empty() {
            return side;
        }
        let secrets = syntax::secrets_in(text).into_iter();
        side.secret_rows = secrets.map(|it| side.rows.row_of(it.range.start)).collect();
        if let Some(language) = Language::of(path, text)
            && let Some(tree) = parse(language)
        {
            side.declarations = syntax::outline(language, &tree, text);
        }
        side.owners = vec![None; side.rows.count()];
        for (at, declaration) in side.declarations.iter().enumerate() {
            side.owners[declaration.rows.clone()].fill(Some(at));
            let outer = declaration.parent.and_then(|parent| side.units[parent]);
            let is_absorbed = declaration.is_tiny || outer.is_some_and(|it| side.is_whole(it));
            side.units.push(if is_absorbed { outer } else { Some(at) });
        }
        side
    }

    fn is_whole(&self, at: usize) -> bool {
        let rows = &self.declarations[at].rows;
        rows.len() <= MAX_WHOLE_ROWS && self.is_changed(rows.clone())
    }

    /// Whether one replacement holds all of `rows`.
    pub fn is_changed(&self, rows: Range<usize>) -> bool {
        let at = self.changed.partition_point(|it| it.end <= rows.start);
        (self.changed.get(at)).is_some_and(|it| it.start <= rows.start && rows.end <= it.end)
    }

    pub fn is_blank(&self, mut rows: Range<usize>) -> bool {
        rows.all(|row| self.rows.line(row).is_empty())
    }

    pub fn has_secret(&self, row: usize) -> bool {
        self.secret_rows.contains(&row)
    }

    fn owner(&self, row: usize) -> Unit {
        *self.owners.get(row)?
    }

    pub fn unit(&self, row: usize) -> Unit {
        self.units[self.owner(row)?]
    }

    /// Whether `part` holds the row that names its unit.
    pub fn is_named_in(&self, part: &Part) -> bool {
        (part.unit).is_some_and(|at| part.rows.contains(&self.declarations[at].name_row))
    }

    /// The changed `rows`, cut wherever their unit changes.
    pub fn parts(&self, rows: Range<usize>) -> Vec<Part> {
        // A diff may give an added function the `}` above it, or the `/**` below it, in place of
        // its own. Such rows repeat those on the far side of the run, and start no part.
        let same = |&(a, b): &(usize, usize)| self.rows.line(a) == self.rows.line(b);
        let head = rows.clone().zip(rows.end..).take_while(same).count();
        let above = (0..rows.start).rev();
        let tail = rows.clone().rev().zip(above).take_while(same).count();
        let own = match rows.start + head..rows.end - tail {
            own if self.is_blank(own.clone()) => rows.clone(),
            own => own,
        };
        let mut parts: Vec<Part> = Vec::new();
        for row in own.filter(|&row| !self.rows.line(row).is_empty()) {
            let unit = self.unit(row);
            match parts.last_mut() {
                Some(last) if last.unit == unit || self.only_closes(row) => continue,
                Some(last) => last.rows.end = row,
                None => {}
            }
            let start = if parts.is_empty() { rows.start } else { row };
            let rows = start..rows.end;
            parts.push(Part { rows, unit });
        }
        if parts.is_empty() && !rows.is_empty() {
            let unit = self.unit(rows.start);
            parts.push(Part { rows, unit });
        }
        parts
    }

    fn only_closes(&self, row: usize) -> bool {
        let rest = (self.rows.line(row)).trim_matches(|c: char| "}]);, \t".contains(c));
        matches!(rest, "" | "end")
    }

    /// The innermost declaration around all of `parts`.
    pub fn around<'p>(&self, parts: impl Iterator<Item = &'p Part>) -> Unit {
        let mut parts: Vec<&Part> = parts.collect();
        if parts.iter().any(|part| !self.is_blank(part.rows.clone())) {
            parts.retain(|part| !self.is_blank(part.rows.clone()));
        }
        let owners = parts.iter().flat_map(|part| {
            let is_own =
                |&row: &usize| !self.rows.line(row).is_empty() && self.unit(row) == part.unit;
            let mut owners = (part.rows.clone().filter(is_own)).map(|row| self.owner(row));
            let first = owners.next().unwrap_or(part.unit);
            [first].into_iter().chain(owners)
        });
        owners.reduce(|a, b| {
            let mut shared = self.outwards(a);
            shared.find(|&outer| self.outwards(b).any(|other| other == outer))
        })?
    }

    /// `unit` and the declarations around it.
    fn outwards(&self, unit: Unit) -> impl Iterator<Item = usize> {
        std::iter::successors(unit, |&at| self.declarations[at].parent)
    }

    /// A name on a row with a secret is left out, since it alone may not show that it is one.
    fn name(&self, at: usize) -> Option<&str> {
        let Declaration { name, name_row, .. } = &self.declarations[at];
        (!self.has_secret(*name_row)).then_some(name)
    }

    pub fn rows_of(&self, at: usize) -> Range<usize> {
        self.declarations[at].rows.clone()
    }

    /// The names of `unit` and of the declarations around it.
    pub fn names(&self, unit: Unit) -> Vec<&str> {
        self.outwards(unit).filter_map(|at| self.name(at)).collect()
    }

    pub fn symbol(&self, at: usize) -> Option<Redacted> {
        // A test's title is a sentence, and a name with a dot already says whose it is.
        let fits = |name: &str, outer: &str| name.len() + outer.len() < MAX_SYMBOL_CHARS;
        let symbol = match self.names(Some(at))[..] {
            [] => return None,
            [name, outer, ..]
                if !name.contains([' ', '.']) && !outer.contains(' ') && fits(name, outer) =>
            {
                format!("{outer}.{name}")
            }
            [name, ..] => name.to_owned(),
        };
        Some(Redacted::new(&symbol).one_line().shorten(MAX_SYMBOL_CHARS))
    }
}
