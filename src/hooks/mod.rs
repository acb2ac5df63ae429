//! One payload in, events and at most one reply out.
//!
//! A hook never fails: whatever goes wrong is logged, and the host sees success and silence.

mod agent_shell;
mod background;
mod bridge;
mod calls;
mod checkouts;
mod checks;
mod claude_code;
mod codex;
mod commands;
mod copilot;
mod cursor;
mod delivery;
mod gemini;
pub mod input;
mod landing;
mod long_output;
mod opencode;
pub mod payload;
mod pi;
mod prompt;
mod prompter;
mod record;
mod repeats;
mod sharing;
mod snapshot;
mod subagents;
mod transcript;
mod unknown;
mod unrecorded;
mod warnings;
mod wire;
mod wrapped;

use std::cell::OnceCell;
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

pub use self::agent_shell::require_person;
use self::input::{Happening, Reply};
use self::repeats::Installation;
use self::unrecorded::Unrecorded;
use self::wire::Wire;
pub use self::wrapped::WrappedTurn;
use crate::events::{Batch, Ending, Event, JournalError, Mode, Session};
use crate::hosts::Host;
use crate::judge::worker;
use crate::platform::processes::Process;
use crate::projections::State;
use crate::settings::Settings;
use crate::store::{DataDir, SessionDir, Store, diagnostics, notices, spool};
use crate::{git, platform, text, tracking};

/// How long a host may take to write its payload.
const PAYLOAD_PATIENCE: Duration = Duration::from_secs(2);

/// How long a hook waits for the journal before it spools its events instead.
const JOURNAL_PATIENCE: Duration = Duration::from_millis(500);

/// What the command line says of the installation that a host is calling.
pub struct Caller {
    /// Without one, the payload tells.
    pub host: Option<Host>,
    pub is_for_project: bool,
}

impl Caller {
    /// Claude Code's plugin names no host, since several load it.
    pub const PLUGIN: Self = Self {
        host: None,
        is_for_project: false,
    };

    fn installation(&self) -> Installation {
        match self.host {
            _ if self.is_for_project => Installation::Project,
            Some(_) => Installation::User,
            None => Installation::Plugin,
        }
    }
}

/// Handles the payload on standard input. `caller` is an error if the arguments were wrong.
pub fn run(caller: Result<Caller>) {
    diagnostics::log_panics();
    let _ = panic::catch_unwind(AssertUnwindSafe(|| {
        let settings = Settings::load();
        diagnostics::start(&settings.data_dir);
        if let Err(error) = caller.and_then(|caller| respond(&settings, &caller)) {
            tracing::error!("hook: {error:#}");
        }
    }));
}

fn respond(settings: &Settings, caller: &Caller) -> Result<()> {
    let payload = payload::read(PAYLOAD_PATIENCE);
    if settings.is_off() || platform::env_var("JEV_HOOKS_DISABLE").is_some_and(|value| value == "1")
    {
        return Ok(());
    }
    let payload = payload?;
    let named = caller.host.map(|host| host.or_its_guest(&payload));
    let wire = Wire::of(named.unwrap_or_else(|| Host::of(&payload)));
    let Some(input) = (wire.parse)(&payload)? else {
        return Ok(());
    };
    let hook = Hook::new(settings, wire.host, input.session, input.cwd);
    if is_nothing_new(&hook, caller, &input.happening) {
        return Ok(());
    }
    inherit_route(&hook);
    // Every host shows a line at a prompt of the person's.
    let is_prompt = matches!(&input.happening, Happening::Prompt { text } if !text.is_empty());
    let is_stop =
        matches!(&input.happening, Happening::TurnEnd(end) if end.ending == Ending::Finished);
    let is_work = matches!(
        input.happening,
        Happening::Prompt { .. } | Happening::AfterTool(..) | Happening::TurnEnd(_)
    );
    let handled = handle(&hook, input.happening);
    let reply = handled.unwrap_or_else(|error| {
        tracing::error!("hook: {error:#}");
        hook.unrecorded.all_failed(&error);
        Reply::Nothing
    });
    if hook.mode != Mode::Off {
        for end in input.ended {
            checks::ended_in_background(&hook, end);
        }
        if let Some(subagent) = &input.subagent {
            record::log(subagents::note(&hook, subagent));
        }
    }
    let unrecorded = is_work
        .then(|| hook.unrecorded.flag(&hook.session.id))
        .flatten();
    // A line that comes with text for the agent may be passed on with it.
    let may_tell = hook.mode != Mode::Off && reply == Reply::Nothing;
    let may_warn = is_prompt && may_tell;
    let mut output = match reply {
        Reply::Watch(_) if !hook.host.shows_notices => None,
        reply => (wire.render)(&payload, reply),
    };
    // Where nothing shows while the host is idle, a verdict's line comes with the next prompt.
    if is_prompt
        && !hook.host.shows_notices
        && wire.person_key.is_some()
        && let Some(notice) = take_notice(settings, &hook.session.id)
    {
        wire.tell(&mut output, &format!("{notice} (last turn)"));
    }
    if may_warn {
        for line in warnings::broken_settings(&hook)
            .into_iter()
            .chain(warnings::unusable_journal(&hook))
        {
            wire.tell(&mut output, &line);
        }
    }
    let is_explained = hook.journal_fault.get().is_some();
    if let Some(why) = unrecorded.filter(|_| may_tell && (is_prompt || is_stop) && !is_explained) {
        wire.tell(&mut output, &format!("jev-lens: {why}"));
    }
    output.map_or(Ok(()), |output| {
        writeln!(io::stdout(), "{}", (wire.print)(output)).context("cannot reply")
    })
}

