//! The filters of every file in one tree, kept between runs. It holds no text but paths.
//!
//! It is only a cache: one that is damaged, or was made with another hash, is made again.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, ensure};
use rusqlite::{Connection, ErrorCode, OptionalExtension, TransactionBehavior, params};

use super::filter;
use crate::change::diff;
use crate::git::{Change, Entry, Mode, Oid, Repo};
use crate::repo_path::RepoPath;
use crate::{filekind, platform, privacy};

const MAX_FILES: usize = 250_000;
const MAX_TEXT_BYTES: usize = 2 << 30;

const SCHEMA: &str = "
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS state (tree TEXT NOT NULL, hash INTEGER NOT NULL);
    CREATE TABLE IF NOT EXISTS files (path TEXT NOT NULL UNIQUE, blob TEXT NOT NULL, filter BLOB);";

pub struct Cache(Connection);

/// The files that may hold every word of a query.
#[derive(Default)]
pub struct Holders {
    pub paths: Vec<RepoPath>,
    /// There are more than were asked for.
    pub overflows: bool,
}

impl Cache {
    /// Brings the cache at `path` up to `tree`, and holds it so until it is dropped.
    pub fn of(path: &Path, repo: &Repo, tree: &Oid) -> Result<Self> {
        let open = || {
            platform::open_private(path)?;
            let mut cache = Self(Connection::open(path)?);
            cache.0.execute_batch(SCHEMA)?;
            cache.follow(repo, tree)?;
            anyhow::Ok(cache)
        };
        open().or_else(|error| {
            let code = error
                .downcast_ref::<rusqlite::Error>()
                .map(rusqlite::Error::sqlite_error_code);
            ensure!(
                code.is_some_and(|it| it != Some(ErrorCode::DatabaseBusy)),
                error
            );
            std::fs::remove_file(path)?;
            open()
        })
    }

    fn follow(&mut self, repo: &Repo, tree: &Oid) -> Result<()> {
        // A run for another tree must not change it under this one.
        self.0.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
        let db = self
            .0
            .transaction_with_behavior(TransactionBehavior::Exclusive)?;
        let hash = filter::hashes(b"jev_lens_1").next().unwrap_or_default() as i64;
        let known = db.query_row("SELECT tree FROM state WHERE hash = ?1", [hash], |row| {
            row.get(0)
        });
        let known: Option<Oid> = known.optional()?.and_then(|id: String| id.parse().ok());
        if known.as_ref() == Some(tree) {
            return Ok(db.commit()?);
        }
        if known.is_none() {
            db.execute("DELETE FROM files", [])?;
        }
        let edits = match known.and_then(|known| repo.changes(&known, tree).ok()) {
            Some(changes) => changes
                .into_iter()
                .map(|Change { path, new, .. }| (path, new))
                .collect(),
            None => differences(&db, repo, tree)?,
        };
        let mut wanted: Vec<(RepoPath, Oid)> = Vec::new();
        for (path, entry) in edits {
            match entry.filter(|it| matches!(it.mode, Mode::File | Mode::Executable)) {
                Some(entry) => wanted.push((path, entry.id)),
                None => drop(
                    db.prepare_cached("DELETE FROM files WHERE path = ?1")?
                        .execute([path.as_str()])?,
                ),
            }
        }
        store(&db, repo, &wanted)?;
        db.execute("DELETE FROM state", [])?;
        db.execute(
            "INSERT INTO state VALUES (?1, ?2)",
            params![tree.to_string(), hash],
        )?;
        Ok(db.commit()?)
    }

