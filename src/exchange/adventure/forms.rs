//! Tells stat blocks, read-aloud text and spoilers from the rest, by their wording.

use super::paragraph::{Form, Paragraph};
use crate::text::vocabulary::{
    CREATURE_SIZES, FUNCTION_WORDS, MODULE_HEADINGS, READ_ALOUD_CUES, SPOILER_CUES, STAT_OPENINGS, STAT_PHRASES,
    TABLE_TALK,
};
use crate::text::{List, Prose, fold_phrase};
use crate::vault::visibility::{holds_secret, is_secret_title};

pub(super) fn says(list: &List, text: &str) -> bool {
    !list.within(&fold_phrase(text)).is_empty()
}

pub(super) fn ends_sentence(text: &str) -> bool {
    text.trim_end_matches(['"', '”', '’', ')']).ends_with(['.', '!', '?', ':'])
}

pub(super) fn is_title_case(text: &str) -> bool {
    let is_fit = |word: &str| !word.starts_with(char::is_lowercase) || FUNCTION_WORDS.has(word);
    text.starts_with(|c: char| c.is_uppercase() || c.is_ascii_digit())
        && text.contains(char::is_uppercase)
        && !ends_sentence(text)
        && text.split(' ').all(is_fit)
}

/// "Armor Class 12" and "Languages Common", but not "Speed is what matters here".
pub(super) fn is_stat_line(text: &str) -> bool {
    let words: Vec<&str> = text.split(' ').take(4).collect();
    let is_label =
        |length: usize| words.get(..length).is_some_and(|label| STAT_OPENINGS.has(&fold_phrase(&label.join(" "))));
    let has_value = |length: &usize| words.get(*length).is_some_and(|value| !value.starts_with(char::is_lowercase));
    let is_prose = |length: &usize| words.get(*length).is_some_and(|next| FUNCTION_WORDS.has(&fold_phrase(next)));
    text.starts_with(char::is_uppercase)
        && (1..=2).filter(has_value).any(|length| is_label(length) && !is_prose(&length))
}

/// The few words before a colon or a full stop that head a paragraph, and the rest of it.
pub(super) fn labelled(text: &str) -> Option<(&str, &str)> {
    let (label, rest) = text.split_once([':', '.'])?;
    let is_label = is_title_case(label) || text.get(label.len()..).is_some_and(|rest| rest.starts_with(':'));
    (is_label && label.split(' ').count() <= 5).then_some((label, rest.trim()))
}

/// What only counts as part of a stat block when it follows one: scores, attacks and traits.
fn continues_stats(text: &str) -> bool {
    let is_trait = labelled(text).is_some_and(|(label, _)| {
        text.get(label.len()..).is_some_and(|rest| rest.starts_with('.'))
            && !is_secret_title(label)
            && !says(&MODULE_HEADINGS, label)
    });
    is_trait || says(&STAT_PHRASES, text) || !text.contains(char::is_lowercase)
}

fn is_addressed_to_players(text: &str) -> bool {
    let prose = Prose::read(text);
    prose.tokens.iter().any(|token| token.is_narration() && token.is(&["you", "your"])) && !says(&TABLE_TALK, text)
}

/// Splits off the sentences from the first spoiler on, since those after it go on about it.
fn split_spoiler(paragraph: Paragraph) -> Vec<Paragraph> {
    let sentences: Vec<&str> = Prose::read(&paragraph.text).sentence_texts().collect();
    let first = sentences.iter().position(|sentence| holds_secret(sentence) || says(&SPOILER_CUES, sentence));
    let Some((open, secret)) = first.and_then(|at| sentences.split_at_checked(at)) else { return vec![paragraph] };
    let parts = [(open, paragraph.form), (secret, Form::Secret)].into_iter().filter(|(part, _)| !part.is_empty());
    parts.map(|(part, form)| Paragraph { text: part.join(" "), form, at: paragraph.at }).collect()
}

pub(super) fn mark(paragraphs: Vec<Paragraph>) -> Vec<Paragraph> {
    let mut marked: Vec<Paragraph> = Vec::new();
    let mut is_cued = false;
    // After a bare "Secrets:", whether anything has stood under it yet.
    let mut under_secret: Option<bool> = None;
    for mut paragraph in paragraphs {
        let (text, was_cued) = (paragraph.text.clone(), std::mem::take(&mut is_cued));
        let follows_stats = marked.last().is_some_and(|last| last.form == Form::Stats);
        let is_hidden = under_secret.take().is_some_and(|has_begun| !has_begun || paragraph.form == Form::Item);
        let label = labelled(&text);
        paragraph.form = match paragraph.form {
            Form::Heading(_) if follows_stats && MODULE_HEADINGS.group(&fold_phrase(&text)) == Some("stats") => {
                Form::Stats
            }
            form @ (Form::Heading(_) | Form::Secret) => form,
            _ if is_hidden => {
                under_secret = Some(true);
                Form::Secret
            }
            _ if let Some((_, rest)) = label.filter(|(label, _)| is_secret_title(label)) => {
                under_secret = rest.is_empty().then_some(false);
                if label.is_some_and(|(label, _)| matches!(fold_phrase(label).as_str(), "secret" | "secrets")) {
                    rest.clone_into(&mut paragraph.text);
                }
                Form::Secret
            }
            _ if is_stat_line(&text) || (follows_stats && continues_stats(&text)) => Form::Stats,
            _ if let Some((_, rest)) = label.filter(|(label, _)| READ_ALOUD_CUES.has(&fold_phrase(label))) => {
                rest.clone_into(&mut paragraph.text);
                is_cued = rest.is_empty();
                Form::ReadAloud
            }
            Form::Text if says(&READ_ALOUD_CUES, &text) && text.ends_with(':') => {
                // The direction is for a person with the book in hand.
                let sentences: Vec<&str> = Prose::read(&text).sentence_texts().collect();
                paragraph.text = sentences.split_last().map(|(_, rest)| rest.join(" ")).unwrap_or_default();
                is_cued = true;
                Form::Text
            }
            Form::Text if was_cued || is_addressed_to_players(&text) => Form::ReadAloud,
            form => form,
        };
        // "Medium humanoid, neutral" opens the block.
        if let Some(last) = marked
            .last_mut()
            .filter(|last| paragraph.form == Form::Stats && !matches!(last.form, Form::Heading(_) | Form::Secret))
            && !ends_sentence(&last.text)
            && fold_phrase(&last.text).split(' ').next().is_some_and(|first| CREATURE_SIZES.has(first))
        {
            last.form = Form::Stats;
        }
        match paragraph.form {
            _ if paragraph.text.is_empty() => {}
            Form::Text | Form::Item => marked.extend(split_spoiler(paragraph)),
            _ => marked.push(paragraph),
        }
    }
    marked
}
