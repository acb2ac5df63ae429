//! Proof that a change needs no judge.
//!
//! Whatever cannot be proved is not quiet: a wrong yes here is a wrong green.

use super::{Layout, Role, Run, Shape, Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quiet {
    /// Only layout changed.
    Whitespace,
    /// Plain comments were deleted, and at most layout changed besides.
    CommentRemoval,
}

/// Why turning `old` into `new` cannot matter, if their syntax trees prove that.
///
/// The texts must not be redacted, since that can make different secrets look alike.
pub fn quiet_change(path: &str, old: &str, new: &str) -> Option<Quiet> {
    // Equal texts mean that the change is in something they do not show.
    if old == new {
        return None;
    }
    // Many compilers take a bare carriage return for a line break, and no grammar does.
    let has_bare_return = |text: &str| text.matches('\r').count() > text.matches("\r\n").count();
    if has_bare_return(old) || has_bare_return(new) {
        return None;
    }
    let (old, new) = (Source::parse(path, old)?, Source::parse(path, new)?);
    if old.language.name != new.language.name
        || old.root().has_error()
        || new.root().has_error()
        || exact_lines(&old) != exact_lines(&new)
        || page_text(&old) != page_text(&new)
    {
        return None;
    }
    let (old_shape, new_shape) = (Shape::of(&old), Shape::of(&new));
    if !old_shape.matches(&new_shape) || new_shape.is_lossy() {
        return None;
    }
    let (before, after) = (comments(&old, &old_shape), comments(&new, &new_shape));
    let mut kept = after.iter().peekable();
    for comment in &before {
        if kept.next_if_eq(&comment).is_none() && comment.anchor.is_some() {
            return None;
        }
    }
    let hides_bytes = |comment: &Comment<'_>| {
        comment.anchor.is_some() && comment.lines.iter().any(|line| line.contains('\u{fffd}'))
    };
    if kept.next().is_some() || after.iter().any(hides_bytes) {
        None
    } else if before.len() == after.len() {
        Some(Quiet::Whitespace)
    } else {
        Some(Quiet::CommentRemoval)
    }
}

/// Lines that are read by something other than the parser: the kernel, or a preprocessor.
fn exact_lines<'a>(source: &Source<'a>) -> Vec<&'a str> {
    let language = source.language;
    let mut exact = Vec::new();
    let mut continued = false;
    for (row, line) in source.text.split('\n').enumerate() {
        let is_shebang = row == 0 && line.starts_with("#!");
        // To a shell, a carriage return is part of a word.
        if is_shebang || (language.layout == Layout::Words && line.contains('\r')) {
            exact.push(line);
        } else if language.has_preprocessor {
            let line = line.trim_end_matches('\r');
            let continues = line.trim_end().ends_with('\\');
            if continued || continues || source.rows.line(row).trim_start().starts_with('#') {
                exact.push(line);
            }
            continued = continues;
        }
    }
    exact
}

/// What a PHP file writes out as it stands.
fn page_text<'a>(source: &Source<'a>) -> Vec<&'a str> {
    let mut parts = Vec::new();
    let mut start = source.language.starts_as_page.then_some(0);
    for item in source.root().subtree() {
        match item.kind() {
            "php_tag" => parts.extend(start.take().map(|at| &source.text[at..item.bytes().start])),
            "php_end_tag" => start = Some(item.bytes().end),
            _ => {}
        }
    }
    parts.extend(start.map(|at| &source.text[at..]));
    parts
}

#[derive(PartialEq)]
struct Comment<'s> {
    lines: Vec<&'s str>,
    tokens_before: usize,
    /// `None` for a plain comment, which may be deleted.
    anchor: Option<Anchor>,
}

/// What ties a comment to the code that it governs.
#[derive(PartialEq)]
enum Anchor {
    Prose,
    Lines {
        /// How many tokens precede its line, the line below, and the one after that.
        tokens: [usize; 3],
        in_first_column: bool,
        /// Some directives count only on the first or second row.
        row: usize,
    },
}

fn comments<'s>(source: &'s Source<'s>, shape: &Shape<'_>) -> Vec<Comment<'s>> {
    let mut comments = Vec::new();
    for run in Run::all(source) {
        for item in &run.comments {
            let (row, last_row) = (item.first_row(), item.last_row());
            let line_start = |row: usize| source.rows.span(row..row).start;
            let anchor = match run.role {
                Role::Plain | Role::Todo => None,
                Role::Documentation | Role::Licence => Some(Anchor::Prose),
                Role::Suppression | Role::Directive => Some(Anchor::Lines {
                    tokens: [row, last_row + 1, last_row + 2]
                        .map(|row| shape.tokens_before(line_start(row))),
                    in_first_column: item.bytes().start == line_start(row),
                    row: row.min(2),
                }),
            };
            comments.push(Comment {
                lines: item.text().lines().map(str::trim_ascii).collect(),
                tokens_before: shape.tokens_before(item.bytes().start),
                anchor,
            });
        }
    }
    comments
}
