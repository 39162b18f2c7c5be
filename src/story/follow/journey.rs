//! Whether a reply takes the party somewhere, and where.
//!
//! Staying, each place that anything points to, and the open road are weighed against each other.
//! A place that is only assumed, with no journey told, loses to staying and is left to the rules.

use std::collections::{BTreeMap, HashSet};

use super::cues::{Cue, Cues};
use super::sightings::{Sighting, Sightings};
use crate::campaign::{Campaign, EntityId, Kind};
use crate::reading::{By, Claim, Leg, Reading, Says, profile};
use crate::scene;
use crate::story::Turn;
use crate::story::turn::places_just_named;
use crate::syntax::Sort;
use crate::text::vocabulary::{HINDRANCES, PARTY_CUES, ROAD_WORDS};
use crate::text::{Span, content_stems, stem};

/// The notes of so many places are compared with a reply.
const MOST_PLACES: usize = 30;
/// With odds closer than this to the next best, the story is unsure where the party is.
const SURE: f32 = 1.5;

pub(super) struct Trip {
    pub to: Option<EntityId>,
    pub spot: Option<String>,
    /// The words that best tell of it. Empty if only the player's do.
    pub tokens: Span,
    /// The token by which the party is there.
    pub arrival: usize,
}

/// `trip` is `None` where the party stays.
pub(super) struct Outcome {
    pub trip: Option<Trip>,
    pub is_sure: bool,
    /// The place that came nearest to winning, if anything in the reply points there.
    pub rival: Option<EntityId>,
}

pub(super) struct Scales<'t> {
    turn: &'t Turn<'t>,
    reply: &'t Reading<'t>,
    seen: &'t Sightings,
    /// The claims that tell of going.
    legs: Vec<&'t Claim>,
    title: Option<&'t Claim>,
}

/// The stems of a place's names, and those of its description.
fn words_for(campaign: &Campaign, place: EntityId) -> (HashSet<String>, HashSet<String>) {
    let entity = &campaign[place];
    let names: HashSet<String> =
        entity.aliases.iter().chain([&entity.name]).flat_map(|name| content_stems(name)).collect();
    let described = campaign.passages(place).take(8).flat_map(|it| content_stems(&campaign[it].text));
    (names.clone(), described.chain(names).collect())
}

fn plain_stems(text: &Reading, is_wanted: impl Fn(usize) -> bool) -> HashSet<String> {
    let is_person = |at: &usize| text.mention_at(*at).is_some_and(|it| it.is_named() && text.is_person(it));
    let is_telling = |at: &usize| {
        !text.syntax.tag(*at).is_finite() && !matches!(text.syntax.word(*at).sort, Sort::Body | Sort::Time)
    };
    let tokens =
        (0..text.prose().tokens.len()).take(1500).filter(|at| is_wanted(*at) && !is_person(at) && is_telling(at));
    tokens.flat_map(|at| content_stems(text.prose().key(at))).collect()
}

fn is_pointed_to(cues: &Cues) -> bool {
    [Cue::ResidentActs, Cue::SetThere, Cue::Reached, Cue::Titled].into_iter().any(|cue| cues.has(cue))
}

impl<'t> Scales<'t> {
    pub fn new(turn: &'t Turn, reply: &'t Reading, seen: &'t Sightings) -> Self {
        let legs = reply.claims().iter().filter(|it| matches!(it.says, Says::Travels(_))).collect();
        Self { turn, reply, seen, legs, title: reply.claims().iter().rfind(|it| it.says == Says::Titled) }
    }

    fn here(&self) -> Option<EntityId> {
        self.turn.state.scene.place
    }

    fn any(&self, is_it: impl Fn(&Claim) -> bool) -> bool {
        self.reply.claims().iter().any(is_it)
    }

