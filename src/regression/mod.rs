//! Suites of cases: loading them, running them and reporting the result.

mod assertion;
pub mod junit;
mod run;
mod suite;

pub use run::{Outcome, Report, Run, Verdict};
pub use suite::{Case, Suite};
