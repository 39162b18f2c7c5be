//! The model's answer, and the separate changes that it comes to.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::campaign::{Campaign, Field, Kind};
use crate::model::shape::{list, object, one_of, text};
use crate::play::guard::whole_sentences;
use crate::text::{bare_name, clip, content_stems, fold_phrase};
use crate::update::{Change, Clock, Planner, Value};

const LONGEST: usize = 200;

/// A server that enforces the schema cuts a long sentence off in the middle of a word.
fn unbroken(text: String) -> String {
    if text.chars().count() == LONGEST { whole_sentences(&text).to_owned() } else { text }
}

#[derive(Debug, Default, Deserialize)]
pub(super) struct Proposal {
    pub events: Vec<String>,
    #[serde(default)]
    characters: Vec<Character>,
    #[serde(default)]
    people: Vec<Person>,
    #[serde(default)]
    new_names: Vec<NewName>,
}

#[derive(Debug, Deserialize)]
struct Character {
    name: String,
    narrative_state: Option<String>,
    hp: Option<i64>,
    gold: Option<i64>,
    #[serde(default)]
    gained: Vec<String>,
    #[serde(default)]
    lost: Vec<String>,
}

#[derive(Debug, Deserialize)]
struct Person {
    name: String,
    recent_context: String,
}

#[derive(Debug, Deserialize)]
pub(super) struct NewName {
    name: String,
    kind: String,
    #[serde(default)]
    about: String,
}

pub(super) fn schema(pcs: &[&str], npcs: &[&str]) -> Json {
    let (number, items) = (json!({ "type": ["integer", "null"] }), list(text(40), 0, 4));
    let character = json!({ "name": one_of(pcs), "narrative_state": text(LONGEST), "hp": number, "gold": number, "gained": items, "lost": items });
    let person = json!({ "name": one_of(npcs), "recent_context": text(LONGEST) });
    let name =
        json!({ "name": text(60), "kind": one_of(&["npc", "location", "faction", "item"]), "about": text(LONGEST) });
    object(json!({
        "events": list(text(LONGEST), 0, 5),
        "characters": list(object(character), 0, pcs.len()),
        "people": list(object(person), 0, npcs.len().min(5)),
        "new_names": list(object(name), 0, 4),
    }))
}

/// One thing to accept or decline.
pub(super) enum Piece {
    Event(String),
    Text { name: String, field: Field, text: String },
    Number { name: String, field: Field, number: i64 },
    Item { name: String, item: String, is_gained: bool },
    Name(NewName),
}

impl Proposal {
    pub fn merge(&mut self, later: Self) {
        self.events.extend(later.events);
        self.characters.extend(later.characters);
        self.people.extend(later.people);
        self.new_names.extend(later.new_names);
    }

    /// The latest HP and gold proposed for a character.
    pub fn numbers(&self, name: &str) -> (Option<i64>, Option<i64>) {
        let latest = || self.characters.iter().rev().filter(|character| character.name == name);
        (latest().find_map(|character| character.hp), latest().find_map(|character| character.gold))
    }

    /// Each thing once. Where parts disagree, the later one is right.
    pub fn pieces(self) -> Vec<Piece> {
        let mut pieces: Vec<Piece> = self.events.into_iter().map(unbroken).map(Piece::Event).collect();
        for Character { name, narrative_state, hp, gold, gained, lost } in self.characters {
            pieces.extend(narrative_state.map(unbroken).map(|text| Piece::Text {
                name: name.clone(),
                field: Field::NarrativeState,
                text,
            }));
            for (field, number) in [(Field::Hp, hp), (Field::Gold, gold)] {
                pieces.extend(number.map(|number| Piece::Number { name: name.clone(), field, number }));
            }
            for (items, is_gained) in [(gained, true), (lost, false)] {
                pieces.extend(items.into_iter().map(|item| Piece::Item { name: name.clone(), item, is_gained }));
            }
        }
        let people = self.people.into_iter();
        pieces.extend(people.map(|Person { name, recent_context: text }| Piece::Text {
            name,
            field: Field::RecentContext,
            text: unbroken(text),
        }));
        pieces.extend(self.new_names.into_iter().map(Piece::Name));
        pieces.retain(|piece| matches!(piece, Piece::Number { .. }) || piece.prose().contains(char::is_alphanumeric));
        let keys: Vec<String> = pieces.iter().map(Piece::key).collect();
        pieces
            .into_iter()
            .enumerate()
            .filter(|(at, _)| !keys[at + 1..].contains(&keys[*at]))
            .map(|(_, piece)| piece)
            .collect()
    }
}

