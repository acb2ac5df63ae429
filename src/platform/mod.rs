//! Everything that depends on the operating system. Linux and macOS are supported.

pub mod bounded;
pub mod clipboard;
pub mod disk;
pub mod foreground;
pub mod processes;
pub mod signals;

use std::ffi::OsStr;
use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, SystemTime};
use std::{env, thread};

use rustix::fs::{CWD, RenameFlags, renameat_with};
use tempfile::NamedTempFile;

/// The value of an environment variable, trimmed. Blank means unset.
pub fn env_var(name: &str) -> Option<String> {
    let value = env::var(name).ok()?;
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}

pub fn home() -> PathBuf {
    env::home_dir().unwrap_or_else(|| "/".into())
}

/// `path`, with the home directory in place of a leading `~`.
pub fn expand_home(path: &str) -> PathBuf {
    let below = Path::new(path).strip_prefix("~");
    below.map_or_else(|_| path.into(), |rest| home().join(rest))
}

/// `$XDG_CONFIG_HOME`, or its default.
pub fn config_dir() -> PathBuf {
    env_var("XDG_CONFIG_HOME")
        .map(PathBuf::from)
        .filter(|dir| dir.is_absolute())
        .unwrap_or_else(|| home().join(".config"))
}

/// `$XDG_STATE_HOME`, or its default.
pub fn state_dir() -> PathBuf {
    env_var("XDG_STATE_HOME")
        .map(PathBuf::from)
        .filter(|dir| dir.is_absolute())
        .unwrap_or_else(|| home().join(".local/state"))
}

pub fn find_program(name: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    let mut candidates = env::split_paths(&path).map(|dir| dir.join(name));
    candidates.find(|path| path.is_absolute() && path.is_file())
}

pub fn user_id() -> u32 {
    // SAFETY: it takes no arguments and cannot fail.
    unsafe { libc::geteuid() }
}

/// Whether `path` is a directory of the user's own, and no link.
pub fn is_own_dir(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|found| found.is_dir() && found.uid() == user_id())
}

/// How old a file's `time` is. One far ahead was stamped by a wrong clock, and must not stay young.
pub fn age(time: SystemTime) -> Duration {
    const SKEW: Duration = Duration::from_hours(1);
    time.elapsed()
        .unwrap_or_else(|ahead| ahead.duration().saturating_sub(SKEW))
}

pub fn path_from_bytes(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

pub fn path_bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_bytes()
}

/// Creates `dir` and its missing parents, for the owner alone.
pub fn create_private_dir(dir: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(dir)
}

/// Opens `path` to read and append, creating it for the owner alone.
pub fn open_private(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options.read(true).append(true).create(true).mode(0o600);
    options.open(path)
}

/// Replaces `path` in one step with a file for the owner alone.
pub fn write_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    stage_beside(path, bytes)?.persist(path)?;
    Ok(())
}

/// As [`write_private`], for a file that can be made again after a crash.
///
/// A rename over a file makes ext4 start writing it to disk, which would be most of a hook's time.
/// An exchange does not, and where there is none, or no file to exchange with, a rename will do.
pub fn write_derived(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let file = stage_beside(path, bytes)?;
    if renameat_with(CWD, file.path(), CWD, path, RenameFlags::EXCHANGE).is_err() {
        file.persist(path)?;
    }
    Ok(())
}

fn stage_beside(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let mut file = NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
    file.write_all(bytes)?;
    Ok(file)
}

/// Removes a file that may already be gone.
pub fn remove_if_present(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result,
    }
}

pub fn process_is_alive(pid: u32) -> bool {
    let Ok(pid @ 1..) = libc::pid_t::try_from(pid) else {
        return false;
    };
    // SAFETY: signal 0 only checks that the process exists.
    let found = unsafe { libc::kill(pid, 0) } == 0;
    found || io::Error::last_os_error().raw_os_error() == Some(libc::EPERM)
}

/// Starts `command` in its own session, holding none of our descriptors.
///
/// A host waits for end of file on every pipe it gave the hook, not only the standard three.
pub fn spawn_detached(command: &mut Command) -> io::Result<()> {
    let inherited: Vec<libc::c_int> = fs::read_dir("/dev/fd")?
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
        .filter(|&fd| fd > 2)
        .collect();
    command.stdin(Stdio::null());
    command.stdout(Stdio::null()).stderr(Stdio::null());
    // SAFETY: `setsid` and `fcntl` are async-signal-safe, and the closure does not allocate.
    unsafe {
        command.pre_exec(move || {
            libc::setsid();
            for &fd in &inherited {
                libc::fcntl(fd, libc::F_SETFD, libc::FD_CLOEXEC);
            }
            Ok(())
        });
    }
    let mut child = command.spawn()?;
    // A long-lived caller, such as the viewer, would otherwise collect zombies.
    thread::spawn(move || child.wait());
    Ok(())
}

/// `path` with links and `..` resolved in its directories, even if the last of them are gone.
/// The file itself may be a link, and is not followed.
pub fn real_location(path: &Path) -> PathBuf {
    let resolved = path
        .ancestors()
        .skip(1)
        .find_map(|dir| Some(dir.canonicalize().ok()?.join(path.strip_prefix(dir).ok()?)));
    resolved.unwrap_or_else(|| path.to_owned())
}

/// Whether standard input has something to read, or comes to its end, within `patience`.
pub fn stdin_is_ready(patience: Duration) -> bool {
    let mut stdin = libc::pollfd {
        fd: libc::STDIN_FILENO,
        events: libc::POLLIN,
        revents: 0,
    };
    // SAFETY: the pointer is to one live `pollfd`.
    unsafe {
        libc::poll(
            &raw mut stdin,
            1,
            patience.as_millis().try_into().unwrap_or(libc::c_int::MAX),
        ) > 0
    }
}

/// When `path` was last written, moved or removed, in milliseconds since the Unix epoch. For a
/// removal that is when its folder last changed.
pub fn changed_ms(path: &Path) -> Option<i64> {
    let file = path.ancestors().find_map(|it| it.symlink_metadata().ok())?;
    Some(file.ctime() * 1000 + file.ctime_nsec() / 1_000_000)
}

/// In milliseconds since the Unix epoch.
pub fn modified_ms(path: &Path) -> Option<i64> {
    let file = path.metadata().ok()?;
    Some(file.mtime() * 1000 + file.mtime_nsec() / 1_000_000)
}

pub fn is_open_to_others(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.permissions().mode() & 0o077 != 0)
}

/// Starts `command` as the leader of a group that [`kill_group`] can end.
pub fn spawn_group(command: &mut Command) -> io::Result<Child> {
    command.process_group(0).spawn()
}

pub fn kill_group(leader: &mut Child) -> io::Result<()> {
    // SAFETY: the child leads its own group and is not yet reaped, so the id is still its own.
    unsafe { libc::killpg(leader.id().cast_signed(), libc::SIGKILL) };
    leader.wait().map(drop)
}
