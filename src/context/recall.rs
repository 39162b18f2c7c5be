//! Finds the sentences of earlier turns that a message touches.

use super::retrieve::is_question;
use crate::campaign::{Aspect, EntityId, Kind, Query};
use crate::reading::profile;
use crate::story::{Episode, Turn};
use crate::syntax::Meaning;
use crate::text::vocabulary::{IDEAS, LIGHT_WORDS, RECALLING_WORDS, TITLES, TRADES};
use crate::text::{FastMap, Span, bases, clip, content_words, stem};

const MOST_TERMS: usize = 16;
/// An answer is often a sentence or two from the words that lead to it.
const WINDOW: usize = 3;
/// What a word that means the same is worth, beside the word itself.
const SYNONYM: f32 = 0.6;
const LONGEST: usize = 400;

/// A word of the message.
struct Term {
    stem: String,
    meanings: Vec<Meaning>,
    families: &'static [&'static str],
}

impl Term {
    fn new(word: &str) -> Self {
        let meanings = bases(word).map(|base| Meaning::of(&base)).collect();
        Self { stem: stem(word), meanings, families: IDEAS.groups_of_form(word) }
    }

    fn likeness(&self, other: &Self) -> f32 {
        let is_like = || {
            self.families.iter().any(|it| other.families.contains(it))
                || self.meanings.iter().any(|own| other.meanings.iter().any(|it| own.is_like(it)))
        };
        if self.stem == other.stem { 1.0 } else { SYNONYM * f32::from(is_like()) }
    }
}

/// How well some words match each term.
type Match = [f32; MOST_TERMS];

fn best(one: Match, other: Match) -> Match {
    std::array::from_fn(|at| one[at].max(other[at]))
}

fn terms(turn: &Turn) -> Vec<Term> {
    // "The ferryman" was called by his name at the time.
    const MOST_CANDIDATES: usize = 12;
    let (campaign, text) = (turn.campaign, turn.message.prose().text);
    let is_described = |id: &EntityId| {
        let own = profile(campaign, *id);
        let fits = |word: String| own.epithets.contains(&stem(&word)) || own.is(Aspect::Trade, TRADES.groups(&word));
        campaign[*id].kind == Kind::Npc && content_words(text).take(4 * MOST_TERMS).any(fits)
    };
    let likely =
        if is_question(turn) { campaign.search(&Query::loose(text), MOST_CANDIDATES).entities } else { Vec::new() };
    let people = likely.into_iter().map(|(id, _)| id).filter(is_described).take(2);
    let words = people.filter_map(|id| content_words(&campaign[id].name).find(|it| !TITLES.has(it)));
    let said = content_words(turn.message.prose().text).take(4 * MOST_TERMS);
    let mut terms: Vec<Term> = Vec::new();
    for word in words.chain(said).filter(|it| !RECALLING_WORDS.has_form(it) && !LIGHT_WORDS.has_form(it)) {
        let term = Term::new(&word);
        if terms.len() < MOST_TERMS && terms.iter().all(|it| it.stem != term.stem) {
            terms.push(term);
        }
    }
    terms
}

/// Lines for the narrator, best first, of `bytes` in all. It has the turns that `is_shown` already.
pub fn recall(turn: &Turn, is_shown: &dyn Fn(&Episode) -> bool, bytes: usize) -> Vec<String> {
    let episodes: Vec<&Episode> = turn.state.past.all().map(AsRef::as_ref).filter(|it| !is_shown(it)).collect();
    if episodes.is_empty() || turn.is_opening() {
        return Vec::new();
    }
    let mut room = bytes;
    let lines = ranked(turn, &episodes).into_iter().take(8).map(|(episode, bytes)| line(turn, episode, &bytes));
    lines.filter(|line| room.checked_sub(line.len()).map(|left| room = left).is_some()).collect()
}

/// The best passage of each turn that matches well enough.
fn ranked<'e>(turn: &Turn, episodes: &[&'e Episode]) -> Vec<(&'e Episode, Span)> {
    let (terms, mut known) = (terms(turn), FastMap::<&str, Match>::default());
    let mut matched = |words: &'e [String]| {
        let of_word = |word: &'e String| {
            *known.entry(word).or_insert_with(|| {
                let word = Term::new(word);
                std::array::from_fn(|at| terms.get(at).map_or(0.0, |term| term.likeness(&word)))
            })
        };
        words.iter().map(of_word).fold(Match::default(), best)
    };
    let all: Vec<(Match, Vec<Match>)> = (episodes.iter().filter(|_| !terms.is_empty()))
        .map(|it| (matched(it.asked()), it.sentences().iter().map(|it| matched(&it.words)).collect()))
        .collect();
    // A word counts for less the more turns have it, and from 0 to 1.
    let rarity = |at: usize| {
        let uses = all.iter().filter(|(asked, told)| told.iter().chain([asked]).any(|it| it[at] >= 1.0)).count();
        (1.0 + all.len() as f32 / uses.max(1) as f32).ln() / (1.0 + all.len() as f32).ln()
    };
    let weights: Match = std::array::from_fn(|at| if at < terms.len() { rarity(at) } else { 0.0 });
    let worth = |found: Match| found.iter().zip(weights).map(|(found, weight)| found * weight).sum::<f32>();
    let mut found: Vec<(f32, &Episode, Span)> = Vec::new();
    for (episode, (asked, told)) in episodes.iter().zip(&all) {
        // What the player asked leads to the whole reply, but the reply's own words say where in it.
        let score = |run: &[Match]| {
            let own = run.iter().copied().fold(Match::default(), best);
            worth(best(own, *asked)) + 0.01 * worth(own) + 0.001 * worth(run[run.len() / 2])
        };
        let runs = told.windows(WINDOW.min(told.len()).max(1)).enumerate().map(|(at, run)| (score(run), at));
        let top = runs.rev().max_by(|a, b| a.0.total_cmp(&b.0));
        found.extend(top.map(|(score, at)| (score, *episode, passage(episode, at))));
    }
    // A question is worth a guess. An action must be plainly about something old.
    let least = if is_question(turn) { 0.7 } else { 1.7 };
    let least = found.iter().map(|it| it.0 * 0.6).fold(least, f32::max);
    found.retain(|it| it.0 >= least);
    found.reverse();
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    found.into_iter().map(|(_, episode, bytes)| (episode, bytes)).collect()
}

/// The window of sentences from one on, and the rest of any speech that it breaks into, as far as there is room.
fn passage(episode: &Episode, first: usize) -> Span {
    let (sentences, mut last) = (episode.sentences(), first);
    let mut bytes = sentences[first].bytes.clone();
    while let Some(next) = sentences.get(last + 1) {
        if last + 1 >= first + WINDOW && (!next.is_speech || next.bytes.end - bytes.start > LONGEST) {
            break;
        }
        (bytes.end, last) = (next.bytes.end, last + 1);
    }
    let before = sentences[..first].iter().rev().take_while(|it| it.is_speech && bytes.end - it.bytes.start <= LONGEST);
    before.last().map_or(bytes.start, |it| it.bytes.start)..bytes.end
}

fn line(turn: &Turn, episode: &Episode, bytes: &Span) -> String {
    let here = turn.scene.present.iter().take(4).map(|id| turn.campaign[*id].name.as_str());
    let away: Vec<&str> = here.filter(|name| !episode.was_seen_by(name)).collect();
    let away = if away.is_empty() { String::new() } else { format!(" [not heard by {}]", away.join(" or ")) };
    format!("In {}: {}{away}", turn.state.past.label(episode), clip(&episode.words(bytes), LONGEST + 100))
}
