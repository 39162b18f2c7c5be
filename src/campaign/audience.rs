//! What the marks in the notes come to today, and so what each audience is shown.

use super::Audience;
use super::entity::known_in;
use super::tables::Table;
use super::{Campaign, Entity, EntityId, Field, Kind, PassageId, Secrecy};
use crate::text::vocabulary::PARTY_WORDS;
use crate::text::{fold_phrase, padded};
use crate::vault::visibility::known::KnownTo;
use crate::vault::visibility::{Cue, Ground, Visibility};

impl Campaign {
    /// A secret that the party knows is open, and so is a day that has come.
    pub fn visibility(&self, secrecy: &Secrecy) -> Visibility {
        let today = || {
            *self.today.get_or_init(|| {
                self.fact(Field::Day)?.split(|c: char| !c.is_ascii_digit()).find(|it| !it.is_empty())?.parse().ok()
            })
        };
        match secrecy.ground {
            Some(Ground { cue: Cue::Day(day), .. }) if today().is_none_or(|today| day <= today) => Visibility::Open,
            Some(ground) if !self.is_known_to_party(&secrecy.known_to) => ground.visibility,
            _ => Visibility::Open,
        }
    }

    pub fn visibility_of(&self, id: PassageId) -> Visibility {
        let marked = &self[id.entity].header.marked;
        let found = marked.binary_search_by_key(&id.index, |(at, _)| *at);
        found.map_or(Visibility::Open, |at| self.visibility(&marked[at].1))
    }

    pub fn is_known_to_party(&self, known: &KnownTo) -> bool {
        let is_party = |names: &[String]| names.iter().any(|name| PARTY_WORDS.has(name));
        let is_among = |pc: &EntityId, names: &[String]| names.iter().any(|name| self.is_called(*pc, name));
        !known.names.is_empty()
            && !is_party(&known.except)
            && !self.pcs.iter().any(|pc| is_among(pc, &known.except))
            && (is_party(&known.names) || !self.pcs.is_empty() && self.pcs.iter().all(|pc| is_among(pc, &known.names)))
    }

    /// Those who know something, by their own names where they have notes.
    pub fn knowers(&self, known: &KnownTo) -> Vec<String> {
        let name =
            |written: &String| self.find(written, Kind::PEOPLE).map_or(written.clone(), |id| self[id].name.clone());
        known.names.iter().map(name).chain(known.except.iter().map(|it| format!("not {}", name(it)))).collect()
    }

    pub(super) fn is_called(&self, id: EntityId, folded: &str) -> bool {
        let name = fold_phrase(&self[id].name);
        name == folded || name.split(' ').next() == Some(folded)
    }

    /// Whether the party knows of an entity that a mark covers.
    pub fn is_disclosed(&self, entity: &Entity) -> bool {
        let known = |field| {
            entity.has(field)
                && self.is_known_to_party(&known_in(entity.facts.iter().filter(|fact| fact.field == field)))
        };
        known(Field::KnownTo) || known(Field::IntroducedTo)
    }

    /// Whether the audience may know of an entity.
    pub fn shows(&self, id: EntityId) -> bool {
        let is_kept =
            |ground: Ground| ground.hides() || ground.cue == Cue::Narrator && self.audience == Audience::Player;
        self.audience == Audience::GameMaster
            || !self.is_ahead(id) && (!self[id].ground.is_some_and(is_kept) || self.is_disclosed(&self[id]))
    }

    /// How many entities are withheld from the audience.
    pub fn withheld(&self) -> usize {
        self.every_id().filter(|id| !self.shows(*id) && self[*id].kind != Kind::Note).count()
    }

    /// The entity's passages that the audience may see. Every prompt and search draws on these.
    pub fn passages(&self, entity: EntityId) -> impl DoubleEndedIterator<Item = PassageId> + '_ {
        let is_shown = self.shows(entity);
        let is_open = move |id: &PassageId| is_shown && self.visibility_of(*id) <= Visibility::Narrator;
        self.every_passage(entity).filter(move |id| self.audience == Audience::GameMaster || is_open(id))
    }

    /// The entity's passages that a mark covers, or once did.
    pub(super) fn marked(&self, entity: EntityId) -> impl Iterator<Item = PassageId> + '_ {
        self[entity].header.marked.iter().map(move |(index, _)| PassageId { entity, index: *index })
    }

    /// The entity's unrevealed secrets, whoever the audience is. Those of a later scenario are not yet in play.
    pub fn secrets_of(&self, entity: EntityId) -> impl Iterator<Item = PassageId> + '_ {
        self.marked(entity).filter(|id| self.visibility_of(*id) == Visibility::Secret && !self.is_ahead(id.entity))
    }

    pub fn secrets(&self) -> impl ExactSizeIterator<Item = PassageId> + '_ {
        self.worded_secrets().iter().map(|(id, _)| *id)
    }

    /// Each unrevealed secret with its words as `padded` gives them, which every reply is compared with.
    pub fn worded_secrets(&self) -> &[(PassageId, String)] {
        let gather =
            || self.every_id().flat_map(|id| self.secrets_of(id)).map(|id| (id, padded(&self[id].text))).collect();
        self.secrets.get_or_init(|| self.tables.get_or::<Vec<_>>(Table::Secrets, gather))
    }
}
