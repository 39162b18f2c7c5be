//! A note as every reader sees it, so that an edit can be compared with what it replaced.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ops::Deref;
use std::rc::Rc;

use anyhow::{Context, Result, bail};

use crate::campaign::{Entity, Field, Note, Origin, Secret, Standing};
use crate::text::{Span, fold_phrase};
use crate::vault::cache::Digest;
use crate::vault::edit::{Lines, Slot};
use crate::vault::visibility::Marks;
use crate::vault::{Block, Form, Frontmatter, NotePath, Page, Settings};

pub(super) struct Parsed<'a> {
    pub lines: Lines<'a>,
    pub settings: &'a Settings,
    parts: Rc<Parts>,
}

pub(super) struct Parts {
    pub front: Frontmatter,
    pub blocks: Vec<Block>,
    pub marks: Marks,
    pub note: Note,
}

impl Deref for Parsed<'_> {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.parts
    }
}

thread_local! {
    /// One change is planned, rehearsed, checked, shown and made, each from the same two texts. The latest first.
    static RECENT: RefCell<VecDeque<(Digest, Rc<Parts>)>> = RefCell::default();
}

/// Which of a note's entities is meant, in a way that outlasts edits to the note.
#[derive(Debug, Clone)]
pub(super) enum Subject {
    Whole,
    Section(String),
}

impl Subject {
    pub fn of(entity: &Entity) -> Self {
        if entity.kind_origin == Some(Origin::Heading) { Self::Section(entity.name.clone()) } else { Self::Whole }
    }
}

impl<'a> Parsed<'a> {
    pub fn new(path: &NotePath, text: &'a str, settings: &'a Settings) -> Self {
        const KEPT: usize = 3;
        let key = Digest::of((path, text, &settings.source, &settings.own_folders));
        let known = RECENT.with_borrow(|recent| recent.iter().find(|it| it.0 == key).map(|it| Rc::clone(&it.1)));
        let parts = known.unwrap_or_else(|| {
            let (mut note, Page { front, blocks, marks, .. }) = Note::with_page(path, text, settings);
            note.standing = Standing::of_note(path, text, &front, settings);
            note.entities.retain(|_| note.standing == Standing::Canon);
            let parts = Rc::new(Parts { front, blocks, marks, note });
            RECENT.with_borrow_mut(|recent| {
                recent.truncate(KEPT - 1);
                recent.push_front((key, Rc::clone(&parts)));
            });
            parts
        });
        Self { lines: Lines::of(text), settings, parts }
    }

    /// The same note with other text.
    pub fn with<'t>(&self, text: &'t str) -> Parsed<'t>
    where
        'a: 't,
    {
        Parsed::new(&self.note.path, text, self.settings)
    }

    pub fn entity(&self, subject: &Subject) -> Result<&Entity> {
        let found = match subject {
            Subject::Whole => self.note.entities.first(),
            Subject::Section(name) => {
                let mut named = self.note.entities.iter().skip(1).filter(|entity| entity.name == *name);
                named.next().filter(|_| named.next().is_none())
            }
        };
        found.map(AsRef::as_ref).context("it no longer holds that entry, or holds it twice")
    }

    /// The blocks that are about the subject, without the heading that names it.
    pub fn blocks_of(&self, subject: &Subject) -> Result<&[Block]> {
        let own = self.entity(subject)?.line;
        let starts = self.note.entities.iter().skip(1).map(|entity| entity.line);
        let lines: Span = match subject {
            Subject::Whole => 0..starts.min().unwrap_or(usize::MAX),
            Subject::Section(_) => own + 1..starts.filter(|line| *line > own).min().unwrap_or(usize::MAX),
        };
        let index = |line| self.blocks.partition_point(|block| block.line < line);
        Ok(self.blocks.get(index(lines.start)..index(lines.end)).unwrap_or_default())
    }

    pub fn require_sound_frontmatter(&self) -> Result<()> {
        match self.front.faults.first() {
            Some((line, fault)) => bail!("its frontmatter cannot be edited safely; line {line}: {fault}"),
            None => Ok(()),
        }
    }

    pub fn secrets(&self) -> Vec<Secret> {
        self.note.entities.iter().flat_map(|entity| entity.secrets()).collect()
    }

    /// Every key and block in order, but for the slot's own.
    pub fn content(&self, except: Option<&Slot>) -> Vec<String> {
        let is_own = |line: usize, name: Option<String>| {
            except.is_some_and(|slot| {
                let is_beside = line == slot.lines.start && name.is_some_and(|name| name != slot.name);
                slot.lines.contains(&line) && !is_beside
            })
        };
        // A nested key is reported at its parent's line, so keys go by name.
        let is_own_key = |key: &str| except.is_some_and(|slot| slot.is_key() && slot.name == key);
        let keys = self.front.entries.iter().filter(|entry| !is_own_key(&entry.key));
        let blocks = self
            .blocks
            .iter()
            .filter(|block| block.form == Form::Hidden || !is_own(block.line, block.label.as_deref().map(fold_phrase)));
        let keys = keys.map(|entry| format!("{:?}", (&entry.key, entry.values.join("\0").trim_end())));
        keys.chain(blocks.map(|block| format!("{:?}", (block.form, &block.label, &block.text, block.depth)))).collect()
    }

    /// Whether `after` is still canon, as open or as hidden as this, and no less well formed.
    pub fn stands_like(&self, after: &Parsed) -> bool {
        let is_hidden = |note: &Note| note.entities.first().map(|entity| entity.is_hidden());
        after.note.standing == self.note.standing
            && is_hidden(&after.note) == is_hidden(&self.note)
            && after.front.faults.len() <= self.front.faults.len()
    }

    /// Whether `after` only adds to this note.
    pub fn is_kept_in(&self, after: &Parsed) -> bool {
        let only_adds = |old: Vec<String>, new: Vec<String>| {
            let mut new = new.into_iter();
            old.into_iter().all(|old| new.any(|new| new == old))
        };
        self.stands_like(after)
            && only_adds(self.content(None), after.content(None))
            && only_adds(self.knowledge(), after.knowledge())
    }

    /// Who is in the note, and who knows each secret. A mere line, such as "Known to: party", can change that.
    fn knowledge(&self) -> Vec<String> {
        let who = self.note.entities.iter().map(|entity| {
            format!(
                "{:?}",
                (
                    &entity.name,
                    entity.kind,
                    entity.list(Field::KnownTo).chain(entity.list(Field::IntroducedTo)).collect::<Vec<_>>()
                )
            )
        });
        who.chain(self.secrets().iter().map(|secret| format!("{:?}", (&secret.text, &secret.known_to)))).collect()
    }
}
