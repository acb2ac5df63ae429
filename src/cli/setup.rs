//! `setup`: prints its plan, asks, installs, and offers what is off by default.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::context::{Context, confirm, print, terminal_width};
use super::{editors, login};
use crate::display::{BOLD, DIM, GREEN, RED, paint, wrap};
use crate::events::gate::Gate;
use crate::hosts::{self, Host};
use crate::settings::{self, Settings, credentials};
use crate::setup::{self, Binary, Editor, Status, Target};
use crate::{platform, rules, text};

/// `uninstall` takes these too.
#[derive(clap::Args)]
pub struct Args {
    /// Only this agent (repeatable); by default, all that are found
    #[arg(long, value_enum)]
    host: Vec<Host>,
    /// Only the extension of this editor (repeatable)
    #[arg(long, value_enum)]
    pub editor: Vec<Editor>,
    /// For this repository only
    #[arg(long)]
    project: bool,
    /// Go ahead without asking; this turns on nothing optional
    #[arg(long, short)]
    yes: bool,
}

impl Args {
    /// The hosts that were named, or else those that are `wanted`.
    pub fn targets(
        &self,
        context: &Context,
        binary: &Binary,
        wanted: impl Fn(&Target) -> bool,
    ) -> Result<Vec<Target>> {
        if self.is_for_editors_alone() {
            return Ok(Vec::new());
        }
        let project = self.project.then(|| context.root()).transpose()?;
        Ok(Target::chosen(
            &self.host,
            project.as_deref(),
            binary,
            wanted,
        ))
    }

    fn is_for_editors_alone(&self) -> bool {
        !self.editor.is_empty() && self.host.is_empty() && !self.project
    }

    /// The editors that were named. If nothing at all was, those that are found.
    pub fn editors(&self) -> Vec<Editor> {
        if self.editor.is_empty() && self.host.is_empty() && !self.project {
            return Editor::found().collect();
        }
        self.editor.clone()
    }

    /// Whether to carry out the plan that was printed. Says so if not.
    pub fn approves(&self) -> Result<bool> {
        if self.yes {
            return Ok(true);
        }
        if !io::stdin().is_terminal() {
            print("Nothing was changed: there is no terminal to ask on. Pass --yes to go ahead.")?;
            return Ok(false);
        }
        Ok(confirm("Go ahead?")? || print("Nothing was changed.").map(|()| false)?)
    }
}

pub fn run(args: &Args, context: &Context) -> Result<ExitCode> {
    let binary = Binary::current()?;
    let targets = args.targets(context, &binary, |target| {
        setup::is_present(target.host) || target.is_installed()
    })?;
    ensure!(
        !targets.is_empty() || args.is_for_editors_alone(),
        "found none of {}; install one, or name it with --host",
        hosts::names()
    );
    let (mut to_install, mut complete) = (Vec::new(), true);
    for target in &targets {
        print_heading(target)?;
        let mut upgrade = None;
        if let Some(check) = setup::check_version(target.host) {
            let remedy = check.remedy.unwrap_or_default();
            print_trouble(&format!("{}; {remedy}", check.message))?;
            upgrade = (check.status == Status::Fail).then_some(remedy);
            complete &= upgrade.is_none();
        }
        if target.is_needless(&binary) {
            print("  already set up for all repositories")?;
            continue;
        }
        let uneditable = target.uneditable();
        match target.plan() {
            Ok(steps) if steps.is_empty() && uneditable.is_empty() => print("  up to date")?,
            Ok(steps) => {
                print_steps(&steps)?;
                let edit = (!uneditable.is_empty()).then(|| "make the edit above".into());
                to_install.push((target, upgrade.or(edit)));
            }
            Err(error) => {
                print_trouble(&error)?;
                complete = false;
            }
        }
        for file in uneditable {
            print_trouble(&file)?;
            print(format!(
                "  It is left as it is. Add this by hand:\n\n{}",
                file.snippet
            ))?;
            complete = false;
        }
    }
    let in_editors = editors::plan(&args.editors(), !args.editor.is_empty(), &binary)?;
    complete &= in_editors.complete;
    let needs_copying = binary.needs_copying();
    if needs_copying {
        print(paint(BOLD, "jev-lens"))?;
        let step = "copy this binary here, where an upgrade does not move it";
        print_steps(&[(Path::new(&binary.path), step.into())])?;
    }
    if !targets.is_empty() {
        print_privacy(context)?;
    }
    let status = |complete: bool| ExitCode::from(u8::from(!complete));
    let has_work = needs_copying || to_install.len() + in_editors.to_install.len() > 0;
    if has_work && !args.approves()? {
        return Ok(status(complete));
    }
    if needs_copying {
        binary.copy()?;
    }
    for (target, first) in to_install {
        target.install()?;
        let (name, next) = (target.host.name(), target.next_step());
        print_paragraph(&match first {
            None => format!("{} {name} is set up. Next, {next}.", paint(GREEN, "✓")),
            Some(first) => format!("{name} is not ready: {first}. After that, {next}."),
        })?;
    }
    for editor in in_editors.to_install {
        complete &= editors::install(editor, &binary)?;
    }
    if targets.is_empty() {
        return Ok(status(complete));
    }
    let can_ask = !args.yes && io::stdin().is_terminal();
    for editor in in_editors.to_offer {
        complete &= editors::offer(editor, can_ask, &binary)?;
    }
    if can_ask {
        make_offers(context)?;
    }
    if lacks_a_model(&Settings::load()) {
        print_paragraph(
            "There is no API key yet and the reviewer is off, so no model reads the changes. \
             `jev-lens login` stores a key, and `jev-lens setup` on a terminal offers the reviewer.",
        )?;
        if context
            .root()
            .is_ok_and(|root| root.join(rules::RULES_PATH).exists())
        {
            print_paragraph(super::rules::NEEDS_A_MODEL)?;
        }
    }
    print("`jev-lens doctor` checks the installation, and `jev-lens uninstall` undoes it.")?;
    Ok(status(complete))
}

