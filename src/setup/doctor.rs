//! The checks behind `doctor`. Only [`online`] uses the network, and none changes a file.

use std::path::Path;
use std::time::Duration;
use std::{fs, io};

use anyhow::{Result, ensure};
use serde_json::json;

use super::{Binary, Check, Editor, Status, Target, check_version, is_present, reviewer};
use crate::ask::{self, Asker};
use crate::events::{Journal, JournalError, Mode, Time};
use crate::hosts::{self, Host};
use crate::jev::{Question, Request};
use crate::privacy::RedactedJson;
use crate::rules::config::RepoConfig;
use crate::rules::{CONFIG_PATH, CONFIG_PATHS, RULES_PATH, parse};
use crate::settings::{self, Settings, credentials};
use crate::store::DataDir;
use crate::{platform, text};

/// How long an error in the diagnostics log, or an unknown host, stays worth a warning.
const RECENT: Duration = Duration::from_hours(24);

/// Every offline check for `dir`, under its subject. `root` is its repository, if it has one.
pub fn examine(
    settings: &Settings,
    dir: &Path,
    root: Option<&Path>,
    binary: &Binary,
) -> Vec<(&'static str, Check)> {
    let data = DataDir(settings.data_dir.clone());
    let mut checks = vec![
        ("settings", user_settings(settings, dir)),
        ("credential", credential(settings, dir)),
    ];
    checks.extend(reviewer::examine(settings, root).map(|check| ("reviewer", check)));
    let without_hosts = checks.len();
    for &host in Host::ALL {
        checks.extend(host_checks(host, root, binary, &data));
    }
    if checks.len() == without_hosts {
        let remedy = format!(
            "install one of {}, then run `jev-lens setup`",
            hosts::names()
        );
        checks.push(("hosts", Check::warn("NO_HOST", "none was found", remedy)));
    }
    if Path::new(&binary.path).exists() && binary.needs_copying() {
        let message = format!("the hooks call a copy of another version, {}", binary.path);
        checks.push((
            "hosts",
            Check::warn("OUTDATED", message, "run `jev-lens setup`"),
        ));
    }
    checks.extend(unknown_host(&data).map(|check| ("hosts", check)));
    checks.extend(Editor::found().map(|editor| ("editor", editor.inspect(binary))));
    if let Some(root) = root {
        checks.push(("rules", repo_rules(root)));
        checks.push(("config", repo_config(root)));
        checks.push(("journal", journal(&data, root)));
    }
    checks.extend(recent_error(&data).map(|check| ("log", check)));
    checks
}

/// Asks Jev one fixed question, which holds nothing of the user's.
pub fn online(settings: &Settings, dir: &Path) -> Check {
    let ask = || -> Result<String> {
        let question = Question::noul("Is `text` a greeting?", "It greets.", "It does not.");
        let request = Request {
            state: RedactedJson::object().with("text", "Hello."),
            questions: vec![("greeting".into(), question)],
        };
        let reply = Asker::for_command(settings, dir).ask_one("doctor", request)??;
        Ok(format!(
            "{} answered in {} ms",
            reply.model, reply.latency_ms
        ))
    };
    match ask() {
        Ok(message) => Check::ok("JEV_ANSWERED", message),
        Err(error) => Check::fail("JEV_FAILED", "no answer from Jev", format!("{error:#}")),
    }
}

fn user_settings(settings: &Settings, dir: &Path) -> Check {
    let mode = settings.mode(dir);
    let in_force = format!(
        "mode {}, gate {}, stop check {}",
        mode.name(),
        json!(settings.gate).as_str().unwrap_or_default(),
        if settings.stop_check { "on" } else { "off" },
    );
    if let Err(problems) = settings.checked() {
        let message = format!(
            "a setting is wrong, and nothing is sent until it is mended; meanwhile: {in_force}"
        );
        return Check::fail("SETTINGS_INVALID", message, problems.to_string());
    }
    if mode == Mode::Off {
        let remedy = format!(
            "see JEV_LENS, and `mode` and `off_paths` in {}",
            settings::user_config_path().display()
        );
        return Check::warn("OFF", "jev-lens is off here", remedy);
    }
    Check::ok("SETTINGS_VALID", in_force)
}

