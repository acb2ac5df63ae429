//! Where settings and manuals name something. Only those that describe today's code count.

use std::rc::Rc;

use crate::events::Location;
use crate::filekind;
use crate::names::File;
use crate::privacy::pattern::Pattern;
use crate::signals::across::location;
use crate::syntax::symbols::Role;

/// Writing that records the past, or a plan, is not meant to follow the code.
static RECORD: Pattern = Pattern::new(
    r"(?xi) change_?log | changes\b | history | release | \bnews | migrat | upgrad | archive | blog
    | \b(?:adr|rfc|spec|plan|prd|task|todo|note|post)s?\b | planning | proposal | design | decision
    | summary | report | analysis | research | review | progress | implementation | verification
    | discovery | refactor | inventory | investigat | audit | claudedocs | evolution | bug.?fix
    | 20[12]\d | \bv\d | (?-i:[A-Z]+_[A-Z]+_[A-Z]+\.md)
    | (?:^|/)\.(?:changeset|beads|specstory|kiro|taskmaster)/",
);

static PAST: Pattern = Pattern::new(
    r"(?i)\b(?:removed|renamed|replace[sd]|deprecated|formerly|previously|no longer|legacy|instead of|deleted|old)\b",
);

/// A shell script counts as settings, and so does a component, whose markup no tree here shows.
pub fn is_code(path: &str) -> bool {
    filekind::is_source(path) && !path.ends_with(".sh") && !filekind::is_component(path)
}

pub fn is_current(path: &str) -> bool {
    let may_be_record =
        filekind::is_docs(path) || (filekind::may_be_data(path) && !path.ends_with("package.json"));
    let is_record = may_be_record && RECORD.is_match(path);
    !(is_record
        || filekind::is_test(path)
        || filekind::is_expected_output(path)
        || filekind::is_in_tool_folder(path))
}

/// The lines of `file` that hold the bytes at `places`, less those that tell of the past.
pub fn lines(file: &File, places: impl IntoIterator<Item = usize>) -> Vec<Location> {
    let rows = places.into_iter().map(|at| file.row_of(at));
    let current = rows.filter(|&row| !PAST.is_match(file.line(row)));
    current.map(|row| location(file, row)).collect()
}

pub fn settings_first(mut places: Vec<Location>) -> Vec<Location> {
    places.sort_by_key(|it| filekind::is_docs(it.path.as_str()));
    places
}

/// Where the writing among `files` has `name`. Nowhere, if code has it too: that may be what is meant.
pub fn naming(files: &[Rc<File>], name: &str) -> Vec<Location> {
    let (code, writing): (Vec<_>, Vec<_>) = files.iter().partition(|it| is_code(it.path.as_str()));
    let only_comments_on_it = |file: &&Rc<File>| {
        file.symbols().is_some()
            && file
                .mentions(name)
                .iter()
                .all(|it| it.role == Role::Comment)
    };
    if !code.iter().all(only_comments_on_it) {
        return Vec::new();
    }
    let current = writing
        .into_iter()
        .filter(|it| is_current(it.path.as_str()));
    settings_first(
        current
            .flat_map(|file| lines(file, file.places(name)))
            .collect(),
    )
}
