//! Where API keys are kept.
//!
//! The *OS store* is the macOS keychain or the Secret Service. Asking it costs a round trip and may
//! open an unlock dialog, so it is asked only while the *store marker*, an empty file that `login`
//! leaves, says that the key is there.

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;
use std::{fmt, fs, io, thread};

use anyhow::{Context, Result, anyhow, ensure};

use super::keychain::Keychain;
use crate::platform;

const VARIABLES: [&str; 2] = ["TYPESAFE_API_KEY", "JEV_API_KEY"];
pub const REVIEWER_VARIABLE: &str = "JEV_LENS_REVIEWER_KEY";
const MAX_KEY_BYTES: usize = 4096;
/// A locked store waits for a person, and a hook cannot.
const READ_DEADLINE: Duration = Duration::from_secs(2);
const WRITE_DEADLINE: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub struct Credential {
    pub key: String,
    pub source: Source,
}

impl fmt::Debug for Credential {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Credential from {}", self.source)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    Environment(&'static str),
    OsStore,
    File(PathBuf),
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Environment(name) => write!(f, "the {name} variable"),
            Self::OsStore => f.write_str("the OS credential store"),
            Self::File(path) => write!(f, "the key file {}", path.display()),
        }
    }
}

/// The key for Jev's protocol at `url`: the one that was stored for that server, or else [`find`]'s.
pub fn for_jev(url: Option<&str>) -> Result<Option<Credential>> {
    let own = url.map(|url| read_key_file(&server_key_file(url)));
    own.transpose()?
        .flatten()
        .map_or_else(find, |own| Ok(Some(own)))
}

/// The key for the reviewer's API at `url`. A key that is meant for anything else is never it.
pub fn for_reviewer(url: &str) -> Result<Option<Credential>> {
    match platform::env_var(REVIEWER_VARIABLE) {
        Some(text) => credential(&text, Source::Environment(REVIEWER_VARIABLE)),
        None => read_key_file(&server_key_file(url)),
    }
}

/// Holds the key for the server of `url`, and for no other.
pub fn server_key_file(url: &str) -> PathBuf {
    let origin = reqwest::Url::parse(url).map(|url| url.origin().ascii_serialization());
    let name = origin.unwrap_or_default().replace("://", "-");
    platform::config_dir().join("jev-lens/keys").join(name)
}

pub fn save_for_server(url: &str, key: &str) -> Result<()> {
    write_private(&server_key_file(url), &format!("{key}\n"))
}

/// TypeSafe's key from the environment, the OS store or the key file, in that order.
///
/// No error holds any part of a key.
pub fn find() -> Result<Option<Credential>> {
    for name in VARIABLES {
        if let Some(text) = platform::env_var(name) {
            return credential(&text, Source::Environment(name));
        }
    }
    if !store_marker().exists() {
        return read_key_file(&key_file());
    }
    let stored = match Keychain::of_system(READ_DEADLINE) {
        Some(keychain) => keychain.read(),
        None => ask_store(READ_DEADLINE, |entry| entry.get_password()),
    };
    match stored {
        Ok(text) => credential(&text, Source::OsStore),
        Err(error) => read_key_file(&key_file())?.map(Some).ok_or_else(|| {
            anyhow!(
                "cannot read the key from the OS credential store ({error}); \
                 unlock it, or run `jev-lens login --file`"
            )
        }),
    }
}

/// `JEV_KEY_FILE`, or the file that other Jev tools read too.
pub fn key_file() -> PathBuf {
    let name = platform::env_var("JEV_KEY_FILE");
    platform::expand_home(name.as_deref().unwrap_or("~/.config/typesafe/key"))
}

