//! Where settings come from: the environment first, then the user's config file.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{fs, io};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::{platform, text};

/// Each setting's name in the config file, and the variables that override it, first one first.
const SETTINGS: &[(&str, &[&str])] = &[
    ("mode", &["JEV_LENS"]),
    ("dir", &["JEV_LENS_DIR"]),
    ("judge", &["JEV_LENS_JUDGE"]),
    ("off_paths", &[]),
    ("local_paths", &[]),
    (
        "model",
        &["JEV_LENS_MODEL", "JEV_MODEL", "TYPESAFE_DEFAULT_MODEL"],
    ),
    ("base_url", &["JEV_LENS_BASE_URL"]),
    ("timeout_ms", &["JEV_LENS_TIMEOUT_MS"]),
    ("mcp_timeout_ms", &["JEV_TIMEOUT_MS"]),
    ("max_retries", &["JEV_MAX_RETRIES"]),
    ("max_concurrency", &["JEV_MAX_CONCURRENCY"]),
    ("max_chars", &["JEV_LENS_MAX_CHARS"]),
    ("max_files", &["JEV_LENS_MAX_FILES"]),
    ("max_rules", &["JEV_LENS_MAX_RULES"]),
    ("green", &["JEV_LENS_GREEN"]),
    ("unsure", &["JEV_LENS_UNSURE"]),
    ("file_threshold", &["JEV_LENS_FILE_THRESHOLD"]),
    ("kind_confidence", &["JEV_LENS_KIND_CONFIDENCE"]),
    ("debris_threshold", &["JEV_LENS_DEBRIS_THRESHOLD"]),
    ("tiny_lines", &["JEV_LENS_TINY_LINES"]),
    ("require_edits", &["JEV_LENS_REQUIRE_EDITS"]),
    ("ignore", &["JEV_LENS_IGNORE"]),
    ("proof", &["JEV_LENS_PROOF"]),
    ("proof_wait_ms", &["JEV_LENS_PROOF_WAIT_MS"]),
    ("gate", &["JEV_LENS_GATE"]),
    ("auto_mode", &["JEV_LENS_AUTO_MODE", "JEV_AUTO_MODE"]),
    ("stop_check", &["JEV_LENS_STOP_CHECK"]),
    ("auto_threshold", &["JEV_AUTO_THRESHOLD"]),
    ("review_threshold", &["JEV_REVIEW_THRESHOLD"]),
    ("retention_days", &["JEV_LENS_RETENTION_DAYS"]),
    ("remediation.enabled", &[]),
    ("remediation.delivery", &[]),
    ("remediation.model", &[]),
];

pub fn user_config_path() -> PathBuf {
    platform::config_dir().join("jev-lens").join("config.yaml")
}

/// Raw values, and every problem met while reading them.
#[derive(Default)]
pub struct Values {
    config: BTreeMap<String, Value>,
    pub problems: Vec<String>,
}

impl Values {
    pub fn load() -> Self {
        let mut values = Self::default();
        match read_config().and_then(|yaml| parse(&yaml)) {
            Ok(config) => values.config = config,
            Err(error) => values.problems.push(format!("{error:#}")),
        }
        let known = |key: &&String| SETTINGS.iter().any(|(name, _)| name == key);
        for key in values.config.keys().filter(|key| !known(key)) {
            let names: Vec<&str> = SETTINGS.iter().map(|(name, _)| *name).collect();
            values.problems.push(format!(
                "{} has an unknown setting `{}`; the settings are {}",
                user_config_path().display(),
                text::one_line(key),
                names.join(", "),
            ));
        }
        values
    }

    /// The setting read by `parse`, whose error says what a valid value is.
    pub fn get<T>(
        &mut self,
        name: &str,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) -> Option<T> {
        let (origin, value) = from_env(name).or_else(|| {
            let origin = format!("`{name}` in {}", user_config_path().display());
            Some((origin, scalar(self.config.get(name)?)?))
        })?;
        parse(&value)
            .map_err(|valid| {
                let value = crate::privacy::redact(&value);
                let problem = format!(
                    "{origin} is `{}`; set it to {valid}",
                    text::one_line(&value)
                );
                self.problems.push(problem);
            })
            .ok()
    }

    /// A YAML list, or items separated by colons.
    pub fn list(&self, name: &str) -> Vec<String> {
        let joined = match (from_env(name), self.config.get(name)) {
            (Some((_, joined)), _) => Some(joined),
            (None, Some(Value::Array(items))) => return items.iter().filter_map(scalar).collect(),
            (None, value) => value.and_then(scalar),
        };
        let items = joined
            .iter()
            .flat_map(|joined| joined.split(':'))
            .map(str::trim);
        items
            .filter(|item| !item.is_empty())
            .map(str::to_owned)
            .collect()
    }
}

