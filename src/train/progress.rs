//! What training tells its caller before it is done.

use std::sync::atomic::{AtomicUsize, Ordering};

/// Trees expected and trees grown, for a progress bar to poll.
#[derive(Debug, Default)]
pub(crate) struct Progress {
    pub expected: AtomicUsize,
    pub grown: AtomicUsize,
}

impl Progress {
    pub fn expect(&self, trees: usize) {
        self.expected.fetch_add(trees, Ordering::Relaxed);
    }

    pub fn advance(&self) {
        self.grown.fetch_add(1, Ordering::Relaxed);
    }
}

/// An ensemble passed its budget with this many nodes, and was not finished.
#[derive(Debug)]
pub(crate) struct OverBudget {
    pub nodes: usize,
}
