use proptest::prelude::*;

use super::*;
use crate::events::Time;
use crate::rules::outcome::{Gap, Judgment, Severity, SliceAnswer};

#[derive(Clone, Debug)]
enum Step {
    /// A turn changes a file. Jev gives this probability, or no answer.
    Turn(u8, Option<f64>),
    /// The oldest concern is judged again.
    Recheck(Option<f64>),
    Judged(u8),
}

fn tree(number: usize) -> Oid {
    format!("{number:040x}").parse().unwrap()
}

fn path(file: u8) -> RepoPath {
    RepoPath::new(file.to_string())
}

fn judged(before: Oid, after: usize, paths: Vec<RepoPath>, p: Option<f64>) -> RulesJudged {
    let mut judgment = Judgment {
        id: Some("R".into()),
        severity: Some(Severity::Error),
        ..Judgment::default()
    };
    match p {
        Some(p) => judgment.answers.push(SliceAnswer {
            paths,
            p,
            by_file: BTreeMap::new(),
        }),
        None => judgment.gap = Some(Gap::new(Reason::JevFailure, paths)),
    }
    RulesJudged {
        before,
        tree: tree(after),
        baseline: tree(0),
        tasks: Vec::new(),
        thresholds: Thresholds::default(),
        question_version: 1,
        model: None,
        error: None,
        recheck: None,
        rules: vec![RuleJudged::new(judgment, None, &Thresholds::default())],
    }
}

fn recheck(concern: &Concern, after: usize, p: Option<f64>) -> RulesJudged {
    let recheck = Recheck {
        since: concern.before.clone(),
        ids: concern.ids(),
        was_unavailable: concern.outcome == Outcome::Unavailable,
        named: concern.paths.clone(),
        paths: concern.paths.clone(),
        follows_only: false,
        was_awaited: false,
    };
    RulesJudged {
        recheck: Some(recheck),
        ..judged(concern.before.clone(), after, concern.paths.clone(), p)
    }
}

fn step() -> impl Strategy<Value = Step> {
    let answer = || prop::option::of(prop::sample::select(vec![0.1, 0.5, 0.9]));
    prop_oneof![
        3 => (0..3u8, answer()).prop_map(|(file, p)| Step::Turn(file, p)),
        2 => answer().prop_map(Step::Recheck),
        1 => (0..3u8).prop_map(Step::Judged),
    ]
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    /// Trees are numbered in order. A turn's doubt is `owed` until the file is reviewed, or is
    /// judged clean from a tree before that turn.
    #[test]
    fn no_doubt_is_forgotten_before_its_lines_are_read_or_reviewed(steps in prop::collection::vec(step(), 1..30)) {
        let mut state = RulesState::default();
        let mut owed: Vec<(RepoPath, Oid)> = Vec::new();
        for (step, seq) in steps.into_iter().zip(2usize..) {
            let event: Event = match (step, state.concerns.first()) {
                (Step::Turn(file, p), _) => {
                    owed.extend((p != Some(0.1)).then(|| (path(file), tree(seq - 1))));
                    judged(tree(seq - 1), seq, vec![path(file)], p).into()
                }
                (Step::Recheck(p), Some(concern)) => {
                    let is_read = |(path, since): &(RepoPath, Oid)| concern.paths.contains(path) && concern.before <= *since;
                    owed.retain(|doubt| p != Some(0.1) || !is_read(doubt));
                    recheck(concern, seq, p).into()
                }
                (Step::Recheck(_), None) => continue,
                (Step::Judged(file), _) => {
                    owed.retain(|(owing, _)| *owing != path(file));
                    let (baseline, tree, files) = (tree(0), tree(seq), Some(vec![path(file)]));
                    Reviewed { run: seq as Seq, verdict_id: String::new(), baseline, tree, files, parts: Vec::new() }.into()
                }
            };
            state.apply(&Record { seq: seq as Seq, ts: Time(0), event });

            for (path, since) in &owed {
                let will_read = |concern: &Concern| concern.paths.contains(path) && concern.before <= *since;
                prop_assert!(state.concerns.iter().any(will_read), "{path} since {since}");
                prop_assert!(state.rows_where(|pending| pending == path).iter().any(Finding::is_concern));
            }
            let saved = serde_json::to_string(&state).unwrap();
            prop_assert_eq!(&serde_json::from_str::<RulesState>(&saved).unwrap(), &state);
        }
    }
}

#[test]
fn the_state_does_not_grow_with_turns_that_repeat_a_finding() {
    let mut state = RulesState::default();
    for seq in 1..100 {
        let p = (seq % 2 == 0).then_some(0.9);
        let event = judged(tree(seq - 1), seq, vec![path(0)], p).into();
        state.apply(&Record {
            seq: seq as Seq,
            ts: Time(0),
            event,
        });
    }
    assert_eq!(state.concerns.len(), 2);
}
