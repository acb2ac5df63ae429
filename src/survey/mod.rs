//! Reads a change as a whole, with no model: its signals, its folds and what it declares.
//!
//! Files are added one by one, while their syntax trees are at hand, and compared at the end.

mod declarations;

use std::rc::Rc;

use crate::change::folds::{self, FromTrees, Origin, Parsed};
use crate::change::hunks::Hunk;
use crate::events::Stretch;
use crate::names::{File, Names, Resolution};
use crate::privacy::Redacted;
use crate::repo_path::RepoPath;
pub use crate::signals::across::OnDisk;
use crate::signals::across::{self, Changed, Versions};
use crate::signals::{self, Assessment, FileChange};
use crate::syntax::symbols::{Import, Takes};
use crate::syntax::{self, Language, Source};

/// Of both versions of all the files that are compared with each other.
const MAX_COMPARED_BYTES: usize = 16 << 20;
const MAX_COMPARED_FILES: usize = 1000;
const GAPS_LISTED: usize = 5;

#[derive(Default)]
pub struct Survey {
    files: Vec<Changed>,
    trees: Vec<Option<FromTrees>>,
    declarations: Vec<Option<Redacted>>,
    bytes: usize,
}

/// What was found about one file.
pub struct Surveyed {
    pub assessment: Assessment,
    /// For each hunk, or none at all.
    pub stretches: Vec<Vec<Stretch>>,
    pub declarations: Option<Redacted>,
    pub gaps: Vec<Redacted>,
}

impl Survey {
    pub fn add(&mut self, change: &FileChange<'_>, hunks: &[Hunk]) {
        let FileChange { path, diff, .. } = *change;
        let old_path = change.old_path.unwrap_or(path);
        let mut file = Changed {
            draft: signals::draft(change),
            versions: None,
            gaps: Vec::new(),
        };
        let (mut trees, mut declared) = (None, None);
        let size = diff.old.len() + diff.new.len();
        if self.bytes + size > MAX_COMPARED_BYTES || self.files.len() >= MAX_COMPARED_FILES {
            file.gaps.push(format!(
                "It is not compared with other files, and nothing in it is folded: the change is over {MAX_COMPARED_FILES} files or {} MiB.",
                MAX_COMPARED_BYTES >> 20
            ));
        } else {
            self.bytes += size;
            let language = Language::of(path, &diff.new).or(Language::of(old_path, &diff.old));
            let sources = language.and_then(|it| parse(it, change));
            let [old, new] = match (language, &sources) {
                (Some(language), Some(sources)) => {
                    let outlines = [&diff.old, &diff.new].map(|text| {
                        let tree = language.parse(text);
                        tree.map_or(Vec::new(), |tree| syntax::outline(language, &tree, text))
                    });
                    declared = declarations::in_words(diff, &outlines);
                    trees = Some(FromTrees::of((path, language), diff, hunks, outlines));
                    sources
                        .each_ref()
                        .map(|it| File::parsed(RepoPath::new(it.path), it))
                }
                _ => [(old_path, &diff.old), (path, &diff.new)]
                    .map(|(path, text)| File::new(RepoPath::new(path), text.clone())),
            };
            if language.is_some() && sources.is_none() {
                file.gaps.push("It does not parse, before or after the change, so it gives no fact across files and no fold.".into());
            }
            file.versions = Some(Versions {
                old: Rc::new(old),
                new: Rc::new(new),
                has_left: change.new_mode.is_none() || old_path != path,
                diff: diff.clone(),
                hunks: hunks.to_vec(),
            });
        }
        self.files.push(file);
        self.trees.push(trees);
        self.declarations.push(declared);
    }

    /// In the order in which the files were added. `names` is of the tree after the change.
    pub fn finish(mut self, names: &Names<'_>, disk: &OnDisk<'_>) -> Vec<Surveyed> {
        across::examine(&mut self.files, names, disk);
        let stretches = self.folds(names);
        let each = self.files.into_iter().zip(stretches).zip(self.declarations);
        let surveyed = |((mut file, stretches), declarations): ((Changed, _), _)| {
            let unlisted = file.gaps.split_off(file.gaps.len().min(GAPS_LISTED)).len();
            file.gaps.extend((unlisted > 0).then(|| {
                format!(
                    "The same holds for {}.",
                    crate::text::count(unlisted, "more name")
                )
            }));
            Surveyed {
                assessment: file.draft.conclude(),
                stretches,
                declarations,
                gaps: file.gaps.into_iter().map(Redacted::from).collect(),
            }
        };
        each.map(surveyed).collect()
    }

    fn folds(&self, names: &Names<'_>) -> Vec<Vec<Vec<Stretch>>> {
        let each = self.files.iter().zip(&self.trees).enumerate();
        let sound = each
            .filter_map(|(at, (file, trees))| Some((at, file.versions.as_ref()?, trees.as_ref()?)));
        let sound: Vec<_> = sound
            .map(|(at, it, trees)| {
                (at, it, trees, move |import: &Import| {
                    origin(names, &it.new, import)
                })
            })
            .collect();
        let parsed: Vec<Parsed<'_>> = (sound.iter())
            .map(|(_, versions, trees, origin)| Parsed {
                diff: &versions.diff,
                hunks: &versions.hunks,
                trees,
                symbols: versions.symbols(),
                origin,
            })
            .collect();
        let mut all = vec![Vec::new(); self.files.len()];
        for ((at, ..), stretches) in sound.iter().zip(folds::find(&parsed)) {
            all[*at] = stretches;
        }
        all
    }
}

/// Old and new, if both parse without an error, and as one language.
fn parse<'a>(language: &'static Language, change: &FileChange<'a>) -> Option<[Source<'a>; 2]> {
    let FileChange { path, diff, .. } = *change;
    // Decoding may have made different bytes look alike.
    if diff.old.contains('\u{fffd}') || diff.new.contains('\u{fffd}') {
        return None;
    }
    let new = Source::parse_as(language, path, &diff.new)?;
    let undoing = diff
        .replacements
        .iter()
        .map(|it| (it.new.clone(), it.old.clone()));
    language.parse_beside(&diff.old, &diff.new, &Vec::from_iter(undoing))?;
    let both = [
        Source::parse_as(language, change.old_path.unwrap_or(path), &diff.old)?,
        new,
    ];
    both.iter().all(|it| !it.root().has_error()).then_some(both)
}

fn origin(names: &Names<'_>, file: &File, import: &Import) -> Origin {
    let has_name = |path: &RepoPath, name: &str| {
        names
            .file(path)
            .is_ok_and(|it| it.is_some_and(|it| !it.places(name).is_empty()))
    };
    match (names.resolve(file, import), &import.takes) {
        (Ok(Resolution::Local(Some(path))), Takes::Name(name)) if has_name(&path, name) => {
            Origin::Name
        }
        (Ok(Resolution::Local(_) | Resolution::Outside), _) => Origin::Module,
        _ => Origin::Unknown,
    }
}
