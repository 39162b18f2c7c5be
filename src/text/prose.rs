//! Reads a text once into sentences, paragraphs and quoted speech.

use super::Span;
use super::pieces::is_short_form;
use super::token::{self, Clitic, Emphasis, Shape, Token};
use super::vocabulary::ELISIONS;

/// Longer runs are split, so that work done per sentence stays bounded on any input.
const LONGEST_SENTENCE: usize = 150;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    Body,
    /// A `#` heading, or a short line that is bold throughout.
    Heading,
    Item,
    Blockquote,
}

#[derive(Debug, Clone)]
pub struct Sentence {
    pub tokens: Span,
    pub paragraph: usize,
}

/// A line, or several that were wrapped by hand.
#[derive(Debug, Clone)]
pub struct Paragraph {
    pub tokens: Span,
    pub layout: Layout,
}

#[derive(Debug)]
pub struct Prose<'t> {
    pub text: &'t str,
    pub tokens: Vec<Token>,
    pub sentences: Vec<Sentence>,
    pub paragraphs: Vec<Paragraph>,
    /// The tokens of each quotation, marks included.
    pub quotes: Vec<Span>,
}

impl<'t> Prose<'t> {
    pub fn read(text: &'t str) -> Self {
        let mut prose =
            Self { text, tokens: Vec::new(), sentences: Vec::new(), paragraphs: Vec::new(), quotes: Vec::new() };
        for (bytes, layout) in paragraphs(text) {
            let first = prose.tokens.len();
            token::scan(text, bytes, &mut prose.tokens);
            let tokens = first..prose.tokens.len();
            if tokens.is_empty() {
                continue;
            }
            let line = &prose.tokens[first..];
            let is_title = line.len() < 12
                && line.iter().all(|t| t.emphasis == Emphasis::Bold || !t.is_word())
                && !line.iter().any(|t| t.is(&[".", "\"", "?"]));
            let layout = if is_title && layout == Layout::Body { Layout::Heading } else { layout };
            prose.find_quotes(tokens.clone());
            prose.find_sentences(tokens.clone());
            prose.paragraphs.push(Paragraph { tokens, layout });
        }
        prose
    }

    /// The key of a token, or "" past either end.
    pub fn key(&self, at: usize) -> &str {
        self.tokens.get(at).map_or("", |token| &token.key)
    }

    /// The key `back` tokens before `at` in the same sentence, or "".
    pub fn key_before(&self, at: usize, back: usize) -> &str {
        at.checked_sub(back).filter(|i| *i >= self.sentence_at(at).start).map_or("", |i| self.key(i))
    }

    /// The tokens of the sentence that holds token `at`.
    pub fn sentence_at(&self, at: usize) -> Span {
        self.tokens.get(at).map_or(at..at, |token| self.sentences[token.sentence].tokens.clone())
    }

    /// The tokens from `at` to the end of the sentence that holds the token before it.
    pub fn after(&self, at: usize) -> &[Token] {
        let end = self.sentence_at(at.saturating_sub(1)).end;
        self.tokens.get(at..end).unwrap_or_default()
    }

    /// Those of `tokens` that are not speech.
    pub fn narration(&self, tokens: Span) -> Vec<Token> {
        self.tokens[tokens].iter().filter(|token| token.is_narration()).cloned().collect()
    }

    pub fn paragraph_at(&self, at: usize) -> &Paragraph {
        &self.paragraphs[self.sentences[self.tokens[at].sentence].paragraph]
    }

    pub fn bytes(&self, tokens: &Span) -> Span {
        match self.tokens.get(tokens.clone()) {
            Some([first, .., last]) => first.span.start..last.span.end,
            Some([only]) => only.span.clone(),
            _ => 0..0,
        }
    }

