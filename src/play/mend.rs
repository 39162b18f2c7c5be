//! Cutting or replacing the sentences at fault in a draft, and keeping the rest.

use crate::text::{Prose, Span};

/// The sentences that `spans` touch. A speech goes whole, so that its marks stay paired.
fn sentences_at(text: &str, spans: &[Span]) -> Vec<Span> {
    let prose = Prose::read(text);
    let touches = |a: &Span, b: &Span| a.start < b.end && b.start < a.end;
    let speeches = prose.quotes.iter().map(|quote| prose.bytes(quote));
    let speeches = speeches.filter(|speech| spans.iter().any(|span| touches(span, speech)));
    let spans: Vec<Span> = speeches.chain(spans.iter().cloned()).collect();
    let sentences = prose.sentences.iter().map(|sentence| prose.bytes(&sentence.tokens));
    sentences.filter(|sentence| spans.iter().any(|span| touches(span, sentence))).collect()
}

/// The runs of sentences to rewrite. `None` where they are so much of the text that the fault is its premise.
pub(super) fn passages(text: &str, spans: &[Span]) -> Option<Vec<Span>> {
    const MOST_PASSAGES: usize = 4;
    let mut runs: Vec<Span> = Vec::new();
    for sentence in sentences_at(text, spans) {
        match runs.last_mut() {
            Some(last) if text[last.end..sentence.start].trim_matches(' ').is_empty() => last.end = sentence.end,
            _ => runs.push(sentence),
        }
    }
    let faulty: usize = runs.iter().map(Span::len).sum();
    ((1..=MOST_PASSAGES).contains(&runs.len()) && faulty * 5 <= text.len() * 2).then_some(runs)
}

/// `text` with a model's `answer` in place of `passages`. `None` if it has written the whole again instead.
pub(super) fn spliced(text: &str, passages: &[Span], answer: &str) -> Option<String> {
    let numbered = |number: usize| {
        let is_it = |line| {
            Some(
                str::trim_start_matches(line, ['*', ' '])
                    .strip_prefix(&number.to_string())?
                    .strip_prefix(['.', ')', ':'])?
                    .trim(),
            )
        };
        answer.lines().find_map(is_it)
    };
    let mut words: Vec<Option<&str>> = (1..=passages.len()).map(numbered).collect();
    match (passages, words.iter().all(Option::is_none)) {
        // A small model leaves the number out.
        ([only], true) if answer.len() <= 2 * only.len() && answer.len() * 2 < text.len() => {
            words = vec![Some(answer.trim())]
        }
        (_, true) => return None,
        _ => {}
    }
    let mut text = text.to_owned();
    for (passage, words) in passages.iter().zip(words).rev() {
        match words {
            Some(words) if words.contains(char::is_alphanumeric) => text.replace_range(passage.clone(), words),
            Some(_) => text = excise(&text, std::slice::from_ref(passage)),
            None => {}
        }
    }
    Some(text)
}

/// A reply that broke off, up to the end of its last whole sentence.
pub(super) fn whole_sentences(text: &str) -> &str {
    let prose = Prose::read(text);
    let is_whole = |tokens: &&Span| {
        let last = &prose.tokens[tokens.end - 1];
        let stop = if last.is_narration() {
            last.key.as_str()
        } else if last.is(&["\"", "'"]) {
            prose.key_before(tokens.end - 1, 1)
        } else {
            ""
        };
        matches!(stop, "." | "!" | "?")
    };
    let end =
        prose.sentences.iter().map(|sentence| &sentence.tokens).rfind(is_whole).map(|tokens| prose.bytes(tokens).end);
    end.map_or(text, |end| &text[..text.len() - text[end..].trim_start_matches(['*', '_']).len()])
}

/// `text` without the sentences that `spans` touch.
pub(super) fn excise(text: &str, spans: &[Span]) -> String {
    if spans.is_empty() {
        return text.to_owned();
    }
    let cuts = sentences_at(text, spans);
    let (mut kept, mut offset) = (String::new(), 0);
    for line in text.split_inclusive('\n') {
        let is_kept = |(at, c): &(usize, char)| *c == '\n' || !cuts.iter().any(|cut| cut.contains(&(offset + at)));
        let rest: String = line.char_indices().filter(is_kept).map(|(_, c)| c).collect();
        if rest == line {
            kept.push_str(line);
        } else if rest.contains(char::is_alphabetic) {
            kept.extend([rest.split_whitespace().collect::<Vec<_>>().join(" ").as_str(), "\n"]);
        }
        offset += line.len();
    }
    // A continuation starts with the space that parts it from the words before.
    let lead = text.strip_suffix(text.trim_start()).unwrap_or_default();
    lead.to_owned()
        + kept
            .split("\n\n")
            .map(|paragraph| paragraph.trim_matches('\n'))
            .filter(|paragraph| !paragraph.is_empty())
            .collect::<Vec<_>>()
            .join("\n\n")
            .trim()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cut(text: &str, words: &str) -> String {
        let spans: Vec<Span> = text.match_indices(words).map(|(at, _)| at..at + words.len()).collect();
        excise(text, &spans)
    }

    #[test]
    fn cuts_whole_sentences_speeches_and_lines() {
        assert_eq!(cut("Rain. Ann sank it. Wind.", "sank"), "Rain. Wind.");
        assert_eq!(cut(" Ann sank it. Wind.", "sank"), " Wind.");
        assert_eq!(cut("Rain. \"Look. I sank it,\" says Ann. Wind.", "sank"), "Rain. Wind.");
        assert_eq!(cut("Rain.\n\n## Session context\n\nWind.", "context"), "Rain.\n\nWind.");
    }

    #[test]
    fn only_the_faulty_sentences_are_replaced() {
        let text = "Rain falls on the long roof all night. Ann waves. The fire sinks low in the grate.\n\nAnn grins.";
        let at: Vec<Span> = text.match_indices("Ann").map(|(at, _)| at..at + 3).collect();
        let mended = |answer| spliced(text, &passages(text, &at).unwrap(), answer);
        let whole = "Rain falls on the long roof all night. Bo waves. The fire sinks low in the grate.";
        assert_eq!(mended("Here:\n1. Bo waves.\n2. -").as_deref(), Some(whole));
        assert_eq!(mended("Rain falls. Nobody comes."), None);
        assert_eq!(passages("Ann waves at you. Rain.", &at[..0]), None);
        assert_eq!(passages("Ann waves at you. Rain.", std::slice::from_ref(&(0..3))), None);
    }

    #[test]
    fn a_broken_reply_ends_on_its_last_whole_sentence() {
        assert_eq!(whole_sentences("*Rain falls.* \"Come in. It is"), "*Rain falls.*");
        assert_eq!(whole_sentences("\"Come in.\" She"), "\"Come in.\"");
        assert_eq!(whole_sentences("Rain and"), "Rain and");
    }
}
