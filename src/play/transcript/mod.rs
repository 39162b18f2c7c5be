//! The form of a session note: each player's line is a `> ` quote, and the reply follows it.
//!
//! A note that `play` writes also has a record, in a comment, before each thing that happened.
//! `docs/play.md` describes the format.

mod file;
mod hands;
mod record;
mod story;

pub use file::Transcript;
pub use record::{Attempt, Outcome, Receipt, Record, TurnRecord};
pub use story::Teller;

use hands::Written;

use crate::text::{Position, Span};
use crate::vault::visibility::blanked;
use crate::vault::{self, Frontmatter, Problem};

pub const VERSION: usize = 2;
/// Ends an entry. What follows, up to the next record, is a person's own and is never read or cut.
const CLOSE: &str = "<!-- /canon -->";
/// With its number, above a turn's message. Obsidian hides it, and links lead to it.
const ANCHOR: &str = "^turn-";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Quoted {
    pub message: String,

    /// The reply's bytes in the note. Empty until one is pasted.
    pub reply: Span,
}

/// One thing that happened in a session.
#[derive(Debug, Clone)]
pub struct Entry {
    /// Where its record starts in the note.
    pub start: usize,
    pub end: usize,
    pub line: usize,
    /// Why its record could not be read, if it could not.
    pub damage: Option<String>,
    pub record: Record,
    /// The player's words, for a turn.
    pub message: String,
    /// The reply, summary or description, as it was before it was escaped.
    pub text: String,
    /// The bytes of the note that a turn's reply was read from, where it is escaped.
    pub reply: Span,
    /// `None` if the record does not say.
    written: Option<Written>,
    /// Its reply is no longer the one that its record's events were read from.
    is_edited: bool,
}

impl Entry {
    pub fn turn(&self) -> Option<&TurnRecord> {
        match &self.record {
            Record::Turn(turn) => Some(turn),
            _ => None,
        }
    }
}

/// Each line after the frontmatter, with its bytes.
fn lines(note: &str) -> impl Iterator<Item = (Span, &str)> {
    let start = Frontmatter::read(note).end;
    note[start..].split_inclusive('\n').scan(start, |offset, line| {
        let span = *offset..*offset + line.len();
        *offset = span.end;
        Some((span, line))
    })
}

/// Text before the first quote is the note's own preamble. Callouts are neither message nor the
/// end of a reply's turn, and comments are the game master's asides.
pub fn exchanges(note: &str) -> Vec<Quoted> {
    let mut found: Vec<Quoted> = Vec::new();
    let (mut in_quote, mut in_callout, mut in_fence) = (false, false, false);
    let mut fences = lines(note).map(|(_, line)| line).filter(|line| line.starts_with("```")).peekable();
    for (span, line) in lines(note) {
        // A reply that was cut off leaves its fence open, and must not swallow the turns after it.
        if line.starts_with("```") {
            fences.next();
            in_fence = !in_fence && fences.peek().is_some_and(|next| next.trim_end() == "```");
        }
        let quoted = line.trim_start().strip_prefix('>').filter(|_| !in_fence).map(str::trim);
        in_callout = quoted.is_some_and(|text| in_callout || text.starts_with("[!"));
        match (quoted, found.last_mut()) {
            _ if in_callout || Record::is_on(line) || line.trim_end() == CLOSE => {}
            (Some(text), Some(last)) if in_quote => last.message.extend(["\n", text]),
            (Some(text), _) => {
                found.push(Quoted { message: text.to_owned(), reply: span.end..span.end });
            }
            (None, Some(last)) if !line.trim().is_empty() => {
                last.reply = if last.reply.is_empty() { span } else { last.reply.start..span.end }
            }
            (None, _) => {}
        }
        in_quote = quoted.is_some() && !in_callout;
    }
    found.retain(|exchange| !exchange.message.trim().is_empty());
    found
}

/// The entries of a note that `play` wrote. `name` is for errors.
pub fn entries(name: &str, note: &str) -> Result<Vec<Entry>, Problem> {
    let version = Frontmatter::read(note).entries.into_iter().find(|entry| entry.key == "version");
    if let Some(later) =
        version.filter(|entry| entry.values.iter().any(|value| value.parse().is_ok_and(|n: usize| n > VERSION)))
    {
        return Err(Problem::new(name, Some(later.line), "this transcript is from a later release; upgrade canon"));
    }
    Ok(entries_after(note, &[]))
}

