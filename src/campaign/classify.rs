//! Works out what kind of thing a note describes.

use super::{Fact, Field, Kind, Origin};
use crate::text::vocabulary::{
    CHARACTER_WORDS, COLLECTION_WORDS, FUNCTION_WORDS, KIND_FILES, KIND_WORDS, PLACE_KINDS, SESSION_SIGNS, SPECIES,
    TRADES, WIDE_FOLDERS,
};
use crate::text::{fold_phrase, is_ordinary};
use crate::vault::{Entry, NotePath, yaml};

/// A folder or file name without its numbering: `03. Non Player Characters`, `z_Templates`.
pub(super) fn label_of(name: &str) -> String {
    let phrase = fold_phrase(name);
    let is_filler = |word: &&str| word.starts_with(|c: char| c.is_ascii_digit()) || matches!(*word, "z" | "zz" | "the");
    phrase.split(' ').filter(|word| !is_filler(word)).collect::<Vec<_>>().join(" ")
}

fn kind_word(phrase: &str) -> Option<Kind> {
    KIND_WORDS.group(phrase)?.parse().ok()
}

fn is_place_word(phrase: &str) -> bool {
    PLACE_KINDS.has(phrase) || phrase.rsplit(' ').next().is_some_and(|head| PLACE_KINDS.has_form(head))
}

/// A name's last telling word is its head: `Faction NPCs` holds people.
fn folder_kind(folder: &str) -> Option<Kind> {
    let label = label_of(folder);
    let is_plural = |word: &str| word.ends_with('s') && !PLACE_KINDS.has(word) && is_place_word(word);
    let is_plural_place = || label.split(' ').filter(|word| *word != "and").all(is_plural);
    kind_word(&label)
        .or_else(|| {
            // In "Dead Characters" the bare noun says no more than the folder above does.
            let label: Vec<&str> = label.split(' ').filter(|word| !WIDE_FOLDERS.has(word)).collect();
            KIND_WORDS.within(&label.join(" ")).last()?.parse().ok()
        })
        .or_else(|| is_plural_place().then_some(Kind::Location))
}

pub fn kind_of_folders(path: &NotePath) -> Option<Kind> {
    let mut telling = path
        .folders()
        .filter_map(|folder| Some((folder, folder_kind(folder)?)))
        .filter(|(_, kind)| *kind != Kind::Campaign);
    let (nearest, kind) = telling.next()?;
    let is_vague = kind == Kind::Npc && CHARACTER_WORDS.within(&label_of(nearest)).first() == Some(&"either");
    Some(if is_vague && telling.next().is_some_and(|(_, outer)| outer == Kind::Pc) { Kind::Pc } else { kind })
}

/// The kind that a file-name prefix gives, and the name after it: `NPC - Ann`, `Town_Ashby`.
pub fn split_prefix(stem: &str) -> Option<(Kind, &str)> {
    let (prefix, name) = stem.split_once(" - ").or(stem.split_once('_')).or(stem.split_once(": "))?;
    let prefix = fold_phrase(prefix);
    let is_named = name.trim().starts_with(|c: char| !c.is_lowercase() && !c.is_numeric());
    let is_short = matches!(prefix.as_str(), "npc" | "pc");
    kind_word(&prefix)
        .filter(|kind| (is_named || is_short) && !matches!(kind, Kind::Session | Kind::Campaign))
        .map(|kind| (kind, name.trim()))
}

/// The kind of the entities in a note that keeps them as headings: `npc_directory`, `The Party`.
pub(super) fn collection_kind(path: &NotePath) -> Option<Kind> {
    kind_listed_under(path.stem())
}

pub(super) fn kind_listed_under(title: &str) -> Option<Kind> {
    let label = label_of(title);
    let words: Vec<&str> = label.split(' ').filter(|word| !COLLECTION_WORDS.has(word)).collect();
    let rest = words.join(" ");
    let is_many = label.split(' ').any(|word| COLLECTION_WORDS.groups(word).contains(&"many"))
        || rest.ends_with('s')
        || rest.ends_with("en")
        || matches!(rest.as_str(), "party" | "people" | "cast" | "pnj");
    kind_word(&rest)
        .filter(|kind| is_many && !matches!(kind, Kind::Session | Kind::Campaign | Kind::Timeline | Kind::Lore))
}

