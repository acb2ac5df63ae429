//! A folder that holds only our files.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::assets::Files;
use crate::platform;

/// Marks the folder as ours, and keeps this machine's paths out of the user's repositories.
const MARKER: (&str, &str) = (
    ".gitignore",
    "# Written by `jev-lens setup`, which replaces this folder. `jev-lens uninstall` deletes it.\n*\n",
);

pub struct Folder {
    pub path: PathBuf,
    /// What it holds, in words.
    pub summary: &'static str,
    pub files: Files,
}

impl Folder {
    pub fn is_installed(&self) -> bool {
        self.holds(MARKER.0, MARKER.1)
    }

    pub fn is_current(&self) -> bool {
        self.is_installed() && self.files.iter().all(|(path, text)| self.holds(path, text))
    }

    pub fn ensure_replaceable(&self) -> Result<()> {
        let is_empty = fs::read_dir(&self.path).is_ok_and(|mut entries| entries.next().is_none());
        ensure!(
            !self.path.exists() || is_empty || self.is_installed(),
            "{} was not written by `jev-lens setup`; move it away and run setup again",
            self.path.display()
        );
        Ok(())
    }

    pub fn write(&self) -> Result<()> {
        if self.is_current() {
            return Ok(());
        }
        self.remove()?;
        let marker = (PathBuf::from(MARKER.0), MARKER.1.to_owned());
        for (path, text) in [&marker].into_iter().chain(&self.files) {
            let path = self.path.join(path);
            platform::create_private_dir(path.parent().unwrap_or(&self.path))
                .and_then(|()| platform::write_private(&path, text.as_bytes()))
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }

    pub fn remove(&self) -> Result<()> {
        if !self.is_installed() {
            return Ok(());
        }
        fs::remove_dir_all(&self.path)
            .with_context(|| format!("cannot delete {}", self.path.display()))
    }

    fn holds(&self, path: impl AsRef<Path>, text: &str) -> bool {
        fs::read(self.path.join(path)).is_ok_and(|bytes| bytes == text.as_bytes())
    }
}
