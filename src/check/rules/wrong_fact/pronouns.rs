//! A person called by the wrong pronoun.

use super::Conflict;
use crate::campaign::{Field, Gender};
use crate::check::Review;
use crate::reading::{By, Frame, Mention, Role};
use crate::text::Tense;
use crate::text::vocabulary::{BODY_FEATURES, BODY_NOUNS, FUNCTION_WORDS};

pub(super) fn conflicts(review: &Review) -> Vec<Conflict> {
    review
        .reply
        .mentions
        .iter()
        .filter(|mention| mention.by == By::Pronoun && review.reply.is_narrated(mention))
        .filter_map(|mention| conflict(review, mention))
        .collect()
}

/// Fires only where the pronoun can stand for nobody else.
fn conflict(review: &Review, pronoun: &Mention) -> Option<Conflict> {
    let Review { campaign, reply, turn } = review;
    let prose = &reply.prose;
    let at = pronoun.tokens.start;
    let gender = pronoun.gender.filter(|gender| matches!(gender, Gender::He | Gender::She))?;
    let focus = reply.focus_at(at).filter(|focus| focus.by != By::Pronoun || focus.gender != Some(gender))?;
    let id = reply.person(focus).filter(|id| !reply.has_gender(*id, gender))?;
    let is_other = |mention: &&Mention| {
        reply.is_person(mention)
            && reply.may_be(mention, gender)
            && !prose.tokens[mention.tokens.start].is(&["you", "your", "i", "my"])
            && !(mention.by == By::Pronoun && reply.is_narrated(mention) && mention.tokens.start > focus.tokens.start)
    };
    let sentence = prose.sentence_at(at);
    let mut earlier = reply.mentions_before(at).filter(is_other);
    if earlier.clone().any(|mention| {
        reply.is_narrated(mention)
            && (mention.gender.is_some()
                || !mention.ids.is_empty()
                || mention.verb.is_some()
                || mention.role != Role::TalkedAbout
                || prose.paragraph_at(at).tokens.contains(&mention.tokens.start)
                    && (mention.by != By::OtherName || mention.tokens.start > focus.tokens.start))
    }) || reply.mentions_in(at..sentence.end).iter().filter(is_other).any(|mention| {
        reply.is_narrated(mention) && pronoun.verb.is_some() && at == sentence.start && mention.verb.is_some()
    }) {
        return None;
    }
    // "Him" is seldom the subject just named, and "her" only when it owns something.
    let owns = prose.after(at + 1).first().is_some_and(|next| next.is_word() && !FUNCTION_WORDS.has(&next.key));
    let is_subject = prose.tokens[at].is(&["he", "she", "himself", "herself"]);
    let is_object = prose.key(at).ends_with("self") && !sentence.contains(&focus.tokens.start)
        || prose.key(at) == "him"
        || (prose.key(at) == "her" && !owns);
    let is_close = sentence.contains(&focus.tokens.start)
        || (is_subject || at == sentence.start) && prose.paragraph_at(at).tokens.contains(&focus.tokens.start);
    let is_spoken_of = earlier.next().is_some()
        || turn.message.mentions.iter().any(|mention| {
            turn.message.is_person(mention) && turn.message.may_be(mention, gender) && mention.by != By::Pronoun
        });
    let is_anyone_else = turn.scene.present.iter().any(|other| reply.has_gender(*other, gender));
    // A reply told in the third person may mean the player's own character.
    let is_third_person =
        !prose.tokens.iter().take(2000).any(|token| token.is_narration() && token.is(&["you", "your"]))
            && turn.scene.pcs.iter().any(|pc| reply.has_gender(*pc, gender));
    // In "she asks whether he has left", the talk is of someone else.
    let is_reported = reply.frame_at(at) != Frame::Scene
        || prose.tokens[sentence.start..at].iter().any(|token| token.is(&["that", "whether", "who"]));
    // With someone else to hand, "his cup" may well be theirs; "his brow" hardly is.
    let is_own_body =
        prose.after(at + 1).iter().take(3).any(|next| BODY_NOUNS.has_form(&next.key) || BODY_FEATURES.has(&next.key));
    let is_shared = is_anyone_else && !is_subject && !is_own_body && focus.by == By::Pronoun;
    // "A pupil drops her pen": the sentence has a subject of its own.
    let has_own_subject = !sentence.contains(&focus.tokens.start) && prose.tokens[sentence.start].is(&["a", "an"]);
    if is_shared
        || has_own_subject
        || (is_third_person && !is_close)
        || is_object
        || is_reported
        || (!is_close && (is_spoken_of || is_anyone_else))
        || (is_third_person && reply.tense == Tense::Past && !is_subject)
    {
        return None;
    }
    let known = campaign.traits(id).genders.first()?;
    let goes_by = campaign[id].text(Field::Pronouns).unwrap_or_else(|| format!("\"{}\"", known.value));
    Some(Conflict {
        about: id,
        aspect: "pronoun".to_owned(),
        tokens: pronoun.tokens.clone(),
        message: format!("{} goes by {goes_by}", review.name(id)),
        line: known.line,
    })
}
