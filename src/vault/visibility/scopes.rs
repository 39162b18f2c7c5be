//! How far down a note each kind of line reaches. Every end is the number of the first row past it.

use super::label::Label;
use crate::text::vocabulary::FIELDS;
use crate::text::{Span, fold_phrase};
use crate::vault::layout::{Role, Row};

#[derive(Clone, Copy)]
pub(super) struct Scopes<'a> {
    /// The note, with spaces for its comments and the like.
    pub text: &'a str,
    pub rows: &'a [Row],
}

impl<'a> Scopes<'a> {
    pub fn line(&self, at: usize) -> &'a str {
        self.text.get(self.rows[at].words.clone()).unwrap_or_default()
    }

    /// The bytes of some rows, less any gap at their end.
    pub fn bytes(&self, rows: Span) -> Span {
        let is_filled = |row: &&Row| !self.text[row.span.clone()].trim_matches(['\r', '\n', '>']).is_empty();
        let first = &self.rows[rows.start];
        first.span.start..self.rows[rows].iter().rfind(is_filled).unwrap_or(first).span.end
    }

    /// The nearest row above that is not blank.
    pub fn above(&self, at: usize) -> Option<usize> {
        self.rows[..at].iter().rposition(|row| row.role != Role::Blank)
    }

    pub fn quote_end(&self, at: usize) -> usize {
        self.until(at, |next, _| self.has_left_quote(next, &self.rows[at]))
    }

    /// The first row after `at` that is not blank and `ends` a scope.
    pub fn until(&self, at: usize, mut ends: impl FnMut(usize, &Row) -> bool) -> usize {
        let mut below = self.rows.iter().enumerate().skip(at + 1);
        below.find(|(at, row)| row.role != Role::Blank && ends(*at, row)).map_or(self.rows.len(), |(at, _)| at)
    }

    /// Whether a row is outside the quote that `opener` is in. Markdown keeps an unmarked line in the quote above it.
    fn has_left_quote(&self, at: usize, opener: &Row) -> bool {
        let (row, above) = (&self.rows[at], &self.rows[at - 1]);
        let is_lazy = row.role == Role::Prose && !row.has_bullet && above.role == Role::Prose;
        opener.quoted > 0
            && (row.quoted < opener.quoted && !is_lazy || above.role == Role::Blank && above.quoted < opener.quoted)
    }

    pub fn section_end(&self, at: usize, level: u8) -> usize {
        let opener = &self.rows[at];
        self.until(at, |at, row| {
            matches!(row.role, Role::Heading(next) if next <= level && row.quoted <= opener.quoted)
                || self.has_left_quote(at, opener)
        })
    }

    /// The end of a row's paragraph and of all that is listed under it.
    pub fn item_end(&self, at: usize) -> usize {
        let opener = &self.rows[at];
        self.until(at, |at, row| {
            let above = &self.rows[at - 1];
            let goes_on = above.role == Role::Prose && row.role == Role::Prose && !row.has_bullet;
            let is_own = goes_on && Label::firm(self.line(at)).is_none();
            let is_new_quote =
                above.role == Role::Blank && opener.quoted == 0 && self.text[row.span.start..].starts_with('>');
            matches!(row.role, Role::Heading(_)) && !row.has_bullet
                || is_new_quote && opener.has_bullet
                || self.has_left_quote(at, opener)
                || !(is_own || row.is_under(opener))
        })
    }

    pub fn paragraph_start(&self, at: usize) -> usize {
        let starts = |at: &usize| self.rows[*at].has_bullet || *at == 0 || self.rows[*at - 1].role != Role::Prose;
        (0..=at).rev().find(starts).unwrap_or(at)
    }

    /// At a heading or rule, once it has had something to hide. A quiet banner also yields to the next field or bold title.
    pub fn banner_end(&self, at: usize, is_loud: bool) -> usize {
        let opener = &self.rows[at];
        let first = self.until(at, |_, row| row.role != Role::Rule);
        if let Some(Role::Heading(level)) = self.rows.get(first).map(|row| row.role) {
            return self.section_end(first, level);
        }
        self.until(at, |at, row| {
            let is_title = |label: Label| {
                let is_field = FIELDS.group(&fold_phrase(label.title)).is_some_and(|field| field != "secret");
                !row.has_bullet && (is_field || label.rest.is_empty() && !label.title.ends_with('.'))
            };
            let yields = !is_loud && row.role == Role::Prose && Label::firm(self.line(at)).is_some_and(is_title);
            let leaves_item = row.indent < opener.indent && row.quoted <= opener.quoted;
            self.has_left_quote(at, opener)
                || at > first && (leaves_item || yields || matches!(row.role, Role::Heading(_) | Role::Rule))
        })
    }
}
