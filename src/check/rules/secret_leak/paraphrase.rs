//! Finds a secret told in other words, by counting the ideas that a sentence shares with it.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::campaign::{Campaign, Certainty, EntityId, Kind, PassageId};
use crate::check::Review;
use crate::reading::By;
use crate::text::vocabulary::{
    DENIALS, EXPOSITION_CUES, FUNCTION_WORDS, IDEAS, LIGHT_WORDS, NAME_HEADS, REVEAL_CUES, TITLES, TRADES,
};
use crate::text::{Clitic, Prose, Span, Tense, content_stems, finite_verb, stem};

// What each kind of agreement between a sentence and a secret is worth.
const SAME_WORD: f32 = 1.0;
const SAME_IDEA: f32 = 0.8;
/// A word that the open notes or the player use too gives less away.
const PUBLIC_SHARE: f32 = 0.35;
const OTHER_PERSON: f32 = 0.8;
/// Two telling words side by side, as the secret has them.
const SAME_PAIR: f32 = 1.0;
const REVEAL_CUE: f32 = 0.8;
// A long secret and a long sentence share more words by chance, so the bar rises with both.
const BAR: f32 = 1.4;
const BAR_PER_IDEA: f32 = 0.06;
const BAR_PER_WORD: f32 = 0.012;
/// Added when the sentence does not refer to whom the secret is about.
const BAR_UNATTACHED: f32 = 0.8;
/// Added when the sentence only shows what is happening now.
const BAR_ACTION: f32 = 1.2;

/// A sentence or two of the reply, reduced to its ideas.
struct Window {
    tokens: Span,
    length: usize,
    stems: FxHashSet<String>,
    pairs: FxHashSet<[String; 2]>,
    families: FxHashSet<&'static str>,
    /// Who speaks of themselves here.
    confessor: Option<EntityId>,
    people: FxHashSet<EntityId>,
    /// The stems of words that could stand for someone: "the surgeon", "the gang".
    descriptions: FxHashSet<String>,
    has_reveal_cue: bool,
    /// It explains or looks beyond the moment, as a secret does and plain action does not.
    is_exposition: bool,
}

struct Idea {
    stem: String,
    families: &'static [&'static str],
    /// The player has said it, or it is a name.
    is_common: bool,
    /// Its token in the secret.
    at: usize,
}

/// Reading what the open notes say of someone is slow, so a first pass assumes the worst.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pass {
    Worst,
    Exact,
}

/// The reply, as every secret is compared with it.
struct Telling<'a> {
    campaign: &'a Campaign,
    place: Option<EntityId>,
    /// The stems of the player's words.
    told: FxHashSet<String>,
    windows: Vec<Window>,
    /// Those of all the windows.
    stems: FxHashSet<String>,
    families: FxHashSet<&'static str>,
}

struct Secret {
    owner: EntityId,
    idea_count: usize,
    /// Those of its ideas that the reply has too.
    ideas: Vec<Idea>,
    /// Who and what else it names.
    others: Vec<EntityId>,
}

/// Each sentence that states something, alone and with the next in its paragraph.
fn windows(review: &Review) -> Vec<Window> {
    let prose = &review.reply.prose;
    let states = |sentence: &Span| {
        prose.key(sentence.start) != "if" && !prose.tokens[sentence.clone()].iter().any(|token| token.key == "?")
    };
    let singles = prose.sentences.iter().map(|sentence| sentence.tokens.clone()).filter(states);
    let pairs = prose
        .sentences
        .windows(2)
        .filter(|pair| pair[0].paragraph == pair[1].paragraph && pair.iter().all(|sentence| states(&sentence.tokens)));
    singles
        .chain(pairs.map(|pair| pair[0].tokens.start..pair[1].tokens.end))
        .map(|tokens| Window::new(review, tokens))
        .collect()
}

