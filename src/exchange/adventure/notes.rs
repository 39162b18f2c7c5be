//! A draft as notes for one vault: their keys, their sections and their citations.

use super::draft::{Draft, Subject};
use super::forms::says;
use super::names::{key, position_in};
use super::paragraph::Form;
use super::source::Unit;
use crate::campaign::{Campaign, EntityId, Field, Kind, Stage};
use crate::text::vocabulary::DWELLING_CUES;
use crate::text::{Prose, fold_phrase};
use crate::update::{NewNote, Part};

impl Draft {
    /// Its scenarios follow those that the vault has, and the first begins if none is being played.
    pub fn notes(&self, campaign: &Campaign) -> Vec<NewNote> {
        let orders = campaign.of_kind(Kind::Scenario).filter_map(|id| campaign[id].order());
        let mut order = orders.fold(0.0, f64::max).floor();
        let opener = self.of_kind(Kind::Scenario).next().filter(|_| campaign.current_scenario().is_none());
        let is_upcoming =
            |part: &Subject| part.kind == Kind::Scenario && opener.is_none_or(|first| first.name != part.name);
        let mut notes = Vec::new();
        for subject in
            [Kind::Lore, Kind::Scenario, Kind::Npc, Kind::Location].into_iter().flat_map(|kind| self.of_kind(kind))
        {
            let (mut values, mut references) = (Vec::new(), Vec::new());
            let field = if subject.kind == Kind::Location { "parent" } else { "location" };
            references.extend(self.place_of(subject).map(|place| (field, place)));
            let mut body = body(subject);
            if let Some(sentence) = self.introduction(subject) {
                // "Ashby is a village on the river" says all that "A village" does.
                body.retain(
                    |part| !matches!(part, Part::Text(gloss) if fold_phrase(sentence).contains(&fold_phrase(gloss))),
                );
                body.push(Part::Text(sentence.to_owned()));
            }
            if subject.kind == Kind::Scenario {
                order += 1.0;
                references.push(("adventure", self.title.clone()));
                let stage = if is_upcoming(subject) { Stage::Upcoming } else { Stage::Current };
                values.extend([("status", stage.to_string()), ("order", order.to_string())]);
                values.extend(subject.goal.as_deref().or(subject.implied_goal()).map(|goal| ("goal", goal.to_owned())));
            } else {
                let appears =
                    |scenario: &&Subject| subject.kind == Kind::Lore || scenario.mention_of(subject).is_some();
                let parts: Vec<String> =
                    self.of_kind(Kind::Scenario).filter(appears).map(|each| self.name_in(each, campaign)).collect();
                let debut = self.debut(subject).filter(|part| subject.kind != Kind::Lore && is_upcoming(part));
                references.extend(debut.map(|part| ("waits_for", self.name_in(part, campaign))));
                // Nothing under this heading is read as prose, so the titles of later scenarios stay unseen.
                body.extend((!parts.is_empty()).then(|| Part::Heading("Mentioned in".to_owned())));
                body.extend(parts.into_iter().map(Part::Item));
            }
            values.push(("source", format!("{}, {}", self.title, self.citation(subject))));
            notes.push(NewNote { name: self.name_in(subject, campaign), kind: subject.kind, values, references, body });
        }
        notes
    }

    /// The place in which the first scenario opens.
    pub fn start(&self) -> Option<String> {
        self.place_of(self.of_kind(Kind::Scenario).next()?)
    }

    /// Another adventure may have had a "Part 4: Conclusion" too.
    fn name_in(&self, subject: &Subject, campaign: &Campaign) -> String {
        let is_anothers = |id: EntityId| {
            let is_ours = campaign[id]
                .text(Field::Mechanics)
                .is_some_and(|source| fold_phrase(&source).starts_with(&fold_phrase(&self.title)));
            key(&campaign[id].name) == key(&subject.name) && !is_ours
        };
        match subject.kind {
            Kind::Scenario if campaign.of_kind(Kind::Scenario).any(is_anothers) => {
                format!("{}: {}", self.title, subject.name)
            }
            _ => subject.name.clone(),
        }
    }

