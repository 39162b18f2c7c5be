//! Finding the words that a model says it quotes.

use super::vocabulary::FUNCTION_WORDS;
use super::{Prose, Span, Token};

fn words<'p>(prose: &'p Prose) -> Vec<(usize, &'p Token)> {
    prose.tokens.iter().enumerate().filter(|(_, token)| token.is_word()).collect()
}

impl Prose<'_> {
    /// The bytes of a quotation: word for word, but not mark for mark, since models tidy marks, emphasis and line breaks.
    pub fn locate(&self, quote: &str) -> Option<Span> {
        let quote = Prose::read(quote);
        let (wanted, said) = (words(&quote), words(self));
        // "The" is in every text, and shows nothing.
        if wanted.len() < 3 && wanted.iter().all(|(_, word)| FUNCTION_WORDS.has(&word.key)) {
            return None;
        }
        let is_same = |run: &&[(usize, &Token)]| {
            run.iter()
                .zip(&wanted)
                .all(|((_, said), (_, wanted))| said.key == wanted.key && said.clitic == wanted.clitic)
        };
        let run = said.windows(wanted.len()).find(is_same)?;
        Some(self.bytes(&(run.first()?.0..run.last()?.0 + 1)))
    }
}
