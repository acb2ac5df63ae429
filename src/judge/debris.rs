//! Asks Jev about each debris candidate, with the code around it.

use anyhow::Result;
use serde_json::json;

use super::evidence::{Excerpt, PendingFile};
use super::{Context, lens, questions};
use crate::ask::Asker;
use crate::ask::grouping::{Item, ask_in_groups};
use crate::debris::Kind;
use crate::jev::Request;
use crate::privacy;

struct Subject {
    key: String,
    /// Which file, and which of its candidates.
    place: (usize, usize),
    path: String,
    kind: Kind,
    excerpt: Excerpt,
}

impl Item for Subject {
    fn bytes(&self) -> usize {
        self.excerpt.before.len()
            + self.excerpt.lines.len()
            + self.excerpt.after.len()
            + self.path.len()
    }

    fn halves(&self) -> Option<[Self; 2]> {
        None
    }
}

/// Fills in Jev's answers on the candidates of `files`, and returns the first failure.
pub fn ask(
    context: &Context<'_>,
    asker: &mut Asker<'_>,
    files: &mut [PendingFile],
) -> Result<Option<String>> {
    let max_chars = context.settings.max_chars;
    let mut wanted = Vec::new();
    for (file_index, file) in files.iter_mut().enumerate() {
        let path = privacy::redact(file.evidence.path.as_str()).into_owned();
        for (index, (candidate, excerpt)) in file
            .evidence
            .candidates
            .iter_mut()
            .zip(file.excerpts.drain(..))
            .enumerate()
        {
            let Excerpt {
                before,
                lines,
                after,
            } = &excerpt;
            let key = asker.key(&(
                "debris",
                questions::VERSION,
                &path,
                candidate.kind,
                before,
                lines,
                after,
            ));
            candidate.jev = asker.cached(&key)?;
            // A block too long to ask about whole is left to the local model.
            if candidate.jev.is_none() && lines.len() <= max_chars.min(40_000) / 2 {
                wanted.push(Subject {
                    key,
                    place: (file_index, index),
                    path: path.clone(),
                    kind: candidate.kind,
                    excerpt,
                });
            }
        }
    }

    let (mut fresh, mut error) = (Vec::new(), None);
    for (group, reply) in ask_in_groups(asker, "debris", wanted, max_chars, request)? {
        for (position, subject) in group.into_iter().enumerate() {
            match reply.as_ref().map(|reply| reply.noul(&id(position))) {
                Ok(Some(p)) => {
                    files[subject.place.0].evidence.candidates[subject.place.1].jev = Some(p);
                    fresh.push((subject.key, p));
                }
                failed => drop(error.get_or_insert_with(|| {
                    failed
                        .err()
                        .map_or_else(|| lens::UNANSWERED.into(), ToString::to_string)
                })),
            }
        }
    }
    asker.remember(fresh)?;
    Ok(error)
}

fn id(position: usize) -> String {
    format!("d{position}")
}

fn request(group: &[Subject]) -> Request {
    let (mut candidates, mut asked) = (Vec::new(), Vec::new());
    for (
        position,
        Subject {
            path,
            kind,
            excerpt,
            ..
        },
    ) in group.iter().enumerate()
    {
        let id = id(position);
        let Excerpt {
            before,
            lines,
            after,
        } = excerpt;
        candidates.push(json!({ "id": id, "path": path, "kind": kind, "before": before, "lines": lines, "after": after }));
        asked.push((id.clone(), questions::debris(&id, *kind, path)));
    }
    Request {
        state: json!({ "candidates": candidates, "note": questions::NOTE }),
        questions: asked,
    }
}
