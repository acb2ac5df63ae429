//! Which comments may be offered.

use crate::syntax::{Item, Role, Run, Source};

/// How far to look for the code below a comment, which keeps the cost linear.
const MAX_COMMENTS_BELOW: usize = 200;

pub(super) fn is_removable(source: &Source<'_>, run: &Run<'_>) -> bool {
    matches!(run.role, Role::Plain | Role::Todo | Role::Suppression)
        && !is_only_content(source, run)
        && !splits_markup_text(run)
}

/// JSX joins the text on either side of a comment without a space, and would add one.
fn splits_markup_text(run: &Run<'_>) -> bool {
    let is_text = |item: Item<'_>| matches!(item.kind(), "jsx_text" | "html_character_reference");
    run.first().previous_code().is_some_and(is_text) && run.last().next_code().is_some_and(is_text)
}

/// Such a comment says that the block is empty on purpose, and linters ask for it.
fn is_only_content(source: &Source<'_>, run: &Run<'_>) -> bool {
    if run.first().previous_code().is_none() && run.last().next_code().is_none() {
        return true;
    }
    // Many grammars have no node for an empty body, so indentation has to tell.
    let indent =
        |row: usize| source.rows.line(row).len() - source.rows.line(row).trim_start().len();
    let own = indent(run.first().first_row());
    let above = (0..run.first().first_row()).rfind(|&row| !source.rows.line(row).is_empty());
    let below = || {
        run.last()
            .following()
            .take(MAX_COMMENTS_BELOW)
            .find(|item| !item.is_comment())
    };
    above.is_some_and(|row| indent(row) < own)
        && below().is_none_or(|item| indent(item.first_row()) < own)
}
