//! Thread pools that end with their job, as they must inside a compiler or an editor.

use std::num::NonZeroUsize;

use rayon::ThreadPoolBuilder;

use crate::support::error::{Diagnostic, Result};

const MOST_THREADS: usize = 1024;
/// As much as a main thread has. Jobs nest when a waiting thread takes on another.
const STACK_BYTES: usize = 8 << 20;

/// Runs `job` on a pool of its own: by default, of one thread per core.
pub(crate) fn scoped<T: Send>(
    threads: Option<NonZeroUsize>,
    job: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    ThreadPoolBuilder::new()
        .num_threads(threads.map_or(0, |threads| threads.get().min(MOST_THREADS)))
        .stack_size(STACK_BYTES)
        .build_scoped(|thread| thread.run(), |pool| pool.install(job))
        .map_err(|cause| Diagnostic::error(format!("cannot start threads: {cause}")))?
}
