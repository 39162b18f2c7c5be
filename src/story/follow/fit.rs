//! Fits `weights.txt` to labelled sessions. Each turn is read from the state that its labels give, so that one
//! mistake does not breed more. The place is also learnt from the state that the last weights lead to, which
//! teaches how to recover from one.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use strum::{EnumCount, IntoEnumIterator};

use super::Follower;
use super::cues::{Cue, Cues};
use super::journey::Scales;
use super::sightings::Sightings;
use crate::campaign::{Audience, Campaign, EntityId, Kind, Library};
use crate::scene::Overrides;
use crate::story::{Change, Conversation, Exchange, Story, Turn};

#[derive(Deserialize)]
struct Row {
    id: String,
    message: String,
    reply: String,
    /// A single reply has the place that it starts at, and a session's turn the one that it ends at.
    at: Option<String>,
    place: Option<String>,
    #[serde(default)]
    present: Vec<String>,
    faults: Vec<Fault>,
}

#[derive(Deserialize)]
struct Fault {
    rule: String,
}

/// The options besides doing nothing, and which was right.
struct Choice {
    name: String,
    options: Vec<Cues>,
    right: Option<usize>,
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let mut all: Vec<PathBuf> = std::fs::read_dir(folder).into_iter().flatten().map(|it| it.unwrap().path()).collect();
    all.sort();
    all
}

