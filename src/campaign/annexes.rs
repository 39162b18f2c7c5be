//! Several notes on one person: a sheet, a backstory, a diary. One speaks for them, and the rest add to it.

use std::cmp::Reverse;
use std::sync::Arc;

use super::schema::Facet;
use super::{Campaign, Entity, EntityId, Fact, Field, Kind, Origin};
use crate::text::vocabulary::{COLLECTION_WORDS, FACETS, KIND_WORDS, SHARED_WORDS};
use crate::text::{FastMap, bare_name, fold_phrase, words};
use crate::vault::NotePath;

impl Facet {
    /// From the last words of a note's name, or else from those that its file's name adds.
    pub fn of_note(name: &str, path: &NotePath) -> Option<Self> {
        let own = fold_phrase(name);
        let file = fold_phrase(path.stem());
        let added = file.split(' ').filter(|word| !own.split(' ').any(|it| it == *word));
        let ending = fold_phrase(name.get(subject(name).len()..).unwrap_or_default());
        ending.split(' ').chain(added).filter_map(|word| FACETS.group(word)?.parse().ok()).max()
    }
}

fn is_generic(word: &str) -> bool {
    [&FACETS, &COLLECTION_WORDS, &KIND_WORDS, &SHARED_WORDS].iter().any(|list| list.has(word))
}

/// "Jo Marsh" of "Jo Marsh - Character Sheet" or "Jo Marsh's diary".
pub(super) fn subject(name: &str) -> &str {
    let spans: Vec<_> = words(name).collect();
    let key = |at: usize| fold_phrase(&name[spans[at].clone()]);
    let kept = (0..spans.len()).rev().find(|at| !is_generic(&key(*at))).map_or(0, |last| last + 1);
    if !(kept..spans.len()).any(|at| FACETS.has(&key(at))) {
        return name;
    }
    let own = &name[..kept.checked_sub(1).map_or(0, |last| spans[last].end)];
    own.strip_suffix("'s").or(own.strip_suffix("’s")).unwrap_or(own)
}

/// Whether a note that is filed among people is a list or a ledger: "Shared Loot", "Wagon Inventory".
pub(super) fn is_nobody(name: &str, facts: &[Fact]) -> bool {
    let name = fold_phrase(name);
    let is_personal = |fact: &Fact| matches!(fact.field, Field::Class | Field::Species | Field::Gender);
    let is_ledger = name.rsplit(' ').next().and_then(|head| FACETS.group(head)) == Some("goods");
    let is_list = name.split(' ').all(is_generic) && (name.contains(' ') || FACETS.has(&name) && name.ends_with('s'));
    // A lone "Character Sheet" is somebody's.
    is_list && FACETS.group(name.rsplit(' ').next().unwrap_or_default()) != Some("sheet")
        || is_ledger && !facts.iter().any(is_personal)
}

/// Leaves one note on each person as that person. Returns each such person with another of their notes, in order.
pub(super) fn gather(entities: &mut [Arc<Entity>]) -> Vec<(EntityId, EntityId)> {
    let mut pairs = by_facet(entities);
    pairs.extend(by_folder(entities, &pairs));
    pairs.extend(by_prefix(entities, &pairs));
    pairs.extend(by_section(entities, &pairs));
    pairs.sort_unstable();
    for &(main, annex) in &pairs {
        let kind = entities[main].kind.min(entities[annex].kind);
        let subject_note = Arc::make_mut(&mut entities[main]);
        if subject_note.facet.is_some() && !subject(&subject_note.name).is_empty() {
            subject_note.name = subject(&subject_note.name).to_owned();
        }
        subject_note.set_kind(kind, subject_note.kind_origin.unwrap_or(Origin::Neighbours));
        let origin = entities[annex].kind_origin.unwrap_or(Origin::Neighbours);
        Arc::make_mut(&mut entities[annex]).set_kind(Kind::Note, origin);
    }
    pairs.into_iter().map(|(main, annex)| (EntityId(main), EntityId(annex))).collect()
}

