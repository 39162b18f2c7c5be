//! What kind of place somewhere is said to be, by a word for it or by the trade that is plied there.

use super::{Claim, Force, Says};
use crate::campaign::{Aspect, EntityId, Trait};
use crate::reading::{By, Reading};
use crate::syntax::{PhraseId, Tag, patterns};
use crate::text::vocabulary::{DISTANCE_CUES, PLACE_KINDS, TRADE_SIGNS};

patterns!("patterns.txt": IS_ANOTHERS "is_anothers", IS_THIS_ROOM "is_this_room");

impl Reading<'_> {
    pub(super) fn venues(&self) -> Vec<Claim> {
        let signs = (0..self.prose().tokens.len()).filter_map(|at| self.sign_of_trade(at));
        self.syntax.phrase_ids().filter_map(|phrase| self.kind_of_place(phrase)).chain(signs).collect()
    }

    /// "The Quill, a tavern", "the Quill is a tavern", or "the tavern" for the scene itself.
    fn kind_of_place(&self, phrase: PhraseId) -> Option<Claim> {
        let (syntax, prose, head) = (&self.syntax, self.prose(), self.syntax[phrase].head);
        let listed = |at: usize| {
            PLACE_KINDS
                .starts_exactly(&prose.tokens[at..=head])
                .filter(|(length, _)| at + length > head)
                .map(|(_, kinds)| (at, kinds))
        };
        let (start, kinds) =
            syntax[phrase].tokens.clone().find_map(listed).filter(|_| syntax.tag(head) == Tag::Noun)?;
        let says = Says::Is(Trait::Is(Aspect::Kind, kinds.to_vec()));
        if let Some(named) = self.stated_of(phrase).filter(|it| it.is_named()) {
            return Some(self.claim(Some(self.place(named)?), named.by, says, start..head + 1));
        }
        let is_here = kinds.contains(&"tavern")
            && prose.tokens[head].is_narration()
            && IS_THIS_ROOM.matches(syntax, &syntax[phrase].tokens)
            && !self.mention_at(head).is_some_and(|it| it.is_named())
            && !DISTANCE_CUES.occurs(&prose.tokens[prose.sentence_at(head)]);
        Some(Claim {
            force: Force::Implied,
            ..self.claim(Some(self.room().filter(|_| is_here)?), By::Description, says, start..head + 1)
        })
    }

    /// The scene, unless it is a whole town.
    fn room(&self) -> Option<EntityId> {
        self.cast.place.filter(|here| !self.campaign.is_wide(*here))
    }

    /// Pulling pints makes a tavern of the place, or a barkeeper of whoever does it there.
    fn sign_of_trade(&self, at: usize) -> Option<Claim> {
        let (prose, sentence) = (self.prose(), self.prose().sentence_at(at));
        let (length, groups) =
            TRADE_SIGNS.starts(&prose.tokens[at..sentence.end]).filter(|_| prose.tokens[at].is_narration())?;
        let here = self.room().filter(|here| {
            !IS_ANOTHERS.matches(&self.syntax, &(at..at + length)) && self.known(*here).contradicts_kind(groups)
        })?;
        let is_keeper =
            |id: &EntityId| self.cast.present.contains(id) && self.known(*id).values(Aspect::Trade).next().is_some();
        let keeper = self
            .mentions_in(sentence)
            .iter()
            .filter_map(|it| self.person(it))
            .find(|id| self.is_npc(*id) && is_keeper(id));
        let says = Says::Is(Trait::Is(if keeper.is_some() { Aspect::Trade } else { Aspect::Kind }, groups.to_vec()));
        Some(Claim {
            force: Force::Implied,
            ..self.claim(keeper.or(Some(here)), By::Description, says, at..at + length)
        })
        .filter(Claim::is_in_scene)
    }
}
