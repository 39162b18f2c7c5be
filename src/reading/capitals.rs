//! The things other than names that take capitals: rules, headings, labels and signs.

use super::Reading;
use super::proper::is_common;
use super::usage::is_head;
use crate::text::vocabulary::{DETERMINERS, FUNCTION_WORDS, GAME_TERM_CUES, GAME_TERMS, RULES_WORDS, WRITING_CUES};
use crate::text::{Clitic, Emphasis, Layout, Shape, Span, Token};

impl Reading<'_> {
    /// Whether the sentence is about dice and rules, where capitals are the game's.
    pub(super) fn is_rules_talk(&self, run: &Span) -> bool {
        let prose = &self.prose;
        let sentence = prose.sentence_at(run.start);
        // Every game has terms of its own, but they keep company with those that we know.
        let paragraph = &prose.paragraph_at(run.start).tokens;
        let around = [sentence.start.checked_sub(1), Some(sentence.end)]
            .into_iter()
            .flatten()
            .filter(|at| paragraph.contains(at));
        let mut near = around.map(|at| prose.sentence_at(at)).filter(|_| prose.tokens[run.start].is_narration());
        self.has_rules_word(sentence.clone(), run)
            || (self.has_other_term(sentence, run) && near.any(|other| self.has_rules_word(other, run)))
    }

    /// Whether another ordinary word has a capital that neither its place nor the notes explain.
    fn has_other_term(&self, sentence: Span, run: &Span) -> bool {
        sentence.filter(|at| !run.contains(at)).any(|at| {
            let token = &self.prose.tokens[at];
            token.shape == Shape::Title
                && !token.opens
                && token.key != "i"
                && is_common(token)
                && self.mention_at(at).is_none()
        })
    }

    fn has_rules_word(&self, sentence: Span, run: &Span) -> bool {
        let prose = &self.prose;
        sentence.clone().filter(|at| !run.contains(at)).any(|at| {
            let token = &prose.tokens[at];
            let is_term =
                token.is_capitalised() && !token.opens && GAME_TERMS.starts(&prose.tokens[at..sentence.end]).is_some();
            is_term
                || RULES_WORDS.starts(&prose.tokens[at..sentence.end]).is_some()
                || token.shape == Shape::Number
                    && (token.key.contains('d') || matches!(prose.key_before(at, 1), "a" | "an" | "+"))
        })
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
        // In "Location: Amber Harbour" only the first word is the label.
        let is_value =
            lead.last().is_some_and(|token| token.key == ":") && run.len() > 1 && is_head(&prose.tokens[run.end - 1]);
        let leads_line = lead.len() < 12 && lead.iter().all(is_small) && !is_value;
        let rest = prose.tokens[run.end..paragraph.tokens.end].iter().take(20).find(|token| {
            !is_small(token)
                || token.is(&[":", "|", "—", ".", "!", "?"])
                || (token.key == "," && paragraph.layout != Layout::Item)
        });
        let is_label = rest.map_or(!lead.iter().any(|token| token.key == "the"), |next| next.is(&[":", "|", "—"]))
            && prose.tokens[run.start].is_narration();
        let is_subject = prose.after(run.end).first().is_some_and(|next| next.is(&["is", "was", "are", "has"]));
        let is_choice = paragraph.layout == Layout::Item
            && !is_subject
            && prose.tokens[run.start].emphasis == Emphasis::Bold
            && lead.iter().all(|token| token.emphasis == Emphasis::Bold);
        let in_table = prose.key(paragraph.tokens.start) == "|" || prose.tokens[run.start].emphasis == Emphasis::Code;
        paragraph.layout == Layout::Heading
            || in_table
            || (leads_line && (is_label || is_choice))
            || prose.key(run.end) == ":" && prose.tokens[run.start].opens
    }

    /// Words on a sign or in the title of a song name nobody.
    pub(super) fn is_writing(&self, run: &Span) -> bool {
        let prose = &self.prose;
        let token = &prose.tokens[run.start];
        let lead = &prose.tokens[prose.sentence_at(run.start).start..run.start];
        let is_set_off =
            token.emphasis == Emphasis::Italic || token.quote.is_some_and(|quote| prose.quotes[quote].len() < 10);
        let reach = if is_set_off { 10 } else { 2 };
        WRITING_CUES.occurs(&lead[lead.len().saturating_sub(reach)..])
    }
}
