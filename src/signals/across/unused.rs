//! `last_use_removed`: a function has lost its last use outside tests, or comes with none.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Check, Kind, Note, Search, Subject, location};
use crate::filekind;
use crate::names::links::{self, is_distinctive};
use crate::names::modules::{folder_of, stem_of};
use crate::names::{Audience, File, Limit};
use crate::privacy::pattern::Pattern;
use crate::signals::line_in_place_of;
use crate::syntax::symbols::{Definition, Family, Mention, Reach, Role, Sort, Takes};

/// A name that more files of shipped code have is in use, and they need not be read.
const MAX_HOLDERS: usize = 4;

/// Code that can reach a function by a name that it puts together.
static REFLECTION: Pattern = Pattern::new(
    r"\b(?:getattr|globals|locals|vars|eval|getmembers|MethodByName|paste!)\s*[({]|\b(?:this|window|globalThis|exports)\[|import\.meta\.glob",
);
/// Files whose exports a tool loads by their place.
static LOADED: Pattern = Pattern::new(
    r"(?x) \.(?:config|stories|d)\.\w+$ | \.pyi$ | (?:^|/)(?:\+\w+[\w.]*|conf\.py|\w+file\.\w+)$ | (?:^|/)(?:migrations|examples?|plugins|templates)/",
);

pub fn plan<'a>(search: &'a Search<'a>, subject: &'a Subject<'a>) -> Vec<Check<'a>> {
    let Some([old, new]) = subject.symbols().filter(|_| is_shipped(&subject.new)) else {
        return Vec::new();
    };
    let reflects = REFLECTION.is_match(&subject.new.text);
    let (mut checks, removed) = (Vec::new(), subject.removed());
    for definition in subject.added() {
        // An accessor or two come with any new class.
        let is_slight = definition.owner.is_some()
            && definition.reach != Reach::Private
            && definition.rows.len() <= 3;
        let is_new = || {
            !search.removed_names.contains(&*definition.name)
                && !removed.iter().any(|was| subject.is_rename(was, definition))
        };
        let is_idle = || {
            !new.is_test_row(definition.row)
                && !is_used_in(&subject.new, &definition.name, Some(definition))
        };
        if !is_slight && !reflects && may_be_dead(&subject.new, definition) && is_idle() && is_new()
        {
            search.names.expect(&definition.name);
            search.names.expect(stem_of(subject.new.path.as_str()));
            checks.push(Check::new(definition.title(), move || {
                never_used(search, subject, definition)
            }));
        }
    }
    let mut dropped: BTreeMap<&str, usize> = BTreeMap::new();
    for lines in &subject.diff.replacements {
        for mention in old.mentions_in(subject.old.bytes_of(lines.old.clone())) {
            if matches!(mention.role, Role::Bare | Role::Member(_))
                && !old.is_test_row(subject.old.row_of(mention.byte))
            {
                dropped
                    .entry(subject.old.name_at(mention.byte))
                    .or_insert(mention.byte);
            }
        }
    }
    for (name, byte) in dropped {
        let own = new.definitions.iter().find(|it| it.name == name);
        if !is_used_in(&subject.new, name, own) {
            search.names.expect(name);
            checks.push(Check::new(name, move || {
                no_longer_used(search, subject, name, byte)
            }));
        }
    }
    checks
}

fn is_shipped(file: &File) -> bool {
    let path = file.path.as_str();
    !filekind::is_test(path) && !filekind::is_docs(path)
}

fn may_be_dead(home: &File, definition: &Definition) -> bool {
    static FOR_TESTS: Pattern = Pattern::new(r"(?i)test|mock|fake|stub");
    definition.sort == Sort::Function
        && definition.reach != Reach::Implicit
        && (definition.owner.is_none()
            || definition.reach == Reach::Private
            || is_distinctive(&definition.name))
        && !definition.marks.contains("dead_code")
        && !FOR_TESTS.is_match(&definition.name)
        && !home.is_generated()
        && !LOADED.is_match(home.path.as_str())
}

/// Whether shipped code in `file` uses `name`, or offers it to others. Its `own` body does not count.
fn is_used_in(file: &File, name: &str, own: Option<&Definition>) -> bool {
    let Some(symbols) = file.symbols() else {
        return !file.places(name).is_empty();
    };
    let passes_on = symbols.imports.iter().any(|it| {
        it.takes(name)
            && (it.is_passed_on || !it.binds(name) || file.path.as_str().ends_with("__init__.py"))
    });
    passes_on
        || file.mentions(name).iter().any(|it| {
            let row = file.row_of(it.byte);
            let is_own = own.is_some_and(|own| own.rows.contains(&row));
            !is_own
                && !symbols.is_test_row(row)
                && !matches!(it.role, Role::Comment | Role::Imported | Role::Exported)
        })
}

