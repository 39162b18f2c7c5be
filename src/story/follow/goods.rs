//! What the player characters gain and lose: things, gold, hit points and conditions.

use strum::IntoEnumIterator;

use super::{FollowedReply, Follower};
use crate::campaign::EntityId;
use crate::reading::{Claim, Fate, Force, Reading, Says, Sum, Tally};
use crate::story::sheet::Item;
use crate::story::{Change, State, Turn};
use crate::text::Stack;
use crate::text::vocabulary::{REFUSALS, TALLY_CUES};

impl State {
    /// The player character who has or had the thing that some words name. One who still has it comes first.
    pub fn holder(&self, words: &str) -> Option<(EntityId, &Item)> {
        let held = self.scene.pcs.iter().filter_map(|id| Some((*id, self.sheet(*id)?.item(words)?)));
        held.min_by_key(|(_, item)| item.is_lost)
    }
}

/// Whether a turn has words by which a number may have changed, besides those that only state it.
fn may_change(turn: &Turn, reply: &Reading, tally: Tally) -> bool {
    let has_cue = |text: &Reading| {
        let tokens = &text.prose().tokens;
        (0..tokens.len()).any(|at| {
            TALLY_CUES.starts(&tokens[at..]).is_some_and(|(_, groups)| groups.iter().any(|it| it.parse() == Ok(tally)))
        })
    };
    has_cue(reply) || has_cue(&turn.message)
}

impl FollowedReply<'_> {
    /// What the story holds instead, if a claim gives a character a number that they cannot have.
    pub fn true_number(&self, turn: &Turn, claim: &Claim) -> Option<i64> {
        true_number(turn, &self.reading, claim)
    }
}

fn true_number(turn: &Turn, reply: &Reading, claim: &Claim) -> Option<i64> {
    let (Some(id), &Says::Counts(tally, sum)) = (claim.about, &claim.says) else { return None };
    let known = turn.state.sheet(id)?.number(tally)?;
    let changes = || {
        reply.claims().iter().take(2000).filter(|it| it.about == claim.about).filter_map(|it| match it.says {
            Says::Counts(own, Sum::Shifts(by)) if own == tally => Some((it, by)),
            Says::Counts(own, Sum::Goes { from, to }) if own == tally => Some((it, i64::from(to) - i64::from(from))),
            _ => None,
        })
    };
    match sum {
        Sum::Goes { from, .. } if changes().count() == 1 => (known != i64::from(from)).then_some(known),
        Sum::Is(said) if i64::from(said) != known && changes().count() == 0 => {
            (!may_change(turn, reply, tally)).then_some(known)
        }
        _ => None,
    }
}

impl Follower<'_, '_> {
    pub(super) fn follow_goods(&mut self) {
        self.follow_things();
        for id in self.state.scene.pcs.clone() {
            Tally::iter().for_each(|tally| self.follow_number(id, tally));
        }
        for claim in self.reply.claims() {
            if let (Some(id), Says::Suffers(holds)) = (claim.about, &claim.says) {
                let condition = self.reply.prose().key(claim.tokens.start).to_owned();
                if self.state.sheet(id).is_some_and(|sheet| sheet.conditions.contains(&condition)) != *holds {
                    self.tell_after(Change::Condition { who: self.name(id), condition, holds: *holds }, claim);
                }
            }
        }
    }

