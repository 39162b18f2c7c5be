use super::{Definition, Example, Fault, first_of_each};
use crate::campaign::{Era, Field};
use crate::check::{Evidence, Level, Review};
use crate::syntax::Mode;
use crate::text::vocabulary::{ANTIQUE_CUES, ERA_THINGS, REAL_PLACES};
use crate::text::{Shape, is_ordinary};

pub(super) const RULE: Definition = Definition {
    level: Level::Error,
    needs_english: true,
    summary: "brings in a real-world place or a thing from another era",
    explanation: "Things are judged by the campaign's `era`, and not at all without one. A modern simile counts in an old world. Real places are allowed in a campaign whose notes name any. Whatever the notes or the player mention is allowed.",
    example: Example {
        message: "What time is it?",
        fires: "Marlena glances at her wristwatch.",
        passes: "Marlena glances at the sun.",
    },
    find,
};

fn find(review: &Review) -> Vec<Fault> {
    let Review { campaign, reply, .. } = review;
    let prose = reply.prose();
    let era = campaign.era();
    let is_canon = |phrase: &str| {
        review.is_granted(phrase)
            || [phrase, phrase.trim_end_matches('s'), &format!("{phrase}s")].iter().any(|form| campaign.says(form))
    };
    let places = reply.proper_names.iter().filter_map(|name| {
        let phrase = prose.phrase(&name.tokens);
        let is_real = REAL_PLACES.has(&phrase)
            && !name.has_title
            && !(is_ordinary(&phrase) && prose.tokens[name.tokens.start].opens);
        (is_real && !is_canon(&phrase) && !campaign.is_on_earth()).then(|| {
            (
                phrase,
                Fault::new(
                    name.tokens.clone(),
                    format!("{} belongs to the real world", prose.slice(&name.tokens)),
                    None,
                ),
            )
        })
    });
    let things = (0..prose.tokens.len()).filter_map(|at| {
        let era = era?;
        let tokens = &prose.tokens[at..];
        let plural = || ERA_THINGS.starts(tokens).filter(|(length, _)| tokens[length - 1].key.ends_with('s'));
        let (length, groups) = ERA_THINGS.starts_exactly(tokens).or_else(plural)?;
        let phrase = prose.phrase(&(at..at + length));
        let is_someone =
            tokens[0].shape != Shape::Lower && reply.mention_at(at).is_some_and(|mention| mention.is_named());
        // Anyone who has heard of spaceships may liken a thing to one, and the future has museums.
        let is_figure =
            era >= Era::Modern && (!reply.is_in_scene(at) || ANTIQUE_CUES.occurs(&prose.tokens[prose.sentence_at(at)]));
        let is_out_of_time = match *groups.first()? {
            "likeness" => {
                era < Era::Industrial
                    && reply.syntax.mode_at(at) == Mode::Compared
                    && reply.syntax.headed_by(at).is_some()
            }
            "bygone" => era == Era::Future,
            // An industrial age that has one of these has them all.
            "motor_age" => {
                era < Era::Industrial
                    || era == Era::Industrial
                        && !ERA_THINGS.rows().any(|(group, thing)| group == "motor_age" && campaign.says(thing))
            }
            first => first.parse::<Era>().ok()? > era,
        };
        (is_out_of_time && !is_figure && !is_someone && !is_canon(&phrase)).then(|| {
            let evidence = campaign
                .overview()
                .filter(|_| campaign.settings.era.is_none())
                .map(|id| Evidence::field(campaign, id, Field::Era));
            (
                phrase,
                Fault::new(
                    at..at + length,
                    format!("this comes from another age than the campaign's, which is {era}"),
                    evidence,
                ),
            )
        })
    });
    first_of_each(places.chain(things))
}
