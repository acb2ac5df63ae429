//! Installing into one target, uninstalling from it, and inspecting it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::binary::Binary;
use super::check::Check;
use super::config_file::{Edit, Uneditable};
use super::folder::Folder;
use super::hosts::{self, Layout};
use super::receipt::Receipt;
use crate::hosts::Host;

pub struct Target {
    pub host: Host,
    project: Option<PathBuf>,
    binary: PathBuf,
    config_dir: PathBuf,
    layout: Layout,
}

impl Target {
    /// `host` for the repository at `project`, or else for all repositories.
    pub fn new(host: Host, project: Option<&Path>, binary: &Binary) -> Self {
        let (config_dir, layout) = hosts::layout(host, project, binary);
        Self {
            host,
            project: project.map(Path::to_owned),
            binary: PathBuf::from(&binary.path),
            config_dir,
            layout,
        }
    }

    /// The hosts that are `named`, or else all that are `wanted`.
    pub fn chosen(
        named: &[Host],
        project: Option<&Path>,
        binary: &Binary,
        wanted: impl Fn(&Self) -> bool,
    ) -> Vec<Self> {
        let all = Host::ALL.iter().map(|&it| Self::new(it, project, binary));
        all.filter(|it| named.contains(&it.host) || (named.is_empty() && wanted(it)))
            .collect()
    }

    /// Whether it would be new for one repository, and the host is set up for all of them already.
    pub fn is_needless(&self, binary: &Binary) -> bool {
        self.project.is_some()
            && !self.is_installed()
            && Self::new(self.host, None, binary).is_installed()
    }

    pub fn config_dir(&self) -> &Path {
        &self.config_dir
    }

    /// What the user has to do once the files are in place.
    pub fn next_step(&self) -> &'static str {
        self.layout.next_step
    }

    pub fn is_installed(&self) -> bool {
        let edited = |edit: &Edit| edit.is_applied().unwrap_or(false);
        Receipt::load(self.config_dir()).is_some()
            || self.layout.edits.iter().any(edited)
            || self
                .own_folders()
                .any(|folder| folder.is_installed() && folder.path.starts_with(self.config_dir()))
    }

    /// What `install` would change, as (path, description). It fails if a file is in the way.
    pub fn plan(&self) -> Result<Vec<(&Path, String)>> {
        let mut steps = Vec::new();
        for folder in &self.layout.folders {
            folder.ensure_replaceable()?;
            if !folder.is_current() {
                steps.push((folder.path.as_path(), format!("write {}", folder.summary)));
            }
        }
        for edit in &self.layout.edits {
            if edit.is_needed().unwrap_or(false) {
                steps.push((edit.path.as_path(), format!("add {}", edit.summary)));
            }
        }
        Ok(steps)
    }

    /// The files that `install` would leave for the user to edit.
    pub fn uneditable(&self) -> Vec<Uneditable> {
        let edits = self.layout.edits.iter();
        edits.filter_map(|edit| edit.is_needed().err()).collect()
    }

    pub fn install(&self) -> Result<()> {
        let edits = self.layout.edits.iter();
        let edits: Vec<_> = edits.filter(|edit| edit.is_needed().is_ok()).collect();
        let mut receipt = Receipt::load(self.config_dir()).unwrap_or_default();
        receipt.config_dir = self.config_dir().to_owned();
        receipt.binary = self.binary.clone();
        receipt.folders = self
            .layout
            .folders
            .iter()
            .map(|it| it.path.clone())
            .collect();
        for path in receipt
            .folders
            .iter()
            .chain(edits.iter().map(|it| &it.path))
        {
            let missing = path.ancestors().skip(1).take_while(|dir| !dir.exists());
            receipt.new_dirs.extend(missing.map(Path::to_owned));
        }
        for edit in &edits {
            let earlier = receipt.undo.remove(&edit.path);
            let undo = edit.prepare_undo(earlier.as_ref())?;
            receipt
                .undo
                .extend(undo.map(|undo| (edit.path.clone(), undo)));
        }
        // The receipt goes first, so that an installation cut short can still be undone.
        receipt.save()?;
        self.layout.folders.iter().try_for_each(Folder::write)?;
        edits.iter().try_for_each(|edit| edit.apply())
    }

    /// What `uninstall` would change, as (path, description). It fails if a file cannot be parsed.
    pub fn removal_plan(&self) -> Result<Vec<(&Path, String)>> {
        let mut steps = Vec::new();
        for edit in &self.layout.edits {
            let applied = edit
                .is_applied()
                .with_context(|| format!("mend {} and run uninstall again", edit.path.display()))?;
            if applied {
                steps.push((edit.path.as_path(), format!("remove {}", edit.summary)));
            }
        }
        for folder in self.own_folders().filter(|folder| folder.is_installed()) {
            steps.push((folder.path.as_path(), format!("delete {}", folder.summary)));
        }
        Ok(steps)
    }

    pub fn uninstall(&self) -> Result<()> {
        let receipt = Receipt::load(self.config_dir()).unwrap_or_default();
        if self.own_folders().count() == self.layout.folders.len() {
            (self.layout.remove_traces)(self.config_dir())?;
        }
        for edit in &self.layout.edits {
            edit.revert(receipt.undo.get(&edit.path))?;
        }
        self.own_folders().try_for_each(Folder::remove)?;
        Receipt::delete(self.config_dir())?;
        for dir in receipt.new_dirs.iter().rev() {
            // Fails, rightly, if anything else has moved in.
            let _ = fs::remove_dir(dir);
        }
        Ok(())
    }

    /// Whether an installed target will call us in the repository at `root`.
    pub fn inspect(&self, root: Option<&Path>) -> Check {
        let flag = self.project.as_ref().map_or("", |_| " --project");
        let setup = format!("run `jev-lens setup --host {}{flag}`", self.host.id());
        let place = self.config_dir().display();
        if let Some(file) = self.uneditable().first() {
            let remedy = format!("mend the file, then {setup}");
            return Check::fail("INSPECTION_FAILED", file.to_string(), remedy);
        }
        let binary = Receipt::load(self.config_dir()).map(|receipt| receipt.binary);
        let binary = binary.as_ref().unwrap_or(&self.binary);
        if !binary.is_file() {
            let message = format!("its hooks call {}, which is gone", binary.display());
            return Check::fail("BINARY_MISSING", message, setup);
        }
        if let Some(obstacle) = (self.layout.obstacle)(self.config_dir(), root) {
            return obstacle;
        }
        if *binary != self.binary {
            let message = format!("its hooks call another binary, {}", binary.display());
            return Check::warn("OUTDATED", message, setup);
        }
        if !self.plan().is_ok_and(|steps| steps.is_empty()) {
            let message = format!("the installation in {place} is incomplete or out of date");
            return Check::warn("OUTDATED", message, setup);
        }
        Check::ok("INSTALLED", format!("installed in {place}"))
    }

    /// The folders that no other target needs.
    fn own_folders(&self) -> impl Iterator<Item = &Folder> {
        let mut others = Receipt::all();
        others.retain(|other| other.config_dir != self.config_dir() && other.config_dir.exists());
        let folders = self.layout.folders.iter();
        folders.filter(move |folder| !others.iter().any(|it| it.folders.contains(&folder.path)))
    }
}
