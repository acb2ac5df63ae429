//! A repository of our own, for changes that are made up or that come from another's history.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::platform;

/// Makes an empty repository at `root`. It can read the objects of `lender`, which may be bare.
pub fn create_scratch(root: &Path, lender: Option<&Path>) -> Result<()> {
    let git = gix::init(root)?;
    if let Some(lender) = lender {
        let opened = super::open::repository(lender);
        let objects = opened?.common_dir().join("objects").canonicalize()?;
        let alternates = git.common_dir().join("objects/info/alternates");
        fs::write(alternates, platform::path_bytes(&objects))
            .with_context(|| format!("cannot borrow from {}", lender.display()))?;
    }
    Ok(())
}
