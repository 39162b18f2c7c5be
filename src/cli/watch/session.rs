//! Follows a session note as the game master types in it.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::event::Event;
use crate::answer;
use crate::campaign::{Campaign, Standing};
use crate::check::Checker;
use crate::check::Rule;
use crate::cli::output;
use crate::context::{Block, Level};
use crate::play::transcript::{Exchange, exchanges, without_marked};
use crate::scene::{Scene, Turn};
use crate::text::Position;
use crate::vault::{self, Frontmatter, NotePath, Problem, Settings};

pub struct Session {
    path: PathBuf,
    text: String,
    /// The messages whose blocks have been shown, in order.
    messages: Vec<String>,
    /// The latest message's block, as it now stands.
    block: Option<(Level, String)>,
    /// Each finding shown so far, by its turn, rule and words.
    findings: HashSet<(usize, Rule, String)>,
}

impl Session {
    pub fn open(path: PathBuf) -> Result<Self> {
        let file = vault::read(&path)
            .with_context(|| format!("the session note {} cannot be read; create it first", path.display()))?;
        let name = NotePath::new(path.file_name().unwrap_or_default().to_string_lossy());
        if Standing::of_note(&name, &file.text, &Frontmatter::read(&file.text), &Settings::default()) == Standing::Canon
        {
            output::warning(format_args!(
                "{} lacks `canon: false` in its frontmatter, so other commands will take what the model invents there for canon",
                path.display()
            ));
        }
        Ok(Self { path, text: file.text, messages: Vec::new(), block: None, findings: HashSet::new() })
    }

    /// Whether the note has changed. One that is gone or empty is in the middle of being saved.
    pub fn reread(&mut self) -> bool {
        let new = vault::read(&self.path).ok().filter(|file| !file.text.is_empty() && file.text != self.text);
        new.map(|file| self.text = file.text).is_some()
    }

    /// Plays the note through from `start`. Returns what is new, and the latest block.
    pub fn follow(
        &mut self,
        campaign: &Campaign,
        start: &Scene,
        checker: &Checker,
        vault_changed: bool,
        build: impl Fn(&Turn, Level) -> Result<Block, Problem>,
    ) -> Result<(Vec<Event>, Option<String>)> {
        let exchanges = exchanges(&self.text);
        let is_resuming = self.messages.is_empty() && vault_changed;
        let unchanged =
            exchanges.iter().zip(&self.messages).take_while(|(now, before)| now.message == **before).count();
        let mut scene = start.clone();
        let mut events = Vec::new();
        let mut shown = HashSet::new();
        for (index, exchange) in exchanges.iter().enumerate() {
            let turn = Turn::new(campaign, &scene, &exchange.message);
            let is_last = index + 1 == exchanges.len();
            if is_last || (index >= unchanged && !is_resuming) {
                let was_full = index < unchanged && self.block.as_ref().is_some_and(|(level, _)| *level == Level::Full);
                // A model that has not had the scene yet needs all of it.
                let block =
                    build(&turn, if index == 0 || is_resuming || was_full { Level::Full } else { Level::Light })?;
                if index >= unchanged {
                    events.push(Event::Context {
                        turn: index + 1,
                        message: exchange.message.clone(),
                        heading: heading(&turn),
                        block: answer::context(&turn, &block),
                    });
                }
                self.block = Some((block.level, block.text));
            }
            events.extend(self.check(checker, &turn, exchange, index, &mut shown));
            scene = turn.scene;
        }
        self.findings = shown;
        self.messages = exchanges.into_iter().map(|exchange| exchange.message).collect();
        Ok((events, self.block.as_ref().filter(|_| !self.messages.is_empty()).map(|(_, text)| text.clone())))
    }

    fn check(
        &self,
        checker: &Checker,
        turn: &Turn,
        exchange: &Exchange,
        index: usize,
        shown: &mut HashSet<(usize, Rule, String)>,
    ) -> Vec<Event> {
        let offset = exchange.reply.start;
        let lines_above = Position::START.advance(&self.text, offset).line - 1;
        let mut events = Vec::new();
        for mut finding in checker.check(turn, &without_marked(&self.text[exchange.reply.clone()], &[])) {
            let key = (index, finding.rule, finding.text.clone());
            (finding.start, finding.end, finding.line) =
                (finding.start + offset, finding.end + offset, finding.line + lines_above);
            if !self.findings.contains(&key) {
                events.push(Event::finding(index + 1, &self.path.display().to_string(), &finding, &self.text));
            }
            shown.insert(key);
        }
        events
    }
}

fn heading(turn: &Turn) -> String {
    let moved = turn.moved_to().map(|place| format!("the party moves to {}", turn.campaign[place].name));
    moved.or_else(|| turn.ambiguity()).unwrap_or_default()
}
