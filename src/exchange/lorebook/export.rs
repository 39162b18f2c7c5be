//! A vault as World Info.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::entry::Entry;
use super::record::{Cover, Record, Source};
use super::wording::Wording;
use super::{Object, own};
use crate::campaign::{Audience, Campaign, Field, Kind, Note, Standing, field_of};
use crate::exchange::players::{Handout, LeftOut, Purpose};
use crate::text::{Trigger, fold_phrase};
use crate::vault::visibility::holds_secret;
use crate::vault::{self, Frontmatter, NotePath, Settings};

pub struct Export {
    pub json: String,
    pub entries: usize,
    /// How many entries were too long, and were cut short.
    pub shortened: usize,
    /// How many imported entries lost a secret.
    pub censored: usize,
    pub left_out: Vec<LeftOut>,
}

/// A note as the audience may have it.
struct Page {
    note: Arc<Note>,
    text: String,
    record: Option<Record>,
    is_censored: bool,
}

/// An imported entry as its note now has it.
struct Restored<'a> {
    slot: &'a str,
    entry: Entry,
    cover: Option<&'a Cover>,
    is_intact: bool,
}

impl Export {
    /// `campaign` is the game master's. `book` limits it to the entries imported from one file.
    pub fn new(root: &Path, campaign: &Campaign, audience: Audience, book: Option<&str>) -> Result<Self> {
        let (mut pages, left_out) = pages(root, campaign, audience)?;
        if let Some(wanted) = book {
            let books: BTreeSet<String> =
                pages.iter().filter_map(|page| Some(page.record.as_ref()?.book.clone())).collect();
            let wanted_key = fold_phrase(wanted);
            pages.retain(|page| page.record.as_ref().is_some_and(|record| fold_phrase(&record.book) == wanted_key));
            let known = if books.is_empty() { "none".to_owned() } else { Vec::from_iter(books).join(", ") };
            ensure!(!pages.is_empty(), "no book called `{wanted}` has been imported; those that have: {known}");
        }
        let restored: Vec<Restored> =
            pages.iter().filter_map(|page| page.restored(audience, &campaign.settings)).collect();
        let is_own = |page: &&Page| !page.is_entry() && !Standing::is_disowned(&page.text);
        let notes = pages.iter().filter(is_own).map(|page| Arc::clone(&page.note)).collect();
        let rest = Campaign::new(notes, Arc::clone(&campaign.settings), audience);
        let own: Vec<(Entry, bool)> = rest.ids().filter_map(|id| own::entry(&rest, id)).collect();
        let shortened = own.iter().filter(|(_, is_cut)| *is_cut).count();
        let mut fields = cover(&restored, own.is_empty());
        let entries = numbered(restored, own.into_iter().map(|(entry, _)| entry))?;
        ensure!(!entries.is_empty(), "the vault has nothing to make an entry of; give another with --vault");
        let count = entries.len();
        fields.insert("entries".to_owned(), entries.into());
        let censored = pages.iter().filter(|page| page.is_entry() && page.is_censored).count();
        Ok(Self { json: printable_json(&fields)?, entries: count, shortened, censored, left_out })
    }
}

/// For the table these are the players' copy, so that both exports withhold the same.
fn pages(root: &Path, campaign: &Campaign, audience: Audience) -> Result<(Vec<Page>, Vec<LeftOut>)> {
    let page = |path: &NotePath, open: Option<&str>| {
        let whole = vault::read(&root.join(path.as_str())).with_context(|| format!("{path} cannot be read"))?.text;
        let record = Record::find(&whole).with_context(|| format!("{path} cannot be exported"))?;
        let text = open.unwrap_or(&whole).to_owned();
        let is_censored = record.is_some() && body(&text, "").trim() != body(&whole, "").trim();
        let note = Arc::new(Note::with_page(path, &vault::with_line_feeds(&text), &campaign.settings).0);
        Ok(Page { note, text, record, is_censored })
    };
    if audience == Audience::GameMaster {
        let is_read = |note: &&Note| {
            note.standing == Standing::Canon || (note.standing == Standing::NotCanon && note.problems.is_empty())
        };
        let notes: Vec<&Note> = campaign.notes().filter(is_read).collect();
        return Ok((notes.par_iter().map(|note| page(&note.path, None)).collect::<Result<_>>()?, Vec::new()));
    }
    let handout = Handout::plan(root, campaign, Purpose::Lorebook);
    let pages = handout.notes.par_iter().map(|note| page(&note.path, Some(&note.text))).collect::<Result<_>>()?;
    Ok((pages, handout.left_out))
}

