//! Reads the errors that servers send, with any status or in the middle of a stream.

use serde_json::Value;

use super::endpoint::{Endpoint, Provider};
use super::error::{Error, Kind};

/// No status or code for this is common to all servers.
const OVERFLOW: &[&str] =
    &["context length", "context size", "context window", "context limit", "maximum context", "prompt is too long"];
const PASSING: &[&str] = &["overloaded", "rate limit", "api error", "server error", "timeout"];

/// The error that an event of a stream holds, if it holds one.
pub(super) fn within(event: &Value, endpoint: &Endpoint) -> Option<Error> {
    let error = [&event["error"], &event["choices"][0]["error"]].into_iter().find(|error| !error.is_null())?;
    let code = error["code"].as_u64().or_else(|| error["code"].as_str()?.parse().ok());
    Some(read(code.filter(|code| (400..600).contains(code)), error, endpoint))
}

pub(super) fn of_status(status: u16, body: &str, endpoint: &Endpoint) -> Error {
    let body = serde_json::from_str(body).unwrap_or_else(|_| Value::from(body));
    // Gemini wraps it in a list.
    let body = body.get(0).unwrap_or(&body);
    read(Some(status.into()), body.get("error").unwrap_or(body), endpoint)
}

fn read(status: Option<u64>, error: &Value, endpoint: &Endpoint) -> Error {
    let message = error.as_str().or(error["message"].as_str()).map_or_else(|| error.to_string(), str::to_owned);
    // OpenRouter keeps the words of the provider behind it apart.
    let message = error["metadata"]["raw"].as_str().map_or(message.clone(), |raw| format!("{message}: {raw}"));
    let words = format!("{} {} {message}", error["type"], error["code"]).to_lowercase().replace('_', " ");
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
    let lead =
        status.map_or("the server reported an error".to_owned(), |status| format!("the server answered {status}"));
    let cause = if message.trim().is_empty() { lead } else { format!("{lead}: {message}") };
    let mut error = match status {
        _ if status == Some(402) || says(&["insufficient quota"]) => {
            Error::new(cause).mend("Check the account's credit")
        }
        _ if status == Some(413) || (status != Some(429) && says(OVERFLOW)) => Error::overflow(cause),
        Some(408 | 409 | 429 | 500..) => Error::passing(cause),
        None if says(PASSING) => Error::passing(cause),
        Some(400) if says(&["output limit was reached"]) => Error::starved(cause),
        Some(400 | 422) => Error::new(cause).with_kind(Kind::Invalid),
        Some(401 | 403) if let Some(withheld) = endpoint.withheld_key() => Error::new(cause).mend(withheld),
        Some(401) => Error::new(cause).mend(format!("Check {}", endpoint.provider.key_variable())),
        Some(404) if endpoint.provider == Provider::Ollama && says(&["model"]) => {
            Error::new(cause).mend("`ollama list` shows the models, and `ollama pull` fetches one")
        }
        Some(404 | 405) => {
            Error::new(cause).mend(format!("Check the model's name, and the address {}", endpoint.shown()))
        }
        Some(300..400) => Error::new(cause).mend("Redirects are not followed; give the final address with --base-url"),
        _ => Error::new(cause),
    };
    error.status = status.and_then(|status| status.try_into().ok());
    error
}
