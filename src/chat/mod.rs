//! One question to a host's model: in a new session and an empty folder, with no tools.

use std::io;
use std::time::{Duration, Instant};

use crate::ask::Permit;
use crate::hosts::{Host, Run};
use crate::privacy::Redacted;

const PATIENCE: Duration = Duration::from_secs(120);

/// The answer of `model`, or of the host's default one.
pub fn ask(_: &Permit, host: Host, model: Option<&str>, prompt: &Redacted) -> io::Result<String> {
    let folder = tempfile::Builder::new().prefix("jev-lens-").tempdir()?;
    (host.answer)(&Run {
        host,
        folder: folder.path(),
        model,
        prompt,
        deadline: Instant::now() + PATIENCE,
    })
}
