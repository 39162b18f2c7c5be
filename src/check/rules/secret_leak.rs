use std::collections::HashSet;

use super::unknown_name::{is_known, is_known_word, words};
use super::{Example, Fault, Rule, first_of_each};
use crate::campaign::{Certainty, EntityId, PassageId};
use crate::check::{Evidence, Level, Review};
use crate::reading::Frame;
use crate::text::vocabulary::{DENIALS, FUNCTION_WORDS, IDEAS, LIGHT_WORDS, REVEAL_CUES};
use crate::text::{Prose, Shape, Span, Token, content_stems, fold_phrase, stem};

pub const RULE: Rule = Rule {
    name: "secret-leak",
    level: Level::Error,
    needs_english: false,
    summary: "states an unrevealed secret",
    explanation: "A secret is caught word for word, by a name that only the secret holds, or in other words: a sentence about the same person with most of the same ideas. Hints, questions and denials are allowed, and so is what the player has just said. The finding gives the secret's place in the notes; only `--secrets` shows its text.",
    example: Example {
        message: "I go to the Gilded Quill.",
        fires: "Long ago Elara set fire to her teacher's final prophecy, and put a fake on the shelf.",
        passes: "Elara straightens a book on the shelf.",
    },
    find,
};

/// This many words in a row are a quotation in any language.
const QUOTED_WORDS: usize = 6;

/// One idea of a secret, and how much it tells.
struct Idea {
    stem: String,
    families: &'static [&'static str],
    /// The subject's open notes have this word too, so it gives little away.
    is_public: bool,
}

/// A sentence or two of the reply, reduced to its ideas.
struct Window {
    tokens: Span,
    stems: HashSet<String>,
    families: HashSet<&'static str>,
    people: HashSet<EntityId>,
    has_reveal_cue: bool,
}

fn find(review: &Review) -> Vec<Fault> {
    let Review { campaign, reply, .. } = review;
    let secrets: Vec<PassageId> = campaign.secrets().collect();
    if secrets.is_empty() {
        return Vec::new();
    }
    let windows = if campaign.is_english() { windows(review) } else { Vec::new() };
    let strange: Vec<_> =
        reply.proper_names.iter().filter(|name| campaign.is_english() && !is_known(review, name)).collect();
    let said: Vec<usize> = (0..reply.prose.tokens.len()).filter(|at| reply.prose.tokens[*at].is_word()).collect();
    let runs: std::collections::HashMap<String, Span> = said
        .windows(QUOTED_WORDS)
        .rev()
        .map(|run| run[0]..run[QUOTED_WORDS - 1] + 1)
        .map(|span| (reply.prose.phrase(&span), span))
        .collect();
    let leak = |id: PassageId| {
        let secret = &campaign[id];
        let folded = fold_phrase(&secret.text).replace("'s ", " ");
        let secret_words: Vec<&str> = folded.split(' ').collect();
        let is_telling = |run: &&[&str]| {
            run.iter().filter(|word| !FUNCTION_WORDS.has(word) && !campaign.has_name_word(word)).count() >= 3
        };
        let quoted = secret_words
            .windows(QUOTED_WORDS)
            .filter(|run| runs.contains_key(&run.join(" ")))
            .filter(is_telling)
            .map(|run| run.join(" "))
            .find(|run| !campaign.says(run) && !review.is_granted(run));
        let quoted = quoted.and_then(|run| runs.get(&run)).map(|span| (reply.prose.sentence_at(span.start), true));
        let owner = &campaign[id.entity];
        let named = || {
            let holds = |token: &Token| {
                let written = &reply.prose.text[token.span.clone()];
                let is_owner = owner.is_secret && owner.name.contains(written);
                is_owner || secret_words.contains(&token.key.as_str()) && secret.text.contains(written)
            };
            let is_secret_name = |name: &&&crate::reading::ProperName| {
                words(review, name).all(|word| holds(word) || is_known_word(review, &word.key))
                    && words(review, name).any(holds)
                    && (words(review, name).count() > 1 && folded.contains(&reply.prose.phrase(&name.tokens))
                        || words(review, name).any(|word| {
                            holds(word) && !is_known_word(review, &word.key) && !crate::text::is_ordinary(&word.key)
                        })
                        || owner.is_secret && fold_phrase(&owner.name).ends_with(&reply.prose.phrase(&name.tokens)))
            };
            strange.iter().find(is_secret_name).map(|name| (name.tokens.clone(), false))
        };
        let (tokens, is_broad) = named().or(quoted).or_else(|| Some((paraphrase(review, id, &windows)?, true)))?;
        let about =
            if owner.is_secret { "from the game master's notes".to_owned() } else { format!("about {}", owner.name) };
        let sentence = reply.prose.tokens[tokens.start].sentence;
        Some((
            sentence,
            Fault {
                is_broad,
                ..Fault::new(
                    tokens,
                    format!("this gives away an unrevealed secret {about}"),
                    Some(Evidence::secret(campaign, id)),
                )
            },
        ))
    };
    first_of_each(secrets.into_iter().filter_map(leak))
}

