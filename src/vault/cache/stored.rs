//! One file of the cache. Its head is read at once, and each `Lazy` value only when it is needed.
//!
//! The file is those values, then the head, then a `Seal`. It is read and not mapped, since a mapping
//! brings in the pages around each value too.

use std::cell::RefCell;
use std::fmt;
use std::fs::{self, File};
use std::io::{self, Write};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, UNIX_EPOCH};

use serde::de::{DeserializeOwned, Error as _};
use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Digest;

// Serde has no way to pass a field what it is read from or written to.
thread_local! {
    static READING: RefCell<Option<Arc<Opened>>> = const { RefCell::new(None) };
    static WRITING: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Some bytes of a file.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Extent {
    start: u32,
    length: u32,
    sum: u32,
}

/// The head's length, the file's time in seconds, and a digest of the head and the build.
type Seal = [[u8; 8]; 3];

struct Opened {
    file: File,
    path: PathBuf,
}

impl Opened {
    fn read(&self, start: u64, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        #[cfg(unix)]
        std::os::unix::fs::FileExt::read_exact_at(&self.file, &mut bytes, start)?;
        #[cfg(windows)]
        std::os::windows::fs::FileExt::seek_read(&self.file, &mut bytes, start)?;
        Ok(bytes)
    }

    fn bytes(&self, Extent { start, length, sum }: Extent) -> Vec<u8> {
        let bytes = self.read(start.into(), length as usize).ok().filter(|bytes| checksum(bytes) == sum);
        bytes.unwrap_or_else(|| {
            // Only a failing disk does this to a sealed file, and no answer is better than one that lacks a note.
            _ = fs::remove_file(&self.path);
            _ = writeln!(io::stderr(), "error: a file of the cache was damaged, and is deleted; run the command again");
            std::process::exit(2)
        })
    }
}

fn checksum(bytes: &[u8]) -> u32 {
    Digest::of(bytes).0 as u32
}

/// `None` unless `build` wrote the file and nothing has written to it since.
pub(super) fn read<T: DeserializeOwned>(path: &Path, build: Digest) -> Option<T> {
    let opened = Arc::new(Opened { file: File::open(path).ok()?, path: path.to_owned() });
    let metadata = opened.file.metadata().ok()?;
    let end = metadata.len().checked_sub(size_of::<Seal>() as u64)?;
    let seal: Seal = opened.read(end, size_of::<Seal>()).ok()?.as_chunks().0.try_into().ok()?;
    let [length, time, digest] = seal.map(u64::from_le_bytes);
    let head = opened.read(end.checked_sub(length)?, length.try_into().ok()?).ok()?;
    let is_untouched = metadata.modified().ok() == UNIX_EPOCH.checked_add(Duration::from_secs(time));
    (is_untouched && Digest::of((build, end, &head)).0 == digest).then_some(())?;
    READING.set(Some(opened));
    let value = postcard::from_bytes(&head).ok();
    READING.set(None);
    value
}

pub(super) fn write(mut file: &File, value: &impl Serialize, build: Digest) -> io::Result<()> {
    let head = postcard::to_stdvec(value);
    let (values, head) = (WRITING.take(), head.map_err(io::Error::other)?);
    // In the past, so that any later write changes it, and even, as FAT needs.
    let time = UNIX_EPOCH.elapsed().map_err(io::Error::other)?.as_secs().saturating_sub(2) & !1;
    let digest = Digest::of((build, (values.len() + head.len()) as u64, &head));
    let seal: Seal = [head.len() as u64, time, digest.0].map(u64::to_le_bytes);
    [&values, &head, seal.as_flattened()].into_iter().try_for_each(|bytes| file.write_all(bytes))?;
    file.set_modified(UNIX_EPOCH + Duration::from_secs(time))
}

/// Bytes in the head, which are copied whole where a `Vec` would be decoded a byte at a time.
#[derive(Debug, Clone, Default)]
pub struct Bytes(Box<[u8]>);

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self(bytes.into())
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl Serialize for Bytes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self)
    }
}

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&[u8]>::deserialize(deserializer).map(|bytes| Self(bytes.into()))
    }
}

/// A value that is read from its file on first use.
#[derive(Clone)]
pub struct Lazy<T> {
    stored: Option<(Arc<Opened>, Extent)>,
    value: OnceLock<Box<T>>,
}

impl<T: DeserializeOwned + Default> Lazy<T> {
    fn decode(&self) -> T {
        // This build wrote the bytes and their checksum held, so they decode.
        let decoded = self.stored.as_ref().and_then(|(file, extent)| postcard::from_bytes(&file.bytes(*extent)).ok());
        decoded.unwrap_or_default()
    }

    /// Looks at the value without keeping it, for a pass over many.
    pub fn peek<R>(&self, look: impl FnOnce(&T) -> R) -> R {
        match self.value.get() {
            Some(value) => look(value),
            None => look(&self.decode()),
        }
    }
}

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Self { stored: None, value: OnceLock::new() }
    }
}

impl<T> From<T> for Lazy<T> {
    fn from(value: T) -> Self {
        Self { stored: None, value: Box::new(value).into() }
    }
}

impl<T: DeserializeOwned + Default> Deref for Lazy<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.value.get_or_init(|| Box::new(self.decode()))
    }
}

impl<T: DeserializeOwned + Default + fmt::Debug> fmt::Debug for Lazy<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        T::fmt(self, f)
    }
}

impl<T: Serialize + DeserializeOwned + Default> Serialize for Lazy<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut values = WRITING.take();
        let start = values.len();
        match &self.stored {
            Some((file, extent)) => values.extend(file.bytes(*extent)),
            None => values = postcard::to_io::<T, _>(self, values).map_err(S::Error::custom)?,
        }
        let (own, narrow) = (&values[start..], |number| u32::try_from(number).map_err(S::Error::custom));
        // An empty list or text is one zero, and is not worth a read.
        let extent = Extent { start: narrow(start)?, length: narrow(own.len())?, sum: checksum(own) };
        let extent = (own != [0]).then_some(extent);
        WRITING.set(values);
        extent.serialize(serializer)
    }
}

impl<'de, T> Deserialize<'de> for Lazy<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Some(extent) = Option::deserialize(deserializer)? else { return Ok(Self::default()) };
        let file = READING.with_borrow(Clone::clone).ok_or_else(|| D::Error::custom("this is not from a cache"))?;
        Ok(Self { stored: Some((file, extent)), value: OnceLock::new() })
    }
}
