//! Reads a client's messages as a game: what has been played, and what is asked for now.

use super::instruction::{Instruction, is_narration};
use crate::context::tokens_in;
use crate::model::Message;
use crate::story::{ChatMessage, Speaker, is_out_of_character};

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
    pub history: Vec<ChatMessage>,
    /// The player's words that have no reply yet, if there are any.
    pub message: String,
    /// What follows them: instructions, or the unfinished start of the reply.
    pub sequel: Vec<ChatMessage>,
    pub purpose: Purpose,
    /// The client will add the reply to the last one.
    pub is_continued: bool,
}

/// Many models take a system message only at the start, so a later one keeps its place as the user's.
pub fn to_message(line: &ChatMessage) -> Message {
    if line.speaker == Speaker::Narrator { Message::assistant(&line.text) } else { Message::user(&line.text) }
}

fn is_finished(reply: &str) -> bool {
    reply.trim_end_matches([' ', '\n', '"', '”', '’', '\'', '*', '_', ')', ']']).ends_with(['.', '!', '?', '…', '。'])
}

/// Some clients send their instructions as the user's, for models that take no system message in a chat.
fn unmask_instructions(lines: &mut [ChatMessage]) {
    for at in (1..lines.len()).rev() {
        let ChatMessage { speaker, text } = &lines[at];
        let is_set_apart = lines[at - 1].speaker == Speaker::Player || text.trim_start().starts_with(['[', '<']);
        match speaker {
            Speaker::System => {}
            Speaker::Player if is_set_apart && Instruction::opening(text).is_some() => {
                lines[at].speaker = Speaker::System
            }
            _ => break,
        }
    }
}

impl Chat {
    /// `None` if no line has any text.
    pub fn new(mut lines: Vec<ChatMessage>) -> Option<Self> {
        // An empty message from the player still hands the word to the narrator.
        let passes = lines.last().is_some_and(|last| last.speaker == Speaker::Player && last.text.trim().is_empty());
        lines.retain(|line| !line.text.trim().is_empty());
        unmask_instructions(&mut lines);
        // With nothing but system messages, the last is the question.
        let opening =
            lines.iter().position(|line| line.speaker != Speaker::System).unwrap_or(lines.len().checked_sub(1)?);
        let preamble: Vec<String> = lines.drain(..opening).map(|line| line.text).collect();
        lines.extend(passes.then(|| ChatMessage { speaker: Speaker::Player, text: String::new() }));
        let is_prefill = |line: &ChatMessage| line.speaker == Speaker::Narrator && !is_finished(&line.text);
        let prefill = lines.pop_if(|last| is_prefill(last));
        let spoken = lines.iter().rposition(|line| line.speaker != Speaker::System).map_or(0, |at| at + 1);
        let is_turn_over = lines[..spoken].last().is_none_or(|last| last.speaker == Speaker::Narrator);
        // What the narrator has said in a system message since then is history too.
        let told = lines[spoken..].iter().take_while(|line| is_turn_over && spoken > 0 && is_narration(&line.text));
        let mut sequel = lines.split_off(spoken + told.count());
        let message = lines.pop_if(|_| !is_turn_over).map(|line| line.text).unwrap_or_default();
        // An extension's own call has one instruction, and the matter for it as the user's message.
        let is_raw = preamble.len() == 1 && lines.is_empty() && sequel.is_empty();
        let last = sequel.last().map(|line| &line.text).or(preamble.first().filter(|_| is_raw));
        let asked = last.and_then(|text| Instruction::within(text));
        let purpose = match asked {
            Some(Instruction::Chore) => Purpose::Background,
            Some(Instruction::Halt) if is_turn_over => Purpose::Background,
            _ if is_out_of_character(&message) => Purpose::OutOfCharacter,
            _ => Purpose::Story,
        };
        let is_continued =
            is_turn_over && sequel.iter().any(|line| Instruction::opening(&line.text) == Some(Instruction::Continue));
        sequel.extend(prefill);
        Some(Self { preamble, history: lines, message, sequel, purpose, is_continued })
    }

    /// The history as the game knows it, in which the client's notes have no part.
    pub fn played(&self) -> Vec<ChatMessage> {
        let played = |line: &ChatMessage| match line.speaker {
            Speaker::System => {
                is_narration(&line.text).then(|| ChatMessage { speaker: Speaker::Narrator, ..line.clone() })
            }
            _ => Some(line.clone()),
        };
        self.history.iter().filter_map(played).collect()
    }

    /// How many messages of the history the next request will open with. An author's note keeps its distance from the
    /// end, and so moves at every turn.
    pub fn settled(&self) -> usize {
        const DEEPEST_NOTE: usize = 6;
        let mut recent = self.history.iter().enumerate().skip(self.history.len().saturating_sub(DEEPEST_NOTE));
        recent.find(|(_, line)| line.speaker == Speaker::System).map_or(self.history.len(), |(at, _)| at)
    }

    pub fn tokens(&self) -> usize {
        self.preamble.iter().chain(self.history.iter().map(|line| &line.text)).map(|text| tokens_in(text)).sum()
    }

    /// What has been said that is no part of the turns so far.
    pub fn asides(&self) -> impl Iterator<Item = &str> {
        let lines = self.history.iter().filter(|line| line.speaker == Speaker::System).chain(&self.sequel);
        self.preamble.iter().chain(lines.map(|line| &line.text)).map(String::as_str)
    }
}
