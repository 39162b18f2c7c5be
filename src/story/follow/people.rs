//! Who arrives, joins, parts or dies, and who is met for the first time.

use super::{FollowedReply, Follower};
use crate::campaign::{Campaign, EntityId, Kind, Origin, Status, Whereabouts};
use crate::reading::{By, Claim, Deed, Force, Frame, Mention, ProperName, Says};
use crate::story::{Change, Cite, Event, Standing, State};
use crate::text::{fold_phrase, is_ordinary};

/// In tokens. A shorter one has little room to hide an entrance in.
const LONG_REPLY: usize = 80;

/// Why someone cannot be in the scene.
pub enum Absence<'s> {
    /// They went, or were left behind.
    Told(Option<&'s Cite>),
    Missing,
    /// With whether that is only a guess.
    Noted(Whereabouts, bool),
}

impl State {
    /// `None` for those who are here, or may be.
    pub fn absence(&self, campaign: &Campaign, id: EntityId) -> Option<Absence<'_>> {
        match self.standing(id) {
            _ if self.is_here(id) => None,
            _ if !self.is_sure_of_place && (self.standing(id).is_none() || self.home(campaign, id) == self.rival) => {
                None
            }
            // Little is known of a newcomer's comings and goings.
            Some((Standing::Away(_), cite)) => (!campaign.is_guest(id)).then_some(Absence::Told(cite)),
            Some(_) => None,
            None if campaign[id].status() == Status::Missing => self.scene.place.map(|_| Absence::Missing),
            None => {
                let (here, home) =
                    (self.scene.place?, campaign.whereabouts(id).filter(|_| campaign[id].status() == Status::Active)?);
                let is_guess = home.origin >= Origin::Folder || campaign.contains(home.place, here);
                // A link may mean anything, which is enough to put someone in a scene but not to keep them out.
                (home.origin != Origin::Links).then_some(Absence::Noted(home, is_guess))
            }
        }
    }
}