    /// For each query, up to `most` files. Also whether any source file could not be read.
    pub fn holders(&self, queries: &[Vec<u64>], most: usize) -> Result<(Vec<Holders>, bool)> {
        let mut found: Vec<Holders> = queries.iter().map(|_| Holders::default()).collect();
        let mut has_holes = false;
        let mut select = self.0.prepare_cached("SELECT filter, path FROM files")?;
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            let Some(filter) = row.get_ref(0)?.as_blob_or_null()? else {
                has_holes = true;
                continue;
            };
            for (words, holders) in queries.iter().zip(&mut found) {
                if !holders.overflows && words.iter().all(|&word| filter::may_hold(filter, word)) {
                    holders.overflows = holders.paths.len() == most;
                    holders.paths.push(stored_path(row.get(1)?)?);
                }
            }
        }
        found.iter_mut().for_each(|holders| holders.paths.sort());
        Ok((found, has_holes))
    }

    /// Up to `most` paths that have `part` in them, with a slash before the whole.
    pub fn paths_with(&self, part: &str, most: usize) -> Result<Vec<RepoPath>> {
        let sql = "SELECT path FROM files WHERE instr('/' || path, ?1) LIMIT ?2";
        let mut select = self.0.prepare_cached(sql)?;
        let paths = select.query_map(params![part, most as i64], |row| row.get(0))?;
        paths.map(|path| stored_path(path?)).collect()
    }
}

fn store(db: &Connection, repo: &Repo, files: &[(RepoPath, Oid)]) -> Result<()> {
    let mut insert = db.prepare("INSERT OR REPLACE INTO files VALUES (?1, ?2, ?3)")?;
    let (ids, mut read) = (Vec::from_iter(files.iter().map(|(_, id)| id)), 0);
    let digest = |at: usize, bytes: Option<&[u8]>| {
        (bytes.map_or(0, <[u8]>::len), filter_of(&files[at].0, bytes))
    };
    repo.digest_blobs(&ids, digest, |at, (size, filter)| {
        read += size;
        ensure!(
            read <= MAX_TEXT_BYTES,
            "it holds more than {} GiB",
            MAX_TEXT_BYTES >> 30
        );
        insert.execute(params![
            files[at].0.as_str(),
            files[at].1.to_string(),
            filter
        ])?;
        Ok(())
    })
}

fn stored_path(printable: String) -> Result<RepoPath> {
    Ok(serde_json::from_value(printable.into())?)
}

/// What `tree` has and the cache lacks, and the reverse, when the tree that it followed is gone.
fn differences(db: &Connection, repo: &Repo, tree: &Oid) -> Result<Vec<(RepoPath, Option<Entry>)>> {
    let listed = repo.files_in(tree, MAX_FILES)?;
    ensure!(
        listed.len() <= MAX_FILES,
        "it has more than {MAX_FILES} files"
    );
    let mut select = db.prepare("SELECT path, blob FROM files")?;
    let rows = select.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?;
    let mut known: HashMap<String, String> = rows.collect::<Result<_, _>>()?;
    let is_new = |it: &Change| {
        let blob = known.remove(it.path.as_str());
        blob.is_none_or(|blob| it.new.as_ref().is_none_or(|new| new.id.to_string() != blob))
    };
    let mut edits: Vec<_> = listed
        .into_iter()
        .filter(is_new)
        .map(|it| (it.path, it.new))
        .collect();
    for path in known.into_keys() {
        edits.push((stored_path(path)?, None));
    }
    Ok(edits)
}

/// Empty for a file that is not searched, and `None` for source that is not on this machine.
fn filter_of(path: &RepoPath, bytes: Option<&[u8]>) -> Option<Vec<u8>> {
    let path = path.as_str();
    let Some(bytes) = bytes else {
        return (!filekind::is_source(path)).then(Vec::new);
    };
    let is_passed_over = diff::is_binary(bytes)
        || filekind::is_lockfile(path)
        || filekind::is_minified_or_map(path)
        || (!filekind::is_source(path) && filekind::is_table(path))
        || privacy::sensitivity(path) == Some(privacy::Sensitivity::Secret);
    Some(if is_passed_over {
        Vec::new()
    } else {
        filter::of(bytes)
    })
}
