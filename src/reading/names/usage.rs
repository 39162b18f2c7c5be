//! Whether capitalised ordinary words are used as a name: "the Rusty Anchor" is, "Half Cover" is not.
//!
//! Capitals alone prove nothing, since rules, signs and emphasis take them too. The words must
//! also stand where a name does, or end as one.

use super::ProperName;
use super::opening::BEHAVES;
use super::terms::{ACTS, IS_COUNTED, MODIFIES};
use super::words::{is_abstract, is_common, is_head};
use crate::reading::{Mention, Reading};
use crate::syntax::{Pattern, Sort, is_person_noun, patterns};
use crate::text::vocabulary::{
    BORROWED_NAMES, CAPITALISED_WORDS, DISPOSITIONS, FUNCTION_WORDS, GEAR, GIVEN_NAMES, INTERJECTIONS, NAME_PARTICLES,
    NUMBER_WORDS, PERSON_TAKERS, PLACE_KINDS, PLAIN_PLACE_WORDS, SPECIES,
};
use crate::text::{Clitic, Emphasis, Layout, Span, Token};

patterns!("patterns.txt":
    IS_A_CHOICE "is_a_choice", IS_DEALT_WITH "is_dealt_with", IS_EXPLAINED "is_explained", IS_INTRODUCED "is_introduced",
    IS_LED_TO "is_led_to", IS_LISTED "is_listed", IS_NAMED_THING "is_named_thing", IS_NUMBERED "is_numbered",
    IS_POSSESSED "is_possessed", IS_SOMEWHERE "is_somewhere", IS_VESSEL "is_vessel",
);

fn is_role(word: &Token) -> bool {
    is_person_noun(&word.key) || SPECIES.has_form(&word.key)
}

/// A word that takes its capital for reasons of its own.
fn is_plain(word: &Token) -> bool {
    CAPITALISED_WORDS.has_form(&word.key) && !word.key.ends_with("ing") && !word.key.ends_with("ed")
        || [&INTERJECTIONS, &NUMBER_WORDS, &NAME_PARTICLES].iter().any(|list| list.has(&word.key))
        || word.key.chars().count() == 1
}

/// Words that may be a name.
struct Candidate<'r> {
    reading: &'r Reading<'r>,
    name: &'r ProperName,
    /// The whole run of capitals, of which the name is the end.
    run: &'r Span,
    words: Vec<&'r Token>,
    first: &'r Token,
    last: &'r Token,
    is_rules_talk: bool,
}

impl Reading<'_> {
    pub(super) fn is_used_as_name(&self, name: &ProperName, run: &Span, is_rules_talk: bool) -> bool {
        let words: Vec<&Token> =
            self.prose().tokens[name.tokens.clone()].iter().filter(|token| token.is_word()).collect();
        let (Some(&first), Some(&last)) = (words.first(), words.last()) else { return false };
        Candidate { reading: self, name, run, words, first, last, is_rules_talk }.is_name()
    }

    /// Whether ordinary words are a name by more than where they stand.
    pub(super) fn is_surely_name(&self, name: &ProperName) -> bool {
        let (syntax, words) = (&self.syntax, &self.prose().tokens[name.tokens.clone()]);
        let is_known_as_name = |word: &Token| {
            word.is_word() && !is_common(word)
                || GIVEN_NAMES.has(&word.key)
                || BORROWED_NAMES.group(&word.key) == Some("")
        };
        name.has_title
            || words.len() > 1 && !IS_COUNTED.matches(syntax, &name.tokens) && words.iter().any(is_head)
            || words.iter().any(is_known_as_name)
            || self.mention_at(name.tokens.start).is_some_and(Mention::is_named)
            || self.is_script_label(name.tokens.start)
            || [&IS_INTRODUCED, &BEHAVES].iter().any(|pattern| pattern.matches(syntax, &name.tokens))
            || syntax
                .clause_at(name.tokens.start)
                .is_some_and(|it| it.verbs.start == name.tokens.end && self.tagged_by(it).is_some())
    }
}

