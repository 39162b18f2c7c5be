//! Finds cues in words, whatever carries them. `text/data/visibility.txt` lists them.

use std::borrow::Cow;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::mark::Cue;
use crate::text::vocabulary::{
    CUE_ANCHORS, CUE_FRAGMENTS, CUE_WORDS, DOUBTFUL_WORDS, NAME_HEADS, PLACE_KINDS, SENTENCE_CUES, TITLE_CUES,
};
use crate::text::{FastMap, List, fold_phrase, is_ordinary};
use crate::vault::link_name;

/// In bytes. Anything longer is prose.
const LONGEST_TITLE: usize = 120;

pub(super) const PADLOCKS: [char; 4] = ['🔒', '🔐', '🤫', '🙈'];

/// Some words, each as the group of `CUE_WORDS` that it stands for.
#[derive(Clone)]
pub(super) struct Words(Vec<&'static str>);

/// Cues that count in some carriers only, by their groups in `TITLE_CUES`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Also {
    /// "Secret Recipe", "Hidden Door": a title may be that, and so may a name.
    Loose,
    /// "Keeper", "Judge".
    Faint,
    /// "Plans", "Upcoming".
    Ahead,
}

impl Words {
    pub fn of_prose(text: &str) -> Self {
        if !may_hold_cue(text) {
            return Self(vec!["x"]);
        }
        Self::of_phrase(&fold_phrase(&without_targets(text)))
    }

    fn of_phrase(phrase: &str) -> Self {
        let words = phrase.split(' ').map(|word| word.strip_suffix("'s").unwrap_or(word));
        let words: Vec<&str> = words.filter(|word| !is_numbering(word)).collect();
        let group = |(words, groups): (&[&str], &[&'static str])| match groups.first() {
            None if words.iter().any(|word| PLACE_KINDS.has(word) || NAME_HEADS.has(word)) => "name",
            group => group.copied().unwrap_or("x"),
        };
        Self(CUE_WORDS.divide(&words).map(group).filter(|group| *group != "filler").collect())
    }

    /// A title may be run together, as in `gmNotes`, `dmonly` and `secret2`, or be misspelt, or a picture.
    pub fn of_title(title: &str) -> Self {
        if !may_hold_cue(title) {
            return Self(vec!["x"]);
        }
        let mut spaced = String::with_capacity(title.len() + 8);
        let chars: Vec<char> = without_targets(title).chars().take(LONGEST_TITLE).collect();
        for (at, c) in chars.iter().enumerate() {
            let (before, after) = (at.checked_sub(1).and_then(|at| chars.get(at)), chars.get(at + 1));
            let starts_word = before.is_some_and(|before| match c {
                _ if c.is_uppercase() => {
                    before.is_lowercase()
                        || before.is_uppercase() && after.is_some_and(|it| it.is_lowercase() && *it != 's')
                }
                _ => c.is_ascii_digit() && before.is_alphabetic() && !after.is_some_and(|it| it.is_alphanumeric()),
            });
            match c {
                _ if PADLOCKS.contains(c) => spaced.push_str(" secrets "),
                _ => spaced.extend(starts_word.then_some(' ').into_iter().chain([*c])),
            }
        }
        let phrase = fold_phrase(&spaced);
        let parted = phrase.split(' ').flat_map(|word| {
            if !has_fragment(word) || CUE_WORDS.has(word) || is_ordinary(word) {
                return vec![word];
            }
            let is_near = |cue: &&str| word.len().abs_diff(cue.len()) <= 1 && strsim::osa_distance(word, cue) == 1;
            let meant = ["secret", "secrets", "spoiler", "spoilers"].into_iter().find(is_near);
            run_together(word).unwrap_or_else(|| vec![meant.unwrap_or(word)])
        });
        Self::of_phrase(&parted.collect::<Vec<_>>().join(" "))
    }

    /// The strongest cue among them.
    pub fn cue(&self, also: &[Also]) -> Option<Cue> {
        let cue = |group: &&str| match group.strip_prefix("bare_").filter(|_| self.is_bare()).unwrap_or(group) {
            "secret" => Some(Cue::Secret),
            "keeper" => Some(Cue::Keeper),
            "private" => Some(Cue::Private),
            "plan" => Some(Cue::Plan),
            "hook" => Some(Cue::Hook),
            // A session's title is a name, wherever it stands.
            "loose" if also.contains(&Also::Loose) && self.0.first() != Some(&"session") => Some(Cue::Secret),
            "prep" if also.contains(&Also::Loose) => Some(Cue::Prep),
            "faint" if also.contains(&Also::Faint) && self.0.len() == 1 => Some(Cue::Keeper),
            "ahead" if also.contains(&Also::Ahead) && self.is_bare() => Some(Cue::Plan),
            _ => None,
        };
        let worded = self
            .sentence_cue()
            .map(|group| if group == "audience" && !self.has("know") { Cue::Keeper } else { Cue::Secret });
        TITLE_CUES.divide(&self.0).flat_map(|(_, groups)| groups).filter_map(cue).max().max(worded)
    }

    /// As the name of a note. One that `is_named` for its subject may be "Secret Recipe", or "The Game Master's Inn".
    pub fn name_cue(&self, is_named: bool) -> Option<Cue> {
        let is_owner = self.have_pair("gm", "x") || self.have_pair("gm", "name");
        self.cue(if is_named { &[] } else { &[Also::Loose] })
            .filter(|cue| !(is_named && is_owner && *cue == Cue::Keeper))
    }

    /// The cue of words that say who may know, and no more: "GM notes", "The players don't know this yet".
    pub fn bare_cue(&self, also: &[Also]) -> Option<Cue> {
        self.is_bare().then(|| self.cue(also)).flatten()
    }

    /// How many of them belong to no cue.
    pub fn others(&self) -> usize {
        self.0.iter().filter(|group| matches!(**group, "x" | "name" | "cache" | "open")).count()
    }

    fn is_bare(&self) -> bool {
        self.others() == 0
    }

    /// The one group that they come to.
    pub fn only(&self) -> Option<&'static str> {
        if let [only] = self.0[..] { Some(only) } else { None }
    }

