//! Has a model improve a draft: goals, names that were missed, and spoilers that were not marked.
//!
//! It is shown one note's open text at a time. A goal is the only text of its own that is kept.

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::draft::{Draft, Subject};
use super::names::key;
use super::paragraph::{Form, Paragraph};
use crate::campaign::{Kind, capitalised};
use crate::context::{BYTES_PER_TOKEN, Prompts, Template};
use crate::model::{Count, Model, Request, Usage, shape};
use crate::text::{Prose, Shape, clip, content_stems, is_ordinary, padded};
use crate::vault::visibility::holds_secret;

const MOST_NAMES: usize = 4;
const LONGEST_NAME: usize = 40;
const LONGEST_GOAL: usize = 200;
const MOST_SENTENCES: usize = 20;
const MOST_SPOILERS: usize = 2;

pub struct Improver<'a> {
    pub scenarios: Count,
    pub spoilers: Count,
    pub usage: Option<Usage>,
    model: &'a Model,
    prompts: &'a Prompts,
    notice: &'a mut dyn FnMut(&str),
}

#[derive(Deserialize)]
struct Outline {
    goal: String,
    people: Vec<String>,
    places: Vec<String>,
}

#[derive(Deserialize)]
struct Spoilers {
    spoilers: Vec<usize>,
}

impl<'a> Improver<'a> {
    pub fn new(model: &'a Model, prompts: &'a Prompts, notice: &'a mut dyn FnMut(&str)) -> Self {
        Self { scenarios: Count::default(), spoilers: Count::default(), usage: None, model, prompts, notice }
    }

    /// A bad reply is dropped with a notice. An outage is an error.
    pub fn improve(&mut self, draft: &mut Draft) -> Result<()> {
        for index in 0..draft.subjects.len() {
            match draft.subjects.get_mut(index) {
                Some(Subject { kind: Kind::Scenario, .. }) => self.outline(draft, index)?,
                Some(subject) => self.find_spoilers(subject)?,
                None => {}
            }
        }
        Ok(())
    }

    /// The bytes of source that one prompt may quote.
    fn room(&self) -> usize {
        self.model.window() / 2 * BYTES_PER_TOKEN
    }

    fn ask<T: DeserializeOwned>(&mut self, template: Template, values: &Value, schema: Value) -> Result<Result<T>> {
        let request = Request::single(self.prompts.render(template, values)?, 250, Some(shape::object(schema)), 0.0);
        let answer = self.model.ask_json(&request, &mut |_| {})?;
        self.usage = Usage::sum(self.usage, answer.usage);
        Ok(answer.value.map_err(Into::into))
    }

    fn drop_reply(&mut self, name: &str, why: &anyhow::Error) {
        (self.notice)(&format!("dropped the model's reply on {name}: {why}"));
    }

    fn outline(&mut self, draft: &mut Draft, index: usize) -> Result<()> {
        let Some(scenario) = draft.subjects.get_mut(index) else { return Ok(()) };
        let text = scenario
            .open()
            .map(|each| each.text.as_str())
            .chain(scenario.goal.as_deref())
            .collect::<Vec<_>>()
            .join("\n");
        let names = shape::list(shape::text(LONGEST_NAME), 0, MOST_NAMES);
        let schema = json!({ "goal": shape::text(LONGEST_GOAL), "people": names, "places": names });
        let values = json!({ "title": scenario.name, "text": clip(&text, self.room()) });
        (self.notice)(&format!("asking for the goal and the names in {}", scenario.name));
        let answer = self.ask::<Outline>(Template::ImportScenario, &values, schema)?;
        self.scenarios.asked += 1;
        // The author's own word on the goal outranks a model's.
        let needs_goal = scenario.goal.is_none() && scenario.implied_goal().is_none();
        let sound = |outline: Outline| {
            if needs_goal { check_goal(&outline.goal, &text).map(|()| outline) } else { Ok(outline) }
        };
        let outline = match answer.and_then(sound) {
            Ok(outline) => outline,
            Err(why) => {
                self.drop_reply(&scenario.name, &why);
                return Ok(());
            }
        };
        self.scenarios.accepted += 1;
        if needs_goal {
            scenario.goal = Some(capitalised(outline.goal.trim()));
        }
        for (names, kind) in [(outline.people, Kind::Npc), (outline.places, Kind::Location)] {
            for name in names.iter().take(MOST_NAMES) {
                match as_written(name, &text) {
                    // Where the text shows what a name is, it is believed.
                    Some(written) => _ = draft.add_name(written, draft.names.kind_of(written).unwrap_or(kind)),
                    None => (self.notice)(&format!(
                        "dropped `{}`, which is not a name in that part of the source",
                        clip(name, LONGEST_NAME)
                    )),
                }
            }
        }
        Ok(())
    }

