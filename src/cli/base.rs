//! `--base` and `--exact`, for every command that compares with a revision.

use crate::judge::Base;

#[derive(clap::Args, Default)]
pub struct BaseArgs {
    /// Take all that differs from where HEAD left this revision, instead of what is pending
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Compare with the revision itself, even if it has moved on since
    #[arg(long, requires = "base")]
    exact: bool,
}

impl BaseArgs {
    pub fn chosen<'a>(&'a self, task: Option<&'a str>) -> Option<Base<'a>> {
        Some(Base {
            revision: self.base.as_deref()?,
            is_exact: self.exact,
            task,
        })
    }
}
