//! What names and paths suggest about which code uses which.

use crate::filekind;
use crate::names::modules::{folder_of, stem_of};
use crate::names::{is_in_name, words};
use crate::repo_path::RepoPath;
use crate::syntax::Language;

/// A shorter name is too common to follow.
pub const MIN_NAME_BYTES: usize = 3;
const MAX_NAMES_IN_LINE: usize = 200;

/// Files of one family can use each other's names.
pub fn family(path: &RepoPath) -> Option<&'static str> {
    let is_script = filekind::is_among(
        &filekind::extension(path.as_str()),
        "js jsx mjs cjs ts tsx mts cts",
    );
    is_script
        .then_some("web")
        .or_else(|| Some(Language::of(path.as_str(), "")?.name))
}

/// The names in `line` that are called, or that are written as a type or a constant is.
pub fn telling_names(line: &str) -> impl Iterator<Item = &str> {
    let is_telling = move |word: &&str| word.starts_with(char::is_uppercase) || calls(line, word);
    words(line)
        .filter(|word| word.len() >= MIN_NAME_BYTES)
        .take(MAX_NAMES_IN_LINE)
        .filter(is_telling)
}

/// Whether `line` has `name(`, or the tag `<name`.
pub fn calls(line: &str, name: &str) -> bool {
    line.match_indices(name).any(|(at, _)| {
        let (before, after) = (&line[..at], &line[at + name.len()..]);
        !before.ends_with(is_in_name)
            && (after.starts_with('(') || before.ends_with('<') && !after.starts_with(is_in_name))
    })
}

pub fn last_part(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

/// The words by which `text` may name other files.
pub fn modules_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_in_name(c) && c != '-')
}

/// What other files call this one: its name, or its folder's if it stands for that.
pub fn module(path: &RepoPath) -> &str {
    stem_of(path.as_str()).split('.').next().unwrap_or_default()
}

/// Whether the two see each other's names with no import, as files of one package do.
pub fn shares_names(a: &RepoPath, b: &RepoPath) -> bool {
    filekind::is_among(
        &filekind::extension(a.as_str()),
        "go java kt cs swift rb c cc cpp h hpp",
    ) && folder_of(a.as_str()) == folder_of(b.as_str())
}
