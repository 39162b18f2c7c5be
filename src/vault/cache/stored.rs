//! Values that stay in the mapped cache file until they are needed.

use std::cell::RefCell;
use std::fmt;
use std::ops::Deref;
use std::sync::OnceLock;

use serde::de::{DeserializeOwned, Error as _};
use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tantivy::directory::OwnedBytes;

thread_local! {
    /// The file being decoded. Serde lends a field its bytes, but cannot pass it their owner.
    static FILE: RefCell<Option<OwnedBytes>> = const { RefCell::new(None) };
}

/// Decodes `bytes`, which are part of `file`.
pub(super) fn decode_within<T: DeserializeOwned>(file: &OwnedBytes, bytes: &[u8]) -> Option<T> {
    FILE.set(Some(file.clone()));
    let value = postcard::from_bytes(bytes).ok();
    FILE.set(None);
    value
}

#[derive(Debug, Clone)]
pub struct Bytes(OwnedBytes);

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self(OwnedBytes::new(bytes))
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
        let lent = <&[u8]>::deserialize(deserializer)?;
        let shared = FILE.with_borrow(|file| {
            let file = file.as_ref()?;
            let start = lent.as_ptr().addr().checked_sub(file.as_ptr().addr())?;
            let part = start..start.checked_add(lent.len())?;
            (part.end <= file.len()).then(|| file.slice(part))
        });
        shared.map(Self).ok_or_else(|| D::Error::custom("these bytes are not from a cache"))
    }
}

/// A value that is decoded on first use.
#[derive(Clone)]
pub struct Lazy<T> {
    encoded: Option<Bytes>,
    value: OnceLock<T>,
}

impl<T: Default> Default for Lazy<T> {
    fn default() -> Self {
        T::default().into()
    }
}

impl<T> From<T> for Lazy<T> {
    fn from(value: T) -> Self {
        Self { encoded: None, value: value.into() }
    }
}

impl<T: DeserializeOwned + Default> Deref for Lazy<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // This build wrote the bytes and their checksum held, so they decode.
        let decode = || self.encoded.as_ref().and_then(|bytes| postcard::from_bytes(bytes).ok()).unwrap_or_default();
        self.value.get_or_init(decode)
    }
}

impl<T: DeserializeOwned + Default + fmt::Debug> fmt::Debug for Lazy<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        T::fmt(self, f)
    }
}

impl<T: Serialize + DeserializeOwned + Default> Serialize for Lazy<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.encoded {
            Some(bytes) => bytes.serialize(serializer),
            None => serializer.serialize_bytes(&postcard::to_stdvec::<T>(self).map_err(S::Error::custom)?),
        }
    }
}

impl<'de, T> Deserialize<'de> for Lazy<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self { encoded: Some(Bytes::deserialize(deserializer)?), value: OnceLock::new() })
    }
}
