//! Whether capitalised ordinary words are used as a name: "the Rusty Anchor" is, "Half Cover" is not.
//!
//! Capitals alone prove nothing, since rules, signs and emphasis take them too. The words must
//! also stand where a name does, or end as one.

use super::proper::{is_common, is_person_noun};
use super::{Mention, ProperName, Reading};
use crate::text::vocabulary::{
    ABSTRACT_ENDINGS, BORROWED_NAMES, CAPITALISED_WORDS, DISPOSITIONS, FUNCTION_WORDS, GEAR, GIVEN_NAMES, HUMAN_VERBS,
    INTERJECTIONS, NAME_HEADS, NAME_PARTICLES, NAMING_WORDS, NUMBER_WORDS, PERSON_TAKERS, PLACE_KINDS, PREPOSITIONS,
    SPECIES, SPEECH_VERBS, STATE_VERBS,
};
use crate::text::{Clitic, Emphasis, Prose, Shape, Span, Token, finite_verb, is_adjective, is_adverb, is_participle};

/// Whether a word counts what follows it, which a name never is.
pub(super) fn is_counted(before: &str) -> bool {
    matches!(before, "a" | "an" | "your" | "no" | "any")
        || NUMBER_WORDS.has(before)
        || before.starts_with(|c: char| c.is_ascii_digit())
}

/// "Progress", "Loitering", "Dazed": a quality or state, capitalised for effect.
fn is_abstract(word: &Token) -> bool {
    word.key.len() > 5 && ABSTRACT_ENDINGS.rows().any(|(_, ending)| word.key.ends_with(ending))
}

pub(super) fn is_head(word: &Token) -> bool {
    PLACE_KINDS.has_form(&word.key) || NAME_HEADS.has_form(&word.key)
}

fn is_role(word: &Token) -> bool {
    is_person_noun(&word.key) || SPECIES.has_form(&word.key)
}

/// A word that takes its capital for reasons of its own.
fn is_plain(word: &Token) -> bool {
    (CAPITALISED_WORDS.has_form(&word.key) && !word.key.ends_with("ing") && !word.key.ends_with("ed"))
        || [&INTERJECTIONS, &NUMBER_WORDS, &NAME_PARTICLES].iter().any(|list| list.has(&word.key))
        || word.key.chars().count() == 1
}

/// Words that may be a name, and what stands around them.
struct Candidate<'r> {
    reading: &'r Reading<'r>,
    prose: &'r Prose<'r>,
    name: &'r ProperName,
    /// The whole run of capitals, of which the name is the end.
    run: &'r Span,
    words: Vec<&'r Token>,
    first: &'r Token,
    last: &'r Token,
    before: &'r str,
}

impl Reading<'_> {
    pub(super) fn is_used_as_name(&self, name: &ProperName, run: &Span) -> bool {
        let prose = &self.prose;
        let words: Vec<&Token> = prose.tokens[name.tokens.clone()].iter().filter(|token| token.is_word()).collect();
        let (Some(&first), Some(&last)) = (words.first(), words.last()) else { return false };
        let before = prose.key_before(name.tokens.start, 1);
        Candidate { reading: self, prose, name, run, words, first, last, before }.is_name()
    }

    /// Whether ordinary words are a name by more than where they stand.
    pub(super) fn is_surely_name(&self, name: &ProperName) -> bool {
        let prose = &self.prose;
        let words = &prose.tokens[name.tokens.clone()];
        let before = prose.key_before(name.tokens.start, 1);
        let is_known_as_name = |word: &Token| {
            (word.is_word() && !is_common(word))
                || GIVEN_NAMES.has(&word.key)
                || BORROWED_NAMES.group(&word.key) == Some("")
        };
        let has_head = words.len() > 1
            && !is_counted(before)
            && words.iter().any(|word| PLACE_KINDS.has_form(&word.key) || NAME_HEADS.has_form(&word.key));
        name.has_title
            || has_head
            || words.iter().any(is_known_as_name)
            || NAMING_WORDS.has(before)
            || self.mention_at(name.tokens.start).is_some_and(Mention::is_named)
            || self.is_script_label(name.tokens.start)
            || [&HUMAN_VERBS, &SPEECH_VERBS].iter().any(|verbs| verbs.has_form(prose.key(name.tokens.end)))
    }

    /// Whether a plain noun stands at `at`, making an adjective of the word before it.
    pub(super) fn modifies_noun(&self, at: usize) -> bool {
        let is_owner = self.prose.tokens[at - 1].clitic != Clitic::None;
        !is_owner
            && self.prose.after(at).first().is_some_and(|next| {
                next.shape == Shape::Lower
                    && !FUNCTION_WORDS.has(&next.key)
                    && finite_verb(&next.key).is_none()
                    && !is_participle(&next.key)
                    && !is_adverb(&next.key)
            })
    }
}

