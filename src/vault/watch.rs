//! Waits for files to change.
//!
//! Editors save by writing, renaming, or removing and creating, and some saves raise no useful
//! event. So an event is only a cue: the caller compares with the disk.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use notify::{EventKindMask, RecommendedWatcher, RecursiveMode};
use notify_debouncer_full::{Config, DebounceEventResult, Debouncer, NoCache, new_debouncer_opt};

const SETTLE: Duration = Duration::from_millis(50);
const POLL_INTERVAL: Duration = Duration::from_millis(500);

pub enum Watcher {
    Events {
        cues: Receiver<()>,
        _watcher: Box<Debouncer<RecommendedWatcher, NoCache>>,
    },
    /// For network drives, which raise no events.
    Polling,
}

impl Watcher {
    /// Watches all of `vault`, and the files directly in each of `folders`.
    pub fn events(vault: &Path, folders: &[PathBuf]) -> notify::Result<Self> {
        let (sender, cues) = mpsc::channel();
        // The mask leaves out our own reads.
        let events = notify::Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        let config = Config::default().with_timeout(SETTLE).with_notify_config(events);
        let cue = move |_: DebounceEventResult| {
            // The receiver is gone only when the program is ending.
            let _ = sender.send(());
        };
        let mut watcher = new_debouncer_opt::<_, RecommendedWatcher, _>(config, cue, NoCache)?;
        watcher.watch(vault, RecursiveMode::Recursive)?;
        for folder in folders.iter().filter(|folder| super::relative_path(vault, folder).is_none()) {
            watcher.watch(folder, RecursiveMode::NonRecursive)?;
        }
        Ok(Self::Events { cues, _watcher: Box::new(watcher) })
    }

    /// Returns when something may have changed.
    pub fn wait(&self) {
        match self {
            Self::Events { cues, .. } if cues.recv().is_ok() => cues.try_iter().for_each(drop),
            _ => std::thread::sleep(POLL_INTERVAL),
        }
    }
}
