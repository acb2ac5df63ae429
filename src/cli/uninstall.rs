//! `uninstall`: takes out of the hosts what `setup` put in.

use std::process::ExitCode;

use anyhow::Result;

use super::context::{Context, print};
pub use super::setup::Args;
use super::setup::{print_heading, print_paragraph, print_steps, print_trouble};
use crate::setup::{Binary, Target};

pub fn run(args: &Args, context: &Context) -> Result<ExitCode> {
    let mut targets = args.targets(context, &Binary::current()?, |_| true)?;
    targets.retain(Target::is_installed);
    if targets.is_empty() {
        print("Nothing to undo. If setup had --project, pass it here too, in that repository.")?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut removable = Vec::new();
    for target in &targets {
        print_heading(target)?;
        match target.removal_plan() {
            Ok(steps) => {
                print_steps(&steps)?;
                removable.push(target);
            }
            Err(error) => print_trouble(&error)?,
        }
    }
    print("")?;
    if !removable.is_empty() && args.approves()? {
        for target in &removable {
            target.uninstall()?;
            print(format!("Removed from {}.", target.host.name()))?;
        }
        print_paragraph(
            "Your settings, rules, key and history stay. `jev-lens login --remove` deletes the \
             key, and `jev-lens forget` a repository's history.",
        )?;
    }
    Ok(u8::from(removable.len() < targets.len()).into())
}