/// A worker inherits our variables. Without the host's route to its model, it would send the code
/// for review to the host's vendor, though the person uses a provider of their own.
fn inherit_route(hook: &Hook<'_>) {
    let names = hook.host.route_variables;
    let host = hook.session.pid.filter(|_| !names.is_empty());
    if let Some(host) = host.and_then(Process::find) {
        for (name, value) in host.environment(names) {
            // SAFETY: the hook has started no thread yet.
            unsafe { std::env::set_var(name, value) };
        }
    }
}

/// Whether it is only our own block coming back, or what another installation has reported.
fn is_nothing_new(hook: &Hook<'_>, caller: &Caller, happening: &Happening) -> bool {
    let is_echo = matches!(happening, Happening::Prompt { text }
        if hook.host.echoes_blocks && checks::is_own_block(text));
    // Nothing is stored for a place that is off, or may be meant to be.
    let is_on = hook.mode != Mode::Off && (hook.store.is_some() || !hook.settings.may_be_off);
    is_echo || (is_on && repeats::is_repeat(hook, caller.installation(), happening))
}

fn handle(hook: &Hook<'_>, happening: Happening) -> Result<Reply> {
    let mode = hook.mode;
    if mode == Mode::Off && matches!(happening, Happening::Prompt { .. }) {
        return record::prompt_where_off(hook);
    }
    if mode == Mode::Off && !matches!(happening, Happening::TurnEnd(_) | Happening::Command { .. })
    {
        return Ok(Reply::Nothing);
    }
    if mode != Mode::Off && hook.host == Host::UNKNOWN {
        // The turn is recorded even so, or its work would pass for the person's.
        warnings::unknown_host(hook);
    }
    checks::watch_ban(hook, &happening);
    match happening {
        Happening::SessionStart { mid_work } => record::session_start(hook, mid_work),
        // The prompt would be kept for the session, though this place may be meant to be off.
        Happening::Prompt { .. } if hook.settings.may_be_off && hook.store.is_none() => {
            record::prompt(hook, "")
        }
        Happening::Prompt { text } => record::prompt(hook, &text),
        Happening::BeforeTool(tool) => record::before_tool(hook, &tool),
        Happening::AfterTool(tool, outcome) => record::after_tool(hook, &tool, &outcome),
        Happening::Delegated => Ok(Reply::Nothing),
        Happening::Said(message) => record::said(hook, &message),
        Happening::TurnEnd(mut end) => {
            end.message = end.message.or_else(|| record::take_said(hook));
            if end.ending != Ending::SessionEnded && subagents::any_works(hook) {
                (end.background_tasks, end.background_shells) = (true, None);
            }
            end.after_block |= !hook.host.can_block;
            record::turn_end(hook, &end)
        }
        Happening::Command { name, arguments } => {
            Ok(Reply::Answer(commands::answer(hook, &name, &arguments)))
        }
        Happening::NoticeWanted => {
            Ok(take_notice(hook.settings, &hook.session.id).map_or(Reply::Nothing, Reply::Tell))
        }
    }
}

/// The lines that wait for the person.
fn take_notice(settings: &Settings, session_id: &str) -> Option<String> {
    let is_active = |root: &Path| settings.mode(root) == Mode::Active;
    notices::take(&DataDir(settings.data_dir.clone()), session_id, is_active)
}

/// One call of the hook.
struct Hook<'a> {
    settings: &'a Settings,
    host: Host,
    mode: Mode,
    session: Session,
    /// A real path.
    cwd: PathBuf,
    /// For the repository of `cwd`, if there is one.
    store: Option<Store>,
    dir: SessionDir,
    /// Why a journal cannot be opened by this release.
    journal_fault: OnceCell<String>,
    unrecorded: Unrecorded,
}

