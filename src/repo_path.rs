//! A path inside a repository, in a form that is lossless and safe to print.

use std::borrow::Cow;
use std::fmt::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{platform, text};

/// A `/`-separated path relative to the root of a work tree.
///
/// It is held literally, unless it has control characters, bytes that are not UTF-8 or a
/// leading quote. Those are held in git's C-quoted form, such as `"a\nb"`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct RepoPath(String);

impl RepoPath {
    pub fn new(bytes: impl AsRef<[u8]>) -> Self {
        let bytes = bytes.as_ref();
        match str::from_utf8(bytes) {
            Ok(path) if !path.starts_with('"') && !path.contains(text::is_unprintable) => {
                Self(path.to_owned())
            }
            _ => Self(quote(bytes)),
        }
    }

    /// The printable form, which is also the one in `verdict.json`.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The name as git and the file system have it.
    pub fn bytes(&self) -> Cow<'_, [u8]> {
        match gix::quote::ansi_c::undo(self.0.as_str().into()) {
            Ok((Cow::Owned(unquoted), _)) => Vec::from(unquoted).into(),
            Ok((Cow::Borrowed(literal), _)) => Cow::Borrowed(literal),
            Err(_) => self.0.as_bytes().into(),
        }
    }

    /// The unquoted name, for matching against globs and extensions.
    pub fn name(&self) -> String {
        String::from_utf8_lossy(&self.bytes()).into_owned()
    }

    /// Where the file is on disk.
    pub fn under(&self, root: &Path) -> PathBuf {
        root.join(platform::path_from_bytes(&self.bytes()))
    }
}

impl fmt::Display for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

fn quote(bytes: &[u8]) -> String {
    let mut quoted = String::from('"');
    for &byte in bytes {
        match byte {
            b'\t' => quoted.push_str("\\t"),
            b'\n' => quoted.push_str("\\n"),
            b'"' => quoted.push_str("\\\""),
            b'\\' => quoted.push_str("\\\\"),
            b' '..=b'~' => quoted.push(byte.into()),
            _ => write!(quoted, "\\{byte:03o}").expect("writing to a string cannot fail"),
        }
    }
    quoted + "\""
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_names_stay_literal() {
        for name in ["src/a b.rs", "док/[id].js", "-x", ":y", "it's \"x\""] {
            assert_eq!(RepoPath::new(name).as_str(), name);
        }
    }

    #[test]
    fn odd_names_are_quoted_and_come_back_whole() {
        assert_eq!(RepoPath::new("a\nb").as_str(), r#""a\nb""#);
        for name in [&b"a\tb\\"[..], b"\xff\x1b[0m", b"\"q\""] {
            let path = RepoPath::new(name);
            assert!(!path.as_str().contains(text::is_unprintable));
            assert_eq!(path.bytes(), name);
        }
    }
}
