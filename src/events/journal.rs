//! The SQLite database that holds one repository's events. It stores them and folds nothing.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use rusqlite::{Connection, ErrorCode, OptionalExtension, params};
use serde::de::DeserializeOwned;

use super::{Batch, Event, Record, Seq, TextRef, Time, database};
use crate::privacy::Redacted;

/// Applied in order. Their count is the journal's format version.
const MIGRATIONS: &[&str] = &[
    include_str!("../../migrations/001_journal.sql"),
    include_str!("../../migrations/002_checkpoints.sql"),
];

/// Every short-lived process reads the whole write-ahead log, so it must stay small.
const MAX_WAL_BYTES: u64 = 256 * 1024;

#[derive(Debug, thiserror::Error)]
pub enum JournalError {
    #[error(
        "{} has format {found}, and this jev-lens reads up to {}; upgrade jev-lens",
        path.display(), MIGRATIONS.len()
    )]
    Newer { path: PathBuf, found: u32 },
    #[error("the journal has yet to be brought up to date")]
    Older,
    #[error("cannot bring {} from format {found} up to date, so it is left as it was; check that its disk is writable and has room", path.display())]
    Migration {
        path: PathBuf,
        found: u32,
        source: rusqlite::Error,
    },
    #[error("the journal is damaged")]
    Damaged(#[source] rusqlite::Error),
    #[error("cannot use the journal")]
    Sqlite(#[source] rusqlite::Error),
    #[error("cannot use the journal")]
    Io(#[from] io::Error),
}

impl From<rusqlite::Error> for JournalError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::Damaged(error),
            _ => Self::Sqlite(error),
        }
    }
}

type Result<T> = std::result::Result<T, JournalError>;

/// An event as stored, whether or not this release can decode it.
pub struct Row<'a> {
    pub seq: Seq,
    pub ts: Time,
    pub kind: &'a str,
    pub version: u32,
    pub payload: &'a str,
}

impl Row<'_> {
    pub fn decode(&self) -> Record {
        Record {
            seq: self.seq,
            ts: self.ts,
            event: Event::decode(self.kind, self.version, self.payload),
        }
    }
}

/// Anyone may read. Appending needs the journal lock, which `store::Store` takes.
pub struct Journal {
    db: Connection,
    path: PathBuf,
}

impl Journal {
    /// Opens a journal of today's format. It takes no lock and changes nothing.
    pub fn open(path: &Path) -> Result<Self> {
        let (journal, format) = Self::new(database::open_existing(path)?, path)?;
        if format < MIGRATIONS.len() as u32 {
            Err(JournalError::Older)
        } else {
            Ok(journal)
        }
    }

    /// Creates or migrates the journal as needed. The caller holds the journal lock.
    pub fn open_to_write(path: &Path) -> Result<Self> {
        let (mut journal, found) = Self::new(database::open(path)?, path)?;
        if found < MIGRATIONS.len() as u32 {
            journal
                .migrate(found)
                .map_err(|error| match JournalError::from(error) {
                    JournalError::Sqlite(source) if found > 0 => JournalError::Migration {
                        path: path.to_owned(),
                        found,
                        source,
                    },
                    error => error,
                })?;
        }
        Ok(journal)
    }

    fn new(db: Connection, path: &Path) -> Result<(Self, u32)> {
        let (found, path) = (
            db.pragma_query_value(None, "user_version", |row| row.get(0))?,
            path.to_owned(),
        );
        if found > MIGRATIONS.len() as u32 {
            return Err(JournalError::Newer { path, found });
        }
        Ok((Self { db, path }, found))
    }

