//! Finds the sentences that say "secretly" or the like, and the game master's asides, in text that still has its markup.

use crate::campaign::{holds_secret, is_secret_title};
use crate::text::vocabulary::{COLLECTION_WORDS, SECRET_MARKS};
use crate::text::{Prose, Span, fold_phrase};

/// The unrevealed secrets in a paragraph, which must have no line breaks.
pub(super) fn secret_spans(text: &str, is_told: impl Fn(&str) -> bool) -> Vec<Span> {
    let is_untold = |span: &Span| text.get(span.clone()).is_some_and(|secret| !is_told(secret.trim()));
    sentences(text).into_iter().chain(asides(text)).filter(is_untold).collect()
}

/// Whether a title says "this is secret" and no more: "Private", "GM Notes".
pub(super) fn is_only_a_mark(title: &str) -> bool {
    let phrase = fold_phrase(title);
    let is_filler = |word| SECRET_MARKS.has(word) || COLLECTION_WORDS.has(word);
    is_secret_title(title) && (SECRET_MARKS.has(&phrase) || phrase.split(' ').all(is_filler))
}

/// "(GM note: ...)", or "Secret: ..." to the end of the paragraph. The reader sees only a label that starts a line.
fn asides(text: &str) -> impl Iterator<Item = Span> {
    const LONGEST_LABEL: usize = 40;
    text.match_indices(':').filter_map(|(colon, _)| {
        let from = text.floor_char_boundary(colon.saturating_sub(LONGEST_LABEL));
        let (before, label) = text.get(from..colon)?.rsplit_once(['.', '!', '?', '(', '[', ';'])?;
        let opener = from + before.len();
        let closer = match text.get(opener..)?.chars().next().filter(|_| is_only_a_mark(label))? {
            '(' => ')',
            '[' => ']',
            _ => return Some(colon - label.trim_start().len()..text.trim_end().len()),
        };
        let start = text.get(..opener)?.strip_suffix(' ').filter(|it| !it.trim().is_empty()).map_or(opener, str::len);
        Some(start..text.rfind(closer).filter(|end| *end > colon).map_or(text.trim_end().len(), |end| end + 1))
    })
}

/// Each comes with the space after it.
fn sentences(text: &str) -> Vec<Span> {
    if !holds_secret(text) {
        return Vec::new();
    }
    let prose = Prose::read(text);
    let bytes: Vec<Span> = prose.sentences.iter().map(|sentence| prose.bytes(&sentence.tokens)).collect();
    let mut starts = vec![text.len() - text.trim_start().len()];
    for (sentence, next) in bytes.iter().zip(bytes.iter().skip(1)) {
        // Markup after the space, such as a link's target, belongs to the next sentence.
        let between = text.get(sentence.end..next.start).unwrap_or_default();
        let opening = between.trim_start_matches(|c: char| !c.is_whitespace()).trim_start();
        let is_mark = fold_phrase(prose.text.get(next.clone()).unwrap_or_default()).starts_with("known to");
        starts.extend((!is_mark).then_some(next.start - opening.len()));
    }
    let ends = starts.iter().skip(1).copied().chain([text.trim_end().len()]);
    let is_secret = |span: &Span| text.get(span.clone()).is_some_and(holds_secret);
    starts.iter().zip(ends).map(|(start, end)| *start..end).filter(is_secret).collect()
}

/// `span` without the emphasis marks that pair with ones outside it.
pub(super) fn balanced(text: &str, span: Span) -> Vec<Span> {
    let sentence = text.get(span.clone()).unwrap_or_default();
    let is_odd = |mark: &&str| {
        sentence.split(|c| !mark.contains(c)).filter(|run| run == mark).count() % 2 == 1
            && text.split(|c| !mark.contains(c)).filter(|run| run == mark).count() % 2 == 0
    };
    let Some(mark) = ["***", "**", "*", "==", "_"].into_iter().find(is_odd) else { return vec![span] };
    let bare = sentence.trim_end();
    if sentence.starts_with(mark) {
        std::iter::once(span.start + mark.len()..span.end).collect()
    } else if bare.ends_with(mark) {
        let before = text.get(..span.start).unwrap_or_default().trim_end().len();
        std::iter::once(before..span.start + bare.len() - mark.len()).collect()
    } else {
        vec![span]
    }
}
