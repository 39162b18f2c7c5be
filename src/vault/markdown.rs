//! A note's body as a flat list of clean blocks, each with its line and its bytes.

use std::borrow::Cow;
use std::collections::HashSet;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::inline::{self, BLANK, EMPHASIS_END, EMPHASIS_START, Part};
use super::visibility::Cover;
use super::{Block, Form, footnote, link};
use crate::text::vocabulary::FIELDS;
use crate::text::{Position, Span, fold_phrase};

pub const OPTIONS: Options = Options::ENABLE_WIKILINKS
    .union(Options::ENABLE_TABLES)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_FOOTNOTES);

/// Markdown taken from a note.
pub(super) struct Fragment<'a> {
    text: Cow<'a, str>,
    first_line: usize,
    /// Where each unbroken run of it starts, here and in the note.
    starts: Vec<(usize, usize)>,
}

impl<'a> Fragment<'a> {
    /// All of `note` from byte `start`.
    pub fn whole(note: &'a str, start: usize, first_line: usize) -> Self {
        Self { text: note.get(start..).unwrap_or_default().into(), first_line, starts: vec![(0, start)] }
    }

    /// Words from the middle of a note, without the margins and tags that would hide them from the parser.
    pub fn lifted(words: &str, mut start: usize, first_line: usize) -> Self {
        let (mut text, mut starts) = (String::new(), Vec::new());
        for line in words.split_inclusive('\n') {
            let mut rest = line.trim_start_matches([' ', '\t', '>']);
            while let Some((_, after)) = rest.strip_prefix('<').and_then(|tag| tag.split_once('>')) {
                rest = after.trim_start_matches(' ');
            }
            start += line.len();
            starts.push((text.len(), start - rest.len()));
            text.push_str(rest);
        }
        Self { text: text.into(), first_line, starts }
    }

    fn in_note(&self, at: usize) -> usize {
        let run = self.starts.get(self.starts.partition_point(|(own, _)| *own <= at).saturating_sub(1));
        run.map_or(at, |(own, start)| start + at - own)
    }
}

/// No block runs from under one of `cover`'s marks to under another.
pub(super) fn blocks(fragment: &Fragment, cover: &Cover) -> Vec<Block> {
    let text = &*fragment.text;
    let mut reader = Reader { text, ..Reader::default() };
    let (mut position, mut counted) = (Position::START, 0);
    let ground = |at| cover.at(fragment.in_note(at));
    for (event, span) in Parser::new_ext(text, OPTIONS).into_offset_iter() {
        if span.start > counted {
            counted = span.start;
            position = position.advance(text, counted);
        }
        let goes_on =
            |reader: &Reader| reader.continues(&text[span.start..]) && ground(reader.span.start) == ground(span.start);
        if std::mem::take(&mut reader.after_break) && !goes_on(&reader) {
            reader.flush();
        }
        if reader.raw.is_empty() && reader.cells.is_empty() {
            (reader.line, reader.span) = (fragment.first_line + position.line - 1, span.start..span.start);
        }
        let is_words = matches!(event, Event::Text(_) | Event::Code(_) | Event::FootnoteReference(_));
        let is_closing = matches!(event, Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link));
        let written = text.get(span.clone()).unwrap_or_default().trim_end_matches([' ', char::from(BLANK)]);
        if (is_words || is_closing) && reader.muted == 0 && !written.is_empty() {
            reader.span.end = span.start + written.len();
        }
        // Code that runs on under another mark would take its words along.
        if !(is_words && ground(span.start) < ground(span.end.saturating_sub(1))) {
            reader.take(event);
        }
    }
    reader.flush();
    let placed = |block: Block| {
        let span = fragment.in_note(block.span.start)..fragment.in_note(block.span.end);
        Block { ground: cover.at(span.start), span, ..block }
    };
    reader.blocks.into_iter().map(placed).collect()
}

#[derive(Default)]
struct Reader<'a> {
    text: &'a str,
    blocks: Vec<Block>,
    raw: String,
    links: Vec<String>,
    /// The line on which `raw` began, and the bytes that it was read from.
    line: usize,
    span: Span,
    heading: Option<u8>,
    /// Whether the box of the current task is ticked.
    ticked: Option<bool>,
    after_break: bool,
    depth: usize,
    quoted: usize,
    /// A footnote's label, until it has been put before its text.
    footnote: Option<String>,
    /// How many elements that are no prose hold the current text.
    muted: usize,
    in_bare_link: bool,
    /// Within a fence that a plugin shows as a callout.
    in_admonition: bool,
    /// The line above holds only a picture, so that words in italics are its caption.
    under_picture: bool,
    cells: Vec<String>,
    columns: Vec<String>,
}

