//! The checkable facts about an entity, most of which stand in prose rather than in keys.

use std::collections::HashSet;

use super::kin::{self, Tie};
use super::looks::{self, Look};
use super::{Campaign, Certainty, EntityId, Field, Kind, NameMatch, Origin, PassageId};
use crate::text::vocabulary::{
    BODY_FEATURES, FIELDS, GENDERED, KEEPING_WORDS, OTHER_PERSON_CUES, PLACE_KEEPERS, PLACE_KINDS, SPECIES, TITLES,
    TRADES,
};
use crate::text::{Clitic, List, Prose, Sentence, Span, content_stems, fold_phrase};

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Gender {
    She,
    He,
    They,
    It,
}

impl Gender {
    /// The gender that a pronoun, title or noun implies.
    pub fn of_word(word: &str) -> Option<Self> {
        GENDERED.group(word)?.parse().ok()
    }
}

/// A value and the line of the entity's note that gives it.
#[derive(Debug, Clone)]
pub struct Sourced<T> {
    pub value: T,
    pub line: usize,
}

#[derive(Debug, Default)]
pub struct Traits {
    /// More than one for someone who goes by several.
    pub genders: Vec<Sourced<Gender>>,
    pub species: Vec<Sourced<&'static str>>,
    /// Groups of the trades list.
    pub trades: Vec<Sourced<&'static str>>,
    /// Groups of the place kinds list.
    pub place_kinds: Vec<Sourced<&'static str>>,
    pub looks: Vec<Sourced<Look>>,
    pub ties: Vec<Sourced<Tie>>,
    /// The stems of all that is openly said of the entity.
    pub stems: HashSet<String>,
    /// The stems of its names and of the words that say who or what it is.
    pub epithets: HashSet<String>,
}

impl Campaign {
    pub fn traits(&self, id: EntityId) -> &Traits {
        self.traits[id.0].get_or_init(|| Box::new(self.read_traits(id)))
    }

    fn read_traits(&self, id: EntityId) -> Traits {
        let entity = &self[id];
        let mut traits = Traits::default();
        for name in entity.aliases.iter().chain([&entity.name]) {
            traits.epithets.extend(content_stems(name));
        }
        let stated = |fields: &[Field], list: &List| -> Vec<Sourced<&'static str>> {
            let facts =
                entity.facts.iter().filter(|fact| fields.contains(&fact.field) && fact.origin != Origin::Heading);
            facts
                .flat_map(|fact| {
                    list.within(&fold_phrase(&fact.text())).into_iter().map(|value| Sourced { value, line: fact.line })
                })
                .collect()
        };
        if entity.kind.is_person() {
            traits.species = stated(&[Field::Species], &SPECIES);
            traits.trades = stated(&[Field::Role, Field::Class], &TRADES);
        } else {
            traits.place_kinds = stated(&[Field::Kind, Field::Type], &PLACE_KINDS);
        }
        let mut pronouns: Vec<Sourced<Gender>> = Vec::new();
        let mut openings = 0;
        for passage in self.passages(id).take(200) {
            let (topic, line) = (self[passage].topic, self[passage].line);
            traits.stems.extend(content_stems(&self[passage].labelled()));
            let is_opening =
                matches!(topic, None | Some(Field::Role | Field::Description | Field::Appearance | Field::Species))
                    && (openings < 2 || topic == Some(Field::Role));
            let text = self.statement(passage);
            let prose = Prose::read(&text);
            let names: Vec<NameMatch> =
                self.find_names(&prose).into_iter().filter(|found| found.certainty == Certainty::Sure).collect();
            let others: Vec<&Span> =
                names.iter().filter(|found| !found.ids.contains(&id)).map(|found| &found.tokens).collect();
            if is_opening {
                openings += 1;
                traits.read_opening(&prose, &others, entity.kind, line);
            }
            if !entity.kind.is_person() {
                continue;
            }
            if is_opening && KEEPING_WORDS.occurs(&prose.tokens) {
                let kept =
                    names.iter().flat_map(|found| &found.ids).filter(|other| self[**other].kind == Kind::Location);
                let trades = kept
                    .flat_map(|place| &self.traits(*place).place_kinds)
                    .filter_map(|kind| PLACE_KEEPERS.group(kind.value));
                traits.trades.extend(trades.map(|value| Sourced { value, line }));
            }
            let is_other_person = |found: &&NameMatch| {
                !found.ids.contains(&id) && found.ids.iter().any(|other| self[*other].kind.is_person())
            };
            let first_other = names.iter().filter(is_other_person).map(|found| found.tokens.start).next();
            let is_own = |at: usize| {
                first_other.is_none_or(|other| at < other)
                    && !OTHER_PERSON_CUES.occurs_exactly(&prose.tokens[prose.sentence_at(at).start..at])
            };
            if matches!(topic, None | Some(Field::Appearance | Field::Description | Field::Role)) {
                traits.looks.extend(
                    looks::find(&prose)
                        .into_iter()
                        .filter(|look| is_own(look.tokens.start))
                        .map(|value| Sourced { value, line }),
                );
            }
            let own_pronouns = (0..prose.tokens.len()).filter(|at| {
                is_own(*at)
                    && prose.tokens[*at].is_narration()
                    && prose.tokens[*at].is(&["he", "his", "himself", "she", "her", "herself", "they"])
            });
            pronouns.extend(
                own_pronouns.filter_map(|at| Gender::of_word(prose.key(at))).map(|value| Sourced { value, line }),
            );
            let who = |at: usize| match names.iter().find(|found| found.tokens.contains(&at)) {
                Some(found) => {
                    let people: Vec<EntityId> =
                        found.ids.iter().copied().filter(|other| self[*other].kind.is_person()).collect();
                    (people.len() == 1).then(|| (people[0], found.tokens.clone()))
                }
                None => {
                    matches!(prose.key(at), "he" | "she" | "his" | "her" | "their" | "they").then_some((id, at..at + 1))
                }
            };
            traits.ties.extend(kin::find(&prose, Some(id), who).into_iter().map(|value| Sourced { value, line }));
        }
        traits.stems.extend(
            traits
                .epithets
                .iter()
                .cloned()
                .chain(entity.facts.iter().flat_map(|fact| content_stems(&fact.text()).collect::<Vec<_>>())),
        );
        if entity.kind.is_person() {
            traits.genders = self.genders(id, &traits.genders, &pronouns);
        }
        traits
    }

    /// A passage with its label where that is part of what it says: "Ann: sister", "Hair: red".
    fn statement(&self, id: PassageId) -> String {
        let passage = &self[id];
        let label = passage.label.as_deref().map(fold_phrase).unwrap_or_default();
        if BODY_FEATURES.has(&label) {
            format!("{label} is {}", passage.text)
        } else if passage.label.is_none() || FIELDS.has(&label) {
            passage.text.clone()
        } else {
            passage.labelled()
        }
    }

    /// Stated pronouns, else a stated gender, else the note's own prose where it is of one mind.
    fn genders(&self, id: EntityId, nouns: &[Sourced<Gender>], pronouns: &[Sourced<Gender>]) -> Vec<Sourced<Gender>> {
        let entity = &self[id];
        if let Some(fact) = entity.fact(Field::Pronouns).or(entity.fact(Field::Gender)) {
            let phrase = fold_phrase(&fact.text());
            return GENDERED
                .within(&phrase)
                .into_iter()
                .filter_map(|name| name.parse().ok())
                .map(|value| Sourced { value, line: fact.line })
                .collect();
        }
        let title =
            fold_phrase(&entity.name).split(' ').next().filter(|word| TITLES.has(word)).and_then(Gender::of_word);
        let title = title.map(|value| Sourced { value, line: entity.line });
        let votes: Vec<&Sourced<Gender>> = pronouns.iter().chain(nouns).chain(&title).collect();
        let count = |gender| votes.iter().filter(|vote| vote.value == gender).count();
        let winner = match (count(Gender::She), count(Gender::He)) {
            (she, he) if she > he * 3 => Gender::She,
            (she, he) if he > she * 3 => Gender::He,
            _ => return Vec::new(),
        };
        votes.into_iter().find(|vote| vote.value == winner).cloned().into_iter().collect()
    }
}

