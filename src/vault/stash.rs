//! One line of JSON in an HTML comment, which no reader or prompt sees.

use std::io;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::ser::{Formatter, Serializer};

const CLOSE: &str = " -->";

/// The words with which one kind of such comment opens.
pub struct Stash(pub &'static str);

impl Stash {
    pub fn is_on(&self, line: &str) -> bool {
        line.starts_with(self.0)
    }

    pub fn read<T: DeserializeOwned>(&self, line: &str) -> serde_json::Result<T> {
        serde_json::from_str(line.trim_end().trim_start_matches(self.0).trim_end_matches(CLOSE))
    }

    pub fn line(&self, value: &impl Serialize) -> String {
        let mut json = Vec::new();
        // Neither a vector nor our records can fail to be written.
        let _ = value.serialize(&mut Serializer::with_formatter(&mut json, Inert));
        format!("{}{}{CLOSE}", self.0, String::from_utf8_lossy(&json))
    }
}

/// Writes strings so that they cannot close the comment, and no plugin finds code, a link or a field in them.
struct Inert;

impl Formatter for Inert {
    fn write_string_fragment<W: ?Sized + io::Write>(&mut self, writer: &mut W, fragment: &str) -> io::Result<()> {
        let mut previous = ' ';
        for c in fragment.chars() {
            if "<>%`#[|~\u{2028}\u{2029}".contains(c) || c.is_control() || (c == previous && ":{".contains(c)) {
                write!(writer, "\\u{:04x}", u32::from(c))?;
            } else {
                write!(writer, "{c}")?;
            }
            previous = c;
        }
        Ok(())
    }
}
