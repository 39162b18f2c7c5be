use super::{Example, Fault, Rule, first_of_each};
use crate::campaign::{Certainty, EntityId, Field, Kind};
use crate::check::{Evidence, Level, Review};
use crate::reading::{By, Frame, Mention};
use crate::text::vocabulary::{
    DISTANCE_CUES, FUNCTION_WORDS, PLACE_LABELS, PREPOSITIONS, PRESENCE_CUES, SETTING_VERBS, STATE_VERBS,
};
use crate::text::{Clitic, Layout, Tense, finite_verb};

pub const RULE: Rule = Rule {
    name: "wrong-place",
    level: Level::Error,
    needs_english: true,
    summary: "sets the scene in a canon place where the party is not",
    explanation: "The scene may be described by its own name, by any place that contains it or lies within it, and, after a move, by the place just left. Other places may be talked about, remembered, pointed at or seen in the distance. The rule is silent when the scene has no known place.",
    example: Example {
        message: "I step outside.",
        fires: "You push through the morning crowds of Salinmoor.",
        passes: "The smell of smoke makes you think of Salinmoor.",
    },
    find,
};

fn find(review: &Review) -> Vec<Fault> {
    let Review { campaign, reply, turn } = review;
    let Some(here) = turn.scene.place else { return Vec::new() };
    let origin = turn.left.as_ref().and_then(|left| left.place);
    let setting = campaign.setting().and_then(|name| campaign.lookup(&name, &[Kind::Location]).ok());
    let is_near = |place: EntityId| {
        Some(place) == setting
            || [Some(here), origin]
                .into_iter()
                .flatten()
                .any(|own| own == place || campaign.contains(place, own) || campaign.contains(own, place))
    };
    let fault = |mention: &Mention| {
        let place = mention.id().filter(|id| {
            mention.by == By::Name(Certainty::Sure) && campaign[*id].kind == Kind::Location && !is_near(*id)
        })?;
        // On the way somewhere, the party may pass through anywhere that still stands.
        let is_on_route = origin.is_some()
            && !campaign.is_history(place)
            && (campaign.is_wide(place)
                || matches!(reply.prose.key_before(reply.phrase_start(mention), 1), "through" | "across" | "along"));
        if is_on_route || !sets_scene(review, mention) {
            return None;
        }
        let (name, own) = (review.name(place), review.name(here));
        let (message, evidence) = if campaign.is_history(place) {
            (format!("{name} is only history; the scene is {own}"), Evidence::field(campaign, place, Field::Status))
        } else {
            (format!("the scene is {own}, not {name}"), Evidence::at(campaign, here, campaign[here].line))
        };
        // Where the notes do not say what lies in what, this may be the town around the scene.
        let is_guess = !campaign.is_history(place)
            && campaign.place_of(here).is_none()
            && !campaign.is_wide(here)
            && campaign.is_wide(place);
        Some((place, Fault { is_guess, ..Fault::new(mention.tokens.clone(), message, Some(evidence)) }))
    };
    first_of_each(reply.mentions.iter().filter_map(fault))
}

/// Where the phrase that holds a place starts: at "the" in "the wet streets of Ashby".
fn phrase_start(review: &Review, mention: &Mention) -> usize {
    let prose = &review.reply.prose;
    let mut start = review.reply.phrase_start(mention);
    while prose.key_before(start, 1) == "of" {
        let is_part = |at: &usize| {
            prose.tokens[*at].is_word() && !FUNCTION_WORDS.has(prose.key(*at)) || prose.tokens[*at].is(&[",", "and"])
        };
        let first = (prose.sentence_at(start).start..start - 1).rev().take(5).take_while(is_part).last();
        let Some(first) = first else { break };
        start = first - usize::from(matches!(prose.key_before(first, 1), "the" | "a"));
    }
    start
}

