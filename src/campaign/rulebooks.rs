//! Tells a campaign's own notes from a rulebook's, in a folder that could hold either.
//!
//! "Compendium/NPCs" is the cast in one vault and a list of guards and bandits in the next. What
//! differs is use: the rest of the campaign links to its own people, and calls them by name.

use std::collections::BTreeMap;

use super::classify::split_prefix;
use super::entity::link_key;
use super::wording::Phrase;
use super::{Kind, Note, Standing};
use crate::text::{FastSet, bare_name, is_ordinary};
use crate::vault::cache::Digest;

/// Of each folder, so many notes are looked at, and one in so many must be in use.
const SAMPLE: usize = 40;
const ONE_IN: usize = 5;

/// The doubtful folders that are the campaign's own, in order.
pub(super) fn own_folders(notes: &[&Note]) -> Vec<String> {
    let mut folders: BTreeMap<&str, Vec<(&Note, Kind)>> = BTreeMap::new();
    for (note, doubt) in notes.iter().filter_map(|note| Some((*note, note.doubt.as_ref()?))) {
        folders.entry(&doubt.folder).or_default().push((note, doubt.kind));
    }
    let mut own: Vec<String> = Vec::new();
    // A folder that has proved to be the campaign's may vouch for another.
    while !folders.is_empty() {
        let is_witness = |note: &&&Note| {
            note.standing == Standing::Canon && note.doubt.as_ref().is_none_or(|it| own.contains(&it.folder))
        };
        let witnesses: Vec<&Note> = notes.iter().filter(is_witness).copied().collect();
        let entities = witnesses.iter().flat_map(|note| &note.entities);
        let links: FastSet<Digest> = entities.flat_map(|it| it.header.links.iter().copied()).collect();
        let before = own.len();
        let proved = folders.extract_if(.., |_, filed| is_in_use(filed, &witnesses, &links));
        own.extend(proved.map(|(folder, _)| folder.to_owned()));
        if own.len() == before {
            break;
        }
    }
    own.sort();
    own
}

fn is_in_use(filed: &[(&Note, Kind)], witnesses: &[&Note], links: &FastSet<Digest>) -> bool {
    let sample: Vec<&(&Note, Kind)> = filed.iter().step_by(filed.len() / SAMPLE + 1).collect();
    let name = |note: &Note| bare_name(split_prefix(note.path.stem()).map_or(note.path.stem(), |(_, name)| name));
    let is_proper = |note: &Note| !name(note).split(' ').all(is_ordinary);
    let is_named = |note: &Note| {
        let phrase = Phrase::new(&name(note));
        witnesses.iter().any(|it| it.wording.has(&phrase))
    };
    let is_used = |note: &Note| links.contains(&link_key(note.path.stem())) || is_proper(note) && is_named(note);
    let count = |test: &dyn Fn(&Note) -> bool| sample.iter().filter(|(note, _)| test(note)).count();
    let is_mostly = |wanted: Kind| sample.iter().filter(|(_, kind)| *kind == wanted).count() * 2 > sample.len();
    let are_proper = count(&is_proper) * 2 >= sample.len();
    // Encounters link to a rulebook's guards and bandits too.
    if is_mostly(Kind::Npc) && !are_proper && count(&|note| is_proper(note) && is_used(note)) * ONE_IN < sample.len() {
        return false;
    }
    let has_no_other = |kind: Kind| witnesses.iter().flat_map(|note| &note.entities).all(|it| it.kind != kind);
    let is_all_there_is = |kind: Kind| is_mostly(kind) && are_proper && has_no_other(kind);
    count(&is_used) * ONE_IN >= sample.len() || [Kind::Pc, Kind::Npc, Kind::Location].into_iter().any(is_all_there_is)
}
