//! Makes an invention canon: a new note, or a new section where the vault keeps such things in one file.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, bail, ensure};

use super::house_style::{by_frequency, commonest, safe_stem, shared_key, shared_tag, stem_like};
use super::parsed::{Parsed, Subject};
use super::value::{self, Operation};
use super::{Action, Change, Planner, Step};
use crate::campaign::{Entity, EntityId, Field, Kind, Origin, Status, field_of, kind_of_folders};
use crate::text::{bare_name, fold};
use crate::vault::edit::{literal, opening_a_line};
use crate::vault::visibility::holds_secret;
use crate::vault::{Block, Form, NotePath};

/// How many notes of the kind are read for their style.
const SAMPLE: usize = 9;
const LONGEST_NAME: usize = 120;

/// A new entity among others of its kind in one note.
#[derive(Debug, Clone)]
pub(super) struct Section {
    name: String,
    description: String,
}

/// The vault's names and paths, folded once, since an import asks after thousands.
#[derive(Default)]
pub(super) struct Taken {
    names: HashMap<String, Vec<EntityId>>,
    paths: HashSet<String>,
}

fn is_same_name(a: &str, b: &str) -> bool {
    bare_name(a) == bare_name(b)
}

pub(super) fn plain_name(name: &str) -> Result<String> {
    let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
    let is_plain = literal(&name) == name && !name.contains(['[', ']', '|', '#', '<', '>', '{', '}']);
    ensure!(
        is_plain && name.contains(char::is_alphanumeric) && name.len() <= LONGEST_NAME,
        "that cannot be a name; use a few words with no markup"
    );
    Ok(name)
}

fn put(subject: Subject, field: Field, value: String) -> value::Edit {
    let operation = Operation::Replace { was: Vec::new(), values: vec![value] };
    value::Edit { subject, key: field.into(), is_list: false, operation }
}

/// All that a new note is to say.
#[derive(Debug, Default)]
pub struct Account {
    pub description: String,
    pub facts: Vec<Sourced>,
    pub values: Vec<(Field, String)>,
    /// Where a person is, or the place that holds a place.
    pub at: Option<EntityId>,
}

/// A narrator's words, and the turn that they are from.
#[derive(Debug)]
pub struct Sourced {
    pub text: String,
    pub source: NotePath,
    pub turn: usize,
    pub has_anchor: bool,
}

impl Sourced {
    fn line(&self) -> String {
        let (words, turn) = (opening_a_line(&literal(&self.text).replacen(": ", " – ", 1)), self.turn);
        let is_linkable =
            crate::vault::is_note(self.source.as_str()) && !self.source.stem().contains(['#', '|', '[', ']', '^']);
        match (is_linkable, self.has_anchor) {
            (true, true) => format!("{words} ([[{}#^turn-{turn}|turn {turn}]])", self.source.stem()),
            (true, false) => format!("{words} ([[{}|turn {turn}]])", self.source.stem()),
            (false, _) => format!("{words} (turn {turn})"),
        }
    }
}

