//! Asks Jev whether each hunk needs a look, and of what kind.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::evidence::PendingFile;
use super::prompts::{Task, Tasks};
use super::questions::{self, Given};
use super::{Context, material};
use crate::ask::{Asker, Batching, Subject};
use crate::events::{FileAnswer, Overall, Status};
use crate::jev::{Error, Reply, Request, Size};
use crate::privacy::{Redacted, RedactedJson};
use crate::text;

const MAX_OPTION_CHARS: usize = 600;

/// A patch this small that is still refused as too large will not be helped by halving.
const MIN_DIVISIBLE_BYTES: usize = 300;

#[derive(Clone)]
struct Part<'a> {
    key: String,
    path: Redacted,
    status: Status,
    hunk: Option<usize>,
    symbol: Option<Redacted>,
    patch: Redacted,
    task: Rc<Task>,
    /// The prompts among which the turns could not choose.
    suspects: Vec<usize>,
    rules: &'a [Redacted],
    /// A group's answer below this certainty is a worry.
    green: f64,
}

#[derive(Clone, Serialize, Deserialize)]
struct PartAnswer {
    look: f64,
    /// Whether every concern was answered.
    is_whole: bool,
    kind: Option<(String, f64)>,
    /// A position among the part's suspects.
    suspect: Option<(usize, f64)>,
    model: String,
    group: Option<GroupAnswer>,
}

/// Jev's answer on all the parts of one request. It holds only while all of them are pending.
#[derive(Clone, Serialize, Deserialize)]
struct GroupAnswer {
    id: String,
    size: usize,
    look: f64,
}

pub struct Findings {
    pub overall: Option<Overall>,
    pub error: Option<String>,
}

/// Whether some part of `file` has no answer in the cache.
pub fn needs_request(
    context: &Context<'_>,
    asker: &Asker<'_>,
    file: &PendingFile,
    tasks: &Tasks<'_>,
) -> Result<bool> {
    for part in parts_of(context, asker, file, tasks) {
        if asker.journal().cached_answer(&part.key)?.is_none() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Fills in Jev's answers on `files`, asking only about parts that it has not seen.
pub fn ask(
    context: &Context<'_>,
    asker: &mut Asker<'_>,
    files: &mut [PendingFile],
    tasks: &Tasks<'_>,
) -> Result<Findings> {
    let parts = files
        .iter()
        .map(|file| parts_of(context, asker, file, tasks));
    let parts: Vec<Vec<Part<'_>>> = parts.collect();
    let inquiry = asker.prepare(
        parts.concat(),
        Batching::of_state(context.settings.max_chars),
    )?;
    let answers = asker.ask("lens", inquiry)?;
    let known = &answers.known;
    asker
        .models
        .extend(known.values().map(|it| it.model.clone()));
    for (file, parts) in files.iter_mut().zip(&parts) {
        conclude(file, parts, known);
        // With no answer at all, the local judge speaks for every file instead.
        if !known.is_empty()
            && let Some(cause) = parts.iter().find_map(|part| answers.failed.get(&part.key))
        {
            file.evidence.unread = Some(cause.to_string().into());
        }
    }
    let keys: BTreeSet<&str> = parts.iter().flatten().map(Part::key).collect();
    let has_gaps = known
        .values()
        .any(|it| !it.is_whole || it.kind.is_none() || it.group.is_none());
    let error = answers.error.or(has_gaps.then_some(Error::Unanswered));
    Ok(Findings {
        overall: overall(known, keys.len()),
        error: error.map(|error| error.to_string()),
    })
}

fn parts_of<'a>(
    context: &Context<'_>,
    asker: &Asker<'_>,
    file: &PendingFile,
    tasks: &Tasks<'a>,
) -> Vec<Part<'a>> {
    let (path, status) = (
        Redacted::new(file.evidence.path.as_str()),
        file.evidence.status,
    );
    let likeliest = tasks.brief.prompts.indexes(&file.attribution.likeliest);
    let part = |part: &material::Part| {
        let task = tasks.behind(&part.causes);
        let mut suspects = likeliest.clone();
        suspects.retain(|suspect| task.prompts.iter().any(|(index, _)| index == suspect));
        if suspects.len() < 2 {
            suspects.clear();
        }
        // Without its line numbers, so that an edit above it does not have it asked again.
        let lines: Vec<&str> = part
            .patch
            .split('\n')
            .filter(|line| !line.starts_with("@@"))
            .collect();
        let about = (
            &task.hash,
            suspects.len(),
            &path,
            status,
            &part.symbol,
            lines,
        );
        Part {
            key: asker.key(&("lens", questions::VERSION, about)),
            path: path.clone(),
            status,
            hunk: part.hunk,
            symbol: part.symbol.clone(),
            patch: part.patch.clone(),
            task,
            suspects,
            rules: tasks.brief.rules,
            green: context.settings.policy.green,
        }
    };
    file.parts.iter().map(part).collect()
}

