//! Audits played sessions: each turn is checked against the campaign as it stood then.

mod baseline;
mod charts;
mod course;
mod digest;
mod marks;
mod measures;
mod past;
mod point;
mod session;

pub use baseline::Baseline;
pub use measures::Measures;
use point::Point;
use session::{Audited, Noted};
pub use session::{Auditor, Event, Session};
