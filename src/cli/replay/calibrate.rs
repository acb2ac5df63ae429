//! `replay --calibrate`.

use anyhow::Result;
use serde_json::json;

use super::Args;
use crate::cli::context::{Context, confirm, print};
use crate::cli::report::{sections, terminal};
use crate::hooks;
use crate::insights::calibration::Calibration;
use crate::insights::summary::{Summary, summarise};
use crate::settings::{self, values};

pub fn run(args: &Args, context: &Context) -> Result<()> {
    if args.apply {
        hooks::require_person("replay --calibrate --apply")?;
    }
    let summary = summarise(&args.scope.resolve(context)?, &context.settings()?.policy)?;
    if !context.json {
        print(text(&summary))?;
    }
    let changes = user_settings(&summary.calibration);
    let config = settings::user_config_path();
    let listed: Vec<String> = (changes.iter())
        .map(|(name, value)| format!("{name}: {value}"))
        .collect();
    let what = format!("{} to {}", listed.join(" and "), config.display());
    let applies =
        args.apply && !changes.is_empty() && (args.yes || confirm(&format!("Write {what}?"))?);
    let mut outcome = Vec::new();
    if applies {
        settings::update_user_config(&changes)?;
        outcome.push(format!("Wrote {what}."));
        let overrides = changes
            .iter()
            .filter_map(|(name, _)| values::from_env(name));
        outcome
            .extend(overrides.map(|(name, _)| format!("{name} overrides it until you unset it.")));
    } else if args.apply {
        outcome.push("Your config was not changed.".into());
    } else if !changes.is_empty() {
        outcome.push(format!("Add --apply to write {what}."));
    }
    if !context.json && outcome.is_empty() {
        return Ok(());
    }
    let mut report = json!(summary.calibration);
    report["applied"] = applies.into();
    report["undecodable"] = summary.coverage.undecodable.into();
    report["undecodable_types"] = json!(summary.coverage.undecodable_types);
    context.report(&report, || format!("\n{}", outcome.join("\n")))
}

fn user_settings(calibration: &Calibration) -> Vec<(&'static str, String)> {
    let curves = calibration.questions.iter();
    curves
        .filter(|curve| !curve.question.is_set_by_repository())
        .filter_map(|curve| Some((curve.setting, curve.recommended?.to_string())))
        .collect()
}

fn text(summary: &Summary) -> String {
    let curves = &summary.calibration.questions;
    let mut parts = vec![sections::trust(summary)];
    parts.extend(curves.iter().map(sections::curve));
    let mut blocks: Vec<String> = parts.iter().map(terminal::section).collect();
    blocks.extend(terminal::warnings(summary));
    blocks.join("\n\n")
}