impl<'a> Hook<'a> {
    fn new(settings: &'a Settings, host: Host, mut session: Session, cwd: PathBuf) -> Self {
        session.id = text::shorten(&session.id, 200).into_owned();
        session.name = session.name.map(|name| name.one_line().shorten(200));
        let cwd = cwd.canonicalize().unwrap_or(cwd);
        let (root, mode) = (git::discover(&cwd), settings.mode(&cwd));
        if root.is_none() && mode != Mode::Off {
            tracing::info!("no-repo: {} is not in a git repository", cwd.display());
        }
        let dir = SessionDir::new(&DataDir(settings.data_dir.clone()), &session.id);
        let mut hook = Self {
            settings,
            host,
            mode,
            session,
            cwd,
            store: None,
            dir,
            journal_fault: OnceCell::new(),
            unrecorded: Unrecorded::default(),
        };
        hook.store = root.and_then(|root| hook.store_at(&root));
        hook
    }

    /// While the settings may mean to turn `root` off, only a history that has begun goes on.
    fn store_at(&self, root: &Path) -> Option<Store> {
        if let Some(home) = self.store.as_ref().filter(|home| home.root == root) {
            return Some(home.clone());
        }
        let is_on = self.settings.mode(root) != Mode::Off;
        let store = is_on.then(|| Store::new(&self.settings.data_dir, root));
        store
            .filter(|store| !self.settings.may_be_off || store.exists())
            .inspect(|store| self.unrecorded.expect(store))
    }

    /// Does `work` in every checkout that the turn is in. One's fault spares the rest.
    fn in_each_repo(&self, work: impl Fn(&Store) -> Result<()>) {
        let home = self.store.as_ref().map(|store| &store.root);
        let others = self
            .dir
            .repos()
            .into_iter()
            .filter(|root| Some(root) != home && root.join(".git").exists())
            .filter(|root| checkouts::is_in_turn(self, root));
        for store in self
            .store
            .clone()
            .into_iter()
            .chain(others.filter_map(|root| self.store_at(&root)))
        {
            let done = work(&store).and_then(|()| Ok(self.dir.add_repo(&store.root)?));
            if let Err(error) = done {
                tracing::error!("hook in {}: {error:#}", store.root.display());
                self.unrecorded.failed(&store, &error);
            }
        }
    }

    /// The repository's state, or `None` while the journal cannot be had.
    fn state(&self, store: &Store) -> Result<Option<State>> {
        let read = || -> Result<Option<State>> {
            let state = store.read_within(JOURNAL_PATIENCE)?.map(|view| view.state);
            if state
                .as_ref()
                .is_none_or(|state| tracking::abandoned_turns(state).events.is_empty())
            {
                return Ok(state);
            }
            let Some(mut locked) = store.lock_within(JOURNAL_PATIENCE)? else {
                return Ok(None);
            };
            locked.append(&tracking::abandoned_turns(&locked.state))?;
            Ok(Some(locked.into_view().state))
        };
        read().or_else(|error| self.survivable(store, error).map(|()| None))
    }

    /// Appends `batch`, and starts a worker if there is work that has none.
    fn record(&self, store: &Store, batch: &Batch) -> Result<()> {
        let appended = self.append(store, batch);
        match appended.inspect_err(|error| self.unrecorded.failed(store, error))? {
            Some((_, true)) => worker::spawn(store),
            Some((state, false)) => worker::revive(store, &state),
            None => Ok(()),
        }
    }

    /// Appends `batch`, or else spools it. Returns the new state, and whether `verdict.json` lags.
    fn append(&self, store: &Store, batch: &Batch) -> Result<Option<(State, bool)>> {
        let has_stop = batch.events.iter().any(|it| matches!(it, Event::Stop(_)));
        if has_stop {
            store.dir.expect_worker();
        }
        let fault = match store.lock_within(JOURNAL_PATIENCE) {
            Ok(Some(mut locked)) => {
                let before = locked.state.seq;
                let appended = locked.append(batch);
                if locked.state.seq > before {
                    self.unrecorded.kept(store);
                    // Only a projection can have failed, and the next writer mends that.
                    appended.inspect_err(|error| self.unrecorded.delayed(store, error))?;
                    let lags = locked.owes_verdict();
                    return Ok(Some((locked.into_view().state, lags)));
                }
                appended.err()
            }
            busy_or_failed => busy_or_failed.err(),
        };
        if has_stop {
            store.withdraw_green();
        }
        if let Some(error) = fault {
            if !matches!(error.downcast_ref(), Some(JournalError::Damaged(_))) {
                self.unrecorded.delayed(store, &error);
            }
            self.survivable(store, error)?;
        }
        spool::write(&store.dir.spool(), batch).context("cannot spool the event")?;
        self.unrecorded.kept(store);
        Ok(None)
    }

    /// Logs `error`, unless it says that the directory belongs to a newer release and must be left alone.
    fn survivable(&self, store: &Store, error: anyhow::Error) -> Result<()> {
        if let Some(fault @ (JournalError::Newer { .. } | JournalError::Migration { .. })) =
            error.downcast_ref()
        {
            self.journal_fault.get_or_init(|| fault.to_string());
        }
        if matches!(error.downcast_ref(), Some(JournalError::Newer { .. })) {
            return Err(error);
        }
        store.recover_from(&error);
        tracing::error!("{error:#}");
        Ok(())
    }
}
