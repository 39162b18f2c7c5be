//! Whom some words are said of, when they are not the name itself.

use crate::campaign::EntityId;
use crate::reading::{By, Mention, Reading};
use crate::syntax::{PhraseId, Role, patterns};

patterns!("patterns.txt": IS_AFTERTHOUGHT "is_afterthought", WORKS_AS "works_as");

impl Reading<'_> {
    /// The person whom a phrase renames, or is said to be: "Ann, the cook", "Ann is a cook", "her years as a cook".
    pub(in crate::reading) fn stated_of(&self, phrase: PhraseId) -> Option<&Mention> {
        let (syntax, head) = (&self.syntax, self.syntax[phrase].head);
        let subject = || self.meant_by(*syntax.clause_at(head)?.subjects.first()?);
        match syntax[phrase].role {
            Role::Owner(_) => None,
            _ if let Some(subject) = self.afterthought_of(phrase) => Some(subject),
            Role::Gloss(host) => self.mention_at(syntax[host].head),
            // In "Ann was my wife, Tom" he is only spoken to.
            Role::Object
                if syntax.clause_at(head).is_some_and(|it| syntax.lemma(it.verb) == "be")
                    && subject().is_some_and(Mention::is_named) =>
            {
                subject()
            }
            _ if let Some(name) = self.meant_by(phrase).filter(|it| it.is_named() && it.tokens.start > head) => {
                Some(name)
            }
            Role::Object if syntax.clause_at(head).is_some_and(|it| syntax.lemma(it.verb) == "be") => subject(),
            // "His niece is Ann."
            Role::Subject => {
                let clause = syntax.clause_at(head).filter(|it| syntax.lemma(it.verb) == "be")?;
                self.meant_by(*clause.objects.first()?).filter(|it| it.is_named())
            }
            _ => None,
        }
        .or_else(|| {
            let sentence = self.prose().sentence_at(head);
            let mut before = self
                .mentions_in(sentence.start..syntax[phrase].tokens.start)
                .iter()
                .rev()
                .filter(|it| self.is_person(it));
            let after = || {
                self.mentions_in(head + 1..sentence.end)
                    .iter()
                    .find(|it| self.is_person(it) && self.clause_led_by(it).is_some())
            };
            WORKS_AS.matches(syntax, &syntax[phrase].tokens).then(|| before.next().or_else(after)).flatten()
        })
    }

    /// "Tom drops into the corridor, a stooped man of sixty."
    fn afterthought_of(&self, phrase: PhraseId) -> Option<&Mention> {
        let (syntax, tokens) = (&self.syntax, &self.syntax[phrase].tokens);
        let is_loose = match syntax[phrase].role {
            Role::Gloss(host) => {
                self.mention_at(syntax[host].head).is_none_or(|it| !self.is_person(it) || it.by == By::You)
            }
            role => role == Role::Loose,
        };
        if !is_loose || self.cast.topic.is_some() || !IS_AFTERTHOUGHT.matches(syntax, tokens) {
            return None;
        }
        let before = self.mentions_in(self.prose().sentence_at(tokens.start).start..tokens.start);
        let mut people = before.iter().filter(|it| self.is_third_person(it) && !syntax.word(it.last()).is_owner);
        let subject = people.next().filter(|it| it.is_named() && self.clause_led_by(it).is_some())?;
        let gender = self.mention_at(syntax[phrase].head).and_then(|it| it.gender);
        (people.all(|it| it.id() == subject.id()) && gender.is_none_or(|it| self.may_be(subject, it)))
            .then_some(subject)
    }

    /// In a note, whether a phrase stands alone and so describes its subject: "Moneylender. Owner of the mill."
    pub(super) fn is_fragment(&self, phrase: PhraseId) -> bool {
        let (syntax, head) = (&self.syntax, self.syntax[phrase].head);
        let is_first = self.prose().tokens[head].sentence == 0;
        let is_other = self.meant_by(phrase).is_some_and(|it| it.is_named() && it.id() != self.cast.topic);
        let is_alone = match syntax[phrase].role {
            Role::Subject => is_first && syntax[phrase].owner.is_none() && syntax.start_of(phrase) == 0,
            role => {
                role == Role::Loose
                    && (is_first || !(syntax.stretch_at(head).start..head).any(|at| syntax.tag(at).is_finite()))
            }
        };
        self.cast.topic.is_some() && is_alone && !is_other
    }

    /// Whose age or looks the words at a token are.
    pub(super) fn bearer_of(&self, at: usize) -> Option<(EntityId, By)> {
        let (syntax, prose) = (&self.syntax, self.prose());
        let found = |it: &Mention| Some((self.person(it)?, it.by));
        let phrase = syntax.phrase_id_at(at);
        if let Some(owner) = phrase.and_then(|it| syntax[it].owner) {
            return found(self.mention_at(syntax[owner].head)?);
        }
        if let Some((phrase, own)) =
            phrase.and_then(|it| Some((it, self.meant_by(it).filter(|own| self.is_person(own))?)))
        {
            let topic = self.cast.topic.filter(|_| self.is_fragment(phrase)).map(|topic| (topic, By::Description));
            return found(own).or_else(|| found(self.stated_of(phrase)?)).or(topic);
        }
        // In "the armour class is 15" the subject is nobody.
        let copula =
            syntax.clause_at(at).filter(|it| syntax.lemma(it.verb) == "be" && it.verb < at && at < it.verb + 4);
        if let Some(subject) = copula
            .and_then(|it| it.subjects.first())
            .filter(|it| self.cast.topic.is_none() && self.meant_by(**it).is_none_or(|it| !self.is_person(it)))
        {
            return found(
                self.mention_at(
                    syntax[syntax[*subject].owner.filter(|_| self.is_bodily(syntax[*subject].head))?].head,
                )?,
            );
        }
        let sentence = prose.sentence_at(at);
        let is_near = |it: &&Mention| {
            self.is_person(it) && it.by != By::You && prose.tokens[it.tokens.start].quote == prose.tokens[at].quote
        };
        let mut near = self.mentions_in(sentence.start..at).iter().filter(is_near).rev().peekable();
        // "Ann is a tall woman with red hair" has one person in it.
        let meant = |it: &Mention| {
            self.phrase_of(it).filter(|_| it.ids.is_empty()).map_or(found(it), |phrase| {
                self.stated_of(phrase).and_then(found).or(self
                    .cast
                    .topic
                    .filter(|_| self.is_fragment(phrase))
                    .map(|topic| (topic, By::Description)))
            })
        };
        match near.peek().copied() {
            Some(last) => {
                meant(last).filter(|(id, _)| near.all(|other| meant(other).is_some_and(|(other, _)| other == *id)))
            }
            None if self.cast.topic.is_some() => self.cast.topic.map(|topic| (topic, By::Description)),
            None => found(self.focus_at(at).filter(|it| {
                prose.tokens[at].is_narration()
                    && prose.tokens[it.tokens.start].sentence + 3 > prose.tokens[at].sentence
            })?),
        }
    }
}
