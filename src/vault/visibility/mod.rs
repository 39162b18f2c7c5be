//! Who may know each part of a note. Nothing else in the program decides that.
//!
//! A mark is a cue in a carrier. Cues are the phrases of `text/data/visibility.txt`, and each file
//! here finds one family of carriers and says how far they reach. Where that is in doubt, it takes
//! the wider.

mod banners;
mod cover;
mod cue;
mod enclosures;
mod flags;
mod footnotes;
mod grids;
mod inline;
mod keys;
pub mod known;
mod label;
mod mark;
mod paths;
mod rules;
mod scopes;
mod sentences;
mod titles;
mod whole;

pub use cover::Cover;
pub use inline::holds_secret;
pub use keys::words_of;
pub use mark::{Carrier, Cue, Ground, Mark, Reach, Visibility, blanked};
pub use paths::of_path;
pub use rules::{Genre, Rules};

use super::layout::{self, Regions, Role, Row};
use super::{Frontmatter, NotePath, Settings};
use crate::text::{Span, bare_name};
use cue::{Also, Words};
use label::Label;
use mark::spaced;
use scopes::Scopes;
use titles::Titles;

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
        let shown = spaced(text, &inline);
        let mut rows = layout::rows(&shown, front.end, &regions);
        // The spaces that stand for a comment are no indentation.
        rows.iter_mut().for_each(|row| row.indent = row.indent.min(Row::indent_of(&text[row.span.clone()])));
        let scopes = Scopes { text: &shown, rows: &rows };
        let name =
            front.entries.iter().find(|entry| entry.key == "name").map(|entry| bare_name(&entry.values.concat()));
        let titles = Titles { scopes, name, remarks: remarks(text, &rows, &inline), rules };
        let (mut parts, said) = titles.marks();

        let asides = enclosures::asides(&shown, body.clone(), &regions.code);
        let shown = spaced(&shown, &asides);
        inline.extend(asides);
        let mut plugins = Vec::new();
        let opens_fence = |row: &Row| regions.fences.binary_search_by_key(&row.words.start, |it| it.start).is_ok();
        for run in rows.chunk_by(|a, b| a.role == b.role && !opens_fence(b)) {
            match run {
                [first, .., last] if first.role == Role::Code && text[first.words.clone()].contains("RpgManager") => {
                    plugins.push(first.span.end..last.span.start);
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
        let (worded, listed) = sentences::in_paragraphs(&shown, scopes, &cover);
        inline.extend(worded);
        inline.extend(footnotes::attached(text, &inline));
        parts.extend(inline.into_iter().chain(listed));
        parts.extend(footnotes::stranded(text, scopes, &parts));
        parts.extend(keys::marks(text, front, rules));
        // A byte that cannot be read may have been part of any mark.
        parts.extend(rules.is_damaged.then(|| Mark::lines(Cue::Unreadable, Carrier::Encoding, body)));
        parts.sort_by_key(|mark| (mark.span.start, std::cmp::Reverse(mark.span.end)));

        let doubt = |(at, row): (usize, &Row)| {
            let title = match (row.role, &shown[row.words.clone()]) {
                (Role::Heading(_), line) if !titles.is_name(at) => line,
                (Role::Prose, line) if line.bytes().take(60).any(|byte| matches!(byte, b':' | b'*')) => {
                    Label::firm(line)?.title
                }
                _ => return None,
            };
            let is_doubt = cover.at(row.span.start).is_none() && cue::is_doubtful(title);
            is_doubt.then(|| (row.span.start, title.split_whitespace().collect::<Vec<_>>().join(" ")))
        };
        let doubts = rows.iter().enumerate().filter_map(doubt).collect();
        Self { whole: whole::of_note(text, front, said, rules), parts, doubts, plugins }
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
    spaced(text, &enclosures::hidden(text, 0..text.len(), &Regions::find(text, 0).code))
}
