//! Turns a blob into the bytes that a checkout would write.

use std::io::Read;

use anyhow::Result;
use bstr::ByteSlice;
use gix::filter::plumbing::driver::apply::Delay;
use gix::filter::plumbing::pipeline::convert::to_worktree::{Options, UnknownEncoding};

use super::Repo;
use crate::repo_path::RepoPath;

impl Repo {
    /// `blob` with the filter, encoding, line ending and ident attributes of `path` applied.
    pub fn checked_out(&self, path: &RepoPath, blob: &[u8]) -> Result<Vec<u8>> {
        let (mut pipeline, _) = self.git.filter_pipeline(None)?;
        let options = Options {
            can_delay: Delay::Forbid,
            unknown_encoding: UnknownEncoding::Fail,
        };
        let mut bytes = Vec::new();
        pipeline
            .convert_to_worktree(blob, path.bytes().as_bstr(), options)?
            .read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}
