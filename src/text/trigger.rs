//! What calls a note into the context: words, or a `/pattern/` as lorebooks write them.

use regex::{Regex, RegexBuilder};

use super::prose::Prose;
use super::term::Term;

pub enum Trigger {
    Words(Term),
    Pattern(Regex),
}

impl Trigger {
    /// `None` if there is nothing to look for, or the pattern looks around or back, which cannot be done in linear time.
    pub fn new(written: &str) -> Option<Self> {
        let Some((pattern, flags)) = Self::pattern(written) else { return Term::new(written).map(Self::Words) };
        let mut builder = RegexBuilder::new(pattern);
        builder.case_insensitive(flags.contains('i')).multi_line(flags.contains('m'));
        builder.dot_matches_new_line(flags.contains('s')).build().ok().map(Self::Pattern)
    }

    pub fn is_pattern(written: &str) -> bool {
        Self::pattern(written).is_some()
    }

    /// The pattern and its flags.
    pub fn pattern(written: &str) -> Option<(&str, &str)> {
        let parts = written.trim().strip_prefix('/')?.rsplit_once('/');
        parts.filter(|(pattern, flags)| !pattern.is_empty() && flags.chars().all(|flag| "gimsuy".contains(flag)))
    }

    pub fn is_in(&self, prose: &Prose) -> bool {
        match self {
            Self::Words(term) => term.find(prose).next().is_some(),
            Self::Pattern(pattern) => pattern.is_match(prose.text),
        }
    }
}