fn kind_of_file(path: &NotePath) -> Option<Kind> {
    let label = label_of(path.stem());
    let numbered = path.stem().contains(|c: char| c.is_ascii_digit());
    let first = label.split(' ').next().unwrap_or_default();
    KIND_FILES
        .group(&label)
        .and_then(|name| name.parse().ok())
        .or(KIND_WORDS.within(&label).contains(&"timeline").then_some(Kind::Timeline))
        .or((numbered && kind_word(first) == Some(Kind::Session)).then_some(Kind::Session))
        .or(split_prefix(path.stem()).map(|(kind, _)| kind))
}

fn kind_of_tags(facts: &[Fact]) -> Vec<Kind> {
    let tags =
        facts.iter().filter(|fact| fact.field == Field::Tags).flat_map(Fact::list).flat_map(|tags| tags.split(' '));
    let of_tag = |tag: &str| {
        let parts: Vec<String> = tag.split('/').map(fold_phrase).collect();
        // `location/ashby` on a person says where they are, so it counts for less than `npc`.
        parts
            .iter()
            .take(2)
            .filter_map(|part| kind_word(part))
            // `character/player`
            .reduce(|outer, inner| {
                if (outer, inner) == (Kind::Npc, Kind::Pc) && CHARACTER_WORDS.group(&parts[0]) == Some("either") {
                    inner
                } else {
                    outer
                }
            })
            .or((parts.len() == 1 && PLACE_KINDS.group(&parts[0]).is_some()).then_some(Kind::Location))
    };
    let mut kinds: Vec<Kind> =
        tags.filter_map(of_tag).filter(|kind| !matches!(kind, Kind::Campaign | Kind::Timeline)).collect();
    kinds.sort();
    kinds
}

/// Guesses from the fields that only one kind of note has.
fn kind_of_fields(facts: &[Fact]) -> Option<Kind> {
    const HEAD_LINES: usize = 30;
    let count = |field| {
        facts
            .iter()
            .filter(|fact| fact.field == field && fact.origin != Origin::Heading && fact.line <= HEAD_LINES)
            .count()
    };
    let personal =
        [Field::Species, Field::Gender, Field::Pronouns, Field::Voice, Field::Disposition, Field::Age].map(count);
    // A field given twice describes several people.
    let given = personal.into_iter().chain([Field::Role, Field::Personality].map(count));
    let is_one_person = personal.contains(&1) && given.clone().all(|count| count <= 1) && given.sum::<usize>() >= 2;
    let is_place = facts.iter().any(|fact| fact.field == Field::Parent && fact.origin == Origin::Label);
    is_one_person.then_some(Kind::Npc).or(is_place.then_some(Kind::Location))
}

pub(super) fn classify(path: &NotePath, facts: &[Fact]) -> Option<(Kind, Origin)> {
    // Only the key says so: a folder called "Scenario 1" holds people and places as often as not.
    if facts.iter().any(|fact| fact.field == Field::Type && Kind::named(&fact.text()) == Some(Kind::Scenario)) {
        return Some((Kind::Scenario, Origin::Key));
    }
    let by_folder = kind_of_folders(path);
    let typed = facts
        .iter()
        .filter(|fact| fact.field == Field::Type)
        .flat_map(|fact| fact.values.iter().map(|value| (fold_phrase(value), fact.origin)));
    let by_type =
        typed.filter(|(_, origin)| *origin <= Origin::Plugin || by_folder.is_none()).find_map(|(value, origin)| {
            let is_open = by_folder.is_none_or(|kind| matches!(kind, Kind::Location | Kind::Lore));
            Some((kind_word(&value).or((is_open && is_place_word(&value)).then_some(Kind::Location))?, origin))
        });
    let tags = kind_of_tags(facts);
    // Tags often name what a note touches on, so a telling folder outweighs them.
    let by_tag = match by_folder {
        Some(Kind::Npc) if tags.contains(&Kind::Pc) => Some(Kind::Pc),
        Some(Kind::Location) if !tags.contains(&Kind::Location) => {
            tags.first().copied().filter(|kind| kind.is_person() || *kind == Kind::Faction)
        }
        None | Some(Kind::Lore) => tags.first().copied(),
        Some(_) => None,
    };
    let by_file = kind_of_file(path).filter(|kind| {
        by_folder.is_none_or(|folder| *kind != Kind::Campaign && (*kind != Kind::Session || folder == Kind::Session))
    });
    let by_fields = kind_of_fields(facts).filter(|_| by_folder.is_none_or(|kind| kind == Kind::Lore));
    let (kind, origin) = by_type
        .or(by_file.map(|kind| (kind, Origin::FileName)))
        .or(by_tag.map(|kind| (kind, Origin::Tag)))
        .or(by_fields.map(|kind| (kind, Origin::Prose)))
        .or(by_folder.map(|kind| (kind, Origin::Folder)))
        .or(is_played(facts).then_some((Kind::Pc, Origin::Key)))?;
    let says_npc = facts
        .iter()
        .any(|fact| fact.field == Field::Type && CHARACTER_WORDS.group(&fold_phrase(&fact.text())) == Some("npc"));
    let is_pc = kind == Kind::Npc && !says_npc && (is_played(facts) || by_folder == Some(Kind::Pc));
    Some((if is_pc { Kind::Pc } else { kind }, origin))
}

