//! Attractors: open threads, hooks and tensions that gain charge while the story ignores them.

mod board;
mod note;

use std::collections::HashSet;

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::json;

use board::Source;
pub use board::{Attractor, Board, MANDATE};

use super::consult::Call;
use super::memory::quoted;
use super::transcript::{Entry, Record};
use super::{Event, Events, Session};
use crate::campaign::{Campaign, EntityId, Field, Kind, Status};
use crate::context::Template;
use crate::model::shape;
use crate::scene::Scene;
use crate::text::vocabulary::LIGHT_WORDS;
use crate::text::{clip, content_stems, fold_phrase, is_phrase};
use crate::vault::NotePath;

const MOST_THREADS: usize = 6;
/// From each scene, while the board has room.
const NEW_HOOKS: usize = 2;
const MOST_ROWS: usize = 16;
const MOST_TENSIONS: usize = 3;
const WORSE: &str = "It has been left too long, and now comes to a head.";

const WATCHER: Call = Call {
    name: "tensions",
    doing: "Watching the threads",
    template: Template::Tensions,
    answer_tokens: 220,
    temperature: 0.4,
};

#[derive(Deserialize)]
struct Reading {
    appeared: Vec<usize>,
    drift: u8,
    new_tension: String,
    tension: u8,
    #[serde(default)]
    worse: Vec<String>,
}

/// What the vault itself leaves open, each with its first charge and what its note says.
/// The charges differ so that they do not all come due at once.
fn from_vault(campaign: &Campaign, scene: &Scene) -> Vec<(Attractor, String)> {
    let about = |id: EntityId| {
        campaign.passages(id).take(2).map(|passage| campaign[passage].text.as_str()).collect::<Vec<_>>().join(" ")
    };
    let threads = campaign.open_threads().into_iter().take(MOST_THREADS).zip(0_u8..).map(|(id, place)| {
        let charge =
            if campaign[id].status() == Status::Urgent { 5_u8.saturating_sub(place).max(3) } else { 2 - place % 2 };
        (Attractor::new(campaign[id].name.clone(), Source::Thread, charge), about(id))
    });
    threads.chain(hooks(campaign, scene.people()).take(NEW_HOOKS).map(|hook| (hook, String::new()))).collect()
}

fn hooks(campaign: &Campaign, people: Vec<EntityId>) -> impl Iterator<Item = Attractor> {
    let passages = people.into_iter().flat_map(|id| campaign.passages(id));
    let open = passages.filter(|id| campaign[*id].topic == Some(Field::Hooks) && !campaign[*id].is_done);
    open.map(|id| {
        Attractor::new(format!("{}: {}", campaign[id.entity].name, clip(&campaign[id].text, 160)), Source::Hook, 1)
    })
}

/// Whose hook it is, if they live and it is still open.
fn owner(campaign: &Campaign, hook: &Attractor) -> Option<EntityId> {
    let id = campaign
        .lookup(hook.name.split_once(": ")?.0, Kind::PEOPLE)
        .ok()
        .filter(|id| campaign[*id].status() == Status::Active)?;
    hooks(campaign, vec![id]).any(|open| fold_phrase(&open.name) == fold_phrase(&hook.name)).then_some(id)
}

/// Whether one paragraph has two of the attractor's own words, or its only one. The names of
/// those at hand say nothing, since they are in every turn.
fn appears(name: &str, about: &str, told: &str, at_hand: &HashSet<String>) -> bool {
    let telling = |text: &str| {
        content_stems(text).filter(|stem| !at_hand.contains(stem) && !LIGHT_WORDS.has(stem)).collect::<HashSet<_>>()
    };
    let (title, rest) = (telling(name), telling(about));
    told.lines().map(telling).any(|said| {
        let (in_title, in_rest) =
            (title.intersection(&said).count(), rest.difference(&title).filter(|stem| said.contains(*stem)).count());
        (in_title > 0 && (in_title == title.len() || in_title + in_rest >= 2)) || in_rest >= 3
    })
}

impl Session {
    fn board_path(&self) -> NotePath {
        NotePath::new(format!("{}/attractors.md", self.transcript.path.folder()).trim_start_matches('/'))
    }

    /// The stored board, brought into line with the vault, and what the notes say of each attractor.
    pub fn board(&self) -> Result<(Board, Vec<String>)> {
        let mut board = note::read(self.root(), &self.board_path())?;
        let open = from_vault(&self.campaign, &self.scene());
        let find = |name: &str| open.iter().find(|(own, _)| fold_phrase(&own.name) == fold_phrase(name));
        board.attractors.retain(|stored| {
            stored.source == Source::Tension || find(&stored.name).is_some() || owner(&self.campaign, stored).is_some()
        });
        let is_new = |own: &&Attractor| {
            board.attractors.iter().all(|stored| fold_phrase(&stored.name) != fold_phrase(&own.name))
        };
        let new: Vec<Attractor> = open
            .iter()
            .map(|(own, _)| own)
            .filter(is_new)
            .take(MOST_ROWS.saturating_sub(board.attractors.len()))
            .cloned()
            .collect();
        board.attractors.extend(new);
        let about = board
            .attractors
            .iter()
            .map(|stored| find(&stored.name).map(|(_, about)| about.clone()).unwrap_or_default())
            .collect();
        Ok((board, about))
    }

