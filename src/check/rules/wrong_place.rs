use super::{Example, Fault, Rule, first_of_each};
use crate::campaign::{Certainty, EntityId, Field, Kind};
use crate::check::{Evidence, Level, Review};
use crate::reading::{By, Frame, Mention, Role};
use crate::text::vocabulary::{
    DISTANCE_CUES, FUNCTION_WORDS, NEARNESS_CUES, NUMBER_WORDS, PLACE_LABELS, POSTURE_VERBS, PREPOSITIONS,
    PRESENCE_CUES, SETTING_VERBS, STATE_VERBS,
};
use crate::text::{Clitic, Layout, Tense, Token, is_adverb};

pub const RULE: Rule = Rule {
    name: "wrong-place",
    level: Level::Error,
    needs_english: true,
    summary: "sets the scene in a canon place where the party is not",
    explanation: "The scene may be described by its own name, by any place that contains it, and, after a move, by the place just left. Other places may be talked about, remembered, pointed at or seen in the distance. The rule is silent when the scene has no known place.",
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
            || [Some(here), origin].into_iter().flatten().any(|own| own == place || campaign.contains(place, own))
    };
    let fault = |mention: &Mention| {
        let place =
            mention.id().filter(|id| campaign[*id].kind == Kind::Location && mention.is_named() && !is_near(*id))?;
        // A town's scene may show any of its parts, so long as the party is not put inside one.
        let is_part = campaign.contains(here, place) && !campaign.is_history(place);
        if is_part && (!campaign.is_wide(here) || campaign.is_wide(place) || turn.message.named().contains(&place)) {
            return None;
        }
        let needed =
            if is_part || mention.by != By::Name(Certainty::Sure) { Claim::Surrounds } else { Claim::Describes };
        // On the way somewhere, the party may pass through anywhere that still stands.
        let is_on_route = origin.is_some()
            && !campaign.is_history(place)
            && (campaign.is_wide(place)
                || reply
                    .mentions_in(mention.tokens.end..reply.prose.tokens.len())
                    .iter()
                    .take(200)
                    .any(|later| later.is_named() && later.ids.contains(&here))
                || matches!(reply.prose.key_before(reply.phrase_start(mention), 1), "through" | "across" | "along"));
        if is_on_route || claim(review, mention) < needed {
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

/// How firmly some words put the scene in a place.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    None,
    /// The place is shown as if it were to hand.
    Describes,
    /// The party is said to be in it.
    Surrounds,
}

fn claim_if(holds: bool, claim: Claim) -> Claim {
    if holds { claim } else { Claim::None }
}

fn claim(review: &Review, mention: &Mention) -> Claim {
    let reply = review.reply;
    let prose = &reply.prose;
    let start = phrase_start(review, mention);
    let sentence = prose.sentence_at(start);
    let frame = reply.frame_at(mention.tokens.start);
    let is_here =
        prose.key_before(start, 2) == "here" && PREPOSITIONS.groups(prose.key_before(start, 1)).contains(&"inside");
    if !reply.is_narrated(mention) {
        return claim_if(
            frame == Frame::Scene
                && (is_here || (prose.key_before(start, 2), prose.key_before(start, 1)) == ("welcome", "to")),
            Claim::Describes,
        );
    }
    let is_where_we_are = match prose.after(mention.tokens.end) {
        [comma, rest @ ..] if comma.key == "," && prose.key(mention.tokens.end + 1) == "where" => PRESENCE_CUES
            .starts_exactly(rest)
            .is_some_and(|(length, _)| reply.is_in_tense(&rest[length - 1].key) && (reply.tense == Tense::Present)),
        _ => false,
    };
    if is_scene_heading(review, mention, start) || ((is_here || is_where_we_are) && frame == Frame::Scene) {
        return Claim::Surrounds;
    }
    let is_break = |at: &usize| prose.tokens[*at].is(&[";", "and", ":", "\""]);
    let from = (sentence.start..start).rev().take_while(|at| !is_break(at)).last().unwrap_or(start);
    let clause = &prose.tokens[from..(mention.tokens.end..sentence.end)
        .find(|at| is_break(at) || prose.key(*at) == ",")
        .unwrap_or(sentence.end)];
    let is_surrounding = PRESENCE_CUES.occurs_exactly(&prose.narration(sentence.clone()));
    let is_other_time = |token: &Token| {
        token.is(&["had", "would", "will", "could", "should", "might", "must", "never", "not"])
            || matches!(token.clitic, Clitic::Have | Clitic::Will | Clitic::Would)
            || reply.tense == Tense::Present && token.is(&["was", "were", "did"])
    };
    let is_far = DISTANCE_CUES.occurs(clause) && !PRESENCE_CUES.occurs_exactly(clause);
    if !(frame == Frame::Scene || is_surrounding && frame == Frame::Elsewhere)
        || clause.iter().any(is_other_time)
        || is_far
    {
        return Claim::None;
    }
    if PRESENCE_CUES.occurs_exactly(clause) && start + 1 < mention.tokens.start {
        return Claim::Surrounds;
    }
    let before = prose.key_before(start, 1);
    // "As hot as in the Forge."
    if matches!(prose.key_before(start, 2), "as" | "than") && PREPOSITIONS.has(before) {
        return Claim::None;
    }
    if before == "against"
        || PREPOSITIONS.groups(before).contains(&"inside")
        || SETTING_VERBS.has_form(before) && !before.ends_with("ing") && !before.starts_with("pass")
    {
        return as_object(review, mention, start).max(claim_if(is_surrounding, Claim::Surrounds));
    }
    let is_subject = before.is_empty()
        || !prose.tokens[start - 1].is_word()
        || matches!(before, "and" | "but" | "as" | "you" | "her" | "him" | "them" | "outside" | "tonight");
    let rest = prose.after(mention.tokens.end);
    let is_near_at_hand =
        is_surrounding || NEARNESS_CUES.occurs_exactly(clause) && start < mention.tokens.start.saturating_sub(1);
    let reach = if prose.tokens[mention.tokens.end - 1].clitic == Clitic::S { 4 } else { 1 };
    let is_copula = |token: &Token| token.is(&["is", "are", "was", "were"]);
    let describes =
        rest.iter().take(reach).position(|token| SETTING_VERBS.has_form(&token.key) || is_copula(token)).is_some_and(
            |verb| {
                let next = rest.get(verb + 1).map_or("", |next| &next.key);
                let defines = is_copula(&rest[verb])
                    && (FUNCTION_WORDS.has(next)
                        || STATE_VERBS.has_form(next)
                        || NUMBER_WORDS.has(next)
                        || next.starts_with(|c: char| c.is_ascii_digit()));
                reply.is_in_tense(&rest[verb].key) && !defines
            },
        );
    claim_if(is_subject && is_near_at_hand && !rest.is_empty(), Claim::Surrounds)
        .max(claim_if(is_subject && describes, Claim::Describes))
}

/// "## The Mill", "Location: the Mill", "INT. THE MILL".
fn is_scene_heading(review: &Review, mention: &Mention, start: usize) -> bool {
    let prose = &review.reply.prose;
    let paragraph = prose.paragraph_at(start);
    let before = prose.key_before(start, 1);
    let is_labelled = start >= 2 && matches!(prose.key(start - 1), ":" | ".") && PLACE_LABELS.has(prose.key(start - 2));
    let stands_alone =
        (before.is_empty() || !prose.tokens[start - 1].is_word() || matches!(before, "at" | "in" | "inside"))
            && prose.tokens[mention.tokens.end - 1].clitic == Clitic::None
            && prose.after(mention.tokens.end).first().is_none_or(|next| !next.is_word() || next.key == "at");
    is_labelled || (paragraph.layout == Layout::Heading && paragraph.tokens.start == 0 && stands_alone)
}

/// "You sit in the Mill", "smoke drifts through the Mill"; but not "the ring you bought in Ashby".
fn as_object(review: &Review, mention: &Mention, start: usize) -> Claim {
    let reply = review.reply;
    let prose = &reply.prose;
    let sentence = prose.sentence_at(start);
    let people = review.turn.scene.people();
    let is_ours = |other: &Mention| other.id().is_some_and(|id| people.contains(&id));
    let lead = &prose.tokens[sentence.start..start];
    let is_setting = |token: &Token| SETTING_VERBS.has_form(&token.key) && reply.is_in_tense(&token.key);
    if lead.iter().any(|token| token.is(&["who", "that", "which"])) {
        return Claim::None;
    }
    let you = lead.iter().rposition(|token| token.key == "you").filter(|you| {
        *you == 0 || !lead[you - 1].is_word() || lead[you - 1].is(&["and", "as", "while", "but", "so", "then"])
    });
    if let Some(verb) =
        you.and_then(|you| lead[you + 1..].iter().find(|token| !is_adverb(&token.key) && !token.is(&["are", "were"])))
        && (is_setting(verb) || PREPOSITIONS.has(&verb.key))
    {
        return if POSTURE_VERBS.has_form(&verb.key) || PREPOSITIONS.has(&verb.key) {
            Claim::Surrounds
        } else {
            Claim::Describes
        };
    }
    let is_fronted = lead.len() == 1
        && reply
            .mentions_in(mention.tokens.end..sentence.end)
            .iter()
            .any(|other| other.verb.is_some() && is_ours(other));
    let is_anothers = reply
        .mentions_in(sentence.start..start)
        .iter()
        .any(|other| reply.is_person(other) && other.verb.is_some() && !is_ours(other));
    // "Wren stops in the lobby of the Tower."
    let is_within = start < reply.phrase_start(mention)
        && matches!(prose.key_before(start, 1), "in" | "inside" | "into")
        && reply.mentions_in(sentence.start..start).iter().any(|other| {
            other.role == Role::Acts
                && other.id().is_some_and(|id| review.turn.scene.pcs.contains(&id))
                && other.is_named()
        });
    claim_if(
        is_fronted || is_within || (lead.len() > 1 && lead.iter().rev().take(5).any(is_setting) && !is_anothers),
        Claim::Describes,
    )
}