impl Window {
    fn new(review: &Review, tokens: Span) -> Self {
        let reply = review.reply;
        let prose = &reply.prose;
        let is_name = |at: usize| reply.mention_at(at).is_some_and(|mention| mention.by == By::Name(Certainty::Sure));
        let is_denied = |at: usize| {
            (1..=3)
                .map(|back| prose.key_before(at, back))
                .take_while(|key| !matches!(*key, "," | "but" | "and" | ":" | ";"))
                .any(|key| DENIALS.has(key))
        };
        let words: Vec<usize> =
            tokens.clone().filter(|at| prose.tokens[*at].is_word() && !is_name(*at) && !is_denied(*at)).collect();
        let mut people: FxHashSet<EntityId> =
            reply.mentions_in(tokens.clone()).iter().flat_map(|mention| mention.ids.iter().take(3)).copied().collect();
        people.extend(reply.focus_at(tokens.start + 1).and_then(|mention| mention.id()));
        people.extend(tokens.clone().filter_map(|at| reply.speaker_at(at)));
        let lead_in =
            prose.sentence_at(tokens.start.saturating_sub(1)).start.max(prose.paragraph_at(tokens.start).tokens.start);
        Self {
            length: words.len(),
            pairs: words
                .windows(2)
                .filter(|pair| pair[0] + 1 == pair[1])
                .map(|pair| [stem(prose.key(pair[0])), stem(prose.key(pair[1]))])
                .collect(),
            confessor: tokens
                .clone()
                .filter(|at| prose.tokens[*at].is(&["i", "my"]))
                .find_map(|at| reply.speaker_at(at)),
            stems: words.iter().map(|at| stem(prose.key(*at))).collect(),
            families: words
                .iter()
                .filter_map(|at| IDEAS.starts(&prose.tokens[*at..tokens.end]))
                .flat_map(|(_, groups)| groups)
                .copied()
                .collect(),
            people,
            descriptions: words
                .iter()
                .map(|at| prose.key(*at))
                .filter(|word| [&TRADES, &TITLES, &NAME_HEADS].iter().any(|list| list.has_form(word)))
                .map(stem)
                .collect(),
            is_exposition: EXPOSITION_CUES.occurs_exactly(&prose.tokens[tokens.clone()])
                || tokens.clone().any(|at| {
                    prose.tokens[at].clitic == Clitic::Would
                        || prose.key(at) == "who" && prose.key_before(at, 1) == ","
                        || matches!(prose.key_before(at, 1), "i" | "he" | "she")
                            && finite_verb(prose.key(at)) == Some(Tense::Past)
                            && (reply.tense == Tense::Present || !prose.tokens[at].is_narration())
                }),
            has_reveal_cue: REVEAL_CUES.occurs_exactly(&prose.tokens[lead_in..tokens.end]),
            tokens,
        }
    }
}

impl Idea {
    fn is_among(&self, stems: &FxHashSet<String>, families: &FxHashSet<&str>) -> bool {
        stems.contains(&self.stem) || self.families.iter().any(|family| families.contains(family))
    }
}

impl Secret {
    fn read(reply: &Telling, id: PassageId) -> Self {
        let Telling { campaign, told, .. } = reply;
        let prose = Prose::read(&campaign[id].text);
        let names: Vec<_> =
            campaign.find_names(&prose).into_iter().filter(|found| found.certainty == Certainty::Sure).collect();
        let mut others: Vec<EntityId> = names
            .iter()
            .filter_map(|found| found.ids.first().copied())
            .filter(|other| *other != id.entity && campaign[*other].kind != Kind::Pc)
            .collect();
        others.sort();
        others.dedup();

        let mut ideas: Vec<Idea> = Vec::new();
        for (at, token) in prose.tokens.iter().enumerate() {
            let is_light = !token.is_word() || FUNCTION_WORDS.has(&token.key) || LIGHT_WORDS.has_form(&token.key);
            if is_light || names.iter().any(|found| found.tokens.contains(&at)) {
                continue;
            }
            let stem = stem(&token.key);
            if !ideas.iter().any(|idea| idea.stem == stem) {
                let is_common = told.contains(&stem)
                    || (token.is_capitalised() && !token.opens && campaign.has_name_word(&token.key));
                let families = IDEAS.starts(&prose.tokens[at..]).map_or(&[][..], |(_, groups)| groups);
                ideas.push(Idea { stem, at, families, is_common });
            }
        }
        let idea_count = ideas.len();
        ideas.retain(|idea| idea.is_among(&reply.stems, &reply.families));
        Self { owner: id.entity, idea_count, ideas, others }
    }

