//! What a reply settles that the notes leave open.

use super::Follower;
use crate::campaign::{Aspect, Trait};
use crate::reading::{Force, Frame, Says, profile};
use crate::story::{Change, Fact};
use crate::syntax::Mode;

impl Follower<'_, '_> {
    pub(super) fn follow_facts(&mut self) {
        let campaign = self.campaign;
        for claim in self.reply.claims().iter().filter(|it| it.force == Force::Stated && it.frame == Frame::Scene) {
            let (Some(id), Says::Is(what)) = (claim.about, &claim.says) else { continue };
            let is_lasting = claim.mode == Mode::Stated || matches!(what, Trait::HasKin(..)) && claim.mode.is_factual();
            // Someone with a note may well have a second trade.
            let is_open = campaign.is_guest(id) || !matches!(what, Trait::Is(Aspect::Trade, _));
            let is_unwritten = || profile(campaign, id).facts.iter().all(|known| known.allows(id, what).is_none());
            if !(is_lasting && is_open && campaign[id].kind.is_person() && is_unwritten()) {
                continue;
            }
            for fact in Fact::all_of(what) {
                if self.state.facts(id).iter().all(|(own, _)| own.matter != fact.matter) {
                    self.tell(Change::Settles { who: self.name(id), fact }, &self.words_of(&claim.tokens), usize::MAX);
                }
            }
        }
    }
}
