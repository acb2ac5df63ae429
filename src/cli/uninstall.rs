//! `uninstall`: takes out of the hosts and editors what `setup` put in.

use std::process::ExitCode;

use anyhow::Result;

use super::context::{Context, print};
use super::editors;
pub use super::setup::Args;
use super::setup::{print_heading, print_paragraph, print_steps, print_trouble};
use crate::setup::{Binary, Extension, Target};

pub fn run(args: &Args, context: &Context) -> Result<ExitCode> {
    let binary = Binary::current()?;
    let mut targets = args.targets(context, &binary, |_| true)?;
    targets.retain(Target::is_installed);
    let (mut extended, mut complete) = (Vec::new(), true);
    for editor in args.editors() {
        match editor.extension(&binary) {
            Ok(Extension::Absent) => {}
            Ok(_) => extended.push(editor),
            Err(_) if editor.may_be_passed_over(!args.editor.is_empty()) => {}
            Err(error) => {
                editors::print_heading(editor)?;
                print_trouble(&error)?;
                complete = false;
            }
        }
    }
    if targets.is_empty() && extended.is_empty() && complete {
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
    for &editor in &extended {
        editors::print_heading(editor)?;
        print("  remove the extension")?;
    }
    print("")?;
    if removable.len() + extended.len() > 0 && args.approves()? {
        for target in &removable {
            target.uninstall()?;
            print(format!("Removed from {}.", target.host.name()))?;
        }
        for editor in extended {
            editor.uninstall()?;
            print(format!("Removed from {}.", editor.name()))?;
        }
        Binary::remove_unused_copy()?;
        print_paragraph(
            "Your settings, rules, key and history stay. `jev-lens login --remove` deletes the \
             key, and `jev-lens forget` a repository's history.",
        )?;
    }
    Ok(u8::from(!complete || removable.len() < targets.len()).into())
}
