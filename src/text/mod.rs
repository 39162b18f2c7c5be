//! Words, sentences and quoted speech, with byte spans into the original text.

mod byte_set;
mod defuse;
mod dictionary;
mod fold;
mod forms;
mod hash;
mod list;
mod numbers;
mod pieces;
mod position;
mod prose;
mod quotation;
mod recall;
mod stack;
mod term;
mod token;
mod trigger;
pub mod vocabulary;

pub use byte_set::ByteSet;
pub use defuse::{Defuser, defused, defused_json};
pub use dictionary::{is_earthly, is_ordinary, line_of};
pub use fold::{
    bare_name, clip, count, fold, fold_phrase, is_phrase, natural_order, nearest, padded, printable, push_folded, words,
};
pub use forms::{bases, content_stems, content_words, stem};
pub use hash::{FastMap, FastSet, hash};
pub use list::List;
pub use numbers::{day_in, number_at};
pub use pieces::pieces;
pub use position::Position;
pub use prose::{Layout, Prose, Sentence};
pub use recall::Recall;
pub use stack::{Stack, is_same_thing};
pub use term::Term;
pub use token::{Clitic, Emphasis, Shape, Token};
pub use trigger::Trigger;

/// A range of bytes, or of token indices.
pub type Span = std::ops::Range<usize>;
