//! Turns keys and blocks into an entity's facts and passages.

use super::entity::{Tense, known_in};
use super::outline::{Placed, field_of};
use super::title::capitalised;
use super::{Fact, Field, Kind, Origin, Passage, Secrecy};
use crate::text::Trigger;
use crate::text::vocabulary::{DEATH_KEYS, HOME_KEYS, PLANNED_MARKS, STAT_PHRASES, SUMMARY_HEADINGS};
use crate::text::{List, Span, fold_phrase, pieces};
use crate::vault::visibility::known::{self, KnownTo};
use crate::vault::visibility::{self, Ground, Visibility};
use crate::vault::{Form, Keyed, Settings, plain_text, yaml};

/// Long enough to make sense alone, and short enough to fit a tight budget.
const PASSAGE_BYTES: usize = 260;
const LONGEST_PASSAGE: usize = 1200;

#[derive(Default)]
pub(super) struct Extract {
    pub facts: Vec<Fact>,
    pub passages: Vec<Passage>,
}

impl Extract {
    pub(super) fn add_key(&mut self, Keyed { entry, ground, is_plugin }: &Keyed, settings: &Settings) {
        // A pattern's marks are no markdown.
        let is_trigger = field_of(&entry.key, settings).is_some_and(Field::is_trigger_list);
        let text =
            |value: &String| if is_trigger && Trigger::is_pattern(value) { value.clone() } else { plain_text(value) };
        let texts = entry.values.iter().map(text).zip(entry.places.iter().map(|(_, span)| span.clone()));
        let (values, spans): (Vec<String>, Vec<Span>) = texts.filter(|(value, _)| !value.is_empty()).unzip();
        let links: Vec<String> = entry.values.iter().flat_map(|value| links_in(value)).collect();
        let (origin, key) = match is_plugin {
            true => (Origin::Plugin, entry.key.split_once(' ').map_or("", |(_, key)| key)),
            false => (Origin::Key, entry.key.as_str()),
        };
        // In a list of named paragraphs, each is under `desc`.
        let key = key.strip_suffix(" desc").unwrap_or(key);
        let (field, is_hidden) = (field_of(key, settings), ground.is_some_and(Ground::hides));
        let passage = |text: String, span: Span| Passage {
            text,
            label: Some(capitalised(key))
                .filter(|_| !is_hidden || ground.is_some_and(|it| it.carrier != visibility::Carrier::Key)),
            topic: field,
            line: entry.line,
            span,
            secrecy: Secrecy { ground: *ground, known_to: KnownTo::default() },
            is_done: false,
            tense: Tense::Told,
            is_key: true,
            is_sequel: false,
            links: links.clone(),
        };
        let joined =
            || passage(values.join(", "), spans.first().map_or(0, |it| it.start)..spans.last().map_or(0, |it| it.end));
        match field {
            _ if values.is_empty() && field != Some(Field::Tags)
                || *is_plugin && !entry.key.starts_with("data ") && field != Some(Field::Type) => {}
            _ if is_hidden => {
                let told = values.iter().zip(&spans).filter(|(text, _)| yaml::flag(text).is_none());
                told.for_each(|(text, span)| self.add_passage(passage(text.clone(), span.clone())))
            }
            Some(Field::Tags) => {
                self.facts.push(Fact { values: entry.values.clone(), ..Fact::new(Field::Tags, "", entry.line, origin) })
            }
            None if DEATH_KEYS.has(key) => {
                let is_so = |value: &String| yaml::flag(value).unwrap_or(value.contains(|c: char| c.is_ascii_digit()));
                let death = Fact { is_fallback: true, ..Fact::new(Field::Status, "dead", entry.line, origin) };
                self.facts.extend(values.iter().any(is_so).then_some(death));
            }
            // A flag.
            Some(Field::Secret) => {}
            // `role: player` says what the note is, and nothing of them.
            Some(Field::Role) if values.iter().all(|value| Kind::named(value).is_some_and(Kind::is_person)) => {}
            // Map coordinates.
            Some(Field::Location) if values.iter().all(|value| value.parse::<f64>().is_ok()) => {}
            Some(field) => {
                if field.is_prose() {
                    self.add_passage(joined());
                }
                let (line, is_fallback) = (entry.line, HOME_KEYS.has(key));
                self.add_fact(Fact { field, values: values.clone(), links: links.clone(), line, origin, is_fallback });
            }
            None if !links.is_empty() || values.iter().any(|value| value.split(' ').count() >= 4) => {
                self.add_passage(joined())
            }
            None => {}
        }
    }