impl Piece {
    /// What it is about, in words that spoil nothing.
    pub fn subject(&self) -> String {
        let subject = match self {
            Self::Event(_) => "an event".to_owned(),
            Self::Text { name, field, .. } | Self::Number { name, field, .. } => format!("{name}'s {field}"),
            Self::Item { name, .. } => format!("{name}'s inventory"),
            Self::Name(_) => "a new name".to_owned(),
        };
        clip(&subject, 80)
    }

    /// As the story's own changes name it.
    pub fn matter(&self) -> String {
        if let Self::Name(new) = self { new.name.clone() } else { self.subject() }
    }

    fn key(&self) -> String {
        let detail = match self {
            Self::Event(text) | Self::Item { item: text, .. } | Self::Name(NewName { name: text, .. }) => text.as_str(),
            Self::Text { .. } | Self::Number { .. } => "",
        };
        fold_phrase(&format!("{} {detail}", self.subject()))
    }

    /// The words that would go in the notes.
    pub fn prose(&self) -> String {
        match self {
            Self::Event(text) | Self::Text { text, .. } | Self::Item { item: text, .. } => text.clone(),
            Self::Number { .. } => String::new(),
            Self::Name(new) => format!("{}\n\n{}", new.name, new.about),
        }
    }

    pub fn plan(&self, campaign: &Campaign, planner: &Planner, session: &str) -> Result<Change> {
        let occurs = |words: &str| fold_phrase(session).contains(&bare_name(words));
        match self {
            Self::Event(text) => planner.log(text, &Clock::default()),
            Self::Text { name, field, text } => {
                let kind = if *field == Field::NarrativeState { Kind::Pc } else { Kind::Npc };
                planner.set(campaign.lookup(name, &[kind])?, *field, &Value::Text(text.clone()))
            }
            Self::Number { name, field, number } => {
                let id = campaign.lookup(name, &[Kind::Pc])?;
                ensure!(campaign[id].fact(*field).is_some(), "their note does not keep it");
                let most =
                    campaign[id].text(Field::MaxHp).and_then(|most| most.parse().ok()).filter(|_| *field == Field::Hp);
                ensure!((0..=most.unwrap_or(i64::MAX)).contains(number), "{number} is out of range");
                planner.set(id, *field, &Value::Text(number.to_string()))
            }
            Self::Item { name, item, is_gained } => {
                let items = vec![item.clone()];
                let is_mentioned = content_stems(item).any(|stem| content_stems(session).any(|said| said == stem));
                ensure!(is_mentioned, "the session does not mention {item}");
                planner.set(
                    campaign.lookup(name, &[Kind::Pc])?,
                    Field::Inventory,
                    &if *is_gained { Value::with(items) } else { Value::without(items) },
                )
            }
            Self::Name(NewName { name, kind, about }) => {
                ensure!(name.starts_with(|c: char| !c.is_lowercase()) && occurs(name), "the session names no {name}");
                ensure!(campaign.lookup(name, &[]).is_err(), "{name} has a note already");
                let kind = Kind::named(kind)
                    .filter(|kind| *kind != Kind::Pc)
                    .with_context(|| format!("`{kind}` is no kind of note"))?;
                planner.accept(name, kind, about, None)
            }
        }
    }
}
