//! The note for a name that play has introduced: what was established, each fact linked to its turn.

use anyhow::Result;

use crate::campaign::{Campaign, Certainty, EntityId, Field, Kind};
use crate::check::tells_secret;
use crate::scene::Scene;
use crate::story::{Episode, Standing, Story, Turn};
use crate::text::{Prose, clip};
use crate::update::{Account, Change, Planner, Sourced};

/// The first say who someone is, and the last how things stand.
const FIRST_SENTENCES: usize = 4;
const LAST_SENTENCES: usize = 2;

/// `words` are the user's or a model's own description, if there is one.
pub fn plan(story: &Story, planner: &Planner, name: &str, kind: Kind, words: &str) -> Result<Change> {
    let (campaign, state) = (story.campaign(), story.state());
    let guest = campaign.find(name, Kind::PEOPLE).filter(|id| campaign.is_guest(*id) && kind.is_person());
    let name = guest.map_or(name, |id| &campaign[id].name);
    let told: Vec<(&Episode, String)> = (state.past.all())
        .flat_map(|episode| episode.naming(name).map(move |it| (&**episode, episode.words(&it.bytes))))
        .collect();
    let settled = guest.iter().flat_map(|id| {
        state
            .facts(*id)
            .iter()
            .map(|it| it.1.as_ref())
            .chain(state.standing(*id).filter(|it| it.0 == Standing::Dead).map(|it| it.1))
    });
    let settled = settled.flatten().filter_map(|cite| {
        let episode = state.past.own().iter().find(|it| it.number == cite.turn)?;
        let start = cite.words.trim_end_matches('…');
        (!told.iter().any(|(_, words)| words.contains(start))).then(|| (&**episode, cite.words.clone()))
    });
    let settled: Vec<_> = settled.collect();
    let is_cited = |words: &str| {
        guest
            .is_some_and(|id| state.facts(id).iter().filter_map(|it| it.1.as_ref()).any(|it| words.contains(&it.words)))
    };
    let is_kept = |at: usize, words: &str| at < FIRST_SENTENCES || at + LAST_SENTENCES >= told.len() || is_cited(words);
    let kept = told.iter().enumerate().filter(|(at, (_, words))| is_kept(*at, words)).map(|(_, it)| it);
    let apart = Turn::apart(campaign, Scene::default(), "");
    let mut facts: Vec<Sourced> = (kept.chain(&settled).filter(|(_, words)| !tells_secret(&apart, words)))
        .map(|(episode, words)| Sourced {
            text: clip(words, 300),
            source: episode.source.as_ref().clone(),
            turn: episode.number,
            has_anchor: episode.has_anchor,
        })
        .collect();
    facts.dedup_by(|a, b| a.text == b.text);
    let (at, status) = match guest.map(|id| (state.standing(id), state.is_here(id))) {
        Some((Some((Standing::Dead, _)), _)) => (None, Some("dead".to_owned())),
        Some((Some((Standing::Away(place), _)), _)) => (place, None),
        Some((_, is_here)) => (state.scene.place.filter(|_| is_here), None),
        None if kind == Kind::Location => {
            (outer_place(campaign, facts.first().map_or(words, |it| &it.text), words), None)
        }
        None => (None, None),
    };
    let pronouns = guest.and_then(|id| campaign[id].text(Field::Pronouns)).map(|it| match it.as_str() {
        "she" => "she/her".to_owned(),
        "he" => "he/him".to_owned(),
        _ => it,
    });
    let values = [(Field::Status, status), (Field::Pronouns, pronouns)];
    let values = values.into_iter().filter_map(|(field, value)| Some((field, value?))).collect();
    planner.accept(name, kind, &Account { description: words.to_owned(), facts, values, at })
}

/// The one place with a note that the description, or else the first mention, puts a new one in.
fn outer_place(campaign: &Campaign, mention: &str, description: &str) -> Option<EntityId> {
    [description, mention].into_iter().find_map(|text| {
        let named = campaign.find_names(&Prose::read(text)).into_iter().filter(|it| it.certainty == Certainty::Sure);
        let places: Vec<EntityId> =
            named.flat_map(|it| it.ids).filter(|id| campaign[*id].kind == Kind::Location).collect();
        if let [only] = places[..] { Some(only) } else { None }
    })
}
