use super::{Definition, Example, Fault};
use crate::check::{Level, Review};

pub(super) const RULE: Definition = Definition {
    level: Level::Error,
    needs_english: false,
    summary: "contains prompt scaffolding, a tool call or assistant talk",
    explanation: "This covers headings and lines of a context block, chat markup, function calls, JSON, an engine's notes, notes about instructions, and an assistant's preambles and disclaimers. Calling for a roll or asking what the player does is a game master's job, and is allowed.",
    example: Example {
        earlier: "",
        message: "I look around.",
        fires: "As an AI language model, I cannot see the room.",
        passes: "The room is dim. What do you do?",
    },
    find,
};

fn find(review: &Review) -> Vec<Fault> {
    let fault = |message: &'static str| move |tokens| Fault::new(tokens, message.to_owned(), None);
    let prompt = review
        .reply
        .scaffolding()
        .into_iter()
        .map(fault("this is the prompt or the assistant speaking, not the story"));
    // A narrator that prints one call prints many, and they have one cause.
    let mut calls = review.reply.machine_text().into_iter();
    let call = calls.next().map(fault("this is a tool call or a program's note, not the story"));
    let call = call.map(|first| Fault { repeats: calls.collect(), ..first });
    prompt.chain(call).collect()
}
