//! A book as notes for one vault.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use rayon::prelude::*;

use super::book::{Book, Card};
use super::entry::Entry;
use super::record::{Cover, Record, Source};
use super::wording::{self, Wording};
use crate::campaign::{Campaign, Kind, Note};
use crate::text::{bare_name, fold};
use crate::update::{Fate, Filed, NewNote, Part, Planner};
use crate::vault::visibility::holds_secret;
use crate::vault::{self, NotePath};

const DISABLED: &str = "canon: false";

pub fn is_disabled(note: &NewNote) -> bool {
    note.body.iter().any(|part| matches!(part, Part::Yaml(line) if line == DISABLED))
}

impl Book {
    /// The notes to add, and the entries that the vault has already.
    pub fn notes(&self, root: &Path, campaign: &Campaign, planner: &Planner) -> (Vec<NewNote>, Vec<Filed>) {
        let records = records(root, campaign);
        let known = self.imported(&records);
        let mut notes: Vec<NewNote> = self.card.iter().map(|card| self.character(card)).collect();
        let mut kept = Vec::new();
        let has_cover = |it: &Record| it.book == self.name && matches!(it.source, Source::Entry { cover: Some(_), .. });
        let mut cover = (!records.values().any(has_cover))
            .then(|| Cover { fields: self.fields.clone(), entries: self.entries.len() });
        let mut namer = Namer {
            planner,
            book: &self.name,
            taken: notes.iter().map(|it| bare_name(&it.name)).collect(),
            counts: HashMap::new(),
        };
        for (at, (slot, entry)) in self.entries.iter().enumerate() {
            let title = self.title(entry);
            // What a person wrote on a name is the truth about it. Two books may each have their "Magic".
            let namesake = planner.namesake(&title, |kind| kind <= Kind::Lore).map(|id| &campaign[id].path);
            let written = namesake.filter(|path| !records.contains_key(path));
            if let Some(path) = known.get(&(slot.clone(), title.clone())).copied().or(written) {
                kept.push(Filed { name: title, kind: Kind::Lore, fate: Fate::Kept { path: path.clone() } });
                continue;
            }
            let source = Source::Entry { slot: slot.clone(), entry: entry.clone(), cover: cover.take() };
            let lists = entry.trigger_lists().filter_map(|(field, words)| list(&field.to_string(), words));
            let flags = entry.settings().chain(entry.is_disabled().then(|| DISABLED.to_owned())).map(Part::Yaml);
            let keys = lists.chain(flags);
            let body = keys.chain(self.prose(entry.content())).collect();
            notes.push(namer.named(self.note(title, Kind::Lore, body, source), at + 1));
        }
        (notes, kept)
    }

    /// A line for each setting that will not decide here when an entry is used.
    pub fn caveats(&self) -> Vec<String> {
        const MOST_NAMED: usize = 5;
        let mut entries: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for (_, entry) in self.entries.iter().filter(|(_, entry)| !entry.is_disabled()) {
            entry.unheeded().into_iter().for_each(|what| entries.entry(what).or_default().push(self.title(entry)));
        }
        let line = |(what, mut titles): (String, Vec<String>)| {
            let more = titles.len().saturating_sub(MOST_NAMED);
            titles.truncate(MOST_NAMED);
            titles.extend((more > 0).then(|| format!("and {more} more")));
            format!("{what} is kept for export, but will not decide when these are used: {}", titles.join(", "))
        };
        entries.into_iter().map(line).collect()
    }

