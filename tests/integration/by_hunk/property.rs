//! Any sequence of keep, revert and undo leaves each place as the agent or the baseline had it.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const PLACES: usize = 4;

#[derive(Clone, Copy, Debug)]
enum Step {
    Keep(usize),
    Revert(usize),
    RevertFile,
    UndoKeep,
    UndoRevert,
    Judge,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fate {
    Pending,
    Kept,
    Reverted,
}

#[derive(Debug)]
struct Shape {
    /// For each place, how many lines the agent removes and adds.
    sizes: Vec<(usize, usize)>,
    ending: &'static str,
    ends_bare: bool,
}

impl Shape {
    /// The file with the agent's lines at the places that are `changed`, and the line of each place.
    fn text(&self, changed: impl Fn(usize) -> bool) -> (String, Vec<usize>) {
        let (mut lines, mut starts) = (Vec::new(), Vec::new());
        for (place, &(removed, added)) in self.sizes.iter().enumerate() {
            lines.extend((0..5).map(|n| format!("between {place} {n}")));
            starts.push(lines.len() + 1);
            let (word, count) = if changed(place) {
                ("new é", added)
            } else {
                ("old", removed)
            };
            lines.extend((0..count).map(|n| format!("{word} {place} {n}")));
        }
        let last_ending = if self.ends_bare { "" } else { self.ending };
        (lines.join(self.ending) + last_ending, starts)
    }
}

fn shapes() -> impl Strategy<Value = Shape> {
    let size = (0..3usize, 0..3usize).prop_filter("a place changes", |size| *size != (0, 0));
    let sizes = (
        prop::collection::vec(size, PLACES - 1),
        (1..3usize, 1..3usize),
    );
    (
        sizes,
        prop::sample::select(vec!["\n", "\r\n"]),
        any::<bool>(),
    )
        .prop_map(|((mut sizes, last), ending, ends_bare)| {
            sizes.push(last);
            Shape {
                sizes,
                ending,
                ends_bare,
            }
        })
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let step = prop_oneof![
        3 => (0..PLACES).prop_map(Step::Keep),
        3 => (0..PLACES).prop_map(Step::Revert),
        1 => Just(Step::RevertFile),
        1 => Just(Step::UndoKeep),
        1 => Just(Step::UndoRevert),
        1 => Just(Step::Judge),
    ];
    prop::collection::vec(step, 4..10)
}

fn play(shape: &Shape, steps: &[Step]) {
    let sandbox = Sandbox::with_files(&[(FILE, &shape.text(|_| false).0)]);
    let agent = Agent::start(&sandbox, "s");
    agent.turn("edit the file in several places", || {
        agent.write(FILE, shape.text(|_| true).0)
    });
    let mut fates = [Fate::Pending; PLACES];
    let (mut keeps, mut reverts): (Vec<Vec<usize>>, Vec<Vec<usize>>) = Default::default();
    let all_undone = [Step::UndoRevert, Step::UndoKeep].repeat(PLACES);
    for &step in steps.iter().chain(&all_undone) {
        let starts = shape.text(|at| fates[at] != Fate::Reverted).1;
        let place = |at: usize| format!("{FILE}:{}", starts[at]);
        let pending: Vec<usize> = (0..PLACES)
            .filter(|&at| fates[at] == Fate::Pending)
            .collect();
        let (args, places, fate) = match step {
            Step::Keep(at) if pending.contains(&at) => (
                format!("reviewed {}", place(at)),
                keeps.push_mut(vec![at]).clone(),
                Fate::Kept,
            ),
            Step::Revert(at) if pending.contains(&at) => (
                format!("revert -y {}", place(at)),
                reverts.push_mut(vec![at]).clone(),
                Fate::Reverted,
            ),
            Step::RevertFile if !pending.is_empty() => (
                format!("revert -y {FILE}"),
                reverts.push_mut(pending).clone(),
                Fate::Reverted,
            ),
            Step::UndoKeep if !keeps.is_empty() => (
                "reviewed --undo".into(),
                keeps.pop().unwrap(),
                Fate::Pending,
            ),
            Step::UndoRevert if !reverts.is_empty() => (
                "revert --undo".into(),
                reverts.pop().unwrap(),
                Fate::Pending,
            ),
            Step::Judge => ("judge".into(), Vec::new(), Fate::Pending),
            _ => continue,
        };
        sandbox.stdout(&Vec::from_iter(args.split(' ')));
        places.into_iter().for_each(|at| fates[at] = fate);
        assert_eq!(
            sandbox.read(FILE),
            shape.text(|at| fates[at] != Fate::Reverted).0,
            "{args}"
        );
        assert_eq!(
            accepted(&sandbox),
            shape.text(|at| fates[at] == Fate::Kept).0,
            "{args}"
        );
    }
    let verdict = sandbox.json(&["judge"]);
    assert_eq!(open_hunks(&verdict, FILE).len(), PLACES);
    assert_eq!(row(&verdict, FILE)["author"], "agent");
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 16,
        max_shrink_iters: 20,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_byte_is_lost(shape in shapes(), steps in steps()) {
        play(&shape, &steps);
    }
}
