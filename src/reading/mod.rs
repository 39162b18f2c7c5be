//! One shared reading of a reply or message: who and what it mentions, and in what role.
//!
//! Rules and movement patterns stay short because the work is done here, once.

mod capitals;
mod frames;
mod opening;
mod people;
mod proper;
mod roles;
mod speech;
mod usage;

pub use frames::Frame;
pub use proper::ProperName;
pub use roles::tells_of_arrival;

use crate::campaign::{Campaign, Certainty, EntityId, Gender, Kind};
use crate::text::{Prose, Shape, Span, Tense, fold, is_ordinary};

/// Who can be referred to without being named.
#[derive(Debug, Clone, Default)]
pub struct Cast {
    /// Whom the narrator calls "you".
    pub lead: Option<EntityId>,
    /// Everyone in the scene, player characters included.
    pub present: Vec<EntityId>,
    /// Those whom the player has just named.
    pub named: Vec<EntityId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum By {
    Name(Certainty),
    /// A proper name that is no entity's.
    OtherName,
    /// "The old sexton", "a guard".
    Description,
    Pronoun,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Speaks,
    Acts,
    Arrives,
    /// Named, but not as someone doing something here and now.
    TalkedAbout,
}

#[derive(Debug, Clone)]
pub struct Mention {
    pub tokens: Span,
    /// Empty for someone who has no note, and several where the words fit several.
    pub ids: Vec<EntityId>,
    pub by: By,
    pub is_whole_name: bool,
    pub role: Role,
    /// The tokens that show the role: the mention and its verb.
    pub claim: Span,
    pub verb: Option<usize>,
    /// For someone with no note, what the words say of their gender.
    pub gender: Option<Gender>,
}

impl Mention {
    fn new(tokens: Span, ids: Vec<EntityId>, by: By) -> Self {
        Self {
            claim: tokens.clone(),
            tokens,
            ids,
            by,
            is_whole_name: false,
            role: Role::TalkedAbout,
            verb: None,
            gender: None,
        }
    }

    pub fn id(&self) -> Option<EntityId> {
        match self.ids[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    pub fn is_named(&self) -> bool {
        matches!(self.by, By::Name(certainty) if certainty > Certainty::Faint)
    }
}

pub struct Reading<'a> {
    campaign: &'a Campaign,
    pub prose: Prose<'a>,
    /// In the order of the text.
    pub mentions: Vec<Mention>,
    pub proper_names: Vec<ProperName>,
    /// The tense in which the scene itself is told.
    pub tense: Tense,
    /// Who says each quotation, where that can be told.
    speakers: Vec<Option<EntityId>>,
    /// The name at the head of each script-style line.
    script_labels: Vec<Span>,
    /// What each sentence inherits from those before it.
    carried: Vec<Frame>,
}

impl<'a> Reading<'a> {
    pub fn of_reply(campaign: &'a Campaign, text: &'a str, cast: &Cast) -> Self {
        let mut prose = Prose::read(text);
        Self::unwrap_pasted_narration(&mut prose);
        Self::new(campaign, prose, cast)
    }

    /// Players type fast, so a near miss of a name is read as the name.
    pub fn of_message(campaign: &'a Campaign, text: &'a str, cast: &Cast) -> Self {
        const MOST_TYPOS: usize = 50;
        let mut prose = Prose::read(text);
        let is_strange = |key: &str| {
            key.len() >= 4 && !is_ordinary(key) && !campaign.is_in_a_name(key) && !campaign.has_name_word(key)
        };
        for token in prose
            .tokens
            .iter_mut()
            .filter(|token| token.shape != Shape::Number && is_strange(&token.key))
            .take(MOST_TYPOS)
        {
            if let Some((written, _)) = campaign.nearest_spelling(&token.key, if token.key.len() >= 8 { 2 } else { 1 })
            {
                token.key = fold(written);
            }
        }
        Self::new(campaign, prose, cast)
    }

    fn new(campaign: &'a Campaign, prose: Prose<'a>, cast: &Cast) -> Self {
        let named = campaign.find_names(&prose).into_iter().map(|found| Mention {
            is_whole_name: found.is_whole,
            ..Mention::new(found.tokens, found.ids, By::Name(found.certainty))
        });
        let mut reading = Self {
            campaign,
            mentions: named.collect(),
            prose,
            proper_names: Vec::new(),
            tense: Tense::Present,
            speakers: Vec::new(),
            script_labels: Vec::new(),
            carried: Vec::new(),
        };
        reading.find_unquoted_speech();
        reading.find_proper_names();
        reading.find_people(cast);
        reading.tense = reading.narration_tense();
        reading.carry_frames();
        reading.assign_roles();
        reading.find_speakers(cast);
        reading
    }

    /// The mention that covers a token.
    pub fn mention_at(&self, token: usize) -> Option<&Mention> {
        self.mentions
            .get(self.mentions.partition_point(|mention| mention.tokens.end <= token))
            .filter(|mention| mention.tokens.contains(&token))
    }

    /// The mentions that start within some tokens.
    pub fn mentions_in(&self, tokens: Span) -> &[Mention] {
        let before = |token: usize| self.mentions.partition_point(|mention| mention.tokens.start < token);
        self.mentions.get(before(tokens.start)..before(tokens.end)).unwrap_or_default()
    }

    /// The nearest mentions before a token, nearest first. Nobody refers back further.
    pub fn mentions_before(&self, token: usize) -> impl Iterator<Item = &Mention> + Clone {
        self.mentions_in(0..token).iter().rev().take(60)
    }

    /// Whether a mention is of a person, with or without a note.
    pub fn is_person(&self, mention: &Mention) -> bool {
        mention.by != By::Name(Certainty::Faint)
            && (mention.ids.is_empty() || mention.ids.iter().any(|id| self.campaign[*id].kind.is_person()))
    }

    /// The one person with a note whom a mention stands for.
    pub fn person(&self, mention: &Mention) -> Option<EntityId> {
        mention.id().filter(|_| self.is_person(mention))
    }

    pub fn is_narrated(&self, mention: &Mention) -> bool {
        self.prose.tokens[mention.tokens.start].is_narration()
    }

    /// Who says a token, if it is speech and that can be told.
    pub fn speaker_at(&self, token: usize) -> Option<EntityId> {
        *self.speakers.get(self.prose.tokens.get(token)?.quote?)?
    }

    /// The person whom the narration is following at a token: its latest subject.
    pub fn focus_at(&self, token: usize) -> Option<&Mention> {
        let people = self.mentions_before(token).filter(|mention| {
            self.is_person(mention)
                && self.is_narrated(mention)
                && !self.prose.tokens[mention.tokens.start].is(&["you", "your"])
        });
        people
            .clone()
            .find(|mention| mention.verb.is_some() || mention.role != Role::TalkedAbout)
            .or(people.clone().next())
    }

    /// The entities named outright, each once.
    pub fn named(&self) -> Vec<EntityId> {
        let mut ids: Vec<EntityId> = Vec::new();
        for id in
            self.mentions.iter().filter(|mention| mention.is_named()).flat_map(|mention| mention.ids.iter().take(3))
        {
            if !ids.contains(id) {
                ids.push(*id);
            }
        }
        ids
    }

    fn is_npc(&self, id: EntityId) -> bool {
        self.campaign[id].kind == Kind::Npc
    }
}
