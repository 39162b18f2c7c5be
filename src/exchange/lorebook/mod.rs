//! SillyTavern's World Info and character cards: `file → book → notes`, and `notes → book`.
//!
//! An imported note ends in a record of the entry as it came. Export starts from that record, and
//! changes only what has been changed in the note.

mod book;
mod entry;
mod export;
mod file;
mod notes;
mod own;
mod record;
mod wording;

pub use book::Book;
pub use export::Export;
pub use file::{PNG_SIGNATURE, is_card, opens_as_json};
pub use notes::is_disabled;
pub use record::is_imported;

type Object = serde_json::Map<String, serde_json::Value>;
