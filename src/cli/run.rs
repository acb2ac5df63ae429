//! `run`: one turn of an agent that has no hooks.

use std::ffi::OsString;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context as _, Result};

use super::context::Context;
use super::{complain, verdict};
use crate::events::{Ending, Mode};
use crate::hooks::WrappedTurn;
use crate::hosts::Host;
use crate::platform::foreground::{self, Foreground};

#[derive(clap::Args)]
pub struct Args {
    /// What you ask of the agent, for a model to hold the change to
    #[arg(
        long,
        value_name = "TEXT",
        default_value = "",
        hide_default_value = true
    )]
    task: String,
    /// The agent and its arguments
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

pub fn run(args: &Args, context: &Context) -> Result<ExitCode> {
    // With a wrong setting the turn is still recorded, as a hook would do.
    let (root, settings) = (context.root()?, &context.unchecked_settings);
    let program = Path::new(&args.command[0]);
    let mut command = Command::new(program);
    command.args(&args.command[1..]).current_dir(&context.cwd);
    command.envs(Host::WRAPPED.shell_signs.iter().map(|sign| (sign, "1")));

    let (foreground, mode) = (Foreground::take(), settings.mode(&root));
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    let begin = || WrappedTurn::begin(settings, &context.cwd, &name, &args.task);
    let turn = (mode != Mode::Off).then(begin).transpose();
    let turn = turn.with_context(|| format!("{name} was not started"))?;
    let status = foreground.run(&mut command);
    let ending = match &status {
        Ok(status) if status.success() => Ending::Finished,
        Ok(status) if status.signal().is_some() => Ending::Interrupted,
        _ => Ending::Failed,
    };
    let recorded = turn.map_or(Ok(()), |turn| turn.end(ending));
    drop(foreground);
    // Until the judge has taken its snapshot, the person's next edit would count as the command's.
    let judged = recorded.and_then(|()| match mode {
        Mode::Off => Ok(()),
        _ => verdict::await_judge(&context.store()?, settings),
    });

    let status = match status {
        Ok(status) => status,
        Err(error) => {
            // As a shell has it.
            let code = if error.kind() == io::ErrorKind::NotFound {
                127
            } else {
                126
            };
            complain(
                &anyhow::Error::new(error).context(format!("cannot start {}", program.display())),
            );
            return Ok(ExitCode::from(code));
        }
    };
    foreground::leave_stdout_alone();
    let shown = judged.and_then(|()| match mode {
        Mode::Active => verdict::show(&verdict::ShowArgs::default(), context).map(drop),
        _ => Ok(()),
    });
    if let Err(error) = shown {
        complain(&error);
    }
    Ok(foreground::end_like(status))
}
