//! A note's body as a flat list of clean blocks, each with its line.

use std::collections::HashSet;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::inline::{self, EMPHASIS_END, EMPHASIS_START, Part};
use super::{Block, Form, Margin, footnote, hidden, link};
use crate::text::vocabulary::{FIELDS, SECRET_MARKS};
use crate::text::{Position, Span, fold_phrase};

pub const OPTIONS: Options = Options::ENABLE_WIKILINKS
    .union(Options::ENABLE_TABLES)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_FOOTNOTES);

#[derive(Debug, Default)]
pub struct Body {
    pub blocks: Vec<Block>,
    /// The YAML of each RPG Manager block, with its first line.
    pub plugin_data: Vec<(usize, String)>,
}

impl Body {
    /// Reads `note` from byte `start`.
    pub fn read(note: &str, start: usize) -> Self {
        let lines_before = note[..start].matches('\n').count();
        let text = &note[start..];
        let (shown, stretches) = hidden::set_aside(text);
        let mut body = Reader::read(&shown, lines_before);
        if body.blocks.iter().any(|block| block.footnote.is_some()) {
            let in_use = footnote::in_use(note);
            body.blocks.iter_mut().for_each(|block| drop(block.footnote.take_if(|label| !in_use.contains(label))));
        }
        let mut position = Position::START;
        for span in stretches.into_iter().filter_map(|stretch| stretch.secret) {
            position = position.advance(text, span.start);
            let inside: Vec<&str> = text[span].lines().map(str::trim_start).collect();
            let blocks = Reader::read(&inside.join("\n"), lines_before + position.line - 1).blocks;
            body.blocks.extend(blocks.into_iter().map(|block| Block { form: Form::Hidden, ..block }));
        }
        body.blocks.sort_by_key(|block| block.line);
        body
    }
}

#[derive(Default)]
struct Reader {
    body: Body,
    raw: String,
    links: Vec<String>,
    /// The line on which `raw` began.
    line: usize,
    heading: Option<u8>,
    is_done: bool,
    after_break: bool,
    depth: usize,
    quoted: usize,
    /// The column of the bullet of each item that is open.
    bullets: Vec<usize>,
    /// That of the line on which `raw` began, if that goes on from another.
    margin: Option<Margin>,
    has_bullet: bool,
    footnote: Option<String>,
    /// Whether the footnote's label is still to be put before its text.
    owes_label: bool,
    /// How many elements that are no prose hold the current text.
    muted: usize,
    in_plugin_block: bool,
    in_bare_link: bool,
    cells: Vec<String>,
    columns: Vec<String>,
}

impl Reader {
    fn read(text: &str, lines_before: usize) -> Body {
        let mut reader = Self::default();
        let mut position = Position::START;
        let mut counted = 0;
        for (event, span) in Parser::new_ext(text, OPTIONS).into_offset_iter() {
            if span.start > counted {
                counted = span.start;
                position = position.advance(text, counted);
            }
            let line = lines_before + position.line;
            if std::mem::take(&mut reader.after_break) && !reader.continues(&text[span.start..]) {
                reader.flush();
                reader.margin = Some(reader.margin_at(text, span.start));
            }
            match event {
                Event::Start(Tag::Item) => reader.bullets.push(margin_of(text, span.start).1),
                Event::Start(Tag::TableRow) => reader.marker_under_table(text, span.clone(), line),
                _ => {}
            }
            if reader.raw.is_empty() && reader.cells.is_empty() {
                reader.line = line;
            }
            reader.take(event, line);
        }
        reader.flush();
        reader.body
    }

    fn margin_at(&self, text: &str, at: usize) -> Margin {
        let (quoted, column) = if self.depth + self.quoted > 0 { margin_of(text, at) } else { (0, 0) };
        let depth = self.bullets.iter().filter(|bullet| **bullet + 1 < column).count();
        Margin { depth, quoted: quoted.min(self.quoted), has_bullet: false }
    }

    /// Markdown takes the line under a table for one more row.
    fn marker_under_table(&mut self, text: &str, row: Span, line: usize) {
        let written = text.get(row.clone()).filter(|written| !written.contains('|'));
        if let Some(title) = written.and_then(inline::marker) {
            (self.line, self.margin) = (line, Some(self.margin_at(text, row.start)));
            self.push(Form::Text, Part::new(Some(title), ""), Vec::new());
            self.margin = None;
        }
    }

