//! Records who has learned a secret: `(known to: ...)` after one, or `known_to` for all of a note's.

use anyhow::{Context, Result, bail, ensure};

use super::parsed::{Parsed, Subject};
use super::value::{self, Operation};
use super::{Action, Change, Planner, Step, listed};
use crate::campaign::{EntityId, Field, Secret};
use crate::text::{fold_phrase, words};
use crate::vault::edit::{self, end_of_words, literal, splice};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Which {
    /// Counted from 1 through `Entity::secrets`, revealed or not, so that numbers stay.
    Number(usize),
    All,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Listener {
    Party,
    People(Vec<EntityId>),
}

#[derive(Debug, Clone)]
pub(super) struct Edit {
    subject: Subject,
    /// The folded text of each secret, as the planner saw it.
    secrets: Vec<String>,
    is_all: bool,
    names: Vec<String>,
}

impl Planner<'_> {
    /// A note that is secret as a whole has an id only in a campaign read for the game master.
    pub fn reveal(&self, id: EntityId, which: Which, to: &Listener) -> Result<Change> {
        let entity = &self.campaign[id];
        let (name, all) = (&entity.name, entity.secrets());
        ensure!(!all.is_empty() || entity.is_secret, "{name} has no secrets");
        let (what, chosen) = match which {
            Which::All => (format!("all of {name}'s secrets"), all.iter().collect()),
            Which::Number(number) => {
                let secret = number.checked_sub(1).and_then(|index| all.get(index));
                let secret =
                    secret.with_context(|| format!("{name} has no secret {number}; the last is {}", all.len()))?;
                (format!("{name}'s secret {number}"), vec![secret])
            }
        };
        let (whom, names) = match to {
            Listener::Party => ("the party".to_owned(), vec!["party".to_owned()]),
            Listener::People(people) => {
                let names: Vec<&str> = people.iter().map(|id| self.campaign[*id].name.as_str()).collect();
                // The list of those who know is split at these.
                let short = |name: &&str| literal(name.split([',', '&', '(', ')', ':']).next().unwrap_or(name));
                (listed(&names), names.iter().map(short).collect())
            }
        };
        ensure!(!names.is_empty(), "name someone to reveal it to");
        // A hidden note comes into the narrator's view only as a whole.
        let is_all = which == Which::All || (entity.is_secret && all.len() == 1);
        let secrets = chosen.iter().map(|secret| fold_phrase(&secret.text)).collect();
        let action = Action::Reveal(Edit { subject: Subject::of(entity), secrets, is_all, names });
        self.plan(format!("Reveal {what} to {whom}"), None, vec![Step { path: entity.path.clone(), action }])
    }
}

impl Edit {
    pub fn run(&self, note: &Parsed) -> Result<String> {
        let secrets = note.entity(&self.subject)?.secrets();
        let texts: Vec<String> = secrets.iter().map(|secret| fold_phrase(&secret.text)).collect();
        let is_current =
            if self.is_all { texts == self.secrets } else { self.secrets.iter().all(|old| texts.contains(old)) };
        ensure!(is_current, "its secrets were edited in the meantime; look at them and try again");
        let mut text = note.lines.text.to_owned();
        if self.is_all {
            let operation = Operation::Add(self.names.clone());
            let key =
                value::Edit { subject: self.subject.clone(), key: Field::KnownTo.into(), is_list: true, operation };
            text = match key.run(note) {
                // A section may have no place for the key, and marks serve as well.
                Err(_) if matches!(self.subject, Subject::Section(_)) && !texts.is_empty() => text,
                result => result?,
            };
        }
        for (index, secret) in note.with(&text.clone()).entity(&self.subject)?.secrets().iter().enumerate() {
            let is_news = |name: &&str| !secret.known_to.contains(&fold_phrase(name));
            let new: Vec<&str> = self.names.iter().map(String::as_str).filter(is_news).collect();
            if !new.is_empty() && self.secrets.contains(&fold_phrase(&secret.text)) {
                text = self.mark(&note.with(&text), index, secret, &new)?;
            }
        }
        Ok(text)
    }

