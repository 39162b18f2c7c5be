//! That someone can see, read or speak, as shown by their doing it.

use super::{Claim, Force};
use crate::campaign::{Look, Trait};
use crate::reading::Reading;
use crate::syntax::{Clause, Mode, patterns};
use crate::text::vocabulary::{UNSPOKEN_CUES, VOICED_VERBS};

patterns!("patterns.txt": READS "reads", USES_EYES "uses_eyes");

impl Reading<'_> {
    pub(super) fn faculties(&self) -> Vec<Claim> {
        self.syntax.clauses.iter().flat_map(|clause| self.shown_by(clause)).flatten().collect()
    }

    fn shown_by(&self, clause: &Clause) -> Option<Vec<Claim>> {
        let (syntax, verb) = (&self.syntax, clause.verb);
        let who = self.meant_by(*clause.subjects.first()?).filter(|_| clause.mode == Mode::Stated)?;
        let used: &[&str] = match () {
            () if READS.matches_at(syntax, verb) => &["sight", "letters"],
            () if USES_EYES.matches_at(syntax, verb) => &["sight"],
            () if VOICED_VERBS.has(syntax.lemma(verb)) && self.tagged_by(clause).is_some() => &["speech"],
            () => return None,
        };
        // Fingers may read and hands may speak.
        if UNSPOKEN_CUES.occurs(&self.prose().tokens[self.prose().sentence_at(verb)]) {
            return None;
        }
        let claim = |faculty: &&str| {
            let look = Look { feature: (*faculty).to_owned(), values: vec!["good"] };
            let claim = self.trait_of(who, Trait::Looks(look), verb..verb + 1)?;
            Some(Claim { force: Force::Implied, ..claim })
        };
        Some(used.iter().filter_map(claim).collect())
    }
}
