//! Tells proper names from the other things that take capitals.

use std::collections::HashSet;

use super::usage::is_counted;
use super::{By, Mention, Reading};
use crate::text::vocabulary::{
    AFFIXES, CAPITALISED_WORDS, DETERMINERS, FUNCTION_WORDS, GAME_TERMS, GIVEN_NAMES, INTERJECTIONS, KIN, NAME_HEADS,
    NAME_PARTICLES, NAMING_WORDS, PERSON_ENDINGS, PERSON_NOUNS, PLACE_KINDS, SPECIES, SPEECH_VERBS, TITLES, TRADES,
};
use crate::text::{Clitic, Emphasis, Shape, Span, Token, finite_verb, is_ordinary};

const MANY_TERMS: usize = 2;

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
    [&PERSON_NOUNS, &TRADES, &SPECIES, &TITLES].iter().any(|list| list.has(word))
}

/// "Stationmistress", "gatekeeper": a calling that no list has.
pub(super) fn ends_as_person(word: &str) -> bool {
    PERSON_ENDINGS
        .rows()
        .any(|(_, ending)| word.strip_suffix(ending).is_some_and(|root| root.len() > 2 && is_ordinary(root)))
}

/// A noise, or an ordinary word that is merely missing from the dictionary.
pub(super) fn is_coined(word: &str) -> bool {
    let is_noise = INTERJECTIONS.has(word)
        || !word.contains(['a', 'e', 'i', 'o', 'u', 'y'])
        || word.as_bytes().windows(3).any(|w| w[0] == w[1] && w[1] == w[2]);
    let is_root = |root: &str| root.len() >= 3 && (is_ordinary(root) || is_ordinary(&format!("{root}e")));
    let is_derived = AFFIXES.rows().any(|(end, affix)| {
        if end == "prefix" { word.strip_prefix(affix) } else { word.strip_suffix(affix) }.is_some_and(is_root)
    });
    is_noise || is_derived || word.contains(|c: char| c.is_ascii_digit()) || word.ends_with("n't")
}

/// "NPCs", "DoT": more capitals than small letters.
fn is_abbreviation(written: &str) -> bool {
    let capitals = written.chars().filter(|c| c.is_uppercase()).count();
    capitals > 1 && capitals * 2 > written.chars().count()
}

/// Whether a word is two ordinary ones, each of at least `shortest` letters.
fn joins_words(word: &str, shortest: usize) -> bool {
    word.is_ascii()
        && (7..20).contains(&word.len())
        && (shortest..=word.len() - shortest).any(|at| is_ordinary(&word[..at]) && is_ordinary(&word[at..]))
}

pub(super) fn is_compound(word: &str) -> bool {
    joins_words(word, 3)
}

