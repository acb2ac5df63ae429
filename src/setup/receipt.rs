//! What `setup` remembers about one target, in `$XDG_STATE_HOME/jev-lens/installs`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::config_file::Undo;
use crate::{platform, text};

#[derive(Default, Serialize, Deserialize)]
pub struct Receipt {
    /// What identifies the target: the host's configuration directory, or `editor:COMMAND`.
    pub config_dir: PathBuf,
    pub binary: PathBuf,
    pub folders: BTreeSet<PathBuf>,
    /// Directories that did not exist before, to be removed again when empty.
    pub new_dirs: BTreeSet<PathBuf>,
    pub undo: BTreeMap<PathBuf, Undo>,
}

impl Receipt {
    /// Without a readable receipt, `uninstall` still works, though not always to the byte.
    pub fn load(config_dir: &Path) -> Option<Self> {
        read(&path_for(config_dir))
    }

    pub fn all() -> Vec<Self> {
        let entries = fs::read_dir(dir()).into_iter().flatten().flatten();
        entries.filter_map(|entry| read(&entry.path())).collect()
    }

    pub fn save(&self) -> Result<()> {
        let (path, bytes) = (path_for(&self.config_dir), serde_json::to_vec_pretty(self)?);
        platform::create_private_dir(&dir())
            .and_then(|()| platform::write_private(&path, &bytes))
            .with_context(|| format!("cannot write {}", path.display()))
    }

    pub fn delete(config_dir: &Path) -> Result<()> {
        platform::remove_if_present(&path_for(config_dir))?;
        for dir in dir().ancestors().take(2) {
            // Fails, rightly, while other receipts are there.
            let _ = fs::remove_dir(dir);
        }
        Ok(())
    }
}

fn dir() -> PathBuf {
    platform::state_dir().join("jev-lens/installs")
}

fn path_for(config_dir: &Path) -> PathBuf {
    dir().join(text::digest(platform::path_bytes(config_dir), 16) + ".json")
}

fn read(path: &Path) -> Option<Receipt> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}
