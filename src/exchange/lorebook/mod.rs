//! SillyTavern's World Info and character cards: `file → book → notes`, and `notes → book`.
//!
//! An imported note ends in a record of the entry as it came. Export starts from that record, and
//! changes only what has been changed in the note.

mod activation;
mod book;
mod entry;
mod export;
mod notes;
mod own;
mod record;
mod wording;

pub use book::Book;
pub use export::Export;
pub use notes::is_disabled;

type Object = serde_json::Map<String, serde_json::Value>;
