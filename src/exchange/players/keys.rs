//! Takes secrets out of frontmatter. A key that holds none keeps its bytes.

use serde_yaml::{Mapping, Value};

use super::cut;
use super::note::Original;
use super::sentences::secret_spans;
use crate::campaign::{Field, field_of, holds_secret, is_secret_title};
use crate::text::fold_phrase;
use crate::vault::edit::Lines;
use crate::vault::{self, yaml};

/// `matter` is the start of the note, with its fences.
pub(super) fn without_secrets(note: &Original, matter: &str) -> String {
    let lines = Lines::of(matter);
    let all = lines.within(1..lines.end());
    let Some(fence) = all.iter().find(|line| !line.is_blank()) else { return matter.to_owned() };
    let closing = all.last().filter(|line| line.number > fence.number && line.text.trim_end() == "---");
    let end = closing.map_or(matter.len(), |line| line.start);
    let part = |from: usize, to: usize| matter.get(from..to).unwrap_or_default();
    let mut starts: Vec<(usize, usize)> = vec![(fence.next, fence.number + 1)];
    starts.extend(note.front.entries.iter().filter_map(|entry| Some((lines.get(entry.line)?.start, entry.line))));
    starts.dedup();
    let is_sound = yaml::parse(part(fence.next, end)).is_ok();
    let mut kept = String::new();
    let mut starts = starts.into_iter().peekable();
    while let Some((start, line)) = starts.next() {
        // A quoted value may run over lines that look like keys.
        while starts.next_if(|(next, _)| is_sound && yaml::parse(part(start, *next)).is_err()).is_some() {}
        let written = part(start, starts.peek().map_or(end, |(next, _)| *next));
        kept.push_str(&Key { note, line }.rewritten(written, lines.ending()));
    }
    let body = note.text.get(matter.len()..).unwrap_or_default();
    if kept.trim().is_empty() && kept != part(fence.next, end) && !body.contains("\n---") && !body.starts_with("---") {
        return String::new();
    }
    [part(0, fence.next), &kept, part(end, matter.len())].concat()
}

/// One outermost key.
struct Key<'a> {
    note: &'a Original<'a>,
    line: usize,
}

impl Key<'_> {
    fn rewritten(&self, written: &str, ending: &str) -> String {
        let Ok(value @ (Value::Mapping(_) | Value::Null)) = parse(written) else {
            // Invalid YAML cannot be divided, so it stays or goes whole.
            let is_marked = |line: &str| line.split_once(':').is_some_and(|(key, _)| self.is_secret(key));
            let is_suspect = written.lines().any(is_marked) || written.contains(" #") || written.contains("\n#");
            let is_secret = is_suspect || self.open_part(written).as_deref() != Some(written);
            return if is_secret && !self.note.is_told(written.trim_end(), self.line) { "" } else { written }
                .to_owned();
        };
        match self.filtered(&value, false) {
            Some(kept) if kept == value => without_comments(written, &value),
            Some(kept) => serde_yaml::to_string(&kept).unwrap_or_default().replace('\n', ending),
            None => String::new(),
        }
    }

    fn is_secret(&self, key: &str) -> bool {
        is_secret_title(key) || holds_secret(key) || field_of(key, &self.note.campaign.settings) == Some(Field::Secret)
    }

    /// `None` if nothing is left of it.
    fn filtered(&self, value: &Value, is_secret: bool) -> Option<Value> {
        match value {
            Value::Null => Some(Value::Null),
            Value::Sequence(items) => {
                let kept: Vec<Value> = items.iter().filter_map(|item| self.filtered(item, is_secret)).collect();
                (!kept.is_empty() || items.is_empty()).then_some(Value::Sequence(kept))
            }
            Value::Mapping(pairs) => {
                let kept: Mapping = pairs.iter().filter_map(|(key, value)| self.pair(key, value, is_secret)).collect();
                (!kept.is_empty() || pairs.is_empty()).then_some(Value::Mapping(kept))
            }
            Value::Tagged(tagged) => self.filtered(&tagged.value, is_secret),
            _ if is_secret => self.note.is_told(&yaml::scalar(value)?, self.line).then(|| value.clone()),
            Value::String(text) => self.open_part(text).map(Value::String),
            _ => Some(value.clone()),
        }
    }

    fn pair(&self, key: &Value, value: &Value, is_secret: bool) -> Option<(Value, Value)> {
        let (name, scalar) = (yaml::scalar(key)?, yaml::scalar(value));
        let whole = || Some((key.clone(), value.clone()));
        let is_own_mark = self.is_secret(&name);
        if field_of(&name, &self.note.campaign.settings) == Some(Field::KnownTo) && !is_secret {
            // Who else knows a secret is part of it.
            let known = self.note.note.entities.first()?.list(Field::KnownTo).map(fold_phrase).collect::<Vec<_>>();
            return whole().filter(|_| known.is_empty() || self.note.campaign.is_known_to_party(&known));
        }
        match scalar {
            Some(flag) if !is_secret && !holds_secret(&name) && yaml::flag(&flag).is_some() => whole(),
            // YAML reads `- He did it (known to: party)` as a key and a value.
            Some(rest) if is_secret || is_own_mark => {
                whole().filter(|_| self.note.is_told(&format!("{name}: {rest}"), self.line))
            }
            _ if is_secret && !self.note.is_all_told() => None,
            _ => Some((key.clone(), self.filtered(value, is_secret || is_own_mark)?)),
        }
    }

    /// A value without its comments and "secretly" sentences.
    fn open_part(&self, text: &str) -> Option<String> {
        let flat = vault::without_comments(text).replace(['\n', '\r'], " ");
        let mut cuts = secret_spans(&flat, |sentence| self.note.is_told(sentence, self.line));
        cuts.extend(vault::comments(text).1.into_iter().map(|stretch| cut::with_its_space(text, stretch.whole)));
        Some(cut::without(text, &cuts)).filter(|open| cuts.is_empty() || !open.trim().is_empty())
    }
}

fn parse(written: &str) -> Result<Value, yaml::Error> {
    yaml::parse(written).or_else(|_| yaml::parse(&written.replace('\t', "  ")))
}

/// A `#` starts a comment if the value is the same without what follows it.
fn without_comments(written: &str, value: &Value) -> String {
    const MOST: usize = 200;
    let mut text = written.to_owned();
    // "Subject #8" was not meant as one.
    let is_remark =
        |at: &usize| !written.get(at + 1..).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    let marks: Vec<usize> = written.rmatch_indices('#').map(|(at, _)| at).filter(is_remark).take(MOST).collect();
    for (before, after) in marks.into_iter().filter_map(|at| Some((written.get(..at)?, at))) {
        let Some(rest) = text.get(after..).filter(|_| before.is_empty() || before.ends_with(char::is_whitespace))
        else {
            continue;
        };
        let before = before.trim_end_matches([' ', '\t']);
        let is_alone = before.is_empty() || before.ends_with('\n');
        let end = if is_alone { rest.find('\n').map(|at| at + 1) } else { rest.find(['\r', '\n']) };
        let shorter = [before, end.and_then(|end| rest.get(end..)).unwrap_or_default()].concat();
        if parse(&shorter).is_ok_and(|same| same == *value) {
            text = shorter;
        }
    }
    text
}
