//! Keeps the links and tags that a person types, and nothing else that is markup.

use super::{escaped, literal};

/// Stands for a link or tag while the rest is escaped. It is of private use, so no text needs it.
const KEPT: char = '\u{f8f0}';
/// Bounds the search for a link's end, which would otherwise be made anew from every bracket.
const LONGEST_LINK: usize = 1000;

/// As [`literal`], but for plain links and tags.
pub fn as_typed(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    escaping_around(&line, literal, |previous, rest| match previous {
        ' ' | '(' if rest.starts_with('#') => tag(rest),
        '!' => wikilink(rest),
        _ => wikilink(rest).or_else(|| markdown_link(rest)),
    })
}

/// As [`escaped`], which spares tags and markdown links itself, but for plain wikilinks.
pub fn escaped_as_typed(text: &str) -> String {
    escaping_around(text, escaped, |previous, rest| wikilink(rest).filter(|_| previous != '!'))
}

/// `find` is given the character before a place and the text from there, and gives what to keep of it.
fn escaping_around(text: &str, escape: fn(&str) -> String, find: fn(char, &str) -> Option<&str>) -> String {
    let text = text.replace(KEPT, "");
    let (mut prose, mut kept, mut rest) = (String::new(), Vec::new(), text.as_str());
    while let Some(first) = rest.chars().next() {
        let previous = prose.chars().next_back().unwrap_or(' ');
        // Next to other brackets a link is something else: `[[Ann]](x)` leads to x.
        let is_apart = |found: &&str| !matches!(previous, '[' | ']') && !rest[found.len()..].starts_with(['(', ']']);
        let found = find(previous, &rest[..rest.floor_char_boundary(LONGEST_LINK)]).filter(is_apart);
        prose.push(if found.is_some() { KEPT } else { first });
        kept.extend(found);
        rest = &rest[found.map_or(first.len_utf8(), str::len)..];
    }
    escape(&prose).split(KEPT).zip(kept.into_iter().chain([""])).flat_map(|(prose, kept)| [prose, kept]).collect()
}

/// Whether the rest of a line is tags with no words after them. Such tags are beside a value, not in it.
pub(super) fn is_only_tags(rest: &str) -> bool {
    let mut after = rest;
    while let Some(found) = after.strip_prefix(' ').and_then(tag) {
        after = &after[1 + found.len()..];
    }
    after.len() < rest.len() && !after.trim_start_matches([' ', ',', ';', '.', ':']).starts_with(char::is_alphanumeric)
}

/// A value without the tags at its end, and those tags.
pub fn split_tags(value: &str) -> (&str, &str) {
    let start = value.match_indices(" #").map(|(at, _)| at).find(|at| is_only_tags(&value[*at..]));
    value.split_at(start.unwrap_or(value.len()))
}

fn tag(text: &str) -> Option<&str> {
    let name = text.strip_prefix('#').filter(|name| name.starts_with(char::is_alphabetic))?;
    let length = name.find(|c: char| !c.is_alphanumeric() && !"/-_".contains(c)).unwrap_or(name.len());
    Some(text[..=length].trim_end_matches('_'))
}

fn wikilink(text: &str) -> Option<&str> {
    let (inside, _) = text.strip_prefix("[[")?.split_once("]]")?;
    is_inert(inside).then(|| &text[..inside.len() + "[[]]".len()])
}

/// To a note or a web page. Other schemes, such as `obsidian:`, run commands.
fn markdown_link(text: &str) -> Option<&str> {
    let (words, rest) = text.strip_prefix('[')?.split_once("](")?;
    let (target, _) = rest.split_once(')')?;
    let is_web = ["https://", "http://"].iter().any(|scheme| target.starts_with(scheme));
    let is_plain = !target.contains([' ', '(']) && (is_web || !target.contains([':', '&']));
    (is_plain && is_inert(words) && is_inert(target)).then(|| &text[..words.len() + target.len() + "[]()".len()])
}

/// Templater, Dataview and comments are live within a link too.
fn is_inert(inside: &str) -> bool {
    inside.contains(char::is_alphanumeric)
        && !inside.contains(|c: char| c.is_control() || "[]<>`\\{}$".contains(c))
        && !["%%", "::", "||", "~~"].iter().any(|mark| inside.contains(mark))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use pulldown_cmark::{Event, Options, Parser, Tag};

    use super::*;
    use crate::vault::edit::opening_a_line;

    #[test]
    fn keeps_links_and_tags() {
        for text in [
            "Met [[Ann]]'s son at [[Places/Old_Mill#Loft|the mill]] (#clue/à-suivre).",
            "#session1 [[Ann]]: see ![[map.png]], [it](../Old%20Mill.md) and [this](https://example.org/a_b?c=1&d=2)",
        ] {
            assert_eq!(opening_a_line(&as_typed(text)), text);
        }
    }

    #[test]
    fn escapes_a_link_that_would_act() {
        for text in [
            "[[<% run() %>]]",
            "[[Ann|`$= run()`]]",
            "[[a %% b]]",
            "[[status:: dead]]",
            "[go](obsidian://run)",
            "[go](javascript&#58;run)",
            "![](https://example.org/seen.png)",
            "![a](https://example.org/seen.png)",
            "[[Ann]](javascript:run)",
        ] {
            assert_eq!(as_typed(text), literal(text));
        }
    }

    proptest! {
        #![proptest_config(crate::testing::config())]

        #[test]
        fn nothing_but_links_comes_alive(text in r"(\[\[a\]\]|\[a\]\(b\)|#a|\[\[|\]\]|[a \n\\`\[\]()<>%#:{}$!]){0,12}") {
            let line = opening_a_line(&as_typed(&text));
            for event in Parser::new_ext(&line, Options::ENABLE_WIKILINKS) {
                let is_harmless = match &event {
                    Event::Start(Tag::Link { dest_url, link_type, .. } | Tag::Image { dest_url, link_type, .. }) => {
                        matches!(link_type, pulldown_cmark::LinkType::WikiLink { .. }) || !dest_url.contains(':')
                    }
                    other => matches!(other, Event::Text(_) | Event::Start(Tag::Paragraph) | Event::End(_)),
                };
                prop_assert!(is_harmless, "{line:?} holds {event:?}");
            }
            for live in ["<%", "%%", "::", "{{", "\n"] {
                prop_assert!(!line.contains(live), "{line:?} holds {live:?}");
            }
        }
    }
}
