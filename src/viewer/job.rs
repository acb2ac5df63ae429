//! An action, run as another process of this program so that the screen stays alive.

use std::env;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

/// Starts the line in which a command states its outcome.
const PREFIX: &str = "jev-lens: ";

pub struct Job {
    /// Shown while it runs.
    pub activity: &'static str,
    /// `None` for this program.
    program: Option<&'static str>,
    args: Vec<String>,
    /// Shown when it succeeds, in place of what it printed.
    report: Option<String>,
}

impl Job {
    pub fn new(activity: &'static str, subcommand: &str) -> Self {
        Self {
            activity,
            program: None,
            args: vec![subcommand.into()],
            report: None,
        }
    }

    pub fn switch_tmux(target: &str) -> Self {
        let job = Self::new("Switching…", "switch-client").args(["-t", target]);
        Self {
            program: Some("tmux"),
            ..job
        }
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl ToString>) -> Self {
        self.args
            .extend(args.into_iter().map(|arg| arg.to_string()));
        self
    }

    pub fn reporting(self, report: impl Into<String>) -> Self {
        Self {
            report: Some(report.into()),
            ..self
        }
    }

    /// Runs in `root`, and returns what to tell the person.
    pub fn run(self, root: &Path) -> Result<String> {
        let program = match self.program {
            Some(program) => program.into(),
            None => env::current_exe()?,
        };
        let output = Command::new(&program)
            .args(&self.args)
            .current_dir(root)
            .stdin(Stdio::null())
            .output()
            .with_context(|| format!("cannot run {}", program.display()))?;
        if !output.status.success() {
            match String::from_utf8_lossy(&output.stderr).trim() {
                "" => bail!("`{}` ended with {}", self.args[0], output.status),
                said => bail!("{}", said.trim_start_matches(PREFIX)),
            }
        }
        let printed = String::from_utf8_lossy(&output.stdout);
        let outcome = printed
            .lines()
            .rev()
            .find_map(|line| line.strip_prefix(PREFIX));
        let outcome = outcome.or(printed.lines().next()).unwrap_or_default();
        Ok(self.report.unwrap_or_else(|| outcome.to_owned()))
    }
}
