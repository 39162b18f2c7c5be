//! A person given the wrong colouring, build or marks.

use super::{Conflict, is_asserted};
use crate::campaign::EntityId;
use crate::campaign::looks::{self, Look};
use crate::check::Review;
use crate::reading::{By, Frame, Mention};
use crate::text::Clitic;
use crate::text::vocabulary::{FUNCTION_WORDS, PASSING_LOOKS};

pub(super) fn conflicts(review: &Review) -> Vec<Conflict> {
    let prose = &review.reply.prose;
    let conflict = |look: Look| {
        let sentence = &prose.tokens[prose.sentence_at(look.tokens.start)];
        // Red eyes come from weeping, and anyone's hair may have been dark once.
        let is_passing = PASSING_LOOKS.occurs(sentence)
            || (look.feature == "eyes" && look.values == ["red"])
            || review.reply.frame_at(look.tokens.start) == Frame::Past;
        // "Her blue eyes" takes the colour for granted, even inside a wish.
        let is_presumed = matches!(prose.key_before(look.tokens.start, 1), "his" | "her") && look.tokens.len() > 1;
        let id =
            owner(review, &look).filter(|_| !is_passing && (is_presumed || is_asserted(review, look.tokens.start)))?;
        let known: Vec<_> =
            review.campaign.traits(id).looks.iter().filter(|known| known.value.feature == look.feature).collect();
        let line = known.first().filter(|_| !known.iter().any(|known| known.value.agrees_with(&look)))?.line;
        let feature = look.feature.trim_end_matches(" growth");
        Some(Conflict {
            about: id,
            aspect: feature.to_owned(),
            message: format!("the notes describe {}'s {feature} differently", review.name(id)),
            tokens: look.tokens,
            line,
        })
    };
    looks::find(prose).into_iter().filter_map(conflict).collect()
}

fn owner(review: &Review, look: &Look) -> Option<EntityId> {
    let reply = review.reply;
    let prose = &reply.prose;
    let sentence = prose.sentence_at(look.tokens.start);
    let is_modifier = |at: &usize| {
        let token = &prose.tokens[*at];
        let is_person =
            reply.mention_at(*at).is_some_and(|mention| reply.is_person(mention) && mention.tokens.end == at + 1);
        !is_person
            && token.clitic == Clitic::None
            && (token.is_word() && !FUNCTION_WORDS.has(&token.key) || token.key == ",")
    };
    let start =
        (sentence.start..look.tokens.start).rev().take(4).take_while(is_modifier).last().unwrap_or(look.tokens.start);
    let before = start.checked_sub(1).filter(|at| sentence.contains(at));
    if let Some(at) = before.filter(|at| {
        prose.tokens[*at].clitic == Clitic::S || prose.tokens[*at].is(&["his", "her", "their", "its", "my", "your"])
    }) {
        return reply.person(reply.mention_at(at)?);
    }
    // "The grey-eyed woman", "red-haired Ann".
    if let Some(described) = (look.tokens.end..look.tokens.end + 2).find_map(|at| {
        reply
            .mention_at(at)
            .filter(|mention| mention.by != By::Pronoun && reply.is_person(mention) && sentence.contains(&at))
    }) {
        return reply.person(described);
    }
    // In "she lifts the tiny key" the size is the key's.
    let is_of_thing = look.tokens.len() == 1
        && matches!(prose.key_before(start, 1), "the" | "a" | "an")
        && matches!(look.feature.as_str(), "height" | "build")
        && prose.after(look.tokens.end).first().is_some_and(|next| {
            next.is_word() && !FUNCTION_WORDS.has(&next.key) && !next.is(&["figure", "frame", "form"])
        });
    if is_of_thing
        || prose.key(look.tokens.end) == "of"
        || !prose.tokens[look.tokens.start].is_narration() && before.is_none()
    {
        return None;
    }
    let is_third = |mention: &&Mention| {
        reply.is_person(mention)
            && !prose.tokens[mention.tokens.start].is(&["you", "your"])
            && prose.tokens[mention.tokens.start].quote == prose.tokens[look.tokens.start].quote
    };
    let in_sentence: Vec<&Mention> =
        reply.mentions_in(sentence.start..look.tokens.start).iter().filter(is_third).collect();
    match in_sentence.last() {
        Some(last) => reply.person(last).filter(|_| in_sentence.iter().all(|other| other.ids == last.ids)),
        None => reply.person(reply.focus_at(look.tokens.start).filter(|focus| {
            prose.tokens[focus.tokens.start].sentence + 3 > prose.tokens[look.tokens.start].sentence
                && prose.tokens[look.tokens.start].is_narration()
        })?),
    }
}
