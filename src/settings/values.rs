//! Where settings come from: the environment first, then the user's config file.

use serde_json::Value;

use super::file::{self, Entry};
use crate::{platform, privacy, text};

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
    ("reviewer", &["JEV_LENS_REVIEWER"]),
    ("reviewer_model", &["JEV_LENS_REVIEWER_MODEL"]),
    ("reviewer_timeout_ms", &["JEV_LENS_REVIEWER_TIMEOUT_MS"]),
    (
        "reviewer_turn_requests",
        &["JEV_LENS_REVIEWER_TURN_REQUESTS"],
    ),
    ("reviewer_day_requests", &["JEV_LENS_REVIEWER_DAY_REQUESTS"]),
    ("host_api_key", &["JEV_LENS_HOST_API_KEY"]),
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
    ("settle_ms", &["JEV_LENS_SETTLE_MS"]),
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

pub fn is_setting(name: &str) -> bool {
    SETTINGS.iter().any(|(known, _)| *known == name)
}

/// Raw values, and every problem met while reading them.
pub struct Values {
    entries: Vec<Entry>,
    /// The settings that were given in a way that could not be used.
    refused: Vec<String>,
    /// Those that a variable settles, whatever the file says.
    overridden: Vec<String>,
    /// Whether a whole file could not be read, so that any setting may have been given.
    file_is_lost: bool,
    pub problems: Vec<String>,
}

impl Values {
    pub fn load() -> Self {
        let mut problems = Vec::new();
        let (entries, file_is_lost) = file::load(&mut problems);
        let mut refused = Vec::new();
        for entry in entries
            .iter()
            .filter(|it| !it.is_sound || !is_setting(&it.name))
        {
            // Wrong indentation puts one setting inside another, and a name may be spelled loosely.
            let meant = |name: &str| name.trim().replace(['-', ' '], "_");
            refused.extend(entry.name.split('.').map(meant));
            if entry.is_sound {
                let names: Vec<&str> = SETTINGS.iter().map(|(name, _)| *name).collect();
                problems.push(format!(
                    "{} has an unknown setting `{}`; the settings are {}",
                    entry.file.display(),
                    text::one_line(&entry.name),
                    names.join(", "),
                ));
            }
        }
        Self {
            entries,
            refused,
            overridden: Vec::new(),
            file_is_lost,
            problems,
        }
    }

    /// The setting read by `parse`, whose error says what a valid value is.
    pub fn get<T>(
        &mut self,
        name: &str,
        parse: impl FnMut(&str) -> Result<T, String>,
    ) -> Option<T> {
        self.all(name, parse).into_iter().next()
    }

    /// A protective setting, whose `options` go from the weakest to the safest. Of several values
    /// the safest holds, and one that cannot be read counts as the last option.
    pub fn safest<T: Copy + PartialEq>(
        &mut self,
        name: &str,
        options: &[T],
        parse: impl FnMut(&str) -> Result<T, String>,
    ) -> Option<T> {
        let mut given = self.all(name, parse);
        given.extend(options.last().filter(|_| self.is_in_doubt(name)));
        options.iter().rfind(|it| given.contains(it)).copied()
    }

    /// Whether the user may have given `name` a value that we do not have. Ask once it is read.
    pub fn is_in_doubt(&self, name: &str) -> bool {
        let is_overridden = self.overridden.iter().any(|known| known == name);
        !is_overridden && (self.file_is_lost || self.refused.iter().any(|known| known == name))
    }

    /// Notes a value that cannot be used.
    pub fn refuse(&mut self, name: &str, problem: String) {
        self.refused.push(name.to_owned());
        self.problems.push(problem);
    }

    /// The variable's value if it is valid, and else each valid one in the config.
    pub fn all<T>(
        &mut self,
        name: &str,
        mut parse: impl FnMut(&str) -> Result<T, String>,
    ) -> Vec<T> {
        let mut problems = Vec::new();
        let mut check = |origin: String, value: &str, is_list: bool| {
            let parsed = if is_list {
                Err("one value, not a list".into())
            } else {
                parse(value)
            };
            let complain = |valid| {
                let value = privacy::redact(value);
                let value = text::one_line(&value);
                problems.push(format!("{origin} is `{value}`; set it to {valid}"));
            };
            parsed.map_err(complain).ok()
        };
        let in_env = from_env(name).and_then(|(variable, value)| check(variable, &value, false));
        let valid = match in_env {
            Some(value) => {
                self.overridden.push(name.to_owned());
                vec![value]
            }
            None => (self.entries.iter().filter(|entry| entry.name == name))
                .filter_map(|entry| {
                    let origin = format!("`{name}` in {}", entry.file.display());
                    check(origin, &scalar(&entry.value)?, entry.value.is_array())
                })
                .collect(),
        };
        for problem in problems {
            self.refuse(name, problem);
        }
        valid
    }

    /// A YAML list, or items separated by colons.
    pub fn list(&self, name: &str) -> Vec<String> {
        let split = |joined: &str| {
            let items = joined.split(':').map(str::trim);
            Vec::from_iter(items.filter(|item| !item.is_empty()).map(str::to_owned))
        };
        if let Some((_, joined)) = from_env(name) {
            return split(&joined);
        }
        let entries = self.entries.iter().filter(|entry| entry.name == name);
        let items = entries.flat_map(|entry| match &entry.value {
            Value::Array(items) => items.iter().filter_map(scalar).collect(),
            value => split(&scalar(value).unwrap_or_default()),
        });
        items.collect()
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
