//! `reference_left`: something went, and code, settings or a manual still use it.

mod files;
mod names;
mod variables;
mod writing;

use super::{Check, Search, Subject};

pub fn plan<'a>(search: &'a Search<'a>, subject: &'a Subject<'a>) -> Vec<Check<'a>> {
    let mut checks = Vec::from_iter(files::plan(search, subject));
    if subject.symbols().is_some() && !subject.old.is_generated() {
        checks.extend(names::plan(search, subject));
        checks.extend(variables::plan(search, subject));
    }
    checks
}
