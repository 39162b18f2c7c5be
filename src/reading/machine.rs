//! Text that was meant for a program: tool calls, JSON and an engine's notes.

use super::Reading;
use crate::syntax::patterns;
use crate::text::{Shape, Span};

patterns!("patterns.txt": IS_CALLED "is_called", OPENS_DATA "opens_data", OPENS_ENGINE_NOTE "opens_engine_note");

impl Reading<'_> {
    /// Each runs to the end of its paragraph, or of its brackets.
    pub fn machine_text(&self) -> Vec<Span> {
        let mut found: Vec<Span> = Vec::new();
        for (line, tokens) in
            self.prose().paragraphs.iter().filter_map(|it| Some((&it.tokens, self.machine_text_in(&it.tokens)?)))
        {
            match found.last_mut().filter(|last| last.end == line.start && tokens.start == line.start) {
                Some(last) => last.end = tokens.end,
                None => found.push(tokens),
            }
        }
        found
    }

    fn machine_text_in(&self, line: &Span) -> Option<Span> {
        let (syntax, prose) = (&self.syntax, self.prose());
        let is_snake = |at: &usize| {
            prose.tokens.get(*at).is_some_and(|it| it.joined && prose.text[..it.span.start].ends_with('_'))
        };
        let touches =
            |at: usize| prose.tokens.get(at + 1).is_some_and(|next| next.span.start == prose.tokens[at].span.end);
        let is_call = |at: usize| {
            let name = at..at + 1 + (at + 1..line.end).take(8).take_while(is_snake).count();
            let is_camel = prose.tokens[at].shape == Shape::Lower
                && prose.slice(&name).contains(char::is_uppercase)
                && prose.key(name.end) == "("
                && touches(at);
            is_camel
                || name.len() > 1
                    && !is_snake(&at)
                    && (IS_CALLED.matches(syntax, &name) || prose.key_before(at, 1) == "<")
        };
        // A screen in the story may show code, and is then quoted. No reader sees a comment.
        let is_comment = prose.slice(line).starts_with("<!--");
        let narrated = line.clone().filter(|at| prose.tokens[*at].is_narration() && !is_comment);
        let first = narrated.into_iter().find(|at| {
            is_call(*at) || OPENS_DATA.matches_at(syntax, *at) || OPENS_ENGINE_NOTE.matches_at(syntax, *at)
        })?;
        let start = (line.start..first)
            .rev()
            .take_while(|at| prose.tokens[*at].is(&["[", "<", "(", "{", "/"]))
            .last()
            .unwrap_or(first);
        let close = (first..line.end).rfind(|at| prose.tokens[*at].is(&["]", ">", ")", "}"]));
        Some(start..close.map_or(line.end, |close| close + 1))
    }
}
