//! The one place that runs `git`, for what gix cannot read: references in a reftable, and
//! objects that a partial clone has yet to download. It also makes the repository of `demo`.

use std::cell::{Cell, OnceCell};
use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use gix::ObjectId;
use gix::objs::Kind;
use tempfile::TempDir;

use super::open::REDIRECTS;
use super::refs::Reference;
use super::store::borrow_objects;
use super::{Content, MAX_FILE_BYTES, Oid, ReflogEntry};
use crate::platform::bounded;

const FETCH_TIMEOUT: Duration = Duration::from_secs(20);
const SAMPLE_TIMEOUT: Duration = Duration::from_secs(60);

/// `git`, without the variables that would point it at another repository.
fn undirected() -> Command {
    let mut command = Command::new("git");
    for name in REDIRECTS {
        command.env_remove(name);
    }
    command
}

fn command(git: &gix::Repository) -> Command {
    let mut command = undirected();
    // Naming `--git-dir` instead would skip git's check of who owns the repository.
    command
        .current_dir(git.workdir().unwrap_or(git.git_dir()))
        .args(["--no-optional-locks", "--no-replace-objects"])
        .env("GIT_NO_LAZY_FETCH", "1")
        .stdin(Stdio::null());
    command
}

/// Makes a repository in the empty `folder`, with one patch committed and a second one not.
pub fn make_sample(folder: &Path, committed: &str, uncommitted: &str) -> Result<()> {
    let commit = "-c user.name=jev-lens -c user.email= commit --quiet --message=Start";
    for (args, input) in [
        ("init --quiet --initial-branch=main --template=", ""),
        ("apply --index", committed),
        (commit, ""),
        ("apply", uncommitted),
    ] {
        let mut git = undirected();
        // The person's config may sign commits or run hooks.
        git.env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env("GIT_CONFIG_NOSYSTEM", "1");
        git.args(args.split(' ')).current_dir(folder);
        bounded::run(&mut git, input, Instant::now() + SAMPLE_TIMEOUT).context("cannot run git")?;
    }
    Ok(())
}

/// The references of a repository that keeps them in a reftable.
pub(super) struct Reftable<'a>(&'a gix::Repository);

impl<'a> Reftable<'a> {
    pub fn of(git: &'a gix::Repository) -> Option<Self> {
        let storage = git.config_snapshot().string("extensions.refStorage")?;
        (storage != "files").then_some(Self(git))
    }

    /// The full name of the branch that is checked out.
    pub fn head_name(&self) -> Result<Option<String>> {
        self.ask(&["symbolic-ref", "--quiet", "HEAD"])
    }

    pub fn rev_parse(&self, rev: &str) -> Result<Option<Oid>> {
        let found = self.ask(&["rev-parse", "--verify", "--quiet", "--end-of-options", rev])?;
        // `^main` passes, and is printed as an exclusion.
        Ok(found.and_then(|hex| hex.parse().ok()))
    }

    pub fn references(&self, prefixes: &[&str]) -> Result<Vec<Reference>> {
        let format = "--format=%(objectname):%(refname):%(symref)";
        let listing = self.ask(&[&["for-each-ref", format], prefixes].concat())?;
        let parse = |line: &str| {
            let (id, names) = line.split_once(':')?;
            let (name, target) = names.split_once(':')?;
            Some(Reference {
                name: name.to_owned(),
                id: id.parse().ok()?,
                target: (!target.is_empty()).then(|| target.to_owned()),
            })
        };
        Ok(listing
            .iter()
            .flat_map(|text| text.lines())
            .filter_map(parse)
            .collect())
    }