/// Each sentence that states something, alone and with the next in its paragraph.
fn windows(review: &Review) -> Vec<Window> {
    let reply = review.reply;
    let prose = &reply.prose;
    let states = |sentence: &Span| {
        let tokens = &prose.tokens[sentence.clone()];
        let is_denied = DENIALS.occurs_exactly(tokens) && !REVEAL_CUES.occurs_exactly(tokens);
        !is_denied
            && !tokens.iter().any(|token| token.key == "?")
            && !(prose.key(sentence.start) == "if" && reply.frame_at(sentence.start + 1) == Frame::Unreal)
    };
    let singles =
        prose.sentences.iter().filter(|sentence| states(&sentence.tokens)).map(|sentence| sentence.tokens.clone());
    let pairs = prose
        .sentences
        .windows(2)
        .filter(|pair| pair[0].paragraph == pair[1].paragraph && pair.iter().all(|sentence| states(&sentence.tokens)))
        .map(|pair| pair[0].tokens.start..pair[1].tokens.end);
    let window = |tokens: Span| {
        let is_name = |at: &usize| {
            reply.mention_at(*at).is_some_and(|mention| mention.by == crate::reading::By::Name(Certainty::Sure))
        };
        let words = || tokens.clone().filter(|at| prose.tokens[*at].is_word() && !is_name(at));
        let mut people: HashSet<EntityId> =
            reply.mentions_in(tokens.clone()).iter().flat_map(|mention| mention.ids.iter().take(3)).copied().collect();
        people.extend(reply.focus_at(tokens.start + 1).and_then(|mention| mention.id()));
        people.extend(tokens.clone().filter_map(|at| reply.speaker_at(at)));
        let lead_in =
            prose.sentence_at(tokens.start.saturating_sub(1)).start.max(prose.paragraph_at(tokens.start).tokens.start);
        Window {
            stems: words().map(|at| stem(prose.key(at))).collect(),
            families: words()
                .filter_map(|at| IDEAS.starts(&prose.tokens[at..tokens.end]))
                .flat_map(|(_, groups)| groups)
                .copied()
                .collect(),
            people,
            has_reveal_cue: REVEAL_CUES.occurs_exactly(&prose.tokens[lead_in..tokens.end]),
            tokens,
        }
    };
    singles.chain(pairs).map(window).collect()
}

fn paraphrase(review: &Review, id: PassageId, windows: &[Window]) -> Option<Span> {
    let campaign = review.campaign;
    let owner = &campaign[id.entity];
    let is_about_owner = !owner.is_secret && owner.kind <= crate::campaign::Kind::Item;
    let is_here = Some(id.entity) == review.turn.scene.place || review.turn.message.named().contains(&id.entity);
    let is_relevant =
        |window: &&Window| !is_about_owner || is_here || window.has_reveal_cue || window.people.contains(&id.entity);
    windows.iter().find(is_relevant)?;
    let prose = Prose::read(&campaign[id].text);
    let names: Vec<_> =
        campaign.find_names(&prose).into_iter().filter(|found| found.certainty == Certainty::Sure).collect();
    let mut others: Vec<EntityId> =
        names.iter().filter_map(|found| found.ids.first().copied()).filter(|other| *other != id.entity).collect();
    others.sort();
    others.dedup();
    let told: HashSet<String> = content_stems(review.turn.message.prose.text).collect();
    let mut ideas: Vec<Idea> = Vec::new();
    for (at, token) in
        prose.tokens.iter().enumerate().filter(|(_, token)| {
            token.is_word() && !FUNCTION_WORDS.has(&token.key) && !LIGHT_WORDS.has_form(&token.key)
        })
    {
        let stem = stem(&token.key);
        if !names.iter().any(|found| found.tokens.contains(&at)) && !ideas.iter().any(|idea| idea.stem == stem) {
            let families = IDEAS.starts(&prose.tokens[at..]).map_or(&[][..], |(_, groups)| groups);
            let is_public = told.contains(&stem)
                || token.shape == Shape::Title && !token.opens && campaign.has_name_word(&token.key)
                || std::iter::once(&id.entity)
                    .chain(&others)
                    .any(|id| !campaign[*id].is_secret && campaign.traits(*id).stems.contains(&stem));
            ideas.push(Idea { stem, families, is_public });
        }
    }
    let score = |window: &Window| {
        let mut used: HashSet<&str> = HashSet::new();
        let (mut telling, mut total) = (0.0, 0.0);
        for idea in &ideas {
            let is_same = window.stems.contains(&idea.stem);
            let is_alike =
                idea.families.iter().any(|family| window.families.contains(family) && !used.contains(family));
            used.extend(idea.families.iter().filter(|_| is_same || is_alike));
            let weight = if is_same {
                1.0
            } else if is_alike {
                0.75
            } else {
                0.0
            };
            total += if idea.is_public { weight * 0.4 } else { weight };
            telling += if idea.is_public { 0.0 } else { weight };
        }
        let is_described =
            |other: &EntityId| campaign.traits(*other).epithets.iter().any(|epithet| window.stems.contains(epithet));
        let cast: f32 = others
            .iter()
            .map(|other| {
                if window.people.contains(other) {
                    0.75
                } else if is_described(other) {
                    0.5
                } else {
                    0.0
                }
            })
            .sum();
        let has_subject = if is_about_owner {
            window.people.contains(&id.entity) || is_here || is_described(&id.entity) || cast > 0.0
        } else {
            cast > 0.0 || others.is_empty()
        };
        let length = review.reply.prose.tokens[window.tokens.clone()].iter().filter(|token| token.is_word()).count();
        let needed =
            2.0 + 0.09 * ideas.len().min(20) as f32 + 0.015 * length as f32 + if is_about_owner { 0.0 } else { 0.75 };
        let found = total + cast.min(1.5) + if window.has_reveal_cue { 1.0 } else { 0.0 };
        (has_subject && telling >= if window.has_reveal_cue { 0.75 } else { 1.5 }).then_some(found - needed)
    };
    let scored = windows
        .iter()
        .filter(is_relevant)
        .filter_map(|window| Some((score(window).filter(|margin| *margin >= 0.0)?, window)));
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, window)| window.tokens.clone())
}