    /// `depth` is how many of the block's headings name the entity or stand above it.
    pub(super) fn add_block(&mut self, placed: &Placed, depth: usize, whole_trail: bool, settings: &Settings) {
        let (block, is_hidden) = (&placed.block, placed.block.is_hidden());
        if !is_hidden {
            self.facts.extend(block.tags.iter().map(|tag| Fact::new(Field::Tags, tag, block.line, Origin::Tag)));
        }
        let is_title = matches!(block.form, Form::Heading(_) | Form::Callout);
        // A secret's title may itself give it away, and is then worth checking for.
        let tells = is_hidden && block.text.split(' ').count() > 4;
        let is_only_a_cue = block.ground.is_some() && visibility::is_only_a_cue(&block.text);
        if block.text.is_empty() || (is_title && !tells) || is_only_a_cue || placed.topic == Some(Field::Mechanics) {
            return;
        }
        if block.ground.is_none() && is_attack(&block.text) {
            return;
        }
        let trail = placed.trail.get(depth..).unwrap_or_default();
        let title = placed.label.as_ref().or(trail.last());
        // Of "Location / Affiliation", the first is answered first.
        let field_in =
            |title: &String| field_of(title, settings).or_else(|| field_of(title.split_once(['/', '&'])?.0, settings));
        let field = title.and_then(field_in).filter(|_| !is_hidden);
        if let Some(field) = field {
            let origin = if block.label.is_some() { Origin::Label } else { Origin::Heading };
            let is_short = block.text.len() <= if origin == Origin::Label { 120 } else { 50 };
            let opening = block.text.split(['.', ';', '—', '(']).next().unwrap_or_default().trim();
            let is_told = is_short || field.is_prose() || origin == Origin::Label;
            if is_told || opening.len() <= 50 && matches!(field, Field::Status | Field::Location) {
                self.add_fact(Fact {
                    field,
                    values: vec![if is_told { &block.text } else { opening }.to_owned()],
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
            {
                return;
            }
        }
        let label = if whole_trail {
            Some(trail.iter().chain(&placed.label).map(String::as_str).collect::<Vec<_>>().join(", "))
                .filter(|label| !label.is_empty())
        } else {
            title.cloned().filter(|title| !(is_hidden && visibility::is_secret_title(title)))
        };
        let passage = Passage {
            text: block.text.clone(),
            label,
            topic: placed.topic,
            line: block.line,
            span: block.span.clone(),
            secrecy: Secrecy { ground: block.ground, known_to: KnownTo::default() },
            is_done: block.form == Form::Done,
            tense: if block.is_unticked { Tense::Planned } else { tense_under(trail.iter().chain(&placed.label)) },
            is_key: false,
            is_sequel: false,
            links: block.links.iter().chain(&placed.links).cloned().collect(),
        };
        self.add_passage(passage);
    }

    fn add_fact(&mut self, mut fact: Fact) {
        fact.values
            .iter_mut()
            .for_each(|value| value.truncate(known::split(value).map_or(value.len(), |(rest, _)| rest.len())));
        self.facts.push(fact);
    }

    fn add_passage(&mut self, mut passage: Passage) {
        let whole = std::mem::take(&mut passage.text);
        let (text, list) = known::split(&whole).unwrap_or((&whole, ""));
        passage.secrecy.known_to = KnownTo::read(list);
        let is_secret = passage.secrecy.ground.is_some_and(|ground| ground.visibility == Visibility::Secret);
        passage.topic = is_secret.then_some(Field::Secret).or(passage.topic);
        let parts = pieces(text, if is_secret { LONGEST_PASSAGE / 2 } else { PASSAGE_BYTES }, LONGEST_PASSAGE);
        let part =
            |(index, text): (usize, &str)| Passage { text: text.to_owned(), is_sequel: index > 0, ..passage.clone() };
        self.passages.extend(parts.enumerate().map(part));
    }

    /// Applies what the note says of all its passages. `whole` is the mark that covers them all.
    pub(super) fn finish(&mut self, whole: Option<Ground>) {
        let known = known_in(self.facts.iter().filter(|fact| fact.field == Field::KnownTo));
        for Passage { secrecy, .. } in &mut self.passages {
            secrecy.ground = secrecy.ground.max(whole.filter(|whole| whole.hides()));
            let is_revealable = secrecy.ground.is_some_and(|it| it.visibility == Visibility::Secret)
                || whole.is_some_and(Ground::hides);
            // A comment is the game master's own remark, whatever the party has learned.
            let is_remark = secrecy.ground.is_some_and(|it| it.carrier == visibility::Carrier::Comment);
            if is_revealable && !is_remark && secrecy.known_to.is_empty() {
                secrecy.known_to.clone_from(&known);
            }
        }
        self.facts.sort_by_key(|fact| (fact.is_fallback, fact.origin));
    }
}

/// The innermost title that says anything decides, but all that is under a plan is planned.
fn tense_under<'t>(titles: impl Iterator<Item = &'t String>) -> Tense {
    titles.fold(Tense::Told, |outer, title| {
        let is = |list: &List, wanted: &str| list.any_in(title, |group| group == wanted);
        match outer {
            Tense::Planned => outer,
            _ if is(&PLANNED_MARKS, "ahead") => Tense::Planned,
            _ if is(&SUMMARY_HEADINGS, "earlier") => Tense::Recalled,
            _ if is(&SUMMARY_HEADINGS, "own") => Tense::Summed,
            _ => outer,
        }
    })
}

/// A line of a stat block, under whatever heading it stands: "Bite. +4 to hit, 1d6 piercing".
fn is_attack(text: &str) -> bool {
    memchr::memchr(b'+', text.as_bytes()).is_some()
        && text.contains(|c: char| c.is_ascii_digit())
        && STAT_PHRASES.is_in(text)
}

fn links_in(value: &str) -> impl Iterator<Item = String> + '_ {
    value
        .split("[[")
        .skip(1)
        .filter_map(|rest| rest.split_once("]]"))
        .filter_map(|(link, _)| link.split('|').next())
        .map(str::to_owned)
}
