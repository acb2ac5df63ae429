//! A host's own record of a session, for the few facts that no payload has.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use bstr::ByteSlice;
use serde_json::Value;

/// At most the last `bytes` of the file. Its first line may be cut.
pub fn tail(path: &Path, bytes: u64) -> Option<Vec<u8>> {
    let length = path.metadata().ok().filter(|file| file.is_file())?.len();
    let (mut file, mut tail) = (File::open(path).ok()?, Vec::new());
    file.seek(SeekFrom::Start(length.saturating_sub(bytes)))
        .ok()?;
    file.read_to_end(&mut tail).ok()?;
    Some(tail)
}

/// The last line within the last `bytes` that holds `text` and is `wanted`.
pub fn last_line(
    path: &Path,
    bytes: u64,
    text: &str,
    wanted: impl Fn(&Value) -> bool,
) -> Option<Value> {
    let tail = tail(path, bytes)?;
    let lines = tail.lines().rev().filter(|line| line.contains_str(text));
    let mut lines = lines.filter_map(|line| serde_json::from_slice(line).ok());
    lines.find(wanted)
}
