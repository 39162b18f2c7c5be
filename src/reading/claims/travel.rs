//! The party on the move: that it travels, and which places it reaches or quits.

use super::{Claim, Force, Says};
use crate::reading::{Frame, Mention, Reading};
use crate::syntax::{Clause, Mode, Role, Sort, Tag, patterns};
use crate::text::vocabulary::{JOURNEY_CUES, JOURNEY_VERBS};
use crate::text::{Layout, Span};

patterns!("changes.txt": GOES_A_WAY "goes_a_way", HEADS_PLACE "heads_place", IS_LEFT "is_left", LEADS_PARTY "leads_party", MOVES_PARTY "moves_party", SETS_DOWN "sets_down");

/// How surely some words tell of going elsewhere.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Leg {
    /// "You climb down", "the road": it may only be across the room.
    Step,
    /// "You ride", "she leads you out", "you reach".
    Journey,
}

impl Reading<'_> {
    pub(super) fn travels(&self) -> Vec<Claim> {
        let prose = self.prose();
        let legs = self.syntax.clauses.iter().filter_map(|clause| {
            let says = Says::Travels(self.leg(clause)?);
            let guide = clause.subjects.iter().filter_map(|it| self.person_meant_by(*it)).find(|id| self.is_npc(*id));
            Some(Claim { about: guide, ..self.bare_claim(says, clause.tokens.start..clause.verb + 1) })
        });
        let cues = (0..prose.tokens.len()).filter_map(|at| {
            let (length, _) = JOURNEY_CUES.starts_exactly(&prose.tokens[at..])?;
            let claim = self.bare_claim(Says::Travels(Leg::Step), at..at + length);
            (prose.tokens[at].is_narration() && claim.is_in_scene()).then_some(claim)
        });
        let ends = self.mentions.iter().filter_map(|mention| self.end_of_journey(mention));
        let titles = prose.paragraphs.iter().filter(|it| self.is_status_line(&it.tokens));
        legs.chain(cues).chain(ends).chain(titles.filter_map(|it| self.title(&it.tokens))).collect()
    }

    /// The groups of `JOURNEY_VERBS` that a clause's verb is in.
    pub(super) fn motion(&self, clause: &Clause) -> &'static [&'static str] {
        JOURNEY_VERBS.starts(&self.prose().tokens[clause.verb..]).map_or(&[], |(_, groups)| groups)
    }

    fn leg(&self, clause: &Clause) -> Option<Leg> {
        let (syntax, motion) = (&self.syntax, self.motion(clause));
        let is_left = syntax.lemma(clause.verb) == "leave";
        let moves_us = MOVES_PARTY.matches_at(syntax, clause.verb);
        if motion.is_empty() && !is_left && !moves_us || !self.is_happening(clause) {
            return None;
        }
        if motion.contains(&"lead") && LEADS_PARTY.matches_at(syntax, clause.verb) {
            return Some(Leg::Journey);
        }
        if !clause.subjects.iter().any(|it| self.is_party(*it)) {
            return moves_us.then_some(Leg::Step);
        }
        // A thing may be left, and a hand may reach for one.
        let is_whole = clause
            .objects
            .first()
            .is_none_or(|it| self.meant_by(*it).is_some() || syntax.word(syntax[*it].head).sort == Sort::Person);
        let is_reaching = syntax.lemma(clause.verb) == "reach"
            && clause.objects.first().is_none_or(|it| syntax.tag(syntax[*it].head) == Tag::Pronoun);
        if is_left && is_whole || motion.contains(&"far") || motion.contains(&"reach") && !is_reaching {
            Some(Leg::Journey)
        } else {
            (motion.contains(&"near") && GOES_A_WAY.matches_at(syntax, clause.verb)).then_some(Leg::Step)
        }
    }

    fn end_of_journey(&self, mention: &Mention) -> Option<Claim> {
        let (syntax, place) = (&self.syntax, self.place(mention).filter(|_| self.is_narrated(mention))?);
        let claim = |says| Some(self.claim(Some(place), mention.by, says, mention.tokens.clone()));
        if syntax.mode_at(mention.last()) != Mode::Stated || self.frame_at(mention.last()) == Frame::Pictured {
            return None;
        }
        if IS_LEFT.matches(syntax, &(self.phrase_start(mention)..mention.tokens.end)) {
            return claim(Says::Quits);
        }
        let goal = || {
            let (whole, clause) =
                (syntax.whole(syntax.phrase_id_at(mention.last())?), syntax.clause_at(mention.last())?);
            let is_goal = match syntax[whole].role {
                Role::Object => self.motion(clause).contains(&"reach"),
                _ => matches!(syntax.preposition(whole), "to" | "into" | "onto" | "at" | "inside" | "aboard"),
            };
            let is_ours = clause.subjects.iter().chain(&clause.objects).any(|it| self.is_party(*it));
            let is_moved = !self.motion(clause).is_empty() || SETS_DOWN.matches_at(syntax, clause.verb);
            (is_goal && is_ours && is_moved).then_some(())
        };
        match goal() {
            Some(()) if self.frame_at(mention.last()) != Frame::Listed => claim(Says::Reaches),
            _ => claim(Says::Appears).filter(Claim::is_in_scene),
        }
    }

    pub fn is_in_status_line(&self, at: usize) -> bool {
        self.is_status_line(&self.prose().paragraph_at(at).tokens)
    }

    /// Whether a paragraph is a heading, or a line of fields such as `[Day 4 | Dusk | HP 9/12]`.
    pub(super) fn is_status_line(&self, line: &Span) -> bool {
        const LONGEST: usize = 60;
        let (prose, tokens) = (self.prose(), &self.prose().tokens[line.clone()]);
        let is_set_off = tokens.iter().all(|it| !it.is_word() || it.emphasis != crate::text::Emphasis::None)
            && line.start == 0
            && !self.syntax.clauses.first().is_some_and(|it| line.contains(&it.verb) && it.tense.is_some());
        tokens.len() < LONGEST
            && (prose.paragraph_at(line.start).layout == Layout::Heading
                || is_set_off
                || prose.key(line.start) == "["
                || prose.slice(line).contains(['|', '📍'])
                || line.clone().take(5).any(|at| HEADS_PLACE.matches_at(&self.syntax, at)))
    }

    /// The place in a status line. Of "The Mill, Ashby" it is the mill.
    fn title(&self, line: &Span) -> Option<Claim> {
        let (prose, campaign) = (self.prose(), self.campaign);
        let titled = |about, by, tokens| Claim {
            mode: Mode::Stated,
            frame: Frame::Scene,
            force: Force::Stated,
            ..self.claim(about, by, Says::Titled, tokens)
        };
        let places = self.mentions_in(line.clone()).iter().filter_map(|it| Some((self.place(it)?, it)));
        if let Some((place, mention)) = places.max_by_key(|(place, _)| campaign.containers(*place).len()) {
            return Some(titled(Some(place), mention.by, mention.tokens.clone()));
        }
        let start = line.clone().find(|at| prose.tokens[*at].is_word() && HEADS_PLACE.matches_at(&self.syntax, *at))?;
        let is_parted =
            |at: &usize| prose.text[prose.tokens[at - 1].span.end..prose.tokens[*at].span.start].contains('|');
        let end = (start + 1..line.end).find(|at| !prose.tokens[*at].is_word() || is_parted(at));
        Some(titled(None, crate::reading::By::OtherName, start..end.unwrap_or(line.end)))
    }
}