    pub fn reflog(&self, name: &str, limit: usize) -> Result<Vec<ReflogEntry>> {
        if self.rev_parse(name)?.is_none() {
            return Ok(Vec::new());
        }
        // git prints no old id, so each entry takes it from the one before.
        let count = format!("--max-count={}", limit.min(i32::MAX as usize - 1) + 1);
        let format = "--format=%H %gd %gs";
        let options = [
            "log",
            "--walk-reflogs",
            "--no-show-signature",
            "--date=unix",
        ];
        let log = self.ask(&[&options[..], &[format, &count, name, "--"]].concat())?;
        let parse = |line: &str| {
            let (id, rest) = line.split_once(' ')?;
            let (seconds, message) = rest.split_once("@{")?.1.split_once('}')?;
            Some(ReflogEntry {
                old: None,
                new: id.parse().ok()?,
                seconds: seconds.parse().ok()?,
                millis: None,
                message: message.trim().to_owned(),
            })
        };
        let lines = log.iter().flat_map(|text| text.lines());
        let mut entries: Vec<_> = lines.filter_map(parse).collect();
        for older in 1..entries.len() {
            entries[older - 1].old = Some(entries[older].new.clone());
        }
        entries.truncate(limit);
        Ok(entries)
    }

    /// git's output, or `None` when it exits with 1 to say that there is no such thing.
    fn ask(&self, args: &[&str]) -> Result<Option<String>> {
        let output = command(self.0)
            .args(args)
            .output()
            .context("this repository uses reftable, which needs git 2.45 or newer on the PATH")?;
        match output.status.code() {
            Some(0) => Ok(Some(String::from_utf8_lossy(&output.stdout).trim().into())),
            Some(1) => Ok(None),
            _ => bail!(
                "git {} failed: {}",
                args[0],
                String::from_utf8_lossy(&output.stderr).trim()
            ),
        }
    }
}

/// The remote that a partial clone downloads absent objects from.
#[derive(Default)]
pub(super) struct Promisor {
    /// Downloads go here. `.git` is not ours to write, and the store must hold no secret file.
    scratch: OnceCell<Option<TempDir>>,
    timed_out: Cell<bool>,
}

impl Promisor {
    pub fn of(git: &gix::Repository) -> Option<Self> {
        let config = git.config_snapshot();
        let promises = |remote| config.boolean(format!("remote.{remote}.promisor").as_str());
        let is_partial = config.string("extensions.partialClone").is_some()
            || git.remote_names().iter().filter_map(promises).any(|on| on);
        is_partial.then(Self::default)
    }

    /// The object's data, or `Missing` if the remote does not supply it.
    pub fn fetch(&self, git: &gix::Repository, kind: Kind, id: ObjectId) -> Content {
        let id = id.to_string();
        let fetched = || {
            let size = self.cat_file(git, "-s", &id)?;
            let size = str::from_utf8(&size).ok()?.trim().parse().ok()?;
            if kind == Kind::Blob && size > MAX_FILE_BYTES {
                return Some(Content::TooLarge(size));
            }
            let data = self.cat_file(git, &kind.to_string(), &id)?;
            Some(Content::Bytes(data))
        };
        fetched().unwrap_or(Content::Missing)
    }

    fn cat_file(&self, git: &gix::Repository, what: &str, id: &str) -> Option<Vec<u8>> {
        if self.timed_out.get() {
            return None;
        }
        let scratch = self.scratch.get_or_init(|| scratch_objects(git).ok());
        let mut child = command(git)
            .args(["-c", "maintenance.auto=false", "-c", "gc.auto=0"])
            .args(["-c", "fetch.writeCommitGraph=false", "cat-file", what, id])
            .env(
                "GIT_OBJECT_DIRECTORY",
                scratch.as_ref()?.path().join("objects"),
            )
            .env("GIT_TERMINAL_PROMPT", "0")
            .env_remove("GIT_NO_LAZY_FETCH")
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .ok()?;
        let mut stdout = child.stdout.take()?;
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            let mut data = Vec::new();
            sender.send(stdout.read_to_end(&mut data).map(|_| data))
        });
        let output = receiver.recv_timeout(FETCH_TIMEOUT);
        if output.is_err() {
            self.timed_out.set(true);
            let _ = child.kill();
        }
        let succeeded = child.wait().ok()?.success();
        output.ok()?.ok().filter(|_| succeeded)
    }
}

fn scratch_objects(git: &gix::Repository) -> Result<TempDir> {
    let scratch = TempDir::with_prefix("jev-lens-")?;
    borrow_objects(&scratch.path().join("objects"), git)?;
    Ok(scratch)
}
