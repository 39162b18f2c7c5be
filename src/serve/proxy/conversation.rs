//! Reads a client's messages as a game: what has been played, and what is asked for now.

use crate::model::Message;
use crate::story::{Line, Speaker, is_out_of_character};
use crate::text::words;

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Purpose {
    /// The reply to the player's last message, or more of it.
    Story,
    OutOfCharacter,
    /// Something that the client wants for itself once a turn is over, such as a summary.
    Background,
}

pub struct Chat {
    /// The system messages that it opens with.
    pub preamble: Vec<String>,
    /// What comes between those and the message.
    pub history: Vec<Line>,
    /// The player's last words, if there are any.
    pub message: String,
    /// What follows them: instructions, or a reply to go on with.
    pub sequel: Vec<Line>,
    pub purpose: Purpose,
}

/// Many models take a system message only at the start, so a later one keeps its place as the user's.
pub fn to_message(line: &Line) -> Message {
    if line.speaker == Speaker::Narrator { Message::assistant(&line.text) } else { Message::user(&line.text) }
}

fn opens_with(text: &str, word: &str) -> bool {
    words(text).next().and_then(|first| text.get(first)).is_some_and(|first| first.eq_ignore_ascii_case(word))
}

impl Chat {
    /// `None` if no line has any text.
    pub fn new(mut lines: Vec<Line>) -> Option<Self> {
        // An empty message from the player still hands the word to the narrator.
        let passes = lines.last().is_some_and(|last| last.speaker == Speaker::Player && last.text.trim().is_empty());
        lines.retain(|line| !line.text.trim().is_empty());
        // With nothing but system messages, the last is the question.
        let opening =
            lines.iter().position(|line| line.speaker != Speaker::System).unwrap_or(lines.len().checked_sub(1)?);
        let preamble = lines.drain(..opening).map(|line| line.text).collect();
        lines.extend(passes.then(|| Line { speaker: Speaker::Player, text: String::new() }));
        let last = lines.iter().rposition(|line| line.speaker == Speaker::Player);
        let sequel = lines.split_off(last.map_or(0, |at| at + 1));
        let message = lines.pop().map(|line| line.text).unwrap_or_default();
        let instructions = || sequel.iter().rev().take_while(|line| line.speaker == Speaker::System);
        let is_turn_over = last.is_none() || sequel.iter().any(|line| line.speaker == Speaker::Narrator);
        let purpose = if is_turn_over
            && instructions().count() > 0
            && !instructions().any(|line| opens_with(&line.text, "continue"))
        {
            Purpose::Background
        } else if is_out_of_character(&message) {
            Purpose::OutOfCharacter
        } else {
            Purpose::Story
        };
        Some(Self { preamble, history: lines, message, sequel, purpose })
    }

    /// What has been said that is no part of the turns so far.
    pub fn asides(&self) -> impl Iterator<Item = &str> {
        let lines = self.history.iter().filter(|line| line.speaker == Speaker::System).chain(&self.sequel);
        self.preamble.iter().chain(lines.map(|line| &line.text)).map(String::as_str)
    }
}