    pub fn have_pair(&self, first: &str, second: &str) -> bool {
        self.0.windows(2).any(|pair| pair == [first, second])
    }

    pub fn has(&self, group: &str) -> bool {
        self.0.contains(&group)
    }

    /// Whether any part of them could be a cue of secrecy.
    pub fn may_hide(&self) -> bool {
        self.0.iter().any(|group| *group != "x" && CUE_ANCHORS.group(group) == Some("secrecy"))
    }

    /// Whether a paragraph of them is worth dividing into sentences. Every cue that can stand apart has a group of `mark`.
    pub fn may_mark_a_sentence(&self) -> bool {
        self.0.iter().any(|group| *group != "x" && CUE_ANCHORS.groups(group).contains(&"mark")) || self.tell_secret()
    }

    /// Whether, as prose, they call something secret: "secretly", "unknown to the party".
    pub fn tell_secret(&self) -> bool {
        self.sentence_cue().is_some()
    }

    /// Whether they say who may know "this" or "it", whatever else they say.
    pub fn are_about_another(&self) -> bool {
        self.has("this") && self.sentence_cue() == Some("audience")
    }

    /// The group of the first of `SENTENCE_CUES` that they hold.
    fn sentence_cue(&self) -> Option<&'static str> {
        /// Its place in the list, its group and its words.
        type Row = (usize, &'static str, &'static str);
        static BY_FIRST_WORD: LazyLock<FastMap<&str, Vec<Row>>> = LazyLock::new(|| {
            let mut cues = FastMap::<_, Vec<_>>::default();
            for (order, (group, cue)) in SENTENCE_CUES.rows().enumerate() {
                let first = cue.trim_start_matches('^').split(['_', '>']).next().unwrap_or_default();
                cues.entry(first).or_default().push((order, group, cue));
            }
            cues
        });
        let starting = |at: usize| {
            let cues = BY_FIRST_WORD.get(self.0[at])?;
            cues.iter()
                .find(|(.., cue)| starts_with(&self.0[at..], cue.strip_prefix('^').filter(|_| at == 0).unwrap_or(cue)))
        };
        let places = self.may_hide().then_some(0..self.0.len())?;
        places.filter_map(starting).min().map(|(_, group, _)| *group)
    }

    /// Whether, as a sentence, they only say that something else is secret. "Private." describes a person.
    pub fn point_elsewhere(&self) -> bool {
        let is_cue = || {
            self.tell_secret()
                || self.cue(&[]) >= Some(Cue::Keeper)
                    && !["hidden", "truth", "twist"].iter().any(|group| self.has(group))
        };
        self.is_bare() && is_cue()
    }
}