    fn follow_things(&mut self) {
        let (reply, message) = (self.reply, &self.turn.message);
        let thing = |text: &Reading, claim: &Claim| match claim.says {
            Says::Thing(fate, count) => Some((fate, count, text.prose().slice(&claim.tokens).replace(['*', '_'], ""))),
            _ => None,
        };
        let item_of = |state: &State, words: &str| state.holder(words).map(|(_, item)| Stack::read(&item.text).name());
        let offers = message.claims().iter().filter_map(|it| thing(message, it)).filter(|it| it.0 == Fate::Lost);
        let mut offered: Vec<_> =
            offers.filter_map(|(_, count, words)| Some((item_of(&self.state, &words)?, count, words))).collect();
        // A reply may tell of one loss twice: in its prose, and in a line of bookkeeping.
        let mut done: Vec<(Fate, String)> = Vec::new();
        for (claim, (fate, count, words)) in
            reply.claims().iter().take(2000).filter_map(|it| Some((it, thing(reply, it)?)))
        {
            let (holder, name) = (self.state.holder(&words), item_of(&self.state, &words));
            let was_offered = offered.iter().any(|it| Some(&it.0) == name.as_ref());
            let (is_held, is_firm) = (holder.is_some_and(|it| !it.1.is_lost), claim.force == Force::Stated);
            let Some(id) = holder.map(|it| it.0).or(self.state.scene.pcs.first().copied()) else { return };
            let (who, item) = (self.name(id), words.clone());
            let change = match fate {
                _ if done.iter().any(|it| it.0 == fate && Some(&it.1) == name.as_ref()) => continue,
                Fate::Lost if is_held && (is_firm || was_offered) => Change::Loses { who, item, count },
                Fate::Gained if !is_held && (is_firm || holder.is_some()) => Change::Gains { who, item, count },
                Fate::Gained if is_firm && (count.is_some() || name != Some(Stack::read(&words).name())) => {
                    Change::Gains { who, item, count }
                }
                _ => continue,
            };
            offered.retain(|it| Some(&it.0) != name.as_ref());
            self.tell(change, &self.words_of(&claim.tokens), usize::MAX);
            done.extend(item_of(&self.state, &words).map(|name| (fate, name)));
        }
        // What the player gives up is gone, unless the reply says no.
        let is_refused = !offered.is_empty() && REFUSALS.occurs(&reply.prose().tokens);
        let is_named = |name: &String| {
            reply
                .claims()
                .iter()
                .filter_map(|it| thing(reply, it))
                .any(|it| item_of(&self.turn.state, &it.2).as_ref() == Some(name))
        };
        let firm = |words: &str| {
            message
                .claims()
                .iter()
                .any(|it| it.force == Force::Stated && thing(message, it).is_some_and(|it| it.2 == words))
        };
        for (_, count, item) in offered
            .into_iter()
            .filter(|it| !is_refused && !reply.prose().tokens.is_empty() && (firm(&it.2) || is_named(&it.0)))
        {
            if let Some((id, _)) = self.state.holder(&item).filter(|it| !it.1.is_lost) {
                self.tell(Change::Loses { who: self.name(id), item, count }, &(0..0), usize::MAX);
            }
        }
    }

    fn follow_number(&mut self, id: EntityId, tally: Tally) {
        let known = self.state.sheet(id).and_then(|sheet| sheet.number(tally));
        let sums: Vec<(&Claim, Sum)> = (self.reply.claims().iter().filter(|it| it.about == Some(id)))
            .filter_map(
                |it| if let Says::Counts(own, sum) = it.says { (own == tally).then_some((it, sum)) } else { None },
            )
            .take(50)
            .collect();
        // A slip in the prose changes nothing. A status line or a label is the narrator's own count.
        let is_slip = |claim: &Claim| {
            !self.reply.is_in_status_line(claim.tokens.start)
                && !self.reply.prose().slice(&claim.tokens).contains(':')
                && matches!(claim.says, Says::Counts(_, Sum::Is(_)))
                && true_number(self.turn, self.reply, claim).is_some()
        };
        let stated = sums.iter().rev().find_map(|(claim, sum)| match sum {
            Sum::Is(value) | Sum::Goes { to: value, .. } if !is_slip(claim) => Some((*claim, i64::from(*value))),
            _ => None,
        });
        let mut shifts: Vec<(&Claim, i64)> = sums
            .iter()
            .filter_map(|(claim, sum)| if let Sum::Shifts(by) = sum { Some((*claim, *by)) } else { None })
            .collect();
        shifts.dedup_by_key(|(_, by)| *by);
        let (claim, value) = match (stated, shifts.first()) {
            (Some((claim, value)), _) => (Some(claim), Some(value)),
            (None, Some((claim, _))) => {
                (Some(*claim), known.map(|known| (known + shifts.iter().map(|it| it.1).sum::<i64>()).max(0)))
            }
            (None, None) if known.is_some() && may_change(self.turn, self.reply, tally) => (None, None),
            (None, None) => return,
        };
        if value != known {
            let words = claim.map_or(0..0, |claim| self.words_of(&claim.tokens));
            self.tell(Change::Number { who: self.name(id), tally, value }, &words, usize::MAX);
        }
    }
}
