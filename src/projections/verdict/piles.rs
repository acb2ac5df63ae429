//! Folds the many files that went unread for one cause into one row.

use std::collections::BTreeMap;

use crate::events::{Author, FileEvidence, Status, Unasked};
use crate::repo_path::RepoPath;
use crate::text;

const NAMED: usize = 2;

/// One row's evidence, and the files that it stands for.
pub(super) struct Pile<'a> {
    pub whole: FileEvidence,
    pub files: Vec<&'a FileEvidence>,
}

/// The files that keep their own rows, and the piles. A file with a finding is in no pile.
pub(super) fn gather<'a>(
    pending: &[&'a FileEvidence],
    breaks_a_rule: impl Fn(&FileEvidence) -> bool,
) -> (Vec<&'a FileEvidence>, Vec<Pile<'a>>) {
    let mut single = Vec::new();
    let mut groups: BTreeMap<Option<&RepoPath>, Vec<&FileEvidence>> = BTreeMap::new();
    for &file in pending {
        match &file.unasked {
            _ if file.signals.iter().any(|it| it.decisive)
                || !file.findings().is_empty()
                || breaks_a_rule(file) =>
            {
                single.push(file)
            }
            Some(Unasked::OverLimit) => groups.entry(None).or_default().push(file),
            Some(Unasked::Package(folder)) => groups.entry(Some(folder)).or_default().push(file),
            _ => single.push(file),
        }
    }
    let mut piles = Vec::new();
    for (folder, files) in groups {
        match files[..] {
            [file] => single.push(file),
            _ => piles.push(Pile::of(folder.cloned(), files)),
        }
    }
    (single, piles)
}

impl<'a> Pile<'a> {
    fn of(folder: Option<RepoPath>, files: Vec<&'a FileEvidence>) -> Self {
        let first = files[0];
        let versions = files.iter().flat_map(|it| [it.path.as_str(), &it.blob]);
        let mut whole = FileEvidence::new(
            folder.unwrap_or_else(|| common_folder(&files)),
            match files.iter().all(|it| it.status == first.status) {
                true if first.status != Status::Renamed => first.status,
                _ => Status::Modified,
            },
            text::digest(versions.collect::<String>(), 16),
        );
        whole.author = match files.iter().all(|it| it.author == first.author) {
            true => first.author,
            false => Author::Both,
        };
        whole.added = files.iter().map(|it| it.added).sum();
        whole.removed = files.iter().map(|it| it.removed).sum();
        let paths: Vec<&RepoPath> = files.iter().map(|it| &it.path).collect();
        let why = first.unread.as_deref().unwrap_or_default();
        let next = match first.unasked {
            Some(Unasked::OverLimit) => "; `jev-lens` judges the next ones",
            _ => "",
        };
        whole.unread = Some(format!("{}: {why}{next}", text::some_of(&paths, NAMED)).into());
        Self { whole, files }
    }
}

/// The deepest folder above all of `files`.
fn common_folder(files: &[&FileEvidence]) -> RepoPath {
    let first = files[0].path.bytes();
    let shared = |file: &&FileEvidence| {
        let path = file.path.bytes();
        first
            .iter()
            .zip(path.iter())
            .take_while(|(a, b)| a == b)
            .count()
    };
    let shared = &first[..files.iter().map(shared).min().unwrap_or(0)];
    let slash = shared.iter().rposition(|&byte| byte == b'/');
    RepoPath::new(slash.map_or(&b"."[..], |slash| &shared[..slash]))
}
