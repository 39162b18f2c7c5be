//! Decides whom each phrase means, and turns clauses into claims about them.
//!
//! A reply, a player's message and a note's prose are all read here, so the same words make the
//! same claim in each. Rules compare claims, and hold no grammar.

mod claims;
mod fates;
mod frames;
mod ideas;
mod links;
mod machine;
mod mention;
mod names;
mod people;
mod profile;
mod requests;
mod scaffolding;
mod speakers;
mod ties;
mod voices;

use std::sync::OnceLock;

pub use claims::{Claim, Deed, Fate, Force, Hours, Leg, Says, Sum, Tally};
pub use fates::{death_in_note, death_in_play};
pub use frames::Frame;
pub use ideas::{Idea, Statement};
pub use mention::ProperName;
pub use mention::{By, Mention};
pub use profile::{prepare_profiles, profile};
pub use ties::{Tie, ties};

use crate::campaign::{Campaign, Certainty, EntityId, Gender, Kind, PassageId, Profile};
use crate::syntax::Syntax;
use crate::text::{Prose, Shape, Span, fold, is_ordinary};

/// Who and what can be referred to without being named.
#[derive(Debug, Clone, Default)]
pub struct Cast {
    /// Whom the narrator calls "you".
    pub lead: Option<EntityId>,
    pub place: Option<EntityId>,
    /// Everyone in the scene, player characters included.
    pub present: Vec<EntityId>,
    /// Whether those are only a guess, so that the ones whom the text does not name may well be elsewhere.
    pub is_guess: bool,
    /// Those who have been in the story, and are not here now.
    pub met: Vec<EntityId>,
    /// Those whom the player has just named.
    pub named: Vec<EntityId>,
    /// The genders that anyone whom the player has just spoken of may have.
    pub spoken_of: Vec<Gender>,
    /// In a note, whom it is about.
    pub topic: Option<EntityId>,
    /// The nouns for what the party carries or has lost, in the singular.
    pub things: Vec<String>,
}

pub struct Reading<'a> {
    campaign: &'a Campaign,
    cast: Cast,
    is_message: bool,
    pub syntax: Syntax<'a>,
    /// In the order of the text.
    pub mentions: Vec<Mention>,
    pub proper_names: Vec<ProperName>,
    /// Who says each quotation, where that can be told.
    speakers: Vec<Option<EntityId>>,
    /// The name at the head of each script-style line.
    script_labels: Vec<Span>,
    /// What each sentence inherits from those before it.
    carried: Vec<Frame>,
    /// Made on first use, since a message seldom needs them.
    claims: OnceLock<Vec<Claim>>,
    says_you: OnceLock<bool>,
}

impl<'a> Reading<'a> {
    pub fn of_reply(campaign: &'a Campaign, text: &'a str, cast: Cast) -> Self {
        let mut prose = Prose::read(text);
        voices::unwrap_pasted_narration(&mut prose);
        Self::new(campaign, prose, cast)
    }

    /// Players type fast, so a near miss of a name is read as the name.
    pub fn of_message(campaign: &'a Campaign, text: &'a str, cast: Cast) -> Self {
        const MOST_TYPOS: usize = 50;
        let mut prose = Prose::read(text);
        let is_strange = |key: &str| {
            key.len() >= 4 && !is_ordinary(key) && !campaign.is_in_a_name(key) && !campaign.has_name_word(key)
        };
        let strange = prose.tokens.iter_mut().filter(|token| token.shape != Shape::Number && is_strange(&token.key));
        for token in strange.take(MOST_TYPOS) {
            let edits = if token.key.len() >= 8 { 2 } else { 1 };
            if let Some((written, _)) = campaign.nearest_spelling(&token.key, edits) {
                token.key = fold(written);
            }
        }
        Self { is_message: true, ..Self::new(campaign, prose, cast) }
    }

    /// Of part of the note on `topic`, whom its pronouns and fragments are about.
    pub fn of_note(campaign: &'a Campaign, text: &'a str, topic: EntityId) -> Self {
        Self::new(campaign, Prose::read(text), Cast { topic: Some(topic), ..Cast::default() })
    }

    /// Of part of a session's note, which tells a story as a reply does.
    pub fn of_passage(campaign: &'a Campaign, id: PassageId) -> Self {
        Self::new(campaign, Prose::read(&campaign[id].text), Cast::default())
    }

    fn new(campaign: &'a Campaign, mut prose: Prose<'a>, mut cast: Cast) -> Self {
        let mut found = campaign.find_names(&prose);
        links::follow(campaign, &prose, &mut found);
        if cast.is_guess {
            let is_named = |id: &EntityId| cast.named.contains(id) || found.iter().any(|name| name.ids.contains(id));
            cast.present.retain(|id| campaign[*id].kind == Kind::Pc || is_named(id));
        }
        let is_note = cast.topic.is_some();
        let script_labels =
            if is_note { Vec::new() } else { voices::mark_unquoted_speech(campaign, &mut prose, &mut found) };
        let is_written = |tokens: &Span| {
            tokens.len() > 1
                || prose.tokens[tokens.start].shape != Shape::Lower
                || !is_ordinary(prose.key(tokens.start))
        };
        let sure = found.iter().filter(|name| name.certainty > Certainty::Faint).map(|name| name.tokens.clone());
        let sure: Vec<Span> = sure.filter(is_written).collect();
        let named = found.into_iter().map(|name| Mention {
            is_whole_name: name.is_whole,
            ..Mention::new(name.tokens, name.ids, By::Name(name.certainty))
        });
        let mut reading = Self {
            campaign,
            cast,
            is_message: false,
            syntax: Syntax::new(prose, sure),
            mentions: named.collect(),
            proper_names: Vec::new(),
            speakers: Vec::new(),
            script_labels,
            carried: Vec::new(),
            claims: OnceLock::new(),
            says_you: OnceLock::new(),
        };
        if !is_note {
            reading.find_proper_names();
        }
        reading.find_people();
        reading.carry_frames();
        reading.find_speakers();
        reading
    }

    pub fn prose(&self) -> &Prose<'a> {
        &self.syntax.prose
    }

    /// What the notes say of someone. While a note is being read, nothing is known yet.
    fn known(&self, id: EntityId) -> &'a Profile {
        static NOTHING: OnceLock<Profile> = OnceLock::new();
        if self.cast.topic.is_some() { NOTHING.get_or_init(Profile::default) } else { profile(self.campaign, id) }
    }
}
