use super::unknown_name::{is_known, is_known_word, words};
use super::{Definition, Example, Fault};
use crate::campaign::EntityId;
use crate::check::{Level, Review};
use crate::reading::ProperName;
use crate::text::{Shape, fold_phrase, is_ordinary};

pub(super) const RULE: Definition = Definition {
    level: Level::Error,
    needs_english: true,
    summary: "nearly spells a canon name",
    explanation: "An unknown name is a misspelling when one canon name is a letter away from it, or two letters for a long name or beside the right title or surname. `canon check --fix FILE` mends it.",
    example: Example {
        earlier: "",
        message: "I look around.",
        fires: "Marlenna sets down her cup.",
        passes: "Marlena sets down her cup.",
    },
    find,
};

fn find(review: &Review) -> Vec<Fault> {
    let names = review.reply.proper_names.iter().filter(|name| !is_known(review, name));
    names.flat_map(|name| name.tokens.clone().filter_map(move |at| fault(review, name, at))).collect()
}

fn fault(review: &Review, name: &ProperName, at: usize) -> Option<Fault> {
    let Review { campaign, reply, .. } = review;
    let token = &reply.prose().tokens[at];
    if token.key.len() < 4 || token.shape == Shape::Lower || is_known_word(review, &token.key) {
        return None;
    }
    let (written, id) = campaign.nearest_spelling(&token.key, 2)?;
    // Of two spellings that play has used, nothing says which is right.
    if campaign.is_guest(id) && review.turn.state.said.has(&token.key) {
        return None;
    }
    let bears = |id: EntityId, word: &str| {
        campaign[id]
            .aliases
            .iter()
            .chain([&campaign[id].name])
            .any(|name| fold_phrase(name).replace("'s", "").split(' ').any(|part| part == word))
    };
    let mut others = words(review, name).filter(|other| other.span != token.span).peekable();
    let title = (1..=2)
        .map(|back| reply.prose().key_before(name.tokens.start, back))
        .find(|key| *key != ".")
        .unwrap_or_default();
    let is_supported = others.peek().is_some() || (name.has_title && bears(id, title));
    let edits = strsim::osa_distance(&token.key, &fold_phrase(written));
    let is_near = is_supported
        || (!is_ordinary(&token.key) && !is_ordinary(&fold_phrase(written)) && (edits == 1 || token.key.len() >= 7));
    // "Jan Marlen" is a stranger, however like Marlena the surname is.
    if !is_near || !others.all(|other| bears(id, &other.key)) {
        return None;
    }
    let fix = if token.shape == Shape::Upper { written.to_uppercase() } else { written.to_owned() };
    let message = format!(
        "{} this name {written}",
        if campaign.is_guest(id) { "an earlier turn spells" } else { "the notes spell" }
    );
    Some(Fault { fix: Some(fix), ..Fault::new(at..at + 1, message, review.note_on(id)) })
}
