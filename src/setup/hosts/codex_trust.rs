//! Codex's record of which hooks the user trusts. We read it and withdraw from it, but never grant.
//!
//! The record is the table `hooks.state` in the user's `config.toml`. Its keys are
//! `FILE:EVENT:GROUP:HOOK`, the last two being positions, and it holds a hash of each definition.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;
use toml_edit::{Item, TableLike};

use super::codex::parse_toml;
use super::entries::is_our_hook;
use crate::hosts::codex::HOST;
use crate::setup::{Check, config_file, json};
use crate::text;

struct Hook {
    /// `FILE:EVENT:`
    key_prefix: String,
    position: usize,
    hash: String,
}

impl Hook {
    fn key(&self) -> String {
        format!("{}{}:0", self.key_prefix, self.position)
    }
}

pub fn obstacle(config_dir: &Path, _: Option<&Path>) -> Option<Check> {
    let path = user_config();
    let config = parse_toml(&config_file::read_body(&path).ok()?).ok()?;
    let setting = |keys: &[&str]| {
        keys.iter()
            .try_fold(config.as_item(), |item, key| item.get(key))
    };
    let is_false = |keys: &[&str]| setting(keys).and_then(Item::as_bool) == Some(false);
    if is_false(&["features", "hooks"]) {
        let message = format!("`features.hooks` is false in {}", path.display());
        return Some(Check::warn("DISABLED", message, "remove that setting"));
    }
    let mut hooks = our_hooks(config_dir);
    hooks.retain(|hook| {
        let key = hook.key();
        let trusted = setting(&["hooks", "state", &key, "trusted_hash"]).and_then(Item::as_str);
        trusted != Some(&hook.hash) || is_false(&["hooks", "state", &key, "enabled"])
    });
    (!hooks.is_empty()).then(|| {
        let count = text::count(hooks.len(), "untrusted or disabled hook");
        Check::warn(
            "UNTRUSTED",
            format!("installed, but Codex skips {count}"),
            "start `codex` and trust them when it asks, or with `/hooks`",
        )
    })
}

/// Forgets our hooks, which are about to be removed, and keeps the trust in those behind them.
pub fn withdraw(config_dir: &Path) -> Result<()> {
    let hooks = our_hooks(config_dir);
    config_file::rewrite(&user_config(), |text| {
        let mut config = parse_toml(text)?;
        let table = config.as_table_mut().get_mut("hooks");
        let Some(table) = table.and_then(Item::as_table_like_mut) else {
            return Ok(text.to_owned());
        };
        let Some(state) = table.get_mut("state").and_then(Item::as_table_like_mut) else {
            return Ok(text.to_owned());
        };
        for hook in hooks.iter().rev() {
            state.remove(&hook.key());
            move_up_behind(hook, state);
        }
        if state.is_empty() {
            table.remove("state");
        }
        Ok(config.to_string())
    })
}

fn move_up_behind(removed: &Hook, state: &mut dyn TableLike) {
    let prefix = &removed.key_prefix;
    let positions = state.iter().filter_map(|(key, _)| {
        let (group, hook) = key.strip_prefix(prefix)?.split_once(':')?;
        Some((group.parse::<usize>().ok()?, hook.to_owned()))
    });
    let mut behind: Vec<_> = positions.filter(|it| it.0 > removed.position).collect();
    behind.sort();
    for (group, hook) in behind {
        if let Some(entry) = state.remove(&format!("{prefix}{group}:{hook}")) {
            state.insert(&format!("{prefix}{}:{hook}", group - 1), entry);
        }
    }
}

fn user_config() -> PathBuf {
    HOST.config_dir().join("config.toml")
}

fn our_hooks(config_dir: &Path) -> Vec<Hook> {
    let path = config_dir.join("hooks.json");
    let file = json::read(&path);
    let mut hooks = Vec::new();
    for (event, groups) in file["hooks"].as_object().into_iter().flatten() {
        let event = snake_case(event);
        let groups = groups.as_array().into_iter().flatten().enumerate();
        for (position, group) in groups.filter(|(_, group)| is_our_hook(HOST, group)) {
            hooks.push(Hook {
                key_prefix: format!("{}:{event}:", path.display()),
                position,
                hash: hash(&event, group.clone()),
            });
        }
    }
    hooks
}

/// Codex's hash of a definition. A test checks it against the real Codex.
fn hash(event: &str, mut group: Value) -> String {
    group["event_name"] = event.into();
    group["hooks"][0]["async"] = false.into();
    group.sort_all_objects();
    format!("sha256:{}", text::digest(group.to_string(), 64))
}

fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for c in name.chars() {
        if c.is_ascii_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(c.to_ascii_lowercase());
    }
    snake
}
