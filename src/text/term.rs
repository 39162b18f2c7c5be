//! A word or phrase that a user asks to find in a reply.

use super::Span;
use super::prose::Prose;
use super::token::{Clitic, Token};

/// Matches whole words, or those with a plural or possessive ending; never stemmed. A trailing
/// `*` also matches longer words.
#[derive(Debug, Clone)]
pub struct Term {
    written: String,
    tokens: Vec<Token>,
    is_prefix: bool,
}

impl Term {
    /// `None` when there is nothing in `written` to look for.
    pub fn new(written: &str) -> Option<Self> {
        let trimmed = written.trim();
        let is_prefix = trimmed.ends_with('*') && !trimmed.starts_with('*');
        let tokens = Prose::read(trimmed).tokens;
        (!tokens.is_empty()).then(|| Self { written: written.to_owned(), tokens, is_prefix })
    }

    pub fn written(&self) -> &str {
        &self.written
    }

    /// The tokens of each occurrence.
    pub fn find<'a>(&'a self, prose: &'a Prose) -> impl Iterator<Item = Span> + 'a {
        let length = self.tokens.len();
        let matches = move |window: &[Token]| {
            self.tokens.iter().zip(window).enumerate().all(|(at, (wanted, found))| {
                if at + 1 < length {
                    wanted.key == found.key && wanted.clitic == found.clitic
                } else {
                    self.ends(wanted, found)
                }
            })
        };
        prose
            .tokens
            .windows(length)
            .enumerate()
            .filter(move |(_, window)| matches(window))
            .map(move |(at, _)| at..at + length)
    }

    fn ends(&self, wanted: &Token, found: &Token) -> bool {
        if wanted.clitic != Clitic::None {
            return wanted.key == found.key && wanted.clitic == found.clitic;
        }
        match found.key.strip_prefix(&wanted.key) {
            Some("" | "s") => true,
            Some("es") if wanted.key.ends_with(['s', 'x', 'z', 'h', 'o']) => true,
            Some(_) => self.is_prefix,
            None => wanted.key.strip_suffix('y').is_some_and(|root| found.key.strip_suffix("ies") == Some(root)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(term: &str, text: &str) -> bool {
        Term::new(term).unwrap().find(&Prose::read(text)).next().is_some()
    }

    #[test]
    fn matches_whole_words_with_endings() {
        for (term, text) in [
            ("bar", "two BARS"),
            ("bar", "the bar’s end"),
            ("city", "cities"),
            ("book*", "a bookshop"),
            ("old ink", "**old**\nink"),
            ("don't", "Don’t"),
        ] {
            assert!(matches(term, text), "{term} in {text}");
        }
        for (term, text) in [
            ("bar", "barely barred"),
            ("bar", "he bares it"),
            ("glasses", "a glass"),
            ("old ink", "old. Ink"),
            ("I'm", "I go"),
        ] {
            assert!(!matches(term, text), "{term} in {text}");
        }
    }
}
