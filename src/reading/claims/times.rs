//! What time it is, and that time goes by.

use super::{Claim, Says};
use crate::reading::{Frame, Reading};
use crate::syntax::{Mode, patterns};
use crate::text::vocabulary::{DAY_WORDS, HOURS, SKY_WORDS, SLEEP_VERBS, TIME_UNITS};
use crate::text::{Prose, Token, number_at};

patterns!("changes.txt": GOES_BY "goes_by", IS_NOW "is_now", IS_REACHED "is_reached");

const HOUR: u32 = 60;

/// A time of day, in minutes from midnight. The small hours run on past 24:00.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Hours {
    pub from: u32,
    pub to: u32,
}

impl Hours {
    /// The first time that a value names: "late evening", "07:30".
    pub fn within(text: &str) -> Option<Self> {
        let tokens = Prose::read(text).tokens;
        (0..tokens.len())
            .find_map(|at| Self::on_clock(&tokens[at..]).or_else(|| Self::by_word(&tokens[at..])))
            .map(|it| it.1)
    }

    fn by_word(tokens: &[Token]) -> Option<(usize, Self)> {
        let (length, groups) = HOURS.starts_exactly(tokens)?;
        let (from, to) = groups.first()?.split_once('-')?;
        Some((length, Self { from: from.parse::<u32>().ok()? * HOUR, to: to.parse::<u32>().ok()? * HOUR }))
    }

    /// "22:15", "3 pm", "nine at night". With no sign of which half of the day it is in, "9:30" is none.
    fn on_clock(tokens: &[Token]) -> Option<(usize, Self)> {
        let key = |at: usize| tokens.get(at).map_or("", |it| it.key.as_str());
        let (_, hour) = number_at(tokens).filter(|(length, hour)| *length == 1 && *hour < 24)?;
        let minute = key(2).parse::<u32>().ok().filter(|it| key(1) == ":" && key(2).len() == 2 && *it < HOUR);
        let at = if minute.is_some() {
            3
        } else if key(1) == "o'clock" {
            2
        } else {
            1
        };
        let (length, hour) = match (key(at), key(at + 1), key(at + 2)) {
            ("am", ..) => (at + 1, hour % 12),
            ("pm", ..) => (at + 1, hour % 12 + 12),
            ("a", ".", "m") | ("in", "the", "morning") => (at + 3, hour % 12),
            ("p", ".", "m") | ("in", "the", "afternoon" | "evening") => (at + 3, hour % 12 + 12),
            ("at", "night", _) if hour > 5 => (at + 2, hour % 12 + 12),
            _ => (at, minute.and(Some(hour)).filter(|hour| *hour > 12 || key(0).starts_with('0'))?),
        };
        let from = (if hour < 4 { hour + 24 } else { hour }) * HOUR + minute.unwrap_or(0);
        Some((length, Self { from, to: from }))
    }
}

impl Reading<'_> {
    pub(super) fn times(&self) -> Vec<Claim> {
        let (prose, mut claims) = (self.prose(), Vec::new());
        for line in prose.paragraphs.iter().map(|it| &it.tokens) {
            let (is_status, mut at) = (self.is_status_line(line), line.start);
            while at < line.end {
                let is_plain = prose.tokens[at].is_narration() && !self.mention_at(at).is_some_and(|it| it.is_named());
                let claim = is_plain.then(|| self.time_at(at, is_status).or_else(|| self.lapse_at(at))).flatten();
                at = claim.as_ref().map_or(at + 1, |it| it.tokens.end);
                claims.extend(
                    claim.map(
                        |it| {
                            if is_status { Claim { mode: Mode::Stated, frame: Frame::Scene, ..it } } else { it }
                        },
                    ),
                );
            }
        }
        let sleeps = self.syntax.clauses.iter().filter(|it| {
            SLEEP_VERBS.has(self.syntax.lemma(it.verb))
                && self.is_happening(it)
                && it.subjects.iter().any(|it| self.is_party(*it))
        });
        claims.extend(sleeps.map(|it| self.bare_claim(Says::Sleeps, it.tokens.start..it.verb + 1)));
        claims.retain(|it| it.mode == Mode::Stated && it.frame == Frame::Scene);
        claims
    }

    fn time_at(&self, at: usize, is_status: bool) -> Option<Claim> {
        let (syntax, rest) = (&self.syntax, &self.prose().tokens[at..]);
        if is_status && DAY_WORDS.has(syntax.key(at)) {
            return number_at(&rest[1..]).map(|(length, day)| self.bare_claim(Says::Day(day), at..at + 1 + length));
        }
        let on_clock = Hours::on_clock(rest);
        let (length, hours) = on_clock.or_else(|| Hours::by_word(rest))?;
        let tokens = at..at + length;
        let is_reached = is_status || IS_REACHED.matches(syntax, &tokens);
        let is_told = is_reached
            || IS_NOW.matches(syntax, &tokens)
            || SKY_WORDS.starts_exactly(rest).is_some()
            || on_clock.is_some() && self.prose().sentence_at(at).start == at;
        is_told.then(|| self.bare_claim(Says::Time { hours, is_reached }, tokens))
    }

    /// "Two hours later", "for days", "all afternoon".
    fn lapse_at(&self, at: usize) -> Option<Claim> {
        const SEVERAL: u32 = 3;
        let (syntax, rest) = (&self.syntax, &self.prose().tokens[at..]);
        let (length, count) =
            number_at(rest).or(matches!(syntax.key(at), "a" | "an" | "the").then_some((1, 1))).unwrap_or((0, 1));
        let (unit, tokens) = (syntax.key(at + length), at..at + length + 1);
        let part_of_day = || Hours::by_word(rest.get(length..)?).map(|(_, hours)| hours.to - hours.from);
        let minutes = part_of_day().or_else(|| TIME_UNITS.groups_of_form(unit).first()?.parse().ok())?;
        let count = if length == 0 && unit.ends_with('s') { SEVERAL } else { count };
        GOES_BY.matches(syntax, &tokens).then(|| self.bare_claim(Says::Elapses(minutes.saturating_mul(count)), tokens))
    }
}
