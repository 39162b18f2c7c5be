//! The words that stand for someone or something, and how to find one's way among them.

use super::{Frame, Reading};
use crate::campaign::{Certainty, EntityId, Gender, Kind};
use crate::syntax::{Clause, Mode, PhraseId, Role, Sort, Tag, patterns};
use crate::text::Span;
use crate::text::vocabulary::{
    BODY_NOUNS, GESTURE_VERBS, HUMAN_VERBS, PARTY_NOUNS, PERSONS, POSTURE_VERBS, STATE_VERBS, TITLES,
};

pub(super) fn is_bodily_verb(verb: &str) -> bool {
    [&POSTURE_VERBS, &HUMAN_VERBS, &GESTURE_VERBS].iter().any(|verbs| verbs.has(verb)) && !STATE_VERBS.has(verb)
}

/// A run of words that is written and used as a name.
#[derive(Debug, Clone)]
pub struct ProperName {
    /// Without any title before it.
    pub tokens: Span,
    pub has_title: bool,
    /// Someone is called this to their face, so it may be a nickname.
    pub is_address: bool,
    /// It follows "the".
    pub has_article: bool,
    /// It stands in a heading, a label or talk of the rules, where any word may take a capital.
    pub is_among_terms: bool,
}

patterns!("patterns.txt": IS_GIVEN_AS_NAME "is_given_as_name");

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum By {
    Name(Certainty),
    /// A proper name that is no entity's, unless by a slip.
    OtherName,
    /// "The old sexton", "a guard".
    Description,
    /// "Her husband", where the notes say who that is.
    Kinship,
    Pronoun,
    You,
    /// The speaker's "I".
    Speaker,
}

#[derive(Debug, Clone)]
pub struct Mention {
    pub tokens: Span,
    /// Empty for someone who has no note, and several where the words fit several.
    pub ids: Vec<EntityId>,
    pub by: By,
    pub is_whole_name: bool,
    /// What its own words say of their gender.
    pub gender: Option<Gender>,
}

impl Mention {
    pub(super) fn new(tokens: Span, ids: Vec<EntityId>, by: By) -> Self {
        Self { tokens, ids, by, is_whole_name: false, gender: None }
    }

    pub fn id(&self) -> Option<EntityId> {
        if let [only] = self.ids[..] { Some(only) } else { None }
    }

    pub fn is_named(&self) -> bool {
        self.by.is_name()
    }

    pub(super) fn last(&self) -> usize {
        self.tokens.end.saturating_sub(1)
    }
}

impl By {
    pub fn is_name(self) -> bool {
        matches!(self, Self::Name(certainty) if certainty > Certainty::Faint)
    }
}