    fn find_spoilers(&mut self, subject: &mut Subject) -> Result<()> {
        let split = |each: &Paragraph| match each.form {
            Form::Text => Prose::read(&each.text).sentence_texts().map(str::to_owned).collect(),
            _ => Vec::new(),
        };
        let sentences: Vec<String> = subject.paragraphs.iter().flat_map(split).take(MOST_SENTENCES).collect();
        if sentences.len() < 2 {
            return Ok(());
        }
        let shown: Vec<String> = sentences.iter().map(|each| clip(each, self.room() / sentences.len())).collect();
        let schema = json!({ "spoilers": shape::list(shape::number(2..=sentences.len()), 0, MOST_SPOILERS) });
        let values = json!({ "name": subject.name, "sentences": shown, "most": MOST_SPOILERS });
        (self.notice)(&format!("asking for the spoilers in {}", subject.name));
        let answer = self.ask::<Spoilers>(Template::ImportSpoilers, &values, schema)?;
        self.spoilers.asked += 1;
        // The first sentence says who or what it is, and a note needs that.
        let chosen = answer.and_then(|Spoilers { spoilers }| {
            ensure!(spoilers.len() <= MOST_SPOILERS, "it marks more than {MOST_SPOILERS} sentences");
            ensure!(
                spoilers.iter().all(|at| (2..=sentences.len()).contains(at)),
                "it marks a sentence that was not offered"
            );
            Ok(spoilers)
        });
        let chosen = match chosen {
            Ok(chosen) => chosen,
            Err(why) => {
                self.drop_reply(&subject.name, &why);
                return Ok(());
            }
        };
        self.spoilers.accepted += 1;
        if !chosen.is_empty() {
            (self.notice)(&format!("the model made part of {} secret; check that it is a spoiler", subject.name));
        }
        for (_, sentence) in (1..).zip(sentences).filter(|(number, _)| chosen.contains(number)) {
            let holds = |each: &&mut Paragraph| each.form == Form::Text && each.text.contains(&sentence);
            let Some(open) = subject.paragraphs.iter_mut().find(holds) else { continue };
            open.text = open.text.replacen(&sentence, "", 1).trim().to_owned();
            let secret = Paragraph { text: sentence, form: Form::Secret, at: open.at };
            subject.paragraphs.push(secret);
        }
        subject.paragraphs.retain(|each| !each.text.is_empty());
        Ok(())
    }
}

/// The name as the text writes it, if it stands there whole and with capitals that no sentence's start explains.
fn as_written<'t>(name: &str, text: &'t str) -> Option<&'t str> {
    let (prose, wanted) = (Prose::read(text), key(name));
    let is_capital = |at: usize| prose.tokens.get(at).is_some_and(|token| token.shape == Shape::Title && !token.opens);
    let length = Prose::read(&wanted).tokens.len();
    let span = (0..prose.tokens.len()).map(|start| start..start + length).find(|span| {
        let Some(words @ [first, ..]) = prose.tokens.get(span.clone()) else { return false };
        let is_named =
            first.is_capitalised() && (is_capital(span.end - 1) || (length == 1 && !is_ordinary(&first.key)));
        is_named
            && words.iter().all(|word| word.sentence == first.sentence)
            && !is_capital(span.end)
            && key(prose.slice(span)) == wanted
    })?;
    Some(prose.slice(&span).trim_end_matches("'s").trim_end_matches("’s"))
}

fn check_goal(goal: &str, text: &str) -> Result<()> {
    ensure!(
        goal.split(' ').count() >= 3 && goal.chars().count() <= LONGEST_GOAL && !holds_secret(goal),
        "its goal is not one plain sentence"
    );
    let source = padded(text);
    for token in Prose::read(goal).tokens.iter().filter(|token| token.is_word() && token.shape != Shape::Number) {
        let is_name = (token.is_capitalised() && !token.opens) || !is_ordinary(&token.key);
        ensure!(
            !is_name || source.contains(&format!(" {} ", token.key)),
            "its goal names `{}`, which is not in the source",
            token.key
        );
    }
    let stems: Vec<String> = content_stems(text).collect();
    ensure!(content_stems(goal).filter(|stem| stems.contains(stem)).count() >= 2, "its goal is about something else");
    Ok(())
}
