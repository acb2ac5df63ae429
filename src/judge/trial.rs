//! Judges a change that is nobody's pending work, as any other would be, and keeps nothing.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use tempfile::TempDir;

use super::examine::{Examined, Subject, examine};
use super::{Context, Place};
use crate::ask::{Identity, Purse, Usage};
use crate::events::reviewer::Finding;
use crate::events::{Batch, FileEvidence, Trigger};
use crate::git::{self, Oid, Repo};
use crate::privacy::Redacted;
use crate::projections::State;
use crate::repo_path::RepoPath;
use crate::settings::Settings;
use crate::store::Store;
use crate::tracking::Authorship;

/// A repository and a journal that are deleted with it.
pub struct Scratch {
    _folder: TempDir,
    store: Store,
    pub repo: Repo,
}

/// What the judging model made of one file.
pub struct Tried {
    /// Its probability, if it read all of the change.
    pub p: Option<f64>,
    /// Likeliest first. Jev's are the first lines of its hunks, with no words.
    pub findings: Vec<(u32, Option<Redacted>)>,
    /// Why there is no answer, or what is wrong with it.
    pub trouble: Option<String>,
    /// Requests were made, and none got a reply of any kind.
    pub was_unreachable: bool,
    pub model: Option<Identity>,
    pub usage: Usage,
}

impl Scratch {
    /// It can read the commits of `lender`.
    pub fn new(lender: Option<&Path>) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("jev-lens-").tempdir()?;
        let root: PathBuf = folder.path().canonicalize()?.join("repository");
        git::create_scratch(&root, lender)?;
        let store = Store::new(&folder.path().join("data"), &root);
        store.create_dir()?;
        store.append(&Batch::default())?;
        Ok(Self {
            repo: store.repo()?,
            store,
            _folder: folder,
        })
    }

    /// Asks the model that judges, or else the reviewer, about how `path` differs in two trees.
    /// The reviewer is told only the names of the other files that do.
    pub fn judge(
        &self,
        settings: &Settings,
        (before, after): (&Oid, &Oid),
        (path, task): (&RepoPath, &str),
        by_reviewer: bool,
    ) -> Result<Tried> {
        let Self { store, repo, .. } = self;
        let (context, mut asker) =
            Context::open(store, settings, repo, after, (before, &[]), &|_, _, _| {})?;
        if by_reviewer {
            asker = asker.without_jev();
        } else if context.asks_jev {
            asker.reviewer = None;
        }
        if let Some(reviewer) = &mut asker.reviewer {
            reviewer.purse = Purse::Unlimited;
        }
        if let Some(why) = asker.unavailable() {
            bail!("there is no model to try: {why}");
        }
        let context = context.for_asker(&asker);
        let place = Place {
            path: Some(path.clone()),
            line: None,
        };
        let subject = Subject {
            baseline: before,
            tree: after,
            authorship: Authorship::all_agent(repo),
            spans: Vec::new(),
            task: Some(task),
            trigger: Trigger::Manual,
            may_skip: false,
            explain: Some(&place),
            is_ours: false,
        };
        let Examined::Judged(run, batch, _) =
            examine(&context, &mut asker, &State::default(), subject)?
        else {
            bail!("nothing differs");
        };
        let file = run.files.iter().find(|file| file.path == *path);
        let flaw = file
            .and_then(|it| it.review.as_ref()?.flaw)
            .map(|it| it.describe().into());
        let unread = file.map_or(
            Some("it is unchanged, or on the ignore list".into()),
            |it| it.unread.clone(),
        );
        let names = run.judge.model.as_deref().filter(|it| !it.contains(", "));
        Ok(Tried {
            p: file
                .filter(|it| it.unread.is_none())
                .and_then(FileEvidence::by_models),
            findings: file
                .map(|it| findings(it, &batch, settings))
                .unwrap_or_default(),
            trouble: run
                .judge
                .error
                .clone()
                .or(unread)
                .or(flaw)
                .map(String::from),
            was_unreachable: asker.usage.requests > 0
                && asker.usage.input_tokens == 0
                && run.judge.model.is_none(),
            model: names.map(|name| asker.identity(name)),
            usage: asker.usage,
        })
    }
}

fn findings(
    file: &FileEvidence,
    batch: &Batch,
    settings: &Settings,
) -> Vec<(u32, Option<Redacted>)> {
    if file.jev.is_none() {
        let words = |it: &Finding| it.read(|text| batch.texts.get(&text.hash).cloned());
        let placed = file
            .findings()
            .iter()
            .filter_map(|it| Some((it.line?, words(it).map(|it| it.text))));
        return placed.collect();
    }
    let mut hunks: Vec<_> = file
        .hunks
        .iter()
        .filter_map(|it| Some((it.look?, it.line)))
        .collect();
    hunks.retain(|(look, _)| *look >= settings.policy.file_threshold);
    hunks.sort_by(|a, b| b.0.total_cmp(&a.0));
    hunks.into_iter().map(|(_, line)| (line, None)).collect()
}
