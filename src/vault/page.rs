//! A note as it is read: its keys and blocks, each with the mark that covers it.

use super::inline::BLANK;
use super::markdown::{self, Fragment};
use super::visibility::{self, Cover, Cue, Ground, Mark, Marks, Reach, Rules, blanked};
use super::yaml::{self, Style};
use super::{Block, Entry, Form, Frontmatter, NotePath, Settings};
use crate::text::{Position, Span};

/// Those of a key's values, or parts of one, that the same people may know.
#[derive(Debug, Clone)]
pub struct Keyed {
    pub entry: Entry,
    pub ground: Option<Ground>,
    /// It stands in a plugin's block, and not in the frontmatter.
    pub is_plugin: bool,
}

pub struct Page {
    pub front: Frontmatter,
    pub marks: Marks,
    pub keys: Vec<Keyed>,
    /// What a mark lifts out of a line follows that line, as `Form::Hidden`.
    pub blocks: Vec<Block>,
    /// Those of `Form::Scrap`, which are not among the rest.
    pub scraps: Vec<Block>,
}

impl Page {
    /// Of markdown that is no note of the vault's.
    pub fn of_text(text: &str) -> Self {
        let (path, settings) = (NotePath::new(""), Settings::default());
        Self::read(text, Frontmatter::read(text), &Rules::plain(&path, &settings))
    }

    pub fn read(text: &str, front: Frontmatter, rules: &Rules) -> Self {
        let marks = Marks::find(text, &front, rules);
        let lifted: Vec<&Mark> = marks.parts.iter().filter(|mark| mark.reach != Reach::Lines).collect();
        let shown = blanked(text, lifted.iter().filter_map(|mark| mark.lifted()), BLANK);
        let cover = Cover::of(marks.parts.iter().filter(|mark| mark.reach == Reach::Lines));
        let sifter = Sifter { text, shown: &shown, cover: &cover, lifted: &lifted };

        let mut keys: Vec<Keyed> = front.entries.iter().flat_map(|entry| sifter.keyed(entry, false)).collect();
        let mut position = Position::START;
        for data in &marks.plugins {
            position = position.advance(text, data.start);
            let entries = Frontmatter::of_keys(text, data.clone(), position.line).entries;
            keys.extend(entries.iter().flat_map(|entry| sifter.keyed(entry, true)));
        }
        position = Position::START.advance(text, front.end);
        let all = markdown::blocks(&Fragment::whole(&shown, front.end, position.line), &cover);
        let (scraps, mut blocks): (Vec<Block>, Vec<Block>) = all.into_iter().partition(|it| it.form == Form::Scrap);
        let open = blocks.len();
        for (at, mark) in lifted.iter().enumerate().filter(|(_, mark)| mark.span.start >= front.end) {
            let Some((words, own)) =
                sifter.words(at).filter(|_| super::layout::span_at(&marks.plugins, mark.span.start).is_none())
            else {
                continue;
            };
            position = position.advance(text, words.start);
            let host = blocks[..blocks[..open].partition_point(|block| block.line <= position.line)].last();
            let depth = host.filter(|host| host.line == position.line).map_or(0, |host| host.depth + 1);
            let found = markdown::blocks(&Fragment::lifted(&own, words.start, position.line), &Cover::default());
            let ground = cover.at(words.start).max(Some(mark.ground));
            blocks.extend(found.into_iter().filter(|block| block.form != Form::Scrap).map(|block| Block {
                form: Form::Hidden,
                ground,
                depth,
                quoted: 0,
                ..block
            }));
        }
        blocks.sort_by_key(|block| block.line);
        // A hook that is ticked off has been played.
        blocks
            .iter_mut()
            .filter(|block| block.form == Form::Done)
            .for_each(|block| _ = block.ground.take_if(|it| it.cue == Cue::Hook));
        Self { front, marks, keys, blocks, scraps }
    }
}

struct Sifter<'a> {
    text: &'a str,
    /// The text without what is lifted.
    shown: &'a str,
    cover: &'a Cover,
    lifted: &'a [&'a Mark],
}

impl Sifter<'_> {
    /// The words of one of the lifted marks, without those of any within it.
    fn words(&self, at: usize) -> Option<(Span, String)> {
        let Reach::Inline(words) = &self.lifted.get(at)?.reach else { return None };
        let inner = self.lifted[at + 1..]
            .iter()
            .take_while(|mark| mark.span.start < words.end)
            .filter(|mark| mark.span.start >= words.start);
        let inner = inner.map(|mark| mark.span.start - words.start..mark.span.end.min(words.end) - words.start);
        Some((words.clone(), blanked(self.text.get(words.clone())?, inner, BLANK))).filter(|_| !words.is_empty())
    }

    fn keyed(&self, entry: &Entry, is_plugin: bool) -> Vec<Keyed> {
        let (mut found, mut apart) = (Vec::<Keyed>::new(), Vec::new());
        let keyed = |ground, value, place| {
            let entry = Entry {
                key: entry.key.clone(),
                values: vec![value],
                places: vec![place],
                span: entry.span.clone(),
                line: entry.line,
            };
            Keyed { entry, ground, is_plugin }
        };
        for (value, (style, span)) in entry.values.iter().zip(&entry.places) {
            let (ground, words) = (self.cover.at(span.start), visibility::words_of(self.text, *style, span.clone()));
            let quote = self.text.get(span.start..words.start).filter(|_| *style == Style::Quoted).unwrap_or_default();
            let piece = |written: &str, start: usize| {
                let end = start + written.trim_end_matches(|c: char| c.is_whitespace() || c == char::from(BLANK)).len();
                (unquoted(&written.replace(char::from(BLANK), ""), quote), (*style, start..end))
            };
            let [first, last] =
                [span.start, span.end].map(|edge| self.lifted.partition_point(|mark| mark.span.start < edge));
            let (rest, place) = piece(self.shown.get(words.clone()).unwrap_or_default(), words.start);
            let value = if first == last { value.clone() } else { rest };
            match found.last_mut().filter(|last| last.ground == ground) {
                Some(Keyed { entry, .. }) => {
                    entry.values.push(value);
                    entry.places.push(place);
                }
                None => found.push(keyed(ground, value, place)),
            }
            for at in first..last {
                let Some((words, own)) = self.words(at) else { continue };
                let (value, place) = piece(&own, words.start);
                apart.push(keyed(ground.max(Some(self.lifted[at].ground)), value, place));
            }
        }
        found.into_iter().chain(apart).collect()
    }
}

/// What part of a value says, without the escapes that its quotes call for.
fn unquoted(written: &str, quote: &str) -> String {
    let whole = [quote, written, quote].concat();
    let read = (!quote.is_empty()).then(|| yaml::parse(&whole, 0..whole.len(), 1).ok()?.text()).flatten();
    read.unwrap_or(whole)
}
