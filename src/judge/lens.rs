//! Asks Jev whether each part of each patch needs a look, and of what kind.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::evidence::PendingFile;
use super::prompts::Prompts;
use super::{Context, questions};
use crate::ask::Asker;
use crate::ask::grouping::{Item, ask_in_groups};
use crate::events::{FileAnswer, Overall, Status};
use crate::jev::{Reply, Request};
use crate::projections::Turns;
use crate::{privacy, text};

const MAX_PROMPT_CHARS: usize = 2000;
const MAX_OPTION_CHARS: usize = 600;

/// A patch this small that is still refused as too large will not be helped by halving.
const MIN_DIVISIBLE_BYTES: usize = 300;

pub const UNANSWERED: &str = "Jev's reply left a question unanswered";

#[derive(Clone)]
struct Part {
    key: String,
    path: String,
    status: Status,
    patch: String,
    /// The prompts that explain the file, by index, each cut to its share of the state.
    task: Vec<(usize, String)>,
    /// The prompts among which the turns could not choose.
    suspects: Vec<usize>,
}

impl Item for Part {
    fn bytes(&self) -> usize {
        self.patch.len() + self.path.len()
    }

    fn halves(&self) -> Option<[Self; 2]> {
        let middle = self.patch.floor_char_boundary(self.patch.len() / 2);
        let line_start = self.patch[..middle]
            .rfind('\n')
            .map(|feed| feed + 1)
            .filter(|&start| start > middle / 2);
        let halves = self.patch.split_at(line_start.unwrap_or(middle));
        let half = |patch: &str| Self {
            patch: patch.to_owned(),
            ..self.clone()
        };
        (self.patch.len() >= MIN_DIVISIBLE_BYTES).then(|| [half(halves.0), half(halves.1)])
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct PartAnswer {
    look: f64,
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

/// Fills in Jev's answers on `files`, asking only about parts that it has not seen.
pub fn ask(
    context: &Context<'_>,
    asker: &mut Asker<'_>,
    files: &mut [PendingFile],
    (prompts, turns): (&Prompts, &Turns),
    rules: &[String],
) -> Result<Findings> {
    let parts: Vec<Vec<Part>> = files
        .iter_mut()
        .map(|file| parts_of(context, asker, file, (prompts, turns), rules))
        .collect();
    let mut answers: HashMap<String, PartAnswer> = HashMap::new();
    for part in parts.iter().flatten() {
        answers.extend(
            asker
                .cached(&part.key)?
                .map(|answer| (part.key.clone(), answer)),
        );
    }
    let wanted = unsettled(&parts, &answers, context.settings.policy.green);

    let request_for = |group: &[Part]| request(group, rules);
    let (mut fresh, mut failures) = (HashMap::<String, PartAnswer>::new(), HashMap::new());
    let mut error = None;
    for (group, reply) in ask_in_groups(
        asker,
        "lens",
        wanted,
        context.settings.max_chars,
        request_for,
    )? {
        for (position, part) in group.iter().enumerate() {
            match reply
                .as_ref()
                .map(|reply| read_answer(reply, &group, position))
            {
                Ok(Some(answer)) => {
                    if answer.kind.is_none() || answer.group.is_none() {
                        error.get_or_insert_with(|| UNANSWERED.to_owned());
                    }
                    keep_worse(
                        fresh
                            .entry(part.key.clone())
                            .or_insert_with(|| answer.clone()),
                        answer,
                    );
                }
                failed => {
                    let cause = failed
                        .err()
                        .map_or_else(|| UNANSWERED.to_owned(), ToString::to_string);
                    error.get_or_insert_with(|| cause.clone());
                    failures.insert(part.key.clone(), cause);
                }
            }
        }
    }
    // A part that was halved is answered only if both halves were.
    let (whole, partial): (Vec<_>, Vec<_>) = fresh
        .into_iter()
        .partition(|(key, _)| !failures.contains_key(key));
    asker.remember(whole.iter().cloned())?;
    failures.retain(|key, _| !answers.contains_key(key));
    answers.extend(whole.into_iter().chain(partial));

    asker
        .models
        .extend(answers.values().map(|answer| answer.model.clone()));
    for (file, parts) in files.iter_mut().zip(&parts) {
        conclude(file, parts, &answers);
        // With no answer at all, the local judge speaks for every file instead.
        if !answers.is_empty()
            && let Some(cause) = parts.iter().find_map(|part| failures.get(&part.key))
        {
            file.evidence.unread = Some(cause.clone().into());
        }
    }
    let part_count = parts
        .iter()
        .flatten()
        .map(|part| &part.key)
        .collect::<BTreeSet<_>>()
        .len();
    Ok(Findings {
        overall: overall(&answers, part_count),
        error,
    })
}

fn parts_of(
    context: &Context<'_>,
    asker: &Asker<'_>,
    file: &mut PendingFile,
    (prompts, turns): (&Prompts, &Turns),
    rules: &[String],
) -> Vec<Part> {
    let indexes = prompts.task_indexes(turns, &file.attribution.prompts);
    let share = (context.settings.max_chars / 5 / indexes.len().max(1)).min(MAX_PROMPT_CHARS);
    let task: Vec<(usize, String)> = indexes
        .into_iter()
        .map(|index| (index, text::shorten(prompts.text(index), share).into()))
        .collect();
    let mut suspects = prompts.indexes(&file.attribution.likeliest);
    suspects.retain(|suspect| task.iter().any(|(index, _)| index == suspect));
    if suspects.len() < 2 {
        suspects.clear();
    }
    let task_texts: Vec<&String> = task.iter().map(|(_, text)| text).collect();
    let path = privacy::redact(file.evidence.path.as_str()).into_owned();
    let status = file.evidence.status;
    let shared = asker.key(&(
        "lens",
        questions::VERSION,
        rules,
        task_texts,
        suspects.len(),
        &path,
        status,
    ));
    let part = |patch: String| Part {
        key: asker.key(&(&shared, &patch)),
        path: path.clone(),
        status,
        patch,
        task: task.clone(),
        suspects: suspects.clone(),
    };
    std::mem::take(&mut file.parts)
        .into_iter()
        .map(part)
        .collect()
}

fn prompt_id(index: usize) -> String {
    format!("p{index}")
}

fn request(group: &[Part], rules: &[String]) -> Request {
    let mut prompts: BTreeMap<usize, &str> = BTreeMap::new();
    let (mut files, mut asked) = (Vec::new(), Vec::new());
    for (position, part) in group.iter().enumerate() {
        for (index, text) in &part.task {
            let longest = prompts.entry(*index).or_default();
            *longest = std::cmp::max_by_key(*longest, text.as_str(), |text| text.len());
        }
        let mut file = json!({ "path": part.path, "status": part.status, "patch": part.patch });
        let mut subject = format!("`{}`", part.path);
        let same_file = |other: &&Part| other.path == part.path;
        if group.iter().filter(same_file).count() > 1 {
            let number = group[..=position].iter().filter(same_file).count();
            file["part"] = number.into();
            subject += &format!(" (part {number})");
        }
        files.push(file);

        let has_task = !part.task.is_empty();
        asked.push((
            format!("f{position}_look"),
            questions::file_look(&subject, has_task),
        ));
        asked.push((
            format!("f{position}_kind"),
            questions::file_kind(&subject, has_task),
        ));
        if !part.suspects.is_empty() {
            let suspects = part
                .task
                .iter()
                .filter(|(index, _)| part.suspects.contains(index));
            let options: Vec<_> = suspects
                .map(|(index, text)| (prompt_id(*index), text::shorten(text, MAX_OPTION_CHARS)))
                .collect();
            let options: Vec<(&str, &str)> = options
                .iter()
                .map(|(id, text)| (id.as_str(), text.as_ref()))
                .collect();
            asked.push((
                format!("f{position}_prompt"),
                questions::file_prompt(&subject, &options),
            ));
        }
    }
    asked.insert(
        0,
        (
            "look".into(),
            questions::overall_look(group.iter().all(|part| !part.task.is_empty())),
        ),
    );
    let prompts: Vec<Value> = prompts
        .into_iter()
        .map(|(index, text)| json!({ "id": prompt_id(index), "text": text }))
        .collect();
    Request {
        state: json!({ "prompts": prompts, "rules": rules, "files": files, "note": questions::NOTE }),
        questions: asked,
    }
}

fn read_answer(reply: &Reply, group: &[Part], position: usize) -> Option<PartAnswer> {
    let keys: BTreeSet<&str> = group.iter().map(|part| part.key.as_str()).collect();
    let id = text::digest(keys.iter().copied().collect::<String>(), 16);
    let suspect = reply
        .choice(&format!("f{position}_prompt"))
        .and_then(|answer| {
            let chosen = group[position]
                .suspects
                .iter()
                .position(|&index| prompt_id(index) == answer.choice)?;
            Some((chosen, answer.confidence))
        });
    Some(PartAnswer {
        look: reply.noul(&format!("f{position}_look"))?,
        kind: reply
            .choice(&format!("f{position}_kind"))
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

/// Joins the answers on two halves of one part.
fn keep_worse(known: &mut PartAnswer, other: PartAnswer) {
    let groups = known.group.take().zip(other.group.clone());
    if other.look > known.look {
        *known = other;
    }
    known.group = groups.map(|(a, b)| if a.look >= b.look { a } else { b });
}

fn conclude(file: &mut PendingFile, parts: &[Part], answers: &HashMap<String, PartAnswer>) {
    let answered = parts
        .iter()
        .filter_map(|part| Some((part, answers.get(&part.key)?)));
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

/// The parts to ask about: those with no whole answer, and those left over from a group that
/// worried Jev, since the worry may have been about them.
fn unsettled(parts: &[Vec<Part>], answers: &HashMap<String, PartAnswer>, green: f64) -> Vec<Part> {
    let intact = intact_groups(answers);
    let holds = |group: &GroupAnswer| 1.0 - group.look >= green || intact.contains_key(&*group.id);
    let is_settled =
        |answer: &PartAnswer| answer.kind.is_some() && answer.group.as_ref().is_some_and(holds);
    let parts = parts.iter().flatten();
    parts
        .filter(|part| !answers.get(&part.key).is_some_and(is_settled))
        .cloned()
        .collect()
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
