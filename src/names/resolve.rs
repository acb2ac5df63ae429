//! Where an import leads: to a file, a package, or nowhere.
//!
//! Build tools can make any name mean anything. So an import is missing only if no manifest, no
//! file of settings and no file's path accounts for it.

use std::rc::Rc;

use super::manifests::{is_manifest, lists};
use super::modules::{
    above, bare_script, crate_root, folder_of, folders_above, join, located, module_of,
};
use super::{File, Limit, Names, standard};
use crate::filekind::{self, is_among};
use crate::repo_path::RepoPath;
use crate::syntax::symbols::{Family, Import, Mention, Role, Takes};

/// Folders and files that a build makes, and that a clone may lack.
const MADE: &str = "dist build out gen generated __generated__ _generated pkg target node_modules \
                    +types $types _version version";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Resolution {
    /// A module of the repository, with the file if one stands for it.
    Local(Option<RepoPath>),
    /// The standard library, or a package that is accounted for.
    Outside,
    NoFile,
    /// With the package's name, and the manifest that lacks it.
    NoPackage(String, RepoPath),
    Unknown,
}

impl Names<'_> {
    pub fn resolve(&self, file: &File, import: &Import) -> Result<Resolution, Limit> {
        let Some(family) = file.family else {
            return Ok(Resolution::Unknown);
        };
        let (path, module) = (file.path.as_str(), import.module.as_str());
        let first = module.split('/').next().unwrap_or(module);
        if standard::has(family, first) {
            return Ok(Resolution::Outside);
        }
        if let Some(place) = located(family, path, module) {
            return Ok(match family {
                Family::Rust => self.rust_module(file, import, &place),
                _ => self.module_at(&place),
            });
        }
        let manifests = self.manifests_above(family, path)?;
        let package = match family {
            Family::Web if module.contains(':') => return Ok(Resolution::Outside),
            Family::Web if module.starts_with(['.', '/']) || module.contains('!') => {
                return Ok(Resolution::Unknown);
            }
            Family::Web if module.starts_with(['~', '#', '$']) || first == "@" => {
                return self.aliased(module);
            }
            Family::Web if first.starts_with('@') => {
                &module[..module
                    .match_indices('/')
                    .nth(1)
                    .map_or(module.len(), |it| it.0)]
            }
            Family::Python if first.starts_with('.') => return Ok(Resolution::Unknown),
            Family::Python => match self.python_root(path, first) {
                Some(root) => return Ok(self.module_at(&join(&root, module).unwrap_or_default())),
                None => first,
            },
            Family::Go => match manifests
                .first()
                .and_then(|nearest| own_package(nearest, module))
            {
                Some(folder) => return Ok(self.module_at(&folder)),
                None => module,
            },
            Family::Rust => match own_start(file, first) {
                Some(resolution) => return Ok(resolution),
                None => first,
            },
            Family::Web => first,
        };
        if manifests.iter().any(|it| lists(family, it, package)) {
            return Ok(Resolution::Outside);
        }
        match (self.accounts_for(file, family, package)?, manifests.first()) {
            (Some(resolution), _) => Ok(resolution),
            (None, Some(nearest)) => {
                Ok(Resolution::NoPackage(package.into(), nearest.path.clone()))
            }
            (None, None) => Ok(Resolution::Unknown),
        }
    }

    /// A file with any extension, or a folder, at `place`.
    fn module_at(&self, place: &str) -> Resolution {
        let (folder, stem) = (folder_of(place), filekind::file_name(place));
        let is_it = |name: &&String| {
            name.strip_prefix(stem)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '/']))
        };
        let listing = self.listing(folder);
        let mut found = listing
            .iter()
            .filter(is_it)
            .filter_map(|name| join(folder, name));
        if place.is_empty() || found.clone().next().is_some() {
            let index = || {
                self.listing(place)
                    .iter()
                    .filter_map(|name| join(place, name))
                    .find(|it| module_of(it) == place)
            };
            let file = found
                .find(|it| filekind::is_source(it) && module_of(it) == place)
                .or_else(index);
            return Resolution::Local(file.map(RepoPath::new));
        }
        let is_made = place
            .split(['/', '.'])
            .any(|part| is_among(part, MADE) || part.contains("_pb"));
        // A submodule is a file to its parent, and holds what is below it.
        let is_nested = folders_above(place).any(|folder| self.has(folder));
        match is_made || is_nested || self.on_disk(folder).iter().any(|name| is_it(&name)) {
            true => Resolution::Unknown,
            false => Resolution::NoFile,
        }
    }

    fn rust_module(&self, file: &File, import: &Import, place: &str) -> Resolution {
        let path = file.path.as_str();
        let found = self.module_at(place);
        if found != Resolution::NoFile {
            return found;
        }
        if import.takes == Takes::File {
            // Any file can be the root of a crate, whose modules lie beside it.
            return self
                .module_at(&join(folder_of(path), filekind::file_name(place)).unwrap_or_default());
        }
        // A module may be written inside its parent, or be passed on by it.
        let mut steps =
            std::iter::successors(Some(place), |it| (!it.is_empty()).then(|| folder_of(it)));
        let last_missing = steps
            .by_ref()
            .take_while(|it| self.module_at(it) == Resolution::NoFile)
            .last();
        let name = last_missing.map_or("", filekind::file_name);
        let parent = folder_of(last_missing.unwrap_or(place));
        let candidates = [
            format!("{parent}.rs"),
            format!("{parent}/mod.rs"),
            format!("{parent}/lib.rs"),
            format!("{parent}/main.rs"),
        ];
        let parents: Vec<Rc<File>> = candidates
            .iter()
            .filter_map(|it| self.file(&RepoPath::new(it)).ok()?)
            .collect();
        let may_have = |it: &Rc<File>| {
            it.text.contains("::*") || it.text.contains("include!") || !it.places(name).is_empty()
        };
        match crate_root(path).is_none() || parents.is_empty() || parents.iter().any(may_have) {
            true => Resolution::Local(None),
            false => Resolution::NoFile,
        }
    }

    /// The folder from which the package `first` would be imported by the file at `path`.
    fn python_root(&self, path: &str, first: &str) -> Option<String> {
        let has = |root: &String| {
            let is_package = self.has(&join(root, "__init__.py").unwrap_or_default());
            let marks = [format!("{first}.py"), format!("{first}/__init__.py")];
            !is_package
                && marks
                    .iter()
                    .filter_map(|mark| join(root, mark))
                    .any(|mark| self.has(&mark))
        };
        let roots = folders_above(path).flat_map(|folder| [join(folder, ""), join(folder, "src")]);
        roots.flatten().find(has)
    }

    /// For `@/lib/a` and the like: any file that ends so will do.
    fn aliased(&self, module: &str) -> Result<Resolution, Limit> {
        let (alias, tail) = bare_script(module).split_once('/').unwrap_or((module, ""));
        if tail.is_empty()
            || tail
                .split('/')
                .any(|part| is_among(part, MADE) || part == "..")
        {
            return Ok(Resolution::Unknown);
        }
        let paths = self.paths_with(&format!("/{tail}"))?;
        let is_it = |path: &&RepoPath| {
            [module_of(path.as_str()), path.as_str()]
                .iter()
                .any(|it| above(it, tail).is_some())
        };
        let mut found = paths.iter().filter(is_it);
        Ok(match (found.next(), found.next()) {
            (Some(only), None) => Resolution::Local(Some(only.clone())),
            (Some(_), Some(_)) => Resolution::Local(None),
            _ if !is_among(alias, "@ ~") || self.is_in_settings(Family::Web, module)? => {
                Resolution::Unknown
            }
            // Git may ignore the folder, or a whole package may stand behind the alias.
            _ if self
                .paths_with(&format!("/{}/", folder_of(tail)).replace("//", "/"))?
                .is_empty() =>
            {
                Resolution::Unknown
            }
            _ => Resolution::NoFile,
        })
    }

    fn is_in_settings(&self, family: Family, package: &str) -> Result<bool, Limit> {
        let holders = match self.holders(package) {
            Err(Limit::Common | Limit::Short) => return Ok(true),
            holders => holders?,
        };
        let is_setting = |path: &&RepoPath| {
            let name = filekind::file_name(path.as_str());
            is_manifest(family, path.as_str())
                || name.contains("config")
                || name.ends_with(".d.ts")
                || name.starts_with(['.'])
                || name.contains("map")
        };
        for path in holders.iter().filter(is_setting) {
            if self
                .file(path)?
                .is_some_and(|it| lists(family, &it, package))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// What else in the repository explains a package that the nearest manifests lack.
    fn accounts_for(
        &self,
        file: &File,
        family: Family,
        package: &str,
    ) -> Result<Option<Resolution>, Limit> {
        if family == Family::Go {
            return Ok((!self.paths_with("/go.work")?.is_empty()).then_some(Resolution::Unknown));
        }
        let scope = package.split('/').next().unwrap_or(package);
        // `@app/models` may be an alias for a folder, and `models` a folder on the path.
        let own = [
            format!("/{}/", scope.trim_start_matches('@')),
            format!("/{package}."),
        ];
        for part in own.iter().filter(|_| family != Family::Rust) {
            if self
                .paths_with(part)?
                .iter()
                .any(|it| filekind::is_source(it.as_str()))
            {
                return Ok(Some(Resolution::Local(None)));
            }
        }
        let elsewhere = match family {
            Family::Python => [
                self.paths_with("requirements")?,
                self.paths_with("/pyproject.toml")?,
            ]
            .concat(),
            _ => Vec::new(),
        };
        for path in elsewhere
            .iter()
            .filter(|it| is_manifest(family, it.as_str()))
        {
            if self
                .file(path)?
                .is_some_and(|it| lists(family, &it, package))
            {
                return Ok(Some(Resolution::Outside));
            }
        }
        // A script may list what it needs in its own first lines.
        let is_listed = file.text.contains("# /// script")
            || self.is_in_settings(family, package)?
            || (scope != package && self.is_in_settings(family, &format!("{scope}/*"))?);
        Ok(is_listed.then_some(Resolution::Unknown))
    }
}

/// The folder of `module`, if it is a package of the Go module that `manifest` declares.
fn own_package(manifest: &File, module: &str) -> Option<String> {
    let mut lines = manifest.text.trim_start_matches('\u{feff}').lines();
    let own = lines
        .find_map(|line| line.strip_prefix("module "))?
        .trim()
        .trim_matches('"');
    let rest = module
        .strip_prefix(own)
        .filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
    let is_required = manifest
        .text
        .split_ascii_whitespace()
        .any(|it| it != own && it.starts_with(own) && module.starts_with(it));
    join(folder_of(manifest.path.as_str()), rest).filter(|_| !is_required)
}

/// For a Rust path that starts, or may start, at something of the file's own.
fn own_start(file: &File, first: &str) -> Option<Resolution> {
    let imports = file.symbols().map_or(&[][..], |symbols| &symbols.imports);
    let is_declared = |it: &Mention| matches!(it.role, Role::Bound | Role::Defined);
    if imports
        .iter()
        .any(|it| it.binds(first) && it.module != first)
        || file.mentions(first).iter().any(is_declared)
    {
        return Some(Resolution::Local(None));
    }
    let may_be_brought_in = is_among(first, "crate self super")
        || first.starts_with(char::is_uppercase)
        || imports
            .iter()
            .any(|it| it.takes == Takes::All && it.module != "self");
    may_be_brought_in.then_some(Resolution::Unknown)
}
