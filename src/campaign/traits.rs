//! The checkable facts about someone or somewhere. `reading` finds them in notes and replies alike.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use strum::{Display, EnumString};

use super::{Campaign, EntityId};
use crate::text::vocabulary::{GENDERED, GENERAL_KINDS, KIN, KINLESS};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString)]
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Relation {
    Parent,
    Child,
    Sibling,
    Spouse,
    #[strum(serialize = "aunt", to_string = "aunt or uncle")]
    Aunt,
    #[strum(serialize = "nephew", to_string = "nephew or niece")]
    Nephew,
    Cousin,
    Grandparent,
    Grandchild,
}

impl Relation {
    pub fn of_word(word: &str) -> Option<Self> {
        KIN.group(word)?.parse().ok()
    }

    fn inverse(self) -> Self {
        match self {
            Self::Parent => Self::Child,
            Self::Child => Self::Parent,
            Self::Aunt => Self::Nephew,
            Self::Nephew => Self::Aunt,
            Self::Grandparent => Self::Grandchild,
            Self::Grandchild => Self::Grandparent,
            Self::Sibling | Self::Spouse | Self::Cousin => self,
        }
    }
}

/// A spouse, a child or a sibling: the relatives whom someone is often said not to have.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Relative {
    pub relation: Relation,
    pub gender: Option<Gender>,
}

impl Relative {
    pub fn of_word(word: &str) -> Option<Self> {
        let relation = Relation::of_word(word).or(KINLESS.group(word).and_then(|it| it.parse().ok()))?;
        let gender = Gender::of_word(word).filter(|_| relation != Relation::Spouse && KIN.has(word));
        matches!(relation, Relation::Spouse | Relation::Child | Relation::Sibling).then_some(Self { relation, gender })
    }

    /// A son for a daughter, and the other way about.
    pub fn of_other_sex(self) -> Option<Self> {
        let other = if self.gender? == Gender::He { Gender::She } else { Gender::He };
        Some(Self { gender: Some(other), ..self })
    }

    /// Whoever has no children has no son, but not the other way about.
    fn covers(self, other: Self) -> bool {
        self.relation == other.relation && self.gender.is_none_or(|own| Some(own) == other.gender)
    }

