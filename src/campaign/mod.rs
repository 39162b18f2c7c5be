//! The campaign that the notes describe: entities, names, places, secrets and story.

mod annexes;
mod audience;
mod backstage;
mod classify;
mod collection;
mod embeds;
mod entity;
mod extract;
mod header;
pub mod health;
mod implied;
mod library;
mod memory;
mod names;
mod neighbours;
mod nicknames;
mod note;
mod outline;
mod overlay;
mod places;
mod plugins;
mod progress;
mod resolve;
mod rulebooks;
mod said;
mod saved;
mod scenario;
mod schema;
mod search;
mod sessions;
mod settings;
mod shelf;
mod shelves;
mod standing;
mod story;
mod tables;
mod title;
mod traits;
mod triggers;
pub mod withheld;
mod wording;

use std::collections::HashSet;
use std::ops::Index;
use std::sync::{Arc, Mutex, OnceLock};

use serde::{Deserialize, Serialize};

pub use backstage::UNNAMED;
pub use classify::{kind_of_folders, split_prefix};
pub use entity::{Entity, Fact, Passage, Secrecy, Secret};
pub use library::Library;
pub use names::{Certainty, NameMatch};
pub use note::Note;
pub use outline::field_of;
pub use overlay::{Amendment, Guest};
pub use places::Whereabouts;
pub use progress::Tick;
pub use scenario::Stage;
pub use schema::{Audience, Field, Kind, Origin, Status};
pub use search::Query;
pub use sessions::LastScene;
pub use settings::Era;
pub use shelves::campaign_folders;
pub use standing::Standing;
pub use story::Moment;
use tables::Tables;
pub use title::capitalised;
pub use traits::{Aspect, Gender, Known, Look, Profile, Relation, Relative, Trait};

use crate::text::{FastMap, FastSet, fold_phrase};
use crate::vault::Settings;
use crate::vault::cache::Digest;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct EntityId(usize);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PassageId {
    pub entity: EntityId,
    index: usize,
}

pub struct Campaign {
    pub settings: Arc<Settings>,
    notes: Vec<Arc<Note>>,
    entities: Vec<Arc<Entity>>,
    pub audience: Audience,
    names: names::Names,
    store: Arc<search::Store>,
    tables: Tables,
    pcs: Vec<EntityId>,
    /// Scenarios that have not begun, and the notes that wait for them.
    ahead: HashSet<EntityId>,
    /// Each person with each further note on them, in order.
    annexes: Vec<(EntityId, EntityId)>,
    // The rest is worked out on first use, since most commands need little of it.
    whereabouts: OnceLock<Vec<Option<places::Whereabouts>>>,
    profiles: Vec<OnceLock<Box<Profile>>>,
    place_kinds: Vec<OnceLock<places::PlaceKinds>>,
    /// In order.
    name_words: OnceLock<Vec<Digest>>,
    revealed: OnceLock<wording::Wording>,
    /// Whether the notes say each phrase that has been sought, since several rules ask about one name.
    sought: Mutex<FastMap<Digest, bool>>,
    spellings: OnceLock<names::Spellings>,
    index: OnceLock<Option<search::Index>>,

    is_english: OnceLock<bool>,
    secrets: OnceLock<Vec<(PassageId, String)>>,
    events: OnceLock<Vec<PassageId>>,
    stock: OnceLock<FastSet<Digest>>,
    sessions: OnceLock<Vec<EntityId>>,
    last_scene: OnceLock<Option<LastScene>>,
    overview: OnceLock<Option<EntityId>>,
    today: OnceLock<Option<u32>>,
    summons: OnceLock<Vec<triggers::Summons>>,
}

impl Index<EntityId> for Campaign {
    type Output = Entity;

    fn index(&self, id: EntityId) -> &Entity {
        &self.entities[id.0]
    }
}

impl Index<PassageId> for Campaign {
    type Output = Passage;

    fn index(&self, id: PassageId) -> &Passage {
        &self[id.entity].passages[id.index]
    }
}

impl Campaign {
    pub fn new(notes: Vec<Arc<Note>>, settings: Arc<Settings>, audience: Audience) -> Self {
        Self::with_index(notes, settings, audience, Arc::default(), Tables::default())
    }

