//! An entity's name and aliases, from its key, heading or file name.

use super::Status;
use super::classify::split_prefix;
use crate::text::vocabulary::{COLLECTION_WORDS, FIELDS, KIND_FILES, NAME_PARTICLES};
use crate::text::{fold_phrase, printable};
use crate::vault::NotePath;

pub(super) struct Title {
    pub name: String,
    pub aliases: Vec<String>,
    /// A status that stood beside the name: `Ann (deceased)`, `URGENT: the flood`.
    pub status: Option<String>,
}

impl Title {
    pub(super) fn read(written: &str) -> Self {
        let (mut name, mut status) = (String::new(), None);
        for (index, piece) in written.split(['(', '[']).enumerate() {
            let (aside, rest) = piece.split_once([')', ']']).filter(|_| index > 0).unwrap_or(("", piece));
            status = status.or(Status::read(aside).map(|_| aside.to_owned()));
            name.push_str(rest);
        }
        let is_mark = |word: &&str| {
            let word = word.trim_matches(|c: char| !c.is_alphanumeric());
            word.len() > 3
                && !word.contains(char::is_lowercase)
                && matches!(Status::read(word), Some(Status::Urgent | Status::Resolved))
        };
        status = status.or(name.split(' ').find(is_mark).map(|word| word.trim_matches(':').to_lowercase()));
        let name: Vec<&str> = name.split_whitespace().filter(|word| !is_mark(word)).collect();
        let name = printable(&name.join(" "));
        let name = name.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '"');
        // What follows a star or other emoji is a rating.
        let name = name.split(|c| matches!(c, '\u{2600}'..='\u{2bff}' | '\u{1f300}'..)).next().unwrap_or(name);
        let name = name.trim_end_matches(|c: char| !c.is_alphanumeric() && !"\"”?!.".contains(c));
        let mut aliases = Vec::new();
        if let [before, nickname, after] = name.split(['"', '“', '”']).collect::<Vec<_>>()[..] {
            aliases.extend([nickname.to_owned(), format!("{} {}", before.trim(), after.trim()).trim().to_owned()]);
        }
        aliases.extend(name.split_once(", ").map(|(short, _)| short.to_owned()));
        Self { name: if name.is_empty() { printable(written) } else { name.to_owned() }, aliases, status }
    }

    /// The heading names the note when it is the file's name better spelt, or fuller.
    pub(super) fn of_note(path: &NotePath, key: Option<&str>, heading: Option<&str>) -> Self {
        let stem = match path.folders().next() {
            Some(folder) if matches!(fold_phrase(path.stem()).as_str(), "index" | "about") => folder,
            _ => path.stem(),
        };
        let file = Self::read(&unslug(split_prefix(stem).map_or(stem, |(_, name)| name)));
        let squeezed = |text: &str| fold_phrase(text).replace(['\'', ' '], "");
        let file_words = fold_phrase(&file.name);
        let fits = |title: &Self| {
            let (phrase, whole) = (fold_phrase(&title.name), squeezed(&title.name));
            let shared =
                file_words.split(' ').filter(|word| *word != "the").any(|word| whole.contains(&squeezed(word)));
            let is_slug = !stem.contains(char::is_uppercase);
            (shared || is_slug)
                && phrase.split(' ').count() <= 7
                && !FIELDS.has(&phrase)
                && !COLLECTION_WORDS.has(&phrase)
                && KIND_FILES.group(&phrase) != Some("pc")
        };
        let heading = heading.map(|text| {
            let text = split_prefix(text).map_or(text, |(_, name)| name);
            let parts = text.split(" - ").flat_map(|part| part.split(" — "));
            parts.map(Self::read).find(fits)
        });
        let Some(mut title) = key.map(Self::read).or(heading.flatten()) else {
            return file;
        };
        if squeezed(&title.name).trim_start_matches("the") != squeezed(&file.name).trim_start_matches("the")
            && stem.contains(char::is_uppercase)
        {
            title.aliases.push(file.name);
        }
        title.status = title.status.or(file.status);
        title
    }
}

fn unslug(stem: &str) -> String {
    if stem.contains(char::is_uppercase) {
        return stem.replace('_', " ");
    }
    let words = stem
        .split(['_', '-', ' '])
        .enumerate()
        .map(|(index, word)| if index > 0 && NAME_PARTICLES.has(word) { word.to_owned() } else { capitalised(word) });
    words.collect::<Vec<_>>().join(" ")
}

pub fn capitalised(word: &str) -> String {
    let mut chars = word.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}
