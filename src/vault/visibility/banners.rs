//! A line that is a cue and no more, however it is dressed, heads what follows.

use super::cue::Words;
use super::flags::answer;
use super::label::Label;
use super::mark::Cue;
use super::rules::Rules;
use super::scopes::Scopes;
use super::sentences::bracketed;
use crate::text::Span;
use crate::vault::layout::Role;

/// In bytes.
const LONGEST: usize = 100;

/// A short line, or a comment that stands alone.
pub(super) struct Banner<'a> {
    scopes: Scopes<'a>,
    at: usize,
    words: Words,
}

impl<'a> Banner<'a> {
    /// `remark` is what a comment on the row says.
    pub fn at(scopes: Scopes<'a>, at: usize, remark: Option<&Words>) -> Option<Self> {
        let line = scopes.line(at);
        let words = match scopes.rows[at].role {
            Role::Blank => remark?.clone(),
            Role::Prose if line.len() <= LONGEST && !line.starts_with("![") && !line.starts_with("\\>") => {
                Words::of_title(line)
            }
            _ => return None,
        };
        Some(Self { scopes, at, words })
    }

    /// "End of GM notes", `<!-- /secret -->`.
    pub fn is_closer(&self) -> bool {
        self.words.has("end")
            && self.words.others() == 0
            && (self.words.may_hide() || self.scopes.line(self.at).is_empty())
    }

    /// "This page is not for the players."
    pub fn is_about_the_note(&self) -> bool {
        let row = &self.scopes.rows[self.at];
        row.quoted + row.indent == 0 && self.words.have_pair("this", "page") && self.words.tell_secret()
    }

    /// "Players, stop here." It speaks for all that follows, whatever else it says.
    fn is_warning(&self) -> bool {
        self.words.tell_secret() && ["below", "begone", "avert"].iter().any(|group| self.words.has(group))
    }

    fn cue(&self, rules: &Rules) -> Option<Cue> {
        let Self { scopes, at, words } = self;
        let (line, label) = (scopes.line(*at), Label::firm(scopes.line(*at)));
        let has_value = label.as_ref().is_some_and(|it| answer(it.rest).is_some())
            || line.contains(": ") && bracketed(line).next().is_some();
        // A link to the note of secrets is no mark, unless something is listed under it.
        let is_link = line.starts_with("[[") && scopes.item_end(*at) == scopes.until(*at, |_, _| true);
        let bare =
            if line.ends_with('.') { words.point_elsewhere().then_some(Cue::Secret) } else { words.bare_cue(&[]) };
        let titled =
            label.filter(|it| it.rest.is_empty() && !it.title.ends_with('.')).and_then(|it| rules.title_cue(it.title));
        titled.max(self.is_warning().then_some(Cue::Keeper)).max(bare.filter(|_| !is_link && !has_value))
    }

    /// The cue and the rows that it covers. `closer` is the next row that ends a banner.
    pub fn reach(&self, closer: Option<usize>, rules: &Rules) -> Option<(Cue, Span)> {
        let (cue, Self { scopes, at, words }) = (self.cue(rules)?, self);
        let (at, row, line) = (*at, &scopes.rows[*at], scopes.line(*at));
        let looks_down = cue >= Cue::Private && (self.is_warning() || words.has("below"));
        let is_sentence = line.trim_end_matches(['*', '_', ')']).ends_with(['.', '!']) && !looks_down;
        let above = scopes.above(at).filter(|above| scopes.rows[*above].role == Role::Prose);
        let is_under_words = above.is_some_and(|above| above + 1 == at) && !row.has_bullet;
        if is_sentence && is_under_words {
            // It is the last sentence of its paragraph.
            return None;
        }
        // "The players don't know this" speaks of what is above it, and a tag may.
        let looks_up = above.filter(|_| {
            if is_sentence {
                words.has("this") || words.has("players")
            } else {
                is_under_words && line.starts_with(['#', '('])
            }
        });
        let end = match closer.filter(|_| cue >= Cue::Private) {
            Some(closer) => closer + 1,
            None if row.has_bullet => scopes.item_end(at),
            None if looks_down && row.quoted == 0 => scopes.rows.len(),
            None if is_sentence && looks_up.is_some() && words.has("know") => at + 1,
            None => scopes.banner_end(at, !line.contains(char::is_lowercase) || line.contains('[')),
        };
        Some((cue, looks_up.map_or(at, |above| scopes.paragraph_start(above))..end))
    }
}