/// A note's own words: those below its frontmatter, its title and any line of tags.
fn body(text: &str, name: &str) -> String {
    let is_tags = |line: &str| {
        line.split_whitespace().all(|word| word.strip_prefix('#').is_some_and(|tag| Kind::named(tag).is_some()))
    };
    let lines = text.get(Frontmatter::read(text).end..).unwrap_or_default().lines().filter(|line| !Record::is_on(line));
    let mut lines = lines.skip_while(|line| line.trim().is_empty()).peekable();
    lines.next_if(|line| line.strip_prefix("# ").is_some_and(|title| fold_phrase(title) == fold_phrase(name)));
    lines.skip_while(|line| is_tags(line)).collect::<Vec<_>>().join("\n")
}

impl Page {
    fn is_entry(&self) -> bool {
        matches!(self.record, Some(Record { source: Source::Entry { .. }, .. }))
    }

    fn restored(&self, audience: Audience, settings: &Settings) -> Option<Restored<'_>> {
        let record = self.record.as_ref()?;
        let Source::Entry { slot, entry: original, cover } = &record.source else { return None };
        let entity = self.note.entities.first()?;
        let mut entry = original.clone();
        let content = Wording(record.character.as_deref()).content(original.content(), &body(&self.text, &entity.name));
        if content != original.content() {
            entry.set("content", content);
        }
        let front = Frontmatter::read(&self.text);
        let is_list = |key: &str| matches!(field_of(key, settings), Some(Field::Triggers | Field::Aliases));
        let listed = front.entries.iter().filter(|entry| is_list(&entry.key)).flat_map(|entry| &entry.values);
        let triggers = listed
            .flat_map(|value| if Trigger::is_pattern(value) { vec![&**value] } else { value.split(',').collect() });
        entry.follow(entity, &triggers.map(|it| it.trim().to_owned()).collect::<Vec<_>>());
        let is_disabled = Standing::is_disowned(&self.text);
        if is_disabled != original.is_disabled() {
            entry.set_both("disable", is_disabled, "enabled", !is_disabled);
        }
        if audience == Audience::Narrator && holds_secret(original.title()) {
            entry.set_both("comment", entity.name.clone(), "name", entity.name.clone());
        }
        Some(Restored { slot, is_intact: entry == *original, entry, cover: cover.as_ref() })
    }
}

/// The fields of the book itself, if the entries are of one book.
fn cover(restored: &[Restored], is_alone: bool) -> Object {
    let covers: Vec<&Cover> = restored.iter().filter_map(|entry| entry.cover).collect();
    let [cover] = covers.as_slice() else { return Object::new() };
    let mut fields = cover.fields.clone();
    // SillyTavern keeps a second copy of a card's entries here, which would undo edits and tell secrets.
    if !(is_alone && cover.entries == restored.len() && restored.iter().all(|entry| entry.is_intact)) {
        fields.remove("originalData");
    }
    fields
}

/// An imported entry keeps its number unless another has it. The rest take those that are free.
fn numbered(restored: Vec<Restored>, own: impl Iterator<Item = Entry>) -> Result<Object> {
    let (mut entries, mut uids, mut unplaced) = (Object::new(), HashSet::new(), Vec::new());
    for Restored { slot, entry, .. } in restored {
        if !entries.contains_key(slot) && entry.uid().is_none_or(|uid| uids.insert(uid)) {
            entries.insert(slot.to_owned(), serde_json::to_value(entry)?);
        } else {
            unplaced.push(entry);
        }
    }
    let taken: HashSet<String> = entries.keys().cloned().collect();
    let free = (0_u64..).filter(|uid| !uids.contains(uid) && !taken.contains(&uid.to_string()));
    for (mut entry, uid) in unplaced.into_iter().chain(own).zip(free) {
        entry.set("uid", uid);
        entry.set("displayIndex", uid);
        entries.insert(uid.to_string(), serde_json::to_value(entry)?);
    }
    Ok(entries)
}

/// JSON escapes only the first block of control characters, and a terminal obeys the second too.
fn printable_json(book: &Object) -> Result<String> {
    let json = serde_json::to_string_pretty(book)?;
    let is_raw = |c: char| c.is_control() && c != '\n';
    let escape = |piece: &str| match piece.chars().next_back().filter(|c| is_raw(*c)) {
        Some(c) => format!("{}\\u{:04x}", piece.trim_end_matches(c), u32::from(c)),
        None => piece.to_owned(),
    };
    Ok(json.split_inclusive(is_raw).map(escape).collect())
}
