//! Gives a note with no sign of its kind the kind of those filed beside it.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::classify::collection_kind;
use super::{Entity, Kind, Origin};

/// The fewest notes, and the least share of a folder, that speak for the rest of it.
const QUORUM: usize = 3;
const ONE_IN: usize = 3;

pub(super) fn infer_kinds(entities: &mut [Arc<Entity>]) {
    let mut folders: FxHashMap<&str, Vec<Kind>> = FxHashMap::default();
    for entity in entities.iter().filter(|entity| entity.kind_origin != Some(Origin::Heading)) {
        let above = entity.path.as_str().match_indices('/').map(|(slash, _)| &entity.path.as_str()[..slash]);
        above.for_each(|folder| folders.entry(folder).or_default().push(entity.kind));
    }
    let verdict = |kinds: Vec<Kind>| {
        let known = kinds.iter().filter(|kind| **kind != Kind::Note).count();
        let rules = |kind: &Kind| {
            let count = kinds.iter().filter(|other| *other == kind).count();
            count >= QUORUM && count * ONE_IN >= kinds.len() && count * 10 >= known * 9
        };
        [Kind::Npc, Kind::Pc, Kind::Location, Kind::Faction, Kind::Item].into_iter().find(rules)
    };
    let verdicts: FxHashMap<String, Kind> =
        folders.into_iter().filter_map(|(folder, kinds)| Some((folder.to_owned(), verdict(kinds)?))).collect();
    entities.par_iter_mut().with_min_len(500).filter(|entity| entity.kind == Kind::Note).for_each(|entity| {
        let path = entity.path.as_str();
        let verdict = path.rmatch_indices('/').find_map(|(slash, _)| verdicts.get(&path[..slash]));
        if let Some(&kind) = verdict.filter(|_| collection_kind(&entity.path).is_none()) {
            Arc::make_mut(entity).set_kind(kind, Origin::Neighbours);
        }
    });
}
