//! Guesses the scene from where the session notes leave off.

use std::collections::{BTreeMap, BTreeSet};

use crate::campaign::{Campaign, Certainty, EntityId, Field, Kind, LastScene, Origin, PassageId, Status};
use crate::reading::{Mention, Reading, death_in_play};
use crate::syntax::Mode;
use crate::text::Prose;
use crate::text::vocabulary::{PARTY_WORDS, PLACINGS};

/// How many sessions are searched for a place, and how many passages of each.
const MOST_SESSIONS: usize = 3;
const MOST_PASSAGES: usize = 200;
/// Those who are named in so many passages at the end may still be there.
const CLOSING_PASSAGES: usize = 4;
const MOST_PEOPLE: usize = 6;

/// `None` when no session has been played.
pub fn last_scene(campaign: &Campaign) -> Option<&LastScene> {
    campaign.last_scene_or(|| {
        let latest = *campaign.sessions().last()?;
        let placed = |session: &EntityId| {
            let (place, line, is_stated) = keyed_place(campaign, *session)
                .or_else(|| told_place(campaign, *session))
                .or_else(|| most_named(campaign, *session))?;
            Some(LastScene {
                place: Some(place),
                session: *session,
                line,
                is_stated,
                people: Vec::new(),
                party: Vec::new(),
            })
        };
        let found = campaign.sessions().iter().rev().take(MOST_SESSIONS).find_map(placed);
        let nowhere = LastScene {
            place: None,
            session: latest,
            line: 1,
            is_stated: false,
            people: Vec::new(),
            party: Vec::new(),
        };
        let scene = found.unwrap_or(nowhere);
        let played = campaign
            .sessions()
            .iter()
            .rev()
            .take(MOST_SESSIONS)
            .flat_map(|it| campaign.played(*it).take(MOST_PASSAGES));
        let party = played.flat_map(|it| campaign.named_in(it)).filter(|id| campaign[*id].kind == Kind::Pc);
        let party = party.collect::<BTreeSet<_>>().into_iter().collect();
        Some(LastScene { people: people(campaign, latest, &scene), party, ..scene })
    })
}

/// The last of the places in a session's own `location`.
fn keyed_place(campaign: &Campaign, session: EntityId) -> Option<(EntityId, usize, bool)> {
    let fact = campaign[session].fact(Field::Location)?;
    let is_place = |id: &EntityId| campaign[*id].kind == Kind::Location;
    let last = fact.values.last()?.rsplit(['→', '>']).next()?;
    let named = campaign.find_names(&Prose::read(last)).into_iter().filter(|it| it.certainty > Certainty::Faint);
    let place = named.flat_map(|it| it.ids).find(is_place);
    let place = place.or_else(|| campaign.follow(fact.links.last()?, &campaign[session].path).filter(is_place))?;
    Some((place, fact.line, fact.values.len() == 1))
}

fn told_place(campaign: &Campaign, session: EntityId) -> Option<(EntityId, usize, bool)> {
    let told = campaign.played(session).rev().filter(|id| !campaign[*id].is_key).take(MOST_PASSAGES);
    let is_place = |id: &EntityId| campaign[*id].kind == Kind::Location && !campaign.is_only_lore(*id);
    let names_one = |id: &PassageId| {
        campaign.find_names(&Prose::read(&campaign[*id].text)).iter().flat_map(|it| &it.ids).any(is_place)
    };
    let mut naming = told.filter(names_one);
    naming.find_map(|id| {
        let reading = Reading::of_passage(campaign, id);
        let placed = |mention: &Mention| {
            let place = mention.id().filter(is_place)?;
            // "The castle" is enough for a guess, where only one note has that in its name.
            let is_meant = mention.is_named() || reading.prose().key_before(mention.tokens.start, 1) == "the";
            Some((place, campaign[id].line, placing(&reading, mention).filter(|_| is_meant)? && mention.is_named()))
        };
        reading.mentions.iter().rev().find_map(placed)
    })
}