    /// The notes of this book that the vault has, by each entry's slot and title.
    fn imported<'a>(&self, records: &HashMap<&'a NotePath, Record>) -> HashMap<(String, String), &'a NotePath> {
        let known = |(path, record): (&&'a NotePath, &Record)| match &record.source {
            Source::Entry { slot, entry, .. } if record.book == self.name => {
                Some(((slot.clone(), self.title(entry)), *path))
            }
            _ => None,
        };
        records.iter().filter_map(known).collect()
    }

    fn wording(&self) -> Wording<'_> {
        Wording(self.card.as_ref().map(|card| card.name.as_str()))
    }

    /// A name is never withheld, so one that says "secretly" will not do.
    fn title(&self, entry: &Entry) -> String {
        let keys = entry.keys().into_iter().flat_map(|key| wording::triggers(&key));
        let mut names = [self.wording().named(entry.title())].into_iter().chain(keys).map(|it| wording::name(&it));
        names.find(|name| !name.is_empty() && !holds_secret(name)).unwrap_or_default()
    }

    fn prose(&self, content: &str) -> Option<Part> {
        Some(self.wording().text(content)).filter(|text| !text.trim().is_empty()).map(Part::Markdown)
    }

    /// Only what describes the character is prose. Greetings, examples and prompts stay in the record.
    fn character(&self, card: &Card) -> NewNote {
        let nickname = Some(wording::name(card.text("nickname"))).filter(|name| !name.is_empty() && *name != card.name);
        let mut body: Vec<Part> = list("aliases", Vec::from_iter(nickname)).into_iter().collect();
        body.extend(self.prose(card.text("description")));
        for (field, title) in [("personality", "Personality"), ("scenario", "Circumstances")] {
            body.extend(self.prose(card.text(field)).into_iter().flat_map(|text| [Part::Heading(title.into()), text]));
        }
        self.note(card.name.clone(), Kind::Npc, body, Source::Card { card: card.fields.clone() })
    }

    fn note(&self, name: String, kind: Kind, mut body: Vec<Part>, source: Source) -> NewNote {
        body.push(Part::Markdown(Record::new(&self.name, self.wording().0, source).line()));
        NewNote { name, kind, values: vec![("source", self.name.clone())], references: Vec::new(), body }
    }
}

fn records<'a>(root: &Path, campaign: &'a Campaign) -> HashMap<&'a NotePath, Record> {
    let read = |note: &'a Note| {
        Some((&note.path, Record::find(&vault::read(&root.join(note.path.as_str())).ok()?.text).ok()??))
    };
    campaign.notes().collect::<Vec<_>>().into_par_iter().filter_map(read).collect()
}

fn list(key: &str, mut words: Vec<String>) -> Option<Part> {
    let mut seen = HashSet::new();
    words.retain(|word| seen.insert(fold(word)));
    let quoted: Vec<String> = words.iter().map(|word| serde_json::json!(word).to_string()).collect();
    (!words.is_empty()).then(|| Part::Yaml(format!("{key}: [{}]", quoted.join(", "))))
}

/// Finds each entry a name and a file of its own, so that none is lost to a clash.
struct Namer<'a> {
    planner: &'a Planner<'a>,
    book: &'a str,
    /// Names and paths, folded.
    taken: HashSet<String>,
    /// For each folded title, the lowest number that may still be free.
    counts: HashMap<String, usize>,
}

impl Namer<'_> {
    fn named(&mut self, mut note: NewNote, number: usize) -> NewNote {
        const MOST_TRIES: usize = 50;
        let title = std::mem::take(&mut note.name);
        let count = self.counts.entry(bare_name(&title)).or_insert(2);
        while self.taken.contains(&bare_name(&format!("{title} {count}"))) {
            *count += 1;
        }
        let repeated = self.taken.contains(&bare_name(&title)).then(|| format!("{title} {count}"));
        let titled =
            [Some(title.clone()), repeated, Some(format!("{title} entry")), Some(format!("{title} entry {number}"))];
        let untitled = (number..number + MOST_TRIES).map(|number| format!("Entry {number}"));
        let names = titled.into_iter().flatten().filter(|_| !title.is_empty());
        for name in names.chain([format!("{} entry {number}", self.book)]).chain(untitled) {
            note.name = name;
            // A second note of one name would make that name ambiguous.
            if self.taken.contains(&bare_name(&note.name)) || self.planner.namesake(&note.name, |_| true).is_some() {
                continue;
            }
            if let Fate::New { path } = self.planner.fate_of(&note)
                && self.taken.insert(fold(path.as_str()))
            {
                self.taken.insert(bare_name(&note.name));
                break;
            }
        }
        note
    }
}
