//! Resolves descriptions and pronouns to the people they stand for.

use super::proper::{ends_as_person, is_person_noun};
use super::{By, Cast, Mention, Reading};
use crate::campaign::{Certainty, EntityId, Gender};
use crate::text::vocabulary::{
    DETERMINERS, FUNCTION_WORDS, HUMAN_VERBS, PERSON_NOUNS, POSTURE_VERBS, PREPOSITIONS, SPECIES, SPEECH_VERBS, TITLES,
    TRADES,
};
use crate::text::{Clitic, Shape, Span, finite_verb, stem};

impl Reading<'_> {
    pub(super) fn find_people(&mut self, cast: &Cast) {
        // Rebuilt in order, since each mention is read in the light of those before it.
        let mut named = std::mem::take(&mut self.mentions).into_iter().peekable();
        let mut at = 0;
        while at < self.prose.tokens.len() {
            let name = named.next_if(|mention| mention.tokens.start <= at);
            let is_firm = |mention: &Mention| mention.by != By::Name(Certainty::Faint);
            let next_name = named.peek().map_or(usize::MAX, |mention| mention.tokens.start);
            let mention = match name {
                // "The apothecary" may be a shop's alias, but here it is its keeper.
                Some(name) if name.by == By::Name(Certainty::Plain) && !self.is_person(&name) => self
                    .description(at, next_name, cast)
                    .filter(|person| {
                        !person.ids.is_empty() && !PREPOSITIONS.has(self.prose.key_before(person.tokens.start, 1))
                    })
                    .or(Some(name)),
                Some(name) if is_firm(&name) => Some(self.narrowed(name, cast)),
                Some(name) if self.is_known_person(&name, cast) => {
                    Some(Mention { by: By::Name(Certainty::Sure), ..name })
                }
                faint => self.pronoun(at, cast).or_else(|| self.description(at, next_name, cast)).or(faint),
            };
            at = mention.as_ref().map_or(at + 1, |mention| mention.tokens.end);
            self.mentions.extend(mention);
        }
    }

    /// "Dust turns" is Dust, if Dust is here or has been named outright.
    fn is_known_person(&self, mention: &Mention, cast: &Cast) -> bool {
        let is_known = |id: EntityId| {
            cast.present.contains(&id)
                || self
                    .mentions_before(mention.tokens.start)
                    .any(|earlier| earlier.is_named() && earlier.id() == Some(id))
        };
        self.prose.tokens[mention.tokens.start].shape == Shape::Title
            && finite_verb(self.prose.key(mention.tokens.end)).is_some()
            && mention.id().is_some_and(|id| self.campaign[id].kind.is_person() && is_known(id))
    }

    /// A shared surname means the one described beside it, or else the one who is here.
    fn narrowed(&self, mut mention: Mention, cast: &Cast) -> Mention {
        // A title makes a person of a name that a place shares.
        let is_titled = TITLES.has(self.prose.key_before(mention.tokens.start, 1))
            && self.prose.tokens[mention.tokens.start - 1].is_capitalised();
        if is_titled && !mention.is_whole_name {
            mention.ids.retain(|id| self.campaign[*id].kind.is_person());
            mention.by = if mention.ids.is_empty() { By::OtherName } else { mention.by };
        }
        if mention.ids.len() > 1 {
            let after = self.prose.after(mention.tokens.end);
            let described = after
                .iter()
                .skip_while(|token| token.key == ",")
                .take(3)
                .skip_while(|token| token.key != "the")
                .find(|token| is_person_noun(&token.key));
            let fits_words = |id: &EntityId| {
                described.is_some_and(|noun| self.campaign.traits(*id).epithets.contains(&stem(&noun.key)))
            };
            let is_here = |id: &EntityId| cast.present.contains(id);
            let was_named =
                |id: &EntityId| self.mentions_before(mention.tokens.start).any(|earlier| earlier.id() == Some(*id));
            let tests: [&dyn Fn(&EntityId) -> bool; 3] = [&fits_words, &is_here, &was_named];
            let narrowed = tests
                .into_iter()
                .map(|test| mention.ids.iter().take(20).copied().filter(test).collect::<Vec<_>>())
                .find(|ids| !ids.is_empty());
            mention.ids = narrowed.unwrap_or(mention.ids);
        }
        mention
    }

    /// Whether a mention could be called by a pronoun of this gender.
    pub fn may_be(&self, mention: &Mention, gender: Gender) -> bool {
        match mention.ids[..] {
            [] => mention.gender.is_none_or(|own| own == gender),
            _ => mention.ids.iter().any(|id| self.has_gender(*id, gender)),
        }
    }

    pub fn has_gender(&self, id: EntityId, gender: Gender) -> bool {
        let genders = &self.campaign.traits(id).genders;
        genders.is_empty() || genders.iter().any(|known| known.value == gender)
    }

    fn pronoun(&self, at: usize, cast: &Cast) -> Option<Mention> {
        let token = &self.prose.tokens[at];
        let found = |ids: Vec<EntityId>, gender| Mention { gender, ..Mention::new(at..at + 1, ids, By::Pronoun) };
        if token.is(&["you", "your"]) {
            return cast.lead.filter(|_| token.is_narration()).map(|lead| found(vec![lead], None));
        }
        let gender = Gender::of_word(&token.key).filter(|_| FUNCTION_WORDS.has(&token.key))?;
        let is_third = |mention: &&Mention| {
            self.is_person(mention) && !self.prose.tokens[mention.tokens.start].is(&["you", "your"])
        };
        // Narration refers to what was narrated, and speech to what was said.
        let earlier = self
            .mentions_before(at)
            .filter(is_third)
            .filter(|mention| self.is_narrated(mention) == token.is_narration());
        if matches!(gender, Gender::They | Gender::It) {
            let latest = earlier.clone().next()?.id()?;
            let goes_by = self.campaign.traits(latest).genders.iter().any(|known| known.value == gender);
            return (goes_by && token.is_narration()).then(|| found(vec![latest], Some(gender)));
        }
        let mut fitting = earlier.filter(|mention| self.may_be(mention, gender));
        let nearest = fitting.next();
        // Of two in one sentence, the first is the likelier: it is usually the subject.
        let sentence_of = |mention: &Mention| self.prose.tokens[mention.tokens.start].sentence;
        let antecedent = nearest.map(|nearest| {
            fitting.take_while(|other| sentence_of(other) == sentence_of(nearest)).last().unwrap_or(nearest)
        });
        let only = |ids: &[EntityId], is_here: bool| {
            let fits: Vec<EntityId> = ids
                .iter()
                .copied()
                .filter(|id| self.is_npc(*id) && self.has_gender(*id, gender) && cast.present.contains(id) == is_here)
                .collect();
            Some(fits).filter(|fits| fits.len() == 1)
        };
        let unnamed = || {
            if token.is_narration() {
                only(&cast.named, true).or_else(|| only(&cast.present, true))
            } else {
                only(&cast.named, false)
            }
        };
        Some(found(antecedent.map(|mention| mention.ids.clone()).or_else(unnamed).unwrap_or_default(), Some(gender)))
    }

    /// "A hauler leans in": no list has every trade, but their names end alike.
    fn is_doer(&self, at: usize) -> bool {
        let prose = &self.prose;
        let word = prose.key(at);
        let is_introduced = (1..=2).any(|back| matches!(prose.key_before(at, back), "a" | "an" | "the"));
        if !is_introduced {
            return false;
        }
        let next = prose.key(at + 1);
        let behaves = || {
            [&HUMAN_VERBS, &POSTURE_VERBS, &SPEECH_VERBS].iter().any(|verbs| verbs.has_form(next))
                || next == "who"
                || prose.key_before(at, 1) == "a" && finite_verb(next).is_some()
        };
        let is_agent = word.len() > 4 && ["er", "or", "ist", "ant"].iter().any(|ending| word.ends_with(ending));
        ends_as_person(word) || (is_agent && behaves())
    }

    fn description(&self, at: usize, next_name: usize, cast: &Cast) -> Option<Mention> {
        let prose = &self.prose;
        let tokens = &prose.tokens[at..prose.sentence_at(at).end.min(next_name).max(at + 1)];
        let listed = [&SPECIES, &TRADES, &PERSON_NOUNS, &TITLES]
            .into_iter()
            .filter_map(|list| list.starts_exactly(tokens))
            .map(|(length, _)| length)
            .max()
            .or_else(|| self.is_doer(at).then_some(1))?;
        let end = at + listed;
        // In "the elf woman" and "Sergeant Orr" the last word stands for the person.
        let is_modifier = prose.tokens[end - 1].clitic == Clitic::None
            && prose.after(end).first().is_some_and(|next| {
                end + usize::from(next.key == ".") == next_name
                    || next.joined
                    || is_person_noun(&next.key) && finite_verb(&next.key).is_none()
            });
        if is_modifier || prose.tokens[at].shape == Shape::Upper && !prose.tokens[at].opens {
            return None;
        }
        let floor = self
            .mentions
            .last()
            .map_or(0, |mention| mention.tokens.end)
            .max(prose.sentence_at(at).start)
            .max(at.saturating_sub(4));
        let article = (floor..at)
            .rev()
            .take_while(|i| {
                prose.tokens[*i].is_word() && (DETERMINERS.has(prose.key(*i)) || !FUNCTION_WORDS.has(prose.key(*i)))
            })
            .find(|i| DETERMINERS.has(prose.key(*i)));
        let span = article.unwrap_or(at)..end;
        let gender = span
            .clone()
            .rev()
            .filter(|i| !FUNCTION_WORDS.has(prose.key(*i)))
            .find_map(|i| Gender::of_word(prose.key(i)));
        let is_definite = prose.key(span.start) == "the" && prose.tokens[at].is_narration();
        let ids =
            self.glossed(&span).or_else(|| is_definite.then(|| self.described(&span, at, gender, cast)).flatten());
        Some(Mention { gender, ..Mention::new(span, ids.into_iter().collect(), By::Description) })
    }

    /// In "Ann, the cook, looks up" the cook is Ann. In "Ann, the cook, and Tom" she may not be.
    fn glossed(&self, span: &Span) -> Option<EntityId> {
        let prose = &self.prose;
        let is_set_off = prose.key_before(span.start, 1) == ","
            && prose.key(span.end) == ","
            && finite_verb(prose.key(span.end + 1)).is_some();
        let name =
            self.mentions.last().filter(|name| is_set_off && name.is_named() && name.tokens.end + 1 == span.start)?;
        self.person(name).filter(|_| !PREPOSITIONS.has(prose.key_before(name.tokens.start, 1)))
    }

    /// The one person, here or already named, whom "the ..." fits.
    fn described(&self, span: &Span, noun: usize, gender: Option<Gender>, cast: &Cast) -> Option<EntityId> {
        let word = self.prose.phrase(&(noun..span.end));
        let earlier = self.mentions_before(span.start).filter(|mention| self.is_narrated(mention));
        let is_introduced = earlier
            .clone()
            .any(|mention| mention.ids.is_empty() && self.prose.phrase(&mention.tokens).ends_with(&word));
        let fits = |id: &EntityId| {
            let traits = self.campaign.traits(*id);
            let by_species = traits.species.iter().any(|species| SPECIES.groups(&word).contains(&species.value));
            let by_gender = PERSON_NOUNS.has(&word)
                && traits.genders.iter().any(|known| Some(known.value) == gender)
                && earlier.clone().any(|mention| mention.id() == Some(*id));
            self.is_npc(*id)
                && gender.is_none_or(|gender| self.has_gender(*id, gender))
                && (by_species
                    || by_gender
                    || traits.trades.iter().any(|trade| TRADES.groups(&word).contains(&trade.value))
                        && (SPECIES.has(self.prose.key(noun.saturating_sub(1)))
                            || earlier.clone().any(|mention| mention.id() == Some(*id))
                            || cast.named.contains(id))
                    || word.split(' ').all(|part| traits.epithets.contains(&stem(part))))
        };
        let mut candidates: Vec<EntityId> =
            earlier.clone().filter_map(Mention::id).chain(cast.present.iter().copied()).filter(fits).collect();
        candidates.sort();
        candidates.dedup();
        candidates.pop().filter(|_| candidates.is_empty() && !is_introduced)
    }
}
