//! Changes as a command or a tool asks for them: by names, which are looked up here.

use anyhow::Result;

use super::{Change, Diff, EntryId, Listener, Planner, Reversal, Which, preview_undo, undo};
use crate::campaign::{EntityId, Kind};
use crate::scene::{Overrides, Scene};
use crate::text::fold_phrase;
use crate::text::vocabulary::PARTY_WORDS;

/// A change taken back.
pub struct Undone {
    pub id: EntryId,
    pub summary: String,
    pub diff: Diff,
    /// Why it may not all be gone.
    pub notice: Option<String>,
}

impl Planner<'_> {
    /// Moves the party that `lead` is in. `with` replaces the companions.
    pub fn go_to(&self, place: &str, with: Option<&[String]>, lead: Option<&str>) -> Result<Change> {
        let campaign = self.campaign;
        let place = campaign.lookup(place, &[Kind::Location])?;
        let scene = Scene::start(campaign, &Overrides { pc: lead.map(str::to_owned), ..Overrides::default() })?;
        let named = with.into_iter().flatten().filter(|name| !name.trim().is_empty());
        let companions: Vec<EntityId> =
            named.map(|name| campaign.lookup(name, Kind::PEOPLE)).collect::<Result<_, _>>()?;
        self.go(place, &scene.pcs, with.is_some().then_some(&companions))
    }

    pub fn accept_at(&self, name: &str, kind: Kind, description: &str, place: Option<&str>) -> Result<Change> {
        let at = place.map(|place| self.campaign.lookup(place, &[Kind::Location])).transpose()?;
        self.accept(name, kind, &super::Account { description: description.to_owned(), at, ..Default::default() })
    }

    /// `to` holds words for the party, and names that `find` looks up. If it is empty, the party learns.
    pub fn reveal_to(
        &self,
        id: EntityId,
        which: Which,
        to: &[String],
        find: impl Fn(&str) -> Result<EntityId>,
    ) -> Result<Change> {
        let (party, named): (Vec<_>, Vec<_>) = to.iter().partition(|name| PARTY_WORDS.has(&fold_phrase(name)));
        let people: Vec<EntityId> = named.iter().map(|name| find(name)).collect::<Result<_>>()?;
        let to_party = (people.is_empty() || !party.is_empty()).then_some(Listener::Party);
        let listeners = to_party.into_iter().chain((!people.is_empty()).then_some(Listener::People(people)));
        self.join(listeners.map(|to| self.reveal(id, which, &to)).collect::<Result<_>>()?)
    }
}

/// Takes back a change, by default the latest, and tells of it as `planner` would.
pub fn take_back(planner: &Planner, id: Option<EntryId>, is_dry_run: bool) -> Result<Undone> {
    let undo = if is_dry_run { preview_undo } else { undo };
    let reversal = undo(planner.root, id)?;
    let Reversal { id, summary, writes, .. } = &reversal;
    let summary = format!("Undo change {id}: {summary}");
    Ok(Undone { id: *id, summary, diff: planner.diff(writes), notice: reversal.notice() })
}
