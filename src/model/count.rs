//! How many structured answers of one kind could be used.

use serde::Serialize;

#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Count {
    pub asked: usize,
    pub accepted: usize,
}

impl Count {
    pub fn add(&mut self, more: Self) {
        self.asked += more.asked;
        self.accepted += more.accepted;
    }
}
