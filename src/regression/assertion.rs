//! What a case may assert of a reply or a context block.

use regex::{Regex, RegexBuilder};

use crate::text::{Position, Prose, Span, Term, clip};
use crate::vault::Problem;
use crate::vault::yaml::Node;

#[derive(Debug, Clone)]
enum Matcher {
    Term(Term),
    Pattern(Regex),
}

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

impl Matcher {
    fn find(&self, prose: &Prose) -> Option<Span> {
        match self {
            Self::Term(term) => term.find(prose).next().map(|tokens| prose.bytes(&tokens)),
            Self::Pattern(pattern) => pattern.find(prose.text).map(|found| found.range()),
        }
    }

    fn shown(&self) -> String {
        match self {
            Self::Term(term) => format!("\"{}\"", term.written()),
            Self::Pattern(pattern) => format!("/{}/", pattern.as_str()),
        }
    }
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
        let matcher = |item: &Node| {
            let text = item.text()?;
            if text.is_empty() || !(key.ends_with("pattern") || key.starts_with("context")) {
                return Term::new(&text)
                    .map(Matcher::Term)
                    .ok_or_else(|| item.problem(format!("`{key}` has an empty entry; remove it")));
            }
            RegexBuilder::new(&text).case_insensitive(true).crlf(true).build().map(Matcher::Pattern).map_err(|error| {
                let cause = error.to_string();
                let cause = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
                item.problem(format!("bad regex `{text}`: {cause}; put a backslash before a character meant as itself"))
            })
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
