//! Splits a note that keeps many entities, one to a heading or list item.

use super::classify::{kind_listed_under, label_of};
use super::outline::Placed;
use super::title::Title;
use super::{Kind, Status};
use crate::text::Span;
use crate::text::vocabulary::{COLLECTION_WORDS, FIELDS, KIND_WORDS, NAME_PARTICLES, TOPIC_HEADS};
use crate::vault::Form;

/// The blocks of each entity. The first of them names it.
pub(super) fn split(blocks: &[Placed], kind: Kind) -> Vec<Span> {
    let mut found = Vec::new();
    let is_lone_title = |at: usize| {
        blocks[at].block.level() == Some(1) && blocks.iter().filter(|block| block.block.level() == Some(1)).count() == 1
    };
    let mut at = 0;
    while at < blocks.len() {
        let section = section(blocks, at);
        if blocks[at].block.level().is_some() && !is_lone_title(at) && is_entity(&blocks[section.clone()], kind) {
            at = section.end;
            found.push(section);
        } else {
            at += 1;
        }
    }
    if found.is_empty() { listed(blocks, kind) } else { found }
}

fn section(blocks: &[Placed], at: usize) -> Span {
    let Some(own) = blocks[at].block.level() else {
        return at..at + 1;
    };
    at..at + 1 + blocks[at + 1..].iter().take_while(|block| block.block.level().is_none_or(|other| other > own)).count()
}

/// "Allies" and "Background" group or describe entities; they are not ones.
fn is_generic(title: &str, kind: Kind) -> bool {
    let label = label_of(&Title::read(title).name);
    let is_plain = |word: &str| {
        COLLECTION_WORDS.has(word) || KIND_WORDS.has(word) || FIELDS.has(word) || Status::read(word).is_some()
    };
    let head = label.rsplit(' ').next().unwrap_or_default();
    let names_a_group = kind != Kind::Thread && head.ends_with('s') && (KIND_WORDS.has(head) || FIELDS.has(head));
    is_plain(&label) && !label.contains(' ') || FIELDS.has(&label) || label.split(' ').all(is_plain) || names_a_group
}

/// "Risk Assessment", "Current Dynamics": a heading that ends as no name does.
fn is_topic(title: &str) -> bool {
    title.contains(' ') && label_of(title).rsplit(' ').next().is_some_and(|head| TOPIC_HEADS.has_form(head))
}

fn is_name(title: &str, kind: Kind) -> bool {
    let name = Title::read(title).name;
    let name = name.split(" - ").next().unwrap_or_default();
    let is_proper =
        |word: &str| !word.starts_with(char::is_lowercase) || NAME_PARTICLES.has(word) || word.contains('\'');
    name.contains(char::is_alphabetic)
        && !is_generic(name, kind)
        && (kind == Kind::Thread || !is_topic(name))
        && (kind == Kind::Thread || (name.split(' ').count() <= 7 && name.split(' ').all(is_proper)))
}

fn is_entity(section: &[Placed], kind: Kind) -> bool {
    let Some((heading, rest)) = section.split_first() else {
        return false;
    };
    let own = rest.iter().take_while(|block| block.block.level().is_none()).count();
    let top = rest.iter().filter_map(|placed| placed.block.level()).min();
    let children: Vec<&Placed> = rest.iter().filter(|block| top.is_some() && block.block.level() == top).collect();
    // What a child only inherits from this heading says nothing of the child.
    let describes = |child: &&&Placed| {
        child.topic != heading.topic
            || child.block.ground != heading.block.ground
            || is_generic(&child.block.text, kind)
    };
    let described = children.iter().filter(describes).count();
    let has_fields = rest[..own].iter().any(|block| block.block.label.is_some());
    let is_group =
        !children.is_empty() && described * 2 < children.len() && !has_fields && (own == 0 || kind != Kind::Thread);
    (!rest.is_empty() || kind == Kind::Thread) && !is_group && is_name(&heading.block.text, kind)
}

/// `- **Ann** - the miller` items, or for threads any top-level item.
fn listed(blocks: &[Placed], kind: Kind) -> Vec<Span> {
    let starts = (0..blocks.len()).filter(|at| {
        let block = &blocks[*at].block;
        blocks[*at].block.level().is_none()
            && block.depth <= 1
            && !matches!(block.form, Form::Callout | Form::Hidden)
            && match &block.label {
                Some(label) => is_name(label, kind),
                None => kind == Kind::Thread && block.depth == 1,
            }
    });
    starts
        .map(|at| {
            at..at + 1 + blocks[at + 1..].iter().take_while(|inner| inner.block.depth > blocks[at].block.depth).count()
        })
        .collect()
}

/// The threads that a note of another kind lists under a heading such as "Open Threads".
pub(super) fn threads_within(blocks: &[Placed]) -> Vec<Span> {
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(Placed { block, .. }) = blocks.get(at) {
        let holds_threads = block.level().is_some() && kind_listed_under(&block.text) == Some(Kind::Thread);
        let end = if holds_threads { section(blocks, at).end } else { at + 1 };
        let start = at + 1;
        found.extend(split(&blocks[start..end], Kind::Thread).into_iter().map(|it| start + it.start..start + it.end));
        at = end;
    }
    found
}
