//! A fault in a reply, and the note that it contradicts.

use serde::Serialize;

use super::Rule;
use crate::campaign::{Campaign, EntityId, Field, PassageId, Query};
use crate::story::{Cite, Turn};
use crate::text::{Span, fold_phrase};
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
    pub fn at(campaign: &Campaign, id: EntityId, line: usize) -> Self {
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

    /// The latest turn that has these words, or else an open passage that does.
    pub fn quoting(turn: &Turn, words: &str) -> Option<Self> {
        const MOST_PASSAGES: usize = 20;
        let (campaign, wanted) = (turn.campaign, fold_phrase(words));
        let has = |text: &str| fold_phrase(text).contains(&wanted);
        if let Some(episode) = turn.state.past.own().iter().rev().find(|it| has(&it.reply) || has(&it.message)) {
            return Some(Self::turn(
                &episode.source,
                &Cite { turn: episode.number, line: episode.line, words: words.to_owned() },
            ));
        }
        let found = campaign.search(&Query::exact(words), MOST_PASSAGES).passages;
        let (id, _) = found.into_iter().find(|(id, _)| has(&campaign[*id].labelled()))?;
        Some(Self::at(campaign, id.entity, campaign[id].line))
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

    pub(super) fn is_of_secret(&self, text: &str) -> bool {
        self.secret.as_deref() == Some(text)
    }

    /// Lets a secret's text be shown.
    pub fn disclose(&mut self) {
        self.text = self.text.take().or(self.secret.take());
    }
}
