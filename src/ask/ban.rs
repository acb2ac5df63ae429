//! A repository's ban on sending. The agent can edit the file that states it, so a ban is
//! journalled when it is seen, and stands in every worktree until a person lifts it.

use std::collections::BTreeSet;
use std::iter;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::{Caller, record};
use crate::events::ban::Ban;
use crate::events::{Batch, Event, Mode};
use crate::git::{self, Oid, Repo};
use crate::projections::State;
use crate::projections::ban::Status;
use crate::rules::{CONFIG_PATH, config};
use crate::settings::Settings;
use crate::store::{Store, spool};
use crate::{platform, tracking};

const HOOK_PATIENCE: Duration = Duration::from_millis(200);

/// When a config is looked at, which tells who may have changed it.
#[derive(Clone, Copy, PartialEq)]
pub enum Moment {
    BetweenTurns,
    AgentAtWork,
    TurnEnd,
    /// A command, which anyone may have run.
    Unknown,
}

/// Journals what the configs around `dir` say. With no ban about, this only reads a few files.
pub fn look(settings: &Settings, dir: &Path, moment: Moment) {
    let (caller, known) = (Caller::Hook, None);
    let watch = Watch {
        settings,
        caller,
        known,
    };
    for root in repositories(dir) {
        watch.look(&watch.worktrees(&root), moment);
    }
}

/// Lifts the ban on the repository at `root`, for a person. Returns whether one was on record.
pub fn lift(settings: &Settings, root: &Path) -> Result<bool> {
    let (caller, known) = (Caller::Command, None);
    let watch = Watch {
        settings,
        caller,
        known,
    };
    let worktrees = watch.worktrees(root);
    if let Some((store, file)) = watch.look(&worktrees, Moment::Unknown) {
        let path = store.root.join(file);
        bail!(
            "{} still has `judge: local`, or cannot be read; mend that first",
            path.display()
        );
    }
    let stood = watch.ban_on(root, Some(&[]))?.is_some();
    for (store, state) in watch.states(&worktrees)? {
        if state.ban.status == Status::Standing {
            watch.note(&store, Ban::Lifted)?;
        }
    }
    Ok(stood)
}

/// The roots of the repositories that hold `dir`, innermost first.
pub(super) fn repositories(dir: &Path) -> impl Iterator<Item = PathBuf> {
    iter::successors(git::discover(dir), |root| git::discover(root.parent()?))
}

pub(super) struct Watch<'a> {
    pub settings: &'a Settings,
    pub caller: Caller,
    pub known: Option<&'a State>,
}

