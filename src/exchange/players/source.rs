//! Decides of each file whether the players may have it.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use aho_corasick::AhoCorasick;

use super::spans::Original;
use super::{Kept, LeftOut, Purpose, Reason, Sorted, cut, spoken};
use crate::campaign::{Campaign, Kind, Note, Standing};
use crate::exchange::{IMPORTED, card};
use crate::text::{fold_phrase, padded};
use crate::vault::visibility::{self, Cue, Ground, Visibility};
use crate::vault::{self, NotePath};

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

impl Sorter<'_> {
    pub fn sort(&self, path: NotePath) -> Sorted {
        let settings = &self.campaign.settings;
        let extension = path.as_str().rsplit_once('.').unwrap_or_default().1.to_ascii_lowercase();
        if !settings.admits(&path) {
            Sorted::out(path, Reason::Excluded)
        } else if vault::is_note(path.as_str()) {
            self.sort_note(path)
        } else if !MEDIA.contains(&extension.as_str()) {
            Sorted::out(path, Reason::OtherFile)
        } else if let Some(ground) = visibility::of_path(&path, false, settings) {
            Sorted::out(path, reason(ground))
        } else if extension == "png" && card::is_card(&self.root.join(path.as_str())) {
            // A portrait may be a character card, with the whole of its lorebook inside.
            Sorted::out(path, Reason::OtherFile)
        } else {
            Sorted::Media(path)
        }
    }

    fn read<'t>(&'t self, path: &NotePath, text: &'t str) -> Original<'t> {
        let (note, page) = Note::with_page(path, text, &self.campaign.settings);
        let most = if self.purpose == Purpose::Players { Visibility::Open } else { Visibility::Narrator };
        Original { campaign: self.campaign, text, note, page, most }
    }

    fn sort_note(&self, path: NotePath) -> Sorted {
        let Some(file) = vault::read(&self.root.join(path.as_str())).ok().filter(|file| !file.is_damaged) else {
            return Sorted::out(path, Reason::Unreadable);
        };
        if vault::has_merge_marks(&file.text) {
            return Sorted::out(path, Reason::StaleCopy);
        }
        let text = vault::with_line_feeds(&file.text);
        let original = self.read(&path, &text);
        let standing = Standing::of_note(&path, &text, &original.page.front, &self.campaign.settings);
        if let Some(reason) = self.refusal(&original, standing) {
            let names = original.note.entities.iter().take(1).flat_map(|it| it.aliases.iter().chain([&it.name]));
            return Sorted::Out(LeftOut { path, reason, names: names.cloned().collect() });
        }
        let mut cuts = original.cuts();
        if standing != Standing::Canon && self.purpose == Purpose::Players {
            cuts.extend(spoken::leaks(self.campaign, &text));
        }
        let copy = cut::without(&text, &cuts);
        let copy = copy
            .strip_prefix("---\n---\n")
            .or(copy.strip_prefix("---\r\n---\r\n"))
            .filter(|rest| !cuts.is_empty() && !rest.starts_with("---"))
            .unwrap_or(&copy);
        let copy = if text == file.text { copy.to_owned() } else { copy.replace('\n', "\r") };
        let withheld: BTreeSet<String> = original.withheld().map(|passage| padded(&passage.text)).collect();
        let passages = original.note.passages().filter(|_| !withheld.is_empty()).map(|it| padded(&it.text)).collect();
        Sorted::Note(Kept { path, text: copy, withheld, passages, original: file })
    }

    fn refusal(&self, original: &Original, standing: Standing) -> Option<Reason> {
        let Original { note, page, .. } = original;
        let entity = note.entities.first()?;
        let is_kept_back = |it: &Ground| it.visibility > original.most || it.cue == Cue::Narrator;
        // With nothing else in it, the title of such a note is the gist of its secrets.
        let is_all_secret = entity.kind == Kind::Note
            && note.passages().next().is_some()
            && original.withheld().count() == note.passages().count();
        match (entity.ground.filter(|it| is_kept_back(it) && !self.campaign.is_disclosed(entity)), standing) {
            (Some(ground), _) => Some(reason(ground)),
            (_, Standing::Prep) => Some(Reason::Prep),
            (_, Standing::Compendium | Standing::Template | Standing::Tooling) => Some(Reason::Reference),
            (_, Standing::Excluded) => Some(Reason::Excluded),
            _ if self.ahead.contains(&note.path) => Some(Reason::NotBegun),
            (_, Standing::NotCanon | Standing::SavedReply) if !self.wants_disowned(original) => Some(Reason::NotCanon),
            _ if page.front.faults.iter().any(|(_, fault)| fault.contains("over the limit")) => {
                Some(Reason::Unreadable)
            }
            _ => is_all_secret.then_some(Reason::Secret),
        }
    }

    fn wants_disowned(&self, original: &Original) -> bool {
        let is_play = |value: &String| matches!(fold_phrase(value).as_str(), "transcript" | "session");
        match self.purpose {
            Purpose::Players => {
                let entries = &original.page.front.entries;
                entries.iter().any(|it| it.key == "type" && it.values.iter().any(is_play))
                    && Standing::unflagged(&original.note.path, entries) == Standing::Canon
            }
            Purpose::Lorebook => original.text.lines().any(|line| IMPORTED.is_on(line)),
        }
    }

    /// The second reading: whether nothing in `text` is withheld, and what was in the original has gone from it.
    pub fn holds_no_secret(&self, note: &Kept, text: &str) -> bool {
        if text == note.original.text {
            return note.withheld.is_empty();
        }
        let text = vault::with_line_feeds(text);
        let copy = self.read(&note.path, &text);
        // A secret that had lost only its mark would pass for open text.
        let Ok(finder) = AhoCorasick::new(&note.withheld) else { return false };
        let [before, read, after] = [note.original.text.as_str(), &note.passages, &text].map(|text| {
            let mut counts = vec![0_usize; note.withheld.len()];
            finder.find_overlapping_iter(&padded(text)).for_each(|found| counts[found.pattern()] += 1);
            counts
        });
        copy.note.entities.first().is_some_and(|it| !it.is_hidden() || self.campaign.is_disclosed(it))
            && copy.withheld().next().is_none()
            && before
                .into_iter()
                .zip(read)
                .zip(after)
                .all(|((before, read), after)| after == 0 || after < before.max(read))
    }
}

fn reason(ground: Ground) -> Reason {
    match ground.cue {
        Cue::Plan => Reason::Prep,
        Cue::Private if !ground.hides() => Reason::Private,
        _ => Reason::Secret,
    }
}
