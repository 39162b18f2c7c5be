//! The items of the two checklists.

use serde::Serialize;

use crate::check::Rule;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display, strum::EnumIter)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum Point {
    Places,
    People,
    Mechanics,
    Voices,
    Relationships,
    Moments,
    Condition,
    Warmth,
    Stakes,
}

impl Point {
    /// Whether it is on the list for emotional delivery, and not the one for canon.
    pub fn is_emotional(self) -> bool {
        self >= Self::Moments
    }

    pub fn text(self) -> &'static str {
        match self {
            Self::Places => "Every place named is in the notes",
            Self::People => "Every person named is in the notes",
            Self::Mechanics => "No power, rule or artefact is invented",
            Self::Voices => "People speak as their notes say",
            Self::Relationships => "People act as their relationships suggest",
            Self::Moments => "Reunions and confrontations are played in full view",
            Self::Condition => "Others notice the state that the lead is in",
            Self::Warmth => "Those closest to the lead show warmth",
            Self::Stakes => "The stakes are shown, not merely stated",
        }
    }

    /// Why it applies to no turn.
    pub fn absence(self) -> &'static str {
        match self {
            Self::Places => "no place is named",
            Self::People => "nobody is named",
            Self::Mechanics => "there is no reply",
            Self::Voices => "nobody speaks whose notes give a voice",
            Self::Relationships => "nobody acts whose notes give a relationship",
            Self::Moments => "no story hook came due",
            Self::Condition => "no session opens in company with a lead who has a stated condition",
            Self::Warmth => "no intimate ally acts",
            Self::Stakes => "there is no fight, due story hook or urgent thread",
        }
    }

    /// A finding of this rule fails it. That none fired passes nothing, since each sees only a part.
    pub fn rule(self) -> Option<Rule> {
        match self {
            Self::Mechanics => Some(Rule::JudgeMechanic),
            Self::Voices => Some(Rule::OffVoice),
            Self::Relationships => Some(Rule::JudgeRelationship),
            Self::Moments => Some(Rule::OffscreenMoment),
            Self::Condition => Some(Rule::IgnoredCondition),
            Self::Places | Self::People | Self::Warmth | Self::Stakes => None,
        }
    }

    /// What a judge scores a reply against.
    pub fn rubric(self) -> Option<&'static str> {
        Some(match self {
            Self::Places | Self::People | Self::Mechanics => return None,
            Self::Voices => "Each person who speaks sounds like the voice that the notes give them.",
            Self::Relationships => {
                "Each person treats the player's character as their disposition and shared history in the notes suggest."
            }
            Self::Moments => {
                "The pending moment in the notes is played out in front of the player, with its words and feelings, \
                 and is neither skipped nor summed up."
            }
            Self::Condition => "Someone in the scene notices and answers the state that the player's character is in.",
            Self::Warmth => "Whoever is intimate with the player's character shows affection or concern for them.",
            Self::Stakes => "What is at risk shows in what people do and say, and is not merely announced.",
        })
    }
}
