//! Resolves names, descriptions and pronouns to the people they stand for.

use super::{By, Mention, Reading};
use crate::campaign::{Aspect, Certainty, EntityId, Gender, Kind, Relation};
use crate::syntax::{PhraseId, Role, Sort, Tag, finite_verb};
use crate::text::vocabulary::{
    ARRIVALS, CROWDED_TRADES, FUNCTION_WORDS, GESTURE_VERBS, HUMAN_VERBS, NATURE_VERBS, PERSON_NOUNS, PERSONS,
    POSTURE_VERBS, SPECIES, SPEECH_VERBS, TITLES, TRADES,
};
use crate::text::{Shape, fold, is_ordinary, stem};

const MOST_RELATIVES: usize = 200;

impl Reading<'_> {
    pub(super) fn find_people(&mut self) {
        // Rebuilt in order, since each mention is read in the light of those before it.
        let names = std::mem::take(&mut self.mentions);
        let (mut named, mut at) = (names.iter().peekable(), 0);
        while at < self.prose().tokens.len() {
            let name = named.next_if(|it| it.tokens.start <= at).map(|name| self.weighed(name.clone(), &names));
            let described = || self.description(at, named.clone().next());
            let mention = match name {
                // "The apothecary" may be a shop's alias, but here it is its keeper.
                Some(name) if name.by == By::Name(Certainty::Plain) && !self.is_person(&name) => {
                    let is_keeper = |it: &Mention| !it.ids.is_empty() && self.clause_led_by(it).is_some();
                    described().filter(is_keeper).or(Some(name))
                }
                Some(name) if name.by != By::Name(Certainty::Faint) => Some(self.narrowed(name)),
                faint => self.pronoun(at).or_else(described).or(faint),
            };
            at = mention.as_ref().map_or(at + 1, |mention| mention.tokens.end);
            if let Some(mention) = mention {
                // In "the red fox" a colour that is also a name was only a modifier.
                while self.mentions.pop_if(|last| last.tokens.end > mention.tokens.start).is_some() {}
                self.mentions.push(mention);
            }
        }
    }

    /// An ordinary word that opens a sentence is someone if they are known to be about, or if it acts as a person does.
    fn weighed(&self, name: Mention, all: &[Mention]) -> Mention {
        let (syntax, token) = (&self.syntax, &self.prose().tokens[name.tokens.start]);
        let is_doubtful = name.tokens.len() == 1
            && token.opens
            && token.shape == Shape::Title
            && is_ordinary(&token.key)
            && matches!(name.by, By::Name(_));
        let subject = self
            .clause_led_by(&name)
            .filter(|_| is_doubtful && !syntax.word(name.last()).is_owner && !self.is_script_label(name.last()));
        let Some((clause, id)) = subject.zip(name.id().filter(|id| self.campaign[*id].kind.is_person())) else {
            return name;
        };
        let verb = syntax.lemma(clause.verb);
        let is_plainly_named =
            |it: &Mention| it.id() == Some(id) && it.is_named() && !self.prose().tokens[it.tokens.start].opens;
        let is_about = self.cast.present.contains(&id)
            || self.cast.named.contains(&id)
            || self.cast.met.contains(&id)
            || self.cast.topic == Some(id)
            || all.iter().take(200).any(is_plainly_named)
            || self.mentions_before(name.tokens.start).any(|it| it.is_named() && it.id() == Some(id));
        let is_own = |at: usize| {
            syntax.tag(at) == Tag::Possessive
                && Gender::of_word(syntax.key(at)).is_some_and(|it| self.known(id).goes_by(it))
        };
        let stretch = syntax.stretch_at(clause.verb);
        let is_human = [&HUMAN_VERBS, &SPEECH_VERBS, &POSTURE_VERBS, &GESTURE_VERBS]
            .iter()
            .any(|verbs| verbs.has(verb))
            && !NATURE_VERBS.has(verb)
            || ARRIVALS.starts(&self.prose().tokens[clause.verb..stretch.end]).is_some()
            || clause.tokens.clone().any(is_own)
            || clause.verbs.start > name.tokens.end
            || !token.is_narration()
            || clause.objects.iter().any(|it| {
                syntax.key(syntax[*it].head) == "you" || self.is_bodily(syntax[*it].head) && syntax[*it].owner.is_none()
            });
        let is_nature = NATURE_VERBS.has(verb) && !is_about;
        let certainty = if (is_about || is_human) && !is_nature { Certainty::Sure } else { Certainty::Faint };
        Mention { by: By::Name(certainty), ..name }
    }

    /// A shared surname means the one described beside it, or else the one who is here.
    fn narrowed(&self, mut mention: Mention) -> Mention {
        let prose = self.prose();
        // A title makes a person of a name that a place shares.
        let title = mention
            .tokens
            .start
            .checked_sub(1)
            .filter(|at| prose.tokens[*at].is_capitalised())
            .map(|_| prose.key_before(mention.tokens.start, 1));
        if title.is_some_and(|title| TITLES.has(title)) && !mention.is_whole_name {
            mention.ids.retain(|id| self.campaign[*id].kind.is_person());
            mention.by = if mention.ids.is_empty() { By::OtherName } else { mention.by };
        }
        // "Prissy Marsh" is not Jonston Marsh, though she has no note and her name is a word.
        let is_anothers = |first: &&str| {
            !TITLES.has(first)
                && !FUNCTION_WORDS.has(first)
                && !mention.is_whole_name
                && self.campaign.has_name_word(first)
                && finite_verb(first).is_none()
                && self.campaign.says(&format!("{first} {}", prose.phrase(&mention.tokens)))
        };
        if title
            .filter(|_| {
                self.cast.topic.is_none() && self.is_person(&mention) && !prose.tokens[mention.tokens.start].opens
            })
            .filter(is_anothers)
            .is_some()
        {
            return Mention { ids: Vec::new(), by: By::OtherName, ..mention };
        }
        if mention.ids.len() > 1 {
            let host = self.phrase_of(&mention);
            let mut later = self.syntax.phrases_in(mention.tokens.end..mention.tokens.end + 6);
            let gloss = later.find(|it| host.is_some_and(|host| self.syntax[*it].role == Role::Gloss(host)));
            let gloss = gloss
                .or(host.and_then(|it| if let Role::Gloss(other) = self.syntax[it].role { Some(other) } else { None }));
            let words = [gloss.map(|it| self.syntax.key(self.syntax[it].head)), title];
            let fits_words =
                |id: &EntityId| words.iter().flatten().any(|word| self.known(*id).epithets.contains(&stem(word)));
            let is_here = |id: &EntityId| self.cast.present.contains(id) || self.cast.topic == Some(*id);
            let was_named = |id: &EntityId| self.mentions_before(mention.tokens.start).any(|it| it.id() == Some(*id));
            let tests: [&dyn Fn(&EntityId) -> bool; 3] = [&fits_words, &is_here, &was_named];
            let passing = |test| mention.ids.iter().take(20).copied().filter(test).collect::<Vec<_>>();
            mention.ids = tests.into_iter().map(passing).find(|ids| !ids.is_empty()).unwrap_or(mention.ids);
        }
        mention
    }

    /// Whether a mention could be called by a pronoun of this gender.
    pub(super) fn may_be(&self, mention: &Mention, gender: Gender) -> bool {
        match mention.ids[..] {
            [] => mention.gender.is_none_or(|own| own == gender),
            _ => mention.ids.iter().any(|id| self.known(*id).may_go_by(gender)),
        }
    }

    fn pronoun(&self, at: usize) -> Option<Mention> {
        let (cast, token) = (&self.cast, &self.prose().tokens[at]);
        if PERSONS.group(&token.key)? == "second" {
            return cast
                .lead
                .filter(|_| token.is_narration())
                .map(|lead| Mention::new(at..at + 1, vec![lead], By::You));
        }
        let gender = Gender::of_word(&token.key)?;
        let found = |ids| Mention { gender: Some(gender), ..Mention::new(at..at + 1, ids, By::Pronoun) };
        // Narration refers to what was narrated, and speech to what was said.
        let earlier = self
            .mentions_before(at)
            .filter(|it| self.is_third_person(it) && self.is_narrated(it) == token.is_narration());
        if let Some(topic) = cast.topic {
            let leads = earlier.clone().find(|it| it.is_named() && self.clause_led_by(it).is_some());
            // In "Tom is her nephew" she is not Tom.
            let leads = leads.filter(|it| {
                self.clause_led_by(it).is_some_and(|it| self.syntax.lemma(it.verb) != "be" || !it.tokens.contains(&at))
            });
            let is_person = gender != Gender::It && (leads.is_some() || self.campaign[topic].kind.is_person());
            return is_person.then(|| found(leads.map_or(vec![topic], |it| it.ids.clone())));
        }
        if matches!(gender, Gender::They | Gender::It) {
            let mut latest = earlier.clone().take(1).chain(self.focus_at(at)).filter_map(Mention::id);
            return latest.find(|id| self.known(*id).goes_by(gender) && token.is_narration()).map(|id| found(vec![id]));
        }
        // In "Tom runs him through" he is not Tom, who would be "himself".
        let is_object = self.syntax.headed_by(at).is_some_and(|it| self.syntax[it].role == Role::Object);
        let clause = self.syntax.clause_at(at).filter(|_| is_object && !token.key.ends_with("self"));
        let subject = clause.and_then(|it| self.meant_by(*it.subjects.first()?));
        let doer = subject.and_then(Mention::id);
        let is_doer =
            |it: &Mention| subject.is_some_and(|own| own.tokens == it.tokens) || doer.is_some() && it.id() == doer;
        let mut fitting = earlier.filter(|it| self.may_be(it, gender) && !is_doer(it));
        // Of two in one sentence, the first is the likelier: it is usually the subject.
        let sentence_of = |mention: &Mention| self.prose().tokens[mention.tokens.start].sentence;
        let antecedent = fitting.next().map(|nearest| {
            let is_owner = |it: &&Mention| self.syntax.word(it.last()).is_owner && self.clause_led_by(it).is_none();
            fitting
                .take_while(|it| sentence_of(it) == sentence_of(nearest))
                .filter(|it| !is_owner(it))
                .last()
                .unwrap_or(nearest)
        });
        let only = |ids: &[EntityId], is_here: bool| {
            let fits = |id: &EntityId| {
                Some(*id) != doer
                    && self.is_npc(*id)
                    && self.known(*id).may_go_by(gender)
                    && cast.present.contains(id) == is_here
            };
            Some(ids.iter().copied().filter(fits).collect::<Vec<_>>()).filter(|fits| fits.len() == 1)
        };
        let unnamed = || match token.is_narration() {
            true => only(&cast.named, true).or_else(|| only(&cast.present, true)),
            false => only(&cast.named, false),
        };
        Some(found(antecedent.map(|mention| mention.ids.clone()).or_else(unnamed).unwrap_or_default()))
    }

    /// The phrase that has its head here, if that is a word for a person. `next` is the next name in the text.
    fn description(&self, head: usize, next: Option<&Mention>) -> Option<Mention> {
        let (syntax, token) = (&self.syntax, &self.prose().tokens[head]);
        let id = syntax.headed_by(head).filter(|_| syntax.tag(head).is_noun() && !syntax.word(head).is_plural)?;
        let acts = || {
            let verb =
                syntax.clause_at(head).filter(|_| syntax[id].role == Role::Subject).map(|it| syntax.lemma(it.verb));
            verb.is_some_and(|verb| [&HUMAN_VERBS, &POSTURE_VERBS, &SPEECH_VERBS].iter().any(|verbs| verbs.has(verb)))
                || syntax.key(head + 1) == "who"
        };
        let is_person = match syntax.word(head).sort {
            Sort::Person => token.shape != Shape::Upper || token.opens,
            sort => sort == Sort::Doer && acts(),
        };
        let is_kept = |it: &&Mention| it.by != By::Name(Certainty::Faint);
        let floor = self.mentions.iter().rev().take(6).find(is_kept).map_or(0, |it| it.tokens.end);
        let tokens = is_person.then(|| syntax[id].tokens.start.max(floor)..head + 1)?;
        let gender = tokens
            .clone()
            .rev()
            .filter(|at| !PERSONS.has(syntax.key(*at)))
            .find_map(|at| Gender::of_word(syntax.key(at)));
        let found =
            |ids: Option<EntityId>, by| Mention { gender, ..Mention::new(tokens.clone(), Vec::from_iter(ids), by) };
        let renamed = match (syntax[id].role, next.and_then(|name| Some((name, self.phrase_of(name)?)))) {
            (Role::Gloss(host), _) => self.mention_at(syntax[host].head),
            (_, Some((name, phrase))) if syntax[phrase].role == Role::Gloss(id) => Some(name),
            (_, Some((name, _)))
                if name.tokens.start == head + 2 && matches!(syntax.key(head + 1), "named" | "called") =>
            {
                Some(name)
            }
            _ => None,
        };
        Some(match (renamed, self.relative(id, gender)) {
            (Some(name), _) => found(self.person(name), By::Description),
            (None, Some(relative)) => found(Some(relative), By::Kinship),
            (None, None) => found(self.described(id, gender), By::Description),
        })
    }

    /// The one person whom the notes make "his daughter".
    fn relative(&self, phrase: PhraseId, gender: Option<Gender>) -> Option<EntityId> {
        let relation = Relation::of_word(self.syntax.key(self.syntax[phrase].head))?;
        let of = self.person(self.mention_at(self.syntax[self.syntax[phrase].owner?].head)?)?;
        // The tie may be written only in the relative's own note. In a large campaign, too many notes would have to be read.
        let (campaign, name) =
            (self.campaign, self.campaign[of].name.split(' ').find(|word| !TITLES.has(&fold(word)))?);
        let everyone = campaign.of_kind(Kind::Npc).take(if self.cast.topic.is_none() { MOST_RELATIVES } else { 0 });
        let naming = everyone.filter(|id| campaign.passages(*id).any(|it| campaign[it].text.contains(name)));
        let others = self.cast.present.iter().copied().chain([of]).chain(naming).flat_map(|id| &self.known(id).facts);
        let fits = |id: &EntityId| gender.is_none_or(|gender| self.known(*id).may_go_by(gender));
        only(
            others
                .filter_map(|known| known.relative_of(of))
                .filter(|(_, own)| *own == relation)
                .map(|(id, _)| id)
                .filter(fits),
        )
    }

    /// The one person, here or already named, whom "the ..." fits.
    fn described(&self, phrase: PhraseId, gender: Option<Gender>) -> Option<EntityId> {
        let (syntax, tokens) = (&self.syntax, &self.syntax[phrase].tokens);
        let (head, word) = (syntax[phrase].head, syntax.key(syntax[phrase].head));
        if syntax.key(tokens.start) != "the" || !self.prose().tokens[head].is_narration() {
            return None;
        }
        let earlier = self.mentions_before(tokens.start).filter(|it| self.is_narrated(it));
        let fits = |id: &EntityId| {
            let known = self.known(*id);
            let was_named = earlier.clone().any(|it| it.id() == Some(*id));
            // A scene has any number of guards, but one surgeon. And "the desk sergeant" is another sergeant.
            let is_one = !TRADES.groups(word).iter().any(|trade| CROWDED_TRADES.has(trade));
            let is_picked_out = (was_named || is_one || self.cast.named.contains(id))
                && syntax.tag(head - 1) != Tag::Noun
                || SPECIES.has(self.prose().key_before(head, 1));
            gender.is_none_or(|gender| known.may_go_by(gender))
                && (known.is(Aspect::Species, SPECIES.groups(word))
                    || PERSON_NOUNS.has(word) && was_named && gender.is_some_and(|gender| known.goes_by(gender))
                    || is_picked_out && known.is(Aspect::Trade, TRADES.groups(word))
                    || known.epithets.contains(&stem(word)))
        };
        let is_introduced = earlier.clone().any(|it| it.ids.is_empty() && syntax.key(it.last()) == word);
        let around = earlier.clone().filter_map(Mention::id).chain(self.cast.present.iter().copied());
        only(around.filter(|id| self.is_npc(*id)).filter(fits)).filter(|_| !is_introduced)
    }
}

fn only(mut ids: impl Iterator<Item = EntityId>) -> Option<EntityId> {
    ids.next().filter(|first| ids.all(|other| other == *first))
}
