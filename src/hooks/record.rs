//! Turns what a host reports into events.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;

use super::input::{Action, Exit, Reply, ToolOutcome, ToolUse, TurnEnd};
use super::snapshot::{SNAPSHOT_DEADLINE, snapshot};
use super::{
    Hook, background, calls, checkouts, checks, delivery, prompt, prompter, sharing, subagents,
};
use crate::events::{
    Batch, Ending, Mode, Note, Origin, RemoteAct, SessionStart, Stop, TaskAdded, Time, ToolCall,
};
use crate::judge::worker;
use crate::privacy::Redacted;
use crate::projections::State;
use crate::repo_path::RepoPath;
use crate::store::{OpenTurn, Rest, Store};
use crate::{git, ledger, platform, text, tracking};

const MAX_FILES_A_CALL: usize = 100;
const MESSAGE_CHARS: usize = 6000;
const SAID: &str = "said";

pub fn session_start(hook: &Hook<'_>, mid_work: bool) -> Result<Reply> {
    hook.dir.create()?;
    if !mid_work && hook.dir.open_turn().is_none() {
        hook.dir.begin_rest(&Rest {
            since: Time::now(),
            is_quiet: true,
        })?;
    }
    if let Some(store) = &hook.store {
        hook.dir.add_repo(&store.root)?;
        let mut batch = Batch::default();
        if let Some(state) = hook.state(store)?.filter(|state| state.position.is_none()) {
            let undisturbed = !mid_work && state.notes.is_empty();
            batch = snapshot(
                store,
                state,
                undisturbed,
                Instant::now() + SNAPSHOT_DEADLINE,
            );
        }
        batch.push(SessionStart {
            session: hook.session.clone(),
            mode: hook.mode,
        });
        hook.record(store, &batch)?;
    }
    Ok(if hook.mode == Mode::Active {
        Reply::Watch(hook.dir.notice())
    } else {
        Reply::Nothing
    })
}

pub fn prompt(hook: &Hook<'_>, raw: &str) -> Result<Reply> {
    let (origin, text) = prompt::classify(raw);
    let turn = OpenTurn {
        session: hook.session.clone(),
        origin,
        text,
        began: Time::now(),
        asks_to_land: prompt::asks_to_land(raw) && prompter::is_a_person(hook),
        cwd: hook.cwd.clone().into(),
    };
    log(hook.dir.note_work());
    log(checkouts::at_prompt(hook, &turn));
    if origin != Origin::Machine {
        log(subagents::forget_all(hook));
    }
    let deadline = Instant::now() + SNAPSHOT_DEADLINE;
    hook.in_each_repo(|store| {
        let mut batch = hook
            .state(store)?
            .map(|state| snapshot(store, state, false, deadline))
            .unwrap_or_default();
        sharing::push_prompt(hook, store, &mut batch, &turn);
        hook.record(store, &batch)
    });
    hook.dir.set_open_turn(Some(&turn))?;
    delivery::with_prompt(hook)
}

/// A session that is known from elsewhere must not take this turn for its last one.
pub fn prompt_where_off(hook: &Hook<'_>) -> Result<Reply> {
    if hook.dir.exists() {
        hook.dir.note_work()?;
        hook.dir.set_open_turn(Some(&OpenTurn {
            session: hook.session.clone(),
            origin: Origin::Command,
            text: None,
            began: Time::now(),
            asks_to_land: false,
            cwd: hook.cwd.clone().into(),
        }))?;
    }
    Ok(Reply::Nothing)
}

