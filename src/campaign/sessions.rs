//! The notes that tell what was played, in order, and who appears in them.

use std::collections::BTreeMap;

use super::classify::{kind_of_folders, label_of};
use super::entity::{Tense, link_key};
use super::wording::Phrase;
use super::{Campaign, Certainty, EntityId, Field, Kind, NameMatch, PassageId};
use crate::text::vocabulary::{FUNCTION_WORDS, PLANNED_MARKS, TITLES};
use crate::text::{Prose, fold, fold_phrase, natural_order, number_at, words};
use crate::vault::NotePath;
use crate::vault::cache::Digest;
use crate::vault::visibility::{Cue, Visibility};

/// Where the latest session notes leave the party.
#[derive(Debug, Clone)]
pub struct LastScene {
    pub place: Option<EntityId>,
    /// The note and line that give the place, or else the latest session's first.
    pub session: EntityId,
    pub line: usize,
    /// Whether the note says outright that the party is there, and not only that something happened there.
    pub is_stated: bool,
    /// Those who are named at the end, and are not known to be elsewhere.
    pub people: Vec<EntityId>,
    /// The player characters who are named in those sessions.
    pub party: Vec<EntityId>,
}

impl Campaign {
    /// The sessions that have been played, oldest first.
    pub fn sessions(&self) -> &[EntityId] {
        self.sessions.get_or_init(|| {
            let is_planned = |id: &EntityId| {
                self[*id].ground.is_some_and(|ground| ground.cue == Cue::Narrator || ground.hides())
                    || self[*id].text(Field::Status).is_some_and(|status| PLANNED_MARKS.is_in(&status))
                    || label_of(self[*id].path.stem())
                        .split(' ')
                        .all(|it| Kind::named(it).is_some() || PLANNED_MARKS.has(it))
                        && PLANNED_MARKS.is_in(self[*id].path.stem())
            };
            let mut series: BTreeMap<&str, Vec<EntityId>> = BTreeMap::new();
            for id in self.of_kind(Kind::Session).filter(|id| self[*id].header.passages > 0 && !is_planned(id)) {
                series.entry(series_of(&self[id].path)).or_default().push(id);
            }
            // A character's diary is no record of play, and two tables' records are not one.
            let is_diary = |folder: &str| {
                let above =
                    NotePath::new(folder.rsplit_once('/').map_or(String::new(), |(above, _)| format!("{above}/")));
                kind_of_folders(&above).is_some_and(Kind::is_person)
            };
            let main = series.into_iter().max_by_key(|(folder, ids)| (!is_diary(folder), ids.len()));
            let sessions = main.map(|(_, ids)| ids).unwrap_or_default();
            let mut ordered: Vec<(String, EntityId)> =
                sessions.into_iter().map(|id| (in_digits(&self[id].path), id)).collect();
            let is_numbered =
                |path: &str| path.rsplit('/').next().is_some_and(|name| name.contains(|c: char| c.is_ascii_digit()));
            ordered.sort_by(|(a, _), (b, _)| is_numbered(a).cmp(&is_numbered(b)).then_with(|| natural_order(a, b)));
            ordered.into_iter().map(|(_, id)| id).collect()
        })
    }

    /// Whether a passage of a session or timeline tells what was, and not what may be.
    pub fn has_happened(&self, id: PassageId) -> bool {
        self[id].label.as_ref().is_none_or(|label| PLANNED_MARKS.within(&fold_phrase(label)).is_empty())
            && self[id].tense != Tense::Planned
            && self[id].topic != Some(Field::Hooks)
            && self.visibility_of(id) != Visibility::Withheld
    }

