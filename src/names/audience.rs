//! Whether code outside the repository may use what a file exports.

use super::modules::{crate_root, folder_of, folders_above, is_within, join, stem_of};
use super::{File, Limit, Names};
use crate::filekind::{self, is_among};
use crate::repo_path::RepoPath;
use crate::syntax::symbols::Family;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// Every user is in the repository.
    Project,
    /// It is, or may be, a library's public API.
    Public,
    /// No manifest says what the project is.
    Unknown,
}

impl Names<'_> {
    pub fn audience(&self, file: &File) -> Result<Audience, Limit> {
        let (Some(family), path) = (file.family, file.path.as_str()) else {
            return Ok(Audience::Unknown);
        };
        let manifests = self.manifests_above(family, path)?;
        let is_public = match (family, manifests.first()) {
            (Family::Go, _) => {
                let is_inner = path.split('/').any(|part| is_among(part, "internal cmd"));
                !is_inner && !file.text.lines().any(|line| line.trim() == "package main")
            }
            (Family::Rust, nearest) => {
                let has =
                    |name| crate_root(path).is_some_and(|root| self.has(&format!("{root}/{name}")));
                let is_kept = nearest.is_some_and(|it| it.text.contains("publish = false"));
                filekind::file_name(path) == "lib.rs"
                    || (has("lib.rs")
                        && !has("main.rs")
                        && !is_kept
                        && !self.is_in_private_module(path)?)
            }
            (_, None) => return Ok(Audience::Unknown),
            (Family::Python, Some(nearest)) => {
                let is_built = |it: &&std::rc::Rc<File>| {
                    it.path.as_str().ends_with("setup.py") || it.text.contains("[build-system]")
                };
                let root = folder_of(nearest.path.as_str());
                let is_in_package = self
                    .has(&join(folder_of(path), "__init__.py").unwrap_or_default())
                    || is_within(path, &join(root, "src").unwrap_or_default());
                let is_hidden = path
                    .split('/')
                    .any(|part| part.starts_with('_') && !part.starts_with("__init__"));
                manifests.iter().any(|it| is_built(&it)) && is_in_package && !is_hidden
            }
            (Family::Web, Some(nearest)) => self.is_published(path, nearest)?,
        };
        Ok(match () {
            () if is_public => Audience::Public,
            () if manifests.is_empty() => Audience::Unknown,
            () => Audience::Project,
        })
    }

    /// As [`Self::audience`], for the methods of its classes. A Python package hands out objects
    /// of the classes in its private modules too.
    pub fn audience_of_methods(&self, file: &File) -> Result<Audience, Limit> {
        let package = join(folder_of(file.path.as_str()), "__init__.py")
            .filter(|_| file.family == Some(Family::Python));
        let package = package
            .map(|path| self.file(&RepoPath::new(path)))
            .transpose()?
            .flatten();
        self.audience(package.as_deref().unwrap_or(file))
    }

    /// Whether a crate's `lib.rs` keeps the module of the file at `path` to itself.
    fn is_in_private_module(&self, path: &str) -> Result<bool, Limit> {
        let root = crate_root(path).unwrap_or_default();
        let module = path[root.len()..]
            .split(['/', '.'])
            .nth(1)
            .unwrap_or_default();
        let library = self.file(&RepoPath::new(format!("{root}/lib.rs")))?;
        let imports = library
            .as_deref()
            .and_then(File::symbols)
            .map_or(&[][..], |it| &it.imports);
        let mut own = imports
            .iter()
            .filter(|it| it.module.split('/').any(|part| part == module))
            .peekable();
        Ok(own.peek().is_some() && !own.any(|it| it.is_passed_on))
    }

    /// Whether a package offers the script at `path`, itself or through an index.
    fn is_published(&self, path: &str, manifest: &File) -> Result<bool, Limit> {
        let fields =
            serde_json::from_str::<serde_json::Value>(manifest.text.trim_start_matches('\u{feff}'));
        let fields = fields.unwrap_or_default();
        let entries = ["exports", "main", "module", "types"].map(|field| fields.get(field));
        let entries: String = entries
            .into_iter()
            .flatten()
            .map(ToString::to_string)
            .collect();
        if entries.is_empty() || fields["private"] == true {
            return Ok(false);
        }
        let stem = stem_of(path);
        if entries.contains('*')
            || entries.contains(&format!("{stem}."))
            || filekind::file_name(path).starts_with("index.")
        {
            return Ok(true);
        }
        let root = folder_of(manifest.path.as_str());
        for folder in folders_above(path).take_while(|folder| folder.len() >= root.len()) {
            for name in self
                .listing(folder)
                .iter()
                .filter(|name| name.starts_with("index."))
            {
                let index = self.file(&RepoPath::new(join(folder, name).unwrap_or_default()))?;
                let passes_on = |index: &File| {
                    let lines = index
                        .places(stem)
                        .into_iter()
                        .map(|at| index.line(index.row_of(at)));
                    lines.into_iter().any(|line| {
                        line.starts_with("export")
                            || line.starts_with('}')
                            || line.contains("require(")
                    })
                };
                if index.is_some_and(|index| passes_on(&index)) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}
