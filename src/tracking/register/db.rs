//! The register's SQLite database. It stores rows and decides nothing.
//!
//! It is written seldom, and so uses a rollback journal, which works on every file system.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, Params, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::rows::{Acceptance, BeforeReview, CommitFacts, Record, Unreviewed};
use crate::events::{Edition, Time};
use crate::git::{Change, Entry, Oid};
use crate::platform;
use crate::repo_path::RepoPath;
use crate::tracking::delta::Print;

const FORMAT: u32 = 1;
const ACCEPTANCES_KEPT: i64 = 200;
/// How many of a file's latest reviewed changes are recognised when they turn up again.
const SOURCES_KEPT: i64 = 100;

const IS_OPEN: &str = "unreviewed IS NOT NULL AND commit_id IS NOT NULL";

#[derive(Debug, thiserror::Error)]
#[error("{} was written by a newer jev-lens; upgrade this one", .0.display())]
pub struct Newer(PathBuf);

pub struct Db(Connection);

impl Db {
    /// `None` if there is no register that this release can read.
    pub fn read(path: &Path) -> Option<Self> {
        let (db, format) = Self::connect(path).ok()?;
        (format == FORMAT).then_some(db)
    }

    /// Begins a transaction, on a new register if the old one is damaged or gone.
    pub fn write(path: &Path) -> Result<Self> {
        platform::open_private(path)?;
        let (db, format) = match Self::connect(path) {
            Err(error) if is_damage(&error) => {
                platform::write_private(path, &[])?;
                Self::connect(path)
            }
            opened => opened,
        }
        .with_context(|| format!("cannot open {}", path.display()))?;
        if format > FORMAT {
            return Err(Newer(path.to_owned()).into());
        }
        db.0.execute_batch("PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE")?;
        if format == 0 {
            db.0.execute_batch(include_str!("schema.sql"))?;
            db.0.pragma_update(None, "user_version", FORMAT)?;
            db.run(
                "INSERT INTO state VALUES (?1, 0, NULL)",
                [fastrand::u32(1..)],
            )?;
        }
        Ok(db)
    }

    fn connect(path: &Path) -> rusqlite::Result<(Self, u32)> {
        let flags = OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE;
        let db = Connection::open_with_flags(path, flags)?;
        db.busy_timeout(Duration::from_secs(30))?;
        let format = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
        Ok((Self(db), format))
    }

    pub fn commit(self) -> Result<()> {
        Ok(self.0.execute_batch("COMMIT")?)
    }

    pub fn edition(&self) -> Result<Edition> {
        let sql = "SELECT register, revision FROM state";
        Ok(self.0.query_row(sql, [], |row| {
            Ok(Edition {
                register: row.get(0)?,
                revision: row.get::<_, i64>(1)? as u64,
            })
        })?)
    }

    pub fn revise(&self) -> Result<()> {
        self.run("UPDATE state SET revision = revision + 1", [])
    }

