//! Whether some words tell of the scene, or of a memory, a picture, a wish or somewhere else.

use strum::EnumString;

use super::Reading;
use crate::text::vocabulary::{CLAUSE_FRAMES, FUNCTION_WORDS, MEDIA, SENTENCE_FRAMES, SPEECH_VERBS};
use crate::text::{Emphasis, Layout, Token};

#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Frame {
    Scene,
    Past,
    /// A condition, wish, simile, question or denial.
    Unreal,
    /// What someone says, knows or believes.
    Reported,
    /// In a portrait, letter, recording or dream.
    Pictured,
    /// Live, but over a distance.
    Remote,
    Elsewhere,
}

fn frame(groups: &[&str]) -> Option<Frame> {
    groups.first()?.parse().ok()
}

impl Reading<'_> {
    /// A memory, recording or call lasts to the end of its paragraph, and through the next if
    /// that was only introduced.
    pub(super) fn carry_frames(&mut self) {
        let prose = &self.prose;
        let narration = || prose.tokens.iter().filter(|token| token.is_word() && token.is_narration());
        let italics_are_asides =
            narration().filter(|token| token.emphasis == Emphasis::Italic).count() * 5 < narration().count() * 2;
        let mut carried = Frame::Scene;
        let mut paragraph = 0;
        for sentence in &prose.sentences {
            let tokens = &prose.tokens[sentence.tokens.clone()];
            let layout = prose.paragraphs[sentence.paragraph].layout;
            let is_introduced =
                prose.key(sentence.tokens.start.saturating_sub(1)) == ":" || layout == Layout::Blockquote;
            if std::mem::replace(&mut paragraph, sentence.paragraph) != paragraph && !is_introduced {
                carried = Frame::Scene;
            }
            let is_aside = italics_are_asides
                && tokens
                    .iter()
                    .all(|token| matches!(token.emphasis, Emphasis::Italic | Emphasis::Code) || !token.is_word());
            self.carried.push(if is_aside {
                Frame::Pictured
            } else if layout == Layout::Item && carried == Frame::Scene {
                Frame::Reported
            } else {
                carried
            });
            let lasting = (0..tokens.len())
                .filter(|at| tokens[*at].is_narration())
                .filter_map(|at| MEDIA.starts(&tokens[at..]).or(SENTENCE_FRAMES.starts_exactly(&tokens[at..])));
            carried = lasting
                .filter(|(_, groups)| groups.contains(&"lasting"))
                .find_map(|(_, groups)| frame(groups))
                .unwrap_or(carried);
        }
    }

    pub fn frame_at(&self, at: usize) -> Frame {
        let prose = &self.prose;
        let token = &prose.tokens[at];
        // Speech and the narration around it frame only themselves.
        let sentence = prose.sentence_at(at);
        let same_voice = |i: &usize| prose.tokens[*i].quote == token.quote;
        let start = (sentence.start..=at).rev().take_while(same_voice).last().unwrap_or(at);
        let end = (at..sentence.end).take_while(same_voice).last().unwrap_or(at) + 1;
        let from = |i: usize| &prose.tokens[i..end];
        let is_own_word = |i: &usize| self.mention_at(*i).is_none_or(|mention| !mention.is_named());
        let in_sentence = (start..end).filter(is_own_word).find_map(|i| {
            let (_, groups) = SENTENCE_FRAMES.starts_exactly(from(i))?;
            let is_trailing = i > at
                && prose.tokens[at..i]
                    .iter()
                    .any(|between| between.is(&[",", ";", "and", "—", "that", "who", "as", "like"]));
            frame(groups).filter(|_| !is_trailing)
        });
        let in_medium = || {
            (start..end).filter(is_own_word).find_map(|i| {
                let (_, groups) = MEDIA.starts(from(i))?;
                let is_material = groups.contains(&"material");
                let is_inside = (1..=if is_material { 2 } else { 3 }).any(|back| {
                    matches!(prose.key_before(i, back), "in" | "on" | "from" | "over" | "through" | "via" | "(")
                });
                // "In stone" is a carving, but "on the stone floor" is not.
                let is_adjective = from(i).get(1).is_some_and(|next| next.is_word() && !FUNCTION_WORDS.has(&next.key));
                if is_material && (is_adjective || matches!(prose.key_before(i, 2), "on" | "over" | "through")) {
                    return None;
                }
                let shows = || {
                    !is_material
                        && (prose.key(i + 1) == "of"
                            || from(i)
                                .iter()
                                .take(6)
                                .any(|next| next.is(&["shows", "showed", "reads", "plays", ":", "says"])))
                };
                let frame = frame(groups)?;
                (if i < at {
                    is_inside || shows() || groups.contains(&"lasting")
                } else {
                    is_inside && (groups.contains(&"lasting") || i < at + 8)
                })
                .then_some(frame)
            })
        };
        let in_clause = || {
            let clause = (start..at).rev().take_while(|i| {
                !prose.tokens[*i].is(&[",", ";", "—", "but"])
                    || prose.key(*i + 1) == "and" && prose.key(*i + 2) == "that"
            });
            clause.filter_map(|i| CLAUSE_FRAMES.starts(&prose.tokens[i..at])).find_map(|(_, groups)| frame(groups))
        };
        // "At the mill, she explains, nothing moves."
        let relayed = || {
            let is_relayed = token.is_narration()
                && prose.tokens[start..end].windows(4).any(|tag| {
                    tag[0].key == ","
                        && tag[1].is(&["he", "she", "they"])
                        && SPEECH_VERBS.has_form(&tag[2].key)
                        && tag[3].key == ","
                })
                && prose.tokens[sentence.clone()].iter().all(Token::is_narration);
            is_relayed.then_some(Frame::Reported)
        };
        let is_question = prose.tokens[start..end].iter().rev().take(2).any(|token: &Token| token.key == "?");
        let carried = self.carried.get(token.sentence).copied().unwrap_or(Frame::Scene);
        let dreamt = Some(carried).filter(|frame| matches!(frame, Frame::Pictured | Frame::Past));
        dreamt
            .or_else(in_medium)
            .or(in_sentence)
            .or_else(relayed)
            .or_else(in_clause)
            .or(is_question.then_some(Frame::Unreal))
            .unwrap_or(carried)
    }
}
