//! Results of training, kept outside the source tree and named by a hash of all that they depend on.
//!
//! The cache only saves time. Whatever goes wrong with it, the caller trains again.

use std::env;
use std::fs::{self, File};
use std::hash::Hash;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::support::atomic;
use crate::support::error::Diagnostic;

const EXTENSION: &str = "treespec-cache";
const MOST_ENTRIES: usize = 256;
const MOST_BYTES: u64 = 256 << 20;

/// A folder of entries.
pub(crate) struct Cache(PathBuf);

/// A hash of the trainer's source, of the settings and of the data.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Key(u128);

/// All that a caller would have seen of a training run.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub warnings: Vec<Diagnostic>,
    pub failures: Vec<Diagnostic>,
    /// A model file or Rust source. It is stored unescaped, since a macro reads it unoptimised.
    #[serde(skip)]
    pub text: String,
}

impl Key {
    /// None if a file cannot be read, or could be read only once, as a pipe can.
    pub fn of_files(files: &[PathBuf]) -> Option<Self> {
        let mut hasher = Xxh3::new();
        hasher.update(env!("TREESPEC_SOURCE_HASH").as_bytes());
        let mut buffer = vec![0; 1 << 16];
        for path in files {
            let length = fs::metadata(path).ok().filter(fs::Metadata::is_file)?.len();
            hasher.update(&length.to_le_bytes());
            let mut file = File::open(path).ok()?;
            while let read @ 1.. = file.read(&mut buffer).ok()? {
                hasher.update(&buffer[..read]);
            }
        }
        Some(Self(hasher.digest128()))
    }

    /// A key that depends on `more` as well.
    pub fn and(self, more: &impl Hash) -> Self {
        let mut hasher = Xxh3::new();
        (self.0, more).hash(&mut hasher);
        Self(hasher.digest128())
    }
}

impl Cache {
    /// For the macro and build scripts: in Cargo's target folder, which `cargo clean` clears.
    pub fn for_builds(target_folder: Option<&Path>) -> Option<Self> {
        Self::configured(target_folder.map(|folder| folder.join("treespec-cache")))
    }

    /// For the command line: among the user's other caches.
    #[cfg(feature = "cli")]
    pub fn for_user() -> Option<Self> {
        let folder = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
        let caches = (folder("XDG_CACHE_HOME").or_else(|| folder("LOCALAPPDATA")))
            .or_else(|| Some(folder("HOME")?.join(".cache")));
        Self::configured(caches.map(|caches| caches.join("treespec")))
    }

    /// `TREESPEC_CACHE` is `off`, or an absolute path to use in place of the usual one.
    fn configured(usual: Option<PathBuf>) -> Option<Self> {
        let folder = match env::var_os("TREESPEC_CACHE").filter(|value| !value.is_empty()) {
            Some(value) => Some(PathBuf::from(value)).filter(|path| path.is_absolute()),
            None => usual,
        };
        folder.and_then(Self::at)
    }

    /// Entries become code and quote the user's data, so nobody else may write or read them.
    pub(super) fn at(folder: PathBuf) -> Option<Self> {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        let folder = folder.join("models");
        builder.recursive(true).create(&folder).ok()?;
        #[cfg(unix)]
        {
            // This fails on a folder that is someone else's.
            let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
            fs::set_permissions(&folder, private).ok()?;
        }
        Some(Self(folder))
    }

    /// An entry is a line with the checksum of the rest, a line of JSON, and then its text.
    pub fn get(&self, key: Key) -> Option<Entry> {
        let stored = fs::read_to_string(self.path(key)).ok()?;
        let (sum, contents) = stored.split_once('\n')?;
        let (diagnostics, text) =
            contents.split_once('\n').filter(|_| sum == checksum(contents))?;
        let used = File::options().append(true).open(self.path(key));
        let _ = used.and_then(|file| file.set_modified(SystemTime::now()));
        Some(Entry { text: text.to_owned(), ..serde_json::from_str(diagnostics).ok()? })
    }

    pub fn put(&self, key: Key, entry: &Entry) {
        let Ok(diagnostics) = serde_json::to_string(entry) else { return };
        let contents = format!("{diagnostics}\n{}", entry.text);
        if contents.len() as u64 <= MOST_BYTES / 4 {
            let sum = checksum(&contents);
            let _ = atomic::write(&self.path(key), |out| write!(out, "{sum}\n{contents}"));
            let _ = self.evict(MOST_ENTRIES, MOST_BYTES);
        }
    }

    /// Removes the entries that have gone unused longest, and drafts that a killed process left.
    fn evict(&self, most_entries: usize, most_bytes: u64) -> io::Result<()> {
        let is_ours = |path: &PathBuf| {
            path.extension().is_some_and(|end| end == EXTENSION || end == atomic::DRAFT_EXTENSION)
        };
        let mut entries: Vec<_> = (fs::read_dir(&self.0)?.flatten())
            .filter_map(|entry| {
                let metadata = entry.metadata().ok()?;
                Some((
                    metadata.modified().ok()?,
                    metadata.len(),
                    Some(entry.path()).filter(is_ours)?,
                ))
            })
            .collect();
        entries.sort_unstable();
        let mut bytes = 0;
        for (newer, (_, length, path)) in entries.iter().rev().enumerate() {
            bytes += length;
            if newer >= most_entries || bytes > most_bytes {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }

    fn path(&self, key: Key) -> PathBuf {
        self.0.join(format!("{:032x}.{EXTENSION}", key.0))
    }
}

fn checksum(contents: &str) -> String {
    format!("{:016x}", xxh3_64(contents.as_bytes()))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn entry(text: &str) -> Entry {
        let warnings = vec![Diagnostic::warning("mind\nthis")];
        Entry { warnings, failures: Vec::new(), text: text.to_owned() }
    }

    #[test]
    fn an_entry_comes_back_whole_or_not_at_all() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::at(folder.path().into()).unwrap();
        cache.put(Key(1), &entry("two\nlines"));
        let found = cache.get(Key(1)).unwrap();
        assert_eq!(
            (found.text.as_str(), found.warnings[0].message()),
            ("two\nlines", "mind\nthis")
        );

        let stored = fs::read_to_string(cache.path(Key(1))).unwrap();
        for damaged in [&stored.replace("two", "six"), &stored[..stored.len() - 1], ""] {
            fs::write(cache.path(Key(1)), damaged).unwrap();
            assert!(cache.get(Key(1)).is_none());
        }
    }

    #[test]
    fn eviction_keeps_the_entries_used_last_and_files_that_are_not_entries() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::at(folder.path().into()).unwrap();
        fs::write(cache.0.join("notes.txt"), "mine").unwrap();
        for number in 0..4 {
            cache.put(Key(number), &entry("text"));
            let file = File::options().append(true).open(cache.path(Key(number))).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(number as u64)).unwrap();
        }
        let kept = || (0..4).filter(|&key| cache.path(Key(key)).exists()).collect::<Vec<_>>();
        cache.get(Key(0)).unwrap();
        cache.evict(2, u64::MAX).unwrap();
        assert_eq!(kept(), [0, 3]);
        cache.evict(2, fs::metadata(cache.path(Key(0))).unwrap().len()).unwrap();
        assert_eq!(kept(), [0]);
        assert!(cache.0.join("notes.txt").exists());
    }
}
