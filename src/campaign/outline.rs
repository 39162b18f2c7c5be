//! Gives each block of a note the topic of whatever it stands under.

use super::Field;
use crate::text::vocabulary::{BOOKKEEPING, FIELDS};
use crate::text::{bare_name, fold_phrase};
use crate::vault::{Block, Form, Settings};

/// The field that a key, label or heading stands for.
pub fn field_of(name: &str, settings: &Settings) -> Option<Field> {
    let phrase = fold_phrase(name);
    let own = settings.keys.iter().find(|(_, spellings)| spellings.contains(&phrase));
    own.map(|(field, _)| field.name.as_str()).or(FIELDS.group(&phrase))?.parse().ok()
}

/// Like [`field_of`], for a title that may say more: "Personality and Habits", "Playing Ann".
fn topic_of(title: &str, settings: &Settings) -> Option<Field> {
    let within = || {
        FIELDS
            .within(&fold_phrase(title))
            .into_iter()
            .filter_map(|name| name.parse::<Field>().ok())
            .find(|field| field.is_prose() || *field == Field::Mechanics && !BOOKKEEPING.is_in(title))
    };
    field_of(title, settings).or_else(within)
}

#[derive(Debug)]
pub(super) struct Placed {
    pub block: Block,
    /// The headings above the block, outermost first.
    pub trail: Vec<String>,
    /// Its own label, or that of the list which holds it.
    pub label: Option<String>,
    pub topic: Option<Field>,
    /// Those of the headings above it.
    pub links: Vec<String>,
}

struct Scope {
    opener: Block,
    title: String,
    topic: Option<Field>,
}

impl Scope {
    fn holds(&self, block: &Block) -> bool {
        let opener = &self.opener;
        if block.form == Form::Hidden {
            return true;
        }
        // A hidden title must not label open text.
        if block.quoted < opener.quoted || opener.is_hidden() && !block.is_hidden() {
            return false;
        }
        match (opener.form, block.form) {
            (Form::Heading(outer), Form::Heading(inner)) => inner > outer || block.quoted > opener.quoted,
            (Form::Heading(_), _) => true,
            (Form::Callout, Form::Callout) => block.quoted > opener.quoted,
            (Form::Callout, _) => true,
            (_, Form::Heading(_)) => false,
            _ if block.depth > opener.depth => true,
            // A bare label outside a list heads the lines below it, up to the next label.
            _ => opener.text.is_empty() && opener.depth == 0 && block.label.is_none(),
        }
    }
}

/// `name` is the note's own, which as a first heading is no topic.
pub(super) fn place(blocks: Vec<Block>, name: &str, settings: &Settings) -> Vec<Placed> {
    let mut scopes: Vec<Scope> = Vec::new();
    let mut placed = Vec::with_capacity(blocks.len());
    let name = bare_name(name);
    for block in blocks {
        let title = match block.form {
            Form::Heading(_) => block.text.clone(),
            Form::Callout => format!("{} {}", block.label.as_deref().unwrap_or_default(), block.text),
            _ => block.label.clone().unwrap_or_default(),
        };
        let is_name = placed.is_empty() && matches!(block.form, Form::Heading(_)) && bare_name(&title) == name;
        let own_topic = match block.form {
            _ if is_name || title.is_empty() => None,
            Form::Heading(_) | Form::Callout => topic_of(&title, settings),
            _ if block.text.is_empty() => topic_of(&title, settings),
            _ => field_of(&title, settings),
        };
        // A scope that has ended takes those inside it along.
        let ended = scopes.iter().position(|scope| !scope.holds(&block));
        scopes.truncate(ended.unwrap_or(scopes.len()));
        let own_topic = own_topic.filter(|field| *field != Field::Secret);
        let outer = scopes.iter().rev().find_map(|scope| scope.topic);
        let topic = if outer == Some(Field::Mechanics) && !matches!(block.form, Form::Heading(_)) {
            own_topic.filter(|field| !field.is_prose()).or(outer)
        } else {
            own_topic.or(outer)
        };
        let is_heading = |scope: &&Scope| matches!(scope.opener.form, Form::Heading(_));
        let trail = scopes
            .iter()
            .filter(is_heading)
            .map(|scope| scope.title.clone())
            .filter(|title| !title.is_empty())
            .collect();
        let listed_under = scopes
            .iter()
            .rev()
            .take_while(|scope| !is_heading(scope))
            .filter(|scope| scope.opener.form != Form::Callout)
            .find_map(|scope| scope.opener.label.clone());
        let label = block.label.clone().filter(|_| block.form != Form::Callout).or(listed_under);
        let links = scopes.iter().filter(is_heading).flat_map(|scope| scope.opener.links.clone()).collect();
        if block.form != Form::Hidden {
            let title = if is_name { String::new() } else { title };
            scopes.push(Scope { opener: block.clone(), title, topic: own_topic });
        }
        placed.push(Placed { block, trail, label, topic, links });
    }
    placed
}
