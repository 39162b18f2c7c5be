//! Ties between two things with notes: who is whose kin, and who owns a place.

use super::{Claim, Says};
use crate::campaign::{EntityId, Relation, Relative, Trait};
use crate::reading::{By, Mention, Reading};
use crate::syntax::{Clause, Mode, PhraseId, Role, patterns};
use crate::text::vocabulary::{KEEPING_WORDS, KINLESS, PERSONS, PLACE_NOUNS};

patterns!("patterns.txt": HAS_NONE "has_none", HAS_SOME "has_some", IS_ONLY_KIND "is_only_kind", IS_LABELLED "is_labelled", LABELS "labels");

type Keeper = (EntityId, By);

impl Reading<'_> {
    /// Whose a phrase is: "Ann's son", "the son of Ann", "wife to Tom".
    fn holder_of(&self, phrase: PhraseId) -> Option<&Mention> {
        let (syntax, head) = (&self.syntax, self.syntax[phrase].head);
        let next = syntax.phrases_in(head + 1..head + 8).next();
        let after = next
            .filter(|it| syntax[*it].role == Role::After(head + 1) && matches!(syntax.preposition(*it), "of" | "to"));
        self.meant_by(syntax[phrase].owner.or(after)?)
    }

    /// The name that a phrase labels or is labelled by: "Sister: Ann", "Ann (sister)".
    fn paired_with(&self, phrase: PhraseId) -> Option<&Mention> {
        let (syntax, tokens) = (&self.syntax, self.syntax.start_of(phrase)..self.syntax[phrase].head + 1);
        let after = || self.mentions_in(tokens.end..tokens.end + 4).first().filter(|_| LABELS.matches(syntax, &tokens));
        let before = || self.mentions_before(tokens.start).next().filter(|_| IS_LABELLED.matches(syntax, &tokens));
        self.stated_of(phrase)
            .or_else(|| after().or_else(before).filter(|it| it.is_named() && !syntax.word(it.last()).is_owner))
    }

    pub(super) fn kinships(&self) -> Vec<Claim> {
        let (syntax, topic) = (&self.syntax, self.cast.topic);
        let tie = |phrase: PhraseId| {
            let (head, token) = (syntax[phrase].head, &self.prose().tokens[syntax[phrase].head]);
            // "Father Orr" is a priest, and a "sister-in-law" no sister.
            let relation =
                Relation::of_word(&token.key).filter(|_| (!token.is_capitalised() || token.opens) && !token.joined)?;
            let owner = syntax[phrase].owner.map(|it| syntax.key(syntax[it].head));
            // With one other person here, their "your" is the player.
            let is_yours = owner.and_then(|word| PERSONS.group(word)) == Some("second") && self.cast.present.len() <= 2;
            let of = match self.holder_of(phrase) {
                Some(holder) => Some(self.person(holder)?),
                None if is_yours => self.cast.lead,
                None => topic.filter(|_| owner.is_none()),
            }?;
            let (person, by, tokens) = match self.paired_with(phrase) {
                Some(other) => (
                    self.person(other)?,
                    other.by,
                    other.tokens.start.min(syntax.start_of(phrase))..other.tokens.end.max(head + 1),
                ),
                None => {
                    let person =
                        topic.filter(|_| self.is_fragment(phrase)).or_else(|| self.mistaken_relative(phrase, of))?;
                    (person, By::Description, syntax.start_of(phrase)..head + 1)
                }
            };
            (person != of).then(|| {
                self.presumed(phrase, self.claim(Some(person), by, Says::Is(Trait::Kin(relation, of)), tokens))
            })
        };
        syntax.phrase_ids().filter_map(tie).collect()
    }

    /// "My late husband", "she never married", "I have no children".
    pub(super) fn families(&self) -> Vec<Claim> {
        let syntax = &self.syntax;
        let read = |at: usize| {
            let word = syntax.lemma(at);
            let relative = Relative::of_word(if word == "marry" { "married" } else { word })?;
            if KINLESS.has(word) || HAS_NONE.matches_at(syntax, at) {
                let is_only_child = syntax.key(at.wrapping_sub(1)) == "only";
                let lacked =
                    if is_only_child { Relative { relation: Relation::Sibling, gender: None } } else { relative };
                return self.said_of_subject(Trait::HasKin(lacked, false), at);
            }
            if let Some(other) = relative.of_other_sex().filter(|_| IS_ONLY_KIND.matches_at(syntax, at)) {
                return self.said_of_subject(Trait::HasKin(other, false), at);
            }
            if HAS_SOME.matches_at(syntax, at) && syntax.mode_at(at) == Mode::Stated && syntax.headed_by(at).is_some() {
                return self.said_of_subject(Trait::HasKin(relative, true), at);
            }
            // "My son" and "my sister" are also what a priest or a friend is called.
            let is_meant = |it: &PhraseId| {
                relative.relation == Relation::Spouse
                    || matches!(syntax[*it].role, Role::Subject | Role::Object | Role::After(_))
            };
            let phrase = syntax.headed_by(at).filter(is_meant)?;
            let (owner, has) = (syntax[syntax[phrase].owner?].head, Trait::HasKin(relative, true));
            // "Our daughter" is the speaker's, though "our sons" may be the whole town's.
            if syntax.key(owner) == "our" && relative.gender.is_some() && relative.relation == Relation::Child {
                let speaker = self.speaker_at(at).filter(|_| !syntax.word(at).is_plural)?;
                return Some(self.claim(Some(speaker), By::Speaker, Says::Is(has), owner..at + 1));
            }
            let owner = self.mention_at(owner)?;
            let is_plain = owner.by != By::Pronoun || self.cast.topic.is_some();
            self.trait_of(owner, has, owner.tokens.start..at + 1).filter(|_| is_plain)
        };
        (0..self.prose().tokens.len()).filter_map(read).collect()
    }

    fn said_of_subject(&self, what: Trait, at: usize) -> Option<Claim> {
        let syntax = &self.syntax;
        let subject = syntax.clause_at(at).and_then(|it| it.subjects.first().copied());
        let is_said_of_subject = !KINLESS.has(syntax.lemma(at))
            || syntax.clause_at(at).is_some_and(|it| it.verb < at && syntax.lemma(it.verb) == "be");
        let is_alone = !self
            .mentions_in(syntax.stretch_at(at).start..at)
            .iter()
            .any(|it| self.is_third_person(it) && !it.ids.is_empty() && it.id() != self.cast.topic);
        let own = self.cast.topic.or(self.speaker_at(at).filter(|_| is_said_of_subject)).filter(|_| is_alone);
        let about = subject.filter(|_| is_said_of_subject).and_then(|it| self.person_meant_by(it)).or(own)?;
        let claim = self.claim(Some(about), By::Description, Says::Is(what), at..at + 1);
        // "No sons" is itself a denial, but "not a bachelor" is no claim to be one.
        let holds = claim.mode == Mode::Stated
            || !KINLESS.has(syntax.lemma(at)) && matches!(claim.mode, Mode::Negated | Mode::Remembered);
        holds.then_some(Claim { mode: Mode::Stated, ..claim })
    }

    /// Whom "his niece" must be, when she acts and the only one here who could be her is other kin of his.
    fn mistaken_relative(&self, phrase: PhraseId, of: EntityId) -> Option<EntityId> {
        let own = self.mention_at(self.syntax[phrase].head).filter(|it| it.ids.is_empty() && self.is_narrated(it))?;
        self.clause_led_by(own).filter(|_| self.is_in_scene(own.last()))?;
        let is_kin = |id: &EntityId| {
            [*id, of]
                .iter()
                .flat_map(|it| &self.known(*it).facts)
                .any(|known| known.relative_of(of).is_some_and(|(other, _)| other == *id))
        };
        let mut kin = self
            .cast
            .present
            .iter()
            .copied()
            .filter(|id| own.gender.is_some_and(|it| self.known(*id).goes_by(it)))
            .filter(is_kin);
        kin.next().filter(|_| kin.next().is_none())
    }

    /// "Ann runs the mill", "owner of the mill", "the mill is owned by Ann".
    pub(super) fn ownerships(&self) -> Vec<Claim> {
        let read = |at: usize| {
            let ((owner, by), place) = match (KEEPING_WORDS.group(self.syntax.lemma(at))?, self.syntax.headed_by(at)) {
                ("noun", Some(phrase)) => self.kept_by_noun(phrase),
                (group, _) => self.kept_by_verb(self.syntax.clause_at(at).filter(|it| it.verb == at)?, group == "held"),
            }?;
            Some(self.claim(Some(owner), by, Says::Is(Trait::Owns(place)), at..at + 1))
        };
        // "The Anchor, Ann's inn".
        let glossed = |phrase: PhraseId| {
            let Role::Gloss(host) = self.syntax[phrase].role else { return None };
            let (head, place) = (self.syntax[phrase].head, self.place(self.meant_by(host)?)?);
            let owner =
                self.meant_by(self.syntax[phrase].owner?).filter(|it| it.is_named() && head == it.tokens.end)?;
            let claim = self.claim(
                Some(self.person(owner)?),
                owner.by,
                Says::Is(Trait::Owns(place)),
                owner.tokens.start..head + 1,
            );
            PLACE_NOUNS.has(self.syntax.key(head)).then(|| self.presumed(phrase, claim))
        };
        (0..self.prose().tokens.len()).filter_map(read).chain(self.syntax.phrase_ids().filter_map(glossed)).collect()
    }

    fn keeper(&self, mention: &Mention) -> Option<Keeper> {
        Some((self.person(mention)?, mention.by))
    }

    /// Whom a note is about, if it is on a person.
    fn own_keeper(&self) -> Option<Keeper> {
        self.cast.topic.filter(|id| self.campaign[*id].kind.is_person()).map(|id| (id, By::Description))
    }

    fn own_place(&self) -> Option<EntityId> {
        self.cast.topic.filter(|id| !self.campaign[*id].kind.is_person())
    }

    /// What "the place" or "the owner" is of: the one house that a reply has named.
    fn place_spoken_of(&self, phrase: PhraseId) -> Option<EntityId> {
        let start = self.syntax.start_of(phrase);
        let houses = self.mentions_before(start).filter(|it| it.is_named()).filter_map(|it| self.place(it));
        let mut houses: Vec<EntityId> = houses.filter(|id| !self.campaign.is_wide(*id)).collect();
        houses.dedup();
        let is_definite = matches!(self.syntax.key(start), "the" | "this") && self.cast.topic.is_none();
        if let [only] = houses[..] { is_definite.then_some(only) } else { None }
    }

    fn kept_by_noun(&self, phrase: PhraseId) -> Option<(Keeper, EntityId)> {
        let own = self.own_keeper().filter(|_| self.is_fragment(phrase));
        let at_hand = || self.own_place().or_else(|| self.place_spoken_of(phrase));
        let place = self.holder_of(phrase).map_or_else(at_hand, |it| self.place(it));
        self.paired_with(phrase).map_or(own, |it| self.keeper(it)).zip(place)
    }

    /// With `is_reversed`, the place is the verb's subject: "belongs to".
    fn kept_by_verb(&self, clause: &Clause, is_reversed: bool) -> Option<(Keeper, EntityId)> {
        let (syntax, next, subject) = (&self.syntax, clause.verb + 1, clause.subjects.first().copied());
        let place = |phrase: PhraseId| {
            let own = self.own_place().filter(|_| syntax.key(syntax[phrase].head) == "it");
            let is_generic = PLACE_NOUNS.has(syntax.key(syntax[phrase].head));
            self.meant_by(phrase)
                .and_then(|it| self.place(it))
                .or(own)
                .or_else(|| self.place_spoken_of(phrase).filter(|_| is_generic))
        };
        let keeper = |phrase: PhraseId| self.keeper(self.meant_by(phrase)?);
        let agent = syntax.phrases_in(next..next + 7).next().filter(|it| {
            syntax[*it].role == Role::After(next)
                && (syntax.key(next) == "by" || is_reversed && syntax.key(next) == "to")
        });
        match (agent, subject) {
            (Some(agent), _) => keeper(agent).zip(subject.and_then(place).or(self.own_place())),
            // With no subject, a fragment's verb takes the place for one.
            (None, Some(subject)) if syntax[subject].head >= next => self.own_keeper().zip(place(subject)),
            (None, _) => {
                let own = self.own_keeper().filter(|_| subject.is_none_or(|it| self.is_fragment(it)));
                subject.and_then(keeper).or(own).zip(place(*clause.objects.first()?))
            }
        }
    }
}