impl Reader<'_> {
    /// Obsidian shows each line break, so a line stands alone unless it was plainly wrapped.
    fn continues(&self, next: &str) -> bool {
        let next = next.lines().next().unwrap_or_default();
        let has_label = next
            .split_once(':')
            .is_some_and(|(label, _)| label.split(' ').count() <= 4 && !label.ends_with("(known to"));
        let unfinished = !self.tail().trim_end().ends_with(['.', '!', '?', ':', '"', '”', ')']);
        let is_long = self.raw.len() > 55 || next.starts_with(char::is_lowercase);
        let is_wrapped = !has_label && !self.raw.starts_with("[!") && unfinished && is_long;
        is_wrapped || footnote::is_unfinished(&self.raw)
    }

    /// The end of the text so far. A line of embeds leaves only spaces, too many to trim for each of them.
    fn tail(&self) -> &str {
        self.raw.get(self.raw.floor_char_boundary(self.raw.len().saturating_sub(64))..).unwrap_or_default()
    }

    fn take(&mut self, event: Event) {
        match event {
            Event::Start(tag) => self.open(tag),
            Event::End(tag) => self.close(tag),
            Event::Text(text) if self.in_admonition => self.scrap(&inline::plain_text(&text), None),
            Event::Text(_) | Event::Code(_) if self.muted > 0 => {}
            Event::Text(text) if self.in_bare_link => self.raw.push_str(inline::link_name(&text)),
            Event::Text(text) => self.raw.push_str(&text),
            // Inline queries and plugin widgets are written as code.
            Event::Code(code) if !code.contains(['=', '[', ':', '$', '(']) => self.raw.push_str(&code),
            Event::SoftBreak | Event::HardBreak => {
                self.raw.push(' ');
                self.after_break = true;
            }
            Event::Html(html) => self.html(&html),
            Event::InlineHtml(tag) if tag.starts_with("<br") => self.raw.push(' '),
            Event::FootnoteReference(label) if self.muted == 0 => self.raw.extend(["[^", &label, "]"]),
            Event::TaskListMarker(ticked) => self.ticked = Some(ticked),
            _ => {}
        }
    }

    /// Of a line of HTML, only whole sentences are prose. The rest is layout, styles and stat lines.
    fn html(&mut self, line: &str) {
        let words = inline::without_html(line);
        let is_sentence = words.trim_end().ends_with(['.', '!', '?']) && words.split_whitespace().nth(3).is_some();
        if is_sentence && !line.contains("<figcaption") {
            self.span.end = self.span.start + line.rfind(['.', '!', '?']).map_or(0, |stop| stop + 1);
            self.raw = words;
            self.flush();
        } else if !line.contains(['{', '}']) {
            self.scrap(&inline::plain_text(&words), None);
        }
    }

    fn scrap(&mut self, text: &str, embed: Option<String>) {
        if !text.is_empty() || embed.is_some() {
            let (line, depth, quoted, span) = (self.line, self.depth, self.quoted, self.span.clone());
            let (text, links, tags) = (text.to_owned(), Vec::from_iter(embed), Vec::new());
            self.blocks.push(Block {
                form: Form::Scrap,
                label: None,
                text,
                is_unticked: false,
                line,
                depth,
                quoted,
                span,
                ground: None,
                links,
                tags,
            });
        }
    }

    fn open(&mut self, tag: Tag) {
        match tag {
            Tag::Emphasis | Tag::Strong => self.raw.push(EMPHASIS_START),
            // A note embedded as a field's value is a link to it.
            Tag::Image { link_type: LinkType::WikiLink { .. }, dest_url, .. }
                if !dest_url.contains('.') && self.tail().trim_end_matches([' ', EMPHASIS_END]).ends_with(':') =>
            {
                self.raw.push_str(inline::link_name(&dest_url));
                self.links.push(dest_url.into_string());
                self.muted += 1;
            }
            Tag::Image { link_type, dest_url, .. } => {
                let is_wiki = matches!(link_type, LinkType::WikiLink { .. });
                let target = if is_wiki { dest_url.trim_end_matches('\\').into() } else { link::decoded(&dest_url) };
                if link::is_attachment(target.split('#').next().unwrap_or_default()) || target.contains("://") {
                    self.under_picture = self.tail().trim().is_empty();
                } else if self.muted == 0 {
                    self.scrap("", Some(target.into_owned()));
                }
                self.muted += 1;
            }
            Tag::Strikethrough => self.muted += 1,
            Tag::Link { link_type, dest_url, .. } => {
                self.in_bare_link = link_type == LinkType::WikiLink { has_pothole: false };
                let is_external = dest_url.contains("://") || dest_url.starts_with("mailto:");
                if !is_external && self.muted == 0 {
                    let target = dest_url.trim_end_matches('\\');
                    let is_url = !matches!(link_type, LinkType::WikiLink { .. });
                    self.links.push(if is_url { link::decoded(target).into_owned() } else { target.to_owned() });
                }
            }
            Tag::TableCell => {}
            block => {
                self.flush();
                match block {
                    Tag::Heading { level, .. } => self.heading = Some(level as u8),
                    Tag::List(_) => self.depth += 1,
                    Tag::FootnoteDefinition(label) => self.footnote = Some(label.to_lowercase()),
                    Tag::Paragraph if let Some(label) = self.footnote.take() => self.raw.extend(["[^", &label, "]: "]),
                    Tag::BlockQuote(_) => self.quoted += 1,
                    Tag::CodeBlock(CodeBlockKind::Fenced(language)) => {
                        self.in_admonition = language.starts_with("ad-");
                        self.muted += 1;
                    }
                    _ => {}
                }
            }
        }
    }

    fn close(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Emphasis | TagEnd::Strong => self.raw.push(EMPHASIS_END),
            TagEnd::Image | TagEnd::Strikethrough => self.muted = self.muted.saturating_sub(1),
            TagEnd::Link => self.in_bare_link = false,
            TagEnd::TableCell => self.cells.push(inline::clean(&std::mem::take(&mut self.raw))),
            TagEnd::TableHead => {
                self.columns = std::mem::take(&mut self.cells);
                // An infobox has no real header: its first pair stands there.
                if self.columns.len() == 2
                    && self.columns.first().is_some_and(|name| is_field(name))
                    && !self.columns.last().is_some_and(|name| is_field(name))
                {
                    self.cells = std::mem::take(&mut self.columns);
                    self.row();
                }
            }
            TagEnd::TableRow => self.row(),
            block => {
                self.flush();
                match block {
                    TagEnd::List(_) => self.depth = self.depth.saturating_sub(1),
                    TagEnd::FootnoteDefinition => self.footnote = None,
                    TagEnd::BlockQuote(_) => self.quoted = self.quoted.saturating_sub(1),
                    TagEnd::CodeBlock => (self.muted, self.in_admonition) = (0, false),
                    TagEnd::Paragraph | TagEnd::Item => self.under_picture = false,
                    _ => {}
                }
            }
        }
    }

    /// A row's first cell labels the rest.
    fn row(&mut self) {
        let cells = std::mem::take(&mut self.cells);
        let is_wide = cells.len() > 2;
        let named = |(index, cell): (usize, &String)| match self.columns.get(index) {
            Some(column) if index > 0 && is_wide && !column.is_empty() => format!("{column}: {cell}"),
            _ => cell.clone(),
        };
        let shown: Vec<String> = cells.iter().enumerate().filter(|(_, cell)| !cell.is_empty()).map(named).collect();
        match shown.as_slice() {
            // Markdown takes the line under a table for one more row.
            [only] if only.split(' ').count() > 3 => self.push(Form::Text, Part::new(None, only), Vec::new()),
            [] | [_] => {}
            [label, values @ ..] => self.push(Form::Text, Part::new(Some(label), &values.join("; ")), Vec::new()),
        }
        self.links.clear();
    }

    fn flush(&mut self) {
        let raw = std::mem::take(&mut self.raw);
        let words =
            if raw.contains('#') { raw.as_str() } else { "" }.split(|c: char| c.is_whitespace() || c.is_control());
        // Each part of the line gets a copy, so not all of very many are kept.
        let mut seen = HashSet::new();
        let tags = words.filter(|word| inline::is_tag(word) && seen.insert(*word)).take(64);
        let tags: Vec<String> = tags.map(|tag| tag[1..].to_owned()).collect();
        let callout = raw.trim_start().strip_prefix("[!").and_then(|rest| rest.split_once(']'));
        let written = self.text.get(self.span.clone()).unwrap_or_default();
        let is_italic =
            raw.trim().starts_with(EMPHASIS_START) && raw.trim().ends_with(EMPHASIS_END) && !written.ends_with("**");
        let is_caption = !raw.trim().is_empty() && std::mem::take(&mut self.under_picture) && is_italic;
        if let Some(level) = self.heading.take() {
            self.push(Form::Heading(level), Part::new(None, &raw), tags);
        } else if let Some((kind, title)) = callout.filter(|_| self.quoted > 0) {
            self.push(Form::Callout, Part::new(Some(kind), title.trim_start_matches(['+', '-'])), tags);
        } else if is_caption || self.depth > 0 && raw.starts_with("[-] ") {
            self.scrap(&inline::clean(&raw), None);
        } else if !raw.is_empty() {
            let form = if self.ticked == Some(true) { Form::Done } else { Form::Text };
            let mut parts = inline::parts(&raw);
            if parts.is_empty() && !tags.is_empty() {
                parts.push(Part::new(None, ""));
            }
            // A line that is bold throughout serves as a small heading.
            let bold = raw.trim().strip_prefix(EMPHASIS_START).and_then(|rest| rest.strip_suffix(EMPHASIS_END));
            let bold = bold.filter(|title| title.len() < 40 && !title.contains([EMPHASIS_END, '.', ':', '"']));
            if let Some(title) = bold {
                parts = vec![Part::new(Some(title), "")];
            }
            let first = self.blocks.len();
            parts.into_iter().for_each(|part| self.push(form, part, tags.clone()));
            self.divide(first);
            self.ticked = None;
        }
        self.links.clear();
    }

    /// Gives the blocks from `first` on, which share a line, each its own bytes.
    fn divide(&mut self, first: usize) {
        for at in first + 1..self.blocks.len() {
            let [before, block] = &mut self.blocks[at - 1..=at] else { continue };
            let written = self.text.get(before.span.clone()).unwrap_or_default();
            let past = before.label.as_deref().and_then(|label| Some(written.find(label)? + label.len())).unwrap_or(0);
            let Some(found) = block.label.as_deref().and_then(|label| written[past..].find(label)) else { continue };
            let own = written[..past + found].trim_end_matches(['*', '_', '[', '(']);
            block.span.start = before.span.start + own.len();
            before.span.end = before.span.start + own.trim_end_matches([' ', '|', ',', ';', '·', '-']).len();
        }
    }

    fn push(&mut self, form: Form, part: Part, tags: Vec<String>) {
        // A line's links go to the part that shows them, or else to each of its parts.
        let shown = |link: &&String| part.text.contains(inline::link_name(link));
        let mut links: Vec<String> = self.links.iter().take(64).filter(shown).cloned().collect();
        if links.is_empty() && part.label.is_none()
            || self.links.len() == 1
                && self.blocks.last().is_none_or(|last| last.line != self.line || last.form == Form::Scrap)
        {
            links = self.links.iter().take(64).cloned().collect();
        }
        let Part { label, text } = part;
        // A block's id must stay last.
        let written = self.text.get(self.span.clone()).unwrap_or_default();
        let words =
            written.rsplit_once(" ^").filter(|(_, id)| !id.contains([' ', '['])).map_or(written, |(words, _)| words);
        let (line, depth, quoted, span) =
            (self.line, self.depth, self.quoted, self.span.start..self.span.start + words.len());
        self.blocks.push(Block {
            form,
            label,
            text,
            is_unticked: self.ticked == Some(false),
            line,
            depth,
            quoted,
            span,
            ground: None,
            links,
            tags,
        });
    }
}

