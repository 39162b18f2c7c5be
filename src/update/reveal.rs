//! Records who has learned a secret, with `(known to: ...)` after it. A secret written later has no such mark.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};

use super::parsed::{Parsed, Subject};
use super::value::{self, Operation};
use super::{Action, Change, Planner, Step, listed};
use crate::campaign::{EntityId, Field, Secret};
use crate::text::vocabulary::PARTY_WORDS;
use crate::text::{Span, fold_phrase};
use crate::vault::edit::literal;
use crate::vault::visibility::known::{self, KnownTo};
use crate::vault::yaml::Style;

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
    secrets: HashSet<String>,
    is_all: bool,
    names: Vec<String>,
}

impl Planner<'_> {
    /// A note that is secret as a whole has an id only in a campaign read for the game master.
    pub fn reveal(&self, id: EntityId, which: Which, to: &Listener) -> Result<Change> {
        let entity = &self.campaign[id];
        let (name, all) = (&entity.name, entity.secrets());
        ensure!(!all.is_empty() || entity.is_hidden(), "{name} has no secrets");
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
        let is_all = which == Which::All || (entity.is_hidden() && all.len() == 1);
        let secrets = chosen.iter().map(|secret| fold_phrase(&secret.text)).collect();
        let action = Action::Reveal(Edit { subject: Subject::of(entity), secrets, is_all, names });
        self.plan(format!("Reveal {what} to {whom}"), None, vec![Step { path: entity.path.clone(), action }])
    }
}

impl Edit {
    pub fn run(&self, note: &Parsed) -> Result<String> {
        let present: HashSet<String> =
            note.entity(&self.subject)?.secrets().iter().map(|it| fold_phrase(&it.text)).collect();
        ensure!(
            self.secrets.is_subset(&present),
            "its secrets were edited in the meantime; look at them and try again"
        );
        let mut text = self.with_quotes(note)?;
        text = self.with_marks(&note.with(&text))?;
        self.prove(note, &note.with(&text))?;
        if self.is_all && note.entity(&self.subject)?.is_hidden() {
            let (key, operation) = (Field::IntroducedTo.into(), Operation::Add(self.names.clone()));
            text =
                value::Edit { subject: self.subject.clone(), key, is_list: true, operation }.run(&note.with(&text))?;
        }
        Ok(text)
    }

    /// The chosen secrets that some of those named do not know yet.
    fn news(&self, note: &Parsed) -> Result<Vec<Secret>> {
        let mut secrets = note.entity(&self.subject)?.secrets();
        secrets.retain(|secret| self.secrets.contains(&fold_phrase(&secret.text)) && !self.is_told(&secret.known_to));
        Ok(secrets)
    }

    fn is_told(&self, known: &KnownTo) -> bool {
        self.names.iter().all(|name| known.names.contains(&fold_phrase(name)))
            && (known.except.is_empty() || !self.is_to_party())
    }

    fn is_to_party(&self) -> bool {
        self.names.iter().any(|name| PARTY_WORDS.has(name))
    }

    /// The mark holds a colon, so bare YAML text has to be put in quotes first.
    fn with_quotes(&self, note: &Parsed) -> Result<String> {
        let ends: Vec<usize> = self.news(note)?.iter().map(|secret| secret.span.end).collect();
        let values = note.front.entries.iter().flat_map(|entry| entry.values.iter().zip(&entry.places));
        let bare = values.filter(|(_, (style, span))| {
            matches!(style, Style::Plain | Style::Flow)
                && ends.iter().any(|end| (span.start + 1..=span.end).contains(end))
        });
        if ends.iter().any(|end| *end < note.front.end) {
            note.require_sound_frontmatter()?;
        }
        Ok(edited(
            note.lines.text,
            bare.map(|(value, (_, span))| (span.clone(), serde_json::json!(value).to_string())).collect(),
        ))
    }

    fn with_marks(&self, note: &Parsed) -> Result<String> {
        let text = note.lines.text;
        // A secret's own mark replaces the note's list, so it has to repeat that.
        let inherited = note.entity(&self.subject)?.list(Field::KnownTo).map(literal).collect::<Vec<_>>().join(", ");
        let mark = |secret: Secret| {
            let written = text.get(secret.span.clone()).unwrap_or_default();
            let (words, list) = known::split(written).unwrap_or((written, &inherited));
            let known = KnownTo::read(list);
            let new = self.names.iter().map(String::as_str).filter(|name| !known.names.contains(&fold_phrase(name)));
            let names: Vec<&str> = match known.except.is_empty() {
                true => list.split(", ").filter(|name| !name.is_empty()).chain(new).collect(),
                false if self.is_to_party() => known.names.iter().map(String::as_str).chain(new).collect(),
                false => new.chain([list]).collect(),
            };
            let is_single_quoted = secret.span.end < note.front.end && text[secret.span.end..].starts_with('\'');
            let names = names.join(", ").replace('\'', if is_single_quoted { "’" } else { "'" });
            (secret.span.start + words.len()..secret.span.end, format!(" (known to: {names})"))
        };
        Ok(edited(text, self.news(note)?.into_iter().map(mark).collect()))
    }

    /// That `after` differs from `note` only in who knows the chosen secrets.
    fn prove(&self, note: &Parsed, after: &Parsed) -> Result<()> {
        let outline = |note: &Parsed| {
            let secrets = note.secrets().into_iter().map(|it| (fold_phrase(&it.text), it.known_to));
            let secrets: Vec<_> =
                secrets.map(|(text, known)| (Some(known).filter(|_| !self.secrets.contains(&text)), text)).collect();
            let open: Vec<String> = note.note.entities.iter().flat_map(|it| it.open_texts()).map(fold_phrase).collect();
            (secrets, open, note.front.entries.len())
        };
        let line = self.news(note)?.first().map_or(1, |secret| secret.line);
        let unmarked = self.news(after)?.first().map(|secret| secret.line);
        ensure!(
            unmarked.is_none() && note.stands_like(after) && outline(note) == outline(after),
            "the secret on line {} cannot be marked; put `(known to: ...)` after it by hand",
            unmarked.unwrap_or(line)
        );
        Ok(())
    }
}

/// `text` with each span replaced. Of two that overlap, the later is passed over.
fn edited(text: &str, mut edits: Vec<(Span, String)>) -> String {
    edits.sort_by_key(|(span, _)| span.start);
    let (mut new, mut from) = (String::new(), 0);
    for (span, words) in edits {
        if let Some(before) = text.get(from..span.start) {
            new.extend([before, &words]);
            from = span.end;
        }
    }
    new + text.get(from..).unwrap_or_default()
}
