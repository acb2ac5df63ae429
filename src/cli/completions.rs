//! `completions` and `man`, both made from the definitions of the commands.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use bstr::ByteSlice;
use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use super::Cli;
use super::context::Context;

#[derive(clap::Args)]
pub struct Args {
    shell: Shell,
}

pub fn run(args: &Args, _context: &Context) -> Result<ExitCode> {
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "jev-lens", &mut script);
    // For bash it spells the hyphen in our name in two ways, and so never matches a command.
    io::stdout().write_all(&script.replace("jev__subcmd__lens", "jev__lens"))?;
    Ok(ExitCode::SUCCESS)
}

/// One page, with a section for each command.
pub fn man_page() -> Result<ExitCode> {
    let out = &mut io::stdout().lock();
    let man = Man::new(Cli::command());
    man.render_title(out)?;
    man.render_name_section(out)?;
    man.render_synopsis_section(out)?;
    man.render_description_section(out)?;
    man.render_options_section(out)?;
    writeln!(out, ".SH COMMANDS")?;
    describe_subcommands(&Cli::command(), "jev-lens", out)?;
    man.render_version_section(out)?;
    Ok(ExitCode::SUCCESS)
}

fn describe_subcommands(parent: &clap::Command, path: &str, out: &mut impl Write) -> Result<()> {
    for command in parent.get_subcommands().filter(|it| !it.is_hide_set()) {
        let path = format!("{path} {}", command.get_name());
        let man = Man::new(command.clone().disable_help_flag(true));
        let mut sections = Vec::new();
        man.render_description_section(&mut sections)?;
        man.render_options_section(&mut sections)?;
        writeln!(out, ".SS \"{}\"", path.replace('-', "\\-"))?;
        // These sections are written as if each command had a page of its own.
        let sections = String::from_utf8(sections)?;
        for line in sections.lines().filter(|line| !line.starts_with(".SH")) {
            writeln!(out, "{line}")?;
        }
        describe_subcommands(command, &path, out)?;
    }
    Ok(())
}
