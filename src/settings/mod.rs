//! Settings, resolved once per process. `docs/settings.md` lists them.

pub mod credentials;
mod file;
mod keychain;
mod policy;
pub mod reviewer;
pub mod values;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

pub use self::file::{update_user_config, user_config_path};
use self::reviewer::Reviewer;
use self::values::{Values, at_least, one_of, probability, switch};
use crate::events::gate::Gate;
use crate::events::{Mode, Policy, Thresholds};
use crate::platform;

/// What the gate does with a "confirm" while the host approves actions by itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AutoMode {
    #[default]
    Advise,
    Ask,
}

/// Read from the user's config file alone, never from the environment.
#[derive(Clone, Debug, Default)]
pub struct Remediation {
    pub enabled: bool,
    pub deliver_to_agent: bool,
    pub model: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Settings {
    mode: Mode,
    pub off_paths: Vec<PathBuf>,
    /// Whether `mode`, `off_paths` or `dir` cannot be read, so that it is not known what may be
    /// recorded, or where.
    pub may_be_off: bool,
    local_everywhere: bool,
    local_paths: Vec<PathBuf>,
    pub base_url: Option<String>,
    pub data_dir: PathBuf,
    pub model: String,
    pub reviewer: Reviewer,
    /// Whether a host that we run may bill an API key in the environment.
    pub host_api_key: bool,
    pub timeout: Duration,
    pub mcp_timeout: Duration,
    pub max_retries: Option<u32>,
    pub max_concurrency: Option<usize>,
    pub max_chars: usize,
    pub max_files: usize,
    pub max_rules: usize,
    pub policy: Policy,
    pub require_edits: bool,
    /// For this long after a stop, a commit, merge or push is taken for a hook's.
    pub settle: Duration,
    pub ignore: Vec<String>,
    /// How long to wait for a proof file, or `None` to read none.
    pub proof_wait: Option<Duration>,
    pub gate: Gate,
    pub auto_mode: AutoMode,
    pub stop_check: bool,
    /// For the gate, the stop check and the MCP tools.
    pub thresholds: Thresholds,
    pub retention: Duration,
    pub remediation: Remediation,
    /// Values that were refused. Each has its default instead, or its safest value if it protects.
    pub problems: Vec<String>,
}

impl Settings {
    /// Never fails, since a hook must record whatever the settings say. See [`Self::checked`].
    pub fn load() -> Self {
        let mut values = Values::load();
        let text = |value: &str| Ok(value.to_owned());
        let millis = |ms: usize| Duration::from_millis(ms as u64);

        let modes = [
            ("active", Mode::Active),
            ("shadow", Mode::Shadow),
            ("off", Mode::Off),
        ];
        let gates = [
            ("off", Gate::Off),
            ("standard", Gate::Standard),
            ("strict", Gate::Strict),
        ];
        let auto_modes = [("advise", AutoMode::Advise), ("ask", AutoMode::Ask)];
        let mut policy = Policy::default();
        for name in Policy::NAMES {
            values.get(name, |value| policy.set(name, value));
        }
        let proof_wait = millis(values.get("proof_wait_ms", at_least(0)).unwrap_or(3000));
        let retention_days = values.get("retention_days", at_least(0)).unwrap_or(30);
        // Shadow mode silences the gate, so it is the weakest.
        let given = values.all("mode", one_of(&modes));
        let mode = [Mode::Off, Mode::Active, Mode::Shadow]
            .into_iter()
            .find(|mode| given.contains(mode));
        let off_paths = directories(&mut values, "off_paths");
        let local_paths = directories(&mut values, "local_paths");
        let judges = [("jev", false), ("local", true)];
        let is_local = values.safest("judge", &[false, true], one_of(&judges));
        let dir = values
            .get("dir", text)
            .unwrap_or_else(|| "~/.claude/jev-lens".into());
        let ignore = values.list("ignore");
        for glob in &ignore {
            if let Err(error) = globset::Glob::new(glob) {
                values.problems.push(format!(
                    "the `ignore` setting (JEV_LENS_IGNORE) has an {error}"
                ));
            }
        }
        Self {
            mode: mode.unwrap_or_default(),
            off_paths,
            may_be_off: ["mode", "off_paths", "dir"]
                .iter()
                .any(|name| values.is_in_doubt(name)),
            local_everywhere: is_local == Some(true) || values.is_in_doubt("local_paths"),
            local_paths,
            base_url: base_url(&mut values),
            data_dir: full_path(&dir),
            model: values
                .get("model", text)
                .unwrap_or_else(|| "jev-latest".into()),
            reviewer: Reviewer::load(&mut values),
            host_api_key: values.get("host_api_key", switch).unwrap_or(false),
            timeout: millis(values.get("timeout_ms", at_least(1)).unwrap_or(15_000)),
            mcp_timeout: millis(values.get("mcp_timeout_ms", at_least(1)).unwrap_or(30_000)),
            max_retries: values.get("max_retries", at_least(0)).map(|n| n as u32),
            max_concurrency: values.get("max_concurrency", at_least(1)),
            max_chars: values.get("max_chars", at_least(1000)).unwrap_or(40_000),
            max_files: values.get("max_files", at_least(1)).unwrap_or(400),
            max_rules: values.get("max_rules", at_least(0)).unwrap_or(32),
            policy,
            require_edits: values.get("require_edits", switch).unwrap_or(true),
            settle: millis(values.get("settle_ms", at_least(0)).unwrap_or(10_000)),
            ignore,
            proof_wait: values
                .get("proof", switch)
                .unwrap_or(true)
                .then_some(proof_wait),
            gate: values
                .safest("gate", &gates.map(|it| it.1), one_of(&gates))
                .unwrap_or_default(),
            auto_mode: values
                .safest("auto_mode", &auto_modes.map(|it| it.1), one_of(&auto_modes))
                .unwrap_or_default(),
            stop_check: values
                .safest("stop_check", &[false, true], switch)
                .unwrap_or(false),
            thresholds: Thresholds {
                auto: values.get("auto_threshold", auto_threshold).unwrap_or(0.85),
                review: values.get("review_threshold", probability).unwrap_or(0.6),
            },
            retention: Duration::from_hours(24 * retention_days as u64),
            remediation: Remediation {
                enabled: values.get("remediation.enabled", switch).unwrap_or(false),
                deliver_to_agent: values.get(
                    "remediation.delivery",
                    one_of(&[("user", false), ("agent", true)]),
                ) == Some(true),
                model: values.get("remediation.model", text),
            },
            problems: values.problems,
        }
    }

