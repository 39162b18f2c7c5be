//! A published adventure, made into notes: `lines → paragraphs → sections → draft → notes`.

mod draft;
mod forms;
mod furniture;
mod improve;
mod layout;
mod names;
mod notes;
mod outline;
pub mod pdf;
mod source;

pub use draft::Draft;
pub use improve::Improver;
pub use layout::Line;
pub use source::Source;
