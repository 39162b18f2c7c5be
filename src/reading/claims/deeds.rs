//! Who speaks, acts, decides or arrives, as against who is only talked about.

use super::{Claim, Deed, Force, Says};
use crate::campaign::Status;
use crate::reading::mention::is_bodily_verb;
use crate::reading::{By, Mention, Reading};
use crate::syntax::{Clause, Form, Link, Mode, Role, Tag, patterns};
use crate::text::vocabulary::{
    ARRIVALS, CORPSE_VERBS, DEATH_CUES, DECISION_VERBS, ENTRANCE_CUES, HABIT_WORDS, LASTING_STATES, POSTURE_VERBS,
    PREPOSITIONS, STATE_VERBS,
};
use crate::text::{Layout, Span, Token};

patterns!("patterns.txt": COMES "comes", IS_AT_HAND "is_at_hand", IS_SEEN "is_seen", NO_DEED "no_deed", TAKES_UP "takes_up", USES_OWN "uses_own");

impl Reading<'_> {
    pub(super) fn deeds(&self) -> Vec<Claim> {
        let people = self.mentions.iter().filter(|it| self.is_person(it) && self.is_narrated(it));
        people.filter_map(|mention| self.deed_of(mention)).collect()
    }

    fn deed_of(&self, mention: &Mention) -> Option<Claim> {
        let (syntax, start) = (&self.syntax, self.phrase_start(mention));
        let claim = |deed, tokens| self.claim(self.person(mention), mention.by, Says::Does(deed), tokens);
        if self.is_script_label(mention.tokens.start) {
            return Some(Claim { mode: Mode::Stated, ..claim(Deed::Speaks(None), mention.tokens.clone()) });
        }
        if self.prose().paragraph_at(start).layout == Layout::Heading || syntax.tag(mention.last()) == Tag::Possessive {
            return None;
        }
        let own = start..mention.tokens.end;
        let led = self.clause_led_by(mention).filter(|it| it.link != Link::Relative);
        let (deed, tokens, mode) = match led.and_then(|clause| Some((clause, self.deed_in(clause, mention)?))) {
            Some((clause, deed)) => {
                let tokens = start.min(clause.verbs.start)..own.end.max(clause.verb + 1);
                // A speech tag is never about another time.
                let is_tag = self.tagged_by(clause).is_some()
                    && clause.tense == Some(syntax.tense)
                    && clause.mode != Mode::Negated;
                (deed, tokens, if is_tag { Mode::Stated } else { clause.mode })
            }
            None if !syntax.word(mention.last()).is_owner && IS_SEEN.matches(syntax, &own) => {
                (Deed::Acts, own, syntax.mode_at(start))
            }
            None => return None,
        };
        let deed = if self.has_just_come(mention) { Deed::Arrives } else { deed };
        let force =
            if matches!(deed, Deed::Speaks(_)) || self.is_anchored(start) { Force::Stated } else { Force::Implied };
        Some(Claim { mode, force, ..claim(deed, tokens) })
    }

    fn deed_in(&self, clause: &Clause, subject: &Mention) -> Option<Deed> {
        let (syntax, tokens) = (&self.syntax, &self.prose().tokens);
        let (verb, stretch) = (syntax.lemma(clause.verb), syntax.stretch_at(clause.verb));
        let rest = &tokens[clause.verb..stretch.end];
        let is_habit = tokens[clause.tokens.clone()].iter().any(|token| HABIT_WORDS.has(&token.key));
        // In `"Hello," says Ann's voice` she may be anywhere.
        let is_only_heard = syntax.word(subject.last()).is_owner && clause.verb < subject.tokens.start;
        if is_habit || is_only_heard || clause.tense != Some(syntax.tense) || NO_DEED.matches_at(syntax, clause.verb) {
            return None;
        }
        let arrives = self.tells_of_arrival(clause.verb..stretch.end);
        let is_doing = match syntax.tag(clause.verb) {
            _ if verb == "be" => IS_AT_HAND.matches_at(syntax, clause.verb),
            // What someone has done, they need not be here to do.
            _ if clause.is_perfect => arrives,
            _ if clause.mode == Mode::Negated => is_bodily_verb(verb),
            Tag::Verb(Form::Participle) => POSTURE_VERBS.has(syntax.key(clause.verb)),
            Tag::Verb(Form::Gerund) => !LASTING_STATES.has(syntax.key(clause.verb)),
            _ => !STATE_VERBS.has(verb) || DECISION_VERBS.has(verb),
        };
        let lies_still = CORPSE_VERBS.starts(rest).is_some() && !USES_OWN.matches_at(syntax, clause.verb);
        let tells_of_death = |at: usize| {
            tokens[at].is_narration() && !syntax.tag(at).is_finite() && DEATH_CUES.starts(&tokens[at..]).is_some()
        };
        is_doing.then(|| match self.tagged_by(clause) {
            _ if arrives => Deed::Arrives,
            _ if self.prose().sentence_at(clause.verb).any(tells_of_death) => Deed::Lingers,
            Some(quote) => Deed::Speaks(Some(quote)),
            None if lies_still || syntax.word(subject.last()).is_owner => Deed::Lingers,
            None if DECISION_VERBS.starts(rest).is_some() => Deed::Decides,
            None => Deed::Acts,
        })
    }

    /// "Pulls up outside" is an arrival; "pulls up a chair" is not.
    fn tells_of_arrival(&self, tokens: Span) -> bool {
        let arrives = |at: usize| {
            let listed = ARRIVALS.starts(&self.prose().tokens[at..tokens.end]);
            listed.is_some_and(|(length, _)| !TAKES_UP.matches(&self.syntax, &(at..at + length)))
                || COMES.matches_at(&self.syntax, at)
        };
        tokens
            .clone()
            .filter(|at| self.prose().tokens[*at].is_narration() && matches!(self.syntax.tag(*at), Tag::Verb(_)))
            .any(arrives)
    }

    /// Whether a door, a footfall or an unnamed newcomer has just brought someone in.
    fn has_just_come(&self, mention: &Mention) -> bool {
        let prose = self.prose();
        let own = prose.tokens[mention.tokens.start].sentence;
        let is_narrated =
            |tokens: &&Span| prose.tokens[(*tokens).clone()].iter().any(|it| it.is_narration() && it.is_word());
        let earlier = prose.sentences[..=own].iter().rev().take(12).map(|it| &it.tokens).filter(is_narrated).take(5);
        let brings = |sentence: &Span| {
            let subject = self
                .mentions_in(sentence.clone())
                .iter()
                .find(|it| self.is_person(it) && self.is_narrated(it) && self.clause_led_by(it).is_some());
            let is_theirs = subject.is_some_and(|it| {
                !matches!(it.by, By::You | By::OtherName) && it.id().is_none_or(|id| Some(id) == mention.id())
            });
            sentence.start <= mention.tokens.start && ENTRANCE_CUES.occurs(&prose.narration(sentence.clone()))
                || (is_theirs || subject.is_none() && sentence.contains(&mention.tokens.start))
                    && self.tells_of_arrival(sentence.clone())
        };
        // It matters only for those who were not here.
        let was_away = mention.is_named()
            && mention
                .id()
                .is_some_and(|id| !self.cast.present.contains(&id) && self.campaign[id].status() != Status::Dead);
        was_away && earlier.chain(prose.sentences.get(own + 1).map(|it| &it.tokens)).any(brings)
    }

    /// Whether a sentence is tied to this scene, by speech, a body, a spot or someone who is here.
    fn is_anchored(&self, at: usize) -> bool {
        let (syntax, prose) = (&self.syntax, self.prose());
        let (sentence, paragraph) = (prose.sentence_at(at), &prose.paragraph_at(at).tokens);
        let is_speech =
            |at: usize| paragraph.contains(&at) && prose.tokens.get(at).is_some_and(|it: &Token| !it.is_narration());
        let is_near = |at: usize| PREPOSITIONS.groups(syntax.key(at)).contains(&"beside");
        (sentence.start.saturating_sub(1)..=sentence.end).any(is_speech)
            || syntax.tag(sentence.start) == Tag::Preposition
            || self
                .mentions_in(sentence.clone())
                .iter()
                .any(|it| it.id().is_some_and(|id| self.cast.present.contains(&id)))
            || sentence.into_iter().any(|at| self.is_bodily(at) || is_bodily_verb(syntax.lemma(at)) || is_near(at))
    }

    /// Those whom one clause sets beside "you": "Ann smiles at you", "you arrive with Ann".
    pub(super) fn companions(&self) -> Vec<Claim> {
        let syntax = &self.syntax;
        let beside = |mention: &Mention| {
            let phrase = self
                .phrase_of(mention)
                .filter(|_| mention.is_named() && self.is_narrated(mention) && mention.id() == self.cast.lead)?;
            let clause = syntax.clause_at(mention.last())?;
            let has_part = matches!(syntax[phrase].role, Role::Subject | Role::Object)
                && syntax.lemma(clause.verb) != "be"
                || matches!(syntax[phrase].role, Role::After(_))
                    && !matches!(syntax.preposition(phrase), "as" | "of" | "like");
            let is_you = |it: &Mention| {
                it.by == By::You
                    && syntax.key(it.last()) == "you"
                    && self.phrase_of(it).is_some_and(|you| syntax[you].role != Role::Loose)
                    && syntax.clause_at(it.last()).is_some_and(|own| own.verb == clause.verb)
            };
            let has_you = self.mentions_in(syntax.stretch_at(mention.last())).iter().any(is_you);
            (has_part && has_you && clause.objects.len() < 2)
                .then(|| self.claim(mention.id(), mention.by, Says::BesideYou, mention.tokens.clone()))
        };
        self.mentions.iter().filter_map(beside).collect()
    }
}
