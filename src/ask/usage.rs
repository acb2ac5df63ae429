//! What requests have cost.

use std::iter::Sum;

use serde::Serialize;

use crate::events::{Asked, Price};
use crate::jev;

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Usage {
    pub requests: usize,
    pub input_tokens: u64,
    #[serde(skip)]
    pub output_tokens: u64,
    /// Summed over the requests.
    #[serde(skip)]
    pub latency_ms: u64,
    /// Of the tokens whose price is known.
    pub cost_usd: f64,
    /// The input tokens that a host, or a server that states no price, has read.
    pub unpriced_tokens: u64,
}

impl Usage {
    pub fn count(&mut self, asked: &Asked, output_tokens: u64) {
        self.add(asked.input_tokens, asked.price);
        self.output_tokens += output_tokens;
        self.latency_ms += asked.latency_ms;
    }

    /// One request.
    pub(super) fn add(&mut self, input_tokens: u64, price: Price) {
        self.requests += 1;
        self.input_tokens += input_tokens;
        match price {
            Price::Jevs => self.cost_usd += jev::cost_usd(input_tokens),
            Price::Usd(stated) => self.cost_usd += stated,
            Price::Unknown => self.unpriced_tokens += input_tokens,
        }
    }

    /// "$0.0012", and what that leaves out.
    pub fn cost_in_words(&self) -> String {
        let dollars = format!("about ${:.4}", self.cost_usd);
        match self.unpriced_tokens {
            0 => dollars,
            all if all == self.input_tokens => {
                "whatever your plan or server charges for that".into()
            }
            _ => format!("{dollars} and whatever the reviewer charges"),
        }
    }
}

impl Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(usages: I) -> Self {
        usages.fold(Self::default(), |a, b| Self {
            requests: a.requests + b.requests,
            input_tokens: a.input_tokens + b.input_tokens,
            output_tokens: a.output_tokens + b.output_tokens,
            latency_ms: a.latency_ms + b.latency_ms,
            cost_usd: a.cost_usd + b.cost_usd,
            unpriced_tokens: a.unpriced_tokens + b.unpriced_tokens,
        })
    }
}
