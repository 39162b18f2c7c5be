use super::{Example, Fault, Rule, first_of_each};
use crate::campaign::{EntityId, Field, Kind, Origin, Status};
use crate::check::{Evidence, Level, Review};
use crate::reading::{By, Frame, Mention, Role, tells_of_arrival};
use crate::text::vocabulary::{
    BODY_NOUNS, ENTRANCE_CUES, GESTURE_VERBS, HUMAN_VERBS, MEDIA, POSTURE_VERBS, PREPOSITIONS, SUMMONS,
};
use crate::text::{Sentence, Token};

pub const RULE: Rule = Rule {
    name: "absent-npc",
    level: Level::Error,
    needs_english: true,
    summary: "has someone who is elsewhere speak or act here, without arriving",
    explanation: "Anyone may be talked about, call from afar, be sent for or walk in. The rule is silent when the scene or the person has no known place. It only warns when the person's place is a guess or is the whole town around the scene, and when the act could be a habit of theirs.",
    example: Example {
        message: "I look around.",
        fires: "Elara turns a page and frowns at you.",
        passes: "The door opens and Elara walks in, frowning.",
    },
    find,
};

fn find(review: &Review) -> Vec<Fault> {
    let Review { campaign, reply, turn } = review;
    let Some(here) = turn.scene.place else { return Vec::new() };
    let mut excused: Vec<EntityId> = turn.scene.present.clone();
    // Those left behind may say goodbye, until the reply reaches the new place.
    let is_here = |id: &EntityId| *id == here || turn.scene.present.contains(id) && !turn.scene.companions.contains(id);
    let arrival = reply
        .mentions
        .iter()
        .find(|mention| mention.is_named() && reply.is_narrated(mention) && mention.ids.iter().any(is_here))
        .map_or(usize::MAX, |mention| reply.prose.sentence_at(mention.tokens.start).end);
    let is_leaving = |id: EntityId, mention: &Mention| {
        mention.tokens.start < arrival && turn.left.as_ref().is_some_and(|left| left.present.contains(&id))
    };
    let message = &turn.message.prose.tokens;
    let is_calling =
        (0..message.len()).any(|at| MEDIA.starts(&message[at..]).is_some_and(|(_, groups)| groups.contains(&"remote")));
    if is_calling || SUMMONS.occurs(message) {
        excused.extend(turn.message.named());
    }
    let mut faults = Vec::new();
    for mention in reply.mentions.iter().filter(|mention| reply.is_narrated(mention)) {
        let Some(id) = reply.person(mention).filter(|id| campaign[*id].kind == Kind::Npc && !excused.contains(id))
        else {
            continue;
        };
        let frame = reply.frame_of(mention);
        if mention.role == Role::Arrives
            || frame == Frame::Remote
            || (is_calling && reply.is_script_label(mention.tokens.start))
            || has_come(review, mention)
        {
            excused.push(id);
        } else if mention.role != Role::TalkedAbout
            && mention.is_named()
            && frame == Frame::Scene
            && !is_leaving(id, mention)
        {
            faults.extend(fault(review, mention, id, here).map(|fault| (id, fault)));
        }
    }
    first_of_each(faults.into_iter())
}

/// Whether a door, a footfall or an unnamed newcomer has just brought someone in.
fn has_come(review: &Review, mention: &Mention) -> bool {
    let reply = review.reply;
    let prose = &reply.prose;
    let own = prose.tokens[mention.tokens.start].sentence;
    let narrated = |sentence: &&Sentence| {
        prose.tokens[sentence.tokens.clone()].iter().any(|token| token.is_narration() && token.is_word())
    };
    let nearby = prose.sentences[..=own].iter().rev().filter(narrated).take(3).chain(prose.sentences.get(own + 1));
    nearby.into_iter().any(|sentence| {
        let subject = reply
            .mentions_in(sentence.tokens.clone())
            .iter()
            .find(|other| other.verb.is_some() && reply.is_person(other));
        let is_someone_else = subject.is_some_and(|other| {
            prose.key(other.tokens.start) == "you"
                || other.by == By::OtherName
                || other.id().is_some_and(|id| Some(id) != mention.id())
        });
        let narration = prose.narration(sentence.tokens.clone());
        let is_about_them = sentence.tokens.contains(&mention.tokens.start) || subject.is_some();
        (ENTRANCE_CUES.occurs(&narration) && sentence.tokens.start <= mention.tokens.start)
            || (!is_someone_else && is_about_them && tells_of_arrival(&narration))
    })
}

/// Whether the act is tied to this scene. "Ann keeps bees" may be said of her anywhere.
fn is_anchored(review: &Review, mention: &Mention) -> bool {
    let reply = review.reply;
    let prose = &reply.prose;
    let sentence = prose.sentence_at(mention.tokens.start);
    let paragraph = &prose.paragraph_at(sentence.start).tokens;
    let is_by_speech = (sentence.start.saturating_sub(1)..=sentence.end)
        .any(|at| paragraph.contains(&at) && !prose.tokens[at].is_narration());
    let is_bodily = |token: &Token| {
        [&BODY_NOUNS, &POSTURE_VERBS, &HUMAN_VERBS, &GESTURE_VERBS].iter().any(|list| list.has_form(&token.key))
            || token.is(&["you", "your", "beside", "behind", "nearby", "opposite"])
    };
    let with_someone = reply
        .mentions_in(sentence.clone())
        .iter()
        .any(|other| other.id().is_some_and(|id| review.turn.scene.present.contains(&id)));
    let is_placed = PREPOSITIONS.has(prose.key(sentence.start));
    mention.role == Role::Speaks
        || is_by_speech
        || with_someone
        || is_placed
        || prose.tokens[sentence].iter().any(is_bodily)
}

fn fault(review: &Review, mention: &Mention, id: EntityId, here: EntityId) -> Option<Fault> {
    let Review { campaign, reply, .. } = review;
    let name = review.name(id);
    match campaign[id].status() {
        Status::Active => {}
        Status::Missing => {
            return Some(Fault::new(
                mention.claim.clone(),
                format!("{name} is missing, but is here without being found"),
                Some(Evidence::field(campaign, id, Field::Status)),
            ));
        }
        _ => return None,
    }
    let home = campaign.whereabouts(id)?;
    // "At the mill, Ann is hard at work" says where she is, and is right.
    let sentence = reply.prose.sentence_at(mention.tokens.start);
    // In a recorded scene, someone whom the notes put here has come since.
    if home.place != here
        && reply
            .mentions_in(sentence)
            .iter()
            .any(|other| reply.is_narrated(other) && other.ids.contains(&home.place) && other.is_named())
    {
        return None;
    }
    let message = format!("{name} is at {}, not {}, and does not arrive", review.name(home.place), review.name(here));
    let is_guess = !is_anchored(review, mention)
        || home.origin >= Origin::Folder
        || (campaign.contains(home.place, here) && campaign.is_wide(home.place));
    Some(Fault { is_guess, ..Fault::new(mention.claim.clone(), message, Some(Evidence::at(campaign, id, home.line))) })
}
