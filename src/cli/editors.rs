//! The part of `setup` that concerns editors, and `vsix`.

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context as _, Result};

use super::context::{confirm, print};
use super::setup::{print_paragraph, print_trouble};
use crate::display::{BOLD, GREEN, paint};
use crate::setup::{Binary, Editor, Extension, vsix};

#[derive(clap::Args)]
pub struct VsixArgs {
    /// Where to write it, such as jev-lens.vsix
    file: PathBuf,
}

pub fn write_vsix(VsixArgs { file }: &VsixArgs) -> Result<ExitCode> {
    fs::write(file, vsix::pack(None)?)
        .with_context(|| format!("cannot write {}", file.display()))?;
    Ok(ExitCode::SUCCESS)
}

pub struct Plan {
    pub to_install: Vec<Editor>,
    /// Found without the extension, and not asked for.
    pub to_offer: Vec<Editor>,
    pub complete: bool,
}

/// Prints what would be done in `editors`. Those that were not `named` are only kept up to date.
pub fn plan(editors: &[Editor], named: bool, binary: &Binary) -> Result<Plan> {
    let (mut to_install, mut to_offer, mut complete) = (Vec::new(), Vec::new(), true);
    for &editor in editors {
        let step = match editor.extension(binary) {
            Ok(Extension::Absent) if !named => {
                to_offer.push(editor);
                continue;
            }
            Err(_) if editor.may_be_passed_over(named) => continue,
            Err(error) => Err(error),
            Ok(Extension::Current) if !named => Ok(None),
            Ok(Extension::Absent) => Ok(Some("install the extension".to_owned())),
            Ok(Extension::Current) => Ok(Some("install the extension again".to_owned())),
            Ok(Extension::Outdated(why)) => Ok(Some(format!("replace the extension, which {why}"))),
        };
        print_heading(editor)?;
        match step {
            Ok(None) => print("  up to date")?,
            Ok(Some(step)) => {
                print(format!("  {}", crate::text::one_line(&step)))?;
                to_install.push(editor);
            }
            Err(error) => {
                print_trouble(&error)?;
                complete = false;
            }
        }
    }
    Ok(Plan {
        to_install,
        to_offer,
        complete,
    })
}

pub fn print_heading(editor: Editor) -> Result<()> {
    print(paint(BOLD, editor.name()))
}

/// Returns whether it worked. A failure is told, and does not stop the rest of `setup`.
pub fn install(editor: Editor, binary: &Binary) -> Result<bool> {
    if let Err(error) = editor.install(binary) {
        return print_trouble(&error).map(|()| false);
    }
    print_paragraph(&format!(
        "{} {} has the extension. Next, reload its open windows.",
        paint(GREEN, "✓"),
        editor.name()
    ))?;
    Ok(true)
}

/// Asks if it `can_ask`, and otherwise says how. Returns whether nothing failed.
pub fn offer(editor: Editor, can_ask: bool, binary: &Binary) -> Result<bool> {
    let (name, command) = (editor.name(), editor.command());
    if !can_ask {
        let hint = format!("`jev-lens setup --editor {command}` installs the extension in {name}.");
        return print_paragraph(&hint).map(|()| true);
    }
    Ok(!confirm(&format!("Install the extension in {name}?"))? || install(editor, binary)?)
}
