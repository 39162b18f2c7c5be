//! Reading and writing one text file.

use std::borrow::Cow;
use std::env;
use std::fs::{self, File};
use std::hash::BuildHasher;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8};
use tempfile::NamedTempFile;

pub const LARGEST_FILE: u64 = 16 << 20;

pub struct Decoded {
    pub text: String,
    /// Some bytes were not valid, and stand as U+FFFD in `text`.
    pub is_damaged: bool,
    encoding: &'static Encoding,
    has_bom: bool,
}

impl Decoded {
    pub const DAMAGE: &str = "is not valid UTF-8 or UTF-16, so some characters may be misread; save it as UTF-8";

    /// `text` in the encoding that this file was saved in.
    pub fn encode(&self, text: &str) -> Vec<u8> {
        let text = if self.has_bom { format!("\u{feff}{text}") } else { text.to_owned() };
        // encoding_rs decodes UTF-16 but does not encode it.
        if self.encoding == encoding_rs::UTF_16LE {
            text.encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else if self.encoding == encoding_rs::UTF_16BE {
            text.encode_utf16().flat_map(u16::to_be_bytes).collect()
        } else {
            text.into_bytes()
        }
    }
}

pub fn read(path: &Path) -> io::Result<Decoded> {
    read_stream(File::open(path)?)
}

/// Reads a file that a vault or suite names, provided that it lies in one of `folders` and is not hidden there.
pub fn read_within(path: &Path, folders: &[&Path]) -> io::Result<Decoded> {
    let real = path.canonicalize()?;
    let inside: Vec<&Path> =
        folders.iter().filter_map(|folder| real.strip_prefix(folder.canonicalize().ok()?).ok()).collect();
    if inside.is_empty() {
        return Err(io::Error::other("it lies outside the folders that may be read; move it inside"));
    }
    // Keys are kept in files such as `.env` and `.git/config`.
    if inside.iter().all(|path| path.iter().any(|step| step.as_encoded_bytes().starts_with(b"."))) {
        return Err(io::Error::other("it is hidden, and may hold a key; move it to a path with no leading dot"));
    }
    read(&real)
}

pub fn read_stream(stream: impl Read) -> io::Result<Decoded> {
    // Room for most notes, which spares several reads of growing size.
    let mut bytes = Vec::with_capacity(16 << 10);
    if stream.take(LARGEST_FILE + 1).read_to_end(&mut bytes)? as u64 > LARGEST_FILE {
        return Err(io::Error::other("it is over the limit of 16 MiB; split it into smaller files"));
    }
    let (text, encoding, is_damaged) = UTF_8.decode(&bytes);
    // UTF-16 without its mark is valid UTF-8 full of NULs, and would read as nonsense.
    let is_damaged = is_damaged || text.contains('\0');
    Ok(Decoded { text: text.into_owned(), is_damaged, encoding, has_bom: Encoding::for_bom(&bytes).is_some() })
}

/// Classic Mac line ends would hide the frontmatter, and any secret in it.
pub fn with_line_feeds(text: &str) -> Cow<'_, str> {
    if text.contains('\n') { Cow::Borrowed(text) } else { Cow::Owned(text.replace('\r', "\n")) }
}

/// What to end new lines with, in a file that we write whole.
pub fn line_ending(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// Replaces a file's text, in the encoding that it was saved in.
pub fn rewrite(path: &Path, text: &str) -> io::Result<()> {
    write_atomically(path, &encoded_like(path, text))
}

fn encoded_like(path: &Path, text: &str) -> Vec<u8> {
    read(path).map_or_else(|_| text.into(), |old| old.encode(text))
}

/// Replaces a file in one step, so that a reader sees all of the old or all of the new.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    overwrite(&real_path(path)?, bytes, None)
}

fn real_path(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().or_else(|_| std::path::absolute(path))
}

fn overwrite(path: &Path, bytes: &[u8], turn: Option<&File>) -> io::Result<()> {
    if fs::metadata(path).is_ok_and(|file| file.permissions().readonly()) {
        return Err(io::Error::other("it is read-only; make it writable"));
    }
    save(path, bytes, turn, |draft| replace(draft, path))
}

/// The right to read and then replace a file that the journal does not keep. Others wait until it is dropped.
pub struct Reserved {
    path: PathBuf,
    /// `None` on a drive that has no locks.
    turn: Option<File>,
}

