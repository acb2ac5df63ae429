use fastrand::Rng;

use super::*;

/// A person who labels `diligence` of the flags and marks every miss. `chance` is how likely a
/// finding with a given score is to be real.
fn simulate(
    question: Question,
    (seed, findings, diligence): (u64, usize, f64),
    chance: impl Fn(f64) -> f64,
) -> Curve {
    let (mut rng, mut evidence) = (Rng::with_seed(seed), Evidence::default());
    let in_force = question.threshold(&Policy::default(), &Thresholds::default());
    for _ in 0..findings {
        let score = rng.f64();
        let (raised, real) = (question.raises(score, in_force), rng.f64() < chance(score));
        let labelled = if raised { rng.f64() < diligence } else { real };
        let real = labelled.then_some(real);
        let sample = Sample {
            score,
            raised,
            real,
        };
        evidence.add(question, &Version::of(Some("jev-1"), 1), Time(0), sample);
    }
    evidence.calibrate(&Policy::default()).questions.remove(0)
}

#[test]
fn a_known_best_threshold_is_found_through_noisy_labels() {
    for best in [0.3, 0.45, 0.8] {
        for seed in 0..50 {
            let chance = |score| if score >= best { 0.95 } else { 0.05 };
            let curve = simulate(Question::File, (seed, 1000, 0.7), chance);
            assert_eq!(curve.recommended, Some(best), "seed {seed}");
        }
    }
}

#[test]
fn greens_that_were_missed_raise_the_bar_for_green() {
    let chance = |p_ok| if p_ok < 0.95 { 0.6 } else { 0.0 };
    let curve = simulate(Question::Green, (1, 2000, 0.0), chance);
    assert_eq!(curve.recommended, Some(0.95));
}

#[test]
fn a_lower_bar_for_green_is_never_recommended() {
    let curve = simulate(Question::Green, (1, 2000, 1.0), |p_ok| {
        f64::from(p_ok < 0.6)
    });
    assert_eq!(curve.advice, Advice::NothingClearlyBetter);
}

#[test]
fn random_labels_recommend_nothing() {
    for question in [Question::Green, Question::File, Question::Debris] {
        for rate in [0.1, 0.3, 0.5, 0.9] {
            for seed in 0..50 {
                let curve = simulate(question, (seed, 400, 1.0), |_| rate);
                assert_eq!(curve.recommended, None, "{question:?} {rate} {seed}");
            }
        }
    }
}

#[test]
fn random_labels_on_the_flags_alone_recommend_nothing() {
    for rate in [0.1, 0.5, 0.9] {
        for seed in 0..50 {
            let chance = |score| if score >= 0.6 { rate } else { 0.0 };
            let curve = simulate(Question::File, (seed, 400, 1.0), chance);
            assert_eq!(curve.advice, Advice::NothingClearlyBetter, "{rate} {seed}");
        }
    }
}

#[test]
fn a_handful_of_labels_is_too_few() {
    let curve = simulate(Question::File, (1, 30, 1.0), |score| f64::from(score > 0.9));
    assert_eq!(curve.advice, Advice::TooFewLabels);
}

#[test]
fn labels_of_another_model_or_wording_are_kept_apart() {
    let mut evidence = Evidence::default();
    let mut add = |version: Version, ts, n: u8| {
        for score in (0..n).map(|n| f64::from(n) / 200.0) {
            let (raised, real) = (score >= 0.6, Some(score >= 0.8));
            let sample = Sample {
                score,
                raised,
                real,
            };
            evidence.add(Question::File, &version, Time(ts), sample);
        }
    };
    add(Version::of(Some("jev-1"), 1), 1, 200);
    add(Version::of(Some("jev-2"), 1), 2, 200);
    add(Version::of(Some("jev-2"), 2), 3, 5);
    add(Version::of(Some("jev-1, jev-2"), 2), 4, 7);
    add(Version::local(2), 5, 200);
    let calibration = evidence.calibrate(&Policy::default());
    let [current, rest @ ..] = &calibration.questions[..] else {
        panic!("there are no curves");
    };
    assert_eq!((current.labels, current.advice), (5, Advice::TooFewLabels));
    let rest: Vec<_> = rest.iter().map(|it| (it.labels, it.recommended)).collect();
    assert_eq!(rest, [(200, None); 3]);
    let starts = ["The model has moved", "The questions have", "Left out 7"];
    assert_eq!(calibration.warnings.len(), starts.len());
    for (warning, start) in calibration.warnings.iter().zip(starts) {
        assert!(warning.starts_with(start), "{warning}");
    }
}