    /// Each form of secret ends in its own way, so the mark goes wherever it reads back.
    fn mark(&self, note: &Parsed, index: usize, secret: &Secret, new: &[&str]) -> Result<String> {
        let text = note.lines.text;
        // A secret's own mark replaces the note's list, so it has to repeat that.
        let inherited: Vec<String> = note.entity(&self.subject)?.list(Field::KnownTo).map(literal).collect();
        let inherited = inherited.iter().map(String::as_str).filter(|name| !new.contains(name));
        let mark = format!(" (known to: {})", inherited.chain(new.iter().copied()).collect::<Vec<_>>().join(", "));
        let start = note.lines.get(secret.line).map_or(0, |line| line.start);
        let is_keyed = start < note.front.end;
        if is_keyed {
            note.require_sound_frontmatter()?;
        }
        let mut places = Vec::new();
        for end in endings(text, start, &secret.text) {
            let rest = text.get(end..).unwrap_or_default();
            places.extend(own_mark_length(rest).map(|length| (end + length, format!(", {}", new.join(", ")))));
            let tail = rest.split(|c: char| c.is_alphanumeric() || c.is_whitespace()).next().unwrap_or_default();
            let stops = tail.char_indices().map(|(at, _)| at).chain([tail.len()]).rev().take(8);
            places.extend(stops.map(|at| (end + at, mark.clone())));
        }
        let quoted = is_keyed.then(|| in_quotes(note, secret, &mark)).flatten();
        let mut attempts =
            quoted.into_iter().chain(places.iter().filter_map(|(at, mark)| splice(text, *at..*at, mark)));
        match attempts.find(|text| self.tells_only(note, &note.with(text), index, new)) {
            Some(text) => Ok(text),
            None => bail!(
                "the secret on line {} cannot be marked by itself; reveal them all, or mark it by hand",
                secret.line
            ),
        }
    }

    /// Whether `after` differs from `note` only in that `new` people know one secret.
    fn tells_only(&self, note: &Parsed, after: &Parsed, index: usize, new: &[&str]) -> bool {
        let outline = |note: &Parsed, told: &[&str]| {
            let own = note.entity(&self.subject).ok()?;
            let mut outline = Vec::new();
            for entity in &note.note.entities {
                for (at, Secret { text, mut known_to, .. }) in entity.secrets().into_iter().enumerate() {
                    if at == index && entity.line == own.line && entity.name == own.name {
                        known_to.extend(told.iter().map(|name| fold_phrase(name)));
                    }
                    outline.push((fold_phrase(&text), known_to));
                }
                outline.push((entity.name.clone(), entity.open_texts().map(str::to_owned).collect()));
            }
            Some((outline, note.front.entries.len()))
        };
        note.stands_like(after) && outline(note, new) == outline(after, &[])
    }
}

/// Where a secret may finish: at its last word, at one that markup puts after it, or with the line.
fn endings(text: &str, start: usize, secret: &str) -> Vec<usize> {
    const MOST_WORDS: usize = 6;
    let Some(first) = end_of_words(text, start, secret) else { return Vec::new() };
    let rest = text.get(first..).and_then(|rest| rest.lines().next()).unwrap_or_default();
    let later = words(rest).map(|span| span.end).take(MOST_WORDS).chain([rest.trim_end().len()]);
    std::iter::once(0).chain(later).map(|end| first + end).collect()
}

/// How far it is to the closing bracket, if `rest` starts with a `(known to: ...)`.
fn own_mark_length(rest: &str) -> Option<usize> {
    let (aside, _) = rest.split_once(')')?;
    let (label, _) = aside.rsplit_once(':')?;
    (label.len() < 40 && fold_phrase(label) == "known to").then_some(aside.len())
}

/// The mark holds a colon, so bare YAML text has to be rewritten in quotes.
fn in_quotes(note: &Parsed, secret: &Secret, mark: &str) -> Option<String> {
    let slots = edit::key_slots(&note.lines, &note.front);
    slots.iter().filter(|slot| slot.lines.start >= secret.line).find_map(|slot| {
        let mut values = slot.values(false);
        let (value, end) =
            values.iter_mut().find_map(|value| end_of_words(value, 0, &secret.text).map(|end| (value, end)))?;
        let end = if value.get(end..)?.contains(char::is_alphanumeric) { end } else { value.len() };
        *value = splice(value, end..end, mark)?;
        let is_block = note.lines.get(slot.lines.start)?.text.trim_end_matches(['-', '+', ' ']).ends_with(['|', '>']);
        slot.fill(note.lines.text, &values, false).filter(|_| !is_block)
    })
}
