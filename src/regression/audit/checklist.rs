//! What one turn shows of each item on the checklists.

use std::collections::{BTreeMap, HashSet};

use strum::IntoEnumIterator;

use super::Point;
use crate::campaign::{EntityId, Field, Kind, Status};
use crate::check::Rule;
use crate::check::{Checker, Finding, Level};
use crate::reading::{Deed, Reading, Says};
use crate::regression::report::Mark;
use crate::scene::SceneKind;
use crate::story::Turn;
use crate::text::fold_phrase;
use crate::text::vocabulary::{PLACE_KINDS, REAL_PLACES};

/// A judge's score out of 5 that passes, and the target for the means.
pub const GOOD_SCORE: u8 = 4;

pub(super) struct Marker<'a> {
    pub turn: &'a Turn<'a>,
    pub reply: &'a Reading<'a>,
    pub checker: &'a Checker,
    pub is_first: bool,
    /// A story hook comes due that was not due earlier in the session.
    pub has_new_moment: bool,
}

/// What a judge made of a turn.
#[derive(Debug, Default)]
pub(super) struct Judged {
    /// It looked for invented mechanics.
    pub is_reviewed: bool,
    pub scores: BTreeMap<Point, u8>,
}

impl Marker<'_> {
    pub fn applies(&self, point: Point) -> bool {
        let Self { turn, reply, .. } = self;
        let campaign = turn.campaign;
        let has = |id: &EntityId, fields: [Field; 2]| fields.iter().any(|field| campaign[*id].fact(*field).is_some());
        let is_npc = |id: &EntityId| campaign[*id].kind == Kind::Npc;
        let mut named = reply.mentions.iter().filter(|mention| mention.is_named()).flat_map(|mention| &mention.ids);
        let mut speakers = reply.prose().quotes.iter().filter_map(|quote| reply.speaker_at(quote.start)).filter(is_npc);
        let acting = reply.claims().iter().filter(|claim| matches!(claim.says, Says::Does(_)) && claim.is_in_scene());
        let mut actors = acting.filter_map(|claim| claim.about).filter(is_npc).chain(speakers.clone());
        match point {
            Point::Places => named.any(|id| campaign[*id].kind == Kind::Location),
            Point::People => named.any(|id| campaign[*id].kind.is_person()),
            Point::Mechanics => true,
            Point::Voices => speakers.any(|id| has(&id, [Field::Voice, Field::NeverSays])),
            Point::Relationships => actors.any(|id| has(&id, [Field::Disposition, Field::Relationship])),
            Point::Moments => self.has_new_moment,
            Point::Condition => {
                self.is_first
                    && !turn.scene.present.is_empty()
                    && turn.scene.pcs.first().is_some_and(|lead| has(lead, [Field::NarrativeState, Field::Conditions]))
            }
            Point::Warmth => actors.filter_map(|id| campaign[id].text(Field::Disposition)).any(|disposition| {
                fold_phrase(&disposition).split(' ').any(|word| matches!(word, "intimate" | "lover"))
            }),
            Point::Stakes => {
                let is_urgent = || campaign.of_kind(Kind::Thread).any(|id| campaign[id].status() == Status::Urgent);
                self.has_new_moment || turn.kind == SceneKind::Combat || (self.is_first && is_urgent())
            }
        }
    }

    pub fn marks(&self, findings: &[Finding], judged: &Judged) -> BTreeMap<Point, Mark> {
        let faulty: HashSet<Option<Kind>> = findings.iter().filter_map(|finding| self.false_name(finding)).collect();
        let reads_names = self.checker.level(Rule::UnknownName).is_some()
            && !Checker::silenced(self.turn.campaign).contains(&Rule::UnknownName);
        let mark = |point: Point| match point {
            _ if findings.iter().any(|finding| Some(finding.rule) == point.rule()) => Mark::Failed,
            Point::Places if faulty.contains(&Some(Kind::Location)) => Mark::Failed,
            Point::People if faulty.contains(&Some(Kind::Npc)) => Mark::Failed,
            Point::Places | Point::People if !reads_names || faulty.contains(&None) => Mark::NotAssessed,
            _ if !self.applies(point) => Mark::NotApplicable,
            Point::Places | Point::People => Mark::Passed,
            Point::Mechanics if judged.is_reviewed => Mark::Passed,
            _ => match judged.scores.get(&point) {
                Some(GOOD_SCORE..) => Mark::Passed,
                Some(_) => Mark::Failed,
                None => Mark::NotAssessed,
            },
        };
        Point::iter().map(|point| (point, mark(point))).collect()
    }

    /// Whether a finding is of a scene set in the wrong place, or of a place that the notes lack.
    pub fn is_location_error(&self, finding: &Finding) -> bool {
        finding.level == Level::Error
            && (finding.rule == Rule::WrongPlace || self.false_name(finding) == Some(Some(Kind::Location)))
    }

    /// For a finding of a name that is not in the notes, what it names if that can be told.
    fn false_name(&self, finding: &Finding) -> Option<Option<Kind>> {
        let campaign = self.turn.campaign;
        match finding.rule {
            Rule::UnknownName => Some(self.kind_by_use(finding)),
            Rule::Anachronism => REAL_PLACES.has(&fold_phrase(&finding.text)).then_some(Some(Kind::Location)),
            Rule::MisspelledName => {
                let cited = finding.evidence.as_ref()?;
                let meant =
                    campaign.ids().map(|id| &campaign[id]).find(|it| it.path == cited.path && it.line == cited.line)?;
                Some(Some(if meant.kind.is_person() { Kind::Npc } else { meant.kind }))
            }
            _ => None,
        }
    }

    fn kind_by_use(&self, finding: &Finding) -> Option<Kind> {
        let (reply, prose) = (self.reply, self.reply.prose());
        let name = reply.proper_names.iter().find(|name| prose.bytes(&name.tokens).start == finding.start)?;
        let has_article = prose.key_before(name.tokens.start, 1) == "the";
        let lead = name.tokens.start - usize::from(has_article);
        let deed = reply.deed_at(name.tokens.start);
        let is_place_word = |word: &str| PLACE_KINDS.has_form(word);
        let is_called = matches!(prose.key_before(lead, 1), "of" | "called" | "named");
        if name.has_title || name.is_address || matches!(deed, Some(Deed::Speaks(_))) {
            Some(Kind::Npc)
        } else if name.tokens.clone().any(|at| is_place_word(prose.key(at)))
            || (is_called && is_place_word(prose.key_before(lead, 2)))
            || matches!(prose.key_before(lead, 1), "in" | "inside" | "into" | "through")
            || (has_article && matches!(prose.key_before(lead, 1), "at" | "enter" | "reach"))
        {
            Some(Kind::Location)
        } else {
            (!has_article && deed.is_some()).then_some(Kind::Npc)
        }
    }
}
