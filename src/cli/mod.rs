//! The command line. Each command parses, calls the library and prints.

mod allow_sending;
mod base;
mod baseline;
mod completions;
pub mod context;
mod decide;
mod demo;
mod doctor;
mod editors;
mod eval;
mod explain;
mod feedback;
mod forget;
mod journal;
mod login;
mod mcp;
mod note;
mod output;
mod paths;
mod progress;
mod replay;
mod report;
mod revert;
mod review;
mod rules;
mod run;
mod send;
mod setup;
mod status;
mod statusline;
mod strip;
mod turn;
mod undo;
mod uninstall;
mod verdict;
mod why;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, io};

use anyhow::{Context as _, Result};
use clap::{Parser, Subcommand};

use self::context::Context;
use crate::display::{RED, paint};
use crate::hosts::Host;
use crate::hosts::claude_code::calling_plugin;
use crate::judge::worker;
use crate::settings::Settings;
use crate::store::{Store, diagnostics};
use crate::{hooks, privacy, text};

/// Tells you whether a coding agent's change needs a look, at which files, and for what.
///
/// With no command, it judges what is pending.
#[derive(Parser)]
#[command(name = "jev-lens", version, max_term_width = 100)]
struct Cli {
    /// Run as if started in this directory
    #[arg(
        long,
        global = true,
        value_name = "DIR",
        help_heading = "Global options"
    )]
    cwd: Option<PathBuf>,
    /// Print JSON instead of text
    #[arg(long, global = true, help_heading = "Global options")]
    json: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

/// `jev-lens --force` means `jev-lens judge --force`.
#[derive(Parser)]
#[command(name = "jev-lens", disable_help_flag = true)]
struct BareJudge {
    #[arg(long)]
    cwd: Option<PathBuf>,
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    args: verdict::JudgeArgs,
}

