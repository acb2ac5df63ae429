//! The executable that the hosts are to call, by a path that outlasts an upgrade.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use anyhow::{Context, Result};

use super::receipt::Receipt;
use crate::platform;

pub struct Binary {
    pub path: String,
    pub on_path: bool,
    /// The running executable, if `path` is to hold a copy of it.
    original: Option<PathBuf>,
}

impl Binary {
    pub fn current() -> Result<Self> {
        let real = env::current_exe()?.canonicalize()?;
        let found = platform::find_program("jev-lens");
        let behind = found.as_ref().and_then(|it| it.canonicalize().ok());
        let (path, on_path, original) = match (found, packages_around(&real)) {
            // A package manager's link survives upgrades, while the file behind it moves.
            (Some(link), None) if behind.as_ref() == Some(&real) => (link, true, None),
            (_, None) => (real, false, None),
            // `npm install --global` upgrades in place. What is on PATH is only the launcher.
            (_, Some(packages)) if packages.ends_with("lib/node_modules") => {
                let on_path = behind.is_some_and(|it| it.starts_with(packages));
                (real, on_path, None)
            }
            // `npx` and pnpm have a folder for each version, and a project's folder comes and goes.
            (_, Some(_)) => (place_of_copy(), false, Some(real)),
        };
        let path = path.to_str();
        Ok(Self {
            on_path,
            original,
            ..Self::at(
                path.context("the path of this binary is not UTF-8; move it and run it again")?,
            )
        })
    }

    pub(super) fn at(path: &str) -> Self {
        Self {
            path: path.to_owned(),
            on_path: false,
            original: None,
        }
    }

    pub fn shell_word(&self) -> Cow<'_, str> {
        // Only a NUL cannot be quoted, and no path has one.
        shlex::try_quote(&self.path).unwrap_or_default()
    }

    /// Whether the copy that the hosts are to call is missing, or is of another build.
    pub fn needs_copying(&self) -> bool {
        let original = self.original.as_ref();
        original.is_some_and(|it| fs::read(it).ok() != fs::read(&self.path).ok())
    }

    /// In one step, since a hook may be running the old copy.
    pub fn copy(&self) -> Result<()> {
        let Some(original) = &self.original else {
            return Ok(());
        };
        let copy = || -> io::Result<()> {
            let folder = Path::new(&self.path).parent().unwrap_or(Path::new("."));
            platform::create_private_dir(folder)?;
            let staged = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
            fs::copy(original, &staged)?;
            Ok(staged.persist(&self.path)?)
        };
        copy().with_context(|| format!("cannot write {}", self.path))
    }

    /// Deletes the copy, once no installation calls it.
    pub fn remove_unused_copy() -> io::Result<()> {
        let copy = place_of_copy();
        if Receipt::all().iter().all(|receipt| receipt.binary != copy) {
            platform::remove_if_present(&copy)?;
            for folder in copy.ancestors().skip(1).take(2) {
                // Fails, rightly, if it holds anything else.
                let _ = fs::remove_dir(folder);
            }
        }
        Ok(())
    }
}

/// The outermost `node_modules` that holds `path`.
fn packages_around(path: &Path) -> Option<&Path> {
    let folders = path.ancestors().filter(|it| it.ends_with("node_modules"));
    folders.last()
}

fn place_of_copy() -> PathBuf {
    platform::state_dir().join("jev-lens/bin/jev-lens")
}
