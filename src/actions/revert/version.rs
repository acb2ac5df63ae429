//! A file as git has it, and how one change is taken out of a later version.

use anyhow::{Result, anyhow, bail, ensure};

use crate::change::diff::{self, Replacement};
use crate::change::splice;
use crate::git::{self, Content, Entry, Mode, Repo};
use crate::repo_path::RepoPath;

#[derive(Clone, Debug, PartialEq)]
pub struct Blob {
    pub bytes: Vec<u8>,
    pub is_executable: bool,
}

/// `None` where there is no file.
pub type Version = Option<Blob>;

pub fn read(repo: &Repo, path: &RepoPath, entry: Option<&Entry>) -> Result<Version> {
    const SECRET: &str = "it holds secrets, and jev-lens keeps no copy of those";
    let Some(entry) = entry else {
        return Ok(None);
    };
    ensure!(entry.mode != Mode::Link, "it is a link, or was one");
    ensure!(
        !repo.is_placeholder(entry),
        "it is a folder of installed packages"
    );
    ensure!(!git::holds_secret(&path.bytes(), &[]), SECRET);
    match repo.read(entry)? {
        Content::Bytes(bytes) if git::holds_secret(&path.bytes(), &bytes) => bail!(SECRET),
        Content::Bytes(bytes) => Ok(Some(Blob {
            bytes,
            is_executable: entry.mode == Mode::Executable,
        })),
        Content::TooLarge(_) => bail!("it is too large for jev-lens to keep a copy"),
        Content::Submodule => bail!("it is a repository of its own"),
        Content::Missing => bail!("jev-lens has no copy of it"),
    }
}

/// `now` without the change from `old` to `new`, or without only the `chosen` lines of that.
pub fn take_out(
    now: Version,
    (old, new): (Version, Version),
    chosen: Option<&[Replacement]>,
) -> Result<Version> {
    if chosen.is_none() && (now == new || now == old) {
        return Ok(old);
    }
    let bytes = |version: &Version| {
        version
            .as_ref()
            .map(|it| it.bytes.clone())
            .unwrap_or_default()
    };
    let (now_bytes, old_bytes, new_bytes) = (bytes(&now), bytes(&old), bytes(&new));
    let is_text = ![&now_bytes, &old_bytes, &new_bytes]
        .into_iter()
        .any(|it| diff::is_binary(it));
    let sides = (&old_bytes[..], &new_bytes[..]);
    let is_all_the_changes =
        now_bytes == new_bytes || (is_text && splice::is_on_the_way(&now_bytes, sides));
    let merged = |lines: &[Replacement]| {
        let lost = |line| anyhow!("line {line} was edited since, and that edit would be lost");
        splice::take_out(&now_bytes, sides, lines).map_err(lost)
    };
    let bytes = match chosen {
        _ if now.is_none() && new.is_some() => bail!("it has been deleted since"),
        Some(lines) => merged(lines)?,
        None if is_all_the_changes && old.is_none() => return Ok(None),
        None if is_all_the_changes => old_bytes,
        None if old_bytes == new_bytes && old.is_some() && new.is_some() => now_bytes,
        None if is_text && old.is_some() && new.is_some() => {
            merged(&diff::replacements(sides.0, sides.1))?
        }
        None => bail!("it was edited since, and that edit would be lost"),
    };
    let [now, old, new] = [now, old, new].map(|it| it.map(|it| it.is_executable));
    let is_executable = if chosen.is_none() && now == new {
        old
    } else {
        now.or(old)
    };
    Ok(Some(Blob {
        bytes,
        is_executable: is_executable.unwrap_or_default(),
    }))
}