fn sets_scene(review: &Review, mention: &Mention) -> bool {
    let reply = review.reply;
    let prose = &reply.prose;
    let at = mention.tokens.start;
    let start = phrase_start(review, mention);
    let sentence = prose.sentence_at(at);
    let before = prose.key_before(start, 1);
    let paragraph = prose.paragraph_at(at);
    let frame = reply.frame_at(at);
    if !reply.is_narrated(mention) {
        return frame == Frame::Scene
            && matches!((prose.key_before(start, 2), before), ("welcome", "to") | ("here", "in" | "at"));
    }
    let label = (1..=2)
        .map(|back| prose.key(at.saturating_sub(back + usize::from(prose.key_before(at, 1) == "the"))))
        .collect::<Vec<_>>();
    let is_titled = paragraph.layout == Layout::Heading
        && (start == sentence.start || !prose.tokens[start - 1].is_word() || matches!(before, "at" | "in" | "inside"))
        && paragraph.tokens.start < 12;
    if label[0] == ":" && PLACE_LABELS.has(label[1])
        || (is_titled
            && prose.tokens[mention.tokens.end - 1].clitic == Clitic::None
            && prose.after(mention.tokens.end).first().is_none_or(|next| !next.is_word() || next.key == "at"))
    {
        return true;
    }
    let tokens: Vec<_> = prose.tokens[sentence.clone()].iter().filter(|token| token.is_narration()).cloned().collect();
    let is_surrounding = PRESENCE_CUES.occurs_exactly(&tokens);
    let clause = &prose.tokens[(sentence.start..start)
        .rev()
        .take_while(|i| !prose.tokens[*i].is(&[";", "and", "\""]))
        .last()
        .unwrap_or(start)
        ..(mention.tokens.end..sentence.end)
            .find(|i| prose.tokens[*i].is(&[",", ";", "and", ":", "\""]))
            .unwrap_or(sentence.end)];
    let is_other_time = reply.tense == Tense::Present && clause.iter().any(|token| token.is(&["was", "were", "did"]))
        || clause.iter().any(|token| {
            token.is(&["had", "would", "will", "could", "should", "might", "must", "never", "not"])
                || matches!(token.clitic, Clitic::Have | Clitic::Will | Clitic::Would)
        });
    if !(frame == Frame::Scene || is_surrounding && frame == Frame::Elsewhere)
        || is_other_time
        || (DISTANCE_CUES.occurs(clause) && !is_surrounding)
    {
        return false;
    }
    let lead = &prose.tokens[sentence.start..start];
    let is_tellers_tense = |key: &str| finite_verb(key).is_none_or(|tense| tense == reply.tense);
    if PREPOSITIONS.groups(before).contains(&"inside") {
        // "The ring you bought in Ashby" and "her shop in Ashby" are not where you are.
        let subject = lead.iter().rposition(|token| token.key == "you").filter(|you| {
            *you == 0 || !lead[you - 1].is_word() || lead[you - 1].is(&["and", "as", "while", "but", "so", "then"])
        });
        let verb = subject.and_then(|you| lead[you + 1..].iter().find(|token| !crate::text::is_adverb(&token.key)));
        let is_you_there = verb.is_some_and(|verb| {
            is_tellers_tense(&verb.key)
                && (SETTING_VERBS.has_form(&verb.key) || PREPOSITIONS.has(&verb.key) || verb.key == "are")
        });
        let is_acted = lead.iter().rev().take(5).any(|token| {
            SETTING_VERBS.has_form(&token.key)
                && is_tellers_tense(&token.key)
                && (finite_verb(&token.key).is_some() || lead.len() > 1)
        }) && !lead.iter().any(|token| token.is(&["who", "that", "which"]));
        let is_fronted = lead.len() == 1
            && reply.mentions_in(mention.tokens.end..sentence.end).iter().any(|other| {
                other.verb.is_some() && other.id().is_some_and(|id| review.turn.scene.people().contains(&id))
            });
        let is_absent_person = reply.mentions_in(sentence.start..start).iter().any(|other| {
            reply.is_person(other)
                && other.verb.is_some()
                && other.id().is_none_or(|id| !review.turn.scene.people().contains(&id))
        });
        return is_surrounding || is_you_there || is_fronted || (is_acted && !is_absent_person);
    }
    if matches!(before, "enter" | "entered" | "enters" | "reach" | "reached" | "cross" | "crossed" | "fills" | "filled")
    {
        return is_tellers_tense(before);
    }
    // The place, or a part of it, is the subject: "Ashby's lanes are loud".
    let is_subject = before.is_empty()
        || !prose.tokens[start - 1].is_word()
        || matches!(before, "and" | "but" | "as" | "you" | "outside" | "tonight");
    let rest = prose.after(mention.tokens.end);
    let skipped = if prose.tokens[mention.tokens.end - 1].clitic == Clitic::S { 4 } else { 1 };
    let verb = rest
        .iter()
        .take(skipped)
        .find(|token| SETTING_VERBS.has_form(&token.key) || token.is(&["is", "are", "was", "were"]));
    let describes = verb.is_some_and(|verb| {
        let next = rest.iter().skip_while(|token| token.span != verb.span).nth(1).map_or("", |next| &next.key);
        let defines = verb.is(&["is", "are", "was", "were"])
            && (FUNCTION_WORDS.has(next)
                || STATE_VERBS.has_form(next)
                || next.starts_with(|c: char| c.is_ascii_digit()));
        is_tellers_tense(&verb.key) && !defines
    });
    is_subject && (describes || is_surrounding && !rest.is_empty())
}
