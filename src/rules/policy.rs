//! A repository's rules together with its config.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use anyhow::Result;

use super::config::{ConfigError, RepoConfig};
use super::judging::{Case, Change, Entry};
use super::outcome::{Gap, Judgment, Reason, Thresholds};
use super::parse::{self, Block, MAX_RULES_BYTES};
use super::{CONFIG_PATHS, RULES_PATH, builtin};
use crate::git::{Content, Mode, Oid, Repo};
use crate::repo_path::RepoPath;

const NOT_A_FILE: &str = "this is a link or a directory; put the file itself here";

#[derive(Clone, Debug)]
pub struct Policy {
    pub blocks: Vec<Block>,
    pub config: Result<RepoConfig, ConfigError>,
}

/// No rules at all.
impl Default for Policy {
    fn default() -> Self {
        Self {
            blocks: Vec::new(),
            config: Ok(RepoConfig::default()),
        }
    }
}

/// A file's text, or why it cannot be read.
type Text = Result<String, String>;

impl Policy {
    /// The rules and config that `tree` holds, if it has a rules file.
    pub fn at(repo: &Repo, tree: &Oid) -> Result<Option<Self>> {
        let Some(rules) = text_at(repo, tree, RULES_PATH)? else {
            return Ok(None);
        };
        let [yaml, yml] = CONFIG_PATHS.map(|path| text_at(repo, tree, path));
        Ok(Some(Self::of(rules, [yaml?, yml?])))
    }

    /// The rules and config in the directory `root`, if it has a rules file.
    pub fn in_dir(root: &Path) -> Option<Self> {
        Self::from_file(&root.join(RULES_PATH), root)
    }

    /// The rules in `file`, if it exists, with the config in the directory `root`.
    pub fn from_file(file: &Path, root: &Path) -> Option<Self> {
        let configs = CONFIG_PATHS.map(|path| text_in(&root.join(path)));
        Some(Self::of(text_in(file)?, configs))
    }

    /// `configs` are in the order of [`CONFIG_PATHS`].
    fn of(rules: Text, configs: [Option<Text>; 2]) -> Self {
        let parse = |(file, text): (&'static str, Option<Text>)| {
            let text = text?.map_err(|message| ConfigError {
                file,
                line: 1,
                message,
            });
            let config = text.and_then(|text| RepoConfig::parse(&text));
            Some(config.map_err(|error| ConfigError { file, ..error }))
        };
        let configs = CONFIG_PATHS.into_iter().zip(configs).filter_map(parse);
        let config = configs.reduce(|a, b| Ok(a?.stricter(b?)));
        Self {
            blocks: rules.map_or_else(
                |why| vec![parse::unreadable(&why)],
                |text| parse::parse(&text),
            ),
            config: config.unwrap_or_else(|| Ok(RepoConfig::default())),
        }
    }

    /// A repository without a config has an empty one.
    pub fn parse(rules: &str, config: &str) -> Self {
        Self::of(Ok(rules.to_owned()), [Some(Ok(config.to_owned())), None])
    }

    /// Adds the built-ins. A rule that has the id of one takes its place.
    pub fn with_built_ins(mut self) -> Self {
        for rule in builtin::rules() {
            let built_in = Block::of(rule);
            if self.blocks.iter().all(|block| block.id != built_in.id) {
                self.blocks.push(built_in);
            }
        }
        self
    }

    pub fn thresholds(&self) -> Thresholds {
        let config = self.config.as_ref();
        config.map_or_else(|_| Thresholds::default(), |config| config.thresholds)
    }

    /// What `block` makes of `change`: a case for Jev, unless the block or the config is invalid.
    fn entry<'a>(&self, block: &'a Block, change: &'a Change) -> Entry<'a> {
        let rule = match &block.rule {
            Ok(rule) => rule,
            Err(problem) => {
                let evidence = change.patches.iter().filter(|it| !it.is_left_out());
                let paths = evidence.map(|patch| patch.file.path.clone()).collect();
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

fn text_at(repo: &Repo, tree: &Oid, path: &str) -> Result<Option<Text>> {
    let Some(entry) = repo.entry(tree, &RepoPath::new(path))? else {
        return Ok(None);
    };
    Ok(Some(match repo.read(&entry)? {
        _ if entry.mode == Mode::Link => Err(NOT_A_FILE.to_owned()),
        Content::Bytes(bytes) => Ok(String::from_utf8_lossy(&bytes).into_owned()),
        _ => Err("the file is too large or cannot be read; make it a small text file".to_owned()),
    }))
}

fn text_in(path: &Path) -> Option<Text> {
    let read = || -> io::Result<Text> {
        // A snapshot holds only where a link points, so one is refused here as well.
        let kind = path.symlink_metadata()?.file_type();
        if !kind.is_file() {
            return Ok(Err(NOT_A_FILE.to_owned()));
        }
        let mut bytes = Vec::new();
        File::open(path)?
            .take(MAX_RULES_BYTES as u64 + 1)
            .read_to_end(&mut bytes)?;
        Ok(Ok(String::from_utf8_lossy(&bytes).into_owned()))
    };
    match read() {
        Ok(text) => Some(text),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            None
        }
        Err(error) => Some(Err(format!(
            "cannot read the file ({error}); check its permissions"
        ))),
    }
}
