//! Fits text for people to the terminal. Anything piped is left as it is.

use std::io::{self, IsTerminal};

use textwrap::core::display_width;

/// Of the terminal that standard output goes to.
pub fn of_output() -> Option<usize> {
    columns().filter(|_| io::stdout().is_terminal())
}

pub fn of_errors() -> Option<usize> {
    columns().filter(|_| io::stderr().is_terminal())
}

fn columns() -> Option<usize> {
    terminal_size::terminal_size().map(|(width, _)| width.0.into())
}

/// Wraps long lines between words. The rest of a table's row hangs under its last column that leaves room.
pub fn fit(text: &str, width: Option<usize>) -> String {
    let Some(width) = width else { return text.to_owned() };
    let fit_line = |line: &str| {
        if display_width(line) <= width {
            return line.to_owned();
        }
        let starts = line.match_indices("  ").map(|(at, _)| line.len() - line[at..].trim_start().len());
        let columns = starts.map(|start| display_width(&line[..start]));
        let indent = " ".repeat(
            columns.take_while(|column| *column <= (width / 2).max(width.saturating_sub(22))).last().unwrap_or(0),
        );
        let options = textwrap::Options::new(width).subsequent_indent(&indent).break_words(false);
        textwrap::fill(line, options.word_splitter(textwrap::WordSplitter::NoHyphenation))
    };
    text.split('\n').map(fit_line).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_hangs_under_its_last_column_and_colour_takes_no_room() {
        let row = "\x1b[1mgo\x1b[0m  move the party to a well-kept place\n\nshort";
        assert_eq!(fit(row, Some(20)), "\x1b[1mgo\x1b[0m  move the party\n    to a well-kept\n    place\n\nshort");
        assert_eq!(fit(row, None), row);
    }
}
