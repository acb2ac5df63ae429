//! File locks. The system releases one when its holder dies, so none is ever stale.

use std::fs::File;
use std::path::Path;
use std::time::{Duration, Instant};
use std::{io, thread};

use fs2::FileExt;

use crate::platform;

/// Held until dropped.
pub struct Lock(File);

impl Lock {
    /// The lock for ourselves alone, or `None` if others keep it for all of `patience`.
    pub fn within(path: &Path, patience: Duration) -> io::Result<Option<Self>> {
        let file = platform::open_private(path)?;
        let deadline = Instant::now() + patience;
        loop {
            match FileExt::try_lock_exclusive(&file) {
                Ok(()) => return Ok(Some(Self(file))),
                Err(error) if error.kind() != fs2::lock_contended_error().kind() => {
                    return Err(error);
                }
                Err(_) if Instant::now() >= deadline => return Ok(None),
                Err(_) => thread::sleep(Duration::from_micros(fastrand::u64(500..3000))),
            }
        }
    }

    /// The lock for ourselves alone, however long that takes.
    pub fn exclusive(path: &Path) -> io::Result<Self> {
        let file = platform::open_private(path)?;
        FileExt::lock_exclusive(&file)?;
        Ok(Self(file))
    }

    /// A share of the lock, by which a process shows that it is alive.
    pub fn shared(path: &Path) -> io::Result<Self> {
        let file = platform::open_private(path)?;
        FileExt::lock_shared(&file)?;
        Ok(Self(file))
    }

    pub fn file(&self) -> &File {
        &self.0
    }
}

impl Drop for Lock {
    /// Closing alone would leave the lock with a child that is between fork and exec.
    fn drop(&mut self) {
        let _ = FileExt::unlock(&self.0);
    }
}
