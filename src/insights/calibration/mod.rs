//! What each threshold would have caught and cost, going by the person's labels.
//!
//! People label what they are shown, so a pass that nobody marked missed is *presumed fine*.
//! Otherwise every lower threshold would seem to catch more at no cost. A raised finding without
//! a label counts as an interruption and as nothing else.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Question, Share, Version};
use crate::events::{Policy, Time};
use crate::rules::outcome::Thresholds;

pub const MIN_LABELS: usize = 20;

/// The 99% level. Many thresholds are tried, and the best of them flatters itself.
const Z_ADVICE: f64 = 2.576;
const BINS: usize = 10;

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub score: f64,
    /// At the time.
    pub raised: bool,
    /// What the person said, if anything.
    pub real: Option<bool>,
}

impl Sample {
    fn truth(&self, question: Question) -> Option<bool> {
        // A verdict that fell short of green has only passed files to label.
        let is_presumed_fine = !self.raised || question == Question::Green;
        self.real.or(is_presumed_fine.then_some(false))
    }
}

/// What strips say of listed debris. People strip without reading, so no advice rests on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Strips {
    pub accepted: usize,
    pub deselected: usize,
    pub undone: usize,
}

#[derive(Default)]
struct Group {
    last_seen: Time,
    samples: Vec<Sample>,
    strips: Option<Strips>,
}

/// The samples of any number of repositories.
#[derive(Default)]
pub struct Evidence {
    groups: BTreeMap<(Question, Version), Group>,
    rule_thresholds: (Time, Thresholds),
}

#[derive(Debug, Serialize)]
pub struct Calibration {
    /// Of the greens of the model now in use.
    pub greens_missed: Share,
    pub warnings: Vec<String>,
    pub questions: Vec<Curve>,
}

/// One question, as one version of one model answered it.
#[derive(Debug, Serialize)]
pub struct Curve {
    pub question: Question,
    pub setting: &'static str,
    #[serde(flatten)]
    pub version: Version,
    /// The setting's value now.
    pub threshold: f64,
    pub findings: usize,
    pub labels: usize,
    pub passes_missed: Share,
    pub advice: Advice,
    pub recommended: Option<f64>,
    pub thresholds: Vec<Point>,
    pub reliability: Vec<Bin>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weak_evidence: Option<Strips>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Advice {
    /// Another model or wording answers this question now.
    Superseded,
    TooFewLabels,
    NothingClearlyBetter,
    Change,
}

#[derive(Debug, Serialize)]
pub struct Point {
    pub threshold: f64,
    /// Of what would be raised, the real concerns.
    pub precision: Share,
    /// Of the real concerns, those that would be passed.
    pub misses: Share,
    /// Of all findings, those that would be raised.
    pub interruptions: Share,
}

#[derive(Debug, Serialize)]
pub struct Bin {
    /// The mean probability of a concern that the judge gave.
    pub predicted: f64,
    pub real: Share,
}

impl Evidence {
    pub fn add(&mut self, question: Question, version: &Version, ts: Time, sample: Sample) {
        let group = self.groups.entry((question, version.clone())).or_default();
        group.last_seen = group.last_seen.max(ts);
        group.samples.push(sample);
    }

    pub(super) fn strips(&mut self, version: &Version) -> &mut Strips {
        let group = self.groups.entry((Question::Debris, version.clone()));
        group.or_default().strips.get_or_insert_default()
    }

    pub(super) fn note_rule_thresholds(&mut self, ts: Time, thresholds: Thresholds) {
        if ts >= self.rule_thresholds.0 {
            self.rule_thresholds = (ts, thresholds);
        }
    }

    /// `policy` holds the settings now in force.
    pub fn calibrate(&self, policy: &Policy) -> Calibration {
        let (mut questions, mut warnings, mut unattributed) = (Vec::new(), Vec::new(), 0);
        let mut greens_missed = Share::default();
        for ((question, version), group) in &self.groups {
            let current = self.current_version(*question);
            let Some(current) = current.filter(|_| version.is_one_model()) else {
                unattributed += group.samples.len();
                continue;
            };
            let threshold = question.threshold(policy, &self.rule_thresholds.1);
            let mut curve = group.curve(*question, version, threshold);
            if version != current {
                (curve.advice, curve.recommended) = (Advice::Superseded, None);
                let warning = moved(version, current).filter(|it| !warnings.contains(it));
                warnings.extend(warning);
            } else if *question == Question::Green {
                greens_missed = curve.passes_missed;
            }
            questions.push(curve);
        }
        if unattributed > 0 {
            warnings.push(format!(
                "Left out {} from runs that more than one model answered.",
                crate::text::count(unattributed, "finding")
            ));
        }
        questions.sort_by_key(|curve| (curve.question, curve.advice == Advice::Superseded));
        Calibration {
            greens_missed,
            warnings,
            questions,
        }
    }