impl Watch<'_> {
    /// Why the repository at `root` sends nothing, if so. With `trees`, its snapshots are read too.
    pub fn ban_on(&self, root: &Path, trees: Option<&[&Oid]>) -> Result<Option<String>> {
        let worktrees = self.worktrees(root);
        let moment = match self.caller {
            Caller::Hook | Caller::Mcp => Moment::AgentAtWork,
            Caller::Judge | Caller::Command => Moment::Unknown,
        };
        let name = |store: &Store, file: &str| match store.root == root {
            true => file.to_owned(),
            false => store.root.join(file).display().to_string(),
        };
        let stated = self.look(&worktrees, moment);
        let mut states = match stated {
            Some((store, file)) if store.root == root => return Ok(Some(explain(file, true))),
            _ => self.states(&worktrees)?,
        };
        let mut revision = None;
        let own = states.iter_mut().find(|(store, _)| store.root == root);
        if let (Some((store, state)), Some(trees)) = (own, trees) {
            revision = self.read_snapshots(store, state, trees)?;
        }
        let standing = states
            .iter()
            .find(|(_, it)| it.ban.status == Status::Standing);
        Ok(match (stated, standing) {
            (Some((store, file)), _) => Some(explain(&name(store, file), true)),
            (None, Some((store, state))) => {
                let file = state.ban.file.as_deref().unwrap_or(CONFIG_PATH);
                Some(explain(&name(store, file), false))
            }
            (None, None) => revision.map(|file| {
                format!(
                    "{file} keeps this repository on this machine in the revision compared with"
                )
            }),
        })
    }

    fn worktrees(&self, root: &Path) -> Vec<Store> {
        let store = |root: &PathBuf| Store::new(&self.settings.data_dir, root);
        git::worktrees(root).iter().map(store).collect()
    }

    /// Journals what the configs on disk say, and returns one that states a ban.
    fn look<'s>(
        &self,
        worktrees: &'s [Store],
        moment: Moment,
    ) -> Option<(&'s Store, &'static str)> {
        let mut stated = None;
        for store in worktrees {
            let file = config::find_in_dir(&store.root, config::demands_local);
            let noted = match file {
                Some(file) => self.saw(store, file, moment != Moment::AgentAtWork),
                None if moment == Moment::Unknown || !marker(store).exists() => Ok(()),
                None => self.missed(store, worktrees, moment),
            };
            if let Err(error) = noted {
                tracing::error!(
                    "cannot record the ban in {}: {error:#}",
                    store.root.display()
                );
            }
            stated = stated.or(file.map(|file| (store, file)));
        }
        stated
    }

    fn saw(&self, store: &Store, file: &str, between_turns: bool) -> Result<()> {
        let known = self.state(store).unwrap_or_default().ban;
        let stands = known.status == Status::Standing && marker(store).exists();
        if !stands || (between_turns && !known.is_untouched) {
            let file = file.to_owned();
            self.note(
                store,
                Ban::Seen {
                    file,
                    between_turns,
                },
            )?;
        }
        let main = &self.worktrees(&store.root)[0];
        if !stands && main.root != store.root {
            let root = store.root.to_string_lossy().into_owned();
            self.note(main, Ban::SeenInWorktree { root })?;
        }
        Ok(())
    }

    /// The config no longer states a ban that it did.
    fn missed(&self, store: &Store, worktrees: &[Store], moment: Moment) -> Result<()> {
        if self.state(store).is_ok_and(|state| !state.ban.is_untouched) {
            return Ok(());
        }
        let is_idle = |(other, state): &(Store, State)| {
            let mut sessions = state.turns.sessions.values();
            !sessions.any(|it| it.open) && (other.root != store.root || state.ban.is_untouched)
        };
        let by_person = moment == Moment::BetweenTurns
            && self
                .states(worktrees)
                .is_ok_and(|all| all.iter().all(is_idle));
        self.note(store, if by_person { Ban::Lifted } else { Ban::Missing })
    }

    /// Journals a ban that only the baseline or a turn's starting tree states, and a verdict that
    /// shows its removal. One in `others` holds for this request alone, and is returned.
    fn read_snapshots(
        &self,
        store: &Store,
        state: &mut State,
        others: &[&Oid],
    ) -> Result<Option<&'static str>> {
        let scratch;
        let repo = if store.exists() {
            store.repo()?
        } else {
            scratch = tempfile::tempdir().context("cannot create a temporary directory")?;
            Repo::open(&store.root, &scratch.path().join("objects"))?
        };
        let stating = |tree: &Oid| config::find_in_tree(&repo, tree, config::demands_local);
        let first = |trees: BTreeSet<&Oid>| -> Result<Option<&'static str>> {
            let found = trees.into_iter().filter(|tree| repo.has(tree)).map(stating);
            Ok(found.collect::<Result<Vec<_>>>()?.concat().first().copied())
        };
        let position = state.position.clone().filter(|it| repo.has(&it.baseline));
        let baseline = match &position {
            Some(position) => position.baseline.clone(),
            None => tracking::tree_of(&repo, &git::read_head(&store.root)?)?,
        };
        let moved_at = state.baseline.as_ref().map(|baseline| baseline.at);
        let sessions = state.turns.sessions.values();
        let sessions = sessions.filter(|it| it.open || Some(it.last_seen) >= moved_at);
        let began = sessions.flat_map(|session| &session.began);
        let began = began.chain(state.spans.iter().map(|(_, span)| &span.began));
        let own = first(began.chain([&baseline]).collect())?;
        let other = first(others.iter().copied().collect())?;

        match (state.ban.status, own) {
            (Status::Lifted, _) => {
                if own.or(other).is_none() {
                    self.note(store, Ban::Gone)?;
                }
                return Ok(None);
            }
            (Status::NeverSeen | Status::Gone, Some(file)) => {
                (state.ban.status, state.ban.file) = (Status::Standing, Some(file.into()));
                self.saw(store, file, false)?;
            }
            _ => {}
        }
        if let (Some(position), Some(_), Caller::Judge) = (position, own, self.caller) {
            let (tree, files) = (position.seen.tree, stating(&baseline)?);
            let is_known = state.ban.removals.iter().any(|(known, _)| *known == tree);
            if !is_known && !files.is_empty() && stating(&tree)?.is_empty() {
                let files = files.into_iter().map(String::from).collect();
                self.note(store, Ban::RemovalShown { tree, files })?;
            }
        }
        Ok(other)
    }

    /// Those of `worktrees`, and of removed ones that they know to have had a ban.
    fn states(&self, worktrees: &[Store]) -> Result<Vec<(Store, State)>> {
        let (mut states, mut waiting) = (Vec::<(Store, State)>::new(), worktrees.to_vec());
        while let Some(store) = waiting.pop() {
            if states.iter().all(|(known, _)| known.root != store.root) {
                let state = self.state(&store)?;
                let others = state.ban.worktrees.iter();
                waiting.extend(others.map(|it| Store::new(&store.data.0, Path::new(it))));
                states.push((store, state));
            }
        }
        Ok(states)
    }

    fn state(&self, store: &Store) -> Result<State> {
        // First, so that a ban cannot slip from the spool into the journal between the two reads.
        let waiting = spool::waiting(&store.dir.spool());
        let spooled: Vec<Batch> = waiting.iter().flat_map(|it| spool::read(it)).collect();
        let mut state = match self.known {
            Some(known) if store.root == Path::new(&known.root) => known.clone(),
            _ if !store.exists() => State::default(),
            _ if self.caller == Caller::Hook => {
                store
                    .read_within(HOOK_PATIENCE)?
                    .context("the journal is busy")?
                    .state
            }
            _ => {
                // Reading the state would set a damaged journal aside, which `doctor` must not.
                if self.caller == Caller::Command && store.dir.journal().exists() {
                    store.dir.open_journal()?;
                }
                store.state()?
            }
        };
        for event in spooled.iter().flat_map(|batch| &batch.events) {
            if !matches!(event, Event::Ban(Ban::Lifted)) {
                state.ban.apply(event);
            }
        }
        if state.ban.status == Status::NeverSeen && marker(store).exists() {
            state.ban.status = Status::Standing;
        }
        Ok(state)
    }

    fn note(&self, store: &Store, ban: Ban) -> Result<()> {
        let may_be_off = self.settings.may_be_off && !store.exists();
        if may_be_off || self.settings.mode(&store.root) == Mode::Off {
            return Ok(());
        }
        let is_over = matches!(ban, Ban::Lifted | Ban::Gone);
        if matches!(ban, Ban::Seen { .. }) {
            store.create_dir()?;
            platform::write_private(&marker(store), b"")?;
        }
        record::append(store, self.caller, &Batch::of(ban))?;
        if is_over {
            platform::remove_if_present(&marker(store))?;
        }
        Ok(())
    }
}

/// Keeps a ban standing when its journal is lost, and spares other repositories' hooks a read.
fn marker(store: &Store) -> PathBuf {
    store.dir.0.join("ban")
}

fn explain(file: &str, is_stated: bool) -> String {
    let remedy = match is_stated {
        true => "you remove `judge: local` and run `jev-lens allow-sending`",
        false => "you run `jev-lens allow-sending`, although `judge: local` is gone",
    };
    format!("{file} keeps this repository on this machine until {remedy}")
}
