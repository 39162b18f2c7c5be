//! Keeps printed text from being taken for a command by a CI runner.
//!
//! GitHub Actions obeys a line that opens with `::`, and `##[` anywhere; Azure Pipelines obeys
//! `##vso[`. File names, notes and replies can all hold these, so a backslash is put into each.

use unicode_width::UnicodeWidthChar;

const MARKER: &str = "##vso";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Place {
    LineStart,
    AfterOpeningColon,
    Within,
}

/// For text that comes in pieces, any of which may complete a command.
#[derive(Debug)]
pub struct Defuser {
    place: Place,
    /// How much of [`MARKER`] has just been seen.
    matched: usize,
    is_in_colour_code: bool,
}

impl Defuser {
    pub const fn new() -> Self {
        Self { place: Place::LineStart, matched: 0, is_in_colour_code: false }
    }

    pub fn push(&mut self, text: &str) -> String {
        let mut safe = String::with_capacity(text.len());
        for c in text.chars() {
            if !self.is_unseen(c) && self.completes_command(c) {
                safe.push('\\');
            }
            safe.push(c);
        }
        safe
    }

    /// Colours are stripped on the way to a log, and a runner's comparison skips what has no width.
    fn is_unseen(&mut self, c: char) -> bool {
        let is_code = self.is_in_colour_code && matches!(c, '[' | '0'..='9' | ';' | 'm');
        self.is_in_colour_code = c == '\x1b' || (is_code && c != 'm');
        is_code || (!c.is_whitespace() && c.width().is_none_or(|width| width == 0))
    }

    fn completes_command(&mut self, c: char) -> bool {
        let completes = match c {
            ':' => self.place == Place::AfterOpeningColon,
            '[' => self.matched == "##".len() || self.matched == MARKER.len(),
            _ => false,
        };
        self.place = match (self.place, c) {
            (_, '\n' | '\r') => Place::LineStart,
            (Place::LineStart, ':') => Place::AfterOpeningColon,
            (Place::LineStart, _) if c.is_whitespace() => Place::LineStart,
            _ => Place::Within,
        };
        self.matched = match (self.matched, c) {
            (1 | 2, '#') => 2,
            (_, '#') => 1,
            (matched, _) if MARKER[matched..].starts_with(c) => matched + 1,
            _ => 0,
        };
        completes
    }
}

pub fn defused(text: &str) -> String {
    Defuser::new().push(text)
}

/// JSON with the same value. Its lines never open with a colon, and a `#` can stand only in a string.
pub fn defused_json(json: &str) -> String {
    json.replace("##[", r"#\u0023[").replace("##vso[", r"#\u0023vso[")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn breaks_each_command_however_the_text_is_cut() {
        for (text, safe) in [
            ("a\n::error::b", "a\n:\\:error::b"),
            ("a\r \t::add-mask::b", "a\r \t:\\:add-mask::b"),
            ("\x1b[1m\u{200b}:\x1b[0m:group::", "\x1b[1m\u{200b}:\x1b[0m\\:group::"),
            ("see ###[error]b ##vso[task.x]", "see ###\\[error]b ##vso\\[task.x]"),
            ("race:: elf\n: a :: b\n## [Ann] #[1] ##vs[", "race:: elf\n: a :: b\n## [Ann] #[1] ##vs["),
        ] {
            let mut defuser = Defuser::new();
            assert_eq!(text.chars().map(|c| defuser.push(&c.to_string())).collect::<String>(), safe);
            assert_eq!(defused(text), safe);
        }
    }
}
