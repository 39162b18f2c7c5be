//! What someone is said to be: their species, trade, class, title and age.

use super::{Claim, Force, Says};
use crate::campaign::{Aspect, EntityId, Gender, Trait};
use crate::reading::{By, Mention, Reading};
use crate::syntax::{Mode, PhraseId, Role, Sort, Tag, patterns};
use crate::text::vocabulary::{AGE_WORDS, CLASSES, CROWDED_TRADES, RANKS, SPECIES, TRADE_ENDINGS, TRADES};
use crate::text::{List, Span, stem};

patterns!("patterns.txt": PICKS_OUT "picks_out");

pub(in crate::reading) fn aspects() -> impl Iterator<Item = (Aspect, &'static List)> {
    [(Aspect::Species, &SPECIES), (Aspect::Trade, &TRADES), (Aspect::Class, &CLASSES), (Aspect::Title, &RANKS)]
        .into_iter()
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
        claims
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
        // "The Netted Nymph" is an inn, and "her old teacher" may have any trade.
        let is_in_title = |at: usize| {
            let is_capital = |at: usize| self.prose().tokens.get(at).is_some_and(|it| it.is_capitalised() && !it.opens);
            at == head
                && !is_name(head)
                && is_capital(at)
                && is_capital(at.wrapping_sub(1))
                && self.cast.topic.is_none()
                && SPECIES.has(syntax.key(at))
        };
        let is_to_someone = |at: usize| {
            syntax[phrase].owner.is_some()
                && TRADES.groups(syntax.key(at)).contains(&"teacher")
                && self.cast.topic.is_none()
        };
        for at in tokens
            .clone()
            .filter(|at| !self.prose().tokens[*at].joined && !is_name(*at) && !is_in_title(*at) && !is_to_someone(*at))
        {
            let words = &self.prose().tokens[at..tokens.end];
            for (aspect, list) in aspects() {
                let listed =
                    list.starts_exactly(words).filter(|(length, _)| words.get(*length).is_none_or(|next| !next.joined));
                // Before a name, "Sergeant" is a title and no trade.
                let listed =
                    listed.filter(|_| aspect != Aspect::Trade || !(is_name(head) && RANKS.has(syntax.key(at))));
                // "To her he is a prince" gives him no title.
                let is_figure = aspect == Aspect::Title
                    && self.cast.topic.is_none()
                    && !is_name(head)
                    && !matches!(syntax[phrase].role, Role::Gloss(_));
                let listed = listed.filter(|_| !is_figure);
                found.extend(listed.map(|(length, groups)| (at..at + length, Trait::Is(aspect, groups.to_vec()))));
            }
            let has_ending = |(_, ending): &(&str, &str)| {
                at == head && !TRADES.has(syntax.key(at)) && syntax.key(at).ends_with(ending)
            };
            found.extend(
                TRADE_ENDINGS
                    .rows()
                    .find(has_ending)
                    .map(|(trade, _)| (at..at + 1, Trait::Is(Aspect::Trade, vec![trade]))),
            );
            let years = AGE_WORDS.group(syntax.key(at)).filter(|_| {
                // "The girl" is how the reader knew whom it meant.
                let is_label = at == head
                    && self.mention_at(at).is_some_and(|it| it.by == By::Description && !it.ids.is_empty())
                    && syntax.key(tokens.start) == "the"
                    && !matches!(syntax[phrase].role, Role::Gloss(_));
                !is_name(head) && !is_label && self.cast.topic.is_none() && words.get(1).is_none_or(|next| !next.joined)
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

    /// "You find Tom at the gate."
    fn is_met(&self, mention: &Mention) -> bool {
        let is_object = self.phrase_of(mention).is_some_and(|it| self.syntax[it].role == Role::Object);
        let clause = self.syntax.clause_at(mention.last()).filter(|it| is_object && self.is_happening(it));
        clause.is_some_and(|it| it.subjects.iter().any(|it| self.is_party(*it)))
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
        // A narrator who calls the party "you" does not call one of them "the gnome" without naming them.
        let says_you = self.mentions.iter().any(|it| it.by == By::You);
        let mut others = cast
            .present
            .iter()
            .copied()
            .filter(|id| self.is_npc(*id) || !says_you)
            .chain(self.mentions.iter().take(200).filter_map(|it| self.person(it)));
        let may_be_another = others.any(|id| self.known(id).is(aspect, values));
        if is_introduced || is_fixture || may_be_another {
            return None;
        }
        let (addressed, focus) =
            (cast.named.iter().copied().find(|id| cast.present.contains(id)), self.focus_at(mention.tokens.start));
        // Whoever the reply has just shown doing something is here, whatever the notes say.
        let is_at_hand = |id: &EntityId| {
            let shows = |it: &Mention| {
                it.id() == Some(*id)
                    && it.is_named()
                    && self.is_narrated(it)
                    && (self.clause_led_by(it).is_some() || self.is_met(it))
            };
            cast.present.contains(id) || self.mentions_before(mention.tokens.start).any(shows)
        };
        let id = focus.map_or(addressed, |focus| self.person(focus)).filter(is_at_hand)?;
        let follows =
            focus.is_some_and(|focus| prose.paragraph_at(focus.tokens.start).tokens.contains(&mention.tokens.start));
        let clause = self.clause_led_by(mention);
        // "The young potter" shares a word with the young dyer just shown.
        let is_alike = follows
            && (mention.tokens.start + 1..mention.last())
                .any(|at| self.known(id).epithets.contains(&stem(syntax.key(at))));
        // Nobody of a class is a fixture of the scene, as a clerk is.
        let is_class = |(_, what): &(Span, Trait)| matches!(what, Trait::Is(Aspect::Class, _));
        let is_rare = follows
            && traits.iter().any(is_class)
            && self.known(id).values(Aspect::Class).next().is_some()
            && !TRADES.groups(syntax.key(mention.last())).iter().any(|it| CROWDED_TRADES.has(it));
        let is_meant = match aspect == Aspect::Species || is_alike || is_rare {
            true => clause.is_some() || syntax.word(mention.last()).is_owner,
            // Unnamed clerks and guards come and go, so a trade counts only when it carries on the same speech.
            false => clause.is_some_and(|it| self.tagged_by(it).is_some()) && (addressed == Some(id) || follows),
        };
        is_meant.then_some(id)
    }
}
