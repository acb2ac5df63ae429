//! A file that was deleted or moved, and is still imported or named by its old path.

use super::writing;
use crate::events::Location;
use crate::filekind;
use crate::names::links::{self, Link};
use crate::names::modules::{folder_of, stem_of};
use crate::names::{File, Limit, Names, Resolution, is_in_name};
use crate::signals::across::{Check, Kind, Search, Subject, location, note_about};
use crate::syntax::symbols::{Family, Import, Takes};

pub fn plan<'a>(search: &'a Search<'a>, subject: &'a Subject<'a>) -> Option<Check<'a>> {
    let (names, old) = (search.names, subject.old.path.as_str());
    let check = move || {
        let fate = match subject.old.path == subject.new.path {
            true => "this file was deleted".to_owned(),
            false => format!("this file was moved from {old}"),
        };
        let line = subject
            .hunks
            .first()
            .filter(|_| !subject.new.text.is_empty())
            .map(|it| it.line);
        let note = |verb: &str, places| {
            note_about(
                Kind::ReferenceLeft,
                line,
                &format!("{fate}, but {{}} still {verb} it"),
                places,
            )
        };
        Ok(match note("imports", importers(names, &subject.old)?) {
            Some(note) => Some(note.decisive()),
            None => note("names", named_by_path(names, old)?),
        })
    };
    subject.has_left.then(|| {
        names.expect(stem_of(old));
        names.expect(old);
        Check::new(old, check)
    })
}

/// One place in each file.
fn importers(names: &Names<'_>, gone: &File) -> Result<Vec<Location>, Limit> {
    let (Some(family), stem) = (gone.family, stem_of(gone.path.as_str())) else {
        return Ok(Vec::new());
    };
    let mut places = Vec::new();
    for file in names.files_with(stem, stem)? {
        let may_import = |&at: &usize| {
            let line = file.line(file.row_of(at));
            file.text[..at].ends_with(['/', '.', ':'])
                || line.contains("import")
                || line.contains("mod ")
        };
        if file.family != gone.family || !file.places(stem).iter().any(may_import) {
            continue;
        }
        for import in names.symbols(&file)?.iter().flat_map(|it| &it.imports) {
            if !import.is_optional && is_left(names, (&file, family), import, gone.path.as_str())? {
                places.push(location(&file, import.row));
                break;
            }
        }
    }
    Ok(places)
}

/// Whether `import` led to the file at `gone`, and now leads nowhere.
fn is_left(
    names: &Names<'_>,
    (file, family): (&File, Family),
    import: &Import,
    gone: &str,
) -> Result<bool, Limit> {
    let (mut import, stem) = (import.clone(), stem_of(gone));
    // Python's `from package import module`.
    if family == Family::Python && import.takes(stem) {
        (import.module, import.takes) = (format!("{}/{stem}", import.module), Takes::Module);
    }
    if links::link(family, file.path.as_str(), &import.module, gone) != Some(Link::Certain) {
        return Ok(false);
    }
    Ok(match names.resolve(file, &import)? {
        Resolution::NoFile | Resolution::NoPackage(..) => true,
        // A script's neighbour, in a project that has no manifest.
        Resolution::Unknown => import.module == stem,
        Resolution::Local(_) | Resolution::Outside => false,
    })
}

fn named_by_path(names: &Names<'_>, gone: &str) -> Result<Vec<Location>, Limit> {
    // A bare name could be any file's, a log is written again, and a test is only ever an example.
    let is_telling = gone.contains('/')
        && !filekind::is_table(gone)
        && !(filekind::is_test(gone) && writing::is_code(gone));
    if !is_telling || names.is_on_disk(gone) {
        return Ok(Vec::new());
    }
    let mut places = Vec::new();
    for file in names.files_with(gone, gone)? {
        let path = file.path.as_str();
        let means_its_own = names.has(&format!("{}/{gone}", folder_of(path)));
        if file.family.is_none()
            && writing::is_current(path)
            && !path.ends_with("ignore")
            && !means_its_own
        {
            let is_whole = |&at: &usize| {
                !file.text[..at]
                    .trim_end_matches("./")
                    .ends_with(|c| is_in_name(c) || "/-.".contains(c))
            };
            places.extend(writing::lines(
                &file,
                file.places(gone).into_iter().filter(is_whole),
            ));
        }
    }
    Ok(writing::settings_first(places))
}
