//! The editors that run our VS Code extension. Each installs it through its own command line.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use clap::ValueEnum;

use super::receipt::Receipt;
use super::{Binary, Check, vsix};
use crate::platform::{self, bounded};
use crate::text;

const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Editor {
    #[value(alias = "vscode")]
    Code,
    CodeInsiders,
    Cursor,
    #[value(alias = "vscodium")]
    Codium,
    CodeServer,
}

#[derive(PartialEq, Eq)]
pub enum Extension {
    Absent,
    /// Why it is not the one that this binary would install.
    Outdated(String),
    Current,
}

impl Editor {
    pub fn found() -> impl Iterator<Item = Self> {
        let all = Self::value_variants().iter().copied();
        all.filter(|editor| editor.program().is_some())
    }

    pub fn name(self) -> &'static str {
        self.names().1
    }

    pub fn command(self) -> &'static str {
        self.names().0
    }

    /// Its command, its name, and its application on macOS.
    fn names(self) -> (&'static str, &'static str, Option<&'static str>) {
        match self {
            Self::Code => ("code", "VS Code", Some("Visual Studio Code")),
            Self::CodeInsiders => (
                "code-insiders",
                "VS Code Insiders",
                Some("Visual Studio Code - Insiders"),
            ),
            Self::Cursor => ("cursor", "Cursor", Some("Cursor")),
            Self::Codium => ("codium", "VSCodium", Some("VSCodium")),
            Self::CodeServer => ("code-server", "code-server", None),
        }
    }

    /// On macOS the command is on PATH only once the person has asked the editor to put it there.
    fn program(self) -> Option<PathBuf> {
        let (command, _, application) = self.names();
        platform::find_program(command).or_else(|| {
            let bin = format!(
                "/Applications/{}.app/Contents/Resources/app/bin",
                application?
            );
            Some(Path::new(&bin).join(command)).filter(|path| path.is_file())
        })
    }

    fn run(self, args: &[&OsStr]) -> Result<String> {
        let name = self.command();
        let program = self.program();
        let mut command =
            Command::new(program.with_context(|| format!("`{name}` is not on PATH"))?);
        command.args(args).current_dir("/");
        bounded::run(&mut command, "", Instant::now() + PATIENCE).map_err(|error| {
            let said = bounded::Failed::behind(&error).map_or("", |it| it.last_words.trim());
            let said = text::one_line(said.lines().last().unwrap_or_default());
            anyhow!("`{name} {}` failed ({error}) {said}", args[0].display())
        })
    }

    /// The editor is asked, since the person can remove the extension there.
    pub fn extension(self, binary: &Binary) -> Result<Extension> {
        let listed = self.run(&["--list-extensions", "--show-versions"].map(OsStr::new))?;
        let prefix = format!("{}@", vsix::ID);
        let version = listed
            .lines()
            .find_map(|line| line.trim().strip_prefix(&prefix));
        let calls = Receipt::load(&self.receipt_name()).map(|receipt| receipt.binary);
        Ok(match (version, calls) {
            (None, _) => Extension::Absent,
            (Some(version), _) if version != vsix::VERSION => {
                Extension::Outdated(format!("has version {}", text::one_line(version)))
            }
            (_, Some(other)) if other != Path::new(&binary.path) => {
                Extension::Outdated(format!("calls another binary, {}", other.display()))
            }
            _ => Extension::Current,
        })
    }

    pub fn install(self, binary: &Binary) -> Result<()> {
        let folder = tempfile::tempdir()?;
        let package = folder.path().join("jev-lens.vsix");
        fs::write(&package, vsix::pack(Some(binary))?)?;
        self.run(&[
            "--install-extension".as_ref(),
            package.as_ref(),
            "--force".as_ref(),
        ])?;
        let receipt = Receipt {
            config_dir: self.receipt_name(),
            binary: PathBuf::from(&binary.path),
            ..Receipt::default()
        };
        receipt.save()?;
        ensure!(
            self.extension(binary)? == Extension::Current,
            "{} reported no error, but does not list the extension",
            self.name()
        );
        Ok(())
    }

    pub fn uninstall(self) -> Result<()> {
        self.run(&["--uninstall-extension", vsix::ID].map(OsStr::new))?;
        Receipt::delete(&self.receipt_name())
    }

    /// A broken editor is no reason to fail, unless it `is_named` or `setup` has installed there.
    pub fn may_be_passed_over(self, is_named: bool) -> bool {
        !is_named && Receipt::load(&self.receipt_name()).is_none()
    }

    fn receipt_name(self) -> PathBuf {
        format!("editor:{}", self.command()).into()
    }

    pub fn inspect(self, binary: &Binary) -> Check {
        let (name, setup) = (
            self.name(),
            format!("`jev-lens setup --editor {}`", self.command()),
        );
        match self.extension(binary) {
            Ok(Extension::Current) => Check::ok("INSTALLED", format!("{name} has the extension")),
            Ok(Extension::Absent) => Check::ok(
                "AVAILABLE",
                format!("{name} has no extension; {setup} adds it"),
            ),
            Ok(Extension::Outdated(why)) => {
                let message = format!("the extension in {name} {why}");
                Check::warn("OUTDATED", message, format!("run {setup}"))
            }
            Err(error) => Check::warn(
                "INSPECTION_FAILED",
                error.to_string(),
                format!("check that {name} starts"),
            ),
        }
    }
}
