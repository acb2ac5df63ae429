//! `log` and `export`.

use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use serde_json::{Map, Value, json};

use super::context::{Context, print, terminal_width};
use crate::display::{BOLD, DIM, paint};
use crate::events::{Journal, Row, TextRef};
use crate::{store, text};

#[derive(clap::Args)]
pub struct LogArgs {
    /// Only events after this number
    #[arg(long, value_name = "SEQ", default_value_t = 0)]
    after: u32,
}

#[derive(clap::Args)]
pub struct ExportArgs {
    /// Write the files here instead of in their usual places
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn log(args: &LogArgs, context: &Context) -> Result<ExitCode> {
    let store = context.store()?;
    if !store.exists() {
        if !context.json {
            print("Nothing has been recorded here yet.")?;
        }
        return Ok(ExitCode::SUCCESS);
    }
    let journal = store.reader()?;
    let width = terminal_width().unwrap_or(200);
    let mut out = BufWriter::new(anstream::stdout());
    journal.scan(args.after.into(), |row| -> Result<()> {
        let fields = fields(&journal, &row);
        if context.json {
            let mut event = json!({ "seq": row.seq, "ts": row.ts.to_string(), "type": row.kind, "version": row.version });
            event.as_object_mut().into_iter().for_each(|event| event.extend(fields.clone()));
            writeln!(out, "{event}")?;
        } else {
            let (place, kind) = (format!("{:>5} {}", row.seq, row.ts), format!("{:<13}", text::one_line(row.kind)));
            let room = width.saturating_sub(place.len() + kind.len() + 2).max(20);
            writeln!(out, "{} {} {}", paint(DIM, place), paint(BOLD, kind), text::shorten(&text::one_line(&gist(&fields)), room))?;
        }
        Ok(())
    })?;
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

/// The payload, with each text in place of its reference, and null for one that has expired.
fn fields(journal: &Journal, row: &Row<'_>) -> Map<String, Value> {
    fn resolve(journal: &Journal, value: &mut Value) {
        if let Some(hash) = value["text_ref"].as_str() {
            *value = journal
                .text(&TextRef {
                    hash: hash.to_owned(),
                })
                .ok()
                .flatten()
                .map(String::from)
                .into();
        }
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| resolve(journal, item)),
            Value::Object(fields) => fields
                .values_mut()
                .for_each(|field| resolve(journal, field)),
            _ => {}
        }
    }
    let mut fields: Map<String, Value> = serde_json::from_str(row.payload)
        .unwrap_or_else(|_| Map::from_iter([("undecodable".into(), row.payload.into())]));
    fields
        .values_mut()
        .for_each(|field| resolve(journal, field));
    fields
}

/// The fields that say most in one line: nested ones only where they are names.
fn gist(fields: &Map<String, Value>) -> String {
    let brief = |name: &str, value: &Value| match value {
        _ if matches!(name, "session_id" | "request" | "tips") => None,
        Value::String(id) if id.len() >= 40 && id.bytes().all(|byte| byte.is_ascii_hexdigit()) => {
            Some(id[..8].to_owned())
        }
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(true) => Some(value.to_string()),
        Value::Array(items) => {
            let names: Vec<&str> = items
                .iter()
                .filter_map(|item| item.as_str().or(item["path"].as_str()))
                .collect();
            (!names.is_empty() && name != "prompts").then(|| names.join(","))
        }
        Value::Object(nested) => ["level", "backend", "name", "branch"]
            .iter()
            .find_map(|key| nested.get(*key)?.as_str().map(str::to_owned)),
        _ => None,
    };
    let mut fields: Vec<_> = fields.iter().collect();
    fields.sort_by_key(|(name, _)| {
        !matches!(name.as_str(), "outcome" | "text" | "why" | "tool" | "files")
    });
    fields
        .into_iter()
        .filter_map(|(name, value)| Some(format!("{name}={}", brief(name, value)?)))
        .collect::<Vec<_>>()
        .join(" ")
}

pub fn export(args: &ExportArgs, context: &Context) -> Result<ExitCode> {
    let store = context.store()?;
    if !store.exists() {
        bail!("nothing has been recorded in this repository, so there is nothing to export");
    }
    let written = store::export(&store, args.out.as_deref())?;
    let written: Vec<_> = written.iter().map(|path| path.to_string_lossy()).collect();
    context.report(&json!({ "written": written }), || {
        written
            .iter()
            .map(|path| format!("wrote {}", text::one_line(path)))
            .collect::<Vec<_>>()
            .join("\n")
    })?;
    Ok(ExitCode::SUCCESS)
}
