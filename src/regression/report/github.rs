//! Workflow commands, which GitHub Actions shows beside the lines of a pull request.

use std::fmt;

use super::{Digest, Item, describe};
use crate::check::{Finding, Level};
use crate::text::{defused, printable};

pub struct Annotation<'a> {
    level: Level,
    /// The file, line and column.
    place: Option<(&'a str, usize, usize)>,
    title: String,
    message: String,
}

impl<'a> Annotation<'a> {
    pub fn of(finding: &Finding, file: Option<&'a str>) -> Self {
        let place = file.map(|file| (file, finding.line, finding.column));
        Self { level: finding.level, place, title: finding.rule.name().to_owned(), message: describe(finding) }
    }

    pub fn at_line(level: Level, file: &'a str, line: usize, title: String, message: String) -> Self {
        Self { level, place: Some((file, line, 1)), title, message }
    }
}

impl fmt::Display for Annotation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let data = |text: &str| defused(&printable(text)).replace('%', "%25").replace('\n', "%0A");
        let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
        let place = self.place.map(|(file, line, column)| format!("file={},line={line},col={column},", property(file)));
        let Self { level, title, message, .. } = self;
        write!(f, "::{level} {}title={}::{}", place.unwrap_or_default(), property(title), data(message))
    }
}

/// Errors come first, since GitHub keeps only a step's first annotations.
pub fn annotations(digest: &Digest) -> Vec<Annotation<'_>> {
    let items = digest.groups.iter().flat_map(|group| group.items.iter().map(|item| (group.file.as_str(), item)));
    let mut all: Vec<Annotation> = items.flat_map(|(file, item)| of_item(file, item)).collect();
    all.sort_by_key(|annotation| annotation.level != Level::Error);
    all
}

fn of_item<'a>(file: &'a str, item: &'a Item) -> impl Iterator<Item = Annotation<'a>> {
    let at_item = move |level, kind: &str, message| Annotation {
        level,
        place: Some((file, item.line, 1)),
        title: format!("{}: {kind}", item.name),
        message,
    };
    let failures = item.failures.iter().map(move |each| at_item(Level::Error, &each.kind, each.message.clone()));
    failures.chain(item.flags().map(move |flag| match &flag.finding {
        finding if flag.is_in_file => Annotation::of(finding, Some(file)),
        finding => at_item(finding.level, finding.rule.name(), describe(finding)),
    }))
}
