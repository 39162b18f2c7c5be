//! Divides a module at its headings, and decides what each section is.

use super::names::Names;
use super::paragraph::{Form, Paragraph};
use crate::campaign::{Kind, capitalised};
use crate::text::fold_phrase;
use crate::text::vocabulary::{
    FUNCTION_WORDS, KIND_WORDS, MODULE_DIVISIONS, MODULE_HEADINGS, MODULE_KEYS, MODULE_NUMBERS,
};
use crate::vault::visibility::is_secret_title;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Numbering {
    /// "Chapter 2", "Act Three".
    Division,
    /// "B4.", "Area 7": a key to a map.
    Key,
    Appendix,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Heading {
    /// Without markup, and not in capitals.
    pub whole: String,
    /// Without its number.
    pub name: String,
    numbering: Option<Numbering>,
}

impl Heading {
    pub fn read(written: &str) -> Self {
        let is_shouted = !written.contains(char::is_lowercase);
        // A note's name is read without its asides, such as "(Level 2)".
        let main = written.split('(').next().filter(|main| main.contains(char::is_alphanumeric)).unwrap_or(written);
        let plain = main.replace(|c: char| !c.is_alphanumeric() && !"'’-–—,.:&!?".contains(c), " ").replace("..", " ");
        let plain = plain.trim_end_matches(|c: char| !c.is_alphanumeric() && !"!?".contains(c));
        let mut words: Vec<String> = Vec::new();
        for word in plain.split_whitespace() {
            let small = word.to_lowercase();
            let opens = words.last().is_none_or(|last| last.ends_with([':', '.']));
            words.push(match is_shouted && !small.trim_end_matches([':', '.']).chars().all(|c| "ivx".contains(c)) {
                true if !opens && FUNCTION_WORDS.has(&small) && !MODULE_NUMBERS.has(&small) => small,
                true => capitalised(&small),
                false => word.to_owned(),
            });
        }
        let key = |at: usize| words.get(at).map(|word| fold_phrase(word)).unwrap_or_default();
        let is_number = |word: &str| word.len() <= 4 && word.contains(|c: char| c.is_ascii_digit());
        let is_counted = is_number(&key(1)) || MODULE_NUMBERS.has(&key(1)) || key(1).len() == 1;
        let (numbering, length) = match key(0).as_str() {
            "appendix" => (Some(Numbering::Appendix), 1 + usize::from(is_counted)),
            word if is_counted && MODULE_DIVISIONS.has(word) => (Some(Numbering::Division), 2),
            word if is_counted && MODULE_KEYS.has(word) => (Some(Numbering::Key), 2),
            word if is_number(word) && words.len() > 1 => (Some(Numbering::Key), 1),
            _ => (None, 0),
        };
        let (whole, rest) = (words.join(" "), words.get(length..).unwrap_or_default().join(" "));
        let name = rest.trim_start_matches(['-', '–', '—', ' ']);
        Self { name: if name.is_empty() { whole.clone() } else { name.to_owned() }, whole, numbering }
    }

    pub fn is_division(&self) -> bool {
        self.numbering == Some(Numbering::Division)
    }

    /// Whether it heads one of the module's main parts, wherever it stands.
    pub fn is_major(&self) -> bool {
        matches!(self.numbering, Some(Numbering::Division | Numbering::Appendix))
            || self.listed_kind().is_some()
            || matches!(self.topic(), Some("skip" | "spoiler" | "opening" | "ending"))
    }

    /// The name alone, in "Odo Pellam, Ferryman".
    pub fn bare_name(&self) -> &str {
        let name = self.name.split([',', ':', '—', '–']).next().unwrap_or_default();
        name.split(" - ").next().unwrap_or_default().trim()
    }

    pub fn topic(&self) -> Option<&'static str> {
        let phrase = fold_phrase(&self.name);
        let last = phrase.rsplit(' ').next().filter(|_| phrase.split(' ').count() <= 2);
        MODULE_HEADINGS.group(&phrase).or_else(|| MODULE_HEADINGS.group(last?))
    }

    /// What the sections under "Dramatis Personae" or "Places in the Valley" are.
    fn listed_kind(&self) -> Option<Kind> {
        let phrase = fold_phrase(&self.name);
        let main =
            [" of ", " in "].iter().fold(phrase.as_str(), |rest, joint| rest.split(joint).next().unwrap_or(rest));
        let last = main.rsplit(' ').next().filter(|word| word.ends_with('s') || matches!(*word, "people" | "cast"));
        let kind = KIND_WORDS.group(main).or_else(|| KIND_WORDS.group(last?))?.parse().ok()?;
        matches!(kind, Kind::Npc | Kind::Location).then_some(kind)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Skipped,
    /// For the game master alone.
    Spoiler,
    Scenario,
    Entity(Kind),
    /// Its own sections are of this kind.
    Listing(Kind),
    /// It belongs to whatever it stands under.
    Part,
}

#[derive(Debug)]
pub(super) struct Section {
    pub heading: Heading,
    pub role: Role,
    pub parent: Option<usize>,
    pub at: usize,
    pub paragraphs: Vec<Paragraph>,
    level: usize,
}

/// The module's title, if it has one, and its sections. The first holds what comes before any heading.
pub(super) fn outline(paragraphs: Vec<Paragraph>, names: &Names) -> (Option<String>, Vec<Section>) {
    let section =
        |heading, level, at| Section { heading, role: Role::Part, parent: None, at, paragraphs: Vec::new(), level };
    let mut sections = vec![section(Heading::default(), usize::MAX, 1)];
    let mut title = None;
    for (index, paragraph) in paragraphs.into_iter().enumerate() {
        let Form::Heading(level) = paragraph.form else {
            sections.last_mut().into_iter().for_each(|last| last.paragraphs.push(paragraph.clone()));
            continue;
        };
        let heading = Heading::read(&paragraph.text);
        if index < 3 && sections.len() == 1 && title.is_none() && !heading.is_major() && heading.numbering.is_none() {
            title = Some(heading.whole);
        } else if let Some(last) = sections.last_mut().filter(|last| {
            last.heading.is_division()
                && last.heading.name == last.heading.whole
                && last.paragraphs.is_empty()
                && !heading.is_major()
        }) {
            // "Chapter 1" stands on a line above its title.
            last.heading = Heading::read(&format!("{}: {}", last.heading.whole, heading.whole));
        } else {
            // A subtitle in large type is above nothing.
            let parent = sections.iter().rposition(|outer| outer.level < level);
            let is_apart = heading.is_division() || heading.numbering == Some(Numbering::Appendix);
            let parent = parent
                .filter(|outer| !is_apart || sections.get(*outer).is_some_and(|outer| outer.heading.is_division()));
            sections.push(Section { parent, ..section(heading, level, paragraph.at[0]) });
        }
    }
    let has_divisions = sections.iter().any(|section| section.heading.is_division());
    for index in 1..sections.len() {
        let role = sections
            .get(index)
            .map(|own| role_of(own, own.parent.and_then(|at| sections.get(at)), names, has_divisions));
        sections.get_mut(index).into_iter().zip(role).for_each(|(own, role)| own.role = role);
    }
    (title, sections)
}

fn role_of(section: &Section, parent: Option<&Section>, names: &Names, has_divisions: bool) -> Role {
    let (heading, outer) = (&section.heading, parent.map(|parent| parent.role));
    let by_name = names.kind_of(heading.bare_name());
    let is_named = heading.numbering.is_some() || names.get(heading.bare_name()).is_some();
    // "The Hidden Door" is an inn.
    let is_secret = is_secret_title(&heading.name) && !(by_name.is_some() && names.get(heading.bare_name()).is_some());
    let is_phrase = heading.name.split(' ').skip(1).any(|word| word != "of" && FUNCTION_WORDS.has(word));
    match (outer, heading.topic()) {
        _ if heading.is_division() => Role::Scenario,
        (Some(role @ (Role::Skipped | Role::Spoiler)), topic) if topic != Some("opening") => role,
        (_, Some("skip")) => Role::Skipped,
        _ if is_secret => Role::Spoiler,
        (None | Some(Role::Part), Some("spoiler")) => Role::Spoiler,
        (None, Some("ending")) => Role::Scenario,
        (_, Some(_)) => Role::Part,
        _ if let Some(kind) = heading.listed_kind() => Role::Listing(kind),
        (Some(Role::Listing(kind)), _) => Role::Entity(by_name.filter(|_| is_named).unwrap_or(kind)),
        (None, _) if heading.numbering == Some(Numbering::Appendix) => Role::Spoiler,
        (None, _) if !has_divisions && by_name != Some(Kind::Npc) => Role::Scenario,
        _ if heading.numbering == Some(Numbering::Key) => Role::Entity(by_name.unwrap_or(Kind::Location)),
        // "Searching the Mill" is no place.
        _ => by_name.filter(|_| is_named || !is_phrase).map_or(Role::Part, Role::Entity),
    }
}
