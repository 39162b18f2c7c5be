//! Things: what someone has on them, as "your sword" or "his bandaged hand", and those that belong to an age.

use super::{Claim, Force, Says};
use crate::reading::{By, Reading};
use crate::syntax::{Mode, PhraseId, patterns};
use crate::text::is_ordinary;
use crate::text::vocabulary::{ANTIQUE_CUES, ERA_THINGS, GEAR, INJURIES};

patterns!("patterns.txt": IS_MENDED "is_mended");

impl Reading<'_> {
    pub(super) fn belongings(&self) -> Vec<Claim> {
        let syntax = &self.syntax;
        // Rest and healing speak of hurts that the story gave.
        let is_mended = |it: PhraseId| {
            INJURIES.has(syntax.key(syntax[it].head))
                && IS_MENDED.matches(syntax, &(syntax.start_of(it)..syntax[it].head + 1))
        };
        let is_mending = syntax.phrase_ids().any(is_mended);
        let owned = |phrase: PhraseId| {
            let (owner, head) = (self.mention_at(syntax[syntax[phrase].owner?].head)?, syntax[phrase].head);
            let is_injury = |at: &usize| match *at == head {
                true => INJURIES.group(syntax.key(head)) == Some("noun"),
                false => INJURIES.has(syntax.key(*at)) && self.is_bodily(head) && syntax.key(head) != "voice",
            };
            let (says, start) = match (syntax[phrase].tokens.clone().find(is_injury), GEAR.groups(syntax.key(head))) {
                (Some(injury), _) if !is_mending => (Says::Hurt, injury),
                (_, []) => return None,
                (_, groups) => (Says::Has(groups), head),
            };
            Some(self.claim(Some(self.person(owner)?), owner.by, says, start..head + 1))
        };
        syntax.phrase_ids().filter_map(owned).collect()
    }

    pub(super) fn things(&self) -> Vec<Claim> {
        let prose = self.prose();
        let thing = |at: usize| {
            let tokens = &prose.tokens[at..];
            let plural = || {
                ERA_THINGS
                    .starts(tokens)
                    .filter(|(length, _)| tokens[length - 1].key.ends_with('s') || !is_ordinary(&tokens[0].key))
            };
            let (length, &[group, ..]) = ERA_THINGS.starts_exactly(tokens).or_else(plural)? else { return None };
            let is_someone = tokens[0].is_capitalised() && self.mention_at(at).is_some_and(|it| it.is_named());
            let is_likeness = self.syntax.mode_at(at) == Mode::Compared && self.syntax.headed_by(at).is_some();
            // In a museum or a film it need not be of this age.
            let force =
                if ANTIQUE_CUES.occurs(&prose.tokens[prose.sentence_at(at)]) { Force::Implied } else { Force::Stated };
            let claim = || Claim { force, ..self.claim(None, By::Description, Says::Uses(group), at..at + length) };
            (!is_someone && (group != "likeness" || is_likeness)).then(claim)
        };
        (0..prose.tokens.len()).filter_map(thing).collect()
    }
}
