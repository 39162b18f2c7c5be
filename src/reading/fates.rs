//! Who the session notes say has died, which the person's own note may not.

use super::{Deed, Reading, Says};
use crate::campaign::{Campaign, EntityId, Kind, PassageId, Status};
use crate::syntax::{Mode, Tag};
use crate::text::vocabulary::{DEATH_WORDS, REVIVALS};
use crate::text::{Prose, Span, is_ordinary};

/// Of someone's appearances, only so many of the latest are read.
const MOST_PASSAGES: usize = 400;

pub struct Death {
    pub told: PassageId,
    /// Where a later session has them up and about.
    pub belied: Option<PassageId>,
}

/// The death of an NPC in a session, unless anything says that it did not last.
pub fn death_in_play(campaign: &Campaign, id: EntityId) -> Option<Death> {
    if campaign[id].kind != Kind::Npc || campaign.is_guest(id) || !campaign.is_english() {
        return None;
    }
    let latest: Vec<PassageId> = campaign.passages_naming(id).rev().take(MOST_PASSAGES).collect();
    let tells = |passage: &PassageId| {
        DEATH_WORDS.occurs(&Prose::read(&campaign[*passage].text).tokens) && dies_in(campaign, id, *passage)
    };
    let at = latest.iter().position(tells)?;
    let revives = |passage: PassageId| REVIVALS.any_in(&campaign[passage].labelled(), |group| group == "sure");
    let logged =
        || campaign.events().iter().copied().filter(|it| revives(*it)).any(|it| campaign.named_in(it).contains(&id));
    if latest[..=at].iter().copied().any(revives)
        || logged()
        || campaign[id].status() != Status::Dead && campaign.passages(id).any(revives)
    {
        return None;
    }
    let mut later = latest[..at].iter().rev().copied().filter(|it| it.entity != latest[at].entity);
    Some(Death { told: latest[at], belied: later.find(|passage| acts_in(campaign, id, *passage)) })
}

/// Where someone's own note tells of their death in passing: "Sirge killed him at the ford."
pub fn death_in_note(campaign: &Campaign, id: EntityId) -> Option<PassageId> {
    let told = || campaign.told_in(id).take(MOST_PASSAGES);
    let tells = |passage: &PassageId| {
        let text = &campaign[*passage].text;
        DEATH_WORDS.occurs(&Prose::read(text).tokens) && Reading::of_note(campaign, text, id).tells_death_of(id)
    };
    let is_open = campaign[id].kind == Kind::Npc && campaign[id].status_fact().is_none() && campaign.is_english();
    is_open.then(|| told().find(tells)).flatten().filter(|_| !told().any(|it| REVIVALS.is_in(&campaign[it].text)))
}

fn dies_in(campaign: &Campaign, id: EntityId, passage: PassageId) -> bool {
    let reading = Reading::of_passage(campaign, passage);
    let is_one_of_many = |tokens: &Span| {
        let before = tokens.start.checked_sub(1).map(|at| (reading.syntax.key(at), reading.syntax.tag(at)));
        // A note called "Cultist" is every cultist's.
        matches!(before, Some(("a" | "an" | "another" | "each", _) | (_, Tag::Number)))
            || before.is_some_and(|(word, _)| word == "the")
                && tokens.clone().all(|at| is_ordinary(reading.syntax.key(at)))
    };
    let mut own = reading.mentions.iter().filter(|it| it.is_named() && it.id() == Some(id));
    reading.deaths().any(|(victim, _)| victim == id) && own.any(|it| !is_one_of_many(&it.tokens))
}

fn acts_in(campaign: &Campaign, id: EntityId, passage: PassageId) -> bool {
    let reading = Reading::of_passage(campaign, passage);
    let is_live =
        |it: &&super::Claim| it.about == Some(id) && it.by.is_name() && it.mode == Mode::Stated && it.is_in_scene();
    let mut claims = reading.claims().iter().filter(is_live);
    !DEATH_WORDS.occurs(&reading.prose().tokens)
        && claims.any(|it| matches!(it.says, Says::Does(deed) if deed != Deed::Lingers))
}
