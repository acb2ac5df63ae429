//! Git LFS pointers. We make them ourselves, because `git-lfs` writes under `.git` when it does.

use sha2::{Digest, Sha256};

use super::{Content, MAX_FILE_BYTES};

const HEADER: &str = "version https://git-lfs.github.com/spec/v1\n";
const MAX_POINTER_BYTES: usize = 1024;

/// What the LFS clean filter makes of `content`.
pub(super) fn clean(content: Vec<u8>) -> Vec<u8> {
    if content.is_empty() || pointed_size(&content).is_some() {
        return content;
    }
    let digest = hex::encode(Sha256::digest(&content));
    format!("{HEADER}oid sha256:{digest}\nsize {}\n", content.len()).into()
}

/// What `blob` stands for, if it is a pointer. Reading a pointer is not reading its file.
pub(super) fn meaning(blob: &[u8]) -> Option<Content> {
    Some(match pointed_size(blob)? {
        size if size > MAX_FILE_BYTES => Content::TooLarge(size),
        _ => Content::Missing,
    })
}

fn pointed_size(blob: &[u8]) -> Option<u64> {
    if blob.len() >= MAX_POINTER_BYTES {
        return None;
    }
    let fields = str::from_utf8(blob.strip_prefix(HEADER.as_bytes())?).ok()?;
    let (_, size) = fields.trim_end().rsplit_once("\nsize ")?;
    size.parse().ok()
}