    fn has_new_title(&self) -> bool {
        self.title.is_some_and(|title| match title.about {
            Some(place) => Some(place) != self.here(),
            None => self.turn.state.spot.as_deref() != Some(self.reply.prose().slice(&title.tokens)),
        })
    }

    fn count_legs(&self, leg: Leg) -> f32 {
        (self.legs.iter().filter(|it| it.says == Says::Travels(leg)).count().min(4) as f32).sqrt()
    }

    fn count_road_words(&self) -> f32 {
        let tokens = self.reply.prose().tokens.iter().take(self.seen.end).filter(|it| it.is_narration());
        (tokens.filter(|it| ROAD_WORDS.has_form(&it.key)).take(9).count() as f32).sqrt()
    }

    /// What speaks for going anywhere at all.
    fn going(&self) -> Cues {
        let Turn { campaign, state, message, .. } = self.turn;
        let (here, seen, prose) = (self.here(), self.seen, self.reply.prose());
        let is_host = |id: &&EntityId| !state.scene.companions.contains(id);
        let hosts = || state.scene.present.iter().filter(is_host).map(|id| seen.of(*id));
        let is_prose = |claim: &Claim| !self.reply.is_in_status_line(claim.tokens.start);
        let is_here =
            |claim: &Claim| claim.about.zip(here).is_some_and(|(id, here)| id == here || campaign.contains(id, here));
        let sets_out = self.turn.left.is_none() && scene::sets_out(campaign, message);
        let has_motion = scene::has_motion(&message.prose().tokens);
        let says = |group: &str| PARTY_CUES.found_in(&message.prose().tokens).any(|it| it == group);
        let mut cues = Cues::of([
            (Cue::Moves, true),
            (Cue::PlayerNamesGoal, self.turn.left.is_some()),
            (Cue::PlayerSetsOut, sets_out),
            (Cue::PlayerHasMotion, self.turn.left.is_none() && has_motion),
            (Cue::PlayerGoesWithOthers, has_motion && says("together")),
            (Cue::PlayerTakesLeave, says("alone") || message.claims().iter().any(|it| it.says == Says::Parts)),
            (
                Cue::HostsOnlyAtFirst,
                hosts().any(|it| it.named.last().is_some_and(|at| at * 4 < seen.end) && !seen.is_late(&it.shown)),
            ),
            (Cue::CompanionMoves, state.scene.companions.iter().any(|id| !seen.of(*id).stirs.is_empty())),
            (Cue::PlayerIsStill, !has_motion && !sets_out && self.turn.left.is_none() && self.legs.is_empty()),
            (Cue::NoHosts, hosts().count() == 0),
            (Cue::SomeoneIsLeft, state.scene.present.iter().any(|id| !seen.of(*id).parts.is_empty())),
            (Cue::HereIsQuit, self.any(|it| it.says == Says::Quits && is_here(it))),
            (Cue::TimeElapses, self.any(|it| matches!(it.says, Says::Elapses(_)))),
            (Cue::HourIsReached, self.any(|it| matches!(it.says, Says::Time { is_reached: true, .. }) && is_prose(it))),
            (Cue::IsFirstTurn, state.said.last_reply().is_empty()),
            (Cue::WasUnsure, !state.is_sure_of_place),
            (Cue::NewTitle, self.has_new_title()),
            (Cue::SameTitle, self.title.is_some() && !self.has_new_title()),
            (Cue::WasOnTheWay, here.is_none() && state.moved.is_some()),
            (
                Cue::OpensWithSpeech,
                prose.tokens.len() < 3 * prose.tokens.iter().filter(|it| !it.is_narration()).count(),
            ),
        ]);
        cues.add(Cue::Journey, self.count_legs(Leg::Journey));
        cues.add(Cue::Steps, self.count_legs(Leg::Step));
        cues.add(Cue::HostActsLate, hosts().filter(|it| seen.is_late(&it.acts)).count().min(2) as f32);
        cues
    }

