//! Keeps links from naming what was withheld, and finds the attachments that the copy uses.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use rayon::prelude::*;
use regex::{Captures, Regex};

use super::names::{key, unspoken};
use super::{Kept, LeftOut, cut};
use crate::campaign::{Field, UNNAMED, field_of};
use crate::text::fold_phrase;
use crate::vault::edit::Lines;
use crate::vault::{Frontmatter, NotePath, Settings, link, visibility, without_note_extension};

/// Marks where a link has gone, until its line has been looked at.
const GONE: &str = "\0";

/// A wikilink, a markdown link, a link's definition, an HTML element, or a key whose value is a file.
static LINK: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let forms = [
        r"(?<embed>!)?\[\[(?<wiki>[^\[\]|\n]+)(?:\|(?<alias>[^\[\]\n]*))?\]\]",
        r#"(?<image>!)?\[(?<words>[^\[\]\n]*)\]\((?:<(?<angled>[^>\n]+)>|(?<url>(?:[^()"\n]|\([^()\n]*\))+))(?:"[^"\n]*")?\)"#,
        r"(?m:^\[[^\^\]\n][^\]\n]*\]: +<?(?<defined>[^>\r\n]+\.[a-zA-Z0-9]{2,8})>?)",
        r#"<[a-zA-Z]+ [^<>]*(?:src|href)=["'](?<html>[^"'<>]+)["'][^<>]*>"#,
        r#"(?m:^[a-zA-Z_-]+: +["']?(?<keyed>[^\[\]"'\r\n]+\.[a-zA-Z0-9]{2,6})["']?\r?$)"#,
    ];
    Regex::new(&forms.join("|")).ok()
});

