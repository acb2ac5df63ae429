//! A changed file as a model may see it. Whatever is in one has been redacted or withheld.

use anyhow::Result;

use super::diff::{self, TextDiff};
use super::reading::MAX_DATA_BYTES;
use super::sections::Sections;
use super::{ChangedFile, Ignore, Reading, Unreadable, with_renames};
use crate::filekind;
use crate::git::{Change, Content, Entry, Oid, Repo};
use crate::privacy::Redacted;

/// Once this much patch text is held, further files are too large. No requests could take it all.
const MAX_HELD_BYTES: usize = 32 << 20;

#[derive(Clone, Debug)]
pub struct Patch {
    pub file: ChangedFile,
    /// The old path is that of a file that stays. Only a diff from git can say so.
    pub(super) is_copy: bool,
    body: Body,
}

#[derive(Clone, Debug)]
pub(super) enum Body {
    /// A pure rename has none.
    Sections(Sections),
    /// The header tells all that there is to tell.
    Media,
    /// On the ignore list.
    LeftOut,
    Unreadable(Unreadable),
}

impl Body {
    /// Binary content under any other name than that of known media could be a program.
    pub(super) fn binary(file: &ChangedFile) -> Self {
        match file.new.is_none() || filekind::is_media(&file.path.name()) {
            true => Self::Media,
            false => Self::Unreadable(Unreadable::Binary),
        }
    }
}

impl Patch {
    /// The patches of `changes`. The ignore list applies as the tree `trusted` has it.
    pub fn read_all(
        repo: &Repo,
        ignore: &Ignore<'_>,
        trusted: &Oid,
        changes: Vec<Change>,
    ) -> Result<Vec<Self>> {
        let (changes, ignored) = ignore.split(changes, trusted)?;
        let (mut patches, mut held) = (Vec::new(), 0);
        for file in with_renames(repo, &changes)? {
            let patch = if file.is_secret() || held > MAX_HELD_BYTES {
                Self::new(file, Body::Unreadable(Unreadable::TooLarge(held as u64)))
            } else {
                let (old, new) = (content(repo, &file.old)?, content(repo, &file.new)?);
                Self::compare(file, &old, &new)
            };
            held += patch.bytes();
            patches.push(patch);
        }
        patches.extend(ignored.into_iter().map(|it| Self::left_out(it.into())));
        Ok(patches)
    }

    /// Compares two contents. An absent side is empty.
    pub fn compare(file: ChangedFile, old: &Content, new: &Content) -> Self {
        let body = match (old, new) {
            (Content::Bytes(old), Content::Bytes(new)) if old == new => {
                Body::Sections(Sections::default())
            }
            (Content::Bytes(_), Content::Bytes(new)) if diff::is_binary(new) => Body::binary(&file),
            (Content::Bytes(old), Content::Bytes(new)) => {
                let old: &[u8] = if diff::is_binary(old) { &[] } else { old };
                match Reading::of(&file, TextDiff::new(old, new)) {
                    Ok(reading) => Body::Sections(Sections::of(&reading.diff)),
                    Err(why) => Body::Unreadable(why),
                }
            }
            _ if filekind::is_media(&file.path.name()) => Body::Media,
            (Content::TooLarge(size), _) | (_, Content::TooLarge(size)) => {
                Body::Unreadable(Unreadable::TooLarge(*size))
            }
            _ => Body::Unreadable(Unreadable::Missing),
        };
        Self::new(file, body)
    }

    pub fn left_out(file: ChangedFile) -> Self {
        let (is_copy, body) = (false, Body::LeftOut);
        Self {
            file,
            is_copy,
            body,
        }
    }

    /// A secret file's `body` is dropped, whatever it is.
    pub(super) fn new(file: ChangedFile, body: Body) -> Self {
        let body = match body {
            _ if file.is_secret() => Body::Unreadable(Unreadable::Secret),
            // A diff that comes without its files is known only by its size.
            Body::Sections(sections)
                if sections.bytes() > MAX_DATA_BYTES
                    && filekind::may_be_data(&file.path.name()) =>
            {
                Body::Unreadable(Unreadable::Bulk)
            }
            body => body,
        };
        Self {
            body,
            ..Self::left_out(file)
        }
    }

    pub fn unreadable(&self) -> Option<Unreadable> {
        match self.body {
            Body::Unreadable(cause) => Some(cause),
            _ => None,
        }
    }

    /// Whether the file is named to a model but is no evidence.
    pub fn is_left_out(&self) -> bool {
        let mut paths = self.file.paths();
        matches!(self.body, Body::LeftOut) || paths.all(|path| filekind::is_lockfile(&path.name()))
    }

    /// `None` if the content is binary or withheld.
    pub fn sections(&self) -> Option<&Sections> {
        match &self.body {
            Body::Sections(sections) => Some(sections),
            Body::Media | Body::LeftOut | Body::Unreadable(_) => None,
        }
    }

    /// Lines added and removed.
    pub fn line_counts(&self) -> Option<(usize, usize)> {
        let sections = self.sections()?;
        let count = |sign| sections.lines().filter(|line| line.sign == sign).count();
        Some((count('+'), count('-')))
    }

    /// The first changed line of the new file, counted from one.
    pub fn first_line(&self) -> Option<u32> {
        let first = self.sections()?.lines().find(|line| line.sign != ' ')?;
        Some(first.new_line)
    }

    /// A lower bound on the size of the patch.
    pub fn bytes(&self) -> usize {
        self.sections().map_or(0, Sections::bytes)
    }

    /// The patch in parts, each with git's header and at most `max_bytes` of sections.
    pub fn parts(&self, max_bytes: usize) -> Vec<Redacted> {
        let header = self.git_header();
        let parts = self.sections().map(|it| it.parts(max_bytes));
        let parts = parts.filter(|parts| !parts.is_empty());
        let parts = parts.unwrap_or_else(|| vec![Redacted::default()]);
        let with_header = |part| Redacted::join([&header, part], "");
        parts.iter().map(with_header).collect()
    }

    fn git_header(&self) -> Redacted {
        let file = &self.file;
        let [from, to] = [file.old_path.as_ref().unwrap_or(&file.path), &file.path];
        let mut header = format!("diff --git a/{from} b/{to}\n{}", file.mode_lines());
        if from != to {
            let verb = if self.is_copy { "copy" } else { "rename" };
            header += &format!("{verb} from {from}\n{verb} to {to}\n");
        }
        let name = |side: &Option<Entry>, name| side.as_ref().map_or("/dev/null".into(), |_| name);
        let old = name(&file.old, format!("a/{from}"));
        let new = name(&file.new, format!("b/{to}"));
        if matches!(self.body, Body::Media) {
            header += &format!("Binary files {old} and {new} differ\n");
        } else if self.bytes() > 0 {
            header += &format!("--- {old}\n+++ {new}\n");
        }
        header.into()
    }
}

fn content(repo: &Repo, entry: &Option<Entry>) -> Result<Content> {
    let Some(entry) = entry else {
        return Ok(Content::Bytes(Vec::new()));
    };
    Ok(match repo.read(entry)? {
        Content::Submodule => Content::Bytes(format!("Subproject commit {}\n", entry.id).into()),
        content => content,
    })
}
