//! Whether each person mentioned speaks, acts or arrives, or is only talked about.

use super::proper::is_person_noun;
use super::{By, Frame, Mention, Reading, Role};
use crate::text::vocabulary::{
    ADVERBS, ARRIVALS, BODY_NOUNS, CLAUSE_OPENERS, DETERMINERS, FUNCTION_WORDS, GESTURE_VERBS, HABIT_WORDS,
    HUMAN_VERBS, LASTING_STATES, PERCEPTION_VERBS, POSTURE_VERBS, PREPOSITIONS, SPEECH_VERBS, STATE_VERBS,
};
use crate::text::{Clitic, Layout, Shape, Span, Tense, Token, finite_verb, is_adverb, is_participle, stem};

/// "Pulls up outside" is an arrival; "pulls up a chair" and "rolls up her sleeve" are not.
pub fn tells_of_arrival(tokens: &[Token]) -> bool {
    (0..tokens.len()).any(|at| {
        let comes =
            tokens[at].is(&["comes", "came"]) && tokens.get(at + 1).is_some_and(|next| is_participle(&next.key));
        comes
            || ARRIVALS.starts(&tokens[at..]).is_some_and(|(length, _)| {
                let has_object =
                    tokens.get(at + length).is_some_and(|next| next.is(&["a", "an", "his", "her", "their"]));
                !(has_object && tokens[at + length - 1].key == "up")
            })
    })
}

