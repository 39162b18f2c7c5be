//! Checks the notes against each other, with the reader that checks replies.
//!
//! Each file finds one kind of conflict. A finding shows the lines at odds, and the command that mends it.

mod deaths;
mod facts;
mod names;
mod spellings;
mod strangers;
mod threads;
mod whereabouts;

use std::path::Path;

use crate::campaign::health::{self, Ailment, Diagnosis, Quote};
use crate::campaign::{Campaign, EntityId, Library, PassageId};
use crate::check::Evidence;
use crate::text::{Prose, clip};
use crate::vault::Problem;

const LONGEST_QUOTE: usize = 220;

/// All that is wrong with a vault, in the order of the kinds.
pub fn examine(library: &Library, campaign: &Campaign) -> Vec<Diagnosis> {
    let mut all = health::diagnose(campaign, library.problems(campaign.audience).collect());
    all.extend(health::repeated_secrets(campaign).chain(conflicts(campaign, library.root())));
    all.sort_by_key(|found| found.kind);
    all
}

fn conflicts(campaign: &Campaign, root: &Path) -> Vec<Diagnosis> {
    // These are worked out on the pool, and so cannot be awaited there.
    let mut found = Vec::from_iter(whereabouts::find(campaign, root));
    campaign.ids().take(1).for_each(|id| _ = campaign.whereabouts(id));
    if campaign.is_english() {
        let unknown = names::unknown(campaign);
        let (misspelt, variants) = spellings::find(campaign, &unknown);
        found.extend(misspelt);
        found.extend(strangers::find(campaign, &unknown, &variants));
        found.extend([facts::find, deaths::find, threads::find].into_iter().flat_map(|find| find(campaign)));
    }
    found.sort();
    found
}

fn conflict(kind: Ailment, message: String, quotes: Vec<Quote>, mend: &[&str]) -> Diagnosis {
    let (path, line) = quotes.first().map(|first| (first.path.to_string(), first.line)).unzip();
    let problem = Problem::new(path.unwrap_or_default(), line, message);
    // A name with a space or an apostrophe is quoted as every shell reads it.
    let quoted = |word: &&str| match word.chars().all(|c| c.is_alphanumeric() || "-_/.".contains(c)) {
        true => (*word).to_owned(),
        false if word.contains(['"', '$', '`', '\\', '!']) => shell_words::quote(word).into_owned(),
        false => format!("\"{word}\""),
    };
    let mend = format!("canon {}", mend.iter().map(quoted).collect::<Vec<_>>().join(" "));
    Diagnosis { kind, problem, quotes, mend: Some(mend) }
}

/// The sentence of a passage that has one of `words`, or else its start.
fn quote(campaign: &Campaign, id: PassageId, words: &str) -> Quote {
    quote_where(campaign, id, |sentence| words.split(' ').any(|word| word.len() > 2 && sentence.contains(word)))
}

fn quote_where(campaign: &Campaign, id: PassageId, is_wanted: impl Fn(&str) -> bool) -> Quote {
    let (passage, labelled) = (&campaign[id], campaign[id].labelled());
    let prose = Prose::read(&passage.text);
    let sentence = prose.sentence_texts().find(|it| is_wanted(it));
    let text = sentence.filter(|_| labelled.len() > LONGEST_QUOTE).unwrap_or(&labelled);
    Quote { path: campaign[id.entity].path.clone(), line: passage.line, text: clip(text, LONGEST_QUOTE) }
}

fn quote_line(campaign: &Campaign, id: EntityId, line: usize) -> Quote {
    let Evidence { path, line, text, .. } = Evidence::at(campaign, id, line);
    Quote { path, line, text: clip(&text.unwrap_or_default(), LONGEST_QUOTE) }
}
