//! Takes spans out of markdown, and with them the lines and gaps that they leave empty.

use crate::text::Span;
use crate::vault::edit::Lines;

/// A line that only divides paragraphs, in a quote or out of one.
fn is_gap(line: &str) -> bool {
    line.chars().all(|c| c.is_whitespace() || c == '>')
}

/// What is left of a line is only the mark of its list, quote or heading.
fn is_bare(line: &str) -> bool {
    let rest = line.trim_start_matches(|c: char| c.is_whitespace() || "->*+#_".contains(c));
    let rest = rest.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(['.', ')']).unwrap_or(rest);
    matches!(rest.trim(), "" | "[ ]" | "[x]")
}

/// The spans may overlap. Lines that none touches stay as they are.
pub(super) fn without(text: &str, spans: &[Span]) -> String {
    if spans.is_empty() {
        return text.to_owned();
    }
    let mut is_cut = vec![false; text.len()];
    for span in spans {
        is_cut.get_mut(span.clone()).unwrap_or_default().fill(true);
    }
    let is_cut = |at: usize| is_cut.get(at) == Some(&true);
    let lines = Lines::of(text);
    let mut kept: Vec<String> = Vec::new();
    // The last of the lines that have gone since one was kept.
    let mut gone: Option<&str> = None;
    for line in lines.within(1..lines.end()) {
        let whole = text.get(line.start..line.next).unwrap_or_default();
        let mut rest = whole.to_owned();
        if (line.start..line.next).any(is_cut) {
            // In YAML and in lists, indentation and dashes say what belongs to what.
            let margin = line.text.len() - line.text.trim_start().len();
            let stays = |(at, _): &(usize, char)| *at < margin || !is_cut(line.start + at);
            rest = line.text.char_indices().filter(stays).map(|(_, c)| c).collect();
            let heads_next = lines.get(line.number + 1).is_some_and(|next| {
                !next.is_blank()
                    && next.indent() == line.indent() + 2
                    && !is_cut(next.end() - 1)
                    && next.text.contains(": ")
            });
            if is_bare(&rest) && !(rest.trim() == "-" && heads_next) {
                gone = Some(whole);
                continue;
            } else if is_cut((line.start + line.text.trim_end().len()).saturating_sub(1)) {
                rest.truncate(rest.trim_end().len());
            }
            rest.push_str(text.get(line.end()..line.next).unwrap_or_default());
        }
        let follows_gap = kept.last().is_none_or(|last| is_gap(last));
        match gone.take() {
            Some(_) if follows_gap && is_gap(&rest) => {
                // Of two gaps, the one that ends a quote must stay.
                if kept.pop_if(|last| last.contains('>')).is_some() {
                    kept.push(rest);
                }
            }
            Some(gap) if !follows_gap && is_gap(gap) && !is_gap(&rest) => kept.extend([gap.to_owned(), rest]),
            _ => kept.push(rest),
        }
    }
    while gone.is_some() && kept.pop_if(|last| is_gap(last)).is_some() {}
    kept.concat()
}
