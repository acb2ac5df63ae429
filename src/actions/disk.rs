//! Reading and replacing a file of the working tree, never through a link.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use rustix::fs::{Access, Mode};

use crate::git::MAX_FILE_BYTES;
use crate::repo_path::RepoPath;
use crate::{platform, text};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct File {
    pub bytes: Vec<u8>,
    pub permissions: u32,
}

pub(super) fn read(root: &Path, path: &RepoPath) -> io::Result<Vec<u8>> {
    let file = find(root, path)?.ok_or_else(|| io::Error::other("the file is gone"))?;
    Ok(file.bytes)
}

pub(super) fn find(root: &Path, path: &RepoPath) -> io::Result<Option<File>> {
    let place = path.under(root);
    let metadata = match fs::symlink_metadata(&place) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        found => Some(found?),
    };
    if metadata.iter().any(|it| !it.is_file()) || platform::real_location(&place) != place {
        return Err(io::Error::other("it is behind a link, or no longer a file"));
    }
    let Some(metadata) = metadata else {
        return Ok(None);
    };
    if metadata.len() > MAX_FILE_BYTES {
        return Err(io::Error::other("the file has grown too large"));
    }
    let permissions = metadata.permissions().mode() & 0o7777;
    Ok(Some(File {
        bytes: fs::read(place)?,
        permissions,
    }))
}

/// What a new file would get.
pub(super) fn usual_permissions() -> u32 {
    let mask = rustix::process::umask(Mode::RWXG | Mode::RWXO);
    rustix::process::umask(mask);
    let usual = Mode::from_raw_mode(0o666) - mask;
    // The raw type is narrower on macOS.
    u32::from(usual.bits() as u16)
}

pub(super) fn digest(content: &[u8]) -> String {
    text::digest(content, 64)
}

pub(super) fn check_replaceable(root: &Path, path: &RepoPath) -> io::Result<()> {
    let place = path.under(root);
    let folder = place.ancestors().skip(1).find(|it| it.exists());
    Ok(rustix::fs::access(
        folder.unwrap_or(root),
        Access::WRITE_OK,
    )?)
}

pub(super) fn replace(root: &Path, path: &RepoPath, content: &[u8]) -> io::Result<()> {
    let place = path.under(root);
    write(&place, content, fs::metadata(&place)?.permissions())
}

/// Makes `path` hold `file`, or removes it and the folders that it leaves empty.
pub(super) fn set(root: &Path, path: &RepoPath, file: Option<&File>) -> io::Result<()> {
    let place = path.under(root);
    if let Some(File { bytes, permissions }) = file {
        fs::create_dir_all(place.parent().unwrap_or(root))?;
        return write(&place, bytes, fs::Permissions::from_mode(*permissions));
    }
    platform::remove_if_present(&place)?;
    // The person's shell may be in one of them.
    let here = std::env::current_dir().unwrap_or_default();
    for folder in place.ancestors().skip(1) {
        if folder == root || folder == here || fs::remove_dir(folder).is_err() {
            break;
        }
    }
    Ok(())
}

/// In one step. Ctrl-C waits for that, so that no copy is left beside the file.
fn write(place: &Path, content: &[u8], permissions: fs::Permissions) -> io::Result<()> {
    platform::signals::uninterrupted(|| {
        let folder = place.parent().expect("a file is in a folder");
        let mut copy = tempfile::Builder::new()
            .prefix(".jev-lens-")
            .tempfile_in(folder)?;
        copy.write_all(content)?;
        copy.as_file().set_permissions(permissions)?;
        copy.as_file().sync_all()?;
        copy.persist(place)?;
        Ok(())
    })
}
