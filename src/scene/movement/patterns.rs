//! The regexes that read a skeleton. Its classes are the groups of `[move_words]`.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use crate::text::Span;

/// Compiled on first use. A test shows that each one compiles.
pub(super) struct Pattern(LazyLock<Option<Regex>>);

macro_rules! patterns {
    ($($(#[$doc:meta])* $name:ident = $source:expr;)*) => {
        $($(#[$doc])* pub(super) static $name: Pattern = Pattern(LazyLock::new(|| RegexBuilder::new($source).unicode(false).ignore_whitespace(true).build().ok()));)*
        #[cfg(test)]
        static ALL: &[&Pattern] = &[$(&$name),*];
    };
}

impl Pattern {
    pub(super) fn find(&self, skeleton: &str) -> Option<Span> {
        self.0.as_ref()?.find(skeleton.as_bytes()).map(|found| found.range())
    }

    pub(super) fn is_in(&self, skeleton: &str) -> bool {
        self.find(skeleton).is_some()
    }
}

// Every word of a skeleton is followed by one `_`.
patterns! {
    /// What may stand between "to" and a name: "the old", "the edge of", "Ann's".
    APPROACH = r"(?:(?:the|my|our|a)_(?:[a-z]+_){1,2}(?:of|at)_)?(?:(?:the|my|our|that)_(?:[a-z]+_){0,2}?|OWNER_)?$";
    TO_PLACE = r"^(?:
          (?:GO|TAKE|BEOFF)_(?:[A-Za-z0-9']+_){0,10}?(?:TO|INTO)_
        | (?:GO|BEOFF)_(?:WAY_|ADV_){0,3}(?:for_|in_|WAY_)
        | (?:GO|TAKE|[a-z]+)_(?:[A-Za-z,]+_){0,6}?all_the_way_(?:WAY_|TO_|INTO_){1,3}
        | [a-z]{3,}_(?:(?:it_|my_steps_|our_steps_)(?:WAY_)*|(?:WAY_)+)(?:TO|INTO)_
        | GO_(?:(?:the_)?PLACE_|the_[a-z]+_|here_)for_
        | VISIT_(?:WAY_|TO_|at_|in_){0,2}
        | GATHER_(?:[a-z]+_|WAY_|PERSON_){0,2}?(?:at|in|outside)_
        | GO_(?:WAY_)*AND_(?:[a-z]+_|GO_|TAKE_){1,3}at_
        | GO_(?:WAY_)*(?:AND_|TO_)?(?:GO|SEE|TAKE)_(?:[a-z]+_|PERSON_){1,3}(?:at|in)_
        )$";
    TO_PERSON = r"^(?:
          (?:GO|BEOFF)_(?:WAY_|ADV_){0,3}(?:TO_|AND_)?(?:SEE|VISIT)_(?:WITH_|TO_|(?:this|it)_TO_)?
        | (?:GO_|TAKE_(?:[a-z]+_){1,3})(?:WAY_|ADV_){0,3}TO_
        | VISIT_(?:TO_)?
        )$";
    SKIP_TO = r"(?:^|^MIGHT_we_|let_us_|we_|,_)SKIP_(?:(?:WHEN_)?(?:SELF|we|me|us)_(?:GO|GATHER)_(?:WAY_)*(?:TO|INTO|at|in)_|:_)?$";
    TO_THERE = r"^(?:GO|BEOFF)_(?:WAY_|ADV_){0,3}(?:there_|[.!]_$|$)";
    VERBLESS = r"(?:^|,_|AND_)(?:(?:ok|okay|right|alright|all|well|fine|ADV|AND|,)_)*(?:
          (?:WAY_(?:[a-z]+_){0,2}?)?(?:WAY_)*(?:we_GO_)?(?:TO|INTO)_
        | (?:next|first)_WAY_(?:is_|,_|:_)?
        | (?:driver|cabbie|pilot)_,_
        )$";
    VERBLESS_TAIL = r"^(?:$|[.!,]_|AND_|ADV_|we_GO_|SELF_GO_|it_is_|please_|WITH_|for_|before_|TO_)";
    /// What makes an order of a bare name: "The docks it is", "Docks, now".
    ORDER_TAIL = r"^(?:it_is_|,_here_(?:we|SELF)_GO_|(?:[,.]_)?(?:please|pls|next)_(?:[.!,]_|$)|[,.]_ADV_(?:[.!]_)?$)";
    /// The words between a subject and its verb that still mean "now".
    AUXILIARIES = r"(?:(?:am|are|is|will|shall|all|both|ADV|GO_TO|gonna|GO|GO_AND|want_TO|wanna|would_like_TO|(?:start|begin|decide|try|proceed|choose|keep)s?(?:_TO)?|do)_)*$";
    FIRST_PERSON = r"(?:SELF|we|let_us|time_(?:for_us_)?TO|PC|(?:SELF|me)_AND_(?:PERSON|[a-z]+)|the_(?:party|group|crew)|of_us)_$";
    CLAUSE_START = r"(?:^|[,;:]_|AND_|^(?:(?:ok|okay|right|alright|well|fine)_)+)$";
    SUBJECT = r"(?:^|_)(?:SELF|we|us|PC|time|he|she|they|you|someone|who)_|(?:^|[,;]_)PERSON_";
    DOUBT = r"IF_|SAY_|MIGHT_";
    FUTURE = r"will_|GO_TO_|gonna_|want_|let_us_";
    /// The end of a route, as in "out of the gate and into".
    LAST_LEG = r"(?:AND_(?:WAY_)*)?(?:IN)?TO_$";
    /// Words that are no part of a route: "I go pale and point to the tower".
    OFF_ROUTE = r"(?:AND|TO|SAY|IF|SEE|NOT|MIGHT|IDEA|STILL|UNTIL)_";
    UNSURE_TAIL = r"^(?:[^,;]*?_)?LATER_|^or_|^in_my_|but_(?:ADV|NOT_yet)_SELF|but_NOT_yet|^,?_?IF_(?:[^a]|a[^n])|^WHEN_|^,_LATER_[.!]?_?$|a_SAY_[.!]?_?$|SAY_better_of|change_my_(?:mind|IDEA)";
    GOES_THERE = r"(?:^|,_|AND_|(?:SELF|we|us)_(?:(?:will|am|are|all|ADV)_)*)(?:GO_|TAKE_(?:me|us)_)(?:WAY_|ADV_){0,3}there_";
    SETS_OUT = r"(?:^|[,;:]_|AND_|(?:SELF|we|us|me|PERSON|ok|okay|fine)_(?:(?:will|am|are|all|ADV|gonna)_)*)(?:
          (?:GO|BEOFF)_(?:ADV_|[a-z]+_)?(?:WAY|TO|INTO|SEE|WITH|there|in|for|after|now|AND)_
        | (?:GO|VISIT)_(?:[.!,]_|$)
        | VISIT_
        | TAKE_(?:me|us|him|her|them|it|PERSON|WAY|the_way)_
        | WAY_(?:WAY_|ADV_)*(?:TO|INTO|the|we)_
        | (?:TO|INTO)_(?:the_|PLACE_)
        )";
    HOLDS_BACK = r"^IF_|(?:MIGHT|NOT)_(?:[A-Za-z]+_)?(?:GO|TAKE)_|\?_$|there_LATER_|GO_WAY_(?:my|our|his|her|their|PERSON)_[a-z]";
    EVERYONE = r"(?:us|we)_(?:(?:am|are|will|ADV)_)*all_|all_of_us_|everyone_|everybody_|together_|whole_(?:party|group|crew)_";
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_pattern_compiles() {
        for (index, pattern) in super::ALL.iter().enumerate() {
            assert!(pattern.0.is_some(), "pattern {index}");
        }
    }
}
