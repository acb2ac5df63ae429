//! Runs that publish nothing: a comparison with a revision, and a dry run.

use anyhow::{Context as _, Result};
use serde::Serialize;
use serde_json::Value;

use super::examine::{Examined, Subject, examine};
use super::{Context, Options, pending};
use crate::ask::Progress;
use crate::events::{Compared, Event, Time, Trigger, TurnSpan};
use crate::git::{self, Oid, Repo};
use crate::projections::{self, Fold, State, Verdict};
use crate::settings::Settings;
use crate::store::Store;
use crate::text;
use crate::tracking::{self, Authorship};

/// A revision to compare the working tree with.
#[derive(Clone, Copy)]
pub struct Base<'a> {
    pub revision: &'a str,
    /// Whether the revision itself is meant, rather than where `HEAD` left it.
    pub is_exact: bool,
    pub task: Option<&'a str>,
}

struct Trees {
    base: Oid,
    head: Oid,
    work: Oid,
}

impl Trees {
    fn of(store: &Store, repo: &Repo, base: Base<'_>) -> Result<Self> {
        let commit = repo.resolve(base.revision).ok().with_context(|| {
            let revision = text::one_line(base.revision);
            format!("`{revision}` is not a commit here; give --base a branch, a tag or a commit, such as HEAD~1")
        })?;
        let head = git::read_head(&store.root)?;
        let commit = match head.commit.as_ref().filter(|_| !base.is_exact) {
            Some(own) => repo.merge_base(&commit, own)?.with_context(|| {
                let revision = text::one_line(base.revision);
                format!("`{revision}` and HEAD share no history here; a shallow clone needs `git fetch --unshallow`, or add --exact to compare with it as it is")
            })?,
            None => commit,
        };
        Ok(Self {
            base: repo.commit(&commit)?.tree,
            head: tracking::tree_of(repo, &head)?,
            work: repo.snapshot(&store.data.0)?,
        })
    }

    fn subject<'a>(&'a self, repo: &'a Repo, base: Base<'a>) -> Subject<'a> {
        let span = TurnSpan {
            prompts: Vec::new(),
            began: self.base.clone(),
            before: self.base.clone(),
            after: self.work.clone(),
        };
        Subject {
            baseline: &self.base,
            tree: &self.work,
            authorship: Authorship::all_agent(repo),
            spans: vec![span],
            task: base.task,
            trigger: Trigger::Manual,
            may_skip: false,
            explain: None,
            is_ours: true,
        }
    }
}

/// Judges the working tree against `base`, leaving the baseline and `verdict.json` alone.
pub fn judge_against(
    store: &Store,
    settings: &Settings,
    base: Base<'_>,
    progress: Progress<'_>,
) -> Result<Option<Verdict>> {
    let repo = store.repo()?;
    let trees = Trees::of(store, &repo, base)?;
    let (context, mut asker) = Context::open(
        store,
        settings,
        &repo,
        &trees.head,
        (&trees.base, &[]),
        progress,
    )?;
    let Examined::Judged(run, mut batch, _) = examine(
        &context,
        &mut asker,
        &State::default(),
        trees.subject(&repo, base),
    )?
    else {
        return Ok(None);
    };
    asker.write_last_request()?;
    let mut compared = Compared {
        run: *run,
        rules: Vec::new(),
    };
    for event in std::mem::take(&mut batch.events) {
        if let Event::RulesJudged(rules) = event {
            compared.rules.push(rules);
        }
    }
    let fold = Fold::of_comparison(&compared, &store.root.to_string_lossy(), Time::now());
    let verdict = projections::verdict(&fold.state, &fold.last, &|text| {
        batch.texts.get(&text.hash).cloned()
    });
    compared.run.outcome = verdict.as_ref().map(Verdict::outcome).unwrap_or_default();
    batch.push(Box::new(compared));
    store.append(&batch)?;
    Ok(verdict)
}

/// What a judge would send.
#[derive(Serialize)]
pub struct DryRun {
    /// Why a real run would send nothing, if it would not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub withheld: Option<String>,
    pub requests: Vec<Value>,
    pub estimated_input_tokens: u64,
    pub estimated_cost_usd: f64,
    #[serde(skip)]
    pub cost: String,
}

pub fn dry_run(
    store: &Store,
    settings: &Settings,
    base: Option<Base<'_>>,
    options: &Options,
) -> Result<DryRun> {
    let repo = store.repo()?;
    let (trees, state);
    let (subject, head_tree) = match base {
        Some(base) => {
            (trees, state) = (Trees::of(store, &repo, base)?, State::default());
            (trees.subject(&repo, base), &trees.head)
        }
        None => {
            tracking::observe(store, &repo)?;
            state = pending::caught_up(store, &repo)?;
            let position = state.position.as_ref().context("tracking has not begun")?;
            (
                pending::subject(&repo, &state, options)?,
                &position.head_tree,
            )
        }
    };
    let (context, asker) = Context::open(
        store,
        settings,
        &repo,
        head_tree,
        (subject.baseline, &state.spans),
        &|_, _, _| {},
    )?;
    let withheld = asker.unavailable().map(str::to_owned);
    let mut asker = asker.without_sending();
    let context = context.for_asker(&asker);
    examine(&context, &mut asker, &state, subject)?;
    Ok(DryRun {
        withheld,
        requests: asker
            .exchanges
            .iter()
            .map(|exchange| exchange["request"].clone())
            .collect(),
        estimated_input_tokens: asker.usage.input_tokens,
        estimated_cost_usd: asker.usage.cost_usd,
        cost: asker.usage.cost_in_words(),
    })
}
