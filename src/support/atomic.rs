//! Writing a file so that a reader sees the old contents or the new, and never a part.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::support::error::{Diagnostic, Place, Result};

pub(crate) const DRAFT_EXTENSION: &str = "treespec-draft";

/// Replaces the file at `path`, or the one that it links to, with what `fill` writes. A device or
/// a pipe cannot be replaced, and is written to.
pub(crate) fn write(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let written = match fs::metadata(path) {
        Ok(old) if !old.is_file() => {
            File::options().write(true).open(path).and_then(|device| buffered(device, fill))
        }
        old => link_target(path).and_then(|file| replace(&file, old.ok(), fill)),
    };
    written.map_err(|cause| {
        let place = Place::File(path.display().to_string().into(), None);
        Diagnostic::error(format!("cannot write the file: {cause}")).at(place).into()
    })
}

pub(crate) fn buffered(
    sink: impl Write,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut sink = BufWriter::with_capacity(1 << 16, sink);
    fill(&mut sink)?;
    sink.flush()
}

fn replace(
    path: &Path,
    old: Option<fs::Metadata>,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let (draft, file) = create_beside(path)?;
    let replaced = old
        .map_or(Ok(()), |old| file.set_permissions(old.permissions()))
        .and_then(|()| buffered(file, fill))
        .and_then(|()| fs::rename(&draft, path));
    if replaced.is_err() {
        let _ = fs::remove_file(&draft);
    }
    drafts().retain(|open| *open != draft);
    replaced
}

fn create_beside(path: &Path) -> io::Result<(PathBuf, File)> {
    static NUMBER: AtomicUsize = AtomicUsize::new(0);
    let mut drafts = drafts();
    loop {
        let number = NUMBER.fetch_add(1, Ordering::Relaxed);
        let draft =
            path.with_file_name(format!(".{}-{number}.{DRAFT_EXTENSION}", std::process::id()));
        match File::create_new(&draft) {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {}
            created => {
                let file = created?;
                drafts.push(draft.clone());
                return Ok((draft, file));
            }
        }
    }
}

/// The drafts that are being written.
fn drafts() -> MutexGuard<'static, Vec<PathBuf>> {
    static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Deletes the drafts. No thread can start another while the result is held.
#[cfg(all(unix, feature = "cli"))]
pub(crate) fn discard_drafts() -> impl Sized {
    let drafts = drafts();
    for draft in drafts.iter() {
        let _ = fs::remove_file(draft);
    }
    drafts
}

/// Where a chain of links ends. Unlike `canonicalize`, this allows that nothing is there yet.
fn link_target(path: &Path) -> io::Result<PathBuf> {
    const MOST_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}