/// In a folder that is named for a player character, what only the folder above makes another is on them.
fn by_folder(entities: &[Arc<Entity>], taken: &[(usize, usize)]) -> Vec<(usize, usize)> {
    let pcs = || {
        entities
            .iter()
            .enumerate()
            .filter(|(at, it)| it.kind == Kind::Pc && !it.is_hidden() && taken.iter().all(|pair| pair.1 != *at))
    };
    let mut homes: FastMap<String, usize> = FastMap::default();
    for (at, pc) in pcs() {
        let (folder, name) = (pc.path.folder(), fold_phrase(&pc.name));
        let last = fold_phrase(folder.rsplit('/').next().unwrap_or_default());
        let is_within = !last.is_empty()
            && Kind::named(&last).is_none()
            && last.split(' ').all(|word| name.split(' ').any(|it| it == word));
        let beside = [pc.path.stem(), name.split(' ').next().unwrap_or_default()].map(|own| format!("{folder}/{own}"));
        for home in beside.into_iter().chain(is_within.then(|| folder.to_owned())) {
            homes.entry(home.to_lowercase()).or_insert(at);
        }
    }
    let main = |(at, note): (usize, &Arc<Entity>)| {
        let path = note.path.as_str().to_lowercase();
        let main = path.rmatch_indices('/').find_map(|(slash, _)| homes.get(&path[..slash]).copied())?;
        let is_bare = note.kind_origin == Some(Origin::Folder) && taken.iter().all(|it| it.0 != at);
        (main != at && is_bare).then_some((main, at))
    };
    let pairs: Vec<(usize, usize)> = pcs().filter_map(main).collect();
    pairs.iter().copied().filter(|(main, _)| pairs.iter().all(|it| it.1 != *main)).collect()
}

/// "Curtis Builds a Boat", which only its folder makes a player character, is on Curtis.
fn by_prefix(entities: &[Arc<Entity>], taken: &[(usize, usize)]) -> Vec<(usize, usize)> {
    const LARGEST_PARTY: usize = 100;
    let is_free = |at: usize| taken.iter().all(|it| it.1 != at);
    let pcs = entities.iter().enumerate().filter(|(at, it)| it.kind == Kind::Pc && !it.is_hidden() && is_free(*at));
    let pcs: Vec<(usize, &Arc<Entity>)> = pcs.take(LARGEST_PARTY).collect();
    let main = |(at, note): &(usize, &Arc<Entity>)| {
        let leads = |(_, other): &&(usize, &Arc<Entity>)| {
            let rest = note.name.strip_prefix(&other.name).filter(|rest| rest.starts_with([' ', '\'', '’']));
            rest.is_some_and(|it| words(it).count() > 2) && other.path.folder() == note.path.folder()
        };
        let is_bare = note.kind_origin == Some(Origin::Folder) && taken.iter().all(|it| it.0 != *at);
        pcs.iter().find(leads).filter(|_| is_bare).map(|(main, _)| (*main, *at))
    };
    pcs.iter().filter_map(main).collect()
}

/// A list of people or places often has a section on one that has a note of its own.
fn by_section(entities: &[Arc<Entity>], taken: &[(usize, usize)]) -> Vec<(usize, usize)> {
    let is_named = |it: &Entity| (Kind::Pc..=Kind::Item).contains(&it.kind) && !it.is_hidden();
    let is_section = |it: &Entity| it.kind_origin == Some(Origin::Heading);
    let mut notes: FastMap<(Kind, String), Vec<usize>> = FastMap::default();
    let key = |it: &Entity| (it.kind.max(Kind::Npc), bare_name(&it.name));
    let sections = || entities.iter().enumerate().filter(|(_, it)| is_section(it) && is_named(it));
    notes.extend(sections().map(|(_, it)| (key(it), Vec::new())));
    if notes.is_empty() {
        return Vec::new();
    }
    for (at, entity) in entities.iter().enumerate().filter(|(_, it)| is_named(it) && !is_section(it)) {
        notes
            .get_mut(&key(entity))
            .filter(|_| taken.iter().all(|it| it.1 != at))
            .into_iter()
            .for_each(|it| it.push(at));
    }
    let own = |(at, section): (usize, &Arc<Entity>)| match notes.get(&key(section))?[..] {
        [only] => are_near(section, &entities[only]).then_some((only, at)),
        _ => None,
    };
    sections().filter_map(own).collect()
}

