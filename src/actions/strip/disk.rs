//! Reading and replacing a file of the working tree, never through a link.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempPath;

use crate::git::MAX_FILE_BYTES;
use crate::repo_path::RepoPath;
use crate::{platform, text};

pub(super) fn read(root: &Path, path: &RepoPath) -> io::Result<Vec<u8>> {
    let place = path.under(root);
    let metadata = fs::symlink_metadata(&place).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => io::Error::other("the file is gone"),
        _ => error,
    })?;
    if !metadata.is_file() || platform::real_location(&place) != place {
        return Err(io::Error::other("it is behind a link, or no longer a file"));
    }
    if metadata.len() > MAX_FILE_BYTES {
        return Err(io::Error::other("the file has grown too large"));
    }
    fs::read(place)
}

pub(super) fn digest(content: &[u8]) -> String {
    text::digest(content, 64)
}

/// New content that waits beside its file. Dropping it leaves the file alone.
pub(super) struct Staged {
    content: TempPath,
    place: PathBuf,
}

pub(super) fn stage(root: &Path, path: &RepoPath, content: &[u8]) -> io::Result<Staged> {
    let place = path.under(root);
    let mut file = tempfile::Builder::new()
        .prefix(".jev-lens-")
        .tempfile_in(place.parent().unwrap_or(root))?;
    file.write_all(content)?;
    file.as_file()
        .set_permissions(fs::metadata(&place)?.permissions())?;
    file.as_file().sync_all()?;
    Ok(Staged {
        content: file.into_temp_path(),
        place,
    })
}

impl Staged {
    pub fn commit(self) -> Result<()> {
        let Self { content, place } = self;
        content
            .persist(&place)
            .with_context(|| format!("cannot replace {}", place.display()))
    }
}
