//! How someone is said to look: their colouring, build and marks.

use super::{Claim, Says};
use crate::campaign::{Look, Trait};
use crate::reading::Reading;
use crate::syntax::{Mode, Sort, Tag, patterns};
use crate::text::Span;
use crate::text::vocabulary::{BODY_FEATURES, BODY_MARKS, COLOURS, LIMB_MARKS, LIMBS, PASSING_LOOKS};

patterns!("patterns.txt": COLOURS_NEXT "colours_next", COLOURS_PREVIOUS "colours_previous", IS_A_PAIR "is_a_pair", IS_LACKING "is_lacking");

fn look(feature: &str, values: Vec<&'static str>) -> Look {
    Look { feature: feature.replace('_', " "), values }
}

impl Reading<'_> {
    pub(super) fn looks(&self) -> Vec<Claim> {
        let (syntax, prose) = (&self.syntax, self.prose());
        let (mut found, mut marked_to) = (Vec::<(Span, Look)>::new(), 0);
        // "Locks" and "eyes" are also things that people do.
        let is_verb = |at: usize| {
            syntax.tag(at).is_finite() && syntax.key(at).ends_with('s') && !COLOURS.has(prose.key_before(at, 1))
        };
        for (at, token) in prose.tokens.iter().enumerate() {
            if let Some(feature) = BODY_FEATURES.group(&token.key).filter(|_| !is_verb(at)) {
                found.extend(self.colouring(at, feature));
                let grows = matches!(feature, "hair" | "beard") && !IS_LACKING.matches_at(syntax, at);
                // In a story, hair that is nobody's in particular may be anybody's.
                let grows = grows
                    && (self.cast.topic.is_some()
                        || syntax.phrase_id_at(at).is_some_and(|it| syntax[it].owner.is_some())
                        || syntax.key(at).ends_with("ed"));
                found.extend(grows.then(|| (at..at + 1, look(&format!("{feature} growth"), vec!["some"]))));
            }
            if let Some((length, groups)) = BODY_MARKS.starts_exactly(&prose.tokens[at..]).filter(|_| at >= marked_to) {
                marked_to = at + length;
                // In "she lifts the tiny key" the size is the key's.
                let head = syntax.phrase_id_at(at).map(|it| syntax[it].head).filter(|head| *head >= marked_to);
                let is_of_thing = head.is_some_and(|head| {
                    syntax.tag(head) == Tag::Noun
                        && !matches!(syntax.word(head).sort, Sort::Person | Sort::Body)
                        && syntax.key(head) != "frame"
                });
                let marks = groups
                    .iter()
                    .filter_map(|group| group.split_once('='))
                    .filter(|_| !is_of_thing && (self.cast.topic.is_some() || !groups.contains(&"in_notes")));
                found.extend(marks.map(|(feature, value)| (at..marked_to, look(feature, vec![value]))));
            }
            found.extend(
                (token.key == "both" && IS_A_PAIR.matches_at(syntax, at))
                    .then(|| (at..at + 1, look("hands", vec!["two"]))),
            );
            found.extend(self.marked_side(at).into_iter().flatten());
        }
        let claim = |(tokens, look): (Span, Look)| {
            // Red eyes come from weeping.
            let is_passing = PASSING_LOOKS.occurs(&prose.tokens[prose.sentence_at(tokens.start)])
                || look == self::look("eyes", vec!["red"]);
            let anchor = tokens.clone().find(|at| BODY_FEATURES.has(syntax.key(*at))).unwrap_or(tokens.start);
            let is_anothers = syntax.key(tokens.end) == "of" || is_passing && self.cast.topic.is_none();
            let (id, by) = self.bearer_of(anchor).filter(|_| !is_anothers)?;
            // "Her blue eyes" takes the colour for granted, even inside a wish. But anyone's hair may have been dark once.
            let is_presumed = syntax.phrase_id_at(tokens.start).is_some_and(|it| {
                syntax[it].owner.is_some() && tokens.len() > 1 && syntax[it].tokens.end >= tokens.end
            });
            let claim = self.claim(Some(id), by, Says::Is(Trait::Looks(look)), tokens);
            match claim.mode {
                Mode::Remembered if self.cast.topic.is_none() => None,
                _ if is_presumed => Some(Claim { mode: Mode::Stated, ..claim }),
                _ => Some(claim),
            }
        };
        found.into_iter().filter_map(claim).collect()
    }

    /// "Long grey braids", "grey-eyed", "her eyes are grey".
    fn colouring(&self, at: usize, feature: &str) -> Option<(Span, Look)> {
        let (syntax, sentence) = (&self.syntax, self.prose().sentence_at(at));
        let is_colour = |it: &usize| COLOURS.has(syntax.key(*it));
        let no_other = |it: &usize| !BODY_FEATURES.has(syntax.key(*it));
        // "White hair and beard".
        if syntax.key(at.wrapping_sub(1)) == "and"
            && syntax.key(at.wrapping_sub(2)) == "hair"
            && syntax.key(at) == "beard"
        {
            return self
                .colouring(at - 2, feature)
                .filter(|(tokens, _)| tokens.end < at)
                .map(|(tokens, look)| (tokens.start..at + 1, look));
        }
        let before = (sentence.start..at).rev().take(4).take_while(no_other).filter(is_colour);
        let mut colours: Vec<usize> = before.filter(|it| COLOURS_NEXT.matches_at(syntax, *it)).collect();
        if colours.is_empty() {
            colours.extend(
                (at + 2..sentence.end).take(3).filter(is_colour).filter(|it| COLOURS_PREVIOUS.matches_at(syntax, *it)),
            );
        }
        // "Dark" and "pale" say little beside a real colour.
        let is_vague = |it: &usize| COLOURS.groups(syntax.key(*it)).contains(&"vague");
        if !colours.iter().all(is_vague) {
            colours.retain(|it| !is_vague(it));
        }
        let values = colours
            .iter()
            .flat_map(|it| COLOURS.groups(syntax.key(*it)))
            .copied()
            .filter(|it| *it != "vague")
            .collect();
        Some(((*colours.iter().min()?).min(at)..(*colours.iter().max()?).max(at) + 1, look(feature, values)))
    }

    /// "A steel left hand", "deaf in his left ear": which side bears the mark.
    fn marked_side(&self, at: usize) -> Option<Vec<(Span, Look)>> {
        let syntax = &self.syntax;
        let side = ["left", "right"].into_iter().find(|side| syntax.key(at) == *side)?;
        let (limb_at, limb) = (at + 1..at + 3).find_map(|it| Some((it, LIMBS.group(syntax.key(it))?)))?;
        let (sentence, is_near) = (self.prose().sentence_at(at), |it: &usize| {
            !matches!(syntax.tag(*it), Tag::Mark | Tag::Conjunction | Tag::Subordinator)
        });
        let mut near = (sentence.start..at)
            .rev()
            .take(5)
            .take_while(is_near)
            .chain((at + 1..sentence.end).take(5).take_while(is_near));
        let (marked, mark) = near.find_map(|it| Some((it, *LIMB_MARKS.groups_of_form(syntax.key(it)).first()?)))?;
        // What is gone on one side leaves one.
        let count = match (mark, limb) {
            ("lost", "arm") => Some(look("hands", vec!["one"])),
            ("lost", "eye") => Some(look("eye count", vec!["one"])),
            _ => None,
        };
        let tokens = at.min(marked)..limb_at.max(marked) + 1;
        Some(
            count
                .into_iter()
                .chain([look(&format!("{mark} {limb}"), vec![side])])
                .map(|look| (tokens.clone(), look))
                .collect(),
        )
    }
}
