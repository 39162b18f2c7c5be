//! Text that is the prompt's or the assistant's: a context block's headings, chat markup, preambles.

use super::Reading;
use crate::syntax::patterns;
use crate::text::vocabulary::{CHAT_MARKS, PREAMBLE_WORDS, SCAFFOLDING};
use crate::text::{Layout, Shape, Span};

patterns!("patterns.txt": IS_BRACKETED "is_bracketed", IS_LABEL "is_label", IS_PREAMBLE "is_preamble");

impl Reading<'_> {
    /// A leaked block is one span, however many lines it has.
    pub fn scaffolding(&self) -> Vec<Span> {
        let (mut found, mut continues) = (Vec::<Span>::new(), false);
        for paragraph in &self.prose().paragraphs {
            let line = &paragraph.tokens;
            let is_line =
                self.is_scaffold_line(line, paragraph.layout) || continues && paragraph.layout == Layout::Item;
            match found.last_mut() {
                Some(last) if continues && is_line => last.end = line.end,
                _ => found.extend(if is_line { Some(line.clone()) } else { self.assistant_talk(line) }),
            }
            continues = is_line;
        }
        found
    }

    fn is_scaffold_line(&self, line: &Span, layout: Layout) -> bool {
        let (syntax, prose) = (&self.syntax, self.prose());
        let Some(first) = line.clone().find(|at| prose.tokens[*at].is_word()) else { return false };
        let tokens = &prose.tokens[first..line.end];
        let is_headed = SCAFFOLDING.starts_exactly(tokens).is_some_and(|(length, groups)| {
            let title = first..first + length;
            let is_label = title.end == line.end || IS_LABEL.matches(syntax, &title);
            groups.contains(&"heading") && (is_label || layout == Layout::Heading)
                || groups.contains(&"role") && is_label && tokens[0].shape != Shape::Upper
                || groups.contains(&"tag") && is_label && IS_BRACKETED.matches(syntax, &title)
        });
        // "Sure! Here is the scene:" before the story starts.
        let is_announced = prose.key(line.end - 1) == ":" || tokens.iter().take(3).any(|token| token.key == "!");
        let is_preamble = line.start == 0
            && is_announced
            && PREAMBLE_WORDS.occurs(tokens)
            && line.clone().take(6).any(|at| IS_PREAMBLE.matches_at(syntax, at));
        is_headed || is_preamble || CHAT_MARKS.rows().any(|(_, mark)| prose.slice(line).contains(mark))
    }

    fn assistant_talk(&self, line: &Span) -> Option<Span> {
        let prose = self.prose();
        line.clone().find_map(|at| {
            let (_, groups) = SCAFFOLDING.starts_exactly(&prose.tokens[at..line.end])?;
            // A ship's computer may well say "as an AI" in character.
            let is_talk =
                groups.contains(&"anywhere") || groups.contains(&"narrated") && prose.tokens[at].is_narration();
            is_talk.then(|| prose.sentence_at(at))
        })
    }
}