fn is_played(facts: &[Fact]) -> bool {
    facts.iter().any(|fact| {
        fact.field == Field::Player
            && yaml::flag(&fact.text()) != Some(false)
            && !matches!(fold_phrase(&fact.text()).as_str(), "gm" | "dm" | "npc")
    })
}

/// The kind that an opening such as "Ashby is a small mining town" gives.
pub(super) fn kind_of_opening(name: &str, opening: &str) -> Option<(Kind, Origin)> {
    if name.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let (name, opening) = (fold_phrase(name), fold_phrase(opening.split(['.', ';']).next()?));
    let rest = opening
        .trim_start_matches("the ")
        .strip_prefix(name.trim_start_matches("the "))
        .map_or(opening.as_str(), |rest| rest.trim_start());
    let rest = rest.strip_prefix("is ").or(rest.strip_prefix("was ")).unwrap_or(rest);
    let rest = ["a ", "an ", "the "]
        .iter()
        .find_map(|article| rest.strip_prefix(article))
        .filter(|_| !opening.starts_with("the ") || rest.len() < opening.len())?;
    let head = rest.split(' ').take(6).take_while(|word| !FUNCTION_WORDS.has(word) && !word.ends_with("'s"));
    let kind_of = |word: &str| {
        let is_person = TRADES.has(word) || SPECIES.has(word) || matches!(word, "man" | "woman" | "boy" | "girl");
        is_person
            .then_some(Kind::Npc)
            .or(PLACE_KINDS.has(word).then_some(Kind::Location))
            .or(kind_word(word).filter(|kind| matches!(kind, Kind::Faction | Kind::Item)))
    };
    let words: Vec<&str> = head.collect();
    // The noun ends the phrase, unless a participle follows it: "a town built on piles".
    let end = words
        .iter()
        .skip(1)
        .position(|word| word.ends_with("ed") || word.ends_with("ing") && kind_of(word).is_none())
        .filter(|at| kind_of(words[*at]).is_some())
        .map_or(words.len(), |at| at + 1);
    Some((kind_of(words.get(end.checked_sub(1)?)?)?, Origin::Prose))
}

/// A numbered note that says who played or when, or that lies in a folder such as "Story".
pub(super) fn session_by_keys(path: &NotePath, entries: &[Entry]) -> Option<Kind> {
    let is_signed = || {
        entries.iter().any(|entry| SESSION_SIGNS.group(&entry.key) == Some("key") && !entry.values.is_empty())
            || path.folders().next().is_some_and(|folder| SESSION_SIGNS.group(&label_of(folder)) == Some("folder"))
    };
    (path.stem().contains(|c: char| c.is_ascii_digit()) && is_signed()).then_some(Kind::Session)
}

/// "Waveguard Keep" is a place, when nothing says otherwise. "Escape from the Keep" is not.
pub(super) fn kind_of_name(name: &str) -> Option<(Kind, Origin)> {
    let words: Vec<&str> = name.trim_start_matches("The ").split(' ').collect();
    let is_proper = |word: &&str| word.starts_with(char::is_uppercase) && !FUNCTION_WORDS.has(&fold_phrase(word));
    let (head, rest) = words.split_last()?;
    let is_coined = |word: &&str| word.contains(['\'', '’']) || !is_ordinary(&fold_phrase(word));
    (words.len() <= 4
        && words.iter().all(is_proper)
        && PLACE_KINDS.has(&fold_phrase(head))
        && rest.iter().any(is_coined))
    .then_some((Kind::Location, Origin::Prose))
}
