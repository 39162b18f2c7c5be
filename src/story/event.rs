//! What a turn changes. People and places stand by name, so that events outlive the campaign's ids.

use serde::{Deserialize, Serialize};

use super::Clock;
use crate::campaign::{Aspect, Field, Trait};
use crate::reading::Tally;
use crate::text::Span;

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Event {
    #[serde(flatten)]
    pub change: Change,
    /// The bytes of the reply that tell of it. Empty where only the player's message does.
    #[serde(default, skip_serializing_if = "Span::is_empty")]
    pub words: Span,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Change {
    Moves {
        /// `None` on the road, or at a place that has no note.
        to: Option<String>,
        /// What the narrator calls such a place.
        spot: Option<String>,
        with: Vec<String>,
        finds: Vec<String>,
        /// Where the party is going, while it is on the way.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        toward: Option<String>,
        /// Those who belong there, but are not shown.
        near: Vec<String>,
    },
    Arrives {
        who: String,
    },
    Leaves {
        who: String,
    },
    Joins {
        who: String,
    },
    Parts {
        who: String,
    },
    Dies {
        who: String,
    },
    /// Whether they are here can no longer be told.
    Doubts {
        who: String,
    },
    /// Whether the place is sure, and which other the reply pointed to.
    Weighs {
        is_sure: bool,
        rival: Option<String>,
    },
    Introduces {
        who: String,
        pronoun: Option<String>,
    },
    Time {
        clock: Clock,
    },
    Gains {
        who: String,
        item: String,
        count: Option<u32>,
    },
    Loses {
        who: String,
        item: String,
        count: Option<u32>,
    },
    /// `None` once it may have changed by an unknown sum.
    Number {
        who: String,
        tally: Tally,
        value: Option<i64>,
    },
    Condition {
        who: String,
        condition: String,
        holds: bool,
    },
    Settles {
        who: String,
        fact: Fact,
    },
    /// What a note says now. Unless it is the first that the story has heard of it, it outranks the story.
    Noted {
        who: String,
        field: Field,
        values: Vec<String>,
    },
    /// A person's word on what the story holds.
    Corrects {
        who: String,
        field: Field,
        values: Vec<String>,
    },
}

/// Something that the notes leave open, such as the colour of someone's hair.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fact {
    pub matter: String,
    /// Any of these may be meant.
    pub values: Vec<String>,
}

impl Fact {
    /// Empty for what only a note settles.
    pub fn all_of(what: &Trait) -> Vec<Self> {
        const SLACK_IN_YEARS: u32 = 5;
        let fact = |matter: &str, values: &[&str]| Self {
            matter: matter.to_owned(),
            values: values.iter().map(|it| (*it).to_owned()).collect(),
        };
        match what {
            Trait::Is(aspect @ (Aspect::Species | Aspect::Trade), values) => vec![fact(&aspect.to_string(), values)],
            Trait::Looks(look) => vec![fact(&look.feature, &look.values)],
            Trait::HasKin(relative, false) => relative.kinds().iter().map(|kind| fact(kind, &["none"])).collect(),
            // "My child" may be either.
            Trait::HasKin(relative, true) if relative.kinds().len() == 1 => vec![fact(relative.kinds()[0], &["yes"])],
            Trait::Age(years) => {
                let decades = years.start().saturating_sub(SLACK_IN_YEARS) / 10..=(years.end() + SLACK_IN_YEARS) / 10;
                vec![Self { matter: "age".to_owned(), values: decades.take(12).map(|it| format!("{it}0s")).collect() }]
            }
            _ => Vec::new(),
        }
    }

    pub fn contradicts(&self, other: &Self) -> bool {
        self.matter == other.matter && !self.values.iter().any(|value| other.values.contains(value))
    }
}

impl Fact {
    /// Whether it is worth a line. Most people have some hair, and two hands.
    pub fn is_notable(&self) -> bool {
        !self.values.iter().any(|it| matches!(it.as_str(), "some" | "two" | "good"))
    }