    /// Each narrowest kind that it may be.
    pub fn kinds(self) -> &'static [&'static str] {
        match (self.relation, self.gender) {
            (Relation::Child, Some(Gender::He)) => &["son"],
            (Relation::Child, Some(Gender::She)) => &["daughter"],
            (Relation::Child, _) => &["son", "daughter"],
            (Relation::Sibling, Some(Gender::He)) => &["brother"],
            (Relation::Sibling, Some(Gender::She)) => &["sister"],
            (Relation::Sibling, _) => &["brother", "sister"],
            _ => &["spouse"],
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display)]
#[strum(serialize_all = "lowercase")]
pub enum Aspect {
    Species,
    Trade,
    Class,
    Title,
    /// Of a place.
    Kind,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Look {
    /// Such as "hair", "eyes", "height" or "marked hand".
    pub feature: String,
    /// The values that the words allow: "chestnut" is brown or red.
    pub values: Vec<&'static str>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Trait {
    /// With the groups of the aspect's word list that the words allow.
    Is(Aspect, Vec<&'static str>),
    Pronoun(Gender),
    /// In years.
    Age(RangeInclusive<u32>),
    Looks(Look),
    /// They are this to that person.
    Kin(Relation, EntityId),
    Owns(EntityId),
    /// Whether they have ever had such a relative.
    HasKin(Relative, bool),
}

/// A trait that a note gives, with its line there.
#[derive(Debug, Clone)]
pub struct Known {
    pub about: EntityId,
    pub what: Trait,
    pub line: usize,
}

impl Known {
    /// The other side of a tie that `of` is part of, and what they are to `of`.
    pub fn relative_of(&self, of: EntityId) -> Option<(EntityId, Relation)> {
        match self.what {
            Trait::Kin(relation, other) if other == of => Some((self.about, relation)),
            Trait::Kin(relation, other) if self.about == of => Some((other, relation.inverse())),
            _ => None,
        }
    }

    /// Whether it allows a claim about someone, or `None` if it has no bearing on it.
    pub fn allows(&self, about: EntityId, claimed: &Trait) -> Option<bool> {
        const SLACK_IN_YEARS: u32 = 3;
        let overlap = |one: &[&str], other: &[&str]| one.iter().any(|value| other.contains(value));
        match (&self.what, claimed) {
            (_, Trait::Kin(relation, of)) => {
                self.relative_of(*of).filter(|(id, _)| *id == about).map(|(_, own)| own == *relation)
            }
            (Trait::Owns(own), Trait::Owns(place)) => (own == place).then_some(self.about == about),
            _ if self.about != about => None,
            (Trait::HasKin(own, true), Trait::HasKin(other, true)) => (own == other).then_some(true),
            (Trait::HasKin(none, false), Trait::HasKin(some, true))
            | (Trait::HasKin(some, true), Trait::HasKin(none, false)) => none.covers(*some).then_some(false),
            // Any place is a building, or part of one.
            (Trait::Is(Aspect::Kind, own), Trait::Is(Aspect::Kind, kinds)) if is_general(own) || is_general(kinds) => {
                overlap(own, kinds).then_some(true)
            }
            (Trait::Is(own, known), Trait::Is(aspect, values)) => (own == aspect).then(|| overlap(known, values)),
            (Trait::Pronoun(own), Trait::Pronoun(gender)) => Some(own == gender),
            (Trait::Age(own), Trait::Age(years)) => {
                Some(*own.start() <= years.end() + SLACK_IN_YEARS && *years.start() <= own.end() + SLACK_IN_YEARS)
            }
            (Trait::Looks(own), Trait::Looks(look)) => {
                (own.feature == look.feature).then(|| overlap(&own.values, &look.values))
            }
            _ => None,
        }
    }
}

fn is_general(kinds: &[&str]) -> bool {
    kinds.iter().any(|kind| GENERAL_KINDS.has(kind))
}

/// All that one entity's note openly says.
#[derive(Debug, Default)]
pub struct Profile {
    /// Ties may be about the other party to them.
    pub facts: Vec<Known>,
    /// The stems of all its words.
    pub stems: HashSet<String>,
    /// The stems of its names and of the words that say who or what it is.
    pub epithets: HashSet<String>,
}

impl Profile {
    pub fn values(&self, aspect: Aspect) -> impl Iterator<Item = &'static str> + '_ {
        let values = self.facts.iter().filter_map(move |known| {
            if let Trait::Is(own, values) = &known.what { (*own == aspect).then_some(values) } else { None }
        });
        values.flatten().copied()
    }

    pub fn is(&self, aspect: Aspect, values: &[&str]) -> bool {
        self.values(aspect).any(|value| values.contains(&value))
    }

    /// Whether the note makes its place some other particular kind.
    pub fn contradicts_kind(&self, kinds: &[&str]) -> bool {
        !self.is(Aspect::Kind, kinds) && self.values(Aspect::Kind).any(|kind| !GENERAL_KINDS.has(kind))
    }

    pub fn goes_by(&self, gender: Gender) -> bool {
        self.facts.iter().any(|known| known.what == Trait::Pronoun(gender))
    }

    pub fn may_go_by(&self, gender: Gender) -> bool {
        self.goes_by(gender) || !self.facts.iter().any(|known| matches!(known.what, Trait::Pronoun(_)))
    }
}

impl Campaign {
    /// An entity's profile, which is read once.
    pub fn profile_or(&self, id: EntityId, read: impl FnOnce() -> Profile) -> &Profile {
        self.profiles[id.0].get_or_init(|| Box::new(read()))
    }
}
