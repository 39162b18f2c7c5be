//! What a note's body is read into.

use super::visibility::Ground;
use crate::text::Span;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Heading(u8),
    Text,
    /// A list item with a ticked box.
    Done,
    /// The first line of a callout: its label is the type and its text the title.
    Callout,
    /// What a mark has lifted out of the text around it: a comment, an aside, a sentence.
    Hidden,
    /// Words that are no prose, though their names count: a caption, a cancelled task, a plugin's box.
    /// Its links are the notes that it embeds.
    Scrap,
}

#[derive(Debug, Clone)]
pub struct Block {
    pub form: Form,
    pub label: Option<String>,
    pub text: String,
    /// A list item with an empty box.
    pub is_unticked: bool,
    pub line: usize,
    /// How many lists hold the block.
    pub depth: usize,
    /// How many quotes or callouts hold it.
    pub quoted: usize,
    /// The bytes of its words, with its label.
    pub span: Span,
    /// The strongest mark that covers it.
    pub ground: Option<Ground>,
    /// Link targets as written.
    pub links: Vec<String>,
    pub tags: Vec<String>,
}

impl Block {
    /// Whether the narrator may not read it, on any day.
    pub fn is_hidden(&self) -> bool {
        self.ground.is_some_and(Ground::hides)
    }

    /// Its level, if it heads a section of the note and not of a quote.
    pub fn level(&self) -> Option<u8> {
        match self.form {
            Form::Heading(level) if self.quoted == 0 => Some(level),
            _ => None,
        }
    }
}
