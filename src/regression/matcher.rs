//! A term or regex to look for. One that could never be found, or never missed, is refused with the cause.

use regex::{Regex, RegexBuilder};
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Hir, HirKind, Look};

use crate::text::{Prose, Span, Term};

#[derive(Debug, Clone)]
pub(super) enum Matcher {
    Term(Term),
    Pattern(Regex),
}

/// What `^` and `$` stand for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Anchors {
    WholeText,
    EachLine,
}

impl Matcher {
    pub fn term(text: &str) -> Result<Self, String> {
        refuse_curly_quotes(text)?;
        if looks_like_regex(text) {
            return Err(format!(
                "`{}` is looked for as plain words, where only a closing `*` is special; \
                 list each term, or use a `_pattern` key",
                text.replace('\u{8}', r"\b")
            ));
        }
        Term::new(text).map(Self::Term).ok_or_else(|| "it has an empty entry; remove it".to_owned())
    }

    pub fn pattern(text: &str, anchors: Anchors) -> Result<Self, String> {
        refuse_curly_quotes(text)?;
        // In double quotes YAML makes a backspace of `\b`, and it ends a block with a line break.
        let text = text.replace('\u{8}', r"\b");
        let text = text.strip_suffix('\n').filter(|line| !line.is_empty()).unwrap_or(&text);
        let is_by_line = anchors == Anchors::EachLine;
        let bad = |error: &dyn std::error::Error| {
            let cause = error.to_string();
            let cause = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
            format!("bad regex `{text}`: {cause}; put a backslash before a character meant as itself")
        };
        let regex = RegexBuilder::new(text).case_insensitive(true).crlf(true).multi_line(is_by_line).build();
        let regex = regex.map_err(|error| bad(&error))?;
        let parsed = ParserBuilder::new().multi_line(is_by_line).build().parse(text).map_err(|error| bad(&error))?;
        match flaw(text, &parsed) {
            Some(flaw) => Err(format!("the regex `{text}` {flaw}")),
            None => Ok(Self::Pattern(regex)),
        }
    }

    pub fn find(&self, prose: &Prose) -> Option<Span> {
        match self {
            Self::Term(term) => term.find(prose).next().map(|tokens| prose.bytes(&tokens)),
            // A stored reply ends with a line break, which `$` would not look past.
            Self::Pattern(pattern) => [prose.text, prose.text.trim_end()]
                .into_iter()
                .find_map(|text| Some(pattern.find(text)?.range()))
                .or_else(|| as_written(pattern.as_str(), prose.text)),
        }
    }

    pub fn shown(&self) -> String {
        match self {
            Self::Term(term) => format!("\"{}\"", term.written()),
            Self::Pattern(pattern) => format!("/{}/", pattern.as_str()),
        }
    }
}

/// As a regex, `Ann (dead)` misses the very words that it was copied from.
fn as_written(pattern: &str, text: &str) -> Option<Span> {
    let start = text.to_ascii_lowercase().find(&pattern.to_ascii_lowercase())?;
    Some(start..start + pattern.len()).filter(|_| !pattern.contains(['\\', '^', '$']))
}

fn refuse_curly_quotes(text: &str) -> Result<(), String> {
    if text.starts_with(['“', '‘', '„']) && text.ends_with(['”', '’', '“']) {
        return Err(format!("the curly quotes of {text} would be looked for too; type straight ones"));
    }
    Ok(())
}

/// As in `/dragon/i`.
fn is_between_slashes(text: &str) -> bool {
    let inside = text.strip_prefix('/').and_then(|rest| rest.rsplit_once('/'));
    inside.is_some_and(|(inside, flags)| !inside.is_empty() && flags.chars().all(|flag| "gimsux".contains(flag)))
}

fn looks_like_regex(term: &str) -> bool {
    let term = term.trim();
    let stem = term.strip_suffix('*').filter(|_| !term.starts_with('*')).unwrap_or(term);
    let chars: Vec<char> = stem.chars().collect();
    let is_within_word = |near: &[char]| matches!(near, [a, '*' | '?' | '(' | '[' | '{', b] if a.is_ascii_alphabetic() && b.is_alphanumeric());
    let has_word = term.contains(char::is_alphanumeric);
    let is_marked = term.contains(['\\', '\u{8}'])
        || (term.contains('|') && !term.contains("[["))
        || [".*", ".+", "(?"].iter().any(|mark| term.contains(mark) && !term.starts_with('*'))
        || term.starts_with('^')
        || term.strip_suffix('$').is_some_and(|rest| rest.ends_with(char::is_alphabetic))
        || is_between_slashes(term)
        // Stars that come in pairs are emphasis.
        || stem.matches('*').count() % 2 == 1
        || chars.windows(3).any(is_within_word);
    has_word && is_marked
}

