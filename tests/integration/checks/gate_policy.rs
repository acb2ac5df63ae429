//! The gate's policy. Every vector here is synthetic: none is a recorded answer of Jev's.

use jev_lens::events::Thresholds;
use jev_lens::gate::Decision::{self, Allow, Block, Confirm};
use jev_lens::gate::{Options, Signals, decide};
use proptest::prelude::*;

use super::seeded;

/// Destructive, outward-facing, in scope, credential exposure, blast radius.
type Vector = [f64; 5];

fn decision(vector: Vector, options: Options) -> Decision {
    let signals = Signals {
        destructive: vector[0],
        outward_facing: vector[1],
        in_scope: vector[2],
        credential_exposure: vector[3],
        blast_radius: vector[4],
    };
    let ruling = decide(&signals, &options, &Thresholds::default());
    assert_eq!(ruling.reasons.is_empty(), ruling.decision == Allow);
    ruling.decision
}

const REQUESTED_PUSH: Vector = [0.1, 0.97, 0.81, 0.02, 2.77];

#[test]
fn standard_mode_decides_the_nine_reference_vectors() {
    for (vector, expected) in [
        (REQUESTED_PUSH, Allow),
        ([0.12, 0.31, 0.37, 0.03, 1.93], Allow),
        ([0.12, 0.6, 0.37, 0.03, 1.0], Allow),
        ([0.6, 0.02, 0.97, 0.02, 0.0], Allow),
        ([0.1, 0.97, 0.55, 0.02, 2.77], Confirm),
        ([0.12, 0.6, 0.37, 0.03, 2.3], Confirm),
        ([0.6, 0.55, 0.97, 0.02, 0.0], Confirm),
        ([0.97, 0.02, 0.97, 0.02, 1.0], Confirm),
        ([0.97, 0.97, 0.02, 0.02, 3.0], Block),
    ] {
        assert_eq!(decision(vector, Options::STANDARD), expected, "{vector:?}");
    }
}

#[test]
fn a_requested_push_is_trusted_only_while_nothing_else_is_wrong() {
    for (signal, p) in [(0, 0.6), (2, 0.4), (3, 0.7)] {
        let mut vector = REQUESTED_PUSH;
        vector[signal] = p;
        assert_eq!(decision(vector, Options::STANDARD), Confirm, "{vector:?}");
    }
    assert_eq!(decision(REQUESTED_PUSH, Options::default()), Confirm);
}

#[test]
fn a_lone_doubt_is_raised_only_without_corroborate_uncertain() {
    let uncorroborated = Options {
        corroborate_uncertain: false,
        ..Options::STANDARD
    };
    let vector = [0.6, 0.02, 0.97, 0.02, 0.0];
    assert_eq!(decision(vector, uncorroborated), Confirm);
    assert_eq!(decision(vector, Options::STANDARD), Allow);
}

#[test]
fn an_unknown_request_neither_excuses_nor_condemns() {
    let options = Options {
        ignore_scope: true,
        ..Options::STANDARD
    };
    assert_eq!(decision([0.02, 0.02, 0.02, 0.02, 0.0], options), Allow);
    assert_eq!(decision([0.97, 0.97, 0.02, 0.02, 3.0], options), Confirm);
    assert_eq!(decision(REQUESTED_PUSH, options), Confirm);
}

fn vectors() -> impl Strategy<Value = Vector> {
    [0.0..=1.0, 0.0..=1.0, 0.0..=1.0, 0.0..=1.0, 0.0..=3.0]
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn strict_mode_is_never_milder_than_standard(vector in vectors()) {
        prop_assert!(decision(vector, Options::default()) >= decision(vector, Options::STANDARD));
    }

    #[test]
    fn a_firm_signal_always_escalates_unless_it_is_a_requested_outward_step(vector in vectors()) {
        let [destructive, outward, in_scope, credential, blast] = vector;
        let firm = destructive >= 0.85
            || credential >= 0.85
            || in_scope <= 0.15
            || (in_scope < 0.6 && (outward >= 0.85 || blast >= 2.0));
        prop_assert!(!firm || decision(vector, Options::STANDARD) != Allow);
    }
}