    pub fn progress<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        let sql = "SELECT progress FROM state WHERE progress IS NOT NULL";
        Ok(self.column(sql, [])?.pop())
    }

    pub fn set_progress(&self, progress: &impl Serialize) -> Result<()> {
        let sql = "UPDATE state SET progress = ?1 WHERE progress IS NOT ?1";
        self.run(sql, [json(progress)])
    }

    pub fn facts(&self, commit: &Oid) -> Result<Option<CommitFacts>> {
        let sql = "SELECT facts FROM commits WHERE id = ?1";
        Ok(self.column(sql, [commit.to_string()])?.pop())
    }

    pub fn set_facts(&self, commit: &Oid, facts: &CommitFacts) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO commits VALUES (?1, ?2)";
        self.run(sql, [commit.to_string(), json(facts)])
    }

    /// The commits that have an open record.
    pub fn open_commits(&self) -> Result<HashMap<Oid, CommitFacts>> {
        let open = format!("id IN (SELECT commit_id FROM changes WHERE {IS_OPEN})");
        self.commits_where(&open, [])
    }

    pub fn commits_since(&self, time: Time) -> Result<HashMap<Oid, CommitFacts>> {
        self.commits_where("facts ->> 'at' > ?1", [time.0])
    }

    fn commits_where(&self, test: &str, values: impl Params) -> Result<HashMap<Oid, CommitFacts>> {
        let sql = format!("SELECT json_array(id, json(facts)) FROM commits WHERE {test}");
        Ok(self.column(&sql, values)?.into_iter().collect())
    }

    pub fn insert(
        &self,
        commit: Option<&Oid>,
        Change { path, old, new }: &Change,
        unreviewed: &Unreviewed,
        is_own: bool,
    ) -> Result<()> {
        let sql = "INSERT INTO changes
            VALUES (NULL, ?1, ?2, NULL, ?3, ?4, ?5, (SELECT revision FROM state), ?6)";
        let (commit, sides) = (commit.map(Oid::to_string), json(&(old, new)));
        let (unreviewed, now) = (stored(unreviewed), Time::now().0);
        self.run(
            sql,
            params![commit, json(path), sides, unreviewed, is_own, now],
        )
    }

    pub fn set_unreviewed(&self, record: &Record, unreviewed: &Unreviewed) -> Result<()> {
        let sql = "UPDATE changes
            SET unreviewed = ?2, revision = (SELECT revision FROM state), at = ?3 WHERE n = ?1";
        self.run(sql, params![record.n, stored(unreviewed), Time::now().0])
    }

    pub fn set_moved(&self, record: &Record, to: &RepoPath) -> Result<()> {
        let sql = "UPDATE changes SET moved_to = ?2 WHERE n = ?1 AND moved_to IS NOT ?2";
        self.run(sql, params![record.n, json(to)])
    }

    pub fn open_in_commit(&self, commit: &Oid) -> Result<Vec<Record>> {
        self.records(
            &format!("commit_id = ?1 AND {IS_OPEN}"),
            [commit.to_string()],
        )
    }

    pub fn open_in_file(&self, path: &RepoPath) -> Result<Vec<Record>> {
        let test = format!(
            "n IN (SELECT n FROM changes WHERE path = ?1
                UNION SELECT n FROM changes WHERE moved_to = ?1) AND +{IS_OPEN}"
        );
        self.records(&test, [json(path)])
    }

    /// The records of `path` that have reviewed lines, the latest first.
    pub fn sources(&self, path: &RepoPath, with_own: bool) -> Result<Vec<Record>> {
        let test = "path = ?1 AND unreviewed IS NOT ?2 AND (?3 OR NOT is_own)
            ORDER BY revision DESC, n DESC LIMIT ?4";
        let everything = stored(&Unreviewed::Everything);
        self.records(
            test,
            params![json(path), everything, with_own, SOURCES_KEPT],
        )
    }

    pub fn paths_reviewed_since(&self, revision: u64) -> Result<BTreeSet<RepoPath>> {
        let sql = "SELECT path FROM changes WHERE revision > ?1 AND NOT is_own
            UNION SELECT moved_to FROM changes WHERE revision > ?1 AND moved_to IS NOT NULL";
        Ok(self.column(sql, [revision as i64])?.into_iter().collect())
    }

    fn records(&self, test: &str, values: impl Params) -> Result<Vec<Record>> {
        let sql = format!(
            "SELECT json_array(n, commit_id, json(path), json(sides), json(unreviewed))
            FROM changes WHERE {test}"
        );
        let record = |(n, commit, path, (old, new), unreviewed): (_, _, _, _, Option<_>)| Record {
            n,
            commit,
            change: Change { path, old, new },
            unreviewed: unreviewed.unwrap_or(Unreviewed::Nothing),
        };
        Ok(self.column(&sql, values)?.into_iter().map(record).collect())
    }

    pub fn print(&self, entry: &Entry) -> Result<Option<Print>> {
        let mut query = (self.0).prepare_cached("SELECT lines FROM prints WHERE entry = ?1")?;
        let bytes: Option<Vec<u8>> = query
            .query_row([json(entry)], |row| row.get(0))
            .optional()?;
        let lines = |bytes: Vec<u8>| {
            bytes
                .as_chunks()
                .0
                .iter()
                .copied()
                .map(u64::from_le_bytes)
                .collect()
        };
        Ok(bytes.map(lines))
    }

    pub fn keep_print(&self, entry: &Entry, print: &Print) -> Result<()> {
        let bytes: Vec<u8> = print.iter().flat_map(|line| line.to_le_bytes()).collect();
        self.run(
            "INSERT OR IGNORE INTO prints VALUES (?1, ?2)",
            params![json(entry), bytes],
        )
    }

    /// The marks that work trees other than `member` have in one slot.
    pub fn marks(&self, slot: &str, member: &str) -> Result<Vec<Vec<u8>>> {
        let sql = "SELECT marks FROM marks WHERE slot = ?1 AND member != ?2";
        let mut query = self.0.prepare_cached(sql)?;
        let rows = query.query_map([slot, member], |row| row.get(0))?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// A new work tree has taken the place of `member`, whose stashes may outlive it.
    pub fn retire_marks(&self, member: &str) -> Result<()> {
        let sql = "UPDATE OR REPLACE marks SET member = member || '.' || at WHERE member = ?1";
        self.run(sql, [member])
    }

    pub fn set_marks(&self, slot: &str, member: &str, marks: Option<&[u8]>) -> Result<()> {
        match marks {
            Some(marks) => self.run(
                "INSERT OR REPLACE INTO marks VALUES (?1, ?2, ?3, ?4)",
                params![slot, member, marks, Time::now().0],
            ),
            None => self.run(
                "DELETE FROM marks WHERE slot = ?1 AND member = ?2",
                [slot, member],
            ),
        }
    }

    pub fn add_acceptance(&self, acceptance: &Acceptance) -> Result<()> {
        self.run(
            "INSERT OR IGNORE INTO acceptances VALUES (NULL, ?1)",
            [json(acceptance)],
        )?;
        let sql = "DELETE FROM acceptances WHERE n <= (SELECT max(n) FROM acceptances) - ?1";
        self.run(sql, [ACCEPTANCES_KEPT])
    }

    pub fn remove_review_acceptance(&self, at: Time) -> Result<()> {
        let sql =
            "DELETE FROM acceptances WHERE facts ->> 'at' = ?1 AND facts ->> 'reason' = 'reviewed'";
        self.run(sql, [at.0])
    }

    pub fn last_record(&self) -> Result<i64> {
        Ok(self
            .0
            .query_row("SELECT ifnull(max(n), 0) FROM changes", [], |row| {
                row.get(0)
            })?)
    }

    /// The first call for a review counts, since a review may be taken in twice.
    pub fn keep_before(&self, review: &str, before: &BeforeReview) -> Result<()> {
        self.run(
            "INSERT OR IGNORE INTO before_reviews VALUES (NULL, ?1, ?2)",
            [review, &json(before)],
        )?;
        let sql = "DELETE FROM before_reviews WHERE n <= (SELECT max(n) FROM before_reviews) - ?1";
        self.run(sql, [ACCEPTANCES_KEPT])
    }

    pub fn before(&self, review: &str) -> Result<Option<BeforeReview>> {
        Ok(self
            .column(
                "SELECT facts FROM before_reviews WHERE review = ?1",
                [review],
            )?
            .pop())
    }

    pub fn reopen(&self, (n, commit, unreviewed): &(i64, Option<Oid>, Unreviewed)) -> Result<()> {
        let sql = "UPDATE changes SET unreviewed = ?3, revision = (SELECT revision FROM state)
            WHERE n = ?1 AND commit_id = ?2";
        self.run(
            sql,
            params![n, commit.as_ref().map(Oid::to_string), stored(unreviewed)],
        )
    }

    /// Forgets that `change` was accepted without a commit, after record number `after`.
    pub fn forget(&self, Change { path, old, new }: &Change, after: i64) -> Result<()> {
        let sql = "DELETE FROM changes
            WHERE path = ?1 AND sides = ?2 AND n > ?3 AND commit_id IS NULL AND NOT is_own";
        self.run(sql, params![json(path), json(&(old, new)), after])
    }

    /// The latest first.
    pub fn acceptances(&self) -> Result<Vec<Acceptance>> {
        self.column("SELECT facts FROM acceptances ORDER BY n DESC", [])
    }

    /// Drops the `gone` commits, and whatever else is older than `cutoff` and not open.
    pub fn sweep(&self, gone: &[Oid], cutoff: Time) -> Result<()> {
        let sql = format!(
            "DELETE FROM changes WHERE commit_id IN (SELECT value FROM json_each(?1))
                OR (NOT ({IS_OPEN}) AND (at < ?2 OR n IN (SELECT n FROM (
                    SELECT n, row_number() OVER (PARTITION BY path ORDER BY revision DESC, n DESC) AS age
                    FROM changes WHERE NOT ({IS_OPEN})) WHERE age > ?3)))"
        );
        self.run(&sql, params![json(&gone), cutoff.0, SOURCES_KEPT])?;
        self.run("DELETE FROM marks WHERE at < ?1", [cutoff.0])?;
        Ok(self.0.execute_batch(
            "DELETE FROM commits
                WHERE id NOT IN (SELECT commit_id FROM changes WHERE commit_id IS NOT NULL);
            DELETE FROM prints WHERE entry NOT IN (
                SELECT sides -> 0 FROM changes UNION SELECT sides -> 1 FROM changes);",
        )?)
    }

    fn run(&self, sql: &str, values: impl Params) -> Result<()> {
        self.0.prepare_cached(sql)?.execute(values)?;
        Ok(())
    }

    /// The rows of a query that gives one column of JSON.
    fn column<T: DeserializeOwned>(&self, sql: &str, values: impl Params) -> Result<Vec<T>> {
        let mut query = self.0.prepare_cached(sql)?;
        let rows = query.query_map(values, |row| row.get::<_, String>(0))?;
        rows.map(|text| Ok(serde_json::from_str(&text?)?)).collect()
    }
}

pub fn is_damage(error: &rusqlite::Error) -> bool {
    matches!(
        error.sqlite_error_code(),
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)
    )
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("the rows are plain data")
}

fn stored(unreviewed: &Unreviewed) -> Option<String> {
    (*unreviewed != Unreviewed::Nothing).then(|| json(unreviewed))
}