pub fn after_tool(hook: &Hook<'_>, tool: &ToolUse, outcome: &ToolOutcome) -> Result<Reply> {
    let edited = match &tool.action {
        Action::Edit { paths } if outcome.exit == Exit::Success => &paths[..],
        _ => &[],
    };
    log(hook.dir.note_work());
    if let Some(said) = &outcome.said {
        return add_to_task(hook, said);
    }
    let call = calls::Call::after(hook, tool, outcome);
    let reached = call.checkouts(hook).into_iter();
    let mut written: BTreeMap<PathBuf, Vec<RepoPath>> =
        reached.map(|it| (it, Vec::new())).collect();
    let mut checked = checks::after_tool(hook, &call.cwd, tool, outcome);
    let mut shell_writes = std::mem::take(&mut checked.written);
    for root in checked.events.keys() {
        written.entry(root.clone()).or_default();
    }
    let home = hook.store.as_ref().map(|store| &store.root);
    for root in written.keys().filter(|root| Some(*root) != home) {
        shell_writes.extend(call.files_written(hook, root));
    }
    for (root, path) in edited
        .iter()
        .chain(&outcome.wrote)
        .chain(&shell_writes)
        .take(MAX_FILES_A_CALL)
        .filter_map(|path| locate(&hook.cwd.join(path)))
    {
        written.entry(root).or_default().push(path);
    }
    let remote = call.remote();
    // A pull request may hold the work of any checkout, wherever it is merged from.
    for root in remote.map(|_| hook.dir.repos()).unwrap_or_default() {
        if checkouts::is_in_turn(hook, &root) && root.join(".git").exists() {
            written.entry(root).or_default();
        }
    }
    // A command that only reads enters nothing, but is a sign of life.
    let is_entered =
        |root: &&PathBuf| checkouts::is_in_turn(hook, root) || hook.dir.task().is_none();
    if let Some(root) = home.filter(is_entered) {
        written.entry(root.clone()).or_default();
    }
    for (root, files) in written {
        let Some(store) = hook.store_at(&root) else {
            continue;
        };
        log(checkouts::enter_late(hook, &store));
        if !files.is_empty() {
            log(checkouts::follow(hook, &root));
        }
        let mut batch = Batch::of(ToolCall {
            is_opaque: checked.is_opaque,
            ..tool_call(hook, &tool.name, files, remote)
        });
        batch.extend(checked.events.remove(&root).unwrap_or_default());
        log(hook.record(&store, &batch));
    }
    Ok(Reply::Nothing)
}

fn add_to_task(hook: &Hook<'_>, said: &str) -> Result<Reply> {
    let (text, mut turn) = (prompt::redacted(said), hook.dir.open_turn());
    let sources = turn
        .as_ref()
        .map(|turn| sharing::Sources::of_prompt(hook, turn));
    hook.in_each_repo(|store| {
        if !sources
            .as_ref()
            .map_or(is_home(hook, store), |it| it.allow(&store.root))
        {
            return Ok(());
        }
        let mut batch = Batch::default();
        let (session_id, text) = (hook.session.id.clone(), batch.text(text.clone()));
        batch.push(TaskAdded { session_id, text });
        hook.record(store, &batch)
    });
    // For a checkout that the turn enters later.
    if let Some(turn) = &mut turn {
        let task = hook.dir.task().and_then(|task| task.text);
        (turn.origin, turn.text) = (
            Origin::Typed,
            Some(Redacted::join(task.iter().chain([&text]), "\n\n")),
        );
        hook.dir.set_open_turn(Some(turn))?;
    }
    Ok(Reply::Nothing)
}

/// Brings the turn into each checkout that the tool is about to work in, unless the gate refuses.
pub fn before_tool(hook: &Hook<'_>, tool: &ToolUse) -> Result<Reply> {
    log(hook.dir.note_work());
    let call = calls::Call::before(hook, tool);
    let deadline = Instant::now() + SNAPSHOT_DEADLINE;
    let stores = call
        .checkouts(hook)
        .into_iter()
        .filter_map(|it| hook.store_at(&it));
    let (home, others): (Vec<Store>, _) = stores.partition(|store| is_home(hook, store));
    // First, since the gate reads the turn's prompt there.
    for store in home {
        log(checkouts::enter(hook, &store, deadline));
    }
    let reply = checks::before_tool(hook, tool);
    if !matches!(reply, Ok(Reply::Deny(_))) {
        let deadline = Instant::now() + SNAPSHOT_DEADLINE;
        for store in others {
            log(checkouts::enter(hook, &store, deadline));
        }
        log(call.note_start(hook));
    }
    reply
}

