//! The lines with which a narrator says what its reply changed. `prompts/ledger.md` asks for them.
//!
//! A line is kept only if its quotation is in the reply and its names resolve. The rules never see
//! one, so a ledger can correct the story but excuse no finding.

mod sieve;

pub use sieve::{Sieve, split};

use super::{Change, Event, FollowedReply, Standing, State, Turn};
use crate::campaign::{Campaign, EntityId, Kind};
use crate::reading::{Hours, Tally};
use crate::text::vocabulary::{NOBODY, NOWHERE};
use crate::text::{Prose, Span, Stack, clip, day_in, fold_phrase, number_at};

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
enum Key {
    Place,
    Here,
    Time,
    Joins,
    Dies,
    Gains,
    Loses,
    Gold,
    Hp,
}

struct Entry<'l> {
    key: Key,
    value: &'l str,
    /// The bytes of the reply that it quotes.
    words: Option<Span>,
}

impl<'l> Entry<'l> {
    fn read(line: &'l str, reply: &Prose) -> Option<Self> {
        let line = line.trim_end_matches("-->").trim_start_matches(|c: char| !c.is_alphabetic());
        let (key, rest) = line.split_at(line.find(|c: char| !c.is_alphabetic())?);
        let (value, quote) = rest.split_once('|').unwrap_or((rest, ""));
        let value = value.trim_matches(|c: char| c.is_whitespace() || "*`:\"".contains(c));
        Some(Self { key: key.parse().ok()?, value, words: reply.locate(quote) })
    }
}

struct Reader<'t> {
    campaign: &'t Campaign,
    before: &'t State,
    telling: &'t FollowedReply<'t>,
    entries: Vec<Entry<'t>>,
}

/// Those whom a ledger has here, who have no note, and whom the reply names.
pub(super) fn newcomers(ledger: &[String], campaign: &Campaign, reply: &Prose) -> Vec<Event> {
    const MOST: usize = 8;
    let here = ledger.iter().filter_map(|line| Entry::read(line, reply)).rfind(|it| it.key == Key::Here);
    let is_known = |name: &str| {
        campaign.find(name, Kind::PEOPLE).is_some()
            || name.split(' ').any(|it| campaign.has_name_word(&fold_phrase(it)))
    };
    let is_name = |name: &&str| {
        name.len() < 40
            && name.split(' ').all(|it| it.starts_with(char::is_uppercase))
            && !NOBODY.has(&fold_phrase(name))
    };
    let introduces = |name: &str| {
        let bytes = reply.locate(name).filter(|bytes| reply.text[bytes.clone()] == *name)?;
        let sentence = reply.sentences.iter().map(|it| reply.bytes(&it.tokens)).find(|it| it.contains(&bytes.start))?;
        Some(Event { change: Change::Introduces { who: name.to_owned(), pronoun: None }, words: sentence })
    };
    let names = here.iter().flat_map(|it| it.value.split([',', ';'])).map(str::trim).take(MOST);
    names.filter(is_name).filter(|name| !is_known(name)).filter_map(introduces).collect()
}

/// A turn's events: the ledger's wherever it speaks, and otherwise those that the prose gave.
pub(super) fn events(ledger: &[String], turn: &Turn, telling: &FollowedReply) -> Vec<Event> {
    const MOST_LINES: usize = 30;
    let entries =
        ledger.iter().take(MOST_LINES).filter_map(|line| Entry::read(line, telling.reading.prose())).collect();
    let reader = Reader { campaign: turn.campaign, before: &turn.state, telling, entries };
    let mut told = telling.events.clone();
    // A narrator who keeps a ledger would have given the new sum.
    told.retain(|it| reader.entries.is_empty() || !matches!(it.change, Change::Number { value: None, .. }));
    let mut own = Vec::new();
    if let Some(scene) = reader.scene(turn) {
        told.retain(|it| {
            !matches!(
                it.change,
                Change::Moves { .. }
                    | Change::Arrives { .. }
                    | Change::Leaves { .. }
                    | Change::Doubts { .. }
                    | Change::Weighs { .. }
            )
        });
        // Whoever the narrator still has here is not dead, whatever the prose seemed to say.
        let alive = reader.roll_call().unwrap_or_default();
        told.retain(|it| !matches!(&it.change, Change::Dies { who } if reader.person(who).is_some_and(|id| alive.contains(&id))));
        let sure = Event::untold(Change::Weighs { is_sure: true, rival: None });
        told.splice(
            0..0,
            scene.into_iter().chain((!turn.state.is_sure_of_place || turn.state.rival.is_some()).then_some(sure)),
        );
    }
    for event in reader.entries.iter().filter_map(|entry| reader.event(entry)) {
        told.retain(|it| !is_same_matter(&it.change, &event.change));
        own.push(event);
    }
    [told, own].concat()
}

