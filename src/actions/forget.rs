//! Deletes everything that is stored about one repository.

use std::path::Path;
use std::time::Duration;
use std::{fs, io};

use anyhow::{Context, Result};

use crate::platform;
use crate::store::{Lock, SessionDir, Store, decisions_log};

const PATIENCE: Duration = Duration::from_secs(30);

pub fn forget(store: &Store) -> Result<()> {
    let dir = &store.dir;
    // A judge that is still at work would write its verdict afterwards.
    let mut locks = Vec::new();
    if dir.0.exists() {
        for path in [dir.workers_lock(), dir.judge_lock(), dir.journal_lock()] {
            let lock = Lock::within(&path, PATIENCE)?;
            locks.push(lock.context("a judge is at work here, so nothing was deleted; try again")?);
        }
    }
    let root = store.root.to_string_lossy();
    let key = dir.0.file_name().unwrap_or_default().to_string_lossy();
    decisions_log::remove_lines_of(&store.data, &root).context("cannot rewrite decisions.log")?;
    let diagnostics = store.data.diagnostics();
    for log in [diagnostics.with_extension("log.1"), diagnostics] {
        remove_mentions(&log, &root, &key)
            .with_context(|| format!("cannot rewrite {}", log.display()))?;
    }
    SessionDir::forget_repo(&store.data, &store.root).context("cannot clear a session's folder")?;
    if dir.0.exists() {
        fs::remove_dir_all(&dir.0).with_context(|| format!("cannot delete {}", dir.0.display()))?;
    }
    Ok(())
}

fn remove_mentions(log: &Path, root: &str, key: &str) -> io::Result<()> {
    if !log.exists() {
        return Ok(());
    }
    let bytes = fs::read(log)?;
    let kept: String = String::from_utf8_lossy(&bytes)
        .split_inclusive('\n')
        .filter(|line| !names_path(line, root) && !line.contains(key))
        .collect();
    platform::write_private(log, kept.as_bytes())
}

/// Whether `line` has `root` or a path below it, rather than a longer name.
fn names_path(line: &str, root: &str) -> bool {
    let continues_name = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    line.match_indices(root)
        .any(|(at, _)| !line[at + root.len()..].starts_with(continues_name))
}