impl Follower<'_, '_> {
    /// Before the token `arrival`, the party is still on its way. Returns the strays.
    pub(super) fn follow_people(&mut self, arrival: usize) -> Vec<Claim> {
        let mut strays = Vec::new();
        let (campaign, reply, turn) = (self.campaign, self.reply, self.turn);
        let (summoned, is_calling) = (turn.summoned(), turn.is_calling());
        let arrived = if (1..usize::MAX).contains(&arrival) || turn.left.is_some() && arrival == 0 {
            reply.prose().sentence_at(arrival).end
        } else {
            arrival
        };
        // While the party sleeps or waits for hours, anyone may come.
        let lapse = reply
            .claims()
            .iter()
            .find(|it| matches!(it.says, Says::Sleeps | Says::Elapses(180..)))
            .map(|it| it.tokens.start)
            .filter(|_| self.state.scene.place == turn.state.scene.place);
        let mut last_act = std::collections::HashMap::new();
        let mut remote = std::collections::HashSet::new();
        for claim in reply.claims().iter().filter(|it| matches!(it.says, Says::Does(deed) if deed != Deed::Lingers)) {
            if claim.is_in_scene() && claim.by != By::Pronoun {
                last_act.insert(claim.about, claim.tokens.start);
            }
            remote.extend(claim.about.filter(|id| {
                claim.frame == Frame::Remote
                    || is_calling && (claim.says == Says::Does(Deed::Speaks(None)) || turn.message.named().contains(id))
            }));
        }
        for claim in reply.claims() {
            let Some(id) =
                claim.about.filter(|id| campaign[*id].kind.is_person() && !self.state.is_dead(campaign, *id))
            else {
                continue;
            };
            let (is_here, who) = (self.state.is_here(id), || campaign.reference(id));
            let is_lead = self.state.scene.pcs.first() == Some(&id);
            let acts_later =
                last_act.get(&claim.about).is_some_and(|at| *at >= reply.prose().sentence_at(claim.tokens.start).end);
            let was_left = turn.state.is_here(id) && claim.tokens.start < arrived;
            let change = match claim.says {
                _ if is_lead => continue,
                Says::Dies
                    if (is_here
                        || was_left
                        || claim.by.is_name() && claim.force == Force::Stated && self.is_news(claim))
                        && (!acts_later || claim.by.is_name() && claim.force == Force::Stated) =>
                {
                    Change::Dies { who: who() }
                }
                Says::Appears
                    if claim.force == Force::Stated
                        && claim.by != By::Pronoun
                        && !remote.contains(&id)
                        && !was_left
                        && (matches!(self.state.standing(id), Some((Standing::Unsure, _)))
                            || !is_here && summoned.contains(&id) && self.takes_part(id)) =>
                {
                    Change::Arrives { who: who() }
                }
                Says::Joins
                    if is_here && !self.state.scene.companions.contains(&id) && campaign[id].kind == Kind::Npc =>
                {
                    Change::Joins { who: who() }
                }
                Says::Parts if self.state.scene.companions.contains(&id) && claim.tokens.start >= arrival => {
                    Change::Parts { who: who() }
                }
                Says::Does(deed)
                    if !is_here
                        && !was_left
                        && (claim.by.is_name()
                            || claim.by == By::Description
                                && matches!(self.state.standing(id), Some((Standing::Unsure, _)))) =>
                {
                    let arrives = deed == Deed::Arrives && claim.mode.is_factual() && claim.frame == Frame::Scene
                        || claim.is_in_scene() && lapse.is_some_and(|at| at < claim.tokens.start);
                    // Someone who has just been left may be shown staying.
                    let is_parting = turn.state.is_here(id) && !self.seen.of(id).parts.is_empty();
                    let is_afar = remote.contains(&id) || is_parting || self.is_at_home(id, claim);
                    if !arrives && (!claim.is_in_scene() || is_afar) {
                        continue;
                    }
                    let absence = self
                        .state
                        .absence(campaign, id)
                        .filter(|_| !arrives && !summoned.contains(&id) && campaign[id].kind == Kind::Npc);
                    let is_doubtful = absence.is_some() && self.may_have_been_missed(id);
                    let force = if is_doubtful { Force::Implied } else { claim.force };
                    strays.extend(absence.as_ref().map(|_| Claim { force, ..claim.clone() }));
                    match absence {
                        None | Some(Absence::Noted(_, true)) => Change::Arrives { who: who() },
                        // Someone who takes a real part may have come in words that were missed, so it is reported once.
                        Some(absence)
                            if is_doubtful
                                || self.takes_part(id)
                                || matches!(absence, Absence::Told(_)) && self.seen.end > LONG_REPLY =>
                        {
                            Change::Doubts { who: who() }
                        }
                        Some(_) => continue,
                    }
                }
                _ => continue,
            };
            if matches!(change, Change::Doubts { .. }) {
                remote.insert(id);
            }
            self.tell_after(change, claim);
        }
        strays
    }

    /// Of someone who is not here, "Ann is dead" is news, but "Ann dies" is only what may come.
    fn is_news(&self, claim: &Claim) -> bool {
        !claim.tokens.clone().any(|at| matches!(self.reply.prose().key(at), "dies" | "die" | "perishes"))
    }

    /// A narrator seldom forgets a death by the next reply. If the dead take a full part in it, that is reported once,
    /// in case it was the death that was misread.
    pub(super) fn doubt_deaths(&mut self) {
        const FULL_PART: usize = 3;
        let last = self.state.past.own().last().map(|it| it.number);
        let is_misread = |id: EntityId| {
            let mut sentences: Vec<usize> =
                self.seen.of(id).shown.iter().map(|at| self.reply.prose().sentence_at(*at).start).collect();
            sentences.dedup();
            sentences.len() >= FULL_PART
        };
        let dead = self.state.standings().filter(|it| it.1 == Standing::Dead && it.2.map(|cite| cite.turn) == last);
        for id in dead.map(|it| it.0).filter(|id| last.is_some() && is_misread(*id)).collect::<Vec<_>>() {
            self.tell(Change::Doubts { who: self.name(id) }, &(0..0), usize::MAX);
        }
    }

