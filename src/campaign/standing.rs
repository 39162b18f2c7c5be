//! Whether a note counts as canon.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use super::classify::{kind_of_folders, label_of, split_prefix};
use super::{Kind, saved};
use crate::text::fold_phrase;
use crate::text::vocabulary::{NOT_CANON_FILES, NOT_CANON_FOLDERS, NOT_CANON_MARKS};
use crate::vault::visibility::{self, Ground};
use crate::vault::{Entry, Frontmatter, NotePath, Settings, yaml};

/// A note that only the name of a folder above it would make part of a rulebook.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Doubt {
    /// That folder and the next one down, from the vault's root. Its notes are judged together.
    pub folder: String,
    pub kind: Kind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Display, EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    Canon,
    /// Plans for a session, which are not what happened.
    Prep,
    /// Rules and bestiaries.
    Compendium,
    /// Among Obsidian's excluded files.
    Excluded,
    Canvas,
    Template,
    /// READMEs, drawings, prompts and instructions for programs.
    Tooling,
    /// What a model wrote or was sent, saved in the vault with no `canon: false`.
    SavedReply,
    /// Marked `canon: false`.
    NotCanon,
}

impl Standing {
    /// Whether the names in the note are known words, though nobody in the campaign.
    pub fn lends_words(self) -> bool {
        matches!(self, Self::Canon | Self::Prep | Self::Compendium | Self::Excluded | Self::Canvas)
    }

    /// Whether a note's text says `canon: false`.
    pub fn is_disowned(text: &str) -> bool {
        canon_flag(&Frontmatter::read(text).entries) == Some(false)
    }

    pub fn of_note(path: &NotePath, text: &str, front: &Frontmatter, settings: &Settings) -> Self {
        let assigned = settings.kinds.iter().find(|(_, globs)| globs.is_match(path)).map(|(kind, _)| &kind.name);
        let is_unflagged = canon_flag(&front.entries).is_none();
        let is_own = || doubt(path, &front.entries).is_some_and(|it| settings.own_folders.contains(&it.folder));
        // Some keep their secrets out of Obsidian's search, and those must still be guarded.
        let is_hidden = || visibility::of_path(path, true, settings).is_some_and(Ground::hides);
        let guessed = match Self::of(path, &front.entries) {
            _ if is_unflagged && settings.obsidian.is_template(path) => Self::Template,
            Self::Canon if is_unflagged && settings.obsidian.is_excluded(path) && !is_hidden() => Self::Excluded,
            Self::Compendium if !settings.obsidian.is_excluded(path) && is_own() => Self::Canon,
            guessed => guessed,
        };
        match (guessed, assigned) {
            (Self::NotCanon, _) => Self::NotCanon,
            (Self::Prep, _) if settings.is_narrators(path) => Self::Canon,
            (_, Some(name)) => name.parse().unwrap_or(Self::Canon),
            (Self::Canon, None) if is_unflagged && saved::is_models(path, text, front) => Self::SavedReply,
            (guessed, None) => guessed,
        }
    }

    fn of(path: &NotePath, entries: &[Entry]) -> Self {
        let top = path.folders().last().map(fold_phrase);
        if matches!(top.as_deref(), Some("prompts" | "regression")) {
            return Self::Tooling;
        }
        match canon_flag(entries) {
            Some(true) => Self::Canon,
            Some(false) => Self::NotCanon,
            None => Self::unflagged(path, entries),
        }
    }

    /// What a note's folder, name and other keys make of it, whatever its `canon` key says.
    pub fn unflagged(path: &NotePath, entries: &[Entry]) -> Self {
        // Game masters also file their own people and sessions under "Reference".
        let is_own = entries
            .iter()
            .any(|entry| entry.key == "type" && entry.values.iter().any(|value| Kind::named(value).is_some()))
            || matches!(kind_of_folders(path), Some(Kind::Session | Kind::Thread | Kind::Lore));
        let by_folder = path
            .folders()
            .filter_map(folder_mark)
            .filter(|mark| *mark != "reference" || !is_own)
            .map(|mark| if is_doubtful(mark) { "compendium" } else { mark });
        let stem = fold_phrase(path.stem());
        let by_name = NOT_CANON_FILES.group(&stem).into_iter().chain(NOT_CANON_MARKS.within(&stem));
        let by_key = entries.iter().filter_map(key_mark);
        by_folder.chain(by_name).chain(by_key).filter_map(|name| name.parse().ok()).max().unwrap_or(Self::Canon)
    }
}

fn is_doubtful(mark: &str) -> bool {
    matches!(mark, "reference" | "doubtful")
}

/// Where nothing but a folder's name makes a rulebook's page of a note on someone or something.
pub(super) fn doubt(path: &NotePath, entries: &[Entry]) -> Option<Doubt> {
    let steps: Vec<&str> = path.folder().split('/').collect();
    let at = steps.iter().position(|step| folder_mark(step).is_some())?;
    let stem = NotePath::new(format!("{}.md", path.stem()));
    if !steps.iter().filter_map(|step| folder_mark(step)).all(is_doubtful)
        || Standing::of(path, entries) != Standing::Compendium
        || Standing::of(&stem, entries) != Standing::Canon
    {
        return None;
    }
    let below = NotePath::new(format!("{}/{stem}", steps[at + 1..].join("/")));
    let typed = entries.iter().filter(|entry| entry.key == "type").find_map(|it| Kind::named(it.values.first()?));
    let kind = typed.or(kind_of_folders(&below)).or(split_prefix(path.stem()).map(|(kind, _)| kind))?;
    Some(Doubt { folder: steps[..steps.len().min(at + 2)].join("/"), kind })
}

fn canon_flag(entries: &[Entry]) -> Option<bool> {
    yaml::flag(entries.iter().find(|entry| entry.key == "canon")?.values.first()?)
}

fn folder_mark(folder: &str) -> Option<&'static str> {
    let label = label_of(folder);
    NOT_CANON_FOLDERS.group(&label).or(NOT_CANON_MARKS.within(&label).first().copied())
}

fn key_mark(entry: &Entry) -> Option<&'static str> {
    let mut values = entry.values.iter().map(|value| fold_phrase(value));
    match entry.key.as_str() {
        "excalidraw plugin" | "kanban plugin" => Some("tooling"),
        "cssclass" | "cssclasses" | "tags"
            if values.clone().any(|value| {
                ["json5e", "ttrpg cli", "compendium src"].iter().any(|mark| value.starts_with(mark))
                    || entry.key != "tags" && value.starts_with("pf2e ")
            }) =>
        {
            Some("compendium")
        }
        "type" => values.find_map(|value| NOT_CANON_MARKS.within(&value).first().copied()),
        "tags" => values.find_map(|value| NOT_CANON_MARKS.group(&value)),
        _ => None,
    }
}
