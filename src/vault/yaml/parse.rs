//! Builds the tree from the parser's events.

use std::collections::{BTreeSet, HashMap, HashSet};

use saphyr_parser::{Event, Parser, ScalarStyle};

use super::{Pair, Style, Value, Yaml};
use crate::text::Span;

const DEEPEST: usize = 64;
/// In bytes of text, with each value counted as `VALUE_BYTES` more.
const LARGEST_REPEAT: usize = 2 << 20;
const VALUE_BYTES: usize = 8;
/// Deeper than anyone indents.
const PADDING: usize = 80;
/// In bytes, over all the readings that it takes to find the lines that need padding.
const MOST_REREAD: usize = 64 << 20;

#[derive(Debug)]
pub struct Error {
    pub line: usize,
    pub message: String,
}

/// Reads the bytes `within` a file, the first of which is on `first_line`.
pub fn parse(file: &str, within: Span, first_line: usize) -> Result<Yaml, Error> {
    let mut source = Source { file, within, first_line, padded: BTreeSet::new() };
    let mut reread = 0;
    loop {
        match Builder::new(&source).document() {
            // Obsidian and most other readers let quotes and brackets go on at any indentation. This parser does not.
            Err(Halt::Outdented(lines, _))
                if reread < MOST_REREAD && lines.iter().any(|it| !source.padded.contains(it)) =>
            {
                source.padded.extend(lines);
                reread += source.within.len();
            }
            Err(Halt::Outdented(_, error) | Halt::Invalid(error)) => return Err(error),
            Ok(yaml) => return Ok(yaml),
        }
    }
}

struct Source<'a> {
    file: &'a str,
    within: Span,
    first_line: usize,
    /// The starts of the lines that the parser is shown with more indentation.
    padded: BTreeSet<usize>,
}

impl Source<'_> {
    /// What the parser is shown, each with the byte that it stands for.
    fn chars(&self) -> impl Iterator<Item = (usize, char)> + '_ {
        let chars = self.file.get(self.within.clone()).unwrap_or_default().char_indices();
        chars.map(|(at, c)| (self.within.start + at, c)).flat_map(|(at, c)| {
            std::iter::repeat_n((at, ' '), if self.padded.contains(&at) { PADDING } else { 0 }).chain([(at, c)])
        })
    }

    fn from(&self, at: usize) -> &str {
        self.file.get(at..self.within.end).unwrap_or_default()
    }

    /// The end of the quoted text that starts at a byte.
    fn quote_end(&self, start: usize) -> Option<usize> {
        let mut chars = self.from(start).char_indices().peekable();
        let (_, quote) = chars.next().filter(|(_, c)| matches!(c, '"' | '\''))?;
        while let Some((at, c)) = chars.next() {
            let escapes =
                if quote == '"' { c == '\\' } else { c == quote && chars.peek().is_some_and(|it| it.1 == quote) };
            if escapes {
                chars.next();
            } else if c == quote {
                return Some(start + at + 1);
            }
        }
        None
    }

    /// What pasting leaves on a line or the one above it, which the parser's own words do not name.
    fn unseen_cause(&self, line: usize) -> Option<&'static str> {
        let mut near = self.from(self.within.start).lines().take(line).skip(line.saturating_sub(2));
        near.find_map(|line| match line.trim_start_matches(' ') {
            line if line.starts_with('\t') => Some("it is indented with a tab; use spaces"),
            line if line.starts_with("```") => Some("it is in a code fence; delete the ``` lines"),
            line if line.starts_with('\u{a0}') || line.contains(":\u{a0}") => {
                Some("it has a no-break space; type a plain one")
            }
            _ => None,
        })
    }
}

enum Halt {
    /// With the starts of the lines that more indentation would mend.
    Outdented(Vec<usize>, Error),
    Invalid(Error),
}

/// A collection whose end has not been met.
struct Open {
    yaml: Yaml,
    is_map: bool,
    anchor: usize,
    items: Vec<Yaml>,
    /// The builder's `size` when it began.
    size: usize,
}

struct Builder<'a> {
    source: &'a Source<'a>,
    /// The byte of each character, since the parser counts characters.
    bytes: Vec<usize>,
    open: Vec<Open>,
    /// Each with its size.
    anchors: HashMap<usize, (Yaml, usize)>,
    size: usize,
    repeated: usize,
}

fn refusal<T>(line: usize, message: impl Into<String>) -> Result<T, Halt> {
    Err(Halt::Invalid(Error { line, message: message.into() }))
}

fn too_deep() -> String {
    format!("YAML is nested over the limit of {DEEPEST} levels; close or flatten its brackets")
}

