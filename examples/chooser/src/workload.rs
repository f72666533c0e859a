//! The slices that the program is expected to meet, and a stopwatch.

use std::hint::black_box;
use std::time::Instant;

use crate::sorts::Sort;

/// Many slices of one kind are timed together, so that the processor cannot learn their branches.
const VALUES_PER_BATCH: usize = 16_000;

/// Slices of one length, one range of values and one degree of disorder, end to end.
pub struct Batch {
    values: Vec<u16>,
    len: usize,
}

impl Batch {
    pub fn random(rng: &mut fastrand::Rng) -> Self {
        let len = 2.0_f64.powf(2.0 + 7.0 * rng.f64()) as usize;
        let greatest = u16::MAX >> rng.u32(0..15);
        let mut values: Vec<_> =
            (0..VALUES_PER_BATCH / len * len).map(|_| rng.u16(0..=greatest)).collect();
        // A third of the batches are nearly sorted.
        if rng.u32(0..3) == 0 {
            for slice in values.chunks_mut(len) {
                slice.sort_unstable();
                slice.swap(rng.usize(0..len), rng.usize(0..len));
            }
        }
        Self { values, len }
    }

    pub fn first(&self) -> &[u16] {
        &self.values[..self.len]
    }

    /// The nanoseconds that `sort` takes for one slice, in the fastest of three runs.
    pub fn time(&self, sort: Sort) -> f64 {
        let run = |_| {
            let mut values = self.values.clone();
            let start = Instant::now();
            values.chunks_mut(self.len).for_each(black_box(sort));
            let elapsed = start.elapsed();
            assert!(values.chunks(self.len).all(<[_]>::is_sorted));
            elapsed.as_nanos() as f64 / (values.len() / self.len) as f64
        };
        (0..3).map(run).fold(f64::INFINITY, f64::min)
    }
}
