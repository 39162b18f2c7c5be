//! The things other than names that take capitals: rules, headings, labels, signs and coinages.

use super::ProperName;
use super::words::{halves, is_common, is_compound, is_derived, is_head};
use crate::reading::Reading;
use crate::syntax::{is_person_noun, patterns};
use crate::text::vocabulary::{
    CAPITALISED_WORDS, FUNCTION_WORDS, GAME_TERM_CUES, GAME_TERMS, PERSONS, RULES_WORDS, WRITING_CUES,
};
use crate::text::{Clitic, Emphasis, Layout, Shape, Span, Token};

patterns!("patterns.txt": ACTS "acts", IS_COUNTED "is_counted", IS_DICE "is_dice", IS_GAME_TERM "is_game_term", IS_OWNED "is_owned", MODIFIES "modifies");

impl Reading<'_> {
    /// Words in running prose that are capitalised though they are no name, title or term that we know.
    pub(super) fn term_in(&self, tokens: Span) -> Option<String> {
        let words = self.prose().tokens.get(tokens.clone()).filter(|words| !words.is_empty())?;
        let is_explained = |word: &Token| {
            word.opens
                || !word.is_narration()
                || word.shape == Shape::Upper
                || is_person_noun(&word.key)
                || CAPITALISED_WORDS.has(&word.key)
        };
        let is_term = !words.iter().all(is_explained)
            && !self.mentions_in(tokens.clone()).iter().any(|it| it.is_named())
            && !self.is_title_case(&tokens);
        is_term.then(|| self.prose().phrase(&tokens))
    }

    /// Whether the sentence is about dice and rules, where capitals are the game's.
    pub(super) fn is_rules_talk(&self, run: &Span) -> bool {
        let prose = self.prose();
        let (sentence, paragraph) = (prose.sentence_at(run.start), &prose.paragraph_at(run.start).tokens);
        let has_rules_word = |sentence: Span| {
            sentence.clone().filter(|at| !run.contains(at)).any(|at| {
                let (token, rest) = (&prose.tokens[at], &prose.tokens[at..sentence.end]);
                token.is_capitalised() && !token.opens && GAME_TERMS.starts(rest).is_some()
                    || RULES_WORDS.starts(rest).is_some()
                    || token.shape == Shape::Number && (token.key.contains('d') || IS_DICE.matches_at(&self.syntax, at))
            })
        };
        // Every game has terms of its own, but they keep company with those that we know.
        let is_term = |at: usize| {
            let token = &prose.tokens[at];
            !run.contains(&at)
                && token.shape == Shape::Title
                && !token.opens
                && token.key != "i"
                && is_common(token)
                && self.mention_at(at).is_none()
        };
        let around = [sentence.start.checked_sub(1), Some(sentence.end)]
            .into_iter()
            .flatten()
            .filter(|at| paragraph.contains(at));
        has_rules_word(sentence.clone())
            || prose.tokens[run.start].is_narration()
                && sentence.into_iter().any(is_term)
                && around.map(|at| prose.sentence_at(at)).any(has_rules_word)
    }

    /// "Cast Frost Lance", "a Streetwise check": rules, whatever the game.
    pub(super) fn is_game_term(&self, run: &Span) -> bool {
        let words = &self.prose().tokens[run.clone()];
        let is_cued =
            |word: Option<&Token>, side| word.is_some_and(|it| GAME_TERM_CUES.groups_of_form(&it.key).contains(&side));
        let ends_as_term = words.last().is_some_and(|it| GAME_TERM_CUES.groups(&it.key).contains(&"after"));
        words.iter().all(|token| !token.is_word() || is_common(token) || is_derived(&token.key))
            && (is_cued(words.first(), "before") || ends_as_term || IS_GAME_TERM.matches(&self.syntax, run))
    }

    /// Headings, labels and menu choices capitalise every word.
    pub(super) fn is_title_case(&self, run: &Span) -> bool {
        let prose = self.prose();
        let (paragraph, first) = (prose.paragraph_at(run.start), &prose.tokens[run.start]);
        let (lead, rest) = (
            &prose.tokens[paragraph.tokens.start..run.start],
            &prose.tokens[run.end..paragraph.tokens.end.max(run.end)],
        );
        let is_small =
            |token: &Token| !token.is_word() || token.shape != Shape::Lower || FUNCTION_WORDS.has(&token.key);
        // In "Location: Amber Harbour" only the first word is the label.
        let is_value =
            lead.last().is_some_and(|token| token.key == ":") && run.len() > 1 && is_head(&prose.tokens[run.end - 1]);
        let leads_line = lead.len() < 12 && lead.iter().all(is_small) && !is_value;
        let stop = rest.iter().take(20).find(|token| {
            !is_small(token)
                || token.is(&[":", "|", "—", ".", "!", "?"])
                || token.key == "," && paragraph.layout != Layout::Item
        });
        let is_label = || {
            first.is_narration()
                && stop.map_or(!lead.iter().any(|token| token.key == "the"), |next| next.is(&[":", "|", "—"]))
        };
        let is_bold = |token: &Token| token.emphasis == Emphasis::Bold;
        let is_choice = || {
            paragraph.layout == Layout::Item
                && !matches!(self.syntax.lemma(run.end), "be" | "have")
                && is_bold(first)
                && lead.iter().all(is_bold)
        };
        // "Gear: Rope, Mag Boots".
        let is_stock = leads_line
            && first.is_narration()
            && lead.iter().any(|token| token.key == ":")
            && rest.iter().take(20).all(|token| is_small(token) && token.key != ".");
        // A notice capitalises its verbs and small words too.
        let is_notice = prose.tokens[run.clone()]
            .iter()
            .skip(1)
            .filter(|it| it.is_capitalised() && FUNCTION_WORDS.has(&it.key) && it.key != "the")
            .count()
            > 1;
        paragraph.layout == Layout::Heading
            || prose.key(paragraph.tokens.start) == "|"
            || first.emphasis == Emphasis::Code
            || leads_line && (is_label() || is_choice())
            || prose.key(run.end) == ":" && first.opens
            || is_notice
            || is_stock
    }

    /// Words on a sign or in the title of a song name nobody.
    pub(super) fn is_writing(&self, run: &Span) -> bool {
        let (prose, token) = (self.prose(), &self.prose().tokens[run.start]);
        let lead = &prose.tokens[prose.sentence_at(run.start).start..run.start];
        let is_set_off =
            token.emphasis == Emphasis::Italic || token.quote.is_some_and(|quote| prose.quotes[quote].len() < 10);
        WRITING_CUES.occurs(&lead[lead.len().saturating_sub(if is_set_off { 10 } else { 2 })..])
    }

    /// Words that the dictionary lacks, used as no name is: "his Sudoku", "a Byronic scowl".
    pub(super) fn is_coinage(&self, name: &ProperName, is_rules_talk: bool) -> bool {
        let (syntax, tokens) = (&self.syntax, &name.tokens);
        let ends_in = |word: &Token, endings: &[&str]| endings.iter().any(|ending| word.key.ends_with(ending));
        let (is_counted, modifies) = (IS_COUNTED.matches(syntax, tokens), MODIFIES.matches(syntax, tokens));
        let words = &self.prose().tokens[tokens.clone()];
        // "Sorcerous Origin", "Metamagic".
        if is_rules_talk
            && !name.has_title
            && !ACTS.matches(syntax, tokens)
            && words.iter().all(|it| !it.is_word() || is_common(it) || it.key.len() > 7 && is_derived(&it.key))
        {
            return true;
        }
        match words {
            [word] => {
                let is_compound = is_compound(&word.key);
                modifies && ends_in(word, &["ian", "esque", "ic"]) && (is_counted || name.has_article)
                    || !modifies && (is_counted && is_compound || IS_OWNED.matches(syntax, tokens))
                    // Short words join by chance, as "dun" and "stan" do.
                    || name.is_address && halves(&word.key, 4).next().is_some()
                    || is_compound && is_rules_talk && word.clitic == Clitic::None && !name.has_article && syntax.key(tokens.end) != "," && !syntax.tag(tokens.end).is_finite()
            }
            // "Your Wizardship" is a courtesy, and "Two Thruster Bearings" are goods.
            [owner, word] if PERSONS.has(&owner.key) => ends_in(word, &["ship", "ness"]),
            [.., last] => is_counted && is_common(last) && self.is_title_case(tokens),
            [] => false,
        }
    }
}
