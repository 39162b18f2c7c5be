//! One model on one server, which is all that a protocol needs to word a request.

use super::endpoint::{Endpoint, Provider};

pub(super) struct Target {
    pub endpoint: Endpoint,
    pub model: String,
    pub window: usize,
    /// The user's own.
    pub temperature: Option<f64>,
}

impl Target {
    pub fn is_claude(&self) -> bool {
        self.endpoint.provider == Provider::Anthropic || self.model.to_lowercase().contains("claude")
    }
}
