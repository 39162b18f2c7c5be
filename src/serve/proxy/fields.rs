//! A request's JSON, read key by key so that an error can name the key. Unknown keys are ignored.

use axum::body::Bytes;
use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::{Failure, LARGEST_REQUEST};
use crate::scene::Overrides;

#[derive(Default, Deserialize)]
#[serde(transparent)]
pub struct Fields(Map<String, Value>);

impl<S: Send + Sync> FromRequest<S> for Fields {
    type Rejection = Failure;

    /// Any content type will do, since `curl -d` sends the wrong one.
    async fn from_request(request: Request, state: &S) -> Result<Self, Failure> {
        let bytes = Bytes::from_request(request, state).await.map_err(|rejection| match rejection.status() {
            status @ StatusCode::PAYLOAD_TOO_LARGE => {
                let most = LARGEST_REQUEST >> 20;
                Failure::new(status, "request_too_large", format!("the request is over {most} MiB; send less history"))
            }
            status => Failure::new(status, "invalid_body", rejection.body_text()),
        })?;
        serde_json::from_slice(&bytes).map_err(|error| {
            Failure::new(StatusCode::BAD_REQUEST, "invalid_json", format!("the body is not a JSON object: {error}"))
        })
    }
}

impl Fields {
    /// Null counts as absent.
    pub fn take<T: DeserializeOwned>(&mut self, key: &str) -> Result<Option<T>, Failure> {
        serde_json::from_value(self.0.remove(key).unwrap_or_default())
            .map_err(|error| Failure::invalid(key, format_args!("is wrong: {error}")))
    }

    pub fn require<T: DeserializeOwned>(&mut self, key: &str) -> Result<T, Failure> {
        self.take(key)?.ok_or_else(|| Failure::invalid(key, "is missing"))
    }

    pub fn flag(&mut self, key: &str) -> Result<bool, Failure> {
        Ok(self.take(key)?.unwrap_or(false))
    }

    /// A list of strings, or one string.
    pub fn strings(&mut self, key: &str) -> Result<Option<Vec<String>>, Failure> {
        if self.0.get(key).is_some_and(Value::is_string) { Ok(Some(vec![self.require(key)?])) } else { self.take(key) }
    }

    /// What `--at`, `--with` and `--pc` say to a command.
    pub fn overrides(&mut self) -> Result<Overrides, Failure> {
        Ok(Overrides { pc: self.take("pc")?, at: self.take("at")?, with: self.strings("with")? })
    }
}
