//! Why a reply ended, in any provider's words.

use super::Error;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Stop {
    Finished,
    CutOff,
    Refused,
}

const FINISHED: &[&str] = &["stop", "end_turn", "stop_sequence", "eos", "eos_token", "complete", "completed"];
const CUT_OFF: &[&str] = &["length", "max_tokens", "model_length", "model_context_window_exceeded", "pause_turn"];
/// Parts of a reason, since Gemini writes "content_filter: PROHIBITED_CONTENT".
const REFUSED: &[&str] = &["filter", "refusal", "safety", "prohibited", "blocklist", "recitation", "spii"];

impl Stop {
    /// A reason that is not known to be a normal end is a failure: providers add new ones for broken replies.
    pub fn of(reason: &str) -> Result<Self, Error> {
        match reason.to_lowercase().as_str() {
            known if FINISHED.contains(&known) => Ok(Self::Finished),
            known if CUT_OFF.contains(&known) => Ok(Self::CutOff),
            known if REFUSED.iter().any(|part| known.contains(part)) => Ok(Self::Refused),
            _ => Err(Error::passing(format!("the provider failed in the middle of the reply ({reason})"))),
        }
    }
}