    fn road(&self) -> Cues {
        let is_someone_new =
            self.any(|it| it.about.is_none() && it.by == By::OtherName && matches!(it.says, Says::Does(_)));
        let mut cues = Cues::of([
            (Cue::Road, true),
            (Cue::RoadAfterGoal, self.turn.left.is_some()),
            (Cue::RoadTitle, self.has_new_title() && self.title.is_some_and(|it| it.about.is_none())),
            (Cue::RoadNewcomer, is_someone_new),
            (Cue::RoadFromRoad, self.here().is_none()),
        ]);
        cues.add(Cue::RoadWords, self.count_road_words());
        cues.add(Cue::RoadJourney, self.count_legs(Leg::Journey) + self.count_legs(Leg::Step));
        cues
    }

    /// Those whom the reply shows and who would be found at a place.
    fn found_at(&self, place: EntityId) -> impl Iterator<Item = &Sighting> + Clone {
        let Turn { campaign, state, .. } = self.turn;
        let found: Vec<_> = self
            .seen
            .iter()
            .filter(|(id, it)| {
                !(it.shown.is_empty() && it.named.is_empty())
                    && campaign[*id].kind == Kind::Npc
                    && !state.is_here(*id)
                    && state.home(campaign, *id) == Some(place)
            })
            .map(|(_, it)| it)
            .collect();
        found.into_iter()
    }

    fn place(&self, place: EntityId, named: &[EntityId], just_named: &[EntityId]) -> Cues {
        let Turn { campaign, state, .. } = self.turn;
        let says = |is_it: fn(&Says) -> bool| self.any(|it| it.about == Some(place) && is_it(&it.says));
        let (found, is_set) = (self.found_at(place), says(|it| *it == Says::Here { passes: false }));
        let acting = found.clone().filter(|it| !it.acts.is_empty());
        let message = &self.turn.message;
        let is_described = |(id, it): (EntityId, &Sighting)| {
            let words = message
                .mentions
                .iter()
                .take(20)
                .filter(|it| it.by == By::Description)
                .map(|it| stem(message.prose().key(it.tokens.end - 1)));
            !it.named.is_empty()
                && !state.is_here(id)
                && state.home(campaign, id) == Some(place)
                && words.into_iter().any(|word| profile(campaign, id).epithets.contains(&word))
        };
        Cues::of([
            (Cue::Titled, says(|it| *it == Says::Titled)),
            (Cue::Reached, says(|it| *it == Says::Reaches)),
            (Cue::SetThere, is_set),
            (Cue::Shown, says(|it| *it == Says::Appears)),
            (Cue::IsGoal, self.turn.moved_to() == Some(place)),
            (Cue::NamedByPlayer, named.contains(&place)),
            (
                Cue::ResidentNamedByPlayer,
                named.iter().any(|id| {
                    campaign[*id].kind == Kind::Npc && !state.is_here(*id) && state.home(campaign, *id) == Some(place)
                }),
            ),
            (Cue::JustNamed, just_named.contains(&place)),
            (Cue::ResidentActs, acting.clone().count() > 0),
            (Cue::SecondResidentActs, acting.clone().count() > 0 && found.clone().count() > 1),
            (Cue::ResidentActsLate, acting.clone().any(|it| it.shown.len() > 1 && self.seen.is_late(&it.shown))),
            (Cue::ResidentAppears, found.clone().count() > 0),
            (Cue::ResidentArrives, found.clone().any(|it| it.arrives)),
            (Cue::ResidentUnseen, found.count() == 0 && !state.residents(campaign, place).is_empty()),
            (Cue::IsAround, self.here().is_some_and(|here| campaign.contains(place, here))),
            (Cue::IsInside, self.here().is_some_and(|here| campaign.contains(here, place))),
            (Cue::ResidentDescribedByPlayer, self.seen.iter().any(is_described)),
            (
                Cue::ResidentIsHere,
                state
                    .scene
                    .present
                    .iter()
                    .any(|id| campaign.place_of(*id) == Some(place) && !self.seen.of(*id).shown.is_empty()),
            ),
            (Cue::WasBoundThere, state.bound_for == Some(place)),
            (Cue::WasLeftLast, state.came_from == Some(place)),
        ])
    }