impl Candidate<'_> {
    fn is(&self, pattern: &Pattern) -> bool {
        pattern.matches(&self.reading.syntax, &self.name.tokens)
    }

    fn is_lone(&self) -> bool {
        self.words.len() == 1
    }

    /// The tests, from the surest to the weakest.
    fn is_name(&self) -> bool {
        let Self { reading, name, first, last, is_rules_talk, .. } = *self;
        let is_introduced = IS_INTRODUCED.matches(&reading.syntax, self.run) && (self.is_lone() || !is_rules_talk);
        if is_introduced || self.is_surname() || self.is(&IS_VESSEL) && !reading.is_writing(self.run) {
            return true;
        }
        if self.is_only_roles()
            || self.is_phrase()
            || self.is_plain_place()
            || self.is_numbered()
            || self.is_end_of_term()
        {
            return false;
        }
        if self.has_head() {
            return true;
        }
        let is_given_name = GIVEN_NAMES.has(&first.key);
        if name.is_address && !is_given_name || reading.is_writing(self.run) {
            return false;
        }
        let is_borrowed = BORROWED_NAMES.has(&last.key)
            && (self.is_lone() || !is_rules_talk)
            && !self.is(&IS_COUNTED)
            && !self.is(&MODIFIES);
        match (name.has_article, is_rules_talk) {
            // A sentence's first word gets this far only by behaving as someone.
            _ if is_given_name || first.opens && self.is_lone() || is_borrowed => true,
            // "Two Carvers" are members of something.
            _ if self.is(&IS_COUNTED) || self.is(&IS_POSSESSED) => {
                !is_rules_talk && last.key.ends_with("ers") && !self.is(&IS_POSSESSED)
            }
            (true, _) if self.is_lone() => {
                !is_rules_talk && (self.is(&IS_SOMEWHERE) && !is_abstract(last) || self.is(&IS_NAMED_THING))
            }
            (true, true) => self.is(&IS_SOMEWHERE),
            (true, false) => {
                !first.key.ends_with("ing") || self.is(&IS_SOMEWHERE) && !is_abstract(last) || self.is_signboard()
            }
            (false, true) => {
                (self.is(&BEHAVES)
                    || self.is_lone() && reading.syntax.lemma(self.run.end) != "be" && !self.is_quality())
                    && !self.is_remainder()
                    && self.is_someone()
            }
            (false, false) => self.is_placed() || self.has_owner() || self.is_someone(),
        }
    }

    /// "The Laughing Heron", as inns are called.
    fn is_signboard(&self) -> bool {
        self.reading.syntax.word(self.run.end - 1).sort == Sort::Animal
    }

    /// "Captain Flint", but not "Lord Mayor" or "Queen of Hearts".
    fn is_surname(&self) -> bool {
        let first = self.first.key.as_str();
        let is_filler = FUNCTION_WORDS.has(first) || NUMBER_WORDS.has(first) || first.len() <= 2 || first == "god";
        self.name.has_title && self.before() != "of" && !is_filler && !self.words.iter().copied().any(is_role)
    }

    fn before(&self) -> &str {
        self.reading.prose().key_before(self.name.tokens.start, 1)
    }

    /// Whether it ends as the names of places and groups do: "Mill Lane", "Sons of Ash".
    fn has_head(&self) -> bool {
        let head = self.words.windows(2).find(|pair| pair[1].key == "of").map_or(self.last, |pair| pair[0]);
        // "Two Hero Points", "your **Force Field**", "a Ring of Warmth": what can be counted or owned is no name.
        let is_gear = (self.is(&IS_COUNTED) || self.is(&IS_POSSESSED))
            && (GEAR.has(&head.key) || head.span != self.last.span || !matches!(self.before(), "a" | "an"));
        !self.is_lone() && !is_gear && (is_head(head) || PLACE_KINDS.has(&self.first.key))
    }

    /// "The Town Square", "the Main Hall": any town or house has one.
    fn is_plain_place(&self) -> bool {
        let [modifiers @ .., last] = &self.words[..] else { return false };
        !modifiers.is_empty() && is_head(last) && modifiers.iter().all(|word| PLAIN_PLACE_WORDS.has(&word.key))
    }

    /// "Guard Captain" is a post, though "the Goblin King" is somebody.
    fn is_only_roles(&self) -> bool {
        let may_be_someone = !self.is_lone() && self.name.has_article;
        // So are those in a choice on offer: "Warn the Guards".
        let is_offered = self.reading.prose().paragraph_at(self.run.start).layout == Layout::Item && self.is_lone();
        is_offered && is_person_noun(self.reading.syntax.lemma(self.run.end - 1))
            || self.words.iter().all(|word| is_plain(word) || is_role(word) && !may_be_someone)
    }

    /// A slogan, or a choice on offer.
    fn is_phrase(&self) -> bool {
        let is_grammar = |word: &&Token| {
            FUNCTION_WORDS.has(&word.key) && !NAME_PARTICLES.has(&word.key)
                || word.key.len() > 5 && word.key.ends_with("ly") && !is_head(word)
        };
        // "The Drum of Seven Winters" holds small words, but has the shape of a name.
        let is_titled = self.name.has_article && self.words.get(1).is_some_and(|second| second.key == "of");
        self.words.iter().any(is_grammar) && !is_titled
            || IS_A_CHOICE.matches(&self.reading.syntax, self.run)
            // "Read the Room", but not "Members of the Order".
            || self.name.has_article
                && self.name.tokens.start > self.run.start + 1
                && self.reading.prose().key_before(self.name.tokens.start, 2) != "of"
    }

    /// "Deck 4", "Rule Nine", "Plan B".
    fn is_numbered(&self) -> bool {
        let has_of = self.words.iter().any(|word| word.key == "of");
        self.last.key.len() == 1 && self.words.len() == 2
            || NUMBER_WORDS.has(&self.last.key) && !has_of
            || self.is(&IS_NUMBERED)
    }

    /// The second word of "**Team Morale**".
    fn is_end_of_term(&self) -> bool {
        self.is_remainder()
            && self.reading.prose().tokens[self.run.clone()].iter().all(|word| word.emphasis == Emphasis::Bold)
    }

    /// Where the first word was only dropped for opening the sentence, the rest is no name alone.
    fn is_remainder(&self) -> bool {
        self.name.tokens.start > self.run.start
            && !FUNCTION_WORDS.has(self.before())
            && !PERSON_TAKERS.has_form(self.before())
    }

    /// "Crow's Rest".
    fn has_owner(&self) -> bool {
        !self.is_lone()
            && self.first.clitic == Clitic::S
            && !self.first.opens
            && !is_person_noun(self.first.key.trim_end_matches('s'))
    }

    /// "Dazed", and "from Wary to Friendly".
    fn is_quality(&self) -> bool {
        self.reading.syntax.word(self.run.end - 1).is_quality || self.is_lone() && DISPOSITIONS.has(&self.last.key)
    }

    /// "The road to Plenty", "her ship, Patience".
    fn is_placed(&self) -> bool {
        let is_thing = !is_abstract(self.last) && !self.is_quality() && !self.first.key.ends_with("ive");
        is_thing && self.is(&IS_LED_TO) && !self.is(&IS_LISTED) && !self.is_remainder() && !self.is(&MODIFIES)
    }

    fn is_someone(&self) -> bool {
        let syntax = &self.reading.syntax;
        let is_tag = syntax
            .clause_at(self.run.start)
            .is_some_and(|it| it.verb + 1 == self.run.start && self.reading.tagged_by(it).is_some());
        let behaves = self.last.clitic == Clitic::S || self.is(&ACTS) || self.is(&IS_DEALT_WITH) && !self.is_quality();
        is_tag || self.is(&IS_EXPLAINED) || behaves && !is_abstract(self.last)
    }
}
