//! The form of a session note: each player's line is a `> ` quote, and the reply follows it.

use crate::text::Span;
use crate::vault::Frontmatter;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Exchange {
    pub message: String,
    /// The reply's bytes in the note. Empty until one is pasted.
    pub reply: Span,
}

/// Text before the first quote is the note's own preamble. Callouts are neither message nor the
/// end of a reply's turn, and comments are the game master's asides.
pub fn exchanges(note: &str) -> Vec<Exchange> {
    let mut found: Vec<Exchange> = Vec::new();
    let mut offset = Frontmatter::read(note).end;
    let (mut in_quote, mut in_callout, mut in_fence) = (false, false, false);
    for line in note[offset..].split_inclusive('\n') {
        let span = offset..offset + line.len();
        offset = span.end;
        in_fence ^= line.starts_with("```");
        let quoted = line.trim_start().strip_prefix('>').filter(|_| !in_fence).map(str::trim);
        in_callout = quoted.is_some_and(|text| in_callout || text.starts_with("[!"));
        match (quoted, found.last_mut()) {
            _ if in_callout => {}
            (Some(text), Some(last)) if in_quote => last.message.extend(["\n", text]),
            (Some(text), _) => found.push(Exchange { message: text.to_owned(), reply: span.end..span.end }),
            (None, Some(last)) if !line.trim().is_empty() => {
                last.reply = if last.reply.is_empty() { span } else { last.reply.start..span.end }
            }
            (None, _) => {}
        }
        in_quote = quoted.is_some() && !in_callout;
    }
    found.retain(|exchange| !exchange.message.trim().is_empty());
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pairs_each_quote_with_the_text_below_it() {
        let note = "---\ncanon: false\n---\n# Night\n> [!note]\n> aside\n\n> I wait.\n> And wait.\n\nRain.\n\nMore rain.\n\n> I go.\n";
        let found: Vec<_> =
            exchanges(note).into_iter().map(|exchange| (exchange.message, &note[exchange.reply])).collect();
        assert_eq!(found, [("I wait.\nAnd wait.".to_owned(), "Rain.\n\nMore rain.\n"), ("I go.".to_owned(), "")]);
    }
}
