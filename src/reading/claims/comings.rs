//! Who leaves, joins the party, stays behind or dies.

use super::{Claim, Force, Says};
use crate::campaign::{EntityId, Gender};
use crate::reading::{By, Frame, Mention, Reading};
use crate::syntax::{Clause, Mode, PhraseId, Role, Tense, patterns};
use crate::text::vocabulary::{EMPTYINGS, FALLEN_SIGNS, KILLINGS};

patterns!("changes.txt": GOES_OFF "goes_off", HAS_GONE "has_gone", IS_A_CORPSE "is_a_corpse", IS_BECKONED "is_beckoned", IS_CALLED_DEAD "is_called_dead", IS_DEAD "is_dead", IS_FOUND_DEAD "is_found_dead", IS_SENT_OFF "is_sent_off", IS_STILL "is_still", JOINS "joins", QUITS "quits", STAYS "stays");

impl Reading<'_> {
    pub(super) fn comings(&self) -> Vec<Claim> {
        let tokens = &self.prose().tokens;
        let turns = self.syntax.clauses.iter().filter_map(|it| Some((it, self.turn_in(it)?)));
        let by_clause = turns.flat_map(|(clause, (says, force))| {
            // Someone's feet may carry them off, but when their laugh dies they do not.
            let is_whole = says == Says::Dies;
            let doer = move |it: &PhraseId| if is_whole { self.meant_by(*it) } else { self.doer(*it) };
            clause.subjects.iter().filter_map(doer).filter_map(move |who| {
                let claim = self.claim(Some(self.person(who)?), who.by, says.clone(), clause.tokens.clone());
                Some(Claim { mode: Mode::Stated, frame: Frame::Scene, force, ..claim })
            })
        });
        let empties = (0..tokens.len())
            .filter(|at| tokens[*at].is_narration())
            .filter_map(|at| Some(self.bare_claim(Says::Empties, at..at + EMPTYINGS.starts_exactly(&tokens[at..])?.0)));
        let deaths = (0..tokens.len()).filter_map(|at| self.death_at(at));
        by_clause.chain(deaths).chain(self.mentions.iter().filter_map(|it| self.turn_of(it))).chain(empties).collect()
    }

    /// Those whom the text says outright have died, with the words.
    pub fn deaths(&self) -> impl Iterator<Item = (EntityId, &Claim)> {
        let told = self.claims().iter().filter(|it| it.says == Says::Dies && it.force == Force::Stated);
        told.filter_map(|claim| Some((claim.about?, claim)))
    }

    /// In a note, whether its subject is said to have died. Nobody else may be named before a pronoun for them.
    pub(in crate::reading) fn tells_death_of(&self, id: EntityId) -> bool {
        let is_theirs = |claim: &Claim| {
            let mut before = self.mentions_in(0..claim.tokens.start).iter();
            // A note that opens "A miller." says so of its own subject.
            let is_label =
                |it: &Mention| it.ids.is_empty() && self.phrase_of(it).is_some_and(|it| self.is_fragment(it));
            claim.by.is_name() || !before.any(|it| self.is_person(it) && it.id() != Some(id) && !is_label(it))
        };
        let mut deaths = self.comings().into_iter().filter(|it| it.says == Says::Dies && it.force == Force::Stated);
        // With a date, as in "wolves killed her last spring", it is no part of any scene.
        let killing = |clause: &Clause| {
            let is_told = KILLINGS.has(self.syntax.lemma(clause.verb))
                && clause.mode == Mode::Remembered
                && clause.tense == Some(Tense::Past);
            let victim = self.meant_by(*clause.objects.first().filter(|_| is_told)?)?;
            Some(self.claim(victim.id(), victim.by, Says::Dies, victim.tokens.clone()))
        };
        let is_own = |it: Claim| it.about == Some(id) && is_theirs(&it);
        self.syntax.tense == Tense::Past && deaths.any(is_own)
            || self.syntax.clauses.iter().filter_map(killing).any(is_own)
    }

    /// "Dead.", "He's dead," says another: it is whoever was shown last.
    fn death_at(&self, at: usize) -> Option<Claim> {
        const REACH: usize = 60;
        let is_said = matches!(self.syntax.key(at), "dead" | "pulse" | "heartbeat")
            && IS_CALLED_DEAD.matches_at(&self.syntax, at)
            && self.is_in_scene(at);
        let gender = (1..=3).find_map(|back| Gender::of_word(self.prose().key_before(at, back)).filter(|_| is_said));
        let is_speaker = |it: &Mention| it.id().is_some() && it.id() == self.speaker_at(at);
        let fits = |it: &&Mention| {
            self.is_third_person(it)
                && self.is_narrated(it)
                && it.by != By::Pronoun
                && !is_speaker(it)
                && !self.is_script_label(it.tokens.start)
                && gender.is_none_or(|gender| self.may_be(it, gender))
        };
        let victim = is_said.then(|| self.mentions_in(at.saturating_sub(REACH)..at).iter().rfind(fits)).flatten()?;
        // In talk, "he" may be anyone whom the talk is about.
        let is_talked_of = self
            .mentions_in(victim.tokens.end..at)
            .iter()
            .any(|it| it.is_named() && !self.is_narrated(it) && it.id() != self.cast.lead)
            || !self.prose().tokens[at].is_narration()
                && self.cast.named.iter().any(|id| !self.cast.present.contains(id) && self.is_npc(*id));
        let is_active = !self.prose().tokens[at].is_narration()
            && self.clause_led_by(victim).is_some_and(|it| self.tagged_by(it).is_some());
        let id = self.person(victim).filter(|id| self.is_npc(*id) && !is_talked_of && !is_active)?;
        // Anyone may listen to news of a death. Only one who is lying there is its subject.
        let is_shown_down = self.prose().tokens[at].is_narration()
            || FALLEN_SIGNS.occurs(&self.prose().narration(victim.tokens.start.saturating_sub(REACH / 2)..at));
        is_shown_down.then(|| Claim {
            force: Force::Implied,
            ..self.claim(Some(id), victim.by, Says::Dies, self.syntax.stretch_at(at))
        })
    }

    /// Whom a subject is, or is part of: "Ann's eyes close".
    fn doer(&self, subject: PhraseId) -> Option<&Mention> {
        let owner = self.syntax[subject].owner.filter(|_| self.is_bodily(self.syntax[subject].head));
        self.meant_by(owner.unwrap_or(subject))
    }

    /// What a clause tells of its subject.
    fn turn_in(&self, clause: &Clause) -> Option<(Says, Force)> {
        let (syntax, verb) = (&self.syntax, clause.verb);
        let (is_narrated, is_now) = (self.prose().tokens[verb].is_narration(), self.is_happening(clause));
        let is_own_word = !is_narrated && clause.subjects.iter().any(|it| syntax.key(syntax[*it].head) == "i");
        // "I'll come" is as good as coming, and "Ann can stay" as staying.
        let is_agreed = (is_narrated || is_own_word)
            && (matches!(clause.mode, Mode::Stated | Mode::Planned) || syntax.key(clause.verbs.start) == "can");
        let is_denied = is_narrated && clause.mode == Mode::Negated && self.frame_at(verb) == Frame::Scene;
        let is_ours = clause
            .subjects
            .iter()
            .any(|it| self.is_party(*it) && self.person_meant_by(*it).is_none_or(|id| Some(id) == self.cast.lead));
        let moves = self.motion(clause).iter().any(|it| matches!(*it, "far" | "near"));
        let quits = QUITS.matches_at(syntax, verb) || moves && GOES_OFF.matches_at(syntax, verb);
        let says = match () {
            () if is_now && IS_DEAD.matches_at(syntax, verb) || is_denied && IS_STILL.matches_at(syntax, verb) => {
                return self.has_sure_subject(clause).then_some((Says::Dies, Force::Stated));
            }
            () if is_narrated && IS_FOUND_DEAD.matches_at(syntax, verb) => return Some((Says::Dies, Force::Implied)),
            () if is_agreed && JOINS.matches_at(syntax, verb) => Says::Joins,
            () if is_agreed && STAYS.matches_at(syntax, verb) => Says::Parts,
            () if quits && (is_now && !is_ours || is_own_word && is_agreed) => Says::Leaves,
            // It may have been long ago, so it only casts doubt.
            () if is_narrated && !is_ours && HAS_GONE.matches_at(syntax, verb) => {
                return Some((Says::Leaves, Force::Implied));
            }
            () if moves && (is_now && !is_ours || is_own_word && is_agreed) => {
                return Some((Says::Leaves, Force::Implied));
            }
            () => return None,
        };
        Some((says, Force::Stated))
    }

    /// In "Ann, sighing, notes that Tom is dead" the parser may miss her verb, and give her his.
    fn has_sure_subject(&self, clause: &Clause) -> bool {
        let before = clause.verbs.start.checked_sub(1).and_then(|at| self.mention_at(at));
        let is_subject = |it: &Mention| {
            clause.subjects.iter().any(|own| self.meant_by(*own).is_some_and(|own| own.tokens == it.tokens))
        };
        let is_reported = clause
            .subjects
            .first()
            .is_some_and(|it| (self.syntax[*it].head..clause.verb).any(|at| self.syntax.key(at) == "that"));
        // In "Ann said that she was dead" it is not Ann.
        let is_other =
            before.is_some_and(|it| it.by == By::Pronoun && self.prose().key_before(it.tokens.start, 1) == "that");
        before.is_none_or(|it| !it.is_named() || is_subject(it)) && !is_reported && !is_other
    }

    /// What is done to someone, or else that they are there at all.
    fn turn_of(&self, mention: &Mention) -> Option<Claim> {
        let (syntax, id) =
            (&self.syntax, self.person(mention).filter(|id| self.is_npc(*id) && self.is_narrated(mention))?);
        let own = self.phrase_start(mention)..mention.tokens.end;
        let is_object = self.phrase_of(mention).is_some_and(|it| syntax[it].role == Role::Object);
        let clause = syntax.clause_at(mention.last());
        let done = clause.filter(|it| is_object && self.is_happening(it));
        let says = match done.map(|it| (syntax.lemma(it.verb), it.subjects.iter().any(|it| self.is_party(*it)))) {
            Some((verb, _)) if KILLINGS.has(verb) => Says::Dies,
            Some(("leave", true)) if done.is_some_and(|it| it.objects.len() == 1) => Says::Parts,
            _ if self.is_message && IS_BECKONED.matches(syntax, &own) => Says::Joins,
            _ if IS_A_CORPSE.matches(syntax, &own) => Says::Dies,
            _ if IS_SENT_OFF.matches(syntax, &own) => Says::Leaves,
            _ => Says::Appears,
        };
        // "Ann's loaf" may go where she does not.
        let is_owner = syntax.word(mention.last()).is_owner && !self.is_bodily(mention.tokens.end);
        let force = if is_owner && says == Says::Appears { Force::Implied } else { Force::Stated };
        let tokens = clause.filter(|_| says != Says::Appears).map_or(own, |it| it.tokens.clone());
        let claim = self.claim(Some(id), mention.by, says, mention.tokens.clone());
        (claim.is_in_scene() && (claim.mode == Mode::Stated || claim.says == Says::Appears)).then_some(Claim {
            force,
            tokens,
            ..claim
        })
    }
}
