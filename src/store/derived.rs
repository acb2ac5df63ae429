//! Replaces a file that the journal can make again.

use std::io::{self, Write};
use std::path::Path;

use rustix::fs::{CWD, RenameFlags, renameat_with};
use tempfile::NamedTempFile;

/// In one step, and for the owner alone. A rename over a file makes ext4 start writing it to disk,
/// which would be most of a hook's time. An exchange does not, and where there is none, or no file
/// to exchange with, a rename will do.
pub(super) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
    file.write_all(bytes)?;
    if renameat_with(CWD, file.path(), CWD, path, RenameFlags::EXCHANGE).is_err() {
        file.persist(path)?;
    }
    Ok(())
}
