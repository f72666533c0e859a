//! Ctrl-C, and a request to terminate, leave no half-written file behind.

use std::thread;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use crate::support::atomic;

/// The process still ends by the signal, which is how a shell knows to stop its script.
pub(super) fn discard_drafts_on_signal() {
    let Ok(mut signals) = Signals::new([SIGINT, SIGTERM]) else { return };
    thread::spawn(move || {
        if let Some(signal) = signals.forever().next() {
            let _no_new_drafts = atomic::discard_drafts();
            let _ = emulate_default_handler(signal);
        }
    });
}
