//! A list of turns, whatever it came from: a transcript, a session note, a chat log, a request or a suite.

use super::{Change, Event};
use crate::scene::SceneRecord;
use crate::text::words;
use crate::vault::NotePath;

#[derive(Debug, Clone)]
pub struct Conversation {
    /// What findings cite its turns from.
    pub source: NotePath,
    pub turns: Vec<Exchange>,
}

impl Default for Conversation {
    fn default() -> Self {
        Self { source: NotePath::new("session"), turns: Vec::new() }
    }
}

/// What the player said, and the reply.
#[derive(Debug, Clone, Default, Hash)]
pub struct Exchange {
    /// From 1.
    pub number: usize,
    /// Where it stands in its source.
    pub line: usize,
    pub message: String,
    /// The prose alone. Empty if there is none yet.
    pub reply: String,
    /// The lines in which the narrator said what changed.
    pub ledger: Vec<String>,
    /// Talk about the game, which changes nothing.
    pub is_aside: bool,
    pub kept: Option<Kept>,
}

/// What was worked out when a turn was played. The notes may have moved on since.
#[derive(Debug, Clone, Default, Hash)]
pub struct Kept {
    /// What people had changed since the turn before.
    pub before: Vec<Change>,
    pub opens_in: Option<SceneRecord>,
    /// Where the message led, if anywhere.
    pub leads_to: Option<SceneRecord>,
    /// `None` where the reply has to be read for them.
    pub events: Option<Vec<Event>>,
}

impl Exchange {
    pub fn new(number: usize, message: &str, reply: &str) -> Self {
        let (message, reply) = (message.to_owned(), reply.to_owned());
        Self { number, line: number, is_aside: is_out_of_character(&message), message, reply, ..Self::default() }
    }
}

/// Whether all of a message is talk about the game. An aside in brackets may have play after it.
pub fn is_out_of_character(message: &str) -> bool {
    let is_aside = |text: &str| {
        let Some(first) = words(text).next().filter(|first| text[first.clone()].eq_ignore_ascii_case("ooc")) else {
            return false;
        };
        let (before, after) = (&text[..first.start], &text[first.end..]);
        // "(OOC) Who is she?" closes its bracket at once, and is a label for all that follows.
        let closed = after.split_once([')', ']']).filter(|(inside, _)| words(inside).next().is_some());
        !before.contains(['(', '[']) || closed.is_none_or(|(_, rest)| words(rest).next().is_none())
    };
    is_aside(message) || is_aside(without_speaker(message))
}

/// A message without the "Name:" that a chat client puts before it.
pub fn without_speaker(message: &str) -> &str {
    const MOST_WORDS: usize = 4;
    let is_name = |name: &str| {
        (1..=MOST_WORDS).contains(&words(name).take(MOST_WORDS + 1).count())
            && !name.contains(['\n', '.', '"', '(', '['])
    };
    message.split_once(':').filter(|(name, _)| is_name(name)).map_or(message, |(_, rest)| rest.trim_start())
}
