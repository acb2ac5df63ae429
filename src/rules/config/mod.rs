//! `.jev/config.yaml`, or `.yml`: the little that a repository may decide.
//!
//! Anyone can write a repository, so it can only set the thresholds of its own rules and
//! make jev-lens do less: keep everything local, or veto delivery.

use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;
use serde_saphyr::Spanned;

use super::outcome::Thresholds;
use super::{CONFIG_PATH, CONFIG_PATHS, NOT_UTF8};
use crate::git::{Oid, Repo};
use crate::{change, privacy, text};

pub const MAX_CONFIG_BYTES: usize = 64 * 1024;

const KNOWN_KEYS: [&str; 4] = ["version", "thresholds", "remediation", "judge"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RepoConfig {
    pub thresholds: Thresholds,
    /// `remediation.auto_propose: false`. See [`vetoes_delivery`].
    pub delivery_vetoed: bool,
    /// Top-level keys that have no effect.
    pub ignored_keys: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}:{line}: {message}")]
pub struct ConfigError {
    pub file: &'static str,
    pub line: u32,
    /// The cause and the remedy.
    pub message: String,
}

/// Whether nothing may leave the machine. A file that might be asking for that counts as asking.
pub fn demands_local(text: &str) -> bool {
    match normalize(text).and_then(|yaml| read::<Value>(&yaml)) {
        Ok(Value::Null) => false,
        Ok(document @ Value::Object(_)) => asks_for_local(&document),
        Ok(_) | Err(_) => true,
    }
}

/// Whether findings must not be sent to the agent. An invalid file counts as a veto.
pub fn vetoes_delivery(text: &str) -> bool {
    RepoConfig::parse(text).map_or(true, |config| config.delivery_vetoed)
}

/// The config in `dir` that says what `says` looks for. One that cannot be read may say anything.
pub fn find_in_dir(dir: &Path, says: fn(&str) -> bool) -> Option<&'static str> {
    let read = |path: &Path| -> io::Result<String> {
        // Opening a pipe would wait for ever.
        if !fs::metadata(path)?.is_file() {
            return Err(ErrorKind::InvalidInput.into());
        }
        let mut bytes = Vec::new();
        let limit = MAX_CONFIG_BYTES as u64 + 1;
        fs::File::open(path)?.take(limit).read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    };
    CONFIG_PATHS
        .into_iter()
        .find(|name| match read(&dir.join(name)) {
            Ok(text) => says(&text),
            Err(error) => !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory),
        })
}

/// The configs in `tree` that say what `says` looks for.
pub fn find_in_tree(repo: &Repo, tree: &Oid, says: fn(&str) -> bool) -> Result<Vec<&'static str>> {
    let mut found = Vec::new();
    for name in CONFIG_PATHS {
        if change::text_in(repo, tree, name)?.is_some_and(|text| says(&text)) {
            found.push(name);
        }
    }
    Ok(found)
}

impl RepoConfig {
    /// What holds where a repository has a config under both names.
    pub(super) fn stricter(self, other: Self) -> Self {
        let (a, b) = (self.thresholds, other.thresholds);
        Self {
            thresholds: Thresholds {
                error_warn: a.error_warn.min(b.error_warn),
                error_fail: a.error_fail.min(b.error_fail),
                warning_warn: a.warning_warn.min(b.warning_warn),
            },
            delivery_vetoed: self.delivery_vetoed || other.delivery_vetoed,
            ignored_keys: [self.ignored_keys, other.ignored_keys].concat(),
        }
    }

    pub fn parse(text: &str) -> Result<Self, ConfigError> {
        let yaml = normalize(text)?;
        let document: Value = read(&yaml)?;
        let keys = match &document {
            Value::Null => return Ok(Self::default()),
            Value::Object(settings) => settings.keys(),
            _ => return Err(error(1, "expected settings such as `version: 1`")),
        };
        let file: File = read(&yaml)?;
        require(&file.version, |&v| v == 1, "`version` must be 1")?;
        require(
            &file.judge,
            |judge| judge == "local" || judge == "jev",
            "`judge` must be `local` or `jev`",
        )?;
        let remediation = file.remediation.unwrap_or_default();
        remediation.validate()?;
        Ok(Self {
            thresholds: file.thresholds.unwrap_or_default().resolve()?,
            delivery_vetoed: remediation.auto_propose == Some(false),
            ignored_keys: keys
                .filter(|key| !KNOWN_KEYS.contains(&key.as_str()))
                .cloned()
                .collect(),
        })
    }
}

