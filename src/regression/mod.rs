//! Suites of cases: loading them, running them and reporting the result.

mod ask;
mod assertion;
pub mod audit;
pub mod baseline;
mod basis;
mod case;
mod compare;
mod digest;
pub mod failed;
mod from_play;
mod grade;
mod inputs;
mod live;
mod matcher;
mod pool;
mod rate;
mod recording;
mod replay;
pub mod report;
mod script;
mod stage;
mod state;
mod step;
mod suite;
mod verdict;

pub use ask::Event;
pub use case::Case;
pub use compare::Comparison;
pub use from_play::Capture;
pub use live::Live;
pub use rate::Rate;
pub use replay::Replay;
pub use stage::{Grounding, Job, Stage};
pub use suite::Suite;
pub use verdict::{Outcome, Report, Source, Verdict};
