//! Finds speech that has no quotation marks: the lines of a script, and role-play with *actions*.

use super::names::is_compound;
use crate::campaign::{Campaign, Certainty, NameMatch};
use crate::syntax::is_person_noun;
use crate::text::vocabulary::{CAPITALISED_WORDS, GAME_TERMS, NARRATOR_LABELS, PERSONS, PREPOSITIONS, TITLES};
use crate::text::{Emphasis, Layout, Prose, Shape, Span, Token, is_ordinary};

/// Returns the name at the head of each script line, which is a name whatever else its word means.
pub(super) fn mark_unquoted_speech(campaign: &Campaign, prose: &mut Prose, names: &mut [NameMatch]) -> Vec<Span> {
    let words = || prose.tokens.iter().filter(|token| token.is_word());
    let is_role_play = prose.quotes.is_empty()
        && words().filter(|token| token.emphasis == Emphasis::Italic).count() * 4 > words().count()
        && prose.paragraphs.iter().any(|paragraph| prose.tokens[paragraph.tokens.start].emphasis == Emphasis::Italic);
    let mut labels = Vec::new();
    for paragraph in prose.paragraphs.clone() {
        let line = paragraph.tokens;
        let script = label_of(prose, &line).filter(|_| paragraph.layout != Layout::Item).and_then(|(label, colon)| {
            let name = names
                .get_mut(names.partition_point(|it| it.tokens.end < label.end))
                .filter(|it| it.tokens.start < label.end);
            let is_known = name.as_ref().map(|it| it.ids.iter().any(|id| campaign[*id].kind.is_person()));
            is_speaker(prose, &label, is_known).then_some(())?;
            name.into_iter().for_each(|name| name.certainty = Certainty::Sure);
            labels.push(label);
            Some(colon + 1)
        });
        if let Some(start) = script.or((is_role_play && paragraph.layout == Layout::Body).then_some(line.start)) {
            mark_bare_speech(prose, start..line.end);
        }
    }
    labels
}

/// A reply copied with quotation marks round it is still narration.
pub(super) fn unwrap_pasted_narration(prose: &mut Prose) {
    let first = prose.quotes.first().cloned().filter(|_| !prose.tokens.iter().any(Token::is_narration));
    let tokens = first.map_or(&mut [][..], |first| &mut prose.tokens[first]);
    let is_talk =
        |token: &Token| token.is(&["?", "!"]) || matches!(PERSONS.group(&token.key), Some("first" | "plural"));
    if tokens.len() > 10 && !tokens.iter().any(is_talk) {
        tokens.iter_mut().for_each(|token| token.quote = None);
    }
}

/// The name in `ANN (quietly): ...`, and the colon after it.
fn label_of(prose: &Prose, line: &Span) -> Option<(Span, usize)> {
    let colon = line.clone().take(24).find(|at| prose.key(*at) == ":").filter(|colon| colon + 1 < line.end)?;
    let label = line.start..(line.start..colon).find(|at| prose.tokens[*at].is(&["(", "[", ","])).unwrap_or(colon);
    let is_titled = |token: &Token| token.is_narration() && (token.shape != Shape::Lower || token.key.len() < 4);
    // "Ann: 9 HP" is a status line.
    let is_label = (1..=5).contains(&label.len())
        && !PREPOSITIONS.has(prose.key(label.start))
        && prose.tokens[label.clone()].iter().all(is_titled)
        && prose.tokens[colon + 1].shape != Shape::Number;
    is_label.then_some((label, colon))
}

/// `is_known` says, of a label that is a canon name, whether it is a person's.
fn is_speaker(prose: &Prose, label: &Span, is_known: Option<bool>) -> bool {
    let head = prose.key(label.end - 1);
    let is_strange = !is_ordinary(head)
        && head.len() > 2
        && !head.contains(|c: char| c.is_ascii_digit())
        && head.contains(['a', 'e', 'i', 'o', 'u'])
        && !(is_compound(head) || CAPITALISED_WORDS.has(head) || GAME_TERMS.has(head));
    (is_known.unwrap_or(is_strange) || is_person_noun(head) || TITLES.has(prose.key(label.start)))
        && !NARRATOR_LABELS.has(&prose.phrase(label))
}

/// Marks all but the stage directions as speech, unless quotation marks already say which is.
fn mark_bare_speech(prose: &mut Prose, line: Span) {
    let tokens = &prose.tokens[line.clone()];
    let direction = tokens.iter().take(30).position(|token| token.key == ")").filter(|_| prose.key(line.start) == "(");
    let mut rest = tokens.iter().skip(direction.map_or(0, |close| close + 1));
    if rest.find(|token| token.emphasis != Emphasis::Italic).is_some_and(|token| !token.is_narration()) {
        return;
    }
    let (mut start, mut in_brackets) = (line.start, false);
    for at in line.clone() {
        let is_italic = |at: usize| prose.tokens.get(at).is_some_and(|token| token.emphasis == Emphasis::Italic);
        in_brackets |= prose.tokens[at].is(&["(", "["]);
        // One italic word is only stressed.
        let is_direction = in_brackets || is_italic(at) && (is_italic(at + 1) || is_italic(at.saturating_sub(1)));
        in_brackets &= !prose.tokens[at].is(&[")", "]"]);
        if is_direction {
            if start < at {
                prose.mark_speech(start..at);
            }
            start = at + 1;
        }
    }
    if start < line.end {
        prose.mark_speech(start..line.end);
    }
}