fn is_field(name: &str) -> bool {
    FIELDS.has(&fold_phrase(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Vec<String> {
        let show = |b: Block| format!("{} {:?} {}|{}", b.line, b.form, b.label.unwrap_or_default(), b.text);
        crate::vault::Page::of_text(text).blocks.into_iter().map(show).collect()
    }

    #[test]
    fn finds_labels_in_every_style() {
        let found =
            read("**Race:** Elf | **Age**: 90\njob:: cook\n\n| | |\n|-|-|\n| **Home** | [[a/Mill\\|the mill]] |");
        assert_eq!(found, ["1 Text Race|Elf", "1 Text Age|90", "2 Text job|cook", "6 Text Home|the mill"]);
    }

    #[test]
    fn drops_what_is_not_prose() {
        let found = read(
            "A [[x/Mill#Loft]] ![[m.png|200]] `=this.age`.\n\n```dataview\nLIST\n```\n<div>x</div>\n\nTODO: more\n\n<% tp.date %>",
        );
        assert_eq!(found, ["1 Text |A Mill ."]);
    }

    #[test]
    fn sets_comments_apart_even_unclosed() {
        assert_eq!(read("%% a spy %% A cook.\n\n%% rich"), ["1 Text |A cook.", "1 Hidden |a spy", "3 Hidden |rich"]);
    }
}