pub fn lacks_a_model(settings: &Settings) -> bool {
    settings.reviewer.choice.is_none()
        && matches!(credentials::for_jev(settings.base_url.as_deref()), Ok(None))
}

fn print_privacy(context: &Context) -> Result<()> {
    print(format!("\n{}", paint(BOLD, "What leaves this machine")))?;
    print_paragraph(&format!(
        "With an API key, each turn's diff, your prompts and the repository's rules go to Jev, \
         with secrets redacted and secret files left out. So do check commands, the agent's last \
         message, what it gives the MCP tools and, with the gate on, risky tool calls. With no \
         key, no endpoint of your own and the reviewer off, nothing is sent. To keep a repository on this machine, \
         put `judge: local` in its {}, or list it under `local_paths` in {}.",
        rules::CONFIG_PATH,
        short(&settings::user_config_path()),
    ))?;
    if let Some(why) = crate::ask::why_withheld(&context.unchecked_settings, &context.cwd) {
        print_paragraph(&format!("Here, {}.", text::one_line(&why)))?;
    }
    print("")
}

fn make_offers(context: &Context) -> Result<()> {
    let current = context.settings()?;
    print("")?;
    if current.reviewer.choice.is_none() {
        offer_reviewer(current)?;
    }
    if credentials::for_jev(current.base_url.as_deref())?.is_none()
        && confirm("Store a TypeSafe API key now?")?
    {
        // A slip at that prompt should not cost the other offers.
        if let Err(error) = login::run(&login::Args::default(), context) {
            print_trouble(&error)?;
        }
    }
    let gate = "Turn on the gate, which stops dangerous tool calls, in all repositories?";
    if current.gate == Gate::Off && confirm(gate)? {
        turn_on("gate", "standard")?;
    }
    let stop_check =
        "Turn on the stop check, which sends the agent back after a false \"tests pass\"?";
    if !current.stop_check && confirm(stop_check)? {
        turn_on("stop_check", "true")?;
    }
    if let Ok(root) = context.root()
        && !root.join(rules::RULES_PATH).exists()
        && confirm(&format!("Write starter rules to {}?", rules::RULES_PATH))?
    {
        super::rules::write_starter(&root)?;
    }
    print("")
}

fn offer_reviewer(current: &Settings) -> Result<()> {
    let limits = &current.reviewer;
    print_paragraph(&format!(
        "The reviewer has your agent's own model read each turn's change, and say which line goes \
         wrong and why. It sends that model the diff, the code around it and its callers, your \
         prompts and the repository's guidance and rules, with secrets redacted. That spends the \
         usage of your own login to the agent: usually one request a turn, and at most {} a turn \
         and {} a day.",
        limits.turn_requests, limits.day_requests,
    ))?;
    if confirm("Turn on the reviewer, in all repositories?")? {
        turn_on("reviewer", "agent")?;
    }
    Ok(())
}

fn turn_on(name: &str, value: &str) -> Result<()> {
    settings::update_user_config(&[(name, value.into())])?;
    let path = short(&settings::user_config_path());
    print(format!("  `{name}: {value}` is now in {path}."))
}

pub fn print_heading(target: &Target) -> Result<()> {
    let place = paint(DIM, short(target.config_dir()));
    print(format!("{}  {place}", paint(BOLD, target.host.name())))
}

pub fn print_steps(steps: &[(&Path, String)]) -> Result<()> {
    let line = |(path, what): &(&Path, String)| print(format!("  {}: {what}", short(path)));
    steps.iter().try_for_each(line)
}

pub fn print_trouble(trouble: &impl std::fmt::Display) -> Result<()> {
    print(format!(
        "  {}",
        paint(RED, text::one_line(&format!("{trouble:#}")))
    ))
}

pub fn print_paragraph(text: &str) -> Result<()> {
    print(wrap(text, terminal_width().unwrap_or(usize::MAX)).join("\n"))
}

fn short(path: &Path) -> String {
    let inside = path.strip_prefix(platform::home());
    let path = inside.map_or_else(|_| path.to_owned(), |rest| PathBuf::from("~").join(rest));
    text::one_line(&path.to_string_lossy()).into_owned()
}
