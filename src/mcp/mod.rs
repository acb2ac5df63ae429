//! The MCP server, which lends Jev to the agent as four tools.
//!
//! The agent passes references and gets back numbers and line ranges, so it pays for neither
//! writing nor reading the text that Jev looks at. Everything sent is redacted first, and a call
//! that is refused sends nothing.

mod chunk;
mod files;
mod server;
mod tools;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

pub use self::server::serve;
use crate::ask::{Asker, Caller, Permits};
use crate::events::Thresholds;
use crate::settings::Settings;

/// What one call works with. It is made anew for each, so a new key or ban needs no restart.
struct Call<'a> {
    /// The real path of the project. No file outside it is read.
    root: PathBuf,
    /// A directory under `root` may belong to a repository with stricter settings.
    permits: Permits<'a>,
    asker: Asker<'a>,
    thresholds: Thresholds,
}

impl<'a> Call<'a> {
    fn new(settings: &'a Settings, root: &Path) -> Result<Self> {
        let root = root.canonicalize().with_context(|| {
            let root = root.display();
            format!("cannot use the project directory {root}; name another with --cwd")
        })?;
        let mut permits = Permits::new(settings, Caller::Mcp);
        let asker = Asker::new(&mut permits, &root, &[]);
        if let Some(why) = asker.unavailable() {
            bail!("{why}");
        }
        let thresholds = settings.thresholds;
        Ok(Self {
            root,
            permits,
            asker,
            thresholds,
        })
    }
}
