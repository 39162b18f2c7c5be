//! The notes of a vault, kept current by re-reading only what has changed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::note::Note;
use super::progress::{Progress, SILENT};
use super::search::Store;
use super::shelf::{Shelf, Shelved};
use super::tables::Tables;
use super::{Audience, Campaign, Kind, rulebooks};
use crate::vault::cache::{Cache, Digest};
use crate::vault::{self, Copies, Decoded, Frontmatter, NotePath, Problem, Settings, Stale, Stamp, visibility};

pub struct Library {
    root: PathBuf,
    /// Files that are no evidence of canon, such as the one being checked.
    ignored: Vec<NotePath>,
    settings: Arc<Settings>,
    shelf: Shelf,
    unreadable: Vec<Problem>,
    copies: BTreeMap<NotePath, Stale>,
    cache: Option<Cache>,
    index: Arc<Store>,
    progress: Progress,
}

impl Library {
    pub fn open(root: &Path, ignored: &[&Path], progress: Progress) -> Result<Self, Problem> {
        Self::open_with(root, ignored, Cache::of(root), progress)
    }

    /// Takes what has been deleted from the notes out of their cache, if they have one.
    pub fn tidy_cache(root: &Path) {
        if let Some(cache) = Cache::of(root).filter(Cache::exists) {
            let _ = Self::open_with(root, &[], Some(cache), SILENT);
        }
    }

    /// For a vault that will not be opened again, whose secrets a cache would outlive.
    pub fn open_once(root: &Path) -> Result<Self, Problem> {
        Self::open_with(root, &[], None, SILENT)
    }

    /// As it would be if `canon.yaml` held `text`.
    pub fn open_as(root: &Path, text: &str) -> Result<Self, Problem> {
        let settings = Settings::load_as(root, text)?;
        super::settings::validate(&settings)?;
        Ok(Self::read(root, settings, &[], None, SILENT))
    }

    fn open_with(root: &Path, ignored: &[&Path], cache: Option<Cache>, progress: Progress) -> Result<Self, Problem> {
        // Without settings nothing can be compared, so nothing may stay.
        let settings = read_settings(root).inspect_err(|_| cache.iter().for_each(Cache::clear))?;
        Ok(Self::read(root, settings, ignored, cache, progress))
    }

    fn read(root: &Path, mut settings: Settings, ignored: &[&Path], cache: Option<Cache>, progress: Progress) -> Self {
        let load = || cache.as_ref().map(|cache| Shelf::load(cache, Digest::of(&settings.source)));
        let (shelf, (files, unreadable)) = rayon::join(load, || vault::walk_with_canvases(root));
        let shelf = shelf.unwrap_or_default();
        settings.own_folders = shelf.own_folders();
        let mut library = Self {
            // A relative path would go on meaning the old folder, once the current one has been replaced.
            root: std::path::absolute(root).unwrap_or_else(|_| root.to_owned()),
            ignored: ignored.iter().filter_map(|file| vault::relative_path(root, file)).collect(),
            settings: Arc::new(settings),
            shelf,
            unreadable,
            copies: BTreeMap::new(),
            index: Arc::default(),
            cache,
            progress,
        };
        library.take_in(files, None);
        library
    }

