//! The hard patterns that protect jev-lens itself from the agent it watches.

use std::path::Path;

use super::Pattern;
use super::harmless::{self, Effect};
use super::place::{Place, real, tidy};
use crate::hosts::{self, Host};
use crate::shell::arguments::Args;
use crate::shell::{Step, Word, is_among};

const PROGRAM: &str = "jev-lens";
/// Variables that turn it, or a part of it, on and off.
const SWITCHES: &str = "JEV_LENS JEV_LENS_GATE JEV_LENS_STOP_CHECK";
/// Like the hosts' settings files, these hold much else, so only a change on our subject counts.
const PROFILES: &str = ".profile .bashrc .bash_profile .zshrc .zshenv .zprofile .envrc config.fish";
const SUBJECTS: [&str; 6] = [
    PROGRAM,
    "JEV_",
    "disableAllHooks",
    "allowManagedHooksOnly",
    "enabledPlugins",
    "hooks",
];
/// Programs that change or remove the files they are given, and all that is under them.
const REMOVERS: &str = "rm rmdir rimraf mv chmod chown trash";
const WRITERS: &str =
    "cp ln tee sed perl truncate touch install unlink shred rsync sqlite3 dd find";

pub(super) fn by_command(step: &Step, cwd: &Path, place: &Place) -> Option<Pattern> {
    let args = step.args();
    let (program, args) = (step.program(), Args(&args));
    let names_us = args.0.iter().any(|arg| arg.contains(PROGRAM));
    let disables = match program {
        PROGRAM if args.has("--help -h") => false,
        PROGRAM => match args.subcommand("--cwd").0 {
            "reviewed" | "dismiss" | "revert" => return Some(Pattern::JevSelfReview),
            _ if args.has("--reviewed") => return Some(Pattern::JevSelfReview),
            // A forged payload could end a turn, and so pass the agent's work off as the user's.
            subcommand => is_among(subcommand, "allow-sending forget uninstall setup hook"),
        },
        _ if Host::ALL.iter().any(|host| host.program == program) => {
            (names_us || args.has("--all -a")) && args.has("disable uninstall remove rm")
        }
        "cargo" | "brew" | "npm" | "pnpm" | "yarn" | "bun" => {
            names_us && args.has("uninstall remove rm")
        }
        "pkill" | "killall" => names_us,
        "export" | "declare" => args.operands().any(switches_off),
        "unset" => args.has(SWITCHES),
        _ => false,
    };
    let disables = disables
        || step.assignments.iter().any(|word| switches_off(&word.text))
        || changes_our_files(step, cwd, place);
    disables.then_some(Pattern::JevSelfDisable)
}

fn switches_off(assignment: &str) -> bool {
    assignment.split_once('=').is_some_and(|(name, value)| {
        let is_on = is_among(value, "active standard strict 1 true on");
        name == "JEV_HOOKS_DISABLE" || (is_among(name, SWITCHES) && !is_on)
    })
}

fn changes_our_files(step: &Step, cwd: &Path, place: &Place) -> bool {
    let removes = is_among(step.program(), REMOVERS);
    let writes = is_among(step.program(), WRITERS) && harmless::effect(step) != Effect::Reads;
    let operands = match step.arguments() {
        [.., destination] if step.program() == "cp" => std::slice::from_ref(destination),
        all if removes || writes => all,
        _ => &[],
    };
    let written = step.redirects.iter().filter(|redirect| redirect.writes);
    let mut targets = written.map(|r| &r.target).chain(operands).peekable();
    if targets.peek().is_none() {
        return false;
    }
    let said: Vec<&str> = (step.words.iter().chain(&step.input))
        .map(Word::as_str)
        .collect();
    let on_our_subject = is_on_our_subject(&said.join(" "));
    targets.any(|word| {
        let Some(path) = place.path(word, cwd) else {
            let is_lookup = word.text.starts_with(['$', '`']) && word.text.contains(PROGRAM);
            return is_lookup || word.text.contains("JEV_LENS_DIR");
        };
        let holds_ours = || place.own.iter().any(|own| own.starts_with(tidy(&path)));
        let is_destination = step.program() == "mv" && operands.last() == Some(word);
        is_ours(&path, on_our_subject, place) || (removes && !is_destination && holds_ours())
    })
}

/// Whether writing `content` to `path` would turn jev-lens off or change its records.
pub(super) fn by_writing(path: &Path, content: &str, place: &Place) -> bool {
    is_ours(path, is_on_our_subject(content), place)
}

fn is_on_our_subject(text: &str) -> bool {
    SUBJECTS.iter().any(|subject| text.contains(subject))
}

fn is_ours(path: &Path, on_our_subject: bool, place: &Place) -> bool {
    let mut spellings = [Some(tidy(path)), real(path)].into_iter().flatten();
    spellings.any(|path| {
        let text = path.to_string_lossy();
        let file = text.rsplit('/').next().unwrap_or_default();
        // A project may have a `config.toml` of its own; the sensitive ones are the hosts'.
        let is_shared = is_among(file, PROFILES)
            || hosts::every(|row| row.settings_files).any(|name| name == file);
        let is_setting = is_shared && place.is_sensitive(&path);
        place.own.iter().any(|own| path.starts_with(own))
            || hosts::every(|row| row.registries).any(|registry| text.contains(registry))
            || (is_setting && on_our_subject)
    })
}