    /// What a session's note says was played.
    pub fn played(&self, session: EntityId) -> impl DoubleEndedIterator<Item = PassageId> + '_ {
        self.passages(session).filter(|id| self.has_happened(*id))
    }

    /// What a note says is so: all of it, but for its hooks and a session's plans.
    pub fn told_in(&self, note: EntityId) -> impl Iterator<Item = PassageId> + '_ {
        let is_session = self[note].kind == Kind::Session;
        self.passages(note)
            .filter(move |id| if is_session { self.has_happened(*id) } else { self[*id].topic != Some(Field::Hooks) })
    }

    /// "Session 12", where its title may say much more or be a bare number.
    pub fn session_name(&self, session: EntityId) -> String {
        let name = self[session].name.split(" - ").next().unwrap_or_default();
        if name.parse::<u32>().is_ok() { format!("Session {name}") } else { name.to_owned() }
    }

    /// The passages of play that have a word of an entity's name or a link to it, oldest first. Some may mean another.
    pub fn passages_naming(&self, id: EntityId) -> impl DoubleEndedIterator<Item = PassageId> + '_ {
        let entity = &self[id];
        let names = entity.aliases.iter().take(8).chain([&entity.name]);
        let parts =
            names.flat_map(|name| words(name).map(|span| name[span].trim_end_matches("'s").trim_end_matches("’s")));
        let is_telling = |word: &&str| {
            !word.starts_with(char::is_lowercase) && !FUNCTION_WORDS.has(&fold(word)) && !TITLES.has(&fold(word))
        };
        let parts: Vec<&str> = parts.filter(is_telling).collect();
        let phrases: Vec<Phrase> = parts.iter().map(|word| Phrase::new(&fold(word))).collect();
        let link = link_key(entity.path.stem());
        let may_name = move |session: &EntityId| {
            let note =
                self.notes.binary_search_by(|note| note.path.cmp(&self[*session].path)).map(|at| &self.notes[at]);
            self[*session].header.links.contains(&link)
                || note.map_or(true, |note| phrases.iter().any(|it| note.wording.has(it)))
        };
        let names = move |it: &PassageId| {
            let passage = &self[*it];
            passage.label.iter().chain([&passage.text]).any(|text| parts.iter().any(|word| text.contains(word)))
                || passage.links.iter().any(|it| link_key(it) == link)
        };
        self.sessions().iter().copied().filter(may_name).flat_map(|session| self.played(session)).filter(names)
    }

    /// The passages of play that name an entity, oldest first.
    pub fn appearances(&self, id: EntityId) -> impl DoubleEndedIterator<Item = PassageId> + '_ {
        self.passages_naming(id).filter(move |passage| self.named_in(*passage).contains(&id))
    }

    /// A session's own summary, or failing one, all of it.
    pub fn gist_of(&self, session: EntityId) -> Vec<PassageId> {
        let is_told = |id: &PassageId| {
            let passage = &self[*id];
            passage.text.split(' ').count() > 2
                && !passage.is_key
                && passage.tense != Tense::Recalled
                && !self.is_stock(*id)
        };
        let all: Vec<PassageId> = self.played(session).filter(is_told).collect();
        let summary: Vec<PassageId> = all.iter().copied().filter(|id| self[*id].tense == Tense::Summed).collect();
        if summary.is_empty() { all } else { summary }
    }

    /// Whether a passage is a template's own words, left as they were.
    pub fn is_stock(&self, id: PassageId) -> bool {
        let stock = self.stock.get_or_init(|| self.notes().flat_map(|note| note.stock.iter().copied()).collect());
        !stock.is_empty() && stock.contains(&Digest::of(&self[id].text))
    }

    /// The people, places and things that a passage names or links to, each once.
    pub fn named_in(&self, id: PassageId) -> Vec<EntityId> {
        let (passage, path) = (&self[id], &self[id.entity].path);
        let text = passage.labelled();
        let found = self.find_names(&Prose::read(&text));
        let is_sure = |it: &&NameMatch| it.certainty == Certainty::Sure || it.is_whole && it.tokens.len() > 2;
        let named =
            found.iter().filter(is_sure).filter_map(|it| if let [only] = it.ids[..] { Some(only) } else { None });
        let linked = passage.links.iter().filter_map(|link| self.follow(link, path));
        let mut ids: Vec<EntityId> = named.chain(linked).map(|id| self.subject_of(id)).collect();
        ids.retain(|it| self.shows(*it) && self[*it].kind <= Kind::Thread);
        ids.sort();
        ids.dedup();
        ids
    }

    /// It is worked out once.
    pub fn last_scene_or(&self, find: impl FnOnce() -> Option<LastScene>) -> Option<&LastScene> {
        self.last_scene.get_or_init(find).as_ref()
    }
}

/// The folder that holds a run of sessions, which may be split into arcs below it.
fn series_of(path: &NotePath) -> &str {
    let folder = path.folder();
    let ends = folder.match_indices('/').map(|(slash, _)| slash).chain([folder.len()]);
    let is_home = |above: &&str| kind_of_folders(&NotePath::new(format!("{above}/"))) == Some(Kind::Session);
    ends.map(|end| &folder[..end]).find(is_home).unwrap_or(folder)
}

/// So that "Session Two" comes before "Session Three".
fn in_digits(path: &NotePath) -> String {
    let text = path.without_extension();
    if path.stem().contains(|c: char| c.is_ascii_digit()) {
        return text.to_owned();
    }
    let tokens = Prose::read(path.stem()).tokens;
    let number = (0..tokens.len()).find_map(|at| number_at(&tokens[at..]));
    number.map_or(text.to_owned(), |(_, number)| format!("{}/{number}", series_of(path)))
}
