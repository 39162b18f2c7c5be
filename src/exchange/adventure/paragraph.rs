//! The pieces that an adventure is read into.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PrintedLine {
    pub(super) text: String,
    /// The page or line to cite.
    pub(super) at: usize,
    pub(super) size: f64,
    pub(super) left: f64,
    pub(super) right: f64,
    /// It grows down the page.
    pub(super) y: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Heading(usize),
    Text,
    Item,
    ReadAloud,
    Stats,
    Secret,
}

#[derive(Debug, Clone)]
pub(super) struct Paragraph {
    pub text: String,
    pub form: Form,
    /// The first and the last page or line.
    pub at: [usize; 2],
}
