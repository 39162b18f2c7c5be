//! Shares a module's text out among its scenarios, people and places.

use std::collections::BTreeSet;

use super::forms::{self, labelled, says};
use super::names::{Names, key, position_in};
use super::outline::{Heading, Role, Section, outline};
use super::paragraph::{Form, Paragraph};
use super::source::{Source, Unit};
use crate::campaign::{Kind, capitalised};
use crate::text::vocabulary::{GOAL_CUES, MODULE_HEADINGS, TABLE_TALK};
use crate::text::{Prose, fold_phrase};

/// The note on the adventure as a whole comes first.
const OVERVIEW: usize = 0;

/// What will be one note.
#[derive(Debug)]
pub(super) struct Subject {
    pub name: String,
    pub kind: Kind,
    pub paragraphs: Vec<Paragraph>,
    /// Pages or lines.
    pub cited: BTreeSet<usize>,
    /// The place under whose heading it stands, or the first one under its own.
    pub place: Option<String>,
    /// As the module states it, or as a model does.
    pub goal: Option<String>,
    /// It has no heading, and is only named in passing.
    pub is_passing: bool,
}

impl Subject {
    pub fn open(&self) -> impl Iterator<Item = &Paragraph> {
        self.paragraphs.iter().filter(|each| !matches!(each.form, Form::Secret | Form::Stats))
    }

    /// The first open paragraph that names `other`.
    pub fn mention_of(&self, other: &Self) -> Option<&Paragraph> {
        self.open().find(|each| position_in(&each.text, &other.name, other.kind).is_some())
    }

    /// The last sentence that says what the party has to do.
    pub fn implied_goal(&self) -> Option<&str> {
        let told = self.open().filter(|each| each.form != Form::ReadAloud);
        let sentences = told.flat_map(|each| Prose::read(&each.text).sentence_texts().collect::<Vec<_>>());
        sentences.filter(|sentence| says(&GOAL_CUES, sentence) && says(&TABLE_TALK, sentence)).last()
    }
}

pub struct Draft {
    pub title: String,
    pub(super) subjects: Vec<Subject>,
    pub(super) names: Names,
    pub(super) unit: Unit,
}

/// Whose the text under a heading is.
#[derive(Clone, Copy, Default)]
struct Owners {
    subject: usize,
    scenario: Option<usize>,
}

impl Draft {
    /// `None` when there is no prose. `fallback` is the title of a module that has none.
    pub fn new(source: Source, fallback: &str) -> Option<Self> {
        let paragraphs = forms::mark(source.paragraphs);
        paragraphs.iter().find(|each| !matches!(each.form, Form::Heading(_)))?;
        let names = Names::gather(&paragraphs);
        let (title, sections) = outline(paragraphs, &names);
        let title = title.unwrap_or_else(|| Heading::read(&fallback.replace('-', " ").to_uppercase()).whole);
        let mut draft = Self { title: title.clone(), subjects: Vec::new(), names, unit: source.unit };
        draft.subject(&title, Kind::Lore);
        let mut owners: Vec<Owners> = Vec::new();
        for section in &sections {
            let outer = section.parent.and_then(|at| owners.get(at)).copied().unwrap_or_default();
            owners.push(draft.take(section, outer));
        }
        draft.settle_scenarios();
        let recurring = draft.names.iter().filter(|name| name.count >= 2);
        let recurring: Vec<_> =
            recurring.filter_map(|name| Some((name.written.clone(), draft.names.kind_of(&name.written)?))).collect();
        recurring.iter().for_each(|(name, kind)| _ = draft.add_name(name, *kind));
        Some(draft)
    }

    pub(super) fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Subject> {
        self.subjects.iter().filter(move |subject| subject.kind == kind)
    }

    /// The one of this name, which is new if there was none.
    fn subject(&mut self, name: &str, kind: Kind) -> usize {
        let known = self.subjects.iter().position(|known| known.kind == kind && key(&known.name) == key(name));
        known.unwrap_or_else(|| {
            let (name, cited) = (name.to_owned(), BTreeSet::new());
            self.subjects.push(Subject {
                name,
                kind,
                paragraphs: Vec::new(),
                cited,
                place: None,
                goal: None,
                is_passing: false,
            });
            self.subjects.len() - 1
        })
    }

    fn give(&mut self, to: usize, paragraph: Paragraph) {
        if let Some(subject) = self.subjects.get_mut(to) {
            subject.cited.extend(paragraph.at);
            subject.paragraphs.push(paragraph);
        }
    }

