//! Waits for files to change.
//!
//! Editors save by writing, renaming, or removing and creating, and some saves raise no useful
//! event. So an event is only a cue: the caller compares with the disk.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use notify::{EventKindMask, RecommendedWatcher, RecursiveMode};
use notify_debouncer_full::{Config, DebounceEventResult, Debouncer, NoCache, new_debouncer_opt};
use same_file::Handle;

const SETTLE: Duration = Duration::from_millis(50);
const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// Network drives and shared folders raise no events, so a silence is trusted for only so long.
const SHORTEST_SILENCE: Duration = Duration::from_secs(2);
const LONGEST_SILENCE: Duration = Duration::from_secs(30);
/// A silence lasts this many times as long as the last comparison took, so that a large vault stays cheap.
const IDLE_RATIO: u32 = 50;

pub struct Watcher {
    folders: Vec<(PathBuf, RecursiveMode)>,
    /// `None` when polling.
    events: Option<Events>,
    woken: Option<Instant>,
}

struct Events {
    cues: Receiver<()>,
    /// Events come from a folder and not from its path. Held open, it cannot pass its identity to a successor.
    identities: Vec<Option<Handle>>,
    _watcher: Debouncer<RecommendedWatcher, NoCache>,
}

impl Watcher {
    pub fn polling() -> Self {
        Self { folders: Vec::new(), events: None, woken: None }
    }

    /// Watches all of `vault`, and the files directly in each of `folders`. It polls where the system refuses.
    pub fn new(vault: &Path, folders: &[PathBuf]) -> Self {
        let outside = folders.iter().filter(|folder| super::relative_path(vault, folder).is_none());
        let folders = outside.map(|folder| (folder.as_path(), RecursiveMode::NonRecursive));
        let folders = [(vault, RecursiveMode::Recursive)].into_iter().chain(folders);
        let folders: Vec<_> =
            folders.filter_map(|(path, mode)| Some((std::path::absolute(path).ok()?, mode))).collect();
        Self { events: Events::of(&folders).ok(), folders, woken: None }
    }

    /// Returns when something may have changed.
    pub fn wait(&mut self) {
        let busy = self.woken.map(|woken| woken.elapsed()).unwrap_or_default();
        let silence = busy.saturating_mul(IDLE_RATIO).clamp(SHORTEST_SILENCE, LONGEST_SILENCE);
        self.wait_at_most(silence);
        self.woken = Some(Instant::now());
    }

    fn wait_at_most(&mut self, silence: Duration) {
        let Some(events) = &self.events else { return std::thread::sleep(POLL_INTERVAL) };
        let start = Instant::now();
        loop {
            let is_cued = events.cues.recv_timeout(POLL_INTERVAL).is_ok();
            if identities(&self.folders) != events.identities {
                self.events = Events::of(&self.folders).ok();
                return;
            }
            if is_cued || start.elapsed() >= silence {
                return events.cues.try_iter().for_each(drop);
            }
        }
    }
}

impl Events {
    /// From those of the folders that exist.
    fn of(folders: &[(PathBuf, RecursiveMode)]) -> notify::Result<Self> {
        let identities = identities(folders);
        let (sender, cues) = mpsc::channel();
        // The mask leaves out our own reads.
        let events = notify::Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        let config = Config::default().with_timeout(SETTLE).with_notify_config(events);
        let cue = move |_: DebounceEventResult| {
            // The receiver is gone only when these events are no longer wanted.
            let _ = sender.send(());
        };
        let mut watcher = new_debouncer_opt::<_, RecommendedWatcher, _>(config, cue, NoCache)?;
        for (folder, mode) in folders {
            if let Ok(folder) = dunce::canonicalize(folder) {
                watcher.watch(folder, *mode)?;
            }
        }
        Ok(Self { cues, identities, _watcher: watcher })
    }
}

fn identities(folders: &[(PathBuf, RecursiveMode)]) -> Vec<Option<Handle>> {
    folders.iter().map(|(folder, _)| Handle::from_path(folder).ok()).collect()
}
