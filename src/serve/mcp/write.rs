//! The tools that change the notes.

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Session;
use crate::answer::lookup;
use crate::campaign::{Audience, Campaign, Entity, Kind};
use crate::text::fold_phrase;
use crate::update::{self, Change, Clock, Entry, EntryId, Planner, Undone, Which};

#[derive(Deserialize)]
pub struct Go {
    place: String,
    with: Option<Vec<String>>,
    pc: Option<String>,
    dry_run: bool,
}

#[derive(Deserialize)]
pub struct Log {
    event: String,
    day: Option<String>,
    time: Option<String>,
    dry_run: bool,
}

#[derive(Deserialize)]
pub struct Accept {
    name: String,
    kind: String,
    #[serde(default)]
    about: String,
    at: Option<String>,
    dry_run: bool,
}

/// `number` and `all` are in the schema only for a model that may see secrets.
#[derive(Deserialize)]
pub struct Reveal {
    name: String,
    text: Option<String>,
    number: Option<usize>,
    #[serde(default)]
    all: bool,
    #[serde(default)]
    to: Vec<String>,
    dry_run: bool,
}

#[derive(Deserialize)]
pub struct Undo {
    id: Option<EntryId>,
    dry_run: bool,
}

impl Session {
    fn planner<'a>(&'a self, campaign: &'a Campaign) -> Planner<'a> {
        Planner::new(self.vault.root(), campaign).showing(self.audience)
    }

    fn make(&mut self, is_dry_run: bool, plan: impl Fn(&Campaign, Planner) -> Result<Change>) -> Result<Value> {
        let plan = || {
            let campaign = self.campaign()?;
            plan(&campaign, self.planner(&campaign))
        };
        let (change, id) = if is_dry_run { (plan()?, None) } else { update::make(self.vault.root(), plan)? };
        self.changes.extend(id.map(|id| (id, change.summary.clone())));
        Ok(change.diff.report(&change.summary, id, is_dry_run))
    }

    pub(super) fn go(&mut self, args: &Go) -> Result<Value> {
        self.make(args.dry_run, |_, planner| planner.go_to(&args.place, args.with.as_deref(), args.pc.as_deref()))
    }

    pub(super) fn log(&mut self, Log { event, day, time, dry_run }: Log) -> Result<Value> {
        let clock = Clock { day, time };
        self.make(dry_run, |_, planner| planner.log(&event, &clock))
    }

    /// The schema leaves out `pc`: what all the player characters know is revealed, so a vault's
    /// first one, given the name of someone who knows a secret, would disclose it.
    pub(super) fn accept(&mut self, args: &Accept) -> Result<Value> {
        let kind = args.kind.parse()?;
        self.make(args.dry_run, |_, planner| planner.accept_at(&args.name, kind, &args.about, args.at.as_deref()))
    }

    /// What is revealed can be read, and then undone. So a model that may not see secrets can
    /// reveal only one that it quotes whole, and learns nothing by it.
    pub(super) fn reveal(&mut self, args: &Reveal) -> Result<Value> {
        let audience = self.audience;
        if (&args.text, args.number, args.all, audience) == (&None, None, false, Audience::GameMaster) {
            let campaign = self.campaign()?;
            return Ok(json!(lookup::secrets(&campaign, campaign.lookup(&args.name, &[])?, audience)));
        }
        self.make(args.dry_run, |campaign, planner| {
            let id = campaign.lookup(&args.name, &[])?;
            let which = match (&args.text, args.number, args.all, audience) {
                (Some(text), None, false, _) => quoted(&campaign[id], text, audience)?,
                (None, Some(number), false, Audience::GameMaster) => Which::Number(number),
                (None, None, true, Audience::GameMaster) => Which::All,
                _ => bail!("give just one of `text`, `number` and `all`"),
            };
            planner.reveal_to(id, which, &args.to, |name| Ok(campaign.lookup(name, Kind::PEOPLE)?))
        })
    }

    pub(super) fn undo(&mut self, args: &Undo) -> Result<Value> {
        let (campaign, id) = (self.campaign()?, self.own_change(args.id)?);
        let Undone { summary, diff, notice, .. } = update::take_back(&self.planner(&campaign), Some(id), args.dry_run)?;
        self.changes.retain(|(own, _)| args.dry_run || *own != id);
        let summary = [summary].into_iter().chain(notice).collect::<Vec<_>>().join(". But ");
        Ok(diff.report(&summary, Some(id), args.dry_run))
    }

    /// The change asked for, or else the latest, provided that this client made it.
    /// Nothing is told of anyone else's, since its summary may name a hidden note.
    fn own_change(&self, asked: Option<EntryId>) -> Result<EntryId> {
        let mut standing = update::entries(self.vault.root())?;
        standing.retain(|entry| !entry.is_undone);
        // Numbers start again if the journal is deleted.
        let is_own = |entry: &&Entry| self.changes.contains(&(entry.id, entry.summary.clone()));
        let wanted = standing.iter().find(|entry| asked.is_none_or(|id| entry.id == id));
        let wanted = wanted.context(if asked.is_some() {
            "no change of that number stands; it may have been undone already"
        } else {
            "there is no change to undo"
        })?;
        let yours =
            standing.iter().find(is_own).map(|own| format!(". Your own latest has `id` {}: {}", own.id, own.summary));
        ensure!(
            is_own(&wanted),
            "change {0} was not made through this connection, so nothing was undone; \
             the user can take it back with `canon undo {0}`{1}",
            wanted.id,
            yours.unwrap_or_default()
        );
        Ok(wanted.id)
    }
}

/// The secret that `text` quotes. A near miss, and a note with no secrets, fail in the same words as any other.
fn quoted(owner: &Entity, text: &str, audience: Audience) -> Result<Which> {
    let quote = fold_phrase(text);
    let found = owner.secrets().iter().position(|secret| !quote.is_empty() && fold_phrase(&secret.text) == quote);
    let mend = match audience {
        Audience::GameMaster => "give `name` alone to list them by number".to_owned(),
        Audience::Narrator | Audience::Player => {
            format!("do not guess, but ask the user to run `canon reveal \"{}\"`", owner.name)
        }
    };
    let index = found.with_context(|| format!("that is not one of {}'s secrets, word for word; {mend}", owner.name))?;
    Ok(Which::Number(index + 1))
}
