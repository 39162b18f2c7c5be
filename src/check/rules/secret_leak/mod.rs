mod paraphrase;

use aho_corasick::AhoCorasick;
use rayon::prelude::*;

use super::unknown_name::{is_known, is_known_word, words};
use super::{Definition, Example, Fault, first_of_each};
use crate::campaign::PassageId;
use crate::check::{Evidence, Level, Review};
use crate::reading::ProperName;
use crate::text::vocabulary::FUNCTION_WORDS;
use crate::text::{FastMap, FastSet, Span, Token, fold_phrase, is_ordinary};

pub(super) const RULE: Definition = Definition {
    level: Level::Error,
    needs_english: false,
    summary: "states an unrevealed secret",
    explanation: "A secret is caught word for word, by a name that only the secret holds, or in other words: a sentence about the same person with most of the same ideas. Hints, questions and denials are allowed, and so is what the player has just said. The finding gives the secret's place in the notes; only `--secrets` shows its text.",
    example: Example {
        earlier: "",
        message: "I go to the Gilded Quill.",
        fires: "Long ago Elara set fire to her teacher's final prophecy, and put a fake on the shelf.",
        passes: "Elara straightens a book on the shelf.",
    },
    find,
};

/// This many words in a row are a quotation in any language.
const QUOTED_WORDS: usize = 6;

/// Each run of that many words in the reply, with the token at which it first starts.
type Runs<'a> = FastMap<&'a [&'a str], usize>;

fn find(review: &Review) -> Vec<Fault> {
    let Review { campaign, reply, .. } = review;
    let prose = reply.prose();
    if campaign.worded_secrets().is_empty() {
        return Vec::new();
    }
    let retold = if campaign.is_english() { paraphrase::find(review) } else { FastMap::default() };
    let is_strange = |name: &&ProperName| campaign.is_english() && !is_known(review, name);
    let strange: Vec<UnknownName> =
        reply.proper_names.iter().filter(is_strange).map(|name| UnknownName::new(review, name)).collect();
    let said: Vec<usize> = (0..prose.tokens.len()).filter(|at| prose.tokens[*at].is_word()).collect();
    let keys: Vec<&str> = said.iter().map(|at| prose.key(*at)).collect();
    let runs: Runs = keys.windows(QUOTED_WORDS).zip(said).rev().collect();
    let leak = |(id, folded): &(PassageId, String)| {
        let id = *id;
        let mut names = names_from_secret(review, &strange, id, folded).into_iter();
        let name = names.next();
        let is_broad = name.is_none();
        let tokens = name.or_else(|| quotation(review, folded, &runs)).or_else(|| retold.get(&id).cloned())?;
        let owner = &campaign[id.entity];
        let about =
            if owner.is_hidden() { "from the game master's notes".to_owned() } else { format!("about {}", owner.name) };
        let fault = Fault::new(
            tokens,
            format!("this gives away an unrevealed secret {about}"),
            Some(Evidence::secret(campaign, id)),
        );
        Some((prose.tokens[fault.tokens.start].sentence, Fault { is_broad, repeats: names.collect(), ..fault }))
    };
    // A quick look on all cores spares most secrets the rest.
    let own: FastSet<&str> = keys.iter().copied().collect();
    let sought: Vec<&str> =
        strange.iter().flat_map(|it| it.distinct.iter().chain([&it.whole])).map(|it| it.trim()).collect();
    let sought = AhoCorasick::new(sought).ok();
    let may_leak = |(id, folded): &&(PassageId, String)| {
        let (owner, mut run) = (&campaign[id.entity], 0);
        let is_quoted = |word| {
            run = if own.contains(word) { run + 1 } else { 0 };
            run >= QUOTED_WORDS
        };
        let is_named = |names: &AhoCorasick| {
            names.is_match(folded) || owner.is_hidden() && names.is_match(&fold_phrase(&owner.name))
        };
        retold.contains_key(id) || sought.as_ref().is_none_or(is_named) || folded.split(' ').any(is_quoted)
    };
    let likely: Vec<_> = campaign.worded_secrets().par_iter().with_min_len(1000).filter(may_leak).collect();
    let mut leaks: Vec<_> = likely.into_iter().filter_map(leak).collect();
    // A name from one secret is surer than a likeness to another.
    leaks.sort_by_key(|(_, fault)| fault.is_broad);
    first_of_each(leaks.into_iter())
}

/// The sentence that repeats a run of the secret's words which the open notes do not have.
fn quotation<'a>(review: &Review, secret: &'a str, runs: &Runs<'a>) -> Option<Span> {
    let campaign = review.campaign;
    Vec::from_iter(secret.split_ascii_whitespace()).windows(QUOTED_WORDS).find_map(|run| {
        let start = runs.get(run)?;
        let phrase = run.join(" ");
        let is_telling = run.iter().filter(|word| !FUNCTION_WORDS.has(word) && !campaign.has_name_word(word)).count()
            >= 3
            || !campaign.is_english();
        (is_telling && !campaign.says(&phrase) && !review.is_granted(&phrase))
            .then(|| review.reply.prose().sentence_at(*start))
    })
}

/// A name that the open notes lack, made ready to be sought in every secret.
struct UnknownName<'a> {
    name: &'a ProperName,
    /// Folded, with a space on both sides.
    whole: String,
    /// Those of its words that could come from nowhere else, in the same form.
    distinct: Vec<String>,
}

impl<'a> UnknownName<'a> {
    fn new(review: &Review, name: &'a ProperName) -> Self {
        let distinct = words(review, name).filter(|word| !is_ordinary(&word.key) && !is_known_word(review, &word.key));
        let whole = format!(" {} ", review.reply.prose().phrase(&name.tokens));
        Self { name, whole, distinct: distinct.map(|word| format!(" {} ", word.key)).collect() }
    }
}

/// Those of the names that stand in this secret, or head its hidden note.
fn names_from_secret(review: &Review, names: &[UnknownName], id: PassageId, folded: &str) -> Vec<Span> {
    if names.is_empty() {
        return Vec::new();
    }
    let owner = &review.campaign[id.entity];
    let title = if owner.is_hidden() { owner.name.as_str() } else { "" };
    let holder = format!(" {}{folded}", fold_phrase(title));
    let is_written = |word: &Token| {
        [title, &review.campaign[id].text]
            .iter()
            .any(|text| text.contains(&review.reply.prose().text[word.span.clone()]))
    };
    let is_held = |strange: &&UnknownName| {
        (holder.contains(&strange.whole) && words(review, strange.name).all(is_written))
            || strange.distinct.iter().any(|word| holder.contains(word))
    };
    names.iter().filter(is_held).map(|strange| strange.name.tokens.clone()).collect()
}
