//! How old someone is said to be, in years.

use std::ops::RangeInclusive;

use super::{Claim, Says};
use crate::campaign::Trait;
use crate::reading::Reading;
use crate::syntax::{Link, Mode, Syntax, patterns};
use crate::text::Span;
use crate::text::vocabulary::NUMBER_VALUES;

patterns!("patterns.txt": IS_AN_AGE "is_an_age", IS_A_DECADE "is_a_decade");

/// Each age that is given in years: "sixty-two years old", "in her forties".
pub(in crate::reading) fn ages_in<'s>(syntax: &'s Syntax) -> impl Iterator<Item = (Span, RangeInclusive<u32>)> + 's {
    let value =
        |at: usize| syntax.key(at).parse::<u32>().ok().or_else(|| NUMBER_VALUES.group(syntax.key(at))?.parse().ok());
    (0..syntax.prose.tokens.len())
        .filter(move |at| value(at.wrapping_sub(1)).is_none() && syntax.prose.key_before(*at, 2) != "hundred")
        .filter_map(move |at| {
            let (first, units) = (value(at).filter(|years| *years < 5000)?, value(at + 1).filter(|units| *units < 10));
            let (tokens, years) = (at..at + 1 + usize::from(units.is_some()), first + units.unwrap_or(0));
            match syntax.key(at).ends_with('s') {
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
