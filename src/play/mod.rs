//! A session in progress.

mod transcript;

pub use transcript::{Exchange, exchanges};
