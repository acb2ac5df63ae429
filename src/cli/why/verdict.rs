//! Why the pending verdict, or one row of it, is what it is.

use anyhow::Result;
use serde_json::json;

use super::Explanation;
use crate::display::words;
use crate::events::{Backend, Level, Run};
use crate::projections::verdict_file::FileRow;
use crate::projections::{State, Verdict, rules};
use crate::store::Store;
use crate::text::count;

/// More flagged files than this are counted and not named.
const FILES_NAMED: usize = 10;

pub(super) fn pending(store: &Store) -> Result<Option<(Verdict, Run, State)>> {
    let Some(verdict) = store.pending_verdict()? else {
        return Ok(None);
    };
    let locked = store.lock()?;
    Ok(locked.run()?.map(|run| (verdict, run, locked.state)))
}

pub(super) fn of_whole(verdict: &Verdict, run: &Run, state: &State) -> Explanation {
    let mut because = Vec::from_iter(
        verdict
            .false_claim
            .iter()
            .map(|claim| format!("False claim (p={:.2}): {}.", claim.p, claim.describe())),
    );
    for check in &verdict.checks {
        let weight = if check.failed() {
            " That forbids green."
        } else {
            ""
        };
        because.push(format!(
            "`{}`: {}.{weight}",
            check.command,
            check.describe()
        ));
    }
    let rules = rules::lines(&verdict.rules).into_iter();
    because.extend(rules.map(|(_, line)| line));
    let flagged: Vec<&FileRow> = verdict.files.iter().filter(|file| file.flagged).collect();
    for file in flagged.iter().take(FILES_NAMED) {
        because.push(format!("{} {}.", file.path, standing(file, run)));
    }
    if flagged.len() > FILES_NAMED {
        let more = count(flagged.len() - FILES_NAMED, "more flagged file");
        because.push(format!("`jev-lens show` lists {more}."));
    }
    because.extend(words::judge_trouble(verdict));
    if verdict.stale {
        because.push("The files have changed since they were judged. That forbids green.".into());
    }
    let notes = state.notes.iter().filter(|note| note.forbids_green);
    because.extend(notes.map(|note| format!("{} That forbids green.", note.text)));
    if verdict.judge.backend == Backend::Jev {
        let model = verdict.judge.model.as_deref().unwrap_or("Jev");
        if verdict.look.verdict == Level::Ok {
            let files = count(verdict.summary.files, "file");
            because.push(format!("{model} read {files} and flagged none."));
        }
        because.push(format!(
            "The chance that nothing needs a look is put at {:.2}; green needs {:.2} (JEV_LENS_GREEN).",
            verdict.look.p_ok, run.policy.green
        ));
    }
    because.extend(verdict.notify_only.as_deref().map(|why| {
        let why = match why {
            "tiny" => "the change is tiny and shows no risk",
            "strip" => "it follows a strip",
            _ => "only ignored files changed",
        };
        format!("There is no popup, because {why}.")
    }));
    Explanation {
        summary: format!("Verdict {}: {}", verdict.id, words::answer(verdict)),
        because,
        facts: json!({
            "id": verdict.id,
            "look": verdict.look,
            "judge": verdict.judge,
            "policy": run.policy,
            "question_version": run.question_version,
        }),
    }
}

fn standing(file: &FileRow, run: &Run) -> String {
    let evidence = run.files.iter().find(|evidence| evidence.path == file.path);
    let mut signals = evidence.iter().flat_map(|evidence| &evidence.signals);
    let threshold = run.policy.file_threshold;
    match (file.attention, signals.find(|signal| signal.decisive)) {
        (None, _) => {
            let cause = file.reasons.first().map(words::reason).unwrap_or_default();
            format!("was not judged, which forbids green: {cause}")
        }
        (_, Some(signal)) => format!("is flagged whatever Jev says: {}", signal.text),
        (Some(p), _) if file.flagged => {
            format!("is flagged: it scores {p:.2}, and the threshold is {threshold:.2}")
        }
        (Some(p), _) => {
            format!("is not flagged: it scores {p:.2}, under the threshold of {threshold:.2}")
        }
    }
}

pub(super) fn of_file(file: &FileRow, verdict: &Verdict, run: &Run) -> Explanation {
    let evidence = run.files.iter().find(|evidence| evidence.path == file.path);
    let rank = verdict.files.iter().take_while(|row| *row != file).count() + 1;
    let mut because = vec![format!(
        "It ranks {rank} of {}, with +{} -{}.",
        verdict.files.len(),
        file.added,
        file.removed
    )];
    if let Some(evidence) = evidence {
        because.push(match &evidence.jev {
            Some(answer) => format!("Jev: needs a look, p={:.2}.", answer.look),
            None => "Jev did not score it.".into(),
        });
        because.extend(words::kind(file).map(|kind| format!("Kind of change: {kind}")));
        because.push(format!("Local judge: {:.2}.", evidence.local));
    }
    because.extend(file.reasons.iter().map(words::reason));
    because.extend(words::debris(file).map(|debris| format!("To strip: {debris}.")));
    because.extend(words::author(file).map(|author| format!("Author: {author}.")));
    let prompt = file.prompt_index.and_then(|at| verdict.prompts.get(at));
    let prompt = prompt.filter(|prompt| !prompt.is_empty());
    because.extend(prompt.map(|it| format!("Prompt: {}", crate::text::shorten(it, 200))));
    Explanation {
        summary: format!("{} {}", file.path, standing(file, run)),
        because,
        facts: json!({ "row": file, "policy": run.policy }),
    }
}