    /// Obsidian shows each line break, so a line stands alone unless it was plainly wrapped.
    fn continues(&self, next: &str) -> bool {
        let next = next.lines().next().unwrap_or_default();
        let has_label = next
            .split_once(':')
            .is_some_and(|(label, _)| label.split(' ').count() <= 4 && !label.ends_with("(known to"));
        let unfinished = !self.tail().trim_end().ends_with(['.', '!', '?', ':', '"', '”', ')']);
        let is_long = self.raw.len() > 55 || next.starts_with(char::is_lowercase);
        let is_wrapped = !has_label && !self.raw.starts_with("[!") && unfinished && is_long;
        // Joined to the line above or below, `**GM Notes**` would mark nothing.
        (is_wrapped || footnote::is_unfinished(&self.raw))
            && inline::marker(&self.raw).or(inline::marker(next)).is_none()
    }

    /// The end of the text so far. A line of embeds leaves only spaces, too many to trim for each of them.
    fn tail(&self) -> &str {
        self.raw.get(self.raw.floor_char_boundary(self.raw.len().saturating_sub(64))..).unwrap_or_default()
    }

    fn take(&mut self, event: Event, line: usize) {
        match event {
            Event::Start(tag) => self.open(tag, line),
            Event::End(tag) => self.close(tag),
            Event::Text(text) if self.in_plugin_block => {
                if let Some((_, data)) = self.body.plugin_data.last_mut() {
                    data.push_str(&text);
                }
            }
            Event::Text(_) | Event::Code(_) if self.muted > 0 => {}
            Event::Text(text) if self.in_bare_link => self.raw.push_str(inline::link_name(&text)),
            Event::Text(text) => self.raw.push_str(&text),
            // Inline queries and plugin widgets are written as code.
            Event::Code(code) if !code.contains(['=', '[', ':', '$', '(']) => self.raw.push_str(&code),
            Event::SoftBreak | Event::HardBreak => {
                self.raw.push(' ');
                self.after_break = true;
            }
            Event::InlineHtml(tag) if tag.starts_with("<br") => self.raw.push(' '),
            Event::FootnoteReference(label) if self.muted == 0 => self.raw.extend(["[^", &label, "]"]),
            Event::TaskListMarker(ticked) => self.is_done = ticked,
            _ => {}
        }
    }