fn rows(file: &Path) -> Vec<Row> {
    std::fs::read_to_string(file).unwrap_or_default().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn by_stem(campaign: &Campaign, stem: &str) -> EntityId {
    campaign.ids().find(|id| campaign[*id].path.stem() == stem).unwrap()
}

fn place_choice(name: &str, turn: &Turn, reply: &str, place: Option<EntityId>) -> Option<Choice> {
    let (campaign, before) = (turn.campaign, &turn.state.scene);
    let reading = turn.read_reply(reply, &turn.scene);
    let seen = Sightings::new(campaign, &reading);
    let scales = Some(Scales::new(turn, &reading, &seen)).filter(Scales::is_in_question)?;
    // From one place with no note to another, the labels show a move only by who is left behind.
    let is_unclear = place.is_none() && before.place.is_none();
    let (places, options): (Vec<_>, Vec<_>) =
        scales.options().into_iter().filter(|it| !is_unclear || it.0.is_some()).unzip();
    let right = places.iter().position(|it| *it == place);
    let name = format!("{name} place {:?}", place.map(|id| &campaign[id].name));
    (right.is_some() || place == before.place).then_some(Choice { name, options, right })
}

fn people_choices(name: &str, turn: &Turn, reply: &str, place: Option<EntityId>, present: &[EntityId]) -> Vec<Choice> {
    let (campaign, before) = (turn.campaign, &turn.state.scene);
    let reading = turn.read_reply(reply, &turn.scene);
    let seen = Sightings::new(campaign, &reading);
    let (scales, mut found) = (Scales::new(turn, &reading, &seen), Vec::new());
    let follower = Follower::new(turn, &reading, &seen);
    let dies = |id: &EntityId| {
        reading.claims().iter().any(|it| it.about == Some(*id) && it.says == crate::reading::Says::Dies)
    };
    for id in before.present.iter().copied().filter(|id| !campaign.is_guest(*id) && !dies(id)) {
        let (cues, holds) = match place == before.place {
            true => (follower.going(id), !present.contains(&id)),
            false => (follower.coming(id, &scales.trip(place)), present.contains(&id)),
        };
        found.push(Choice {
            name: format!("{name} {}", campaign[id].name),
            options: vec![cues],
            right: holds.then_some(0),
        });
    }
    found
}

fn session(campaign: &Arc<Campaign>, file: &Path) -> Vec<Choice> {
    let mut story = Story::of(campaign, &Overrides::default(), &Conversation::default()).unwrap();
    let (mut unaided, mut found) = (story.clone(), Vec::new());
    for (number, row) in (1..).zip(rows(file)) {
        let (place, name) =
            (row.place.as_ref().map(|it| by_stem(campaign, it)), format!("{} {}", file.display(), row.id));
        let present: Vec<EntityId> = row.present.iter().map(|it| by_stem(campaign, it)).collect();
        found.extend(place_choice(&name, &unaided.begin(&row.message), &row.reply, place));
        found.extend(place_choice(&name, &story.begin(&row.message), &row.reply, place));
        found.extend(people_choices(&name, &story.begin(&row.message), &row.reply, place, &present));
        let (before, exchange) = (story.state.clone(), Exchange::new(number, &row.message, &row.reply));
        unaided.advance(&exchange, None);
        let told = story.clone().advance(&exchange, None).events.unwrap_or_default();
        let is_kept = |it: &Change| {
            matches!(it, Change::Dies { .. } | Change::Joins { .. } | Change::Parts { .. } | Change::Weighs { .. })
        };
        let names = |is_old: bool| {
            present
                .iter()
                .filter(|id| before.is_here(**id) == is_old)
                .map(|id| campaign.reference(*id))
                .collect::<Vec<_>>()
        };
        let mut changes: Vec<Change> = told.into_iter().map(|it| it.change).filter(is_kept).collect();
        if place == before.scene.place {
            let gone = before.scene.present.iter().filter(|id| !present.contains(id));
            changes.splice(0..0, gone.map(|id| Change::Leaves { who: campaign.reference(*id) }));
            changes.splice(0..0, names(false).into_iter().map(|who| Change::Arrives { who }));
        } else {
            let toward =
                story.begin(&row.message).heading().filter(|_| place.is_none()).map(|id| campaign.reference(id));
            let to = place.map(|id| campaign.reference(id));
            changes.insert(
                0,
                Change::Moves { toward, to, spot: None, with: names(true), finds: names(false), near: Vec::new() },
            );
        }
        story.correct(&changes);
        story.state.end_turn(&exchange);
    }
    found
}

/// A single reply that is at fault for its place or its people has moved nobody.
fn single(campaign: &Arc<Campaign>, set: &Path, row: &Row) -> Option<Choice> {
    let opening = Overrides { at: row.at.clone(), ..Overrides::default() };
    let story = Story::of(campaign, &opening, &Conversation::default()).unwrap();
    let turn = story.begin(&row.message);
    let is_telling =
        turn.left.is_some() || row.faults.iter().any(|it| it.rule == "wrong-place" || it.rule == "absent-npc");
    let is_known = is_telling && turn.scene.place.is_some_and(|id| campaign[id].kind == Kind::Location);
    is_known.then(|| place_choice(&format!("{} {}", set.display(), row.id), &turn, &row.reply, turn.scene.place))?
}

fn chances(choice: &Choice, weights: &[f32]) -> Vec<f32> {
    let odds = |cues: &Cues| cues.0.iter().map(|(cue, amount)| weights[*cue as usize] * amount).sum::<f32>().exp();
    let all: Vec<f32> = choice.options.iter().map(odds).collect();
    let total = 1.0 + all.iter().sum::<f32>();
    all.into_iter().map(|it| it / total).collect()
}

/// Logistic regression by AdaGrad, with a pull toward zero that keeps a rare cue from deciding alone.
fn fit(all: &[Choice]) -> Vec<f32> {
    const PULL: f32 = 0.25;
    let (mut weights, mut travelled) = (vec![0.0; Cue::COUNT], [1e-6_f32; Cue::COUNT]);
    for _ in 0..250 {
        let mut slopes: Vec<f32> = weights.iter().map(|weight| -PULL * weight).collect();
        for choice in all {
            for (at, (cues, chance)) in choice.options.iter().zip(chances(choice, &weights)).enumerate() {
                let error = f32::from(choice.right == Some(at)) - chance;
                cues.0.iter().for_each(|(cue, amount)| slopes[*cue as usize] += error * amount);
            }
        }
        for ((weight, travelled), slope) in weights.iter_mut().zip(&mut travelled).zip(slopes) {
            *travelled += slope * slope;
            *weight += slope / travelled.sqrt();
        }
    }
    weights
}

#[test]
#[ignore = "it rewrites weights.txt"]
fn refit() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut all = Vec::new();
    for set in [files(&root.join("tests/sessions")), files(&root.join("tests/sets"))].concat() {
        let campaign = Library::open_once(&set.join("vault")).unwrap().campaign(Audience::Narrator);
        all.extend(files(&set.join("sessions")).iter().flat_map(|file| session(&campaign, file)));
        all.extend(rows(&set.join("replies.jsonl")).iter().filter_map(|row| single(&campaign, &set, row)));
    }
    let weights = fit(&all);
    for choice in &all {
        let chances = chances(choice, &weights);
        let right = choice.right.map_or(1.0 - chances.iter().sum::<f32>(), |at| chances[at]);
        if right < 0.4 {
            let likeliest = (0..chances.len()).max_by(|a, b| chances[*a].total_cmp(&chances[*b]));
            let cues =
                choice.right.or(likeliest).map(|at| choice.options[at].0.iter().map(|it| it.0).collect::<Vec<_>>());
            println!("missed {} {}: {:?}", choice.name, choice.right.is_some(), cues.unwrap_or_default());
        }
    }
    let lines: String =
        Cue::iter().map(|cue| format!("{} {:.2}\n", <&str>::from(cue), weights[cue as usize])).collect();
    std::fs::write(root.join("src/story/follow/weights.txt"), lines).unwrap();
}
