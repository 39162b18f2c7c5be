//! The proper names in a module's text, and whether each is used as a person's or a place's.

use std::sync::Arc;

use super::paragraph::{Form, Paragraph};
use crate::campaign::{Audience, Campaign, Kind, capitalised};
use crate::reading::{Cast, Deed, ProperName, Reading};
use crate::text::vocabulary::{
    FUNCTION_WORDS, GIVEN_NAMES, NAME_HEADS, PERSON_NOUNS, PLACE_CUES, PLACE_KINDS, SPECIES, TITLES, TRADES,
};
use crate::text::{Prose, fold_phrase, padded};

/// Evidence that settles the matter unless there is as much against it.
const STRONG: i32 = 3;

#[derive(Debug)]
pub(super) struct Name {
    pub written: String,
    pub count: usize,
    /// What the text calls it in passing: "A retired ferryman."
    pub gloss: Option<String>,
    /// Above zero for a person, and below for a place.
    lean: i32,
}

/// A name as it is compared: folded, and without an article, a title or a possessive.
pub(super) fn key(name: &str) -> String {
    let phrase = format!("{} ", fold_phrase(name)).replace("'s ", " ");
    let mut rest = phrase.trim_end();
    while let Some((_, after)) = rest.split_once(' ').filter(|(first, _)| *first == "the" || TITLES.has(first)) {
        // In "Old Mill" the first word is no title.
        if !rest.starts_with("the ") && PLACE_KINDS.has_form(after) {
            break;
        }
        rest = after;
    }
    rest.to_owned()
}

fn is_person_noun(word: &str) -> bool {
    [&PERSON_NOUNS, &TRADES, &SPECIES].iter().any(|list| list.has(word))
}

/// What a name's own words say of it.
fn lean_of_words(name: &str) -> i32 {
    let phrase = fold_phrase(name);
    let head = phrase.split(" of ").next().and_then(|main| main.rsplit(' ').next()).unwrap_or_default();
    let first = phrase.split(' ').next().unwrap_or_default();
    if PLACE_KINDS.has_form(head) {
        -STRONG
    } else if TITLES.has(first) && first != phrase {
        2
    } else {
        i32::from(GIVEN_NAMES.has(first)) - i32::from(NAME_HEADS.has_form(head))
    }
}

/// The description in "Ann, a ferryman, waits" or "Ann is a ferryman who...", short of what the story does with her.
fn gloss(prose: &Prose, name: &ProperName) -> Option<(String, i32)> {
    let (start, end) = (name.tokens.start, name.tokens.end);
    let is_plain = |at: &usize| {
        prose.tokens.get(*at).is_some_and(|token| token.is_word() && !FUNCTION_WORDS.has(&token.key))
            || prose.key(*at) == "-"
    };
    let span = if matches!(prose.key(end), "," | "is") && matches!(prose.key(end + 1), "a" | "an" | "the") {
        end + 1..end + 2 + (end + 2..prose.sentence_at(start).end).take(6).take_while(is_plain).count()
    } else if matches!(prose.key_before(start, 1), "named" | "called") {
        let length = (2..=6).find(|back| matches!(prose.key_before(start, *back), "a" | "an"))?;
        start.checked_sub(length)?..start - 1
    } else {
        return None;
    };
    let lean_at = |at: usize| match prose.key(at) {
        word if is_person_noun(word) => Some((at, STRONG)),
        word => PLACE_KINDS.has(word).then_some((at, -STRONG)),
    };
    let (noun, lean) = span.clone().rev().find_map(lean_at)?;
    Some((format!("{}.", capitalised(prose.slice(&(span.start..noun + 1)))), lean))
}

pub(super) struct Names(Vec<Name>);

