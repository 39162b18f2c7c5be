//! Asks what the notes do not tell, and reads the vault again as each answer would have it.

use std::io::{self, BufRead, Write};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use crate::campaign::{Audience, Campaign, Kind, Library, campaign_folders};
use crate::cli::output;
use crate::scene::{Overrides, Scene};
use crate::text::count;
use crate::update::Configuration;
use crate::vault::NotePath;

pub struct Interview {
    pub library: Library,
    pub configuration: Configuration,
    pub campaign: Arc<Campaign>,
    pub is_asking: bool,
}

#[derive(Clone, Copy)]
enum Question {
    Party,
    Sessions,
    Place,
    Secrets,
    Era,
}

/// `None` when there is no more input.
fn ask(question: &str) -> Result<Option<String>> {
    let _ = write!(anstream::stderr(), "{} ", output::paint(output::BOLD, question));
    let answer = io::stdin().lock().lines().next().transpose().context("the answer cannot be read")?;
    if answer.is_none() || !io::IsTerminal::is_terminal(&io::stdin()) {
        output::aside("");
    }
    Ok(answer.map(|text| text.trim().to_owned()))
}

pub fn confirm(question: &str) -> Result<bool> {
    loop {
        match ask(&format!("{question} [Y/n]"))?.map(|it| it.to_lowercase()).as_deref() {
            Some("" | "y" | "yes") => return Ok(true),
            Some("n" | "no") => return Ok(false),
            Some(_) => {}
            None => bail!("there was no answer, so nothing was written; --yes asks nothing"),
        }
    }
}

impl Interview {
    pub fn new(library: Library, configuration: Configuration, is_asking: bool) -> Self {
        Self { campaign: library.campaign(Audience::Narrator), library, configuration, is_asking }
    }

    /// Keeps a setting if the vault can be read with it, and it does what it is for.
    fn try_setting(&mut self, key: &[&str], value: &str, works: impl Fn(&Campaign) -> Result<()>) -> Result<()> {
        let configuration = self.configuration.with(key, value)?;
        let library = Library::open_as(self.library.root(), configuration.text())?;
        let campaign = library.campaign(Audience::Narrator);
        Scene::start(&campaign, &Overrides::default())?;
        works(&campaign)?;
        (self.library, self.configuration, self.campaign) = (library, configuration, campaign);
        Ok(())
    }

    pub fn choose_campaign(&mut self) -> Result<()> {
        let folders = campaign_folders(&self.campaign);
        if self.campaign.settings.campaign.is_some() || folders.is_empty() {
            return Ok(());
        }
        output::aside("This vault holds several campaigns:");
        for (number, it) in (1..).zip(&folders) {
            output::aside(output::plain(format_args!(
                "  {number}. {} ({}, {})",
                it.folder,
                count(it.pcs, "player character"),
                count(it.sessions, "session")
            )));
        }
        let chosen = loop {
            let answer =
                if self.is_asking { ask("Which are you running? [1]")?.unwrap_or_default() } else { String::new() };
            let number = if answer.is_empty() { Some(1) } else { answer.parse::<usize>().ok() };
            let by_name = || folders.iter().find(|it| it.folder.to_lowercase().ends_with(&answer.to_lowercase()));
            match number.and_then(|it| folders.get(it.checked_sub(1)?)).or_else(by_name) {
                Some(chosen) => break chosen,
                None => output::warning(format_args!("give a number from 1 to {}", folders.len())),
            }
        };
        self.try_setting(&["campaign"], &chosen.folder, |_| Ok(()))
    }

    fn is_open(&self, question: Question) -> bool {
        let campaign = &self.campaign;
        let lacks = |kind| campaign.of_kind(kind).next().is_none();
        match question {
            Question::Party => lacks(Kind::Pc),
            Question::Sessions => lacks(Kind::Session) && lacks(Kind::Timeline),
            Question::Place => {
                !lacks(Kind::Location)
                    && Scene::start(campaign, &Overrides::default()).is_ok_and(|it| it.place.is_none())
            }
            Question::Secrets => {
                campaign.secrets().len() + campaign.withheld() == 0 && !self.configuration.has("secret")
            }
            Question::Era => campaign.era().is_none(),
        }
    }

    const QUESTIONS: [Question; 5] =
        [Question::Party, Question::Sessions, Question::Place, Question::Secrets, Question::Era];

    pub fn has_questions(&self) -> bool {
        Self::QUESTIONS.into_iter().any(|question| self.is_open(question))
    }

    /// Says whether any was answered.
    pub fn ask_the_rest(&mut self) -> Result<bool> {
        let before = self.configuration.text().to_owned();
        for question in Self::QUESTIONS {
            let text = match question {
                Question::Party => "Which folder or notes are the player characters?",
                Question::Sessions => "Which folder holds the notes of played sessions?",
                Question::Place => "Where is the party now?",
                Question::Secrets => "Which folder or notes must no model see?",
                Question::Era => "Is the world medieval, industrial, modern or future?",
            };
            while self.is_asking && self.is_open(question) {
                let Some(answer) = ask(&format!("{text} [Enter skips]"))?.filter(|it| !it.is_empty()) else { break };
                match self.take(question, &answer) {
                    Ok(()) => break,
                    Err(error) => output::warning(format_args!("{error:#}")),
                }
            }
        }
        Ok(self.configuration.text() != before)
    }

    fn take(&mut self, question: Question, answer: &str) -> Result<()> {
        let finds = |kind| {
            move |campaign: &Campaign| {
                campaign.of_kind(kind).next().map(drop).with_context(|| format!("no note is in or at `{answer}`"))
            }
        };
        match question {
            Question::Party => self.try_setting(&["kinds", "pc"], answer, finds(Kind::Pc)),
            Question::Sessions => self.try_setting(&["kinds", "session"], answer, finds(Kind::Session)),
            Question::Place => {
                let place = self.campaign.reference(self.campaign.lookup(answer, &[Kind::Location])?);
                self.try_setting(&["place"], &place, |_| Ok(()))
            }
            Question::Secrets => self.try_setting(&["secret"], answer, |campaign| {
                let covers = |path: &NotePath| campaign.settings.is_secret(path);
                ensure!(campaign.notes().any(|note| covers(&note.path)), "no note is in or at `{answer}`");
                Ok(())
            }),
            Question::Era => {
                let era = crate::campaign::Era::named(answer).context("give one of those four words")?;
                self.try_setting(&["era"], &era.to_string(), |_| Ok(()))
            }
        }
    }
}
