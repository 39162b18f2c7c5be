//! The entry for one of the vault's own people, places or things.

use std::collections::HashSet;

use super::entry::Entry;
use crate::campaign::{Campaign, EntityId, Field, Kind, capitalised};
use crate::text::{fold, fold_phrase, is_ordinary};

/// In bytes: about 2,000 tokens. SillyTavern drops a whole entry that overruns its budget.
const LONGEST: usize = 6000;
const FACTS: [Field; 9] = [
    Field::Status,
    Field::Disposition,
    Field::Pronouns,
    Field::Class,
    Field::Kind,
    Field::Setting,
    Field::Era,
    Field::Goal,
    Field::NeverSays,
];

/// The entry, and whether it was cut short. Sessions and timelines have no name that would call them up.
pub(super) fn entry(campaign: &Campaign, id: EntityId) -> Option<(Entry, bool)> {
    let entity = &campaign[id];
    let is_overview = campaign.overview() == Some(id);
    let (prose, is_cut) = prose(campaign, id);
    let is_empty = prose.is_empty() && !is_overview && !(Kind::Pc..=Kind::Item).contains(&entity.kind);
    if is_empty || matches!(entity.kind, Kind::Session | Kind::Timeline) {
        return None;
    }
    let lines: Vec<String> = [heading(campaign, id)].into_iter().chain(prose).collect();
    let mut entry = Entry::new(&entity.name, &keys(campaign, id), &lines.join("\n"));
    entry.set("constant", is_overview);
    // Notes name each other freely, so one entry would call up the whole book.
    entry.set("preventRecursion", true);
    Some((entry, is_cut))
}

/// A model sees the content alone, so that must say whom it is about.
fn heading(campaign: &Campaign, id: EntityId) -> String {
    let entity = &campaign[id];
    let fact = |field: Field| {
        let value = if field == Field::Status { entity.status_fact()?.text() } else { entity.text(field)? };
        Some(format!("{}: {value}", field.to_string().replace('_', " ")))
    };
    let place = campaign
        .place_of(id)
        .filter(|place| campaign.shows(*place))
        .map(|place| format!("location: {}", campaign[place].name));
    let facts: Vec<String> = FACTS.into_iter().filter_map(fact).chain(place).collect();
    if facts.is_empty() { entity.name.clone() } else { format!("{} ({})", entity.name, facts.join("; ")) }
}

/// A line for each label or paragraph.
fn prose(campaign: &Campaign, id: EntityId) -> (Vec<String>, bool) {
    let (mut lines, mut length, mut previous) = (Vec::<String>::new(), 0, None);
    for passage in campaign.passages(id).map(|passage| &campaign[passage]).filter(|passage| !passage.is_done) {
        length += passage.text.len();
        if length > LONGEST {
            return (lines, true);
        }
        let goes_on = previous.is_some_and(|(label, line): (&Option<String>, usize)| {
            label == &passage.label && (label.is_some() || line == passage.line)
        });
        match lines.last_mut().filter(|_| goes_on) {
            Some(line) => line.extend([if line.ends_with(char::is_alphanumeric) { "; " } else { " " }, &passage.text]),
            None => lines.push(capitalised(&passage.labelled())),
        }
        previous = Some((&passage.label, passage.line));
    }
    (lines, false)
}

fn keys(campaign: &Campaign, id: EntityId) -> Vec<String> {
    let entity = &campaign[id];
    let names = [&entity.name].into_iter().chain(&entity.aliases).map(String::as_str);
    // "The Docks" must stay whole only if "docks" alone would be too little.
    let bare = entity.name.strip_prefix("The ").filter(|rest| rest.contains(' ') || !is_ordinary(&fold(rest)));
    let is_theirs = |word: &&str| {
        entity.kind.is_person()
            && word.chars().count() > 2
            && word.chars().all(char::is_alphabetic)
            && word.starts_with(char::is_uppercase)
            && !is_ordinary(&fold(word))
            && campaign.lookup(word, &[]).is_ok_and(|found| found == id)
    };
    let triggers = entity.list(Field::Triggers).map(|trigger| trigger.trim_end_matches('*'));
    let mut seen = HashSet::new();
    let keys = names.chain(bare).chain(entity.name.split(' ').filter(is_theirs)).chain(triggers);
    keys.filter(|key| seen.insert(fold_phrase(key))).map(str::to_owned).collect()
}
