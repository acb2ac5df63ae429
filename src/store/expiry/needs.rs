//! The texts and objects that must outlive their age, because pending work refers to them.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::{Value, json};

use crate::events::{Event, Journal, Position, Seq, Time};
use crate::git::{Oid, Repo};
use crate::judge::prompts;
use crate::projections::{Actor, State};
use crate::tracking::Authorship;

#[derive(Default)]
pub struct Needs {
    /// By hash.
    pub texts: BTreeSet<String>,
    pub trees: Vec<Oid>,
    pub blobs: Vec<Oid>,
}

impl Needs {
    pub fn of(state: &State, journal: &Journal, repo: &Repo, cutoff: Time) -> Result<Self> {
        let mut needs = Self::default();
        needs.add_snapshots(state);
        needs.add_strips(journal, cutoff)?;
        needs.add_texts_in(&json!([state.rules, state.delivery]));

        let mut events = prompts_of_turns(state);
        if let Some(position) = &state.position {
            events.extend(prompts_of_marks(repo, position)?);
        }
        for &prompt in &events {
            let task = state.turns.task(prompt, prompts::EARLIER).into_iter();
            needs.texts.extend(task.map(|it| it.text.hash.clone()));
        }
        events.extend(state.unjudged_stops.iter().map(|stop| stop.seq));
        let pending = state.current.iter().filter(|current| !current.reviewed);
        events.extend(pending.map(|current| current.run));
        for seq in events {
            match journal.record(seq)?.map(|record| record.event) {
                Some(Event::Prompt(prompt)) => needs.add_texts_in(&json!(prompt)),
                Some(Event::Stop(stop)) => needs.add_texts_in(&json!(stop)),
                Some(Event::Judged(run)) => {
                    needs.add_texts_in(&json!(run));
                    needs.trees.extend([run.baseline, run.tree]);
                }
                _ => {}
            }
        }
        Ok(needs)
    }

    fn add_texts_in(&mut self, value: &Value) {
        let hashes = strings_named("text_ref", value).into_iter();
        self.texts.extend(hashes.map(str::to_owned));
    }

    fn add_snapshots(&mut self, state: &State) {
        let turns = &state.turns;
        let pictures = (turns.observations.iter().map(|waiting| &waiting.picture))
            .chain(turns.latest.iter().map(|latest| &latest.picture))
            .chain(state.position.iter().map(|position| &position.seen));
        for picture in pictures {
            self.trees.push(picture.tree.clone());
            self.blobs.push(picture.tips.clone());
        }
        let mut trees: Vec<&Oid> = Vec::new();
        if let Some(position) = &state.position {
            trees.extend([&position.baseline, &position.marks, &position.head_tree]);
        }
        for (_, review) in &state.reviews {
            trees.extend([&review.baseline, &review.tree]);
        }
        for (_, span) in &state.spans {
            trees.extend([&span.began, &span.before, &span.after]);
        }
        for concern in state.rules.concerns() {
            trees.extend([&concern.before, &concern.tree, &concern.baseline]);
        }
        trees.extend(state.baseline.iter().map(|baseline| &baseline.tree));
        trees.extend(state.notes.iter().flat_map(|note| &note.last_baseline));
        self.trees.extend(trees.into_iter().cloned());

        // Sessions, waiting observations and the activity under way each name one.
        let turns = json!(turns);
        let began = strings_named("began", &turns).into_iter();
        self.trees.extend(began.flat_map(str::parse::<Oid>));
    }

    /// The last strip can always be undone, and earlier ones until they expire.
    fn add_strips(&mut self, journal: &Journal, cutoff: Time) -> Result<()> {
        const END: Seq = i64::MAX as Seq;
        let mut before = END;
        while let Some(record) = journal.newest_before("stripped", before)?
            && (before == END || record.ts > cutoff)
        {
            if let Event::Stripped(strip) = record.event {
                let files = strip.files.into_iter();
                self.blobs.extend(files.map(|file| file.before));
            }
            before = record.seq;
        }
        Ok(())
    }
}

/// The prompts of turns that are under way, or that no judge has covered.
fn prompts_of_turns(state: &State) -> BTreeSet<Seq> {
    let mut prompts = BTreeSet::new();
    for (id, session) in &state.turns.sessions {
        let mut stops = state.unjudged_stops.iter();
        if session.open || stops.any(|stop| stop.session_id == *id) {
            prompts.extend(session.prompt);
        }
    }
    for observation in &state.turns.observations {
        if let Actor::Agent(activity) = &observation.actor {
            prompts.extend(&activity.prompts);
        }
    }
    prompts.extend(state.spans.iter().flat_map(|(_, span)| &span.prompts));
    prompts
}

/// The prompts behind unreviewed lines in the working tree, on a branch or in the latest stash.
///
/// A mark alone is not enough: that of a line which was thrown away stays for good.
fn prompts_of_marks(repo: &Repo, position: &Position) -> Result<BTreeSet<Seq>> {
    let mut prompts = BTreeSet::new();
    if position.marks == repo.empty_tree() {
        return Ok(prompts);
    }
    let mut trees = BTreeSet::from([position.seen.tree.clone()]);
    for (name, tip) in repo.tips()? {
        if name.starts_with("refs/heads/") {
            trees.insert(repo.commit(&tip)?.tree);
        } else if name == "refs/stash" {
            let stash = repo.commit(&tip)?;
            if let Some(untracked_files) = stash.parents.get(2) {
                trees.insert(repo.commit(untracked_files)?.tree);
            }
            trees.insert(stash.tree);
        }
    }
    let authorship = Authorship::at(repo, position)?;
    for tree in trees {
        for change in repo.changes(&position.baseline, &tree)? {
            prompts.extend(authorship.of(&change)?.prompts);
        }
    }
    Ok(prompts)
}

/// Every string in `value`, at any depth, that is held by a field called `name`.
fn strings_named<'a>(name: &str, value: &'a Value) -> Vec<&'a str> {
    let (mut found, mut waiting) = (Vec::new(), vec![value]);
    while let Some(value) = waiting.pop() {
        found.extend(value[name].as_str());
        match value {
            Value::Array(items) => waiting.extend(items),
            Value::Object(fields) => waiting.extend(fields.values()),
            _ => {}
        }
    }
    found
}
