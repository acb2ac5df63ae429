//! How long to wait before asking again. The figures are those of TypeSafe's own SDKs.

use std::time::{Duration, SystemTime};

use reqwest::header::{HeaderMap, RETRY_AFTER};

const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(5);
const JITTER: f64 = 0.25;
/// One request's waits never add up to more: someone is waiting for the verdict.
pub(super) const PATIENCE: Duration = Duration::from_secs(30);

/// The wait before retry number `retry`, counting from 0, when the server suggests none.
pub(super) fn backoff(retry: u32) -> Duration {
    let doubled = FIRST_WAIT.saturating_mul(2u32.saturating_pow(retry));
    doubled
        .min(LONGEST_BACKOFF)
        .mul_f64(1.0 - JITTER * fastrand::f64())
}

/// The wait that the server asks for.
pub(super) fn requested_wait(headers: &HeaderMap, now: SystemTime) -> Option<Duration> {
    let header = |name: &str| Some(headers.get(name)?.to_str().ok()?.trim());
    let duration = |text: &str, units_per_second: f64| {
        Duration::try_from_secs_f64(text.parse::<f64>().ok()? / units_per_second).ok()
    };
    if let Some(wait) = header("retry-after-ms").and_then(|ms| duration(ms, 1000.0)) {
        return Some(wait);
    }
    let after = header(RETRY_AFTER.as_str())?;
    duration(after, 1.0).or_else(|| {
        let date = httpdate::parse_http_date(after).ok()?;
        Some(date.duration_since(now).unwrap_or_default())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wait_ms(headers: &[(&str, &str)]) -> Option<u128> {
        let headers = headers
            .iter()
            .map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()))
            .collect();
        let now = httpdate::parse_http_date("Wed, 21 Oct 2026 07:28:00 GMT").unwrap();
        requested_wait(&headers, now).map(|wait| wait.as_millis())
    }

    #[test]
    fn milliseconds_win_over_seconds_and_dates() {
        let both = [("retry-after", "3"), ("retry-after-ms", "250")];
        assert_eq!(wait_ms(&both), Some(250));
        let after = |value| wait_ms(&[("retry-after", value)]);
        assert_eq!(after("1.5"), Some(1500));
        assert_eq!(after("Wed, 21 Oct 2026 07:28:02 GMT"), Some(2000));
        assert_eq!(after("Wed, 21 Oct 2026 07:00:00 GMT"), Some(0));
    }

    #[test]
    fn a_senseless_hint_is_no_hint() {
        for hint in ["soon", "-1", "NaN", "inf", "1e400", ""] {
            assert_eq!(wait_ms(&[("retry-after", hint)]), None, "{hint}");
        }
    }

    #[test]
    fn backoff_doubles_up_to_five_seconds() {
        for (retry, full_ms) in [(0, 500), (1, 1000), (2, 2000), (4, 5000), (u32::MAX, 5000)] {
            assert!((full_ms * 3 / 4..=full_ms).contains(&backoff(retry).as_millis()));
        }
    }
}
