//! Carriers with an opening and a closing: comments, spoilers, elements and bracketed asides.

use super::cue::{Also, Words};
use super::mark::{Carrier, Cue, Mark, Reach};
use crate::text::{ByteSet, Span};
use crate::vault::inline::without_html;
use crate::vault::layout::span_at;

/// In bytes: how far a closing is looked for where an opening may be a stray.
const NEAR: usize = 2000;
/// In bytes, for a tag or a label.
const LONGEST_OPENING: usize = 300;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Unclosed {
    RunsToTheEnd,
    /// It must close on its line, and is otherwise only punctuation.
    IsStray,
    TakesItsParagraph,
}

/// Those that hide whatever they hold.
const ALWAYS: [(&str, &str, Cue, Carrier, Unclosed); 7] = [
    ("%%", "%%", Cue::Secret, Carrier::Comment, Unclosed::RunsToTheEnd),
    ("{>>", "<<}", Cue::Secret, Carrier::Comment, Unclosed::TakesItsParagraph),
    ("<!--", "-->", Cue::Unseen, Carrier::Comment, Unclosed::RunsToTheEnd),
    ("[//]:", "\n", Cue::Unseen, Carrier::Comment, Unclosed::RunsToTheEnd),
    ("<%", "%>", Cue::Unseen, Carrier::Code, Unclosed::TakesItsParagraph),
    ("||", "||", Cue::Secret, Carrier::Spoiler, Unclosed::IsStray),
    (">!", "!<", Cue::Secret, Carrier::Spoiler, Unclosed::TakesItsParagraph),
];
/// Those that hide it if their first line is a cue: `{{secret`, `::: gm`.
const TITLED: [(&str, &str); 3] = [("{{", "}}"), ("{% if", "{% endif %}"), (":::", ":::")];
const BRACKETS: [(&str, &str); 4] = [("(", ")"), ("[", "]"), ("{", "}"), ("（", "）")];

const DIVIDERS: ByteSet = ByteSet::of(":：–-");
const OPENINGS: ByteSet = ByteSet::of("%{<|>:[(（");

/// The first mark that `at` finds at each place in `within`, but for places in `code` and in other such marks.
fn scan(text: &str, within: Span, code: &[Span], at: impl Fn(&str, usize) -> Option<Mark>) -> Vec<Mark> {
    let text = text.get(..within.end).unwrap_or_default();
    let (mut marks, mut from) = (Vec::<Mark>::new(), within.start);
    while let Some(found) = text.get(from..).and_then(|rest| OPENINGS.find(rest)) {
        let start = from + found;
        // Code that starts inside a comment is no code.
        let code = span_at(code, start).filter(|code| marks.last().is_none_or(|last| last.span.end <= code.start));
        let mark = code.is_none().then(|| at(text, start)).flatten();
        from = code.or(mark.as_ref().map(|mark| &mark.span)).map_or(text.ceil_char_boundary(start + 1), |it| it.end);
        marks.extend(mark);
    }
    marks
}

/// What no reader of the note sees until they ask.
pub(super) fn hidden(text: &str, within: Span, code: &[Span]) -> Vec<Mark> {
    scan(text, within, code, |text, at| {
        let is_escaped = text[..at].ends_with('\\') && !text[at..].starts_with("%%");
        (!is_escaped).then(|| always(text, at).or_else(|| titled(text, at)).or_else(|| element(text, at))).flatten()
    })
}

fn opens(text: &str, at: usize, opening: &str) -> bool {
    text.as_bytes().get(at) == opening.as_bytes().first() && text[at..].starts_with(opening)
}

fn near(text: &str, from: usize, length: usize) -> &str {
    text.get(from..text.floor_char_boundary(from + length)).unwrap_or_default()
}

fn paragraph_length(text: &str) -> usize {
    let is_text = |line: &&str| !line.trim_matches([' ', '\t', '\r', '\n', '>']).is_empty() && !line.starts_with('#');
    let mut lines = text.split_inclusive('\n');
    let length = lines.next().into_iter().chain(lines.take_while(is_text)).map(str::len).sum();
    text[..length].trim_end().len()
}

