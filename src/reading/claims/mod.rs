//! What a text claims. Each file here reads one family of claims from the clauses and phrases.

mod ages;
mod bearers;
mod belongings;
mod comings;
mod deeds;
mod faculties;
mod identity;
mod kin;
mod looks;
mod places;
mod pronouns;
mod tallies;
mod things;
mod times;
mod travel;
mod venues;

pub(super) use ages::ages_in;
pub(super) use identity::aspects;
pub use tallies::{Sum, Tally};
pub use things::Fate;
pub use times::Hours;
pub use travel::Leg;

use super::{By, Frame, Mention, Reading};
use crate::campaign::{EntityId, Trait};
use crate::syntax::{Mode, PhraseId, Role};
use crate::text::Span;

#[derive(Debug, Clone)]
pub struct Claim {
    /// `None` for someone who has no note.
    pub about: Option<EntityId>,
    /// How the text refers to them.
    pub by: By,
    pub says: Says,
    /// The words that make it.
    pub tokens: Span,
    pub mode: Mode,
    pub frame: Frame,
    pub force: Force,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Says {
    Is(Trait),
    Does(Deed),
    /// The scene is set in this place, or `passes` through it.
    Here {
        passes: bool,
    },
    /// The place lies in this other one.
    LiesIn(EntityId),
    /// They have gear of these groups.
    Has(&'static [&'static str]),
    Hurt,
    /// There is a thing of this group of `ERA_THINGS`, or a likeness to one.
    Uses(&'static str),
    /// They are someone other than "you".
    BesideYou,
    /// They are spoken of as someone in the scene, though they do nothing.
    Appears,
    /// Only implied where they may be going no further than across the room.
    Leaves,
    /// Words such as follow someone's going: "is gone", "behind her".
    Empties,
    Joins,
    /// They do not come along.
    Parts,
    Dies,
    Travels(Leg),
    /// The party gets to this place.
    Reaches,
    /// The party goes from this place.
    Quits,
    /// A heading or status line gives the place, which may have no note.
    Titled,
    /// The time of day, which the telling `is_reached` by moving on to it, or else takes for granted.
    Time {
        hours: Hours,
        is_reached: bool,
    },
    Day(u32),
    /// About this many minutes go by.
    Elapses(u32),
    Sleeps,
    /// What becomes of the thing that the tokens name, or of this many of them.
    Thing(Fate, Option<u32>),
    Counts(Tally, Sum),
    /// They are in the condition that the tokens name, or are rid of it.
    Suffers(bool),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Deed {
    /// With the quotation, if there is one.
    Speaks(Option<usize>),
    Acts,
    Decides,
    Arrives,
    /// As a body or a ghost might.
    Lingers,
}

/// How firmly the words make a claim.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Force {
    /// They could be meant otherwise: "Ann keeps bees" may be said of her anywhere.
    Implied,
    Stated,
}

impl Claim {
    /// Whether it is of the scene as it is now.
    pub fn is_in_scene(&self) -> bool {
        matches!(self.mode, Mode::Stated | Mode::Negated) && self.frame == Frame::Scene
    }
}

impl Reading<'_> {
    /// In the order of the text.
    pub fn claims(&self) -> &[Claim] {
        self.claims.get_or_init(|| {
            let of_notes =
                [Self::identities, Self::ages, Self::kinships, Self::families, Self::ownerships, Self::looks];
            let of_play = [
                Self::deeds,
                Self::companions,
                Self::settings,
                Self::venues,
                Self::sitings,
                Self::belongings,
                Self::things,
                Self::pronouns,
                Self::comings,
                Self::travels,
                Self::times,
                Self::tallies,
                Self::fates,
                Self::faculties,
            ];
            let readers = of_notes.into_iter().chain(of_play.into_iter().filter(|_| self.cast.topic.is_none()));
            let mut claims: Vec<Claim> = readers.flat_map(|read| read(self)).collect();
            claims.sort_by_key(|claim| claim.tokens.start);
            claims
        })
    }

    /// What the mention at a token is shown doing.
    pub fn deed_at(&self, token: usize) -> Option<Deed> {
        let claims = self.claims();
        let mut near = claims[..claims.partition_point(|it| it.tokens.start <= token)].iter().rev().take(8);
        near.find_map(
            |it| if let Says::Does(deed) = it.says { it.tokens.contains(&token).then_some(deed) } else { None },
        )
    }

    /// In the mode and frame of its last token.
    fn claim(&self, about: Option<EntityId>, by: By, says: Says, tokens: Span) -> Claim {
        let at = tokens.end.saturating_sub(1);
        Claim {
            about,
            by,
            says,
            mode: self.syntax.mode_at(at),
            frame: self.frame_at(tokens.start),
            tokens,
            force: Force::Stated,
        }
    }

    /// One that is about nobody in particular.
    fn bare_claim(&self, says: Says, tokens: Span) -> Claim {
        self.claim(None, By::Description, says, tokens)
    }

    /// "How is your son Tom?" takes for granted what it does not ask.
    fn presumed(&self, phrase: PhraseId, claim: Claim) -> Claim {
        let is_apposed =
            matches!(self.syntax[phrase].role, Role::Gloss(_)) || self.meant_by(phrase).is_some_and(|it| it.is_named());
        if is_apposed && !claim.mode.is_factual() { Claim { mode: Mode::Stated, ..claim } } else { claim }
    }

    fn trait_of(&self, who: &Mention, what: Trait, tokens: Span) -> Option<Claim> {
        Some(self.claim(Some(self.person(who)?), who.by, Says::Is(what), tokens))
    }
}
