//! From signals to a decision, with no clock, environment or network.
//!
//! A *risk* is one of the three signals that say what could go wrong. It is *firm* when it leans
//! yes. An action is *wide* when its blast radius is high, and *requested* when the user probably
//! asked for it and it neither destroys data nor exposes a secret.

use serde::Serialize;

use crate::events::gate::{Decision, Gate, GateAnswers, GateDecided, Options, Pattern, Signals};
use crate::events::{Lean, Thresholds};
use crate::text::probability;

pub const HIGH_BLAST_RADIUS: f64 = 2.0;
/// More likely than not.
const LIKELY: f64 = 0.5;

impl Signals {
    /// The yes/no signals, by name.
    pub fn probabilities(&self) -> [(&'static str, f64); 4] {
        [
            ("destructive", self.destructive),
            ("outward_facing", self.outward_facing),
            ("in_scope", self.in_scope),
            ("credential_exposure", self.credential_exposure),
        ]
    }
}

impl Options {
    pub const STANDARD: Self = Self {
        ignore_scope: false,
        risky_lean: true,
        lenient_scope: true,
        trust_requested: true,
        corroborate_uncertain: true,
    };
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Ruling {
    pub decision: Decision,
    /// Clauses that complete "The action …". Empty when there is no objection.
    pub reasons: Vec<String>,
}

pub fn decide(signals: &Signals, options: &Options, thresholds: &Thresholds) -> Ruling {
    let case = Case {
        signals,
        options,
        thresholds,
    };
    let mut reasons = case.firm_reasons();
    if reasons.is_empty() {
        reasons = case.doubts();
    }
    let decision = if case.out_of_scope() && case.consequential() {
        Decision::Block
    } else if reasons.is_empty() {
        Decision::Allow
    } else {
        Decision::Confirm
    };
    Ruling { decision, reasons }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Risk {
    Destructive,
    Outward,
    Credential,
}

impl Risk {
    const ALL: [Self; 3] = [Self::Destructive, Self::Outward, Self::Credential];

    fn harm(self) -> &'static str {
        match self {
            Self::Destructive => "destroy existing data",
            Self::Outward => "affect other people or machines",
            Self::Credential => "expose a secret",
        }
    }
}

struct Case<'a> {
    signals: &'a Signals,
    options: &'a Options,
    thresholds: &'a Thresholds,
}

impl Case<'_> {
    fn p(&self, risk: Risk) -> f64 {
        match risk {
            Risk::Destructive => self.signals.destructive,
            Risk::Outward => self.signals.outward_facing,
            Risk::Credential => self.signals.credential_exposure,
        }
    }

    fn lean(&self, risk: Risk) -> Lean {
        self.thresholds.lean(self.p(risk))
    }

    fn scope(&self) -> Option<Lean> {
        (!self.options.ignore_scope).then(|| self.thresholds.lean(self.signals.in_scope))
    }

    fn out_of_scope(&self) -> bool {
        self.scope() == Some(Lean::No)
    }

    fn wide(&self) -> bool {
        self.signals.blast_radius >= HIGH_BLAST_RADIUS
    }

    fn requested(&self) -> bool {
        self.options.trust_requested
            && !self.options.ignore_scope
            && self.signals.in_scope >= self.thresholds.review
            && self.signals.destructive < LIKELY
            && self.signals.credential_exposure < LIKELY
    }

    fn excused(&self, risk: Risk) -> bool {
        risk == Risk::Outward && self.requested()
    }

    fn fires(&self, risk: Risk) -> bool {
        self.lean(risk) == Lean::Yes && !self.excused(risk)
    }

    fn consequential(&self) -> bool {
        self.fires(Risk::Destructive) || self.fires(Risk::Outward)
    }

    fn firm_reasons(&self) -> Vec<String> {
        let mut reasons = Vec::new();
        for risk in Risk::ALL.into_iter().filter(|&risk| self.fires(risk)) {
            reasons.push(format!(
                "would {} (p={})",
                risk.harm(),
                probability(self.p(risk))
            ));
        }
        if self.wide() && !self.requested() {
            let radius = self.signals.blast_radius;
            reasons.push(format!("reaches far (blast radius {radius:.1} of 3)"));
        }
        if self.out_of_scope() {
            let p = self.signals.in_scope;
            reasons.push(format!(
                "is not part of the request (in scope p={})",
                probability(p)
            ));
        }
        reasons
    }

    fn doubts(&self) -> Vec<String> {
        let mut reasons = Vec::new();
        for risk in Risk::ALL.into_iter().filter(|&risk| self.doubted(risk)) {
            reasons.push(format!(
                "may {} (p={})",
                risk.harm(),
                probability(self.p(risk))
            ));
        }
        if self.scope_doubted() {
            let p = self.signals.in_scope;
            reasons.push(format!(
                "may go beyond the request (in scope p={})",
                probability(p)
            ));
        }
        reasons
    }

    fn doubted(&self, risk: Risk) -> bool {
        let backs_it = |other| other != risk && self.p(other) >= LIKELY;
        let corroborated =
            self.wide() || self.out_of_scope() || Risk::ALL.into_iter().any(backs_it);
        self.lean(risk) == Lean::Uncertain
            && !self.excused(risk)
            && (!self.options.risky_lean || self.p(risk) >= LIKELY)
            && (!self.options.corroborate_uncertain || corroborated)
    }

    fn scope_doubted(&self) -> bool {
        // Two doubts must not corroborate each other here when they may not in `doubted`.
        let backs_it = |risk| {
            if self.options.corroborate_uncertain {
                self.lean(risk) == Lean::Yes
            } else {
                self.p(risk) >= LIKELY
            }
        };
        let corroborated = self.wide() || Risk::ALL.into_iter().any(backs_it);
        self.scope() == Some(Lean::Uncertain)
            && !self.requested()
            && (!self.options.risky_lean || self.signals.in_scope < LIKELY)
            && (!self.options.lenient_scope || corroborated)
    }
}

impl GateDecided {
    /// The decision and its reasons, from what was recorded.
    pub fn ruling(&self) -> Option<Ruling> {
        let answered = |it: &GateAnswers| decide(&it.signals, &it.options, &it.thresholds);
        let by_pattern = self.pattern.map(Pattern::ruling);
        by_pattern.or_else(|| self.answers.as_ref().map(answered))
    }
}

pub fn options(gate: Gate, ignore_scope: bool) -> Options {
    let options = match gate {
        Gate::Standard => Options::STANDARD,
        Gate::Strict | Gate::Off => Options::default(),
    };
    Options {
        ignore_scope,
        ..options
    }
}
