//! Gives each block of a note the topic and secrecy of whatever it stands under.

use super::{Field, footnotes, secrets};
use crate::text::vocabulary::FIELDS;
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
            .find(|field| field.is_prose() || *field == Field::Mechanics)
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
    pub is_secret: bool,
}

struct Scope {
    opener: Block,
    title: String,
    topic: Option<Field>,
    is_secret: bool,
    /// Whether it is a bare mark of secrecy that markdown took for more of the list or quote above it.
    is_lazy: bool,
}

impl Scope {
    /// `is_field` says whether the block's label is one that the reader knows.
    fn holds(&self, block: &Block, is_field: bool) -> bool {
        let opener = &self.opener;
        if block.form == Form::Hidden {
            return true;
        }
        if block.quoted < opener.quoted {
            return false;
        }
        let is_marker = self.is_secret && opener.text.is_empty() && opener.label.is_some();
        let (depth, quoted) =
            if self.is_lazy { (block.margin.depth, block.margin.quoted) } else { (block.depth, block.quoted) };
        match (opener.form, block.form) {
            (Form::Heading(outer), Form::Heading(inner)) => inner > outer || block.quoted > opener.quoted,
            (Form::Heading(_), _) => true,
            (Form::Callout, Form::Callout) => block.quoted > opener.quoted,
            (Form::Callout, _) => true,
            (_, Form::Heading(_)) => false,
            _ if depth > opener.depth || (is_marker && quoted > opener.quoted) => true,
            // In a list, a marker hides the rest of its item.
            _ if is_marker && opener.depth > 0 => block.depth >= opener.depth && !block.margin.has_bullet && !is_field,
            _ if is_marker && !is_field && !block.text.is_empty() => true,
            // A bare label outside a list heads the lines below it, up to the next label.
            _ => opener.text.is_empty() && opener.depth == 0 && block.label.is_none(),
        }
    }
}

/// `name` is the note's own, which as a first heading marks nothing.
pub(super) fn place(blocks: Vec<Block>, name: &str, settings: &Settings) -> Vec<Placed> {
    let mut scopes: Vec<Scope> = Vec::new();
    let mut placed = Vec::with_capacity(blocks.len());
    let name = bare_name(name);
    for mut block in blocks {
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
        let is_marked = own_topic == Some(Field::Secret) || (!is_name && secrets::is_marked(&title));
        let is_lazy = is_marked
            && block.form == Form::Text
            && block.text.is_empty()
            && (block.margin.depth, block.margin.quoted) != (block.depth, block.quoted);
        if is_lazy {
            (block.depth, block.quoted) = (block.margin.depth, block.margin.quoted);
        }
        // A scope that has ended takes those inside it along.
        let is_field = own_topic.is_some_and(|field| field != Field::Secret);
        let ended = scopes.iter().position(|scope| !scope.holds(&block, is_field));
        scopes.truncate(ended.unwrap_or(scopes.len()));
        let is_secret = is_marked
            || block.form == Form::Hidden
            || scopes.iter().any(|scope| scope.is_secret)
            || block.tags.iter().any(|tag| secrets::is_marked(tag));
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
        if block.form != Form::Hidden {
            // What is listed under a "secretly" sentence goes on about the secret.
            let hides_list = is_secret || secrets::holds_secret(&block.text);
            let title = if is_name { String::new() } else { title };
            scopes.push(Scope { opener: block.clone(), title, topic: own_topic, is_secret: hides_list, is_lazy });
        }
        placed.push(Placed { block, trail, label, topic, is_secret });
    }
    footnotes::withhold(&mut placed);
    placed
}
