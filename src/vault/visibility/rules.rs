//! What a note's marks depend on besides its text.

use super::cue::{Also, Words, without_targets};
use super::mark::Cue;
use super::paths::of_path;
use crate::text::day_in;
use crate::text::fold_phrase;
use crate::vault::inline::without_html;
use crate::vault::{NotePath, Settings};

/// The kinds of note in which some cues mean more.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Genre {
    /// Of no known kind, so its file's name is a title like any other.
    Loose,
    /// About someone or something, whose name it bears.
    Named,
    Scenario,
    Session,
    Timeline,
}

pub struct Rules<'a> {
    pub path: &'a NotePath,
    pub settings: &'a Settings,
    pub genre: Genre,
    /// Some of its bytes could not be decoded.
    pub is_damaged: bool,
}

impl<'a> Rules<'a> {
    pub fn plain(path: &'a NotePath, settings: &'a Settings) -> Self {
        Self { path, settings, genre: Genre::Named, is_damaged: false }
    }

    /// Of a heading, label, key or column.
    pub(super) fn title_cue(&self, title: &str) -> Option<Cue> {
        let own = self.settings.keys.iter().find(|(_, spellings)| spellings.contains(&fold_phrase(title)));
        let also: &[Also] = if self.genre >= Genre::Session { &[Also::Loose, Also::Ahead] } else { &[Also::Loose] };
        match own.map(|(field, _)| field.name.as_str()) {
            Some("secret") => Some(Cue::Secret),
            Some("hooks") => Some(Cue::Hook),
            _ => {
                let title = without_html(title);
                let title = without_targets(&title);
                // "Treasure (hidden)", "Ledger - confidential".
                let parts =
                    title.split(['(', ')', '[', ']', ':', '–', '—', '/', '|']).flat_map(|part| part.split(" - "));
                let by_part = parts
                    .filter(|part| part.len() < title.len())
                    .filter_map(|part| Words::of_title(part).bare_cue(&[]));
                let words = Words::of_title(&title);
                // In their own folder, a game master who writes "DM check after the fight" marks nothing.
                let is_own_folder = || of_path(self.path, false, self.settings).is_some_and(|it| it.cue == Cue::Keeper);
                let is_idle =
                    |cue: &Cue| *cue == Cue::Keeper && words.others() > 1 && !words.tell_secret() && is_own_folder();
                words.cue(also).filter(|cue| !is_idle(cue)).max(by_part.max()).or(self.day(&title))
            }
        }
    }

    /// Of the heading at the top of a note, which is read as its file's name is.
    pub(super) fn name_cue(&self, title: &str) -> Option<Cue> {
        let cue = Words::of_title(title).name_cue(self.genre != Genre::Loose)?;
        Some(if cue == Cue::Keeper { Cue::Prep } else { cue }).filter(|cue| *cue != Cue::Hook)
    }

    pub(super) fn day(&self, title: &str) -> Option<Cue> {
        (self.genre == Genre::Timeline).then(|| day_in(title)).flatten().map(|(_, day)| Cue::Day(day))
    }
}
