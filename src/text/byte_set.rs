//! A quick look for any of some marks, which lets most text pass without a closer one.

/// `str::find` with several characters decodes each one, and is five times slower.
pub struct ByteSet([bool; 256]);

impl ByteSet {
    /// Of the first byte of each character. So a wide one stands for its neighbours too.
    pub const fn of(marks: &str) -> Self {
        let (mut set, mut at) = ([false; 256], 0);
        while at < marks.len() {
            set[marks.as_bytes()[at] as usize] |= marks.is_char_boundary(at);
            at += 1;
        }
        Self(set)
    }

    pub const fn with_all_below(mut self, mut byte: u8) -> Self {
        while byte > 0 {
            byte -= 1;
            self.0[byte as usize] = true;
        }
        self
    }

    pub fn find(&self, text: &str) -> Option<usize> {
        let (eights, _) = text.as_bytes().as_chunks::<8>();
        let has = |byte: u8| self.0[usize::from(byte)];
        let is_clear = |&&[a, b, c, d, e, f, g, h]: &&[u8; 8]| {
            !(has(a) | has(b) | has(c) | has(d) | has(e) | has(f) | has(g) | has(h))
        };
        let clear = 8 * eights.iter().take_while(is_clear).count();
        text.as_bytes()[clear..].iter().position(|byte| has(*byte)).map(|at| clear + at)
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.find(text).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_first_mark_wherever_it_stands_and_never_within_a_character() {
        let marks = ByteSet::of("|（");
        for length in 0..20 {
            let before = "é".repeat(length % 3) + &"a".repeat(length);
            assert_eq!(marks.find(&format!("{before}（ |")), Some(before.len()));
            assert_eq!(marks.find(&format!("{before}¼")), None);
        }
    }
}
