//! How a reply shows each person, gathered once from its claims.

use std::collections::BTreeMap;

use crate::campaign::{Campaign, EntityId};
use crate::reading::{By, Claim, Deed, Force, Frame, Reading, Says};
use crate::syntax::Mode;
use crate::text::Layout;

/// Each list holds tokens, in order.
#[derive(Debug, Clone, Default)]
pub(super) struct Sighting {
    /// Where they speak or act, under their name or a description.
    pub acts: Vec<usize>,
    /// Those, and wherever else they are spoken of as in the scene.
    pub shown: Vec<usize>,
    /// Wherever the narration names them, whatever it says.
    pub named: Vec<usize>,
    pub leaves: Vec<usize>,
    /// Where they move, if only across the room.
    pub stirs: Vec<usize>,
    pub parts: Vec<usize>,
    pub arrives: bool,
    pub joins: bool,
    pub is_remote: bool,
    /// They say that they are going.
    pub is_off: bool,
}

pub(super) struct Sightings {
    all: BTreeMap<EntityId, Sighting>,
    none: Sighting,
    /// The token at which the story ends, before any list of choices or status line.
    pub end: usize,
}

impl Sightings {
    pub fn new(campaign: &Campaign, reply: &Reading) -> Self {
        let mut all = BTreeMap::<EntityId, Sighting>::new();
        for claim in reply.claims() {
            if let Some(id) = claim.about.filter(|id| campaign[*id].kind.is_person()) {
                all.entry(id).or_default().add(claim, reply);
            }
        }
        // "As Ann does", "Ann is not here".
        let is_elsewhere = |at: usize| {
            let is_be = || {
                reply
                    .syntax
                    .clause_at(at)
                    .is_some_and(|it| reply.syntax.lemma(it.verb) == "be" && it.objects.is_empty())
            };
            let mode = reply.syntax.mode_at(at);
            mode == Mode::Compared || mode == Mode::Negated && is_be()
        };
        let named = reply
            .mentions
            .iter()
            .filter(|it| it.is_named() && reply.is_narrated(it) && !reply.syntax.word(it.tokens.end - 1).is_owner);
        for (id, at) in named
            .filter_map(|it| Some((reply.person(it)?, it.tokens.start)))
            .filter(|(_, at)| reply.frame_at(*at) == Frame::Scene && !is_elsewhere(*at))
        {
            all.entry(id).or_default().named.push(at);
        }
        let paragraphs = reply.prose().paragraphs.iter();
        let last = paragraphs
            .rev()
            .find(|it| it.layout == Layout::Body && it.tokens.len() > 7 && !reply.is_in_status_line(it.tokens.start));
        Self { all, none: Sighting::default(), end: last.map_or(reply.prose().tokens.len(), |it| it.tokens.end) }
    }

    pub fn of(&self, id: EntityId) -> &Sighting {
        self.all.get(&id).unwrap_or(&self.none)
    }

    pub fn iter(&self) -> impl Iterator<Item = (EntityId, &Sighting)> {
        self.all.iter().map(|(id, it)| (*id, it))
    }

    /// Whether the last of some tokens is in the second half of the story.
    pub fn is_late(&self, tokens: &[usize]) -> bool {
        tokens.last().is_some_and(|at| *at * 2 >= self.end)
    }
}

impl Sighting {
    fn add(&mut self, claim: &Claim, reply: &Reading) {
        let at = claim.tokens.start;
        match claim.says {
            Says::Does(_) if claim.frame == Frame::Remote => self.is_remote = true,
            Says::Does(deed) if claim.is_in_scene() => {
                self.arrives |= deed == Deed::Arrives;
                self.acts.extend((claim.by != By::Pronoun).then_some(at));
                self.shown.push(at);
            }
            Says::Appears if claim.force == Force::Stated && claim.by != By::Pronoun => self.shown.push(at),
            Says::Leaves if !reply.prose().tokens[at].is_narration() => self.is_off = true,
            Says::Leaves if claim.force == Force::Implied => self.stirs.push(at),
            Says::Leaves => self.leaves.push(at),
            Says::Parts => self.parts.push(at),
            Says::Joins | Says::Travels(_) => self.joins = true,
            _ => {}
        }
    }
}
