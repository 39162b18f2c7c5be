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
        let at = if offset < self.offset { Self::START } else { self };
        let passed = text.get(at.offset..offset).unwrap_or_default();
        let (lines, last) =
            memchr::memchr_iter(b'\n', passed.as_bytes()).fold((0, 0), |(lines, _), end| (lines + 1, end + 1));
        let column = if lines == 0 { at.column } else { 1 } + passed[last..].chars().count();
        Self { offset, line: at.line + lines, column }
    }
}
