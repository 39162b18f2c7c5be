//! Decides of each file whether the players may have it.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::Path;

use super::note::Original;
use super::{Kept, LeftOut, Purpose, Reason, Sorted};
use crate::campaign::marking::is_secret_file;
use crate::campaign::{Campaign, Entity, Kind, Standing, holds_secret, is_secret_title};
use crate::exchange::{IMPORTED, card};
use crate::text::fold_phrase;
use crate::vault::edit::{Lines, splice};
use crate::vault::{self, Frontmatter, NotePath, is_only_a_mark, yaml};

/// What Obsidian shows or plays within a note. A PDF may be the whole adventure, so it is not among them.
const MEDIA: &[&str] = &[
    "avif", "bmp", "gif", "jpeg", "jpg", "png", "svg", "webp", "flac", "m4a", "mp3", "ogg", "wav", "3gp", "mkv", "mov",
    "mp4", "ogv", "webm",
];

pub(super) struct Sorter<'a> {
    pub root: &'a Path,
    pub campaign: &'a Campaign,
    pub ahead: HashSet<&'a NotePath>,
    pub purpose: Purpose,
}

/// A note with its `canon: false` turned round, since the reader looks for secrets only in canon.
pub fn as_canon(text: &str) -> Cow<'_, str> {
    let turned = || {
        let key = Frontmatter::read(text).entries.into_iter().find(|entry| entry.key == "canon")?;
        let line = Lines::of(text).get(key.line)?;
        splice(text, line.start..line.end(), "canon: true")
    };
    Standing::is_disowned(text).then(turned).flatten().map_or(Cow::Borrowed(text), Cow::Owned)
}

fn is_in_private_folder(path: &NotePath) -> bool {
    path.folders().any(|folder| is_only_a_mark(folder.trim_start_matches(|c: char| !c.is_alphabetic())))
}

/// Signs too weak to keep a note from the narrator: `Private/`, "Private notes on Ann", `publish: false`.
fn is_private(original: &Original, entity: &Entity) -> bool {
    let is_unpublished =
        |key: &str, flag| matches!((key, flag), ("publish" | "dg publish" | "share" | "public", Some(false)));
    is_in_private_folder(&entity.path)
        || (entity.kind == Kind::Note && is_secret_title(entity.path.stem()))
        || original
            .front
            .entries
            .iter()
            .any(|it| is_unpublished(&it.key, it.values.first().and_then(|it| yaml::flag(it))))
}

impl Sorter<'_> {
    pub fn sort(&self, path: NotePath) -> Sorted {
        let settings = &self.campaign.settings;
        let extension = path.as_str().rsplit_once('.').unwrap_or_default().1.to_ascii_lowercase();
        if !settings.admits(&path) {
            Sorted::out(path, Reason::Excluded)
        } else if holds_secret(path.as_str()) {
            Sorted::out(path, Reason::Secret)
        } else if vault::is_note(path.as_str()) {
            self.sort_note(path)
        } else if !MEDIA.contains(&extension.as_str()) {
            Sorted::out(path, Reason::OtherFile)
        } else if is_secret_file(&path, &[], settings) || is_secret_title(path.stem()) {
            Sorted::out(path, Reason::Secret)
        } else if is_in_private_folder(&path) {
            Sorted::out(path, Reason::Private)
        } else if extension == "png" && card::is_card(&self.root.join(path.as_str())) {
            // A portrait may be a character card, with the whole of its lorebook inside.
            Sorted::out(path, Reason::OtherFile)
        } else {
            Sorted::Media(path)
        }
    }

    fn sort_note(&self, path: NotePath) -> Sorted {
        let Some(file) = vault::read(&self.root.join(path.as_str())).ok().filter(|file| !file.is_damaged) else {
            return Sorted::out(path, Reason::Unreadable);
        };
        if vault::has_merge_marks(&file.text) {
            return Sorted::out(path, Reason::StaleCopy);
        }
        let original = Original::read(&path, &file.text, self.campaign);
        match self.cut(&original) {
            Ok(text) => Sorted::Note(Kept { path, text, secrets: original.untold().collect(), original: file }),
            Err(reason) => {
                let first = original.note.entities.first();
                let names = first.iter().flat_map(|entity| entity.aliases.iter().chain([&entity.name]));
                Sorted::Out(LeftOut { path, reason, names: names.cloned().collect() })
            }
        }
    }

    fn cut(&self, original: &Original) -> Result<String, Reason> {
        let Original { note, front, text, .. } = original;
        let Some(entity) = note.entities.first() else {
            return Err(match note.standing {
                _ if is_secret_file(&note.path, &front.entries, &self.campaign.settings) => Reason::Secret,
                Standing::Prep => Reason::Prep,
                Standing::NotCanon | Standing::Canon => Reason::NotCanon,
                Standing::Compendium | Standing::Template | Standing::Tooling => Reason::Reference,
            });
        };
        if entity.is_secret && !self.campaign.is_disclosed(entity) {
            return Err(Reason::Secret);
        } else if self.ahead.contains(&note.path) {
            return Err(Reason::NotBegun);
        } else if Standing::is_disowned(text) && !self.wants_disowned(original) {
            return Err(Reason::NotCanon);
        } else if self.purpose == Purpose::Players
            && is_private(original, entity)
            && !self.campaign.is_disclosed(entity)
        {
            return Err(Reason::Private);
        } else if front.faults.iter().any(|(_, fault)| fault.contains("over the limit")) {
            return Err(Reason::Unreadable);
        }
        // With nothing else in it, the title of such a note is the gist of its secrets.
        let is_all_secret = entity.kind == Kind::Note
            && note.entities.len() == 1
            && entity.open_texts().next().is_none()
            && (1..=original.untold().count()).contains(&entity.secrets().len());
        if is_all_secret { Err(Reason::Secret) } else { Ok(original.without_secrets()) }
    }

    fn wants_disowned(&self, original: &Original) -> bool {
        let is_play = |value: &String| matches!(fold_phrase(value).as_str(), "transcript" | "session");
        match self.purpose {
            Purpose::Players => {
                let entries = &original.front.entries;
                entries.iter().any(|it| it.key == "type" && it.values.iter().any(is_play))
                    && Standing::unflagged(&original.note.path, entries) == Standing::Canon
            }
            Purpose::Lorebook => original.text.lines().any(|line| IMPORTED.is_on(line)),
        }
    }

    /// Whether the reader finds no unrevealed secret in `text`, and those of the original have gone from it.
    pub fn holds_no_secret(&self, note: &Kept, text: &str) -> bool {
        if text == note.original.text {
            return note.secrets.is_empty();
        }
        let copy = Original::read(&note.path, text, self.campaign);
        let is_shown = copy.note.entities.first().is_some_and(|it| !it.is_secret || self.campaign.is_disclosed(it));
        // A secret that had lost only its mark would pass the reader as open text.
        let [before, after] = [&note.original.text, text].map(|text| format!(" {} ", fold_phrase(text)));
        let has_gone = |phrase: String| {
            let left = after.matches(&phrase).count();
            left == 0 || left < before.matches(&phrase).count()
        };
        is_shown
            && copy.untold().next().is_none()
            && note.secrets.iter().all(|secret| has_gone(format!(" {} ", fold_phrase(&secret.text))))
    }
}
