//! What each sentence says, reduced to ideas that other words could share.

use super::{By, Reading};
use crate::campaign::{Certainty, EntityId};
use crate::syntax::{Link, Meaning, Mode, Sort, Tag};
use crate::text::vocabulary::{DENIALS, EXPOSITION_CUES, FUNCTION_WORDS, IDEAS, LIGHT_WORDS, NAME_HEADS, REVEAL_CUES};
use crate::text::{Span, stem};

/// A word that carries meaning.
#[derive(Debug, Clone)]
pub struct Idea {
    pub at: usize,
    pub stem: String,
    /// Its groups in `IDEAS`.
    pub families: &'static [&'static str],
    pub meaning: Meaning,
    /// It is capitalised as a name is.
    pub is_name: bool,
}

impl Idea {
    pub fn is_like(&self, other: &Self) -> bool {
        self.families.iter().any(|family| other.families.contains(family)) || self.meaning.is_like(&other.meaning)
    }
}

#[derive(Debug, Clone)]
pub struct Statement {
    pub tokens: Span,
    /// Of what it holds to be so, and not of what it asks, supposes or denies.
    pub ideas: Vec<Idea>,
    /// Who and what it names or means, and who says it.
    pub about: Vec<EntityId>,
    /// The stems of words that could stand for someone: "the surgeon", "the gang".
    pub descriptions: Vec<String>,
    /// Who speaks of themselves here.
    pub confessor: Option<EntityId>,
    /// It says that it tells what is hidden: "in truth", "unaware of".
    pub reveals: bool,
    /// It explains or looks beyond the moment, as plain action does not.
    pub explains: bool,
}

impl Reading<'_> {
    /// One for each sentence.
    pub fn statements(&self) -> Vec<Statement> {
        self.prose().sentences.iter().map(|sentence| self.statement(sentence.tokens.clone())).collect()
    }

    fn idea(&self, at: usize, end: usize) -> Option<Idea> {
        let (syntax, token) = (&self.syntax, &self.prose().tokens[at]);
        let families = IDEAS.starts(&self.prose().tokens[at..end]).map_or(&[][..], |(_, groups)| groups);
        let is_light = !token.is_word()
            || FUNCTION_WORDS.has(&token.key)
            || LIGHT_WORDS.has(syntax.lemma(at)) && families.is_empty();
        if is_light || self.mention_at(at).is_some_and(|mention| mention.by == By::Name(Certainty::Sure)) {
            return None;
        }
        // A note's "never paid" is as much its secret as what it affirms.
        let is_denied = || {
            let stands_near = (1..=3)
                .map(|back| at.wrapping_sub(back))
                .take_while(|it| !matches!(syntax.tag(*it), Tag::Mark | Tag::Conjunction) && syntax.key(*it) != "but");
            stands_near.into_iter().any(|it| DENIALS.has(syntax.key(it)))
        };
        let is_withheld = || {
            syntax.mode_at(at) == Mode::Asked
                || syntax.clause_at(at).is_some_and(|it| it.link == Link::Subordinate && it.mode == Mode::Supposed)
                || is_denied()
        };
        (self.cast.topic.is_some() || !is_withheld()).then(|| Idea {
            at,
            stem: stem(&token.key),
            families,
            meaning: Meaning::of(syntax.lemma(at)),
            is_name: token.is_capitalised() && !token.opens,
        })
    }

    fn statement(&self, tokens: Span) -> Statement {
        let (syntax, prose, mentions) = (&self.syntax, self.prose(), self.mentions_in(tokens.clone()));
        let meant = mentions
            .iter()
            .filter(|it| self.cast.topic.is_none() || it.by == By::Name(Certainty::Sure))
            .flat_map(|it| it.ids.iter().take(3))
            .copied();
        let focus = self.focus_at(tokens.start + 1).and_then(|it| it.id());
        let mut about: Vec<EntityId> =
            meant.chain(focus).chain(tokens.clone().filter_map(|at| self.speaker_at(at))).collect();
        about.sort();
        about.dedup();
        let is_description = |at: &usize| {
            syntax.tag(*at).is_noun() && (syntax.word(*at).sort == Sort::Person || NAME_HEADS.has(syntax.lemma(*at)))
        };
        let lead_in =
            prose.sentence_at(tokens.start.saturating_sub(1)).start.max(prose.paragraph_at(tokens.start).tokens.start);
        let mut clauses =
            tokens.clone().filter_map(|at| syntax.clause_at(at).filter(|it| it.verb == at && it.tense.is_some()));
        Statement {
            ideas: tokens.clone().filter_map(|at| self.idea(at, tokens.end)).collect(),
            about,
            descriptions: tokens.clone().filter(is_description).map(|at| stem(syntax.key(at))).collect(),
            confessor: mentions.iter().find(|it| it.by == By::Speaker).and_then(|it| it.id()),
            reveals: REVEAL_CUES.occurs_exactly(&prose.tokens[lead_in..tokens.end]),
            explains: EXPOSITION_CUES.occurs_exactly(&prose.tokens[tokens.clone()])
                || clauses.any(|it| {
                    it.is_perfect
                        || matches!(it.mode, Mode::Remembered | Mode::Planned)
                        || syntax.key(it.tokens.start) == "who"
                }),
            tokens,
        }
    }
}
