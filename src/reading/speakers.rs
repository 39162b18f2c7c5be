//! Who says each quotation, and so who "I" is.

use super::{By, Mention, Reading};
use crate::campaign::EntityId;
use crate::syntax::{Clause, Link, patterns};
use crate::text::Span;
use crate::text::vocabulary::{PERSONS, SPEECH_VERBS};

patterns!("patterns.txt": IS_CITED "is_cited", NOBODYS_WORDS "nobodys_words");

impl Reading<'_> {
    pub(super) fn find_speakers(&mut self) {
        self.speakers = self.prose().quotes.iter().map(|quote| self.speaker_of(quote)).collect();
        let is_first_person =
            |at: &usize| PERSONS.group(self.syntax.key(*at)) == Some("first") && self.mention_at(*at).is_none();
        let own = (0..self.prose().tokens.len()).filter(is_first_person);
        let found: Vec<Mention> =
            own.filter_map(|at| Some(Mention::new(at..at + 1, vec![self.speaker_at(at)?], By::Speaker))).collect();
        self.mentions.extend(found);
        self.mentions.sort_by_key(|mention| mention.tokens.start);
    }

    /// Who says a token, if it is speech and that can be told.
    pub fn speaker_at(&self, token: usize) -> Option<EntityId> {
        *self.speakers.get(self.prose().tokens.get(token)?.quote?)?
    }

    /// Who uses some words as their own, and neither cites them nor names someone by them.
    pub fn user_of(&self, tokens: &Span) -> Option<EntityId> {
        let is_own =
            !IS_CITED.matches(&self.syntax, tokens) && !self.mention_at(tokens.start).is_some_and(Mention::is_named);
        self.speaker_at(tokens.start).filter(|_| is_own)
    }

    pub(super) fn is_script_label(&self, at: usize) -> bool {
        let next = self.script_labels.get(self.script_labels.partition_point(|label| label.end <= at));
        next.is_some_and(|label| label.contains(&at))
    }

    /// The quotation that a clause of narration is the tag of: `"Go," says Ann`, `Ann says, "Go."`
    pub(super) fn tagged_by(&self, clause: &Clause) -> Option<usize> {
        let (prose, stretch) = (self.prose(), self.syntax.stretch_at(clause.verb));
        let paragraph = &prose.paragraph_at(clause.verb).tokens;
        let quote_at = |at: Option<usize>| prose.tokens[at.filter(|at| paragraph.contains(at))?].quote;
        let before = quote_at(stretch.start.checked_sub(1)).filter(|_| clause.tokens.start == stretch.start);
        let runs_on =
            before.is_some() && prose.key(stretch.start.saturating_sub(2)) == "," || clause.verb == stretch.start;
        let is_speech = SPEECH_VERBS.has(self.syntax.lemma(clause.verb));
        let after = quote_at(Some(stretch.end)).filter(|_| is_speech && clause.link != Link::Subordinate);
        before.filter(|_| is_speech || runs_on).or(after).filter(|_| prose.tokens[clause.verb].is_narration())
    }

    fn speaker_of(&self, quote: &Span) -> Option<EntityId> {
        let (syntax, prose) = (&self.syntax, self.prose());
        let (paragraph, own) = (prose.paragraph_at(quote.start).tokens.clone(), prose.tokens[quote.start].quote);
        if NOBODYS_WORDS.matches_at(syntax, quote.start) {
            return None;
        }
        // A tag that names nobody known still says that it is not the last speaker.
        let edges =
            [Some(quote.end), quote.start.checked_sub(1)].into_iter().flatten().filter(|at| paragraph.contains(at));
        let is_tag = |it: &&Clause| {
            self.tagged_by(it).is_some()
                && (prose.sentence_at(it.verb) == prose.sentence_at(quote.start)
                    || prose.sentence_at(it.verb) == prose.sentence_at(quote.end - 1)
                    || self.tagged_by(it) == own)
        };
        if let Some(tag) = edges.filter_map(|at| syntax.clause_at(at)).find(is_tag) {
            let subject = *tag.subjects.first()?;
            return self.person_meant_by(subject).or_else(|| {
                self.person_meant_by(syntax[subject].owner.filter(|_| self.is_bodily(syntax[subject].head))?)
            });
        }
        let is_subject = |it: &&Mention| {
            let leads = || self.clause_led_by(it).is_some_and(|clause| clause.link != Link::Relative);
            self.is_third_person(it) && self.is_narrated(it) && (self.is_script_label(it.tokens.start) || leads())
        };
        let speaks = |it: &&Mention| {
            self.is_script_label(it.tokens.start)
                || self.clause_led_by(it).is_some_and(|clause| self.tagged_by(clause).is_some())
        };
        let mut before = self
            .mentions_in(paragraph.start..quote.start)
            .iter()
            .rev()
            .take(60)
            .filter(|it| is_subject(it) || it.by == By::You && speaks(it));
        let after = || self.mentions_in(quote.end..paragraph.end).iter().take(60).find(is_subject);
        // Bare speech belongs to whoever has just been shown, or to the only one doing anything.
        let mut active = self.mentions_before(quote.start).filter(is_subject).peekable();
        let shown =
            active.peek().copied().filter(|it| prose.sentence_at(it.tokens.start).end == quote.start && !speaks(it));
        if let Some(mention) = before.clone().find(speaks).or(before.next()).or_else(after).or(shown) {
            return self.person(mention);
        }
        // Speakers take turns, so speech that answers a finished speech is someone else's.
        let follows_speech = |at: usize| {
            prose.tokens[prose.paragraph_at(at).tokens.clone()].iter().rev().take(8).any(|it| !it.is_narration())
        };
        if quote.start == paragraph.start
            && !prose.tokens[quote.start].is_word()
            && quote.start.checked_sub(1).is_some_and(follows_speech)
        {
            return None;
        }
        let npcs: Vec<EntityId> = self.cast.present.iter().copied().filter(|id| self.is_npc(*id)).collect();
        match active.next().map(Mention::id) {
            Some(latest) => latest.filter(|_| active.all(|other| other.id() == latest)),
            None => self
                .cast
                .named
                .iter()
                .find(|id| npcs.contains(id))
                .or(npcs.first().filter(|_| npcs.len() == 1))
                .copied(),
        }
    }
}
