//! Keeps what a user or a model wrote as plain words, wherever in a note it goes.

use super::inert;
use crate::text::printable;

/// `text` as one line that holds no link, tag, field, comment, HTML or code.
pub fn literal(text: &str) -> String {
    let text = printable(&text.replace(char::is_whitespace, " ")).split_whitespace().collect::<Vec<_>>().join(" ");
    let mut safe = String::with_capacity(text.len());
    let mut previous = ' ';
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        let next = chars.peek().copied().unwrap_or(' ');
        match c {
            // Escaped, these two would still be read as a tag and a field.
            '#' if next == '#' || next.is_alphabetic() && !previous.is_alphanumeric() => continue,
            ':' if previous == ':' => continue,
            '<' if next != ' ' && !next.is_ascii_digit() => safe.push_str("&lt;"),
            '\\' | '*' => safe.extend(['\\', c]),
            '_' if !(previous.is_alphanumeric() && next.is_alphanumeric()) => safe.extend(['\\', c]),
            '[' | '%' | '|' | '{' | '=' | '~' | '$' if previous == c => safe.extend(['\\', c]),
            '(' | '[' | ':' if previous == ']' => safe.extend(['\\', c]),
            _ => safe.push(c),
        }
        previous = c;
    }
    inert(safe.trim())
}

/// Literal text that starts a line or a list item, where it must not open a block of its own.
pub fn opening_a_line(text: &str) -> String {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    match text.strip_suffix(rest) {
        Some("") if rest.strip_prefix('#').is_some_and(|tag| tag.starts_with(char::is_alphabetic)) => text.to_owned(),
        Some("") if rest.starts_with(['#', '>', '-', '+', '=', '|']) => format!("\\{text}"),
        Some("") if ["[ ]", "[x]", "[X]", "[!", "[^"].iter().any(|mark| rest.starts_with(mark)) => format!("\\{text}"),
        Some(number) if !number.is_empty() && matches!(rest.split(' ').next(), Some("." | ")")) => {
            format!("{number}\\{rest}")
        }
        _ => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

    use super::*;

    #[test]
    fn leaves_ordinary_prose_alone() {
        let prose = "Ann's \"cure\" (50% off) costs $3 & cures 2 < 3 ills: see #4, file_a [sic].";
        assert_eq!(literal(prose), prose);
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]
        #[test]
        fn any_text_stays_one_paragraph_of_text(text in r"[a1 \n\\`*_\[\]()<>%#:|{}=~$!.^+-]{0,24}") {
            let line = opening_a_line(&literal(&text));
            let options = Options::ENABLE_WIKILINKS | Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS;
            for event in Parser::new_ext(&line, options) {
                let is_text = matches!(event, Event::Text(_) | Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph));
                prop_assert!(is_text, "{line:?} holds {event:?}");
            }
            for live in ["<%", "%%", "::", "[[", "{{", "||", "\n"] {
                prop_assert!(!line.contains(live), "{line:?} holds {live:?}");
            }
        }
    }
}
