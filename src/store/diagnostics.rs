//! The log for faults that have no journal to go to, and no terminal either.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fs, panic};

use super::DataDir;
use crate::{platform, privacy, text};

/// Past this size the log is rotated, and one older file is kept.
const MAX_BYTES: u64 = 1024 * 1024;
const MAX_LINE_CHARS: usize = 2000;

/// Sends this program's `tracing` events to the log.
pub fn start(data_dir: &Path) {
    let path = DataDir(data_dir.to_owned()).diagnostics();
    let subscriber = tracing_subscriber::fmt()
        .with_max_level(tracing::Level::INFO)
        .with_writer(move || Log(path.clone()));
    // Its own failures would go to stderr, which a hook must leave empty.
    let _ = subscriber.log_internal_errors(false).try_init();
}

/// Sends panics to the log as well, instead of to stderr.
pub fn log_panics() {
    panic::set_hook(Box::new(|info| tracing::error!("{info}")));
}

struct Log(PathBuf);

impl Write for Log {
    /// The subscriber writes one whole event at a time.
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        platform::create_private_dir(self.0.parent().unwrap_or(Path::new(".")))?;
        if fs::metadata(&self.0).is_ok_and(|log| log.len() > MAX_BYTES) {
            fs::rename(&self.0, self.0.with_extension("log.1"))?;
        }
        let line = String::from_utf8_lossy(event);
        let line = privacy::redact(line.trim_end());
        let line = format!(
            "{}\n",
            text::one_line(&text::shorten(&line, MAX_LINE_CHARS))
        );
        platform::open_private(&self.0)?.write_all(line.as_bytes())?;
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