#[derive(Clone, Copy)]
enum Target<'a> {
    Note(&'a Kept),
    Media(&'a NotePath),
    Withheld(&'a LeftOut),
    /// Left out, but for no reason that its name could give away.
    Harmless,
}

struct Link<'t> {
    written: &'t str,
    file: String,
    heading: &'t str,
    /// What a reader sees of it. An embed shows no words.
    words: Option<String>,
}

impl<'t> Link<'t> {
    fn read(found: &Captures<'t>) -> Self {
        let part = |name| found.name(name).map(|part| part.as_str());
        let target =
            ["wiki", "angled", "url", "defined", "html", "keyed"].into_iter().find_map(part).unwrap_or_default();
        let target = target.trim().trim_end_matches('\\');
        let (file, heading) = target.split_once('#').unwrap_or((target, ""));
        let file = link::decoded(file).trim().to_owned();
        let bare = part("wiki").map(|_| without_note_extension(file.rsplit('/').next().unwrap_or_default()));
        let words = part("alias").or(part("words")).or(bare).filter(|_| part("embed").or(part("image")).is_none());
        Self { written: found.get_match().as_str(), words: words.map(str::to_owned), file, heading }
    }
}

pub(super) struct Links<'a> {
    /// By folded file name, each with its folded path. A note's has no extension.
    files: HashMap<String, Vec<(String, Target<'a>)>>,
    /// Withheld notes, by the names and aliases that a link may use.
    named: HashMap<String, &'a LeftOut>,
    unspoken: HashSet<String>,
    settings: &'a Settings,
}

fn names_of(file: &LeftOut) -> impl Iterator<Item = String> {
    file.names.iter().map(String::as_str).chain([file.path.stem()]).map(key).filter(|name| !name.is_empty())
}

fn replaced(text: &str, mut replace: impl FnMut(Link) -> String) -> String {
    let replaced = LINK.as_ref().map(|link| link.replace_all(text, |found: &Captures| replace(Link::read(found))));
    replaced.unwrap_or_default().into_owned()
}

impl<'a> Links<'a> {
    pub fn new(notes: &'a [Kept], media: &'a [NotePath], left_out: &'a [LeftOut], settings: &'a Settings) -> Self {
        let out = |file: &'a LeftOut| if file.reason.hides_name() { Target::Withheld(file) } else { Target::Harmless };
        let targets = (notes.iter().map(|note| (&note.path, Target::Note(note))))
            .chain(media.iter().map(|path| (path, Target::Media(path))))
            .chain(left_out.iter().map(|file| (&file.path, out(file))));
        let mut files: HashMap<_, Vec<_>> = HashMap::new();
        for (path, target) in targets {
            let path = link::key(path.as_str());
            files.entry(path.rsplit('/').next().unwrap_or_default().to_owned()).or_default().push((path, target));
        }
        let withheld = left_out.iter().filter(|file| file.reason.hides_name());
        let named: HashMap<_, _> = withheld.flat_map(|file| names_of(file).map(move |name| (name, file))).collect();
        let mut links = Self { files, named, unspoken: HashSet::new(), settings };
        let prose = notes.par_iter().map(|note| {
            let body = note.text.get(Frontmatter::read(&note.text).end..).unwrap_or_default();
            let shown = |link: Link| match links.follow(&link, &note.path) {
                Some(Target::Note(_)) => link.words.unwrap_or_default(),
                _ => " ".to_owned(),
            };
            format!("{} {}", note.path.stem(), replaced(body, shown))
        });
        links.unspoken = unspoken(links.named.keys().cloned().collect(), prose);
        links
    }

    fn follow(&self, link: &Link, from: &NotePath) -> Option<Target<'a>> {
        let wanted = link::Wanted::new(if link.file.is_empty() { from.as_str() } else { &link.file }, Some(from));
        let namesakes = self.files.get(wanted.name()).into_iter().flatten();
        // A bare name that a copied file has too gives nothing away.
        let rank = |(path, target): &&(String, Target)| {
            (!wanted.has_folder() && matches!(target, Target::Withheld(_)), wanted.rank(path))
        };
        let by_name = || self.named.get(&key(wanted.name())).filter(|_| !link.file.contains("://"));
        let by_path = namesakes.filter(|(path, _)| wanted.fits(path)).min_by_key(rank).map(|(_, target)| *target);
        by_path.or_else(|| by_name().map(|file| Target::Withheld(file)))
    }

    /// The note's text with no link to what is withheld, and the attachments that it uses.
    pub fn made_safe(&self, note: &Kept) -> (String, Vec<NotePath>) {
        let mut used = Vec::new();
        let text = replaced(&note.text, |link| {
            let unlinked = |is_telling: &dyn Fn(&str) -> bool| match &link.words {
                Some(words) if !is_telling(&key(words)) => words.clone(),
                Some(_) => format!("{GONE}{UNNAMED}"),
                None => GONE.to_owned(),
            };
            // The note may have been moved or never written, and its path still tells.
            let is_secret_path = || {
                link.file.contains('/')
                    && !link.file.contains(':')
                    && visibility::of_path(&NotePath::new(&link.file), false, self.settings).is_some()
            };
            match self.follow(&link, &note.path) {
                Some(Target::Withheld(file)) => {
                    unlinked(&|words| names_of(file).any(|name| words.contains(&name) && self.unspoken.contains(&name)))
                }
                None if is_secret_path() => unlinked(&|words| key(&link.file).contains(words)),
                Some(Target::Note(target)) if has_lost(target, link.heading) => match &link.words {
                    Some(words) if !link.file.is_empty() && !key(words).contains(&key(link.heading)) => {
                        link.written.replacen(&format!("#{}", link.heading), "", 1)
                    }
                    _ => unlinked(&|words| words.is_empty() || words.contains(&key(link.heading))),
                },
                Some(Target::Media(path)) => {
                    used.push(path.clone());
                    link.written.to_owned()
                }
                _ => link.written.to_owned(),
            }
        });
        (self.tidied(&text), used)
    }

    /// Drops the lines that held only such a link, and keys that name a withheld note without one.
    fn tidied(&self, text: &str) -> String {
        let (lines, body) = (Lines::of(text), Frontmatter::read(text).end);
        let is_reference = |key: &str| {
            matches!(field_of(key, self.settings), Some(Field::Location | Field::Parent | Field::Companions))
        };
        let is_telling = |line: &str| {
            line.split_once(':').is_some_and(|(name, value)| {
                let name = fold_phrase(name);
                is_reference(&name) && value.split(',').any(|value| self.unspoken.contains(&key(value)))
            })
        };
        let is_empty = |line: &str| line.contains(GONE) && !line.contains(char::is_alphanumeric) && !line.contains('|');
        let all = lines.within(1..lines.end()).iter();
        let dropped = all.filter(|line| is_empty(line.text) || (line.start < body && is_telling(line.text)));
        cut::without(text, &dropped.map(|line| line.start..line.next).collect::<Vec<_>>()).replace(GONE, "")
    }
}

/// Whether the heading or block that a link points at was cut from its note.
fn has_lost(note: &Kept, heading: &str) -> bool {
    let wanted = fold_phrase(&link::decoded(heading.rsplit('#').next().unwrap_or_default()));
    let is_anchor = |line: &str| {
        let anchor = line.trim_start_matches([' ', '>']).strip_prefix('#').or(line.rsplit_once('^').map(|(_, id)| id));
        anchor.is_some_and(|anchor| fold_phrase(anchor) == wanted)
    };
    let has_it = |text: &str| text.lines().any(is_anchor);
    !wanted.is_empty() && !note.is_whole() && !has_it(&note.text) && has_it(&note.original.text)
}