impl<'a> Builder<'a> {
    fn new(source: &'a Source) -> Self {
        let bytes = source.chars().map(|(at, _)| at).collect();
        Self { source, bytes, open: Vec::new(), anchors: HashMap::new(), size: 0, repeated: 0 }
    }

    fn byte(&self, index: usize) -> usize {
        self.bytes.get(index).copied().unwrap_or(self.source.within.end)
    }

    fn document(mut self) -> Result<Yaml, Halt> {
        let source = self.source;
        let mut root = None;
        for next in Parser::new_from_iter(source.chars().map(|(_, c)| c)) {
            let (event, at) = next.map_err(|error| self.halt(&error))?;
            let span = self.byte(at.start.index())..self.byte(at.end.index());
            let line = source.first_line + at.start.line().saturating_sub(1);
            let Some(yaml) = self.take(event, Yaml { span, line, ..Yaml::default() })? else { continue };
            match self.open.last_mut() {
                Some(parent) => parent.items.push(yaml),
                None if root.is_none() => root = Some(yaml),
                None => return refusal(line, "invalid YAML: a second document starts here; delete its `---`"),
            }
        }
        Ok(root.unwrap_or(Yaml { line: source.first_line, ..Yaml::default() }))
    }

    fn halt(&self, error: &saphyr_parser::ScanError) -> Halt {
        let (source, info, at) = (self.source, error.info(), self.byte(error.marker().index()));
        let message = match source.unseen_cause(error.marker().line()) {
            _ if info.contains("recursion limit") => too_deep(),
            cause => format!("invalid YAML: {}", cause.unwrap_or(info)),
        };
        let error = Error { line: source.first_line + error.marker().line().saturating_sub(1), message };
        let lines = match source.quote_end(at).filter(|_| info.contains("indentation in quoted")) {
            Some(end) => source.file[at..end].match_indices('\n').map(|(found, _)| at + found + 1).collect(),
            None if info.starts_with("invalid indentation")
                && self.open.iter().any(|it| it.yaml.style == Style::Flow) =>
            {
                vec![source.file[..at].rfind('\n').map_or(0, |found| found + 1)]
            }
            None => return Halt::Invalid(error),
        };
        Halt::Outdented(lines, error)
    }

    /// The value that this event completes. `yaml` has the event's place.
    fn take(&mut self, event: Event, mut yaml: Yaml) -> Result<Option<Yaml>, Halt> {
        let written = self.source.file.get(yaml.span.clone()).unwrap_or_default();
        let before = self.size;
        let (anchor, size) = match event {
            Event::Scalar(text, style, anchor, tag) => {
                yaml.span.end = self
                    .source
                    .quote_end(yaml.span.start)
                    .filter(|_| !text.is_empty() || style != ScalarStyle::Plain)
                    .unwrap_or(yaml.span.start + written.trim_end().len());
                yaml.style = match style {
                    _ if anchor > 0 || tag.is_some() => Style::Decorated,
                    ScalarStyle::Plain => Style::Plain,
                    ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted => Style::Quoted,
                    ScalarStyle::Literal | ScalarStyle::Folded => Style::Block,
                };
                self.size += text.len() + VALUE_BYTES;
                if style != ScalarStyle::Plain || !matches!(&*text, "" | "~" | "null" | "Null" | "NULL") {
                    yaml.value = Value::Text(text.into_owned());
                } else if text.is_empty() && yaml.style == Style::Plain {
                    yaml.span.end = yaml.span.start;
                }
                (anchor, before)
            }
            Event::Alias(anchor) => {
                let Some((target, size)) = self.anchors.get(&anchor) else {
                    return refusal(yaml.line, "invalid YAML: this alias stands inside its own anchor");
                };
                (self.size, self.repeated) = (self.size + size, self.repeated + size);
                if self.repeated > LARGEST_REPEAT {
                    let message =
                        "YAML aliases repeat over the limit of 2 MiB of text; write the values out or use fewer";
                    return refusal(yaml.line, message);
                } else if self.open.len() + depth(target) > DEEPEST {
                    return refusal(yaml.line, too_deep());
                }
                return Ok(Some(Yaml { value: target.value.clone(), style: Style::Decorated, ..yaml }));
            }
            Event::SequenceStart(..) | Event::MappingStart(..) if self.open.len() >= DEEPEST => {
                return refusal(yaml.line, too_deep());
            }
            Event::SequenceStart(anchor, ref tag) | Event::MappingStart(anchor, ref tag) => {
                yaml.style = match written.chars().next() {
                    _ if anchor > 0 || tag.is_some() => Style::Decorated,
                    Some('[' | '{') => Style::Flow,
                    _ => Style::Plain,
                };
                self.size += VALUE_BYTES;
                let is_map = matches!(event, Event::MappingStart(..));
                self.open.push(Open { yaml, is_map, anchor, items: Vec::new(), size: before });
                return Ok(None);
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let Some(Open { yaml: start, is_map, anchor, items, size }) = self.open.pop() else { return Ok(None) };
                let bracket =
                    (start.style != Style::Plain && written.starts_with([']', '}'])).then_some(yaml.span.start + 1);
                let end = bracket.or(items.iter().map(|item| item.span.end).max()).unwrap_or(start.span.end);
                let value = if is_map { Value::Map(paired(items)?) } else { Value::List(items) };
                yaml = Yaml { value, span: start.span.start..end, ..start };
                (anchor, size)
            }
            _ => return Ok(None),
        };
        if anchor > 0 {
            self.anchors.insert(anchor, (yaml.clone(), self.size - size));
        }
        Ok(Some(yaml))
    }
}

