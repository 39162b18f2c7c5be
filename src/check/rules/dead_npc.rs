use std::cell::RefCell;
use std::collections::HashMap;

use super::{Definition, Example, Fault, first_of_each};
use crate::campaign::{Campaign, EntityId, Field, Origin, PassageId};
use crate::check::{Evidence, Level, Review};
use crate::reading::{By, Claim, Deed, Frame, Reading, Says, death_in_note, death_in_play};
use crate::syntax::Mode;
use crate::text::vocabulary::DEATH_CUES;

pub(super) const RULE: Definition = Definition {
    level: Level::Error,
    needs_english: true,
    summary: "has a dead person speak or act as if alive",
    explanation: "The dead may be remembered, quoted, pictured or dreamt of, may lie where they fell, and may appear as ghosts or answer a spell. Death is read from an earlier turn, `status`, a tag, the file name or a folder. Where only the note's prose or a session's notes tell of it, the finding is a warning.",
    example: Example {
        earlier: "",
        message: "I look around.",
        fires: "Bram Hallick waves you over to his table.",
        passes: "Bram Hallick used to sit at that table.",
    },
    find,
};

fn find(review: &Review) -> Vec<Fault> {
    let Review { campaign, reply, turn, telling } = review;
    if DEATH_CUES.found_in(&turn.message.prose().tokens).any(|group| group == "spirit") {
        return Vec::new();
    }
    // Someone looking at a portrait or reading a letter is told what its subject does in it.
    let (is_looking, named) = (turn.message.has_medium(Frame::Pictured), turn.message.named());
    // Between going to sleep and waking, it may be a dream that does not say so.
    let sleeps = |text: &Reading| text.claims().iter().rfind(|it| it.says == Says::Sleeps).map(|it| it.tokens.start);
    let wakes = sleeps(&turn.message).and(sleeps(reply)).unwrap_or(0);
    let fates = RefCell::new(HashMap::new());
    let fault = |claim: &Claim| {
        let state = telling.state_at(claim.tokens.start);
        let does = match claim.says {
            Says::Does(Deed::Speaks(_)) => "speaks",
            Says::Does(Deed::Acts | Deed::Decides | Deed::Arrives) => "acts",
            _ => return None,
        };
        let id = claim.about?;
        let is_doubted = !state.is_dead(campaign, id) && state.standing(id).is_none();
        let find_death = || death_told(campaign, id, turn.scene.present.contains(&id));
        let told = is_doubted.then(|| *fates.borrow_mut().entry(id).or_insert_with(find_death)).flatten();
        if !state.is_dead(campaign, id) && told.is_none() {
            return None;
        }
        let is_depicted = is_looking && (named.contains(&id) || claim.tokens.start < 4 && does == "acts");
        let is_live = matches!(claim.mode, Mode::Stated | Mode::Negated)
            && !matches!(claim.frame, Frame::Pictured | Frame::Listed);
        let fault = Fault::new(
            claim.tokens.clone(),
            format!("{} is dead, but {does} here", review.name(id)),
            match (told, state.standing(id)) {
                (Some(passage), _) => Some(Evidence::at(campaign, passage.entity, campaign[passage].line)),
                (None, Some((_, cite))) => review.cite(cite),
                (None, None) => Some(Evidence::field(campaign, id, Field::Status)),
            },
        );
        let is_guess = told.is_some()
            || claim.tokens.start < wakes
            || state.standing(id).is_none()
                && campaign[id].status_fact().is_some_and(|fact| fact.origin == Origin::Prose);
        ((claim.by.is_name() || claim.by == By::Kinship) && is_live && !is_depicted)
            .then_some((id, Fault { is_guess, ..fault }))
    };
    first_of_each(reply.claims().iter().filter_map(fault))
}

/// A note that puts them in this scene may be newer than a session, but not than its own words.
fn death_told(campaign: &Campaign, id: EntityId, is_here: bool) -> Option<PassageId> {
    let in_play = (!is_here).then(|| death_in_play(campaign, id)).flatten();
    in_play.filter(|death| death.belied.is_none()).map(|death| death.told).or_else(|| death_in_note(campaign, id))
}