fn most_named(campaign: &Campaign, session: EntityId) -> Option<(EntityId, usize, bool)> {
    const FEWEST: usize = 2;
    let mut counts: BTreeMap<EntityId, (usize, usize)> = BTreeMap::new();
    for passage in campaign.gist_of(session).into_iter().rev().take(MOST_PASSAGES) {
        let places = campaign
            .named_in(passage)
            .into_iter()
            .filter(|id| campaign[*id].kind == Kind::Location && !campaign.is_history(*id));
        places.for_each(|id| counts.entry(id).or_insert((0, campaign[passage].line)).0 += 1);
    }
    let (place, (_, line)) = counts.into_iter().filter(|(_, it)| it.0 >= FEWEST).max_by_key(|(_, it)| *it)?;
    Some((place, line, false))
}

/// Whether words put the story at a place, and if so, whether they say that the party is there.
fn placing(reading: &Reading, place: &Mention) -> Option<bool> {
    let (syntax, prose) = (&reading.syntax, reading.prose());
    let start = place.tokens.start - usize::from(prose.key_before(place.tokens.start, 1) == "the");
    let sentence = prose.sentence_at(start);
    let cue = (sentence.start.max(start.saturating_sub(4))..start)
        .find_map(|at| PLACINGS.starts_exactly(&prose.tokens[at..start]).filter(|(length, _)| at + length == start));
    let group = *cue?.1.first()?;
    let is_told = matches!(syntax.mode_at(place.tokens.start), Mode::Stated | Mode::Remembered)
        && reading.is_narrated(place)
        && !syntax.word(place.tokens.end - 1).is_owner;
    let subjects = &syntax.clause_at(start)?.subjects;
    let is_ours = |head: usize| {
        PARTY_WORDS.has(syntax.key(head))
            || matches!(syntax.key(head), "we" | "they" | "i" | "group")
            || reading.is_pc_at(head)
    };
    let is_party = subjects.is_empty() || subjects.iter().any(|it| is_ours(syntax[*it].head));
    (is_told && is_party && group != "away").then_some(group == "arrives")
}

fn people(campaign: &Campaign, latest: EntityId, scene: &LastScene) -> Vec<EntityId> {
    let is_since = |id: &PassageId| scene.session != latest || campaign[*id].line >= scene.line;
    let closing = campaign.gist_of(latest).into_iter().rev().take(CLOSING_PASSAGES).filter(is_since);
    let may_be_here = |id: &EntityId| {
        let home = campaign.whereabouts(*id).filter(|it| it.origin != Origin::Links).map(|it| it.place);
        let is_near =
            |home| scene.place.is_some_and(|here| campaign.contains(home, here) || campaign.contains(here, home));
        campaign[*id].kind == Kind::Npc
            && campaign[*id].status() == Status::Active
            && home.map_or(!campaign[*id].has(Field::Location), is_near)
            && death_in_play(campaign, *id).is_none_or(|it| it.belied.is_some())
    };
    let mut found = Vec::new();
    let taking_part = |passage: PassageId| {
        let reading = Reading::of_passage(campaign, passage);
        // In "the son of Orla" and "Orla's letter" she is only spoken of.
        let takes_part = |it: &&Mention| {
            it.is_named()
                && reading.is_narrated(it)
                && !reading.syntax.word(it.tokens.end - 1).is_owner
                && !matches!(reading.prose().key_before(it.tokens.start, 1), "of" | "about" | "from" | "for")
                && matches!(reading.syntax.mode_at(it.tokens.start), Mode::Stated | Mode::Remembered)
        };
        reading.mentions.iter().filter(takes_part).filter_map(Mention::id).collect::<Vec<_>>()
    };
    for id in closing.flat_map(taking_part).filter(may_be_here) {
        found.extend((!found.contains(&id)).then_some(id));
    }
    found.truncate(MOST_PEOPLE);
    found
}

/// Where the latest session says outright that the party is, if that is not in or around `place`.
pub fn elsewhere(campaign: &Campaign, place: Option<EntityId>) -> Option<EntityId> {
    let last = last_scene(campaign).filter(|it| it.is_stated && campaign.sessions().last() == Some(&it.session))?;
    let (noted, reached) = place.zip(last.place)?;
    (noted != reached && !campaign.contains(noted, reached) && !campaign.contains(reached, noted)).then_some(reached)
}