    /// What the narrator must bring in now.
    pub(super) fn mandates(&self) -> Result<Vec<String>> {
        let (board, about) = self.board()?;
        let line = |due: &Attractor| {
            let about =
                board.attractors.iter().zip(&about).find(|(each, _)| *each == due).map(|(_, about)| clip(about, 240));
            let detail: Vec<String> =
                about.into_iter().chain(due.now.clone()).filter(|part| !part.is_empty()).collect();
            if detail.is_empty() { due.name.clone() } else { format!("{}: {}", due.name, detail.join(" ")) }
        };
        // A hook waits until its owner is in the scene.
        let here = self.scene().people();
        let is_in_reach = |due: &&Attractor| {
            due.source != Source::Hook || owner(&self.campaign, due).is_none_or(|id| here.contains(&id))
        };
        Ok(board.mandates().into_iter().filter(is_in_reach).map(line).collect())
    }

    /// Moves the charges on by the turn just played.
    pub(super) fn charge(&mut self, events: Events) {
        if let Err(error) = self.try_to_charge(events) {
            events(Event::Notice(&format!("the charges did not move: {error:#}")));
        }
    }

    fn try_to_charge(&mut self, events: Events) -> Result<()> {
        let Some(turn) = self.transcript.turns().next_back().cloned() else { return Ok(()) };
        let Some(record) = turn.turn().filter(|record| !record.ooc) else { return Ok(()) };
        let shown = self.board()?.0;
        let reading = if self.aids.attractors { self.watch(&shown, events) } else { None };
        // The note may have been edited while the model wrote.
        let (was, about) = self.board()?;
        let number = |name: &str| shown.attractors.iter().position(|each| each.name == name).map_or(0, |at| at + 1);
        let names = record.scene.pcs.iter().chain(&record.scene.present).chain(&record.scene.at);
        let at_hand: HashSet<String> = names.flat_map(|name| content_stems(name)).collect();
        let told = format!("{}\n{}", turn.message, turn.text);
        let appeared = |at: usize| {
            let Attractor { name, now, .. } = &was.attractors[at];
            let detail = format!("{} {}", about[at], now.as_deref().filter(|now| *now != WORSE).unwrap_or_default());
            appears(name, &detail, &told, &at_hand)
                || reading.as_ref().is_some_and(|reading| reading.appeared.contains(&number(name)))
        };
        let worse = |at: usize| {
            let place = was.attractors[..at].iter().filter(|earlier| earlier.is_about_to_turn()).count();
            let written = reading.as_ref().and_then(|reading| reading.worse.get(place)).filter(|text| is_phrase(text));
            written.map_or(WORSE, String::as_str).to_owned()
        };
        let mut now = was.clone();
        now.advance(appeared, worse);
        if let Some(Reading { drift, tension, new_tension, .. }) = reading {
            (now.drift, now.tension) = (drift, tension);
            let tensions = now.attractors.iter().filter(|attractor| attractor.source == Source::Tension).count();
            let is_known = now
                .attractors
                .iter()
                .zip(&about)
                .any(|(known, about)| appears(&known.name, about, &new_tension, &at_hand));
            if tensions < MOST_TENSIONS && is_phrase(&new_tension) && !is_known {
                now.attractors.push(Attractor::new(clip(&new_tension, 160), Source::Tension, board::AFTER_APPEARING));
            }
        }
        note::write(self.root(), &self.board_path(), &now)?;
        let was = Some(was).filter(|was| Some(was) != latest(&self.transcript.entries));
        self.transcript.add_record(&Record::Charges { was, now })
    }

    /// The background call, which sees the board and the last two turns.
    fn watch(&mut self, board: &Board, events: Events) -> Option<Reading> {
        let turns: Vec<String> =
            self.transcript.turns().rev().take(2).map(|entry| clip(&quoted(entry), 1500)).collect();
        let turning: Vec<&str> =
            board.attractors.iter().filter(|each| each.is_about_to_turn()).map(|each| each.name.as_str()).collect();
        let values = json!({ "board": board, "turning": turning, "turns": turns.iter().rev().collect::<Vec<_>>() });
        let count = board.attractors.len();
        let schema = shape::object(json!({
            "appeared": shape::list(shape::number(1..=count.max(1)), 0, count.min(2)),
            "drift": shape::number(0..=10),
            "new_tension": shape::text(120),
            "tension": shape::number(0..=10),
            "worse": shape::list(shape::text(120), 0, turning.len().min(3)),
        }));
        let validate = |session: &Self, reading: Reading| {
            ensure!(reading.drift.max(reading.tension) <= board::HIGHEST, "a dial is over 10");
            ensure!(
                reading.appeared.iter().all(|number| (1..=count).contains(number)),
                "it names an attractor that is not there"
            );
            session.vet(&format!("{}\n\n{}", reading.new_tension, reading.worse.join("\n\n")))?;
            Ok(reading)
        };
        self.consult(WATCHER, &values, schema, validate, events)
    }

    /// Puts the board back as it was before the entries from `position` on.
    pub(super) fn rewind_board(&self, position: usize) -> Result<()> {
        let (kept, lost) = self.transcript.entries.split_at_checked(position).unwrap_or_default();
        let first = lost
            .iter()
            .find_map(|entry| if let Record::Charges { was, .. } = &entry.record { Some(was) } else { None });
        let Some((then, left)) = first.and_then(|was| was.as_ref().or(latest(kept))).zip(latest(lost)) else {
            return Ok(());
        };
        let mut board = note::read(self.root(), &self.board_path())?;
        board.rewind(left, then);
        note::write(self.root(), &self.board_path(), &board)
    }
}

fn latest(entries: &[Entry]) -> Option<&Board> {
    entries
        .iter()
        .rev()
        .find_map(|entry| if let Record::Charges { now, .. } = &entry.record { Some(now) } else { None })
}
