//! What an audience is left with of the notes that it may not see.

use std::sync::Arc;

use super::entity::link_key;
use super::names::{Names, keys_of};
use super::tables::Table;
use super::{Audience, Campaign, Entity, EntityId, Kind, Standing};
use crate::text::{FastMap, bare_name};
use crate::vault::cache::Digest;
use crate::vault::link_name;
use crate::vault::visibility::Visibility;

/// Stands for a name that has not been heard.
pub const UNNAMED: &str = "…";

impl Campaign {
    pub(super) fn draw_curtain(&mut self) {
        if self.audience != Audience::GameMaster {
            let hidden: Vec<EntityId> = self.every_id().filter(|id| !self.shows(*id)).collect();
            for (id, entity) in self.tables.get_or(Table::Unnamed, || self.with_links_unnamed(&hidden)) {
                self.entities[id.0] = entity;
            }
            self.leave_names(&hidden);
        }
    }

    /// Open text may link to a hidden note, and the link's text is that note's name.
    fn with_links_unnamed(&self, hidden: &[EntityId]) -> Vec<(EntityId, Arc<Entity>)> {
        let prep =
            self.notes().filter(|note| note.standing == Standing::Prep).map(|note| vec![note.path.stem().to_owned()]);
        let named =
            hidden.iter().map(|id| &self[*id]).filter(|entity| entity.kind_origin != Some(super::Origin::Heading));
        let named = named
            .map(|it| [it.path.stem(), &it.name].map(str::to_owned).into_iter().chain(it.aliases.clone()).collect());
        let mut names: FastMap<Digest, Vec<String>> = FastMap::from_iter([(Digest::default(), Vec::new())]);
        for own in prep.chain(named) {
            own.iter().for_each(|name| names.entry(Digest::of(bare_name(name))).or_default().extend(own.clone()));
        }
        let links_in = |id: &EntityId| {
            let header = &self[*id].header;
            header.has_telling_link || names.len() > 1 && header.links.iter().any(|link| names.contains_key(link))
        };
        let unnamed = |id: EntityId| {
            let mut entity = self[id].clone();
            let unname = |text: &mut String, links: &[String]| {
                let is_hidden = |link: &&String| link.starts_with('#') || self.follow(link, &self[id].path).is_none();
                for (link, others) in
                    links.iter().filter(is_hidden).filter_map(|link| Some((link, names.get(&link_key(link))?)))
                {
                    let all = [link_name(link)].into_iter().chain(others.iter().map(String::as_str));
                    all.filter(|name| !name.is_empty()).for_each(|name| *text = text.replace(name, UNNAMED));
                }
            };
            let (mut facts, mut passages) = (entity.facts.to_vec(), entity.passages.to_vec());
            facts.iter_mut().for_each(|fact| fact.values.iter_mut().for_each(|value| unname(value, &fact.links)));
            // The rules still need a secret's own words.
            for passage in passages.iter_mut().filter(|it| self.visibility(&it.secrecy) < Visibility::Secret) {
                passage.label.iter_mut().chain([&mut passage.text]).for_each(|text| unname(text, &passage.links));
            }
            entity.fill(facts, passages);
            (id, Arc::new(entity))
        };
        self.ids().filter(links_in).map(unnamed).collect()
    }

    /// A place or person whose only note is withheld can still be the scene, under its whole name and with no facts.
    fn leave_names(&mut self, hidden: &[EntityId]) {
        let can_be_named = |id: &EntityId| {
            let entity = &self[*id];
            matches!(entity.kind, Kind::Npc | Kind::Location)
                && entity.ground.is_some_and(|ground| ground.visibility < Visibility::Secret)
                && !self.is_ahead(*id)
                && self.names.get(&entity.name) == (&[][..], &[][..])
        };
        let named: Vec<EntityId> = hidden.iter().copied().filter(can_be_named).collect();
        for id in &named {
            let entity: &mut Entity = Arc::make_mut(&mut self.entities[id.0]);
            let kind = std::mem::replace(&mut entity.kind, Kind::Note);
            entity.aliases.clear();
            entity.drop_facts();
            (entity.header.keys, entity.kind) = (keys_of(entity), kind);
        }
        if !named.is_empty() {
            self.names.backstage = Some(Box::new(Names::new(named.iter().map(|id| (*id, &self[*id])))));
        }
    }
}
