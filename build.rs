//! Tells Cargo which files are embedded, and gives the build a fingerprint for its caches.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    for path in ["vault-template", "regression", "skeleton", "src", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={path}");
    }
    // Any change to the source may change how a note is read, so no one has to raise a version.
    let mut hasher = DefaultHasher::new();
    (env::var("TARGET").ok(), fs::read("Cargo.lock").ok()).hash(&mut hasher);
    hash_folder(Path::new("src"), &mut hasher)?;
    println!("cargo::rustc-env=CANON_BUILD={:016x}", hasher.finish());
    Ok(())
}

fn hash_folder(folder: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
    paths.sort();
    for path in paths {
        if path.is_dir() {
            hash_folder(&path, hasher)?;
        } else {
            fs::read(path).ok().hash(hasher);
        }
    }
    Ok(())
}
