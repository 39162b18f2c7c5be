//! The bytes of a note that its readers may not have: what the marks cover, less what is open today.

use crate::campaign::{Campaign, Field, Note, Passage, Secrecy, field_of};
use crate::text::Span;
use crate::vault::edit::Lines;
use crate::vault::visibility::{self, Carrier, Cue, Mark, Reach, Visibility};
use crate::vault::{Block, Page};

pub(super) struct Original<'a> {
    pub campaign: &'a Campaign,
    pub text: &'a str,
    pub note: Note,
    pub page: Page,
    /// The most hidden that a part may be, and stay.
    pub most: Visibility,
}

impl Original<'_> {
    /// The passages that must go.
    pub fn withheld(&self) -> impl Iterator<Item = &Passage> {
        self.note.passages().filter(|passage| !self.stays(&passage.secrecy))
    }

    fn stays(&self, secrecy: &Secrecy) -> bool {
        self.campaign.visibility(secrecy) <= self.most
    }

    pub fn cuts(&self) -> Vec<Span> {
        let (lines, known) =
            (Lines::of(self.text), self.note.entities.first().map(|it| it.known_to()).unwrap_or_default());
        let mut passages: Vec<&Passage> = self.note.passages().collect();
        passages.sort_by_key(|passage| passage.span.start);
        let inside = |span: &Span| {
            let [first, last] = [span.start, span.end].map(|edge| passages.partition_point(|it| it.span.start < edge));
            &passages[first..last]
        };
        let is_told = |passages: &[&Passage]| !passages.is_empty() && passages.iter().all(|it| self.stays(&it.secrecy));
        let has_told_cell =
            self.page.marks.parts.iter().any(|it| it.ground.carrier == Carrier::Column && is_told(inside(&it.span)));
        let body = self.page.front.end..self.text.len();
        let whole = self.page.marks.whole.filter(|it| it.hides()).map(|ground| Mark {
            ground,
            span: body,
            reach: Reach::Lines,
        });

        let mut cuts: Vec<Span> = self.withheld().map(|passage| passage.span.clone()).collect();
        for mark in self.page.marks.parts.iter().chain(&whole) {
            let own = inside(&mark.span);
            // A note's `known_to` reveals its secrets, but neither its plans nor what no reader sees.
            let is_revealable = mark.ground.visibility == Visibility::Secret && mark.ground.carrier != Carrier::Comment
                || Some(mark.ground) == self.page.marks.whole;
            let secrecy = Secrecy {
                ground: Some(mark.ground),
                known_to: if is_revealable { known.clone() } else { Default::default() },
            };
            if self.stays(&secrecy)
                && (matches!(mark.ground.cue, Cue::Day(_) | Cue::Hook) || own.iter().all(|it| self.stays(&it.secrecy)))
            {
                continue;
            }
            match &mark.reach {
                Reach::Inline(_) if is_told(own) => {}
                Reach::Inline(words) if mark.ground.carrier == Carrier::Column && has_told_cell => {
                    cuts.push(words.clone())
                }
                Reach::Inline(_) => cuts.push(with_its_space(self.text, mark.span.clone())),
                Reach::Lines => cuts.extend(gaps(&mark.span, self.kept(mark, own, &lines))),
            }
        }
        // Who else knows a secret is part of it.
        let is_list =
            |key: &str| matches!(field_of(key, &self.campaign.settings), Some(Field::KnownTo | Field::IntroducedTo));
        let is_disclosed = self.note.entities.first().is_some_and(|it| self.campaign.is_disclosed(it));
        let lists = self
            .page
            .front
            .entries
            .iter()
            .filter(|entry| is_list(&entry.key) && !is_disclosed && !entry.values.is_empty());
        cuts.extend(lists.map(|entry| entry.span.clone()));
        cuts
    }

    /// The lines under a mark that stay: those of its open passages, and the harmless titles over them.
    fn kept(&self, mark: &Mark, own: &[&Passage], lines: &Lines) -> Vec<Span> {
        let whole_lines = |span: &Span| Some(lines.at(span.start)?.start..lines.at(span.end.saturating_sub(1))?.next);
        let mut kept: Vec<Span> =
            own.iter().filter(|it| self.stays(&it.secrecy)).filter_map(|it| whole_lines(&it.span)).collect();
        let Some(first) = lines.at(mark.span.start).filter(|_| !kept.is_empty()) else { return kept };
        let heads_some = |pair: &&[&Block]| {
            let next = kept.get(kept.partition_point(|span| span.start < pair[0].span.start));
            next.is_some_and(|next| {
                pair.get(1).is_none_or(|other| next.start < other.span.start || other.level() > pair[0].level())
            })
        };
        let is_whole = Some(mark.ground) == self.page.marks.whole;
        let headings: Vec<&Block> = self
            .page
            .blocks
            .iter()
            .take_while(|_| is_whole)
            .filter(|it| it.level().is_some() && it.ground.is_none())
            .collect();
        let pairs = (0..headings.len()).map(|at| &headings[at..headings.len().min(at + 2)]);
        let titles: Vec<Span> =
            pairs.filter(|pair| heads_some(pair)).filter_map(|pair| whole_lines(&pair[0].span)).collect();
        let is_plain = mark.ground.carrier == Carrier::Key && first.text.trim_end().ends_with([':', '|', '>'])
            || visibility::is_only_a_cue(first.text);
        let underlined = lines.get(first.number + 1).filter(|next| is_rule(next.text)).unwrap_or(first);
        let frames = self.frames(mark, own, &kept, lines);
        kept.extend(titles.into_iter().chain(frames).chain(is_plain.then_some(first.start..underlined.next)));
        // A gap between two paragraphs must still divide them.
        for span in &mut kept {
            span.end = lines
                .at(span.end)
                .filter(|next| next.start == span.end && next.is_blank())
                .map_or(span.end, |next| next.next);
        }
        kept.sort_by_key(|span| span.start);
        kept
    }

    /// What some kept lines make no sense without: the head of their table, or the rest of a plugin's block.
    fn frames(&self, mark: &Mark, own: &[&Passage], kept: &[Span], lines: &Lines) -> Vec<Span> {
        let number = |at: usize| lines.at(at).map_or(lines.end(), |line| line.number);
        let has_kept = |span: &Span| {
            kept.get(kept.partition_point(|it| it.start < span.start)).is_some_and(|it| it.start < span.end)
        };
        let under = lines.within(number(mark.span.start)..number(mark.span.end));
        let heads =
            under.chunk_by(|a, b| a.text.contains('|') && b.text.contains('|')).filter_map(|table| match table {
                [head, rule, .., last] if is_rule(rule.text) && has_kept(&(rule.next..last.next)) => {
                    Some(head.start..rule.next)
                }
                _ => None,
            });
        let is_told = |data: &&Span| {
            has_kept(data) && own.iter().all(|it| !data.contains(&it.span.start) || self.stays(&it.secrecy))
        };
        let fenced = |data: &Span| Some(lines.at(data.start.checked_sub(1)?)?.start..lines.at(data.end)?.next);
        heads.chain(self.page.marks.plugins.iter().filter(is_told).filter_map(fenced)).collect()
    }
}

/// The line under a heading, or under the head of a table.
fn is_rule(line: &str) -> bool {
    line.contains(['-', '=']) && line.chars().all(|c| "-=|: >".contains(c))
}

/// The parts of `whole` outside some spans, which are in order.
fn gaps(whole: &Span, kept: Vec<Span>) -> Vec<Span> {
    let mut from = whole.start;
    let edges = kept.into_iter().chain(std::iter::once(whole.end..whole.end));
    edges
        .map(|span| {
            let start = from;
            from = from.max(span.end);
            start..span.start
        })
        .filter(|gap| !gap.is_empty())
        .collect()
}

/// `span` with the space after it, if it would leave two together or one at the start of a line.
fn with_its_space(text: &str, span: Span) -> Span {
    let follows_space = text.get(..span.start).is_some_and(|before| before.is_empty() || before.ends_with([' ', '\n']));
    let is_spaced = text.get(span.end..).is_some_and(|after| after.starts_with(' '));
    span.start..span.end + usize::from(follows_space && is_spaced)
}
