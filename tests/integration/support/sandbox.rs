//! A throw-away home with a git repository in it, cut off from the caller's environment.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_jev-lens");
pub const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");

pub struct Sandbox {
    _dir: TempDir,
    pub home: PathBuf,
    pub repo: PathBuf,
    /// `JEV_LENS_DIR`.
    pub data: PathBuf,
    pub binary: PathBuf,
    pub env: BTreeMap<String, String>,
}

impl Sandbox {
    /// A repository on branch `main` with no commits.
    pub fn empty() -> Self {
        let dir = TempDir::new().unwrap();
        let home = dir.path().canonicalize().unwrap();
        let (repo, data) = (home.join("project"), home.join("data"));
        fs::create_dir(&repo).unwrap();
        let config = "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n\
                      [gc]\nauto = 0\n[maintenance]\nauto = false\n";
        fs::write(home.join(".gitconfig"), config).unwrap();
        let env = [
            ("PATH", std::env::var("PATH").unwrap()),
            ("HOME", home.display().to_string()),
            ("JEV_LENS_DIR", data.display().to_string()),
            ("GIT_CONFIG_NOSYSTEM", "1".into()),
            ("LANG", "C.UTF-8".into()),
            // The person in a test commits sooner than any real one.
            ("JEV_LENS_SETTLE_MS", "0".into()),
        ];
        let env = env.map(|(name, value)| (name.to_owned(), value)).into();
        let sandbox = Self {
            _dir: dir,
            home,
            repo,
            data,
            binary: BINARY.into(),
            env,
        };
        sandbox.git(&["init", "-q"]);
        sandbox
    }

    /// A repository whose one commit holds `files`.
    pub fn with_files(files: &[(&str, &str)]) -> Self {
        let sandbox = Self::empty();
        for (path, content) in files {
            sandbox.write(path, content);
        }
        sandbox.commit("start");
        sandbox
    }

    pub fn set(&mut self, name: &str, value: impl ToString) -> &mut Self {
        self.env.insert(name.to_owned(), value.to_string());
        self
    }

    /// `program`, to be run in the repository with only the sandbox's environment.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .envs(&self.env)
            .current_dir(&self.repo)
            .stdin(Stdio::null());
        command
    }

    /// Runs git, which must succeed, and returns its trimmed output.
    pub fn git(&self, args: &[&str]) -> String {
        stdout_of(self.command("git").args(args).output().unwrap())
            .trim()
            .to_owned()
    }

    /// Runs a shell script in the repository, which must succeed, and returns its trimmed output.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        stdout_of(self.command("sh").args(["-ec", script]).output().unwrap())
            .trim()
            .to_owned()
    }

    pub fn commit(&self, message: &str) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", message]);
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.repo.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.repo.join(path)).unwrap()
    }

    /// Runs jev-lens, whatever its exit status.
    pub fn run(&self, args: &[&str]) -> Output {
        self.command(&self.binary).args(args).output().unwrap()
    }

    pub fn run_with_input(&self, args: &[&str], input: impl AsRef<[u8]>) -> Output {
        let mut command = self.command(&self.binary);
        command
            .args(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        // The program may rightly stop reading early.
        let _ = child.stdin.take().unwrap().write_all(input.as_ref());
        child.wait_with_output().unwrap()
    }

    /// Runs jev-lens, which must succeed, and returns its output.
    pub fn stdout(&self, args: &[&str]) -> String {
        stdout_of(self.run(args))
    }

    /// Runs jev-lens with `--json`.
    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.stdout(&[args, &["--json"]].concat())).unwrap()
    }

    /// The directory with this repository's journal and projections.
    pub fn repo_data(&self) -> PathBuf {
        let key = jev_lens::text::digest(self.repo.to_str().unwrap(), 16);
        self.data.join("repos").join(key)
    }
}

#[track_caller]
pub fn stdout_of(output: Output) -> String {
    let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success(),
        "{}\n{stdout}\n{stderr}",
        output.status
    );
    stdout
}

/// Where `scripts/test` has put the tools.
pub fn tools() -> PathBuf {
    let default = Path::new(CHECKOUT).join("target/tools");
    std::env::var_os("JEV_LENS_TOOLS").map_or(default, PathBuf::from)
}

pub fn write_program(path: &Path, script: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, format!("#!/bin/sh\n{script}\n")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}
