//! What an agent leaves running at a stop, and what besides a person may wake it.

use super::Hook;
use super::calls::{NOTE_PREFIX, Started};
use super::input::TurnEnd;
use super::record::log;
use crate::events::{Ending, RemoteAct, Session, Time};
use crate::hosts::Host;
use crate::judge::aftermath::{Aftermath, OtherHooks};
use crate::ledger::verification;
use crate::platform::processes::Process;
use crate::shell::arguments::{Args, words_of};
use crate::shell::{Script, Step, is_among};
use crate::{gate, platform};

/// The note that the session has prompts on a schedule, which arrive as if they were typed.
const SCHEDULED: &str = "scheduled";

/// A host runs a hook itself, or through a shell or two.
const MAX_HOOK_DEPTH: usize = 4;

/// A process that a command did not wait for has begun this soon after the command's end.
const DETACHING_MS: i64 = 1000;

/// Of one command. They are passed to the worker as an argument.
const MAX_PROCESSES: usize = 32;

const SERVERS: &str = "vite next nuxt nuxi astro remix ng expo webpack webpack-dev-server parcel \
                       rollup esbuild tailwindcss storybook serve http-server live-server \
                       browser-sync nodemon uvicorn gunicorn hypercorn daphne flask fastapi \
                       streamlit http.server jupyter puma air ngrok cloudflared redis-server \
                       postgres mongod caddy nginx tsc jest vitest";
const TASK_RUNNERS: &str = "npm pnpm yarn bun deno turbo nx make just task mise rails manage.py \
                            artisan mix hugo jekyll mkdocs mdbook zola trunk wrangler netlify \
                            vercel gradle gradlew mvn mvnw dotnet";
const SERVING_TASKS: &str = "dev develop start serve server runserver watch preview storybook boot";
const RUNTIMES: &str = "node bun tsx ts-node python python3 ruby php";
const SHELL_CHORES: &str = "export wait disown exit echo printf tee mkdir touch curl nc kill set \
                            break continue read";

/// What goes on after a stop.
pub struct Left {
    pub continues: bool,
    pub leaves_git_alone: bool,
    pub unprompted: bool,
    /// The most that the calls whose end was never reported may have done.
    pub remote: Option<RemoteAct>,
    /// If these are all that continues, no hook will tell of the end.
    commands: Vec<Process>,
}

impl Left {
    /// Call it once, before the session's rest begins.
    pub fn at(hook: &Hook<'_>, end: &TurnEnd, is_blocked: bool) -> Self {
        let (mut remote, mut running) = (None, Vec::new());
        for name in hook.dir.names(NOTE_PREFIX) {
            let mut call = hook.dir.get::<Started>(&name);
            remote = remote.max(call.as_mut().and_then(|call| call.remote.take()));
            let call = call.take_if(|call| is_running(hook, end, call));
            log(hook.dir.set(&name, call.as_ref()));
            running.extend(call);
        }
        let host_continues = end.background_tasks || is_blocked;
        let continues = host_continues || !running.is_empty();
        let shells = end.background_shells.as_ref();
        let is_harmless = |command: &String| leaves_git_alone(&Script::parse(command));
        let leaves_git_alone = continues
            && !is_blocked
            && (!end.background_tasks || shells.is_some_and(|it| it.iter().all(is_harmless)))
            && running.iter().all(|call| call.leaves_git_alone);

        let unprompted = !end.after_block
            && (!continues || leaves_git_alone)
            && hook.dir.rest().is_some_and(|rest| rest.is_quiet)
            && !end.scheduled_tasks
            && !has_schedule(hook)
            && (end.may_be_unprompted)();
        if end.ending == Ending::Finished {
            log(hook
                .dir
                .set(SCHEDULED, end.scheduled_tasks.then_some(&true)));
        }
        let commands: Option<Vec<_>> = running.into_iter().map(|call| call.processes).collect();
        Self {
            continues,
            leaves_git_alone,
            unprompted,
            remote,
            commands: commands
                .filter(|_| !host_continues)
                .unwrap_or_default()
                .concat(),
        }
    }

    /// What the worker is to watch, if anything.
    pub fn aftermath(&self, hook: &Hook<'_>, rest: Time) -> Option<Aftermath> {
        let other_hooks = other_hooks(hook);
        (other_hooks.is_some() || !self.commands.is_empty()).then(|| Aftermath {
            session: hook.session.clone(),
            rest,
            other_hooks,
            commands: self.commands.clone(),
        })
    }
}

/// Whether `script` is known not to run git, as a development server or a test run is.
pub fn leaves_git_alone(script: &Script) -> bool {
    let steps = script.every_step();
    script.opaque.is_none() && !steps.is_empty() && steps.into_iter().all(is_known_without_git)
}

pub fn has_schedule(hook: &Hook<'_>) -> bool {
    hook.dir.get::<bool>(SCHEDULED).is_some()
}

