//! A definition that was removed, renamed, moved or no longer exported, and is still used.

use std::rc::Rc;

use super::writing;
use crate::events::Location;
use crate::filekind;
use crate::names::links::is_distinctive;
use crate::names::modules::{folder_of, module_of};
use crate::names::{File, Limit, is_in_name};
use crate::signals::across::{Check, Kind, Note, Search, Subject, location, note_about};
use crate::signals::line_in_place_of;
use crate::syntax::symbols::{
    Definition, Family, Import, Mention, Reach, Role, Sort, Symbols, Takes,
};

pub fn plan<'a>(search: &'a Search<'a>, subject: &'a Subject<'a>) -> Vec<Check<'a>> {
    let Some([old, new]) = subject.versions.symbols() else {
        return Vec::new();
    };
    let removed = subject.versions.removed();
    // A member goes with its class, and a supertype may stand in for it.
    let is_missed = |it: &&&Definition| {
        let has_gone = |owner: &String| removed.iter().any(|other| other.name == *owner);
        it.owner
            .as_ref()
            .is_none_or(|owner| it.reach != Reach::Implicit && !has_gone(owner))
    };
    let is_withdrawn = |was: &&Definition| {
        let is_kept_in = |is: &Definition| is.is_same(was) && is.reach == Reach::Private;
        let was_offered =
            old.family == Family::Web && was.reach == Reach::Exported && was.owner.is_none();
        was_offered && new.definitions.iter().any(is_kept_in)
    };
    let gone = removed.iter().filter(is_missed).map(|&it| (it, false));
    let withdrawn = old
        .definitions
        .iter()
        .filter(is_withdrawn)
        .map(|it| (it, true));
    let check = |(definition, is_withdrawn): (&'a Definition, bool)| {
        (!is_still_offered(&subject.new, new, definition, is_withdrawn)).then(|| {
            search.expect_users(&subject.old, definition);
            Check::new(definition.title(), move || {
                left(search, subject, definition, is_withdrawn)
            })
        })
    };
    gone.chain(withdrawn).filter_map(check).collect()
}

/// Whether the new version of the file has the name in some other way.
fn is_still_offered(
    file: &File,
    symbols: &Symbols,
    definition: &Definition,
    is_withdrawn: bool,
) -> bool {
    let mentions = file.mentions(&definition.name);
    if definition.owner.is_some() {
        // It may now be a field that holds a function.
        return mentions
            .iter()
            .any(|it| it.role != Role::Comment && it.call.is_none());
    }
    let has = |role: Role| mentions.iter().any(|it| it.role == role);
    let brings = |it: &&Import| {
        it.binds(&definition.name) || (it.takes == Takes::All && it.module != "self")
    };
    let passes_on =
        |it: &Import| it.is_passed_on || symbols.family == Family::Python || has(Role::Exported);
    symbols.imports.iter().filter(brings).any(passes_on)
        || symbols
            .definitions
            .iter()
            .any(|it| it.name == "__getattr__")
        || has(Role::Bound)
        || (is_withdrawn && has(Role::Exported))
}

fn left(
    search: &Search<'_>,
    subject: &Subject<'_>,
    definition: &Definition,
    is_withdrawn: bool,
) -> Result<Option<Note>, Limit> {
    let (home, name) = (&subject.old, definition.name.as_str());
    let users = search.users(home, definition)?;
    // A Go name may move anywhere in its package, and a method to any file that has its type.
    let takes_its_place = |file: &Rc<File>| {
        let (path, was) = (file.path.as_str(), home.path.as_str());
        let is_near = match home.family {
            _ if definition.owner.is_some() => true,
            Some(Family::Go) => folder_of(path) == folder_of(was),
            _ => module_of(path) == module_of(was) && !is_withdrawn,
        };
        is_near
            && file
                .mentions(name)
                .iter()
                .any(|it| matches!(it.role, Role::Defined | Role::Bound))
    };
    if users.files.iter().any(takes_its_place) {
        return Ok(None);
    }
    // Whoever imports a file that is gone is told of with that file.
    let has_its_module = !subject.has_left || home.family == Some(Family::Go);
    let is_broken = |(file, _): &&(Rc<File>, Mention)| match file.path == home.path {
        true => !is_withdrawn,
        false => has_its_module && !definition.is_default_export(),
    };
    let broken = users.references.iter().filter(is_broken);
    let mut in_code: Vec<Location> = broken
        .map(|(file, it)| location(file, file.row_of(it.byte)))
        .collect();
    if home.family == Some(Family::Python) && definition.owner.is_none() {
        in_code.extend(
            users
                .files
                .iter()
                .flat_map(|file| named_in_full(file, home, name)),
        );
    }

    let note = |verb: &str, places: Vec<Location>| {
        let fate = places
            .first()
            .map(|_| fate(search, subject, definition, is_withdrawn))?;
        let line = line_in_place_of(&subject.diff, definition.row);
        note_about(
            Kind::ReferenceLeft,
            line,
            &format!("{fate}, but {{}} still {verb} it"),
            places,
        )
    };
    if let Some(note) = note("uses", in_code) {
        return Ok(Some(note.decisive()));
    }
    users.limit.map_or(Ok(()), Err)?;
    let is_gone = users.is_unique && !is_withdrawn && !filekind::is_test(home.path.as_str());
    let is_meant = is_gone && is_unmistakable(definition, &users.files);
    Ok(is_meant
        .then(|| note("names", writing::naming(&users.files, name)))
        .flatten())
}