fn credential(settings: &Settings, dir: &Path) -> Check {
    let local = ask::why_withheld(settings, dir);
    let source = match credentials::for_jev(settings.base_url.as_deref()) {
        Ok(found) => found.map(|credential| credential.source),
        Err(error) => {
            let remedy = "mend that, or store the key again with `jev-lens login`";
            return Check::fail("CREDENTIAL_READ_FAILURE", error.to_string(), remedy);
        }
    };
    match (source, local) {
        (_, Some(why)) if settings.problems.is_empty() => {
            Check::ok("KEPT_LOCAL", format!("not needed: {why}"))
        }
        (Some(credentials::Source::File(path)), _) if platform::is_open_to_others(&path) => {
            Check::warn(
                "CREDENTIAL_EXPOSED",
                format!("other users can read the key file {}", path.display()),
                "run `chmod 600` on it",
            )
        }
        (Some(source), _) => {
            let code = match source {
                credentials::Source::Environment(_) => "CREDENTIAL_ENVIRONMENT",
                credentials::Source::OsStore => "CREDENTIAL_STORE",
                credentials::Source::File(_) => "CREDENTIAL_FILE",
            };
            Check::ok(code, format!("from {source}"))
        }
        (None, _) if Asker::for_command(settings, dir).unavailable().is_none() => Check::ok(
            "KEYLESS_ENDPOINT",
            "none, which your own endpoint may allow",
        ),
        (None, _) if settings.reviewer.choice.is_some() => {
            Check::ok("REVIEWER_ALONE", "none, so the reviewer judges alone")
        }
        (None, _) => Check::warn(
            "MISSING_CREDENTIAL",
            "no API key, so the local judge ranks the files and no verdict is green",
            "run `jev-lens login`, or turn on the reviewer with `jev-lens setup`",
        ),
    }
}

fn host_checks(
    host: Host,
    root: Option<&Path>,
    binary: &Binary,
    data: &DataDir,
) -> Vec<(&'static str, Check)> {
    let user = Target::new(host, None, binary);
    let project = root.map(|root| Target::new(host, Some(root), binary));
    let project = project.filter(|project| project.config_dir() != user.config_dir());
    let installed = [&user].into_iter().chain(&project);
    let installed: Vec<_> = installed.filter(|target| target.is_installed()).collect();
    let name = host.id();
    let version = installed.first().and_then(|_| check_version(host));
    let mut checks = Vec::from_iter(version);
    checks.extend(installed.iter().map(|target| target.inspect(root)));
    if installed.len() > 1 {
        checks.push(Check::warn(
            "INSTALLED_TWICE",
            "installed both for this repository and for all, so its hooks may run twice",
            format!("run `jev-lens uninstall --host {name} --project`"),
        ));
    }
    if !installed.is_empty() {
        checks.push(last_hook(&user, data));
    } else if is_present(host) {
        let remedy = format!("run `jev-lens setup --host {name}`");
        checks.push(Check::warn("NOT_INSTALLED", "not set up", remedy));
    }
    checks.into_iter().map(|check| (name, check)).collect()
}

fn last_call(host: Host, data: &DataDir) -> Option<Time> {
    let repos = data.repos().unwrap_or_default();
    let journals = repos.iter().flat_map(|repo| Journal::open(&repo.journal()));
    let newest = journals.flat_map(|journal| {
        ["session_start", "prompt", "stop"].map(|kind| {
            let record = journal.newest_with(kind, "$.session.host", host.id());
            Some(record.ok()??.ts)
        })
    });
    newest.flatten().max()
}

fn unknown_host(data: &DataDir) -> Option<Check> {
    let time = last_call(Host::UNKNOWN, data).filter(|&it| Time::now().since(it) < RECENT)?;
    Some(Check::warn(
        "UNKNOWN_HOST",
        format!(
            "an agent that is none of {} ran our hooks {}",
            hosts::names(),
            ago(time)
        ),
        "its changes are never green and its tools are not gated; read them, then run `jev-lens reviewed`",
    ))
}

/// The one proof that a host really calls us.
fn last_hook(target: &Target, data: &DataDir) -> Check {
    match last_call(target.host, data) {
        Some(time) => Check::ok("HOOK_SEEN", format!("a hook last ran {}", ago(time))),
        None => Check::warn(
            "NO_HOOK_SEEN",
            "no hook has run yet",
            format!(
                "{}, then give it a task in a git repository",
                target.next_step()
            ),
        ),
    }
}

