//! Who may know each part of a note. Nothing else in the program decides that.
//!
//! A mark is a cue in a carrier. Cues are the phrases of `text/data/visibility.txt`, and each file
//! here finds one family of carriers and says how far they reach. Where that is in doubt, it takes
//! the wider.

mod cover;
mod cue;
mod enclosures;
mod flags;
mod footnotes;
mod grids;
mod inline;
mod keys;
pub mod known;
mod mark;
mod rules;
mod sentences;
mod titles;
mod whole;

pub use cover::Cover;
pub use inline::holds_secret;
pub use keys::words_of;
pub use mark::{Carrier, Cue, Ground, Mark, Reach, Visibility, blanked};
pub use rules::{Genre, Rules};
pub use whole::of_path;

use super::layout::{self, Regions, Role, Row};
use super::{Frontmatter, NotePath, Settings};
use crate::text::{Span, bare_name};
use cue::{Also, Words};
use titles::{Label, Titles};

#[derive(Debug, Default)]
pub struct Marks {
    /// What speaks for all of the note.
    pub whole: Option<Ground>,
    /// In order. Those that take whole lines may hold others.
    pub parts: Vec<Mark>,
    /// Each heading or label that looks like a mark, and is none, with its first byte.
    pub doubts: Vec<(usize, String)>,
    /// The YAML of each RPG Manager block.
    pub plugins: Vec<Span>,
}

impl Marks {
    pub fn find(text: &str, front: &Frontmatter, rules: &Rules) -> Self {
        let (body, regions) = (front.end..text.len(), Regions::find(text, front.end));
        let mut inline = enclosures::hidden(text, body.clone(), &regions.code);
        let shown = blanked(text, inline.iter().map(|mark| mark.span.clone()), b' ');
        let mut rows = layout::rows(&shown, front.end, &regions);
        // The spaces that stand for a comment are no indentation.
        rows.iter_mut().for_each(|row| row.indent = row.indent.min(Row::indent_of(&text[row.span.clone()])));
        let name =
            front.entries.iter().find(|entry| entry.key == "name").map(|entry| bare_name(&entry.values.concat()));
        let titles = Titles { name, text: &shown, rows: &rows, remarks: remarks(text, &rows, &inline), rules };
        let (mut parts, tagged) = titles.marks();
        let mut found = Self { whole: whole::of_note(text, front, tagged, rules), ..Self::default() };

        let asides = enclosures::asides(&shown, body.clone(), &regions.code);
        let shown = blanked(&shown, asides.iter().map(|mark| mark.span.clone()), b' ');
        inline.extend(asides);
        for run in rows.chunk_by(|a, b| {
            a.role == b.role && !regions.fences.binary_search_by_key(&b.words.start, |it| it.start).is_ok()
        }) {
            match run {
                [first, .., last] if first.role == Role::Code && text[first.words.clone()].contains("RpgManager") => {
                    found.plugins.push(first.span.end..last.span.start);
                    parts.extend(keys::marks(
                        text,
                        &Frontmatter::of_keys(text, first.span.end..last.span.start, 1),
                        rules,
                    ));
                }
                [first, ..] if first.role == Role::Code => parts.extend(grids::fence(text, run, rules)),
                [first, ..] if first.role == Role::Table => parts.extend(grids::table(&shown, run, rules)),
                _ => {}
            }
        }
        let cover = Cover::of(parts.iter());
        let is_secret = |row: &Row| cover.at(row.span.start).is_some_and(|it| it.visibility == Visibility::Secret);
        let is_prose = |row: &Row| row.role == Role::Prose && !is_secret(row);
        let flat = blanked(&shown, rows.iter().map(|row| row.span.start..row.words.start), b' ');
        let mut at = 0;
        for paragraph in rows.chunk_by(|a, b| is_prose(a) && is_prose(b) && !b.has_bullet && b.quoted <= a.quoted) {
            at += paragraph.len();
            let Some((first, last)) = paragraph.first().filter(|it| is_prose(it)).zip(paragraph.last()) else {
                continue;
            };
            let marks = sentences::marks(&flat, first.words.start..last.words.end);
            // What is listed under a secret goes on about it.
            let below = rows.get(titles.item_end(at - paragraph.len())).map_or(text.len(), |row| row.span.start);
            let hider = marks.last().filter(|mark| first.has_bullet || mark.span.end >= last.words.end);
            let has_list =
                rows[at..].iter().find(|row| row.role != Role::Blank).is_some_and(|row| row.span.start < below);
            parts.extend(hider.filter(|_| has_list).map(|mark| Mark {
                span: last.span.end..below,
                reach: Reach::Lines,
                ..*mark
            }));
            inline.extend(marks);
        }
        inline.extend(footnotes::attached(text, &inline));
        parts.extend(inline);
        parts.extend(footnotes::stranded(text, &titles, &parts));
        parts.extend(keys::marks(text, front, rules));
        // A byte that cannot be read may have been part of any mark.
        parts.extend(rules.is_damaged.then(|| Mark::lines(Cue::Unreadable, Carrier::Encoding, body)));
        parts.sort_by_key(|mark| (mark.span.start, std::cmp::Reverse(mark.span.end)));
        let title = |at: usize, row: &Row| match row.role {
            Role::Heading(_) if !titles.is_name(at) => shown.get(row.words.clone()),
            Role::Prose => {
                Label::of(&shown[row.words.clone()]).filter(|label| !label.is_slight).map(|label| label.title)
            }
            _ => None,
        };
        let doubt = |(at, row): (usize, &Row)| {
            let title = title(at, row).filter(|title| cover.at(row.span.start).is_none() && cue::is_doubtful(title))?;
            Some((row.span.start, title.split_whitespace().collect::<Vec<_>>().join(" ")))
        };
        found.doubts = rows.iter().enumerate().filter_map(doubt).collect();
        Self { parts, ..found }
    }

    /// Of some text that is no note of the vault's.
    pub fn of_text(text: &str) -> Self {
        let (path, settings) = (NotePath::new(""), Settings::default());
        Self::find(text, &Frontmatter::default(), &Rules::plain(&path, &settings))
    }
}

/// The comments that only say who may know, such as `%% GM only %%`, by their rows.
fn remarks(text: &str, rows: &[Row], marks: &[Mark]) -> Vec<(usize, Words)> {
    let comments = marks.iter().filter(|mark| mark.ground.carrier == Carrier::Comment && mark.span.len() < 100);
    let remark = |mark: &Mark| {
        let words = Words::of_title(&text[mark.span.clone()].replace('/', " end "));
        let is_remark = words.others() == 0 && (words.may_hide() || words.has("end"));
        is_remark.then(|| (rows.partition_point(|row| row.span.end < mark.span.end), words))
    };
    comments.filter_map(remark).collect()
}

/// Whether a heading, label or key marks what stands under it as secret.
pub fn is_secret_title(title: &str) -> bool {
    Words::of_title(title).cue(&[Also::Loose]) >= Some(Cue::Private)
}

/// Whether some words say who may know, and no more: "GM Notes", but not "The Duke's Secret Son".
pub fn is_only_a_cue(title: &str) -> bool {
    let words = Words::of_title(title);
    words.bare_cue(&[Also::Ahead]).is_some() || words.point_elsewhere()
}

/// `text` with spaces for its comments, spoilers and hidden elements, so that offsets into it still hold.
pub fn without_comments(text: &str) -> String {
    let marks = enclosures::hidden(text, 0..text.len(), &Regions::find(text, 0).code);
    blanked(text, marks.into_iter().map(|mark| mark.span), b' ')
}
