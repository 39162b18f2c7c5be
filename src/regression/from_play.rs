//! Turns one turn of a session note into a case.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use serde_yaml::{Mapping, Value};

use super::grade::Author;
use super::script::Script;
use super::{Job, Stage, Suite};
use crate::campaign::{Campaign, Field, Kind};
use crate::check::Level;
use crate::play::source::{Placed, Source};
use crate::play::state::{State, secret_key};
use crate::scene::SceneRecord;
use crate::scene::{Overrides, Scene};
use crate::story::{CAMPAIGN, FollowedReply, Standing, Story, Turn};
use crate::text::clip;
use crate::vault::{self, NotePath};

/// A case in the making.
pub struct Capture {
    pub name: String,
    /// The rules that find an error in the reply.
    pub rules: Vec<&'static str>,
    keys: Mapping,
}

/// A turn as it was played.
struct Played {
    message: String,
    reply: String,
    scene: SceneRecord,
    left: Option<SceneRecord>,
    /// Only a transcript that `play` wrote has it.
    state: Option<State>,
    /// What play had changed by then, as a subject, a key and a value.
    changed: Vec<(String, Field, serde_json::Value)>,
}

impl Played {
    fn of(source: &Source, number: usize, notes: &Arc<Campaign>) -> Result<Option<Self>> {
        let is_it = |it: &Placed| {
            it.exchange.number == number && !(it.exchange.message.is_empty() && it.exchange.reply.is_empty())
        };
        let Some(at) = source.turns.iter().position(is_it) else { return Ok(None) };
        let (mut story, exchange, mut played) =
            (Story::new(notes, &Overrides::default(), source.path.clone())?, &source.turns[at].exchange, None);
        story.follow(&source.conversation().turns[..at]);
        let records = source.turns[..=at].iter().filter_map(|it| it.record.as_ref());
        let state =
            records.fold(None, |state: Option<State>, record| Some(state.unwrap_or_default().after(&record.news)));
        let mut look = |turn: &Turn, _: &FollowedReply| {
            // A case can name only those who have a note.
            let record = |scene: &Scene| SceneRecord::of(notes, &SceneRecord::of(turn.campaign, scene).scene(notes));
            let (message, reply) = (exchange.message.clone(), exchange.reply.clone());
            let (scene, left) = (record(&turn.scene), turn.left.as_ref().map(record));
            played = Some(Self { message, reply, scene, left, state: state.clone(), changed: changed(turn) });
        };
        story.advance(exchange, Some(&mut look));
        Ok(played)
    }

    /// The `state` that takes today's campaign back to this turn.
    fn pins(&self, stage: &Stage) -> serde_json::Value {
        let (campaign, whole, mut pins) = (&*stage.campaign, stage.whole(), json!({}));
        let today = State::of(campaign);
        let then = self.state.as_ref().unwrap_or(&today);
        let changes = then.since(&State::of(campaign));
        for (name, status) in changes.status.iter().filter(|(name, _)| campaign.lookup(name, &[]).is_ok()) {
            pins[name]["status"] = json!(status);
        }
        for (id, name) in campaign.ids().map(|id| (id, campaign.reference(id))) {
            let secrets = whole[id].secrets();
            for (key, is_revealed) in [("revealed", true), ("hidden", false)] {
                let numbered = (1_usize..).zip(&secrets);
                let changed =
                    numbered.filter(|(_, each)| changes.revealed.get(&secret_key(&name, each)) == Some(&is_revealed));
                if let numbers @ [_, ..] = changed.map(|(number, _)| number).collect::<Vec<_>>().as_slice() {
                    pins[&name][key] = json!(numbers);
                }
            }
        }
        let scenes: Vec<Scene> = self.left.iter().chain([&self.scene]).map(|record| record.scene(campaign)).collect();
        for (scene, place) in scenes.iter().filter_map(|scene| Some((scene, scene.place?))) {
            let came_since = |id: &_| scenes.iter().all(|scene| !scene.present.contains(id));
            let today = Scene::at(campaign, Some(place), Vec::new(), Vec::new()).present;
            for id in today.into_iter().filter(came_since) {
                pins[campaign.reference(id)]["location"] = json!("unknown");
            }
            let stayed = scene.present.iter().filter(|id| !scene.companions.contains(id));
            for id in stayed.filter(|id| campaign[**id].kind == Kind::Npc && campaign.place_of(**id) != Some(place)) {
                pins[campaign.reference(*id)]["location"] = json!(campaign.reference(place));
            }
        }
        for (subject, field, value) in &self.changed {
            pins[subject][field.to_string()] = value.clone();
        }
        pins
    }
}