    /// Whether it can stand in a note as a key and its value.
    pub fn is_key(&self) -> bool {
        self.is_notable() && matches!(&self.values[..], [only] if only != "yes" && only != "none")
    }
}

impl std::fmt::Display for Fact {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.values.concat().as_str() {
            "yes" => write!(f, "has a {}", self.matter),
            "none" => write!(f, "has no {}", self.matter.trim_end_matches(" growth")),
            _ => write!(f, "{}: {}", self.matter, self.values.join(" or ")),
        }
    }
}

/// "At the mill", but "on the road".
pub fn whereabouts(place: &str) -> String {
    let first = place.split(' ').next().unwrap_or_default();
    let is_placed =
        first != "the" && first != "a" && first != "an" && crate::text::vocabulary::FUNCTION_WORDS.has(first);
    if is_placed { place.to_owned() } else { format!("at {place}") }
}

impl Event {
    /// A few words for a person to read. `None` for what is only bookkeeping.
    pub fn summary(&self) -> Option<String> {
        self.change.summary().filter(|_| !self.words.is_empty() || !matches!(self.change, Change::Time { .. }))
    }

    pub fn untold(change: Change) -> Self {
        Self { change, words: 0..0 }
    }
}

impl Change {
    pub fn kind(&self) -> &'static str {
        self.into()
    }

    /// The person whom it concerns, or the place that is reached.
    pub fn about(&self) -> Option<&str> {
        match self {
            Self::Moves { to, spot, .. } => to.as_deref().or(spot.as_deref()),
            Self::Time { .. } | Self::Weighs { .. } => None,
            Self::Arrives { who }
            | Self::Leaves { who }
            | Self::Joins { who }
            | Self::Parts { who }
            | Self::Dies { who }
            | Self::Doubts { who }
            | Self::Introduces { who, .. }
            | Self::Gains { who, .. }
            | Self::Loses { who, .. }
            | Self::Number { who, .. }
            | Self::Condition { who, .. }
            | Self::Settles { who, .. }
            | Self::Noted { who, .. }
            | Self::Corrects { who, .. } => Some(who),
        }
    }

    pub fn summary(&self) -> Option<String> {
        let several =
            |item: &str, count: &Option<u32>| count.map_or(item.to_owned(), |count| format!("{count} {item}"));
        Some(match self {
            Self::Moves { with, spot, to, .. } => {
                let place = spot.as_deref().or(to.as_deref()).map_or("on the move".to_owned(), whereabouts);
                if with.is_empty() { place } else { format!("{place}, with {}", with.join(", ")) }
            }
            Self::Arrives { who } => format!("{who} is here"),
            Self::Leaves { who } => format!("{who} leaves"),
            Self::Joins { who } => format!("{who} joins"),
            Self::Parts { who } => format!("{who} stays behind"),
            Self::Dies { who } => format!("{who} dies"),
            Self::Introduces { who, .. } => format!("new: {who}"),
            Self::Time { clock } if !clock.has_moved_on => clock.describe()?,
            Self::Gains { who, item, count } => format!("{who} gains {}", several(item, count)),
            Self::Loses { who, item, count } => format!("{who} loses {}", several(item, count)),
            Self::Number { who, tally, value } => format!("{who}'s {tally}: {}", (*value)?),
            Self::Condition { who, condition, holds } => {
                format!("{who} is {}{condition}", if *holds { "" } else { "no longer " })
            }
            Self::Settles { who, fact } => fact.is_notable().then(|| format!("{who} ({fact})"))?,
            Self::Corrects { who, field, values } => {
                let whose = if who == super::CAMPAIGN { String::new() } else { format!("{who}'s ") };
                format!("{whose}{field}: {}", values.join(", "))
            }
            Self::Time { .. } | Self::Doubts { .. } | Self::Weighs { .. } | Self::Noted { .. } => return None,
        })
    }
}