/// Whether something may use it that does not name it here.
///
/// Python marks nothing as private for certain. A function that the project itself called, and
/// that no manual names, is taken for a helper.
fn is_reachable(
    search: &Search<'_>,
    home: &File,
    definition: &Definition,
    was_a_helper: bool,
) -> Result<bool, Limit> {
    let (names, path) = (search.names, home.path.as_str());
    let is_listed = home
        .mentions(&definition.name)
        .iter()
        .any(|it| it.role == Role::Exported);
    if definition.reach == Reach::Private && !is_listed {
        // A script that is no module declares its functions for every other.
        return Ok(home.family == Some(Family::Web)
            && !["import ", "export ", "require(", "exports"]
                .iter()
                .any(|it| home.text.contains(it))
            && !path.contains(".ts"));
    }
    let audience = match definition.owner {
        Some(_) => names.audience_of_methods(home)?,
        None => names.audience(home)?,
    };
    let is_helper =
        was_a_helper && home.family == Some(Family::Python) && definition.owner.is_none();
    if audience == Audience::Public && !is_helper {
        return Ok(true);
    }
    if !matches!(home.family, Some(Family::Web | Family::Python)) {
        return Ok(false);
    }
    let handle = definition.owner.as_deref().unwrap_or(stem_of(path));
    for holder in names.some_holders(handle) {
        let Some(file) = names
            .file(&holder)?
            .filter(|it| is_shipped(it) && it.path != home.path && !it.places(handle).is_empty())
        else {
            continue;
        };
        if file.family == home.family && REFLECTION.is_match(&file.text) {
            return Ok(true);
        }
        // Whoever takes the whole module and hands it on may call anything in it.
        let may_take_all = ["* as ", "require(", "import("]
            .iter()
            .any(|it| file.text.contains(it))
            || home.family == Some(Family::Python);
        let Some(symbols) = may_take_all
            .then(|| names.symbols(&file))
            .transpose()?
            .flatten()
        else {
            continue;
        };
        for import in &symbols.imports {
            let is_whole = (import.takes == Takes::Module
                && links::link(symbols.family, holder.as_str(), &import.module, path).is_some())
                || (symbols.family == Family::Python
                    && import.takes(handle)
                    && definition.owner.is_none());
            let is_handed_on = |local: &String| {
                file.mentions(local).iter().any(|it| {
                    it.role == Role::Bare && !file.text[it.byte + local.len()..].starts_with('.')
                })
            };
            if is_whole && (import.is_passed_on || import.local.as_ref().is_none_or(is_handed_on)) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

fn never_used(
    search: &Search<'_>,
    subject: &Subject<'_>,
    definition: &Definition,
) -> Result<Option<Note>, Limit> {
    let (name, home) = (&definition.name, &subject.new);
    let holders = match search.names.holders(name) {
        Err(Limit::Common) => return Ok(None),
        holders => holders?,
    };
    for path in holders.iter().filter(|path| **path != home.path) {
        if search
            .names
            .file(path)?
            .is_some_and(|file| !file.places(name).is_empty())
        {
            return Ok(None);
        }
    }
    if is_tested_in(home, name) || is_reachable(search, home, definition, false)? {
        return Ok(None);
    }
    let title = format!("`{}`", definition.title());
    let note = Note::new(
        Kind::LastUseRemoved,
        Some(definition.row as u32 + 1),
        &format!("{title} is new, and nothing uses it"),
    );
    let together = Some((
        "{} new functions that nothing uses",
        super::presentable(&title),
    ));
    Ok(Some(Note { together, ..note }))
}

fn no_longer_used(
    search: &Search<'_>,
    subject: &Subject<'_>,
    name: &str,
    byte: usize,
) -> Result<Option<Note>, Limit> {
    let mut holders = match search.names.holders(name) {
        Err(Limit::Common) => return Ok(None),
        holders => holders?,
    };
    let is_tested = holders.iter().any(|path| filekind::is_test(path.as_str()));
    let is_documented = holders.iter().any(|path| filekind::is_docs(path.as_str()));
    holders.retain(|path| !filekind::is_test(path.as_str()) && !filekind::is_docs(path.as_str()));
    if holders.len() > MAX_HOLDERS {
        return Ok(None);
    }
    let mut home: Option<(Rc<File>, Definition)> = None;
    for path in &holders {
        let Some(file) = search
            .names
            .file(path)?
            .filter(|it| !it.places(name).is_empty())
        else {
            continue;
        };
        let own = search.names.symbols(&file)?.and_then(|it| {
            it.definitions
                .iter()
                .find(|it| it.name == name && !is_in_tests(&file, it))
        });
        if is_used_in(&file, name, own) || (own.is_some() && home.is_some()) {
            return Ok(None);
        }
        home = own.map(|it| (file.clone(), it.clone())).or(home);
    }
    let Some((home, definition)) =
        home.filter(|(home, it)| may_be_dead(home, it) && !REFLECTION.is_match(&home.text))
    else {
        return Ok(None);
    };
    // The line that went must have meant this function, and no namesake from a library.
    let references = links::references(&subject.old, &definition, home.path.as_str());
    let is_near = home.family == Some(Family::Go)
        && folder_of(home.path.as_str()) == folder_of(subject.old.path.as_str());
    let is_its_method = definition.owner.is_some()
        && (is_near || is_distinctive(name))
        && home.family == subject.old.family;
    let is_meant = references.iter().any(|(it, _)| it.byte == byte)
        || (is_its_method && !search.removed_names.contains(name));
    if !is_meant || is_reachable(search, &home, &definition, !is_documented)? {
        return Ok(None);
    }
    let (place, title) = (location(&home, definition.row), definition.title());
    let is_tested = is_tested || is_tested_in(&home, name);
    let text = format!(
        "the last use of `{title}`{} was removed; it is still at {place}",
        if is_tested { " outside tests" } else { "" }
    );
    let line = line_in_place_of(&subject.diff, subject.old.row_of(byte));
    Ok(Some(Note {
        other: Some(place),
        ..Note::new(Kind::LastUseRemoved, line, &text)
    }))
}

fn is_tested_in(file: &File, name: &str) -> bool {
    let is_in_test = |it: &Mention| {
        (file.symbols()).is_some_and(|symbols| symbols.is_test_row(file.row_of(it.byte)))
    };
    file.mentions(name).iter().any(is_in_test)
}

fn is_in_tests(file: &File, definition: &Definition) -> bool {
    file.symbols()
        .is_some_and(|it| it.is_test_row(definition.row))
}
