//! The player's lines: from a line editor at a terminal, and otherwise from standard input.

use std::io::{self, BufRead, IsTerminal};

use anyhow::{Context, Result};
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::DefaultHistory;
use rustyline::{CompletionType, Config, Editor, Helper, Highlighter, Hinter, Validator};

use super::commands::COMMANDS;
use crate::campaign::{Campaign, Kind};
use crate::cli::output;
use crate::text::{fold, printable};

#[derive(Default, Helper, Highlighter, Hinter, Validator)]
struct Names(Vec<String>);

impl Names {
    /// Where the word being completed starts, and what it may be. A name may have several words.
    fn at(&self, typed: &str) -> (usize, Vec<String>) {
        if let Some(command) = typed.strip_prefix('/').filter(|command| !command.contains(' ')) {
            return (
                1,
                COMMANDS
                    .iter()
                    .filter(|[name, ..]| name.starts_with(command))
                    .map(|[name, ..]| format!("{name} "))
                    .collect(),
            );
        }
        let starts = [0].into_iter().chain(typed.match_indices([' ', '"', '(']).map(|(at, _)| at + 1));
        let fitting = |start: usize| {
            let begun = fold(&typed[start..]);
            let names: Vec<String> = self.0.iter().filter(|name| fold(name).starts_with(&begun)).cloned().collect();
            (!begun.is_empty() && !names.is_empty()).then_some((start, names))
        };
        starts.rev().take(6).filter_map(fitting).last().unwrap_or((typed.len(), Vec::new()))
    }
}

impl Completer for Names {
    type Candidate = String;

    fn complete(&self, line: &str, at: usize, _: &rustyline::Context) -> rustyline::Result<(usize, Vec<String>)> {
        Ok(self.at(line.get(..at).unwrap_or(line)))
    }
}

pub struct Console(Option<Editor<Names, DefaultHistory>>);

impl Console {
    pub fn open() -> Result<Self> {
        if !io::stdin().is_terminal() {
            return Ok(Self(None));
        }
        let config =
            Config::builder().completion_type(CompletionType::List).behavior(rustyline::Behavior::PreferTerm).build();
        Ok(Self(Some(Editor::with_config(config).context("the terminal cannot be set up")?)))
    }

    pub fn is_interactive(&self) -> bool {
        self.0.is_some()
    }

    pub fn complete_from(&mut self, campaign: &Campaign) {
        let Some(editor) = &mut self.0 else { return };
        let named =
            campaign.ids().map(|id| &campaign[id]).filter(|entity| (Kind::Pc..=Kind::Lore).contains(&entity.kind));
        let mut names: Vec<String> = named.map(|entity| entity.name.trim_start_matches("The ").to_owned()).collect();
        names.sort();
        names.dedup();
        editor.set_helper(Some(Names(names)));
    }

    pub fn remember(&mut self, line: &str) {
        if let Some(editor) = &mut self.0 {
            // History in memory cannot fail to grow.
            let _ = editor.add_history_entry(line);
        }
    }

    /// `None` at the end of the input. Ctrl-C clears the line, and twice in a row it is the end.
    pub fn read(&mut self, prompt: &str) -> Option<String> {
        let line = match self.line(prompt) {
            Err(ReadlineError::Interrupted) => {
                output::note("Ctrl-C again leaves; every turn is saved");
                self.answer(prompt)?
            }
            line => line.ok()?,
        };
        self.remember(&line);
        Some(line)
    }

    /// Like `read`, but kept out of the history.
    pub fn answer(&mut self, prompt: &str) -> Option<String> {
        self.line(prompt).ok()
    }

    /// `text` as the player leaves it after editing. `None` if they give up, or there is no terminal.
    pub fn revise(&mut self, text: &str) -> Option<String> {
        self.0.as_mut()?.readline_with_initial("", (text, "")).ok().map(|text| printable(&text))
    }

    fn line(&mut self, prompt: &str) -> rustyline::Result<String> {
        let line = match &mut self.0 {
            Some(editor) => editor.readline(prompt)?,
            None => String::from_utf8_lossy(&io::stdin().lock().split(b'\n').next().ok_or(ReadlineError::Eof)??)
                .into_owned(),
        };
        Ok(printable(line.trim_start_matches('\u{feff}')).trim().to_owned())
    }

    pub fn confirms(&mut self, question: &str) -> bool {
        let is_interactive = self.is_interactive();
        let answer = self.answer(&format!("{question} [Y/n] "));
        answer.is_some_and(|answer| answer.starts_with(['y', 'Y']) || (answer.is_empty() && is_interactive))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn completes_commands_and_names_of_several_words() {
        let names = Names(["Émile", "Gilded Quill", "Quentin"].map(str::to_owned).to_vec());
        assert_eq!(names.at("/ro"), (1, vec!["roll ".to_owned()]));
        assert_eq!(names.at("I go to the gilded q"), (12, vec!["Gilded Quill".to_owned()]));
        assert_eq!(names.at("/with em"), (6, vec!["Émile".to_owned()]));
        assert!(names.at("I wait ").1.is_empty());
    }
}
