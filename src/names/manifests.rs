//! The files in which a project lists its packages and its aliases.

use std::rc::Rc;

use super::modules::{folders_above, join};
use super::{File, Limit, Names, words};
use crate::filekind::{self, is_among};
use crate::repo_path::RepoPath;
use crate::syntax::symbols::Family;

/// Python modules that are not named after the package that installs them, with a word that is.
const PYTHON_PACKAGES: &str = "PIL=pillow cv2=opencv sklearn=scikit skimage=scikit bs4=beautifulsoup \
    Crypto=crypto OpenSSL=openssl MySQLdb=mysqlclient fitz=mupdf pkg_resources=setuptools \
    mpl_toolkits=matplotlib win32api=pywin32 win32con=pywin32 bson=mongo gridfs=mongo \
    rest_framework=restframework corsheaders=cors gi=gobject Bio=biopython _pytest=pytest \
    pydantic_core=pydantic botocore=boto3 starlette=fastapi werkzeug=flask";

pub fn is_manifest(family: Family, path: &str) -> bool {
    let name = filekind::file_name(path).to_lowercase();
    match family {
        Family::Web => is_among(&name, "package.json deno.json deno.jsonc"),
        Family::Python => {
            is_among(
                &name,
                "pyproject.toml setup.py setup.cfg pipfile environment.yml environment.yaml pixi.toml",
            ) || (path.to_lowercase().contains("requirements")
                && is_among(&filekind::extension(&name), "txt in"))
        }
        Family::Go => name == "go.mod",
        Family::Rust => name == "cargo.toml",
    }
}

/// Whether `manifest`, or any other file of settings, names `package`.
pub fn lists(family: Family, manifest: &File, package: &str) -> bool {
    let text = &manifest.text;
    match family {
        Family::Web => {
            let types = format!(
                "@types/{}",
                package.trim_start_matches('@').replace('/', "__")
            );
            let is_quoted = |name: &str| {
                text.match_indices(name).any(|(at, _)| {
                    text[..at].ends_with(['"', '\''])
                        && text[at + name.len()..].starts_with(['"', '\'', '/'])
                })
            };
            is_quoted(package) || is_quoted(&types)
        }
        Family::Python => {
            let known = PYTHON_PACKAGES
                .split_ascii_whitespace()
                .filter_map(|pair| pair.split_once('='));
            let other = known
                .filter(|(module, _)| *module == package)
                .map(|(_, word)| word);
            // `yaml` comes from PyYAML, and `dotenv` from python-dotenv.
            let plain = |text: &str| text.to_lowercase().replace(['-', '_', '.'], "");
            let text = plain(text);
            [package]
                .into_iter()
                .chain(other)
                .any(|name| text.contains(&plain(name)))
        }
        Family::Go => text.split_ascii_whitespace().any(|module| {
            let module = module.trim_matches('"');
            package
                .strip_prefix(module)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        }),
        Family::Rust => words(&text.replace('-', "_")).any(|word| {
            word == package
                || word.replace('_', "") == package
                || word.strip_suffix("_rs") == Some(package)
        }),
    }
}

impl Names<'_> {
    /// Those in the folder of `path` and above it, the nearest first.
    pub(super) fn manifests_above(
        &self,
        family: Family,
        path: &str,
    ) -> Result<Vec<Rc<File>>, Limit> {
        let mut manifests = Vec::new();
        for folder in folders_above(path) {
            for name in self
                .listing(folder)
                .iter()
                .filter(|name| is_manifest(family, name))
            {
                manifests
                    .extend(self.file(&RepoPath::new(join(folder, name).unwrap_or_default()))?);
            }
        }
        Ok(manifests)
    }
}