    fn open(&mut self, tag: Tag, line: usize) {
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
            Tag::Image { .. } | Tag::Strikethrough => self.muted += 1,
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
                    Tag::Item => self.has_bullet = true,
                    Tag::FootnoteDefinition(label) => {
                        (self.footnote, self.owes_label) = (Some(label.to_lowercase()), true)
                    }
                    Tag::Paragraph if std::mem::take(&mut self.owes_label) => {
                        self.raw.extend(self.footnote.iter().flat_map(|label| ["[^", label, "]: "]))
                    }
                    Tag::BlockQuote(_) => self.quoted += 1,
                    Tag::CodeBlock(CodeBlockKind::Fenced(language)) => {
                        self.muted += 1;
                        self.in_plugin_block = language.starts_with("RpgManager");
                        if self.in_plugin_block {
                            self.body.plugin_data.push((line + 1, String::new()));
                        }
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
                    TagEnd::Item => drop(self.bullets.pop()),
                    TagEnd::FootnoteDefinition => self.footnote = None,
                    TagEnd::BlockQuote(_) => self.quoted = self.quoted.saturating_sub(1),
                    TagEnd::CodeBlock => (self.muted, self.in_plugin_block) = (0, false),
                    _ => {}
                }
            }
        }
    }

    /// A row's first cell labels the rest. Cells under a column for secrets are set apart.
    fn row(&mut self) {
        let cells = std::mem::take(&mut self.cells);
        let mut shown = Vec::new();
        let mut secret = Vec::new();
        for (index, cell) in cells.iter().enumerate().filter(|(_, cell)| !cell.is_empty()) {
            let column = self.columns.get(index).map_or("", String::as_str);
            if SECRET_MARKS.is_in(column) {
                secret.push(Part::new(Some(column), cell));
            } else if index > 0 && cells.len() > 2 && !column.is_empty() {
                shown.push(format!("{column}: {cell}"));
            } else {
                shown.push(cell.clone());
            }
        }
        if let [label, values @ ..] = shown.as_slice()
            && !values.is_empty()
        {
            self.push(Form::Text, Part::new(Some(label), &values.join("; ")), Vec::new());
        }
        for part in secret {
            self.push(Form::Hidden, part, Vec::new());
        }
        self.links.clear();
    }

    fn flush(&mut self) {
        let raw = std::mem::take(&mut self.raw);
        let words = raw.split(|c: char| c.is_whitespace() || c.is_control());
        // Each part of the line gets a copy, so of very many only those that mark a secret are kept.
        let mut seen = HashSet::new();
        let is_kept = |tag: &&str| seen.insert((*tag).to_owned()) && (seen.len() <= 64 || SECRET_MARKS.is_in(tag));
        let tags: Vec<String> =
            words.filter(|word| inline::is_tag(word)).map(|tag| &tag[1..]).filter(is_kept).map(str::to_owned).collect();
        let callout = raw.trim_start().strip_prefix("[!").and_then(|rest| rest.split_once(']'));
        if let Some(level) = self.heading.take() {
            self.push(Form::Heading(level), Part::new(None, &raw), tags);
        } else if let Some((kind, title)) = callout.filter(|_| self.quoted > 0) {
            self.push(Form::Callout, Part::new(Some(kind), title.trim_start_matches(['+', '-'])), tags);
        } else if !raw.is_empty() {
            let form = if std::mem::take(&mut self.is_done) { Form::Done } else { Form::Text };
            let mut parts = inline::parts(&raw);
            if parts.is_empty() && !tags.is_empty() {
                parts.push(Part::new(None, ""));
            }
            // A line that is bold throughout serves as a small heading.
            let bold = raw.trim().strip_prefix(EMPHASIS_START).and_then(|rest| rest.strip_suffix(EMPHASIS_END));
            let bold = bold.filter(|title| title.len() < 40 && !title.contains([EMPHASIS_END, '.', ':', '"']));
            if let Some(title) = inline::marker(&raw).or(bold) {
                parts = vec![Part::new(Some(title), "")];
            }
            parts.into_iter().for_each(|part| self.push(form, part, tags.clone()));
        }
        self.links.clear();
        self.margin = None;
    }

    fn push(&mut self, form: Form, part: Part, tags: Vec<String>) {
        // A line's links go to the part that shows them, or else to each of its parts.
        let shown = |link: &&String| part.text.contains(inline::link_name(link));
        let mut links: Vec<String> = self.links.iter().take(64).filter(shown).cloned().collect();
        if links.is_empty() && part.label.is_none()
            || self.links.len() == 1 && self.body.blocks.last().is_none_or(|last| last.line != self.line)
        {
            links = self.links.iter().take(64).cloned().collect();
        }
        let Part { label, text } = part;
        let own = Margin { depth: self.depth, quoted: self.quoted, has_bullet: std::mem::take(&mut self.has_bullet) };
        self.body.blocks.push(Block {
            form,
            label,
            text,
            line: self.line,
            depth: self.depth,
            quoted: self.quoted,
            margin: self.margin.unwrap_or(own),
            footnote: self.footnote.clone(),
            links,
            tags,
        });
    }
}

/// How many quotes the line at `at` is written in, and how far it is indented within them.
fn margin_of(text: &str, at: usize) -> (usize, usize) {
    let line =
        text.get(text.get(..at).and_then(|before| before.rfind('\n')).map_or(0, |end| end + 1)..).unwrap_or_default();
    let margin = line.split(|c| !matches!(c, ' ' | '\t' | '>')).next().unwrap_or_default();
    let indent = margin.rsplit_once('>').map_or(margin, |(_, rest)| rest.strip_prefix(' ').unwrap_or(rest));
    (margin.matches('>').count(), indent.len() + 3 * indent.matches('\t').count())
}

fn is_field(name: &str) -> bool {
    FIELDS.has(&fold_phrase(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Vec<String> {
        let show = |b: Block| format!("{} {:?} {}|{}", b.line, b.form, b.label.unwrap_or_default(), b.text);
        Body::read(text, 0).blocks.into_iter().map(show).collect()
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