impl Part<'_> {
    fn given(&self) -> Given {
        Given {
            has_task: !self.task.prompts.is_empty(),
            has_rules: !self.rules.is_empty(),
        }
    }
}

/// "f3_look".
fn question_id(position: usize, name: &'static str) -> Redacted {
    let mut id = Redacted::fixed("f");
    id.push_number(position);
    id.push_fixed("_");
    id.push_fixed(name);
    id
}

fn prompt_id(index: usize) -> String {
    format!("p{index}")
}

impl Subject for Part<'_> {
    type Answer = PartAnswer;

    fn key(&self) -> &str {
        &self.key
    }

    fn size(&self) -> Size {
        Size::bytes(self.patch.len() + self.path.len())
    }

    fn request(group: &[Self]) -> Request {
        let mut questions = vec![("look".into(), questions::overall_look())];
        let mut files = Vec::new();
        for (position, part) in group.iter().enumerate() {
            let file = RedactedJson::object()
                .with("path", &part.path)
                .with("status", part.status.letter())
                .with_some("in", part.symbol.as_ref())
                .with("patch", &part.patch);
            files.push(file);

            let subject = questions::subject(position, &part.path);
            let mut add = |name, it| questions.push((question_id(position, name), it));
            for concern in questions::concerns(part.given()) {
                add(concern.id, concern.about(&subject));
            }
            add("kind", questions::kind(&subject, part.given()));
            if !part.suspects.is_empty() {
                let suspects = part
                    .task
                    .prompts
                    .iter()
                    .filter(|it| part.suspects.contains(&it.0));
                let options = suspects.map(|it| (prompt_id(it.0), it.1.shorten(MAX_OPTION_CHARS)));
                add("prompt", questions::prompt(&subject, options));
            }
        }
        let prompts = Task::joined(group.iter().map(|part| &*part.task));
        let prompt = |(index, text): (&usize, &&Redacted)| {
            RedactedJson::object()
                .with("id", prompt_id(*index))
                .with("text", *text)
        };
        // Even an empty list can sway an answer.
        let rules = group[0].rules;
        let state = RedactedJson::object()
            .with_some(
                "prompts",
                (!prompts.is_empty()).then(|| RedactedJson::from_iter(prompts.iter().map(prompt))),
            )
            .with_some(
                "rules",
                (!rules.is_empty()).then(|| RedactedJson::from_iter(rules)),
            )
            .with("files", RedactedJson::from_iter(files))
            .with("note", questions::NOTE);
        Request { state, questions }
    }

    fn read(reply: &Reply, group: &[Self], position: usize) -> Option<PartAnswer> {
        let keys: BTreeSet<&str> = group.iter().map(Self::key).collect();
        let id = text::digest(keys.iter().copied().collect::<String>(), 16);
        let suspect = reply
            .choice(&question_id(position, "prompt"))
            .and_then(|answer| {
                let chosen = group[position]
                    .suspects
                    .iter()
                    .position(|&index| prompt_id(index) == answer.choice)?;
                Some((chosen, answer.confidence))
            });
        let concerns = questions::concerns(group[position].given());
        let answers = concerns.map(|concern| reply.noul(&question_id(position, concern.id)));
        let answers: Vec<Option<f64>> = answers.collect();
        Some(PartAnswer {
            look: answers.iter().flatten().copied().reduce(f64::max)?,
            is_whole: !answers.contains(&None),
            kind: reply
                .choice(&question_id(position, "kind"))
                .map(|kind| (kind.choice.clone(), kind.confidence)),
            suspect,
            model: reply.model.clone(),
            group: reply.noul("look").map(|look| GroupAnswer {
                id,
                size: keys.len(),
                look,
            }),
        })
    }

    fn halves(&self) -> Option<[Self; 2]> {
        let middle = self.patch.floor_char_boundary(self.patch.len() / 2);
        let line_start = self.patch[..middle].rfind('\n').map(|feed| feed + 1);
        let line_start = line_start.filter(|&start| start > middle / 2);
        let halves = self.patch.split_at(line_start.unwrap_or(middle));
        let half = |text| Self {
            patch: self.patch.part(text),
            ..self.clone()
        };
        (self.patch.len() >= MIN_DIVISIBLE_BYTES).then(|| [half(halves.0), half(halves.1)])
    }

    fn join(known: &mut PartAnswer, other: PartAnswer) {
        let groups = known.group.take().zip(other.group.clone());
        let is_whole = known.is_whole && other.is_whole;
        if other.look > known.look {
            *known = other;
        }
        known.is_whole = is_whole;
        known.group = groups.map(|(a, b)| if a.look >= b.look { a } else { b });
    }

    /// Those with no whole answer, and those that remain of a group that worried Jev, since the
    /// worry may have been about them.
    fn stale(parts: &[Self], cached: &HashMap<String, PartAnswer>) -> HashSet<String> {
        let intact = intact_groups(cached);
        let is_settled = |part: &&Self| {
            let holds =
                |it: &GroupAnswer| 1.0 - it.look >= part.green || intact.contains_key(&*it.id);
            let answer = cached
                .get(&part.key)
                .filter(|answer| answer.is_whole && answer.kind.is_some());
            answer.and_then(|it| it.group.as_ref()).is_some_and(holds)
        };
        let stale = parts.iter().filter(|part| !is_settled(part));
        stale.map(|part| part.key.clone()).collect()
    }
}

