//! What someone is said to be: their species, trade, class, title and age.

use std::ops::RangeInclusive;

use super::{Claim, Force, Says};
use crate::campaign::{Aspect, EntityId, Gender, Trait};
use crate::reading::{By, Mention, Reading};
use crate::syntax::{Mode, PhraseId, Role, Sort, Syntax, Tag, patterns};
use crate::text::vocabulary::{AGE_WORDS, CLASSES, NUMBER_VALUES, RANKS, SPECIES, TRADES};
use crate::text::{List, Span, stem};

patterns!("patterns.txt": IS_AN_AGE "is_an_age", IS_A_DECADE "is_a_decade", PICKS_OUT "picks_out", WORKS_AS "works_as");

pub(in crate::reading) fn aspects() -> impl Iterator<Item = (Aspect, &'static List)> {
    [(Aspect::Species, &SPECIES), (Aspect::Trade, &TRADES), (Aspect::Class, &CLASSES), (Aspect::Title, &RANKS)]
        .into_iter()
}

/// Each age that is given in years: "sixty-two years old", "in her forties".
pub(in crate::reading) fn ages_in<'s>(syntax: &'s Syntax) -> impl Iterator<Item = (Span, RangeInclusive<u32>)> + 's {
    let value =
        |at: usize| syntax.key(at).parse::<u32>().ok().or_else(|| NUMBER_VALUES.group(syntax.key(at))?.parse().ok());
    (0..syntax.prose.tokens.len())
        .filter(move |at| value(at.wrapping_sub(1)).is_none() && syntax.prose.key_before(*at, 2) != "hundred")
        .filter_map(move |at| {
            let (first, units) = (value(at).filter(|years| *years < 5000)?, value(at + 1).filter(|units| *units < 10));
            let (tokens, years) = (at..at + 1 + usize::from(units.is_some()), first + units.unwrap_or(0));
            match syntax.key(at).ends_with('s') {
                true => IS_A_DECADE.matches(syntax, &tokens).then_some((tokens, years..=years + 9)),
                false => IS_AN_AGE.matches(syntax, &tokens).then_some((tokens, years..=years)),
            }
        })
}

/// Whom a phrase describes, and how the text refers to them.
type Described = (EntityId, By, Force);