fn ago(time: Time) -> String {
    text::ago(Time::now().since(time))
}

/// `None` if there is no such file.
fn read_repo_file(root: &Path, name: &str) -> Option<io::Result<String>> {
    let path = root.join(name);
    path.exists().then(|| fs::read_to_string(path))
}

fn repo_rules(root: &Path) -> Check {
    let blocks = match read_repo_file(root, RULES_PATH) {
        None => return Check::ok("RULES_MISSING", "none; `jev-lens rules init` starts some"),
        Some(Ok(text)) => parse::parse(&text),
        Some(Err(error)) => {
            let message = format!("cannot read {RULES_PATH}: {error}");
            return Check::fail("RULES_READ_FAILURE", message, "save it as UTF-8 text");
        }
    };
    match blocks.iter().find_map(|block| block.rule.as_ref().err()) {
        Some(problem) => Check::fail(
            "RULES_INVALID",
            format!("{RULES_PATH}:{}: {}", problem.line, problem.message),
            "`jev-lens rules validate` lists every problem",
        ),
        None => {
            let count = text::count(blocks.len(), "rule");
            Check::ok("RULES_VALID", format!("{count} in {RULES_PATH}"))
        }
    }
}

fn repo_config(root: &Path) -> Check {
    let check = |name: &str| {
        let text = read_repo_file(root, name)?;
        let parse = || -> Result<RepoConfig> { Ok(RepoConfig::parse(&text?)?) };
        Some(match parse() {
            Ok(_) => Check::ok("CONFIG_VALID", format!("{name} is valid")),
            Err(error) => Check::fail(
                "CONFIG_INVALID",
                error.to_string(),
                format!("mend {name}; the rules cannot pass until then"),
            ),
        })
    };
    let checks = CONFIG_PATHS.into_iter().filter_map(check);
    let worst = checks.min_by_key(|check| check.status != Status::Fail);
    worst.unwrap_or_else(|| {
        Check::ok(
            "CONFIG_DEFAULTS",
            format!("no {CONFIG_PATH}, so the defaults"),
        )
    })
}

fn journal(data: &DataDir, root: &Path) -> Check {
    let path = data.repo(root).journal();
    let nearest = path
        .ancestors()
        .find_map(|it| Some((it, fs::metadata(it).ok()?)));
    if let Some((place, found)) = nearest
        && (found.permissions().readonly() || (place != path && !found.is_dir()))
    {
        let message = format!("nothing can be recorded in {}", place.display());
        let remedy = "make it a writable directory, or set JEV_LENS_DIR to one";
        return Check::fail("JOURNAL_UNWRITABLE", message, remedy);
    }
    if !path.exists() {
        return Check::ok("JOURNAL_MISSING", "none yet; the first turn here starts it");
    }
    match count_events(&path) {
        Ok(count) => {
            let count = text::count(count, "event");
            Check::ok("JOURNAL_SOUND", format!("{count} in {}", path.display()))
        }
        Err(error) => {
            let remedy = match error.downcast_ref() {
                Some(JournalError::Newer { .. }) => "upgrade jev-lens",
                _ => "run `jev-lens`, which sets a damaged journal aside and starts a new one",
            };
            Check::fail("JOURNAL_UNUSABLE", format!("{error:#}"), remedy)
        }
    }
}

fn count_events(path: &Path) -> Result<usize> {
    let journal = Journal::open(path)?;
    let database = journal.connection();
    let report: String = database.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
    ensure!(report == "ok", "the journal is damaged: {report}");
    let mut count = 0;
    journal.scan(0, |_| {
        count += 1;
        Ok::<_, JournalError>(())
    })?;
    Ok(count)
}

/// Hooks never complain, so their failures show only here.
fn recent_error(data: &DataDir) -> Option<Check> {
    let log = fs::read_to_string(data.diagnostics()).ok()?;
    let (time, message) = log
        .lines()
        .rev()
        .find_map(|line| line.split_once(" ERROR "))?;
    let time = Time(time.parse::<jiff::Timestamp>().ok()?.as_millisecond());
    (Time::now().since(time) < RECENT).then(|| {
        Check::warn(
            "RECENT_ERROR",
            format!("{}: {}", ago(time), text::shorten(message, 200)),
            format!("see {}", data.diagnostics().display()),
        )
    })
}
