//! Reading and writing one text file.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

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

/// Reads a file that a vault or suite names, provided that it lies in one of `folders`.
pub fn read_within(path: &Path, folders: &[&Path]) -> io::Result<Decoded> {
    let real = path.canonicalize()?;
    if !folders.iter().filter_map(|folder| folder.canonicalize().ok()).any(|folder| real.starts_with(folder)) {
        return Err(io::Error::other("it lies outside the folders that may be read; move it inside"));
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

/// Replaces a file in one step, so that a reader sees all of the old or all of the new.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    draft(&path, bytes, &tempfile::Builder::new(), false)?.persist(&path)?;
    Ok(())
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
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}
