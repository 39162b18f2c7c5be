//! Chats as other programs keep them: SillyTavern's `.jsonl`, or JSON with a list of messages.

use serde_json::Value;

use super::Exchange;
use crate::vault::Problem;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Speaker {
    /// The client itself: a character card, a lorebook entry or an instruction.
    System,
    Player,
    Narrator,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ChatMessage {
    pub speaker: Speaker,
    pub text: String,
}

impl ChatMessage {
    /// Pairs what the player says with the replies that follow it.
    pub fn exchanges<'l>(lines: impl IntoIterator<Item = &'l Self>) -> Vec<Exchange> {
        let mut turns: Vec<Exchange> = Vec::new();
        for Self { speaker, text } in lines.into_iter().filter(|line| !line.text.trim().is_empty()) {
            let (number, text) = (turns.len() + 1, text.trim());
            match (speaker, turns.last_mut()) {
                (Speaker::System, _) => {}
                (Speaker::Player, _) => turns.push(Exchange::new(number, text, "")),
                (Speaker::Narrator, Some(last)) if last.reply.is_empty() => last.reply = text.to_owned(),
                (Speaker::Narrator, _) => turns.push(Exchange::new(number, "", text)),
            }
        }
        turns
    }

    fn of(message: &Value) -> Option<Self> {
        let speaker = match message["role"].as_str().map(str::to_lowercase).as_deref() {
            Some("user" | "human") => Speaker::Player,
            Some("assistant" | "model") => Speaker::Narrator,
            Some(_) => Speaker::System,
            None if message["is_system"] == true => Speaker::System,
            None if message["is_user"] == true => Speaker::Player,
            None => Speaker::Narrator,
        };
        let text = match message.get("mes").or(message.get("role").and(message.get("content")))? {
            Value::Array(parts) => {
                parts.iter().filter_map(|part| part["text"].as_str().or(part.as_str())).collect::<Vec<_>>().join("\n")
            }
            other => other.as_str()?.to_owned(),
        };
        Some(Self { speaker, text })
    }
}

fn gather(value: &Value, lines: &mut Vec<ChatMessage>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| gather(item, lines)),
        _ if let Some(line) = ChatMessage::of(value) => lines.push(line),
        Value::Object(keys) if let Some(messages) = keys.get("messages") => gather(messages, lines),
        Value::Object(keys) => keys.values().filter(|it| it.get("messages").is_some()).for_each(|it| gather(it, lines)),
        _ => {}
    }
}

/// The messages of a log. `name` is for errors.
pub fn read_chat_log(name: &str, text: &str) -> Result<Vec<ChatMessage>, Problem> {
    let mut lines = Vec::new();
    for value in serde_json::Deserializer::from_str(text).into_iter::<Value>() {
        let problem =
            |error: serde_json::Error| Problem::new(name, Some(error.line()), format!("this is not JSON: {error}"));
        gather(&value.map_err(problem)?, &mut lines);
    }
    if lines.is_empty() {
        let wanted =
            "it holds no chat; give SillyTavern's .jsonl, or JSON with `messages` that have `role` and `content`";
        return Err(Problem::new(name, None, wanted));
    }
    Ok(lines)
}