/// Those that follow some that are known already.
fn entries_after(note: &str, known: &[Entry]) -> Vec<Entry> {
    let from = known.last().map_or(0, |last| last.end);
    let marks: Vec<(Span, &str)> =
        lines(note).filter(|(span, line)| span.start >= from && Record::is_on(line)).collect();
    let (mut position, mut last_turn) =
        (Position::START, known.iter().rev().find_map(Entry::turn).map_or(0, |it| it.turn));
    let ends = marks.iter().skip(1).map(|(next, _)| next.start).chain([note.len()]);
    let entry = |((span, line), end): (&(Span, &str), usize)| {
        let close = note[span.end..end].match_indices(CLOSE).find(|(at, _)| note[..span.end + at].ends_with('\n'));
        let (inside, end) = close.map_or((end, end), |(at, _)| (span.end + at, span.end + at + CLOSE.len()));
        let written = Record::written(line);
        let body = hands::without_marked(&note[span.end..inside], written.as_ref());
        let (record, damage) = match Record::read(line) {
            Ok(record) => (record, None),
            Err(error) if turn(&body).0.is_empty() => (Record::Damaged, Some(error.to_string())),
            Err(error) => (
                Record::Turn(Box::new(TurnRecord { turn: last_turn.saturating_add(1), ..TurnRecord::default() })),
                Some(error.to_string()),
            ),
        };
        if let Record::Turn(record) = &record {
            last_turn = record.turn;
        }
        position = position.advance(note, span.start);
        let (message, reply) = match record {
            Record::Turn(_) => turn(&body),
            _ => (String::new(), 0..0),
        };
        let text = if matches!(record, Record::Turn(_)) {
            without_callouts(&body[reply.clone()])
        } else {
            callout_text(&body)
        };
        let text = vault::unescaped(text.trim()).replace('\r', "");
        let told = if let Record::Turn(turn) = &record { turn.told.as_ref() } else { None };
        Entry {
            is_edited: told.is_some_and(|told| !told.is_of(&text)),
            start: span.start,
            end,
            line: position.line,
            damage,
            record,
            message: vault::unescaped(&message),
            text,
            reply: span.end + reply.start..span.end + reply.end,
            written,
        }
    };
    marks.iter().zip(ends).map(entry).collect()
}

/// A recorded turn has one message. All below it is the reply, any quotation included.
fn turn(body: &str) -> (String, Span) {
    let Some(Quoted { message, reply }) = exchanges(body).into_iter().next() else { return (String::new(), 0..0) };
    let rest = body[reply.start..].trim_start();
    let start = body.len() - rest.len();
    (message, start..start + rest.trim_end().len())
}

/// `text` with spaces for its callouts, which are the game master's.
pub fn without_callouts(text: &str) -> String {
    let mut in_callout = false;
    let line = |line: &str| {
        let quoted = line.trim_start().strip_prefix('>');
        in_callout = quoted.is_some_and(|words| in_callout || words.trim_start().starts_with("[!"));
        blanked(line, in_callout.then_some(0..line.len()), b' ')
    };
    text.split_inclusive('\n').map(line).collect()
}

/// A session note with spaces for all that the game master has marked in it, so that offsets hold.
pub fn without_marked(note: &str, entries: &[Entry]) -> String {
    let (mut text, mut from) = (String::new(), 0);
    for entry in entries {
        text += &hands::without_marked(&note[from..entry.start], None);
        text += &hands::without_marked(&note[entry.start..entry.end], entry.written.as_ref());
        from = entry.end;
    }
    text + &hands::without_marked(&note[from..], None)
}

/// What a person may have written among `lost`, which are the last entries of the note.
fn own_words(note: &str, lost: &[Entry]) -> Vec<String> {
    let nexts = lost.iter().skip(1).map(|entry| entry.start).chain([note.len()]);
    let around = |(entry, next): (&Entry, usize)| {
        let body = note[entry.start..entry.end].split_once('\n').map_or("", |(_, body)| body).trim_end_matches(CLOSE);
        let own = entry.written.as_ref().map_or_else(|| hands::only_marked(body), |written| written.blank(body));
        let lines: Vec<&str> = own.trim().lines().map(str::trim_end).collect();
        let mut own =
            lines.chunk_by(|a, b| a.is_empty() && b.is_empty()).map(|run| run[0]).collect::<Vec<_>>().join("\n");
        // Out of its entry, a quotation would pass for the player's line. In a callout it is never read.
        if !exchanges(&own).is_empty() {
            own = own
                .lines()
                .fold("> [!gm]- Taken back".to_owned(), |text, line| format!("{text}\n> {line}").trim_end().to_owned());
        }
        [own, note[entry.end..next].trim().replace("\r\n", "\n")]
    };
    lost.iter().zip(nexts).flat_map(around).filter(|text| !text.is_empty()).collect()
}

