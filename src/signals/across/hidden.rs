//! Whether a new rule in a `.gitignore` hides anything that a reviewer would want to see.

use std::path::Path;

use ignore::WalkBuilder;

use super::{Changed, OnDisk, presentable};
use crate::change::patterns_in;
use crate::names::modules::folder_of;
use crate::repo_path::RepoPath;
use crate::signals::draft::Basis;
use crate::{filekind, platform};

/// Past this many files and folders, a rule is taken to hide one.
const MAX_VISITED: usize = 200_000;

pub fn judge_rules(files: &mut [Changed], disk: &OnDisk<'_>) {
    for file in files {
        let is_rule = |basis: &Basis| matches!(basis, Basis::IgnoreRule(_));
        let Some(versions) = file
            .versions
            .as_ref()
            .filter(|_| file.draft.notes.iter().any(|it| is_rule(&it.basis)))
        else {
            continue;
        };
        let folder = RepoPath::new(folder_of(&versions.new.path.name())).under(disk.root);
        let Some(hidden) = newly_hidden(&folder, [&versions.old.text, &versions.new.text], disk)
        else {
            continue;
        };
        file.draft.notes.retain_mut(|note| {
            let Basis::IgnoreRule(rule) = &note.basis else {
                return true;
            };
            let rules = patterns_in(&folder, rule);
            let mut own = hidden.iter().filter(|path| {
                rules
                    .matched_path_or_any_parents(path.under(disk.root), false)
                    .is_ignore()
            });
            own.next()
                .inspect(|path| {
                    note.text = presentable(&format!(
                        "the new rule `{rule}` makes git ignore source such as {path}"
                    ))
                })
                .is_some()
        });
    }
}

/// The source and the agent's files that the new rules ignore and the old ones did not.
fn newly_hidden(folder: &Path, texts: [&str; 2], disk: &OnDisk<'_>) -> Option<Vec<RepoPath>> {
    let [old, new] = texts.map(|text| patterns_in(folder, text));
    let was_seen = move |entry: &ignore::DirEntry| {
        let is_folder = entry.file_type().is_some_and(|it| it.is_dir());
        let is_packages = is_folder
            && entry
                .file_name()
                .to_str()
                .is_some_and(|it| filekind::is_among(it, ".git node_modules .venv"));
        !is_packages && !old.matched(entry.path(), is_folder).is_ignore()
    };
    let mut hidden = Vec::new();
    let walk = WalkBuilder::new(folder)
        .standard_filters(false)
        .filter_entry(was_seen)
        .build();
    for (visited, entry) in walk.flatten().enumerate() {
        (visited < MAX_VISITED).then_some(())?;
        let path = RepoPath::new(platform::path_bytes(
            entry.path().strip_prefix(disk.root).ok()?,
        ));
        let is_source = filekind::is_source(path.as_str())
            && !filekind::is_in_tool_folder(path.as_str())
            && !path.as_str().ends_with(".d.ts");
        if entry.file_type().is_some_and(|it| !it.is_dir())
            && (is_source || (disk.is_agents)(&path))
            && new
                .matched_path_or_any_parents(entry.path(), false)
                .is_ignore()
        {
            hidden.push(path);
        }
    }
    hidden.sort();
    Some(hidden)
}
