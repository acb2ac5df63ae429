//! Asks Jev about each debris candidate, with the code around it.

use anyhow::Result;
use serde_json::json;

use super::evidence::{Excerpt, PendingFile};
use super::{Context, questions};
use crate::ask::{Asker, Batching, Subject};
use crate::debris::Kind;
use crate::jev::{Reply, Request, Size};
use crate::privacy::{Redacted, RedactedJson};

struct Candidate {
    key: String,
    path: Redacted,
    kind: Kind,
    excerpt: Excerpt,
}

/// Fills in Jev's answers on the candidates of `files`, and returns the first failure.
pub fn ask(
    context: &Context<'_>,
    asker: &mut Asker<'_>,
    files: &mut [PendingFile],
) -> Result<Option<String>> {
    let max_chars = context.settings.max_chars;
    let (mut subjects, mut slots) = (Vec::new(), Vec::new());
    for file in files.iter_mut().filter(|file| !file.excerpts.is_empty()) {
        let path = Redacted::new(file.evidence.path.as_str());
        for (found, excerpt) in file
            .evidence
            .candidates
            .iter_mut()
            .zip(file.excerpts.drain(..))
        {
            // A block too long to ask about whole is left to the local model.
            if excerpt.lines.len() <= max_chars.min(40_000) / 2 {
                let (path, kind) = (path.clone(), found.kind);
                let key = asker.key(&("debris", questions::VERSION, &path, kind, &excerpt));
                subjects.push(Candidate {
                    key,
                    path,
                    kind,
                    excerpt,
                });
                slots.push(&mut found.jev);
            }
        }
    }
    let inquiry = asker.prepare(subjects, Batching::of_state(max_chars))?;
    let answers = asker.ask("debris", inquiry)?;
    for (slot, answer) in slots.into_iter().zip(answers.in_order()) {
        *slot = answer.ok();
    }
    Ok(answers.error.map(|error| error.to_string()))
}

impl Subject for Candidate {
    type Answer = f64;

    fn key(&self) -> &str {
        &self.key
    }

    fn size(&self) -> Size {
        let Excerpt {
            before,
            lines,
            after,
        } = &self.excerpt;
        Size::bytes(before.len() + lines.len() + after.len() + self.path.len())
    }

    fn request(group: &[Self]) -> Request {
        let (mut candidates, mut questions) = (Vec::new(), Vec::new());
        for (position, it) in group.iter().enumerate() {
            let id = Redacted::from(format!("d{position}"));
            let candidate = RedactedJson::object()
                .with("id", &id)
                .with("path", &it.path)
                .with("kind", RedactedJson::new(json!(it.kind)))
                .with("before", &it.excerpt.before)
                .with("lines", &it.excerpt.lines)
                .with("after", &it.excerpt.after);
            candidates.push(candidate);
            questions.push((id.clone(), questions::debris(&id, it.kind, &it.path)));
        }
        let state = RedactedJson::object()
            .with("candidates", RedactedJson::from_iter(candidates))
            .with("note", questions::NOTE);
        Request { state, questions }
    }

    fn read(reply: &Reply, _: &[Self], position: usize) -> Option<f64> {
        reply.noul(&format!("d{position}"))
    }
}