impl Planner<'_> {
    pub fn accept(&self, name: &str, kind: Kind, account: &Account) -> Result<Change> {
        let campaign = self.campaign;
        let home = match kind {
            Kind::Lore => kind.to_string(),
            Kind::Pc | Kind::Npc | Kind::Location | Kind::Faction | Kind::Item | Kind::Thread => format!("{kind}s"),
            _ => bail!("a new name can be an npc, pc, location, faction, item, lore or thread, but not a {kind}"),
        };
        let name = plain_name(name)?;
        if let Some(known) = self.namesake(&name, |kind| (Kind::Pc..=Kind::Thread).contains(&kind)) {
            bail!("`{name}` is already canon, in {}; `canon set` changes it", campaign[known].path);
        }
        let (opening, facts) = (self.as_prose(&account.description), account.facts.iter().map(Sourced::line));
        let peers = campaign.of_kind(kind).map(|id| &campaign[id]).filter(|peer| !peer.is_hidden());
        // A name that one table made up is no part of the world that several share.
        let home_folder = campaign.settings.campaign.as_ref().map(|folder| fold(&format!("{}/", folder.name)));
        let peers = peers.filter(|peer| home_folder.as_ref().is_none_or(|it| fold(peer.path.as_str()).starts_with(it)));
        let (sections, notes): (Vec<&Entity>, Vec<&Entity>) =
            peers.partition(|peer| peer.kind_origin == Some(Origin::Heading));
        let shared_file = commonest(sections.iter().map(|peer| &peer.path)).filter(|_| sections.len() > notes.len());
        let (first, subject) = match shared_file {
            Some(path) => {
                let description = [opening].into_iter().chain(facts).collect::<Vec<_>>().join(" ").trim().to_owned();
                let action = Action::Section(Section { name: name.clone(), description });
                (Step { path: path.clone(), action }, Subject::Section(name.clone()))
            }
            None => {
                let description =
                    format!("{opening}\n\n{}", facts.map(|line| format!("- {line}\n")).collect::<String>());
                (self.new_note(&name, kind, description.trim(), &notes, &home)?, Subject::Whole)
            }
        };
        let field = if kind == Kind::Location { Field::Parent } else { Field::Location };
        let placed = account.at.map(|place| (field, self.first_reference(place)));
        let set =
            |(field, value)| Step { path: first.path.clone(), action: Action::Set(put(subject.clone(), field, value)) };
        let keys: Vec<Step> = account.values.iter().cloned().chain(placed).map(set).collect();
        self.plan(format!("Accept {name} as a new {kind}"), None, [first].into_iter().chain(keys).collect())
    }

    /// Whoever has this name or alias already.
    pub fn namesake(&self, name: &str, is_wanted: impl Fn(Kind) -> bool) -> Option<EntityId> {
        self.taken().names.get(&bare_name(name))?.iter().copied().find(|id| is_wanted(self.campaign[*id].kind))
    }

    fn taken(&self) -> &Taken {
        self.taken.get_or_init(|| {
            let mut taken = Taken::default();
            for id in self.campaign.ids() {
                let entity = &self.campaign[id];
                for name in entity.aliases.iter().chain([&entity.name]) {
                    taken.names.entry(bare_name(name)).or_default().push(id);
                }
            }
            taken.paths.extend(self.campaign.notes().map(|note| fold(note.path.as_str())));
            taken
        })
    }

    /// One paragraph that sets no field, as "Status: dead" would.
    pub(super) fn as_prose(&self, description: &str) -> String {
        let text = self.line(description);
        let is_field =
            |label: &str| field_of(label, &self.campaign.settings).is_some_and(|field| field != Field::Secret);
        let sets_field = text.split_once(": ").is_some_and(|(label, _)| is_field(label));
        opening_a_line(&if sets_field { text.replace(": ", " – ") } else { text })
    }

    /// The first of the likely paths and openings under which the note reads as what it is.
    pub(super) fn new_note(
        &self,
        name: &str,
        kind: Kind,
        description: &str,
        peers: &[&Entity],
        home: &str,
    ) -> Result<Step> {
        let campaign = self.campaign;
        let everyone: Vec<&Entity> =
            campaign.ids().map(|id| &campaign[id]).filter(|other| other.kind < Kind::Lore).collect();
        let styled = stem_like(name, kind, if peers.is_empty() { &everyone } else { peers });
        // Filed under `Ashby/`, anyone would be taken to be in Ashby.
        let places: Vec<&str> = campaign.of_kind(Kind::Location).map(|id| campaign[id].name.as_str()).collect();
        let is_neutral =
            |folder: &&str| Kind::named(folder).is_some() || !places.iter().any(|place| is_same_name(place, folder));
        let at_root = peers.iter().filter(|peer| peer.path.folder().is_empty()).count() * 2 > peers.len();
        let used = by_frequency(peers.iter().map(|peer| peer.path.folder())).into_iter().take(SAMPLE);
        let neutral = used.map(|folder| folder.split('/').take_while(is_neutral).collect::<Vec<_>>().join("/"));
        let mut folders: Vec<String> = neutral.filter(|folder| at_root || !folder.is_empty()).collect();
        // A folder that is named for the kind is its home, however many such notes lie elsewhere.
        let is_named = |folder: &str| folder.split('/').any(|step| Kind::named(step) == Some(kind));
        folders.sort_by_key(|folder| {
            (!is_named(folder), kind_of_folders(&NotePath::new(format!("{folder}/"))) != Some(kind))
        });
        let parents: Vec<String> =
            folders.iter().filter_map(|folder| Some(folder.rsplit_once('/')?.0.to_owned())).collect();
        folders.extend(parents.into_iter().chain([self.at_top(home)]));
        for (folder, stem) in
            folders.iter().flat_map(|folder| [styled.clone(), safe_stem(name)].map(|stem| (folder, stem)))
        {
            let path = NotePath::new(format!("{folder}/{stem}.md").trim_start_matches('/'));
            // Windows and macOS do not tell names apart by case.
            let is_taken = self.taken().paths.contains(&fold(path.as_str()));
            ensure!(!is_taken, "{path} already exists; choose another name, or add this one to its aliases");
            let near: Vec<_> =
                peers.iter().copied().filter(|peer| peer.path.folder().starts_with(folder.as_str())).collect();
            let near = near.iter().copied().step_by(near.len() / SAMPLE + 1);
            let text = self.draft(&path, name, kind, description, &near.collect::<Vec<_>>());
            if let Some(text) = text.filter(|_| campaign.settings.admits(&path)) {
                return Ok(Step { path, action: Action::Create(text) });
            }
        }
        bail!("a note on `{name}` would not be read as the {kind} of that name; reword it, or write the note by hand")
    }

    fn draft(&self, path: &NotePath, name: &str, kind: Kind, description: &str, peers: &[&Entity]) -> Option<String> {
        let settings = &self.campaign.settings;
        let texts: Vec<_> =
            peers.iter().filter_map(|peer| Some((&peer.path, self.text_of(&peer.path).ok()?))).collect();
        let models: Vec<Parsed> = texts.iter().map(|(path, text)| Parsed::new(path, text, settings)).collect();
        let is_usual = |count: usize| count * 2 >= models.len();
        let mut keys = Vec::new();
        for field in [Field::Type, Field::Tags, Field::Status] {
            let found: Vec<_> = models.iter().filter_map(|model| shared_key(model, field, kind)).collect();
            // Where types differ, they are subtypes, such as `town` and `shop`.
            let types: HashSet<_> = peers.iter().filter_map(|peer| peer.text(field)).map(|text| fold(&text)).collect();
            if field == Field::Type && kind == Kind::Location && types.len() > 1 {
                continue;
            }
            keys.extend(commonest(found.iter().cloned()).filter(|_| is_usual(found.len())).into_iter().flatten());
        }
        if models.is_empty() {
            keys.push(format!("type: {kind}"));
        }
        let has_title = |model: &&Parsed| model.blocks.first().is_some_and(|block| block.form == Form::Heading(1));
        // Untitled, "Odo 2" might be taken for a sync tool's copy of "Odo".
        let needs_title = !path.stem().ends_with(name) || !name.ends_with(char::is_alphabetic);
        let is_titled = needs_title || is_usual(models.iter().filter(has_title).count());
        let tag = commonest(peers.iter().map(|peer| shared_tag(peer))).flatten();
        let body = [is_titled.then(|| format!("# {name}")), tag, Some(description.to_owned())];
        let body: Vec<String> = body.into_iter().flatten().filter(|part| !part.is_empty()).collect();
        let front = if keys.is_empty() { String::new() } else { format!("---\n{}\n---\n", keys.join("\n")) };
        let ending = commonest(models.iter().map(|model| model.lines.ending())).unwrap_or("\n");
        let mut text = format!("{front}{}\n", body.join("\n\n")).replace('\n', ending);
        let is_keyed = |peer: &&&Entity| peer.fact(Field::Name).is_some_and(|fact| fact.origin == Origin::Key);
        let has_name_key = !peers.is_empty() && is_usual(peers.iter().filter(is_keyed).count());
        for (field, value) in [(Field::Name, name.to_owned()), (Field::Type, kind.to_string())] {
            let note = Parsed::new(path, &text, settings);
            let entity = note.note.entities.first()?;
            let is_needed =
                if field == Field::Name { has_name_key || entity.name != name } else { entity.kind != kind };
            if is_needed {
                text = put(Subject::Whole, field, value).run(&note).ok()?;
            }
        }
        let note = Parsed::new(path, &text, settings);
        let entity = note.note.entities.first()?;
        // A `Dead` or `Friendly` folder would say more than was accepted.
        let is_unmarked = entity.facts.iter().all(|fact| !matches!(fact.origin, Origin::Folder | Origin::FileName));
        (entity.kind == kind && is_same_name(&entity.name, name) && !entity.is_hidden() && is_unmarked)
            .then(|| text.clone())
    }
}

