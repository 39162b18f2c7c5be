//! Whether capitalised ordinary words are used as a name: "the Rusty Anchor" is, "Half Cover" is not.

use super::proper::{is_common, is_person_noun};
use super::{ProperName, Reading};
use crate::text::vocabulary::{
    CAPITALISED_WORDS, DETERMINERS, FUNCTION_WORDS, GAME_TERM_CUES, GAME_TERMS, GEAR, GIVEN_NAMES, HUMAN_VERBS,
    INTERJECTIONS, NAME_HEADS, NAME_PARTICLES, NAMING_WORDS, NUMBER_WORDS, PERSON_TAKERS, PLACE_KINDS, PREPOSITIONS,
    RULES_WORDS, SPECIES, STATE_VERBS, WRITING_CUES,
};
use crate::text::{Clitic, Emphasis, Layout, Shape, Span, Token, finite_verb, is_adverb, is_participle};

/// Whether a word counts what follows it, which a name never is.
pub(super) fn is_counted(before: &str) -> bool {
    matches!(before, "a" | "an" | "your" | "no" | "any")
        || NUMBER_WORDS.has(before)
        || before.starts_with(|c: char| c.is_ascii_digit())
}

/// "Progress", "Loitering", "Dazed": a quality or state, capitalised for effect.
fn is_abstract(word: &str) -> bool {
    word.len() > 5
        && ["tion", "ment", "ness", "ity", "ess", "ing", "ed", "ance", "ence", "ages", "ular", "ous"]
            .iter()
            .any(|ending| word.ends_with(ending))
}

