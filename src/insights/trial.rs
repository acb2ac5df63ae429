//! A setting to try on past events in place of the one that they recorded.

use std::str::FromStr;

use crate::events::gate::Gate;
use crate::events::{self, Event, Policy};
use crate::rules::outcome::Thresholds as RuleThresholds;
use crate::settings::values::{one_of, probability};

const CHECK_NAMES: [&str; 3] = ["gate", "auto_threshold", "review_threshold"];

/// Parsed from `NAME=VALUE`, and known to be valid.
#[derive(Clone, Debug)]
pub enum Trial {
    Lens { name: String, value: String },
    Rules { name: String, value: String },
    Gate(Gate),
    AutoThreshold(f64),
    ReviewThreshold(f64),
}

impl FromStr for Trial {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, value) = text.split_once('=').unwrap_or((text, ""));
        let (name, value) = (name.trim().to_lowercase(), value.trim().to_owned());
        let gates = [
            ("off", Gate::Off),
            ("standard", Gate::Standard),
            ("strict", Gate::Strict),
        ];
        let trial = match name.as_str() {
            "gate" => one_of(&gates)(&value).map(Self::Gate),
            "auto_threshold" => probability(&value)
                .ok()
                .filter(|p| (0.5..=0.99).contains(p))
                .map(Self::AutoThreshold)
                .ok_or_else(|| "a number from 0.5 to 0.99".to_owned()),
            "review_threshold" => probability(&value).map(Self::ReviewThreshold),
            known if Policy::NAMES.contains(&known) => {
                let (valid, name) = (Policy::default().set(known, &value), name.clone());
                valid.map(|()| Self::Lens { name, value })
            }
            known if RuleThresholds::NAMES.contains(&known) => {
                let (valid, name) = (RuleThresholds::default().set(known, &value), name.clone());
                valid.map(|()| Self::Rules { name, value })
            }
            _ => {
                let names = [&Policy::NAMES[..], &RuleThresholds::NAMES, &CHECK_NAMES].concat();
                return Err(format!("no such setting; choose from {}", names.join(", ")));
            }
        };
        trial.map_err(|valid| format!("write {name}=VALUE, where VALUE is {valid}"))
    }
}

impl Trial {
    /// Makes `event` say that this setting was in force. Its recorded decision stays.
    pub fn apply(&self, event: &mut Event) {
        if let (Self::Lens { name, value }, Some(policy)) = (self, policy_in(event)) {
            policy.set(name, value).expect("it was checked");
        }
        match event {
            Event::Compared(compared) => {
                for judged in &mut compared.rules {
                    self.apply_to_rules(&mut judged.thresholds);
                }
            }
            Event::RulesJudged(judged) => self.apply_to_rules(&mut judged.thresholds),
            Event::StopChecked(checked) => self.apply_to_checks(&mut checked.thresholds),
            Event::GateDecided(decided) => {
                if let Self::Gate(gate) = self {
                    decided.gate = *gate;
                }
                if let Some(answers) = &mut decided.answers {
                    self.apply_to_checks(&mut answers.thresholds);
                    if let Self::Gate(gate) = self {
                        let ignore_scope = answers.options.ignore_scope;
                        answers.options = crate::gate::options(*gate, ignore_scope);
                    }
                }
            }
            _ => {}
        }
    }

    fn apply_to_rules(&self, thresholds: &mut RuleThresholds) {
        if let Self::Rules { name, value } = self {
            thresholds.set(name, value).expect("it was checked");
        }
    }

    fn apply_to_checks(&self, thresholds: &mut events::Thresholds) {
        match *self {
            Self::AutoThreshold(p) => thresholds.auto = p,
            Self::ReviewThreshold(p) => thresholds.review = p,
            _ => {}
        }
    }
}

/// The policy of an event that gave a verdict.
pub(super) fn policy_in(event: &mut Event) -> Option<&mut Policy> {
    match event {
        Event::Judged(judged) => Some(&mut judged.new.policy),
        Event::Revised(revised) => Some(&mut revised.0.new.policy),
        Event::Compared(compared) => Some(&mut compared.run.policy),
        Event::Fault(fault) => Some(&mut fault.policy),
        _ => None,
    }
}
