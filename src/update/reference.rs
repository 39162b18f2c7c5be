//! Names one note in another, in the way that the vault already does.

use super::Planner;
use super::house_style::commonest;
use crate::campaign::{EntityId, Fact, Field, Kind, Origin};
use crate::text::fold_phrase;
use crate::vault::edit::literal;
use crate::vault::plain_text;

/// How many other notes are asked for their style.
const SAMPLE: usize = 50;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Style {
    /// `Old Mill`
    Name,
    /// `old-mill`
    Slug,
    /// `[[Old Mill]]`, `[[places/old-mill|Old Mill]]`
    Link { has_folder: bool, has_name: bool },
    /// `[Old Mill](../places/old-mill.md)`
    Markdown,
}

impl Style {
    fn of(written: &str) -> Self {
        if let Some((_, link)) = written.split_once("[[") {
            Self::Link { has_folder: link.contains('/'), has_name: link.contains('|') }
        } else if written.contains("](") {
            Self::Markdown
        } else if written.contains(|c: char| c.is_uppercase() || c == ' ') {
            Self::Name
        } else {
            Self::Slug
        }
    }
}

impl Planner<'_> {
    /// The entity that a value in `from`'s note refers to.
    pub(super) fn referent(&self, written: &str, from: EntityId, kinds: &[Kind]) -> Option<EntityId> {
        let wikilink = written.split_once("[[").and_then(|(_, rest)| rest.split(['|', ']']).next());
        let markdown = written.split_once("](").and_then(|(_, rest)| rest.strip_suffix(')'));
        let links = wikilink
            .map(Into::into)
            .or(markdown.map(crate::vault::link::decoded))
            .into_iter()
            .map(String::from)
            .collect();
        let fact = Fact { links, ..Fact::new(Field::Location, plain_text(written), 1, Origin::Key) };
        self.campaign.referents(&fact, from, kinds).first().copied()
    }

    /// `to` as a value of `from`'s field, which now holds `old`.
    pub(super) fn reference(&self, to: EntityId, from: EntityId, field: Field, old: &[String]) -> String {
        let kinds = [self.campaign[to].kind];
        let means_it = |written: &String| self.referent(written, from, &kinds) == Some(to);
        if let Some(kept) = old.iter().find(|old| means_it(old)) {
            return kept.clone();
        }
        let every = [Kind::Location, Kind::Npc, Kind::Pc];
        let model = old.iter().find(|old| old.contains("[[") || self.referent(old, from, &every).is_some());
        let style = model.map_or_else(|| self.usual_style(field), |model| Style::of(model));
        let link = |has_folder| Style::Link { has_folder, has_name: true };
        let mut forms = [style, link(false)].into_iter().map(|style| self.styled(to, from, style));
        forms.find(means_it).unwrap_or_else(|| self.styled(to, from, link(true)))
    }

    /// `to` as a new note's location.
    pub(super) fn first_reference(&self, to: EntityId) -> String {
        let is_sure = |written: &String| self.campaign.lookup(written, &[Kind::Location]).ok() == Some(to);
        let usual = Some(self.styled(to, to, self.usual_style(Field::Location))).filter(is_sure);
        usual.unwrap_or_else(|| self.styled(to, to, Style::Link { has_folder: true, has_name: true }))
    }

    /// A link for the text of a note.
    pub(super) fn link(&self, to: EntityId) -> String {
        let stem = fold_phrase(self.campaign[to].path.stem());
        let has_folder = self.campaign.notes().filter(|note| fold_phrase(note.path.stem()) == stem).count() > 1;
        self.styled(to, to, Style::Link { has_folder, has_name: true })
    }

    fn usual_style(&self, field: Field) -> Style {
        let facts = |field| self.campaign.ids().filter_map(move |id| self.campaign[id].fact(field));
        let style = |fact: &Fact| match fact.links.first() {
            Some(link) => {
                Style::Link { has_folder: link.contains('/'), has_name: !fact.text().contains(link.as_str()) }
            }
            None => Style::of(fact.list().first().unwrap_or(&"")),
        };
        let usual = |field| commonest(facts(field).take(SAMPLE).map(style));
        usual(field).or_else(|| usual(Field::Location)).unwrap_or(Style::Name)
    }

    fn styled(&self, to: EntityId, from: EntityId, style: Style) -> String {
        let entity = &self.campaign[to];
        let (name, path) = (literal(&entity.name), &entity.path);
        let is_section = entity.kind_origin == Some(Origin::Heading);
        // A file's name is a user's text too, and these would end the link or start code.
        let is_linkable =
            !path.as_str().contains(['[', ']', '|', '#', '^', '<', '`', '%', '\n']) && !name.contains(']');
        match style {
            Style::Slug if !is_section && Style::of(path.stem()) == Style::Slug => literal(path.stem()),
            Style::Link { has_folder, has_name } if is_linkable => {
                let file = if has_folder { path.without_extension() } else { path.stem() };
                let target = if is_section { format!("{file}#{name}") } else { file.to_owned() };
                if has_name && target != name { format!("[[{target}|{name}]]") } else { format!("[[{target}]]") }
            }
            Style::Markdown if is_linkable && !is_section && !path.as_str().contains(['(', ')']) => {
                let here: Vec<&str> =
                    self.campaign[from].path.folder().split('/').filter(|step| !step.is_empty()).collect();
                let shared = path.folder().split('/').zip(&here).take_while(|(a, b)| a == *b).count();
                let steps = std::iter::repeat_n("..", here.len() - shared).chain(path.as_str().split('/').skip(shared));
                format!("[{name}]({})", steps.collect::<Vec<_>>().join("/").replace(' ', "%20"))
            }
            _ => name,
        }
    }
}
