//! Adds an event to a timeline in the shape that it has: headings, a table, or dated lines.

use anyhow::{Context, Result, ensure};

use super::parsed::Parsed;
use super::sheet::{Insertion, Sheet, level};
use crate::campaign::{Kind, capitalised};
use crate::text::day_in;
use crate::text::vocabulary::{TIMELINE_COLUMNS, TIMES_OF_DAY};
use crate::text::{Span, fold, fold_phrase, words};
use crate::vault::edit::Line;
use crate::vault::visibility::{Carrier, holds_secret};
use crate::vault::{Block, Form};

#[derive(Debug, Clone)]
pub(super) struct Event {
    text: String,
    /// A number, or a date in the campaign's own calendar.
    day: Option<String>,
    time: Option<String>,
}

fn time_in(title: &str) -> Option<Span> {
    words(title).filter(|word| title.get(word.clone()).is_some_and(|word| TIMES_OF_DAY.has(&fold(word)))).last()
}

/// The place of a title's time among the times of day.
fn hour(title: &str) -> Option<usize> {
    let time = fold(title.get(time_in(title)?)?);
    TIMES_OF_DAY.rows().position(|(_, known)| known == time)
}

fn heading(level: usize, title: &str) -> String {
    format!("{} {title}", "#".repeat(level.min(6)))
}

fn has_words(title: &str, wanted: &str) -> bool {
    format!(" {} ", fold_phrase(title)).contains(&format!(" {} ", fold_phrase(wanted)))
}

impl Event {
    pub fn new(text: String, day: Option<String>, time: Option<String>) -> Self {
        let day =
            day.map(|day| day_in(&day).filter(|(span, _)| span.len() == day.len()).map_or(day, |(_, n)| n.to_string()));
        Self { text, day, time: time.as_deref().map(capitalised) }
    }

    fn number(&self) -> Option<u32> {
        self.day.as_ref()?.parse().ok()
    }

    fn day_title(&self) -> Option<String> {
        self.number().map(|number| format!("Day {number}")).or(self.day.clone())
    }

    /// "Day 5 (Morning)"
    pub fn when(&self) -> Option<String> {
        let day = self.day_title()?;
        Some(self.time.as_ref().map_or(day.clone(), |time| format!("{day} ({time})")))
    }

    /// Today, written as `model` writes its day and time, without anything else that it says.
    fn like(&self, model: &str) -> Option<String> {
        let Some((span, own)) = day_in(model).filter(|_| self.day.is_none() || self.number().is_some()) else {
            return self.day_title();
        };
        let word = model.get(span.clone())?.trim_end_matches(char::is_alphanumeric);
        let day = format!("{word}{}", self.number().unwrap_or(own));
        let Some((old, time)) = time_in(model).zip(self.time.as_ref()) else { return Some(day) };
        let time =
            if model.get(old.clone())?.starts_with(char::is_lowercase) { time.to_lowercase() } else { time.clone() };
        let (first, gap, second) = match old.start < span.start {
            true => (&time, model.get(old.end..span.start)?, &day),
            false => (&day, model.get(span.end..old.start)?, &time),
        };
        let gap = gap.split(char::is_alphanumeric).next()?;
        Some(format!("{first}{gap}{second}{}", if gap.contains('(') { ")" } else { "" }))
    }

    pub fn run(&self, note: &Parsed) -> Result<String> {
        let is_timeline = note.note.entities.first().is_some_and(|entity| entity.kind == Kind::Timeline);
        ensure!(is_timeline, "it is not read as the timeline; give it `type: timeline`");
        let sheet = Sheet::of(note);
        let found = self.under_headings(&sheet).or_else(|| self.in_table(&sheet)).or_else(|| self.among_lines(&sheet));
        let (line, new) = found.unwrap_or_else(|| self.at_end(&sheet));
        let text = note.lines.insert(line, &new).context("it has no place for an event")?;
        let after = note.with(&text);
        let is_added = |block: &&Block| (line..line + new.len()).contains(&block.line);
        let is_read = after
            .blocks
            .iter()
            .filter(is_added)
            .any(|block| block.form == Form::Text || block.form == Form::Hidden && holds_secret(&self.text));
        let is_open = holds_secret(&self.text) || after.secrets().len() == note.secrets().len();
        ensure!(
            note.is_kept_in(&after) && is_read && is_open,
            "an event at line {line} would not be read as one; reword it, or add it by hand"
        );
        Ok(text)
    }