    /// Each place that the party may have gone to, and the road, with their cues. Staying scores nothing.
    pub fn options(&self) -> Vec<(Option<EntityId>, Cues)> {
        let Turn { campaign, state, message, .. } = self.turn;
        let (named, just_named, mut going) = (message.named(), places_just_named(campaign, state), self.going());
        let homes = self
            .seen
            .iter()
            .map(|(id, _)| id)
            .chain(named.iter().copied())
            .filter_map(|id| state.home(campaign, id).filter(|_| campaign[id].kind == Kind::Npc));
        let told = self
            .reply
            .claims()
            .iter()
            .filter_map(|it| it.about)
            .chain(named.iter().copied())
            .chain(just_named.iter().copied());
        let all = self
            .here()
            .into_iter()
            .chain(self.turn.moved_to())
            .chain(state.bound_for)
            .chain(told)
            .chain(homes)
            .chain(campaign.places_near(self.here()).take(2 * MOST_PLACES));
        let mut kept = HashSet::new();
        let places: Vec<EntityId> = all
            .filter(|id| campaign[*id].kind == Kind::Location && !campaign.is_only_lore(*id) && kept.insert(*id))
            .take(MOST_PLACES)
            .collect();
        let words: Vec<_> = places.iter().map(|id| words_for(campaign, *id)).collect();
        let is_told = |at: usize| self.reply.prose().tokens[at].is_narration() && at < self.seen.end;
        let (narrated, asked) = (plain_stems(self.reply, is_told), plain_stems(message, |_| true));
        let late = plain_stems(self.reply, |at| is_told(at) && at >= self.seen.end / 3);
        let is_under_way =
            [Cue::PlayerNamesGoal, Cue::PlayerSetsOut, Cue::Journey, Cue::WasOnTheWay].iter().any(|it| going.has(*it));
        // If the last reply had nothing of this place either, a move may have been missed.
        let before: HashSet<String> = content_stems(state.said.last_reply()).take(500).collect();
        // A word counts for less the more places have it.
        let share = |stem: &String| 1.0 / words.iter().filter(|(_, all)| all.contains(stem)).count().pow(2) as f32;
        let is_own_name = |stem: &&String| words.iter().filter(|(names, _)| names.contains(*stem)).count() == 1;
        let mut options = BTreeMap::new();
        for (place, (names, all)) in places.iter().copied().zip(&words) {
            let likeness = |told: &HashSet<String>| {
                let mut shared: Vec<f32> = all.intersection(told).map(share).collect();
                shared.sort_by(f32::total_cmp);
                shared.iter().sum::<f32>().min(8.0) / 2.0
            };
            if Some(place) == self.here() {
                // A journey's first lines are still set in the place that is left.
                going.add(Cue::WordsOfHere, likeness(&late));
                going.add(Cue::WordsOfHereBefore, likeness(&before));
                continue;
            }
            let mut cues = self.place(place, &named, &just_named);
            // A narrator's slip is one sentence, so only the words of the others speak for a place.
            let is_setting = |it: &&Claim| it.about == Some(place) && matches!(it.says, Says::Here { .. });
            let setting =
                self.reply.claims().iter().find(is_setting).map(|it| self.reply.prose().sentence_at(it.tokens.start));
            let rest = setting.as_ref().map(|own| plain_stems(self.reply, |at| is_told(at) && !own.contains(&at)));
            let own_words = likeness(rest.as_ref().unwrap_or(&narrated));
            cues.add(Cue::OwnWords, own_words);
            cues.add(Cue::OnlyAssumed, f32::from(setting.is_some() && !is_under_way));
            cues.add(Cue::SetThereInPassing, f32::from(setting.is_some_and(|it| it.start > 0) && own_words < 0.5));
            cues.add(Cue::NameWordInReply, f32::from(names.intersection(&narrated).any(|it| is_own_name(&it))));
            cues.add(Cue::NameWordInMessage, f32::from(names.intersection(&asked).any(|it| is_own_name(&it))));
            let is_named = |(cue, _): &(Cue, f32)| {
                !matches!(
                    cue,
                    Cue::OwnWords
                        | Cue::ResidentIsHere
                        | Cue::IsAround
                        | Cue::IsInside
                        | Cue::ResidentUnseen
                        | Cue::WasLeftLast
                        | Cue::JustNamed
                )
            };
            cues.add(Cue::HasOnlyWords, f32::from(!cues.0.iter().any(is_named)));
            options.insert(Some(place), cues);
        }
        options.insert(None, self.road());
        options.into_iter().map(|(place, cues)| (place, Cues([going.0.clone(), cues.0].concat()))).collect()
    }

