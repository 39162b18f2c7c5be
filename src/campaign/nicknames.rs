//! The name that a person's note says they go by, in its opening words.

use super::Passage;
use crate::text::vocabulary::{NICKNAME_CUES, NICKNAME_LEADS};
use crate::text::{Prose, fold_phrase};

const OPENING: usize = 2;
/// "Tabby" starts as "Tabitha" does.
const SHARED_LETTERS: usize = 3;

pub(super) fn in_opening(name: &str, passages: &[Passage]) -> Vec<String> {
    let open = passages.iter().filter(|it| !it.secrecy.hides()).take(OPENING);
    open.filter(|it| NICKNAME_CUES.is_in(&it.text)).filter_map(|it| nickname(name, &Prose::read(&it.text))).collect()
}

fn nickname(name: &str, prose: &Prose) -> Option<String> {
    let name = fold_phrase(name);
    (0..prose.tokens.len()).find_map(|cue| {
        let (length, _) = NICKNAME_CUES.starts_exactly(&prose.tokens[cue..])?;
        let sentence = prose.sentence_at(cue);
        let start = (cue + length..sentence.end).take(2).find(|at| prose.tokens[*at].is_word())?;
        let end = (start..sentence.end).find(|at| !prose.tokens[*at].is_capitalised()).unwrap_or(sentence.end);
        // In "she has a dog called Rex" it is not her name.
        let is_of_subject = prose.tokens[sentence.start..cue].iter().all(|it| NICKNAME_LEADS.has(&it.key));
        let stem: String = prose.key(start).chars().take(SHARED_LETTERS).collect();
        let is_shortened = prose.key_before(cue, 1) == "," && name.split(' ').any(|part| part.starts_with(&stem));
        (start < end && (is_of_subject || is_shortened)).then(|| prose.slice(&(start..end)).to_owned())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_nickname_is_the_subjects_own() {
        let rows = [
            ("A maid at the hall, called Tabby.", Some("Tabby")),
            ("A maid. She goes by \"Red Wren\" in town.", Some("Red Wren")),
            ("Everyone calls her Sparrow.", Some("Sparrow")),
            ("Better known as Finchy, she sweeps.", Some("Finchy")),
            ("She has a dog, called Rex.", None),
            ("She has a cat called Tabs.", None),
            ("Her brother is known as Knuckles.", None),
            ("She is known as a gossip.", None),
        ];
        for (text, wanted) in rows {
            assert_eq!(nickname("Tabitha Finch", &Prose::read(text)).as_deref(), wanted, "{text}");
        }
    }
}
