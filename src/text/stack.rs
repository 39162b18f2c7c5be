//! An entry of an inventory, which may be several of one thing: "3 torches", "torch x3", "rations (5)".

use super::vocabulary::GEAR;
use super::{Span, bases, fold_phrase, is_ordinary, words};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stack<'t> {
    text: &'t str,
    /// Its bytes and its value.
    count: Option<(Span, u32)>,
}

fn singular(word: &str) -> String {
    let base = bases(word).find(|base| word.ends_with('s') && is_ordinary(base));
    base.map_or(word.to_owned(), Into::into)
}

/// Whether two singular nouns may name one thing, as "bow" and "longbow" do.
pub fn is_same_thing(one: &str, other: &str) -> bool {
    let is_general = |word: &str, of: &str| {
        GEAR.groups(of).contains(&word) || word.len() > 3 && of.ends_with(word) && of.len() > word.len() + 2
    };
    one == other || is_general(one, other) || is_general(other, one)
}

impl<'t> Stack<'t> {
    pub fn read(text: &'t str) -> Self {
        let count = |word: Span| {
            let digits = text[word.clone()].trim_matches(['x', 'X']);
            let start = word.start + text[word.clone()].find(digits)?;
            let (before, after) = (text[..word.start].trim_end(), text[word.end..].trim_start());
            // "50 ft of rope" is one rope.
            let is_leading =
                before.is_empty() && after.split(' ').take_while(|it| *it != "of").any(|it| it.ends_with('s'));
            let is_marked = digits.len() < word.len()
                || before.ends_with(['×', 'x']) && after.is_empty()
                || before.ends_with('(') && after == ")";
            Some((start..start + digits.len(), digits.parse().ok()?))
                .filter(|_| is_marked || is_leading || before.is_empty() && digits == "1")
        };
        Self { text, count: words(text).find_map(count) }
    }

    pub fn count(&self) -> u32 {
        self.count.as_ref().map_or(1, |(_, count)| *count)
    }

    pub fn is_counted(&self) -> bool {
        self.count.is_some()
    }

    /// The nouns that it may be called by, in the singular: "coil" and "rope" for "a coil of rope (worn)".
    pub fn nouns(&self) -> Vec<String> {
        let phrase = fold_phrase(self.text.split(['(', ',']).next().unwrap_or_default());
        let own = phrase.split(" with ").next().unwrap_or_default();
        let last = |part: &str| {
            part.rsplit(' ').find(|word| word.len() > 1 && !word.contains(|c: char| c.is_ascii_digit())).map(singular)
        };
        own.split(" of ").filter_map(last).collect()
    }

    /// Its words without the number, each in the singular, by which two stacks are of one thing.
    pub fn name(&self) -> String {
        let phrase = fold_phrase(
            &self
                .count
                .as_ref()
                .map_or(self.text.to_owned(), |(at, _)| [&self.text[..at.start], " ", &self.text[at.end..]].concat()),
        );
        phrase
            .split(' ')
            .filter(|word| !matches!(*word, "x" | "a" | "an" | "the"))
            .map(singular)
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// The same words with another number.
    pub fn with_count(&self, count: u32) -> String {
        match &self.count {
            Some((at, _)) if count == 1 && at.start == 0 => {
                let noun = words(self.text)
                    .skip(1)
                    .take_while(|it| &self.text[it.clone()] != "of")
                    .filter(|it| self.text[it.clone()].ends_with('s'))
                    .last();
                let noun = noun.unwrap_or(at.end..at.end);
                format!(
                    "1{}{}{}",
                    &self.text[at.end..noun.start],
                    singular(&self.text[noun.clone()]),
                    &self.text[noun.end..]
                )
            }
            Some((at, _)) => format!("{}{count}{}", &self.text[..at.start], &self.text[at.end..]),
            None if count == 1 => self.text.to_owned(),
            None => format!("{} x{count}", self.text),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_is_changed_where_it_stands() {
        let fewer = |text| Stack::read(text).with_count(Stack::read(text).count() - 1);
        let texts = ["3 torches", "2 flasks of oil", "Torch x3", "rations (5)"];
        assert_eq!(texts.map(fewer), ["2 torches", "1 flask of oil", "Torch x2", "rations (4)"]);
        assert!(!Stack::read("50 ft of rope").is_counted() && !Stack::read("+1 sword").is_counted());
        assert_eq!(Stack::read("3 torches").name(), Stack::read("a torch").name());
        assert_eq!(Stack::read("coil of hemp rope (worn)").nouns(), ["coil", "rope"]);
    }
}
