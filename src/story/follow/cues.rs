//! The signs by which three things are decided that prose seldom says outright: where the party
//! is, who has come along, and who has gone.
//!
//! Each option scores the sum of its cues' weights, as log-odds. `weights.txt` is fitted to the
//! labelled sessions by `fit.rs`; after adding a cue, run `cargo test refit -- --ignored`.

use std::sync::LazyLock;

use strum::{EnumCount, IntoEnumIterator};

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumCount, strum::EnumIter, strum::IntoStaticStr)]
pub(super) enum Cue {
    // That the party goes anywhere.
    Moves,
    PlayerNamesGoal,
    PlayerSetsOut,
    PlayerHasMotion,
    PlayerGoesWithOthers,
    PlayerTakesLeave,
    HostsOnlyAtFirst,
    NoHosts,
    CompanionMoves,
    PlayerIsStill,
    Journey,
    Steps,
    SomeoneIsLeft,
    HereIsQuit,
    TimeElapses,
    HourIsReached,
    IsFirstTurn,
    WasUnsure,
    NewTitle,
    SameTitle,
    WasOnTheWay,
    /// For each of those who belong where the party was, up to two.
    HostActsLate,
    WordsOfHere,
    WordsOfHereBefore,
    OpensWithSpeech,
    // That it ends at no place with a note.
    Road,
    RoadAfterGoal,
    RoadJourney,
    RoadTitle,
    RoadNewcomer,
    RoadFromRoad,
    RoadWords,
    // That it ends at some place.
    Titled,
    Reached,
    SetThere,
    OnlyAssumed,
    SetThereInPassing,
    Shown,
    IsGoal,
    NamedByPlayer,
    ResidentNamedByPlayer,
    NameWordInMessage,
    NameWordInReply,
    JustNamed,
    ResidentActs,
    SecondResidentActs,
    ResidentActsLate,
    ResidentAppears,
    ResidentArrives,
    ResidentUnseen,
    ResidentIsHere,
    OwnWords,
    IsAround,
    IsInside,
    HasOnlyWords,
    WasLeftLast,
    WasBoundThere,
    ResidentDescribedByPlayer,
    // That someone comes along.
    Comes,
    IsCompanion,
    IsTaken,
    PlayerNames,
    PlayerLeavesThem,
    PlayerGoesAlone,
    PlayerSaysWe,
    StaysBehind,
    GoesOwnWay,
    JoinsOrLeads,
    ShownOnlyAtFirst,
    ShownOnTheWay,
    ActsThere,
    AppearsThere,
    ShownLast,
    NotShown,
    BelongsWhereLeft,
    HeardFromAfar,
    OthersShownInstead,
    PlayerNamesOthers,
    PartyIsSeveral,
    ShownTravelling,
    // That someone goes.
    Goes,
    ToldToLeave,
    LastSeenMoving,
    PlayerSendsThem,
    SaysTheyWillGo,
    RoomEmpties,
    Unmentioned,
    UnmentionedAfterHours,
    TravelsWithParty,
    BelongsHere,
    HasLastWord,
    FadesEarly,
}

/// The cues that hold of one option, each with how much.
#[derive(Debug, Clone, Default)]
pub(super) struct Cues(pub Vec<(Cue, f32)>);

static WEIGHTS: LazyLock<[f32; Cue::COUNT]> = LazyLock::new(|| {
    let mut weights = [0.0; Cue::COUNT];
    for (name, weight) in include_str!("weights.txt").lines().filter_map(|line| line.split_once(' ')) {
        let cue = Cue::iter().find(|cue| <&str>::from(cue) == name);
        cue.into_iter().for_each(|cue| weights[cue as usize] = weight.parse().unwrap_or_default());
    }
    weights
});

impl Cues {
    pub fn add(&mut self, cue: Cue, amount: f32) {
        self.0.extend((amount != 0.0).then_some((cue, amount)));
    }

    pub fn of<const N: usize>(flags: [(Cue, bool); N]) -> Self {
        Self(flags.into_iter().filter(|(_, holds)| *holds).map(|(cue, _)| (cue, 1.0)).collect())
    }

    pub fn has(&self, cue: Cue) -> bool {
        self.0.iter().any(|(own, _)| *own == cue)
    }

    pub fn score(&self) -> f32 {
        self.0.iter().map(|(cue, amount)| WEIGHTS[*cue as usize] * amount).sum()
    }
}
