//! The campaign, served to other programs.

pub mod vault;
