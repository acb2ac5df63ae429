//! Which content stays out of the store: secret files, installed packages, and the larger files of
//! too many.

use bstr::ByteSlice;

use super::MAX_FILE_BYTES;
use crate::privacy::{self, Sensitivity};
use crate::{filekind, lockfile};

/// What one snapshot or pin takes in. A work tree may hold a data set that nobody ignored.
const MAX_TOTAL_BYTES: u64 = 128 << 20;

/// However many files there are, those up to this size are taken.
const ALWAYS_TAKEN_BYTES: u64 = 64 << 10;

fn is_secret(path: &[u8]) -> bool {
    matches!(
        privacy::sensitivity(&path.to_str_lossy()),
        Some(Sensitivity::Secret)
    )
}

/// A lockfile is never sent, so one with a password in it need not be kept either.
pub fn holds_secret(path: &[u8], content: &[u8]) -> bool {
    is_secret(path)
        || (filekind::is_lockfile(&path.to_str_lossy())
            && lockfile::holds_credential(&content.to_str_lossy()))
}

/// Whether a pin leaves the file in the user's repository, whatever it holds.
pub(super) fn is_never_copied(path: &[u8]) -> bool {
    is_secret(path) || filekind::packages_folder(&path.to_str_lossy(), |_| false).is_some()
}

/// The size up to which files of these `sizes` are taken. It goes down by halves, so that it
/// rarely differs between one snapshot and the next.
pub(super) fn size_limit(sizes: &[u64]) -> u64 {
    let total = |limit| sizes.iter().filter(|&&size| size <= limit).sum::<u64>();
    let mut limit = MAX_FILE_BYTES;
    while limit > ALWAYS_TAKEN_BYTES && total(limit) > MAX_TOTAL_BYTES {
        limit /= 2;
    }
    limit
}