    /// By how much a window clears the bar, if it does.
    fn margin(&self, reply: &Telling, window: &Window, pass: Pass) -> Option<f32> {
        self.ideas.iter().find(|idea| idea.is_among(&window.stems, &window.families))?;
        let campaign = reply.campaign;
        let is_public = |idea: &Idea| {
            let is_open =
                || !campaign[self.owner].is_hidden() && campaign.traits(self.owner).stems.contains(&idea.stem);
            idea.is_common || (pass == Pass::Exact && is_open())
        };
        let mut used: FxHashSet<&str> = FxHashSet::default();
        let (mut telling, mut public) = (0.0, 0.0);
        let (same, different): (Vec<&Idea>, Vec<&Idea>) =
            self.ideas.iter().partition(|idea| window.stems.contains(&idea.stem));
        for (idea, is_same) in
            same.into_iter().map(|idea| (idea, true)).chain(different.into_iter().map(|idea| (idea, false)))
        {
            if is_same || idea.families.iter().any(|family| window.families.contains(family) && !used.contains(family))
            {
                used.extend(idea.families);
                *(if is_public(idea) { &mut public } else { &mut telling }) +=
                    if is_same { SAME_WORD } else { SAME_IDEA };
            }
        }
        let is_described = |id: &EntityId| {
            !campaign[*id].is_hidden()
                && window
                    .descriptions
                    .iter()
                    .any(|word| pass == Pass::Worst || campaign.traits(*id).epithets.contains(word))
        };
        let is_meant = |id: &EntityId| window.people.contains(id) || is_described(id);
        let others = self.others.iter().filter(|id| is_meant(id)).count().min(2);
        // A hidden note is about those whom it names.
        let is_at_hand = |id: &EntityId| is_meant(id) || reply.place == Some(*id);
        let is_attached =
            is_at_hand(&self.owner) || (campaign[self.owner].is_hidden() && self.others.iter().any(is_at_hand));
        let shares_pair = self.ideas.windows(2).any(|pair| {
            pair[0].at + 1 == pair[1].at
                && !is_public(&pair[0])
                && !is_public(&pair[1])
                && window.pairs.contains(&[pair[0].stem.clone(), pair[1].stem.clone()])
        });
        let explains = window.is_exposition || window.has_reveal_cue || window.confessor == Some(self.owner);
        let found = telling
            + public * PUBLIC_SHARE
            + others as f32 * OTHER_PERSON
            + if shares_pair { SAME_PAIR } else { 0.0 }
            + if window.has_reveal_cue { REVEAL_CUE } else { 0.0 };
        let bar = BAR
            + BAR_PER_IDEA * self.idea_count.min(30) as f32
            + BAR_PER_WORD * window.length as f32
            + if is_attached { 0.0 } else { BAR_UNATTACHED }
            + if explains { 0.0 } else { BAR_ACTION };
        let fewest = if others > 0 && is_attached { SAME_IDEA } else { 2.0 * SAME_IDEA };
        (telling >= fewest && found >= bar).then_some(found - bar)
    }
}

/// Each secret that the reply tells, with the words that do.
pub(super) fn find(review: &Review) -> FxHashMap<PassageId, Span> {
    let Review { campaign, turn, .. } = review;
    let (windows, named) = (windows(review), turn.message.named());
    // A large vault has thousands of secrets; only those near the scene can be hinted at loosely.
    let takes_all = campaign.secrets().len() <= 200 || windows.iter().any(|window| window.has_reveal_cue);
    let is_at_hand = |id: &PassageId| {
        let owner = &campaign[id.entity];
        owner.is_hidden()
            || owner.kind > Kind::Item
            || turn.scene.place == Some(id.entity)
            || turn.scene.present.contains(&id.entity)
            || named.contains(&id.entity)
            || windows.iter().any(|window| window.people.contains(&id.entity))
    };
    let ids: Vec<PassageId> = campaign.secrets().filter(|id| takes_all || is_at_hand(id)).collect();
    let reply = Telling {
        campaign,
        place: turn.scene.place,
        told: content_stems(turn.message.prose.text).collect(),
        stems: windows.iter().flat_map(|window| window.stems.clone()).collect(),
        families: windows.iter().flat_map(|window| window.families.clone()).collect(),
        windows,
    };
    let tell = |id: PassageId| {
        let secret = Secret::read(&reply, id);
        let suspect = reply.windows.iter().filter(|window| secret.margin(&reply, window, Pass::Worst).is_some());
        let cleared = suspect.filter_map(|window| Some((secret.margin(&reply, window, Pass::Exact)?, window)));
        cleared.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, window)| (id, window.tokens.clone()))
    };
    ids.into_par_iter().with_min_len(50).filter_map(tell).collect()
}
