//! A published adventure, made into notes: `lines → paragraphs → sections → draft → notes`.

mod draft;
mod forms;
mod furniture;
mod improve;
mod layout;
mod names;
mod notes;
mod outline;
mod paragraph;
pub mod pdf;
mod source;

pub use draft::Draft;
pub use improve::Improver;
pub use paragraph::PrintedLine;
pub use source::Source;
