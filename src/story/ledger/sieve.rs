//! Parts a reply's prose from its ledger as it arrives, so that no piece of one is ever shown.
//!
//! Small models mangle the form, so this takes whatever looks meant for a ledger, readable or not.

use strum::VariantNames;

use super::Key;

/// What may stand before the first word of a line.
const MARKS: &str = " \t*_`#>-•[<(/~=";
const TITLE: &str = "ledger";
/// A model may announce its ledger in a line as long as this.
const LONGEST_LEAD_IN: usize = 40;

#[derive(Default)]
pub struct Sieve {
    /// The line so far, and how many of its bytes have been let through.
    line: String,
    passed: usize,
    /// Blank lines, rules and fences, which go with a ledger if one follows them.
    held: String,
    is_in_ledger: bool,
    ledger: Vec<String>,
}

/// The prose of a whole reply, and the lines of its ledger.
pub fn split(reply: &str) -> (String, Vec<String>) {
    let mut sieve = Sieve::default();
    let prose = sieve.push(reply) + &sieve.finish();
    if sieve.is_in_ledger || !sieve.ledger.is_empty() {
        (prose.trim_end().to_owned(), sieve.ledger)
    } else {
        (prose, Vec::new())
    }
}

fn first_word(text: &str) -> (String, &str) {
    let (word, rest) = text.split_at(text.find(|c: char| !c.is_alphabetic()).unwrap_or(text.len()));
    (word.to_lowercase(), rest)
}

/// A line from its first word on. A list's number and the opening of a comment are no words.
fn bare(line: &str) -> &str {
    line.trim_start_matches(|c: char| MARKS.contains(c) || c.is_ascii_digit() || ".)!".contains(c))
}

/// Whether a line starts as "Here is the ledger:" does, or may once more has come.
fn may_lead_in(line: &str) -> bool {
    let line = line.to_lowercase();
    line.len() < LONGEST_LEAD_IN
        && ["here is ", "here's ", "here’s "].iter().any(|it| line.starts_with(it) || it.starts_with(&line))
}

/// Where `@place` or the like stands in a line, or may do once more has come.
fn sigil_in(line: &str, is_whole: bool) -> Option<usize> {
    let is_key = |at: &usize| match first_word(&line[at + 1..]) {
        (word, "") if !is_whole => Key::VARIANTS.iter().any(|key| key.starts_with(&word)),
        (word, _) => Key::VARIANTS.contains(&word.as_str()),
    };
    // In an address or in someone's speech it is part of the story.
    let stands_alone = |before: &str| {
        !before.ends_with(char::is_alphanumeric) && before.matches(['"', '“', '”']).count().is_multiple_of(2)
    };
    line.match_indices('@').map(|(at, _)| at).filter(|at| stands_alone(&line[..*at])).find(is_key)
}

impl Sieve {
    /// What can be shown now.
    pub fn push(&mut self, text: &str) -> String {
        let mut shown = String::new();
        for piece in text.split_inclusive('\n') {
            self.line.push_str(piece);
            shown += &if piece.ends_with('\n') { self.end_line() } else { self.pass_safe_part() };
        }
        shown
    }

    /// What was held back and has turned out to be prose.
    pub fn finish(&mut self) -> String {
        let shown = self.end_line();
        let held = std::mem::take(&mut self.held);
        if self.is_in_ledger { shown } else { shown + &held }
    }

    fn pass_safe_part(&mut self) -> String {
        let bare = bare(&self.line);
        let (word, rest) = first_word(bare);
        let may_be_key = |key: &&str| {
            if rest.is_empty() {
                key.starts_with(&word)
            } else {
                **key == word && (word == TITLE || !rest.starts_with(' '))
            }
        };
        if self.passed == 0
            && (self.is_in_ledger
                || bare.starts_with('@')
                || may_lead_in(bare)
                || Key::VARIANTS.iter().chain([&TITLE]).any(may_be_key))
        {
            return String::new();
        }
        let end = sigil_in(&self.line, false).unwrap_or(self.line.len());
        let end = self.line[..end].trim_end_matches(|c| MARKS.contains(c)).len().max(self.passed);
        std::mem::take(&mut self.held) + &self.line[std::mem::replace(&mut self.passed, end)..end]
    }

