//! The turns that have been played, with who saw each. It is what the narrator is reminded from.

use std::sync::{Arc, OnceLock};

use super::Exchange;
use crate::text::{Prose, Span, bare_name, content_words, fold_phrase, is_ordinary};
use crate::vault::NotePath;

/// One turn, as it is remembered.
#[derive(Debug)]
pub struct Episode {
    pub source: Arc<NotePath>,
    pub number: usize,
    pub line: usize,
    /// It is from a transcript, whose turns can be linked to.
    pub has_anchor: bool,
    pub message: String,
    pub reply: String,
    pub when: Option<String>,
    pub place: Option<String>,
    /// Those who were there besides the player's characters, by name.
    pub witnesses: Vec<String>,
    sentences: OnceLock<Vec<Sentence>>,
    asked: OnceLock<Vec<String>>,
}

#[derive(Debug)]
pub struct Sentence {
    /// Its bytes in the reply.
    pub bytes: Span,
    pub words: Vec<String>,
    pub is_speech: bool,
}

impl PartialEq for Episode {
    fn eq(&self, other: &Self) -> bool {
        (self.number, &self.reply, &self.witnesses) == (other.number, &other.reply, &other.witnesses)
    }
}

impl Episode {
    pub(super) fn new(source: &Arc<NotePath>, exchange: &Exchange, witnesses: Vec<String>) -> Self {
        Self {
            source: Arc::clone(source),
            number: exchange.number,
            line: exchange.line,
            has_anchor: exchange.kept.as_ref().is_some_and(|it| it.opens_in.is_some()),
            message: exchange.message.clone(),
            reply: exchange.reply.clone(),
            when: None,
            place: None,
            witnesses,
            sentences: OnceLock::new(),
            asked: OnceLock::new(),
        }
    }

    pub fn sentences(&self) -> &[Sentence] {
        self.sentences.get_or_init(|| {
            let prose = Prose::read(&self.reply);
            let sentence = |tokens: &Span| {
                let (bytes, is_speech) =
                    (prose.bytes(tokens), prose.tokens[tokens.clone()].iter().any(|it| !it.is_narration()));
                Sentence { words: content_words(&self.reply[bytes.clone()]).collect(), bytes, is_speech }
            };
            prose.sentences.iter().map(|it| sentence(&it.tokens)).collect()
        })
    }

    /// The words of the message that carry its meaning.
    pub fn asked(&self) -> &[String] {
        self.asked.get_or_init(|| content_words(&self.message).collect())
    }

    /// Some bytes of the reply on one line, with their quotation marks paired.
    pub fn words(&self, bytes: &Span) -> String {
        let marks = |text: &str| text.matches(['"', '“', '”']).count();
        let line_start = self.reply[..bytes.start].rfind('\n').map_or(0, |at| at + 1);
        let text = self.reply[bytes.clone()].replace('*', "").split_whitespace().collect::<Vec<_>>().join(" ");
        let text = if marks(&self.reply[line_start..bytes.start]) % 2 == 1 { format!("\"{text}") } else { text };
        if marks(&text) % 2 == 1 { text + "\"" } else { text }
    }

    /// The sentences that use a name, or any word of it that is written as a name is.
    pub fn naming<'e>(&'e self, name: &str) -> impl Iterator<Item = &'e Sentence> + use<'e> {
        let is_own = |word: &&str| word.chars().count() > 2 && !is_ordinary(&word.to_lowercase());
        let mut words: Vec<String> = name.split(' ').filter(is_own).map(str::to_lowercase).collect();
        words.push(bare_name(name));
        let is_worth_reading = words.iter().any(|word| self.reply.to_lowercase().contains(word));
        let sentences = if is_worth_reading { self.sentences() } else { &[] };
        sentences.iter().filter(move |it| {
            let text = format!(" {} ", fold_phrase(&self.reply[it.bytes.clone()]).replace("'s ", " "));
            words.iter().any(|word| text.contains(&format!(" {word} ")))
        })
    }

    pub fn was_seen_by(&self, name: &str) -> bool {
        self.witnesses.iter().any(|it| it == name)
    }
}

/// Oldest first. Cheap to clone.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Past {
    /// Of sessions before this one.
    pub(super) earlier: Arc<Vec<Arc<Episode>>>,
    pub(super) own: Arc<Vec<Arc<Episode>>>,
}

impl Past {
    pub fn all(&self) -> impl DoubleEndedIterator<Item = &Arc<Episode>> + Clone {
        self.earlier.iter().chain(self.own.iter())
    }

    pub fn own(&self) -> &[Arc<Episode>] {
        &self.own
    }

    /// "Turn 12 (Day 3, dusk; the Mill)", with the session if it is another.
    pub fn label(&self, episode: &Episode) -> String {
        let is_own = self.own.first().is_some_and(|it| it.source == episode.source);
        let session = if is_own { String::new() } else { format!(" of {}", episode.source.stem()) };
        let setting: Vec<&str> = episode.when.iter().chain(&episode.place).map(String::as_str).collect();
        let setting = if setting.is_empty() { String::new() } else { format!(" ({})", setting.join("; ")) };
        format!("turn {}{session}{setting}", episode.number)
    }
}