    pub fn trip(&self, to: Option<EntityId>) -> Trip {
        let (prose, first_leg) = (self.reply.prose(), self.legs.first().map(|it| it.tokens.clone()));
        let is_there = |it: &&Claim| {
            to.is_some()
                && it.about == to
                && matches!(it.says, Says::Reaches | Says::Here { .. } | Says::Appears)
                && !self.reply.is_in_status_line(it.tokens.start)
        };
        let named = self.reply.claims().iter().find(is_there).map(|it| it.tokens.start);
        let met =
            to.and_then(|to| self.found_at(to).filter_map(|it| it.shown.first().or(it.named.first()).copied()).min());
        let there = named.into_iter().chain(met).min();
        // With nothing to mark the arrival, a told journey is half the reply, and one that is only asked for may not have begun.
        let unmarked = if first_leg.is_none() && self.turn.moved_to() == to && to.is_some() {
            usize::MAX
        } else {
            self.seen.end / 2
        };
        let tokens = named
            .map(|at| at..at + 1)
            .or(first_leg)
            .or(there.map(|at| at..at + 1))
            .or(self.title.map(|it| it.tokens.clone()));
        let spot =
            self.title.filter(|it| to.is_none() && it.about.is_none()).map(|it| prose.slice(&it.tokens).to_owned());
        Trip {
            to,
            spot,
            tokens: tokens.unwrap_or(0..0),
            arrival: there.map_or(unmarked, |at| prose.sentence_at(at).start),
        }
    }

    /// Whether the reply has so much as a word of going or of being elsewhere. Most have none, and need no weighing.
    pub fn is_in_question(&self) -> bool {
        let Turn { campaign, state, .. } = self.turn;
        let is_stranger = |(id, it): (EntityId, &Sighting)| !it.shown.is_empty() && !state.is_here(id);
        let is_elsewhere =
            |it: &Claim| it.about.is_some_and(|id| campaign[id].kind == Kind::Location && Some(id) != self.here());
        let is_journey = self.legs.iter().any(|it| it.says == Says::Travels(Leg::Journey));
        let message = &self.turn.message;
        // Where no earlier turn can have been misread, a few steps are no journey unless the player meant one.
        let is_told = is_journey
            || self.turn.left.is_some()
            || scene::sets_out(campaign, message)
            || match (!self.legs.is_empty() || self.has_new_title(), scene::has_motion(&message.prose().tokens)) {
                (true, true) => true,
                (steps, is_meant) => (steps || is_meant) && !state.said.last_reply().is_empty(),
            };
        // A change needs telling, unless the story has already lost its way.
        is_told
            || (state.moved.is_some() && self.here().is_none()
                || state.rival.is_some()
                || self.any(|it| matches!(it.says, Says::Elapses(_) | Says::Parts))
                || !state.said.last_reply().is_empty())
                && (self.seen.iter().any(is_stranger) || self.any(is_elsewhere))
    }

