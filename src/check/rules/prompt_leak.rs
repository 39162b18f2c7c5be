use super::{Definition, Example, Fault};
use crate::check::{Level, Review};
use crate::text::vocabulary::{PREAMBLE_WORDS, SCAFFOLDING};
use crate::text::{Layout, Prose, Shape, Span};

pub(super) const RULE: Definition = Definition {
    level: Level::Error,
    needs_english: false,
    summary: "contains prompt scaffolding, a tool call or assistant talk",
    explanation: "This covers headings and lines of a context block, chat markup, function calls, JSON, an engine's notes, notes about instructions, and an assistant's preambles and disclaimers. Calling for a roll or asking what the player does is a game master's job, and is allowed.",
    example: Example {
        message: "I look around.",
        fires: "As an AI language model, I cannot see the room.",
        passes: "The room is dim. What do you do?",
    },
    find,
};

fn find(review: &Review) -> Vec<Fault> {
    let prose = review.reply.prose();
    let mut faults: Vec<Fault> = Vec::new();
    let mut previous: Option<usize> = None;
    for (index, paragraph) in prose.paragraphs.iter().enumerate() {
        let continues = previous.is_some_and(|previous| previous + 1 == index);
        let is_line = is_scaffold_line(prose, &paragraph.tokens, paragraph.layout)
            || (continues && paragraph.layout == Layout::Item);
        let found = if is_line { Some(paragraph.tokens.clone()) } else { assistant_talk(review, &paragraph.tokens) };
        let Some(tokens) = found else { continue };
        match faults.last_mut() {
            // A leaked block is one fault, however many lines it has.
            Some(last) if continues && is_line => last.tokens.end = tokens.end,
            _ => faults.push(Fault::new(
                tokens,
                "this is the prompt or the assistant speaking, not the story".to_owned(),
                None,
            )),
        }
        previous = is_line.then_some(index);
    }
    // A narrator that prints one call prints many, and they have one cause.
    let message = || "this is a tool call or a program's note, not the story".to_owned();
    faults.extend(review.reply.machine_text().into_iter().take(1).map(|tokens| Fault::new(tokens, message(), None)));
    faults
}

fn is_scaffold_line(prose: &Prose, line: &Span, layout: Layout) -> bool {
    let Some(first) = line.clone().find(|at| prose.tokens[*at].is_word()) else { return false };
    let tokens = &prose.tokens[first..line.end];
    let is_bracketed = prose.tokens[line.start..first].iter().any(|token| token.is(&["[", "<", "(", "{"]));
    let is_headed = SCAFFOLDING.starts_exactly(tokens).is_some_and(|(length, groups)| {
        let is_label = tokens.get(length).is_none_or(|next| next.is(&[":", "]", ">", "|", "("]));
        groups.contains(&"heading") && (is_label || layout == Layout::Heading)
            || groups.contains(&"role") && is_label && tokens[0].shape != Shape::Upper
            || groups.contains(&"tag") && is_bracketed && is_label
    });
    let text = prose.slice(line);
    // "Sure! Here is the scene:" before the story starts.
    let is_preamble = line.start == 0
        && tokens[0].is_narration()
        && (tokens.last().is_some_and(|last| last.key == ":") || tokens.iter().take(3).any(|token| token.key == "!"))
        && tokens.iter().take(6).any(|token| token.key == "here")
        && PREAMBLE_WORDS.occurs(tokens);
    is_headed
        || is_preamble
        || ["<|", "{{", "[INST]", "[/INST]", "<<SYS", "[active]", "intimate-ally"]
            .iter()
            .any(|mark| text.contains(mark))
}

fn assistant_talk(review: &Review, paragraph: &Span) -> Option<Span> {
    let prose = review.reply.prose();
    paragraph.clone().find_map(|at| {
        let (_, groups) = SCAFFOLDING.starts_exactly(&prose.tokens[at..paragraph.end])?;
        // A ship's computer may well say "as an AI" in character.
        let is_talk = groups.contains(&"anywhere") || (groups.contains(&"narrated") && prose.tokens[at].is_narration());
        is_talk.then(|| prose.sentence_at(at))
    })
}
