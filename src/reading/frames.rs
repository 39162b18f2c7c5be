//! Whether some words tell of the scene, or of a picture, a voice from afar or somewhere else.

use strum::EnumString;

use super::Reading;
use crate::syntax::{Mode, patterns};
use crate::text::vocabulary::{FRAME_CUES, MEDIA};
use crate::text::{Emphasis, Layout, Token};

patterns!("patterns.txt": IN_A_MEDIUM "in_a_medium", IN_A_MATERIAL "in_a_material", MEDIUM_SHOWS "medium_shows", RELAYED "relayed");

#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Frame {
    Scene,
    /// In a portrait, letter, recording, dream or memory.
    Pictured,
    /// Live, but over a distance.
    Remote,
    Elsewhere,
    /// In a list of choices or facts, or retold by someone.
    Listed,
}

fn frame(groups: &[&str]) -> Option<Frame> {
    groups.first()?.parse().ok()
}

impl Reading<'_> {
    /// A memory, recording or call lasts to the end of its paragraph, and through the next if that was only introduced.
    pub(super) fn carry_frames(&mut self) {
        let prose = &self.syntax.prose;
        let narration = || prose.tokens.iter().filter(|token| token.is_word() && token.is_narration());
        let italics_are_asides = narration().filter(|token| token.emphasis == Emphasis::Italic).count() * 5
            < narration().count() * 2
            || prose.paragraphs.first().is_some_and(|it| {
                prose.tokens[it.tokens.clone()]
                    .iter()
                    .filter(|it| it.is_word() && it.is_narration() && it.emphasis != Emphasis::Italic)
                    .count()
                    > 4
            });
        let is_aside = |token: &Token| matches!(token.emphasis, Emphasis::Italic | Emphasis::Code) || !token.is_word();
        let (mut carried, mut paragraph, mut is_just_cued) = (Frame::Scene, 0, false);
        for sentence in &prose.sentences {
            let (tokens, layout) =
                (&prose.tokens[sentence.tokens.clone()], prose.paragraphs[sentence.paragraph].layout);
            let is_introduced = prose.key(sentence.tokens.start.saturating_sub(1)) == ":"
                || layout == Layout::Blockquote
                || is_just_cued && !tokens[0].is_narration();
            if std::mem::replace(&mut paragraph, sentence.paragraph) != paragraph && !is_introduced {
                carried = Frame::Scene;
            }
            self.carried.push(match carried {
                _ if italics_are_asides && tokens.iter().all(is_aside) => Frame::Pictured,
                Frame::Scene if layout == Layout::Item => Frame::Listed,
                carried => carried,
            });
            let narrated = (0..tokens.len()).filter(|at| tokens[*at].is_narration());
            let cues =
                narrated.filter_map(|at| MEDIA.starts(&tokens[at..]).or(FRAME_CUES.starts_exactly(&tokens[at..])));
            let cued = cues.map(|(_, groups)| groups).find(|groups| groups.contains(&"lasting"));
            carried = cued.and_then(frame).unwrap_or(carried);
            is_just_cued = cued.is_some_and(|groups| groups.contains(&"sounding"));
        }
    }

    pub fn frame_at(&self, at: usize) -> Frame {
        let (syntax, tokens) = (&self.syntax, &self.prose().tokens);
        // Speech and the narration around it frame only themselves.
        let stretch = syntax.stretch_at(at);
        let own_words = || stretch.clone().filter(|it| self.mention_at(*it).is_none_or(|mention| !mention.is_named()));
        let in_medium = |it: usize| {
            let (length, groups) = MEDIA.starts(&tokens[it..stretch.end])?;
            let (medium, is_lasting) = (it..it + length, groups.contains(&"lasting"));
            let holds = match groups.contains(&"material") {
                true => IN_A_MATERIAL.matches(syntax, &medium) && it < at + 8,
                false if it < at => {
                    is_lasting || IN_A_MEDIUM.matches(syntax, &medium) || MEDIUM_SHOWS.matches(syntax, &medium)
                }
                false => IN_A_MEDIUM.matches(syntax, &medium) && (is_lasting || it < at + 8),
            };
            frame(groups).filter(|_| holds)
        };
        let reach = syntax.clause_at(at).map_or(stretch.end, |clause| clause.tokens.end.max(at));
        let cued = |it: usize| frame(FRAME_CUES.starts_exactly(&tokens[it..stretch.end])?.1).filter(|_| it < reach);
        let is_relayed = || {
            stretch == self.prose().sentence_at(at)
                && tokens[at].is_narration()
                && stretch.clone().any(|it| RELAYED.matches_at(syntax, it))
        };
        match tokens.get(at).and_then(|token| self.carried.get(token.sentence)).copied() {
            Some(Frame::Pictured) | None => Frame::Pictured,
            Some(carried) => own_words()
                .find_map(in_medium)
                .or_else(|| own_words().find_map(cued))
                .unwrap_or_else(|| if is_relayed() { Frame::Listed } else { carried }),
        }
    }

    /// Whether a token is stated, and of the scene itself.
    pub fn is_in_scene(&self, at: usize) -> bool {
        self.syntax.mode_at(at) == Mode::Stated && self.frame_at(at) == Frame::Scene
    }

    /// Whether the text speaks of a medium with this frame: a portrait, a radio.
    pub fn has_medium(&self, wanted: Frame) -> bool {
        let tokens = &self.prose().tokens;
        (0..tokens.len()).filter_map(|at| MEDIA.starts(&tokens[at..])).any(|(_, groups)| frame(groups) == Some(wanted))
    }
}
