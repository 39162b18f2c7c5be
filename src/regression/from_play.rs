//! Turns one turn of a session note into a case.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use serde_yaml::{Mapping, Value};

use super::grade::Author;
use super::script::Script;
use super::{Job, Stage, Suite};
use crate::campaign::{Campaign, Kind};
use crate::check::Level;
use crate::play::state::{SceneRecord, State, reference, secret_key};
use crate::play::transcript::{self, Entry};
use crate::scene::{Overrides, Scene, Turn};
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
}

impl Played {
    fn recorded(entries: &[Entry], number: usize) -> Option<Self> {
        let at = entries.iter().position(|entry| entry.turn().is_some_and(|record| record.turn == number))?;
        let (entry, so_far) = (entries.get(at)?, entries.get(..=at)?.iter().filter_map(Entry::turn));
        let state = so_far.fold(State::default(), |state, record| state.after(&record.news));
        let (scene, left) = entry.turn().map(|record| (record.scene.clone(), record.left.clone()))?;
        Some(Self { message: entry.message.clone(), reply: entry.text.clone(), scene, left, state: Some(state) })
    }

    /// In a note that a person typed, the party starts where it is today and follows the messages.
    fn typed(note: &str, number: usize, campaign: &Campaign, mut scene: Scene) -> Option<Self> {
        let note = transcript::without_marked(note, &[]);
        let exchanges = transcript::exchanges(&note);
        let (wanted, earlier) = exchanges.get(..number)?.split_last()?;
        for exchange in earlier {
            scene = Turn::new(campaign, &scene, &exchange.message).scene;
        }
        // A callout in the middle of a reply is the game master's.
        let lines = note.get(wanted.reply.clone())?.lines().filter(|line| !line.trim_start().starts_with('>'));
        let reply = lines.collect::<Vec<_>>().join("\n").trim().to_owned();
        let scene = SceneRecord::of(campaign, &scene);
        Some(Self { message: wanted.message.clone(), reply, scene, left: None, state: None })
    }

    /// The `state` that takes today's campaign back to this turn.
    fn pins(&self, stage: &Stage) -> serde_json::Value {
        let (campaign, whole, mut pins) = (&*stage.campaign, stage.whole(), json!({}));
        let Some(then) = &self.state else { return pins };
        let changes = then.since(&State::of(campaign));
        for (name, status) in changes.status.iter().filter(|(name, _)| campaign.lookup(name, &[]).is_ok()) {
            pins[name]["status"] = json!(status);
        }
        for (id, name) in campaign.ids().map(|id| (id, reference(campaign, id))) {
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
                pins[reference(campaign, id)]["location"] = json!("unknown");
            }
            let stayed = scene.present.iter().filter(|id| !scene.companions.contains(id));
            for id in stayed.filter(|id| campaign[**id].kind == Kind::Npc && campaign.place_of(**id) != Some(place)) {
                pins[reference(campaign, *id)]["location"] = json!(reference(campaign, place));
            }
        }
        pins
    }
}

impl Capture {
    pub fn new(stage: &Stage, path: &NotePath, number: usize) -> Result<Self> {
        let file = vault::read(&stage.root().join(path.as_str())).with_context(|| format!("{path} cannot be read"))?;
        let entries = transcript::entries(path.as_str(), &file.text)?;
        let played = if entries.is_empty() {
            Played::typed(&file.text, number, &stage.campaign, Scene::start(&stage.campaign, &Overrides::default())?)
        } else {
            Played::recorded(&entries, number)
        };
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
            let script = Script::new(Job { stage, suite: &suite, case })?;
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