fn callout_text(body: &str) -> String {
    let quoted = body.trim_start().lines().map_while(|line| line.strip_prefix('>')).skip(1);
    quoted.map(str::trim).collect::<Vec<_>>().join("\n")
}

fn quoted(escaped: &str) -> String {
    escaped.lines().map(|line| format!("> {line}").trim_end().to_owned() + "\n").collect()
}

/// An entry as the note has it. `title` heads its callout; a turn has one only where the scene changes.
pub(super) fn written(record: &Record, title: Option<&str>, message: &str, text: &str) -> String {
    let heading =
        title.map(|title| format!("> [!{}] {}\n", record.callout(), vault::escaped(&title.replace('\n', " "))));
    let body = match record {
        Record::Turn(turn) => {
            let heading = heading.map(|line| line + "\n").unwrap_or_default();
            let (message, number) = (quoted(&vault::edit::escaped_as_typed(message)), turn.turn);
            format!("{heading}{ANCHOR}{number}\n\n{message}\n{}\n", vault::escaped(text))
        }
        _ => format!("{}{}", heading.unwrap_or_default(), quoted(&vault::escaped(text))),
    };
    format!("{}\n{body}{CLOSE}\n\n", record.line(&Written::of(&body)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn pairs_each_quote_with_the_text_below_it() {
        let note = "---\ncanon: false\n---\n# Night\n> [!note]\n> aside\n\n> I wait.\n> And wait.\n\nRain.\n\nMore rain.\n\n> I go.\n";
        let found: Vec<_> =
            exchanges(note).into_iter().map(|exchange| (exchange.message, &note[exchange.reply])).collect();
        assert_eq!(found, [("I wait.\nAnd wait.".to_owned(), "Rain.\n\nMore rain.\n"), ("I go.".to_owned(), "")]);
    }

    #[test]
    fn only_a_fence_that_is_closed_hides_a_quote() {
        let note = "> One.\n\n```json\n{\n\n> Two.\n\n```json\n> code\n```\n\n> Three.\n";
        assert_eq!(exchanges(note).into_iter().map(|it| it.message).collect::<Vec<_>>(), ["One.", "Two.", "Three."]);
    }

    const MARKUP: &str = r"(\n> |\n|<!-- canon |-->|%%|%|<|<%|\|\|a|```|~~~|\[!x\]|\\|---| |a){0,8}";

    const RECORDS: &str = "\n<!-- canon {\"entry\":\"turn\",\"turn\":1} -->\n¦\n<!-- canon {\"entry\":\"roll\"} -->\r\n¦\n<!-- /canon -->¦\n> ¦\n<!-- canon é";

    proptest! {
        #![proptest_config(crate::testing::config())]

        #[test]
        fn no_words_can_pass_for_the_form(message in MARKUP, reply in MARKUP) {
            let (message, reply) = (format!("{}a", message.replace('\n', "").trim_start()), format!("{}a", reply.trim_start()));
            let turn = written(&Record::Turn(Box::default()), Some(&reply), &message, &reply);
            let note = format!("# Play\n\n{turn}{turn}");
            prop_assert!(!note.contains("<%") && !note.contains("```"));
            let read: Vec<_> = entries("", &note).unwrap().into_iter().map(|entry| (entry.message, entry.text)).collect();
            prop_assert_eq!(read, vec![(message, reply); 2]);
        }

        #[test]
        fn any_note_gives_spans_in_order_or_the_line_at_fault(note in crate::testing::text_with(RECORDS)) {
            prop_assert!(exchanges(&note).into_iter().all(|exchange| note.get(exchange.reply).is_some()));
            match entries("", &note) {
                Ok(entries) => {
                    prop_assert!(entries.iter().all(|entry| note.get(entry.start..entry.end).is_some()));
                    prop_assert!(entries.is_sorted_by(|a, b| a.end <= b.start));
                    prop_assert!(own_words(&note, &entries).iter().all(|own| !own.is_empty()));
                }
                Err(problem) => prop_assert!(problem.line.is_some_and(|line| crate::testing::has_line(&note, line))),
            }
        }
    }
}
