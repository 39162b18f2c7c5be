//! Tells proper names from the other things that take capitals.
//!
//! A run of capitalised words is a name if the dictionary lacks one of them, or if it is used as a
//! name is. `patterns.txt` has the wordings that count either way.

mod opening;
mod terms;
mod usage;
mod words;

pub(super) use words::is_compound;
use words::{is_abbreviation, is_coined, is_common};

use super::{By, Mention, ProperName, Reading};
use crate::campaign::EntityId;
use crate::syntax::patterns;
use crate::text::vocabulary::{FUNCTION_WORDS, GAME_TERMS, NAME_PARTICLES, SPEECH_VERBS, TITLES};
use crate::text::{Clitic, FastSet, Shape, Span, Token, fold_phrase, is_ordinary};

patterns!("patterns.txt": IS_ADDRESS "is_address", IS_KIN_BY_NAME "is_kin_by_name", IS_NO_PERSON "is_no_person", TITLE_IS_NAME "title_is_name");

impl Reading<'_> {
    pub(super) fn find_proper_names(&mut self) {
        const MANY_TERMS: usize = 2;
        let tokens = &self.syntax.prose.tokens;
        let lower: FastSet<&str> =
            tokens.iter().filter(|it| it.shape == Shape::Lower).map(|it| it.key.as_str()).collect();
        let (mut found, mut terms, mut at) = (Vec::new(), FastSet::default(), 0);
        while at < tokens.len() {
            let run = self.capital_run(at);
            let start = self.name_start(&run, &lower);
            match self.name_in(&run, start) {
                Some(name) => found.push(name),
                None => terms.extend(self.term_in(start..run.end)),
            }
            // A game term such as "Lay on Hands" may reach past the run.
            at = run.end.max(start).max(at + 1);
        }
        // A narrator who capitalises a game's own terms will put some of them where a name could stand.
        if terms.len() >= MANY_TERMS {
            found.retain(|name| self.is_surely_name(name));
        }
        self.proper_names = found;
        self.mention_proper_names();
    }

    fn mention_proper_names(&mut self) {
        let found = &self.proper_names;
        // "Lantern Street" is not Lantern Court, and "Orr" alone is someone's part of a name.
        self.mentions.retain(|Mention { tokens: own, is_whole_name, .. }| {
            let name = found.get(found.partition_point(|name| name.tokens.end <= own.start));
            *is_whole_name
                || !name.is_some_and(|it| {
                    it.tokens.start <= own.start && own.end <= it.tokens.end && it.tokens.len() > own.len()
                })
        });
        let may_be_someone = |name: &&ProperName| name.has_title || !IS_NO_PERSON.matches(&self.syntax, &name.tokens);
        let others = found
            .iter()
            .filter(may_be_someone)
            .filter(|name| name.tokens.clone().all(|at| self.mention_at(at).is_none()));
        let others: Vec<Mention> = others
            .map(|name| Mention::new(name.tokens.clone(), Vec::from_iter(self.misspelt(name)), By::OtherName))
            .collect();
        self.mentions.extend(others);
        self.mentions.sort_by_key(|mention| mention.tokens.start);
    }

    /// Whom in the scene a name is a slip for. What is said of them is still said of them.
    fn misspelt(&self, name: &ProperName) -> Option<EntityId> {
        let is_near = |part: &str, word: &str| part == word || part.len() > 4 && strsim::osa_distance(part, word) == 1;
        self.cast.present.iter().copied().find(|id| {
            let own = fold_phrase(&self.campaign[*id].name);
            name.tokens.clone().all(|at| own.split(' ').any(|part| is_near(part, self.syntax.key(at))))
        })
    }

    /// Shouted words say nothing by their capitals, unless they are no words at all.
    fn is_capital(&self, at: usize) -> bool {
        let prose = self.prose();
        let Some(token) = prose.tokens.get(at) else { return false };
        let is_word = || {
            let before = prose.key_before(at, 1);
            is_common(token)
                || is_coined(&token.key)
                || is_compound(&token.key) && before != "of"
                || token.joined
                || SPEECH_VERBS.has_form(before)
        };
        match token.shape {
            Shape::Title => token.key != "i" && !is_abbreviation(&prose.text[token.span.clone()]),
            Shape::Upper => self.is_script_label(at) || token.key.len() > 5 && !token.opens && !is_word(),
            _ => false,
        }
    }

    /// The capitalised words from `start` on, with the small words that names hold.
    fn capital_run(&self, start: usize) -> Span {
        let (prose, mut end) = (self.prose(), start);
        let limit = prose.sentence_at(start).end;
        let is_joint = |at: &usize| match (prose.key(*at), &prose.tokens[*at - 1]) {
            (".", _) => true,
            // "Drovers' Guild".
            ("'", last) => last.clitic == Clitic::S,
            // In "Orsolya of the Ninth Legion" there are two names.
            ("of", last) => prose.tokens[*at].shape == Shape::Lower && (prose.key(*at + 1) != "the" || is_common(last)),
            ("the", last) => last.key == "of",
            (key, _) => prose.tokens[*at].shape == Shape::Lower && NAME_PARTICLES.has(key) && !FUNCTION_WORDS.has(key),
        };
        while end < limit && self.is_capital(end) {
            let last = &prose.tokens[end];
            end += 1;
            let next = end + (end..limit).take(2).take_while(is_joint).count();
            if !(next < limit
                && self.is_capital(next)
                && prose.tokens[next].emphasis == last.emphasis
                && matches!(last.clitic, Clitic::None | Clitic::S))
            {
                break;
            }
            end = next;
        }
        start..end
    }

    /// Where the name in a run starts: past titles, game terms and a word that only opens the sentence.
    fn name_start(&self, run: &Span, lower: &FastSet<&str>) -> usize {
        let (prose, mut start) = (self.prose(), run.start);
        while start < run.end {
            let token = &prose.tokens[start];
            let is_small = !token.is_word() || token.shape == Shape::Lower || token.key.len() == 1;
            let is_title = TITLES.has(&token.key) && (token.opens || !TITLE_IS_NAME.matches_at(&self.syntax, start));
            let is_filler =
                is_small || is_title || FUNCTION_WORDS.has(&token.key) && (token.opens || token.key == "the");
            let term = GAME_TERMS.starts(&prose.tokens[start..prose.sentence_at(start).end]).map(|(length, _)| length);
            start += match term
                .filter(|length| (*length > 1 || run.len() == 1) && !IS_KIN_BY_NAME.matches_at(&self.syntax, start))
            {
                Some(length) => length,
                None if is_filler || token.opens && start == run.start && !self.opens_name(run, lower) => 1,
                None => break,
            };
        }
        start
    }

    fn name_in(&self, run: &Span, start: usize) -> Option<ProperName> {
        let (syntax, prose, tokens) = (&self.syntax, self.prose(), start..run.end);
        let words = prose.tokens.get(tokens.clone()).filter(|words| !words.is_empty())?;
        if self.is_game_term(run) && !IS_KIN_BY_NAME.matches_at(syntax, start) {
            return None;
        }
        let has_title = prose.tokens[run.start..start].iter().any(|token| TITLES.has(&token.key));
        let (is_title_case, is_rules_talk) = (self.is_title_case(run), self.is_rules_talk(run));
        let name = ProperName {
            has_title,
            is_address: start == run.start && IS_ADDRESS.matches(syntax, run),
            has_article: prose.key_before(start, 1) == "the",
            is_among_terms: is_title_case || is_rules_talk,
            tokens,
        };
        let is_strange = |word: &Token| word.is_word() && word.shape != Shape::Lower && !is_common(word);
        // A label such as "Cooldown:" is a coinage, not a name.
        let is_label_word = |(word, at): (&Token, usize)| {
            !is_strange(word)
                || is_coined(&word.key)
                // "Med Kit", "Port Thruster".
                || words.len() > 1 && words.iter().any(is_common) && (word.key.len() <= 3 || word.key.strip_suffix("er").is_some_and(is_ordinary))
                || matches!(prose.key(run.end), ":" | "|") && is_compound(&word.key)
                || words.len() > 1 && self.mention_at(at).is_some_and(Mention::is_named)
        };
        let is_label = is_title_case && words.iter().zip(start..).all(is_label_word) && !self.is_script_label(start);
        let is_name = || {
            if words.iter().any(is_strange) {
                !self.is_coinage(&name, is_rules_talk)
            } else {
                self.is_used_as_name(&name, run, is_rules_talk)
            }
        };
        (!is_label && is_name()).then_some(name)
    }
}
