//! Tells proper names from the other things that take capitals.

use std::collections::HashSet;

use super::{By, Mention, Reading};
use crate::campaign::Certainty;
use crate::text::vocabulary::{
    AFFIXES, CAPITALISED_WORDS, DETERMINERS, FUNCTION_WORDS, GAME_TERM_CUES, GAME_TERMS, GIVEN_NAMES, HUMAN_VERBS,
    INTERJECTIONS, NAME_PARTICLES, NAMING_WORDS, PERSON_NOUNS, SPECIES, SPEECH_VERBS, TITLES, TRADES, WRITING_CUES,
};
use crate::text::{Clitic, Emphasis, Layout, Shape, Span, Token, finite_verb, is_ordinary};

/// A run of words that is written and used as a name.
#[derive(Debug, Clone)]
pub struct ProperName {
    /// Without any title before it.
    pub tokens: Span,
    pub has_title: bool,
    /// Someone is called this to their face, so it may be a nickname.
    pub is_address: bool,
}

pub(super) fn is_person_noun(word: &str) -> bool {
    PERSON_NOUNS.has(word) || TRADES.has(word) || SPECIES.has(word) || TITLES.has(word)
}

/// A noise, or an ordinary word that is merely missing from the dictionary.
fn is_coined(word: &str) -> bool {
    let is_noise = INTERJECTIONS.has(word)
        || !word.contains(['a', 'e', 'i', 'o', 'u', 'y'])
        || word.as_bytes().windows(3).any(|w| w[0] == w[1] && w[1] == w[2]);
    let is_root = |root: &str| root.len() >= 3 && (is_ordinary(root) || is_ordinary(&format!("{root}e")));
    let is_derived = AFFIXES.rows().any(|(end, affix)| {
        if end == "prefix" { word.strip_prefix(affix) } else { word.strip_suffix(affix) }.is_some_and(is_root)
    });
    is_noise || is_derived || word.contains(|c: char| c.is_ascii_digit()) || word.ends_with("n't")
}

fn is_compound(word: &str) -> bool {
    word.is_ascii()
        && word.len() < 20
        && (3..word.len().saturating_sub(2))
            .any(|at| is_ordinary(&word[..at]) && is_ordinary(&word[at..]) && word.len() >= 7)
}

fn is_common(token: &Token) -> bool {
    is_ordinary(&token.key)
        || CAPITALISED_WORDS.has(&token.key)
        || TITLES.has(&token.key)
        || INTERJECTIONS.has(&token.key)
        || token.shape == Shape::Number
        || token.key.chars().count() == 1
}

