//! A note's frontmatter, read key by key so that one bad line loses only itself.

use super::yaml::{self, Pair, Style, Value, Yaml};
use crate::text::{Position, Span, fold_phrase};

/// Frontmatter is typed by hand; past this size it is something else.
const LARGEST: usize = 1 << 20;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    /// Folded words. A nested key follows its parents': `stats hp`.
    pub key: String,
    pub values: Vec<String>,
    /// How and where each value is written.
    pub places: Vec<(Style, Span)>,
    /// The bytes of the key and all its values.
    pub span: Span,
    /// That of the outermost key.
    pub line: usize,
}

#[derive(Debug, Default)]
pub struct Frontmatter {
    /// The outermost keys. One that is not valid YAML has its lines as a list.
    pub(super) pairs: Vec<Pair>,
    /// Every key, nested ones too, with the texts that it holds.
    pub entries: Vec<Entry>,
    /// What could not be read, by line. The messages quote nothing, as the text may be secret.
    pub faults: Vec<(usize, String)>,
    /// The bytes between the fences.
    pub(super) inside: Span,
    /// The byte at which the body starts.
    pub end: usize,
}

impl Frontmatter {
    pub fn is_transcript(&self) -> bool {
        self.entries.iter().any(|entry| entry.key == "type" && entry.values.iter().any(|value| value == "transcript"))
    }

    pub fn read(text: &str) -> Self {
        let start = text.len() - text.trim_start().len();
        let mut lines = text[start..].split_inclusive('\n');
        let Some(fence) = lines.next().filter(|line| line.trim_end() == "---") else {
            return Self::default();
        };
        let inside = start + fence.len();
        let first_content = lines.clone().find(|line| !line.trim().is_empty() && !line.starts_with('#'));
        if !first_content.is_some_and(|line| line.contains(':') || line.trim_end() == "---") {
            return Self::default();
        }
        let fence_line = Position::START.advance(text, start).line;
        let closed = inside + lines.clone().take_while(|line| line.trim_end() != "---").map(str::len).sum::<usize>();
        // A `---` far below may be a scene break, with the real fence forgotten.
        let keyed = inside + keyed_length(&text[inside..closed]);
        let has_prose = text[keyed..closed].trim_start().starts_with("# ")
            && keyed > inside
            && yaml::parse(text, inside..closed, 1).is_err();
        let Some(closing) = text[closed..].split_inclusive('\n').next().filter(|_| !has_prose) else {
            // Read as body, an unclosed block would expose its `secret:` key.
            let mut found = Self::of_keys(text, inside..keyed, fence_line + 1);
            let fault = "the frontmatter is not closed; add a line of `---` after its last key";
            found.faults.insert(0, (fence_line, fault.to_owned()));
            return found;
        };
        Self { end: closed + closing.len(), ..Self::of_keys(text, inside..closed, fence_line + 1) }
    }

    /// Reads the YAML `within` a note, which starts on `first_line`.
    pub(super) fn of_keys(note: &str, within: Span, first_line: usize) -> Self {
        let mut found = Self { inside: within.clone(), end: within.end, ..Self::default() };
        if within.len() > LARGEST {
            let fault = "the frontmatter is over the limit of 1 MiB and was skipped; move long text to the body";
            found.faults.push((first_line, fault.to_owned()));
            return found;
        }
        match yaml::parse(note, within.clone(), first_line) {
            Ok(Yaml { value: Value::Map(pairs), .. }) => found.pairs = pairs,
            whole => {
                let limit = whole.err().filter(|error| error.message.contains("over the limit"));
                found.faults.extend(limit.map(|error| (error.line, error.message)));
                let spaced = note.get(..within.end).unwrap_or_default().replace('\t', " ");
                chunks(&spaced, within, first_line).for_each(|(span, line)| found.add_chunk(&spaced, span, line));
            }
        }
        found.pairs.iter_mut().for_each(|pair| rejoin_sentences(&mut pair.value));
        found.pairs.iter().for_each(|pair| flatten(pair.name(), pair, pair.key.line, &mut found.entries));
        found
    }

    fn add_chunk(&mut self, note: &str, span: Span, line: usize) {
        if let Ok(Yaml { value: Value::Map(pairs), .. }) = yaml::parse(note, span.clone(), line) {
            return self.pairs.extend(pairs);
        }
        let placed = |value, span| Yaml { value, span, line, style: Style::Plain };
        let (key, rest) = note[span.clone()].split_once(':').unwrap_or_default();
        let mut end = span.end - rest.len();
        let items = rest.split_inclusive('\n').filter_map(|written| {
            let start = end;
            end += written.len();
            let text = written.trim().trim_start_matches("- ").trim_matches(['"', '\'']);
            // Unbalanced brackets are not what was meant, so only text and whole links are kept.
            let text =
                if text.contains("[[") && text.contains("]]") { text } else { text.trim_matches(['[', ']', '|', '>']) };
            let start = start + written.find(text).filter(|_| !text.is_empty())?;
            Some(placed(Value::Text(text.to_owned()), start..start + text.len()))
        });
        let value = placed(
            Value::List(items.collect()),
            span.end - rest.len()..span.start + note[span.clone()].trim_end().len(),
        );
        self.pairs.push(Pair { key: placed(Value::Text(key.to_owned()), span.start..span.start + key.len()), value });
        self.faults
            .push((line, "invalid YAML in the frontmatter, read as plain text; put the value in quotes".to_owned()));
    }
}

