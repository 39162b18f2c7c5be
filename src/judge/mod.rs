//! A model's second opinion on a reply, for faults that rules cannot see.

mod claim;
pub mod rubric;
mod secrets;

use serde_json::json;

use claim::{Claim, Claims};

use crate::campaign::{Audience, PassageId};
use crate::check::{Checker, Evidence, Finding, Level};
use crate::context::{BYTES_PER_TOKEN, Block, Budget, Level as Detail, Prompts, Template, tokens_in};
use crate::model::{self, Malformed, Model, Progress, Request, Usage};
use crate::story::Turn;
use crate::text::{Position, Prose, Span, clip, printable};
use crate::vault::{Problem, Settings};

const ANSWER_TOKENS: usize = 800;

const MOST_TURNS: usize = 4;
const MOST_TURN_TOKENS: usize = 2000;

/// A judge that has no notes to go by could only guess.
const FEWEST_NOTE_TOKENS: usize = 300;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Prompt(#[from] Problem),
    #[error(transparent)]
    Model(#[from] model::Error),
    #[error("{model}: {why}{}. Ask again, or choose a larger model.", aside(*.usage))]
    Malformed { model: String, why: Malformed, usage: Option<Usage> },
    #[error("it does not fit the model's window of {0} tokens beside the notes; judge it in parts, or raise --window")]
    TooLong(usize),
}

fn aside(usage: Option<Usage>) -> String {
    usage.map(|usage| format!(" ({usage})")).unwrap_or_default()
}

pub struct Judge<'a> {
    pub model: &'a Model,
    pub prompts: &'a Prompts,
    /// Secrets go to the model only for the game master.
    pub audience: Audience,
}

pub struct Opinion {
    /// All warnings, since each is a guess.
    pub findings: Vec<Finding>,
    /// Claims that did not stand.
    pub dropped: usize,
    /// Secrets that the window had no room for.
    pub unsent_secrets: usize,
    pub usage: Option<Usage>,
}

