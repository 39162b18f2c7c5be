//! Black-box tests: each runs the `canon` binary and reads what a user or a script would see.

mod accuracy;
mod audit;
mod brief;
mod cache;
mod changes;
mod changes_story;
mod check;
#[cfg(target_os = "linux")]
mod clipboard;
#[cfg(unix)]
mod confinement;
mod context;
mod continuity;
mod copies;
mod docs;
mod export;
#[cfg(unix)]
mod faults;
mod files;
mod help;
mod import;
mod init;
mod judge;
mod leaks;
mod live;
mod lookup;
mod lorebooks;
mod marks;
mod mcp;
mod models;
mod movement;
mod play;
mod recap;
mod regression;
mod rules;
mod secrets;
mod serve;
mod server;
mod setup;
mod stored;
mod story;
mod story_forms;
mod suites;
mod support;
mod undo;
mod undo_properties;
mod vault_forms;
mod vault_habits;
mod visibility;
mod watch;
#[cfg(unix)]
mod workflow;