/// YAML reads `- He did it (known to: Ann)` as a key and a value.
fn rejoin_sentences(yaml: &mut Yaml) {
    match &mut yaml.value {
        Value::List(items) => {
            for item in items {
                if let [pair] = item.pairs()
                    && let Some(rest) = pair.value.text().filter(|_| pair.name().split(' ').count() > 2)
                {
                    item.value = Value::Text(format!("{}: {rest}", pair.name()));
                }
                rejoin_sentences(item);
            }
        }
        Value::Map(pairs) => pairs.iter_mut().for_each(|pair| rejoin_sentences(&mut pair.value)),
        Value::Null | Value::Text(_) => {}
    }
}

fn flatten(key: &str, pair: &Pair, line: usize, entries: &mut Vec<Entry>) {
    let mut entry = Entry { key: fold_phrase(key), values: Vec::new(), places: Vec::new(), span: pair.span(), line };
    let mut waiting = vec![&pair.value];
    while let Some(yaml) = waiting.pop() {
        match (yaml.text(), &yaml.value) {
            (Some(text), _) => {
                entry.values.push(text);
                entry.places.push((yaml.style, yaml.span.clone()));
            }
            (_, Value::List(items)) => waiting.extend(items.iter().rev()),
            _ => {
                yaml.pairs().iter().for_each(|inner| flatten(&format!("{key} {}", inner.name()), inner, line, entries))
            }
        }
    }
    entries.push(entry);
}

fn starts_key(line: &str) -> bool {
    !line.starts_with([' ', '\t', '-', '#']) && line.split_once(':').is_some_and(|(key, _)| key.split(' ').count() <= 4)
}

/// The bytes at the start of `text` that look like keys and their values.
fn keyed_length(text: &str) -> usize {
    let (mut length, mut offset, mut after_blank) = (0, 0, false);
    for line in text.split_inclusive('\n') {
        offset += line.len();
        let is_blank = line.trim().is_empty();
        if starts_key(line) || (!is_blank && (line.starts_with([' ', '\t']) || !(after_blank || line.starts_with('#'))))
        {
            length = offset;
        } else if !is_blank && !line.starts_with('#') {
            break;
        }
        after_blank = is_blank || line.starts_with('#');
    }
    length
}

/// The bytes of each top-level key and the lines that belong to it, with the number of its first line.
fn chunks(note: &str, within: Span, first_line: usize) -> impl Iterator<Item = (Span, usize)> + use<> {
    let mut chunks: Vec<(Span, usize)> = Vec::new();
    let mut end = within.start;
    for (number, line) in (first_line..).zip(note.get(within).unwrap_or_default().split_inclusive('\n')) {
        end += line.len();
        match chunks.last_mut() {
            Some((chunk, _)) if !starts_key(line) => chunk.end = end,
            None if line.starts_with('#') || line.trim().is_empty() => {}
            _ => chunks.push((end - line.len()..end, number)),
        }
    }
    chunks.into_iter()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Vec<(String, String, usize)> {
        Frontmatter::read(text).entries.into_iter().map(|e| (e.key, e.values.join("|"), e.line)).collect()
    }

    fn entry(key: &str, values: &str, line: usize) -> (String, String, usize) {
        (key.to_owned(), values.to_owned(), line)
    }

    #[test]
    fn keeps_lines_and_unquoted_links() {
        let found = read("\r\n---\r\nMax_HP: 9\r\nlocation: [[Old Mill]]\r\n---\r\nBody");
        assert_eq!(found, [entry("max hp", "9", 3), entry("location", "[[Old Mill]]", 4)]);
    }

    #[test]
    fn a_bad_line_loses_only_itself() {
        let text = "---\ntype: npc\nsecret: he said: no\nstatus: dead\n---\n";
        assert_eq!(
            read(text),
            [entry("type", "npc", 2), entry("secret", "he said: no", 3), entry("status", "dead", 4)]
        );
        assert_eq!(Frontmatter::read(text).faults.len(), 1);
    }

    #[test]
    fn an_unclosed_block_does_not_become_body() {
        for text in ["---\nsecret: a spy\n\n# Ann\nA cook.", "---\nsecret: a spy\n# Ann\nA cook.\n\n---\nMore."] {
            assert!(text[Frontmatter::read(text).end..].trim_start().starts_with("# Ann"));
            assert_eq!(read(text), [entry("secret", "a spy", 2)]);
        }
    }
}