    fn with_index(
        notes: Vec<Arc<Note>>,
        settings: Arc<Settings>,
        audience: Audience,
        store: Arc<search::Store>,
        tables: Tables,
    ) -> Self {
        let mut entities: Vec<Arc<Entity>> = notes.iter().flat_map(|note| &note.entities).cloned().collect();
        neighbours::infer_kinds(&mut entities);
        let mut campaign = Self {
            annexes: annexes::gather(&mut entities),
            settings,
            notes,
            profiles: entities.iter().map(|_| OnceLock::new()).collect(),
            place_kinds: entities.iter().map(|_| OnceLock::new()).collect(),
            entities,
            audience,
            names: names::Names::default(),
            store,
            tables,
            pcs: Vec::new(),
            ahead: HashSet::new(),
            whereabouts: OnceLock::new(),
            name_words: OnceLock::new(),
            index: OnceLock::new(),
            revealed: OnceLock::new(),
            sought: Mutex::default(),
            spellings: OnceLock::new(),
            is_english: OnceLock::new(),
            secrets: OnceLock::new(),
            events: OnceLock::new(),
            stock: OnceLock::new(),
            sessions: OnceLock::new(),
            last_scene: OnceLock::new(),
            overview: OnceLock::new(),
            today: OnceLock::new(),
            summons: OnceLock::new(),
        };
        campaign.ahead = campaign.find_ahead();
        let is_pc = |id: &EntityId| campaign[*id].kind == Kind::Pc && !campaign[*id].is_hidden();
        campaign.pcs = campaign.every_id().filter(is_pc).collect();
        campaign.names = names::Names::new(campaign.ids().map(|id| (id, &campaign[id])));
        campaign.draw_curtain();
        campaign
    }

    fn every_id(&self) -> impl Iterator<Item = EntityId> + use<> {
        (0..self.entities.len()).map(EntityId)
    }

    /// The entities that the audience may know of, in the order of their paths.
    pub fn ids(&self) -> impl Iterator<Item = EntityId> + '_ {
        self.every_id().filter(|id| self.shows(*id))
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = EntityId> + '_ {
        self.every_id().filter(move |id| self[*id].kind == kind && self.shows(*id))
    }

    pub fn notes(&self) -> impl Iterator<Item = &Note> {
        self.notes.iter().map(Arc::as_ref)
    }

    fn every_passage(&self, entity: EntityId) -> impl DoubleEndedIterator<Item = PassageId> + use<> {
        (0..self[entity].header.passages).map(move |index| PassageId { entity, index })
    }

    /// The note that describes the campaign as a whole: the one nearest the vault's root.
    pub fn overview(&self) -> Option<EntityId> {
        *self.overview.get_or_init(|| self.find_overview())
    }

    fn find_overview(&self) -> Option<EntityId> {
        let depth = |id: &EntityId| self[*id].path.folders().count();
        let top = self.of_kind(Kind::Campaign).min_by_key(depth)?;
        // Several at one depth are several campaigns, and none speaks for the vault.
        let rivals = self
            .of_kind(Kind::Campaign)
            .filter(|id| depth(id) == depth(&top) && self[*id].path.folder() != self[top].path.folder());
        (rivals.count() == 0).then_some(top)
    }

    /// A field of the campaign's own note.
    pub fn fact(&self, field: Field) -> Option<String> {
        self[self.overview()?].text(field)
    }

    pub fn setting(&self) -> Option<String> {
        self.settings.setting.clone().or_else(|| self.fact(Field::Setting))
    }

    fn stated_era(&self) -> Option<String> {
        self.settings
            .era
            .as_ref()
            .map(|era| era.name.clone())
            .or_else(|| self.fact(Field::Era))
            .map(|it| fold_phrase(&it))
    }

    /// Where the era is given as a year, a decade or a century of ours: "1925", "the 1880s", "14th century".
    pub fn year(&self) -> Option<u32> {
        let stated = self.stated_era()?;
        let word = stated.split(' ').find(|word| word.starts_with(|c: char| c.is_ascii_digit()))?;
        let number: u32 = word.trim_end_matches(char::is_alphabetic).parse().ok()?;
        // "1492 DR" is of another calendar.
        let is_ours = word.ends_with('s') || stated == word || stated.ends_with(" ad") || stated.ends_with(" ce");
        if stated.contains("century") {
            number.checked_mul(100)?.checked_sub(50)
        } else {
            (is_ours && number >= 1000).then_some(number)
        }
    }

    pub fn era(&self) -> Option<Era> {
        let by_year = || {
            Some(match self.year()? {
                ..1800 => Era::Medieval,
                1800..1950 => Era::Industrial,
                1950..2050 => Era::Modern,
                2050.. => Era::Future,
            })
        };
        Era::named(&self.stated_era()?).or_else(by_year)
    }
}

#[cfg(test)]
impl Campaign {
    /// A campaign from `(path, text)` pairs.
    pub fn of(notes: &[(&str, &str)]) -> Self {
        let settings = Settings::default();
        let read =
            |(path, text): &(&str, &str)| Arc::new(Note::read(crate::vault::NotePath::new(*path), text, &settings));
        Self::new(notes.iter().map(read).collect(), Arc::default(), Audience::Narrator)
    }
}
