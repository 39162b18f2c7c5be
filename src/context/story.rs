//! What play has changed, as the narrator is told it.

use crate::campaign::{EntityId, Kind};
use crate::story::{Standing, Turn};
use crate::text::clip;

/// Of those who have gone, only the latest are named.
const MOST_NAMES: usize = 6;

/// A line for each thing that differs from the notes, or that the story is unsure of.
pub fn lines(turn: &Turn) -> Vec<String> {
    let Turn { campaign, state, scene, .. } = turn;
    let name = |id: EntityId| campaign[id].name.as_str();
    let mut lines = Vec::new();
    if let Some(spot) = state.spot.as_ref().filter(|_| scene.place.is_some() && turn.left.is_none()) {
        lines.push(format!("More exactly, the party is {}.", crate::story::whereabouts(spot)));
    }
    if scene.place.is_none() && state.moved.is_some() {
        lines.push(
            state
                .spot
                .as_ref()
                .map_or("The party is on the move, or at a place that has no note.".to_owned(), |spot| {
                    format!("The party is {}, where no note is set.", crate::story::whereabouts(spot))
                }),
        );
    }
    lines.extend((!state.is_sure_of_place && turn.left.is_none()).then(|| match state.guessed_from {
        Some(session) => format!("The place and who is here are a guess, from the notes of {}.", name(session)),
        None => "The place is not certain; go by the last reply.".to_owned(),
    }));
    lines.extend(
        state.bound_for.filter(|_| scene.place.is_none()).map(|place| format!("It is bound for {}.", name(place))),
    );
    let mut list = |title: &str, is_wanted: &dyn Fn(Standing) -> bool| {
        let mut all: Vec<_> =
            state.standings().filter(|(id, standing, _)| is_wanted(*standing) && !scene.present.contains(id)).collect();
        all.sort_by_key(|(.., cite)| std::cmp::Reverse(cite.map(|cite| cite.turn)));
        let names: Vec<&str> = all.iter().take(MOST_NAMES).map(|(id, ..)| name(*id)).collect();
        lines.extend((!names.is_empty()).then(|| format!("{title}: {}.", names.join(", "))));
    };
    list("Now dead", &|standing| standing == Standing::Dead);
    list("Not here", &|standing| matches!(standing, Standing::Away(_)));
    list("May or may not be here", &|standing| standing == Standing::Unsure && turn.left.is_none());
    for (id, sheet) in scene.pcs.iter().take(MOST_NAMES).filter_map(|id| Some((*id, state.sheet(*id)?))) {
        let has_changed = sheet.items.iter().any(|item| item.cite.is_some());
        for (verb, is_lost) in [("now has", false), ("no longer has", true)] {
            let changed = sheet.items.iter().filter(|item| item.is_lost == is_lost && has_changed);
            let items: Vec<&str> = changed.take(4 * MOST_NAMES).map(|item| item.text.as_str()).collect();
            lines.extend((!items.is_empty()).then(|| format!("{} {verb}: {}.", name(id), items.join(", "))));
        }
        let is_noted =
            |condition: &&String| campaign[id].list(crate::campaign::Field::Conditions).any(|it| it == *condition);
        lines.extend(sheet.conditions.iter().filter(|it| !is_noted(it)).map(|it| format!("{} is {it}.", name(id))));
        let unsure = sheet.numbers.iter().filter(|(_, (value, cite))| value.is_none() && cite.is_some());
        lines.extend(
            unsure.map(|(tally, _)| format!("{}'s {tally} may have changed since it was last counted.", name(id))),
        );
    }
    let mut people = [scene.people(), turn.message.named()].concat();
    people.sort();
    people.dedup();
    for id in people.into_iter().filter(|id| Kind::is_person(campaign[*id].kind)).take(2 * MOST_NAMES) {
        let met = state
            .introduction(id)
            .filter(|_| campaign.is_guest(id))
            .map(|cite| format!("first met so: {}", clip(&cite.words, 120)));
        let facts: Vec<String> = state
            .facts(id)
            .iter()
            .filter(|it| it.0.is_notable())
            .map(|(fact, _)| fact.to_string())
            .chain(met)
            .collect();
        lines.extend((!facts.is_empty()).then(|| format!("{} ({})", name(id), facts.join("; "))));
    }
    lines
}