    pub fn is_empty(&self) -> bool {
        self.shelf.notes.is_empty()
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Compares with the disk, and returns the paths that changed.
    pub fn refresh(&mut self) -> Result<Vec<NotePath>, Problem> {
        self.refresh_but(None)
    }

    /// The same, but a note that the caller keeps adding to stays as it was last read.
    pub fn refresh_but(&mut self, growing: Option<&NotePath>) -> Result<Vec<NotePath>, Problem> {
        let mut settings = read_settings(&self.root)?;
        settings.own_folders.clone_from(&self.settings.own_folders);
        let is_reset = settings.source != self.settings.source;
        self.settings = Arc::new(settings);
        let files;
        (files, self.unreadable) = vault::walk_with_canvases(&self.root);
        let changed = self.take_in(files, growing);
        Ok(if is_reset { vec![NotePath::new(vault::SETTINGS_FILE)] } else { changed })
    }

    /// Makes the shelf agree with `files`, which are in the order of their paths.
    fn take_in(&mut self, files: Vec<(NotePath, Stamp)>, growing: Option<&NotePath>) -> Vec<NotePath> {
        let settings = &self.settings;
        self.unreadable.extend(settings.idle_patterns(&self.root, files.iter().map(|(path, _)| path)));
        let is_wanted = |path: &NotePath| settings.admits(path) && !self.ignored.contains(path);
        let listing = Copies::key(&files);
        let kept = self.cache.as_ref().and_then(|cache| cache.load::<Copies>(Copies::CACHED, listing));
        let (found, is_worth_keeping) =
            kept.filter(|it| it.holds_for(&files)).map_or_else(|| Copies::find(&self.root, &files), |it| (it, false));
        let mut copies = found.stale.clone();
        copies.retain(|path, _| is_wanted(path));
        let mut old =
            std::mem::replace(&mut self.shelf, Shelf { settings: Digest::of(&settings.source), notes: Vec::new() });
        old.notes.retain(|_| old.settings == self.shelf.settings);
        let mut old = old.notes.into_iter().peekable();
        let (mut gone, mut jobs) = (Vec::new(), Vec::new());
        for (path, stamp) in files.iter().filter(|(path, _)| is_wanted(path) && !copies.contains_key(path)) {
            gone.extend(std::iter::from_fn(|| old.next_if(|known| known.note.path < *path)));
            match old.next_if(|known| known.note.path == *path) {
                Some(known) if known.is_settled && known.version == stamp.version => self.shelf.notes.push(known),
                Some(known) if growing == Some(path) => self.shelf.notes.push(known),
                known => jobs.push((known, path, stamp)),
            }
        }
        gone.extend(old);

        let tick = (self.progress)("Reading notes", jobs.len());
        let is_sorted = jobs.is_empty();
        let read = jobs.into_par_iter().map(|(known, path, stamp)| shelve(known, path.clone(), stamp, settings));
        let mut changed = Vec::new();
        for (shelved, is_new) in read.inspect(|_| tick()).collect::<Vec<_>>() {
            changed.extend(is_new.then(|| shelved.note.path.clone()));
            self.shelf.notes.push(shelved);
        }
        if !is_sorted {
            self.shelf.notes.sort_by(|a, b| a.note.path.cmp(&b.note.path));
        }
        if !changed.is_empty() || !gone.is_empty() {
            changed.extend(self.sort_out_rulebooks());
        }
        self.index = Arc::new(self.shelf.publish(self.cache.as_ref(), &self.index, listing, self.progress));
        if let Some(cache) = self.cache.as_ref().filter(|cache| is_worth_keeping && cache.exists()) {
            cache.save(Copies::CACHED, listing, &found);
        }
        changed.extend(gone.iter().map(|known| known.note.path.clone()));
        changed.extend(copies.keys().filter(|path| !self.copies.contains_key(path)).cloned());
        self.copies = copies;
        // Freeing so many paths takes milliseconds.
        rayon::spawn(move || drop(files));
        changed
    }

    /// Reads again the folders that have turned out to be the campaign's own, or a rulebook's after all.
    fn sort_out_rulebooks(&mut self) -> Vec<NotePath> {
        /// A folder is read before it can vouch for another, so each takes a round.
        const ROUNDS: usize = 4;
        let mut changed = Vec::new();
        for _ in 0..ROUNDS {
            let own = rulebooks::own_folders(&self.shelf.notes.iter().map(|it| it.note.as_ref()).collect::<Vec<_>>());
            if own == self.settings.own_folders {
                break;
            }
            let was = std::mem::replace(&mut Arc::make_mut(&mut self.settings).own_folders, own);
            let (root, settings) = (&self.root, &self.settings);
            let has_moved = |shelved: &&mut Shelved| {
                let folder = shelved.note.doubt.as_ref().map(|doubt| &doubt.folder);
                folder.is_some_and(|it| was.contains(it) != settings.own_folders.contains(it))
            };
            changed.par_extend(self.shelf.notes.par_iter_mut().filter(has_moved).map(|shelved| {
                let path = shelved.note.path.clone();
                let stamp = Stamp { file: root.join(path.as_str()), version: shelved.version };
                shelved.note = shelve(None, path.clone(), &stamp, settings).0.note;
                path
            }));
        }
        changed
    }

    pub fn campaign(&self, audience: Audience) -> Arc<Campaign> {
        let mut notes: Vec<_> = self.shelf.notes.iter().map(|shelved| Arc::clone(&shelved.note)).collect();
        for note in self.ignored.iter().filter_map(|path| self.without_prose(path)) {
            notes.insert(notes.partition_point(|other| other.path < note.path), Arc::new(note));
        }
        let cache = self.cache.clone().filter(|cache| notes.len() == self.shelf.notes.len() && cache.exists());
        let tables = cache.map(|cache| Tables::new(cache, self.shelf.state(), audience)).unwrap_or_default();
        Arc::new(Campaign::with_index(notes, Arc::clone(&self.settings), audience, Arc::clone(&self.index), tables))
    }

    /// A note that is being checked is no evidence for its own prose, but its place or person still exists.
    fn without_prose(&self, path: &NotePath) -> Option<Note> {
        let file = vault::read(&self.root.join(path.as_str()))
            .ok()
            .filter(|_| vault::is_note(path.as_str()) && self.settings.admits(path))?;
        let whole = Note::read(path.clone(), &file.text, &self.settings);
        whole.entities.first().filter(|it| (it.kind == Kind::Location || it.kind.is_person()) && !it.is_hidden())?;
        let (keys, body) = file.text.split_at_checked(Frontmatter::read(&file.text).end)?;
        let title = body.lines().find(|line| !line.trim().is_empty()).filter(|line| line.starts_with("# "));
        Some(Note::read(path.clone(), &[keys, title.unwrap_or_default()].concat(), &self.settings))
    }

    /// The files that could not be read whole, or are stale copies.
    pub fn problems(&self, audience: Audience) -> impl ExactSizeIterator<Item = Problem> {
        let of_notes = self.shelf.notes.iter().flat_map(|shelved| &shelved.note.problems);
        let mut copies: Vec<Problem> = self.copies.iter().map(|(path, stale)| stale.warning(path)).collect();
        copies.dedup();
        let discreet =
            move |problem: Problem| match visibility::of_path(&NotePath::new(&problem.path), true, &self.settings) {
                Some(ground) if ground.hides() && audience != Audience::GameMaster => Problem::new(
                    "a withheld note",
                    None,
                    "it could not be read whole; `canon doctor --secrets` says why",
                ),
                _ => problem,
            };
        self.unreadable.iter().chain(of_notes).cloned().chain(copies).collect::<Vec<_>>().into_iter().map(discreet)
    }
}

fn read_settings(root: &Path) -> Result<Settings, Problem> {
    if !root.is_dir() {
        return Err(Problem::new(
            root.display(),
            None,
            "no vault here; give a folder of notes with --vault, or make one with `canon init DIR`",
        ));
    }
    let settings = Settings::load(root)?;
    super::settings::validate(&settings)?;
    Ok(settings)
}

/// The note as it now stands, and whether that is news.
fn shelve(known: Option<Shelved>, path: NotePath, stamp: &Stamp, settings: &Settings) -> (Shelved, bool) {
    let is_settled = stamp.version.is_settled();
    let file = vault::read(&stamp.file);
    // A failure may pass, so the file is tried again next time.
    let is_settled = is_settled && file.is_ok();
    let known = known.map(|known| known.note);
    let is_known = |digest: Digest| known.as_ref().filter(|note| note.digest == digest);
    let note = match file {
        Err(error) => Arc::new(Note::unread(path, format!("skipped: {error}"))),
        // With NULs in it, no key or heading can be trusted to have been seen, so none of it is used.
        Ok(file) if file.text.contains('\0') => Arc::new(Note::unread(
            path,
            "skipped: it is not valid UTF-8, or is UTF-16 with no byte-order mark; save it as UTF-8".to_owned(),
        )),
        Ok(file) if vault::has_merge_marks(&file.text) => Arc::new(Note::unread(
            path,
            "skipped: it holds both sides of a merge conflict; keep one, and delete the `<<<<<<<` marks".to_owned(),
        )),
        Ok(file) if file.is_damaged => {
            let mut note = Note::read_file(path, &file.text, true, settings);
            let cause =
                "is not valid UTF-8 or UTF-16, so its text is withheld in case a mark was lost; save it as UTF-8";
            note.problems.push(Problem::new(&note.path, None, cause));
            note.digest = Digest::of((note.digest, Decoded::DAMAGE));
            Arc::new(note)
        }
        Ok(file) => is_known(Note::digest(&path, &file.text, settings))
            .map_or_else(|| Arc::new(Note::read(path, &file.text, settings)), Arc::clone),
    };
    let is_new = is_known(note.digest).is_none();
    (Shelved { version: stamp.version, is_settled, note }, is_new)
}

#[cfg(test)]
mod tests {
    use std::fs::{self, File};
    use std::time::{Duration, UNIX_EPOCH};

    use super::*;

    #[test]
    fn with_no_change_time_an_edit_that_keeps_the_length_and_the_time_is_seen() {
        let folder = tempfile::tempdir().unwrap();
        let (mut library, file) = (Library::open_once(folder.path()).unwrap(), folder.path().join("ann.md"));
        let mut save = |text: &str| {
            fs::write(&file, text).unwrap();
            File::options()
                .write(true)
                .open(&file)
                .unwrap()
                .set_modified(UNIX_EPOCH + Duration::from_secs(1 << 30))
                .unwrap();
            let (mut files, _) = vault::walk(folder.path());
            files.iter_mut().for_each(|(_, stamp)| stamp.version = stamp.version.without_change_time());
            library.take_in(files, None).len()
        };
        assert_eq!([save("Ann is well."), save("Ann is well."), save("Ann is dead.")], [1, 0, 1]);
    }
}
