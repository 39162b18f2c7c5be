//! The layout of a timeline: its sections, and the spacing and bullets that a new line should match.

use super::parsed::Parsed;
use crate::text::vocabulary::PLANNED_MARKS;
use crate::text::{Span, day_in, fold_phrase};
use crate::vault::edit::opening_a_line;
use crate::vault::visibility::is_secret_title;
use crate::vault::{Block, Form};

/// Lines to put before the line of this number.
pub(super) type Insertion = (usize, Vec<String>);

pub(super) fn level(block: &Block) -> Option<usize> {
    block.level().map(usize::from)
}

/// The part of a timeline that tells what has happened, without plans or secrets at its end.
pub(super) struct Sheet<'a> {
    pub note: &'a Parsed<'a>,
    pub blocks: &'a [Block],
    pub lines: Span,
}

impl<'a> Sheet<'a> {
    pub fn of(note: &'a Parsed<'a>) -> Self {
        let is_aside = |block: &Block| {
            let is_plan = !PLANNED_MARKS.within(&fold_phrase(&block.text)).is_empty();
            (is_plan || is_secret_title(&block.text)) && day_in(&block.text).is_none()
        };
        // The level and first line of the asides that run to the end so far.
        let mut aside: Option<(usize, usize)> = None;
        for (block, level) in note.blocks.iter().skip(1).filter_map(|block| Some((block, level(block)?))) {
            if aside.is_none_or(|(outer, _)| level <= outer) {
                aside = is_aside(block).then(|| (level, aside.map_or(block.line, |(_, line)| line)));
            }
        }
        let end = aside.map_or(note.lines.end(), |(_, line)| line);
        let start =
            note.lines.at(note.front.end).filter(|line| line.start == note.front.end).map_or(end, |line| line.number);
        let blocks = note.blocks.get(..note.blocks.partition_point(|block| block.line < end)).unwrap_or_default();
        Self { note, blocks, lines: start..end }
    }

    pub fn headings(&self) -> impl Iterator<Item = &'a Block> + use<'a> {
        self.blocks.iter().filter(|block| level(block).is_some())
    }

    pub fn own_end(&self, title: &Block) -> usize {
        self.headings().map(|block| block.line).find(|line| *line > title.line).unwrap_or(self.lines.end)
    }

    pub fn section_end(&self, title: &Block) -> usize {
        let ends = |block: &&Block| block.line > title.line && level(block) <= level(title);
        self.headings().find(ends).map_or(self.lines.end, |block| block.line)
    }

    /// The line after the last one between these two that says anything.
    pub fn content_end(&self, title: usize, limit: usize) -> usize {
        let lines = self.note.lines.within(title.max(self.lines.start)..limit);
        let last = lines.iter().rfind(|line| line.text.contains(|c: char| !c.is_whitespace() && !"-*_".contains(c)));
        last.map_or(self.lines.start, |line| line.number + 1)
    }

    /// The event as the timeline writes its others, and whether that is as a list item.
    fn entry(&self, text: &str) -> (String, bool) {
        let told = || self.blocks.iter().filter(|block| block.form == Form::Text && block.quoted == 0);
        let last_item =
            told().rfind(|block| block.depth == 1).and_then(|block| self.note.lines.get(block.line)?.next_bullet());
        // Prose before the first section only introduces the timeline.
        let first_section = self.headings().find(|block| level(block) > Some(1)).map_or(0, |block| block.line);
        let is_prose = last_item.is_none() && told().any(|block| block.line > first_section);
        let marker = if is_prose { "" } else { last_item.as_deref().unwrap_or("- ") };
        (format!("{marker}{}", opening_a_line(text)), !is_prose)
    }

    pub fn append(&self, title: usize, limit: usize, text: &str) -> Insertion {
        let at = self.content_end(title, limit);
        let (entry, is_item) = self.entry(text);
        let last = self.blocks.iter().rfind(|block| block.line < at);
        let is_joined =
            last.is_some_and(|last| (is_item && last.depth > 0) || (last.line + 1 == at && level(last) > Some(1)));
        self.spaced(at, if is_joined { vec![entry] } else { vec![String::new(), entry] })
    }

    pub fn open_section(&self, limit: usize, titles: &[String], text: &str) -> Insertion {
        let is_followed_by_gap =
            |block: &Block| self.note.lines.get(block.line + 1).is_some_and(|line| line.is_blank());
        let leads_text =
            |pair: &&[Block]| matches!(pair, [title, next] if level(title) > Some(1) && level(next).is_none());
        let is_airy = self.blocks.windows(2).rfind(leads_text).and_then(<[_]>::first).is_some_and(is_followed_by_gap);
        let mut lines: Vec<String> = titles.iter().flat_map(|title| [String::new(), title.clone()]).collect();
        lines.extend(is_airy.then(String::new).into_iter().chain([self.entry(text).0]));
        self.spaced(self.content_end(0, limit), lines)
    }

    /// Keeps what follows from running on from the new lines, and starts no note with a gap.
    fn spaced(&self, at: usize, lines: Vec<String>) -> Insertion {
        let gap = self.note.lines.get(at).filter(|next| !next.is_blank()).map(|_| String::new());
        (at, lines.into_iter().skip_while(|line| at == 1 && line.is_empty()).chain(gap).collect())
    }
}
