//! `login`: stores an API key. It is never an argument, which the shell's history would keep.

use std::io::{self, IsTerminal, Read};
use std::process::ExitCode;

use anyhow::{Context as _, Result, bail};

use super::context::{Context, confirm, print};
use super::eval;
use crate::settings::credentials::{self, Source};
use crate::settings::reviewer::Choice;
use crate::settings::{self, Settings, values};
use crate::{jev, platform};

const MAX_INPUT_BYTES: u64 = 64 * 1024;

/// Who serves Jev.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Provider {
    Typesafe,
    Openrouter,
    Vercel,
    #[value(alias = "opencode", alias = "zen")]
    OpencodeZen,
}

impl Provider {
    /// Its name, its endpoint, and what it calls Jev.
    fn facts(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Typesafe => ("TypeSafe", jev::DEFAULT_URL, "jev-latest"),
            Self::Openrouter => (
                "OpenRouter",
                "https://openrouter.ai/api/v1/systemone",
                "typesafe/jev-1.16",
            ),
            Self::Vercel => (
                "Vercel AI Gateway",
                "https://ai-gateway.vercel.sh/typesafe/v1/systemone",
                "typesafe-ai/jev",
            ),
            Self::OpencodeZen => (
                "OpenCode Zen",
                "https://opencode.ai/inference/systemone/v1/systemone",
                "jev-1.16",
            ),
        }
    }

    /// The one whose endpoint is in the settings.
    fn in_use(settings: &Settings) -> Self {
        let mut all = <Self as clap::ValueEnum>::value_variants().iter().copied();
        all.find(|it| settings.base_url.as_deref() == Some(it.facts().1))
            .unwrap_or(Self::Typesafe)
    }
}

#[derive(clap::Args, Default)]
pub struct Args {
    /// Reach Jev through this provider from now on, with its key
    #[arg(long, value_enum, ignore_case = true)]
    provider: Option<Provider>,
    /// Store the key for the reviewer's API instead
    #[arg(long, conflicts_with = "provider")]
    reviewer: bool,
    /// Use the key file even if there is an OS credential store
    #[arg(long)]
    file: bool,
    /// Delete the stored key instead
    #[arg(long, conflicts_with = "file")]
    remove: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<ExitCode> {
    let settings = &context.unchecked_settings;
    let provider = args.provider.unwrap_or(Provider::in_use(settings));
    let (name, server) = match &settings.reviewer.choice {
        _ if !args.reviewer => (
            provider.facts().0,
            Some(provider.facts().1).filter(|_| provider != Provider::Typesafe),
        ),
        Some(Choice::Api(root)) => ("The reviewer's", Some(root.as_str())),
        _ => bail!(
            "first set `reviewer` to the URL of an API in {}",
            settings::user_config_path().display()
        ),
    };
    match (server, args.remove) {
        (None, true) => remove()?,
        (None, false) => store(&read_key(name)?, args.file)?,
        (Some(url), true) => remove_for_server(url)?,
        (Some(url), false) => {
            credentials::save_for_server(url, &read_key(name)?)?;
            let place = Source::File(credentials::server_key_file(url));
            print(format!(
                "Stored the key in {place}. It is sent to that server alone."
            ))?;
        }
    }
    // Left at another provider, the endpoint would get whichever key is found next.
    let was_in_use =
        args.remove && server.is_some() && !args.reviewer && provider == Provider::in_use(settings);
    let chosen = args
        .provider
        .filter(|_| !args.remove)
        .or(was_in_use.then_some(Provider::Typesafe));
    if let Some(provider) = chosen {
        use_provider(provider)?;
    }
    if let (None, Ok(Some(found))) = (server, credentials::find())
        && matches!(found.source, Source::Environment(_))
    {
        print(format!(
            "While {} is set, its key is the one used.",
            found.source
        ))?;
    }
    if !args.remove {
        offer_eval(args.reviewer, context)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn use_provider(provider: Provider) -> Result<()> {
    let (name, url, model) = provider.facts();
    settings::update_user_config(&[("base_url", url.into()), ("model", model.into())])?;
    print(format!("Jev is now reached through {name}, as `{model}`."))?;
    let variables = ["base_url", "model"]
        .into_iter()
        .filter_map(values::from_env)
        .map(|(name, _)| name);
    let root = platform::env_var("TYPESAFE_BASE_URL").map(|_| "TYPESAFE_BASE_URL".into());
    variables
        .chain(root)
        .try_for_each(|name| print(format!("While {name} is set, it overrides that.")))
}

/// The settings are read again, since they have just changed.
fn offer_eval(reviewer: bool, context: &Context) -> Result<()> {
    if !io::stdin().is_terminal() {
        let flag = if reviewer { " --reviewer" } else { "" };
        return print(format!(
            "`jev-lens eval{flag}` tries the model on 40 small made-up changes."
        ));
    }
    if confirm("Try the model now on 40 small made-up changes (`jev-lens eval`)?")? {
        let fresh = Context {
            cwd: context.cwd.clone(),
            json: false,
            unchecked_settings: Settings::load(),
        };
        if let Err(error) = eval::run(&eval::Args::of(reviewer), &fresh) {
            super::setup::print_trouble(&error)?;
        }
    }
    Ok(())
}

fn remove_for_server(url: &str) -> Result<()> {
    let file = credentials::server_key_file(url);
    let had_file = file.exists();
    platform::remove_if_present(&file)
        .with_context(|| format!("cannot delete {}", file.display()))?;
    print(if had_file {
        format!("Deleted {}.", Source::File(file))
    } else {
        "No key was stored.".into()
    })
}

fn read_key(whose: &str) -> Result<String> {
    let text = if io::stdin().is_terminal() {
        rpassword::prompt_password(format!("{whose} API key (hidden): "))
    } else {
        io::read_to_string(io::stdin().take(MAX_INPUT_BYTES))
    };
    let text = text.context("cannot read the key")?;
    let key = credentials::parse_key(&text).context("nothing was stored")?;
    let key = key.context("no key was given; type it at the prompt, or pipe it in")?;
    Ok(key.to_owned())
}

fn store(key: &str, in_file: bool) -> Result<()> {
    let stored = !in_file
        && match credentials::save_in_store(key) {
            Ok(()) => true,
            Err(error) => {
                print(format!(
                    "The OS credential store cannot be used: {error:#}."
                ))?;
                false
            }
        };
    let place = if stored {
        Source::OsStore
    } else {
        credentials::save_in_file(key)?;
        Source::File(credentials::key_file())
    };
    print(format!(
        "Stored the key in {place}. `jev-lens doctor --online` tries it."
    ))
}

fn remove() -> Result<()> {
    let file = credentials::key_file();
    let had_file = file.exists();
    platform::remove_if_present(&file)
        .with_context(|| format!("cannot delete {}", file.display()))?;
    if had_file {
        print(format!("Deleted {}.", Source::File(file)))?;
    }
    if credentials::remove_from_store()? {
        print(format!("Deleted the key from {}.", Source::OsStore))?;
    } else if !had_file {
        print("No key was stored.")?;
    }
    Ok(())
}