impl Section {
    /// Goes after the last of the note's entries that is open and current, in the same form.
    pub fn run(&self, note: &Parsed) -> Result<String> {
        let (name, description) = (&self.name, &self.description);
        let unread =
            || format!("`{name}` would not be read as one of its entries; capitalise it and give it a description");
        let is_current =
            |entity: &&Entity| !entity.is_hidden() && matches!(entity.status(), Status::Active | Status::Urgent);
        let entries = || note.note.entities.iter().skip(1).map(AsRef::as_ref);
        let last = entries().rfind(is_current).or(entries().next_back()).with_context(unread)?;
        let model = note.blocks.iter().find(|block| block.line == last.line).with_context(unread)?;
        let lines = match model.form {
            Form::Heading(level) => {
                let opening = [String::new(), format!("{} {name}", "#".repeat(level.into()))];
                opening.into_iter().chain(Some(description.clone()).filter(|text| !text.is_empty())).collect()
            }
            _ => {
                let marker = note.lines.get(model.line).and_then(|line| line.bullet()).unwrap_or_default();
                vec![format!("{marker}**{name}:** {description}").trim_end().to_owned()]
            }
        };
        let ends = |block: &&Block| match (model.form, block.form) {
            (Form::Heading(own), Form::Heading(next)) => next <= own,
            (Form::Heading(_), _) | (_, Form::Hidden) => false,
            _ => block.depth <= model.depth,
        };
        let limit = note.blocks.iter().filter(|block| block.line > model.line).find(ends);
        let own = note.lines.within(model.line..limit.map_or(note.lines.end(), |block| block.line));
        let at = own.iter().rfind(|line| !line.is_blank()).with_context(unread)?.number + 1;
        let text = note.lines.insert(at, &lines).with_context(unread)?;
        let after = note.with(&text);
        let added = after.entity(&Subject::Section(name.clone())).ok().with_context(unread)?;
        let is_open =
            !added.is_hidden() && (holds_secret(description) || after.secrets().len() == note.secrets().len());
        ensure!(
            note.is_kept_in(&after) && after.note.entities.len() == note.note.entities.len() + 1 && is_open,
            unread()
        );
        Ok(text)
    }
}