pub fn from_env(name: &str) -> Option<(String, String)> {
    let (_, variables) = SETTINGS.iter().find(|(known, _)| *known == name)?;
    variables
        .iter()
        .find_map(|&variable| Some((variable.to_owned(), platform::env_var(variable)?)))
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        other => Some(other.to_string()),
    }
}

fn read_config() -> Result<String> {
    let path = user_config_path();
    match fs::read_to_string(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
        read => read.with_context(|| format!("cannot read {} as UTF-8 text", path.display())),
    }
}

/// The settings in `yaml`, under lower-case names, with nested ones joined by a dot.
fn parse(yaml: &str) -> Result<BTreeMap<String, Value>> {
    let mut flat = BTreeMap::new();
    if yaml.is_empty() {
        return Ok(flat);
    }
    let top: Option<BTreeMap<String, Value>> = serde_saphyr::from_str(yaml).map_err(|error| {
        let cause = error.to_string();
        let cause = cause.lines().next().unwrap_or_default();
        anyhow::anyhow!(
            "{} must be YAML with one `name: value` a line: {cause}",
            user_config_path().display()
        )
    })?;
    for (key, value) in top.unwrap_or_default() {
        let key = key.to_lowercase();
        match value {
            Value::Object(nested) => flat.extend(
                nested
                    .into_iter()
                    .map(|(inner, value)| (format!("{key}.{}", inner.to_lowercase()), value)),
            ),
            Value::Null => {}
            value => drop(flat.insert(key, value)),
        }
    }
    Ok(flat)
}

/// Sets top-level scalar settings in the user's config, keeping its other lines as they are.
pub fn update_user_config(changes: &[(&str, String)]) -> Result<()> {
    let yaml = read_config()?;
    parse(&yaml)?;
    let updated = with_changes(&yaml, changes);
    parse(&updated)?;
    // Through a link, as dotfile managers make them, rather than over it.
    let path = user_config_path();
    let path = path.canonicalize().unwrap_or(path);
    platform::create_private_dir(path.parent().context("the config file has no directory")?)?;
    platform::write_private(&path, updated.as_bytes())
        .with_context(|| format!("cannot write {}", path.display()))
}

fn with_changes(yaml: &str, changes: &[(&str, String)]) -> String {
    let line_end = if yaml.contains("\r\n") { "\r\n" } else { "\n" };
    let mut lines: Vec<String> = yaml.lines().map(str::to_owned).collect();
    for (name, value) in changes {
        let sets_it = |line: &&mut String| {
            let key = line.trim_start_matches('\u{feff}').split(':').next();
            key.is_some_and(|key| key.trim_end().eq_ignore_ascii_case(name))
        };
        match lines.iter_mut().find(sets_it) {
            Some(line) => *line = format!("{name}: {value}"),
            None => lines.push(format!("{name}: {value}")),
        }
    }
    lines.join(line_end) + line_end
}

pub fn probability(value: &str) -> Result<f64, String> {
    let number = value.parse().ok().filter(|p| (0.0..=1.0).contains(p));
    number.ok_or_else(|| "a number from 0 to 1".into())
}

pub fn at_least(least: usize) -> impl Fn(&str) -> Result<usize, String> {
    move |value| {
        let number = value
            .parse::<u32>()
            .ok()
            .map(|n| n as usize)
            .filter(|&n| n >= least);
        number.ok_or_else(|| format!("a whole number, {least} or more"))
    }
}

pub fn switch(value: &str) -> Result<bool, String> {
    match value.to_lowercase().as_str() {
        "1" | "true" | "on" | "yes" => Ok(true),
        "0" | "false" | "off" | "no" => Ok(false),
        _ => Err("1 or 0".into()),
    }
}

pub fn one_of<T: Copy>(options: &[(&str, T)]) -> impl Fn(&str) -> Result<T, String> {
    move |value| {
        // YAML reads a bare `off` as false.
        let value = if switch(value) == Ok(false) {
            "off"
        } else {
            value
        };
        let chosen = options
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(value));
        chosen.map(|&(_, option)| option).ok_or_else(|| {
            let names: Vec<&str> = options.iter().map(|(name, _)| *name).collect();
            format!("one of {}", names.join(", "))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_config_saved_on_windows_reads_like_a_clean_one() {
        let clean = parse("green: 0.8\nremediation:\n  enabled: true\n").unwrap();
        let saved = "\u{feff}# Mine\r\n\r\nGreen: 0.8\r\nRemediation:\r\n  Enabled: true\r\n";
        assert_eq!(parse(saved).unwrap(), clean);
        assert_eq!(clean["remediation.enabled"], true);
        assert!(parse("# only a comment\n").unwrap().is_empty());
    }

    #[test]
    fn an_update_keeps_comments_and_line_endings() {
        let changes = [("green", "0.8".to_owned()), ("gate", "strict".to_owned())];
        assert_eq!(
            with_changes("# mine\r\nGreen: 0.9\r\n", &changes),
            "# mine\r\ngreen: 0.8\r\ngate: strict\r\n"
        );
    }
}
