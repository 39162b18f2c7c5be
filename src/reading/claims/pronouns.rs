//! The pronoun that someone is called by, where it can stand for nobody else.

use super::Claim;
use crate::campaign::{Gender, Trait};
use crate::reading::{By, Frame, Mention, Reading};
use crate::syntax::{Link, Mode, PhraseId, Role, Tag, Tense, finite_verb, patterns};
use crate::text::vocabulary::BODY_FEATURES;

patterns!("patterns.txt": IS_OWN_GESTURE "is_own_gesture");

impl Reading<'_> {
    pub(super) fn pronouns(&self) -> Vec<Claim> {
        let has_you = self.mentions.iter().any(|it| it.by == By::You);
        let narrated = self.mentions.iter().filter(|it| it.by == By::Pronoun && self.is_narrated(it));
        narrated.filter_map(|pronoun| self.miscalled(pronoun, has_you)).collect()
    }

    /// A pronoun that fits its subject is no news, so only one that does not is a claim.
    fn miscalled(&self, pronoun: &Mention, has_you: bool) -> Option<Claim> {
        let (syntax, prose, at) = (&self.syntax, self.prose(), pronoun.tokens.start);
        let gender = pronoun.gender.filter(|gender| matches!(gender, Gender::He | Gender::She))?;
        let focus = self.focus_at(at).filter(|focus| focus.by != By::Pronoun || focus.gender != Some(gender))?;
        self.person(focus).filter(|id| !self.known(*id).may_go_by(gender))?;
        let (sentence, paragraph) = (prose.sentence_at(at), &prose.paragraph_at(at).tokens);
        let phrase = &syntax[syntax.headed_by(at)?];
        let is_subject =
            phrase.role == Role::Subject || syntax.key(at).ends_with("self") && sentence.contains(&focus.tokens.start);
        // "Him" is seldom the subject just named, and in "she asks whether he has left" the talk is of someone else.
        let is_own_clause = syntax.clause_at(at).is_none_or(|it| {
            // A ship may be "she".
            let is_named_thing = |subject: &PhraseId| {
                syntax.tag(syntax[*subject].head) == Tag::Name
                    && self.meant_by(*subject).is_none_or(|it| !self.is_person(it))
            };
            !matches!(it.link, Link::Complement | Link::Relative)
                && matches!(it.mode, Mode::Stated | Mode::Negated | Mode::Supposed)
                && !it.subjects.iter().any(is_named_thing)
        });
        if !(is_subject || syntax.tag(at) == Tag::Possessive) || !is_own_clause || self.frame_at(at) != Frame::Scene {
            return None;
        }
        let claim = || {
            Some(Claim { mode: Mode::Stated, ..self.trait_of(focus, Trait::Pronoun(gender), pronoun.tokens.clone())? })
        };
        if focus.is_named()
            && self.clause_led_by(focus).is_some_and(|it| it.verb + 1 == at)
            && IS_OWN_GESTURE.matches_at(syntax, at)
        {
            return claim();
        }
        let could_be = |it: &&Mention| {
            self.is_third_person(it)
                && self.may_be(it, gender)
                && !(it.by == By::Pronoun && self.is_narrated(it) && it.tokens.start > focus.tokens.start)
        };
        let is_rival = |it: &Mention| {
            let is_near = paragraph.contains(&it.tokens.start)
                && (it.by != By::OtherName || it.tokens.start > focus.tokens.start);
            self.is_narrated(it)
                && (it.gender.is_some() || !it.ids.is_empty() || self.clause_led_by(it).is_some() || is_near)
        };
        let mut earlier = self.mentions_before(at).filter(could_be);
        // "As he turns, the guard frowns."
        let is_ahead = |it: &Mention| {
            self.is_narrated(it) && self.clause_led_by(it).is_some() && !sentence.contains(&focus.tokens.start)
        };
        if earlier.clone().any(is_rival) || self.mentions_in(at + 1..sentence.end).iter().filter(could_be).any(is_ahead)
        {
            return None;
        }
        // A narrated sentence with no subject, or with a thing for one, may have brought in someone unnamed.
        let between = prose.sentence_at(focus.tokens.start).end..at;
        let is_new = |it: &usize| {
            prose.tokens[*it].is_narration()
                && prose.tokens[*it].opens
                && syntax.clause_at(*it).is_none_or(|clause| {
                    clause.subjects.is_empty() || matches!(syntax.key(*it), "a" | "an" | "someone" | "somebody")
                })
        };
        let is_close = sentence.contains(&focus.tokens.start)
            || (is_subject || at == sentence.start) && paragraph.contains(&focus.tokens.start);
        let is_spoken_of = earlier.next().is_some() || self.cast.spoken_of.contains(&gender);
        let could_be_it = |is_npc: bool| {
            self.cast.present.iter().any(|id| self.is_npc(*id) == is_npc && self.known(*id).may_go_by(gender))
        };
        // A reply told in the third person may mean the player's own character.
        let (is_anyone_else, may_be_lead) = (could_be_it(true), !has_you && could_be_it(false));
        // With someone else to hand, "his cup" may well be theirs; "his brow" hardly is.
        let is_own_body = matches!(phrase.role, Role::Owner(it) if self.is_bodily(syntax[it].head) || BODY_FEATURES.has(syntax.key(syntax[it].head)));
        // In "she puts a hand on his arm" the arm is not hers.
        let is_touched = matches!(syntax[syntax.owned(syntax.headed_by(at)?)].role, Role::After(_))
            && syntax.clause_at(at).is_some_and(|it| {
                !it.objects.is_empty()
                    && it
                        .objects
                        .iter()
                        .all(|object| self.is_bodily(syntax[*object].head) && syntax[*object].owner.is_none())
            });
        // In "Patched Tom up and hid it in her desk" the subject goes unsaid.
        let is_object = focus.tokens.start == sentence.start + 1 && finite_verb(syntax.key(sentence.start)).is_some();
        let is_doubtful = is_object
            || between.rev().take(200).any(|it| is_new(&it))
            || is_anyone_else && !is_subject && !is_own_body && focus.by == By::Pronoun
            || !is_close && (may_be_lead || is_spoken_of || is_anyone_else)
            || is_touched && (is_anyone_else || could_be_it(false))
            || may_be_lead && syntax.tense == Tense::Past && !is_subject;
        claim().filter(|_| !is_doubtful)
    }
}
