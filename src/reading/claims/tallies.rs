//! Numbers that a character keeps: gold, hit points and level. And the conditions that they are in.

use super::{Claim, Says};
use crate::campaign::{EntityId, Field, Kind};
use crate::reading::{By, Frame, Reading};
use crate::syntax::{Mode, patterns};
use crate::text::vocabulary::{STATUSES_IN_PLAY, TALLIES, TALLY_VERBS};
use crate::text::{Span, number_at};

patterns!("changes.txt": IS_BALANCE "is_balance");

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::Display,
    strum::EnumString,
    strum::EnumIter,
    serde::Serialize,
    serde::Deserialize,
)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Tally {
    Gold,
    Hp,
    Level,
}

impl Tally {
    pub fn field(self) -> Field {
        match self {
            Self::Gold => Field::Gold,
            Self::Hp => Field::Hp,
            Self::Level => Field::Level,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sum {
    Is(u32),
    Shifts(i64),
    /// "31 → 29".
    Goes {
        from: u32,
        to: u32,
    },
}

impl Reading<'_> {
    pub(super) fn tallies(&self) -> Vec<Claim> {
        let (prose, mut claims, mut at) = (self.prose(), Vec::new(), 0);
        while at < prose.tokens.len() {
            let read = || self.labelled_sum(at).or_else(|| self.told_sum(at)).or_else(|| self.condition_at(at));
            let claim = prose.tokens[at].is_narration().then(read).flatten();
            at = claim.as_ref().map_or(at + 1, |it| it.tokens.end.max(at + 1));
            claims.extend(claim);
        }
        claims
    }

    fn tally_at(&self, at: usize) -> Option<(usize, Tally)> {
        let tokens = self.prose().tokens.get(at..)?;
        let by_sign = || match tokens.first()?.key.chars().next()? {
            '❤' | '♥' => Some((1, Tally::Hp)),
            '💰' | '🪙' => Some((1, Tally::Gold)),
            _ => None,
        };
        TALLIES
            .starts_exactly(tokens)
            .and_then(|(length, groups)| Some((length, groups.first()?.parse().ok()?)))
            .or_else(by_sign)
    }

    /// The player character whose number stands at a token: the last one named on its line, or else the only one.
    fn keeper_at(&self, at: usize) -> Option<EntityId> {
        let is_pc = |id: &EntityId| self.campaign[*id].kind == Kind::Pc;
        let before = self.mentions_in(self.prose().sentence_at(at).start..at).iter().rfind(|it| self.is_person(it));
        let only = || self.cast.lead.filter(|_| self.cast.present.iter().filter(|id| is_pc(id)).count() == 1);
        before.map_or_else(only, |it| {
            it.id().filter(is_pc).and_then(|id| if it.by == By::You { only() } else { Some(id) })
        })
    }

    fn counted(&self, tally: Tally, sum: Sum, tokens: Span) -> Option<Claim> {
        let claim = self.claim(Some(self.keeper_at(tokens.start)?), By::You, Says::Counts(tally, sum), tokens);
        Some(Claim { mode: Mode::Stated, frame: Frame::Scene, ..claim })
    }

    /// "Gold: 31 → 29", "HP 9/12", "Credits: -50".
    fn labelled_sum(&self, at: usize) -> Option<Claim> {
        let (prose, (length, tally)) = (self.prose(), self.tally_at(at)?);
        let sentence = prose.sentence_at(at);
        let number = |at: usize| number_at(prose.tokens.get(at..sentence.end)?).map(|(length, it)| (at + length, it));
        let start = (at + length..sentence.end).take(4).find(|at| prose.tokens[*at].is_word())?;
        let (end, first) = number(start)?;
        let gap = &prose.text[prose.tokens[at].span.start..prose.tokens[start].span.start];
        let is_field = self.is_status_line(&prose.paragraph_at(at).tokens);
        // "Level 2 of the mine" and "a level 2 spell" are nobody's.
        let is_own_level =
            || prose.slice(&(sentence.start..at)).to_lowercase().trim_end_matches(" a").ends_with("you are");
        (gap.contains(':') || is_field || tally == Tally::Level && is_own_level()).then_some(())?;
        let past_most = number(end + 1).filter(|_| prose.key(end) == "/").map_or(end, |(end, _)| end);
        let is_arrow = |at: &usize| prose.tokens[*at].is(&["→", ">", "➜", "➡", "⟶"]);
        let second = (past_most..sentence.end).take(2).find(is_arrow).and_then(|arrow| number(arrow + 1));
        let (end, sum) = match (second, gap.trim_end().chars().last()) {
            (Some((end, to)), _) => (end, Sum::Goes { from: first, to }),
            (None, Some('+')) => (end, Sum::Shifts(first.into())),
            (None, Some('-' | '−' | '–')) => (end, Sum::Shifts(-i64::from(first))),
            (None, _) => (past_most, Sum::Is(first)),
        };
        self.counted(tally, sum, at..end)
    }

    /// "You pay five gold", "you take 3 damage", "you have 12 gold left", "+15 gp".
    fn told_sum(&self, at: usize) -> Option<Claim> {
        let (syntax, prose) = (&self.syntax, self.prose());
        let (length, number) = number_at(&prose.tokens[at..])?;
        let harm = (at + length..at + length + 3).find(|at| syntax.key(*at) == "damage");
        let (end, tally) = match harm {
            Some(word) => (word + 1, Tally::Hp),
            None => self.tally_at(at + length).map(|(own, tally)| (at + length + own, tally))?,
        };
        let (tokens, clause) = (at..end, syntax.clause_at(at));
        let ours = clause
            .filter(|it| it.mode == Mode::Stated && it.verb < at && it.subjects.iter().any(|it| self.is_party(*it)));
        let verb = ours.map_or("", |it| syntax.lemma(it.verb));
        let sign = prose.text[..prose.tokens[at].span.start].chars().last();
        let sum = match TALLY_VERBS.group(verb) {
            _ if harm.is_some() => matches!(verb, "take" | "suffer").then_some(Sum::Shifts(-i64::from(number)))?,
            _ if tally == Tally::Level => return None,
            _ if sign == Some('+') => Sum::Shifts(number.into()),
            _ if matches!(sign, Some('-' | '−')) && !prose.tokens[at].joined => Sum::Shifts(-i64::from(number)),
            Some("less") => Sum::Shifts(-i64::from(number)),
            Some(_) => Sum::Shifts(number.into()),
            None => (IS_BALANCE.matches(syntax, &tokens)
                && (ours.is_some() || syntax.key(at.wrapping_sub(1)) == "your"))
                .then_some(Sum::Is(number))?,
        };
        self.counted(tally, sum, tokens)
            .filter(|_| self.frame_at(at) != Frame::Listed || !matches!(sum, Sum::Shifts(_)))
    }

    /// "You are poisoned", "you are no longer blinded".
    fn condition_at(&self, at: usize) -> Option<Claim> {
        let syntax = &self.syntax;
        let clause = syntax.clause_at(at).filter(|_| STATUSES_IN_PLAY.has(syntax.key(at)))?;
        let is_ours = syntax.lemma(clause.verbs.start) == "be" && clause.subjects.iter().any(|it| self.is_party(*it));
        let is_over = clause.mode == Mode::Negated || syntax.key(at.wrapping_sub(1)) == "longer";
        let who = self
            .keeper_at(at)
            .filter(|_| is_ours && at <= clause.verbs.start + 3 && (is_over || self.is_happening(clause)))?;
        Some(self.claim(Some(who), By::You, Says::Suffers(!is_over), at..at + 1))
    }
}