fn conclude(file: &mut PendingFile, parts: &[Part<'_>], answers: &HashMap<String, PartAnswer>) {
    let answered = parts
        .iter()
        .filter_map(|part| Some((part, answers.get(&part.key)?)));
    for (part, answer) in answered.clone() {
        if let Some(hunk) = part.hunk.and_then(|at| file.evidence.hunks.get_mut(at)) {
            hunk.raise_to(answer.look);
        }
    }
    if let Some((part, worst)) = answered.max_by(|(_, a), (_, b)| a.look.total_cmp(&b.look)) {
        file.evidence.jev = Some(FileAnswer {
            look: worst.look,
            kind: worst.kind.clone(),
        });
        let chosen = worst
            .suspect
            .and_then(|(position, confidence)| Some((*part.suspects.get(position)?, confidence)));
        file.cause = file.cause.or(chosen);
    }
}

/// By id, the groups whose parts are all still pending.
fn intact_groups(answers: &HashMap<String, PartAnswer>) -> HashMap<&str, &GroupAnswer> {
    let mut members: HashMap<&str, (usize, &GroupAnswer)> = HashMap::new();
    for group in answers.values().filter_map(|answer| answer.group.as_ref()) {
        members.entry(&group.id).or_insert((0, group)).0 += 1;
    }
    let members = members.into_iter();
    members
        .filter_map(|(id, (pending, group))| (pending == group.size).then_some((id, group)))
        .collect()
}

fn overall(answers: &HashMap<String, PartAnswer>, part_count: usize) -> Option<Overall> {
    let intact = intact_groups(answers).into_values();
    let worst = intact.max_by(|a, b| a.look.total_cmp(&b.look))?;
    Some(Overall {
        look: worst.look,
        whole: worst.size == part_count,
    })
}
