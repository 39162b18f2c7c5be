//! The commands that start with a slash.

use anyhow::{Context, Result, bail, ensure};

use super::Table;
use crate::campaign::{EntityId, Field, Kind};
use crate::cli::{output, recap};
use crate::play::acceptance;
use crate::play::dice::Dice;
use crate::play::recap::Material;
use crate::scene::SceneRecord;
use crate::text::fold_phrase;
use crate::text::vocabulary::{NOBODY, PARTY_WORDS};
use crate::update::{Author, Change, Planner, Value, Which};
use crate::vault::yaml;

/// Each with its arguments and what it does.
pub const COMMANDS: &[[&str; 3]] = &[
    ["undo", "[COUNT]", "Take back the last turn, roll or change, or several"],
    ["branch", "TURN", "Go on from an earlier turn, in a new transcript"],
    ["edit", "[TEXT | OLD => NEW]", "Correct the last reply yourself"],
    ["retry", "", "Ask for the last reply again"],
    ["why", "", "Show what the model was given, and why drafts were rejected"],
    ["state", "", "Show where the story stands"],
    ["status", "", "Show your sheet"],
    ["set", "WHAT VALUE", "Put the story right: /set place Mill, /set Ann here, /set gold 12"],
    ["go", "PLACE", "Move the party, with no narration"],
    ["with", "NAME, ... | nobody", "Set who travels with you"],
    ["time", "[DAY] [TIME]", "Set the clock: /time evening, /time 6 morning"],
    ["accept", "NAME [as KIND [WORDS]]", "Make an invented name canon"],
    ["reveal", "NAME [NUMBER] [to NAME, ...]", "Let the party, or others, learn a secret"],
    ["roll", "DICE", "Roll, and tell the narrator: /roll d20+3"],
    ["ooc", "TEXT", "Talk to the game master, out of character"],
    ["threads", "", "Show the charge on each open thread"],
    ["apply", "[NUMBER | none]", "Write the changes that feats have proposed, or drop them"],
    ["next", "", "End the current scenario, and begin the next"],
    ["recap", "", "Review what the session changed, and write it in the notes"],
    ["help", "", "Show this list"],
    ["quit", "", "Leave; every turn is saved already"],
];

pub enum Next {
    Continue,
    Quit,
}

impl Table {
    pub(super) fn command(&mut self, line: &str) -> Result<Next> {
        let (name, rest) = line.split_once(' ').map_or((line, ""), |(name, rest)| (name, rest.trim()));
        let name = name.to_lowercase();
        let usage = COMMANDS.iter().find(|[known, ..]| *known == name).map_or("", |[_, usage, _]| usage);
        ensure!(
            !rest.is_empty() || !matches!(name.as_str(), "go" | "branch" | "set" | "reveal" | "ooc" | "accept"),
            "write /{name} {usage}"
        );
        if !matches!(name.as_str(), "quit" | "exit" | "help" | "?") {
            self.session.refresh()?;
        }
        match name.as_str() {
            "quit" | "exit" => return self.quit(),
            "ooc" => return self.say(rest, true),
            "retry" => {
                let played = self.session.retry(&mut |event| self.screen.event(event))?;
                return Ok(self.show(played));
            }
            "undo" => {
                let count: usize =
                    if rest.is_empty() { Ok(1) } else { rest.parse() }.context("write /undo, or /undo 3")?;
                for done in 0..count {
                    let partly = |error: anyhow::Error| {
                        if done == 0 { error } else { error.context(format!("stopped after {done} of {count}")) }
                    };
                    let what = self.session.undo().map_err(partly)?;
                    self.last = None;
                    self.screen.done("undo", &format!("Took back: {what}"));
                }
            }
            "branch" => {
                let what = self.session.branch(rest.parse().context("give the number of a turn: /branch 4")?)?;
                self.last = None;
                self.screen.done("branch", &what);
            }
            "edit" => return self.edit(rest),
            "status" => self.screen.listing("status", &output::table(&self.session.sheets())),
            "why" => self.screen.why(self.last.as_ref().context("there has been no turn since you sat down")?),
            "state" => self.screen.listing("state", &output::table(&self.session.standing())),
            "set" => {
                let summary = self.session.correct(vec![self.session.correction(rest)?])?;
                self.screen.done("set", &summary);
            }
            "go" => self.travel(self.session.campaign.lookup(rest, &[Kind::Location])?, None)?,
            "with" => self.with(rest)?,
            "time" => self.time(rest)?,
            "accept" => self.accept(rest)?,
            "reveal" => self.reveal(rest)?,
            "roll" => {
                let roll = self.session.roll(&if rest.is_empty() { "d20" } else { rest }.parse::<Dice>()?)?;
                self.screen.done("roll", &roll.to_string());
            }
            "threads" => self.screen.threads(&self.session.board()?.0, self.session.aids.charges),
            "apply" => self.apply(rest)?,
            "next" => self.screen.done("scenario", &self.session.next_scenario()?),
            "recap" => self.recap()?,
            "help" | "?" => {
                let rows: Vec<[String; 2]> = COMMANDS
                    .iter()
                    .map(|[name, usage, what]| [format!("/{name} {usage}"), (*what).to_owned()])
                    .collect();
                self.screen.listing("help", &output::table(&rows));
            }
            _ => bail!(yaml::unknown("command", &name, &COMMANDS.iter().map(|[name, ..]| *name).collect::<Vec<_>>())),
        }
        Ok(Next::Continue)
    }

