//! Errors, in OpenAI's shape.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use crate::model;
use crate::vault::Problem;

#[derive(Debug, Clone)]
pub struct Failure {
    status: StatusCode,
    code: &'static str,
    pub message: String,
    /// The key of the request that is at fault.
    param: Option<String>,
}

impl Failure {
    pub fn new(status: StatusCode, code: &'static str, message: impl Into<String>) -> Self {
        Self { status, code, message: message.into(), param: None }
    }

    pub fn invalid(param: &str, why: impl std::fmt::Display) -> Self {
        let failure = Self::new(StatusCode::BAD_REQUEST, "invalid_value", format!("`{param}` {why}"));
        Self { param: Some(param.to_owned()), ..failure }
    }

    pub fn unsupported(param: &str, mend: &str) -> Self {
        Self { code: "unsupported_parameter", ..Self::invalid(param, format_args!("is not supported: {mend}")) }
    }

    /// The thread that had the request is gone.
    pub fn lost() -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "internal_error", "the request was lost; see the server's log")
    }

    pub fn to_json(&self) -> Value {
        let kind = match self.status {
            StatusCode::TOO_MANY_REQUESTS => "rate_limit_error",
            status if status.is_server_error() => "server_error",
            _ => "invalid_request_error",
        };
        json!({ "error": { "message": self.message, "type": kind, "param": self.param, "code": self.code } })
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "vault_error", problem.to_string())
    }
}

/// Why the guard has no reply.
impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        let error = match error.downcast::<Problem>() {
            Ok(problem) => return problem.into(),
            Err(error) => error,
        };
        let of_model = error.downcast_ref::<model::Error>();
        // The model's own 401 or 404 is not passed on, since a client would blame its token or address.
        let (status, code) = match of_model.and_then(model::Error::status) {
            _ if of_model.is_some_and(model::Error::is_overflow) => {
                (StatusCode::BAD_REQUEST, "context_length_exceeded")
            }
            Some(400 | 422) => (StatusCode::BAD_REQUEST, "model_refused_request"),
            Some(429) => (StatusCode::TOO_MANY_REQUESTS, "rate_limit_exceeded"),
            Some(408 | 504) => (StatusCode::GATEWAY_TIMEOUT, "model_timeout"),
            _ => (StatusCode::BAD_GATEWAY, "model_error"),
        };
        Self::new(status, code, format!("{error:#}"))
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        // What could be tried again has been, and OpenAI's clients would do it all twice more.
        let mut response = (self.status, [("x-should-retry", "false")], Json(self.to_json())).into_response();
        if self.status == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        // For the log.
        response.extensions_mut().insert(self);
        response
    }
}
