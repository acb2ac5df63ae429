//! Reads the user's repository, and keeps snapshots of it in a private object store.

mod types;

pub use types::{Change, Commit, Content, Entry, Head, MAX_FILE_BYTES, Mode, Oid, ReflogEntry};
