//! Black-box tests: each runs the `canon` binary and reads what a user or a script would see.

mod audit;
mod changes;
mod changes_story;
mod check;
mod context;
mod files;
mod import;
mod init;
mod judge;
mod live;
mod lookup;
mod models;
mod movement;
mod play;
mod recap;
mod regression;
mod rules;
mod secrets;
mod server;
mod story_forms;
mod suites;
mod support;
mod undo;
mod undo_properties;
mod vault_forms;
mod watch;
