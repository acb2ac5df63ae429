//! Opens a line in the person's own editor.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::filekind::is_among;
use crate::platform;

pub fn command(file: &Path, line: u32) -> Result<Command> {
    let chosen = platform::env_var("VISUAL").or_else(|| platform::env_var("EDITOR"));
    let words = shlex::split(chosen.as_deref().unwrap_or("vi")).unwrap_or_default();
    let (program, flags) = words
        .split_first()
        .context("$VISUAL or $EDITOR is no command")?;
    let mut place = OsString::from(file);
    place.push(format!(":{line}"));
    let mut command = Command::new(program);
    command.args(flags);
    match program.rsplit('/').next().unwrap_or_default() {
        name if is_among(name, "code code-insiders codium cursor windsurf") => {
            command.arg("--goto").arg(place)
        }
        name if is_among(name, "hx helix subl zed") => command.arg(place),
        name if is_among(name, "idea pycharm goland webstorm rustrover") => {
            command.args(["--line", &line.to_string()]).arg(file)
        }
        _ => command.arg(format!("+{line}")).arg(file),
    };
    Ok(command)
}