impl Reading<'_> {
    pub(super) fn find_proper_names(&mut self) {
        let lower: HashSet<&str> = self
            .prose
            .tokens
            .iter()
            .filter(|token| token.shape == Shape::Lower)
            .map(|token| token.key.as_str())
            .collect();
        let mut found = Vec::new();
        let mut at = 0;
        while at < self.prose.tokens.len() {
            let run = self.capital_run(at);
            found.extend(self.name_in(run.clone(), &lower));
            at = run.end.max(at + 1);
        }
        // "Lantern Street" is not Lantern Court, and "Orr" alone is someone's part of a name.
        let is_swallowed = |mention: &Mention| {
            let name: Option<&ProperName> =
                found.get(found.partition_point(|name: &ProperName| name.tokens.end <= mention.tokens.start));
            !mention.is_whole_name
                && name.is_some_and(|name| {
                    name.tokens.start <= mention.tokens.start
                        && mention.tokens.end <= name.tokens.end
                        && name.tokens.len() > mention.tokens.len()
                })
        };
        let mut mentions = std::mem::take(&mut self.mentions);
        mentions.retain(|mention| !is_swallowed(mention));
        self.mentions = mentions;
        let others: Vec<Mention> = found
            .iter()
            .filter(|name| name.tokens.clone().all(|at| self.mention_at(at).is_none()))
            .map(|name| Mention::new(name.tokens.clone(), Vec::new(), By::OtherName))
            .collect();
        self.mentions.extend(others);
        self.mentions.sort_by_key(|mention| mention.tokens.start);
        self.proper_names = found;
    }

    fn is_capital(&self, at: usize) -> bool {
        let in_label = || {
            self.script_labels
                .binary_search_by(
                    |label| if label.contains(&at) { std::cmp::Ordering::Equal } else { label.start.cmp(&at) },
                )
                .is_ok()
        };
        self.prose.tokens.get(at).is_some_and(|token| {
            token.key != "i" && (token.shape == Shape::Title || (token.shape == Shape::Upper && in_label()))
        })
    }

    /// The capitalised words from `start` on, with the small words that names hold.
    fn capital_run(&self, start: usize) -> Span {
        let prose = &self.prose;
        let limit = prose.sentence_at(start).end;
        let mut end = start;
        while end < limit && self.is_capital(end) {
            end += 1;
            let is_joint = |at: &usize| match prose.key(*at) {
                "." => true,
                "the" => prose.key(*at - 1) == "of",
                key => {
                    prose.tokens[*at].shape == Shape::Lower
                        && (key == "of" || NAME_PARTICLES.has(key) && !FUNCTION_WORDS.has(key))
                }
            };
            let joints = (end..limit).take(2).take_while(is_joint).count();
            let continues =
                prose.tokens.get(end + joints).filter(|_| end + joints < limit && self.is_capital(end + joints));
            match continues {
                Some(next)
                    if next.emphasis == prose.tokens[end - 1].emphasis
                        && matches!(prose.tokens[end - 1].clitic, Clitic::None | Clitic::S) =>
                {
                    end += joints
                }
                _ => break,
            }
        }
        start..end
    }

    fn name_in(&self, run: Span, lower: &HashSet<&str>) -> Option<ProperName> {
        let prose = &self.prose;
        let first = prose.tokens.get(run.start).filter(|_| !run.is_empty())?;
        let mut start = run.start;
        while start < run.end {
            let token = &prose.tokens[start];
            let is_filler = !token.is_word()
                || token.shape == Shape::Lower
                || TITLES.has(&token.key)
                || (FUNCTION_WORDS.has(&token.key) && (token.opens || token.key == "the"));
            if let Some((length, _)) = GAME_TERMS
                .starts(&prose.tokens[start..run.end])
                .filter(|(length, _)| *length > 1 || prose.tokens[start..run.end].iter().all(is_common))
                .filter(|(length, _)| {
                    *length > 1
                        || start + 1 == run.end
                        || GAME_TERMS.starts(&prose.tokens[start + 1..run.end]).is_some()
                })
            {
                start += length;
            } else if is_filler && !self.is_titled_thing(start, &run)
                || (token.opens && start == run.start && !self.opens_name(&run, lower))
            {
                start += 1;
            } else {
                break;
            }
        }
        let tokens = start..run.end;
        let words = prose.tokens.get(tokens.clone()).filter(|words| !words.is_empty())?;
        let has_title = prose.tokens[run.start..start]
            .iter()
            .any(|token| TITLES.has(&token.key) && (!token.opens || prose.key(start - 1) != "of"));
        let before = prose.key_before(run.start, 1);
        let closes = prose.after(run.end).first().is_none_or(|next| !next.is_word());
        let is_address = first.quote.is_some() && closes && (before == "," || first.opens) && !has_title;
        let is_named = NAMING_WORDS.has(before);
        let name = ProperName { tokens, has_title, is_address };
        if self.is_game_term(&run) {
            return None;
        }
        if !words.iter().filter(|word| word.is_word() && word.shape != Shape::Lower).all(is_common) {
            return Some(name);
        }
        let is_plain = |word: &Token| {
            CAPITALISED_WORDS.has(&word.key)
                || is_person_noun(&word.key)
                || SPECIES.has_form(&word.key)
                || FUNCTION_WORDS.has(&word.key)
                || INTERJECTIONS.has(&word.key)
                || word.key.chars().count() == 1
                || !word.is_word()
        };
        let is_numbered = prose.after(run.end).first().is_some_and(|next| next.shape == Shape::Number);
        let is_kind = words.len() == 1 && matches!(before, "a" | "an" | "your" | "my" | "his" | "her");
        let is_exempt = is_address || is_numbered || is_kind || self.is_title_case(&run) || self.is_writing(&run);
        (is_named && !words[0].opens
            || !(words.iter().all(is_plain)
                && !(has_title
                    && words.len() == 1
                    && !CAPITALISED_WORDS.has(&words[0].key)
                    && words[0].key.len() > 2
                    && !is_person_noun(&words[0].key)))
                && !is_exempt)
            .then_some(name)
    }

    /// In "the Widow's Walk" and "the King of Swords" the title is part of the name.
    fn is_titled_thing(&self, at: usize, run: &Span) -> bool {
        let token = &self.prose.tokens[at];
        TITLES.has(&token.key) && at + 1 < run.end && token.clitic == Clitic::S && !token.opens
    }

    /// Whether a run's first word, which would have a capital anyway, is part of a name.
    fn opens_name(&self, run: &Span, lower: &HashSet<&str>) -> bool {
        let prose = &self.prose;
        let token = &prose.tokens[run.start];
        let next = prose.after(run.start + 1).first();
        let verb = next.filter(|next| finite_verb(&next.key).is_some()).map_or("", |next| &next.key);
        let tags_speech = SPEECH_VERBS.has_form(verb)
            && token.is_narration()
            && prose.key(run.start.saturating_sub(1)) == "\""
            && prose.key(run.start.saturating_sub(2)) != ".";
        let behaves = HUMAN_VERBS.has_form(verb) || tags_speech;
        let is_label = self.script_labels.iter().any(|label| label.start == run.start);
        if self.mention_at(run.start).is_some_and(|mention| mention.by == By::Name(Certainty::Sure)) {
            return true;
        }
        if !is_common(token) {
            let dropped_letter = prose.key(run.start + 1) == "'" && token.key.ends_with("in")
                || prose.key(run.start.saturating_sub(1)) == "'"
                    && token.quote.is_none_or(|quote| prose.quotes[quote].start + 1 != run.start);
            let is_sound =
                token.emphasis == Emphasis::Italic && run.len() == 1 && next.is_none_or(|next| !next.is_word());
            let is_word = is_coined(&token.key)
                || is_compound(&token.key)
                || lower.contains(token.key.as_str())
                || next.is_some_and(|next| next.joined && next.shape == Shape::Lower);
            return behaves
                || is_label
                || run.len() > 1
                || (token.clitic == Clitic::S && !lower.contains(token.key.as_str()))
                || !(is_word || dropped_letter || is_sound);
        }
        let could_name = !is_person_noun(&token.key)
            && !FUNCTION_WORDS.has(&token.key)
            && !token.key.ends_with("ly")
            && !token.key.ends_with("ing");
        let is_given_name =
            GIVEN_NAMES.has(&token.key) && (run.len() > 1 || !verb.is_empty() || token.clitic == Clitic::S);
        could_name
            && (is_given_name
                || (run.len() == 1 && behaves && !token.key.ends_with('s') && !lower.contains(token.key.as_str())))
    }

    /// "Cast Frost Lance", "a Streetwise check": rules, whatever the game.
    fn is_game_term(&self, run: &Span) -> bool {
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
            && prose.tokens[run.end - 1].clitic == Clitic::None;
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
    fn is_title_case(&self, run: &Span) -> bool {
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
        let is_label = rest.is_none_or(|next| next.is(&[":", "|", "—"])) && prose.tokens[run.start].is_narration();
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
