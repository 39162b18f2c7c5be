//! Carriers that take whole lines: headings, callouts, banners, labels and tags.

use super::cue::{Also, PADLOCKS, Words, without_targets};
use super::flags::{answer, flag_cue, tag_cue};
use super::mark::{Carrier, Cue, Mark};
use super::rules::Rules;
use super::sentences::{bracketed, points_elsewhere};
use crate::text::vocabulary::FIELDS;
use crate::text::{bare_name, fold_phrase};
use crate::vault::inline::is_tag;
use crate::vault::layout::{Role, Row};

/// In words. Before a colon, anything longer is prose.
const LONGEST_LABEL: usize = 5;
/// In bytes.
const LONGEST_BANNER: usize = 100;

pub(super) struct Titles<'a> {
    /// The note, with spaces for its comments and the like.
    pub text: &'a str,
    pub rows: &'a [Row],
    /// The words of each comment that only says who may know, by the row that it ends on.
    pub remarks: Vec<(usize, Words)>,
    /// What the note's `name` key says, folded.
    pub name: Option<String>,
    pub rules: &'a Rules<'a>,
}

/// A line's opening words, where they name what follows.
pub(super) struct Label<'t> {
    pub title: &'t str,
    rest: &'t str,
    /// Only its case or its markup sets it apart, so it must be a cue and no more.
    pub is_slight: bool,
}

impl<'t> Label<'t> {
    pub fn of(line: &'t str) -> Option<Self> {
        let bare = line.trim_start_matches(|c: char| !c.is_alphanumeric() && !"*_=[({#\"“".contains(c));
        let pairs = [
            ("***", "***"),
            ("**", "**"),
            ("__", "__"),
            ("==", "=="),
            ("*", "*"),
            ("_", "_"),
            ("[[", "]]"),
            ("[", "]"),
            ("(", ")"),
        ];
        let enclosed =
            pairs.into_iter().find_map(|(open, close)| Some((open, bare.strip_prefix(open)?.split_once(close)?)));
        let is_divided = |text: &str| text.trim_start().starts_with([':', '-', '–', '—']);
        match enclosed {
            // `[DM only: ...]` is an aside, and `[secrets](...)` a link.
            Some((_, (title, rest)))
                if title.trim_start_matches('*').starts_with(['[', '(']) && title.contains(": ")
                    || rest.starts_with('(') =>
            {
                None
            }
            Some(("[" | "(", (title, _))) if title.contains(':') || title.starts_with(['^', '!', '\\']) => None,
            Some((open, (title, rest))) => {
                let is_title = rest.trim().is_empty() || is_divided(rest) || title.ends_with([':', '.']);
                let is_prose = title.contains(". ")
                    || rest.is_empty() && title.ends_with('.') && title.split(' ').count() > LONGEST_LABEL;
                // The emphasis is on all of the line, label and all.
                if let Some(inner) =
                    (is_prose && !title.starts_with(['*', '_', '=', '[', '('])).then(|| Self::of(title)).flatten()
                {
                    return Some(inner);
                }
                let is_slight = open != "[" && (!is_title || is_prose || open == "[[" || open == "(");
                Some(Self { title, rest: rest.trim_start_matches([':', ' ']), is_slight })
            }
            None => {
                let dividers = [":", "：", " - ", " – ", " — ", "—", " = ", " -> ", " > ", " → "].into_iter();
                let (title, rest) =
                    dividers.filter_map(|it| bare.split_once(it)).min_by_key(|(title, _)| title.len())?;
                let is_prose = title.contains(['"', '“'])
                    || title.contains(". ")
                    || title.matches(['(', '[']).count() != title.matches([')', ']']).count();
                let is_slight = title.split_whitespace().count() > LONGEST_LABEL
                    || title.contains(',')
                    || !bare[title.len()..].starts_with(':');
                (!is_prose && !rest.starts_with("//")).then(|| Self {
                    title,
                    rest: rest.trim_start_matches([':', ' ']),
                    is_slight,
                })
            }
        }
    }
}

