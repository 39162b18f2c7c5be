//! What one player character holds.

use std::collections::BTreeMap;

use super::Cite;
use crate::reading::Tally;
use crate::text::{Stack, is_same_thing};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Sheet {
    pub items: Vec<Item>,
    /// Each with the turn that set it, unless it is the note's. `None` is a number that was lost track of.
    pub numbers: BTreeMap<Tally, (Option<i64>, Option<Cite>)>,
    /// What each was before it was lost track of.
    pub last_known: BTreeMap<Tally, i64>,
    pub conditions: Vec<String>,
    /// The turn that last changed those.
    pub afflicted: Option<Cite>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Item {
    /// As an inventory has it, with its count.
    pub text: String,
    pub is_lost: bool,
    /// The turn that last changed it.
    pub cite: Option<Cite>,
}

impl Item {
    pub fn is_called(&self, words: &str) -> bool {
        let (own, said) = (Stack::read(&self.text).nouns(), Stack::read(words).nouns());
        said.last().is_some_and(|said| own.iter().any(|own| is_same_thing(own, said)))
    }

    /// How many of its words some others share.
    fn likeness(&self, words: &str) -> usize {
        let (own, said) = (Stack::read(&self.text).name(), Stack::read(words).name());
        own.split(' ').filter(|word| said.split(' ').any(|other| other == *word)).count()
    }
}

impl Sheet {
    pub fn number(&self, tally: Tally) -> Option<i64> {
        self.numbers.get(&tally)?.0
    }

    fn position(&self, words: &str) -> Option<usize> {
        let fitting = self.items.iter().enumerate().filter(|(_, item)| item.is_called(words));
        fitting.max_by_key(|(_, item)| (item.likeness(words), !item.is_lost)).map(|(at, _)| at)
    }

    /// The item that some words most likely mean: one still held, before one that is lost.
    pub fn item(&self, words: &str) -> Option<&Item> {
        self.items.get(self.position(words)?)
    }

    pub(super) fn gain(&mut self, words: &str, count: Option<u32>, cite: Option<Cite>) {
        let is_it = |at: &usize| {
            self.items[*at].is_lost || Stack::read(&self.items[*at].text).name() == Stack::read(words).name()
        };
        match self.position(words).filter(is_it).map(|at| &mut self.items[at]) {
            Some(item) => {
                let stack = Stack::read(&item.text);
                let held = if item.is_lost { 0 } else { stack.count() };
                *item = Item { text: stack.with_count(held.saturating_add(count.unwrap_or(1))), is_lost: false, cite };
            }
            None => {
                let text =
                    count.filter(|count| *count > 1).map_or(words.to_owned(), |count| format!("{count} {words}"));
                self.items.push(Item { text, is_lost: false, cite });
            }
        }
    }

    /// With no count, "a torch" is one of a stack and "the torches" are all of it.
    pub(super) fn lose(&mut self, words: &str, count: Option<u32>, cite: Option<Cite>) {
        let Some(item) = self.position(words).map(|at| &mut self.items[at]) else { return };
        let stack = Stack::read(&item.text);
        let left = stack.count().saturating_sub(count.unwrap_or(if words.ends_with('s') { u32::MAX } else { 1 }));
        *item =
            Item { text: if left > 0 { stack.with_count(left) } else { item.text.clone() }, is_lost: left == 0, cite };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn things_of_one_kind_are_kept_apart() {
        let mut sheet = Sheet::default();
        let held =
            |sheet: &Sheet| sheet.items.iter().filter(|it| !it.is_lost).map(|it| it.text.clone()).collect::<Vec<_>>();
        ["iron key", "brass key"].into_iter().for_each(|key| sheet.gain(key, None, None));
        sheet.gain("torches", Some(2), None);
        sheet.gain("torch", None, None);
        assert_eq!(held(&sheet), ["iron key", "brass key", "3 torches"]);
        sheet.lose("iron key", None, None);
        sheet.lose("torches", None, None);
        assert_eq!(held(&sheet), ["brass key"]);
        sheet.gain("old iron key", None, None);
        assert_eq!(held(&sheet), ["iron key", "brass key"]);
    }
}
