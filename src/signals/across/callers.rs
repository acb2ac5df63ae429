//! `caller_not_updated`: a function is to be called in a new way, and a call keeps to the old.

use super::{Check, Kind, Note, Search, Subject, location, note_about};
use crate::change::diff::Replacement;
use crate::names::{File, Limit};
use crate::syntax::symbols::{Call, Definition, Family, Signature, Treated};

struct Change<'a> {
    family: Family,
    was: &'a Signature,
    is: &'a Signature,
    /// Whether a caller that drops the result would also miss a refusal.
    can_refuse: bool,
}

pub fn plan<'a>(search: &'a Search<'a>, subject: &'a Subject<'a>) -> Vec<Check<'a>> {
    let Some([old, new]) = subject.symbols() else {
        return Vec::new();
    };
    let only = |all: &'a [Definition], like: &Definition| {
        let mut namesakes = all.iter().filter(|it| it.is_same(like));
        namesakes.next().filter(|_| namesakes.next().is_none())
    };
    let check = |is: &'a Definition| {
        subject
            .diff
            .replacements
            .iter()
            .find(|it| it.new.start < is.rows.end && is.rows.start <= it.new.end)?;
        // Overloads and new decorators change what a call means.
        let was = only(&old.definitions, is).filter(|was| was.marks == is.marks)?;
        only(&new.definitions, is)?;
        let body = |file: &'a File, it: &Definition| &file.text[file.bytes_of(it.rows.clone())];
        let change = Change {
            family: new.family,
            was: was.signature.as_ref()?,
            is: is.signature.as_ref()?,
            can_refuse: body(&subject.new, is).contains("throw "),
        };
        let gave_promises = [".then(", "Promise"]
            .iter()
            .any(|it| body(&subject.old, was).contains(it));
        if change.was == change.is || (change.turns_async() && gave_promises) {
            return None;
        }
        search.expect_users(&subject.new, is);
        Some(Check::new(is.title(), move || {
            left(search, subject, is, &change)
        }))
    };
    new.definitions.iter().filter_map(check).collect()
}

fn left(
    search: &Search<'_>,
    subject: &Subject<'_>,
    definition: &Definition,
    change: &Change<'_>,
) -> Result<Option<Note>, Limit> {
    let users = search.users(&subject.new, definition)?;
    let mut faults = Vec::new();
    for (file, mention) in &users.references {
        let (Some(call), row) = (&mention.call, file.row_of(mention.byte)) else {
            continue;
        };
        let edited = search.changed(file);
        let touches = |it: &Replacement| it.new.start <= row + call.more_rows && row < it.new.end;
        let is_as_it_was = edited.is_none_or(|it| !it.diff.replacements.iter().any(touches));
        // If it was awaited before, it gave a promise before.
        if change.family == Family::Web
            && change.turns_async()
            && is_as_it_was
            && call.result == Treated::Awaited
            && !change.breaks_arguments(call)
        {
            return Ok(None);
        }
        faults.extend(
            change
                .fault(call, is_as_it_was)
                .map(|fault| (fault, location(file, row))),
        );
    }
    faults.sort_by_key(|((decisive, _), _)| !decisive);
    let Some(((decisive, words), _)) = faults.first().cloned() else {
        return users.limit.map_or(Ok(None), Err);
    };
    let places = faults.into_iter().map(|(_, place)| place).collect();
    let text = format!("`{}` {words}", definition.title());
    let rows = definition.row..definition.rows.end;
    let note = note_about(
        Kind::CallerNotUpdated,
        subject.line_of_change(&rows),
        &text,
        places,
    );
    Ok(note.map(|note| Note { decisive, ..note }))
}

impl Change<'_> {
    fn turns_async(&self) -> bool {
        self.is.is_async && !self.was.is_async
    }

    fn breaks_arguments(&self, call: &Call) -> bool {
        !call.spreads && self.was.accepts(call) && !self.is.accepts(call)
    }

    /// Whether what is wrong with `call` is certain to matter, and what it is.
    fn fault(&self, call: &Call, is_as_it_was: bool) -> Option<(bool, String)> {
        if self.breaks_arguments(call) {
            return Some((
                true,
                format!("{}, but the call at {{}} was not updated", self.in_words()),
            ));
        }
        if !is_as_it_was {
            return None;
        }
        let given = |it: &Signature| {
            Vec::from_iter(
                it.positional()
                    .take(call.positional)
                    .map(|it| it.name.clone()),
            )
        };
        let (was, is) = (given(self.was), given(self.is));
        let has_moved = |(name, now): (&String, &String)| {
            name != now && !name.is_empty() && self.is.positional().any(|it| it.name == *name)
        };
        if self.was.accepts(call) && was.iter().zip(&is).any(has_moved) {
            return Some((
                true,
                "takes its parameters in another order, but the call at {} was not updated".into(),
            ));
        }
        match call.result {
            Treated::Used | Treated::Dropped if self.turns_async() => {
                // A script's function runs all the same, and is often meant to run on its own.
                let matters =
                    self.family != Family::Web || call.result == Treated::Used || self.can_refuse;
                Some((
                    matters,
                    "became async, but the call at {} does not await it".into(),
                ))
            }
            Treated::Awaited
                if self.was.is_async && !self.is.is_async && self.family != Family::Web =>
            {
                Some((
                    true,
                    "is no longer async, but the call at {} still awaits it".into(),
                ))
            }
            _ => None,
        }
    }

    fn in_words(&self) -> String {
        let had = |name: &str| {
            self.was
                .parameters
                .iter()
                .any(|it| it.name == name && it.is_required)
        };
        let has = |name: &str| self.is.parameters.iter().any(|it| it.name == name);
        let needed = self
            .is
            .parameters
            .iter()
            .rfind(|it| it.is_required && !it.name.is_empty() && !had(&it.name));
        let lost = self
            .was
            .parameters
            .iter()
            .rfind(|it| !it.name.is_empty() && !has(&it.name));
        match (needed, lost) {
            (Some(needed), None) => format!("now requires `{}`", needed.name),
            (None, Some(lost)) => format!("no longer takes `{}`", lost.name),
            _ => "takes other parameters now".into(),
        }
    }
}
