//! What becomes of the party's things: gained, lost or used.

use super::{Claim, Force, Says};
use crate::reading::{Frame, Reading};
use crate::syntax::{Clause, Mode, PhraseId, Role, Sort, Tag, patterns};
use crate::text::vocabulary::{
    ABSENCE_CUES, FLEETING_THINGS, GONE_CUES, PERCEPTION_VERBS, RETURN_CUES, SPEECH_VERBS, STATE_VERBS, THING_LABELS,
    THING_VERBS,
};
use crate::text::{Span, is_same_thing, number_at};

patterns!("changes.txt": IS_A_GAP "is_a_gap", IS_BOOKED_OUT "is_booked_out", IS_CEDED "is_ceded", IS_OUT_OF_REACH "is_out_of_reach", IS_PUT_AWAY "is_put_away", IS_TAKEN_FROM "is_taken_from");

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Gained,
    /// Only implied where it is handed to someone or let fall, and may well come back.
    Lost,
    /// It is shown as to hand.
    Used,
    /// It is spoken of, and no more.
    Named,
    /// The party is said to have this many.
    Counted,
}

impl Reading<'_> {
    pub(super) fn fates(&self) -> Vec<Claim> {
        let listed: Vec<Claim> = (0..self.prose().tokens.len()).flat_map(|at| self.listed_after(at)).collect();
        let is_listed = |it: &PhraseId| {
            let at = self.syntax[*it].head;
            listed.get(listed.partition_point(|it| it.tokens.end <= at)).is_some_and(|it| it.tokens.contains(&at))
        };
        let told: Vec<Claim> =
            self.syntax.phrase_ids().filter(|it| !is_listed(it)).filter_map(|it| self.fate_of(it)).collect();
        [listed, told].concat()
    }

    /// "Lost: lantern, 2 torches."
    fn listed_after(&self, at: usize) -> Vec<Claim> {
        let prose = self.prose();
        let is_label = |(length, _): &(usize, _)| {
            prose.key(at + length) == ":"
                && prose.tokens[at].is_narration()
                && (prose.tokens[at].opens || prose.tokens[at].is_capitalised())
        };
        let Some((length, groups)) = THING_LABELS.starts_exactly(&prose.tokens[at..]).filter(is_label) else {
            return Vec::new();
        };
        let (first, line) = (at + length + 1, &prose.paragraph_at(at).tokens);
        let ends = |at: &usize| prose.tokens[*at].is(&[".", "]", "|", "(", "—"]) || prose.key(at + 1) == ":";
        let all: Vec<usize> = (first..line.end).take(40).take_while(|at| !ends(at)).collect();
        let fate = if groups.contains(&"gains") { Fate::Gained } else { Fate::Lost };
        let item = |words: &[usize]| {
            let counted = number_at(&prose.tokens[*words.first()?..]);
            let tokens = words.first()? + counted.map_or(0, |it| it.0)..words.last()? + 1;
            let is_money = self.tally_in(&tokens);
            let claim = self.bare_claim(Says::Thing(fate, counted.map(|it| it.1)), tokens);
            (!claim.tokens.is_empty() && !is_money).then_some(Claim {
                mode: Mode::Stated,
                frame: Frame::Scene,
                ..claim
            })
        };
        all.split(|at| prose.tokens[*at].is(&[",", ";", "and"])).filter_map(item).collect()
    }

    fn tally_in(&self, tokens: &Span) -> bool {
        let tokens = self.prose().tokens.get(tokens.clone()).unwrap_or_default();
        crate::text::vocabulary::TALLIES.starts_exactly(tokens).is_some_and(|(length, _)| length == tokens.len())
    }

    fn is_carried(&self, phrase: PhraseId) -> bool {
        let (syntax, head) = (&self.syntax, self.syntax[phrase].head);
        let is_anothers =
            syntax[phrase].owner.is_some_and(|it| !self.is_party(it) && !self.is_party(syntax[it].owner.unwrap_or(it)));
        syntax.tag(head).is_noun()
            && !is_anothers
            && self.cast.things.iter().any(|it| is_same_thing(it, syntax.lemma(head)))
    }

    /// The carried thing that a phrase names, or that "it" has just been.
    fn thing_meant(&self, phrase: PhraseId) -> Option<PhraseId> {
        let (syntax, head) = (&self.syntax, self.syntax[phrase].head);
        if syntax.key(head) != "it" {
            let is_any = matches!(syntax.key(syntax[phrase].tokens.start), "a" | "an" | "another");
            return self.is_carried(phrase).then_some(phrase).filter(|_| !is_any);
        }
        let own = self.prose().sentence_at(head);
        let from = self
            .prose()
            .sentence_at(own.start.saturating_sub(1))
            .start
            .max(self.prose().paragraph_at(head).tokens.start);
        let is_topic = |it: &PhraseId| matches!(syntax[*it].role, Role::Subject | Role::Object) && self.is_carried(*it);
        syntax.phrases_in(from.max(head.saturating_sub(40))..head).rfind(is_topic)
    }

    /// Whether the rest of a sentence, or the next, has something go beyond recovery.
    fn is_gone(&self, from: usize) -> bool {
        const FURTHEST: usize = 80;
        let (prose, end) = (self.prose(), self.prose().sentence_at(from).end);
        let end = prose.sentence_at(end).end.min(prose.paragraph_at(from).tokens.end).max(end).min(from + FURTHEST);
        let is_fall = |at: usize| {
            let falls = |it: &Clause| {
                THING_VERBS
                    .groups(self.syntax.lemma(it.verb))
                    .iter()
                    .any(|it| matches!(*it, "fall" | "vanish" | "give" | "seize"))
            };
            prose.tokens[at].is_narration()
                && IS_OUT_OF_REACH.matches_at(&self.syntax, at)
                && self.syntax.clause_at(at).is_some_and(falls)
        };
        GONE_CUES.occurs_exactly(&prose.narration(from..end)) || (from..end).any(is_fall)
    }

    /// Whether its sentence says that a thing is not to hand.
    fn is_missed(&self, phrase: PhraseId) -> bool {
        let (syntax, head) = (&self.syntax, self.syntax[phrase].head);
        ABSENCE_CUES.occurs_exactly(&self.prose().tokens[self.prose().sentence_at(head)])
            || IS_A_GAP.matches(syntax, &(syntax.start_of(phrase)..head + 1))
    }

    /// Whether a thing is the subject of a verb such as "sink". In "it slips, rings on the stone, and sinks" it is.
    fn vanishes(&self, phrase: PhraseId) -> bool {
        let (syntax, head) = (&self.syntax, self.syntax[phrase].head);
        let is_subject = |it: PhraseId| syntax[it].role == Role::Subject;
        let is_own_verb = |at: &usize| {
            syntax.clause_at(*at).is_some_and(|it| it.verb == *at && it.subjects.contains(&phrase))
                || is_subject(phrase)
                    && syntax.key(at - 1) == "and"
                    && !self.mentions_in(head..*at).iter().filter_map(|it| self.phrase_of(it)).any(is_subject)
        };
        let mut own_verbs = (head + 1..self.prose().sentence_at(head).end).take(40).filter(is_own_verb);
        own_verbs.any(|at| THING_VERBS.groups_of_form(syntax.key(at)).contains(&"vanish"))
    }

    fn fate_of(&self, phrase: PhraseId) -> Option<Claim> {
        let (syntax, prose, head) = (&self.syntax, self.prose(), self.syntax[phrase].head);
        let clause = syntax.clause_at(head);
        let is_now = clause.is_none_or(|it| it.tense.is_none_or(|tense| tense == syntax.tense));
        let is_planned = syntax.mode_at(head) == Mode::Planned;
        // "You stop to light your pipe" takes the pipe for granted.
        let is_purpose = |it: &Clause| it.tense.is_none() && syntax.key(it.verb.wrapping_sub(1)) == "to";
        if is_planned && !self.is_message {
            let is_own = syntax[phrase].owner.is_some() && self.is_carried(phrase) && clause.is_some_and(is_purpose);
            let claim = self.bare_claim(Says::Thing(Fate::Used, None), syntax[phrase].tokens.start..head + 1);
            let is_used =
                is_own && prose.tokens[head].is_narration() && claim.frame == Frame::Scene && !self.is_missed(phrase);
            return is_used.then_some(claim);
        }
        (prose.tokens[head].is_narration() && (is_now && self.is_in_scene(head) || is_planned)).then_some(())?;
        let verb = clause.map_or(head, |it| it.verb);
        let verbs =
            clause.and_then(|_| THING_VERBS.starts(&prose.tokens[verb..])).map_or(&[][..], |(_, groups)| groups);
        // A player's "give him the key" has no subject.
        let is_ours = clause.is_some_and(|it| it.subjects.iter().any(|it| self.is_party(*it))) || self.is_message;
        let role = if self.is_message && verb < head && matches!(syntax[phrase].role, Role::Loose | Role::Subject) {
            Role::Object
        } else if syntax[phrase].role == Role::After(verb + 1)
            && THING_VERBS.starts(&prose.tokens[verb..]).is_some_and(|it| it.0 == 2)
        {
            // In "pick up the key", "up" is part of the verb.
            Role::Object
        } else {
            syntax[phrase].role
        };
        let is_object = role == Role::Object;
        let claim = |thing: PhraseId, fate, force| {
            let first = syntax[thing].tokens.clone().find(|at| syntax.tag(*at) != Tag::Determiner)?;
            let counted = number_at(&prose.tokens[first..=syntax[thing].head]).filter(|_| first < syntax[thing].head);
            let tokens = first + counted.map_or(0, |it| it.0)..syntax[thing].head + 1;
            Some(Claim { force, ..self.bare_claim(Says::Thing(fate, counted.map(|it| it.1)), tokens) })
        };
        let Some(thing) = self.thing_meant(phrase) else {
            let is_kept = is_ours && is_object && verbs.contains(&"gain") && syntax.lemma(verb) != "take";
            let is_ours_now = |it: &Clause| {
                it.objects.first().is_some_and(|it| self.is_party(*it)) && it.objects.get(1) == Some(&phrase)
            };
            let is_kept = is_kept || !is_ours && verbs.contains(&"bestow") && clause.is_some_and(is_ours_now);
            let is_thing = !FLEETING_THINGS.has(syntax.lemma(head))
                && syntax.tag(head) == Tag::Noun
                && syntax.word(head).sort == Sort::Thing
                && !self.tally_in(&(head..head + 1));
            return claim(phrase, Fate::Gained, Force::Stated).filter(|_| is_kept && is_thing);
        };
        let sentence = prose.sentence_at(head);
        let rest = &prose.tokens[verb..sentence.end.max(verb)];
        let is_gone = self.is_gone(head);
        let is_taken = is_object
            && !is_ours
            && (verbs.contains(&"rob") && IS_TAKEN_FROM.matches_at(syntax, head)
                || verbs.contains(&"stow") && IS_PUT_AWAY.matches_at(syntax, head));
        let is_ceded = self.is_message && IS_CEDED.matches_at(syntax, head);
        // "The ring" may be any ring, but "the jade ring" is theirs.
        let is_handled = is_ours
            && is_object
            && syntax[phrase].tokens.len() > 2
            && !self.is_message
            && !PERCEPTION_VERBS.has(syntax.lemma(verb))
            && ![&STATE_VERBS, &SPEECH_VERBS].iter().any(|verbs| verbs.has(syntax.lemma(verb)));
        let is_handed = is_object && verbs.contains(&if is_ours { "give" } else { "seize" });
        let (fate, force) = match role {
            _ if is_taken || is_ceded || IS_BOOKED_OUT.matches_at(syntax, head) => (Fate::Lost, Force::Stated),
            Role::Object
                if (verbs.contains(&"give") || verbs.contains(&"gain"))
                    && RETURN_CUES.occurs(&rest[..rest.len().min(8)]) =>
            {
                (Fate::Gained, Force::Implied)
            }
            Role::Object if is_ours && verbs.contains(&"gain") && syntax[thing].owner.is_none() => {
                (Fate::Gained, Force::Implied)
            }
            Role::Object if is_ours && verbs.contains(&"lose") => (Fate::Lost, Force::Stated),
            Role::Object if is_ours && syntax.lemma(verb) == "have" => (Fate::Counted, Force::Stated),
            Role::Subject | Role::Object
                if self.vanishes(phrase)
                    || is_gone
                        && (!is_ours || PERCEPTION_VERBS.has(syntax.lemma(verb)) || syntax.lemma(verb) == "hear") =>
            {
                (Fate::Lost, Force::Stated)
            }
            _ if is_handed => (Fate::Lost, if is_gone { Force::Stated } else { Force::Implied }),
            _ if thing == phrase && (syntax[phrase].owner.is_some() || is_handled) && !self.is_missed(phrase) => {
                (Fate::Used, Force::Stated)
            }
            _ => (Fate::Named, Force::Implied),
        };
        claim(thing, fate, force)
    }
}
