//! A fault in a reply, and the note that it contradicts.

use serde::Serialize;

use super::Rule;
use crate::campaign::{Campaign, EntityId, Field, PassageId};
use crate::story::Cite;
use crate::text::Span;
use crate::vault::NotePath;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Level {
    Error,
    Warning,
}

#[derive(Debug, Clone, Serialize)]
pub struct Finding {
    pub rule: Rule,
    pub level: Level,
    pub start: usize,
    pub end: usize,
    pub line: usize,
    pub column: usize,
    pub text: String,
    pub message: String,
    pub evidence: Option<Evidence>,
    /// What to write in place of `text`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    /// The bytes of later words with the same cause, which are cut with these.
    #[serde(skip)]
    pub repeats: Vec<Span>,
}

impl Finding {
    pub fn is_leak(&self) -> bool {
        self.rule == Rule::SecretLeak
    }

    pub fn is_unknown_name(&self) -> bool {
        self.rule == Rule::UnknownName
    }

    /// The message, unless it would tell a player or a model that a secret was touched.
    pub fn harmless_message(&self) -> &str {
        if self.is_leak() { "it does not fit the notes" } else { &self.message }
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Evidence {
    pub path: NotePath,
    pub line: usize,
    /// What the note says there. Never the raw line, which may also hold a secret.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Set when it is an earlier turn that is cited, and no note.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn: Option<usize>,
    /// Private, so that no output can show it without calling `disclose`.
    #[serde(skip)]
    secret: Option<String>,
}

impl Evidence {
    pub(super) fn at(campaign: &Campaign, id: EntityId, line: usize) -> Self {
        let entity = &campaign[id];
        let passages: Vec<&str> = campaign
            .passages(id)
            .filter(|passage| campaign[*passage].line == line)
            .map(|passage| campaign[passage].text.as_str())
            .collect();
        let fact = || {
            entity.facts.iter().find(|fact| fact.line == line).map(|fact| format!("{}: {}", fact.field, fact.text()))
        };
        let text = if passages.is_empty() { fact().unwrap_or_else(|| entity.name.clone()) } else { passages.join(" ") };
        Self { path: entity.path.clone(), line, text: Some(text), turn: None, secret: None }
    }

    pub(super) fn turn(source: &NotePath, cite: &Cite) -> Self {
        Self {
            path: source.clone(),
            line: cite.line,
            text: Some(cite.words.clone()),
            turn: Some(cite.turn),
            secret: None,
        }
    }

    /// The line that gives a field, or else the note's first.
    pub(super) fn field(campaign: &Campaign, id: EntityId, field: Field) -> Self {
        let fact = if field == Field::Status { campaign[id].status_fact() } else { campaign[id].fact(field) };
        Self::at(campaign, id, fact.map_or(campaign[id].line, |fact| fact.line))
    }

    pub(super) fn secret(campaign: &Campaign, id: PassageId) -> Self {
        Self {
            path: campaign[id.entity].path.clone(),
            line: campaign[id].line,
            text: None,
            turn: None,
            secret: Some(campaign[id].text.clone()),
        }
    }

    /// Lets a secret's text be shown.
    pub fn disclose(&mut self) {
        self.text = self.text.take().or(self.secret.take());
    }
}
