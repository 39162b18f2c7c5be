//! Wraps text that arrives in pieces, and turns its asterisks into emphasis.

use anstyle::{Effects, Style};
use unicode_width::UnicodeWidthStr;

#[derive(Default)]
pub struct Flow {
    width: usize,
    column: usize,
    /// Held back until it is known to be whole.
    word: String,
    effects: Effects,
}

impl Flow {
    pub fn new(width: usize) -> Self {
        Self { width, ..Self::default() }
    }

    /// What can be printed now.
    pub fn push(&mut self, text: &str) -> String {
        let mut ready = String::new();
        for c in text.chars() {
            if !c.is_whitespace() {
                self.word.push(c);
                continue;
            }
            ready.push_str(&self.take_word());
            if c == '\n' {
                ready.push('\n');
                (self.column, self.effects) = (0, Effects::new());
            }
        }
        ready
    }

    /// The rest, ending its line.
    pub fn finish(&mut self) -> String {
        if self.column == 0 && self.word.is_empty() { String::new() } else { self.push("\n") }
    }

    fn take_word(&mut self) -> String {
        let word = std::mem::take(&mut self.word);
        // An asterisk that stands alone is a bullet or a rule.
        let (styled, width) = if word.contains(|c| c != '*') { self.styled(&word) } else { (word.clone(), word.len()) };
        let joint = match self.column {
            _ if width == 0 => return String::new(),
            0 => "",
            column if column + 1 + width > self.width => "\n",
            _ => " ",
        };
        self.column = if joint == " " { self.column + 1 + width } else { width };
        format!("{joint}{styled}")
    }

    fn styled(&mut self, word: &str) -> (String, usize) {
        let mut styled = String::new();
        for (outer, part) in word.split("**").enumerate() {
            self.toggle(Effects::BOLD, outer > 0);
            for (inner, piece) in part.split('*').enumerate() {
                self.toggle(Effects::ITALIC, inner > 0);
                let style = Style::new().effects(self.effects);
                styled.extend((!piece.is_empty()).then(|| format!("{style}{piece}{style:#}")));
            }
        }
        (styled, word.replace('*', "").width())
    }

    fn toggle(&mut self, effect: Effects, is_marked: bool) {
        self.effects = self.effects.set(effect, self.effects.contains(effect) != is_marked);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wraps_alike_however_the_text_is_split() {
        let text = "Rain falls on *the old* roof.\n\n* * *";
        let mut flow = Flow::new(13);
        let pieces: String = text.chars().map(|c| flow.push(&c.to_string())).collect();
        assert_eq!(pieces + &flow.finish(), "Rain falls on\n\x1b[3mthe\x1b[0m \x1b[3mold\x1b[0m roof.\n\n* * *\n");
    }
}
