//! Audits played sessions: each turn is checked against the campaign as it stood then.

mod charts;
mod checklist;
mod course;
mod digest;
mod known;
mod measures;
mod past;
mod point;
mod session;

pub use known::{baseline_of, excuse};
pub use measures::Measures;
use point::Point;
use session::{Audited, Noted};
pub use session::{Auditor, Event, Session};
