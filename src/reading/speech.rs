//! Finds speech that has no quotation marks, and who says each quotation.

use super::proper::is_person_noun;
use super::{By, Cast, Mention, Reading, Role};
use crate::campaign::{Certainty, EntityId};
use crate::text::vocabulary::{CAPITALISED_WORDS, GAME_TERMS, NARRATOR_LABELS, SPEECH_VERBS, TITLES, WRITING_CUES};
use crate::text::{Emphasis, Layout, Prose, Shape, Span, is_ordinary};

impl Reading<'_> {
    pub(super) fn find_unquoted_speech(&mut self) {
        let words = || self.prose.tokens.iter().filter(|token| token.is_word());
        let is_italic = |at: usize| self.prose.tokens[at].emphasis == Emphasis::Italic;
        // In role-play style, *actions* are the narration and the rest is speech.
        let is_role_play = self.prose.quotes.is_empty()
            && words().filter(|token| token.emphasis == Emphasis::Italic).count() * 4 > words().count()
            && self.prose.paragraphs.iter().any(|paragraph| is_italic(paragraph.tokens.start));
        for index in 0..self.prose.paragraphs.len() {
            let paragraph = self.prose.paragraphs[index].clone();
            let start = match self.script_label(&paragraph.tokens).filter(|_| paragraph.layout != Layout::Item) {
                Some((label, colon)) => {
                    self.script_labels.push(label);
                    colon + 1
                }
                None if is_role_play && paragraph.layout == Layout::Body => paragraph.tokens.start,
                None => continue,
            };
            self.mark_bare_speech(start..paragraph.tokens.end);
        }
    }

    /// A reply copied with quotation marks round it is still narration.
    pub(super) fn unwrap_pasted_narration(prose: &mut Prose) {
        let Some(first) =
            prose.quotes.first().cloned().filter(|_| prose.tokens.iter().all(|token| !token.is_narration()))
        else {
            return;
        };
        let tokens = &mut prose.tokens[first];
        if tokens.len() > 10 && !tokens.iter().any(|token| token.is(&["i", "me", "my", "we", "us", "our", "?", "!"])) {
            tokens.iter_mut().for_each(|token| token.quote = None);
        }
    }

    /// The name in `ANN (quietly): ...`, and the colon after it.
    fn script_label(&self, line: &Span) -> Option<(Span, usize)> {
        let prose = &self.prose;
        let colon = line.clone().take(24).find(|at| prose.key(*at) == ":").filter(|colon| colon + 1 < line.end)?;
        let label = line.start..(line.start..colon).find(|at| prose.tokens[*at].is(&["(", "[", ","])).unwrap_or(colon);
        let tokens = &prose.tokens[label.clone()];
        let head = tokens.last().filter(|_| {
            tokens.len() <= 5
                && tokens
                    .iter()
                    .all(|token| token.is_narration() && (token.shape != Shape::Lower || token.key.len() < 4))
        })?;
        let is_known = self
            .mention_at(label.end - 1)
            .is_some_and(|mention| mention.ids.iter().any(|id| self.campaign[*id].kind.is_person()));
        let is_strange = !is_ordinary(&head.key)
            && head.key.len() > 2
            && !head.key.contains(|c: char| c.is_ascii_digit())
            && head.key.contains(['a', 'e', 'i', 'o', 'u'])
            && !super::proper::is_compound(&head.key)
            && !CAPITALISED_WORDS.has(&head.key)
            && !GAME_TERMS.has(&head.key)
            && self.mention_at(label.end - 1).is_none();
        let is_someone = is_known || is_strange || is_person_noun(&head.key) || TITLES.has(&tokens[0].key);
        // "Ann: 9 HP" is a status line.
        (is_someone && !NARRATOR_LABELS.has(&prose.phrase(&label)) && prose.tokens[colon + 1].shape != Shape::Number)
            .then_some((label, colon))
    }

    /// Marks all but the stage directions as speech, unless quotation marks already say which is.
    fn mark_bare_speech(&mut self, span: Span) {
        let tokens = &self.prose.tokens[span.clone()];
        let after_direction = tokens
            .iter()
            .take(30)
            .position(|token| token.key == ")")
            .filter(|_| tokens[0].key == "(")
            .map_or(0, |close| close + 1);
        if tokens
            .iter()
            .skip(after_direction)
            .find(|token| token.emphasis != Emphasis::Italic)
            .is_some_and(|token| !token.is_narration())
        {
            return;
        }
        let (mut start, mut in_brackets) = (span.start, false);
        for at in span.clone() {
            let token = &self.prose.tokens[at];
            in_brackets |= token.is(&["(", "["]);
            let is_stressed =
                |at: usize| self.prose.tokens.get(at).is_some_and(|token| token.emphasis == Emphasis::Italic);
            let is_direction =
                in_brackets || (is_stressed(at) && (is_stressed(at + 1) || is_stressed(at.saturating_sub(1))));
            in_brackets &= !token.is(&[")", "]"]);
            if is_direction {
                if start < at {
                    self.prose.mark_speech(start..at);
                }
                start = at + 1;
            }
        }
        if start < span.end {
            self.prose.mark_speech(start..span.end);
        }
        // A name at the head of a script line is one, whatever else the word means.
        for mention in self.mentions.iter_mut().rev().skip_while(|mention| mention.tokens.start >= span.start).take(1) {
            if self.script_labels.last().is_some_and(|label| label.contains(&mention.tokens.start)) {
                mention.by = By::Name(Certainty::Sure);
            }
        }
    }

    pub(super) fn find_speakers(&mut self, cast: &Cast) {
        self.speakers = self.prose.quotes.iter().map(|quote| self.speaker_of(quote, cast)).collect();
        let first_person = (0..self.prose.tokens.len())
            .filter(|at| self.prose.tokens[*at].is(&["i", "my"]) && self.mention_at(*at).is_none());
        let found: Vec<Mention> = first_person
            .filter_map(|at| Some(Mention::new(at..at + 1, vec![self.speaker_at(at)?], By::Pronoun)))
            .collect();
        self.mentions.extend(found);
        self.mentions.sort_by_key(|mention| mention.tokens.start);
    }

    fn speaker_of(&self, quote: &Span, cast: &Cast) -> Option<EntityId> {
        let prose = &self.prose;
        let paragraph = prose.paragraph_at(quote.start).tokens.clone();
        let lead = &prose.tokens[paragraph.start.max(quote.start.saturating_sub(6))..quote.start];
        if lead.iter().all(|token| token.is_narration()) && WRITING_CUES.occurs(lead) {
            return None;
        }
        // In `he mouths "sorry" at you` a word is only cited.
        let is_cited =
            lead.last().is_some_and(|word| word.is_word() && word.is_narration() && !SPEECH_VERBS.has_form(&word.key))
                && prose.key(quote.start) == "\""
                && prose.tokens.get(quote.start + 1).is_some_and(|word| word.shape == Shape::Lower);
        if is_cited {
            return None;
        }
        let is_subject = |mention: &&Mention| {
            self.is_person(mention)
                && self.is_narrated(mention)
                && (mention.verb.is_some()
                    || mention.role == Role::Speaks
                    || self.inverted_tag(self.phrase_start(mention)).is_some())
        };
        let is_you = |mention: &&Mention| prose.key(mention.tokens.start) == "you" && mention.role != Role::Speaks;
        let before = self
            .mentions_in(paragraph.start..quote.start)
            .iter()
            .rev()
            .take(60)
            .filter(is_subject)
            .filter(|mention| !is_you(mention));
        let after = self
            .mentions_in(quote.end..paragraph.end)
            .iter()
            .take(60)
            .filter(is_subject)
            .filter(|mention| !is_you(mention));
        let tag = after.clone().next().filter(|mention| {
            mention.claim.start <= quote.end + 1
                && (mention.role == Role::Speaks || prose.key(quote.end.saturating_sub(2)) == ",")
        });
        // A tag that names nobody known still says that it is not the last speaker.
        let trailing = prose.tokens[quote.end..paragraph.end]
            .iter()
            .take(5)
            .take_while(|token| token.is_word() && token.is_narration());
        if tag.is_none()
            && prose.key(quote.end.saturating_sub(2)) == ","
            && trailing.clone().any(|token| SPEECH_VERBS.has_form(&token.key))
        {
            return None;
        }
        // So does a tag before the speech: `One of the guards whispers, "..."`.
        let is_introduced =
            matches!(lead, [.., verb, mark] if mark.is(&[",", ":"]) && SPEECH_VERBS.has_form(&verb.key));
        let sentence = prose.sentence_at(quote.start.saturating_sub(1));
        if is_introduced
            && tag.is_none()
            && !self.mentions_in(sentence.start..quote.start).iter().any(|it| is_subject(&it))
        {
            return None;
        }
        let earlier_tag = before.clone().find(|mention| mention.role == Role::Speaks);
        if let Some(mention) = tag.or(earlier_tag).or(before.clone().next()).or(after.clone().next()) {
            return self.person(mention);
        }
        // Bare speech belongs to whoever has just been shown, or to the only one doing anything.
        let shown = self.mentions_before(quote.start).find(is_subject).filter(|mention| {
            prose.sentence_at(mention.tokens.start).end == quote.start && mention.role == Role::Acts && !is_you(mention)
        });
        if let Some(mention) = shown {
            return self.person(mention);
        }
        // Speakers take turns, so speech that answers a finished speech is someone else's.
        let follows_speech = |at: usize| {
            prose.tokens[prose.paragraph_at(at).tokens.clone()].iter().rev().take(8).any(|token| !token.is_narration())
        };
        let answers = quote.start == paragraph.start
            && !prose.tokens[quote.start].is_word()
            && quote.start.checked_sub(1).is_some_and(follows_speech);
        if answers {
            return None;
        }
        let mut active =
            self.mentions_before(quote.start).filter(is_subject).filter(|mention| !is_you(mention)).map(Mention::id);
        let npcs: Vec<EntityId> = cast.present.iter().copied().filter(|id| self.is_npc(*id)).collect();
        match active.next() {
            Some(latest) => latest.filter(|_| active.all(|other| other == latest)),
            None => cast
                .named
                .iter()
                .copied()
                .find(|id| npcs.contains(id))
                .or(npcs.first().copied().filter(|_| npcs.len() == 1)),
        }
    }
}