    /// Whether it is likelier that the story lost track of someone than that the narrator did. A narrator's slip is
    /// a line in passing. One who opens a reply, is named again in it, is named by the player or is met on a
    /// journey has more often come in words that were missed.
    fn may_have_been_missed(&self, id: EntityId) -> bool {
        let (turn, seen) = (self.turn, self.seen);
        let is_expected = self.spans_sentences(&seen.of(id).named)
            || seen.of(id).shown.first().is_some_and(|at| at * 5 < seen.end)
            || turn.message.named().contains(&id)
            || self.state.scene.place != turn.state.scene.place;
        is_expected && seen.end > LONG_REPLY && !turn.state.said.last_reply().is_empty()
    }

    /// Whether more than one sentence shows them.
    pub(super) fn takes_part(&self, id: EntityId) -> bool {
        self.spans_sentences(&self.seen.of(id).shown)
    }

    fn spans_sentences(&self, tokens: &[usize]) -> bool {
        let sentence = |at: &usize| self.reply.prose().sentence_at(*at).start;
        tokens.first().map(sentence) != tokens.last().map(sentence)
    }

    /// "At the mill, Ann is hard at work" says where she is, and is right.
    fn is_at_home(&self, id: EntityId, claim: &Claim) -> bool {
        let home = self.state.home(self.campaign, id).filter(|home| Some(*home) != self.state.scene.place);
        let mut beside = self.reply.mentions_in(self.reply.prose().sentence_at(claim.tokens.start)).iter();
        home.is_some_and(|home| beside.any(|it| self.reply.is_narrated(it) && it.is_named() && it.ids.contains(&home)))
    }
}

impl FollowedReply<'_> {
    /// The people whom the reply names and no note has.
    pub(in crate::story) fn newcomers(&self, campaign: &Campaign) -> Vec<Event> {
        const MOST: usize = 8;
        let (reply, prose) = (&self.reading, self.reading.prose());
        let is_slip = |at: usize| {
            let word = prose.key(at);
            word.len() > 3
                && !is_ordinary(word)
                && !campaign.is_in_a_name(word)
                && campaign.nearest_spelling(word, 1 + usize::from(word.len() > 6)).is_some()
        };
        let mut people: Vec<(&ProperName, &Mention)> = Vec::new();
        for name in reply.proper_names.iter().take(100) {
            let mention = reply.mention_at(name.tokens.start).filter(|it| it.by == By::OtherName && it.ids.is_empty());
            let is_new = |_: &&Mention| {
                !name.tokens.clone().any(is_slip) && !name.tokens.clone().all(|at| campaign.is_in_a_name(prose.key(at)))
            };
            people.extend(mention.filter(is_new).map(|mention| (name, mention)));
        }
        let is_part = |part: &ProperName, whole: &ProperName| {
            part.tokens.clone().all(|at| whole.tokens.clone().any(|it| prose.key(it) == prose.key(at)))
        };
        let mut found: Vec<Event> = Vec::new();
        for (name, mention) in &people {
            let is_shortened =
                people.iter().any(|(other, _)| other.tokens.len() > name.tokens.len() && is_part(name, other));
            let is_someone = people.iter().any(|(other, own)| is_part(other, name) && reply.is_someone(other, own));
            let who = prose.slice(&name.tokens).replace(['*', '_'], "");
            if is_someone
                && !is_shortened
                && found.iter().all(|it| it.change.about().map(fold_phrase) != Some(fold_phrase(&who)))
            {
                let pronoun = reply.gender_of(mention).map(|gender| gender.to_string());
                let words = prose.bytes(&prose.sentence_at(name.tokens.start));
                found.push(Event { change: Change::Introduces { who, pronoun }, words });
            }
        }
        found.truncate(MOST);
        found
    }
}