impl Reading<'_> {
    /// Present unless most narrated subjects take a past verb. Speech tags weigh double, as they
    /// are never about another time.
    pub(super) fn narration_tense(&self) -> Tense {
        let prose = &self.prose;
        let mut balance = 0_i64;
        for (at, token) in prose.tokens.iter().enumerate().filter(|(_, token)| token.is_narration() && token.is_word())
        {
            let follows_subject = matches!(prose.key_before(at, 1), "he" | "she" | "it")
                || at > 0
                    && self.mention_at(at - 1).is_some_and(|mention| {
                        mention.tokens.end == at
                            && mention.by != By::Pronoun
                            && prose.tokens[at - 1].clitic == Clitic::None
                    });
            let weight = if SPEECH_VERBS.has_form(&token.key) { 2 } else { 1 };
            balance += match token.key.as_str() {
                "is" | "are" | "says" => 2,
                "you" | "it" | "there" | "that" if matches!(token.clitic, Clitic::Be | Clitic::S | Clitic::Have) => 1,
                "was" | "were" | "said" => -1,
                key if prose.key_before(at, 1) == "you" && !FUNCTION_WORDS.has(key) => {
                    if finite_verb(key) == Some(Tense::Past) { -1 } else { 1 }
                }
                key if follows_subject => {
                    finite_verb(key).map_or(0, |tense| if tense == Tense::Past { -weight } else { weight * 2 })
                }
                _ => 0,
            };
        }
        if balance < 0 { Tense::Past } else { Tense::Present }
    }

    /// Whether a word, if it is a verb, could be in the tense of the scene.
    pub fn is_in_tense(&self, word: &str) -> bool {
        finite_verb(word).is_none_or(|tense| tense == self.tense || matches!(word, "put" | "set" | "cut" | "shut"))
    }

    pub(super) fn assign_roles(&mut self) {
        for index in 0..self.mentions.len() {
            let mention = &self.mentions[index];
            if !self.is_narrated(mention) {
                continue;
            }
            let verb = self.verb_of(mention);
            let (role, claim) = self
                .role_of(mention, verb)
                .filter(|_| self.is_person(mention))
                .unwrap_or((Role::TalkedAbout, mention.tokens.start..verb.map_or(mention.tokens.end, |verb| verb + 1)));
            self.mentions[index] = Mention { role, claim, verb, ..mention.clone() };
        }
    }

    /// The first token of a mention, counting any title and "old" or "poor" before it.
    pub fn phrase_start(&self, mention: &Mention) -> usize {
        let prose = &self.prose;
        let sentence = prose.sentence_at(mention.tokens.start);
        if mention.by == By::Pronoun {
            return mention.tokens.start;
        }
        let is_own_word = |word: &str| {
            mention.id().is_some_and(|id| {
                self.campaign[id].kind.is_person() && self.campaign.traits(id).epithets.contains(&stem(word))
            })
        };
        let belongs = |at: &usize| {
            let token = &prose.tokens[*at];
            let is_noun = is_person_noun(&token.key)
                || (mention.is_named() && is_own_word(&token.key) && finite_verb(&token.key).is_none());
            let is_hyphened = prose.tokens[*at + 1].joined && *at + 1 < mention.tokens.start;
            token.clitic == Clitic::None
                && (is_noun || is_hyphened || token.is(&["old", "young", "little", "poor", "big", "."]))
        };
        let start = (sentence.start..mention.tokens.start)
            .rev()
            .take_while(belongs)
            .take(4)
            .last()
            .unwrap_or(mention.tokens.start);
        let before = prose.key_before(start, 1);
        start
            - usize::from(
                before == "the" || (start < mention.tokens.start && matches!(before, "his" | "her" | "their" | "your")),
            )
    }

    /// The frame of a mention, whose own speech tag does not make it hearsay.
    pub fn frame_of(&self, mention: &Mention) -> Frame {
        self.frame_at(mention.claim.start.min(mention.tokens.start))
    }

    /// In "the coat Ann wears" Ann starts no clause of the scene.
    fn starts_clause(&self, start: usize) -> bool {
        let prose = &self.prose;
        let sentence = prose.sentence_at(start);
        let Some(previous) = (sentence.start..start).last().map(|at| &prose.tokens[at]) else {
            return true;
        };
        let lead = &prose.tokens[sentence.start..start];
        let is_fronted = PREPOSITIONS.has(&lead[0].key)
            && !PREPOSITIONS.has(&previous.key)
            && lead.len() < 8
            && lead.iter().all(|token| {
                token.is_word()
                    && (finite_verb(&token.key).is_none()
                        || token.key.ends_with('s') && !SPEECH_VERBS.has_form(&token.key))
            });
        let is_compared = previous.key == "as" && prose.key_before(start, 3) == "as";
        if is_compared {
            return false;
        }
        !previous.is_word()
            || CLAUSE_OPENERS.has(&previous.key)
            || (is_adverb(&previous.key) && !PREPOSITIONS.has(&previous.key))
            || is_fronted
    }

    /// The verb whose subject the mention is.
    fn verb_of(&self, mention: &Mention) -> Option<usize> {
        let prose = &self.prose;
        let last = &prose.tokens[mention.tokens.end - 1];
        let start = self.phrase_start(mention);
        if !self.starts_clause(start) || last.is(&["him", "her", "his", "their", "them", "its", "your"]) {
            return None;
        }
        let end = prose.sentence_at(start).end;
        let mut at = mention.tokens.end;
        let mut is_plural = prose.key_before(start, 1) == "and" || last.is(&["they", "you"]);
        if last.clitic == Clitic::S {
            let owned =
                (at..end).take(3).take_while(|i| prose.tokens[*i].is_word() && !FUNCTION_WORDS.has(prose.key(*i)));
            let owned = owned.into_iter().find(|i| {
                if self.is_person(mention) { BODY_NOUNS.has_form(prose.key(*i)) } else { self.is_verb(*i + 1, true) }
            });
            let Some(owned) = owned else {
                return (at < end && is_participle(prose.key(at)) && FUNCTION_WORDS.has(prose.key(at + 1)))
                    .then_some(at);
            };
            (at, is_plural) = (owned + 1, true);
        } else if last.clitic != Clitic::None {
            return None;
        }
        is_plural |= !self.is_person(mention);
        if prose.key(at) == "the" && self.mention_at(at).is_some() {
            at = self.mention_at(at)?.tokens.end;
        } else if prose.key(at) == "and" {
            (at, is_plural) = ((at + 1..end).take(3).find_map(|i| self.mention_at(i))?.tokens.end, true);
        }
        if prose.key(at) == "," && prose.key_before(start, 1) == "," && self.is_verb(at + 1, false) {
            at += 1;
        } else if let Some(closer) = [(",", ","), ("—", "—"), ("(", ")")]
            .iter()
            .find(|(opener, _)| prose.key(at) == *opener)
            .map(|(_, closer)| *closer)
        {
            at = (at + 1..end).take(16).filter(|i| prose.key(*i) == closer).find(|i| self.is_verb(*i + 1, false))? + 1;
        }
        while at < end {
            let adverb = ADVERBS.starts_exactly(&prose.tokens[at..end]).map(|(length, _)| length);
            let is_filler = is_adverb(prose.key(at)) || prose.key(at).ends_with("self");
            let Some(length) = adverb.or(is_filler.then_some(1)) else { break };
            at += length;
        }
        (at < end && self.is_verb(at, is_plural)).then_some(at)
    }

    fn is_verb(&self, at: usize, is_plural: bool) -> bool {
        self.prose.tokens.get(at).is_some_and(|token| {
            let is_base = is_plural
                && !FUNCTION_WORDS.has(&token.key)
                && finite_verb(&format!("{}s", token.key)).or(finite_verb(&format!("{}es", token.key))).is_some();
            token.shape == Shape::Lower
                && (finite_verb(&token.key).is_some() || is_base || token.is(&["are", "doesn't", "didn't"]))
        })
    }

    fn role_of(&self, mention: &Mention, verb: Option<usize>) -> Option<(Role, Span)> {
        let prose = &self.prose;
        let start = self.phrase_start(mention);
        let end = mention.tokens.end;
        if self.is_script_label(mention.tokens.start) {
            return (self.frame_at(mention.tokens.start) != Frame::Pictured)
                .then(|| (Role::Speaks, mention.tokens.clone()));
        }
        let is_scene = |at: usize| {
            matches!(self.frame_at(at), Frame::Scene | Frame::Remote | Frame::Elsewhere)
                && prose.paragraph_at(start).layout != Layout::Heading
        };
        let is_bare = prose.tokens[end - 1].clitic == Clitic::None;
        let in_tense = |at: usize| self.is_in_tense(prose.key(at));
        if let Some(tag) = self.inverted_tag(start).filter(|_| is_bare && mention.by != By::Pronoun) {
            return ((in_tense(tag) || self.tense == Tense::Past) && is_scene(tag)).then_some((Role::Speaks, tag..end));
        }
        let Some(verb) = verb else {
            return (is_bare && self.is_seen(start, end) && is_scene(start)).then_some((Role::Acts, start..end));
        };
        let claim = start..verb + 1;
        let rest = prose.after(verb + 1);
        let is_habit = prose.tokens[end..verb]
            .iter()
            .chain(rest.iter().take_while(|token| token.is_word() && token.key != "and"))
            .any(|token| HABIT_WORDS.has(&token.key))
            || prose.key(verb) == "used";
        if !is_scene(start) || is_habit {
            return None;
        }
        let narrated = &prose.tokens[verb..verb + 1 + rest.iter().take_while(|token| token.is_narration()).count()];
        let next = rest.iter().find(|token| !is_adverb(&token.key) || PREPOSITIONS.has(&token.key));
        let is_doing = match prose.key(verb) {
            "is" | "was" | "are" | "were" => {
                next.is_some_and(|next| {
                    is_participle(&next.key) && !LASTING_STATES.has(&next.key)
                        || POSTURE_VERBS.has(&next.key)
                        || PREPOSITIONS.groups(&next.key).contains(&"near")
                }) || rest.first().is_some_and(|next| next.is(&["here", "there"]))
            }
            "doesn't" | "didn't" | "does" | "did" => rest.iter().take(3).any(|token| {
                HUMAN_VERBS.has(&token.key) && !STATE_VERBS.has(&token.key) || token.is(&["look", "blink", "turn"])
            }),
            "stands" | "stood"
                if rest.iter().take(6).any(|token| token.is(&["tall", "taller"]))
                    && next.is_none_or(|next| next.key != "tall") =>
            {
                false
            }
            // What someone has done, they need not be here to do.
            "has" | "had" if !next.is_some_and(|next| DETERMINERS.has(&next.key)) => false,
            key => !STATE_VERBS.has_form(key) && !next.is_some_and(|next| next.is(&["nothing", "no"])),
        };
        let by_speech = |token: Option<&Token>| token.is_some_and(|token| !token.is_narration());
        let tags = SPEECH_VERBS.has_form(prose.key(verb))
            && (by_speech(start.checked_sub(1).and_then(|at| prose.tokens.get(at)))
                || by_speech(prose.tokens.get(verb + narrated.len())));
        let role = if tells_of_arrival(narrated) {
            Role::Arrives
        } else if tags {
            Role::Speaks
        } else {
            Role::Acts
        };
        (is_doing && in_tense(verb)).then_some((role, claim))
    }

    /// The verb of `"Go," says Ann`.
    pub(super) fn inverted_tag(&self, start: usize) -> Option<usize> {
        let prose = &self.prose;
        let verb = start.checked_sub(1)?;
        let follows_speech = !prose.tokens.get(verb.checked_sub(1)?)?.is_narration();
        (follows_speech && prose.tokens[verb].shape == Shape::Lower && finite_verb(prose.key(verb)).is_some())
            .then_some(verb)
    }

    /// "You find Ann sweeping", "in the corner sits Ann", "with Ann at your side".
    fn is_seen(&self, start: usize, end: usize) -> bool {
        let prose = &self.prose;
        let before = prose.key_before(start, 1);
        let after: Vec<&Token> = prose.after(end).iter().filter(|token| token.key != ",").take(3).collect();
        let is_posed = after
            .first()
            .is_some_and(|next| is_participle(&next.key) || PREPOSITIONS.groups(&next.key).contains(&"near"));
        let is_found = PERCEPTION_VERBS.has_form(before) && prose.key_before(start, 2) == "you" && is_posed;
        let is_inverted = matches!(
            (before, self.tense),
            ("sits" | "stands" | "waits" | "leans" | "lounges", Tense::Present) | ("sat" | "stood", Tense::Past)
        );
        // "You bump into Ann, who lifts her hat."
        let is_met = match after[..] {
            [who, verb, ..] if who.key == "who" && self.tense == Tense::Present => {
                finite_verb(&verb.key) == Some(Tense::Present)
                    && (GESTURE_VERBS.has_form(&verb.key) || POSTURE_VERBS.has_form(&verb.key))
                    && prose.key(prose.sentence_at(start).start) == "you"
                    && !matches!(before, "of" | "about" | "for")
            }
            _ => false,
        };
        is_found || is_inverted || is_met
    }
}
