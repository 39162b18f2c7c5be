//! Turns keys and blocks into an entity's facts and passages.

use super::outline::{Placed, field_of};
use super::secrets;
use super::title::capitalised;
use super::{Fact, Field, Origin, Passage, Secrecy};
use crate::text::vocabulary::HOME_KEYS;
use crate::text::{Prose, clip, fold_phrase};
use crate::vault::{Entry, Form, Settings, plain_text, yaml};

/// Long enough to make sense alone, and short enough to fit a tight budget.
const PASSAGE_BYTES: usize = 260;
const LONGEST_PASSAGE: usize = 1200;

#[derive(Default)]
pub(super) struct Extract {
    pub facts: Vec<Fact>,
    pub passages: Vec<Passage>,
}

impl Extract {
    pub(super) fn add_entry(&mut self, entry: &Entry, origin: Origin, settings: &Settings) {
        let values: Vec<String> =
            entry.values.iter().map(|value| plain_text(value)).filter(|value| !value.is_empty()).collect();
        let links: Vec<String> = entry.values.iter().flat_map(|value| links_in(value)).collect();
        let key =
            if origin == Origin::Plugin { entry.key.split_once(' ').map_or("", |(_, key)| key) } else { &entry.key };
        let field = field_of(key, settings);
        let is_secret = field == Some(Field::Secret) || secrets::is_marked(key);
        let is_flag = values.first().is_some_and(|value| yaml::flag(value).is_some());
        let passage = |text: String| Passage {
            text,
            label: Some(capitalised(key)),
            topic: field,
            line: entry.line,
            secrecy: Secrecy::Open,
            is_done: false,
            is_sequel: false,
            links: links.clone(),
        };
        match field {
            Some(Field::Tags) => {
                self.facts.push(Fact { values: entry.values.clone(), ..Fact::new(Field::Tags, "", entry.line, origin) })
            }
            _ if values.is_empty()
                || (origin == Origin::Plugin && !entry.key.starts_with("data ") && field != Some(Field::Type)) => {}
            _ if is_secret && is_flag => {}
            _ if is_secret => {
                values.into_iter().for_each(|text| self.add_passage(Passage { label: None, ..passage(text) }, true))
            }
            // Map coordinates.
            Some(Field::Location) if values.iter().all(|value| value.parse::<f64>().is_ok()) => {}
            Some(field) => {
                if field.is_prose() {
                    self.add_passage(passage(values.join(", ")), false);
                } else {
                    let hidden = values.iter().flat_map(|value| secrets::split_sentences(value).1);
                    hidden.for_each(|text| self.add_passage(passage(text), true));
                }
                self.add_fact(Fact {
                    field,
                    values,
                    links: links.clone(),
                    line: entry.line,
                    origin,
                    is_fallback: HOME_KEYS.has(key),
                });
            }
            None if !links.is_empty()
                || values.iter().any(|value| value.split(' ').count() >= 4 || secrets::holds_secret(value)) =>
            {
                self.add_passage(passage(values.join(", ")), false)
            }
            None => {}
        }
    }

    /// `depth` is how many of the block's headings name the entity or stand above it.
    pub(super) fn add_block(&mut self, placed: &Placed, depth: usize, whole_trail: bool, settings: &Settings) {
        let block = &placed.block;
        if !placed.is_secret {
            self.facts.extend(block.tags.iter().map(|tag| Fact::new(Field::Tags, tag, block.line, Origin::Tag)));
        }
        let is_title = matches!(block.form, Form::Heading(_) | Form::Callout);
        // A secret's title may itself give it away, and is then worth checking for.
        let tells = placed.is_secret && block.text.split(' ').count() > 4;
        if block.text.is_empty() || (is_title && !tells) || placed.topic == Some(Field::Mechanics) {
            return;
        }
        let trail = placed.trail.get(depth..).unwrap_or_default();
        let title = placed.label.as_ref().or(trail.last());
        let field = title.and_then(|title| field_of(title, settings)).filter(|_| !placed.is_secret);
        if let Some(field) = field {
            let origin = if block.label.is_some() { Origin::Label } else { Origin::Heading };
            let is_short = block.text.len() <= if origin == Origin::Label { 120 } else { 50 };
            if is_short || field.is_prose() || origin == Origin::Label {
                self.add_fact(Fact {
                    field,
                    values: vec![block.text.clone()],
                    links: block.links.clone(),
                    line: block.line,
                    origin,
                    is_fallback: field == Field::Location
                        && title.is_some_and(|title| HOME_KEYS.has(&fold_phrase(title))),
                });
            }
            if !field.is_prose()
                && origin == Origin::Label
                && (block.text.split(' ').count() <= 4 || matches!(field, Field::Status | Field::Aliases | Field::Tags))
                && !whole_trail
                && !secrets::holds_secret(&block.text)
            {
                return;
            }
        }
        let label = if whole_trail {
            Some(trail.iter().chain(&placed.label).map(String::as_str).collect::<Vec<_>>().join(", "))
                .filter(|label| !label.is_empty())
        } else {
            title.cloned().filter(|title| !(placed.is_secret && secrets::is_marked(title)))
        };
        let passage = Passage {
            text: block.text.clone(),
            label,
            topic: placed.topic,
            line: block.line,
            secrecy: Secrecy::Open,
            is_done: block.form == Form::Done,
            is_sequel: false,
            links: block.links.clone(),
        };
        self.add_passage(passage, placed.is_secret);
    }

