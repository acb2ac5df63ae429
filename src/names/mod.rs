//! Finds where a name is used in one tree, without reading the whole of it.
//!
//! A *query* is a text, and its *holders* are the files that may have every word of it. A cache says
//! which those are; only they are read, and fewer are parsed.

mod audience;
mod cache;
mod file;
mod filter;
pub mod links;
mod manifests;
pub mod modules;
mod resolve;
mod standard;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;
use std::rc::Rc;

pub use self::audience::Audience;
use self::cache::{Cache, Holders};
pub use self::file::{File, is_in_name, words};
pub use self::resolve::Resolution;
use crate::change::ChangedFile;
use crate::git::{Change, Oid, Repo};
use crate::repo_path::RepoPath;
use crate::syntax::symbols::Symbols;

/// For one query.
const MAX_HOLDERS: usize = 200;
/// For one verdict, besides the changed files.
const MAX_QUERIES: usize = 4000;
const MAX_READ_BYTES: usize = 32 << 20;
const MAX_PARSED_BYTES: usize = 6 << 20;

/// Why a search has no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Limit {
    /// The name is too short to look up, which is no news.
    Short,
    Common,
    /// More files than this have all the words of a function.
    Alike(usize),
    Spent,
    Unparsed(RepoPath),
    Unsearchable(String),
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Short => f.write_str("the name has fewer than three letters"),
            Self::Common => write!(f, "the name is in more than {MAX_HOLDERS} files"),
            Self::Alike(most) => write!(
                f,
                "it was compared with only the {most} nearest files that may repeat it"
            ),
            Self::Spent => f.write_str("the search reached its limit for one verdict"),
            Self::Unparsed(path) => write!(f, "{path} does not parse"),
            Self::Unsearchable(why) => write!(f, "the repository cannot be searched: {why}"),
        }
    }
}

pub struct Names<'a> {
    repo: &'a Repo,
    tree: Oid,
    cache_path: PathBuf,
    cache: OnceCell<Result<Cache, Limit>>,
    expected: RefCell<Vec<String>>,
    holders: RefCell<HashMap<String, Rc<Holders>>>,
    has_holes: Cell<bool>,
    files: RefCell<HashMap<RepoPath, Option<Rc<File>>>>,
    folders: RefCell<HashMap<String, Rc<[String]>>>,
    read_bytes: Cell<usize>,
    parsed_bytes: Cell<usize>,
}

impl<'a> Names<'a> {
    /// The cache at `cache_path` is not opened until something is looked up.
    pub fn new(repo: &'a Repo, tree: &Oid, cache_path: PathBuf) -> Self {
        Self {
            repo,
            tree: tree.clone(),
            cache_path,
            cache: OnceCell::new(),
            expected: RefCell::default(),
            holders: RefCell::default(),
            has_holes: Cell::default(),
            files: RefCell::default(),
            folders: RefCell::default(),
            read_bytes: Cell::default(),
            parsed_bytes: Cell::default(),
        }
    }

    /// Takes a file of the tree that has been read already.
    pub fn know(&self, file: &Rc<File>) {
        self.files
            .borrow_mut()
            .insert(file.path.clone(), Some(file.clone()));
    }

    /// Has `query` answered along with the next, since one pass over the cache serves many.
    pub fn expect(&self, query: impl Into<String>) {
        self.expected.borrow_mut().push(query.into());
    }

    fn cache(&self) -> Result<&Cache, Limit> {
        let open = || Cache::of(&self.cache_path, self.repo, &self.tree).map_err(unsearchable);
        self.cache.get_or_init(open).as_ref().map_err(Limit::clone)
    }

    fn search(&self, query: &str) -> Result<Rc<Holders>, Limit> {
        let mut known = self.holders.borrow_mut();
        if let Some(found) = known.get(query) {
            return Ok(found.clone());
        }
        let hashes = |query: &String| Vec::from_iter(filter::hashes(query.as_bytes()));
        let mut queries = self.expected.take();
        queries.retain(|it| it != query && !known.contains_key(it) && !hashes(it).is_empty());
        queries.sort_unstable();
        queries.dedup();
        queries.insert(0, query.to_owned());
        if hashes(&queries[0]).is_empty() {
            self.expected.replace(queries);
            return Err(Limit::Short);
        }
        queries.truncate(MAX_QUERIES.saturating_sub(known.len()));
        if queries.is_empty() {
            return Err(Limit::Spent);
        }
        let words: Vec<Vec<u64>> = queries.iter().map(hashes).collect();
        let (found, has_holes) = self
            .cache()?
            .holders(&words, MAX_HOLDERS)
            .map_err(unsearchable)?;
        self.has_holes.set(has_holes);
        known.extend(queries.into_iter().zip(found.into_iter().map(Rc::new)));
        Ok(known[query].clone())
    }