fn is_known_without_git(step: &Step) -> bool {
    let args = step.args();
    let mut words = step
        .words
        .iter()
        .flat_map(|word| word.text.split_whitespace());
    if words.any(|word| word.rsplit('/').next() == Some("git")) {
        return false;
    }
    let (program, args) = verification::tool(step.program(), Args(&args));
    let names = |name: &str, known| words_of(name).iter().any(|word| is_among(word, known));
    let (first, _) = args.subcommand("");
    let serves = match program {
        "cargo" | "go" | "dotnet" if is_among(first, "run watch") => true,
        "docker" | "docker-compose" | "podman" => args.has("up logs") && !args.has("run exec"),
        "kubectl" => first == "port-forward",
        _ if args
            .operands()
            .any(|it| names(it, "release publish deploy version commit push")) =>
        {
            false
        }
        _ if is_among(program, SERVERS) => true,
        _ if is_among(program, TASK_RUNNERS)
            && args.operands().any(|it| names(it, SERVING_TASKS)) =>
        {
            true
        }
        _ if is_among(step.program(), RUNTIMES) => {
            let file = if program == step.program() {
                first
            } else {
                program
            };
            args.has("-S") || names(file.rsplit('/').next().unwrap_or(file), "server serve app")
        }
        _ => false,
    };
    serves
        || gate::runs_a_reader(step)
        || is_among(program, SHELL_CHORES)
        || !verification::kinds(step).is_empty()
}

/// Whether anything of `call` is still running. Notes what, where that can be seen.
fn is_running(hook: &Hook<'_>, end: &TurnEnd, call: &mut Started) -> bool {
    if end.ending == Ending::SessionEnded {
        return false;
    }
    if let Some(processes) = &mut call.processes {
        processes.retain(Process::is_running);
        return !processes.is_empty();
    }
    // A call that was refused has no report either, and no process.
    let is_unreported = !hook.host.lists_background
        && call.returned.is_none()
        && call.id.as_ref().is_some_and(|id| !(end.has_ended)(id));
    if !is_unreported && !call.detaches {
        return false;
    }
    let host = host_pid(hook);
    if is_unreported && host.is_none() {
        return true;
    }
    let own: Vec<u32> = Process::lineage().map(|it| it.pid).collect();
    let last_start = call.returned.map_or(i64::MAX, |at| at.0 + DETACHING_MS);
    let is_detached = |process: &Process| {
        call.detaches && process.began_ms <= last_start && is_from_shell(hook, process)
    };
    let is_part = |process: &Process| match Some(process.parent) == host {
        true => is_unreported || (!hook.host.lists_background && is_detached(process)),
        false => is_detached(process),
    };
    let processes: Vec<Process> = Process::all()
        .filter(|it| it.may_have_begun_after(call.at.0) && !own.contains(&it.pid))
        .filter(|it| is_part(it) && !it.is_ours())
        .take(MAX_PROCESSES)
        .collect();
    !call.processes.insert(processes).is_empty()
}

/// Whether `process` came from this session's shell, or from that of a host that does not say whose.
fn is_from_shell(hook: &Hook<'_>, process: &Process) -> bool {
    let ties = process.variables(hook.host.session_variables);
    !process.variables(hook.host.shell_signs).is_empty()
        && (ties.is_empty() || ties.contains(&hook.session.id))
}

/// The process that runs the session's hooks and commands. It may run other sessions' too.
pub fn host_pid(hook: &Hook<'_>) -> Option<u32> {
    let program = hook.host.program;
    hook.session.pid.or_else(|| {
        let mut near = Process::lineage().take(MAX_HOOK_DEPTH);
        let host = near.find(|it| !program.is_empty() && it.name.starts_with(program));
        host.map(|host| host.pid)
    })
}

/// A session of the process that started this hook, itself or through shells. A host that runs on
/// Node cannot be found by its name.
pub fn session_of_caller(host: Host, id: String) -> Session {
    let mut near = Process::lineage().take(MAX_HOOK_DEPTH).skip(1);
    let caller = near.find(|it| !is_among(&it.name, "sh bash dash zsh"));
    Session {
        id,
        host: host.id().into(),
        name: None,
        pid: caller.map(|it| it.pid),
        tmux: platform::env_var("TMUX_PANE"),
    }
}

fn other_hooks(hook: &Hook<'_>) -> Option<OtherHooks> {
    if hook.settings.settle.is_zero() {
        return None;
    }
    let host = host_pid(hook)?;
    let mut near = Process::lineage().take(MAX_HOOK_DEPTH);
    let ours = near
        .find(|it| it.parent == host)
        .or_else(|| Process::lineage().next())?;
    let signs = hook.host.shell_signs.iter();
    let signs = signs.filter(|sign| ours.variables(&[sign]).is_empty());
    Some(OtherHooks {
        host,
        lead_sessions: hook.host.hooks_lead_sessions && ours.leads_session,
        last_work: hook.dir.last_work().unwrap_or_default(),
        shell_signs: signs.map(|&sign| sign.to_owned()).collect(),
        ours,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_known_servers_checks_and_readers_leave_git_alone() {
        for command in [
            "npm run dev",
            "cd web && PORT=3001 pnpm --filter web dev > /tmp/web.log 2>&1",
            "nohup npx vite --port 5173 &",
            "python3 -m http.server 8000",
            "uv run python manage.py runserver",
            "node dist/server.js",
            "cargo watch -x check",
            "docker compose up",
            "go test ./... 2>&1 | tail -20",
            "until curl -s localhost:3000; do sleep 1; done; tail -f app.log",
            "gh pr checks --watch",
        ] {
            assert!(leaves_git_alone(&Script::parse(command)), "{command}");
        }
        for command in [
            "",
            "sleep 60; git commit -am wip",
            "npm run dev & /usr/bin/git push",
            "nodemon --exec 'git commit -am save'",
            "npm run release",
            "npm run deploy:dev",
            "make sync",
            "./watch.sh",
            "bash loop.sh",
            "python tools/sync.py",
            "gh pr checks --watch && gh pr merge",
            "claude -p 'carry on'",
            "$RUN dev",
            "npm run dev 'unclosed",
        ] {
            assert!(!leaves_git_alone(&Script::parse(command)), "{command}");
        }
    }
}
