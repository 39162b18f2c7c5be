//! What a note's body is read into.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Heading(u8),
    Text,
    /// A list item with a ticked box.
    Done,
    /// The first line of a callout: its label is the type and its text the title.
    Callout,
    /// A `%% comment %%`, a spoiler, a hidden element or an aside.
    Hidden,
}

/// Where a line's own margin puts it. Markdown keeps an unindented line in the list or quote above it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Margin {
    pub depth: usize,
    pub quoted: usize,
    pub has_bullet: bool,
}

#[derive(Debug, Clone)]
pub struct Block {
    pub form: Form,
    pub label: Option<String>,
    pub text: String,
    pub line: usize,
    /// How many lists hold the block.
    pub depth: usize,
    /// How many quotes or callouts hold it.
    pub quoted: usize,
    pub margin: Margin,
    /// The label of the footnote that it is part of, if the note refers to that anywhere.
    pub footnote: Option<String>,
    /// Link targets as written.
    pub links: Vec<String>,
    pub tags: Vec<String>,
}

impl Block {
    /// Its level, if it heads a section of the note and not of a quote.
    pub fn level(&self) -> Option<u8> {
        match self.form {
            Form::Heading(level) if self.quoted == 0 => Some(level),
            _ => None,
        }
    }
}
