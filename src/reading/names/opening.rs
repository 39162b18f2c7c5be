//! Whether a sentence's first word, which would have a capital anyway, is part of a name.

use super::words::{is_coined, is_common, is_compound, is_head};
use crate::campaign::Certainty;
use crate::reading::{By, Reading};
use crate::syntax::{Sort, Tag, is_person_noun, patterns};
use crate::text::vocabulary::{BORROWED_NAMES, FUNCTION_WORDS, GIVEN_NAMES, MOVE_WORDS, PERSON_TAKERS, PLACE_KINDS};
use crate::text::{Clitic, Emphasis, FastSet, Shape, Span};

patterns!("patterns.txt": BEHAVES "behaves", DOES_SOMETHING "does_something", IS_GLOSSED "is_glossed", IS_HAILED "is_hailed", IS_SOUND "is_sound");

impl Reading<'_> {
    /// `lower` holds the words that the text also writes in lower case.
    pub(super) fn opens_name(&self, run: &Span, lower: &FastSet<&str>) -> bool {
        let token = &self.prose().tokens[run.start];
        let is_also_lower = lower.contains(token.key.as_str());
        if self.mention_at(run.start).is_some_and(|mention| mention.by == By::Name(Certainty::Sure)) {
            true
        } else if is_common(token) {
            self.common_word_opens_name(run, is_also_lower)
        } else {
            !self.is_dialect(run.start) && self.strange_word_opens_name(run, is_also_lower)
        }
    }

    /// A word that the dictionary lacks is a name unless it looks like something else.
    fn strange_word_opens_name(&self, run: &Span, is_also_lower: bool) -> bool {
        let (syntax, token) = (&self.syntax, &self.prose().tokens[run.start]);
        let is_alone = token.is_narration() && token.key.len() <= 5 && self.prose().sentence_at(run.start).len() == 2;
        let is_word = is_also_lower
            || is_alone
            || is_coined(&token.key)
            || is_compound(&token.key) && token.emphasis != Emphasis::Bold
            || IS_SOUND.matches(syntax, run);
        !is_word
            || run.len() > 1
            || token.clitic == Clitic::S && !is_also_lower
            || IS_HAILED.matches(syntax, run) && !is_coined(&token.key)
            || self.is_script_label(run.start)
            || self.behaves(run)
            // "Reyes checks": a plural would take "check".
            || token.key.ends_with('s') && syntax.key(run.end).ends_with('s') && DOES_SOMETHING.matches(syntax, run)
    }

    /// An ordinary word is a name only if it acts as one.
    fn common_word_opens_name(&self, run: &Span, is_also_lower: bool) -> bool {
        let (syntax, tokens) = (&self.syntax, &self.prose().tokens);
        let (token, word) = (&tokens[run.start], syntax.key(run.start));
        let has_head = run.len() == 2 && is_head(&tokens[run.end - 1]);
        // "Tinker's Rest".
        if has_head && token.clitic == Clitic::S && !FUNCTION_WORDS.has(word) {
            return true;
        }
        if is_person_noun(word)
            || FUNCTION_WORDS.has(word)
            || word.ends_with("ly") && !GIVEN_NAMES.has(word)
            || word.ends_with("ing")
        {
            return false;
        }
        if run.len() > 1 {
            // "Anemone Court", "Port Lumen"; but "Try Market Street" starts with an order.
            let is_order = PERSON_TAKERS.has(word) || MOVE_WORDS.has(word) || word.ends_with("ed");
            let is_place = (PLACE_KINDS.has(word) || has_head)
                && !is_order
                && !self.mentions_in(run.clone()).iter().any(|it| it.is_named());
            return is_place || GIVEN_NAMES.has(word);
        }
        let (has_verb, is_set_off) =
            (syntax.tag(run.end).is_finite() && syntax.tag(run.end) != Tag::Modal, syntax.key(run.end) == ",");
        let is_hailed = IS_HAILED.matches(syntax, run);
        // "Juniper follows" is someone; "Ivy covers the wall" and "Hope flutters" are not.
        let is_borrowed = BORROWED_NAMES.group(word).is_some_and(|group| group != "quality")
            && (is_hailed || DOES_SOMETHING.matches(syntax, run));
        let is_given = GIVEN_NAMES.has(word)
            && !(BORROWED_NAMES.has(word) && has_verb)
            && (has_verb
                || token.clitic == Clitic::S
                || is_set_off && !is_also_lower && (is_hailed || !token.is_narration()));
        let is_in_notes =
            self.campaign.has_name_word(word) && !self.campaign.is_in_a_name(word) && (has_verb || is_set_off);
        is_given
            || is_in_notes
            || IS_GLOSSED.matches(syntax, run)
            || !is_also_lower
                && (is_borrowed
                    || self.behaves(run) && !word.ends_with('s') && syntax.word(run.start).sort != Sort::Group)
    }

    /// Whether the word does something that only a person does.
    fn behaves(&self, run: &Span) -> bool {
        let tag =
            self.syntax.clause_at(run.start).filter(|it| it.verbs.start == run.end && self.tagged_by(it).is_some());
        let follows_speech =
            self.syntax.key(run.start.wrapping_sub(1)) == "\"" && self.syntax.key(run.start.wrapping_sub(2)) != ".";
        BEHAVES.matches(&self.syntax, run) || tag.is_some() && follows_speech
    }

    /// "Mornin'", "'Spect", "Y'all": speech spelled as it sounds.
    fn is_dialect(&self, at: usize) -> bool {
        let (prose, token) = (self.prose(), &self.prose().tokens[at]);
        let quote = token.quote.map(|quote| &prose.quotes[quote]);
        let drops_end =
            prose.key(at + 1) == "'" && token.clitic == Clitic::None && quote.is_none_or(|quote| quote.end != at + 2);
        let drops_start = prose.key_before(at, 1) == "'" && quote.is_none_or(|quote| quote.start + 1 != at);
        let is_contraction = token
            .key
            .split_once('\'')
            .is_some_and(|(first, rest)| FUNCTION_WORDS.has(first) || first == "y" || rest == "t");
        drops_end
            || drops_start
            || is_contraction
                && token.shape == Shape::Title
                && !prose.text[token.span.clone()].chars().skip(1).any(char::is_uppercase)
    }
}