/// The key in `text`, without the blank space and byte order mark that editors add.
pub fn parse_key(text: &str) -> Result<Option<&str>> {
    let key = text.trim_start_matches('\u{feff}').trim();
    ensure!(
        key.len() <= MAX_KEY_BYTES && key.bytes().all(|byte| byte.is_ascii_graphic()),
        "a key is one word of printable ASCII, of at most {MAX_KEY_BYTES} characters"
    );
    Ok(Some(key).filter(|key| !key.is_empty()))
}

pub fn save_in_store(key: &str) -> Result<()> {
    let key = key.to_owned();
    match Keychain::of_system(WRITE_DEADLINE) {
        Some(keychain) => keychain.write(&key)?,
        None => ask_store(WRITE_DEADLINE, move |entry| entry.set_password(&key))?,
    }
    write_private(&store_marker(), "")
}

pub fn save_in_file(key: &str) -> Result<()> {
    write_private(&key_file(), &format!("{key}\n"))?;
    // An older key in the store would otherwise win.
    Ok(platform::remove_if_present(&store_marker())?)
}

/// Deletes the key that `login` put in the OS store, and tells whether there was one.
pub fn remove_from_store() -> Result<bool> {
    if !store_marker().exists() {
        return Ok(false);
    }
    match Keychain::of_system(WRITE_DEADLINE) {
        Some(keychain) => keychain.delete(),
        None => ask_store(WRITE_DEADLINE, |entry| match entry.delete_credential() {
            Err(keyring::Error::NoEntry) => Ok(()),
            result => result,
        }),
    }
    .context("cannot delete the key from the OS credential store")?;
    platform::remove_if_present(&store_marker())?;
    Ok(true)
}

fn store_marker() -> PathBuf {
    platform::config_dir().join("jev-lens/key-in-os-store")
}

fn credential(text: &str, source: Source) -> Result<Option<Credential>> {
    let key = parse_key(text).map_err(|error| anyhow!("{source} does not hold a key: {error}"))?;
    Ok(key.map(|key| Credential {
        key: key.to_owned(),
        source,
    }))
}

fn read_key_file(path: &Path) -> Result<Option<Credential>> {
    match fs::read_to_string(path) {
        Ok(text) => credential(&text, Source::File(path.to_owned())),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(anyhow!(
            "cannot read the key file {} ({error}); run `jev-lens login`",
            path.display()
        )),
    }
}

fn write_private(path: &Path, text: &str) -> Result<()> {
    platform::create_private_dir(path.parent().unwrap_or(Path::new(".")))
        .and_then(|()| platform::write_private(path, text.as_bytes()))
        .with_context(|| format!("cannot write {}", path.display()))
}

fn ask_store<T: Send + 'static>(
    deadline: Duration,
    request: impl FnOnce(keyring::Entry) -> keyring::Result<T> + Send + 'static,
) -> Result<T> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        sender.send(keyring::Entry::new("jev-lens", "api-key").and_then(request))
    });
    match receiver.recv_timeout(deadline) {
        Ok(Ok(value)) => Ok(value),
        Ok(Err(keyring::Error::NoDefaultStore)) => Err(anyhow!("none is running")),
        // Only the message: some of these errors carry the stored bytes.
        Ok(Err(error)) => Err(anyhow!("{error}")),
        Err(_) => Err(anyhow!("no answer in {} s", deadline.as_secs())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_saved_by_any_editor_reads_the_same() {
        for text in ["k-1", "k-1\n", "\u{feff}k-1\r\n", "\n  k-1  \n\n"] {
            assert_eq!(parse_key(text).unwrap(), Some("k-1"));
        }
        assert_eq!(parse_key(" \r\n").unwrap(), None);
    }

    #[test]
    fn neither_errors_nor_debug_output_show_the_key() {
        let source = Source::Environment("JEV_API_KEY");
        let error = credential("export KEY=hush", source.clone()).unwrap_err();
        let found = credential("hush", source).unwrap();
        let shown = format!("{error:?} {found:?}");
        assert!(shown.contains("JEV_API_KEY") && !shown.contains("hush"));
    }
}