/// Looks everywhere, so that a misspelt or wrongly indented key still protects the repository.
fn asks_for_local(document: &Value) -> bool {
    let mut unseen = vec![document];
    while let Some(value) = unseen.pop() {
        match value {
            Value::String(word) if word.trim() == "local" => return true,
            Value::Array(items) => unseen.extend(items),
            Value::Object(settings) => {
                if settings.get("judge").is_some_and(|judge| judge != "jev") {
                    return true;
                }
                unseen.extend(settings.values());
            }
            _ => {}
        }
    }
    false
}

/// Lower-cases the file, since nothing in it depends on case, and comments out a title.
fn normalize(text: &str) -> Result<String, ConfigError> {
    if text.len() > MAX_CONFIG_BYTES {
        let limit = MAX_CONFIG_BYTES / 1024;
        return Err(error(1, &format!("over {limit} KiB; shorten the file")));
    }
    if text.contains('\0') {
        return Err(error(1, NOT_UTF8));
    }
    let mut yaml = text.trim_start_matches('\u{feff}').to_ascii_lowercase();
    let first = yaml.lines().next().unwrap_or_default();
    let is_title = first.starts_with(char::is_alphabetic)
        && !first.contains([':', '='])
        && !first.contains("local")
        && yaml.contains(':');
    if is_title {
        yaml.insert(0, '#');
    }
    Ok(yaml)
}

fn read<'a, T: Deserialize<'a>>(yaml: &'a str) -> Result<T, ConfigError> {
    serde_saphyr::from_str(yaml).map_err(|cause| {
        let line = cause.location().map_or(1, |at| at.line());
        let cause = cause
            .without_snippet()
            .render_with_formatter(&serde_saphyr::UserMessageFormatter);
        let cause = privacy::redact(&cause);
        let cause = text::one_line(&cause);
        let cause = text::shorten(&cause, 200);
        error(line, &format!("{cause}; correct or remove that line"))
    })
}

fn error(line: u64, message: &str) -> ConfigError {
    ConfigError {
        file: CONFIG_PATH,
        line: line as u32,
        message: message.to_owned(),
    }
}

type Setting<T> = Option<Spanned<T>>;

fn require<T>(
    setting: &Setting<T>,
    is_valid: impl Fn(&T) -> bool,
    message: &str,
) -> Result<(), ConfigError> {
    match setting {
        Some(given) if !is_valid(&given.value) => Err(error(given.referenced.line(), message)),
        _ => Ok(()),
    }
}

#[derive(Deserialize)]
struct File {
    version: Setting<u32>,
    judge: Setting<String>,
    thresholds: Option<GivenThresholds>,
    remediation: Option<Remediation>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct GivenThresholds {
    error: ErrorThresholds,
    warning: WarningThresholds,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct ErrorThresholds {
    warn: Setting<f64>,
    fail: Setting<f64>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct WarningThresholds {
    warn: Setting<f64>,
}

impl GivenThresholds {
    fn resolve(&self) -> Result<Thresholds, ConfigError> {
        let probability = |setting: &Setting<f64>, default: f64| {
            let message = "a threshold must be from 0 to 1; write 70% as 0.7";
            require(setting, |p| (0.0..=1.0).contains(p), message)?;
            Ok(setting.as_ref().map_or(default, |given| given.value))
        };
        let defaults = Thresholds::default();
        let thresholds = Thresholds {
            error_warn: probability(&self.error.warn, defaults.error_warn)?,
            error_fail: probability(&self.error.fail, defaults.error_fail)?,
            warning_warn: probability(&self.warning.warn, defaults.warning_warn)?,
        };
        let (warn, fail) = (thresholds.error_warn, thresholds.error_fail);
        let message = format!("`error.warn` ({warn}) must be below `error.fail` ({fail})");
        require(&self.error.warn, |_| warn < fail, &message)?;
        require(&self.error.fail, |_| warn < fail, &message)?;
        Ok(thresholds)
    }
}

/// Only `auto_propose` has an effect. The other two are JevGuard's, and are merely checked.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Remediation {
    auto_propose: Option<bool>,
    propose_on: Setting<Vec<String>>,
    model: Setting<String>,
}

impl Remediation {
    fn validate(&self) -> Result<(), ConfigError> {
        require(
            &self.propose_on,
            |outcomes| !outcomes.is_empty() && outcomes.iter().all(|outcome| outcome == "fail"),
            "`propose_on` must be `[FAIL]`",
        )?;
        require(
            &self.model,
            |model| model.contains('/') && !model.contains(char::is_whitespace),
            "`model` must have the form `provider/model`",
        )
    }
}

#[cfg(test)]
mod tests;