    pub fn slice(&self, tokens: &Span) -> &'t str {
        &self.text[self.bytes(tokens)]
    }

    /// The folded words of `tokens`, joined by spaces.
    pub fn phrase(&self, tokens: &Span) -> String {
        let words = self.tokens[tokens.clone()].iter().filter(|token| token.is_word());
        words.map(|token| token.key.as_str()).collect::<Vec<_>>().join(" ")
    }

    /// Each sentence as written, with whatever lies between it and the next.
    pub fn sentence_texts(&self) -> impl Iterator<Item = &'t str> + '_ {
        let start = |at: usize| match self.sentences.get(at) {
            Some(_) if at == 0 => 0,
            Some(sentence) => self.tokens[sentence.tokens.start].span.start,
            None => self.text.len(),
        };
        (0..self.sentences.len()).map(move |at| self.text[start(at)..start(at + 1)].trim())
    }

    /// Of the words, the share that is speech.
    pub fn share_of_speech(&self) -> f64 {
        let words = || self.tokens.iter().filter(|token| token.is_word());
        words().filter(|token| !token.is_narration()).count() as f64 / words().count().max(1) as f64
    }

    /// Marks tokens as one quotation.
    pub fn mark_speech(&mut self, tokens: Span) {
        let quote = Some(self.quotes.len());
        self.tokens[tokens.clone()].iter_mut().for_each(|token| token.quote = quote);
        self.quotes.push(tokens);
    }

    fn find_quotes(&mut self, paragraph: Span) {
        let mut at = paragraph.start;
        // Once a search for a closing mark fails, later ones would too.
        let mut singles_close = true;
        while at < paragraph.end {
            let close = match self.key(at) {
                // Speech that runs over several paragraphs leaves each one open.
                "\"" if !self.is_inch_mark(at) => {
                    (at + 1..paragraph.end).find(|i| self.key(*i) == "\"").or(Some(paragraph.end - 1))
                }
                "'" if singles_close && self.opens_single(at) => {
                    let close = self.single_close(at + 1..paragraph.end);
                    singles_close = close.is_some();
                    close
                }
                _ => None,
            };
            if let Some(close) = close {
                self.mark_speech(at..close + 1);
                at = close;
            } else if self.key(at) == "'" && self.touches_previous(at) && self.key(at - 1).ends_with('s') {
                self.tokens[at - 1].clitic = Clitic::S;
            }
            at += 1;
        }
    }

    fn touches_previous(&self, at: usize) -> bool {
        at > 0 && !self.text[self.tokens[at - 1].span.end..self.tokens[at].span.start].contains(char::is_whitespace)
    }

    fn is_inch_mark(&self, at: usize) -> bool {
        self.touches_previous(at) && self.tokens[at - 1].shape == Shape::Number
    }

    fn opens_single(&self, at: usize) -> bool {
        let after_word = self.touches_previous(at) && self.tokens[at - 1].is_word();
        !after_word && at + 1 < self.tokens.len() && self.touches_previous(at + 1) && !ELISIONS.has(self.key(at + 1))
    }

    /// A mark after a word may be a possessive or a dropped letter, so one after punctuation wins.
    fn single_close(&self, rest: Span) -> Option<usize> {
        let mut after_word = None;
        for at in rest.filter(|at| self.key(*at) == "'") {
            if !self.touches_previous(at) {
                if self.opens_single(at) && after_word.is_some() {
                    break;
                }
            } else if !self.key(at - 1).ends_with('s') && !self.key(at - 1).ends_with("in") {
                return Some(at);
            } else {
                after_word = after_word.or(Some(at));
            }
        }
        after_word
    }

    fn find_sentences(&mut self, paragraph: Span) {
        let mut start = paragraph.start;
        let (mut opens, mut stopped) = (true, false);
        for at in paragraph.clone() {
            let token = &self.tokens[at];
            let quote = token.quote.map(|quote| &self.quotes[quote]);
            let opens_quote = quote.is_some_and(|quote| quote.start == at);
            let is_tag = token.shape == Shape::Lower && !matches!(self.key(at.saturating_sub(1)), "." | "?" | "!");
            let begins = opens_quote || !self.touches_previous(at) || token.shape == Shape::Caseless;
            if (stopped && begins && !is_tag) || at - start >= LONGEST_SENTENCE {
                self.sentences.push(Sentence { tokens: start..at, paragraph: self.paragraphs.len() });
                (start, opens, stopped) = (at, true, false);
            }
            let is_word = token.is_word();
            let closes_quote = (token.key == "'" && self.touches_previous(at)) || (token.key == "\"" && !opens_quote);
            let next_opens = !(is_word || closes_quote || token.is(&[",", ";", "&", "."]));
            stopped = self.ends_sentence(at) || (stopped && !is_word && !token.is(&[","]));
            // Speech may follow an *action* with no stop between them.
            let is_italic =
                |back: usize| at.checked_sub(back).is_some_and(|i| self.tokens[i].emphasis == Emphasis::Italic);
            let follows_action =
                !is_italic(0) && is_italic(1) && is_italic(2) && self.tokens[at - 1].shape == Shape::Lower;
            let token = &mut self.tokens[at];
            token.opens = (opens || follows_action) && is_word;
            token.sentence = self.sentences.len();
            opens = next_opens || opens_quote || (opens && !is_word);
        }
        self.sentences.push(Sentence { tokens: start..paragraph.end, paragraph: self.paragraphs.len() });
    }

    fn ends_sentence(&self, at: usize) -> bool {
        match self.key(at) {
            "." => !at
                .checked_sub(1)
                .map(|i| &self.tokens[i])
                .is_some_and(|word| word.clitic == Clitic::None && is_short_form(&self.text[word.span.clone()])),
            "!" | "?" => true,
            "…" => self.tokens.get(at + 1).is_some_and(Token::is_capitalised),
            _ => false,
        }
    }
}

