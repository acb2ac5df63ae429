//! Everything that jev-lens sent or kept, unpacked so that it can be searched.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use flate2::read::{DeflateDecoder, ZlibDecoder};
use rusqlite::{Connection, OpenFlags};

use crate::support::fake_jev::FakeJev;
use crate::support::sandbox::Sandbox;

pub struct Traces {
    pub sent: String,
    /// The journal with its texts, the projections and the logs.
    pub records: String,
    /// Git objects, which hold source files as they are.
    pub snapshots: String,
}

impl Traces {
    pub fn of(sandbox: &Sandbox, fake: &FakeJev) -> Self {
        let (mut records, mut snapshots) = (Vec::new(), Vec::new());
        for path in everything_under(&sandbox.data) {
            // A directory, or a scratch file that an ending judge has just removed.
            let Ok(bytes) = fs::read(&path) else { continue };
            if is_loose_object(&path) {
                ZlibDecoder::new(&bytes[..])
                    .read_to_end(&mut snapshots)
                    .unwrap();
            } else {
                records.extend(bytes);
            }
        }
        let journal = sandbox.repo_data().join("journal.db");
        let journal =
            Connection::open_with_flags(journal, OpenFlags::SQLITE_OPEN_READ_ONLY).unwrap();
        let mut texts = journal.prepare("SELECT body FROM texts").unwrap();
        for body in texts.query_map([], |row| row.get::<_, Vec<u8>>(0)).unwrap() {
            DeflateDecoder::new(&body.unwrap()[..])
                .read_to_end(&mut records)
                .unwrap();
        }
        Self {
            sent: serde_json::to_string(&fake.requests()).unwrap(),
            records: String::from_utf8_lossy(&records).into_owned(),
            snapshots: String::from_utf8_lossy(&snapshots).into_owned(),
        }
    }

    #[track_caller]
    pub fn assert_not_sent_or_recorded(&self, secret: &str) {
        assert!(!self.sent.contains(secret), "{secret} was sent");
        assert!(!self.records.contains(secret), "{secret} was recorded");
    }

    #[track_caller]
    pub fn assert_nowhere(&self, secret: &str) {
        self.assert_not_sent_or_recorded(secret);
        assert!(
            !self.snapshots.contains(secret),
            "{secret} is in a snapshot"
        );
    }
}

fn is_loose_object(path: &Path) -> bool {
    let is_hex = |name: Option<&std::ffi::OsStr>, digits: usize| {
        name.is_some_and(|name| {
            name.len() == digits && hex::decode(name.as_encoded_bytes()).is_ok()
        })
    };
    is_hex(path.file_name(), 38) && is_hex(path.parent().and_then(Path::file_name), 2)
}

/// `root` and every file and directory in it.
pub fn everything_under(root: &Path) -> Vec<PathBuf> {
    let walk = ignore::WalkBuilder::new(root)
        .standard_filters(false)
        .build();
    walk.flatten().map(ignore::DirEntry::into_path).collect()
}
