//! `--turn`, for every command that can take one turn alone.

use crate::projections::verdict::Which;

#[derive(clap::Args, Default)]
pub struct TurnArg {
    /// Only the hunks of the verdict's prompt N, or of the last turn that changed anything
    #[arg(long, value_name = "N|last", value_parser = parse)]
    pub turn: Option<Which>,
}

pub fn parse(word: &str) -> Result<Which, &'static str> {
    match word.parse::<usize>() {
        Ok(number @ 1..) => Ok(Which::Prompt(number - 1)),
        _ if word.eq_ignore_ascii_case("last") => Ok(Which::Last),
        _ => Err("give `last`, or a prompt's number as the verdict shows it"),
    }
}