/// The cue words that make up all of `word`: `notforplayers`.
fn run_together(word: &str) -> Option<Vec<&str>> {
    const LONGEST: usize = 24;
    let is_cue_word = |word: &str| CUE_WORDS.group(word).is_some_and(|group| group != "filler");
    if is_cue_word(word) {
        return Some(vec![word]);
    }
    let mut halves = (2..word.len()).filter(|_| word.len() <= LONGEST).filter_map(|at| word.split_at_checked(at));
    halves.find_map(|(first, rest)| is_cue_word(first).then(|| Some([vec![first], run_together(rest)?].concat()))?)
}

/// A count, as in "Secret 2", or the long id that an export adds to a name.
fn is_numbering(word: &str) -> bool {
    word.len() <= 3 && word.bytes().all(|byte| byte.is_ascii_digit())
        || word.len() >= 16 && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// A quick look, which passes over most text.
pub(super) fn may_hold_cue(text: &str) -> bool {
    static ANCHORS: List = CUE_WORDS.only(|group| group != "filler" && CUE_ANCHORS.has(group));
    has_fragment(text) || ANCHORS.is_in(text)
}

fn has_fragment(text: &str) -> bool {
    static FRAGMENTS: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
        let fragments = CUE_FRAGMENTS.rows().map(|(_, fragment)| fragment.to_owned()).chain(PADLOCKS.map(String::from));
        AhoCorasick::builder().ascii_case_insensitive(true).build(fragments).ok()
    });
    FRAGMENTS.as_ref().is_none_or(|fragments| fragments.is_match(text))
}

/// What a reader sees of its links. An address may have any word in it.
pub(super) fn without_targets(text: &str) -> Cow<'_, str> {
    if !text.contains("](") && !text.contains("[[") {
        return text.into();
    }
    let pieces =
        text.split("](").enumerate().map(|(at, it)| it.split_once(')').filter(|_| at > 0).map_or(it, |it| it.1));
    let text = pieces.collect::<Vec<_>>().join(" ");
    let linked = text.split("[[").map(|it| match it.split_once("]]") {
        Some((link, rest)) => [link.split_once('|').map_or(link_name(link), |it| it.1), rest].concat(),
        None => it.to_owned(),
    });
    linked.collect::<String>().into()
}

/// Whether `words` start with a cue of `SENTENCE_CUES`.
fn starts_with(words: &[&str], cue: &str) -> bool {
    const WIDEST_GAP: usize = 3;
    let (first, rest) = cue.split_at(cue.find(['_', '>']).unwrap_or(cue.len()));
    let Some((_, after)) = words.split_first().filter(|(word, _)| **word == first) else { return false };
    match rest.split_at_checked(1) {
        Some((joint, rest)) => {
            (0..=if joint == ">" { WIDEST_GAP.min(after.len()) } else { 0 }).any(|gap| starts_with(&after[gap..], rest))
        }
        None => true,
    }
}

/// Whether a title that is no mark might have been meant as one.
pub(super) fn is_doubtful(title: &str) -> bool {
    let is_plain =
        |words: Words| words.has("open") || words.have_pair("private", "name") || words.have_pair("private", "cache");
    DOUBTFUL_WORDS.is_in(title) && !title.contains("[[") && !is_plain(Words::of_title(title))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_cue_is_made_of_groups_that_exist() {
        let groups: Vec<&str> = CUE_WORDS.rows().map(|(group, _)| group).chain(["x"]).collect();
        for (_, cue) in TITLE_CUES.rows().chain(SENTENCE_CUES.rows()) {
            assert!(cue.trim_start_matches('^').split(['_', '>']).all(|word| groups.contains(&word)), "{cue}");
        }
    }

    #[test]
    fn a_cue_is_found_however_it_is_worded() {
        for title in
            ["dmNotes", "G.M. ONLY", "What the heroes haven't learned", "🔐", "Judge's info", "secret3", "Real motives"]
        {
            assert!(Words::of_title(title).bare_cue(&[]) >= Some(Cue::Keeper), "{title}");
        }
    }

    #[test]
    fn a_cue_word_in_a_name_is_no_cue() {
        for title in
            ["The Secret Orchard", "Hidden Lake", "Ring of Secrets", "Keeper's Lodge", "Private Baths", "Secretary"]
        {
            assert_eq!(Words::of_title(title).cue(&[Also::Loose, Also::Faint]), None, "{title}");
        }
    }
}