fn always(text: &str, at: usize) -> Option<Mark> {
    let (open, close, cue, carrier, unclosed) = *ALWAYS.iter().find(|(open, ..)| opens(text, at, open))?;
    let start = at + open.len();
    let (rest, near) = (&text[start..], near(text, start, NEAR));
    let length = match unclosed {
        Unclosed::RunsToTheEnd => rest.find(close).unwrap_or(rest.len()),
        // An empty cell of a table has two bars as well.
        Unclosed::IsStray => near.find(close).filter(|end| {
            let inside = &near[..*end];
            inside.contains(char::is_alphanumeric)
                && !inside.replace("[[", "").contains("\n\n")
                && inside.matches('|').count() <= inside.matches("[[").count()
        })?,
        // `>![[map.png]]` is a quoted picture, and `</b>!` a shout.
        _ if open == ">!"
            && (rest.starts_with("[") && !near.contains(close)
                || text[..at].ends_with(|c: char| c.is_alphanumeric() || c == '\\')) =>
        {
            return None;
        }
        Unclosed::TakesItsParagraph => near.find(close).unwrap_or_else(|| paragraph_length(rest)),
    };
    let end = start + length + if rest[length..].starts_with(close) { close.len() } else { 0 };
    let words = start..if cue == Cue::Unseen { start } else { start + length };
    Some(Mark::inline(cue, carrier, at..end, words))
}

/// The length of `rest` up to the closing that matches, passing over nested pairs.
fn closing(rest: &str, open: &str, close: &str) -> Option<usize> {
    let starts = |at: usize, with: &str| {
        rest.as_bytes()[at..].get(..with.len()).is_some_and(|it| it.eq_ignore_ascii_case(with.as_bytes()))
    };
    let mut depth = 1_usize;
    (0..rest.len()).find(|at| {
        depth = if starts(*at, close) { depth - 1 } else { depth + usize::from(starts(*at, open)) };
        depth == 0
    })
}

fn enclosed(text: &str, at: usize, start: usize, (open, close): (&str, &str), cue: Cue) -> Mark {
    let end = closing(&text[start..], open, close).map_or(text.len(), |length| start + length);
    Mark::inline(cue, Carrier::Element, at..text.len().min(end + close.len()), start..end)
}

fn hiding(cue: Option<Cue>) -> Option<Cue> {
    cue.filter(|cue| *cue >= Cue::Private)
}

/// Of the first words in an element, past any tags.
fn opening_cue(inside: &str) -> Option<Cue> {
    let shown = without_html(inside.split_once("</").map_or(inside, |(first, _)| first));
    let first = shown.lines().find(|line| !line.trim().is_empty())?;
    let words = Words::of_title(first);
    hiding(if inside.trim_start().to_ascii_lowercase().starts_with("<summary") {
        words.cue(&[Also::Loose])
    } else {
        words.bare_cue(&[])
    })
}

fn titled(text: &str, at: usize) -> Option<Mark> {
    let (open, close) = *TITLED.iter().find(|(open, _)| opens(text, at, open))?;
    let near = near(text, at + open.len(), LONGEST_OPENING);
    let (title, below) =
        near.split_once('\n').filter(|(title, _)| !title.contains(close)).or_else(|| near.split_once(' '))?;
    let cue = hiding(Words::of_title(title).cue(&[Also::Faint]))
        .or_else(|| opening_cue(below).filter(|_| title.contains(char::is_alphabetic)))?;
    Some(enclosed(text, at, at + open.len() + title.len(), (open, close), cue))
}

/// `<div class="secret">`, `<gm>`, `<details><summary>Spoiler</summary>`, `[spoiler]`.
fn element(text: &str, at: usize) -> Option<Mark> {
    let (left, right) = [('<', '>'), ('[', ']')].into_iter().find(|(left, _)| text[at..].starts_with(*left))?;
    let (tag, after) = near(text, at + 1, LONGEST_OPENING).split_once(right)?;
    if left == '[' && (tag.starts_with('[') || after.starts_with(']')) {
        return None;
    }
    let name =
        tag.split([' ', '\n', '=', ':']).next().filter(|it| it.starts_with(|c: char| c.is_ascii_alphabetic()))?;
    let (open, close, start) = (format!("{left}{name}"), format!("{left}/{name}{right}"), at + tag.len() + 2);
    let is_container =
        ["details", "div", "section", "aside", "blockquote"].contains(&name.to_ascii_lowercase().as_str());
    // A picture's address is no cue, but each class and each other attribute may be one.
    let attributes = tag
        .split(['"', '\'', ' ', '=', ';'])
        .filter(|it| !it.contains(['.', '/']))
        .chain(tag.split(['"', ';']))
        .chain([name]);
    let by_tag = attributes.filter_map(|it| hiding(Words::of_title(it).bare_cue(&[Also::Faint]))).max();
    let cue = by_tag.or_else(|| (is_container && left == '<').then(|| opening_cue(after))?)?;
    if !is_container && closing(near(text, start, NEAR * 8), &open, &close).is_none() {
        // With no closing, `[SECRET]` is a label and `<img hidden>` is all there is.
        return (left == '<' && tag != name)
            .then(|| Mark::inline(cue, Carrier::Element, at..start + paragraph_length(&text[start..]), start..start));
    }
    let mut mark = enclosed(text, at, start, (&open, &close), cue);
    // A summary that says more than its cue is part of the secret.
    let summary = after.to_ascii_lowercase().find("</summary>");
    let summary = summary.filter(|end| Words::of_title(&without_html(&after[..*end])).others() <= 2);
    let summary = summary.map(|end| start + end + "</summary>".len());
    if let (Some(summary), Reach::Inline(words)) = (summary, &mut mark.reach) {
        words.start = summary.min(words.end);
    }
    Some(mark)
}

