//! Cuts sentences and asides out of text that still has its markup.

use super::cut::with_its_space;
use crate::campaign::secret_parts;
use crate::text::Span;
use crate::vault::Stretch;

/// The unrevealed secrets in a paragraph, which must have no line breaks.
pub(super) fn secret_spans(text: &str, is_told: impl Fn(&str) -> bool) -> Vec<Span> {
    let is_untold =
        |part: &Stretch| !part.secret.clone().and_then(|it| text.get(it)).is_some_and(|it| is_told(it.trim()));
    secret_parts(text).into_iter().filter(is_untold).map(|part| with_its_space(text, part.whole)).collect()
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
