//! The user's config file. A slip in one entry costs that entry alone.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, anyhow};
use serde_json::Value;

use super::values::is_setting;
use crate::platform;

/// One setting, under its lower-case name. A nested one is joined to its parent by a dot.
pub struct Entry {
    pub name: String,
    pub value: Value,
    pub file: PathBuf,
    /// If not, its YAML is broken, and `value` has only the paths that can be made out in it.
    pub is_sound: bool,
}

fn paths() -> [PathBuf; 2] {
    ["config.yaml", "config.yml"].map(|name| platform::config_dir().join("jev-lens").join(name))
}

/// The file in use, or the one to create.
pub fn user_config_path() -> PathBuf {
    let [yaml, yml] = paths();
    let is_there = |path: &Path| path.symlink_metadata().is_ok();
    if !is_there(&yaml) && is_there(&yml) {
        yml
    } else {
        yaml
    }
}

/// The entries of both files, and whether either could not be read at all.
pub fn load(problems: &mut Vec<String>) -> (Vec<Entry>, bool) {
    let (mut texts, mut is_lost) = (Vec::new(), false);
    for path in paths() {
        match read(&path) {
            Ok(None) => {}
            // One may be a link to the other.
            Ok(Some(bytes)) if texts.iter().any(|(_, known)| *known == bytes) => {}
            Ok(Some(bytes)) => texts.push((path, bytes)),
            Err(error) => {
                problems.push(format!("{error:#}"));
                is_lost = true;
            }
        }
    }
    if let [(yaml, _), (yml, _)] = &texts[..] {
        let (yaml, yml) = (yaml.display(), yml.display());
        problems.push(format!("both {yaml} and {yml} exist; merge them into one"));
    }
    let mut entries = Vec::new();
    for (path, bytes) in &texts {
        // UTF-16 is full of NULs, while in other encodings the ASCII can still be read.
        let is_garbled = bytes.contains(&0);
        if is_garbled || str::from_utf8(bytes).is_err() {
            problems.push(format!("{} is not UTF-8 text; save it so", path.display()));
            is_lost |= is_garbled;
        }
        let yaml = String::from_utf8_lossy(bytes);
        entries.extend(parse(&yaml, path).unwrap_or_else(|error| {
            problems.push(error.to_string());
            salvage(&yaml, path)
        }));
    }
    (entries, is_lost)
}

/// A link to nothing is an error, since the file that it stood for may have protected something.
fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound && !path.is_symlink() => Ok(None),
        read => (read.map(Some)).with_context(|| format!("cannot read {}", path.display())),
    }
}

fn parse(yaml: &str, file: &Path) -> Result<Vec<Entry>> {
    let top: Option<BTreeMap<String, Value>> = serde_saphyr::from_str(yaml).map_err(|error| {
        let cause = error.to_string();
        let cause = cause.lines().next().unwrap_or_default();
        let file = file.display();
        anyhow!("{file} must be YAML with one `name: value` a line: {cause}")
    })?;
    let flat = top
        .into_iter()
        .flatten()
        .flat_map(|(key, value)| match value {
            Value::Object(nested) => (nested.into_iter())
                .map(|(inner, value)| (format!("{key}.{inner}"), value))
                .collect(),
            Value::Null => Vec::new(),
            value => vec![(key, value)],
        });
    let entry = |(name, value): (String, Value)| Entry {
        name: name.to_lowercase(),
        value,
        file: file.to_owned(),
        is_sound: true,
    };
    Ok(flat.map(entry).collect())
}

/// Reads each entry of a file that is not YAML as a whole. An entry begins at a line that starts
/// with a setting's name, however it is indented, or with any other word in the first column.
fn salvage(yaml: &str, file: &Path) -> Vec<Entry> {
    let mut parts: Vec<(String, String)> = Vec::new();
    for line in yaml.split(['\n', '\r']) {
        let is_name = |c: char| c.is_alphanumeric() || c == '_';
        let start =
            line.trim_start_matches(|c: char| c.is_whitespace() || "\u{feff}{-\"'".contains(c));
        let name = start.split(|c| !is_name(c)).next().unwrap_or_default();
        let name = name.to_lowercase();
        let is_nested = name == "model" && line.starts_with([' ', '\t']);
        match parts.last_mut() {
            Some((_, part)) if !line.starts_with(is_name) && (is_nested || !is_setting(&name)) => {
                *part += &format!("{line}\n");
            }
            _ => parts.push((name, format!("{}\n", line.trim_start()))),
        }
    }
    let read = |(name, part): (String, String)| {
        parse(&part, file).unwrap_or_else(|_| {
            let mut paths = paths_in(&part);
            let value = match paths.len() {
                0 => Value::Null,
                1 => paths.remove(0).into(),
                _ => paths.into(),
            };
            vec![Entry {
                name,
                value,
                file: file.to_owned(),
                is_sound: false,
            }]
        })
    };
    parts.into_iter().flat_map(read).collect()
}

fn paths_in(part: &str) -> Vec<&str> {
    let lines = part.lines().filter_map(|line| line.split('#').next());
    let items = lines.flat_map(|line| line.split([':', '=', '[', ']', ',', '"', '\'']));
    let items = items.map(|item| item.trim().trim_start_matches('-').trim_start());
    let is_path =
        |item: &&str| item.starts_with("~/") || (item.starts_with('/') && !item.starts_with("//"));
    items.filter(is_path).collect()
}

/// Sets top-level scalar settings in the user's config, keeping its other lines as they are.
pub fn update_user_config(changes: &[(&str, String)]) -> Result<()> {
    let path = user_config_path();
    let yaml = String::from_utf8(read(&path)?.unwrap_or_default())
        .with_context(|| format!("{} is not UTF-8 text", path.display()))?;
    parse(&yaml, &path)?;
    let updated = with_changes(&yaml, changes);
    parse(&updated, &path)?;
    // Through a link, as dotfile managers make them, rather than over it.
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

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(yaml: &str) -> Result<BTreeMap<String, Value>> {
        let entries = super::parse(yaml, Path::new("config.yaml"))?.into_iter();
        Ok(entries.map(|entry| (entry.name, entry.value)).collect())
    }

    #[test]
    fn a_config_saved_on_windows_reads_like_a_clean_one() {
        let clean = parse("green: 0.8\nremediation:\n  enabled: true\n").unwrap();
        let saved = "\u{feff}# Mine\r\n\r\nGreen: 0.8\r\nRemediation:\r\n  Enabled: true\r\n";
        assert_eq!(parse(saved).unwrap(), clean);
        assert_eq!(clean["remediation.enabled"], true);
        assert!(parse("# only a comment\n").unwrap().is_empty());
        assert!(parse("").unwrap().is_empty());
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
