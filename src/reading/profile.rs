//! Gathers what a note says of its subject, from its keys and from the claims in its prose.

use rayon::prelude::*;

use super::claims::{ages_in, aspects};
use super::{By, Claim, Mention, Reading, Says};
use crate::campaign::{
    Aspect, Campaign, EntityId, Fact, Field, Gender, Kind, Known, Origin, PassageId, Profile, Trait,
};
use crate::syntax::{Mode, Syntax, Tag};
use crate::text::vocabulary::{
    BODY_FEATURES, FIELDS, GENDERED, OTHER_PERSON_CUES, PLACE_KEEPERS, PLACE_KINDS, RANKS, TITLES,
};
use crate::text::{Prose, content_stems, fold_phrase};

const MOST_PASSAGES: usize = 200;

pub fn profile(campaign: &Campaign, id: EntityId) -> &Profile {
    let gatherer =
        || Gatherer { campaign, note: id, id: campaign.subject_of(id), profile: Profile::default(), votes: Vec::new() };
    campaign.profile_or(id, || gatherer().gather())
}

/// Reads on all cores the notes of those whom a long text names, which would else be read one by one.
pub fn prepare_profiles(campaign: &Campaign, text: &str, present: &[EntityId]) {
    const SHORTEST: usize = 1000;
    if text.len() >= SHORTEST {
        let names = campaign.find_names(&Prose::read(text)).into_iter().filter(|it| it.ids.len() == 1);
        let mut ids: Vec<EntityId> = names.flat_map(|it| it.ids).chain(present.iter().copied()).collect();
        ids.retain(|id| campaign[*id].kind.is_person());
        ids.sort_unstable();
        ids.dedup();
        // These are worked out on the pool, and so cannot be awaited there.
        ids.iter().take(1).for_each(|id| _ = campaign.whereabouts(*id));
        ids.into_par_iter().for_each(|id| _ = profile(campaign, id));
    }
}

struct Gatherer<'a> {
    campaign: &'a Campaign,
    note: EntityId,
    /// Whom it is about.
    id: EntityId,
    profile: Profile,
    /// Each word that implies their gender, with its line.
    votes: Vec<(Gender, usize)>,
}