    /// Of dated things in the note's order, the one that today goes next to, and whether it goes below.
    fn neighbour<'d, T>(&self, dated: &'d [(T, Option<u32>)]) -> Option<(&'d T, bool)> {
        let ((first, top), (last, bottom)) = (dated.first()?, dated.last()?);
        let is_past = |(_, day): &&(T, Option<u32>)| self.number().is_none_or(|today| *day <= Some(today));
        let is_newest_first = top > bottom && bottom.is_some();
        Some(match is_newest_first {
            true => dated.iter().find(is_past).map_or((last, true), |(item, _)| (item, false)),
            false => dated.iter().rfind(is_past).map_or((first, false), |(item, _)| (item, true)),
        })
    }

    fn under_headings(&self, sheet: &Sheet) -> Option<Insertion> {
        let is_today = |block: &Block| match (&self.day, self.number()) {
            (_, Some(today)) => day_in(&block.text).is_some_and(|(_, day)| day == today),
            (day, None) => day.as_ref().is_some_and(|day| has_words(&block.text, day)),
        };
        let dated = sheet.headings().map(|block| (block, day_in(&block.text).map(|(_, day)| day)));
        let dated: Vec<_> = dated.filter(|(block, day)| day.is_some() || is_today(block)).collect();
        let days = || dated.iter().map(|(block, _)| *block);
        let (&near, is_below) = self.neighbour(&dated)?;
        let near = days().rfind(|day| self.number().is_none() && is_today(day)).unwrap_or(near);
        let parts_of = |day: &Block| {
            let lines = day.line..sheet.section_end(day);
            let is_part = |block: &&Block| time_in(&block.text).is_some() && day_in(&block.text).is_none();
            sheet.headings().filter(move |block| lines.contains(&block.line)).filter(is_part)
        };
        let is_now = |block: &Block| self.time.as_ref().is_none_or(|time| has_words(&block.text, time));
        let has_parts = days().any(|day| parts_of(day).next().is_some());
        let part = self.time.as_ref().filter(|_| has_parts).and_then(|time| Some(heading(level(near)? + 1, time)));
        let title = heading(level(near)?, &self.like(&near.text)?);
        let beside = if is_below { sheet.section_end(near) } else { near.line };
        if self.day.is_some() && !is_today(near) {
            return Some(sheet.open_section(beside, &[title].into_iter().chain(part).collect::<Vec<_>>(), &self.text));
        }
        let open = match parts_of(near).filter(|part| is_now(part)).last() {
            None if time_in(&near.text).is_some() => {
                days().rfind(|day| (is_today(day) || day.line == near.line) && is_now(day))
            }
            None => part.is_none().then_some(near),
            found => found,
        };
        Some(match (open, part) {
            (Some(open), _) => sheet.append(open.line, sheet.own_end(open), &self.text),
            (None, Some(part)) => {
                // On the latest day the story's own order holds: dawn may follow night.
                let is_past = dated.iter().any(|(_, day)| self.number().is_some_and(|own| *day > Some(own)));
                let later =
                    parts_of(near).find(|other| is_past && hour(&part).is_some() && hour(&other.text) > hour(&part));
                sheet.open_section(later.map_or(sheet.section_end(near), |later| later.line), &[part], &self.text)
            }
            (None, None) => sheet.open_section(beside, &[title], &self.text),
        })
    }

    fn in_table(&self, sheet: &Sheet) -> Option<Insertion> {
        let lines = sheet.note.lines.within(sheet.lines.clone());
        let is_row = |line: &Line| line.text.trim_start().starts_with('|');
        let table =
            lines.chunk_by(|a, b| is_row(a) == is_row(b)).rfind(|table| table.len() > 1 && table.iter().all(is_row))?;
        let [header, rule, rows @ ..] = table else { return None };
        let cells = |row: &Line| -> Vec<String> {
            row.text.trim().trim_matches('|').replace("\\|", "").split('|').map(|cell| cell.trim().to_owned()).collect()
        };
        let columns = cells(header);
        let named =
            |what| columns.iter().position(|column| TIMELINE_COLUMNS.within(&fold_phrase(column)).contains(&what));
        let time = named("time").filter(|column| *column > 0);
        let story = named("event").filter(|column| *column > 0);
        let story = story.or_else(|| (1..columns.len()).find(|column| Some(*column) != time))?;
        let first_cell = |row: &Line| cells(row).into_iter().next().unwrap_or_default();
        let day = |cell: &str| day_in(cell).map(|(_, day)| day).or(cell.parse().ok());
        let dated: Vec<_> = rows.iter().map(|row| (row, day(&first_cell(row)))).collect();
        let (near, is_below) = self.neighbour(&dated).map_or((rule, true), |(row, is_below)| (*row, is_below));
        let model = first_cell(near);
        let cell = |column| match column {
            0 if model.parse::<u32>().is_ok() => self.day.clone().or(Some(model.clone())),
            0 => self.like(&model),
            _ if column == story => Some(self.text.replace("\\|", "|").replace('|', "\\|")),
            _ => self.time.clone().filter(|_| Some(column) == time),
        };
        // A row is read only if it has a cell before the event's.
        let row: Vec<String> = (0..columns.len())
            .map(|column| cell(column).or((column == 0).then(|| "Latest".to_owned())).unwrap_or_default())
            .collect();
        Some((near.number + usize::from(is_below), vec![format!("| {} |", row.join(" | "))]))
    }

    /// `- **Day 4:** ...`, or paragraphs that open so.
    fn among_lines(&self, sheet: &Sheet) -> Option<Insertion> {
        let dated =
            sheet.blocks.iter().filter(|block| block.form == Form::Text && block.depth <= 1).filter_map(|block| {
                let line = sheet.note.lines.get(block.line)?;
                let (span, day) = day_in(line.text)?;
                let start = time_in(line.text.get(..span.start)?).map_or(span.start, |time| time.start);
                let lead = line.text.get(line.bullet().map_or(0, str::len)..start)?;
                (!lead.contains(char::is_alphanumeric)).then_some(((line, start, span.end), Some(day)))
            });
        let dated: Vec<_> = dated.collect();
        let (&(line, start, day_end), is_below) = self.neighbour(&dated)?;
        let is_time = |word: &Span| line.text.get(word.clone()).is_some_and(|word| TIMES_OF_DAY.has(&fold(word)));
        let next = words(line.text).find(|word| word.start > day_end);
        let end = next.filter(is_time).map_or(day_end, |time| time.end);
        let close = line.text.get(end..)?.trim_start_matches(')').split(|c| !"*_:.,-–— ".contains(c)).next()?;
        let close = close.rsplit_once(' ').map_or(close, |(close, _)| close);
        let title = format!("{}{}{close}", line.text.get(..start)?, self.like(line.text.get(start..end)?)?);
        let following = dated.iter().map(|((line, ..), _)| line.number).chain(sheet.headings().map(|block| block.line));
        let limit = following.filter(|number| *number > line.number).min().unwrap_or(sheet.lines.end);
        let entry = format!("{title} {}", self.text);
        Some(match (is_below, line.bullet()) {
            (true, Some(_)) => (sheet.content_end(line.number, limit), vec![entry]),
            (true, None) => (sheet.content_end(line.number, limit), vec![String::new(), entry]),
            (false, Some(_)) => (line.number, vec![entry]),
            (false, None) => (line.number, vec![entry, String::new()]),
        })
    }

    /// With no dates to go by: under new headings in an empty timeline, and otherwise last.
    fn at_end(&self, sheet: &Sheet) -> Insertion {
        let is_empty = sheet
            .blocks
            .iter()
            .all(|block| level(block).is_some() || block.ground.is_some_and(|it| it.carrier == Carrier::Comment));
        if let Some(day) = self.day_title().filter(|_| is_empty) {
            let titles = [Some(heading(2, &day)), self.time.as_ref().map(|time| heading(3, time))];
            return sheet.open_section(sheet.lines.end, &titles.into_iter().flatten().collect::<Vec<_>>(), &self.text);
        }
        let text = self.when().map_or(self.text.clone(), |when| format!("{when}: {}", self.text));
        sheet.append(sheet.headings().last().map_or(0, |block| block.line), sheet.lines.end, &text)
    }
}