/// Whether the name, where `files` have it outside code, can only mean `definition`.
fn is_unmistakable(definition: &Definition, files: &[Rc<File>]) -> bool {
    let name = &definition.name;
    let always_follows = |lead: &str, trail: &str| {
        let is_so = |file: &File, at: usize| {
            file.text[..at].ends_with(lead) && file.text[at + name.len()..].starts_with(trail)
        };
        let mut writing = files
            .iter()
            .filter(|it| !writing::is_code(it.path.as_str()));
        writing.all(|file| file.places(name).into_iter().all(|at| is_so(file, at)))
    };
    // A script may set its own constant of the name, and `UserMessage` may be anyone's type.
    let is_assigned = files.iter().any(|it| it.text.contains(&format!("{name}=")));
    let is_quoted = files
        .iter()
        .any(|it| it.text.contains(&format!("`{name}`")));
    match definition.sort {
        _ if is_assigned => false,
        Sort::Function if !is_distinctive(name) => {
            definition.owner.is_none() && name.len() >= 6 && always_follows("`", "(")
        }
        Sort::Type if name.matches(char::is_uppercase).count() < 3 => {
            is_distinctive(name) && is_quoted
        }
        _ => is_distinctive(name),
    }
}

/// "`a` was renamed to `b`".
fn fate(
    search: &Search<'_>,
    subject: &Subject<'_>,
    definition: &Definition,
    is_withdrawn: bool,
) -> String {
    let title = definition.title();
    let new_home = || {
        search
            .subjects
            .iter()
            .find(|other| other.added().iter().any(|it| it.is_same(definition)))
    };
    match (
        subject
            .added()
            .into_iter()
            .find(|it| subject.is_rename(definition, it)),
        new_home(),
    ) {
        _ if is_withdrawn => format!("`{title}` is no longer exported"),
        (_, Some(home)) => format!("`{title}` moved to {}", home.new.path),
        (Some(heir), _) => format!("`{title}` was renamed to `{}`", heir.name),
        _ => format!("`{title}` was removed"),
    }
}

/// Where Python finds `name` by a string: in `__all__`, as a mock's target, or as `app.cli:main`.
fn named_in_full(file: &File, home: &File, name: &str) -> Vec<Location> {
    let (path, module) = (
        file.path.as_str(),
        module_of(home.path.as_str()).replace('/', "."),
    );
    let is_setting =
        !writing::is_code(path) && !filekind::is_docs(path) && writing::is_current(path);
    let is_home = |given: &str| {
        let root = module.strip_suffix(given).filter(|_| !given.is_empty());
        root.is_some_and(|root| {
            matches!(root, "" | "src.") || (root.ends_with('.') && given.contains('.'))
        })
    };
    let is_full = |&at: &usize| {
        let before = file.text[..at].strip_suffix(['.', ':']).unwrap_or_default();
        let (lead, given) =
            before.split_at(before.trim_end_matches(|c| is_in_name(c) || c == '.').len());
        if file.family != home.family {
            return is_setting && is_home(given);
        }
        let is_listed = file.path == home.path
            && file.text[..at]
                .rsplit(']')
                .next()
                .is_some_and(|it| it.contains("__all__"));
        let is_text = file
            .symbols()
            .is_some_and(|it| it.mention_at(at).role == Role::Text);
        is_text && (is_listed || (lead.ends_with(['"', '\'']) && is_home(given)))
    };
    let places = file.places(name).into_iter().filter(is_full);
    places.map(|at| location(file, file.row_of(at))).collect()
}
