//! Runs another program, for a limited time.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::process::{Command, ExitStatus};
use std::thread;
use std::time::{Duration, Instant};

use crate::platform;

const MAX_OUTPUT_BYTES: u64 = 16 << 20;
/// How much of a failed program's output is kept, from the end of each stream.
const LAST_WORDS_BYTES: u64 = 2048;
const POLL: Duration = Duration::from_millis(10);

/// The cause of an error from [`run`], if the program itself gave up.
#[derive(Debug, thiserror::Error)]
#[error("{status}")]
pub struct Failed {
    status: ExitStatus,
    /// They may quote its input.
    pub last_words: String,
}

impl Failed {
    pub fn behind(error: &io::Error) -> Option<&Self> {
        error.get_ref()?.downcast_ref()
    }
}

/// What `command` prints, given `input`. At the deadline it is killed, with its children.
///
/// Both go through unnamed files, since a child that outlives it would hold a pipe open.
pub fn run(command: &mut Command, input: &str, deadline: Instant) -> io::Result<String> {
    let (mut stdin, mut stdout) = (tempfile::tempfile()?, tempfile::tempfile()?);
    let mut stderr = tempfile::tempfile()?;
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    command.stdin(stdin).stdout(stdout.try_clone()?);
    let mut child = platform::spawn_group(command.stderr(stderr.try_clone()?))?;
    let status = loop {
        match child.try_wait()? {
            Some(status) => break status,
            None if Instant::now() < deadline => thread::sleep(POLL),
            None => {
                platform::kill_group(&mut child)?;
                return Err(io::ErrorKind::TimedOut.into());
            }
        }
    };
    if !status.success() {
        let last_words = [ending(&mut stdout)?, ending(&mut stderr)?].join("\n");
        return Err(io::Error::other(Failed { status, last_words }));
    }
    text_from(&mut stdout, 0)
}

fn ending(file: &mut File) -> io::Result<String> {
    let start = file.metadata()?.len().saturating_sub(LAST_WORDS_BYTES);
    text_from(file, start)
}

fn text_from(file: &mut File, start: u64) -> io::Result<String> {
    let mut output = Vec::new();
    file.seek(SeekFrom::Start(start))?;
    file.take(MAX_OUTPUT_BYTES).read_to_end(&mut output)?;
    Ok(String::from_utf8_lossy(&output).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_that_overruns_is_ended_with_its_children() {
        let dir = tempfile::tempdir().unwrap();
        let mut command = Command::new("sh");
        let script = "(until [ -e go ]; do sleep 0.05; done; : > survived) & sleep 60";
        command.args(["-c", script]).current_dir(&dir);
        let moment = Duration::from_millis(300);
        let ended = run(&mut command, "", Instant::now() + moment);
        assert_eq!(ended.unwrap_err().kind(), io::ErrorKind::TimedOut);
        std::fs::write(dir.path().join("go"), "").unwrap();
        thread::sleep(moment);
        assert!(!dir.path().join("survived").exists());
    }
}
