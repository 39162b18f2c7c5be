//! Finds cues in words, whatever carries them. `text/data/visibility.txt` lists them.

use super::mark::Cue;
use crate::text::vocabulary::{
    CUE_ANCHORS, CUE_WORDS, DOUBTFUL_WORDS, NAME_HEADS, PLACE_KINDS, SENTENCE_CUES, TITLE_CUES,
};
use crate::text::{fold_phrase, is_ordinary};

/// In bytes. Anything longer is prose.
const LONGEST_TITLE: usize = 120;

pub(super) const PADLOCKS: [char; 4] = ['🔒', '🔐', '🤫', '🙈'];

/// Some words, each as the group of `CUE_WORDS` that it stands for.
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
        let phrase = fold_phrase(text);
        let words = phrase.split(' ').map(|word| word.strip_suffix("'s").unwrap_or(word));
        let words: Vec<&str> =
            words.filter(|word| !word.is_empty() && !word.contains(|c: char| c.is_ascii_digit())).collect();
        let group = |(words, groups): (&[&str], &[&'static str])| match groups.first() {
            None if words.iter().any(|word| PLACE_KINDS.has(word) || NAME_HEADS.has(word)) => "name",
            group => group.copied().unwrap_or("x"),
        };
        Self(CUE_WORDS.divide(&words).map(group).filter(|group| *group != "filler").collect())
    }

    /// A title may be run together, as in `gmNotes` and `secret2`, or be a picture.
    pub fn of_title(title: &str) -> Self {
        let mut spaced = String::with_capacity(title.len() + 8);
        let chars: Vec<char> = title.chars().take(LONGEST_TITLE).collect();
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
        Self::of_prose(&spaced)
    }

    /// The strongest cue among them.
    pub fn cue(&self, also: &[Also]) -> Option<Cue> {
        let cue = |group: &&str| match *group {
            "secret" => Some(Cue::Secret),
            "keeper" => Some(Cue::Keeper),
            "private" => Some(Cue::Private),
            "plan" => Some(Cue::Plan),
            "hook" => Some(Cue::Hook),
            "loose" if also.contains(&Also::Loose) => Some(Cue::Secret),
            "prep" if also.contains(&Also::Loose) => Some(Cue::Prep),
            "faint" if also.contains(&Also::Faint) && self.is_bare() => Some(Cue::Keeper),
            "ahead" if also.contains(&Also::Ahead) && self.is_bare() => Some(Cue::Plan),
            _ => None,
        };
        TITLE_CUES.divide(&self.0).flat_map(|(_, groups)| groups).filter_map(cue).max()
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

    pub fn has(&self, group: &str) -> bool {
        self.0.contains(&group)
    }

    /// Whether any part of them could be a cue of secrecy.
    pub fn may_hide(&self) -> bool {
        self.0.iter().any(|group| *group != "x" && CUE_ANCHORS.has(group))
    }

    /// Whether, as prose, they call something secret: "secretly", "unknown to the party".
    pub fn tell_secret(&self) -> bool {
        SENTENCE_CUES.divide(&self.0).any(|(_, groups)| !groups.is_empty())
    }

    /// Whether, as a sentence, they only say that something else is secret. "Private." describes a person.
    pub fn point_elsewhere(&self) -> bool {
        let is_cue = || {
            self.tell_secret()
                || self.cue(&[]) >= Some(Cue::Keeper) && !matches!(self.0[..], ["hidden" | "truth" | "twist"])
        };
        self.is_bare() && is_cue()
    }
}

/// Whether a title that is no mark might have been meant as one.
pub(super) fn is_doubtful(title: &str) -> bool {
    let phrase = fold_phrase(title);
    let is_slip = |word: &str| {
        let is_near = |cue: &&str| word.len().abs_diff(cue.len()) <= 1 && strsim::osa_distance(word, cue) == 1;
        ["secret", "secrets", "spoiler", "spoilers", "hidden"].iter().any(is_near) && !is_ordinary(word)
    };
    phrase.split(' ').any(is_slip) || DOUBTFUL_WORDS.is_in(title) && !Words::of_title(title).has("open")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_cue_is_made_of_groups_that_exist() {
        let groups: Vec<&str> = CUE_WORDS.rows().map(|(group, _)| group).chain(["x"]).collect();
        for (_, cue) in TITLE_CUES.rows().chain(SENTENCE_CUES.rows()) {
            assert!(cue.split('_').all(|word| groups.contains(&word)), "{cue}");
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
