//! Whether a sentence's first word, which would have a capital anyway, is part of a name.

use std::collections::HashSet;

use super::proper::{is_coined, is_common, is_compound, is_person_noun};
use super::usage::is_head;
use super::{By, Reading};
use crate::campaign::Certainty;
use crate::text::vocabulary::{
    BORROWED_NAMES, FUNCTION_WORDS, GIVEN_NAMES, HUMAN_VERBS, MOVE_WORDS, NATURE_VERBS, PERSON_TAKERS, PLACE_KINDS,
    POSTURE_VERBS, SETTING_VERBS, SPEECH_VERBS, STATE_VERBS,
};
use crate::text::{Clitic, Emphasis, Shape, Span, finite_verb};

impl Reading<'_> {
    /// `lower` holds the words that the text also writes in lower case.
    pub(super) fn opens_name(&self, run: &Span, lower: &HashSet<&str>) -> bool {
        let token = &self.prose.tokens[run.start];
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
        let prose = &self.prose;
        let token = &prose.tokens[run.start];
        let next = prose.after(run.start + 1).first();
        let is_owner = token.clitic == Clitic::S && !is_also_lower;
        let is_sound = (token.emphasis == Emphasis::Italic && next.is_none_or(|next| !next.is_word()))
            || (token.is_narration() && token.key.len() <= 5 && prose.sentence_at(run.start).len() == 2);
        let is_word = is_also_lower
            || is_coined(&token.key)
            || (is_compound(&token.key) && token.emphasis != Emphasis::Bold)
            || next.is_some_and(|next| next.joined && next.shape == Shape::Lower);
        run.len() > 1
            || is_owner
            || (self.is_hailed(run) && !is_coined(&token.key))
            || self.is_script_label(run.start)
            || self.behaves(run.start)
            || !(is_word || is_sound)
    }

    /// An ordinary word is a name only if it acts as one.
    fn common_word_opens_name(&self, run: &Span, is_also_lower: bool) -> bool {
        let Self { campaign, prose, .. } = self;
        let token = &prose.tokens[run.start];
        let word = token.key.as_str();
        // "Tinker's Rest".
        if run.len() == 2
            && token.clitic == Clitic::S
            && !FUNCTION_WORDS.has(word)
            && is_head(&prose.tokens[run.end - 1])
        {
            return true;
        }
        if is_person_noun(word) || FUNCTION_WORDS.has(word) || word.ends_with("ly") || word.ends_with("ing") {
            return false;
        }
        if run.len() > 1 {
            // "Anemone Court", "Port Lumen"; but "Try Market Street" starts with an order.
            let is_place = PLACE_KINDS.has(word) || (run.len() == 2 && is_head(&prose.tokens[run.end - 1]));
            let is_order = PERSON_TAKERS.has(word) || MOVE_WORDS.has(word) || word.ends_with("ed");
            return GIVEN_NAMES.has(word)
                || (is_place && !is_order && self.mentions_in(run.clone()).iter().all(|mention| !mention.is_named()));
        }
        if prose.key(run.end) == "," && prose.key(run.end + 1) == "they" && prose.key(run.end + 2).starts_with("call") {
            return true;
        }
        let has_verb = self.verb_after(run.start).is_some();
        let is_hailed = (!token.is_narration() || self.is_hailed(run)) && prose.key(run.end) == "," && !is_also_lower;
        let is_in_notes = campaign.has_name_word(word) && !campaign.is_in_a_name(word);
        // "Juniper follows" is someone; "Ivy covers the wall" and "Hope is cheap" are not.
        let is_glossed = prose.key(run.end) == ","
            && matches!(prose.key(run.end + 1), "his" | "her" | "their")
            && is_person_noun(prose.key(run.end + 2));
        let is_deed = |verb: &str| {
            let is_idle = [&NATURE_VERBS, &SETTING_VERBS, &STATE_VERBS].iter().any(|verbs| verbs.has_form(verb));
            // Prose has hope flutter and patience wear thin.
            !is_idle && !FUNCTION_WORDS.has(verb) && BORROWED_NAMES.group(word) != Some("quality")
        };
        let is_borrowed = BORROWED_NAMES.has(word)
            && !is_also_lower
            && (self.verb_after(run.start).is_some_and(is_deed)
                || is_glossed
                || (self.is_hailed(run) && BORROWED_NAMES.group(word) != Some("quality")));
        is_borrowed
            || (is_in_notes && (has_verb || prose.key(run.end) == ","))
            || (GIVEN_NAMES.has(word)
                && !(BORROWED_NAMES.has(word) && has_verb)
                && (has_verb || token.clitic == Clitic::S || is_hailed))
            || (self.behaves(run.start) && !word.ends_with('s') && !is_also_lower)
    }

    /// "Kelstan, you are next."
    fn is_hailed(&self, run: &Span) -> bool {
        self.prose.key(run.end) == "," && matches!(self.prose.key(run.end + 1), "you" | "your")
    }

    fn verb_after(&self, at: usize) -> Option<&str> {
        self.prose.after(at + 1).first().map(|next| next.key.as_str()).filter(|key| finite_verb(key).is_some())
    }

    /// Whether the word does something that only a person does.
    fn behaves(&self, at: usize) -> bool {
        let prose = &self.prose;
        let Some(verb) = self.verb_after(at) else { return false };
        let tags_speech = SPEECH_VERBS.has_form(verb)
            && prose.tokens[at].is_narration()
            && prose.key(at.saturating_sub(1)) == "\""
            && prose.key(at.saturating_sub(2)) != ".";
        // "Flint leans on his elbows": only a person has elbows of his own.
        let mut rest = prose.after(at + 2).iter().take_while(|word| word.shape == Shape::Lower).take(6);
        let is_posed = POSTURE_VERBS.has_form(verb) || POSTURE_VERBS.has_form(prose.key(at + 2));
        let is_waiting = matches!(verb, "is" | "was")
            && prose.after(at + 2).iter().take(4).any(|word| word.is(&["waiting", "sitting", "standing", "leaning"]));
        HUMAN_VERBS.has_form(verb)
            || tags_speech
            || is_waiting
            || (is_posed && rest.any(|word| word.is(&["his", "her"])))
    }

    /// "Mornin'", "'Spect", "Y'all": speech spelled as it sounds.
    fn is_dialect(&self, at: usize) -> bool {
        let prose = &self.prose;
        let token = &prose.tokens[at];
        let quote = token.quote.map(|quote| &prose.quotes[quote]);
        let drops_end =
            prose.key(at + 1) == "'" && token.clitic == Clitic::None && quote.is_none_or(|quote| quote.end != at + 2);
        let drops_start = prose.key_before(at, 1) == "'" && quote.is_none_or(|quote| quote.start + 1 != at);
        let has_inner_capital = prose.text[token.span.clone()].chars().skip(1).any(char::is_uppercase);
        let is_contraction = token
            .key
            .split_once('\'')
            .is_some_and(|(first, rest)| FUNCTION_WORDS.has(first) || first == "y" || rest == "t");
        drops_end || drops_start || (is_contraction && !has_inner_capital)
    }
}
