//! A note's frontmatter, read key by key so that one bad line loses only itself.

use gray_matter::{Matter, Pod, engine::Engine};
use serde_yaml::Value;

use super::yaml;
use crate::text::fold_phrase;

/// Frontmatter is typed by hand; past this size it is something else.
const LARGEST: usize = 1 << 20;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    /// Folded words. A nested key follows its parents': `stats hp`.
    pub key: String,
    pub values: Vec<String>,
    pub line: usize,
}

#[derive(Debug, Default)]
pub struct Frontmatter {
    pub entries: Vec<Entry>,
    /// What could not be read, by line. The messages quote nothing, as the text may be secret.
    pub faults: Vec<(usize, String)>,
    /// The byte at which the body starts.
    pub end: usize,
}

/// Hands the matter back as text, because a parsed `Pod` has lost its order and its lines.
struct Verbatim;

impl Engine for Verbatim {
    fn parse(_: &str) -> gray_matter::Result<Pod> {
        Ok(Pod::Null)
    }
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
        let line_at = |offset: usize| text[..offset].matches('\n').count() + 1;
        let first_line = line_at(text.len() - text[inside..].trim_start().len());
        let length = |line: &str| line.len();
        let closed: usize = lines.clone().take_while(|line| line.trim_end() != "---").map(length).sum();
        let mut found = Self::default();
        // A `---` far below may be a scene break, with the real fence forgotten.
        let keyed = keyed_length(&text[inside..inside + closed]);
        let has_prose = text[inside + keyed..inside + closed].trim_start().starts_with("# ")
            && keyed > 0
            && yaml::parse(&text[inside..inside + closed]).is_err();
        if inside + closed < text.len() && !has_prose {
            found.end = inside + closed + text[inside + closed..].split_inclusive('\n').next().map_or(0, length);
            if let Ok(split) = Matter::<Verbatim>::new().parse::<Pod>(&text[start..found.end]) {
                found.add(&split.matter, first_line);
            }
        } else {
            // Read as body, an unclosed block would expose its `secret:` key.
            found.end = inside + keyed;
            found.faults.push((
                line_at(start),
                "the frontmatter is not closed; add a line of `---` after its last key".to_owned(),
            ));
            found.add(text[inside..found.end].trim(), first_line);
        }
        found
    }

    /// Reads YAML whose first line is line `first_line` of the note.
    pub fn add(&mut self, matter: &str, first_line: usize) {
        if matter.len() > LARGEST {
            self.faults.push((
                first_line,
                "the frontmatter is over the limit of 1 MiB and was skipped; move long text to the body".to_owned(),
            ));
            return;
        }
        let chunks = chunks(matter);
        match yaml::parse(matter) {
            Ok(Value::Mapping(mapping)) if mapping.len() == chunks.len() => {
                for ((key, value), (index, _)) in mapping.iter().zip(&chunks) {
                    self.flatten(&yaml::scalar(key).unwrap_or_default(), value, first_line + index);
                }
            }
            whole => {
                if let Err(error) = whole
                    && error.message.contains("over the limit")
                {
                    self.faults.push((first_line + error.line.unwrap_or(1) - 1, error.message));
                }
                chunks.iter().for_each(|(index, chunk)| self.add_chunk(chunk, first_line + index));
            }
        }
    }

    fn add_chunk(&mut self, chunk: &str, line: usize) {
        if let Ok(Value::Mapping(mapping)) = yaml::parse(&chunk.replace('\t', "  ")) {
            for (key, value) in &mapping {
                self.flatten(&yaml::scalar(key).unwrap_or_default(), value, line);
            }
            return;
        }
        let (key, rest) = chunk.split_once(':').unwrap_or_default();
        let key = fold_phrase(key);
        let values = rest.lines().map(|text| text.trim().trim_start_matches("- ").trim_matches(['"', '\'']));
        // Unbalanced brackets are not what was meant, so only text and whole links are kept.
        let values = values.map(|text| {
            if text.contains("[[") && text.contains("]]") { text } else { text.trim_matches(['[', ']', '|', '>']) }
        });
        self.entries.push(Entry {
            key,
            values: values.filter(|text| !text.is_empty()).map(str::to_owned).collect(),
            line,
        });
        self.faults
            .push((line, "invalid YAML in the frontmatter, read as plain text; put the value in quotes".to_owned()));
    }

    fn flatten(&mut self, key: &str, value: &Value, line: usize) {
        let mut values = Vec::new();
        self.gather(key, value, line, &mut values);
        self.entries.push(Entry { key: fold_phrase(key), values, line });
    }

    fn gather(&mut self, key: &str, value: &Value, line: usize, values: &mut Vec<String>) {
        if let Some(text) = yaml::scalar(value).or_else(|| yaml::link(value)) {
            values.push(text);
            return;
        }
        match value {
            Value::Sequence(items) => items.iter().for_each(|item| self.gather(key, item, line, values)),
            Value::Mapping(mapping) => {
                for (inner, value) in mapping {
                    let inner = yaml::scalar(inner).unwrap_or_default();
                    // YAML reads `- He did it (known to: Ann)` as a key and a value.
                    match yaml::scalar(value).filter(|_| inner.split(' ').count() > 2) {
                        Some(rest) => values.push(format!("{inner}: {rest}")),
                        None => self.flatten(&format!("{key} {inner}"), value, line),
                    }
                }
            }
            Value::Tagged(tagged) => self.gather(key, &tagged.value, line, values),
            _ => {}
        }
    }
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

/// Each top-level key with the lines that belong to it, by the index of its first line.
fn chunks(matter: &str) -> Vec<(usize, String)> {
    let mut chunks: Vec<(usize, String)> = Vec::new();
    for (index, line) in matter.lines().enumerate() {
        match chunks.last_mut() {
            Some((_, chunk)) if !starts_key(line) => chunk.extend(["\n", line]),
            None if line.starts_with('#') || line.trim().is_empty() => {}
            _ => chunks.push((index, line.to_owned())),
        }
    }
    chunks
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
