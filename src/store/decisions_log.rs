//! Writes `decisions.log`, which all repositories share.
//!
//! Lines are in order of time, then repository key, then sequence, however they arrived.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::time::Duration;

use super::{DataDir, Lock};
use crate::{platform, text};

/// Longer than any line, so that the log's last line fits in it.
const TAIL_BYTES: u64 = 16 * 1024;

fn root_of(line: &str) -> &str {
    line.split('\t').nth(4).unwrap_or_default()
}

fn order(line: &str) -> (String, String) {
    (
        line.split('\t').next().unwrap_or_default().to_owned(),
        text::digest(root_of(line), 16),
    )
}

/// The text of a log with `lines`. Those of one repository must come in sequence.
pub fn render(mut lines: Vec<String>) -> String {
    lines.sort_by_cached_key(|line| order(line));
    lines.into_iter().map(|line| line + "\n").collect()
}

pub fn lock(data: &DataDir) -> io::Result<Lock> {
    Lock::within(&data.decisions_lock(), Duration::from_secs(2))?
        .ok_or_else(|| io::Error::other("another process holds the lock on decisions.log"))
}

pub fn append(data: &DataDir, lines: &[String]) -> io::Result<()> {
    let Some(first) = lines.first() else {
        return Ok(());
    };
    let _lock = lock(data)?;
    let mut log = platform::open_private(&data.decisions())?;
    let tail = tail(&mut log)?;
    let last = tail.lines().next_back();
    if last.is_none_or(|last| {
        tail.ends_with('\n')
            && !lines.iter().any(|line| line == last)
            && order(last) <= order(first)
    }) {
        return log.write_all(render(lines.to_vec()).as_bytes());
    }
    // Another repository got in first with a later line, or a writer died half-way.
    let mut merged = whole_lines(data)?;
    merged.retain(|known| !lines.contains(known));
    merged.extend_from_slice(lines);
    platform::write_private(&data.decisions(), render(merged).as_bytes())
}

/// Removes every line about the repository at `root`.
pub fn remove_lines_of(data: &DataDir, root: &str) -> io::Result<()> {
    if !data.decisions().exists() {
        return Ok(());
    }
    let _lock = lock(data)?;
    let mut lines = whole_lines(data)?;
    lines.retain(|line| root_of(line) != text::one_line(root));
    platform::write_private(&data.decisions(), render(lines).as_bytes())
}

fn whole_lines(data: &DataDir) -> io::Result<Vec<String>> {
    let log = fs::read(data.decisions())?;
    let log = String::from_utf8_lossy(&log);
    Ok(log
        .split_inclusive('\n')
        .filter_map(|line| line.strip_suffix('\n'))
        .map(str::to_owned)
        .collect())
}

fn tail(log: &mut File) -> io::Result<String> {
    let size = log.metadata()?.len();
    log.seek(SeekFrom::Start(size.saturating_sub(TAIL_BYTES)))?;
    let mut bytes = Vec::new();
    log.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
