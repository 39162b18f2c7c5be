//! YAML within stated limits, in which every value knows where it stands.

mod node;
mod parse;

pub use node::Node;
pub use parse::parse;

use crate::text::{Span, nearest};

#[derive(Debug, Clone, Default)]
pub struct Yaml {
    pub value: Value,
    pub style: Style,
    /// Its bytes, with any quotes or brackets and without any comment after it.
    pub span: Span,
    pub line: usize,
}

#[derive(Debug, Clone, Default)]
pub enum Value {
    #[default]
    Null,
    /// Numbers and flags too, as they were typed.
    Text(String),
    List(Vec<Yaml>),
    Map(Vec<Pair>),
}

#[derive(Debug, Clone)]
pub struct Pair {
    pub key: Yaml,
    pub value: Yaml,
}

/// How a value is written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Style {
    /// Text without quotes, or a collection laid out by its indentation.
    #[default]
    Plain,
    Quoted,
    /// Text under `|` or `>`.
    Block,
    /// A collection in brackets.
    Flow,
    /// It has an anchor or a tag, or is an alias.
    Decorated,
}

impl Yaml {
    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    pub fn is_list(&self) -> bool {
        matches!(self.value, Value::List(_))
    }

    pub fn pairs(&self) -> &[Pair] {
        if let Value::Map(pairs) = &self.value { pairs } else { &[] }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.pairs().iter().find(|pair| pair.name() == key).map(|pair| &pair.value)
    }

    fn scalar(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    /// The text that its writer meant. YAML reads an unquoted `[[Place]]` as a list inside a list.
    pub fn text(&self) -> Option<String> {
        let Value::List(outer) = &self.value else { return self.scalar().map(str::to_owned) };
        let [Self { value: Value::List(inner), .. }] = outer.as_slice() else { return None };
        let parts: Option<Vec<&str>> = inner.iter().map(Self::scalar).collect();
        Some(format!("[[{}]]", parts?.join(", ")))
    }
}

impl Pair {
    /// The key as it was typed.
    pub fn name(&self) -> &str {
        self.key.scalar().unwrap_or_default()
    }

    pub fn span(&self) -> Span {
        self.key.span.start..self.value.span.end.max(self.key.span.end)
    }
}

pub fn flag(text: &str) -> Option<bool> {
    match text.trim().to_lowercase().as_str() {
        "true" | "yes" | "on" => Some(true),
        "false" | "no" | "off" => Some(false),
        _ => None,
    }
}

/// The message for a word that is not among the valid ones.
pub fn unknown(what: &str, typed: &str, valid: &[&str]) -> String {
    match nearest(typed, valid.iter().copied()) {
        Some(near) => format!("unknown {what} `{typed}`; did you mean `{near}`?"),
        None => format!("unknown {what} `{typed}`; use one of: {}", valid.join(", ")),
    }
}
