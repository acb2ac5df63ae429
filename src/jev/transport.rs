//! One JSON request over HTTP, to Jev or to the reviewer's API.

use std::net::IpAddr;
use std::time::{Duration, SystemTime};

use anyhow::{Context, ensure};
use reqwest::Url;
use reqwest::header::{ACCEPT, CONTENT_TYPE};
use serde_json::Value;
use tokio::runtime::{Builder, Runtime};

use super::error::Sent;
use super::proxy::Proxy;
use super::{Error, retry};
use crate::ask::Permit;
use crate::platform;
use crate::privacy::RedactedJson;

/// Many times the reply to the largest request that fits.
const MAX_RESPONSE_BYTES: usize = 8 << 20;

pub struct Transport {
    http: reqwest::Client,
    url: Url,
    proxy: Option<Proxy>,
    key: Option<String>,
    /// For each attempt, from connecting to the last byte of the body.
    timeout: Duration,
}

/// A failed attempt, with the wait that the server asked for.
pub struct Failure {
    pub error: Error,
    wait: Option<Duration>,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, wait: None }
    }
}

impl Failure {
    /// How long to wait before retry number `retry`, from 0, if the fault may pass.
    pub fn wait_before(&self, retry: u32) -> Option<Duration> {
        let wait = self.wait.unwrap_or_else(|| retry::backoff(retry));
        self.error.is_transient().then_some(wait)
    }
}

impl Transport {
    pub fn new(_: &Permit, url: Url, key: Option<&str>, timeout: Duration) -> anyhow::Result<Self> {
        let is_well_formed =
            |key: &str| !key.is_empty() && key.bytes().all(|b| b.is_ascii_graphic());
        ensure!(
            key.is_none_or(is_well_formed),
            "the API key must be printable ASCII with no spaces; copy it again"
        );

        // This fails only when a provider is installed already.
        #[allow(
            deprecated,
            reason = "ring lacks post-quantum key exchange, but builds with a C compiler alone"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut http = reqwest::Client::builder()
            .user_agent(concat!("jev-lens/", env!("CARGO_PKG_VERSION")))
            // A redirect would carry the user's code to a host they did not choose.
            .redirect(reqwest::redirect::Policy::none());
        let proxy = Proxy::for_url(&url).filter(|_| !is_loopback(&url));
        if is_loopback(&url) {
            http = http.no_proxy();
        } else if proxy.is_some() {
            // A proxy that never answers is then told from a slow model.
            http = http.connect_timeout(timeout.mul_f32(0.9));
        }
        if url.scheme() == "http" {
            // Loading the system's certificates is most of the cost of building a client.
            http = http.tls_certs_only([]);
        } else if cfg!(target_os = "macos")
            && let Some(file) = platform::env_var("SSL_CERT_FILE")
        {
            // Elsewhere the verifier reads this variable itself.
            let pem = std::fs::read(file).context("cannot read SSL_CERT_FILE")?;
            let trusted = reqwest::Certificate::from_pem_bundle(&pem);
            http = http.tls_certs_merge(trusted.context("SSL_CERT_FILE is not a PEM file")?);
        }
        let http = http.build().context(
            "cannot set up HTTPS; check that the system's CA certificates are installed, \
             and that SSL_CERT_FILE, if set, names a PEM file",
        )?;
        Ok(Self {
            http,
            url,
            proxy,
            key: key.map(str::to_owned),
            timeout,
        })
    }

    /// Runs `work`, which may post.
    pub fn block_on<T>(&self, work: impl Future<Output = T>) -> Result<T, Error> {
        let runtime: Runtime =
            Builder::new_current_thread()
                .enable_all()
                .build()
                .map_err(|cause| {
                    let (host, cause) = (host_and_port(&self.url), cause.to_string());
                    Error::Unreachable { host, cause }
                })?;
        let result = runtime.block_on(work);
        // Dropping it would wait for a name lookup that has outlived its timeout.
        runtime.shutdown_background();
        Ok(result)
    }

    /// `error`, naming the proxy if that may be what failed.
    pub fn explain(&self, error: Error) -> Error {
        match &self.proxy {
            Some(proxy) => error.through(proxy),
            None => error,
        }
    }

    /// One attempt. `model` is the one that `body` names.
    pub async fn post(&self, body: &RedactedJson, model: &str) -> Result<Value, Failure> {
        tokio::time::timeout(self.timeout, self.exchange(body, model))
            .await
            .map_err(|_| Error::Timeout(self.timeout))?
    }

    async fn exchange(&self, body: &RedactedJson, model: &str) -> Result<Value, Failure> {
        let sent = Sent {
            key: self.key.as_deref(),
            model,
            body: &body.to_string(),
        };
        let mut post = self
            .http
            .post(self.url.clone())
            .header(CONTENT_TYPE, "application/json")
            .header(ACCEPT, "application/json")
            .body(sent.body.to_owned());
        if let Some(key) = sent.key {
            post = post.bearer_auth(key);
        }
        let broken = |error| Error::from_transport(error, &host_and_port(&self.url));
        let mut response = post.send().await.map_err(broken)?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(broken)? {
            if body.len() + chunk.len() > MAX_RESPONSE_BYTES {
                return Err(Error::BadReply("is far too long").into());
            }
            body.extend_from_slice(&chunk);
        }
        if !response.status().is_success() {
            return Err(Failure {
                error: Error::from_response(response.status().as_u16(), &body, &sent),
                wait: retry::requested_wait(response.headers(), SystemTime::now()),
            });
        }
        serde_json::from_slice(&body).map_err(|_| Error::BadReply("is not JSON").into())
    }
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host == "localhost" || address.is_ok_and(|ip| ip.to_canonical().is_loopback())
}

pub(super) fn host_and_port(url: &Url) -> String {
    let host = url.host_str().unwrap_or_default();
    match url.port() {
        Some(port) => format!("{host}:{port}"),
        None => host.to_owned(),
    }
}
