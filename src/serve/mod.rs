//! The campaign, served to other programs.

pub mod mcp;
pub mod proxy;
pub mod vault;
