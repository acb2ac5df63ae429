//! `login`: stores the API key. It is never an argument, which the shell's history would keep.

use std::io::{self, IsTerminal, Read};
use std::process::ExitCode;

use anyhow::{Context as _, Result};

use super::context::{Context, print};
use crate::platform;
use crate::settings::credentials::{self, Source};

const MAX_INPUT_BYTES: u64 = 64 * 1024;

#[derive(clap::Args, Default)]
pub struct Args {
    /// Use the key file even if there is an OS credential store
    #[arg(long)]
    file: bool,
    /// Delete the stored key instead
    #[arg(long, conflicts_with = "file")]
    remove: bool,
}

pub fn run(args: &Args, _context: &Context) -> Result<ExitCode> {
    if args.remove {
        remove()?;
    } else {
        store(&read_key()?, args.file)?;
    }
    if let Ok(Some(found)) = credentials::find()
        && matches!(found.source, Source::Environment(_))
    {
        print(format!(
            "While {} is set, its key is the one used.",
            found.source
        ))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn read_key() -> Result<String> {
    let text = if io::stdin().is_terminal() {
        rpassword::prompt_password("TypeSafe API key (hidden): ")
    } else {
        io::read_to_string(io::stdin().take(MAX_INPUT_BYTES))
    };
    let text = text.context("cannot read the key")?;
    let key = credentials::parse_key(&text).context("nothing was stored")?;
    let key = key.context("no key was given; type it at the prompt, or pipe it in")?;
    Ok(key.to_owned())
}

fn store(key: &str, in_file: bool) -> Result<()> {
    let stored = !in_file
        && match credentials::save_in_store(key) {
            Ok(()) => true,
            Err(error) => {
                print(format!(
                    "The OS credential store cannot be used: {error:#}."
                ))?;
                false
            }
        };
    let place = if stored {
        Source::OsStore
    } else {
        credentials::save_in_file(key)?;
        Source::File(credentials::key_file())
    };
    print(format!(
        "Stored the key in {place}. `jev-lens doctor --online` tries it."
    ))
}

fn remove() -> Result<()> {
    let file = credentials::key_file();
    let had_file = file.exists();
    platform::remove_if_present(&file)
        .with_context(|| format!("cannot delete {}", file.display()))?;
    if had_file {
        print(format!("Deleted {}.", Source::File(file)))?;
    }
    if credentials::remove_from_store()? {
        print(format!("Deleted the key from {}.", Source::OsStore))?;
    } else if !had_file {
        print("No key was stored.")?;
    }
    Ok(())
}