    /// One transaction, so that a process killed in the middle leaves the old format whole.
    fn migrate(&mut self, found: u32) -> rusqlite::Result<()> {
        let migration = self
            .db
            .transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)?;
        for sql in &MIGRATIONS[found as usize..] {
            migration.execute_batch(sql)?;
        }
        migration.pragma_update(None, "user_version", MIGRATIONS.len() as u32)?;
        migration.commit()
    }

    /// Until [`Self::end_read`], every read sees the journal as it was at the first.
    pub fn begin_read(&self) -> Result<()> {
        Ok(self.db.execute_batch("BEGIN")?)
    }

    pub fn end_read(&self) -> Result<()> {
        Ok(self.db.execute_batch("COMMIT")?)
    }

    /// Moves a journal that cannot be read out of the way, and returns where it went.
    pub fn set_aside(path: &Path) -> io::Result<PathBuf> {
        let aside = path.with_file_name(format!("journal.damaged-{}.db", Time::now().0));
        for suffix in ["-wal", "-shm", "-journal", ""] {
            match fs::rename(with_suffix(path, suffix), with_suffix(&aside, suffix)) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
        Ok(aside)
    }

    /// Appends all of `batch` or none of it. A spool file, named by `spooled`, goes in once.
    pub fn append(
        &mut self,
        batch: &Batch,
        ts: Time,
        spooled: Option<&str>,
    ) -> Result<Vec<Record>> {
        let transaction = self
            .db
            .transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)?;
        if let Some(name) = spooled
            && transaction.execute("INSERT OR IGNORE INTO spooled VALUES (?1)", [name])? == 0
        {
            return Ok(Vec::new());
        }
        for (hash, text) in &batch.texts {
            if transaction.execute(
                "UPDATE texts SET used_at = ?2 WHERE hash = ?1",
                params![hash, ts.0],
            )? == 0
            {
                let mut body = DeflateEncoder::new(Vec::new(), Compression::new(3));
                body.write_all(text.as_bytes())?;
                transaction.execute(
                    "INSERT INTO texts VALUES (?1, ?2, ?3)",
                    params![hash, ts.0, body.finish()?],
                )?;
            }
        }
        let mut records = Vec::with_capacity(batch.events.len());
        let mut insert = transaction.prepare("INSERT INTO events VALUES (NULL, ?1, ?2, ?3, ?4)")?;
        for event in &batch.events {
            let encoded = event.encode();
            let seq = insert.insert(params![
                ts.0,
                encoded.kind,
                encoded.version,
                encoded.payload
            ])?;
            records.push(Record {
                seq: seq as Seq,
                ts,
                event: event.clone(),
            });
        }
        drop(insert);
        transaction.commit()?;
        Ok(records)
    }

    /// Visits each event after `seq`, in order, holding a few in memory at a time.
    ///
    /// No query is open during a visit: without a write-ahead log, that would keep writers out.
    pub fn scan<E: From<JournalError>>(
        &self,
        mut seq: Seq,
        mut visit: impl FnMut(Row<'_>) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let copy = |row: Row<'_>| {
            let texts = (row.kind.to_owned(), row.payload.to_owned());
            (row.seq, row.ts, row.version, texts)
        };
        while let page = self.page_after(seq, copy)?
            && let Some(last) = page.last()
        {
            seq = last.0;
            for &(seq, ts, version, (ref kind, ref payload)) in &page {
                visit(Row {
                    seq,
                    ts,
                    kind,
                    version,
                    payload,
                })?;
            }
        }
        Ok(())
    }

    /// The next few events after `seq`, in order.
    pub fn records_after(&self, seq: Seq) -> Result<Vec<Record>> {
        self.page_after(seq, |row| row.decode())
    }

    fn page_after<T>(&self, seq: Seq, keep: impl Fn(Row<'_>) -> T) -> Result<Vec<T>> {
        let sql = "SELECT seq, ts, type, version, payload FROM events WHERE seq > ?1 ORDER BY seq LIMIT 64";
        let mut query = self.db.prepare_cached(sql)?;
        let records = query.query_map([seq as i64], |row| read_row(row).map(&keep))?;
        Ok(records.collect::<rusqlite::Result<_>>()?)
    }

    pub fn record(&self, seq: Seq) -> Result<Option<Record>> {
        self.newest("seq = ?1", [seq as i64])
    }

    /// The newest event of type `kind` whose payload has `value` in its top-level `field`.
    pub fn newest_with(&self, kind: &str, field: &str, value: &str) -> Result<Option<Record>> {
        self.newest("type = ?1 AND payload ->> ?2 = ?3", [kind, field, value])
    }

    /// The newest event of type `kind` that comes before `seq`.
    pub fn newest_before(&self, kind: &str, seq: Seq) -> Result<Option<Record>> {
        self.newest("type = ?1 AND seq < ?2", params![kind, seq as i64])
    }

    /// The events of type `kind`, each read when it is wanted.
    pub fn newest_first<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = Result<Record>> + 'a {
        let newest = self.newest_before(kind, i64::MAX as Seq).transpose();
        std::iter::successors(newest, move |later| {
            self.newest_before(kind, later.as_ref().ok()?.seq)
                .transpose()
        })
    }

    fn newest(&self, condition: &str, values: impl rusqlite::Params) -> Result<Option<Record>> {
        let sql = format!(
            "SELECT seq, ts, type, version, payload FROM events WHERE {condition} ORDER BY seq DESC LIMIT 1"
        );
        Ok(self
            .db
            .query_row(&sql, values, |row| Ok(read_row(row)?.decode()))
            .optional()?)
    }

    /// The text, unless it has expired.
    pub fn text(&self, text: &TextRef) -> Result<Option<Redacted>> {
        let mut query = self
            .db
            .prepare_cached("SELECT body FROM texts WHERE hash = ?1")?;
        let body: Option<Vec<u8>> = query.query_row([&text.hash], |row| row.get(0)).optional()?;
        Ok(body.and_then(|body| {
            let mut text = String::new();
            DeflateDecoder::new(&body[..])
                .read_to_string(&mut text)
                .ok()
                .map(|_| Redacted::from_journal(text))
        }))
    }

    pub fn cached_answer(&self, key: &str) -> Result<Option<String>> {
        let mut query = self
            .db
            .prepare_cached("SELECT answer FROM answers WHERE key = ?1")?;
        Ok(query.query_row([key], |row| row.get(0)).optional()?)
    }

    pub fn cache_answers(&mut self, answers: &[(String, String)], ts: Time) -> Result<()> {
        let transaction = self
            .db
            .transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)?;
        for (key, answer) in answers {
            let mut insert =
                transaction.prepare_cached("INSERT OR REPLACE INTO answers VALUES (?1, ?2, ?3)")?;
            insert.execute(params![key, ts.0, answer])?;
        }
        Ok(transaction.commit()?)
    }

    /// What was last saved as `name` by the version `fold` of the folds, if that can be read.
    pub fn checkpoint<T: DeserializeOwned>(&self, name: &str, fold: &str) -> Result<Option<T>> {
        let sql = "SELECT state FROM checkpoints WHERE name = ?1 AND fold = ?2";
        let parse = |row: &rusqlite::Row<'_>| {
            Ok(serde_json::from_str(row.get_ref(0)?.as_str().unwrap_or_default()).ok())
        };
        Ok(self
            .db
            .query_row(sql, [name, fold], parse)
            .optional()?
            .flatten())
    }

    /// Saves all of `states`, by name, or none.
    pub fn save_checkpoints(&mut self, fold: &str, states: &[(&str, String)]) -> Result<()> {
        let transaction = self
            .db
            .transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)?;
        for (name, state) in states {
            transaction.execute(
                "INSERT OR REPLACE INTO checkpoints VALUES (?1, ?2, ?3)",
                [name, fold, state],
            )?;
        }
        Ok(transaction.commit()?)
    }

    /// Empties the write-ahead log once it has grown.
    pub fn trim_log(&self) -> Result<()> {
        let size = fs::metadata(with_suffix(&self.path, "-wal")).map_or(0, |log| log.len());
        if size > MAX_WAL_BYTES {
            self.flush()
        } else {
            Ok(())
        }
    }

    /// Moves the write-ahead log into the database file, unless a reader is in the way.
    pub fn flush(&self) -> Result<()> {
        self.db.busy_timeout(Duration::ZERO)?;
        self.db
            .query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))?;
        Ok(self.db.busy_timeout(database::PATIENCE)?)
    }

    /// For upkeep of the side tables. Triggers guard the events.
    pub fn connection(&self) -> &Connection {
        &self.db
    }
}

fn read_row<'a>(row: &'a rusqlite::Row<'_>) -> rusqlite::Result<Row<'a>> {
    let text = |column| Ok::<_, rusqlite::Error>(row.get_ref(column)?.as_str().unwrap_or_default());
    Ok(Row {
        seq: row.get::<_, i64>(0)? as Seq,
        ts: Time(row.get(1)?),
        kind: text(2)?,
        version: row.get(3).unwrap_or_default(),
        payload: text(4)?,
    })
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}
