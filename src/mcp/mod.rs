//! The MCP server, which lends Jev to the agent as four tools.
//!
//! The agent passes references and gets back numbers and line ranges, so it pays for neither
//! writing nor reading the text that Jev looks at. Everything sent is redacted first, and a call
//! that is refused sends nothing.

mod chunk;
mod files;
mod redact;
mod server;
mod tools;

use std::path::{Path, PathBuf};

use crate::events::Thresholds;
use crate::jev::{Endpoint, Limits};

pub use server::serve;

/// Whether the settings let files in this directory leave the machine.
pub type MaySend = Box<dyn Fn(&Path) -> bool>;

/// The settings for one call.
pub struct Config {
    /// The real path of the project. No file outside it is read.
    pub root: PathBuf,
    pub endpoint: Endpoint,
    pub limits: Limits,
    pub thresholds: Thresholds,
    /// A directory under `root` may belong to a repository with stricter settings.
    pub may_send: MaySend,
}