fn is_same_matter(one: &Change, other: &Change) -> bool {
    let shares_noun =
        |a: &str, b: &str| Stack::read(a).nouns().iter().any(|noun| Stack::read(b).nouns().contains(noun));
    one.kind() == other.kind()
        && one.about() == other.about()
        && match (one, other) {
            (Change::Number { tally: a, .. }, Change::Number { tally: b, .. }) => a == b,
            (
                Change::Gains { item: a, .. } | Change::Loses { item: a, .. },
                Change::Gains { item: b, .. } | Change::Loses { item: b, .. },
            ) => shares_noun(a, b),
            _ => true,
        }
}

impl Reader<'_> {
    fn person(&self, name: &str) -> Option<EntityId> {
        let name = name.split('(').next()?.trim();
        // A newcomer may have been met under one name, and be listed in full.
        let by_first =
            || self.campaign.find(name.split(' ').next()?, &[Kind::Npc]).filter(|id| self.campaign.is_guest(*id));
        self.campaign.find(name, Kind::PEOPLE).or_else(by_first)
    }

    /// Those who are here at the end. Nobody joins them whom the reply does not mention.
    fn roll_call(&self) -> Option<Vec<EntityId>> {
        let names = self.entries.iter().rfind(|it| it.key == Key::Here)?.value;
        let named = self.telling.reading.mentions.iter().flat_map(|it| &it.ids);
        let is_borne_out = |id: &EntityId| {
            self.before.is_here(*id)
                || self.telling.after().is_here(*id)
                || named.clone().any(|it| it == id)
                || matches!(self.telling.after().standing(*id), Some((Standing::Unsure, _)))
        };
        let listed: Vec<EntityId> =
            names.split([',', ';']).flat_map(|it| it.split(" and ")).filter_map(|it| self.person(it)).collect();
        let is_alive = |id: &EntityId| self.campaign[*id].kind == Kind::Npc && !self.before.is_dead(self.campaign, *id);
        let is_read = !listed.is_empty()
            || names.is_empty()
            || NOBODY.has(&fold_phrase(names))
            || self.telling.after().scene.present.is_empty();
        is_read.then(|| listed.into_iter().filter(is_alive).filter(is_borne_out).collect())
    }

    /// The move and the comings and goings, if the ledger gives both the place and the people.
    fn scene(&self, turn: &Turn) -> Option<Vec<Event>> {
        let (campaign, before) = (self.campaign, self.before);
        let (entry, here) = (self.entries.iter().rfind(|it| it.key == Key::Place)?, self.roll_call()?);
        // "A tavern in Ashby" is in Ashby, but "the road to Ashby" is not.
        let outer =
            [" in ", " on ", " at ", " inside "].iter().filter_map(|word| Some(entry.value.rsplit_once(word)?.1));
        let mut names = entry.value.split(',').chain([entry.value]).chain(outer);
        let place = names.find_map(|name| campaign.find(name, &[Kind::Location]));
        let spot = Some(clip(entry.value, 60)).filter(|it| {
            campaign.find(it, &[Kind::Location]).is_none() && !it.is_empty() && !NOWHERE.has(&fold_phrase(it))
        });
        let stays = place == before.scene.place && (spot == before.spot || entry.words.is_none());
        let is_borne_out = entry.words.is_some()
            || place == self.telling.after().scene.place
            || place.is_some() && place == turn.moved_to();
        if !stays && (!is_borne_out || place.is_some_and(|place| campaign.is_only_lore(place))) {
            return None;
        }
        let (with, finds): (Vec<EntityId>, Vec<EntityId>) = here.iter().partition(|id| before.is_here(**id));
        let names = |ids: &[EntityId]| ids.iter().map(|id| campaign.reference(*id)).collect::<Vec<_>>();
        if !stays {
            let mut near = place.map(|place| before.residents(campaign, place)).unwrap_or_default();
            near.retain(|id| !here.contains(id));
            let to = place.map(|id| campaign.reference(id));
            let change =
                Change::Moves { toward: None, to, spot, with: names(&with), finds: names(&finds), near: names(&near) };
            return Some(vec![Event { change, words: entry.words.clone().unwrap_or(0..0) }]);
        }
        let told = |change: Change| {
            self.telling.events.iter().find(|it| it.change == change).cloned().unwrap_or(Event::untold(change))
        };
        let dies = |id: &EntityId| {
            self.entries.iter().any(|it| it.key == Key::Dies && self.person(it.value) == Some(*id))
                || self.telling.after().is_dead(campaign, *id)
        };
        let gone: Vec<EntityId> =
            before.scene.present.iter().copied().filter(|id| !here.contains(id) && !dies(id)).collect();
        // With no words for their going, they may only have been overlooked.
        let goes = |who: String| {
            let leaves = Change::Leaves { who: who.clone() };
            let is_shown =
                self.person(&who).is_some_and(|id| self.telling.reading.mentions.iter().any(|it| it.ids.contains(&id)));
            told(if is_shown { leaves } else { Change::Doubts { who } })
        };
        Some(
            names(&finds)
                .into_iter()
                .map(|who| told(Change::Arrives { who }))
                .chain(names(&gone).into_iter().map(goes))
                .collect(),
        )
    }

    fn event(&self, entry: &Entry) -> Option<Event> {
        let (campaign, words) = (self.campaign, entry.words.clone()?);
        let who = || {
            self.person(entry.value)
                .filter(|id| !self.before.is_dead(campaign, *id) && campaign[*id].kind == Kind::Npc)
                .map(|id| campaign.reference(id))
        };
        let (owner, value) = entry
            .value
            .split_once(':')
            .and_then(|(name, rest)| Some((campaign.find(name, &[Kind::Pc])?, rest.trim())))
            .unzip();
        let (owner, value) = (owner.or(self.before.scene.pcs.first().copied()), value.unwrap_or(entry.value));
        let tokens = Prose::read(value).tokens;
        let counted = number_at(&tokens);
        let item = || Some(clip(value.get(tokens.get(counted.map_or(0, |it| it.0))?.span.start..)?, 60));
        let number = |tally| {
            Some(Change::Number {
                who: campaign.reference(owner?),
                tally,
                value: Some(counted.filter(|_| !value.starts_with(['+', '-']))?.1.into()),
            })
        };
        let change = match entry.key {
            Key::Place | Key::Here => return None,
            Key::Joins => Change::Joins { who: who()? },
            Key::Dies => {
                let id = self.person(entry.value)?;
                let is_shown = self.telling.reading.mentions.iter().any(|it| it.ids.contains(&id));
                Change::Dies { who: who().filter(|_| is_shown)? }
            }
            Key::Gains | Key::Loses if counted.is_some_and(|it| it.1 == 0) => return None,
            Key::Gains => {
                Change::Gains { who: campaign.reference(owner?), item: item()?, count: counted.map(|it| it.1) }
            }
            Key::Loses => {
                let (holder, _) = self.before.holder(&item()?).filter(|(_, item)| !item.is_lost)?;
                Change::Loses { who: campaign.reference(holder), item: item()?, count: counted.map(|it| it.1) }
            }
            Key::Gold => number(Tally::Gold)?,
            Key::Hp => number(Tally::Hp)?,
            Key::Time => {
                let (mut clock, day) = (self.before.clock.clone(), day_in(entry.value));
                let time = entry.value[day.as_ref().map_or(0, |it| it.0.end)..].trim_matches([' ', ',']);
                let hours = Hours::within(time)
                    .filter(|hours| self.telling.passes_time || day.is_some() || clock.allows(*hours))?;
                clock.reach(hours, &clip(time, 40), false);
                clock.day = day.map(|(_, day)| day.to_string()).or(clock.day);
                Change::Time { clock }
            }
        };
        Some(Event { change, words })
    }
}
