//! One edit that was made in several places. The first stays open, and counts the others.

use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasher, RandomState};

use super::Parsed;
use super::stretches::whole;
use crate::change::diff;
use crate::change::hunks::Hunk;
use crate::events::{Fold, Stretch};
use crate::syntax::Rows;

/// Two may be alike by chance.
const MIN_PLACES: usize = 3;
/// An edit that has no name in it, such as `<` to `<=`, is known by this many tokens on each side.
const CONTEXT_TOKENS: usize = 4;

/// The tokens that went and those that came.
type Edit<'a> = (Vec<&'a str>, Vec<&'a str>);

pub fn add(files: &[Parsed<'_>], stretches: &mut [Vec<Vec<Stretch>>]) {
    let mut groups: HashMap<BTreeSet<Edit<'_>>, Vec<(usize, usize)>> = HashMap::new();
    for (at, file) in files.iter().enumerate() {
        let rows = [Rows::of(&file.diff.old), Rows::of(&file.diff.new)];
        for (nth, hunk) in file
            .hunks
            .iter()
            .enumerate()
            .filter(|(nth, _)| stretches[at][*nth].is_empty())
        {
            groups
                .entry(edits(file, &rows, hunk))
                .or_default()
                .push((at, nth));
        }
    }
    for (_, places) in groups
        .iter()
        .filter(|(edits, it)| !edits.is_empty() && it.len() >= MIN_PLACES)
    {
        for (index, &(at, nth)) in places.iter().enumerate() {
            stretches[at][nth] = vec![Stretch {
                repeats: (index == 0).then_some(places.len()),
                ..whole(&files[at].hunks[nth], (index > 0).then_some(Fold::Repeat))
            }];
        }
    }
}

fn edits<'a>(file: &Parsed<'a>, rows: &[Rows<'_>; 2], hunk: &Hunk) -> BTreeSet<Edit<'a>> {
    let (mut edits, state) = (BTreeSet::new(), RandomState::new());
    for lines in &hunk.replacements {
        let indents_matter = file.trees.indents_matter;
        let old = tokens(
            &file.diff.old[rows[0].span(lines.old.clone())],
            indents_matter,
        );
        let new = tokens(
            &file.diff.new[rows[1].span(lines.new.clone())],
            indents_matter,
        );
        let [was, is] =
            [&old, &new].map(|it| Vec::from_iter(it.iter().map(|token| state.hash_one(token))));
        for edit in diff::replacements_by_hash(&was, &is) {
            let mut both = old[edit.old.clone()].iter().chain(&new[edit.new.clone()]);
            let margin = if both.any(|token| is_name(token)) {
                0
            } else {
                CONTEXT_TOKENS
            };
            let widen = |tokens: &[&'a str], at: std::ops::Range<usize>| {
                tokens[at.start.saturating_sub(margin)..tokens.len().min(at.end + margin)].to_vec()
            };
            edits.insert((widen(&old, edit.old), widen(&new, edit.new)));
        }
    }
    edits
}

fn is_name(token: &str) -> bool {
    const WORDS: &str = "true false True False null nil None undefined not and or await";
    token.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && !crate::filekind::is_among(token, WORDS)
}

/// Words, runs of white space and single signs. Only indentation may be left out.
fn tokens(text: &str, indents_matter: bool) -> Vec<&str> {
    let class = |c: char| (c.is_alphanumeric() || c == '_', c == ' ' || c == '\t');
    let mut tokens = Vec::new();
    for line in text.lines() {
        let mut rest = if indents_matter {
            line
        } else {
            line.trim_start()
        };
        while let Some(first) = rest.chars().next() {
            let length = match class(first) {
                (false, false) => first.len_utf8(),
                own => rest.find(|c| class(c) != own).unwrap_or(rest.len()),
            };
            let (token, after) = rest.split_at(length);
            tokens.push(token);
            rest = after;
        }
        tokens.push("\n");
    }
    tokens
}