fn by_facet(entities: &[Arc<Entity>]) -> Vec<(usize, usize)> {
    let is_candidate = |entity: &Entity| entity.kind.is_person() && !entity.is_hidden();
    let mut groups: FastMap<String, Vec<usize>> = FastMap::default();
    for (at, entity) in entities.iter().enumerate().filter(|(_, it)| it.facet.is_some() && is_candidate(it)) {
        groups.entry(bare_name(subject(&entity.name))).or_default().push(at);
    }
    if groups.is_empty() {
        return Vec::new();
    }
    let people =
        entities.iter().enumerate().filter(|(_, it)| is_candidate(it) && it.kind_origin != Some(Origin::Heading));
    let people: Vec<(usize, String)> = people.map(|(at, it)| (at, bare_name(subject(&it.name)))).collect();
    let mut by_word: FastMap<&str, Vec<&(usize, String)>> = FastMap::default();
    for person in &people {
        person.1.split(' ').for_each(|word| by_word.entry(word).or_default().push(person));
    }
    let mut pairs: FastMap<usize, usize> = FastMap::default();
    for (name, at) in groups.iter().flat_map(|(name, members)| members.iter().map(move |at| (name, *at))) {
        let has_all = |whole: &str, part: &str| part.split(' ').all(|word| whole.split(' ').any(|it| it == word));
        let near = name.split(' ').next_back().and_then(|word| by_word.get(word)).into_iter().flatten();
        let same = near.filter(|(other, own)| has_all(own, name) && are_near(&entities[at], &entities[*other]));
        let same: Vec<&(usize, String)> = same.copied().collect();
        let rank = |other: usize| (entities[other].facet, Reverse(entities[other].facts.len()), other);
        // A note with no facet in its name may still be one more on someone who has a sheet.
        let sheet = same.iter().filter(|it| entities[it.0].facet == Some(Facet::Sheet)).min_by_key(|it| rank(it.0));
        let is_own_folder =
            |it: &&&(usize, String)| Kind::named(entities[it.0].path.folders().next().unwrap_or("npcs")).is_none();
        let Some((main, whole)) = sheet.filter(is_own_folder).or(same.iter().min_by_key(|it| rank(it.0))) else {
            continue;
        };
        // "Marsh" could be either of two.
        if same.iter().all(|(_, own)| has_all(whole, own) || has_all(own, whole)) {
            let is_beside = |other: usize| entities[other].path.folder() == entities[*main].path.folder();
            let others = same.iter().filter(|(other, own)| *other == at || own == whole && is_beside(*other));
            pairs.extend(others.filter(|it| it.0 != *main).map(|it| (it.0, *main)));
        }
    }
    let mains: Vec<usize> = pairs.values().copied().collect();
    pairs.into_iter().filter(|(annex, _)| !mains.contains(annex)).map(|(annex, main)| (main, annex)).collect()
}

/// Namesakes in two campaigns are two people.
fn are_near(one: &Entity, other: &Entity) -> bool {
    let (one, other) = (one.path.folder(), other.path.folder());
    let parent = |folder: &str| folder.rsplit_once('/').map_or(0, |(parent, _)| parent.len());
    one.starts_with(other) || other.starts_with(one) || one[..parent(one)] == other[..parent(other)] && parent(one) > 0
}

impl Campaign {
    /// The other notes on a person, but for those that are nothing to the story.
    pub fn annexes(&self, person: EntityId) -> impl Iterator<Item = EntityId> + '_ {
        let own = self.annexes[self.annexes.partition_point(|it| it.0 < person)..].iter();
        own.take_while(move |it| it.0 == person).map(|it| it.1).filter(|id| self[*id].facet != Some(Facet::Aside))
    }

    /// Whom a note is one more note on, or else itself.
    pub fn subject_of(&self, note: EntityId) -> EntityId {
        let is_annex = self[note].kind == Kind::Note && self[note].kind_origin.is_some();
        is_annex.then(|| self.annexes.iter().find(|it| it.1 == note)).flatten().map_or(note, |it| it.0)
    }
}