    /// The note that brings someone or somewhere into the story: the overview, or a scenario.
    fn debut(&self, subject: &Subject) -> Option<&Subject> {
        // The miller's note may name the mill before any scenario does, and he needs it to stand in.
        let is_tied = |other: &&Subject| {
            other.kind < Kind::Lore
                && (other.mention_of(subject).is_some() || other.place.as_ref() == Some(&subject.name))
        };
        let tied: Vec<&Subject> = self.subjects.iter().filter(is_tied).chain([subject]).collect();
        let mut parts = self.of_kind(Kind::Lore).chain(self.of_kind(Kind::Scenario));
        parts.find(|part| tied.iter().any(|each| part.mention_of(each).is_some()))
    }

    /// The sentence that brings in a name with no heading. It comes from no later part than the note's own.
    fn introduction(&self, subject: &Subject) -> Option<&str> {
        let paragraph = self.debut(subject).filter(|_| subject.is_passing)?.mention_of(subject)?;
        Prose::read(&paragraph.text)
            .sentence_texts()
            .find(|each| position_in(each, &subject.name, subject.kind).is_some())
    }

    /// Where a scenario opens, or someone is said to live or work. A guess would make people absent.
    fn place_of(&self, subject: &Subject) -> Option<String> {
        let first_in = |text: &str| {
            let places = self
                .of_kind(Kind::Location)
                .filter_map(|place| Some((position_in(text, &place.name, place.kind)?, &place.name)));
            places.min().map(|(_, name)| name.clone())
        };
        subject.place.clone().or_else(|| match subject.kind {
            Kind::Scenario => subject.open().find_map(|each| first_in(&each.text)),
            Kind::Npc => {
                let phrase = fold_phrase(&subject.open().next()?.text);
                let words: Vec<&str> = phrase.split(' ').collect();
                // The cue comes just before the name: "lives at the Pippin Inn".
                let follows_cue = |place: &&Subject| {
                    let name = key(&place.name);
                    let rest = |at: usize| key(&words.get(at..).unwrap_or_default().join(" ")) + " ";
                    let mut cues =
                        words.windows(2).enumerate().filter(|(_, pair)| says(&DWELLING_CUES, &pair.join(" ")));
                    cues.any(|(at, _)| rest(at + 2).starts_with(&format!("{name} ")))
                };
                self.of_kind(Kind::Location).find(follows_cue).map(|place| place.name.clone())
            }
            _ => None,
        })
    }

    /// "p. 3", "pp. 2-4, 7" or "lines 10-32".
    fn citation(&self, subject: &Subject) -> String {
        const MOST: usize = 6;
        let cited: Vec<usize> = subject.cited.iter().copied().collect();
        // Paragraphs that follow each other start some lines apart.
        let reach = if self.unit == Unit::Page { 1 } else { 8 };
        let run = |run: &[usize]| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run.iter().map(usize::to_string).collect(),
        };
        let runs: Vec<String> = cited.chunk_by(|a, b| b - a <= reach).take(MOST).map(run).collect();
        let word = match (self.unit, cited.len() > 1) {
            (Unit::Page, false) => "p.",
            (Unit::Page, true) => "pp.",
            (Unit::Line, false) => "line",
            (Unit::Line, true) => "lines",
        };
        format!("{word} {}", if runs.is_empty() { "1".to_owned() } else { runs.join(", ") })
    }
}

fn body(subject: &Subject) -> Vec<Part> {
    let mut parts: Vec<Part> = Vec::new();
    let drop_bare_heading = |parts: &mut Vec<Part>| _ = parts.pop_if(|last| matches!(last, Part::Heading(_)));
    for paragraph in subject.open() {
        let text = paragraph.text.clone();
        let part = match paragraph.form {
            Form::Heading(_) => {
                drop_bare_heading(&mut parts);
                Part::Heading(text)
            }
            Form::ReadAloud => Part::Quote(text),
            Form::Item => Part::Item(text),
            _ => Part::Text(text),
        };
        parts.push(part);
    }
    for (form, title) in [(Form::Secret, "Secrets"), (Form::Stats, "Stat block")] {
        drop_bare_heading(&mut parts);
        parts.push(Part::Heading(title.to_owned()));
        parts.extend(
            subject.paragraphs.iter().filter(|each| each.form == form).map(|each| Part::Item(each.text.clone())),
        );
    }
    drop_bare_heading(&mut parts);
    parts
}
