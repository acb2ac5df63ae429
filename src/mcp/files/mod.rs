//! The tools' only way to files: inside the project, never sensitive, always redacted.
//!
//! A path is *admitted* when its name and place allow reading it. Whatever is not admitted, or
//! proves unreadable, is *skipped* and counted by reason.

mod walk;

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use anyhow::ensure;
use serde::Serialize;

use crate::ask::Permits;
use crate::privacy::Redacted;
use crate::{filekind, privacy};

pub const MAX_FILES: usize = 1_000;
const MAX_FILE_BYTES: u64 = 512 << 10;
const BINARY_PROBE_BYTES: u64 = 8 << 10;
const GENERATED_DIRS: [&str; 6] = ["node_modules", "dist", "build", ".next", "target", "vendor"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Skip {
    #[error("it is binary or a directory; name a file of UTF-8 text")]
    Binary,
    #[error("it is over 512 KiB; copy the part that matters to a smaller file")]
    TooLarge,
    #[error("it may hold credentials, or settings keep it on this machine, so it is never sent")]
    Sensitive,
    #[error("it is outside the project; only files inside it are read")]
    OutsideRoot,
    #[error("there is no such readable file; paths are relative to the project root")]
    NotFound,
    #[error("it looks generated or vendored; set `include_ignored` to read it anyway")]
    Ignored,
}

/// A directory that is skipped whole counts once.
#[derive(Default, Serialize)]
pub struct Skipped {
    binary: usize,
    too_large: usize,
    sensitive: usize,
    outside_root: usize,
    not_found: usize,
    ignored: usize,
}

impl Skipped {
    fn count(&mut self, reason: Skip) {
        *match reason {
            Skip::Binary => &mut self.binary,
            Skip::TooLarge => &mut self.too_large,
            Skip::Sensitive => &mut self.sensitive,
            Skip::OutsideRoot => &mut self.outside_root,
            Skip::NotFound => &mut self.not_found,
            Skip::Ignored => &mut self.ignored,
        } += 1;
    }
}

pub struct TextFile {
    /// Relative to the project root, with links resolved.
    pub path: String,
    /// Redacted as a whole, so that no cut can split a secret. Lines end in `\n` alone.
    pub text: Redacted,
}

/// The files that one call asks for.
pub struct Selection<'a, 'p> {
    root: &'a Path,
    permits: &'a mut Permits<'p>,
    include_ignored: bool,
    /// Real paths, relative to the root.
    admitted: BTreeSet<PathBuf>,
    /// By path, so that each counts once however many links lead to it.
    skipped: HashMap<PathBuf, Skip>,
    sendable_dirs: HashMap<PathBuf, bool>,
    entries_walked: usize,
    dirs_walked: usize,
}

impl<'a, 'p> Selection<'a, 'p> {
    pub fn new(root: &'a Path, permits: &'a mut Permits<'p>, include_ignored: bool) -> Self {
        Self {
            root,
            permits,
            include_ignored,
            admitted: BTreeSet::new(),
            skipped: HashMap::new(),
            sendable_dirs: HashMap::new(),
            entries_walked: 0,
            dirs_walked: 0,
        }
    }

    /// Adds a file, or all that a directory holds.
    pub fn add_path(&mut self, path: &str) -> anyhow::Result<()> {
        match self.resolve(path.as_ref()) {
            Ok(real) if self.root.join(&real).is_dir() => self.walk(real, "**"),
            _ => self.add_file(path.as_ref()),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.admitted.is_empty() && self.skipped.is_empty()
    }

    /// How many files [`Self::read_all`] would read, and their bytes.
    pub fn measure(&self) -> (usize, u64) {
        let paths = self.admitted.iter().map(|real| self.root.join(real));
        let sizes: Vec<u64> = paths.flat_map(|path| text_size(&path)).collect();
        (sizes.len(), sizes.iter().sum())
    }

    /// Reads what was admitted, in path order.
    pub fn read_all(self) -> (Vec<TextFile>, Skipped) {
        let mut files = Vec::new();
        let mut skipped = Skipped::default();
        for reason in self.skipped.into_values() {
            skipped.count(reason);
        }
        for real in &self.admitted {
            match read(self.root, real) {
                Ok(file) => files.push(file),
                Err(reason) => skipped.count(reason),
            }
        }
        (files, skipped)
    }

    pub fn read_one(mut self, path: &str) -> Result<TextFile, Skip> {
        let real = self.admit(path.as_ref())?;
        read(self.root, &real)
    }

    fn add_file(&mut self, path: &Path) -> anyhow::Result<()> {
        match self.admit(path) {
            Ok(real) => drop(self.admitted.insert(real)),
            Err(reason) => self.skip(path, reason),
        }
        ensure!(
            self.admitted.len() <= MAX_FILES,
            "more than 1,000 files match, so nothing was sent; \
             narrow the glob or the paths by directory or extension"
        );
        Ok(())
    }

    fn skip(&mut self, path: impl Into<PathBuf>, reason: Skip) {
        self.skipped.insert(path.into(), reason);
    }

    fn admit(&mut self, path: &Path) -> Result<PathBuf, Skip> {
        let real = self.resolve(path)?;
        let absolute = self.root.join(&real);
        // A link is as sensitive as the worse of its own name and its target's.
        let mut names = [path, &absolute].map(Path::to_string_lossy).into_iter();
        if names.any(|name| privacy::sensitivity(&name).is_some()) {
            return Err(Skip::Sensitive);
        }
        let dir = absolute.parent().ok_or(Skip::NotFound)?;
        let sendable = self.sendable_dirs.entry(dir.to_owned());
        if !*sendable.or_insert_with(|| self.permits.grant(dir, &[]).is_ok()) {
            return Err(Skip::Sensitive);
        }
        if !self.include_ignored && is_generated_file(&real) {
            return Err(Skip::Ignored);
        }
        Ok(real)
    }

    /// The real path of `path`, relative to the root.
    fn resolve(&self, path: &Path) -> Result<PathBuf, Skip> {
        let root = self.root;
        let joined = root.join(path);
        let Ok(real) = joined.canonicalize() else {
            // Whether something exists outside the project is none of the caller's business.
            let nearest = joined.ancestors().find_map(|dir| dir.canonicalize().ok());
            let is_inside = nearest.is_some_and(|dir| dir.starts_with(root));
            return Err(if is_inside {
                Skip::NotFound
            } else {
                Skip::OutsideRoot
            });
        };
        let relative = real.strip_prefix(root).map_err(|_| Skip::OutsideRoot)?;
        Ok(relative.to_owned())
    }
}

fn is_generated_dir(dir: &Path) -> bool {
    let is_listed = |part: Component| GENERATED_DIRS.iter().any(|name| part.as_os_str() == *name);
    dir.components().any(is_listed)
}

fn is_generated_file(path: &Path) -> bool {
    let name = path.to_string_lossy();
    path.parent().is_some_and(is_generated_dir)
        || filekind::is_lockfile(&name)
        || filekind::is_minified_or_map(&name)
        || filekind::file_name(&name).contains(".min.")
}

/// The size of the file at `path`, if it is text and small enough.
fn text_size(path: &Path) -> Result<u64, Skip> {
    let metadata = fs::metadata(path).map_err(|_| Skip::NotFound)?;
    // Opening a pipe would wait for ever.
    if !metadata.is_file() || head(path, BINARY_PROBE_BYTES)?.contains(&0) {
        return Err(Skip::Binary);
    }
    if metadata.len() > MAX_FILE_BYTES {
        return Err(Skip::TooLarge);
    }
    Ok(metadata.len())
}

fn head(path: &Path, length: u64) -> Result<Vec<u8>, Skip> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(length).read_to_end(&mut bytes))
        .map_err(|_| Skip::NotFound)?;
    Ok(bytes)
}

fn read(root: &Path, real: &Path) -> Result<TextFile, Skip> {
    let absolute = root.join(real);
    let bytes = head(&absolute, text_size(&absolute)?)?;
    let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
    Ok(TextFile {
        path: real.to_string_lossy().into_owned(),
        text: text.trim_start_matches('\u{feff}').into(),
    })
}