pub(super) fn is_common(token: &Token) -> bool {
    is_ordinary(&token.key)
        || CAPITALISED_WORDS.has(&token.key)
        || token.key.strip_suffix('s').is_some_and(|one| one.len() > 4 && CAPITALISED_WORDS.has(one))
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
        let (mut found, mut terms) = (Vec::new(), HashSet::new());
        let mut at = 0;
        while at < self.prose.tokens.len() {
            let run = self.capital_run(at);
            let start = self.name_start(&run, &lower);
            match self.name_in(run.clone(), start) {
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
            .filter(|name| self.may_be_someone(name) && name.tokens.clone().all(|at| self.mention_at(at).is_none()))
            .map(|name| Mention::new(name.tokens.clone(), Vec::new(), By::OtherName))
            .collect();
        self.mentions.extend(others);
        self.mentions.sort_by_key(|mention| mention.tokens.start);
        self.proper_names = found;
    }

    /// Words in running prose that are capitalised though they are no name, title or term that we know.
    fn term_in(&self, tokens: Span) -> Option<String> {
        let words = self.prose.tokens.get(tokens.clone()).filter(|words| !words.is_empty())?;
        let is_explained = |word: &Token| {
            word.opens
                || !word.is_narration()
                || word.shape == Shape::Upper
                || is_person_noun(&word.key)
                || CAPITALISED_WORDS.has(&word.key)
        };
        let is_term = !words.iter().all(is_explained)
            && self.mentions_in(tokens.clone()).iter().all(|mention| !mention.is_named())
            && !self.is_title_case(&tokens);
        is_term.then(|| self.prose.phrase(&tokens))
    }

    /// Whether a pronoun could stand for the name, as it could not for "the Gullet" or "Mill Lane".
    fn may_be_someone(&self, name: &ProperName) -> bool {
        let is_thing = name.tokens.len() > 1
            && [&PLACE_KINDS, &NAME_HEADS].iter().any(|heads| heads.has(self.prose.key(name.tokens.end - 1)));
        name.has_title || !(is_thing || matches!(self.prose.key_before(name.tokens.start, 1), "the" | "in" | "into"))
    }

    /// Shouted words say nothing by their capitals, unless they are no words at all.
    fn is_capital(&self, at: usize) -> bool {
        let Some(token) = self.prose.tokens.get(at) else { return false };
        match token.shape {
            Shape::Title => token.key != "i" && !is_abbreviation(&self.prose.text[token.span.clone()]),
            Shape::Upper => {
                let is_word = is_common(token)
                    || is_coined(&token.key)
                    || (is_compound(&token.key) && self.prose.key_before(at, 1) != "of")
                    || token.joined
                    || SPEECH_VERBS.has_form(self.prose.key_before(at, 1));
                self.is_script_label(at) || (token.key.len() > 5 && !token.opens && !is_word)
            }
            _ => false,
        }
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
                // "Drovers' Guild".
                "'" => prose.tokens[*at - 1].clitic == Clitic::S,
                // In "Orsolya of the Ninth Legion" there are two names.
                "of" if prose.key(*at + 1) == "the" && !is_common(&prose.tokens[*at - 1]) => false,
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

    /// Where the name in a run starts: past titles, game terms and a word that only opens the sentence.
    fn name_start(&self, run: &Span, lower: &HashSet<&str>) -> usize {
        let prose = &self.prose;
        let mut start = run.start;
        while start < run.end {
            let token = &prose.tokens[start];
            let is_small = !token.is_word() || token.shape == Shape::Lower || token.key.len() == 1;
            let is_filler = is_small
                || TITLES.has(&token.key)
                || (FUNCTION_WORDS.has(&token.key) && (token.opens || token.key == "the"));
            let term = GAME_TERMS.starts(&prose.tokens[start..prose.sentence_at(start).end]).map(|(length, _)| length);
            let term = term.filter(|_| !self.is_kin_by_name(start));
            if let Some(length) = term.filter(|length| *length > 1 || run.len() == 1) {
                start += length;
            } else if is_filler && !self.is_titled_thing(start, run)
                || (token.opens && start == run.start && !self.opens_name(run, lower))
            {
                start += 1;
            } else {
                break;
            }
        }
        start
    }

    fn name_in(&self, run: Span, start: usize) -> Option<ProperName> {
        let prose = &self.prose;
        let first = prose.tokens.get(run.start).filter(|_| !run.is_empty())?;
        let words = prose
            .tokens
            .get(start..run.end)
            .filter(|words| !words.is_empty() && (!self.is_game_term(&run) || self.is_kin_by_name(start)))?;
        let has_title = prose.tokens[run.start..start].iter().any(|token| TITLES.has(&token.key));
        let closes = prose.after(run.end).first().is_none_or(|next| !next.is_word());
        let is_address = first.quote.is_some()
            && closes
            && (prose.key_before(run.start, 1) == "," || first.opens)
            && !has_title
            && first.clitic == Clitic::None;
        let name = ProperName { tokens: start..run.end, has_title, is_address };
        let is_strange = |word: &Token| word.is_word() && word.shape != Shape::Lower && !is_common(word);
        // A label such as "Cooldown:" is a coinage, not a name.
        let is_label = self.is_title_case(&run)
            && words.iter().zip(start..).all(|(word, at)| {
                !is_strange(word)
                    || (matches!(prose.key(run.end), ":" | "|") && is_compound(&word.key))
                    || is_coined(&word.key)
                    || (words.len() > 1 && self.mention_at(at).is_some_and(Mention::is_named))
            });
        let is_name =
            if words.iter().any(is_strange) { !self.is_coinage(&name) } else { self.is_used_as_name(&name, &run) };
        (is_name && (!is_label || self.is_script_label(start))).then_some(name)
    }

    /// A lone word that the dictionary lacks, used as no name is: "his Sudoku", "a Byronic scowl".
    fn is_coinage(&self, name: &ProperName) -> bool {
        let prose = &self.prose;
        let word = match &prose.tokens[name.tokens.clone()] {
            [word] => word,
            // "Your Wizardship" is a courtesy, and "Two Thruster Bearings" are goods.
            [owner, word] if owner.is(&["your", "his", "her"]) => {
                return word.key.ends_with("ship") || word.key.ends_with("ness");
            }
            [_, .., last] => {
                return is_counted(prose.key_before(name.tokens.start, 1))
                    && self.is_title_case(&name.tokens)
                    && is_common(last);
            }
            [] => return false,
        };
        let before = prose.key_before(name.tokens.start, 1);
        let is_adjective = ["ian", "esque", "ic"].iter().any(|ending| word.key.ends_with(ending))
            && DETERMINERS.has(before)
            && self.modifies_noun(name.tokens.end);
        let is_thing = !self.modifies_noun(name.tokens.end)
            && ((is_counted(before) && is_compound(&word.key))
                || (matches!(before, "his" | "her")
                    && word.emphasis == Emphasis::None
                    && !NAMING_WORDS.has_form(prose.key_before(name.tokens.start, 2))));
        // Short words join by chance, as "dun" and "stan" do.
        let is_nickname = name.is_address && joins_words(&word.key, 4);
        let is_term = is_compound(&word.key)
            && word.clitic == Clitic::None
            && before != "the"
            && self.is_rules_talk(&name.tokens)
            && prose.key(name.tokens.end) != ","
            && finite_verb(prose.key(name.tokens.end)).is_none();
        is_adjective || is_thing || is_nickname || is_term
    }

    /// "Her grandson Kit" is no piece of gear.
    fn is_kin_by_name(&self, at: usize) -> bool {
        GIVEN_NAMES.has(self.prose.key(at)) && KIN.has(self.prose.key_before(at, 1))
    }

    pub fn is_script_label(&self, at: usize) -> bool {
        self.script_labels
            .get(self.script_labels.partition_point(|label| label.end <= at))
            .is_some_and(|label| label.contains(&at))
    }

    /// In "the Widow's Walk" and "a cat named Duchess" the title is part of the name.
    fn is_titled_thing(&self, at: usize, run: &Span) -> bool {
        let token = &self.prose.tokens[at];
        let is_called = run.len() == 1
            && (1..=2).any(|back| {
                matches!(self.prose.key_before(at, back), "name" | "named")
                    || (back == 1 && self.prose.key_before(at, 1) == "called")
            });
        let is_glossed = run.len() == 1
            && token.is_narration()
            && self.prose.key_before(at, 1) == ","
            && is_person_noun(self.prose.key_before(at, 2));
        TITLES.has(&token.key)
            && !token.opens
            && (is_called || is_glossed || (at + 1 < run.end && token.clitic == Clitic::S))
    }
}