    /// Every holder of `query`.
    pub fn holders(&self, query: &str) -> Result<Vec<RepoPath>, Limit> {
        match self.search(query)? {
            _ if self.has_holes.get() => Err(Limit::Unsearchable(
                "some source is not on this machine".into(),
            )),
            holders if holders.overflows => Err(Limit::Common),
            holders => Ok(holders.paths.clone()),
        }
    }

    /// As many holders of `query` as can be had, for a search that need not find them all.
    pub fn some_holders(&self, query: &str) -> Vec<RepoPath> {
        self.search(query)
            .map_or(Vec::new(), |holders| holders.paths.clone())
    }

    /// The holders of `query` in which `word` stands.
    pub fn files_with(&self, query: &str, word: &str) -> Result<Vec<Rc<File>>, Limit> {
        let mut files = Vec::new();
        for path in self.holders(query)? {
            files.extend(
                self.file(&path)?
                    .filter(|file| !file.places(word).is_empty()),
            );
        }
        Ok(files)
    }

    /// `None` if the tree has no text at `path` that may be read.
    pub fn file(&self, path: &RepoPath) -> Result<Option<Rc<File>>, Limit> {
        if let Some(known) = self.files.borrow().get(path) {
            return Ok(known.clone());
        }
        if self.read_bytes.get() > MAX_READ_BYTES {
            return Err(Limit::Spent);
        }
        let new = self.repo.entry(&self.tree, path).map_err(unsearchable)?;
        let (path, old) = (path.clone(), None);
        let found = ChangedFile::from(Change { path, old, new });
        let file = found.new_text(self.repo).map(|text| {
            self.read_bytes.update(|bytes| bytes + text.len());
            Rc::new(File::new(found.path.clone(), text))
        });
        self.files.borrow_mut().insert(found.path, file.clone());
        Ok(file)
    }

    /// Parses `file` within the limit. `None` for a file of no family.
    pub fn symbols<'f>(&self, file: &'f File) -> Result<Option<&'f Symbols>, Limit> {
        if file.family.is_none() {
            return Ok(None);
        }
        if !file.is_parsed() {
            if self.parsed_bytes.get() > MAX_PARSED_BYTES {
                return Err(Limit::Spent);
            }
            self.parsed_bytes.update(|bytes| bytes + file.text.len());
        }
        file.symbols()
            .map(Some)
            .ok_or_else(|| Limit::Unparsed(file.path.clone()))
    }

    /// The names in a folder of the tree. Those of folders end in a slash.
    pub fn listing(&self, folder: &str) -> Rc<[String]> {
        let list = || {
            self.repo
                .listing(&self.tree, folder)
                .unwrap_or_default()
                .into()
        };
        self.folders
            .borrow_mut()
            .entry(folder.to_owned())
            .or_insert_with(list)
            .clone()
    }

    /// Whether the tree has a file at `path`.
    pub fn has(&self, path: &str) -> bool {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        self.listing(folder).iter().any(|it| it == name)
    }

    pub fn paths_with(&self, part: &str) -> Result<Vec<RepoPath>, Limit> {
        self.cache()?
            .paths_with(part, MAX_HOLDERS)
            .map_err(unsearchable)
    }

    pub fn is_on_disk(&self, path: &str) -> bool {
        self.repo
            .on_disk(&RepoPath::new(path))
            .is_ok_and(|it| it.exists())
    }

    /// The names in a folder on disk, where there is also what git ignores.
    fn on_disk(&self, folder: &str) -> Vec<String> {
        let folder = self.repo.on_disk(&RepoPath::new(folder));
        let entries = folder.iter().filter_map(|it| it.read_dir().ok()).flatten();
        entries
            .flatten()
            .map(|it| it.file_name().to_string_lossy().into_owned())
            .collect()
    }
}

fn unsearchable(error: anyhow::Error) -> Limit {
    Limit::Unsearchable(format!("{error:#}"))
}