    /// For commands, which can tell the person what to mend.
    pub fn checked(&self) -> Result<&Self> {
        if !self.problems.is_empty() {
            bail!("{}", self.problems.join("; "));
        }
        Ok(self)
    }

    /// Whether jev-lens is off everywhere.
    pub fn is_off(&self) -> bool {
        self.mode == Mode::Off
    }

    /// As `judge: local` does.
    pub fn keep_everything_local(&mut self) {
        self.local_everywhere = true;
    }

    /// Whether the user keeps `dir` on this machine. Only `ask` decides what follows from that.
    pub fn keeps_local(&self, dir: &Path) -> bool {
        self.local_everywhere || is_within(dir, &self.local_paths)
    }

    /// The mode in force for `dir`.
    pub fn mode(&self, dir: &Path) -> Mode {
        if is_within(dir, &self.off_paths) {
            Mode::Off
        } else {
            self.mode
        }
    }
}

fn auto_threshold(value: &str) -> Result<f64, String> {
    let threshold = probability(value).ok().filter(|p| (0.5..=0.99).contains(p));
    threshold.ok_or_else(|| "a number from 0.5 to 0.99".into())
}

fn base_url(values: &mut Values) -> Option<String> {
    let check = |url: &str| match reqwest::Url::parse(url) {
        Ok(parsed) if matches!(parsed.scheme(), "http" | "https") => Ok(url.to_owned()),
        _ => Err("a URL that starts with https:// or http://".to_owned()),
    };
    match platform::env_var("TYPESAFE_BASE_URL") {
        Some(root) if values::from_env("base_url").is_none() => {
            check(&format!("{}/v1/systemone", root.trim_end_matches('/')))
                .map_err(|valid| {
                    values
                        .problems
                        .push(format!("set TYPESAFE_BASE_URL to {valid}"))
                })
                .ok()
        }
        _ => values.get("base_url", check),
    }
}

/// An entry that cannot mean what its author intended would leave a repository unprotected.
fn directories(values: &mut Values, name: &str) -> Vec<PathBuf> {
    let entries = values.list(name);
    for entry in &entries {
        let is_whole = entry.starts_with(['/', '~']);
        let is_one_name = !entry.contains(['*', '?', ',', '$']) || full_path(entry).exists();
        // A byte that was not UTF-8 has been replaced, so the path is not the one meant.
        if !is_whole || !is_one_name || entry.contains(char::REPLACEMENT_CHARACTER) {
            values.refuse(name, format!(
                "`{name}` in {} has `{}`; list each directory by its whole path, without wildcards, as in [~/work, /srv/code]",
                user_config_path().display(),
                crate::text::one_line(entry),
            ));
        }
    }
    entries.iter().map(|entry| full_path(entry)).collect()
}

fn full_path(path: &str) -> PathBuf {
    let path = platform::expand_home(path);
    std::path::absolute(&path).unwrap_or(path)
}

/// Whether `dir` lies under one of `paths`, or is a linked worktree of a repository that does.
fn is_within(dir: &Path, paths: &[PathBuf]) -> bool {
    if paths.is_empty() {
        return false;
    }
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let git_dir = |top: &Path| {
        Some(
            top.join(
                fs::read_to_string(top.join(".git"))
                    .ok()?
                    .strip_prefix("gitdir:")?
                    .trim(),
            ),
        )
    };
    let mut places: Vec<PathBuf> = real(dir)
        .ancestors()
        .filter_map(git_dir)
        .map(|path| real(&path))
        .collect();
    places.push(real(dir));
    paths
        .iter()
        .map(|path| real(path))
        .any(|path| places.iter().any(|place| place.starts_with(&path)))
}
