//! `import_unresolved`: a new import leads nowhere.

use std::collections::HashSet;

use super::{Check, Kind, Note, Search, Subject};
use crate::events::Location;
use crate::filekind::is_among;
use crate::names::{File, Limit, Resolution};
use crate::repo_path::RepoPath;
use crate::syntax::symbols::{Family, Import, Takes};

/// What is kept here is read by tests or copied by a generator, and is not built where it lies.
const NOT_BUILT: &str =
    "fixtures __fixtures__ testdata templates template snippets examples example docs";

pub fn plan<'a>(search: &'a Search<'a>, subject: &'a Subject<'a>) -> Vec<Check<'a>> {
    let Some([old, new]) = subject.symbols() else {
        return Vec::new();
    };
    if subject
        .new
        .path
        .as_str()
        .split('/')
        .any(|part| is_among(part, NOT_BUILT))
    {
        return Vec::new();
    }
    // A relative import leads somewhere else once its file has moved.
    let still_holds = |it: &&Import| !subject.has_left || !it.module.starts_with('.');
    let known: HashSet<_> = old
        .imports
        .iter()
        .filter(still_holds)
        .map(|it| (&it.module, &it.takes))
        .collect();
    let mut modules: HashSet<&String> = known.iter().map(|(module, _)| *module).collect();
    let check = |import: &'a Import| {
        let is_new_module = modules.insert(&import.module);
        Check::new(&import.module, move || {
            let resolution = search.names.resolve(&subject.new, import)?;
            let finding = match resolution {
                Resolution::Local(Some(path)) => lacking_name(search, import, &path)?,
                _ if is_new_module => unresolved(search, import, resolution, new.family)?,
                _ => None,
            };
            let line = Some(import.row as u32 + 1);
            Ok(finding.map(|note| Note { line, ..note }))
        })
    };
    let is_fresh = |it: &&Import| !it.is_optional && !known.contains(&(&it.module, &it.takes));
    new.imports.iter().filter(is_fresh).map(check).collect()
}

/// For a name that its module does not have at all, and has no way to come by.
fn lacking_name(
    search: &Search<'_>,
    import: &Import,
    path: &RepoPath,
) -> Result<Option<Note>, Limit> {
    const OPEN_ENDED: [&str; 7] = [
        "export *",
        "export type *",
        "exports",
        "export =",
        "import *",
        "__getattr__",
        "globals()",
    ];
    let (Takes::Name(name), Some(file)) = (&import.takes, search.names.file(path)?) else {
        return Ok(None);
    };
    // A package's name may be that of a module in it.
    let is_plain = matches!(file.family, Some(Family::Web | Family::Python))
        && !path.as_str().ends_with("__init__.py");
    let is_lacking = is_plain
        && name != "default"
        && file.places(name).is_empty()
        && !OPEN_ENDED.iter().any(|it| file.text.contains(it));
    let text = format!("`{name}` is imported from {path}, which has no such name");
    let other = Some(Location {
        path: path.clone(),
        line: 1,
    });
    Ok(is_lacking.then(|| Note {
        other,
        ..Note::new(Kind::ImportUnresolved, None, &text).decisive()
    }))
}

fn unresolved(
    search: &Search<'_>,
    import: &Import,
    resolution: Resolution,
    family: Family,
) -> Result<Option<Note>, Limit> {
    let module = match family {
        Family::Python => dotted(&import.module),
        Family::Rust => import.module.trim_start_matches("self/").replace('/', "::"),
        Family::Web | Family::Go => import.module.clone(),
    };
    let (text, other) = match resolution {
        Resolution::NoFile => (
            format!("`{module}` is imported, but the repository has no such module"),
            None,
        ),
        Resolution::NoPackage(package, _) if is_imported_elsewhere(search, &package, family)? => {
            return Ok(None);
        }
        Resolution::NoPackage(package, path) => (
            format!("`{package}` is imported, but neither {path} nor any other manifest lists it"),
            Some(Location { path, line: 1 }),
        ),
        _ => return Ok(None),
    };
    Ok(Some(Note {
        // A package may come along with one that is listed.
        decisive: other.is_none(),
        other,
        ..Note::new(Kind::ImportUnresolved, None, &text)
    }))
}

/// A package that the project imported before is installed, however that comes about.
fn is_imported_elsewhere(
    search: &Search<'_>,
    package: &str,
    family: Family,
) -> Result<bool, Limit> {
    let imports_it = |file: &File| {
        let imports = file.symbols().map_or(&[][..], |it| &it.imports);
        imports
            .iter()
            .any(|it| format!("{}/", it.module).starts_with(&format!("{package}/")))
    };
    if search.subjects.iter().any(|it| imports_it(&it.old)) {
        return Ok(true);
    }
    for file in search.names.files_with(package, package)? {
        let is_changed = search.changed(&file).is_some();
        if !is_changed
            && file.family == Some(family)
            && search.names.symbols(&file)?.is_some()
            && imports_it(&file)
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// `..a.b` for `../a/b`.
fn dotted(module: &str) -> String {
    let (ups, names): (Vec<&str>, Vec<&str>) =
        module.split('/').partition(|part| part.starts_with('.'));
    let dots = ups.first().map_or(0, |first| first.len() + ups.len() - 1);
    ".".repeat(dots) + &names.join(".")
}