    fn planner(&self) -> Planner<'_> {
        Planner::new(self.session.root(), &self.session.campaign)
    }

    fn amend(&mut self, change: &Change) -> Result<()> {
        let id = self.session.amend(change)?;
        self.screen.change(change, id);
        Ok(())
    }

    fn apply(&mut self, which: &str) -> Result<()> {
        let waiting = &mut self.session.proposed;
        ensure!(!waiting.is_empty(), "no change is waiting");
        let chosen = match which.parse::<usize>() {
            Ok(number) if (1..=waiting.len()).contains(&number) => vec![waiting.remove(number - 1)],
            _ if which.is_empty() => std::mem::take(waiting),
            _ if NOBODY.has(&fold_phrase(which)) => {
                waiting.clear();
                Vec::new()
            }
            _ => bail!("give a number from 1 to {}, or none", waiting.len()),
        };
        chosen.iter().try_for_each(|change| self.amend(change))?;
        self.screen.proposals(&self.session.proposed);
        Ok(())
    }

    fn people(&self, names: &str) -> Result<Vec<EntityId>> {
        Ok(listed(names).map(|name| self.session.campaign.lookup(name, Kind::PEOPLE)).collect::<Result<_, _>>()?)
    }

    fn travel(&mut self, place: EntityId, companions: Option<Vec<EntityId>>) -> Result<()> {
        let reference = |id: &EntityId| self.session.campaign.reference(*id);
        let is_npc = |id: &&EntityId| self.session.campaign[**id].kind == Kind::Npc;
        let with: Vec<String> = companions
            .clone()
            .unwrap_or(self.session.scene().companions)
            .iter()
            .filter(is_npc)
            .map(reference)
            .collect();
        let at = reference(&place);
        let change = self.session.plan_move(place, companions)?;
        let id = self.session.amend_with(&change, vec![(Field::Companions, with), (Field::Location, vec![at])])?;
        self.screen.change(&change, id);
        self.screen.scene(&SceneRecord::of(&self.session.campaign, &self.session.scene()));
        Ok(())
    }

    fn with(&mut self, names: &str) -> Result<()> {
        let scene = self.session.scene();
        if names.is_empty() {
            let names = SceneRecord::of(&self.session.campaign, &scene).companions.join(", ");
            self.screen
                .done("with", &format!("Travelling with you: {}", if names.is_empty() { "nobody" } else { &names }));
            return Ok(());
        }
        let companions = if NOBODY.has(&fold_phrase(names)) { Vec::new() } else { self.people(names)? };
        self.travel(scene.place.context("the party has no place yet; use /go first")?, Some(companions))
    }

    fn time(&mut self, words: &str) -> Result<()> {
        if words.is_empty() {
            let clock = &self.session.story.state().clock;
            let [day, time] = [&clock.day, &clock.time].map(|value| value.as_deref().unwrap_or("not set"));
            self.screen.done("time", &format!("Day: {day}. Time: {time}."));
            return Ok(());
        }
        let numbered = ["day ", "Day "].iter().find_map(|word| words.strip_prefix(word)).unwrap_or(words);
        let (first, rest) = numbered.split_once([' ', ',']).unwrap_or((numbered, ""));
        let is_hour = matches!(fold_phrase(rest).as_str(), "am" | "pm" | "a m" | "p m" | "o'clock");
        let (day, time) = if first.parse::<u32>().is_ok() && !is_hour { (first, rest.trim()) } else { ("", words) };
        let given = [(Field::Day, day), (Field::Time, time)].into_iter().filter(|(_, value)| !value.is_empty());
        let planner = self.planner().in_words_of(Author::User);
        let changes = given.clone().map(|(field, value)| planner.set_campaign(field, &Value::Text(value.to_owned())));
        let change = planner.join(changes.collect::<Result<_>>()?)?;
        let id =
            self.session.amend_with(&change, given.map(|(field, value)| (field, vec![value.to_owned()])).collect())?;
        self.screen.change(&change, id);
        Ok(())
    }

    fn edit(&mut self, words: &str) -> Result<Next> {
        let old = self.session.transcript.turns().next_back().context("there is no reply yet")?.text.clone();
        let new = match words.split_once("=>").map(|(from, to)| (from.trim(), to.trim())) {
            Some((from, to)) => {
                ensure!(!from.is_empty() && old.contains(from), "the last reply does not have \"{from}\"");
                old.replace(from, to)
            }
            None if words.is_empty() => {
                self.console.revise(&old).context("the reply is as it was; /edit TEXT replaces it")?
            }
            None => words.to_owned(),
        };
        let ledger = self.last.as_ref().map(|it| it.told.reply.ledger.clone()).unwrap_or_default();
        let played = self.session.rewrite(&new, ledger, &mut |event| self.screen.event(event))?;
        Ok(self.show(played))
    }

    fn accept(&mut self, words: &str) -> Result<()> {
        let (name, rest) = words.split_once(" as ").unwrap_or((words, "npc"));
        let rest = ["a ", "an "].iter().find_map(|article| rest.strip_prefix(article)).unwrap_or(rest);
        let (kind, description) = rest.split_once([' ', ',', ':']).unwrap_or((rest, ""));
        let kind = Kind::named(kind).context("accept it as an npc, location, faction, item or lore")?;
        let planner = self.planner().in_words_of(Author::User);
        self.amend(&acceptance::plan(&self.session.story, &planner, name, kind, description.trim())?)
    }

    fn reveal(&mut self, words: &str) -> Result<()> {
        let (subject, to) = words.rsplit_once(" to ").unwrap_or((words, "party"));
        let (name, which) = match subject.rsplit_once(' ') {
            Some((name, "all")) => (name, Some(Which::All)),
            Some((name, number)) if let Ok(number) = number.parse() => (name, Some(Which::Number(number))),
            _ => (subject, None),
        };
        let whole = self.session.whole_campaign();
        // A hidden note can be named, but a near miss must not suggest it.
        let id =
            whole.lookup(name, &[]).map_err(|error| self.session.campaign.lookup(name, &[]).err().unwrap_or(error))?;
        let secrets = whole[id].secrets();
        let kept: Vec<usize> = (1..)
            .zip(&secrets)
            .filter(|(_, secret)| !whole.is_known_to_party(&secret.known_to))
            .map(|(number, _)| number)
            .collect();
        let which = match (which, kept.as_slice()) {
            (Some(which), _) => which,
            // What has been read cannot be undone.
            (None, [_]) if self.console.is_interactive() && !self.console.confirms("Reveal its one secret?") => {
                return Ok(());
            }
            (None, [only]) => Which::Number(*only),
            (None, []) => bail!("{} has no secret left to reveal", whole[id].name),
            (None, many) => bail!("say which: /reveal {name} with one of {many:?}, or all"),
        };
        let to: Vec<String> = listed(to).map(str::to_owned).collect();
        let is_party = to.iter().any(|name| PARTY_WORDS.has(&fold_phrase(name)));
        let find = |name: &str| Ok(self.session.campaign.lookup(name, Kind::PEOPLE)?);
        let change = Planner::new(self.session.root(), &whole).reveal_to(id, which, &to, find)?;
        self.amend(&change)?;
        for (_, secret) in (1..)
            .zip(&secrets)
            .filter(|(number, _)| is_party && (which == Which::All || which == Which::Number(*number)))
        {
            self.screen.done("secret", &secret.text);
        }
        Ok(())
    }

    fn recap(&mut self) -> Result<()> {
        let session = &mut self.session;
        let (transcript, journal) = (&session.transcript, crate::update::entries(session.root())?);
        let material = Material::read(&transcript.path, transcript.text(), &session.campaign.settings, &journal)?;
        let proposed = recap::propose(
            session.root(),
            &session.campaign,
            &session.overrides,
            Some(&session.model),
            &material,
            &mut self.screen,
        )?;
        session.spend(proposed.usage);
        let planner = Planner::new(session.root(), &session.campaign);
        let applied = recap::review(session.root(), &planner, &proposed, &mut self.console, &mut self.screen)?;
        applied.end(&mut session.transcript)
    }

    fn quit(&mut self) -> Result<Next> {
        let entries = &self.session.transcript.entries;
        let journal = crate::update::entries(self.session.root()).unwrap_or_default();
        let fresh = entries.iter().rev().take_while(|entry| !entry.record.ends(&journal));
        let has_story = fresh.filter_map(|entry| entry.turn()).any(|record| !record.ooc);
        if has_story && self.console.confirms("End the session with a recap? If not, it resumes next time.") {
            // The game is saved whatever becomes of this.
            if let Err(error) = self.session.refresh().and_then(|()| self.recap()) {
                self.screen.error(&error.context("there was no recap; `canon recap` tries again"));
            }
        }
        Ok(Next::Quit)
    }
}

/// The names in "Ann, Bo and Cy".
fn listed(names: &str) -> impl Iterator<Item = &str> {
    names.split(',').flat_map(|name| name.split(" and ")).filter(|name| !name.trim().is_empty())
}