impl Gatherer<'_> {
    fn add(&mut self, what: Trait, line: usize) {
        self.profile.facts.push(Known { about: self.id, what, line });
    }

    fn gather(mut self) -> Profile {
        let Self { campaign, id, .. } = self;
        let entity = &campaign[id];
        self.profile.epithets.extend(entity.aliases.iter().chain([&entity.name]).flat_map(|name| content_stems(name)));
        self.read_keys();
        let mut openings = 0;
        for passage in campaign.passages(self.note).take(MOST_PASSAGES) {
            let topic = campaign[passage].topic;
            let describes =
                matches!(topic, None | Some(Field::Role | Field::Description | Field::Appearance | Field::Species));
            let is_opening = describes && (openings < 2 || topic == Some(Field::Role));
            openings += usize::from(is_opening);
            self.profile.stems.extend(content_stems(&campaign[passage].labelled()));
            self.read_prose(passage, describes, is_opening);
        }
        if entity.kind.is_person() {
            self.choose_gender();
        }
        let keys = entity.facts.iter().flat_map(|fact| content_stems(&fact.text()).collect::<Vec<_>>());
        self.profile.stems.extend(keys.chain(self.profile.epithets.iter().cloned()));
        self.profile
    }

    fn read_keys(&mut self) {
        let Self { campaign, id, .. } = *self;
        let entity = &campaign[id];
        for &(kind, line) in campaign.kinds_of_place(id) {
            self.add(Trait::Is(Aspect::Kind, vec![kind]), line);
        }
        // "The Anchor Inn" may be called an inn, though its name alone contradicts nothing.
        let by_name = PLACE_KINDS.within(&fold_phrase(&format!("{} {}", entity.name, entity.aliases.join(" "))));
        if self.profile.contradicts_kind(&[]) && !by_name.is_empty() {
            self.add(Trait::Is(Aspect::Kind, by_name), entity.line);
        }
        // Under a heading, a few words are a value, and more are prose.
        let is_value = |fact: &&Fact| {
            fact.origin != Origin::Heading || fact.field != Field::Owner && fact.text().split(' ').count() <= 3
        };
        for fact in campaign[self.note].facts.iter().filter(is_value) {
            let text = fact.text();
            match fact.field {
                Field::Owner => {
                    let owners = campaign.referents(fact, id, Kind::PEOPLE).into_iter();
                    self.profile.facts.extend(owners.map(|about| Known {
                        about,
                        what: Trait::Owns(id),
                        line: fact.line,
                    }));
                }
                Field::Age => ages_in(&Syntax::read(&format!("aged {text}")))
                    .take(1)
                    .for_each(|(_, years)| self.add(Trait::Age(years), fact.line)),
                Field::Species | Field::Role | Field::Class | Field::Level if entity.kind.is_person() => {
                    for (aspect, list) in
                        aspects().filter(|(aspect, _)| (*aspect == Aspect::Species) == (fact.field == Field::Species))
                    {
                        let values = list.within(&fold_phrase(&unjoined(&text)));
                        self.profile.facts.extend((!values.is_empty()).then_some(Known {
                            about: id,
                            what: Trait::Is(aspect, values),
                            line: fact.line,
                        }));
                    }
                    self.profile.epithets.extend(content_stems(&text).take(8));
                }
                _ => {}
            }
        }
        for name in entity.aliases.iter().chain([&entity.name]).filter(|_| entity.kind.is_person()) {
            let phrase = fold_phrase(name);
            let title = phrase.split(' ').next().filter(|word| TITLES.has(word)).unwrap_or_default();
            self.votes
                .extend(Gender::of_word(title).filter(|_| *name == entity.name).map(|gender| (gender, entity.line)));
            if RANKS.has(title) {
                self.add(Trait::Is(Aspect::Title, RANKS.groups(title).to_vec()), entity.line);
            }
        }
    }

    /// A passage with its label where that is part of what it says: "Ann: sister", "Hair: red".
    fn statement(&self, id: PassageId) -> String {
        let passage = &self.campaign[id];
        let label = passage.label.as_deref().map(fold_phrase).unwrap_or_default();
        match passage.label {
            _ if BODY_FEATURES.has(&label) => format!("{label} is {}", passage.text),
            Some(_) if !FIELDS.has(&label) => passage.labelled(),
            _ => passage.text.clone(),
        }
    }

    /// Only a passage that `describes` says how they look. An opening one says who they are, often in fragments.
    fn read_prose(&mut self, passage: PassageId, describes: bool, is_opening: bool) {
        let Self { campaign, id, .. } = *self;
        let (text, line) = (self.statement(passage), campaign[passage].line);
        let reading = Reading::of_note(campaign, &text, id);
        let prose = reading.prose();
        let first = prose.sentences.first().filter(|_| is_opening).map_or(0..0, |it| it.tokens.clone());
        let is_own_word = |at: &usize| reading.mention_at(*at).is_none_or(|it| !it.is_named() || it.ids.contains(&id));
        self.profile.epithets.extend(
            first
                .filter(is_own_word)
                .filter(|at| !reading.syntax.word(*at).is_owner)
                .flat_map(|at| content_stems(prose.key(at))),
        );
        if !matches!(campaign[id].kind, Kind::Pc | Kind::Npc | Kind::Location) {
            return;
        }
        // After another's name, "her" may be theirs.
        let other = reading.mentions.iter().find(|it| it.is_named() && reading.is_person(it) && !it.ids.contains(&id));
        let is_own = |at: usize| {
            other.is_none_or(|it| at < it.tokens.start)
                && !OTHER_PERSON_CUES.occurs_exactly(&prose.tokens[prose.sentence_at(at).start..at])
        };
        // Being spoken of in an earlier sentence, as in "Tom's widow", gives nobody a share in what follows.
        let is_own_look = |at: usize| {
            let sentence = prose.sentence_at(at).start;
            let is_rival = |it: &Mention| {
                let is_other = it.is_named() && reading.is_person(it) && !it.ids.contains(&id);
                is_other && (it.tokens.start >= sentence || !reading.syntax.word(it.tokens.end - 1).is_owner)
            };
            !reading.mentions_in(0..at + 1).iter().any(is_rival)
                && !OTHER_PERSON_CUES.occurs_exactly(&prose.tokens[sentence..at])
        };
        let pronouns = reading
            .mentions
            .iter()
            .filter(|it| it.by == By::Pronoun && reading.is_narrated(it) && is_own(it.tokens.start));
        self.votes.extend(pronouns.filter_map(|it| Some((it.gender?, line))));
        for Claim { about, says, mode, by, tokens, .. } in reading.claims() {
            let (Some(about), Says::Is(what)) = (*about, says) else { continue };
            let is_wanted = match what {
                Trait::Pronoun(gender) => {
                    self.votes.extend((is_opening && about == id).then_some((*gender, line)));
                    false
                }
                Trait::Kin(..) => mode.is_factual() || *by == By::Description,
                Trait::HasKin(..) => about == id && mode.is_factual(),
                Trait::Looks(_) => {
                    // In "his face is framed by grey hair" the "by" brings in nobody.
                    let opener = prose.sentence_at(tokens.start).start;
                    let is_of_own_body =
                        reading.syntax.tag(opener) == Tag::Possessive && prose.key_before(tokens.start, 1) == "by";
                    describes && about == id && is_own_look(if is_of_own_body { opener } else { tokens.start })
                }
                Trait::Owns(_) => *mode == Mode::Stated || *by == By::Description && mode.is_factual(),
                Trait::Is(Aspect::Kind, _) => false,
                Trait::Is(Aspect::Species, _) if self.profile.values(Aspect::Species).next().is_some() => false,
                Trait::Is(..) | Trait::Age(_) => {
                    about == id && (is_opening && mode.is_factual() || *by != By::Description && *mode == Mode::Stated)
                }
            };
            if let Trait::Owns(place) = what
                && about == id
            {
                let trades = campaign.kinds_of_place(*place).iter().filter_map(|(kind, _)| PLACE_KEEPERS.group(kind));
                trades.for_each(|trade| self.add(Trait::Is(Aspect::Trade, vec![trade]), line));
            }
            self.profile.facts.extend(is_wanted.then(|| Known { about, what: what.clone(), line }));
        }
    }

    /// Stated pronouns, else a stated gender, else the note's own prose where it is of one mind.
    fn choose_gender(&mut self) {
        let entity = &self.campaign[self.note];
        if let Some(fact) = entity.fact(Field::Pronouns).or(entity.fact(Field::Gender)) {
            let stated = GENDERED.within(&fold_phrase(&fact.text())).into_iter().filter_map(|name| name.parse().ok());
            return stated.for_each(|gender| self.add(Trait::Pronoun(gender), fact.line));
        }
        let count = |gender| self.votes.iter().filter(|(own, _)| *own == gender).count();
        let wins = |gender| count(gender) > 3 * count(if gender == Gender::She { Gender::He } else { Gender::She });
        if let Some(&(gender, line)) =
            self.votes.iter().find(|(gender, _)| matches!(gender, Gender::She | Gender::He) && wins(*gender))
        {
            self.add(Trait::Pronoun(gender), line);
        }
    }
}

/// "GuardCaptain", as a tag has to be written.
fn unjoined(text: &str) -> String {
    let mut previous = ' ';
    let spaced =
        |c: char| [(std::mem::replace(&mut previous, c).is_lowercase() && c.is_uppercase()).then_some(' '), Some(c)];
    text.chars().flat_map(spaced).flatten().collect()
}