impl Judge<'_> {
    /// `turn` is of the campaign as the table knows it, and `known` is what the rules have found.
    pub fn review(
        &self,
        turn: &Turn,
        reply: &str,
        known: &[Finding],
        progress: &mut dyn FnMut(Progress),
    ) -> Result<Opinion, Error> {
        let mut secrets = match self.audience {
            Audience::GameMaster => secrets::nearest_first(turn, reply),
            Audience::Narrator | Audience::Player => Vec::new(),
        };
        let all_secrets = secrets.len();
        let (request, grounds) = self.request(turn, reply, &mut secrets)?;
        let answer = self.model.ask_json::<Claims>(&request, progress)?;
        let malformed = |why| Error::Malformed { model: self.model.name().to_owned(), why, usage: answer.usage };
        let claims = answer.value.map_err(malformed)?.findings;
        let (prose, grounds) = (Prose::read(reply), Prose::read(&grounds));
        let (mut findings, mut dropped) = (Vec::new(), 0);
        for claim in claims {
            let Some((claim, bytes)) = Claim::standing(claim, &prose, &grounds, !secrets.is_empty()) else {
                dropped += 1;
                continue;
            };
            let overlaps = |other: &&Finding| other.start < bytes.end && bytes.start < other.end;
            if !known.iter().chain(&findings).filter(overlaps).any(|other| claim.kind.repeats(other.rule)) {
                findings.push(self.finding(turn, reply, &claim, bytes, &secrets)?);
            }
        }
        Ok(Opinion { findings, dropped, unsent_secrets: all_secrets - secrets.len(), usage: answer.usage })
    }

    /// Fits the notes and the latest turns to the window, and cuts `secrets` down to those that are sent.
    /// Returns too all that a finding may be against.
    fn request(&self, turn: &Turn, reply: &str, secrets: &mut Vec<PassageId>) -> Result<(Request, String), Error> {
        let message = turn.message.prose().text.trim();
        let render = |context: &str, earlier: &[String], secrets: &[String]| {
            let reply = reply.trim();
            let values = json!({ "context": context, "earlier": earlier, "secrets": secrets, "message": message, "reply": reply });
            self.prompts.render(Template::Judge, &values)
        };

        // An empty line stands in for each list, so that the words which come with one are counted.
        let blank = |has_any: bool| Vec::from_iter(has_any.then(String::new));
        let frame = render("", &blank(!turn.state.past.own().is_empty()), &blank(!secrets.is_empty()))?;
        let room = self.model.window().saturating_sub(tokens_in(&frame) + ANSWER_TOKENS);
        if room < FEWEST_NOTE_TOKENS {
            return Err(Error::TooLong(self.model.window()));
        }
        let earlier = latest_turns(turn, (room / 3).min(MOST_TURN_TOKENS) * BYTES_PER_TOKEN);
        let room = room.saturating_sub(tokens_in(&earlier.join("\n\n")));
        let share = if secrets.is_empty() { room } else { room * 2 / 3 };
        let budget = Budget::new(Some(share.min(Budget::new(None, turn.campaign).tokens())), turn.campaign);
        let block = Block::build(turn, Detail::Full, budget, self.prompts)?;
        let lines = secrets::fit(turn.campaign, secrets, room.saturating_sub(block.tokens()) * BYTES_PER_TOKEN);
        let schema = claim::schema(!secrets.is_empty());
        let request = Request::single(render(&block.text, &earlier, &lines)?, ANSWER_TOKENS, Some(schema), 0.0);
        Ok((request, [vec![block.text, message.to_owned()], earlier, lines].concat().join("\n\n")))
    }

    /// The model's reason on one line, unless it is empty or would spoil a secret.
    fn showable(&self, turn: &Turn, reason: &str) -> Result<Option<String>, Error> {
        let reason = clip(&printable(reason).split_whitespace().collect::<Vec<_>>().join(" "), 300);
        // A model that was told no secret may still guess one. The vault's settings cannot turn this off.
        let spoils = self.audience == Audience::Narrator
            && Checker::new(&Settings::default())?.check(turn, &reason).iter().any(|found| found.is_leak());
        Ok(Some(reason).filter(|reason| !spoils && !reason.is_empty()))
    }

    fn finding(
        &self,
        turn: &Turn,
        reply: &str,
        claim: &Claim,
        bytes: Span,
        sent: &[PassageId],
    ) -> Result<Finding, Error> {
        let mut message = self.showable(turn, &claim.reason)?.unwrap_or_else(|| claim.kind.summary().to_owned());
        if let Some(id) = claim.secret().and_then(|number| sent.get(number.checked_sub(1)?)) {
            message = format!("{message} ({}:{})", turn.campaign[id.entity].path, turn.campaign[*id].line);
        }
        let against = self.showable(turn, &claim.against)?.filter(|_| claim.kind != claim::Kind::Secret);
        let position = Position::START.advance(reply, bytes.start);
        Ok(Finding {
            rule: claim.kind.rule(),
            level: Level::Warning,
            start: bytes.start,
            end: bytes.end,
            line: position.line,
            column: position.column,
            text: reply.get(bytes).unwrap_or_default().to_owned(),
            message,
            evidence: against.and_then(|words| Evidence::quoting(turn, &words)),
            fix: None,
            repeats: Vec::new(),
        })
    }
}

/// The last few turns, oldest first, in `bytes` at most. Of one that does not fit, the end is kept.
fn latest_turns(turn: &Turn, mut bytes: usize) -> Vec<String> {
    const SHORTEST: usize = 200;
    let mut turns = Vec::new();
    for episode in turn.state.past.own().iter().rev().take(MOST_TURNS) {
        let said = format!("The player: {}\nThe narrator: ", clip(&episode.message, 300));
        let Some(room) = bytes.checked_sub(said.len() + 2).filter(|room| *room >= SHORTEST) else { break };
        let text = said + &episode.reply[episode.reply.ceil_char_boundary(episode.reply.len().saturating_sub(room))..];
        bytes -= text.len() + 2;
        turns.insert(0, text);
    }
    turns
}
