//! The transcript on disk. It is read again before each write, since it may be open in an editor.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Entry, Record, Teller, VERSION, entries};
use crate::campaign::Standing;
use crate::story::Conversation;
use crate::vault::{self, NotePath, journal};

const FOLDER: &str = "sessions";
const PREFIX: &str = "play-";
const BRANCH_KEY: &str = "branched_from";

pub struct Transcript {
    root: PathBuf,
    pub path: NotePath,
    pub entries: Vec<Entry>,
    text: String,
}

/// The sessions folder as the vault spells it, and the numbers in it, in order.
fn survey(root: &Path) -> (String, Vec<u32>) {
    let names = |folder: &Path| {
        std::fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|entry| entry.file_name().into_string().ok())
    };
    let folder = names(root).filter(|name| name.eq_ignore_ascii_case(FOLDER)).max().unwrap_or(FOLDER.to_owned());
    let number = |name: String| name.strip_prefix(PREFIX)?.strip_suffix(".md")?.parse().ok();
    let mut numbers: Vec<u32> = names(&root.join(&folder)).filter_map(number).collect();
    numbers.sort_unstable();
    (folder, numbers)
}

fn numbered(folder: &str, number: u32) -> NotePath {
    NotePath::new(format!("{folder}/{PREFIX}{number}.md"))
}

impl Transcript {
    /// The latest transcript, unless it has ended or `is_fresh` asks for the next.
    pub fn latest(root: &Path, is_fresh: bool) -> Result<Self> {
        if let Some(path) = Self::last_path(root).filter(|_| !is_fresh) {
            let latest = Self::open(root, path)?;
            if !latest.has_ended() {
                return Ok(latest);
            }
        }
        let (folder, numbers) = survey(root);
        Self::open(root, numbered(&folder, numbers.last().map_or(1, |last| last.saturating_add(1))))
    }

    pub fn last_path(root: &Path) -> Option<NotePath> {
        let (folder, numbers) = survey(root);
        Some(numbered(&folder, *numbers.last()?))
    }

    /// The numbered transcripts before this one, oldest first. One with a name of its own stands apart, and has none.
    pub fn earlier_paths(&self) -> Vec<NotePath> {
        let (folder, numbers) = survey(&self.root);
        let own: Option<u32> = self.path.stem().strip_prefix(PREFIX).and_then(|it| it.parse().ok());
        let own = own.filter(|own| numbered(&folder, *own) == self.path);
        numbers.into_iter().filter(|it| Some(*it) < own).map(|it| numbered(&folder, it)).collect()
    }

    /// A copy under the next number, which says where it is from.
    pub(in crate::play) fn copy(&self) -> Result<Self> {
        let mut copy = Self::latest(&self.root, true)?;
        let from = serde_json::json!(self.path.as_str());
        let header = copy.text.replacen("\n---\n", &format!("\n{BRANCH_KEY}: {from}\n---\n"), 1);
        let entries = self.entries.first().map_or("", |first| &self.text[first.start..]);
        let text = header.replace('\n', vault::line_ending(&self.text)) + entries;
        vault::rewrite(&self.root.join(copy.path.as_str()), &text)
            .with_context(|| format!("{} cannot be written", copy.path))?;
        copy.reread()?;
        Ok(copy)
    }

    pub fn branched_from(&self) -> Option<NotePath> {
        let entry = vault::Frontmatter::read(&self.text)
            .entries
            .into_iter()
            .find(|entry| crate::text::fold_phrase(&entry.key) == crate::text::fold_phrase(BRANCH_KEY))?;
        entry.values.first().map(NotePath::new)
    }

    /// Nothing is written until there is something to keep.
    pub fn open(root: &Path, path: NotePath) -> Result<Self> {
        let mut transcript = Self { root: root.to_owned(), path, entries: Vec::new(), text: String::new() };
        transcript.reread()?;
        Ok(transcript)
    }

    pub fn reread(&mut self) -> Result<()> {
        let title = crate::campaign::capitalised(&self.path.stem().replace('-', " "));
        let blank = || {
            format!("---\ntype: transcript\ncanon: false\nversion: {VERSION}\n---\n# {}\n\n", vault::escaped(&title))
        };
        let text =
            journal::read_note(&self.root, &self.path)?.filter(|text| !text.trim().is_empty()).unwrap_or_else(blank);
        if text == self.text {
            return Ok(());
        }
        ensure!(
            Standing::is_disowned(&text),
            "{} lacks `canon: false`, so what the model invents there would become canon; add it, or use --new",
            self.path
        );
        self.entries = entries(self.path.as_str(), &text)?;
        self.text = text;
        Ok(())
    }

    pub fn has_ended(&self) -> bool {
        let last = self.entries.last().filter(|it| matches!(it.record, Record::End { .. }));
        last.is_some_and(|it| it.record.ends(&journal::entries(&self.root).unwrap_or_default()))
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn turns(&self) -> impl DoubleEndedIterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.turn().is_some())
    }

    /// The number of the latest turn, or 0.
    pub fn last_turn(&self) -> usize {
        self.entries.iter().rev().find_map(Entry::turn).map_or(0, |record| record.turn)
    }

    /// Keeps the first `kept` entries, or all of them, and adds `written` after those. A person's own words stay.
    pub(in crate::play) fn save(&mut self, kept: Option<usize>, written: &str) -> Result<()> {
        self.reread()?;
        let lost = kept.and_then(|kept| self.entries.get(kept..)).unwrap_or_default();
        // A record that does not list its lines may hold anyone's words.
        if let Some(first) = lost.iter().find(|entry| entry.written.is_none()) {
            journal::keep_text(&self.root, &self.text[first.start..])?;
        }
        let end = lost.first().map_or(self.text.len(), |entry| entry.start);
        let written: String = [written.to_owned()]
            .into_iter()
            .chain(super::own_words(&self.text, lost).into_iter().map(|own| own + "\n\n"))
            .collect();
        let newline = vault::line_ending(&self.text);
        let text = [self.text[..end].trim_end(), newline, newline, &written.replace('\n', newline)].concat();
        let file = self.root.join(self.path.as_str());
        vault::rewrite(&file, &text).with_context(|| format!("{} cannot be written", self.path))?;
        // The last of those that stay is read again, since its end may have moved.
        self.entries.truncate((self.entries.len() - lost.len()).saturating_sub(1));
        self.entries.extend(super::entries_after(&text, &self.entries));
        self.text = text;
        Ok(())
    }

    /// The conversation up to an entry.
    pub fn conversation(&self, position: usize) -> Conversation {
        let mut teller = Teller::default();
        let turns = self.entries.iter().take(position).filter_map(|entry| teller.exchange(entry)).collect();
        Conversation { source: self.path.clone(), turns }
    }

    /// Adds a record that has nothing to show a reader.
    pub fn add_record(&mut self, record: &Record) -> Result<()> {
        self.save(None, &super::written(record, None, "", ""))
    }

    /// Adds anything but a turn.
    pub fn add(&mut self, record: &Record, title: &str, text: &str) -> Result<()> {
        self.save(None, &super::written(record, Some(title), "", text))
    }
}