/// The game master's remarks in brackets: `(GM note: ...)`, `[secret:: ...]`.
pub(super) fn asides(text: &str, within: Span, code: &[Span]) -> Vec<Mark> {
    scan(text, within, code, |text, at| {
        let (open, close) = *BRACKETS.iter().find(|(open, _)| opens(text, at, open))?;
        let inside = near(text, at + open.len(), LONGEST_OPENING / 5);
        DIVIDERS.find(inside)?;
        let (length, divider) = inside
            .char_indices()
            .find(|(at, c)| "()[]{}|\n:：–—".contains(*c) || *c == '-' && inside[..*at].ends_with(' '))?;
        let (label, rest) = inside.split_at(length);
        // Wikilinks, callouts and footnotes have their own rules.
        if "()[]{}|\n".contains(divider)
            || text[..at].ends_with('[')
            || label.starts_with(['!', '^'])
            || rest.starts_with(":/")
        {
            return None;
        }
        // "(GM decides: ...)" is a label, but "(a secret door: north)" is prose.
        let is_title =
            divider == ':' && label.trim_start_matches(|c: char| !c.is_alphabetic()).starts_with(char::is_uppercase);
        let words = Words::of_title(label);
        let cue = hiding(if is_title { words.cue(&[Also::Loose]) } else { words.bare_cue(&[]) })?;
        let start = words_after(text, at + open.len() + length + divider.len_utf8());
        let (rest, near) = (&text[start..], near(text, start, NEAR));
        let paragraph = paragraph_length(near);
        let reach = near.find("\n#").map_or(near, |heading| &near[..heading]);
        let mut length = closing(reach, open, close).unwrap_or_else(|| paragraph_length(rest));
        // In "(GM note: a) this, b) that)", the last one closes it.
        let later = |from: usize| closing(reach.get(from..paragraph)?.lines().next()?, open, close);
        while let Some(more) = later(length + close.len()) {
            length += close.len() + more;
        }
        let end = start + length + if rest[length..].starts_with(close) { close.len() } else { 0 };
        let is_link = open == "[" && ["(http", "(.", "(/"].iter().any(|target| text[end..].starts_with(target));
        let words = start..start + rest[..length].trim_end_matches('\\').len();
        (!is_link).then(|| Mark::inline(cue, Carrier::Aside, with_its_markup(text, at..end), words))
    })
}

pub(super) const EMPHASIS: [char; 3] = ['*', '_', '='];

/// Past the marks that close a label, and the space after them.
pub(super) fn words_after(text: &str, label_end: usize) -> usize {
    let rest = text[label_end..].trim_start_matches(':');
    let closed = Some(rest.trim_start_matches(EMPHASIS)).filter(|it| it.starts_with(char::is_whitespace));
    text.len() - closed.unwrap_or(rest).trim_start_matches(' ').len()
}

/// `span` with what would be stranded without it: its emphasis, and the space before a stop.
fn with_its_markup(text: &str, span: Span) -> Span {
    let (before, mut after) = (&text[..span.start], &text[span.end..]);
    let mut before = before.strip_suffix(['^', '\\']).unwrap_or(before);
    while let Some(pair) = EMPHASIS.iter().find_map(|mark| before.strip_suffix(*mark).zip(after.strip_prefix(*mark))) {
        (before, after) = pair;
    }
    if after.starts_with(['.', ',', ';', '!', '?']) && before.trim_end_matches(' ').ends_with(char::is_alphanumeric) {
        before = before.trim_end_matches(' ');
    }
    before.len()..text.len() - after.len()
}
