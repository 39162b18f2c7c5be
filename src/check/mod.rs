//! Checks a reply against the campaign.

mod coverage;
mod finding;
mod rule;
mod rules;

use std::collections::HashMap;

pub use coverage::coverage;
pub use finding::{Evidence, Finding, Level};
pub use rule::Rule;
pub use rules::Definition;
use rules::Fault;

use crate::campaign::{Campaign, EntityId};
use crate::reading::Reading;
use crate::story::{Cite, FollowedReply, Turn};
use crate::text::{Position, fold_phrase};
use crate::vault::{Problem, Settings, yaml};

/// What every rule is given.
pub struct Review<'a> {
    pub campaign: &'a Campaign,
    pub turn: &'a Turn<'a>,
    pub telling: &'a FollowedReply<'a>,
    pub reply: &'a Reading<'a>,
}

impl<'a> Review<'a> {
    fn new(turn: &'a Turn, telling: &'a FollowedReply) -> Self {
        Self { campaign: turn.campaign, turn, telling, reply: &telling.reading }
    }

    /// An earlier turn, as evidence.
    fn cite(&self, cite: Option<&Cite>) -> Option<Evidence> {
        cite.map(|cite| Evidence::turn(&self.turn.state.source, cite))
    }

    /// The line of a note, or for someone who has none, the turn that brought them in.
    fn note_on(&self, id: EntityId) -> Option<Evidence> {
        match self.campaign.is_guest(id) {
            true => self.cite(self.turn.state.introduction(id)),
            false => Some(Evidence::at(self.campaign, id, self.campaign[id].line)),
        }
    }

    fn name(&self, id: EntityId) -> &str {
        &self.campaign[id].name
    }

    /// Whether the player has used a folded word or phrase, or the settings allow it.
    fn is_granted(&self, phrase: &str) -> bool {
        let holds = |text: &str| format!(" {text} ").contains(&format!(" {phrase} "));
        let message = self.turn.message.prose();
        holds(&fold_phrase(message.text).replace("'s", ""))
            || self.campaign.settings.allow.iter().any(|allowed| holds(allowed))
    }
}

/// The rules at the levels that a vault sets.
pub struct Checker {
    levels: HashMap<Rule, Option<Level>>,
}

impl Checker {
    pub fn new(settings: &Settings) -> Result<Self, Problem> {
        let mut levels: HashMap<_, _> = Rule::defined().map(|(rule, it)| (rule, Some(it.level))).collect();
        for (named, level) in &settings.rules {
            let rule = Rule::named(&named.name).map_err(|message| named.problem(message))?;
            let level = match level.as_str() {
                "error" => Some(Level::Error),
                "warning" | "warn" => Some(Level::Warning),
                "off" | "false" => None,
                other => return Err(named.problem(yaml::unknown("level", other, &["error", "warning", "off"]))),
            };
            levels.insert(rule, level);
        }
        Ok(Self { levels })
    }

    pub fn level(&self, rule: Rule) -> Option<Level> {
        self.levels.get(&rule).copied().flatten()
    }

    /// The rules that stay silent because the campaign is not in English.
    pub fn silenced(campaign: &Campaign) -> Vec<Rule> {
        Rule::defined().filter(|(_, it)| it.needs_english && !campaign.is_english()).map(|(rule, _)| rule).collect()
    }

    /// The findings, in the order of the text.
    pub fn check(&self, turn: &Turn, reply: &str) -> Vec<Finding> {
        self.review(turn, &turn.tell(reply))
    }

    pub fn review(&self, turn: &Turn, telling: &FollowedReply) -> Vec<Finding> {
        let (reading, review) = (&telling.reading, Review::new(turn, telling));
        let reply = reading.prose().text;
        let silenced = Self::silenced(turn.campaign);
        // One fault gets one finding: words that an earlier rule has claimed are spoken for.
        let mut claimed = vec![false; reading.prose().tokens.len()];
        let mut kept: Vec<(Rule, Level, Fault)> = Vec::new();
        for (rule, definition) in Rule::defined().filter(|(rule, _)| !silenced.contains(rule)) {
            let Some(level) = self.level(rule) else { continue };
            for fault in (definition.find)(&review) {
                let Some(tokens) = claimed.get_mut(fault.tokens.clone()).filter(|tokens| !tokens.is_empty()) else {
                    continue;
                };
                if !tokens.contains(&true) || fault.is_broad {
                    tokens.iter_mut().for_each(|token| *token |= !fault.is_broad);
                    fault.repeats.iter().for_each(|tokens| claimed[tokens.clone()].fill(true));
                    kept.push((rule, if fault.is_guess { Level::Warning } else { level }, fault));
                }
            }
        }
        kept.sort_by_key(|(.., fault)| fault.tokens.start);
        let mut position = Position::START;
        let finding = |(rule, level, fault): (Rule, Level, Fault)| {
            let bytes = reading.prose().bytes(&fault.tokens);
            position = position.advance(reply, bytes.start);
            let Fault { message, evidence, fix, repeats, .. } = fault;
            Finding {
                rule,
                level,
                start: bytes.start,
                end: bytes.end,
                line: position.line,
                column: position.column,
                text: reply[bytes].to_owned(),
                message,
                evidence,
                fix,
                repeats: repeats.iter().map(|tokens| reading.prose().bytes(tokens)).collect(),
            }
        };
        kept.into_iter().map(finding).collect()
    }
}

/// Whether a text gives away a secret, whatever level the vault sets for that rule.
pub fn tells_secret(turn: &Turn, text: &str) -> bool {
    !leaks(turn, text).is_empty()
}

/// The same, with which secret.
pub fn secret_told(turn: &Turn, text: &str) -> Option<crate::campaign::PassageId> {
    let (campaign, evidence) = (turn.campaign, leaks(turn, text).into_iter().flatten().next()?);
    campaign
        .secrets()
        .find(|id| evidence.is_of_secret(&campaign[*id].text) && campaign[id.entity].path == evidence.path)
}

fn leaks(turn: &Turn, text: &str) -> Vec<Option<Evidence>> {
    let telling = turn.tell(text);
    let faults = Rule::SecretLeak.definition().into_iter().flat_map(|rule| (rule.find)(&Review::new(turn, &telling)));
    faults.map(|fault| fault.evidence).collect()
}

/// `reply` with every finding's fix applied.
pub fn apply_fixes(reply: &str, findings: &[Finding]) -> String {
    let (mut fixed, mut from) = (String::with_capacity(reply.len()), 0);
    for finding in findings {
        if let (Some(fix), Some(before)) = (&finding.fix, reply.get(from..finding.start)) {
            fixed.extend([before, fix]);
            from = finding.end;
        }
    }
    fixed + &reply[from..]
}
