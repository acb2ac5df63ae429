//! The local judge of debris: a logistic regression over named features.
//!
//! `examples/refit_debris.rs` fits `weights.json`; `docs/internals/measurements.md` has the method.

mod comment;
mod print;
mod words;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::Piece;
use crate::syntax::{Role, Source};

/// What the model sees of one candidate. A feature that is absent has the value zero.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Features(pub BTreeMap<String, f64>);

impl Features {
    fn set(&mut self, name: impl Into<String>, value: f64) {
        if value != 0.0 {
            self.0.insert(name.into(), value);
        }
    }

    fn flag(&mut self, name: impl Into<String>, is_true: bool) {
        self.set(name, f64::from(is_true));
    }
}

/// A weight for each feature. Features that it does not name weigh nothing.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Model(pub BTreeMap<String, f64>);

impl Model {
    pub fn embedded() -> &'static Self {
        static MODEL: LazyLock<Model> = LazyLock::new(|| {
            serde_json::from_str(include_str!("weights.json")).expect("the weights are valid")
        });
        &MODEL
    }

    pub fn probability(&self, features: &Features) -> f64 {
        let weighted = features
            .0
            .iter()
            .filter_map(|(name, value)| Some(self.0.get(name)? * value));
        1.0 / (1.0 + (-weighted.sum::<f64>()).exp())
    }
}

/// `None` for the pieces that only Jev may list.
pub(super) fn features(source: &Source<'_>, piece: &Piece<'_>) -> Option<Features> {
    match piece {
        Piece::Comments(run) if run.role == Role::Plain => Some(comment::features(source, run)),
        Piece::Comments(_) => None,
        Piece::Print(print) => Some(print::features(source, print)),
    }
}