impl Reading<'_> {
    /// The mention that covers a token.
    pub fn mention_at(&self, token: usize) -> Option<&Mention> {
        let next = self.mentions.get(self.mentions.partition_point(|mention| mention.tokens.end <= token));
        next.filter(|mention| mention.tokens.contains(&token))
    }

    /// The mentions that start within some tokens.
    pub fn mentions_in(&self, tokens: Span) -> &[Mention] {
        let before = |token: usize| self.mentions.partition_point(|mention| mention.tokens.start < token);
        self.mentions.get(before(tokens.start)..before(tokens.end)).unwrap_or_default()
    }

    /// The nearest mentions before a token, nearest first. Nobody refers back further.
    pub(super) fn mentions_before(&self, token: usize) -> impl Iterator<Item = &Mention> + Clone {
        self.mentions_in(0..token).iter().rev().take(60)
    }

    /// Whether a mention is of a person, with or without a note.
    pub fn is_person(&self, mention: &Mention) -> bool {
        mention.by != By::Name(Certainty::Faint)
            && (mention.ids.is_empty() || mention.ids.iter().any(|id| self.campaign[*id].kind.is_person()))
    }

    /// Whether it is of a person who is neither the speaker nor the one spoken to.
    pub(super) fn is_third_person(&self, mention: &Mention) -> bool {
        self.is_person(mention) && !matches!(mention.by, By::You | By::Speaker)
    }

    /// The one person with a note whom a mention stands for.
    pub fn person(&self, mention: &Mention) -> Option<EntityId> {
        mention.id().filter(|_| self.is_person(mention))
    }

    pub(super) fn place(&self, mention: &Mention) -> Option<EntityId> {
        mention.id().filter(|id| mention.is_named() && self.campaign[*id].kind == Kind::Location)
    }

    pub fn is_narrated(&self, mention: &Mention) -> bool {
        self.prose().tokens[mention.tokens.start].is_narration()
    }

    /// The phrase that a mention heads. In "the Ashby road" it heads none.
    pub(super) fn phrase_of(&self, mention: &Mention) -> Option<PhraseId> {
        self.syntax.headed_by(mention.last())
    }

    /// Whom a phrase means. In "the cook, Ann" that is the name.
    pub(super) fn meant_by(&self, phrase: PhraseId) -> Option<&Mention> {
        let head = self.syntax[phrase].head;
        let mut later = self.syntax.phrases_in(head + 1..head + 10);
        let gloss = later.find(|it| self.syntax[*it].role == Role::Gloss(phrase));
        gloss.and_then(|it| self.mention_at(self.syntax[it].head)).filter(|it| it.is_named()).or(self.mention_at(head))
    }

    pub(super) fn person_meant_by(&self, phrase: PhraseId) -> Option<EntityId> {
        self.person(self.meant_by(phrase)?)
    }

    /// The first token of a mention's phrase, with its article, title and "old" or "poor".
    pub fn phrase_start(&self, mention: &Mention) -> usize {
        let phrase = self.syntax.phrase_id_at(mention.tokens.start).map(|it| &self.syntax[it]);
        let is_pronoun =
            |it: &PhraseId| self.syntax[*it].tokens.len() == 1 && PERSONS.has(self.syntax.key(self.syntax[*it].head));
        phrase.map_or(mention.tokens.start, |it| {
            it.owner.filter(is_pronoun).map_or(it.tokens.start, |owner| self.syntax[owner].head)
        })
    }

    /// The clause that someone is the subject of, or a part of their body is.
    pub(super) fn clause_led_by(&self, mention: &Mention) -> Option<&Clause> {
        let phrase = match self.phrase_of(mention).map(|it| (it, self.syntax[it].role))? {
            (_, Role::Owner(owned)) => Some(owned).filter(|it| self.is_bodily(self.syntax[*it].head))?,
            (_, Role::Gloss(host)) => host,
            (own, _) => own,
        };
        self.syntax.clause_at(self.syntax[phrase].head).filter(|_| self.syntax[phrase].role == Role::Subject)
    }

    pub(super) fn is_bodily(&self, at: usize) -> bool {
        BODY_NOUNS.has(self.syntax.lemma(at))
            || self.syntax.word(at).sort == Sort::Body && self.syntax.lemma(at) != "body"
    }

    /// The person whom the narration is following at a token: its latest subject.
    pub(super) fn focus_at(&self, token: usize) -> Option<&Mention> {
        let mut people = self.mentions_before(token).filter(|it| self.is_third_person(it) && self.is_narrated(it));
        let is_subject = |it: &&Mention| {
            self.is_script_label(it.tokens.start)
                || self.syntax.tag(it.last()) != Tag::Possessive && self.clause_led_by(it).is_some()
        };
        people.clone().find(is_subject).or(people.next())
    }

    pub fn is_pc_at(&self, token: usize) -> bool {
        self.mention_at(token).and_then(Mention::id).is_some_and(|id| self.campaign[id].kind == Kind::Pc)
    }

    /// The entities named outright, each once.
    pub fn named(&self) -> Vec<EntityId> {
        let mut seen = crate::text::FastSet::default();
        let all = self.mentions.iter().filter(|it| it.is_named()).flat_map(|it| it.ids.iter().take(3));
        all.copied().filter(|id| seen.insert(*id)).collect()
    }

    /// The genders that those whom the text names or describes may have.
    pub fn genders(&self) -> Vec<Gender> {
        let people = || self.mentions.iter().take(200).filter(|it| self.is_third_person(it) && it.by != By::Pronoun);
        [Gender::She, Gender::He].into_iter().filter(|gender| people().any(|it| self.may_be(it, *gender))).collect()
    }

    /// Whether a name that no note has is a person's: it has a title, acts, or is given as someone's name.
    pub fn is_someone(&self, name: &ProperName, mention: &Mention) -> bool {
        let syntax = &self.syntax;
        let is_described = |phrase: PhraseId| {
            let mut near = syntax.phrases_in(name.tokens.start.saturating_sub(8)..name.tokens.end + 8);
            near.any(|it| {
                syntax.word(syntax[it].head).sort == Sort::Person
                    && self.stated_of(it).is_some_and(|it| it.tokens == mention.tokens)
                    && it != phrase
            })
        };
        let acts = self
            .clause_led_by(mention)
            .is_some_and(|it| self.tagged_by(it).is_some() || is_bodily_verb(syntax.lemma(it.verb)));
        !name.has_article
            && (name.has_title
                || acts
                || self.is_script_label(name.tokens.start)
                || IS_GIVEN_AS_NAME.matches(syntax, &name.tokens)
                || self.phrase_of(mention).is_some_and(is_described))
    }

    /// The gender of a title before a name, or of the pronoun that next stands for it.
    pub fn gender_of(&self, name: &Mention) -> Option<Gender> {
        let next = self.mentions_in(name.tokens.end..name.tokens.end + 15).iter().find(|it| self.is_third_person(it));
        let by_pronoun = next.filter(|it| {
            it.by == By::Pronoun
                && it.ids.is_empty()
                && self.clause_led_by(name).is_some()
                && self.syntax.tag(it.last()) == Tag::Possessive
        });
        let title = self.prose().key_before(name.tokens.start, 1);
        Gender::of_word(title).filter(|_| TITLES.has(title)).or(by_pronoun.and_then(|it| it.gender))
    }

    /// Whether a phrase is the player's character or those with them, whichever person it is told in.
    pub(super) fn is_party(&self, phrase: PhraseId) -> bool {
        let (syntax, head) = (&self.syntax, self.syntax[phrase].head);
        let is_pc = |id: EntityId| self.campaign[id].kind == Kind::Pc;
        let is_all_of = || syntax.key(head + 1) == "of" && matches!(syntax.key(head + 2), "you" | "them" | "us");
        matches!(PERSONS.group(syntax.key(head)), Some("first" | "plural" | "second"))
            || self.person_meant_by(phrase).is_some_and(is_pc)
            || PARTY_NOUNS.has(syntax.key(head))
            || syntax.tag(head) == Tag::Number && is_all_of()
            || matches!(syntax.key(head), "they" | "them") && !self.says_you()
    }

    fn says_you(&self) -> bool {
        *self.says_you.get_or_init(|| self.prose().tokens.iter().any(|it| it.key == "you" && it.is_narration()))
    }

    /// Whether the narration tells a clause as something that happens now.
    pub(super) fn is_happening(&self, clause: &Clause) -> bool {
        self.prose().tokens[clause.verb].is_narration()
            && clause.mode == Mode::Stated
            && clause.tense.is_none_or(|tense| tense == self.syntax.tense)
            && self.frame_at(clause.verb) == Frame::Scene
    }

    pub(super) fn is_npc(&self, id: EntityId) -> bool {
        self.campaign[id].kind == Kind::Npc
    }
}
