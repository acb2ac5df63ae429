//! Reversible edits to a host's configuration file.
//!
//! Taking our entries out again usually gives the user's bytes back. Where it would not (`{}` has
//! become two lines), an [`Undo`] keeps the original. It keeps no copy otherwise, since these files
//! may hold secrets.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::{platform, text};

const MAX_BYTES: u64 = 8 << 20;

/// Our entries in one kind of file. Both directions return `text` as it is if there is nothing to do.
pub trait Entries {
    fn add_to(&self, text: &str) -> Result<String>;
    fn remove_from(&self, text: &str) -> Result<String>;
}

pub struct Edit {
    pub path: PathBuf,
    /// What it adds, in words.
    pub summary: &'static str,
    pub entries: Box<dyn Entries>,
}

#[derive(Serialize, Deserialize)]
pub struct Undo {
    /// The digest of the file without our entries, for as long as the user changes nothing.
    bare_digest: String,
    /// What to write in place of that; `None` if there was no file.
    original: Option<String>,
}

/// A file that we must leave alone, with what the user can add by hand.
#[derive(Debug, thiserror::Error)]
pub struct Uneditable {
    pub path: PathBuf,
    pub cause: String,
    pub snippet: String,
}

impl fmt::Display for Uneditable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "cannot edit {}: {}", self.path.display(), self.cause)
    }
}

impl Edit {
    /// Whether the file lacks any of our entries.
    pub fn is_needed(&self) -> Result<bool, Uneditable> {
        let compare = || -> Result<bool> {
            let current = read(&self.path)?.unwrap_or_default();
            let needed = self.added(&current)? != current;
            let locked = fs::metadata(&self.path).is_ok_and(|file| file.permissions().readonly());
            ensure!(!(needed && locked), "it is read-only");
            Ok(needed)
        };
        compare().map_err(|error| Uneditable {
            path: self.path.clone(),
            cause: format!("{error:#}"),
            snippet: self.entries.add_to("").unwrap_or_default(),
        })
    }

    pub fn is_applied(&self) -> Result<bool> {
        let current = read(&self.path)?.unwrap_or_default();
        Ok(self.removed(&current)? != current)
    }

    /// What `revert` will need once `apply` has run. `earlier` comes from a previous `setup`.
    pub fn prepare_undo(&self, earlier: Option<&Undo>) -> Result<Option<Undo>> {
        let current = read(&self.path)?;
        let bare = self.removed(&self.added(current.as_deref().unwrap_or(""))?)?;
        let original = match current {
            Some(current) => self.reverted(&current, earlier)?,
            None => None,
        };
        Ok((original.as_ref() != Some(&bare)).then(|| Undo {
            bare_digest: digest(&bare),
            original,
        }))
    }

    pub fn apply(&self) -> Result<()> {
        let current = read(&self.path)?.unwrap_or_default();
        write_if_changed(&self.path, &current, &self.added(&current)?)
    }

    pub fn revert(&self, undo: Option<&Undo>) -> Result<()> {
        let Some(current) = read(&self.path)? else {
            return Ok(());
        };
        match self.reverted(&current, undo)? {
            Some(text) => write_if_changed(&self.path, &current, &text),
            None => Ok(platform::remove_if_present(&self.path)?),
        }
    }

    fn reverted(&self, current: &str, undo: Option<&Undo>) -> Result<Option<String>> {
        let bare = self.removed(current)?;
        Ok(match undo {
            Some(undo) if undo.bare_digest == digest(&bare) => undo.original.clone(),
            _ => Some(bare),
        })
    }

    fn added(&self, text: &str) -> Result<String> {
        keeping_conventions(text, |body| self.entries.add_to(body))
    }

    fn removed(&self, text: &str) -> Result<String> {
        keeping_conventions(text, |body| self.entries.remove_from(body))
    }
}

/// Applies `change` to the file at `path`, if there is one.
pub fn rewrite(path: &Path, change: impl FnOnce(&str) -> Result<String>) -> Result<()> {
    let remedy = || format!("mend {} and try again", path.display());
    let current = read(path).with_context(remedy)?.unwrap_or_default();
    let changed = keeping_conventions(&current, change).with_context(remedy)?;
    write_if_changed(path, &current, &changed)
}

/// The text of a file for a parser: empty if there is none, and without a byte order mark.
pub fn read_body(path: &Path) -> Result<String> {
    let text = read(path)?.unwrap_or_default();
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// Runs `change` on plain text, then puts back a byte order mark and CRLF line ends.
fn keeping_conventions(text: &str, change: impl FnOnce(&str) -> Result<String>) -> Result<String> {
    let body = text.trim_start_matches('\u{feff}');
    let mark = &text[..text.len() - body.len()];
    let plain = body.replace("\r\n", "\n");
    let changed = change(&plain)?;
    Ok(if changed == plain {
        text.to_owned()
    } else if plain == body {
        format!("{mark}{changed}")
    } else {
        format!("{mark}{}", changed.replace('\n', "\r\n"))
    })
}

fn digest(text: &str) -> String {
    text::digest(text, 32)
}

fn read(path: &Path) -> Result<Option<String>> {
    match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            ensure!(!path.is_symlink(), "it is a link to nothing");
            Ok(None)
        }
        file => {
            let file = file?;
            ensure!(file.is_file(), "it is not a file");
            ensure!(file.len() <= MAX_BYTES, "it is larger than 8 MiB");
            Ok(Some(fs::read_to_string(path)?))
        }
    }
}

/// Replaces the file in one step. A link into a dotfiles folder stays a link, and the mode stays.
fn write_if_changed(path: &Path, current: &str, text: &str) -> Result<()> {
    if current == text {
        return Ok(());
    }
    let write = || -> io::Result<()> {
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let dir = path.parent().unwrap_or(Path::new("."));
        platform::create_private_dir(dir)?;
        let mut file = tempfile::NamedTempFile::new_in(dir)?;
        file.write_all(text.as_bytes())?;
        if let Ok(old) = fs::metadata(&path) {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.as_file().sync_all()?;
        file.persist(&path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
