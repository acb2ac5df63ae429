//! What the hosts have in common when their model is asked one question.

use std::io;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use super::Host;
use crate::platform::bounded;

/// Withheld from a host, beside the variables of any host's session.
const OWN_VARIABLES: [&str; 4] = [
    "JEV_API_KEY",
    "JEV_LENS_REVIEWER_KEY",
    "TMUX_PANE",
    "TYPESAFE_API_KEY",
];

const CLEANUP_PATIENCE: Duration = Duration::from_secs(30);

pub struct Run<'a> {
    pub host: Host,
    /// Empty, so that the host finds no project.
    pub folder: &'a Path,
    pub model: Option<&'a str>,
    pub prompt: &'a str,
    pub deadline: Instant,
    /// Whether the host gets the variables that would have it bill an API key.
    pub may_bill_key: bool,
}

impl Run<'_> {
    pub(super) fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(self.host.program);
        command.args(args).current_dir(self.folder);
        command.env("PWD", self.folder).env("JEV_LENS", "off");
        command.env("JEV_LENS_REVIEWER", "off");
        let keys = self.host.billing_variables.iter().copied();
        let keys = keys.filter(|_| !self.may_bill_key);
        for name in super::every(|row| row.session_variables)
            .chain(OWN_VARIABLES)
            .chain(keys)
        {
            command.env_remove(name);
        }
        command
    }

    /// A random UUID, for a session that is to be deleted afterwards.
    pub(super) fn session_id() -> String {
        let hex = |digits| format!("{:032x}", fastrand::u128(..))[..digits].to_owned();
        format!("{}-{}-4{}-a{}-{}", hex(8), hex(4), hex(3), hex(3), hex(12))
    }

    /// Runs `command`, by which the host deletes `session`.
    pub(super) fn forget(&self, session: &str, command: &mut Command) {
        if bounded::run(command, "", Instant::now() + CLEANUP_PATIENCE).is_err() {
            tracing::warn!("{} may have kept the session {session}", self.host.name());
        }
    }

    /// What `command` prints, given the model's name and the prompt.
    pub(super) fn answer(&self, command: &mut Command) -> io::Result<String> {
        let model = self.model.map(|model| format!("--model={model}"));
        bounded::run(command.args(model), self.prompt, self.deadline)
    }
}
