//! Settles the kind of a note by those that are filed beside it.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::annexes::is_nobody;
use super::classify::{collection_kind, label_of};
use super::{Entity, Kind, Origin};
use crate::text::vocabulary::CHARACTER_WORDS;
use crate::text::{FastMap, FastSet, fold, fold_phrase};

/// The fewest notes, and the least share of a folder, that speak for the rest of it.
const QUORUM: usize = 3;
const ONE_IN: usize = 3;

pub(super) fn infer_kinds(entities: &mut [Arc<Entity>]) {
    drop_hangers_on(entities);
    find_party(entities);
    let mut folders: FastMap<&str, Vec<Kind>> = FastMap::default();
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
    let verdicts: FastMap<String, Kind> =
        folders.into_iter().filter_map(|(folder, kinds)| Some((folder.to_owned(), verdict(kinds)?))).collect();
    entities.par_iter_mut().with_min_len(500).filter(|entity| entity.kind == Kind::Note).for_each(|entity| {
        let path = entity.path.as_str();
        let verdict = path.rmatch_indices('/').find_map(|(slash, _)| verdicts.get(&path[..slash]));
        if let Some(&kind) = verdict
            .filter(|_| collection_kind(&entity.path).is_none() && entity.kind_origin.is_none())
            .filter(|kind| !kind.is_person() || !is_nobody(&entity.name, &entity.facts))
        {
            Arc::make_mut(entity).set_kind(kind, Origin::Neighbours);
        }
    });
}

/// "Party/Bonds/Ann and Bo - the oath" is about two of the party, and is not one more.
fn drop_hangers_on(entities: &mut [Arc<Entity>]) {
    let pcs = entities.iter().filter(|it| it.kind == Kind::Pc);
    let firsts: FastSet<(String, String)> =
        pcs.filter_map(|it| Some((it.path.folder().to_owned(), fold(it.name.split(' ').next()?)))).collect();
    for entity in entities.iter_mut().filter(|it| it.kind == Kind::Pc && it.kind_origin == Some(Origin::Folder)) {
        let Some((above, _)) = entity.path.folder().rsplit_once('/') else { continue };
        let names = fold_phrase(entity.path.stem());
        if names.split(' ').filter(|word| firsts.contains(&(above.to_owned(), (*word).to_owned()))).count() > 1 {
            Arc::make_mut(entity).set_kind(Kind::Note, Origin::Folder);
        }
    }
}

/// Where "Characters" stands apart from "NPCs", and nobody else is a player character, it is the party.
fn find_party(entities: &mut [Arc<Entity>]) {
    const LARGEST_PARTY: usize = 12;
    if entities.iter().any(|it| it.kind == Kind::Pc) {
        return;
    }
    let mut folders: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (at, entity) in
        entities.iter().enumerate().filter(|(_, it)| it.kind == Kind::Npc && it.kind_origin != Some(Origin::Heading))
    {
        folders.entry(entity.path.folder()).or_default().push(at);
    }
    let is = |folder: &str, wanted: &str| {
        CHARACTER_WORDS.groups(&label_of(folder.rsplit('/').next().unwrap_or_default())).contains(&wanted)
    };
    let has_npcs = folders.keys().any(|folder| folder.split('/').any(|step| is(step, "npc")));
    let mut small = folders.iter().filter(|(folder, notes)| {
        is(folder, "party") && notes.len() <= LARGEST_PARTY && !folder.split('/').any(|step| is(step, "npc"))
    });
    let (Some((_, party)), None, true) = (small.next(), small.next(), has_npcs) else { return };
    for at in
        party.clone().into_iter().filter(|at| entities[*at].kind_origin >= Some(Origin::Folder)).collect::<Vec<_>>()
    {
        Arc::make_mut(&mut entities[at]).set_kind(Kind::Pc, Origin::Neighbours);
    }
}