impl Candidate<'_> {
    /// The tests, from the surest to the weakest.
    fn is_name(&self) -> bool {
        if (self.is_introduced() && (self.is_lone() || !self.reading.is_rules_talk(self.run)))
            || self.is_surname()
            || self.is_vessel()
        {
            return true;
        }
        if self.is_only_roles() || self.is_phrase() || self.is_numbered() || self.is_end_of_term() {
            return false;
        }
        if self.has_head() {
            return true;
        }
        let is_given_name = GIVEN_NAMES.has(&self.first.key);
        let is_nickname = self.name.is_address && !is_given_name;
        if is_nickname || self.reading.is_writing(self.run) {
            return false;
        }
        // A sentence's first word gets this far only by behaving as someone.
        if is_given_name || (self.first.opens && self.is_lone()) {
            return true;
        }
        let is_rules_talk = self.reading.is_rules_talk(self.run);
        if BORROWED_NAMES.has(&self.last.key)
            && (self.is_lone() || !is_rules_talk)
            && !is_counted(self.before)
            && !self.reading.modifies_noun(self.run.end)
        {
            return true;
        }
        match self.before {
            "my" | "his" | "her" | "their" => false,
            // "Two Carvers" are members of something.
            count if is_counted(count) => !is_rules_talk && NUMBER_WORDS.has(count) && self.last.key.ends_with("ers"),
            "the" if self.is_lone() => !is_rules_talk && self.is_named_thing(),
            "the" if is_rules_talk && !PREPOSITIONS.has(self.governor()) => false,
            "the" => !is_participle(&self.first.key) || (PREPOSITIONS.has(self.governor()) && !is_abstract(self.last)),
            _ if is_rules_talk => {
                let next = self.prose.key(self.run.end);
                let is_human = (self.is_lone() && !matches!(next, "is" | "was") && !is_adjective(&self.last.key))
                    || HUMAN_VERBS.has_form(next);
                is_human && !self.is_remainder() && self.behaves_as_someone()
            }
            _ => self.is_placed() || self.has_owner() || self.behaves_as_someone(),
        }
    }

    fn is_lone(&self) -> bool {
        self.words.len() == 1
    }

    /// The word before the one before the name: "in" for "in the Gullet".
    fn governor(&self) -> &str {
        self.prose.key_before(self.name.tokens.start, 2)
    }

    /// "A man called Flint", "my name is Flint".
    fn is_introduced(&self) -> bool {
        let is_naming = |back| NAMING_WORDS.has(self.prose.key_before(self.run.start, back));
        let is_own_name = self.before.ends_with("self") && NAMING_WORDS.has_form(self.governor());
        let is_linked =
            matches!(self.before, "is" | "was" | "as" | "me") || (self.before == "the" && self.governor() != "call");
        // "They call her the Widow", "Flint, they call him".
        let is_call = |at: usize| {
            matches!(self.prose.key(at), "call" | "calls" | "called")
                && matches!(self.prose.key(at + 1), "him" | "her" | "them")
        };
        let article = usize::from(self.before == "the" && self.run.start == self.name.tokens.start);
        let is_called = self.run.start.checked_sub(article + 2).is_some_and(is_call)
            || (self.prose.key(self.run.end) == "," && is_call(self.run.end + 2));
        is_called || (!self.first.opens && (is_naming(1) || (is_naming(2) && is_linked) || is_own_name))
    }

    /// Ships are written in italics after a plain "the".
    fn is_vessel(&self) -> bool {
        let article = &self.prose.tokens[self.name.tokens.start.saturating_sub(1)];
        let is_italic = |word: &Token| word.emphasis == Emphasis::Italic;
        self.before == "the"
            && !is_italic(article)
            && self.words.iter().copied().all(is_italic)
            && !self.reading.is_writing(self.run)
    }

    /// The second word of "**Team Morale**".
    fn is_end_of_term(&self) -> bool {
        self.is_remainder() && self.prose.tokens[self.run.clone()].iter().all(|word| word.emphasis == Emphasis::Bold)
    }

    /// "Captain Flint", but not "Lord Mayor" or "Queen of Hearts".
    fn is_surname(&self) -> bool {
        let first = self.first.key.as_str();
        let is_filler = FUNCTION_WORDS.has(first) || NUMBER_WORDS.has(first) || first.len() <= 2 || first == "god";
        self.name.has_title && self.before != "of" && !is_filler && !self.words.iter().copied().any(is_role)
    }

    /// Whether it ends as the names of places and groups do: "Mill Lane", "Sons of Ash".
    fn has_head(&self) -> bool {
        let before_of = self.words.windows(2).find(|pair| pair[1].key == "of");
        let head = before_of.map_or(self.last, |pair| pair[0]);
        // "Two Hero Points", "your **Force Field**": what can be counted or owned is no name.
        let is_gear = is_counted(self.before) && (GEAR.has(&head.key) || !matches!(self.before, "a" | "an"));
        let leads = PLACE_KINDS.has(&self.first.key);
        !self.is_lone() && !is_gear && (is_head(head) || leads)
    }

    /// "Guard Captain" is a post, though "the Goblin King" is somebody.
    fn is_only_roles(&self) -> bool {
        let may_be_someone = !self.is_lone() && self.before == "the";
        self.words.iter().all(|word| is_plain(word) || (is_role(word) && !may_be_someone))
    }

    /// A slogan, or a choice on offer.
    fn is_phrase(&self) -> bool {
        let is_grammar = |word: &&Token| {
            (FUNCTION_WORDS.has(&word.key) && !NAME_PARTICLES.has(&word.key))
                || (is_adverb(&word.key) && word.key.ends_with("ly"))
        };
        let is_choice = self.first.emphasis == Emphasis::Bold
            && matches!(self.prose.key_before(self.run.start, 1), "could" | "can" | "or" | "may")
            && finite_verb(&format!("{}s", self.first.key)).is_some();
        let has_inner_article = self.before == "the" && self.name.tokens.start > self.run.start + 1;
        // "The Drum of Seven Winters" holds small words, but has the shape of a name.
        let is_titled = self.before == "the" && self.words.get(1).is_some_and(|second| second.key == "of");
        (self.words.iter().any(is_grammar) && !is_titled) || is_choice || has_inner_article
    }

    /// "Deck 4", "Rule Nine", "Plan B".
    fn is_numbered(&self) -> bool {
        (self.last.key.len() == 1 && self.words.len() == 2)
            || (NUMBER_WORDS.has(&self.last.key) && self.prose.key(self.run.end.saturating_sub(2)) != "of")
            || self.prose.after(self.run.end).first().is_some_and(|next| next.shape == Shape::Number)
    }

    /// "Found in the Gullet", "the Carvers came".
    fn is_named_thing(&self) -> bool {
        let word = self.last;
        let is_placed = PREPOSITIONS.has(self.governor()) && !matches!(self.governor(), "about" | "with" | "for");
        let is_plural = word.key.ends_with('s') && !word.key.ends_with("ss");
        (is_placed && !is_abstract(word))
            || is_plural
            || NAME_HEADS.has(self.prose.key(self.run.end)) && self.prose.key(self.run.end).ends_with('s')
            || word.emphasis == Emphasis::Italic
            || word.clitic == Clitic::S
    }

    /// Where the first word was only dropped for opening the sentence, the rest is no name alone.
    fn is_remainder(&self) -> bool {
        self.name.tokens.start > self.run.start
            && !FUNCTION_WORDS.has(self.before)
            && !PERSON_TAKERS.has_form(self.before)
    }

    /// "Crow's Rest".
    fn has_owner(&self) -> bool {
        let owner = self.first;
        !self.is_lone() && owner.clitic == Clitic::S && !owner.opens && !is_person_noun(owner.key.trim_end_matches('s'))
    }

    /// "The road to Plenty", "her ship, Patience".
    fn is_placed(&self) -> bool {
        let previous = &self.prose.tokens[self.run.start.saturating_sub(1)];
        let is_led_to = PREPOSITIONS.has(self.before)
            || matches!(self.before, "as" | "am" | "reach" | "itself")
            || (self.before == "," && !self.is_in_list())
            || previous.clitic != Clitic::None
            || is_head(previous);
        let is_quality = is_abstract(self.last) || is_adjective(&self.last.key) || self.first.key.ends_with("ive");
        is_led_to
            && !is_quality
            && !self.is_on_a_scale()
            && !self.is_remainder()
            && !self.reading.modifies_noun(self.run.end)
    }

    /// "From Wary to Friendly".
    fn is_on_a_scale(&self) -> bool {
        self.is_lone() && DISPOSITIONS.has(&self.last.key)
    }

    /// "Pay Up, Walk Away": choices and stock come in capitalised lists.
    fn is_in_list(&self) -> bool {
        let Self { prose, run, .. } = self;
        let is_item = |at: usize| {
            prose.tokens.get(at).is_some_and(|token| token.shape == Shape::Title && !token.opens && is_common(token))
        };
        (prose.key(run.end) == "," && is_item(run.end + 1))
            || (prose.key_before(run.start, 1) == "," && is_item(run.start.saturating_sub(2)))
    }

    fn behaves_as_someone(&self) -> bool {
        let is_owner = self.last.clitic == Clitic::S;
        let behaves = is_owner || self.acts() || self.is_object() || self.is_explained() || self.is_paired();
        let is_glossed = self.before == "," && is_person_noun(self.governor());
        is_glossed
            || self.reading.inverted_tag(self.name.tokens.start).is_some()
            || (behaves && !is_abstract(self.last))
    }

    fn acts(&self) -> bool {
        let next = self.prose.after(self.run.end).iter().find(|token| !is_adverb(&token.key));
        next.filter(|next| next.shape == Shape::Lower).is_some_and(|next| {
            (finite_verb(&next.key).is_some() && !STATE_VERBS.has_form(&next.key))
                || is_participle(&next.key)
                || next.is(&["who", "himself", "herself", "has", "had", "is", "was", "knows", "wants", "owes"])
        })
    }

    /// "Ask Flint", "behind Flint"; but not "try to Hide".
    fn is_object(&self) -> bool {
        self.last.emphasis == Emphasis::None
            && !self.is_on_a_scale()
            && match self.before {
                "at" | "behind" | "beside" | "toward" | "towards" => !is_adjective(&self.first.key),
                "is" | "can" | "with" | "and" | "for" | "about" => false,
                "to" => !matches!(self.governor(), "try" | "roll" | "up" | "want" | "how"),
                other => PERSON_TAKERS.has_form(other),
            }
    }

    /// "Flint, the cook", "his sword, Sorrow".
    fn is_explained(&self) -> bool {
        let is_followed = self.prose.after(self.run.end).split_first().is_some_and(|(next, rest)| {
            next.key == "," && rest.iter().take(4).any(|token| token.key == "who" || is_person_noun(&token.key))
        });
        is_followed || (self.before == "," && GEAR.has(self.governor()))
    }

    /// "Flint and Orsolya".
    fn is_paired(&self) -> bool {
        let Self { prose, run, .. } = self;
        let is_strange =
            |at: usize| prose.tokens.get(at).is_some_and(|token| token.is_capitalised() && !is_common(token));
        (prose.key(run.end) == "and" && is_strange(run.end + 1))
            || (prose.key_before(run.start, 1) == "and" && run.start.checked_sub(2).is_some_and(is_strange))
    }
}
