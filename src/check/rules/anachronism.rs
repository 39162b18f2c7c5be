use std::cell::LazyCell;

use super::{Definition, Example, Fault, first_of_each};
use crate::campaign::{Aspect, Era, Field};
use crate::check::{Evidence, Level, Review};
use crate::reading::{Claim, Force, Says, profile};
use crate::syntax::Mode;
use crate::text::is_ordinary;
use crate::text::vocabulary::{ERA_THINGS, REAL_PLACES};

pub(super) const RULE: Definition = Definition {
    level: Level::Error,
    needs_english: true,
    summary: "brings in a real-world place or a thing from another era",
    explanation: "Things are judged by the campaign's `era`, which may be a word or a date such as `1920s`. A modern simile counts in an old world. With no `era`, only such a simile counts, as a warning, and only where a player character has a fantasy class and no note names a machine. Real places are allowed in a campaign whose notes name any. Whatever the notes or the player mention is allowed.",
    example: Example {
        earlier: "",
        message: "What time is it?",
        fires: "Marlena glances at her wristwatch.",
        passes: "Marlena glances at the sun.",
    },
    find,
};

fn find(review: &Review) -> Vec<Fault> {
    let Review { campaign, reply, .. } = review;
    let prose = reply.prose();
    let has_motors = LazyCell::new(|| {
        campaign.year() >= Some(1900)
            || ERA_THINGS.rows().any(|(group, thing)| group == "motor_age" && campaign.says(thing))
    });
    let seems_old = LazyCell::new(|| {
        let has_class = |id: &_| profile(campaign, *id).values(Aspect::Class).next().is_some();
        review.turn.scene.pcs.iter().any(has_class)
            && !ERA_THINGS.rows().any(|(group, thing)| group != "likeness" && group != "bygone" && campaign.says(thing))
    });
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
    let thing = |claim: &Claim| {
        let &Says::Uses(group) = &claim.says else { return None };
        // A guessed era vouches only for the narrator's own likenesses: the things themselves may be the setting's.
        let is_guess = campaign.era().is_none();
        let era = campaign.era().or_else(|| (claim.mode == Mode::Compared && *seems_old).then_some(Era::Medieval))?;
        let is_out_of_time = match group {
            "likeness" => era < Era::Industrial,
            "bygone" => era == Era::Future,
            // An industrial age that has one of these has them all.
            "motor_age" if era == Era::Industrial => !*has_motors,
            "motor_age" => era < Era::Industrial,
            own => own.parse::<Era>().ok()? > era,
        };
        // Anyone who has heard of spaceships may liken a thing to one, and the future has museums.
        let is_figure = era >= Era::Modern && (!claim.is_in_scene() || claim.force == Force::Implied);
        let phrase =
            Some(prose.phrase(&claim.tokens)).filter(|phrase| is_out_of_time && !is_figure && !is_canon(phrase))?;
        let evidence = campaign
            .overview()
            .filter(|_| campaign.settings.era.is_none() && !is_guess)
            .map(|id| Evidence::field(campaign, id, Field::Era));
        let verb = if is_guess { "seems" } else { "is" };
        let message = format!("this comes from another age than the campaign's, which {verb} {era}");
        Some((phrase, Fault { is_guess, ..Fault::new(claim.tokens.clone(), message, evidence) }))
    };
    first_of_each(places.chain(reply.claims().iter().filter_map(thing)))
}
