//! What a file holds: entries, and perhaps the character whose book they are.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Value;

use super::entry::Entry;
use super::{Object, wording};
use crate::exchange::card;
use crate::text::natural_order;

const MOST_ENTRIES: usize = 5000;

pub struct Book {
    pub name: String,
    pub(super) card: Option<Card>,
    /// All but the entries.
    pub(super) fields: Object,
    /// Each under the key that World Info files it by.
    pub(super) entries: Vec<(String, Entry)>,
}

pub(super) struct Card {
    pub name: String,
    /// The whole card, but for its book.
    pub fields: Object,
}

impl Card {
    /// A V1 card has no `data`, and keeps its fields outermost.
    pub fn text(&self, field: &str) -> &str {
        let value = self.fields.get("data").map_or(self.fields.get(field), |data| data.get(field));
        value.and_then(Value::as_str).unwrap_or_default()
    }
}

impl Book {
    /// `name` serves if the file gives none.
    pub fn of_json(file: &Path, name: &str) -> Result<Self> {
        Self::read(card::json(file)?, name)
    }

    pub fn of_png(file: &Path, name: &str) -> Result<Self> {
        Self::read(card::json_in_picture(file)?, name)
    }

    fn read(json: Value, name: &str) -> Result<Self> {
        const UNKNOWN: &str = "it is JSON, but neither SillyTavern World Info nor a character card";
        let Value::Object(mut top) = json else { bail!(UNKNOWN) };
        let says = |field: &str| top.get(field).and_then(Value::as_str).unwrap_or_default();
        ensure!(
            !top.contains_key("lorebookVersion") && says("kind") != "memory" && says("type") != "risu",
            "it is a NovelAI, Agnai or Risu lorebook; import it into SillyTavern, and export it from there"
        );
        let is_first_version =
            top.contains_key("name") && ["first_mes", "personality"].iter().any(|it| top.contains_key(*it));
        let book = match says("spec") {
            "lorebook_v3" => Self::of_entries(top.remove("data").unwrap_or_default(), name)?,
            "chara_card_v2" | "chara_card_v3" => {
                let data = top.get_mut("data").and_then(Value::as_object_mut);
                let book = data.context("the card has no `data`; export it again")?.remove("character_book");
                return Self::of_card(top, book);
            }
            "" if top.contains_key("entries") => Self::of_entries(Value::Object(top), name)?,
            "" if is_first_version => {
                let book =
                    top.get_mut("data").and_then(Value::as_object_mut).and_then(|it| it.remove("character_book"));
                return Self::of_card(top, book);
            }
            "" => bail!(UNKNOWN),
            spec => bail!("its `spec` is `{}`, which is not read; export it as a V2 or V3 card", wording::name(spec)),
        };
        ensure!(!book.entries.is_empty(), "the lorebook has no entries");
        Ok(book)
    }

    fn of_card(fields: Object, book: Option<Value>) -> Result<Self> {
        let mut card = Card { name: String::new(), fields };
        card.name = wording::name(card.text("name"));
        ensure!(!card.name.is_empty(), "the card has no `name`; give it one");
        let book = match book.filter(|book| !book.is_null()) {
            Some(book) => Self::of_entries(book, "").context("the card's `character_book` is damaged")?,
            None => Self { name: String::new(), card: None, fields: Object::new(), entries: Vec::new() },
        };
        Ok(Self { name: card.name.clone(), card: Some(card), ..book })
    }

    fn of_entries(book: Value, name: &str) -> Result<Self> {
        let Value::Object(mut fields) = book else { bail!("the lorebook is not an object; export it again") };
        let listed: Vec<(Option<String>, Value)> = match fields.remove("entries") {
            Some(Value::Object(entries)) => entries.into_iter().map(|(slot, entry)| (Some(slot), entry)).collect(),
            Some(Value::Array(entries)) => entries.into_iter().map(|entry| (None, entry)).collect(),
            _ => bail!("`entries` is not a list of entries; export it again"),
        };
        ensure!(
            listed.len() <= MOST_ENTRIES,
            "it is over the limit of {MOST_ENTRIES} entries; split it into smaller books"
        );
        let read = |(at, (slot, entry)): (u64, (Option<String>, Value))| {
            let shown = slot.as_deref().map_or(at.to_string(), wording::name);
            let mut entry =
                Entry::read(entry, at).map_err(|why| anyhow!("entry {shown} is damaged: {why}; mend or delete it"))?;
            let uid = entry.uid().unwrap_or(at);
            if slot.is_none() {
                entry.set("uid", uid);
            }
            Ok((slot.unwrap_or(uid.to_string()), entry))
        };
        let mut entries: Vec<(String, Entry)> = (0..).zip(listed).map(read).collect::<Result<_>>()?;
        entries.sort_by(|(a, _), (b, _)| natural_order(a, b));
        let names = [fields.get("name").and_then(Value::as_str).unwrap_or_default(), name, "Lorebook"];
        let name = names.map(wording::name).into_iter().find(|name| !name.is_empty()).unwrap_or_default();
        Ok(Self { name, card: None, fields, entries })
    }
}
