//! What a case may assert of a reply or a context block.

use super::matcher::{Anchors, Matcher};
use crate::text::{Position, Prose, Span, clip};
use crate::vault::Problem;
use crate::vault::yaml::Node;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Expect {
    Any,
    All,
    None,
}

#[derive(Debug, Clone)]
pub struct Assertion {
    /// The suite key, which also names the assertion in reports.
    pub key: String,
    expect: Expect,
    matchers: Vec<Matcher>,
}

impl Assertion {
    pub(super) const KEYS: &[&str] = &[
        "must_contain",
        "must_contain_any",
        "must_contain_all",
        "must_not_contain",
        "must_contain_pattern",
        "must_not_contain_pattern",
        "context_includes",
        "context_excludes",
    ];

    pub(super) fn parse(node: &Node) -> Result<Self, Problem> {
        let key = node.key.as_str();
        let expect = match key {
            "must_contain" | "must_contain_any" => Expect::Any,
            "must_not_contain" | "must_not_contain_pattern" | "context_excludes" => Expect::None,
            _ => Expect::All,
        };
        let anchors = match key {
            "context_includes" | "context_excludes" => Some(Anchors::EachLine),
            _ => key.ends_with("pattern").then_some(Anchors::WholeText),
        };
        // A lone phrase that must be found fails aloud if it was meant as a list.
        let is_list_likely = expect == Expect::None || key.ends_with("_any") || key.ends_with("_all");
        if let Some(text) = node.text().ok().filter(|text| is_list_likely && has_divider(text, anchors.is_some())) {
            return Err(node.problem(format!(
                "`{key}` would look for `{}` as one phrase; write a list such as [a, b], or [\"a, b\"] if it is one",
                clip(&text.trim().replace('\n', " "), 80)
            )));
        }
        let matcher = |item: &Node| {
            let text = item.text()?;
            let matcher = match anchors {
                _ if text.is_empty() => return Err(item.problem(format!("`{key}` has an empty entry; remove it"))),
                Some(anchors) => Matcher::pattern(&text, anchors),
                None => Matcher::term(&text),
            };
            matcher.map_err(|cause| item.problem(format!("in `{key}`, {cause}")))
        };
        let matchers: Vec<Matcher> = node.items().iter().map(matcher).collect::<Result<_, _>>()?;
        if matchers.is_empty() {
            return Err(node.problem(format!("`{key}` is empty, so it could never fail; give it a value or remove it")));
        }
        Ok(Self { key: key.to_owned(), expect, matchers })
    }

    pub(super) fn is_on_context(&self) -> bool {
        self.key.starts_with("context")
    }

    /// What was matched, for an assertion that any one term satisfies; or each way it failed.
    pub(super) fn judge(&self, prose: &Prose) -> Result<Option<String>, Vec<String>> {
        let subject = if self.is_on_context() { "the context" } else { "the reply" };
        let found = self.matchers.iter().map(|matcher| (matcher, matcher.find(prose)));
        let located = |(matcher, span): (&Matcher, Option<Span>)| {
            Some(format!("{} matched {}", matcher.shown(), locate(prose.text, &span?)))
        };
        let failures: Vec<String> = match self.expect {
            Expect::Any => {
                let none = || {
                    vec![format!(
                        "{subject} has none of {}",
                        self.matchers.iter().map(Matcher::shown).collect::<Vec<_>>().join(", ")
                    )]
                };
                return found.filter_map(located).next().map(Some).ok_or_else(none);
            }
            Expect::All => found
                .filter(|(_, span)| span.is_none())
                .map(|(matcher, _)| format!("{subject} lacks {}", matcher.shown()))
                .collect(),
            Expect::None => found.filter_map(located).collect(),
        };
        if failures.is_empty() { Ok(None) } else { Err(failures) }
    }
}

/// Whether the text reads as several things. In a regex, brackets hold commas of their own.
fn has_divider(text: &str, is_regex: bool) -> bool {
    let mut depth = 0_usize;
    text.trim().chars().any(|c| {
        match c {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && (",;\n，、".contains(c) || (c == '/' && !is_regex && !text.contains('<')))
    })
}

/// A match's position, and the match in brackets among the words around it.
fn locate(text: &str, span: &Span) -> String {
    const MARGIN: usize = 30;
    let Position { line, column, .. } = Position::START.advance(text, span.start);
    let before = text[text.ceil_char_boundary(span.start.saturating_sub(MARGIN))..span.start]
        .rsplit('\n')
        .next()
        .unwrap_or_default();
    let before =
        if before.len() >= MARGIN - 3 { before.split_once(' ').map_or(before, |(_, rest)| rest) } else { before };
    let after = text[span.end..].lines().next().unwrap_or_default();
    format!(
        "at line {line}, column {column}: {before}[{}]{}",
        clip(&text[span.clone()], 80).replace('\n', " "),
        clip(after, MARGIN)
    )
}