impl Names {
    /// A name that only a secret holds gets no note, since that would give it away.
    pub fn gather(paragraphs: &[Paragraph]) -> Self {
        let nothing = Campaign::new(Vec::new(), Arc::default(), Audience::Narrator);
        let mut names = Self(Vec::new());
        for paragraph in paragraphs.iter().filter(|each| matches!(each.form, Form::Text | Form::Item | Form::ReadAloud))
        {
            let reading = Reading::of_reply(&nothing, &paragraph.text, Cast::default());
            reading.proper_names.iter().for_each(|name| names.add(&reading, name));
        }
        // "Odo" counts for Odo Pellam, if it can be nobody else.
        let (short, mut full): (Vec<Name>, Vec<Name>) =
            names.0.into_iter().partition(|name| !key(&name.written).contains(' '));
        for name in short {
            let part = key(&name.written);
            let is_owner = |other: &&mut Name| {
                other.lean >= 0 && name.lean >= 0 && key(&other.written).split(' ').any(|word| word == part)
            };
            match full.iter_mut().filter(is_owner).collect::<Vec<_>>().as_mut_slice() {
                [] => full.push(name),
                [owner] => {
                    (owner.count, owner.lean) = (owner.count + name.count, owner.lean + name.lean);
                    owner.gloss = owner.gloss.take().or(name.gloss);
                }
                _ => {}
            }
        }
        // At the start of a sentence, a name that is also a word is not read as one.
        for name in &mut full {
            let last = name.written.rsplit(' ').next().filter(|_| name.lean > 0).unwrap_or(&name.written);
            let uses =
                |each: &Paragraph| each.text.split(|c: char| !c.is_alphanumeric()).filter(|word| *word == last).count();
            name.count = name.count.max(paragraphs.iter().map(uses).sum());
        }
        Self(full)
    }

    fn add(&mut self, reading: &Reading, name: &ProperName) {
        let (prose, start) = (reading.prose(), name.tokens.start);
        let mut written = prose.slice(&name.tokens).trim_end_matches("'s").trim_end_matches("’s").to_owned();
        let is_place = lean_of_words(&written) <= -STRONG;
        // "Old Mill" and "Queen Sleekit" go by both words.
        if name.has_title && (is_place || !written.contains(' ')) && TITLES.has(prose.key_before(start, 1)) {
            written = format!("{} {written}", capitalised(prose.key_before(start, 1)));
        }
        let (gloss, glossed) = gloss(prose, name).unzip();
        let governor = prose.key_before(start, if prose.key_before(start, 1) == "the" { 2 } else { 1 });
        let used = match reading.deed_at(start) {
            _ if name.has_title && !is_place => STRONG,
            Some(Deed::Speaks(_)) => 2,
            Some(_) => 1,
            _ => -i32::from(PLACE_CUES.has(governor)),
        };
        let (lean, wanted) = (used + glossed.unwrap_or(0), key(&written));
        match self.0.iter_mut().find(|known| key(&known.written) == wanted) {
            Some(known) => {
                (known.count, known.lean) = (known.count + 1, known.lean + lean);
                known.gloss = known.gloss.take().or(gloss);
            }
            None => self.0.push(Name { lean: lean + lean_of_words(&written), written, count: 1, gloss }),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Name> {
        self.0.iter()
    }

    pub fn get(&self, name: &str) -> Option<&Name> {
        let wanted = key(name);
        self.iter().find(|known| key(&known.written) == wanted)
    }

    /// What a name is, by its use in the text or else by its own words.
    pub fn kind_of(&self, name: &str) -> Option<Kind> {
        match self.get(name).map_or_else(|| lean_of_words(name), |known| known.lean) {
            2.. => Some(Kind::Npc),
            ..=-2 => Some(Kind::Location),
            _ => None,
        }
    }
}

/// Where text first names something: in full, or for a person by the first or last name.
pub(super) fn position_in(text: &str, name: &str, kind: Kind) -> Option<usize> {
    let (phrase, name) = (padded(text), key(name));
    let is_written = |part: &&str| kind == Kind::Npc && !FUNCTION_WORDS.has(part) && text.contains(&capitalised(part));
    let parts = [name.split(' ').next(), name.rsplit(' ').next()].into_iter().flatten().filter(is_written);
    parts.chain([name.as_str()]).filter_map(|form| phrase.find(&format!(" {form} "))).min()
}
