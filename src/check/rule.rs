//! Which rule a finding is of.

use serde::Serialize;
use strum::{Display, EnumIter, IntoStaticStr};

/// In order of precedence: where two claim the same words, the earlier one reports.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Display, EnumIter, IntoStaticStr, Serialize)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    PromptLeak,
    SecretLeak,
    DeadNpc,
    AbsentNpc,
    WrongPlace,
    Anachronism,
    MisspelledName,
    UnknownName,
    WrongFact,
    WrongItem,
    WrongTime,
    WrongNumber,
    RepeatedReply,
    OffVoice,
    OffscreenMoment,
    InventedDetail,
    PlayerAgency,
    IgnoredCondition,
    // A model reports the rest.
    JudgeMechanic,
    JudgeRelationship,
    JudgeContradiction,
    JudgeSecret,
}