/// The bytes of each paragraph, without its list, heading or quote marker.
fn paragraphs(text: &str) -> Vec<(Span, Layout)> {
    let mut found: Vec<(Span, Layout)> = Vec::new();
    let (mut offset, mut previous) = (0, "");
    for line in text.split_inclusive('\n') {
        let (content, layout) = strip_marker(line.trim_start());
        let span = offset + line.len() - content.len()..offset + line.len();
        let unfinished = previous.ends_with(|c: char| c.is_alphanumeric() || c == ',' || c == ';');
        let in_speech = previous.matches(['"', '“', '”']).count() % 2 == 1;
        let wraps = (in_speech && !content.starts_with(['"', '“']))
            || (!previous.is_empty() && content.starts_with(char::is_lowercase))
            || (unfinished && previous.len() > 55);
        match found.last_mut() {
            Some((last, kind))
                if wraps && layout == Layout::Body && *kind != Layout::Heading && !content.trim().is_empty() =>
            {
                last.end = span.end
            }
            _ => found.push((span, layout)),
        }
        offset += line.len();
        previous = content.trim_end();
    }
    found
}

fn strip_marker(line: &str) -> (&str, Layout) {
    let Some((marker, rest)) = line.split_once(' ') else {
        return (line, Layout::Body);
    };
    let numbered = marker.strip_suffix(['.', ')']).is_some_and(|n| n.parse::<u8>().is_ok());
    match marker {
        "-" | "*" | "+" | "•" => (rest, Layout::Item),
        ">" => (rest, Layout::Blockquote),
        _ if numbered => (rest, Layout::Item),
        _ if marker.bytes().all(|byte| byte == b'#') => (rest, Layout::Heading),
        _ => (line, Layout::Body),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn speech(text: &str) -> Vec<&str> {
        let prose = Prose::read(text);
        prose.quotes.iter().map(|quote| prose.slice(quote)).collect()
    }

    #[test]
    fn splits_sentences_but_not_titles_or_tags() {
        let prose = Prose::read("Mrs. Vane waits. “Who?” asks J. Orr. It rains\nall day.");
        let sentences: Vec<_> = prose.sentence_texts().collect();
        assert_eq!(sentences, ["Mrs. Vane waits.", "“Who?” asks J. Orr.", "It rains\nall day."]);
    }

    #[test]
    fn finds_speech_in_either_kind_of_quote() {
        assert_eq!(speech(r#""Go," she says, "now.""#), [r#""Go,""#, r#""now.""#]);
        assert_eq!(speech("‘It’s the miners’ road,’ he said."), ["‘It’s the miners’ road,’"]);
        assert!(speech("The miners' road. Get 'em, and the guards' too.").is_empty());
    }

    #[test]
    fn sees_through_markdown() {
        let prose = Prose::read("## Dawn\n- **[[npcs/ann|Ann]]'s** half-elf [friend](x.md)");
        assert_eq!(prose.phrase(&(0..prose.tokens.len())), "dawn ann half elf friend");
        assert_eq!(prose.paragraphs[0].layout, Layout::Heading);
    }
}
