//! How old someone is said to be, in years.

use std::ops::RangeInclusive;

use super::{Claim, Says};
use crate::campaign::Trait;
use crate::reading::Reading;
use crate::syntax::{Link, Mode, Syntax, patterns};
use crate::text::{Span, number_at};

patterns!("patterns.txt": IS_AN_AGE "is_an_age", IS_A_DECADE "is_a_decade", ONLY_SEEMS "only_seems");

/// Each age that is given in years: "sixty-two years old", "in her forties".
pub(in crate::reading) fn ages_in<'s>(syntax: &'s Syntax) -> impl Iterator<Item = (Span, RangeInclusive<u32>)> + 's {
    let number = |at: usize| number_at(syntax.prose.tokens.get(at..)?);
    let is_inside = move |at: usize| (1..=4).any(|back| number(at.wrapping_sub(back)).is_some_and(|it| it.0 > back));
    (0..syntax.prose.tokens.len()).filter_map(move |at| {
        let (length, years) = number(at).filter(|(_, years)| *years < 5000 && !is_inside(at))?;
        let tokens = at..at + length;
        match syntax.key(at).ends_with('s') {
            _ if ONLY_SEEMS.matches(syntax, &tokens) => None,
            true => IS_A_DECADE.matches(syntax, &tokens).then_some((tokens, years..=years + 9)),
            false => IS_AN_AGE.matches(syntax, &tokens).then_some((tokens, years..=years)),
        }
    })
}

impl Reading<'_> {
    pub(super) fn ages(&self) -> Vec<Claim> {
        let aged = |(tokens, years): (Span, _)| {
            let is_now = self
                .syntax
                .clause_at(tokens.start)
                .is_none_or(|it| it.link != Link::Subordinate || it.verb > tokens.start);
            let (id, by) = self.bearer_of(tokens.start).filter(|_| is_now)?;
            Some(self.claim(Some(id), by, Says::Is(Trait::Age(years)), tokens))
        };
        // "When I was nine" gives no age. A note may tell all of a life in the past.
        ages_in(&self.syntax)
            .filter_map(aged)
            .filter(|it| it.mode != Mode::Remembered || self.cast.topic.is_some())
            .collect()
    }
}