fn flaw(text: &str, parsed: &Hir) -> Option<&'static str> {
    let is_doubled = |pair: &str| pair.starts_with(|c: char| "bBdDsSwW.?()".contains(c));
    let is_link = text.split("[[").skip(1).any(|rest| rest.starts_with(char::is_alphabetic) && rest.contains("]]"));
    let always = [Look::Start, Look::End, Look::StartLF, Look::EndLF, Look::WordUnicode];
    if text.contains(|c: char| c.is_control() && !"\n\r\t".contains(c)) {
        Some("holds a control character, made by a backslash in double quotes; use single quotes")
    } else if text.split(r"\\").skip(1).any(is_doubled) {
        Some(r"looks for a backslash; outside double quotes write just one, or `\x5c` if you mean that")
    } else if is_between_slashes(text) {
        Some(r"would look for its slashes too; remove them, or write `\/`")
    } else if is_link {
        Some(r"would take a link for a set of single letters; write the name alone, or `\[\[`")
    } else if always.into_iter().any(|look| needs_nothing_but(look, parsed)) {
        Some("matches any text, as all of it is optional; look for a stray `|`, `*` or `?`")
    } else if is_impossible(parsed) {
        Some(r"can match no text; put a backslash before a `^` or `$` that is meant as itself")
    } else {
        None
    }
}

/// Whether it matches wherever `look` holds, as each of those does somewhere in any text.
fn needs_nothing_but(look: Look, hir: &Hir) -> bool {
    match hir.kind() {
        HirKind::Empty => true,
        HirKind::Literal(_) | HirKind::Class(_) => false,
        HirKind::Look(own) => *own == look,
        HirKind::Repetition(repeated) => repeated.min == 0 || needs_nothing_but(look, &repeated.sub),
        HirKind::Capture(group) => needs_nothing_but(look, &group.sub),
        HirKind::Concat(parts) => parts.iter().all(|part| needs_nothing_but(look, part)),
        HirKind::Alternation(choices) => choices.iter().any(|choice| needs_nothing_but(look, choice)),
    }
}

/// Whether it, or one of its choices, asks for an empty set or for text beyond an end.
fn is_impossible(hir: &Hir) -> bool {
    let is_past_edge = |edge: &Hir, beyond: &Hir, [of_text, of_line]: [Look; 2], is_break: fn(&[u8]) -> bool| match (
        edge.kind(),
        beyond.kind(),
    ) {
        (HirKind::Look(look), HirKind::Literal(literal)) if *look == of_line => !is_break(&literal.0),
        (HirKind::Look(look), _) => *look == of_text && beyond.properties().minimum_len() > Some(0),
        _ => false,
    };
    let clash = |pair: &[Hir]| {
        matches!(pair, [a, b] if is_past_edge(a, b, [Look::End, Look::EndLF], |next| next.starts_with(b"\n"))
            || is_past_edge(b, a, [Look::Start, Look::StartLF], |last| last.ends_with(b"\n")))
    };
    match hir.kind() {
        HirKind::Class(class) => class.is_empty(),
        HirKind::Concat(parts) if parts.windows(2).any(clash) => true,
        kind => kind.subs().iter().any(is_impossible),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_term_that_was_meant_as_a_pattern_is_refused() {
        let meant =
            [r"\bale\b", "\u{8}ale", "ale|mead", "ale.*", "/ale/i", "^Ale", "ale$", "gr[ae]y", "colou?r", "ale(s)"];
        for text in meant.into_iter().chain(["dr*gon", "*gon", "red* drag*", "“ale”"]) {
            assert!(Matcher::term(text).is_err(), "{text}");
        }
        for text in
            ["book*", "**old** ink", "*sighs.*", "What next?", "5$", "[OOC]", "Ann (dead)", "[[a|Ann]]", "and/or", "|"]
        {
            assert!(Matcher::term(text).is_ok(), "{text}");
        }
    }

    #[test]
    fn a_pattern_that_cannot_tell_texts_apart_is_refused() {
        let rows = [
            ("ale|", "any text"),
            (".*", "any text"),
            ("^(ale)?", "any text"),
            (r"\b(ale||mead)\b", "any text"),
            ("costs $5", "no text"),
            ("ale|2^8", "no text"),
            (r"[^\s\S]", "no text"),
            (r"\\bale\\b", "backslash"),
            ("\u{7}le", "control"),
            ("/ale/i", "slashes"),
            ("[[Ann]]", "link"),
        ];
        for anchors in [Anchors::WholeText, Anchors::EachLine] {
            for (text, cause) in rows {
                assert!(Matcher::pattern(text, anchors).unwrap_err().contains(cause), "{text}");
            }
            for text in [r"^[^?]*$", "^$", r"\?$", r"(^|\s)ale", r"\\n", "[[:upper:]]{9}", "a/b/i", "\n", r"\$5"] {
                assert!(Matcher::pattern(text, anchors).is_ok(), "{text}");
            }
        }
    }

    #[test]
    fn a_pattern_finds_what_was_meant() {
        for (pattern, anchors, text) in [
            ("\u{8}ale\u{8}", Anchors::WholeText, "Warm ale."),
            ("ale\n", Anchors::WholeText, "Warm ale, please."),
            (r"next\?$", Anchors::WholeText, "What next?\n"),
            ("ann (dead)", Anchors::WholeText, "Here lies Ann (dead)."),
            ("^- Ann", Anchors::EachLine, "People\n- Ann\n"),
        ] {
            assert!(Matcher::pattern(pattern, anchors).unwrap().find(&Prose::read(text)).is_some(), "{pattern:?}");
        }
    }
}
