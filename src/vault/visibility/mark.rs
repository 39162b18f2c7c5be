//! What a mark is: a cue in a carrier, and the bytes that it covers.

use serde::{Deserialize, Serialize};
use strum::Display;

use crate::text::Span;

/// Who may know something, from the most people to the fewest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Display, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Visibility {
    #[default]
    Open,
    /// The narrator reads it, and the players' copy lacks it.
    Narrator,
    /// Only the game master reads it, but to tell it is no leak.
    Withheld,
    Secret,
}

/// What a mark says.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Display, Serialize, Deserialize)]
pub enum Cue {
    #[strum(to_string = "a story hook or goal")]
    Hook,
    /// It is listed under `narrator` in the settings.
    #[strum(to_string = "for the narrator")]
    Narrator,
    /// It waits for this day of the campaign.
    #[strum(to_string = "a day to come")]
    Day(u32),
    #[strum(to_string = "a plan")]
    Plan,
    #[strum(to_string = "prep")]
    Prep,
    /// No reader of the note sees it.
    #[strum(to_string = "hidden from readers")]
    Unseen,
    #[strum(to_string = "unreadable")]
    Unreadable,
    #[strum(to_string = "private")]
    Private,
    #[strum(to_string = "for the game master")]
    Keeper,
    #[strum(to_string = "secret")]
    Secret,
}

impl Cue {
    /// Of what it marks within a note.
    pub(super) fn visibility(self) -> Visibility {
        match self {
            Self::Hook | Self::Narrator => Visibility::Narrator,
            Self::Day(_) | Self::Plan | Self::Prep | Self::Unseen | Self::Unreadable => Visibility::Withheld,
            Self::Private | Self::Keeper | Self::Secret => Visibility::Secret,
        }
    }
}

/// What holds a cue, and so decides how far it reaches.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Display, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "kebab-case")]
pub enum Carrier {
    #[strum(to_string = "pattern in canon.yaml")]
    Setting,
    Folder,
    #[strum(to_string = "file name")]
    FileName,
    Encoding,
    Key,
    Tag,
    Heading,
    Callout,
    Banner,
    Label,
    Row,
    Column,
    Code,
    Comment,
    Element,
    Spoiler,
    Aside,
    Sentence,
    Footnote,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Ground {
    pub visibility: Visibility,
    pub cue: Cue,
    pub carrier: Carrier,
}

impl Ground {
    pub(super) fn new(cue: Cue, carrier: Carrier) -> Self {
        Self { visibility: cue.visibility(), cue, carrier }
    }

    /// Whether it keeps text from the narrator until someone changes the note.
    pub fn hides(self) -> bool {
        self.visibility >= Visibility::Withheld && !matches!(self.cue, Cue::Day(_))
    }
}

#[derive(Debug, Clone)]
pub struct Mark {
    pub ground: Ground,
    /// All that goes when it is cut.
    pub span: Span,
    pub reach: Reach,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reach {
    /// Whole lines or keys, which are read where they stand.
    Lines,
    /// Part of the text around it. These words of it, which may be none, are read apart.
    Inline(Span),
}

impl Mark {
    pub(super) fn lines(cue: Cue, carrier: Carrier, span: Span) -> Self {
        Self { ground: Ground::new(cue, carrier), span, reach: Reach::Lines }
    }

    pub(super) fn inline(cue: Cue, carrier: Carrier, span: Span, words: Span) -> Self {
        Self { ground: Ground::new(cue, carrier), span, reach: Reach::Inline(words) }
    }

    #[must_use]
    pub(super) fn moved(self, by: usize) -> Self {
        let moved = |span: Span| span.start + by..span.end + by;
        let reach = if let Reach::Inline(words) = self.reach { Reach::Inline(moved(words)) } else { Reach::Lines };
        Self { ground: self.ground, span: moved(self.span), reach }
    }

    /// What the reader must not see of the text around it. A table needs its bars.
    pub fn lifted(&self) -> Option<Span> {
        let Reach::Inline(words) = &self.reach else { return None };
        Some(if self.ground.carrier == Carrier::Column { words } else { &self.span }.clone())
    }
}

/// `text` with `filler`, which is ASCII, for each byte of some spans. Offsets and lines stay.
pub fn blanked(text: &str, spans: impl IntoIterator<Item = Span>, filler: u8) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for span in spans {
        let is_blanked = |byte: &&mut u8| !matches!(**byte, b'\n' | b'\r');
        bytes.get_mut(span).unwrap_or_default().iter_mut().filter(is_blanked).for_each(|byte| *byte = filler);
    }
    String::from_utf8(bytes).unwrap_or_default()
}

/// `text` with spaces for what some marks cover.
pub(super) fn spaced(text: &str, marks: &[Mark]) -> String {
    blanked(text, marks.iter().map(|mark| mark.span.clone()), b' ')
}