    /// The latest to answer. The local judge shares Jev's settings, and an outage must not make
    /// it the one that they are tuned for.
    fn current_version(&self, question: Question) -> Option<&Version> {
        let groups = self.groups.iter();
        groups
            .filter(|((asked, version), _)| *asked == question && version.is_one_model())
            .max_by_key(|((_, version), group)| (!version.is_local(), group.last_seen))
            .map(|((_, version), _)| version)
    }
}

fn moved(old: &Version, new: &Version) -> Option<String> {
    let what = match old.model == new.model {
        _ if old.is_local() => return None,
        true => "The questions have changed",
        false => "The model has moved",
    };
    Some(format!(
        "{what} from {old} to {new}. Earlier labels are kept apart, and a setting tuned on them may no longer fit."
    ))
}

impl Group {
    fn curve(&self, question: Question, version: &Version, threshold: f64) -> Curve {
        let known = Known {
            question,
            scores: (self.samples.iter())
                .filter_map(|sample| Some((sample.score, sample.truth(question)?)))
                .collect(),
        };
        let mut tried = question.thresholds_to_try();
        tried.push(threshold);
        tried.sort_by(f64::total_cmp);
        tried.dedup();

        let labels = self.samples.iter().filter(|it| it.real.is_some()).count();
        // Silence is no ground for more greens: people mend what they find without labelling it.
        let mut allowed = tried.clone();
        allowed.retain(|&other| question != Question::Green || other >= threshold);
        let best = known.cheapest(&allowed, threshold);
        let advice = if labels < MIN_LABELS {
            Advice::TooFewLabels
        } else if known.clearly_prefers(best, threshold) {
            Advice::Change
        } else {
            Advice::NothingClearlyBetter
        };
        let point = |&threshold: &f64| {
            let raises = |score| question.raises(score, threshold);
            let real = known.scores.iter().filter(|(_, real)| *real);
            Point {
                threshold,
                precision: known.real_among(raises),
                misses: real.map(|&(score, _)| !raises(score)).collect(),
                interruptions: self.samples.iter().map(|it| raises(it.score)).collect(),
            }
        };
        let passes = self.samples.iter().filter(|sample| !sample.raised);
        Curve {
            question,
            setting: question.setting(),
            version: version.clone(),
            threshold,
            findings: self.samples.len(),
            labels,
            passes_missed: passes.map(|pass| pass.real == Some(true)).collect(),
            advice,
            recommended: (advice == Advice::Change).then_some(best),
            thresholds: tried.iter().map(point).collect(),
            reliability: known.bins(),
            weak_evidence: self.strips,
        }
    }
}

/// The scores whose truth is labelled or presumed.
struct Known {
    question: Question,
    scores: Vec<(f64, bool)>,
}

impl Known {
    fn real_among(&self, chosen: impl Fn(f64) -> bool) -> Share {
        let among = self.scores.iter().filter(|&&(score, _)| chosen(score));
        among.map(|&(_, real)| real).collect()
    }

    /// Among equals, the one nearest to `current`.
    fn cheapest(&self, thresholds: &[f64], current: f64) -> f64 {
        let cost = |threshold: f64| -> usize {
            let of_one =
                |&(score, real): &(f64, bool)| match (self.question.raises(score, threshold), real)
                {
                    (true, false) => 1,
                    (false, true) => self.question.miss_cost(),
                    _ => 0,
                };
            self.scores.iter().map(of_one).sum()
        };
        let distance = |threshold: f64| ((threshold - current).abs() * 1e6) as u32;
        let tried = thresholds.iter().copied();
        tried
            .min_by_key(|&threshold| (cost(threshold), distance(threshold)))
            .unwrap_or(current)
    }

    /// The findings that would change sides must clearly belong on the other one. They must also
    /// clearly differ from those they leave behind, which labels unrelated to the score do not.
    fn clearly_prefers(&self, new: f64, current: f64) -> bool {
        let sides = |score| [current, new].map(|it| self.question.raises(score, it));
        let real = |wanted: [bool; 2]| {
            let share = self.real_among(|score| sides(score) == wanted);
            share.interval_at(Z_ADVICE)
        };
        let break_even = 1.0 / (1.0 + self.question.miss_cost() as f64);
        let (least_if_newly_raised, _) = real([false, true]);
        let (_, most_if_still_passed) = real([false, false]);
        let (_, most_if_newly_passed) = real([true, false]);
        let (least_if_still_raised, _) = real([true, true]);
        least_if_newly_raised > break_even.max(most_if_still_passed)
            || most_if_newly_passed < break_even.min(least_if_still_raised)
    }

    fn bins(&self) -> Vec<Bin> {
        let mut bins = vec![Vec::new(); BINS];
        for &(score, real) in &self.scores {
            let p = self.question.concern(score);
            bins[((p * BINS as f64 + 1e-9) as usize).min(BINS - 1)].push((p, real));
        }
        let summarise = |bin: &Vec<(f64, bool)>| {
            let mean = bin.iter().map(|(p, _)| p).sum::<f64>() / bin.len() as f64;
            Bin {
                predicted: (mean * 1e4).round() / 1e4,
                real: bin.iter().map(|&(_, real)| real).collect(),
            }
        };
        let filled = bins.iter().filter(|bin| !bin.is_empty());
        filled.map(summarise).collect()
    }
}

#[cfg(test)]
mod tests;
