//! Carriers that take whole lines: headings, callouts, banners, labels, flags and tags.

use super::banners::Banner;
use super::cue::{Also, PADLOCKS, Words, may_hold_cue, without_targets};
use super::flags::{answer, flag_cue, tag_cue};
use super::label::Label;
use super::mark::{Carrier, Cue, Mark};
use super::rules::{Genre, Rules};
use super::scopes::Scopes;
use crate::text::vocabulary::FIELDS;
use crate::text::{Span, bare_name, fold_phrase};
use crate::vault::inline::is_tag;
use crate::vault::layout::{Role, Row};

/// In lines, from what it is about.
const FARTHEST_FLAG: usize = 60;

pub(super) struct Titles<'a> {
    pub scopes: Scopes<'a>,
    /// The words of each comment that only says who may know, by the row that it ends on.
    pub remarks: Vec<(usize, Words)>,
    /// What the note's `name` key says, folded.
    pub name: Option<String>,
    pub rules: &'a Rules<'a>,
}

/// A cue, with the rows that it covers or `None` for the whole note.
type Found = (Cue, Carrier, Option<Span>);

fn tagged(line: &str) -> Option<Cue> {
    line.find('#')?;
    without_targets(line).split([' ', '\t', ',', '(', ')']).filter(|word| is_tag(word)).filter_map(tag_cue).max()
}

fn without_tags(line: &str) -> String {
    line.split([' ', '\t', ',']).filter(|word| !is_tag(word)).collect::<Vec<_>>().join(" ")
}

