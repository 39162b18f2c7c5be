//! What a vault was taken to hold, in the few lines that its keeper can judge at a glance.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;

use crate::campaign::{Campaign, Field, Kind, Standing, Status};
use crate::cli::output::{self, BOLD};
use crate::scene::{Overrides, Scene};
use crate::text::{clip, count};

#[derive(Serialize)]
pub struct Survey {
    campaign: Option<String>,
    folder: Option<String>,
    notes: usize,
    people: usize,
    places: usize,
    open_threads: usize,
    /// Rulebooks, templates, plans and the like.
    kept_out: usize,
    party: Vec<String>,
    /// Retired, dead, or somewhere else.
    other_pcs: Vec<String>,
    place: Option<String>,
    /// The session that the place is a guess from.
    guessed_from: Option<String>,
    sessions: usize,
    latest_session: Option<String>,
    secrets: usize,
    notes_with_secrets: usize,
    withheld_notes: usize,
}

impl Survey {
    pub fn of(campaign: &Campaign) -> Result<Self> {
        let scene = Scene::start(campaign, &Overrides::default())?;
        let guess = Scene::guess(campaign, scene.pcs.first().copied(), &Overrides::default());
        let others =
            campaign.of_kind(Kind::Pc).filter(|id| !scene.pcs.contains(id)).map(|id| match campaign[id].status() {
                Status::Active => campaign[id].name.clone(),
                status => format!("{} ({status})", campaign[id].name),
            });
        let canon = campaign.notes().filter(|note| note.standing == Standing::Canon).count();
        Ok(Self {
            campaign: campaign.fact(Field::Name).or_else(|| campaign.setting()).map(|name| clip(&name, 60)),
            folder: campaign.settings.campaign.as_ref().map(|folder| folder.name.clone()),
            notes: canon,
            people: campaign.of_kind(Kind::Npc).count(),
            places: campaign.of_kind(Kind::Location).count(),
            open_threads: campaign.open_threads().len(),
            kept_out: campaign.notes().count() - canon,
            party: scene.pcs.iter().map(|id| campaign[*id].name.clone()).collect(),
            other_pcs: others.collect(),
            place: scene.place.map(|id| campaign[id].name.clone()),
            guessed_from: guess.map(|it| campaign.session_name(it.session)),
            sessions: campaign.sessions().len(),
            latest_session: campaign.sessions().last().map(|id| campaign[*id].path.to_string()),
            secrets: campaign.secrets().len(),
            notes_with_secrets: campaign.secrets().map(|id| &campaign[id.entity].path).collect::<BTreeSet<_>>().len(),
            withheld_notes: campaign.withheld(),
        })
    }

    pub fn render(&self) -> String {
        const MOST_NAMES: usize = 8;
        let names = |all: &[String]| {
            let more = (all.len() > MOST_NAMES).then(|| format!("and {} more", all.len() - MOST_NAMES));
            all.iter().take(MOST_NAMES).cloned().chain(more).collect::<Vec<_>>().join(", ")
        };
        let named = self.folder.as_ref().or(self.campaign.as_ref()).map(|name| format!("{name}: ")).unwrap_or_default();
        let people = if self.people == 1 { "1 person".to_owned() } else { format!("{} people", self.people) };
        let mut campaign = format!(
            "{named}{}, with {people}, {} and {}",
            count(self.notes, "note"),
            count(self.places, "place"),
            count(self.open_threads, "open thread")
        );
        campaign.extend(
            (self.kept_out > 0).then(|| format!("; {} more are rules, templates, plans or the like", self.kept_out)),
        );
        let mut party = if self.party.is_empty() { "none found".to_owned() } else { names(&self.party) };
        party.extend((!self.other_pcs.is_empty()).then(|| format!("; not with them: {}", names(&self.other_pcs))));
        let place = match (&self.place, &self.guessed_from) {
            (Some(place), Some(session)) => format!("{place}, a guess from {session}; `canon go` corrects it"),
            (Some(place), None) => place.clone(),
            (None, _) => "not known; `canon go` sets it".to_owned(),
        };
        let sessions = self
            .latest_session
            .as_ref()
            .map_or("none found".to_owned(), |last| format!("{}, the latest in {last}", self.sessions));
        let secrets = match (self.secrets, self.withheld_notes) {
            (0, 0) => "none is marked, so a model may be told anything in the notes".to_owned(),
            (secrets, 0) => format!(
                "{} in {}, kept from any model",
                count(secrets, "passage"),
                count(self.notes_with_secrets, "note")
            ),
            (secrets, whole) => format!(
                "{} in {}, and {} whole, kept from any model",
                count(secrets, "passage"),
                count(self.notes_with_secrets, "note"),
                count(whole, "note")
            ),
        };
        let rows =
            [("Campaign", campaign), ("Party", party), ("Place", place), ("Sessions", sessions), ("Secrets", secrets)];
        format!(
            "{}\n{}",
            output::paint(BOLD, "Found"),
            output::table(&rows.map(|(title, text)| [format!("  {title}"), text]))
        )
    }
}