    fn end_line(&mut self) -> String {
        let (line, passed) = (std::mem::take(&mut self.line), std::mem::take(&mut self.passed));
        let bare = bare(&line);
        let (word, rest) = first_word(bare);
        let is_label = rest.trim_start_matches(['*', '_']).starts_with(':') && Key::VARIANTS.contains(&word.as_str());
        // "Gold: 31" is a narrator's own status line, unless it stands in a ledger or has a ledger's form.
        let is_entry = bare.starts_with('@')
            || is_label && (self.is_in_ledger || bare.starts_with(char::is_lowercase) || rest.contains("| \""))
            || self.is_in_ledger && rest.contains('|');
        // An entry may run on, as a list or a quotation below its key.
        let runs_on =
            line.trim_start().starts_with("- ") || self.ledger.last().is_some_and(|it| it.ends_with([':', '|']));
        if let Some(last) = self.ledger.last_mut().filter(|_| self.is_in_ledger && self.held.is_empty())
            && runs_on
            && !is_entry
            && bare.contains(char::is_alphanumeric)
            && sigil_in(&line, true).is_none()
        {
            last.extend([if last.ends_with([':', '|']) { " " } else { ", " }, bare.trim()]);
            return String::new();
        }
        let is_title = may_lead_in(bare) && bare.trim_end().to_lowercase().ends_with("ledger:")
            || word == TITLE
                && (!rest.contains(char::is_alphanumeric)
                    || rest.trim_start_matches(['*', '_']).starts_with([':', '>', ']']));
        let start = if passed == 0 && (is_entry || is_title) { Some(0) } else { sigil_in(&line, true) };
        let Some(start) = start else {
            if passed == 0 && !line.contains(char::is_alphanumeric)
                || line.starts_with("```") && line.len() < 12 && passed == 0
            {
                self.held += &line;
                return String::new();
            }
            let gap = std::mem::take(&mut self.held);
            let gap = if std::mem::take(&mut self.is_in_ledger) { "\n".to_owned() } else { gap };
            return gap + &line[passed..];
        };
        let (prose, mut entries) = line.split_at(start);
        while !entries.is_empty() {
            let next = entries.char_indices().nth(1).and_then(|(at, _)| Some(at + sigil_in(&entries[at..], true)?));
            let (entry, later) = entries.split_at(next.unwrap_or(entries.len()));
            self.ledger.push(entry.trim().to_owned());
            entries = later;
        }
        self.is_in_ledger = true;
        let (held, prose) = (std::mem::take(&mut self.held), prose.trim_end_matches(|c| MARKS.contains(c)));
        if prose.is_empty() { String::new() } else { held + prose.get(passed..).unwrap_or_default() + "\n" }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_form_of_ledger_is_shown_however_it_is_cut_up() {
        let ledgers = [
            "\n\n@place Mill | \"you reach\"\n@here Ann",
            " @place Mill @here Ann",
            "\n\n---\n**Ledger:**\n- place: Mill\n- Here: Ann\n",
            "\n```\n@place Mill\n```",
            "\n```ledger\nplace: Mill\n```\n",
            "\n<ledger>\nPlace: Mill\n</ledger>",
            "\n@pla",
            "\n@here:\n- Ann\n- Bo",
            "\n@place Mill |\n\"you reach\"",
            "\n<!-- @here Ann -->",
            "\n1. @here Ann",
            "\nHere is the ledger:\n@here Ann",
            "\n**@Weather** wet",
        ];
        for ledger in ledgers {
            let reply = format!("Rain falls.\n\nYou reach the mill.{ledger}");
            let mut sieve = Sieve::default();
            let streamed = reply.chars().map(|c| sieve.push(&c.to_string())).collect::<String>() + &sieve.finish();
            assert_eq!([streamed.trim_end(), &split(&reply).0], ["Rain falls.\n\nYou reach the mill."; 2], "{ledger}");
        }
    }

    #[test]
    fn prose_is_left_as_it_is() {
        let prose = "Time passes.\n\n---\n\n*Gold: 31 → 29*\nHere lies Tom. Write to ann@here.example.\n\nLedger in hand, she nods.\nHere is a note: \"meet @place of rest\".\n1. Go north.\n";
        let mut sieve = Sieve::default();
        assert_eq!(prose.chars().map(|c| sieve.push(&c.to_string())).collect::<String>() + &sieve.finish(), prose);
        assert_eq!(split(prose), (prose.to_owned(), Vec::new()));
    }
}
