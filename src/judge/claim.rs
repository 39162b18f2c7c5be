//! What a model says is wrong, and whether that stands.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use strum::IntoEnumIterator;

use crate::check::Rule;
use crate::model::shape;
use crate::text::{Prose, Span};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::EnumIter)]
#[serde(rename_all = "lowercase")]
pub(super) enum Kind {
    Mechanic,
    Relationship,
    Contradiction,
    Secret,
}

impl Kind {
    pub fn rule(self) -> Rule {
        match self {
            Self::Mechanic => Rule::JudgeMechanic,
            Self::Relationship => Rule::JudgeRelationship,
            Self::Contradiction => Rule::JudgeContradiction,
            Self::Secret => Rule::JudgeSecret,
        }
    }

    /// The message, for when the model's own cannot be shown.
    pub fn summary(self) -> &'static str {
        match self {
            Self::Mechanic => "this may invent a power or a rule",
            Self::Relationship => "this may go against the person's disposition",
            Self::Contradiction => "this may contradict the notes",
            Self::Secret => "this may give away a secret",
        }
    }

    /// Whether a finding of `rule` on the same words is about the same fault.
    pub fn repeats(self, rule: Rule) -> bool {
        rule == self.rule() || self == Self::Contradiction || (self == Self::Secret && rule == Rule::SecretLeak)
    }
}

#[derive(Deserialize)]
pub(super) struct Claims {
    /// Read one by one, so that a bad one does not take the others with it.
    pub findings: Vec<Value>,
}

#[derive(Deserialize)]
pub(super) struct Claim {
    pub kind: Kind,
    quote: String,
    /// The words that it contradicts.
    pub against: String,
    #[serde(default)]
    pub reason: String,
    #[serde(default)]
    secret: Value,
}

impl Claim {
    /// The claim and the bytes that it quotes, if they are really in the reply and what it contradicts is in `grounds`.
    pub fn standing(claim: Value, reply: &Prose, grounds: &Prose, saw_secrets: bool) -> Option<(Self, Span)> {
        let claim = Self::deserialize(claim).ok().filter(|claim| saw_secrets || claim.kind != Kind::Secret)?;
        let (bytes, against) = (reply.locate(&claim.quote)?, grounds.locate(&claim.against)?);
        Some((Self { against: grounds.text[against].to_owned(), ..claim }, bytes))
    }

    /// The secret's number in the prompt, from 1.
    pub fn secret(&self) -> Option<usize> {
        self.secret.as_u64().filter(|_| self.kind == Kind::Secret)?.try_into().ok()
    }
}

/// The bounds keep a small model from running on until it is cut off.
pub(super) fn schema(has_secrets: bool) -> Value {
    let kinds: Vec<Kind> = Kind::iter().filter(|kind| has_secrets || *kind != Kind::Secret).collect();
    let mut fields = json!({ "kind": { "type": "string", "enum": kinds }, "quote": shape::text(240), "against": shape::text(240), "reason": shape::text(240) });
    if has_secrets {
        fields["secret"] = json!({ "type": "integer" });
    }
    shape::object(json!({ "findings": shape::list(shape::object(fields), 0, 5) }))
}
