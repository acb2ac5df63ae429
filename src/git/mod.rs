//! Reads the user's repository, and keeps snapshots of it in a private object store.
//!
//! A *snapshot* is the tree that `git add -A && git write-tree` would give, except that it hides
//! no edit and never fails over one file. The *store* is our own object directory, which borrows
//! from the user's. A *stand-in* takes the place of content that a snapshot must not or cannot
//! hold. Nothing here writes under `.git` or to the work tree.

mod attributes;
mod bulk;
mod checkout;
mod content;
mod history;
mod index;
mod lfs;
mod nested;
mod open;
mod origin;
mod pushing;
mod refs;
mod retention;
mod scan;
mod scratch;
mod snapshot;
mod stand_in;
mod stashes;
mod store;
mod subprocess;
mod tracked;
mod trees;
mod types;
mod withheld;
mod worktrees;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use gix::ObjectId;
use gix::objs::Kind;

pub use open::discover;
pub use origin::Origin;
pub use pushing::Pushing;
pub use refs::{Checkout, read_head};
pub use scratch::create_scratch;
use store::{Sink, Store};
use subprocess::Promisor;
pub use subprocess::make_sample;
pub use tracked::Tracked;
pub use types::{Change, Commit, Content, Entry, Head, MAX_FILE_BYTES, Mode, Oid, ReflogEntry};
pub use withheld::holds_secret;
pub use worktrees::{common_dir, head_moved_since, read_branch, refs_moved_since, worktrees};

/// The user's repository, seen through our store.
pub struct Repo {
    git: gix::Repository,
    store: Store,
    /// Only a partial clone has one.
    promisor: Option<Promisor>,
}

impl Repo {
    /// Opens the work tree at `root`. `store` is created if need be.
    pub fn open(root: &Path, store: &Path) -> Result<Self> {
        let user = open::repository(root)?;
        let work_tree = open::work_tree(&user)?.canonicalize()?;
        ensure!(
            work_tree == root.canonicalize()?,
            "core.worktree moves the work tree of {} to {}, which jev-lens does not support",
            root.display(),
            work_tree.display()
        );
        let store = Store::open(store, &user)
            .with_context(|| format!("cannot open the snapshot store {}", store.display()))?;
        let promisor = Promisor::of(&user);
        let mut shared = user.into_sync();
        shared.objects = store.database()?.into();
        Ok(Self {
            git: shared.to_thread_local(),
            store,
            promisor,
        })
    }

    pub fn empty_tree(&self) -> Oid {
        Oid(ObjectId::empty_tree(self.git.object_hash()))
    }

    /// Whether the object itself is on this machine. What it refers to may not be.
    pub fn has(&self, id: &Oid) -> bool {
        !self.is_foreign(id.0) && self.git.has_object(id.0)
    }

    /// When git wrote the object here, which is finer than a commit's date. `None` once it is packed.
    pub fn written_at(&self, id: &Oid) -> Option<std::time::SystemTime> {
        let name = id.to_string();
        let file = format!("objects/{}/{}", &name[..2], &name[2..]);
        let found = self.git.common_dir().join(file).metadata().ok()?;
        found.modified().ok()
    }

    /// A repository may be made anew with the other hash, whose ids gix must not be asked about.
    fn is_foreign(&self, id: ObjectId) -> bool {
        id.kind() != self.git.object_hash()
    }

    pub fn read(&self, entry: &Entry) -> Result<Content> {
        if entry.mode == Mode::Submodule {
            return Ok(Content::Submodule);
        }
        let id = entry.id.0;
        if id.is_empty_blob() {
            return Ok(Content::Bytes(Vec::new()));
        }
        if self.is_foreign(id) {
            return Ok(Content::Missing);
        }
        let content = match (self.git.try_find_header(id)?, &self.promisor) {
            (Some(header), _) if header.size() > MAX_FILE_BYTES => Content::TooLarge(header.size()),
            (Some(_), _) => Content::Bytes(self.git.find_blob(id)?.take_data()),
            (None, Some(promisor)) => promisor.fetch(&self.git, Kind::Blob, id),
            (None, None) => Content::Missing,
        };
        Ok(match content {
            Content::Bytes(bytes) => stand_in::meaning(&bytes)
                .or_else(|| lfs::meaning(&bytes))
                .unwrap_or(Content::Bytes(bytes)),
            other => other,
        })
    }

    pub fn write_blob(&self, bytes: &[u8]) -> Result<Oid> {
        self.store.writer()?.write(Kind::Blob, bytes).map(Oid)
    }
}