impl Titles<'_> {
    fn remark(&self, at: usize) -> Option<&Words> {
        self.remarks.binary_search_by_key(&at, |(row, _)| *row).ok().map(|found| &self.remarks[found].1)
    }

    /// The marks, and the strongest cue that is the whole note's.
    pub fn marks(&self) -> (Vec<Mark>, Option<(Cue, Carrier)>) {
        let Self { scopes, rules, .. } = self;
        let has_own_cues = rules.genre == Genre::Timeline || !rules.settings.keys.is_empty();
        let may_mark = |at: &usize| has_own_cues || self.remark(*at).is_some() || may_hold_cue(scopes.line(*at));
        let candidates =
            (0..scopes.rows.len()).filter(may_mark).map(|at| (at, Banner::at(*scopes, at, self.remark(at))));
        let (closers, openers): (Vec<_>, Vec<_>) =
            candidates.partition(|(_, banner)| banner.as_ref().is_some_and(Banner::is_closer));
        let (mut marks, mut whole, mut secret_to) = (Vec::new(), None, 0);
        for (at, banner) in openers {
            let closer = closers.get(closers.partition_point(|(closer, _)| *closer < at)).map(|(closer, _)| *closer);
            let found = match scopes.rows[at].role {
                Role::Heading(level) => self.heading(at, level),
                Role::Rule | Role::Code | Role::Table => continue,
                // Amid the lines of a secret paragraph, one more cue adds nothing.
                Role::Prose if at + 1 < secret_to => continue,
                _ if banner.as_ref().is_some_and(Banner::is_about_the_note) => {
                    [Some((Cue::Keeper, Carrier::Banner, None)), None]
                }
                Role::Prose | Role::Blank => {
                    let banner = || banner?.reach(closer, rules).map(|(cue, rows)| (cue, Carrier::Banner, Some(rows)));
                    [
                        self.flag(at).or_else(|| self.callout(at)).or_else(banner).or_else(|| self.label(at)),
                        self.tag(at),
                    ]
                }
            };
            for (cue, carrier, rows) in found.into_iter().flatten() {
                let Some(rows) = rows else {
                    whole = whole.max(Some((cue, carrier)));
                    continue;
                };
                if cue >= Cue::Private && carrier != Carrier::Heading {
                    secret_to = scopes.rows[at..rows.end].iter().take_while(|row| row.role == Role::Prose).count() + at;
                }
                marks.push(Mark::lines(cue, carrier, scopes.bytes(rows)));
            }
        }
        (marks, whole)
    }

    /// Whether a heading is the title of the note.
    pub fn is_name(&self, at: usize) -> bool {
        let is_own = || bare_name(self.scopes.line(at)) == bare_name(self.rules.path.stem());
        self.scopes.above(at).is_none() && (self.scopes.rows[at].role == Role::Heading(1) || is_own())
    }

    fn heading(&self, at: usize, level: u8) -> [Option<Found>; 2] {
        let (line, is_name) = (self.scopes.line(at), self.is_name(at));
        let worded = match is_name {
            true => self.rules.name_cue(&without_tags(line)).filter(|_| self.name != Some(bare_name(line))),
            false => self.rules.title_cue(&without_tags(line)),
        };
        let beside = tagged(line).max(self.remark(at).and_then(|words| words.cue(&[])));
        let section = || at..self.scopes.section_end(at, level);
        [
            worded.map(|cue| (cue, Carrier::Heading, Some(section()))),
            beside.map(|cue| (cue, Carrier::Heading, (!is_name).then(section))),
        ]
    }

    /// `Visibility: GM`, `Shared with players: no`. Among the fields at the top it is the note's, as a key is.
    fn flag(&self, at: usize) -> Option<Found> {
        let Self { scopes, .. } = self;
        let label = Label::firm(scopes.line(at)).filter(|label| label.rest.len() < 30)?;
        let cue =
            flag_cue(label.title.trim_end_matches(':'), &[label.rest.to_owned()]).filter(|cue| *cue >= Cue::Private)?;
        // In the body, "Status: hidden" and "Access: restricted" are about the person or the place.
        if answer(label.rest).is_none()
            && matches!(Words::of_title(label.rest).only(), Some("hidden" | "classified" | "private" | "keeper"))
        {
            return None;
        }
        let mut near = (at.saturating_sub(FARTHEST_FLAG)..at).rev();
        let owns = |row: &Row| {
            matches!(row.role, Role::Heading(2..)) || row.role == Role::Prose && row.indent < scopes.rows[at].indent
        };
        let rows =
            match near.clone().find(|above| owns(&scopes.rows[*above])).map(|owner| (owner, scopes.rows[owner].role)) {
                Some((owner, Role::Heading(level))) => Some(owner..scopes.section_end(owner, level).max(at + 1)),
                Some((owner, _)) => Some(owner..scopes.item_end(owner).max(at + 1)),
                None if near.all(|it| scopes.rows[it].role != Role::Prose || Label::of(scopes.line(it)).is_some()) => {
                    None
                }
                None => Some(scopes.paragraph_start(at)..scopes.banner_end(at, false)),
            };
        Some((cue, Carrier::Label, rows))
    }

    /// `> [!secret]`, and `!!! secret` over indented lines.
    fn callout(&self, at: usize) -> Option<Found> {
        let line = self.scopes.line(at);
        let indented = line.strip_prefix("!!!").or(line.strip_prefix("???")).map(str::trim_start);
        let indented = indented.map(|rest| rest.split_once(' ').unwrap_or((rest, "")));
        let (kind, title) = line.strip_prefix("[!").and_then(|rest| rest.split_once(']')).or(indented)?;
        let by_kind = kind.split('|').filter_map(|kind| Words::of_title(kind).cue(&[Also::Loose, Also::Faint])).max();
        let cue = by_kind.max(self.rules.title_cue(title)).max(tagged(title))?;
        let end = if self.scopes.rows[at].quoted > 0 { self.scopes.quote_end(at) } else { self.scopes.item_end(at) };
        Some((cue, Carrier::Callout, Some(at..end)))
    }

    /// A cue that opens a line with more on it.
    fn label(&self, at: usize) -> Option<Found> {
        let (line, bare) = (self.scopes.line(at), |words: &str| {
            Words::of_title(words).bare_cue(&[]).filter(|cue| *cue != Cue::Private)
        });
        let labelled = Label::of(line).and_then(|Label { title, is_slight, .. }| match is_slight {
            false => self.rules.title_cue(title),
            // However long it is, a label that names the game master is theirs.
            true if Words::of_title(title).has("gm") && line.contains(&format!("{title}:")) => Some(Cue::Keeper),
            true => bare(title).filter(|cue| *cue > Cue::Private).or(self.rules.day(title)),
        });
        // "GM ONLY the mayor did it", a whisper in a chat, and the cells of a line of HTML.
        let shouted = line.split(char::is_lowercase).next().and_then(|it| it.rsplit_once(' ')).map(|(words, _)| words);
        let whispered = line.strip_prefix("/w ").and_then(|rest| rest.split(' ').next());
        let cells = line.split('<').skip(1).filter_map(|it| Some(it.split_once('>')?.1));
        let set_apart =
            shouted.filter(|words| words.len() > 3).into_iter().chain(whispered).chain(cells).filter_map(bare).max();
        let chore = line.starts_with("TODO").then_some(Cue::Plan);
        let cue = labelled.max(set_apart).max(chore).max(line.starts_with(PADLOCKS).then_some(Cue::Secret))?;
        Some((cue, Carrier::Label, Some(at..self.scopes.item_end(at))))
    }

    /// As in Obsidian, a tag is the note's. One with words beside it, or that heads some, is only theirs.
    fn tag(&self, at: usize) -> Option<Found> {
        let (scopes, row, line) = (self.scopes, &self.scopes.rows[at], self.scopes.line(at));
        let cue = tagged(line).max(self.remark(at).and_then(|words| words.cue(&[]))).filter(|_| !line.is_empty())?;
        let listed = Label::of(line).filter(|label| FIELDS.group(&fold_phrase(label.title)) == Some("tags"));
        let is_alone = !without_tags(listed.as_ref().map_or(line, |label| label.rest)).contains(char::is_alphanumeric);
        let heads_words = match scopes.above(at).map(|above| scopes.rows[above].role) {
            Some(Role::Prose) => scopes.rows.get(at + 1).is_some_and(|next| next.role == Role::Prose),
            above => matches!(above, Some(Role::Heading(2..))),
        };
        let level =
            |row: usize| if let Role::Heading(level) = scopes.rows[row].role { Some((row, level)) } else { None };
        // Within a section that its heading marks, and that the note goes on after, the tag only says so again.
        let repeats_heading =
            (at.saturating_sub(FARTHEST_FLAG)..at).rev().find_map(level).is_some_and(|(heading, level)| {
                !self.is_name(heading)
                    && self.rules.title_cue(&without_tags(scopes.line(heading))) >= Some(cue)
                    && scopes.section_end(heading, level) < scopes.rows.len()
                    && level > 1
            });
        let is_loose = !heads_words && !repeats_heading && !row.has_bullet && row.indent + row.quoted == 0;
        let is_the_notes = is_alone && (listed.is_some() || is_loose);
        // The line may be the end of one that was wrapped.
        let is_first = |at: &usize| {
            Label::of(scopes.line(*at)).is_some()
                || !scopes.line(at - 1).ends_with(|c: char| c.is_alphanumeric() || c == ',')
        };
        let paragraph = scopes.paragraph_start(at);
        let start = (paragraph + 1..=at).rev().find(is_first).unwrap_or(paragraph);
        let end = if is_alone && !row.has_bullet { scopes.banner_end(at, false) } else { scopes.item_end(at) };
        Some((cue, Carrier::Tag, (!is_the_notes).then_some(start..end)))
    }
}