impl Reading<'_> {
    /// Capitals alone prove nothing, since rules, signs and emphasis take them too. The words
    /// must also stand where a name does, or end as one.
    pub(super) fn is_used_as_name(&self, name: &ProperName, run: &Span) -> bool {
        let prose = &self.prose;
        let words: Vec<&Token> = prose.tokens[name.tokens.clone()].iter().filter(|token| token.is_word()).collect();
        let (Some(first), Some(last)) = (words.first(), words.last()) else { return false };
        let before = prose.key_before(name.tokens.start, 1);
        let is_naming = |back| NAMING_WORDS.has(prose.key_before(run.start, back));
        if (is_naming(1) || is_naming(2) && matches!(before, "is" | "was" | "as" | "me")) && !first.opens {
            return true;
        }
        let is_role = |word: &&Token| is_person_noun(&word.key) || SPECIES.has_form(&word.key);
        let is_plain = |word: &&Token| {
            CAPITALISED_WORDS.has_form(&word.key) && !word.key.ends_with("ing") && !word.key.ends_with("ed")
                || INTERJECTIONS.has(&word.key)
                || NUMBER_WORDS.has(&word.key)
                || word.key.chars().count() == 1
                || NAME_PARTICLES.has(&word.key)
        };
        if name.has_title
            && before != "of"
            && !words.iter().any(is_role)
            && !FUNCTION_WORDS.has(&first.key)
            && !NUMBER_WORDS.has(&first.key)
            && first.key.len() > 2
            && first.key != "god"
        {
            return true;
        }
        let head =
            words.iter().position(|word| word.key == "of").and_then(|of| words.get(of.checked_sub(1)?)).unwrap_or(last);
        let is_head = |word: &Token| PLACE_KINDS.has_form(&word.key) || NAME_HEADS.has_form(&word.key);
        let has_head = words.len() > 1
            && (is_head(head) || PLACE_KINDS.has(&first.key) && !first.opens)
            && !(is_counted(before) && GEAR.has(&head.key));
        let is_phrase = words.iter().any(|word| {
            FUNCTION_WORDS.has(&word.key) && !NAME_PARTICLES.has(&word.key)
                || is_adverb(&word.key) && word.key.ends_with("ly")
        });
        let is_numbered =
            prose.after(run.end).first().is_some_and(|next| next.shape == Shape::Number) || NUMBER_WORDS.has(&last.key);
        let is_only_roles = words.iter().all(|word| is_plain(word) || is_role(word))
            && (words.len() == 1 || before != "the" || words.iter().all(is_plain));
        let is_nickname = !has_head && !GIVEN_NAMES.has(&first.key) && name.is_address;
        // A capital "The" in mid-sentence is a slogan's, and a bold order is a choice on offer.
        let is_choice = first.emphasis == Emphasis::Bold
            && matches!(prose.key_before(run.start, 1), "could" | "can" | "or" | "may")
            && finite_verb(&format!("{}s", first.key)).is_some();
        let is_phrase = is_phrase || is_choice || before == "the" && name.tokens.start > run.start + 1;
        if is_only_roles || is_phrase || is_numbered || is_nickname || !has_head && self.is_writing(run) {
            return false;
        }
        if has_head || GIVEN_NAMES.has(&first.key) || first.opens && words.len() == 1 {
            return true;
        }
        let is_rules_talk = self.is_rules_talk(run);
        if is_counted(before) || matches!(before, "my" | "his" | "her" | "their") {
            return !is_rules_talk && NUMBER_WORDS.has(before) && last.key.ends_with("ers");
        }
        if before == "the" {
            return if words.len() > 1 {
                !is_participle(&first.key)
                    || PREPOSITIONS.has(prose.key_before(name.tokens.start, 2)) && !is_abstract(&last.key)
            } else {
                !is_rules_talk && self.is_named_thing(name, last)
            };
        }
        let has_owner = words.len() > 1
            && first.clitic == Clitic::S
            && !is_person_noun(first.key.trim_end_matches('s'))
            && !first.opens;
        // Where the first word was only dropped for opening the sentence, the rest is no name alone.
        let is_remainder =
            name.tokens.start > run.start && !FUNCTION_WORDS.has(before) && !PERSON_TAKERS.has_form(before);
        let is_placed = PREPOSITIONS.has(before)
            || matches!(before, "," | "as" | "am" | "reach" | "itself")
            || prose.tokens[run.start.saturating_sub(1)].clitic != Clitic::None
            || is_head(&prose.tokens[run.start.saturating_sub(1)]);
        let is_likely = !is_rules_talk
            && !is_remainder
            && !is_abstract(&last.key)
            && is_placed
            && !self.modifies_noun(run.end)
            && !(words.len() > 1 && first.key.ends_with("ive"))
            && !(before == "," && self.is_in_list(run));
        is_likely
            || has_owner && !is_rules_talk
            || self.behaves_as_someone(name, run, last)
                && !(is_rules_talk && (is_remainder || !HUMAN_VERBS.has_form(prose.key(run.end)) && words.len() > 1))
    }

    /// Whether the sentence is about dice and rules, where capitals are the game's.
    pub(super) fn is_rules_talk(&self, run: &Span) -> bool {
        let prose = &self.prose;
        let sentence = prose.sentence_at(run.start);
        sentence.clone().filter(|at| !run.contains(at)).any(|at| {
            let token = &prose.tokens[at];
            let is_term =
                token.is_capitalised() && !token.opens && GAME_TERMS.starts(&prose.tokens[at..sentence.end]).is_some();
            is_term
                || RULES_WORDS.starts(&prose.tokens[at..sentence.end]).is_some()
                || token.shape == Shape::Number
                    && (token.key.contains('d') || matches!(prose.key_before(at, 1), "a" | "an"))
        })
    }

    /// "Pay Up, Walk Away": choices and stock come in capitalised lists.
    fn is_in_list(&self, run: &Span) -> bool {
        let is_plain_capital = |at: usize| {
            self.prose
                .tokens
                .get(at)
                .is_some_and(|token| token.shape == Shape::Title && !token.opens && is_common(token))
        };
        self.prose.key(run.end) == "," && is_plain_capital(run.end + 1)
            || self.prose.key_before(run.start, 1) == "," && is_plain_capital(run.start.saturating_sub(2))
    }

    /// "Found in the Gullet", "the Carvers came".
    fn is_named_thing(&self, name: &ProperName, word: &Token) -> bool {
        let prose = &self.prose;
        let governor = prose.key_before(name.tokens.start, 2);
        let is_placed = PREPOSITIONS.has(governor) && !matches!(governor, "about" | "with" | "for");
        !is_abstract(&word.key) && is_placed
            || word.key.ends_with('s') && !word.key.ends_with("ss")
            || word.emphasis == Emphasis::Italic
            || word.clitic == Clitic::S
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

    fn behaves_as_someone(&self, name: &ProperName, run: &Span, last: &Token) -> bool {
        let prose = &self.prose;
        let before = prose.key_before(name.tokens.start, 1);
        let after = prose.after(run.end);
        let next = after.iter().find(|token| !is_adverb(&token.key));
        let acts = next.is_some_and(|next| {
            next.shape == Shape::Lower
                && (finite_verb(&next.key).is_some() && !STATE_VERBS.has_form(&next.key)
                    || is_participle(&next.key)
                    || next.is(&["who", "himself", "herself", "has", "had", "is", "was", "knows", "wants", "owes"]))
        });
        let is_abstract = is_abstract(&last.key);
        let is_tagged = self.inverted_tag(name.tokens.start).is_some();
        let is_addressed = PERSON_TAKERS.has_form(before)
            && !matches!(before, "is" | "can" | "with" | "and" | "for" | "about")
            && last.emphasis == Emphasis::None
            && !(before == "to"
                && matches!(prose.key_before(name.tokens.start, 2), "try" | "roll" | "up" | "want" | "how"));
        let is_explained = after.first().is_some_and(|next| next.key == ",")
            && after.iter().skip(1).take(4).any(|token| token.key == "who" || is_person_noun(&token.key))
            || before == ","
                && (is_person_noun(prose.key_before(name.tokens.start, 2))
                    || GEAR.has(prose.key_before(name.tokens.start, 2)));
        let is_paired = |joint: usize, other: Option<usize>| {
            prose.key(joint) == "and"
                && other
                    .and_then(|at| prose.tokens.get(at))
                    .is_some_and(|token| token.is_capitalised() && !is_common(token))
        };
        let is_listed =
            is_paired(run.end, Some(run.end + 1)) || is_paired(run.start.saturating_sub(1), run.start.checked_sub(2));
        let is_owner = last.clitic == Clitic::S;
        is_tagged
            || (!is_abstract
                && (acts
                    || is_owner
                    || is_addressed
                    || is_explained
                    || is_listed
                    || matches!(before, "at" | "behind" | "beside" | "toward" | "towards")
                        && last.emphasis == Emphasis::None))
    }

    /// "Cast Frost Lance", "a Streetwise check": rules, whatever the game.
    pub(super) fn is_game_term(&self, run: &Span) -> bool {
        let prose = &self.prose;
        let cue = |key: &str, side: &str| GAME_TERM_CUES.groups_of_form(key).contains(&side);
        let before = (1..=2)
            .map(|back| prose.key_before(run.start, back))
            .find(|key| !DETERMINERS.has(key) && *key != ":")
            .unwrap_or_default();
        let after = prose.after(run.end);
        let is_all_common = prose.tokens[run.clone()].iter().all(|token| !token.is_word() || is_common(token));
        let is_scored = after.first().is_some_and(|next| next.is(&["+", "("]))
            && after.iter().take(3).any(|next| next.shape == Shape::Number || next.key == "dc");
        let is_noun_cue = after.first().is_some_and(|next| GAME_TERM_CUES.groups(&next.key).contains(&"after"))
            && prose.tokens[run.end - 1].clitic == Clitic::None
            && !after.get(1).is_some_and(|next| next.is(&["his", "her", "their", "the"]));
        let in_brackets = prose.key_before(run.start, 1) == "("
            && after.first().is_some_and(|next| next.is(&[")", ","]))
            || prose.key_before(run.start, 1) == "[";
        is_all_common
            && (cue(before, "before")
                || cue(prose.key(run.start), "before")
                || is_scored
                || is_noun_cue
                || in_brackets
                || GAME_TERM_CUES.groups(prose.key(run.end - 1)).contains(&"after"))
    }

    /// Headings, labels and menu choices capitalise every word.
    pub(super) fn is_title_case(&self, run: &Span) -> bool {
        let prose = &self.prose;
        let paragraph = prose.paragraph_at(run.start);
        let lead = &prose.tokens[paragraph.tokens.start..run.start];
        let is_small =
            |token: &Token| !token.is_word() || token.shape != Shape::Lower || FUNCTION_WORDS.has(&token.key);
        let leads_line = lead.len() < 12 && lead.iter().all(is_small);
        let rest = prose.tokens[run.end..paragraph.tokens.end]
            .iter()
            .take(20)
            .find(|token| !is_small(token) || token.is(&[":", "|", "—", ".", "!", "?", ","]));
        let is_label = rest.map_or(!lead.iter().any(|token| token.key == "the"), |next| next.is(&[":", "|", "—"]))
            && prose.tokens[run.start].is_narration();
        let is_choice = paragraph.layout == Layout::Item
            && prose.tokens[run.start].emphasis == Emphasis::Bold
            && lead.iter().all(|token| token.emphasis == Emphasis::Bold);
        let in_table = prose.key(paragraph.tokens.start) == "|" || prose.tokens[run.start].emphasis == Emphasis::Code;
        paragraph.layout == Layout::Heading
            || in_table
            || (leads_line && (is_label || is_choice))
            || prose.key(run.end) == ":" && prose.tokens[run.start].opens
    }

    /// Words on a sign or in the title of a song name nobody.
    fn is_writing(&self, run: &Span) -> bool {
        let prose = &self.prose;
        let token = &prose.tokens[run.start];
        let lead = &prose.tokens[prose.sentence_at(run.start).start..run.start];
        let is_set_off =
            token.emphasis == Emphasis::Italic || token.quote.is_some_and(|quote| prose.quotes[quote].len() < 10);
        let reach = if is_set_off { 10 } else { 2 };
        WRITING_CUES.occurs(&lead[lead.len().saturating_sub(reach)..])
    }
}
