//! Byte offsets as lines and columns.

/// Counted from 1, with columns in characters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Position {
    offset: usize,
    pub line: usize,
    pub column: usize,
}

impl Position {
    pub const START: Self = Self { offset: 0, line: 1, column: 1 };

    /// Counts on from here, so that positions taken in order read the text only once.
    #[must_use]
    pub fn advance(self, text: &str, offset: usize) -> Self {
        let mut at = if offset < self.offset { Self::START } else { self };
        for c in text.get(at.offset..offset).unwrap_or_default().chars() {
            (at.line, at.column) = if c == '\n' { (at.line + 1, 1) } else { (at.line, at.column + 1) };
        }
        Self { offset, ..at }
    }
}
