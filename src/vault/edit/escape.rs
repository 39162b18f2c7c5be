//! Keeps prose from becoming markup or code when it is written in a note.

/// `text` made safe to write in a note, where Templater and Dataview would run parts of it.
pub fn inert(text: &str) -> String {
    text.replace("<%", "<\\%").replace('`', "\\`").replace("~~~", "\\~~~")
}

/// Prose that keeps its lines and emphasis in a note, but can open no quote, comment, tag or embed.
pub fn escaped(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    let (mut previous, mut starts_line) = ('\n', true);
    for c in text.chars() {
        let is_markup = match c {
            '\\' | '<' => true,
            '>' => starts_line,
            '%' | '|' | '[' | ':' | '~' if c == previous => true,
            '!' => previous == '[',
            '[' => previous == '!',
            _ => false,
        };
        safe.extend(is_markup.then_some('\\').into_iter().chain([c]));
        (previous, starts_line) = (c, c == '\n' || (starts_line && c.is_whitespace()));
    }
    inert(&safe)
}

/// Undoes [`escaped`].
pub fn unescaped(text: &str) -> String {
    let mut chars = text.chars().peekable();
    std::iter::from_fn(|| {
        chars.next().map(|c| chars.next_if(|next| c == '\\' && next.is_ascii_punctuation()).unwrap_or(c))
    })
    .collect()
}
