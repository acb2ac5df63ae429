//! The other processes of this user. Whatever cannot be read counts as absent.

#[cfg(target_os = "macos")]
#[path = "macos.rs"]
mod system;
#[cfg(not(target_os = "macos"))]
#[path = "linux.rs"]
mod system;

use std::iter;

use serde::{Deserialize, Serialize};

/// A process may have begun this much later than the system says.
const TICK_MS: i64 = 10;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Process {
    pub pid: u32,
    pub parent: u32,
    /// Its program's file name, which the system may have cut short.
    pub name: String,
    pub leads_session: bool,
    /// Since the Unix epoch.
    pub began_ms: i64,
    /// Tells it from a later process with the same id, even if the clock is set meanwhile.
    birth: u64,
}

impl Process {
    /// `None` once it has ended, though its parent may not have collected it.
    pub fn find(pid: u32) -> Option<Self> {
        system::find(pid)
    }

    pub fn all() -> impl Iterator<Item = Self> {
        system::pids().into_iter().filter_map(Self::find)
    }

    /// This process, its parent, and so on.
    pub fn lineage() -> impl Iterator<Item = Self> {
        let parent = |child: &Self| Self::find(child.parent).filter(|it| it.pid != child.pid);
        iter::successors(Self::find(std::process::id()), parent)
    }

    pub fn is_running(&self) -> bool {
        Self::find(self.pid).is_some_and(|now| now.birth == self.birth)
    }

    pub fn may_have_begun_after(&self, epoch_ms: i64) -> bool {
        self.began_ms + TICK_MS > epoch_ms
    }

    /// Its arguments, between spaces.
    pub fn command_line(&self) -> String {
        let arguments = system::arguments(self.pid);
        String::from_utf8_lossy(&arguments).replace('\0', " ")
    }

    /// The values that it was started with for those of `names` that were set.
    pub fn variables(&self, names: &[&str]) -> Vec<String> {
        let pairs = self.environment(names).into_iter();
        pairs.map(|(_, value)| value).collect()
    }

    /// As [`Self::variables`], each with its name.
    pub fn environment(&self, names: &[&str]) -> Vec<(String, String)> {
        let environment = system::environment(self.pid);
        let entries = environment.split(|&byte| byte == 0);
        let pairs = entries.filter_map(|entry| str::from_utf8(entry).ok()?.split_once('='));
        pairs
            .filter(|(name, value)| names.contains(name) && !value.is_empty())
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .collect()
    }

    /// Whether it is jev-lens, or a shell that was given nothing else to run.
    pub fn is_ours(&self) -> bool {
        let line = self.command_line().replace("|| true", "");
        let words: Vec<&str> = line
            .split([' ', '\'', '"'])
            .filter(|it| !it.is_empty())
            .collect();
        let runs_us = |pair: &[&str]| {
            pair[0].rsplit('/').next() == Some(env!("CARGO_PKG_NAME"))
                && ["hook", "worker", "mcp", "statusline"].contains(&pair[1])
        };
        self.name == env!("CARGO_PKG_NAME")
            || (words.windows(2).any(runs_us) && !line.contains([';', '&', '|', '\n']))
    }
}

#[cfg(test)]
mod tests {
    use std::process::{Command, Stdio};

    use super::*;

    #[test]
    fn a_child_is_described_until_it_ends() {
        let before = jiff::Timestamp::now().as_millisecond();
        let mut command = Command::new("sh");
        command.args(["-c", "echo; read line"]).env("SIGN", "a=b");
        let command = command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        std::io::Read::read_exact(child.stdout.as_mut().unwrap(), &mut [0]).unwrap();

        let seen = Process::all().find(|it| it.pid == child.id()).unwrap();
        assert_eq!(seen.parent, Process::lineage().next().unwrap().pid);
        assert!(seen.is_running() && !seen.leads_session && !seen.is_ours());
        assert!(seen.may_have_begun_after(before - 5));
        assert!(seen.began_ms <= jiff::Timestamp::now().as_millisecond() + 5);
        assert_eq!(seen.command_line().trim(), "sh -c echo; read line");
        assert_eq!(seen.variables(&["SIGN", "UNSET_SIGN"]), ["a=b"]);

        child.wait().unwrap();
        assert!(!seen.is_running());
    }
}
