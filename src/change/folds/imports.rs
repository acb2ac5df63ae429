//! Imports that only follow from the rest of the change.
//!
//! An import is worth reading if it gives an unchanged line a new meaning, takes away a name that
//! is still used, changes what the file offers to others, or is loaded for its effects.

use std::collections::HashSet;

use super::{Marks, Parsed};
use crate::events::Fold;
use crate::syntax::Rows;
use crate::syntax::symbols::{Import, Role, Symbols, Takes};

/// How much of an import is known to exist.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Unknown,
    Module,
    /// The module, and the name in it.
    Name,
}

pub fn mark(file: &Parsed<'_>, moved: &HashSet<&str>, marks: &mut Marks) {
    let Some([old, new]) = file.symbols else {
        return;
    };
    let (text, rows) = (&file.diff.new, Rows::of(&file.diff.new));
    let (mut used, mut newly_used, mut defined) = (HashSet::new(), HashSet::new(), HashSet::new());
    for mention in new.mentions_in(0..text.len()) {
        let rest = &text[mention.byte..];
        let name = &rest[..rest
            .find(|c: char| !c.is_alphanumeric() && !"_$".contains(c))
            .unwrap_or(rest.len())];
        match mention.role {
            Role::Bare | Role::Exported => {
                used.insert(name);
                newly_used.extend(
                    file.diff
                        .is_added(rows.row_of(mention.byte))
                        .then_some(name),
                );
            }
            Role::Defined => defined.extend([name]),
            _ => {}
        }
    }
    let [were, are] = [old, new].map(|it| HashSet::<_>::from_iter(it.imports.iter().map(identity)));
    let [was_bound, is_bound] =
        [old, new].map(|it| HashSet::<_>::from_iter(it.imports.iter().filter_map(local)));

    let may_come = |import: &Import| {
        let Some(local) =
            local(import).filter(|_| !import.is_passed_on && import.takes != Takes::File)
        else {
            return false;
        };
        let is_renamed =
            matches!(&import.takes, Takes::Name(name) if name != local && name != "default");
        let is_its_own =
            import.takes == Takes::Module && import.module.split('/').any(|part| part == local);
        let needed = match () {
            () if was_bound.contains(local)
                || used.contains(local) && !newly_used.contains(local) =>
            {
                return moved.contains(local) && (file.origin)(import) == Origin::Name;
            }
            () if is_its_own || used.contains(local) && !is_renamed => Origin::Module,
            () => Origin::Name,
        };
        (file.origin)(import) >= needed
            && (used.contains(local) || is_its_own || import.takes(local))
    };
    let may_go = |import: &Import| {
        let local = local(import).filter(|_| !import.is_passed_on);
        local.is_some_and(|it| {
            !used.contains(it)
                || defined.contains(it)
                || is_bound.contains(it) && moved.contains(it)
        })
    };
    mark_side(
        old,
        |it| are.contains(&identity(it)) || may_go(it),
        &mut marks[0],
    );
    mark_side(
        new,
        |it| were.contains(&identity(it)) || may_come(it),
        &mut marks[1],
    );
}

fn identity(import: &Import) -> (&str, &Takes, Option<&str>, bool) {
    (
        &import.module,
        &import.takes,
        import.local.as_deref(),
        import.is_passed_on,
    )
}

/// `a` for Python's `import a.b`.
fn local(import: &Import) -> Option<&str> {
    import.local.as_deref()?.split('.').next()
}

fn mark_side(symbols: &Symbols, is_plain: impl Fn(&Import) -> bool, marks: &mut [Option<Fold>]) {
    for rows in &symbols.import_rows {
        let first = symbols.imports.partition_point(|it| it.row < rows.start);
        let mut own = symbols.imports[first..]
            .iter()
            .take_while(|it| it.row < rows.end);
        if own.all(&is_plain) {
            for mark in &mut marks[rows.clone()] {
                mark.get_or_insert(Fold::Imports);
            }
        }
    }
}
