//! What has been worked out for a word already. Any text uses the same few words again and again.

use std::cell::RefCell;

use super::FastMap;

/// Meant for a `thread_local`.
#[derive(Default)]
pub struct Recall<T>(RefCell<FastMap<Box<str>, T>>);

impl<T: Clone> Recall<T> {
    pub fn get_or(&self, word: &str, work_out: impl FnOnce() -> T) -> T {
        const MOST_WORDS: usize = 30_000;
        if let Some(known) = self.0.borrow().get(word) {
            return known.clone();
        }
        let value = work_out();
        let mut known = self.0.borrow_mut();
        if known.len() >= MOST_WORDS {
            known.clear();
        }
        known.insert(word.into(), value.clone());
        value
    }
}
