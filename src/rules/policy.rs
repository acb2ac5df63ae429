//! A repository's rules together with its config.

use super::config::{ConfigError, RepoConfig};
use super::evidence::Change;
use super::gate::{Gap, Judgment, Reason, Thresholds};
use super::parse::{self, Block};
use super::review::{Case, Entry};
use super::{RULES_PATH, builtin};

#[derive(Clone, Debug)]
pub struct Policy {
    pub blocks: Vec<Block>,
    pub config: Result<RepoConfig, ConfigError>,
}

impl Policy {
    /// A repository without a config has an empty one.
    pub fn parse(rules: &str, config: &str) -> Self {
        Self {
            blocks: parse::parse(rules),
            config: RepoConfig::parse(config),
        }
    }

    /// Adds the built-ins. A rule that has the id of one takes its place.
    pub fn with_built_ins(mut self) -> Self {
        for rule in builtin::rules() {
            let id = Some(rule.id.clone());
            if self.blocks.iter().all(|block| block.id != id) {
                let rule = Ok(rule);
                self.blocks.push(Block { line: 0, id, rule });
            }
        }
        self
    }

    pub fn thresholds(&self) -> Thresholds {
        let config = self.config.as_ref();
        config.map_or_else(|_| Thresholds::default(), |config| config.thresholds)
    }

    /// What `block` makes of `change`: a case for Jev, unless the block or the config is invalid.
    pub fn entry<'a>(&self, block: &'a Block, change: &'a Change) -> Entry<'a> {
        let rule = match &block.rule {
            Ok(rule) => rule,
            Err(problem) => {
                let paths = change
                    .files
                    .iter()
                    .map(|file| file.path().clone())
                    .collect();
                let detail = format!("{RULES_PATH}:{}: {}", problem.line, problem.message);
                return Entry::Settled(Judgment {
                    id: block.id.clone(),
                    gap: Some(Gap::new(Reason::InvalidRule, paths).because(detail)),
                    ..Judgment::default()
                });
            }
        };
        let case = Case {
            rule,
            change,
            thresholds: self.thresholds(),
        };
        match &self.config {
            Err(error) if !rule.is_built_in() => {
                let gap = Gap::new(Reason::InvalidConfig, case.paths()).because(error.to_string());
                Entry::Settled(case.unanswered(gap))
            }
            _ => Entry::Open(case),
        }
    }

    pub fn entries<'a>(&'a self, change: &'a Change) -> Vec<Entry<'a>> {
        let entry = |block| self.entry(block, change);
        self.blocks.iter().map(entry).collect()
    }
}
