//! Random histories in real git, checked against a model that knows who has read each line.
//!
//! Two sessions and a person share three worktrees and a remote. `JEV_LENS_TEST_HISTORIES` is how
//! many to play, or a range such as `40..41`. `JEV_LENS_BIN` names a quicker build.

mod acts;
mod world;

use std::env;

use self::world::World;

const STEPS: usize = 24;

fn play(number: u64) {
    let mut world = World::new(number);
    for _ in 0..STEPS {
        world.step();
    }
    world.finish();
}

#[test]
fn no_line_is_cleared_without_a_person_and_no_accepted_line_returns() {
    let wanted = env::var("JEV_LENS_TEST_HISTORIES").unwrap_or("8".into());
    let (first, end) = wanted.split_once("..").unwrap_or(("0", &wanted));
    let numbers = first.parse::<u64>().unwrap()..end.parse().unwrap();
    let failed: Vec<u64> = numbers
        .filter(|&it| std::panic::catch_unwind(|| play(it)).is_err())
        .collect();
    assert_eq!(failed, [0; 0]);
}

#[test]
fn a_line_that_an_agents_merge_reorders_is_not_accepted_by_that() {
    play(2545);
}

#[test]
fn an_accepted_line_between_two_copies_of_an_agents_stays_accepted() {
    play(1856);
}

#[test]
fn a_persons_commit_accepts_though_their_rebase_drops_it_at_once() {
    play(3274);
}

#[test]
fn a_persons_commit_is_timed_though_their_stash_follows_it() {
    play(5230);
}

#[test]
fn a_rebase_in_a_work_tree_that_is_then_removed_accepts_nothing() {
    play(6073);
}

#[test]
fn a_review_elsewhere_holds_in_a_work_tree_that_an_agent_is_rebasing() {
    play(8818);
}
