//! What someone is said to have on them: "your sword", "his bandaged hand".

use super::{Claim, Says};
use crate::reading::Reading;
use crate::syntax::{PhraseId, patterns};
use crate::text::vocabulary::{GEAR, INJURIES};

patterns!("patterns.txt": IS_MENDED "is_mended");

impl Reading<'_> {
    pub(super) fn belongings(&self) -> Vec<Claim> {
        let syntax = &self.syntax;
        let owned = |phrase: PhraseId| {
            let (owner, head) = (self.mention_at(syntax[syntax[phrase].owner?].head)?, syntax[phrase].head);
            let is_injury = |at: &usize| match *at == head {
                true => INJURIES.group(syntax.key(head)) == Some("noun"),
                false => INJURIES.has(syntax.key(*at)) && self.is_bodily(head) && syntax.key(head) != "voice",
            };
            let is_mended = || IS_MENDED.matches(syntax, &(syntax.start_of(phrase)..head + 1));
            let (says, start) = match (syntax[phrase].tokens.clone().find(is_injury), GEAR.groups(syntax.key(head))) {
                (Some(injury), _) if !is_mended() => (Says::Hurt, injury),
                (_, []) => return None,
                (_, groups) => (Says::Has(groups), head),
            };
            Some(self.claim(Some(self.person(owner)?), owner.by, says, start..head + 1))
        };
        syntax.phrase_ids().filter_map(owned).collect()
    }
}
