//! Summaries, which stand in for old turns.

use anyhow::Result;
use serde_json::json;

use super::history::summarised_through;
use super::session::Session;
use super::transcript::{Entry, Record};
use super::{Event, Events, Guard, Purpose};
use crate::check::{Finding, Level, Rule};
use crate::context::{Template, tokens_in};
use crate::model::Request;
use crate::scene::Scene;
use crate::text::clip;

/// Fewer turns are not worth a call.
const FEWEST: usize = 3;
const SUMMARY_TOKENS: usize = 220;

/// A turn as prompts quote it.
pub(super) fn quoted(entry: &Entry) -> String {
    quoted_words(&entry.message, &entry.text)
}

pub(super) fn quoted_words(message: &str, reply: &str) -> String {
    format!("The player: {message}\nThe narrator: {reply}")
}

impl Session {
    /// Before turns are dropped for room. In a window that fills on every turn, most must go without, and with a
    /// person carrying each prompt, all. Play goes on if the model fails.
    pub(super) fn summarise_for_room(&mut self, events: Events) {
        let waiting = self.transcript.last_turn().saturating_sub(summarised_through(&self.transcript.entries));
        if waiting >= FEWEST
            && !self.model.is_manual()
            && let Err(error) = self.summarise(events)
        {
            events(Event::Notice(&format!("no summary was kept: {error:#}")));
        }
    }

    fn summarise(&mut self, events: Events) -> Result<()> {
        let (covered, through) = (summarised_through(&self.transcript.entries), self.transcript.last_turn());
        let is_wanted = |entry: &&Entry| entry.turn().is_some_and(|record| !record.ooc && record.turn > covered);
        let turns: Vec<&Entry> = self.transcript.turns().filter(is_wanted).collect();
        let (Some(first), true) = (turns.first().and_then(|entry| entry.turn()), through > covered) else {
            return Ok(());
        };
        let title = format!("Turns {} to {through}, from play and not canon", first.turn);
        let mut texts: Vec<String> = turns.iter().map(|entry| quoted(entry)).collect();
        let (room, needed) = (self.window.0 / 2, texts.iter().map(|text| tokens_in(text)).sum::<usize>());
        if needed > room {
            texts = texts.iter().map(|text| clip(text, text.len() * room / needed)).collect();
        }
        let lead = first.scene.pcs.first();
        let prompt = self.prompts.render(Template::Summary, &json!({ "turns": texts, "lead": lead }))?;
        let request = Request::single(prompt, SUMMARY_TOKENS, None, 0.2);
        // It tells of several places, so it is checked in none.
        let is_timeless = |it: &Finding| !matches!(it.rule, Rule::AbsentNpc | Rule::WrongPlace);
        events(Event::Asking(Purpose::Summarise));
        let told = Guard::Retry.ask(
            &self.model,
            &self.prompts,
            &request,
            &|text| self.review_apart(Scene::default(), "", text).into_iter().filter(is_timeless).collect(),
            &super::Stubborn::default(),
            events,
        )?;
        let summary = told.reply.without(|finding| finding.level == Level::Error);
        self.spend(told.usage);
        anyhow::ensure!(summary.contains(char::is_alphanumeric), "each try contradicted the notes");
        self.transcript.add(&Record::Summary { through }, &title, &summary)?;
        self.history.compact();
        self.grounded = None;
        self.reload(true)
    }
}
