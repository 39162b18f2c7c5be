//! Why there is no reply.

use std::fmt;

use super::keys::Keys;
use crate::text::{clip, printable};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// The prompt does not fit the window.
    Overflow,
    /// The same request may succeed in a moment.
    Passing,
    /// The server objects to something in the request.
    Invalid,
    /// Reasoning used up the reply's tokens.
    Starved,
    /// The model had nothing to say.
    Empty,
    Lasting,
}

#[derive(Debug, Clone, thiserror::Error)]
pub struct Error {
    pub(super) kind: Kind,
    pub(super) cause: String,
    mend: Option<String>,
    pub(super) status: Option<u16>,
}

impl Error {
    pub(super) fn new(cause: impl Into<String>) -> Self {
        Self { kind: Kind::Lasting, cause: cause.into(), mend: None, status: None }
    }

    pub(super) fn passing(cause: impl Into<String>) -> Self {
        Self::new(cause).with_kind(Kind::Passing)
    }

    pub(super) fn overflow(cause: impl fmt::Display) -> Self {
        Self::new(format!("the prompt is too long: {cause}"))
            .with_kind(Kind::Overflow)
            .mend("Set --window to what the model can take")
    }

    pub(super) fn starved(cause: impl Into<String>) -> Self {
        Self::new(cause).with_kind(Kind::Starved).mend("Raise --window, or choose a model that reasons less")
    }

    pub(super) fn stalled(silence: std::time::Duration) -> Self {
        let error = Self::new(format!("nothing came for {} s", silence.as_secs()));
        Self { status: Some(504), ..error.mend("If it is only slow, raise --timeout") }
    }

    pub(super) fn cancelled() -> Self {
        Self::new("the call was cancelled")
    }

    pub(super) fn with_kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    pub(super) fn mend(self, mend: impl Into<String>) -> Self {
        Self { mend: Some(mend.into()), ..self }
    }

    pub(super) fn of(self, model: &str) -> Self {
        Self { cause: format!("{model}: {}", self.cause), ..self }
    }

    /// Makes what a server or program said fit to show. Keys go first, so that no clipped one is missed.
    pub(super) fn tidied(self, keys: &Keys) -> Self {
        let line = keys.hide(&printable(&self.cause)).split_whitespace().collect::<Vec<_>>().join(" ");
        Self { cause: clip(&line, 500), ..self }
    }

    /// Whether a shorter prompt could succeed.
    pub fn is_overflow(&self) -> bool {
        self.kind == Kind::Overflow
    }

    pub fn is_empty_reply(&self) -> bool {
        self.kind == Kind::Empty
    }

    /// The HTTP status that the server gave, or 504 for a silence.
    pub fn status(&self) -> Option<u16> {
        self.status
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.mend {
            Some(mend) if self.cause.ends_with('?') => write!(f, "{} {mend}.", self.cause),
            Some(mend) => write!(f, "{}. {mend}.", self.cause.trim_end_matches('.')),
            None => f.write_str(&self.cause),
        }
    }
}