    fn take(&mut self, section: &Section, outer: Owners) -> Owners {
        let Section { heading, role, at, .. } = section;
        let heading_as = |text: &str, form| Paragraph { text: text.to_owned(), form, at: [*at; 2] };
        let opens_with_stats = section.paragraphs.first().is_some_and(|first| first.form == Form::Stats);
        let mut paragraphs = section.paragraphs.clone();
        let mut own = outer;
        match *role {
            Role::Skipped => return own,
            Role::Spoiler => {
                paragraphs.iter_mut().filter(|each| each.form != Form::Stats).for_each(|each| each.form = Form::Secret)
            }
            Role::Scenario => {
                let number = self.of_kind(Kind::Scenario).count() + 1;
                let mut name = if heading.is_division() {
                    heading.whole.clone()
                } else {
                    format!("Part {number}: {}", heading.name)
                };
                // Each act has a "Scene 1".
                if self.of_kind(Kind::Scenario).any(|known| key(&known.name) == key(&name)) {
                    name = format!("Part {number}: {name}");
                }
                own.subject = self.subject(&name, Kind::Scenario);
                own.scenario = Some(own.subject);
            }
            Role::Entity(kind) => {
                let is_new = !self.of_kind(kind).any(|known| key(&known.name) == key(heading.bare_name()));
                own.subject = self.subject(heading.bare_name(), kind);
                let around = self.subjects.get(outer.subject).filter(|around| around.kind == Kind::Location && is_new);
                let around = around.map(|around| around.name.clone());
                self.subjects
                    .get_mut(own.subject)
                    .into_iter()
                    .for_each(|subject| subject.place = subject.place.take().or(around.clone()));
                if let Some(scenario) = outer.scenario.filter(|_| !opens_with_stats) {
                    self.share(section, own.subject, scenario, &mut own);
                }
            }
            Role::Part if heading.topic() == Some("goal") || heading.whole.is_empty() || opens_with_stats => {}
            Role::Part => self.give(own.subject, heading_as(&heading.name, Form::Heading(2))),
            Role::Listing(_) => {}
        }
        if own.subject != outer.subject {
            self.subjects.get_mut(own.subject).into_iter().for_each(|subject| _ = subject.cited.insert(*at));
        } else if opens_with_stats {
            self.give(own.subject, heading_as(&heading.name, Form::Stats));
        }
        for paragraph in paragraphs {
            let stated = labelled(&paragraph.text)
                .filter(|(label, _)| MODULE_HEADINGS.group(&fold_phrase(label)) == Some("goal"));
            let goal = stated.map(|(_, goal)| goal).or((heading.topic() == Some("goal")).then_some(&paragraph.text));
            let scenario = own.scenario.and_then(|at| self.subjects.get_mut(at));
            match scenario.zip(goal.filter(|goal| !goal.is_empty() && paragraph.form != Form::Secret)) {
                Some((scenario, goal)) if scenario.goal.is_none() => {
                    scenario.goal = Some(capitalised(goal));
                    scenario.cited.extend(paragraph.at);
                }
                // The story goes on below a stat block, with no heading to say so.
                _ if opens_with_stats && outer.scenario.is_some() && paragraph.form != Form::Stats => {
                    self.give(outer.subject, paragraph);
                }
                _ => self.give(own.subject, paragraph),
            }
        }
        own
    }

    /// A scenario describes someone or somewhere. If the story has named them before, their note is
    /// in play before that scenario is, so it takes only the first sentence and the rest stays behind.
    fn share(&mut self, section: &Section, subject: usize, scenario: usize, own: &mut Owners) {
        let Some(described) = self.subjects.get(subject) else { return };
        let is_earlier =
            |(at, other): &(usize, &Subject)| *at < scenario && matches!(other.kind, Kind::Lore | Kind::Scenario);
        let is_known =
            self.subjects.iter().enumerate().filter(is_earlier).any(|(_, other)| other.mention_of(described).is_some());
        let is_first = self.subjects.iter().position(|other| other.kind == Kind::Scenario) == Some(scenario);
        let is_named = self.subjects.get(scenario).is_some_and(|scenario| scenario.mention_of(described).is_some());
        let (name, kind, at) = (described.name.clone(), described.kind, [section.at; 2]);
        if let Some(scenario) = self.subjects.get_mut(scenario).filter(|_| kind == Kind::Location) {
            scenario.place.get_or_insert(name.clone());
        }
        let told = section.paragraphs.iter().find(|each| each.form == Form::Text);
        let first = told.and_then(|told| {
            Some(Paragraph { text: Prose::read(&told.text).sentence_texts().next()?.to_owned(), ..told.clone() })
        });
        if (is_known || subject < scenario) && !is_first {
            first.into_iter().for_each(|first| self.give(subject, first));
            self.subjects.get_mut(subject).into_iter().for_each(|subject| _ = subject.cited.insert(section.at));
            self.give(scenario, Paragraph { text: name, form: Form::Heading(2), at });
            own.subject = scenario;
        } else if !is_named {
            self.give(scenario, Paragraph { text: format!("See {name}."), form: Form::Item, at });
        }
    }

    /// An act with no text of its own is only a bracket around scenes. A module with no parts is one scenario.
    fn settle_scenarios(&mut self) {
        self.subjects.retain(|each| each.kind != Kind::Scenario || !each.paragraphs.is_empty() || each.goal.is_some());
        if self.of_kind(Kind::Scenario).next().is_none() {
            let only = self.subject(&format!("Part 1: {}", self.title), Kind::Scenario);
            let Some(overview) = self.subjects.get_mut(OVERVIEW) else { return };
            let open: Vec<Paragraph> = overview.paragraphs.extract_if(.., |each| each.form != Form::Secret).collect();
            open.into_iter().for_each(|paragraph| self.give(only, paragraph));
        }
    }

    /// Makes a note for a name that has no heading, from what the text calls it. Says whether it was new.
    pub(super) fn add_name(&mut self, name: &str, kind: Kind) -> bool {
        let is_same = |known: &Subject| {
            known.kind < Kind::Lore
                && (key(&known.name) == key(name)
                    || (!key(name).contains(' ') && position_in(name, &known.name, known.kind).is_some()))
        };
        let open = self.subjects.iter().flat_map(Subject::open);
        let mentions: Vec<[usize; 2]> =
            open.filter(|each| position_in(&each.text, name, kind).is_some()).map(|each| each.at).collect();
        let Some(&at) = mentions.iter().min().filter(|_| !self.subjects.iter().any(is_same)) else { return false };
        let (id, gloss) = (self.subject(name, kind), self.names.get(name).and_then(|known| known.gloss.clone()));
        gloss.into_iter().for_each(|text| self.give(id, Paragraph { text, form: Form::Text, at }));
        if let Some(subject) = self.subjects.get_mut(id) {
            subject.cited.extend(mentions.iter().map(|at| at[0]));
            subject.is_passing = true;
        }
        true
    }
}
