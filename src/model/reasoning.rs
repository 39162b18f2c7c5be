//! Parts a reply from reasoning that is written into it between tags, as the pieces arrive.

/// The last two of each are Gemma's.
const OPENING: &[&str] = &["<think>", "<thinking>", "<thought>", "<|channel>"];
const CLOSING: &[&str] = &["</think>", "</thinking>", "</thought>", "<channel|>"];

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Part {
    Text(String),
    Reasoning,
    /// A closing tag that nothing opened: all before it was reasoning.
    LoneClosingTag,
}

#[derive(Default)]
pub(super) struct Splitter {
    /// What may be the start of a tag.
    held: String,
    is_inside: bool,
}

impl Splitter {
    pub fn push(&mut self, piece: &str) -> Vec<Part> {
        let whole = std::mem::take(&mut self.held) + piece;
        let (mut parts, mut text, mut rest) = (Vec::new(), String::new(), whole.as_str());
        while let Some((before, from_bracket)) = rest.find('<').and_then(|at| rest.split_at_checked(at)) {
            text.push_str(before);
            let after = |tags: &[&str]| tags.iter().find_map(|tag| from_bracket.strip_prefix(tag));
            if let Some(after) = after(OPENING) {
                parts.extend(self.part(&mut text));
                (self.is_inside, rest) = (true, after);
            } else if let Some(after) = after(CLOSING) {
                text.clear();
                parts.push(if self.is_inside { Part::Reasoning } else { Part::LoneClosingTag });
                (self.is_inside, rest) = (false, after);
            } else if OPENING.iter().chain(CLOSING).any(|tag| tag.starts_with(from_bracket)) {
                (self.held, rest) = (from_bracket.to_owned(), "");
            } else {
                text.push('<');
                rest = from_bracket.strip_prefix('<').unwrap_or_default();
            }
        }
        text.push_str(rest);
        parts.extend(self.part(&mut text));
        parts
    }

    /// What was held back for a tag that never came. Reasoning that was never closed stays reasoning.
    pub fn finish(&mut self) -> Option<Part> {
        let mut held = std::mem::take(&mut self.held);
        self.part(&mut held)
    }

    /// Whether the next piece starts outside any tag.
    pub fn is_idle(&self) -> bool {
        !self.is_inside && self.held.is_empty()
    }

    fn part(&self, text: &mut String) -> Option<Part> {
        let text = std::mem::take(text);
        (!text.is_empty()).then_some(if self.is_inside { Part::Reasoning } else { Part::Text(text) })
    }
}
