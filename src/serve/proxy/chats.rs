//! The chats seen lately. A client drops old messages when its context is full, and their events still count.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use crate::story::ChatMessage;

const MOST_CHATS: usize = 32;
/// So many messages in a row tell one chat from another.
const TELLING: usize = 2;
/// The first few messages may have been edited.
const MOST_EDITED: usize = 3;

/// The latest first.
#[derive(Default)]
pub struct Chats(Mutex<VecDeque<Vec<ChatMessage>>>);

/// How many lines `known` has before the place where `sent` starts, if they are one chat.
fn offset(known: &[ChatMessage], sent: &[ChatMessage]) -> Option<usize> {
    let mut runs = sent.windows(TELLING).take(MOST_EDITED + 1).enumerate();
    let mut found = runs.find_map(|(at, run)| known.windows(TELLING).position(|own| own == run)?.checked_sub(at));
    // What is missing between the first message and the rest was deleted, and not dropped.
    if known.first() == sent.first() {
        found = found.map(|_| 0);
    }
    found
}

impl Chats {
    /// `sent` with the lines that came before it, if the client `may_have_dropped` them.
    pub fn whole(&self, sent: Vec<ChatMessage>, may_have_dropped: bool) -> Vec<ChatMessage> {
        let mut chats = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let found = chats.iter().enumerate().find_map(|(at, known)| Some((at, offset(known, &sent)?)));
        let mut whole = found.and_then(|(at, _)| chats.remove(at)).unwrap_or_default();
        whole.truncate(found.filter(|_| may_have_dropped).map_or(0, |(_, dropped)| dropped));
        whole.extend(sent);
        if whole.len() >= TELLING {
            chats.truncate(MOST_CHATS - 1);
            chats.push_front(whole.clone());
        }
        whole
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::story::Speaker;

    #[test]
    fn restores_what_was_dropped_and_not_what_was_deleted() {
        let lines = |letters: &str| {
            letters.chars().map(|it| ChatMessage { speaker: Speaker::Player, text: it.into() }).collect()
        };
        for (sent, may_have_dropped, wanted) in [
            ("cdefg", true, "abcdefg"),
            ("Xdefg", true, "abXdefg"),
            ("cdX", true, "abcdX"),
            ("adefg", true, "adefg"),
            ("cdefg", false, "cdefg"),
            ("wxyz", true, "wxyz"),
        ] {
            let chats = Chats::default();
            chats.whole(lines("abcdef"), false);
            let whole: String = chats.whole(lines(sent), may_have_dropped).into_iter().map(|it| it.text).collect();
            assert_eq!(whole, wanted);
        }
    }
}