pub fn turn_end(hook: &Hook<'_>, end: &TurnEnd) -> Result<Reply> {
    if hook.mode == Mode::Off && !hook.dir.exists() {
        return Ok(Reply::Nothing);
    }
    if !end.background_tasks {
        checks::settle_background(hook);
    }
    let (checked, reply) = checks::at_stop(hook, end).unwrap_or_else(|error| {
        tracing::error!("the stop check failed: {error:#}");
        (Batch::default(), Reply::Nothing)
    });
    let left = background::Left::at(hook, end, matches!(reply, Reply::Block(_)));
    let rest = Rest {
        since: Time::now(),
        is_quiet: !left.continues || left.leaves_git_alone,
    };
    let aftermath = left.aftermath(hook, rest.since);
    log(hook.dir.begin_rest(&rest));
    log(checkouts::before_stop(hook, end));
    let message = end.message.as_deref().map(kept_of_message);
    let claims = Vec::from_iter(
        message
            .as_deref()
            .map(ledger::claims::plainly_passing)
            .unwrap_or_default(),
    );
    let sources = sharing::Sources::of_message(hook);
    let stop_in = |store: &Store| Stop {
        session: hook.session.clone(),
        mode: hook.settings.mode(&store.root),
        ending: end.ending,
        continues: left.continues,
        leaves_git_alone: left.leaves_git_alone,
        unprompted: left.unprompted,
        claims: claims.clone(),
        settle_ms: hook.settings.settle.as_millis() as u64,
        head: git::read_head(&store.root).ok(),
        message: None,
    };
    hook.in_each_repo(|store| {
        if end.ending == Ending::SessionEnded && !turn_is_open(hook, store)? {
            return Ok(());
        }
        let mut batch = Batch::default();
        if left.remote.is_some() {
            let shell = hook.host.shell_tools.first().unwrap_or(&"shell");
            batch.push(tool_call(hook, shell, Vec::new(), left.remote));
        }
        if is_home(hook, store) {
            batch.extend(checked.clone());
        }
        let message = message.clone().filter(|_| sources.allow(&store.root));
        let message = message.map(|message| batch.text(message));
        batch.push(Stop {
            message,
            ..stop_in(store)
        });
        hook.append(store, &batch)?;
        worker::spawn_watching(store, aftermath.as_ref())
    });
    for store in checkouts::removed(hook) {
        let stop = Stop {
            continues: false,
            leaves_git_alone: false,
            ..stop_in(&store)
        };
        // There is nothing left to judge, so no worker is started.
        if turn_is_open(hook, &store).unwrap_or(true) {
            log(hook.append(&store, &Batch::of(stop)).map(drop));
        }
        log(hook.dir.remove_repo(&store.root));
    }
    match end.ending {
        Ending::SessionEnded => hook.dir.remove()?,
        _ if !left.continues => {
            log(checkouts::leave(hook));
            hook.dir.set_open_turn(None)?;
        }
        _ => {}
    }
    Ok(reply)
}

fn kept_of_message(message: &str) -> Redacted {
    Redacted::new(text::tail(message, 16 * MESSAGE_CHARS)).tail(MESSAGE_CHARS)
}

/// Keeps the agent's message for the end of its turn, if that is still to come.
pub fn said(hook: &Hook<'_>, message: &str) -> Result<Reply> {
    if hook.dir.open_turn().is_some() && hook.store.is_some() {
        hook.dir.set(SAID, Some(&kept_of_message(message)))?;
    }
    Ok(Reply::Nothing)
}

/// What [`said`] has kept, once.
pub fn take_said(hook: &Hook<'_>) -> Option<String> {
    let said = hook.dir.get::<Redacted>(SAID)?;
    log(hook.dir.set::<Redacted>(SAID, None));
    Some(said.into())
}

fn tool_call(
    hook: &Hook<'_>,
    tool: &str,
    files: Vec<RepoPath>,
    remote: Option<RemoteAct>,
) -> ToolCall {
    ToolCall {
        session_id: hook.session.id.clone(),
        tool: text::shorten(tool, 200).into(),
        files,
        remote,
        is_opaque: false,
    }
}

fn is_home(hook: &Hook<'_>, store: &Store) -> bool {
    let home = hook.store.as_ref();
    home.is_some_and(|home| home.root == store.root)
}

/// For a fault that must not keep the rest from being recorded, or the gate from holding.
pub(super) fn log(result: Result<(), impl Into<anyhow::Error>>) {
    if let Err(error) = result {
        tracing::error!("hook: {:#}", error.into());
    }
}

fn turn_is_open(hook: &Hook<'_>, store: &Store) -> Result<bool> {
    let is_open = |state: State| {
        state
            .turns
            .sessions
            .get(&hook.session.id)
            .is_some_and(|known| known.open)
    };
    Ok(store.exists() && hook.state(store)?.is_none_or(is_open))
}

pub(super) fn start_from_head(
    store: &Store,
    repo: &git::Repo,
    state: &State,
    turn: Option<&OpenTurn>,
) -> Result<Batch> {
    let mut start = tracking::start_from_head(store, repo, state, turn.map(|turn| turn.began))?;
    if state.notes.is_empty() {
        let text = "No session start was seen in this repository, so changes count from HEAD.";
        start.push(Note {
            text: text.into(),
            forbids_green: false,
            last_baseline: None,
        });
    }
    Ok(start)
}

/// The repository that holds the file at `path`, and the file's place in it.
pub(super) fn locate(path: &Path) -> Option<(PathBuf, RepoPath)> {
    let real = path
        .canonicalize()
        .unwrap_or_else(|_| platform::real_location(path));
    let root = git::discover(real.ancestors().skip(1).find(|dir| dir.is_dir())?)?;
    let inside = RepoPath::new(platform::path_bytes(real.strip_prefix(&root).ok()?));
    Some((root, inside))
}
