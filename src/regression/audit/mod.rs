//! Audits played sessions: each turn is checked against the campaign as it stood then.

mod baseline;
mod charts;
mod digest;
mod marks;
mod measures;
mod past;
mod point;
mod session;
mod source;

pub use baseline::Baseline;
pub use measures::Measures;
use point::Point;
use session::{Audited, Noted};
pub use session::{Auditor, Event, Session};
pub use source::{Source, transcripts_in};
