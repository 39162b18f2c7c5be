//! Reads statements of kinship. Notes and replies share this one reading.

use super::EntityId;
use crate::text::vocabulary::{KIN, KIN_MODIFIERS};
use crate::text::{Clitic, Prose, Span};

/// `person` is the `relation` of `of`.
#[derive(Debug, Clone)]
pub struct Tie {
    pub person: EntityId,
    pub relation: &'static str,
    pub of: EntityId,
    pub tokens: Span,
}

fn inverse(relation: &'static str) -> &'static str {
    const PAIRS: [(&str, &str); 3] = [("parent", "child"), ("grandparent", "grandchild"), ("aunt", "nephew")];
    PAIRS.iter().find_map(|&(a, b)| (relation == a).then_some(b).or((relation == b).then_some(a))).unwrap_or(relation)
}

impl Tie {
    /// What `person` is to `of`, if this tie is between those two.
    pub fn between(&self, person: EntityId, of: EntityId) -> Option<&'static str> {
        ((self.person, self.of) == (person, of))
            .then_some(self.relation)
            .or(((self.of, self.person) == (person, of)).then(|| inverse(self.relation)))
    }
}

/// `who` gives the person whom a token names or stands for, and all the tokens that do so.
/// `subject` fills a side that is left unsaid, as notes leave their own subject.
pub fn find(prose: &Prose, subject: Option<EntityId>, who: impl Fn(usize) -> Option<(EntityId, Span)>) -> Vec<Tie> {
    let tie = |at: usize| {
        let relation = KIN.group(prose.key(at))?;
        let sentence = prose.sentence_at(at);
        let token = &prose.tokens[at];
        // "Father Orr" is a priest, and a "sister-in-law" no sister.
        if (token.is_capitalised() && !token.opens)
            || prose.after(at + 1).first().is_some_and(|next| next.joined)
            || token.clitic != Clitic::None
        {
            return None;
        }
        let within = |i: usize| who(i).filter(|_| sentence.contains(&i));
        let start = (sentence.start..at).rev().take_while(|i| KIN_MODIFIERS.has(prose.key(*i))).last().unwrap_or(at);
        let is_possessive = |i: &usize| {
            prose.tokens[*i].clitic == Clitic::S || prose.tokens[*i].is(&["my", "his", "her", "their", "your"])
        };
        let owner_token = start.checked_sub(1).filter(|i| sentence.contains(i) && is_possessive(i));
        let (of, phrase) = match owner_token {
            Some(owner) => within(owner).map(|(of, span)| (Some(of), span.start..at + 1))?,
            None if matches!(prose.key(at + 1), "of" | "to") => {
                let (of, span) = within(at + 2).or_else(|| within(at + 3).filter(|_| prose.key(at + 2) == "the"))?;
                prose.tokens[span.end - 1].clitic.ne(&Clitic::S).then_some((Some(of), start..span.end))?
            }
            None => (None, start..at + 1),
        };
        let is_named = |(_, span): &(EntityId, Span)| {
            prose.tokens[span.start].is_capitalised() && prose.tokens[span.end - 1].clitic == Clitic::None
        };
        let closes = |span: &Span| prose.after(span.end).first().is_none_or(|next| !next.is_word());
        let follows = within(phrase.end).or_else(|| match prose.key(phrase.end) {
            "," => within(phrase.end + 1).filter(|(_, span)| closes(span)),
            "is" | "was" | ":" | "named" | "called" => within(phrase.end + 1),
            _ => None,
        });
        let lead = (sentence.start..phrase.start).rev().find(|i| !prose.tokens[*i].is(&["the", "a", "an"]));
        let precedes = lead.and_then(|lead| match prose.key(lead) {
            "is" | "was" | "am" | "are" | ":" | "—" | "(" => within(lead.checked_sub(1)?),
            "be" if prose.key_before(lead, 1) == "may" => within(lead.checked_sub(2)?),
            "," if closes(&phrase) => within(lead.checked_sub(1)?).filter(|_| prose.tokens[lead].is_narration()),
            _ if matches!(prose.tokens[lead].clitic, Clitic::S | Clitic::Be) && of.is_some() => within(lead),
            _ => None,
        });
        let named = follows.filter(is_named).or(precedes);
        let tokens =
            named.as_ref().map_or(phrase.clone(), |(_, span)| span.start.min(phrase.start)..span.end.max(phrase.end));
        let heads_clause = lead.is_none_or(|lead| prose.tokens[lead].is(&[",", "and", ":", ";"]));
        let (person, of) = match (named.map(|(id, _)| id), of) {
            (Some(person), Some(of)) => (person, of),
            (Some(person), None) => (person, subject?),
            (None, Some(of)) if heads_clause => (subject?, of),
            (None, _) => return None,
        };
        (person != of).then_some(Tie { person, relation, of, tokens })
    };
    (0..prose.tokens.len()).filter_map(tie).collect()
}

/// A relation in words that fit anyone.
pub fn describe(relation: &str) -> &str {
    match relation {
        "aunt" => "aunt or uncle",
        "nephew" => "nephew or niece",
        other => other,
    }
}