impl Reserved {
    pub fn wait_for(path: &Path) -> io::Result<Self> {
        let path = real_path(path)?;
        let folder = path.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder).map_err(with_mend)?;
        // Windows cannot lock a folder, and a lock on the file would not outlast its replacement.
        let stand_in = |_| {
            let name = fnv::FnvBuildHasher::default().hash_one(folder.canonicalize()?);
            File::options()
                .create(true)
                .append(true)
                .read(true)
                .open(env::temp_dir().join(format!("canon-{name:x}.lock")))
        };
        let turn = File::open(folder).or_else(stand_in).ok().filter(|turn| turn.lock().is_ok());
        Ok(Self { path, turn })
    }

    /// As [`rewrite`] does.
    pub fn rewrite(self, text: &str) -> io::Result<()> {
        overwrite(&self.path, &encoded_like(&self.path, text), self.turn.as_ref())
    }
}

/// Makes a file in one step, unless there is one. Says whether it did.
pub fn write_new(path: &Path, bytes: &[u8]) -> io::Result<bool> {
    let is_taken = || path.symlink_metadata().is_ok();
    if is_taken() {
        return Ok(false);
    }
    match save(&std::path::absolute(path)?, bytes, None, |draft| Ok(draft.persist_noclobber(path).map(drop)?)) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists && is_taken() => Ok(false),
        other => other.map(|()| true),
    }
}

/// `turn` is the folder's lock, if the caller has it.
fn save(
    path: &Path,
    bytes: &[u8],
    turn: Option<&File>,
    place: impl FnOnce(NamedTempFile) -> io::Result<()>,
) -> io::Result<()> {
    const DRAFT: &str = ".canon-save";
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder).map_err(with_mend)?;
    // Whoever has the folder's lock uses one name, and so clears away what a kill left under it.
    let taken = File::open(folder).ok().filter(|folder| turn.is_none() && folder.try_lock().is_ok());
    let is_clear = || fs::remove_file(folder.join(DRAFT)).err().is_none_or(|why| why.kind() == io::ErrorKind::NotFound);
    let random_letters = if turn.or(taken.as_ref()).is_some() && is_clear() { 0 } else { 6 };
    let draft = draft(path, bytes, tempfile::Builder::new().prefix(DRAFT).rand_bytes(random_letters), false);
    draft.and_then(place).map_err(with_mend)
}

/// Unlike `persist`, a rename succeeds on NTFS while another program is reading the file.
/// On other Windows drives, or under a virus scanner, it has to wait for the reader.
pub(super) fn replace(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    const MOST_WAITS: u32 = 40;
    let is_held = |error: &io::Error| cfg!(windows) && error.kind() == io::ErrorKind::PermissionDenied;
    let draft = draft.into_temp_path().keep()?;
    let mut renamed = fs::rename(&draft, path);
    for _ in 0..MOST_WAITS {
        if renamed.as_ref().is_err_and(is_held) {
            std::thread::sleep(std::time::Duration::from_millis(50));
            renamed = fs::rename(&draft, path);
        }
    }
    renamed.inspect_err(|_| drop(fs::remove_file(&draft)))
}

/// A failure to write, with what to do about it.
pub(super) fn with_mend(error: io::Error) -> io::Error {
    use io::ErrorKind::*;
    let mend = match error.kind() {
        StorageFull | QuotaExceeded | FileTooLarge => "make room on the disk",
        PermissionDenied | ReadOnlyFilesystem => "make its folder writable, or work on a copy",
        _ => return error,
    };
    io::Error::new(error.kind(), format!("{error}; {mend}"))
}

/// A file beside `path`, safely on disk and with the same permissions, ready to take its place.
pub(super) fn draft(
    path: &Path,
    bytes: &[u8],
    name: &tempfile::Builder,
    is_private: bool,
) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // A temporary file is readable by its owner alone, so any other is made like a new file.
    let mut draft =
        if is_private { name.tempfile_in(folder)? } else { name.make_in(folder, |path| File::create_new(path))? };
    if let Ok(old) = fs::metadata(path) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    // Through the file itself, so that an error does not name the draft.
    draft.as_file_mut().write_all(bytes)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}