#[derive(Subcommand)]
enum Command {
    /// Judge what is pending and print the verdict
    Judge(verdict::JudgeArgs),
    /// Print the pending verdict
    Show(verdict::ShowArgs),
    /// Run an agent that has no hooks as one turn, and print the verdict
    Run(run::Args),
    /// List the pending work of every worktree and branch, worst first
    Status(status::Args),
    /// Read the pending diffs in the terminal, worst first
    Review(review::Args),
    /// Accept what the verdict showed, or some of its files or hunks, or undo that
    Reviewed(decide::ReviewedArgs),
    /// Take the agent's change to a hunk, a file or a turn back out, or undo that
    Revert(revert::Args),
    /// Take back the last acceptance, revert or strip
    Undo(undo::Args),
    /// Write a note on a line for the agent, or list your notes
    Note(note::Args),
    /// Keep the flagged files from popping up again until they change
    Dismiss(decide::Shown),
    /// Remove the debris that the verdict lists, or undo that
    Strip(strip::Args),
    /// Send your notes and the findings to the agent
    Send(send::Args),
    /// Explain a verdict, a file's rank, an acceptance or a gate decision
    Why(why::Args),
    /// Ask the reviewer now about the pending work, a file or a line
    Explain(explain::Args),
    /// Check, validate or start the repository's rules
    Rules(rules::Args),
    /// Say whether a finding was right
    Feedback(feedback::Args),
    /// Try your model on built-in changes; one that passes is trusted for green
    Eval(eval::Args),
    /// Derive past decisions again, or try other thresholds on them
    Replay(replay::Args),
    /// Summarise the history
    Report(report::Args),
    /// Print the journal
    Log(journal::LogArgs),
    /// Rebuild state.json, verdict.json and decisions.log from the journal
    Export(journal::ExportArgs),
    /// Print a pending file as the baseline has it
    Baseline(baseline::Args),
    /// Print where the verdict, the data and your config are
    Paths,
    /// Print one line for a status bar
    Statusline(statusline::Args),
    /// Show a verdict on a made-up change, in a new repository to practise in
    Demo(demo::Args),
    /// Connect jev-lens to your coding agents and editors
    Setup(setup::Args),
    /// Undo setup
    Uninstall(uninstall::Args),
    /// Store an API key, for Jev or for the reviewer
    Login(login::Args),
    /// Check the installation
    Doctor(doctor::Args),
    /// Lift the ban on sending that `judge: local` has left on this repository
    AllowSending,
    /// Delete everything stored about this repository
    Forget(forget::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
    /// Print the manual page
    Man,
    /// Write the VS Code extension to a file, to install by hand
    Vsix(editors::VsixArgs),
    /// Serve Jev's tools over MCP on standard input and output
    Mcp(mcp::Args),
    /// Handle one payload from a coding agent on standard input
    Hook(HookArgs),
    /// Judge the recorded stops, as a hook asks
    #[command(hide = true)]
    Worker {
        /// What to watch after the stop, as JSON
        #[arg(long)]
        watch: Option<String>,
    },
}

#[derive(Parser)]
struct HookArgs {
    /// The agent that sends the payload; by default, the payload tells
    #[arg(long, value_enum)]
    host: Option<Host>,
    /// The hook is one repository's, and the host may run the user's as well
    #[arg(long)]
    project: bool,
}

impl HookArgs {
    fn caller(&self) -> hooks::Caller {
        hooks::Caller {
            host: self.host,
            is_for_project: self.project,
        }
    }
}

pub fn main() -> ExitCode {
    let args: Vec<_> = env::args_os().collect();
    // A host takes exit status 2 for a veto, so even a wrong flag must not reach clap's exit.
    if args.get(1).is_some_and(|command| command == "hook")
        && !args
            .iter()
            .any(|arg| arg == "--help" || arg == "-h" || arg == "--cwd")
    {
        hooks::run(
            HookArgs::try_parse_from(&args[1..])
                .map(|args| args.caller())
                .map_err(Into::into),
        );
        return ExitCode::SUCCESS;
    }
    // Some hosts drop the arguments of a plugin's hook, and deny the tool if the command fails.
    if args.len() == 1 && calling_plugin().is_some() && !io::stdin().is_terminal() {
        hooks::run(Ok(hooks::Caller::PLUGIN));
        return ExitCode::SUCCESS;
    }
    let cli =
        Cli::try_parse_from(&args).unwrap_or_else(|error| match BareJudge::try_parse_from(&args) {
            Ok(BareJudge { cwd, json, args }) => Cli {
                cwd,
                json,
                command: Some(Command::Judge(args)),
            },
            Err(_) => error.exit(),
        });
    run(cli).unwrap_or_else(|error| {
        let reader_left = |cause: &(dyn std::error::Error + 'static)| {
            cause
                .downcast_ref()
                .is_some_and(|io: &io::Error| io.kind() == io::ErrorKind::BrokenPipe)
        };
        if error.chain().any(reader_left) {
            return ExitCode::SUCCESS;
        }
        complain(&error);
        ExitCode::from(2)
    })
}

fn complain(error: &anyhow::Error) {
    let message = format!("{error:#}");
    let lines: Vec<String> = privacy::redact(&message)
        .lines()
        .map(|line| text::one_line(line).into_owned())
        .collect();
    anstream::eprintln!("{} {}", paint(RED.bold(), "jev-lens:"), lines.join("\n"));
}

fn run(Cli { cwd, json, command }: Cli) -> Result<ExitCode> {
    let dir = cwd.as_deref().unwrap_or(".".as_ref());
    let real_dir = dir.canonicalize().with_context(|| {
        format!(
            "cannot use the directory {}; name another with --cwd",
            dir.display()
        )
    });
    let command = match command {
        Some(Command::Hook(args)) => {
            hooks::run(
                real_dir
                    .and_then(|dir| Ok(env::set_current_dir(dir)?))
                    .map(|()| args.caller()),
            );
            return Ok(ExitCode::SUCCESS);
        }

        command => command.unwrap_or_else(|| Command::Judge(verdict::JudgeArgs::default())),
    };
    let context = &Context {
        cwd: real_dir?,
        json,
        unchecked_settings: Settings::load(),
    };
    diagnostics::start(&context.unchecked_settings.data_dir);
    match &command {
        Command::Judge(args) => verdict::judge(args, context),
        Command::Show(args) => verdict::show(args, context),
        Command::Run(args) => run::run(args, context),
        Command::Demo(args) => demo::run(args, context),
        Command::Status(args) => status::run(args, context),
        Command::Review(args) => review::run(args, context),
        Command::Reviewed(args) => decide::reviewed(args, context),
        Command::Revert(args) => revert::run(args, context),
        Command::Undo(args) => undo::run(args, context),
        Command::Note(args) => note::run(args, context),
        Command::Dismiss(args) => decide::dismiss(args, context),
        Command::Strip(args) => strip::run(args, context),
        Command::Send(args) => send::run(args, context),
        Command::Why(args) => why::run(args, context),
        Command::Explain(args) => explain::run(args, context),
        Command::Eval(args) => eval::run(args, context),
        Command::Rules(args) => rules::run(args, context),
        Command::Feedback(args) => feedback::run(args, context),
        Command::Replay(args) => replay::run(args, context),
        Command::Report(args) => report::run(args, context),
        Command::Log(args) => journal::log(args, context),
        Command::Export(args) => journal::export(args, context),
        Command::Baseline(args) => baseline::run(args, context),
        Command::Paths => paths::run(context),
        Command::Statusline(args) => statusline::run(args, context, cwd.is_some()),
        Command::Setup(args) => setup::run(args, context),
        Command::Uninstall(args) => uninstall::run(args, context),
        Command::Login(args) => login::run(args, context),
        Command::Doctor(args) => doctor::run(args, context),
        Command::AllowSending => allow_sending::run(context),
        Command::Forget(args) => forget::run(args, context),
        Command::Completions(args) => completions::run(args, context),
        Command::Man => completions::man_page(),
        Command::Vsix(args) => editors::write_vsix(args),
        Command::Mcp(args) => mcp::run(args, context),
        Command::Worker { watch } => run_worker(context, watch.as_deref()),
        Command::Hook(_) => unreachable!("a hook has returned above"),
    }
}

/// It has no terminal, and must judge even when a setting is wrong.
fn run_worker(context: &Context, watch: Option<&str>) -> Result<ExitCode> {
    diagnostics::log_panics();
    let settings = &context.unchecked_settings;
    worker::run(
        &Store::new(&settings.data_dir, &context.cwd),
        settings,
        watch,
    )
    .inspect_err(|error| tracing::error!("worker: {error:#}"))?;
    Ok(ExitCode::SUCCESS)
}
