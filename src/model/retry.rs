//! Whether to try again, and when. It follows the providers' own clients.

use std::time::{Duration, SystemTime};

use reqwest::header::HeaderMap;

use super::error::{Error, Kind};

const MOST_RETRIES: u32 = 2;
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(120);

/// What a response's headers say about trying again.
#[derive(Debug, Default)]
pub(super) struct Advice {
    should_retry: Option<bool>,
    wait: Option<Duration>,
}

impl Advice {
    pub fn read(headers: &HeaderMap) -> Self {
        let text = |name: &str| headers.get(name)?.to_str().ok().map(str::trim);
        let span = |name: &str, unit: f64| Duration::try_from_secs_f64(text(name)?.parse::<f64>().ok()? * unit).ok();
        let until = || httpdate::parse_http_date(text("retry-after")?).ok()?.duration_since(SystemTime::now()).ok();
        Self {
            should_retry: text("x-should-retry").and_then(|flag| flag.parse().ok()),
            wait: span("retry-after-ms", 0.001).or_else(|| span("retry-after", 1.0)).or_else(until),
        }
    }

    /// How long to wait before the next try, or else the error to give up with.
    pub fn wait(&self, error: &Error, retries: u32) -> Result<Duration, Error> {
        if retries >= MOST_RETRIES || error.is_overflow() || !self.should_retry.unwrap_or(error.kind == Kind::Passing) {
            return Err(error.clone());
        }
        match self.wait {
            Some(wait) if wait > LONGEST_WAIT => Err(error.clone().mend(format!("Try again in {} s", wait.as_secs()))),
            Some(wait) => Ok(wait),
            // The jitter keeps parallel requests from all coming back at once.
            None => Ok((FIRST_WAIT * 2_u32.pow(retries)).mul_f64(1.0 - fastrand::f64() / 4.0)),
        }
    }
}
