//! A reason that many files share is given once, with their number.

use std::collections::BTreeMap;

use super::{Changed, Kind};

/// Two files may each have their say.
const MIN_FILES: usize = 3;

pub fn fold(files: &mut [Changed]) {
    let mut sharers: BTreeMap<(Kind, String), Vec<usize>> = BTreeMap::new();
    let key = |note: &super::Note| {
        // A file that is flagged must say why.
        let words = if note.kind.is_alike_everywhere() {
            ""
        } else {
            &note.text
        };
        (!note.decisive).then(|| (note.kind, words.to_owned()))
    };
    for (at, file) in files.iter().enumerate() {
        for key in file.draft.notes.iter().filter_map(key) {
            let known = sharers.entry(key).or_default();
            known.extend((known.last() != Some(&at)).then_some(at));
        }
    }
    sharers.retain(|(kind, _), files| {
        files.len() >= MIN_FILES || matches!(kind, Kind::SignatureChanged | Kind::TestRetired)
    });
    for (at, file) in files.iter_mut().enumerate() {
        file.draft
            .notes
            .retain_mut(|note| match key(note).and_then(|key| sharers.get(&key)) {
                Some(sharers) => {
                    note.echoes = sharers.len() - 1;
                    sharers[0] == at
                }
                None => true,
            });
    }
}
