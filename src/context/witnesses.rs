//! Who knows what. Someone knows of a turn if they were there, which covers all that they were told in it.

use std::sync::Arc;

use crate::campaign::EntityId;
use crate::story::{Episode, Standing, Turn};
use crate::text::clip;

/// In a crowd, only the first few are worth a line each.
const MOST_PEOPLE: usize = 4;
/// The turns that a narrator still has in mind, and might let anyone speak of.
const RECENT_TURNS: usize = 8;

/// For each person here: when they were last met, and what they have missed.
pub(super) fn lines(turn: &Turn) -> Vec<String> {
    let mut present = turn.scene.present.clone();
    let named = turn.message.named();
    present.sort_by_key(|id| !named.contains(id));
    present.into_iter().take(MOST_PEOPLE).filter_map(|id| line(turn, id)).collect()
}

fn line(turn: &Turn, id: EntityId) -> Option<String> {
    let (name, past) = (turn.campaign[id].name.as_str(), &turn.state.past);
    let is_seen = |it: &&Arc<Episode>| it.was_seen_by(name);
    let together = past.own().iter().rev().take_while(is_seen).count();
    let mut parts = Vec::new();
    // Someone who walked in during the last reply has yet to be played as met again.
    let gap = past.all().rev().skip(together);
    if let Some(last) = gap.clone().find(is_seen).filter(|_| together <= 1) {
        let said: Vec<String> = last.naming(name).map(|it| last.words(&it.bytes)).collect();
        let passed = if said.is_empty() { last.words(&(0..last.reply.len())) } else { said.join(" ") };
        let asked = clip(&last.message, 100);
        parts.push(format!(
            "last met in {}, when the player said \"{asked}\": {}",
            past.label(last),
            clip(&passed, 220)
        ));
    }
    let missed: Vec<&Arc<Episode>> = past.own().iter().rev().take(RECENT_TURNS).filter(|it| !is_seen(it)).collect();
    let mut places: Vec<&str> = missed.iter().rev().map(|it| it.place.as_deref().unwrap_or("the road")).collect();
    places.dedup();
    if !missed.is_empty() {
        let until = if together == 0 { "meeting now" } else { "joining this scene" };
        parts.push(format!(
            "did not see what happened before {until} ({}), and knows of it only if told",
            places.join(", ")
        ));
    }
    parts.extend(unheard_deaths(turn, name).map(|dead| format!("has not been told that {dead} is dead")));
    (!parts.is_empty()).then(|| format!("{name} {}.", parts.join("; and ").trim_end_matches('.')))
}

/// Those who died out of someone's sight, and have not been spoken of in it since.
fn unheard_deaths<'t>(turn: &'t Turn, name: &'t str) -> impl Iterator<Item = &'t str> {
    let deaths = turn.state.standings().filter(|it| it.1 == Standing::Dead);
    deaths.filter_map(move |(id, _, cite)| {
        let (dead, since) = (turn.campaign[id].name.as_str(), cite?.turn);
        let mut seen = turn.state.past.own().iter().filter(|it| it.number >= since && it.was_seen_by(name));
        let is_told =
            turn.message.named().contains(&id) || seen.any(|it| it.number == since || it.naming(dead).next().is_some());
        (!is_told).then_some(dead)
    })
}
