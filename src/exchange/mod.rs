//! What comes into a vault from other people's files.

pub mod adventure;
