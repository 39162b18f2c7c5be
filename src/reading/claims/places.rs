//! Where the scene is said to be, as against the places that are only talked about.

use super::{Claim, Force, Says};
use crate::campaign::{Certainty, EntityId};
use crate::reading::{By, Frame, Mention, Reading};
use crate::syntax::{Clause, Form, Link, Mode, PhraseId, Role, Sort, Tag, patterns};
use crate::text::Layout;
use crate::text::vocabulary::{
    DISTANCE_CUES, MEDIA, NEARNESS_CUES, PLACE_KINDS, POSTURE_VERBS, PREPOSITIONS, PRESENCE_CUES, SETTING_VERBS,
};

patterns!("patterns.txt": IS_CALLED_HERE "is_called_here", IS_IN_A_STATE "is_in_a_state", FOLLOWS_SITED "follows_sited", LIES_IN_NEXT "lies_in_next", IS_PASSED "is_passed", IS_SEEN_FROM_AFAR "is_seen_from_afar", IS_WHERE_WE_ARE "is_where_we_are", STANDS_ALONE "stands_alone", SCENE_LABEL "scene_label");

impl Reading<'_> {
    pub(super) fn settings(&self) -> Vec<Claim> {
        let setting = |mention: &Mention| {
            let place = self.place(mention)?;
            let passes = IS_PASSED.matches(&self.syntax, &(self.phrase_start(mention)..mention.tokens.end));
            let force = self.sets_scene(mention)?;
            Some(Claim {
                force,
                mode: Mode::Stated,
                frame: Frame::Scene,
                ..self.claim(Some(place), mention.by, Says::Here { passes }, mention.tokens.clone())
            })
        };
        self.mentions.iter().filter_map(setting).collect()
    }

    /// "The Anchor, over in Ashby", "Ashby's Anchor".
    pub(super) fn sitings(&self) -> Vec<Claim> {
        let places = self.mentions.iter().filter(|it| it.by == By::Name(Certainty::Sure));
        let places: Vec<_> = places.filter_map(|it| Some((it, self.place(it)?))).collect();
        let siting = |pair: &[(&Mention, EntityId)]| {
            let [(inner, place), (outer, holder)] = pair else { return None };
            if self.syntax.word(inner.last()).is_owner && inner.tokens.end == outer.tokens.start && outer.is_whole_name
            {
                return Some(self.claim(
                    Some(*holder),
                    outer.by,
                    Says::LiesIn(*place),
                    inner.tokens.start..outer.tokens.end,
                ));
            }
            let is_sited =
                LIES_IN_NEXT.matches(&self.syntax, &inner.tokens) && FOLLOWS_SITED.matches(&self.syntax, &outer.tokens);
            let is_one_phrase = outer.tokens.start - inner.tokens.end <= 7 && !self.syntax.word(outer.last()).is_owner;
            let mut between = inner.tokens.end..outer.tokens.start;
            (is_sited
                && is_one_phrase
                && inner.is_whole_name
                && !between.any(|at| self.syntax.tag(at) == Tag::Noun && !PLACE_KINDS.has(self.syntax.key(at))))
            .then(|| self.claim(Some(*place), inner.by, Says::LiesIn(*holder), inner.tokens.start..outer.tokens.end))
        };
        // "Try the Anchor in Ashby" takes for granted what it does not state.
        let has_verb = |claim: &Claim| {
            claim.tokens.clone().any(|at| self.syntax.tag(at).is_finite() && self.mention_at(at).is_none())
        };
        let presumed = |claim: Claim| if has_verb(&claim) { claim } else { Claim { mode: Mode::Stated, ..claim } };
        places.windows(2).filter_map(siting).map(presumed).collect()
    }

    /// Stated where the party is put in the place, and implied where it is shown as if it were to hand.
    fn sets_scene(&self, place: &Mention) -> Option<Force> {
        let (syntax, prose) = (&self.syntax, self.prose());
        let own = syntax.phrase_id_at(place.last())?;
        // "The wet streets of Ashby", "Ashby's streets".
        let whole = syntax.whole(own);
        let tokens = syntax.start_of(whole).min(syntax[own].tokens.start)..place.tokens.end.max(syntax[whole].head + 1);
        let (frame, paragraph) = (self.frame_at(place.tokens.start), prose.paragraph_at(tokens.start));
        // "A painting of Ashby".
        let before = |back: usize| prose.key_before(self.phrase_start(place), back);
        if before(1) == "of" && MEDIA.groups_of_form(before(2)).contains(&"pictured") {
            return None;
        }
        if !self.is_narrated(place) {
            return (frame == Frame::Scene
                && !matches!(syntax.mode_at(place.last()), Mode::Supposed | Mode::Remembered | Mode::Compared)
                && IS_CALLED_HERE.matches(syntax, &tokens))
            .then_some(Force::Implied);
        }
        let is_heading = paragraph.layout == Layout::Heading
            && paragraph.tokens.start == 0
            && STANDS_ALONE.matches(syntax, &place.tokens);
        let is_labelled = tokens.start.checked_sub(2).is_some_and(|at| SCENE_LABEL.matches_at(syntax, at));
        if is_heading
            || is_labelled
            || frame == Frame::Scene
                && (IS_CALLED_HERE.matches(syntax, &tokens) || IS_WHERE_WE_ARE.matches(syntax, &tokens))
        {
            return Some(Force::Stated);
        }
        let clause = syntax.clause_at(place.last())?;
        let reach = clause.tokens.start.min(tokens.start)
            ..(tokens.end..clause.tokens.end)
                .find(|at| matches!(syntax.tag(*at), Tag::Mark | Tag::Conjunction))
                .unwrap_or(clause.tokens.end.max(tokens.end));
        let words = &prose.tokens[reach.clone()];
        let (surrounds, is_near) = (
            PRESENCE_CUES.occurs_exactly(&prose.narration(prose.sentence_at(place.last()))),
            PRESENCE_CUES.occurs_exactly(words),
        );
        let is_now = syntax.mode_at(place.last()) == Mode::Stated
            && !clause.is_perfect
            && clause.tense.is_none_or(|tense| tense == syntax.tense)
            && clause.link != Link::Relative;
        // A place that waits is ahead, but those who wait in it are there.
        let acted = if self.is_setting(clause) && clause.verb < tokens.start { clause.verb + 1 } else { 0 };
        let is_far = !is_near
            && [reach.start.max(acted)..place.tokens.start, place.tokens.end..reach.end]
                .into_iter()
                .any(|words| prose.tokens.get(words).is_some_and(|words| DISTANCE_CUES.occurs(words)));
        if !is_now
            || is_far
            || IS_SEEN_FROM_AFAR.matches(syntax, &tokens)
            || !(frame == Frame::Scene || surrounds && frame == Frame::Elsewhere)
        {
            return None;
        }
        let is_set = self.is_setting(clause);
        let is_inside = match syntax[whole].role {
            Role::After(at) => PREPOSITIONS.groups(syntax.key(at)).contains(&"inside") || syntax.key(at) == "against",
            role => role == Role::Object && is_set && syntax.lemma(clause.verb) != "pass",
        };
        match syntax[whole].role {
            _ if is_near && syntax[own].part.is_some() || surrounds && is_inside => Some(Force::Stated),
            Role::Subject if surrounds || whole != own && NEARNESS_CUES.occurs_exactly(words) => Some(Force::Stated),
            Role::Subject => (is_set && syntax[own].head == place.last()
                || IS_IN_A_STATE.matches_at(syntax, clause.verb))
            .then_some(Force::Implied),
            // "You lean on the bar of the Anchor": nobody touches part of a place from elsewhere.
            Role::After(_) | Role::Object if syntax[own].part.is_some() && self.is_touched(clause, whole) => {
                Some(Force::Stated)
            }
            _ if is_inside => self.sets_scene_within(clause, whole),
            _ => None,
        }
    }

    fn is_touched(&self, clause: &Clause, part: PhraseId) -> bool {
        let (syntax, verb) = (&self.syntax, self.syntax.lemma(clause.verb));
        let is_near = matches!(
            syntax.preposition(part),
            "on" | "against" | "between" | "at" | "in" | "under" | "beneath" | "along" | "off" | ""
        );
        is_near
            && matches!(syntax.word(syntax[part].head).sort, Sort::Thing | Sort::Place)
            && (SETTING_VERBS.has(verb) || POSTURE_VERBS.has(verb))
            && clause.subjects.iter().any(|it| self.is_party(*it))
    }

    fn is_setting(&self, clause: &Clause) -> bool {
        SETTING_VERBS.has(self.syntax.lemma(clause.verb)) && self.syntax.tag(clause.verb) != Tag::Verb(Form::Participle)
            || POSTURE_VERBS.has(self.syntax.key(clause.verb))
    }

    /// "You sit in the Mill", "smoke drifts through the Mill"; but not "the smith works in Ashby".
    fn sets_scene_within(&self, clause: &Clause, place: PhraseId) -> Option<Force> {
        let (syntax, verb) = (&self.syntax, self.syntax.lemma(clause.verb));
        let subject = clause.subjects.first().and_then(|it| self.meant_by(*it)).filter(|it| self.is_person(it));
        let is_fronted =
            syntax[place].head < clause.verb && syntax.start_of(place) <= syntax.stretch_at(clause.verb).start + 1;
        let is_ours = subject.and_then(Mention::id).is_some_and(|id| self.cast.present.contains(&id));
        let is_you = clause.subjects.first().is_some_and(|it| syntax.key(syntax[*it].head) == "you");
        // "Wren stops in the lobby of the Tower."
        let is_pc = subject.is_some_and(|it| it.by != By::You && it.id().is_some_and(|id| !self.is_npc(id)))
            && matches!(syntax.preposition(place), "in" | "inside" | "into");
        match self.is_setting(clause) {
            _ if is_you && (verb == "be" || POSTURE_VERBS.has(verb)) => Some(Force::Stated),
            true if is_you || is_ours || subject.is_none_or(|it| it.by == By::Pronoun && it.ids.is_empty()) => {
                Some(Force::Implied)
            }
            _ => ((is_ours || is_you) && is_fronted || is_pc && is_ours).then_some(Force::Implied),
        }
    }
}
