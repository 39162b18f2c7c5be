//! A value in a settings or suite file, which can say where it stands when it is wrong.

use super::{Value, Yaml, flag, parse, unknown};
use crate::text::fold_phrase;
use crate::vault::Problem;

#[derive(Clone)]
pub struct Node<'a> {
    pub value: &'a Yaml,
    /// In lower case with underscores, however it was typed.
    pub key: String,
    path: &'a str,
    line: usize,
}

impl Yaml {
    /// A whole file. `path` is for errors.
    pub fn of_file(path: &str, text: &str) -> Result<Self, Problem> {
        parse(text, 0..text.len(), 1).map_err(|error| Problem::new(path, Some(error.line), error.message))
    }
}

impl<'a> Node<'a> {
    pub fn root(value: &'a Yaml, path: &'a str) -> Self {
        Self { value, key: String::new(), path, line: 1 }
    }

    pub fn line(&self) -> usize {
        self.line
    }

    pub fn problem(&self, message: impl Into<String>) -> Problem {
        Problem::new(self.path, Some(self.line), message)
    }

    fn expected(&self, what: &str) -> Problem {
        match self.key.as_str() {
            "" => self.problem(format!("expected {what}")),
            key => self.problem(format!("`{key}` takes {what}")),
        }
    }

    /// The entries of a mapping with any keys, each with its key as typed.
    pub fn pairs(&self) -> Result<Vec<(String, Self)>, Problem> {
        if !matches!(self.value.value, Value::Null | Value::Map(_)) {
            return Err(self.expected("`key: value` lines"));
        }
        let pairs = self.value.pairs().iter().map(|pair| {
            let key = fold_phrase(pair.name()).replace(' ', "_");
            (pair.name().to_owned(), Self { value: &pair.value, key, line: pair.key.line, path: self.path })
        });
        Ok(pairs.collect())
    }

    /// The entries of a mapping, each of whose keys must be one of `valid`, once.
    pub fn entries(&self, valid: &[&str]) -> Result<Vec<Self>, Problem> {
        let mut entries: Vec<Self> = Vec::new();
        for (typed, node) in self.pairs()? {
            if !valid.contains(&node.key.as_str()) {
                return Err(node.problem(unknown("key", &typed, valid)));
            }
            if entries.iter().any(|entry| entry.key == node.key) {
                return Err(node.problem(format!("`{}` is given twice; keep one", node.key)));
            }
            entries.push(node);
        }
        Ok(entries)
    }

    /// The items of a list. A lone value counts as a list of one.
    pub fn items(&self) -> Vec<Self> {
        match &self.value.value {
            Value::Null => Vec::new(),
            Value::List(items) => items.iter().map(|value| Self { value, line: value.line, ..self.clone() }).collect(),
            _ => vec![self.clone()],
        }
    }

    pub fn text(&self) -> Result<String, Problem> {
        self.value.text().ok_or_else(|| self.expected("text; put it in quotes if it holds a colon or brackets"))
    }

    pub fn texts(&self) -> Result<Vec<String>, Problem> {
        self.value.text().map_or_else(|| self.items().iter().map(Self::text).collect(), |text| Ok(vec![text]))
    }

    pub fn number(&self) -> Result<usize, Problem> {
        self.value.text().and_then(|text| text.trim().parse().ok()).ok_or_else(|| self.expected("a whole number"))
    }

    pub fn flag(&self) -> Result<bool, Problem> {
        self.value.text().as_deref().and_then(flag).ok_or_else(|| self.expected("true or false"))
    }
}
