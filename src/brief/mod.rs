//! One page for tonight: what happened last time, where things stand, and what is waiting.

mod map;
mod page;
mod recency;

use serde::Serialize;

pub use page::{NOTE_HEADER, Part, Row};
use recency::Recency;

use crate::campaign::{Campaign, EntityId, Field, Kind, PassageId, Status};
use crate::reading::death_in_play;
use crate::scene::elsewhere;
use crate::story::Turn;
use crate::text::vocabulary::MOTIVES;
use crate::text::{Prose, clip};
use crate::vault::NotePath;

const MOST_PEOPLE: usize = 8;
const MOST_THREADS: usize = 8;
const MOST_QUIET: usize = 5;
const MOST_SECRETS: usize = 12;
const LAST_TIME_BYTES: usize = 900;
const LINE_BYTES: usize = 160;

/// A note, or a section of one.
#[derive(Debug, Clone, Serialize)]
pub struct Link {
    pub name: String,
    pub path: NotePath,
    /// What a wikilink to it must say. A withheld note has none.
    #[serde(skip)]
    target: Option<String>,
    #[serde(skip)]
    id: EntityId,
}

#[derive(Debug, Serialize)]
pub struct Brief {
    pub title: Option<String>,
    pub last_time: Option<LastTime>,
    pub when: Option<String>,
    /// The scene's place, and then those that hold it.
    pub place: Vec<Link>,
    pub description: Option<String>,
    /// The session that the scene is a guess from.
    pub guessed_from: Option<Link>,
    /// Where the last session says that the party is, if that is somewhere else.
    pub last_seen_at: Option<Link>,
    pub party: Vec<Person>,
    pub here: Vec<Person>,
    pub near: Vec<Person>,
    /// Those elsewhere who were in the last sessions.
    pub recent: Vec<Person>,
    pub threads: Vec<Thread>,
    /// How many more are open.
    pub more_threads: usize,
    pub moments: Vec<Moment>,
    pub quiet: Vec<Quiet>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secrets: Option<Vec<Secret>>,
    /// A Mermaid flowchart.
    pub map: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct LastTime {
    pub source: Link,
    pub lines: Vec<String>,
    /// Whether they are only the end of what it tells.
    pub is_the_end: bool,
}

#[derive(Debug, Serialize)]
pub struct Person {
    #[serde(flatten)]
    pub link: Link,
    pub about: Option<String>,
    pub disposition: Option<String>,
    pub voice: Option<String>,
    pub at: Option<Link>,
    pub last_met: Option<Meeting>,
}

#[derive(Debug, Serialize)]
pub struct Meeting {
    pub session: Link,
    pub text: String,
}

#[derive(Debug, Serialize)]
pub struct Thread {
    #[serde(flatten)]
    pub link: Link,
    pub urgent: bool,
    pub about: Option<String>,
    /// The first and the last session that speak of it.
    pub since: Option<Link>,
    pub last_touched: Option<Link>,
}

#[derive(Debug, Serialize)]
pub struct Moment {
    pub of: Link,
    pub text: String,
}

#[derive(Debug, Serialize)]
pub struct Quiet {
    #[serde(flatten)]
    pub link: Link,
    pub last_in: Link,
    pub sessions_ago: usize,
}

#[derive(Debug, Serialize)]
pub struct Secret {
    pub of: Link,
    pub text: String,
    pub known_to: Vec<String>,
}

impl Link {
    fn to(campaign: &Campaign, id: EntityId) -> Self {
        let entity = &campaign[id];
        let name = if entity.kind == Kind::Session { campaign.session_name(id) } else { entity.name.clone() };
        Self { name, path: entity.path.clone(), target: campaign.shows(id).then(|| campaign.link_target(id)), id }
    }
}

impl Brief {
    /// `turn` must be of a campaign without its secrets. Only `whole`, the game master's, adds any.
    pub fn of(turn: &Turn, whole: Option<&Campaign>) -> Self {
        let Turn { campaign, scene, state, .. } = turn;
        let (recency, link) = (Recency::of(campaign), |id: EntityId| Link::to(campaign, id));
        let is_alive = |id: &EntityId| {
            campaign[*id].kind == Kind::Npc
                && campaign[*id].status() == Status::Active
                && !state.is_dead(campaign, *id)
                && death_in_play(campaign, *id).is_none_or(|death| death.belied.is_some())
        };
        let mut shown: Vec<EntityId> = Vec::new();
        let mut choose = |mut ids: Vec<EntityId>, most: usize| {
            ids.retain(|id| !shown.contains(id));
            ids.sort_by_key(|id| (!scene.companions.contains(id), recency.rank(*id), *id));
            ids.dedup();
            let chosen: Vec<EntityId> = ids.into_iter().filter(is_alive).take(most).collect();
            shown.extend(&chosen);
            chosen
        };
        let here = choose(scene.present.clone(), MOST_PEOPLE);
        let near =
            choose(scene.place.map(|place| around(campaign, place)).unwrap_or_default(), MOST_PEOPLE - here.len() / 2);
        let recent =
            choose(recency.lately().collect(), MOST_PEOPLE.saturating_sub((here.len() + near.len()) / 2).max(3));
        let mut open = campaign.open_threads();
        open.sort_by_key(|id| (campaign[*id].status() != Status::Urgent, recency.first(*id).unwrap_or(usize::MAX)));
        let is_waiting = |id: &EntityId| open.contains(id) || !shown.contains(id) && is_alive(id);
        let quiet = recency.quiet().filter(|(id, ..)| is_waiting(id)).take(MOST_QUIET);
        let people = |ids: &[EntityId]| ids.iter().map(|id| Person::of(turn, *id, &recency)).collect();
        let thread = |id: &EntityId| Thread {
            link: link(*id),
            urgent: campaign[*id].status() == Status::Urgent,
            about: opening(campaign, *id),
            since: recency.first(*id).map(|at| link(campaign.sessions()[at])),
            last_touched: recency.latest(*id).map(|passage| link(passage.entity)),
        };
        let in_play = [&scene.pcs[..], &shown].concat();
        let places: Vec<EntityId> =
            scene.place.into_iter().flat_map(|id| [id].into_iter().chain(campaign.containers(id))).collect();
        let moments = campaign.moments_among(&in_play).into_iter().take(MOST_QUIET);
        let reach = [
            &here[..],
            &places[..places.len().min(1)],
            &near,
            &recent,
            &scene.pcs,
            &open[..open.len().min(MOST_THREADS)],
        ]
        .concat();
        Self {
            title: campaign.fact(Field::Name).or_else(|| campaign.setting()).filter(|it| it.len() <= 50),
            last_time: LastTime::of(campaign),
            when: state.clock.describe(),
            place: places
                .iter()
                .enumerate()
                .take_while(|(at, id)| *at == 0 || campaign.shows(**id))
                .take(3)
                .map(|(_, id)| link(*id))
                .collect(),
            description: scene.place.and_then(|place| opening(campaign, place)),
            guessed_from: state.guessed_from.map(link),
            last_seen_at: elsewhere(campaign, scene.place).filter(|_| state.moved.is_none()).map(link),
            party: people(&scene.pcs[..scene.pcs.len().min(12)]),
            here: people(&here),
            near: people(&near),
            recent: people(&recent),
            threads: open.iter().take(MOST_THREADS).map(thread).collect(),
            more_threads: open.len().saturating_sub(MOST_THREADS),
            moments: moments
                .map(|it| Moment { of: link(it.hook.entity), text: campaign[it.hook].text.clone() })
                .collect(),
            quiet: quiet
                .map(|(id, last, sessions_ago)| Quiet { link: link(id), last_in: link(last), sessions_ago })
                .collect(),
            secrets: whole.map(|whole| secrets(whole, &reach, scene.place)),
            map: map::draw(campaign, scene, &shown),
        }
    }
}

/// Those who are in the rooms of a place, or in or about the one that holds it.
fn around(campaign: &Campaign, place: EntityId) -> Vec<EntityId> {
    // All of a kingdom is not near one of its towns.
    let outer = campaign.place_of(place).filter(|_| !campaign.is_wide(place)).unwrap_or(place);
    let is_near = |home: EntityId| home != place && (home == outer || campaign.contains(outer, home));
    campaign.of_kind(Kind::Npc).filter(|id| campaign.place_of(*id).is_some_and(is_near)).collect()
}

fn first_sentences(text: &str) -> String {
    let prose = Prose::read(text);
    let mut kept = String::new();
    for sentence in prose.sentence_texts() {
        if !kept.is_empty() && kept.len() + sentence.len() > LINE_BYTES {
            break;
        }
        kept.extend([if kept.is_empty() { "" } else { " " }, sentence]);
    }
    clip(&kept, LINE_BYTES + LINE_BYTES / 2)
}

fn on_topic(campaign: &Campaign, id: EntityId, topic: Field) -> Option<PassageId> {
    let notes = [id].into_iter().chain(campaign.annexes(id));
    notes.flat_map(|note| campaign.passages(note)).find(|it| {
        let passage = &campaign[*it];
        // What someone wants is no guide to how they sound.
        let is_motive = topic == Field::Personality && passage.label.as_deref().is_some_and(|it| MOTIVES.is_in(it));
        passage.topic == Some(topic) && passage.text.len() > 2 && !is_motive && !campaign.is_stock(*it)
    })
}

/// The words that say who or what it is.
fn opening(campaign: &Campaign, id: EntityId) -> Option<String> {
    let is_telling = |it: &PassageId| {
        let passage = &campaign[*it];
        let is_prose = passage.topic == Some(Field::Description)
            || passage.topic.is_none()
                && !passage.is_key
                && (passage.label.is_none() || !campaign[id].kind.is_person());
        is_prose && !passage.is_done && !campaign.is_stock(*it) && passage.text.split(' ').count() > 3
    };
    let role = on_topic(campaign, id, Field::Role).filter(|_| campaign[id].kind.is_person());
    let passage = role.or_else(|| campaign.passages(id).chain(campaign.embedded(id)).take(30).find(is_telling))?;
    Some(first_sentences(&campaign[passage].text))
}

impl LastTime {
    fn of(campaign: &Campaign) -> Option<Self> {
        let told =
            campaign.sessions().iter().rev().map(|id| (*id, campaign.gist_of(*id))).find(|(_, told)| !told.is_empty());
        let (source, told) = told.or_else(|| Some((campaign.timeline()?, campaign.events().to_vec())))?;
        let is_timeline = campaign[source].kind == Kind::Timeline;
        let text = |id: &PassageId| if is_timeline { campaign[*id].labelled() } else { campaign[*id].text.clone() };
        let mut room = LAST_TIME_BYTES;
        let fits = |line: &String| {
            let had_room = room > 0;
            room = room.saturating_sub(line.len());
            had_room
        };
        let mut lines: Vec<String> = told.iter().rev().map(text).take_while(fits).take(MOST_PEOPLE).collect();
        lines.reverse();
        (!lines.is_empty()).then(|| Self {
            source: Link::to(campaign, source),
            is_the_end: lines.len() < told.len(),
            lines,
        })
    }
}

impl Person {
    fn of(turn: &Turn, id: EntityId, recency: &Recency) -> Self {
        let (campaign, entity) = (turn.campaign, &turn.campaign[id]);
        let told = |topic| on_topic(campaign, id, topic).map(|it| first_sentences(&campaign[it].text));
        let short = |field| {
            entity
                .text(field)
                .and_then(|text| Some(clip(text.split(['(', '—']).next()?.trim(), 40)))
                .filter(|it| !it.is_empty())
        };
        let link = Link::to(campaign, id);
        if entity.kind == Kind::Pc {
            let level = short(Field::Level).map(|level| format!("level {level}"));
            let parts = [
                short(Field::Species),
                short(Field::Class),
                level,
                told(Field::NarrativeState).or_else(|| short(Field::Conditions)),
            ];
            let mut parts: Vec<String> = parts.into_iter().flatten().collect();
            parts.dedup();
            let about = (!parts.is_empty()).then(|| parts.join("; "));
            return Self { link, about, disposition: None, voice: None, at: None, last_met: None };
        }
        let met = recency.latest(id).or_else(|| campaign.appearances(id).next_back());
        let meeting = |passage: PassageId| {
            let prose = Prose::read(&campaign[passage].text);
            let named = campaign.find_names(&prose).into_iter().find(|it| it.ids.contains(&id));
            let sentence = named.map_or(prose.text, |it| prose.slice(&prose.sentence_at(it.tokens.start)));
            Meeting { session: Link::to(campaign, passage.entity), text: clip(sentence, LINE_BYTES) }
        };
        let home = campaign.place_of(id).filter(|it| campaign.shows(*it) && !turn.scene.present.contains(&id));
        Self {
            link,
            about: opening(campaign, id),
            disposition: short(Field::Disposition),
            voice: told(Field::Voice).or_else(|| told(Field::Personality)),
            at: home.map(|place| Link::to(campaign, place)),
            last_met: met.map(meeting),
        }
    }
}

/// Each note in reach gives one before any gives a second.
fn secrets(whole: &Campaign, reach: &[EntityId], place: Option<EntityId>) -> Vec<Secret> {
    let lurking =
        place.into_iter().flat_map(|place| whole.located_at(place, Kind::Npc)).filter(|id| whole[*id].is_hidden());
    let mut all = Vec::new();
    for id in reach.iter().copied().chain(lurking.filter(|id| !reach.contains(id))) {
        let notes = [id].into_iter().chain(whole.annexes(id));
        let kept = notes.flat_map(|note| whole[note].secrets()).filter(|it| !whole.is_known_to_party(&it.known_to));
        all.extend(
            kept.filter(|it| it.text.contains(' '))
                .take(MOST_SECRETS)
                .enumerate()
                .map(|(turn, it)| (turn, all_of(whole, id, it))),
        );
    }
    let mut order: Vec<usize> = (0..all.len()).collect();
    order.sort_by_key(|at| all[*at].0);
    order.truncate(MOST_SECRETS);
    all.into_iter().enumerate().filter(|(at, _)| order.contains(at)).map(|(_, (_, secret))| secret).collect()
}

fn all_of(whole: &Campaign, id: EntityId, secret: crate::campaign::Secret) -> Secret {
    Secret {
        of: Link::to(whole, id),
        text: clip(&secret.text, 2 * LINE_BYTES),
        known_to: whole.knowers(&secret.known_to),
    }
}