    /// Where the reply says outright that the party has come, with no word after it of going on or being elsewhere.
    fn told_arrival(&self) -> Option<EntityId> {
        let (campaign, claims) = (self.turn.campaign, self.reply.claims());
        // "An hour later you stand in the Mill" is a cut to another scene, where without the hour it is a slip.
        let cut = claims.iter().filter(|it| matches!(it.says, Says::Elapses(_))).map(|it| it.tokens.start).min();
        let is_arrival = |it: &&Claim| match it.says {
            Says::Reaches => true,
            Says::Here { passes: false } => it.by.is_name() && cut.is_some_and(|cut| cut < it.tokens.start),
            _ => false,
        };
        let arrival = claims.iter().filter(is_arrival).max_by_key(|it| it.tokens.start)?;
        let (place, sentence) = (arrival.about?, self.reply.prose().sentence_at(arrival.tokens.start));
        let goes_on = |it: &Claim| {
            let is_elsewhere =
                matches!(it.says, Says::Here { .. } | Says::Appears | Says::Titled) && it.about != Some(place);
            it.tokens.start >= sentence.end
                && (is_elsewhere || matches!(it.says, Says::Travels(Leg::Journey) | Says::Quits))
        };
        let is_around = self.here().is_some_and(|here| here == place || campaign.contains(place, here));
        // Of a town, it may be any part that they come to.
        let is_plain = !is_around && !campaign.is_wide(place) && !campaign.is_only_lore(place);
        // A narrator who says "I go" speaks as one of the cast.
        let has = |word| (sentence.start..arrival.tokens.start).any(|at| self.reply.prose().key(at) == word);
        (is_plain && (!has("i") || has("you")) && !claims.iter().any(goes_on)).then_some(place)
    }

    pub fn outcome(&self) -> Outcome {
        let certain = |trip| Outcome { trip, is_sure: true, rival: None };
        let is_set_here =
            |it: &Claim| matches!(it.says, Says::Here { passes: false } | Says::Appears) && it.about == self.here();
        if let Some(place) = self.told_arrival() {
            return certain(Some(self.trip(Some(place))));
        }
        let stays_put =
            self.legs.is_empty() && self.turn.left.is_none() && self.here().is_some() && self.any(is_set_here);
        if stays_put && !scene::has_motion(&self.turn.message.prose().tokens) || !self.is_in_question() {
            return certain(None);
        }
        // The player's own word stands, unless the reply bars the way or tells of another journey.
        if let Some(goal) = self.turn.moved_to().filter(|_| self.legs.is_empty() && !self.has_new_title()) {
            let trip = self.trip(Some(goal));
            return certain(
                Some(trip).filter(|it| it.arrival != usize::MAX || !HINDRANCES.occurs(&self.reply.prose().tokens)),
            );
        }
        let mut ranked: Vec<_> = self.options().into_iter().map(|(to, cues)| (cues.score(), Some(to), cues)).collect();
        let may_stay =
            self.turn.left.is_none() || self.here().is_none() || HINDRANCES.occurs(&self.reply.prose().tokens);
        ranked.push((if may_stay { 0.0 } else { f32::MIN }, None, Cues::default()));
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let rival = ranked.iter().skip(1).find(|it| is_pointed_to(&it.2)).and_then(|it| it.1.flatten());
        let [(best, to, _), (second, ..), ..] = ranked[..] else { return certain(None) };
        // A walk that may have led nowhere casts no doubt on who belongs here.
        let is_sure = best - second >= SURE || to.is_none() && ranked[1].1 == Some(None);
        // Nor does a reply's mere assuming of a place, where there is no earlier turn to have misread.
        let is_sure = is_sure || to.is_none() && self.turn.state.said.last_reply().is_empty();
        Outcome { trip: to.map(|to| self.trip(to)), is_sure, rival }
    }
}
