//! Sending requests: one with its retries, or many at once.

use std::fmt;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::Context;
use futures_util::{StreamExt, stream};
use reqwest::Url;

use super::transport::{Transport, host_and_port};
use super::{Error, Reply, Request, retry};
use crate::ask::Permit;

pub const DEFAULT_URL: &str = "https://api.typesafe.ai/v1/systemone";

/// Another server that does not say which model answered may be running any.
const UNNAMED: &str = "an unnamed model";
/// This many requests in a row that fail despite their retries are an outage.
const OUTAGE_FAILURES: usize = 8;

#[derive(Clone, PartialEq, Eq)]
pub struct Endpoint {
    /// The whole URL, path included.
    pub url: String,
    /// A self-hosted server may need none.
    pub key: Option<String>,
    pub model: String,
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        // The rest of a URL can hold credentials too.
        let host = Url::parse(&self.url).map(|url| host_and_port(&url));
        f.debug_struct("Endpoint")
            .field("host", &host.ok())
            .field("has_key", &self.key.is_some())
            .field("model", &self.model)
            .finish()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    /// For each attempt, from connecting to the last byte of the body.
    pub timeout: Duration,
    /// Attempts after the first.
    pub retries: u32,
    pub concurrency: usize,
}

pub struct Client {
    transport: Transport,
    model: String,
    is_typesafe: bool,
    limits: Limits,
}

impl Client {
    pub fn new(permit: &Permit, endpoint: Endpoint, limits: Limits) -> anyhow::Result<Self> {
        let url = Url::parse(&endpoint.url)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .context(
                "Jev's address is not an http:// or https:// URL; \
                 check JEV_LENS_BASE_URL and TYPESAFE_BASE_URL",
            )?;
        Ok(Self {
            transport: Transport::new(permit, url, endpoint.key.as_deref(), limits.timeout)?,
            model: endpoint.model,
            is_typesafe: endpoint.url == DEFAULT_URL,
            limits,
        })
    }

    /// Asks, and asks again for whatever a passing fault left unanswered.
    ///
    /// The reply may lack some answers; with none at all it is an error. A request that does not
    /// [fit](Request::fits) is not sent.
    async fn ask(
        &self,
        request: &Request,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<Reply, Error> {
        if is_cancelled() {
            return Err(Error::Cancelled);
        }
        if !request.fits() {
            return Err(Error::TooLarge);
        }
        let started = Instant::now();
        let mut reply = Reply {
            model: if self.is_typesafe {
                &self.model
            } else {
                UNNAMED
            }
            .to_owned(),
            ..Reply::default()
        };
        let mut open = request.clone();
        let (mut retries, mut patience) = (0, retry::PATIENCE);
        let error = loop {
            let failure = match self
                .transport
                .post(&open.body(&self.model), &self.model)
                .await
            {
                Ok(response) => {
                    open.questions = reply.absorb(&response, &open.questions);
                    if open.questions.is_empty() {
                        // With nothing left to ask, only refusals can leave the reply empty.
                        break Error::Refused;
                    }
                    Error::BadReply("holds no valid answer").into()
                }
                Err(failure) => failure,
            };
            let may_retry = retries < self.limits.retries && !is_cancelled();
            let wait = failure.wait_before(retries);
            let Some(wait) = wait.filter(|&wait| may_retry && wait <= patience) else {
                break failure.error;
            };
            tracing::debug!("asking again in {wait:?}: {}", failure.error);
            tokio::time::sleep(wait).await;
            patience -= wait;
            retries += 1;
        };
        if reply.answers.is_empty() {
            return Err(self.transport.explain(error));
        }
        reply.latency_ms = started.elapsed().as_millis() as u64;
        Ok(reply)
    }

    /// Asks several requests at a time, calling `on_done` with each one's index as it ends.
    /// The results are in the order of `requests`.
    ///
    /// After an outage, or a fault that [every request](Error::affects_every_request) would meet,
    /// the rest get that error without being sent.
    pub fn ask_all(
        &self,
        requests: &[Request],
        mut on_done: impl FnMut(usize),
        is_cancelled: &dyn Fn() -> bool,
    ) -> Vec<Result<Reply, Error>> {
        let breaker = &Breaker::default();
        let ask = |(index, request)| async move {
            (index, breaker.guard(self.ask(request, is_cancelled)).await)
        };
        let asking = stream::iter(requests.iter().enumerate())
            .map(ask)
            .buffer_unordered(self.limits.concurrency.max(1))
            .inspect(|(index, _)| on_done(*index));
        let mut results: Vec<_> = match self.transport.block_on(asking.collect()) {
            Ok(results) => results,
            Err(error) => return vec![Err(error); requests.len()],
        };
        results.sort_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }
}

/// Stops a batch from sending once it is plain that nothing will get through.
#[derive(Default)]
struct Breaker(Mutex<BreakerState>);

#[derive(Default)]
struct BreakerState {
    failures_in_a_row: usize,
    tripped_by: Option<Error>,
}

impl Breaker {
    async fn guard(&self, ask: impl Future<Output = Result<Reply, Error>>) -> Result<Reply, Error> {
        let state = || self.0.lock().expect("no holder of the lock can panic");
        if let Some(error) = state().tripped_by.clone() {
            return Err(error);
        }
        let result = ask.await;
        let mut state = state();
        match &result {
            Ok(_) => state.failures_in_a_row = 0,
            Err(error) => {
                state.failures_in_a_row += usize::from(error.is_transient());
                if error.affects_every_request() || state.failures_in_a_row >= OUTAGE_FAILURES {
                    state.tripped_by.get_or_insert_with(|| error.clone());
                }
            }
        }
        result
    }
}