    /// Facts are shown freely, so they keep no secret sentence.
    fn add_fact(&mut self, mut fact: Fact) {
        for value in &mut fact.values {
            let (open, secret) = secrets::split_sentences(value);
            if !secret.is_empty() {
                fact.links.retain(|link| open.contains(link.as_str()));
            }
            *value = open;
        }
        fact.values.retain(|value| !value.is_empty());
        if !fact.values.is_empty() {
            self.facts.push(fact);
        }
    }

    fn add_passage(&mut self, passage: Passage, is_secret: bool) {
        let (open, secret) = if is_secret {
            (String::new(), vec![passage.text.clone()])
        } else {
            secrets::split_sentences(&passage.text)
        };
        let has_secret = !secret.is_empty();
        for (index, text) in chunks(&open).into_iter().enumerate() {
            let shown = if has_secret { fold_phrase(&text) } else { String::new() };
            let is_shown = |link: &&String| shown.contains(&fold_phrase(link.rsplit('/').next().unwrap_or(link)));
            let links = passage.links.iter().filter(|link| !has_secret || is_shown(link)).cloned().collect();
            self.passages.push(Passage {
                text,
                links,
                label: passage.label.clone(),
                secrecy: Secrecy::Open,
                is_sequel: index > 0,
                ..passage
            });
        }
        for text in secret {
            let (text, known_to) = secrets::split_known_to(&text).unwrap_or((&text, Vec::new()));
            for (index, text) in sentences_within(text, LONGEST_PASSAGE / 2).into_iter().enumerate() {
                let secrecy = Secrecy::Secret(known_to.clone());
                self.passages.push(Passage {
                    text,
                    secrecy,
                    is_sequel: index > 0,
                    topic: Some(Field::Secret),
                    label: passage.label.clone(),
                    links: passage.links.clone(),
                    ..passage
                });
            }
        }
    }

    /// Applies what the note says of all its secrets.
    pub(super) fn finish(&mut self, is_secret: bool) {
        let known: Vec<String> = self
            .facts
            .iter()
            .filter(|fact| fact.field == Field::KnownTo)
            .flat_map(Fact::list)
            .map(fold_phrase)
            .collect();
        // A mark at the end of a long paragraph speaks for all of its parts.
        let mut from_sequel = None;
        for passage in self.passages.iter_mut().rev() {
            match &mut passage.secrecy {
                Secrecy::Secret(own) if own.is_empty() => own.clone_from(&known),
                Secrecy::Open if is_secret => {
                    let unmarked = (passage.text.as_str(), from_sequel.take().unwrap_or_else(|| known.clone()));
                    let (text, own) = secrets::split_known_to(&passage.text).unwrap_or(unmarked);
                    from_sequel = passage.is_sequel.then(|| own.clone());
                    (passage.text, passage.secrecy) = (text.to_owned(), Secrecy::Secret(own));
                }
                _ => {}
            }
        }
        self.passages.retain(|passage| !passage.text.is_empty());
        self.facts.sort_by_key(|fact| (fact.is_fallback, fact.origin));
    }
}

fn chunks(text: &str) -> Vec<String> {
    sentences_within(text, PASSAGE_BYTES)
}

fn sentences_within(text: &str, limit: usize) -> Vec<String> {
    if text.len() <= limit {
        return (!text.is_empty()).then(|| text.to_owned()).into_iter().collect();
    }
    let mut chunks: Vec<String> = Vec::new();
    for sentence in Prose::read(text).sentence_texts() {
        match chunks.last_mut() {
            Some(last) if last.len() + sentence.len() < limit => last.extend([" ", sentence]),
            _ => chunks.push(clip(sentence, LONGEST_PASSAGE)),
        }
    }
    chunks
}

fn links_in(value: &str) -> impl Iterator<Item = String> + '_ {
    value
        .split("[[")
        .skip(1)
        .filter_map(|rest| rest.split_once("]]"))
        .filter_map(|(link, _)| link.split('|').next())
        .map(str::to_owned)
}