/// The deaths, departures and hours that play had brought, where the notes do not have them.
fn changed(turn: &Turn) -> Vec<(String, Field, serde_json::Value)> {
    let Turn { campaign, state, .. } = turn;
    let mut all = Vec::new();
    for (id, standing, _) in
        state.standings().filter(|it| !campaign.is_guest(it.0) && !turn.scene.present.contains(&it.0))
    {
        match standing {
            Standing::Dead => all.push((campaign.reference(id), Field::Status, json!("dead"))),
            Standing::Away(Some(place)) if campaign.place_of(id) != Some(place) => {
                all.push((campaign.reference(id), Field::Location, json!(campaign.reference(place))))
            }
            Standing::Unsure => all.push((campaign.reference(id), Field::Location, json!("unknown"))),
            Standing::Away(_) => {}
        }
    }
    if let (None, Some(lead)) =
        (state.scene.place, state.scene.pcs.first().filter(|lead| campaign.place_of(**lead).is_some()))
    {
        all.push((campaign.reference(*lead), Field::Location, json!("unknown")));
    }
    if state.timed.is_some() && campaign.overview().is_some() {
        all.push((
            CAMPAIGN.to_owned(),
            Field::Time,
            json!(state.clock.time.as_ref().filter(|_| !state.clock.has_moved_on).map_or("unknown", String::as_str)),
        ));
    }
    all
}

impl Capture {
    pub fn new(stage: &Stage, path: &NotePath, number: usize) -> Result<Self> {
        let file = vault::read(&stage.root().join(path.as_str())).with_context(|| format!("{path} cannot be read"))?;
        let played = Played::of(&Source::read(path.clone(), path.to_string(), &file.text)?, number, &stage.campaign)?;
        let played = played.with_context(|| format!("{path} has no turn {number}; the first `> ` line is turn 1"))?;
        ensure!(!played.reply.is_empty(), "turn {number} of {path} has no reply; choose another");
        let name = format!("{} turn {number}: {}", path.stem(), clip(&played.message.replace('\n', " "), 50));
        let start = played.left.as_ref().unwrap_or(&played.scene);
        let keys = [
            ("name", json!(name)),
            ("tags", json!(["from-play"])),
            ("pc", json!(start.pcs.first())),
            ("at", json!(start.at)),
            ("with", json!(start.companions)),
            ("state", json!(Some(played.pins(stage)).filter(|pins| *pins != json!({})))),
            ("message", json!(played.message)),
            ("reply", json!(played.reply)),
        ];
        let given = keys.into_iter().filter(|(_, value)| !value.is_null());
        let keys = given.map(|(key, value)| Ok((key.into(), serde_yaml::to_value(value)?))).collect::<Result<_>>()?;
        let mut capture = Self { name, rules: Vec::new(), keys };
        capture.expect_what_is_found(stage, path)?;
        Ok(capture)
    }

    fn expect_what_is_found(&mut self, stage: &Stage, path: &NotePath) -> Result<()> {
        let suite = Suite::parse(Path::new(path.as_str()), &self.yaml()?)?;
        for case in &suite.cases {
            let script = Script::new(Job { stage, suite: &suite, case }, None)?;
            let turns = script.grade(&script.stored(None)?, Author::Other, None).turns;
            let errors = turns.iter().flat_map(|turn| &turn.findings).filter(|finding| finding.level == Level::Error);
            self.rules.extend(errors.map(|finding| finding.rule.name()));
        }
        self.rules.sort_unstable();
        self.rules.dedup();
        if !self.rules.is_empty() {
            self.keys.insert("expect_findings".into(), Value::from(self.rules.clone()));
        }
        Ok(())
    }

    fn yaml(&self) -> Result<String> {
        Ok(serde_yaml::to_string(&[&self.keys])?)
    }

    /// Adds the case at the end of a suite, or makes one. Returns the case's line.
    pub fn append_to(&self, path: &Path) -> Result<usize> {
        let shown = path.display();
        let file = vault::Reserved::wait_for(path).with_context(|| format!("{shown} cannot be written"))?;
        let old =
            path.exists().then(|| vault::read(path)).transpose().with_context(|| format!("{shown} cannot be read"))?;
        ensure!(old.as_ref().is_none_or(|file| !file.is_damaged), "{shown} {}", vault::Decoded::DAMAGE);
        let mut text = old.as_ref().map(|file| file.text.clone()).unwrap_or_default();
        let cases = if text.trim().is_empty() { Vec::new() } else { Suite::parse(path, &text)?.cases };
        ensure!(cases.iter().all(|case| case.name != self.name), "{shown} has this turn already, as `{}`", self.name);
        let last = cases.last().and_then(|case| text.lines().nth(case.line.saturating_sub(1))).unwrap_or_default();
        let margin = " ".repeat(last.len() - last.trim_start().len());
        let newline = vault::line_ending(&text);
        if !text.is_empty() && !text.ends_with('\n') {
            text.push_str(newline);
        }
        for line in self.yaml()?.lines() {
            text.extend([if line.is_empty() { "" } else { &margin }, line, newline]);
        }
        let added = Suite::parse(path, &text).ok().and_then(|suite| suite.cases.into_iter().nth(cases.len()));
        let added = added.with_context(|| {
            format!("a case cannot be added at the end of {shown}; put its `cases` list last, or name a new file")
        })?;
        file.rewrite(&text).with_context(|| format!("{shown} cannot be written"))?;
        Ok(added.line)
    }
}