impl Reading<'_> {
    pub(super) fn identities(&self) -> Vec<Claim> {
        let syntax = &self.syntax;
        let mut claims = Vec::new();
        for phrase in syntax.phrase_ids() {
            let traits = self.traits_in(phrase);
            let Some((id, by, force)) = (!traits.is_empty()).then(|| self.described_by(phrase, &traits)).flatten()
            else {
                continue;
            };
            let claim = |(tokens, what)| {
                self.presumed(phrase, Claim { force, ..self.claim(Some(id), by, Says::Is(what), tokens) })
            };
            // What someone once was, they may no longer be.
            let is_lasting = |it: &Claim| {
                it.mode != Mode::Remembered
                    || syntax[phrase].role != Role::Object
                    || self.cast.topic.is_some()
                    || matches!(it.says, Says::Is(Trait::Is(Aspect::Species, _)))
            };
            claims.extend(traits.into_iter().map(claim).filter(is_lasting));
        }
        let aged = ages_in(syntax).filter_map(|(tokens, years)| {
            let (id, by) = self.bearer_of(tokens.start)?;
            Some(self.claim(Some(id), by, Says::Is(Trait::Age(years)), tokens))
                .filter(|it| it.mode != Mode::Remembered || self.cast.topic.is_some())
        });
        claims.into_iter().chain(aged).collect()
    }

    /// What the words of a phrase would say of anyone whom it described.
    fn traits_in(&self, phrase: PhraseId) -> Vec<(Span, Trait)> {
        let (syntax, tokens) = (&self.syntax, self.syntax[phrase].tokens.clone());
        let is_name = |at: usize| self.mention_at(at).is_some_and(|it| it.is_named() || it.by == By::OtherName);
        let head = syntax[phrase].head;
        let mut found = Vec::new();
        if !is_name(head)
            && syntax.word(head).sort != Sort::Person
            && !aspects().any(|(_, list)| list.has(syntax.key(head)))
        {
            return found;
        }
        for at in tokens.clone().filter(|at| !self.prose().tokens[*at].joined && !is_name(*at)) {
            let words = &self.prose().tokens[at..tokens.end];
            for (aspect, list) in aspects() {
                let listed =
                    list.starts_exactly(words).filter(|(length, _)| words.get(*length).is_none_or(|next| !next.joined));
                // Before a name, "Sergeant" is a title and no trade.
                let listed =
                    listed.filter(|_| aspect != Aspect::Trade || !(is_name(head) && RANKS.has(syntax.key(at))));
                found.extend(listed.map(|(length, groups)| (at..at + length, Trait::Is(aspect, groups.to_vec()))));
            }
            let years = AGE_WORDS.group(syntax.key(at)).filter(|_| {
                !is_name(head) && self.cast.topic.is_none() && words.get(1).is_none_or(|next| !next.joined)
            });
            let years = years
                .and_then(|years| years.split_once('-'))
                .and_then(|(from, to)| Some(from.parse().ok()?..=to.parse().ok()?));
            found.extend(years.map(|years| (at..at + 1, Trait::Age(years))));
            // A note may give a gender by a noun alone. A reply's nouns have already chosen who is meant.
            let gender = Gender::of_word(syntax.key(at)).filter(|it| {
                self.cast.topic.is_some() && matches!(it, Gender::She | Gender::He) && syntax.key(at).len() > 2
            });
            found.extend(
                gender
                    .filter(|_| !matches!(syntax.tag(at), Tag::Pronoun | Tag::Possessive))
                    .map(|gender| (at..at + 1, Trait::Pronoun(gender))),
            );
        }
        found
    }

    /// The person whom a phrase renames, or is said to be: "Ann, the cook", "Ann is a cook", "her years as a cook".
    pub(super) fn stated_of(&self, phrase: PhraseId) -> Option<&Mention> {
        let (syntax, head) = (&self.syntax, self.syntax[phrase].head);
        let subject = || self.meant_by(*syntax.clause_at(head)?.subjects.first()?);
        match syntax[phrase].role {
            Role::Owner(_) => None,
            Role::Gloss(host) => self.mention_at(syntax[host].head),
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

    fn described_by(&self, phrase: PhraseId, traits: &[(Span, Trait)]) -> Option<Described> {
        let own = self.mention_at(self.syntax[phrase].head);
        let stated = |it: &Mention| Some((self.person(it)?, it.by, Force::Stated));
        if let Some(other) = self.stated_of(phrase).filter(|_| !own.is_some_and(Mention::is_named)) {
            return stated(other).filter(|(_, by, _)| {
                *by != By::Description || self.cast.topic.is_none() && other.tokens.end <= self.syntax[phrase].head
            });
        }
        match (own, self.cast.topic) {
            (Some(own), _) if !own.ids.is_empty() => stated(own),
            (_, Some(topic)) => (self.is_fragment(phrase) && self.campaign[topic].kind.is_person()).then_some((
                topic,
                By::Description,
                Force::Stated,
            )),
            (own, None) => Some((self.stand_in(own?, traits)?, By::Description, Force::Implied)),
        }
    }

    /// Whom "the dwarf" must stand for when no dwarf is here or has been brought in.
    fn stand_in(&self, mention: &Mention, traits: &[(Span, Trait)]) -> Option<EntityId> {
        let (syntax, prose, cast) = (&self.syntax, self.prose(), &self.cast);
        let (aspect, values) = traits
            .iter()
            .find_map(|(_, what)| if let Trait::Is(aspect, values) = what { Some((*aspect, values)) } else { None })?;
        let list = aspects().find(|(own, _)| *own == aspect)?.1;
        if mention.by != By::Description
            || syntax.key(mention.tokens.start) != "the"
            || !self.is_narrated(mention)
            || PICKS_OUT.matches(syntax, &mention.tokens)
        {
            return None;
        }
        let is_introduced = (0..mention.tokens.start)
            .rev()
            .take(600)
            .any(|at| list.groups(syntax.lemma(at)).iter().any(|it| values.contains(it)));
        let is_fixture =
            cast.place.is_some_and(|place| self.known(place).stems.contains(&stem(syntax.key(mention.last()))));
        let is_trade = |(_, what): &(Span, Trait)| matches!(what, Trait::Is(Aspect::Trade, _));
        if aspect == Aspect::Species && traits.iter().any(is_trade) {
            // In "the halfling smith" the species has said who is meant.
            let focus = self
                .focus_at(mention.tokens.start)
                .and_then(|it| self.person(it))
                .filter(|id| self.known(*id).is(aspect, values));
            return focus.filter(|id| {
                cast.present.contains(id) && !values.contains(&"human") && self.clause_led_by(mention).is_some()
            });
        }
        if is_introduced || is_fixture || cast.present.iter().any(|id| self.known(*id).is(aspect, values)) {
            return None;
        }
        let (addressed, focus) =
            (cast.named.iter().copied().find(|id| cast.present.contains(id)), self.focus_at(mention.tokens.start));
        let id = focus.map_or(addressed, |focus| self.person(focus)).filter(|id| cast.present.contains(id))?;
        let follows =
            focus.is_some_and(|focus| prose.paragraph_at(focus.tokens.start).tokens.contains(&mention.tokens.start));
        let clause = self.clause_led_by(mention);
        // "The young potter" shares a word with the young dyer just shown.
        let is_alike = follows
            && (mention.tokens.start + 1..mention.last())
                .any(|at| self.known(id).epithets.contains(&stem(syntax.key(at))));
        let is_meant = match aspect == Aspect::Species || is_alike {
            true => clause.is_some() || syntax.word(mention.last()).is_owner,
            // Unnamed clerks and guards come and go, so a trade counts only when it carries on the same speech.
            false => clause.is_some_and(|it| self.tagged_by(it).is_some()) && (addressed == Some(id) || follows),
        };
        is_meant.then_some(id)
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
