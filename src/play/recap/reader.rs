//! What a model adds to a recap: the things that no event gives.

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::proposal::{self, Answer, LONGEST, Piece, Sort};
use super::{Material, Recap, support};
use crate::campaign::{Campaign, Certainty, EntityId, Field, Kind, PassageId};
use crate::check::{self, Checker, Level, Rule};
use crate::context::{Prompts, Template, tokens_in};
use crate::model::{Model, Progress, Request, Usage};
use crate::play::mend::whole_sentences;
use crate::play::{Event, Events, Purpose};
use crate::scene::Scene;
use crate::story::{Cite, Story, Turn};
use crate::text::{Prose, clip};
use crate::update::{Change, Listener, Planner, Which};

/// What one change takes of an answer, about.
const TOKENS_A_CHANGE: usize = 60;

pub struct Recapper<'a> {
    pub story: &'a Story,
    pub planner: &'a Planner<'a>,
    pub model: &'a Model,
    pub prompts: &'a Prompts,
}

/// The answers for all the parts of a session.
#[derive(Default)]
struct Answers {
    pieces: Vec<Piece>,
    summaries: Vec<String>,
    /// Those that were offered, in the order of their numbers.
    hooks: Vec<PassageId>,
}

impl Recapper<'_> {
    fn campaign(&self) -> &Campaign {
        self.planner.campaign()
    }

    /// A long session is read in parts. If any answer is malformed, there is no recap.
    pub fn propose(&self, material: &Material, mut recap: Recap, events: Events) -> Result<Recap> {
        let mut answers = Answers::default();
        for part in material.parts((self.model.window().saturating_sub(1000) * 2 / 5).min(6000)) {
            let answer = self.ask(&part, &mut answers, &mut recap.usage, events)?;
            for change in answer.changes {
                match Piece::deserialize(change) {
                    Ok(piece) => {
                        answers.pieces.retain(|it| it.key() != piece.key());
                        answers.pieces.push(Piece { text: unbroken(piece.text), ..piece });
                    }
                    Err(_) => recap.dropped.push("a change with no quotation, or of no known kind".to_owned()),
                }
            }
            answers.summaries.push(whole_sentences(&answer.summary).to_owned());
        }
        let session = material.whole();
        // What was said at the table counts as the player's words, so its names are allowed.
        let turn = Turn::apart(self.campaign(), Scene::default(), &session);
        let checker = Checker::new(&self.campaign().settings)?;
        for piece in &answers.pieces {
            // The story has the better count, and a model the better words for a newcomer.
            let told = recap.subjects.iter().position(|subject| *subject == piece.matter());
            match (self.vetted(piece, &answers.hooks, &checker, &turn), told) {
                (Ok((change, _)), _) if change.is_empty() => {}
                (Ok((change, quote)), None) => recap.changes.push((change, Some(cite(material, quote)))),
                (Ok((change, _)), Some(at)) if piece.kind.new_kind().is_some() => recap.changes[at].0 = change,
                (Ok(_), Some(_)) => {}
                (Err(_), _) if check::tells_secret(&turn, &piece.matter()) => recap.dropped.push("a change".to_owned()),
                (Err(error), _) => recap.dropped.push(format!("{}: {error:#}", piece.matter())),
            }
        }
        let summary = self.sound_part(&answers.summaries.join(" "), &checker, &turn);
        if let Some(source) = material.played_in().filter(|_| !summary.is_empty()) {
            match self.planner.summarise(source, &summary) {
                Ok(change) => recap.changes.push((change, None)),
                Err(error) => recap.dropped.push(format!("the summary: {error:#}")),
            }
        }
        Ok(recap)
    }

    fn ask(&self, part: &str, answers: &mut Answers, usage: &mut Option<Usage>, events: Events) -> Result<Answer> {
        let (campaign, answer_tokens) = (self.campaign(), (self.model.window() / 4).min(3000));
        let people = self.people(part);
        let open = people.iter().flat_map(|id| campaign.passages(*id));
        let open: Vec<PassageId> =
            open.filter(|it| campaign[*it].topic == Some(Field::Hooks) && !campaign[*it].is_done).collect();
        answers.hooks.extend(open.iter().filter(|it| !answers.hooks.contains(it)).collect::<Vec<_>>());
        let hook = |(number, id): (usize, &PassageId)| {
            open.contains(id)
                .then(|| format!("{number}. {}: {}", campaign[id.entity].name, clip(&campaign[*id].text, 140)))
        };
        let opened = answers.pieces.iter().filter(|it| it.kind == Sort::ThreadOpened).map(|it| &it.name);
        let logged = answers.pieces.iter().rev().filter(|it| it.kind == Sort::Event).map(|it| &it.text);
        let mut lists: [Vec<Value>; 4] = [
            people.iter().map(|id| self.sheet(*id)).collect(),
            campaign.open_threads().iter().map(|id| &campaign[*id].name).chain(opened).map(|it| json!(it)).collect(),
            (1..).zip(&answers.hooks).filter_map(hook).map(Value::from).collect(),
            logged.take(4).map(|it| json!(it)).collect(),
        ];
        // Each list has its likeliest first, and the longest gives way to a small window.
        let prompt = loop {
            let [people, threads, hooks, logged] = &lists;
            let values =
                json!({ "session": part, "people": people, "threads": threads, "hooks": hooks, "logged": logged });
            let prompt = self.prompts.render(Template::Recap, &values)?;
            if tokens_in(&prompt) + answer_tokens <= self.model.window() {
                break prompt;
            }
            let longest = lists.iter_mut().max_by_key(|list| list.len()).filter(|list| !list.is_empty());
            let longest = longest.context("the model's window is too small for a recap; raise --window")?;
            longest.truncate(longest.len() / 2);
        };
        let request =
            Request::single(prompt, answer_tokens, Some(proposal::schema(answer_tokens / TOKENS_A_CHANGE)), 0.2);
        events(Event::Asking(Purpose::Recap));
        let answer = self.model.ask_json::<Answer>(&request, &mut |progress| {
            if matches!(progress, Progress::Retrying { .. }) {
                events(Event::Progress(progress));
            }
        })?;
        *usage = Usage::sum(*usage, answer.usage);
        answer.value.map_err(|why| {
            anyhow!(
                "{}: {why}. Nothing was changed; ask again, choose a larger model, or use --no-model.",
                self.model.name()
            )
        })
    }

    /// The change, with the words that it rests on.
    fn vetted<'t>(
        &self,
        piece: &Piece,
        hooks: &[PassageId],
        checker: &Checker,
        turn: &'t Turn,
    ) -> Result<(Change, &'t str)> {
        let campaign = self.campaign();
        let quote = support::quotation(campaign, piece, turn.message.prose(), hooks)?;
        // No secret is sent to the model. It says what was learned, and the rules say which secret that is.
        let apart = Turn::apart(campaign, Scene::default(), "");
        if let Some(secret) =
            check::secret_told(&apart, quote).filter(|it| piece.kind == Sort::Learned && campaign.shows(it.entity))
        {
            let number = campaign[secret.entity].secrets().iter().position(|it| it.text == campaign[secret].text);
            let which = Which::Number(number.context("it does not fit the notes")? + 1);
            return Ok((self.planner.reveal(secret.entity, which, &Listener::Party)?, quote));
        }
        ensure!(!check::tells_secret(&apart, quote), "it does not fit the notes");
        match fault(checker, turn, &piece.prose()) {
            Some(message) => Err(anyhow!(message)),
            None => Ok((piece.plan(self.story, self.planner, hooks)?, quote)),
        }
    }

    /// The sentences of a summary that the session bears out and the notes allow.
    fn sound_part(&self, summary: &str, checker: &Checker, turn: &Turn) -> String {
        let apart = Turn::apart(self.campaign(), Scene::default(), "");
        let is_sound = |sentence: &&str| {
            let (found, all) = support::borne_out(self.campaign(), sentence, turn.message.prose().text);
            found * 2 >= all && fault(checker, turn, sentence).is_none() && !check::tells_secret(&apart, sentence)
        };
        Prose::read(summary).sentence_texts().filter(is_sound).collect::<Vec<_>>().join(" ")
    }

    /// The player characters, and then those whom the text names, most named first.
    fn people(&self, text: &str) -> Vec<EntityId> {
        let campaign = self.campaign();
        let mut counts = std::collections::BTreeMap::<EntityId, usize>::new();
        let named = campaign.find_names(&Prose::read(text)).into_iter().filter(|it| it.certainty == Certainty::Sure);
        for id in named.flat_map(|found| found.ids).filter(|id| campaign[*id].kind == Kind::Npc && campaign.shows(*id))
        {
            *counts.entry(id).or_default() += 1;
        }
        let mut npcs: Vec<EntityId> = counts.keys().copied().collect();
        npcs.sort_by_key(|id| std::cmp::Reverse(counts[id]));
        campaign.of_kind(Kind::Pc).chain(npcs).collect()
    }

    fn sheet(&self, id: EntityId) -> Value {
        let entity = &self.campaign()[id];
        let text = |field| entity.text(field).map(|text| clip(&text, 200));
        json!({
            "name": entity.name,
            "is_pc": entity.kind == Kind::Pc,
            "hp": text(Field::Hp),
            "gold": text(Field::Gold),
            "inventory": text(Field::Inventory),
            "disposition": text(Field::Disposition),
        })
    }
}

/// A server that enforces the schema cuts a long sentence off in the middle of a word.
fn unbroken(text: String) -> String {
    if text.chars().count() == LONGEST { whole_sentences(&text).to_owned() } else { text }
}

/// What is wrong with some words for the notes. The dead may have died in this very session.
fn fault(checker: &Checker, turn: &Turn, text: &str) -> Option<String> {
    let found = checker.check(turn, text).into_iter().find(|it| it.level == Level::Error && it.rule != Rule::DeadNpc);
    found.map(|it| it.harmless_message().to_owned())
}

fn cite(material: &Material, quote: &str) -> Cite {
    let turn = material.conversation.turns.iter().rfind(|it| it.reply.contains(quote) || it.message.contains(quote));
    let (turn, line) = turn.map_or((0, 1), |it| (it.number, it.line));
    Cite { turn, line, words: clip(&quote.replace(['*', '\n'], " "), 160) }
}
