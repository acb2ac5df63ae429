//! `rules validate`: errors, which make a rule unavailable, and notes on what would silently do
//! nothing.

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use super::read_policy;
use crate::cli::context::Context;
use crate::display::{GREEN, RED, YELLOW, paint};
use crate::git;
use crate::judge::rules::source::Source;
use crate::repo_path::RepoPath;
use crate::rules::policy::Policy;
use crate::rules::rule::Rule;
use crate::rules::{CONFIG_PATH, CONFIG_PATHS, RULES_PATH};
use crate::text::{count, one_line};

#[derive(Serialize)]
struct Remark {
    file: String,
    line: u32,
    id: Option<String>,
    code: Value,
    message: String,
}

pub fn run(draft: Option<&Path>, context: &Context, root: &Path) -> Result<ExitCode> {
    let policy = read_policy(draft, context, root)?;
    let file = draft.map_or(RULES_PATH.into(), Path::to_string_lossy);
    let errors = errors(&policy, &file);
    let notes = notes(&policy, &file, context, root)?;
    let rules: Vec<&Rule> = policy.blocks.iter().flat_map(|block| &block.rule).collect();
    let described = |rule: &&Rule| json!({ "id": rule.id, "severity": rule.severity, "evidence": rule.class, "scope": rule.scope });
    let report = json!({
        "version": 1,
        "valid": errors.is_empty(),
        "rules": rules.iter().map(described).collect::<Vec<_>>(),
        "errors": errors,
        "notes": notes,
    });
    context.report(&report, || {
        let mut lines: Vec<String> = errors
            .iter()
            .map(|error| error.describe(&paint(RED, "error")))
            .collect();
        lines.extend(
            notes
                .iter()
                .map(|note| note.describe(&paint(YELLOW, "note"))),
        );
        let ids: Vec<&str> = rules.iter().map(|rule| rule.id.as_str()).collect();
        if !ids.is_empty() {
            lines.push(format!(
                "{}: {}",
                paint(GREEN, count(ids.len(), "valid rule")),
                ids.join(", ")
            ));
        }
        lines.join("\n")
    })?;
    Ok(ExitCode::from(u8::from(!errors.is_empty())))
}

impl Remark {
    fn new(file: &str, line: u32, code: impl Serialize, message: &str) -> Self {
        Self {
            file: one_line(file).into_owned(),
            line,
            id: None,
            code: json!(code),
            message: one_line(message).into_owned(),
        }
    }

    fn describe(&self, level: &str) -> String {
        let Self {
            file,
            line,
            message,
            ..
        } = self;
        let id = self
            .id
            .as_ref()
            .map_or_else(String::new, |id| format!("{id}: "));
        format!(
            "{file}:{line}: {level}: {id}{message} [{}]",
            self.code.as_str().unwrap_or_default()
        )
    }
}

fn errors(policy: &Policy, file: &str) -> Vec<Remark> {
    let mut errors = Vec::new();
    for block in &policy.blocks {
        if let Err(problem) = &block.rule {
            let remark = Remark::new(file, problem.line, problem.code, &problem.message);
            errors.push(Remark {
                id: block.id.clone(),
                ..remark
            });
        }
    }
    if let Err(error) = &policy.config {
        errors.push(Remark::new(
            error.file,
            error.line,
            "INVALID_CONFIG",
            &error.message,
        ));
    }
    errors
}

fn notes(policy: &Policy, file: &str, context: &Context, root: &Path) -> Result<Vec<Remark>> {
    let mut notes = Vec::new();
    let mut configs = CONFIG_PATHS.into_iter().filter(|it| root.join(it).exists());
    let config = configs.next().unwrap_or(CONFIG_PATH);
    if let Some(other) = configs.next() {
        let message =
            format!("{config} exists too, so the stricter of each setting holds; keep one");
        notes.push(Remark::new(other, 1, "AMBIGUOUS_CONFIG", &message));
    }
    for key in policy.config.iter().flat_map(|config| &config.ignored_keys) {
        let message = format!("a repository cannot set `{key}`; remove it");
        notes.push(Remark::new(config, 1, "IGNORED_KEY", &message));
    }
    let misnamed = misnamed_files(root).into_iter();
    notes.extend(misnamed.map(|advice| Remark::new(".jev", 1, "MISNAMED_FILE", &advice)));
    if git::discover(root).is_none() {
        return Ok(notes);
    }

    let files = files_under(root);
    if root.join(RULES_PATH).is_file() && !files.contains(&RepoPath::new(RULES_PATH)) {
        let message = "git ignores this file, so an agent's edit to it applies at once; commit it";
        notes.push(Remark::new(RULES_PATH, 1, "IGNORED_BY_GIT", message));
    }
    let ignored = Source::open(root, &context.settings()?.ignore)?.ignored(files.iter())?;
    let readable: Vec<String> = files
        .iter()
        .filter(|path| !ignored.contains(path))
        .map(RepoPath::name)
        .collect();
    for block in &policy.blocks {
        let Some(rule) = block
            .rule
            .as_ref()
            .ok()
            .filter(|rule| !rule.scope.globs().is_empty())
        else {
            continue;
        };
        let message = if readable.iter().any(|name| rule.applies_to(name)) {
            continue;
        } else if readable.iter().any(|name| rule.scope.includes(name)) {
            "the scope holds no file of the rule's evidence class; add or change `evidence:`"
        } else if ignored.iter().any(|path| rule.scope.includes(&path.name())) {
            "the scope holds only files on the ignore list, which no rule reads"
        } else {
            "the scope matches no file yet; a glob covers the whole path, as in `**/*.ts`"
        };
        let remark = Remark::new(file, block.line, "EMPTY_SCOPE", message);
        notes.push(Remark {
            id: block.id.clone(),
            ..remark
        });
    }
    Ok(notes)
}

/// The files of the work tree that git does not ignore.
fn files_under(root: &Path) -> Vec<RepoPath> {
    let mut walk = ignore::WalkBuilder::new(root);
    walk.hidden(false)
        .ignore(false)
        .filter_entry(|entry| entry.file_name() != ".git");
    let files = walk
        .build()
        .flatten()
        .filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()));
    let relative = |entry: ignore::DirEntry| {
        let path = entry.path().strip_prefix(root).ok()?;
        Some(RepoPath::new(path.as_os_str().as_encoded_bytes()))
    };
    files.filter_map(relative).collect()
}

/// Advice for each file in `.jev` that is nearly the rules or the config, and so is not read.
pub fn misnamed_files(root: &Path) -> Vec<String> {
    let entries = fs::read_dir(root.join(".jev"))
        .into_iter()
        .flatten()
        .flatten();
    let advise = |entry: fs::DirEntry| {
        let path = format!(".jev/{}", entry.file_name().to_str()?);
        let meant = path.to_lowercase();
        let is_misnamed = meant != path && (meant == RULES_PATH || CONFIG_PATHS.contains(&&*meant));
        is_misnamed.then(|| format!("{path} is not read; rename it to {meant}"))
    };
    entries.filter_map(advise).collect()
}
