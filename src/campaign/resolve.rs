//! Turns a link, slug, name or alias into the entity that it means.

use super::{Campaign, Certainty, EntityId, Fact, Kind, NameMatch};
use crate::text::vocabulary::NOT_THERE_CUES;
use crate::text::{Prose, bare_name, fold_phrase, nearest};
use crate::vault::link::{self, Wanted};
use crate::vault::{NotePath, plain_text};

#[derive(Debug, Clone, thiserror::Error)]
pub enum LookupError {
    #[error("no {what} is called `{name}`; {}", match .nearest {
        Some(near) => format!("did you mean `{near}`?"),
        None => "`canon list` shows the names".to_owned(),
    })]
    Unknown { what: &'static str, name: String, nearest: Option<String> },
    #[error("`{name}` could be {}; give the full name or the path", .candidates.join(" or "))]
    Ambiguous { name: String, candidates: Vec<String> },
}

impl Campaign {
    /// The notes whose path ends as `target` does.
    fn files_at(&self, target: &str) -> Vec<EntityId> {
        let wanted = Wanted::new(target, None);
        let ids = self.names.files(wanted.name()).iter().copied();
        ids.filter(|id| !wanted.has_folder() || wanted.fits(&link::key(self[*id].path.as_str()))).collect()
    }

    /// Follows a link as Obsidian does. Failing a file, a name or alias serves.
    pub fn follow(&self, link: &str, from: &NotePath) -> Option<EntityId> {
        let (target, heading) = link.split_once('#').unwrap_or((link, ""));
        let files = self.files_at(if target.is_empty() { from.as_str() } else { target });
        let note = match files[..] {
            [] => return self.names.get(&plain_text(&format!("[[{target}]]"))).0.first().copied(),
            [only] => only,
            _ => {
                let wanted = Wanted::new(target, Some(from));
                files.into_iter().min_by_key(|id| wanted.rank(&link::key(self[*id].path.as_str())))?
            }
        };
        let parts = if heading.is_empty() { &[] } else { self.names.get(heading).0 };
        Some(parts.iter().copied().find(|id| self[*id].path == self[note].path).unwrap_or(note))
    }

    /// The name, or the path where the name could be another's.
    pub fn reference(&self, id: EntityId) -> String {
        let entity = &self[id];
        if self.find(&entity.name, &[entity.kind]) == Some(id) { entity.name.clone() } else { entity.path.to_string() }
    }

    /// What a wikilink to an entity's note must say: its file's name, or its path where that is another's too.
    pub fn link_target(&self, id: EntityId) -> String {
        let path = &self[id].path;
        let is_alone = self.names.files(path.stem()).iter().all(|other| self[*other].path == *path);
        if is_alone { path.stem() } else { path.without_extension() }.to_owned()
    }

    /// Like [`Campaign::lookup`], with no time spent on saying why there is none.
    pub fn find(&self, name: &str, kinds: &[Kind]) -> Option<EntityId> {
        if let [only] = self.candidates(name.trim(), |id| kinds.contains(&self[*id].kind))[..] {
            Some(only)
        } else {
            None
        }
    }

    /// The one entity of one of `kinds` that a user means. No kinds means any.
    pub fn lookup(&self, reference: &str, kinds: &[Kind]) -> Result<EntityId, LookupError> {
        let name =
            reference.trim().trim_start_matches("[[").trim_end_matches("]]").split('|').next().unwrap_or_default();
        let fits = |id: &EntityId| kinds.is_empty() || kinds.contains(&self[*id].kind);
        match self.candidates(name, fits).as_slice() {
            [only] => Ok(*only),
            [] => {
                let what = match kinds {
                    [Kind::Location] => "place",
                    [Kind::Pc] => "player character",
                    [] => "note",
                    _ => "person",
                };
                let names =
                    self.ids().filter(fits).flat_map(|id| std::iter::once(&self[id].name).chain(&self[id].aliases));
                let by_word = || {
                    self.nearest_spelling(&fold_phrase(name), 2)
                        .filter(|(_, id)| fits(id))
                        .map(|(_, id)| self[id].name.as_str())
                };
                Err(LookupError::Unknown {
                    what,
                    name: name.to_owned(),
                    nearest: nearest(name, names.map(String::as_str)).or_else(by_word).map(str::to_owned),
                })
            }
            many => {
                let candidates = many.iter().take(8).map(|id| format!("{} ({})", self[*id].name, self[*id].path));
                Err(LookupError::Ambiguous { name: name.to_owned(), candidates: candidates.collect() })
            }
        }
    }

    fn candidates(&self, name: &str, fits: impl Fn(&EntityId) -> bool) -> Vec<EntityId> {
        let (whole, part) = self.names.get(name);
        let bare = bare_name(name);
        let is_own = |id: &EntityId| bare_name(&self[*id].name) == bare;
        let is_entity = |id: &EntityId| self[*id].kind <= Kind::Lore;
        let tiers = [
            whole.iter().copied().filter(is_own).filter(is_entity).collect(),
            self.files_at(name),
            whole.to_vec(),
            part.to_vec(),
        ];
        let mut tiers = tiers.into_iter().map(|ids: Vec<EntityId>| ids.into_iter().filter(&fits).collect::<Vec<_>>());
        tiers.find(|ids| !ids.is_empty()).unwrap_or_default()
    }

    /// The entities of one of `kinds` that a note's field refers to, by link, name or sentence.
    pub fn referents(&self, fact: &Fact, from: EntityId, kinds: &[Kind]) -> Vec<EntityId> {
        let path = &self[from].path;
        let fits = |id: &EntityId| kinds.contains(&self[*id].kind) && *id != from;
        // Of namesakes, the one filed closest to the note is meant.
        let closest = |ids: Vec<EntityId>| {
            let shared = |id: &EntityId| {
                self[*id].path.as_str().split('/').zip(path.as_str().split('/')).take_while(|(a, b)| a == b).count()
            };
            ids.into_iter().rev().max_by_key(shared)
        };
        let linked: Vec<EntityId> = fact.links.iter().filter_map(|link| self.follow(link, path)).filter(fits).collect();
        if !linked.is_empty() {
            return linked;
        }
        let in_sentence = |text: &str| {
            let prose = Prose::read(text);
            // "South of Ashby" and "formerly Ashby" are not Ashby.
            let is_meant = |found: &NameMatch| {
                !NOT_THERE_CUES.occurs_exactly(&prose.tokens[found.tokens.start.saturating_sub(4)..found.tokens.start])
            };
            let found = self
                .find_names(&prose)
                .into_iter()
                .filter(|found| found.certainty > Certainty::Faint && found.is_whole)
                .filter(is_meant);
            found.filter_map(|found| closest(found.ids.into_iter().filter(fits).collect())).next()
        };
        let named = |text: &str| {
            let ids = self.candidates(text, fits);
            let is_vague = ids.len() > 1 && self.names.get(text).0.is_empty() && self.files_at(text).is_empty();
            closest(ids).filter(|_| !is_vague).or_else(|| in_sentence(text))
        };
        fact.list().into_iter().filter_map(named).collect()
    }
}
