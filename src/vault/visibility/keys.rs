//! Carriers in YAML: keys, comments, and marks within a value.

use super::cue::Words;
use super::flags::flag_cue;
use super::inline::inline_marks;
use super::mark::{Carrier, Cue, Mark, blanked};
use super::rules::{Genre, Rules};
use crate::text::{FastMap, Span, fold_phrase};
use crate::vault::Frontmatter;
use crate::vault::yaml::{self, Pair, Style, Value, Yaml};

pub(super) fn marks(text: &str, front: &Frontmatter, rules: &Rules) -> Vec<Mark> {
    let comments = comments(text, front);
    let mut marks: Vec<Mark> = comments
        .iter()
        .map(|span| Mark::inline(Cue::Unseen, Carrier::Comment, span.clone(), span.start..span.start))
        .collect();
    for comment in comments {
        let Some(cue) = Words::of_title(&text[comment.clone()]).bare_cue(&[]).filter(|cue| *cue >= Cue::Private) else {
            continue;
        };
        // After a key it is about that key. On its own line, it is about those below it.
        let own =
            front.pairs.get(front.pairs.partition_point(|pair| pair.key.span.start < comment.start).wrapping_sub(1));
        let span = match own.filter(|_| !line_before(text, comment.start).trim().is_empty()) {
            Some(pair) => whole_lines(text, pair.span()),
            None => comment.end..front.inside.end,
        };
        marks.push(Mark::lines(cue, Carrier::Comment, span));
    }
    let keys = Keys { text, rules };
    front.pairs.iter().for_each(|pair| keys.pair(pair, &mut marks));
    let repeats = aliases(text, front, &marks);
    marks.extend(repeats);
    marks
}

/// An alias, `*name`, repeats whatever was marked under `&name`.
fn aliases(text: &str, front: &Frontmatter, marks: &[Mark]) -> Vec<Mark> {
    let names = |pair: &Pair, sign: char| {
        text[pair.span()].split([' ', '\n', '\r', ',', '[', ']', '{', '}']).filter_map(move |it| it.strip_prefix(sign))
    };
    let mut anchors = FastMap::default();
    for pair in front.pairs.iter().filter(|pair| names(pair, '&').any(|name| !name.is_empty())) {
        let is_within = |mark: &&Mark| mark.span.start < pair.span().end && pair.span().start < mark.span.end;
        let cue = marks.iter().filter(is_within).map(|mark| mark.ground.cue).filter(|cue| *cue >= Cue::Private).max();
        anchors.extend(names(pair, '&').filter_map(|name| Some((name, cue?))));
    }
    let repeat = |pair: &Pair| {
        let cue = names(pair, '*').filter_map(|name| anchors.get(name)).max()?;
        Some(Mark::lines(*cue, Carrier::Key, whole_lines(text, pair.span())))
    };
    front.pairs.iter().filter(|_| !anchors.is_empty()).filter_map(repeat).collect()
}

fn line_before(text: &str, at: usize) -> &str {
    let near = &text[text.floor_char_boundary(at.saturating_sub(200))..at];
    near.rsplit('\n').next().unwrap_or(near)
}

/// A key that has its lines to itself takes all of them. One in brackets takes its comma.
fn whole_lines(text: &str, span: Span) -> Span {
    let (margin, after) = (line_before(text, span.start), &text[span.end..]);
    if margin.trim().is_empty() && !after.trim_start_matches(' ').starts_with(['}', ']']) {
        span.start - margin.len()..span.end + after.split_inclusive('\n').next().map_or(0, str::len)
    } else {
        span.start..text.len() - after.strip_prefix(',').unwrap_or(after).len()
    }
}

/// Each runs from a `#` outside every key and value to the end of its line.
pub(super) fn comments(text: &str, front: &Frontmatter) -> Vec<Span> {
    let inside = text.get(front.inside.clone()).filter(|inside| inside.contains('#')).unwrap_or_default();
    let places = front.entries.iter().flat_map(|entry| &entry.places).filter(|_| !inside.is_empty());
    let outside =
        blanked(inside, places.map(|(_, span)| span.start - front.inside.start..span.end - front.inside.start), b'x');
    let mut end = front.inside.start;
    let comment = |line: &str| {
        end += line.len();
        // "Subject #8" was not meant as one.
        let is_comment = |at: &usize| {
            line[..*at].chars().next_back().is_none_or(char::is_whitespace)
                && !line[at + 1..].starts_with(|c: char| c.is_ascii_digit())
        };
        let at = line.match_indices('#').map(|(at, _)| at).find(is_comment)?;
        Some(end - line.len() + at..end - line.len() + line.trim_end().len())
    };
    outside.split_inclusive('\n').filter_map(comment).collect()
}

struct Keys<'a> {
    text: &'a str,
    rules: &'a Rules<'a>,
}

impl Keys<'_> {
    fn pair(&self, pair: &Pair, marks: &mut Vec<Mark>) {
        let is_goal = self.rules.genre == Genre::Scenario && fold_phrase(pair.name()) == "goal";
        let is_flag = pair.value.text().is_some_and(|value| yaml::flag(&value).is_some());
        let cue = self.rules.title_cue(pair.name()).or(is_goal.then_some(Cue::Hook)).filter(|_| !is_flag);
        let cue = cue.or(Words::of_prose(pair.name()).tell_secret().then_some(Cue::Secret).filter(|_| !is_flag));
        marks.extend(cue.map(|cue| Mark::lines(cue, Carrier::Key, whole_lines(self.text, pair.span()))));
        self.value(&pair.value, cue >= Some(Cue::Private), marks);
    }

    fn value(&self, yaml: &Yaml, is_secret: bool, marks: &mut Vec<Mark>) {
        match &yaml.value {
            Value::Text(_) => {
                let within = words_of(self.text, yaml.style, yaml.span.clone());
                // An escaped line break divides words as a real one does.
                let written = self.text[within.clone()].replace("\\n", " \n");
                marks.extend(inline_marks(&written, !is_secret).into_iter().map(|mark| mark.moved(within.start)));
            }
            Value::List(items)
                if yaml.style != Style::Decorated || self.text[yaml.span.clone()].starts_with(['&', '!']) =>
            {
                items.iter().for_each(|item| self.value(item, is_secret, marks));
            }
            Value::Map(pairs) if !self.text[yaml.span.clone()].starts_with('*') => {
                // In `- {text: ..., secret: true}`, the flag is about the keys beside it.
                let flag = |pair: &Pair| Some(flag_cue(pair.name(), &[pair.value.text()?])?.max(Cue::Keeper));
                let span = whole_lines(self.text, yaml.span.clone());
                marks.extend(pairs.iter().filter_map(flag).max().map(|cue| Mark::lines(cue, Carrier::Key, span)));
                pairs.iter().for_each(|pair| self.pair(pair, marks));
            }
            _ => {}
        }
    }
}

/// The bytes of a text without its quotes, or the line of its `|`.
pub fn words_of(text: &str, style: Style, span: Span) -> Span {
    match style {
        Style::Quoted if span.len() > 1 => span.start + 1..span.end - 1,
        Style::Block => text[span.clone()].find('\n').map_or(span.end, |end| span.start + end + 1)..span.end,
        _ => span,
    }
}
