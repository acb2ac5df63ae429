//! Files as modules: what others call them, and where a relative import leads.

use crate::filekind::{self, is_among};
use crate::syntax::symbols::Family;

const SCRIPT_EXTENSIONS: &str = "js jsx mjs cjs ts tsx mts cts";

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The folder of `path` and each one above it, the root last.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder_of(path)), |it| {
        (!it.is_empty()).then(|| folder_of(it))
    })
}

/// `path` without its extension, or its folder if it stands for that.
pub fn module_of(path: &str) -> &str {
    let name = filekind::file_name(path);
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let stem = stem.strip_suffix(".d").unwrap_or(stem);
    let stands_for_folder = match extension {
        "go" => true,
        "rs" => is_among(stem, "mod lib main"),
        "lua" => stem == "init",
        _ => is_among(stem, "index __init__"),
    };
    match stands_for_folder {
        true => folder_of(path),
        false => &path[..path.len() - name.len() + stem.len()],
    }
}

/// The word by which another file names the one at `path`.
pub fn stem_of(path: &str) -> &str {
    filekind::file_name(module_of(path))
}

/// `relative` seen from `folder`. `None` if that leaves the repository.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    let mut parts: Vec<&str> = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// A script's import without the query, the extension and the `index` that it may spell out.
pub fn bare_script(module: &str) -> &str {
    let module = module.split('?').next().unwrap_or(module);
    let module = match module.rsplit_once('.') {
        Some((stem, extension)) if is_among(extension, SCRIPT_EXTENSIONS) => stem,
        _ => module,
    };
    module.strip_suffix("/index").unwrap_or(module)
}

/// The module that `module` names by its place alone, if it does so from the file at `importer`.
pub fn located(family: Family, importer: &str, module: &str) -> Option<String> {
    let is_relative = is_among(module.split('/').next()?, ". ..");
    match family {
        Family::Web if is_relative => join(folder_of(importer), bare_script(module)),
        Family::Python if is_relative => join(folder_of(importer), module),
        Family::Rust => {
            // Each file right under `tests`, `examples` or `bin` is a crate of its own.
            let is_root = is_among(
                filekind::file_name(folder_of(importer)),
                "tests examples benches bin",
            );
            let own = if is_root {
                folder_of(importer)
            } else {
                module_of(importer)
            };
            match module.split_once('/').unwrap_or((module, "")) {
                ("crate", rest) if !is_root => join(crate_root(importer)?, rest),
                ("self", rest) => join(own, &rest.replace("super", "..")),
                ("super", _) => join(own, &module.replace("super", "..")),
                _ => None,
            }
        }
        _ => None,
    }
}

/// The `src` folder that holds the Rust file at `path`.
pub fn crate_root(path: &str) -> Option<&str> {
    folders_above(path).find(|folder| filekind::file_name(folder) == "src")
}

/// Whether `path` is in `folder` or below it.
pub fn is_within(path: &str, folder: &str) -> bool {
    folder.is_empty()
        || path
            .strip_prefix(folder)
            .is_some_and(|rest| rest.starts_with('/'))
}

/// What stands before `tail` in `path`, if `path` ends with those whole parts.
pub fn above<'p>(path: &'p str, tail: &str) -> Option<&'p str> {
    match path.strip_suffix(tail)? {
        "" => Some(""),
        rest => rest.strip_suffix('/'),
    }
}
