//! Keeps an entity's header in step with its facts and passages.

use std::collections::BTreeSet;

use super::entity::{Header, link_key};
use super::names::keys_of;
use super::{Entity, Fact, Field, Kind, Origin, Passage, Status};
use crate::vault::cache::{Digest, Lazy};

impl Entity {
    /// Takes new facts and passages.
    pub(super) fn fill(&mut self, facts: Vec<Fact>, passages: Vec<Passage>) {
        let reads = |fact: &Fact| Status::read(&fact.text());
        let places = |fact: &&Fact| matches!(fact.field, Field::Location | Field::Parent);
        let marked = passages.iter().enumerate().filter(|(_, passage)| passage.secrecy.ground.is_some());
        let links = facts.iter().flat_map(|fact| &fact.links).chain(passages.iter().flat_map(|passage| &passage.links));
        let links: BTreeSet<Digest> = links.map(|link| link_key(link)).collect();
        self.header = Header {
            fields: facts.iter().fold(0, |fields, fact| fields | fact.field.bit()),
            is_urgent: facts.iter().any(|fact| {
                matches!(fact.field, Field::Status | Field::Priority) && reads(fact) == Some(Status::Urgent)
            }),
            passages: passages.len(),
            marked: marked.map(|(at, passage)| (at, passage.secrecy.clone())).collect(),
            has_telling_link: links.contains(&Digest::default()),
            links: links.into_iter().collect(),
            placings: facts.iter().filter(places).cloned().collect::<Vec<_>>().into(),
            ..Header::default()
        };
        (self.facts, self.passages) = (facts.into(), passages.into());
        self.header.status = self.status_fact().and_then(reads);
        self.header.keys = keys_of(self);
    }

    pub(super) fn drop_facts(&mut self) {
        let Header { passages, marked, .. } = std::mem::take(&mut self.header);
        (self.facts, self.header) = (Lazy::default(), Header { passages, marked, ..Header::default() });
    }

    pub(super) fn set_kind(&mut self, kind: Kind, origin: Origin) {
        (self.kind, self.kind_origin) = (kind, Some(origin));
        self.header.keys = keys_of(self);
    }
}
