//! Runs another program, for a limited time.

use std::io::{self, Read, Seek, Write};
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use crate::platform;

const MAX_OUTPUT_BYTES: u64 = 16 << 20;
const POLL: Duration = Duration::from_millis(10);

/// What `command` prints, given `input`. At the deadline it is killed, with its children.
///
/// Both go through unnamed files, since a child that outlives it would hold a pipe open.
pub fn run(command: &mut Command, input: &str, deadline: Instant) -> io::Result<String> {
    let (mut stdin, mut stdout) = (tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    command.stdin(stdin).stdout(stdout.try_clone()?);
    let mut child = platform::spawn_group(command.stderr(Stdio::null()))?;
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
        return Err(io::Error::other(status.to_string()));
    }
    let mut output = Vec::new();
    stdout.rewind()?;
    stdout.take(MAX_OUTPUT_BYTES).read_to_end(&mut output)?;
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