fn depth(yaml: &Yaml) -> usize {
    match &yaml.value {
        Value::List(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Map(pairs) => 1 + pairs.iter().map(|it| depth(&it.key).max(depth(&it.value))).max().unwrap_or(0),
        Value::Null | Value::Text(_) => 0,
    }
}

/// A mapping's own pairs, then those that `<<` merges into it.
fn paired(items: Vec<Yaml>) -> Result<Vec<Pair>, Halt> {
    let (mut pairs, mut merged, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    let mut items = items.into_iter();
    while let Some(pair) = items.next().zip(items.next()).map(|(key, value)| Pair { key, value }) {
        if pair.name() == "<<" {
            let sources = if let Value::List(many) = pair.value.value { many } else { vec![pair.value] };
            merged.extend(sources.iter().flat_map(Yaml::pairs).cloned());
        } else if pair.name().is_empty() || seen.insert(pair.name().to_owned()) {
            pairs.push(pair);
        } else {
            return refusal(pair.key.line, format!("`{}` is given twice; keep one", pair.name()));
        }
    }
    pairs.extend(merged.into_iter().filter(|pair| seen.insert(pair.name().to_owned())));
    Ok(pairs)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Yaml, Error> {
        parse(text, 0..text.len(), 1)
    }

    #[test]
    fn a_value_has_its_bytes_and_its_line() {
        let text = "é: pl é # c\r\nq: 'it''s' # c\nb: |\n  é\n\nf: [a, [[B]] ] # c\nl:\n  - x\n# c\nn:\n";
        let yaml = read(text).unwrap();
        let found: Vec<_> = yaml.pairs().iter().map(|it| (&text[it.value.span.clone()], it.key.line)).collect();
        assert_eq!(found, [("pl é", 1), ("'it''s'", 2), ("|\n  é", 3), ("[a, [[B]] ]", 6), ("- x", 7), ("", 10)]);
    }

    #[test]
    fn quotes_and_brackets_go_on_at_any_indentation() {
        let text = "- a: \"one\n  two: 2\"\n  b: [\n  x,\n]\n  c: é\n";
        let Value::List(items) = read(text).unwrap().value else { panic!("not a list") };
        assert_eq!(items[0].get("a").unwrap().text().unwrap(), "one two: 2");
        assert_eq!(&text[items[0].get("b").unwrap().span.clone()], "[\n  x,\n]");
        assert_eq!(&text[items[0].get("c").unwrap().span.clone()], "é");
    }

    #[test]
    fn names_what_pasting_left() {
        for (text, cause) in [("a:\n\tb: 1", "tab"), ("```yaml\na: 1\n```", "fence"), ("a:\u{a0}1\nb: 2", "no-break")] {
            assert!(read(text).unwrap_err().message.contains(cause), "{text}");
        }
    }

    #[test]
    fn refuses_deep_brackets_and_alias_bombs() {
        assert!(read(&"[".repeat(20_000)).unwrap_err().message.contains("nested"));
        let flat = format!("a: &a [{}]\nb: [{}]", "x,".repeat(2500), "*a,".repeat(2500));
        assert!(read(&flat).unwrap_err().message.contains("aliases"));
        let chain: String = (0..99).map(|n| format!("k{}: &a{} [*a{n}]\n", n + 1, n + 1)).collect();
        assert!(read(&format!("k0: &a0 x\n{chain}")).unwrap_err().message.contains("nested"));
    }

    #[test]
    fn a_mapping_outranks_what_it_merges() {
        let yaml = read("a: &a {x: 1, y: 1}\nb:\n  <<: *a\n  y: 2").unwrap();
        assert_eq!(["x", "y"].map(|key| yaml.get("b").unwrap().get(key).unwrap().text().unwrap()), ["1", "2"]);
    }
}