fn tags(line: &str) -> impl Iterator<Item = &str> {
    line.split([' ', '\t', ',', '(', ')']).filter(|word| is_tag(word))
}

impl Titles<'_> {
    fn words(&self, row: &Row) -> &str {
        self.text.get(row.words.clone()).unwrap_or_default()
    }

    fn remark(&self, at: usize) -> Option<&Words> {
        self.remarks.binary_search_by_key(&at, |(row, _)| *row).ok().map(|found| &self.remarks[found].1)
    }

    /// The marks in order, and the cue of any tag that is the whole note's.
    pub fn marks(&self) -> (Vec<Mark>, Option<Cue>) {
        let closers: Vec<usize> = (0..self.rows.len()).filter(|at| self.is_closer(*at)).collect();
        let (mut marks, mut whole) = (Vec::<Mark>::new(), None);
        for (at, row) in self.rows.iter().enumerate().filter(|(at, _)| closers.binary_search(at).is_err()) {
            let line = self.words(row);
            let tagged = tags(&without_targets(line)).filter_map(tag_cue).max().filter(|_| row.role != Role::Code);
            let closer = closers.get(closers.partition_point(|closer| *closer < at)).copied();
            let found = match row.role {
                Role::Heading(level) if self.is_name(at) => {
                    whole = whole.max(tagged);
                    let cue = self.rules.name_cue(&without_tags(line)).filter(|_| self.name != Some(bare_name(line)));
                    cue.map(|cue| (cue, Carrier::Heading, at, self.section_end(at, level)))
                }
                Role::Heading(level) => {
                    let cue = self
                        .rules
                        .title_cue(without_tags(line).as_str())
                        .max(tagged)
                        .max(self.remark(at).and_then(|it| it.cue(&[])));
                    cue.map(|cue| (cue, Carrier::Heading, at, self.section_end(at, level)))
                }
                Role::Prose if tagged.is_some() && self.tags_the_note(at) => {
                    whole = whole.max(tagged);
                    None
                }
                Role::Prose if let Some(cue) = self.flag(at) => {
                    // Among the fields at the top it is the note's, as a key is. Lower down it is its section's or item's.
                    let is_field = |row: &Row| row.role != Role::Prose || Label::of(self.words(row)).is_some();
                    let owner = self.rows[..at].iter().rposition(|it| {
                        matches!(it.role, Role::Heading(2..)) || it.role == Role::Prose && it.indent < row.indent
                    });
                    match owner.map(|owner| (owner, self.rows[owner].role)) {
                        Some((owner, Role::Heading(level))) => {
                            Some((cue, Carrier::Label, owner, self.section_end(owner, level)))
                        }
                        Some((owner, _)) => Some((cue, Carrier::Label, owner, self.item_end(owner))),
                        None if self.rows[..at].iter().all(is_field) => {
                            whole = whole.max(Some(cue));
                            None
                        }
                        None => Some((cue, Carrier::Label, self.paragraph_start(at), self.banner_end(at, false))),
                    }
                }
                Role::Prose if self.warns_of_the_note(at) => {
                    whole = whole.max(Some(Cue::Keeper));
                    None
                }
                Role::Prose | Role::Blank => {
                    self.callout(at).or_else(|| self.banner(at, closer)).or_else(|| self.label(at, tagged))
                }
                Role::Rule | Role::Code | Role::Table => None,
            };
            if let Some((cue, carrier, start, end)) = found {
                let last = self.rows[at..end.max(at + 1)].iter().rfind(|it| {
                    it.role != Role::Blank || !self.text[it.span.clone()].trim_matches(['\r', '\n', '>']).is_empty()
                });
                marks.push(Mark::lines(cue, carrier, self.rows[start].span.start..last.unwrap_or(row).span.end));
            }
        }
        (marks, whole)
    }

    /// Whether a heading is the title of the note.
    pub fn is_name(&self, at: usize) -> bool {
        let (row, name) = (&self.rows[at], || bare_name(self.rules.path.stem()));
        self.rows[..at].iter().rev().all(|row| row.role == Role::Blank)
            && (row.role == Role::Heading(1) || bare_name(self.words(row)) == name())
    }

    /// "This page is not for the players."
    fn warns_of_the_note(&self, at: usize) -> bool {
        let row = &self.rows[at];
        row.quoted + row.indent == 0
            && self.banner_words(at, |words| words.have_pair("this", "page") && words.tell_secret()) == Some(true)
    }

    /// `Visibility: GM`, `Shared with players: no`.
    fn flag(&self, at: usize) -> Option<Cue> {
        let label = Label::of(self.words(&self.rows[at])).filter(|label| !label.is_slight && label.rest.len() < 30)?;
        // In the body, "Status: hidden" and "Access: restricted" are about the person or the place.
        let is_plain = answer(label.rest).is_none()
            && matches!(Words::of_title(label.rest).only(), Some("hidden" | "classified" | "private" | "keeper"));
        flag_cue(label.title.trim_end_matches(':'), &[label.rest.to_owned()])
            .filter(|cue| *cue >= Cue::Private && !is_plain)
    }

    /// As in Obsidian, a tag is the note's. One with words beside it, or that heads some, is only theirs.
    fn tags_the_note(&self, at: usize) -> bool {
        let (row, line) = (&self.rows[at], self.words(&self.rows[at]));
        let listed = Label::of(line).filter(|label| FIELDS.group(&fold_phrase(label.title)) == Some("tags"));
        let is_alone = !without_tags(listed.as_ref().map_or(line, |label| label.rest)).contains(char::is_alphanumeric);
        let above = self.rows[..at].iter().rfind(|it| it.role != Role::Blank).map(|it| it.role);
        let heads_words = self.rows.get(at + 1).is_some_and(|next| next.role == Role::Prose);
        let is_local = matches!(above, Some(Role::Heading(2..))) || above == Some(Role::Prose) && heads_words;
        is_alone && (listed.is_some() || !is_local && !row.has_bullet && row.indent + row.quoted == 0)
    }

    /// The first row after `at` that is not blank and `ends` a scope.
    fn until(&self, at: usize, mut ends: impl FnMut(usize, &Row) -> bool) -> usize {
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

    fn section_end(&self, at: usize, level: u8) -> usize {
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
            let is_own = goes_on && Label::of(self.words(row)).is_none_or(|label| label.is_slight);
            matches!(row.role, Role::Heading(_)) && !row.has_bullet
                || self.has_left_quote(at, opener)
                || !(is_own || row.is_under(opener))
        })
    }

    /// `> [!secret]`, and `!!! secret` over indented lines.
    fn callout(&self, at: usize) -> Option<(Cue, Carrier, usize, usize)> {
        let (opener, line) = (&self.rows[at], self.words(&self.rows[at]));
        let indented = || {
            ["!!!", "???"]
                .into_iter()
                .find_map(|it| line.strip_prefix(it))
                .map(|it| it.trim_start().split_once(' ').unwrap_or((it, "")))
        };
        let (kind, title) = line.strip_prefix("[!").and_then(|rest| rest.split_once(']')).or_else(indented)?;
        let by_kind = kind.split('|').filter_map(|kind| Words::of_title(kind).cue(&[Also::Loose, Also::Faint])).max();
        let cue = by_kind.max(self.rules.title_cue(title)).max(tags(title).filter_map(tag_cue).max())?;
        let end =
            if opener.quoted > 0 { self.until(at, |at, _| self.has_left_quote(at, opener)) } else { self.item_end(at) };
        Some((cue, Carrier::Callout, at, end))
    }

    /// The words of a line that may be a banner, or of a comment that stands alone.
    fn banner_words<R>(&self, at: usize, read: impl Fn(&Words) -> R) -> Option<R> {
        let line = self.words(&self.rows[at]);
        match self.rows[at].role {
            Role::Blank => self.remark(at).map(read),
            Role::Prose if line.len() <= LONGEST_BANNER && !line.starts_with("![") && !line.starts_with("\\>") => {
                Some(read(&Words::of_title(line)))
            }
            _ => None,
        }
    }

    /// "End of GM notes", `<!-- /secret -->`.
    fn is_closer(&self, at: usize) -> bool {
        self.banner_words(at, |words| {
            words.has("end") && words.others() == 0 && (words.may_hide() || self.rows[at].role == Role::Blank)
        }) == Some(true)
    }

    /// A line that is a cue and no more, however it is dressed. It heads what follows.
    fn banner(&self, at: usize, closer: Option<usize>) -> Option<(Cue, Carrier, usize, usize)> {
        let (opener, line) = (&self.rows[at], self.words(&self.rows[at]));
        let label = Label::of(line).filter(|label| label.rest.is_empty());
        let by_label = label
            .as_ref()
            .filter(|label| !label.is_slight && !label.title.ends_with('.'))
            .and_then(|label| self.rules.title_cue(label.title));
        // A link to the note of secrets is no mark, unless something is listed under it.
        let is_link = line.starts_with("[[") && self.item_end(at) == self.until(at, |_, _| true);
        let has_value = Label::of(line).is_some_and(|label| answer(label.rest).is_some());
        let is_aside = has_value || line.contains(": ") && bracketed(line).next().is_some();
        let bare = self
            .banner_words(at, |words| words.bare_cue(&[]).or(words.point_elsewhere().then_some(Cue::Secret)))
            .flatten();
        // A warning speaks for all that follows, whatever else it says.
        let warns =
            |words: &Words| words.tell_secret() && (words.has("below") || words.has("begone") || words.has("avert"));
        let is_warning = self.banner_words(at, warns) == Some(true);
        let cue = by_label
            .or(is_warning.then_some(Cue::Keeper))
            .or(bare.filter(|cue| !is_link && !is_aside && (*cue != Cue::Private || !line.ends_with('.'))))?;
        let says_below = is_warning || self.banner_words(at, |words| words.has("below")) == Some(true);
        let is_sentence =
            line.trim_end_matches(['*', '_', ')']).ends_with(['.', '!']) && points_elsewhere(line) && !says_below;
        let above = self.rows[..at]
            .iter()
            .rposition(|row| row.role != Role::Blank)
            .filter(|above| self.rows[*above].role == Role::Prose);
        let is_under_words = above.is_some_and(|above| above + 1 == at) && !opener.has_bullet;
        if is_sentence && is_under_words {
            // It is the last sentence of its paragraph.
            return None;
        }
        // "The players don't know this" may speak of what is above it or below, and so may a tag.
        let looks_back = is_sentence
            && self.banner_words(at, |words| words.has("this") || words.has("players")) == Some(true)
            || is_under_words && line.starts_with(['#', '(']);
        let start = above.filter(|_| looks_back).map_or(at, |above| self.paragraph_start(above));
        let is_loud = opener.role == Role::Blank || !line.contains(char::is_lowercase) || line.contains('[');
        let end = match closer {
            Some(closer) => closer + 1,
            None if says_below && cue >= Cue::Private && !opener.has_bullet && opener.quoted == 0 => self.rows.len(),
            None if opener.has_bullet => self.item_end(at),
            None if is_sentence && looks_back => self.until(at, |_, _| true).min(at + 1),
            None => self.banner_end(at, is_loud),
        };
        Some((cue, Carrier::Banner, start, end))
    }

    fn paragraph_start(&self, at: usize) -> usize {
        let starts = |at: &usize| self.rows[*at].has_bullet || *at == 0 || self.rows[*at - 1].role != Role::Prose;
        (0..=at).rev().find(starts).unwrap_or(at)
    }

    /// At a heading or rule, once it has had something to hide. A quiet banner also yields to the next field or bold title.
    fn banner_end(&self, at: usize, is_loud: bool) -> usize {
        let opener = &self.rows[at];
        let first = self.until(at, |_, row| row.role != Role::Rule);
        if let Some(Role::Heading(level)) = self.rows.get(first).map(|row| row.role) {
            return self.section_end(first, level);
        }
        self.until(at, |at, row| {
            let is_title = |label: Label| {
                let is_field = FIELDS.group(&fold_phrase(label.title)).is_some_and(|field| field != "secret");
                !label.is_slight
                    && !row.has_bullet
                    && (is_field || label.rest.is_empty() && !label.title.ends_with('.'))
            };
            let yields = !is_loud && row.role == Role::Prose && Label::of(self.words(row)).is_some_and(is_title);
            let leaves_item = row.indent < opener.indent && row.quoted <= opener.quoted;
            self.has_left_quote(at, opener)
                || at > first && (leaves_item || yields || matches!(row.role, Role::Heading(_) | Role::Rule))
        })
    }

    /// A cue that opens a line with more on it, or a tag or remark beside the line's words.
    fn label(&self, at: usize, tagged: Option<Cue>) -> Option<(Cue, Carrier, usize, usize)> {
        let line = self.words(&self.rows[at]);
        let by_label = Label::of(line).and_then(|label| match label.is_slight {
            true => {
                let words = Words::of_title(label.title);
                // However long it is, a label that names the game master is theirs.
                let is_theirs = words.has("gm") && line.contains(&format!("{}:", label.title));
                let bare = words.bare_cue(&[]).filter(|cue| *cue > Cue::Private || line.starts_with('('));
                bare.or(is_theirs.then_some(Cue::Keeper)).or(self.rules.day(label.title))
            }
            false => self.rules.title_cue(label.title),
        });
        // "GM ONLY the mayor did it."
        let shouted =
            line.split(char::is_lowercase).next().and_then(|it| it.rsplit_once(' ')).map_or("", |(words, _)| words);
        let by_case =
            (shouted.contains(' ') || shouted.len() > 5).then(|| Words::of_title(shouted).bare_cue(&[])).flatten();
        let whispered = line.strip_prefix("/w ").and_then(|rest| Words::of_title(rest.split(' ').next()?).cue(&[]));
        let by_sign = line.starts_with(PADLOCKS).then_some(Cue::Secret).or(whispered);
        let cells = line.split('<').skip(1).filter_map(|it| Words::of_title(it.split_once('>')?.1).bare_cue(&[]));
        let by_element = cells.max().filter(|cue| *cue > Cue::Private);
        let by_chore = (line.starts_with("TODO") && line.contains(' ')).then_some(Cue::Plan);
        if let Some(cue) = by_label.or(by_case).or(by_sign).or(by_element).or(by_chore) {
            return Some((cue, Carrier::Label, at, self.item_end(at)));
        }
        let cue = tagged.or(self.remark(at).and_then(|words| words.cue(&[])).filter(|_| !line.is_empty()))?;
        let mut start = at;
        while start > 0
            && !self.rows[start].has_bullet
            && self.rows[start - 1].role == Role::Prose
            && self.words(&self.rows[start - 1]).ends_with(|c: char| c.is_alphanumeric() || c == ',')
            && Label::of(self.words(&self.rows[start])).is_none()
        {
            start -= 1;
        }
        Some((cue, Carrier::Tag, start, self.item_end(at)))
    }
}

fn without_tags(line: &str) -> String {
    line.split([' ', '\t', ',']).filter(|word| !is_tag(word)).collect::<Vec<_>>().join(" ")
}
