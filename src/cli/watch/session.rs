//! Follows a session note as the game master types in it.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::event::Event;
use crate::answer;
use crate::campaign::{Campaign, Standing};
use crate::check::{Checker, Finding, Rule};
use crate::cli::output;
use crate::context::{Block, Level};
use crate::play::source::Source;
use crate::scene::{Overrides, Scene};
use crate::story::{FollowedReply, Story, Turn};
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

/// How things stand at the end of the note.
pub struct Standings {
    pub story: Story,
    /// Each with its turn.
    pub findings: Vec<(usize, Finding)>,
    /// The number of the last turn that has a reply, or 0.
    pub last_answered: usize,
    /// That of a message which waits for its reply, with the message. Otherwise the whole scene.
    pub next_block: String,
}

impl Session {
    pub fn block(&self) -> Option<&str> {
        self.block.as_ref().filter(|_| !self.messages.is_empty()).map(|(_, text)| text.as_str())
    }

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

    /// Plays the note through from `start`. Returns what is new, and how it ends.
    pub fn follow(
        &mut self,
        campaign: &Arc<Campaign>,
        start: &Overrides,
        checker: &Checker,
        vault_changed: bool,
        build: impl Fn(&Turn, Level) -> Result<Block, Problem>,
    ) -> Result<(Vec<Event>, Standings)> {
        let file = self.path.display().to_string();
        let source = Source::read(NotePath::new(&file), file.clone(), &self.text)?;
        let messages: Vec<String> = source.turns.iter().map(|it| it.exchange.message.clone()).collect();
        let is_resuming = self.messages.is_empty() && vault_changed;
        let unchanged = messages.iter().zip(&self.messages).take_while(|(now, before)| now == before).count();
        let mut story = Story::new(campaign, start, source.path.clone())?;
        let (mut events, mut shown, mut failure) = (Vec::new(), HashSet::new(), Ok(()));
        let (mut grounded, mut findings) = (None, Vec::new());
        for (index, placed) in source.turns.iter().enumerate() {
            let mut look = |turn: &Turn, telling: &FollowedReply| {
                // A model that has not had this scene yet needs all of it.
                let is_new = grounded
                    .replace(turn.scene.clone())
                    .is_none_or(|last: Scene| last.place != turn.scene.place || last.present != turn.scene.present);
                if index + 1 == messages.len() || (index >= unchanged && !is_resuming) {
                    let was_full =
                        index < unchanged && self.block.as_ref().is_some_and(|(level, _)| *level == Level::Full);
                    let block =
                        match build(turn, if is_new || is_resuming || was_full { Level::Full } else { Level::Light }) {
                            Ok(block) => block,
                            Err(problem) => return failure = Err(problem),
                        };
                    if index >= unchanged {
                        let (message, heading) = (placed.exchange.message.clone(), heading(turn));
                        events.push(Event::Context {
                            turn: index + 1,
                            message,
                            heading,
                            block: answer::context(turn, &block),
                        });
                    }
                    self.block = Some((block.level, block.text));
                }
                for mut finding in checker.review(turn, telling) {
                    let key = (index, finding.rule, finding.text.clone());
                    source.locate(placed, &mut finding);
                    events.extend(
                        (!self.findings.contains(&key)).then(|| Event::finding(index + 1, &file, &finding, &self.text)),
                    );
                    shown.insert(key);
                    findings.push((index + 1, finding));
                }
            };
            story.advance(&placed.exchange, Some(&mut look));
        }
        failure?;
        (self.findings, self.messages) = (shown, messages);
        let next_block = match source.turns.last().filter(|last| last.exchange.reply.is_empty()).zip(self.block()) {
            Some((waiting, block)) => format!("{block}\n\n{}", waiting.exchange.message),
            None => build(&story.begin(""), Level::Full)?.text,
        };
        let last_answered = source.turns.iter().rposition(|it| !it.exchange.reply.is_empty()).map_or(0, |at| at + 1);
        Ok((events, Standings { story, findings, last_answered, next_block }))
    }
}

fn heading(turn: &Turn) -> String {
    let moved = turn.moved_to().map(|place| format!("the party moves to {}", turn.campaign[place].name));
    moved.or_else(|| turn.ambiguity()).unwrap_or_default()
}
