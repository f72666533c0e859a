//! A progress bar, for jobs that keep a person waiting.

use std::io::{self, IsTerminal};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::train::fit::Progress;

const PATIENCE: Duration = Duration::from_secs(1);
const FRAME: Duration = Duration::from_millis(100);

/// Runs `job`, with a bar on a terminal once it has taken a second.
pub(super) fn watch<T>(job: impl FnOnce(&Progress) -> T) -> T {
    let progress = &Progress::default();
    if !io::stderr().is_terminal() {
        return job(progress);
    }
    thread::scope(|scope| {
        let (_hung_up_when_done, done) = mpsc::channel();
        scope.spawn(move || draw(progress, &done));
        job(progress)
    })
}

fn draw(progress: &Progress, done: &Receiver<()>) {
    let style = ProgressStyle::with_template("{spinner} {elapsed} {bar:40} {pos}/{len}");
    let bar = ProgressBar::no_length().with_style(style.expect("the template is valid"));
    let mut wait = PATIENCE;
    while done.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
        let grown = progress.grown.load(Relaxed);
        bar.set_length(progress.expected.load(Relaxed).max(grown) as u64);
        bar.set_position(grown as u64);
        bar.tick();
        wait = FRAME;
    }
    bar.finish_and_clear();
}