impl Traits {
    /// Reads the words that say who or what someone is, up to where they turn to others.
    fn read_opening(&mut self, prose: &Prose, others: &[&Span], kind: Kind, line: usize) {
        let Some(sentence) = prose.sentences.first() else { return };
        let mut at = sentence.tokens.start;
        let mut is_own = true;
        while at < sentence.tokens.end {
            let tokens = &prose.tokens[at..sentence.tokens.end];
            is_own = is_own && OTHER_PERSON_CUES.starts_exactly(tokens).is_none();
            let is_named = others.iter().any(|span| span.contains(&at));
            let mut step = 1;
            let mut take = |list: &List, into: &mut Vec<Sourced<&'static str>>| {
                let found = list
                    .starts_exactly(tokens)
                    .filter(|(length, _)| !is_named && (tokens[length - 1].clitic != Clitic::S || !kind.is_person()));
                if let Some((length, groups)) = found {
                    into.extend(groups.iter().map(|value| Sourced { value: *value, line }));
                    step = step.max(length);
                }
            };
            if kind.is_person() {
                take(&TRADES, &mut self.trades);
                if is_own && self.species.is_empty() {
                    take(&SPECIES, &mut self.species);
                }
                let is_noun = tokens[0].clitic == Clitic::None && tokens[0].key.len() > 3
                    || tokens[0].is(&["man", "boy", "lad", "son"]);
                self.genders.extend(
                    Gender::of_word(&tokens[0].key)
                        .filter(|gender| is_own && is_noun && !is_named && matches!(gender, Gender::He | Gender::She))
                        .map(|value| Sourced { value, line }),
                );
            } else if is_own {
                take(&PLACE_KINDS, &mut self.place_kinds);
            }
            if !is_named {
                self.epithets.extend(content_stems(&prose.phrase(&(at..at + step))));
            }
            at += step;
        }
        // Notes are often fragments: "Moneylender. Tiefling. Talks softly."
        let fragment = |sentence: &Sentence| {
            let tokens = &prose.tokens[sentence.tokens.clone()];
            let (length, groups) = SPECIES.starts_exactly(tokens)?;
            let rest = &tokens[length..];
            let stands_alone = rest.first().is_none_or(|next| next.is(&[".", ","]))
                || TRADES
                    .starts_exactly(rest)
                    .is_some_and(|(length, _)| rest.get(length).is_none_or(|next| !next.is_word()));
            (stands_alone && tokens[length - 1].clitic == Clitic::None).then_some(groups)
        };
        if kind.is_person() && self.species.is_empty() {
            let groups = prose.sentences.iter().skip(1).take(3).find_map(fragment).unwrap_or_default();
            self.species.extend(groups.iter().map(|value| Sourced { value: *value, line }));
        }
    }
}
