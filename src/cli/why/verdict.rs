//! Why the pending verdict, or one row of it, is what it is.

use anyhow::Result;
use serde_json::json;

use super::Explanation;
use crate::events::Run;
use crate::projections::Verdict;
use crate::projections::verdict::{FileRow, Flag, Reason, SIZE};
use crate::store::Store;
use crate::text::{count, probability};

/// More flagged files than this are counted and not named.
const FILES_NAMED: usize = 10;

pub(super) fn pending(store: &Store) -> Result<Option<(Verdict, Run)>> {
    if !store.exists() {
        return Ok(None);
    }
    let view = store.read()?;
    Ok(view
        .pending_verdict()?
        .zip(view.last_run()?.shown().cloned()))
}

pub(super) fn of_whole(verdict: &Verdict, run: &Run) -> Explanation {
    let labels = &verdict.labels;
    let blockers = verdict.blockers.iter();
    let mut because: Vec<String> = blockers
        .map(|blocker| format!("Not green: {}.", blocker.text))
        .collect();

    let flagged: Vec<&FileRow> = verdict.files.iter().filter(|file| file.flagged).collect();
    for file in flagged.iter().take(FILES_NAMED) {
        because.push(format!("{} {}.", file.path, file.labels.standing));
    }
    if flagged.len() > FILES_NAMED {
        let more = count(flagged.len() - FILES_NAMED, "more flagged file");
        because.push(format!("`jev-lens show` lists {more}."));
    }
    because.extend(
        labels
            .remarks
            .iter()
            .map(|it| format!("{}: {}", it.topic, it.text)),
    );
    let why_local = verdict
        .judge
        .error
        .as_ref()
        .filter(|why| !because.iter().any(|it| it.contains(&***why)));
    because.extend(why_local.map(|why| format!("No model judged it: {why}")));
    let gaps_of = |file: &FileRow| {
        Vec::from_iter(file.gaps.iter().map(|gap| format!("{}: {gap}", file.path)))
    };
    let gaps: Vec<String> = verdict.files.iter().flat_map(gaps_of).collect();
    because.extend(gaps.iter().take(FILES_NAMED).cloned());
    if gaps.len() > FILES_NAMED {
        because.push(format!(
            "`jev-lens why FILE` has {}.",
            count(gaps.len() - FILES_NAMED, "more such note")
        ));
    }
    because.push(format!("{} · {}", labels.size, labels.judge));
    because.extend(labels.chance.iter().chain(&labels.quiet).cloned());

    Explanation {
        summary: format!("Verdict {}: {}", verdict.id, labels.answer),
        because,
        facts: json!({
            "id": verdict.id,
            "look": verdict.look,
            "blockers": verdict.blockers,
            "interrupt": verdict.interrupt,
            "judge": verdict.judge,
            "policy": run.policy,
            "question_version": run.question_version,
        }),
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
            Some(answer) => format!("Jev: needs a look, p={}.", probability(answer.look)),
            None => "Jev did not score it.".into(),
        });
        let reviewed = evidence.review.as_ref().and_then(|review| review.p);
        because.extend(reviewed.map(|p| format!("Reviewer: has a fault, p={}.", probability(p))));
        if file.flagged_by == Some(Flag::Signal) {
            because.push(format!("With its signals it scores {}.", file.labels.score));
        }
        because.extend(evidence.declarations.iter().map(|it| format!("It {it}.")));
        because.extend(file.gaps.iter().cloned());
    }
    let labels = &file.labels;
    let kind = [&labels.kind]
        .into_iter()
        .chain(&labels.asides)
        .chain(&labels.debris);
    because.push(kind.cloned().collect::<Vec<_>>().join(" · "));
    let is_told = |reason: &&Reason| {
        reason.code == SIZE && evidence.is_some_and(|it| it.declarations.is_some())
    };
    because.extend(
        file.reasons
            .iter()
            .filter(|it| !is_told(it))
            .map(ToString::to_string),
    );
    for hunk in &file.hunks {
        let flagged = if hunk.flagged { ", flagged" } else { "" };
        let prompt = hunk
            .prompt_index
            .map(|index| format!(", prompt {}", index + 1))
            .unwrap_or_default();
        let fold = hunk
            .fold
            .map(|fold| format!(", folded as lines {}", fold.describe()))
            .unwrap_or_default();
        because.push(format!(
            "Hunk {}: {hunk}, +{} -{}{prompt}{flagged}{fold}",
            hunk.id, hunk.added, hunk.removed
        ));
    }
    let prompt = file.prompt_index.and_then(|at| verdict.prompts.get(at));
    let prompt = prompt.filter(|prompt| !prompt.is_empty());
    because.extend(prompt.map(|it| format!("Prompt: {}", crate::text::shorten(it, 200))));
    Explanation {
        summary: format!("{} {}", file.path, labels.standing),
        because,
        facts: json!({ "row": file, "policy": run.policy }),
    }
}
