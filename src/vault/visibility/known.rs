//! Who has learned a secret: `(known to: ...)` after it, or `known_to` for all of a note's.

use serde::{Deserialize, Serialize};

use crate::text::fold_phrase;
use crate::text::vocabulary::EXCEPTIONS;

/// Folded names.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct KnownTo {
    pub names: Vec<String>,
    /// Those named after "except" or the like, who do not know whatever else it says.
    pub except: Vec<String>,
}

impl KnownTo {
    /// Reads "everyone, except Ann and the party".
    pub fn read(list: &str) -> Self {
        let mut known = Self::default();
        let mut is_excepted = false;
        for item in list.split([',', ';', '&', '(']).flat_map(|item| item.split(" and ")) {
            let phrase = fold_phrase(item);
            let words: Vec<&str> = phrase.split(' ').collect();
            let parts: Vec<_> = EXCEPTIONS.divide(&words).collect();
            for (at, part) in parts.split(|(_, groups)| !groups.is_empty()).enumerate() {
                is_excepted |= at > 0;
                let name = part.iter().flat_map(|(words, _)| *words).skip_while(|word| at > 0 && **word == "for");
                let name = name.copied().collect::<Vec<_>>().join(" ");
                if is_excepted { &mut known.except } else { &mut known.names }
                    .extend((!name.is_empty()).then_some(name));
            }
        }
        known
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty() && self.except.is_empty()
    }
}

/// Takes a closing `(known to: ...)` off a text, and gives its list as written.
pub fn split(text: &str) -> Option<(&str, &str)> {
    let (secret, aside) = text.trim_end_matches(['.', ' ', '\r', '\n']).strip_suffix(')')?.rsplit_once('(')?;
    let (label, list) = aside.split_once(':')?;
    (fold_phrase(label) == "known to").then(|| (secret.trim_end(), list.trim()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exception_runs_to_the_end_of_the_list() {
        for list in ["all, except for Ann and the party", "all but Ann, the party", "All (not Ann & the party)"] {
            let KnownTo { names, except } = KnownTo::read(list);
            assert_eq!((names, except), (vec!["all".to_owned()], vec!["ann".to_owned(), "the party".to_owned()]));
        }
    }
}
