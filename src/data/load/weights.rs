//! `weight` says how much a row matters, and `frequency` how many rows it stands for.

use crate::data::Dataset;

impl Dataset {
    /// Writes counted rows out, so that hold-outs, folds and bootstraps treat them as they treat
    /// repeated rows. Where that would take too much memory, each row is divided into as many equal
    /// parts as fit.
    pub(super) fn spread_frequencies(&mut self) {
        const MOST_CELLS: usize = 1 << 23;
        let Some(frequencies) = &self.frequencies else { return };
        let most_rows = (MOST_CELLS / (self.columns.len() + 4)) as f64;
        let fits = |parts: f64| frequencies.iter().map(|n| n.min(parts)).sum::<f64>() <= most_rows;
        let most_parts = (1..=MOST_CELLS.ilog2()).map(|power| f64::from(1 << power));
        let most_parts = most_parts.take_while(|&parts| fits(parts)).last().unwrap_or(1.0) as u64;
        let (mut rows, mut shares) = (Vec::new(), Vec::new());
        for (row, &frequency) in (0..).zip(frequencies) {
            let (count, parts) = (frequency as u64, most_parts.min(frequency as u64));
            rows.extend((0..parts).map(|_| row));
            shares.extend((0..parts).map(|part| ((count + part) / parts) as f64));
        }
        let frequencies = Some(shares).filter(|shares| shares.iter().any(|&share| share > 1.0));
        *self = Self { frequencies, ..self.select(&rows) };
    }

    /// Turns the cells of `weight` into [`Dataset::weights`]: scaled to a mean of 1 over the rows
    /// that they stand for, and multiplied by each row's frequency.
    pub(super) fn scale_weights(&mut self) {
        let Some(weights) = self.weights.take().and_then(ratios) else {
            self.weights.clone_from(&self.frequencies);
            return;
        };
        let mut weights: Vec<_> =
            weights.iter().enumerate().map(|(row, weight)| weight * self.row_size(row)).collect();
        // In order of size, so that the order of the rows cannot change the sum.
        let mut sorted = weights.clone();
        sorted.sort_unstable_by(f64::total_cmp);
        let mean = sorted.iter().sum::<f64>() / self.total_size();
        weights.iter_mut().for_each(|weight| *weight /= mean);
        self.weights = Some(weights);
    }
}

/// Each weight over the smallest, or none if they are all equal. The last bits are rounded off,
/// since they would differ between the same weights given in two units.
fn ratios(mut weights: Vec<f64>) -> Option<Vec<f64>> {
    const DROPPED_BITS: u32 = 17;
    /// Keeps a ratio from overflowing beside a vanishingly small weight.
    const LARGEST_RATIO: f64 = 1e100;
    let smallest = weights.iter().copied().reduce(f64::min)?;
    let largest = weights.iter().copied().reduce(f64::max)?;
    let unit = smallest.max(largest / LARGEST_RATIO);
    for weight in &mut weights {
        let bits = (*weight / unit).max(1.0).to_bits() + (1 << (DROPPED_BITS - 1));
        *weight = f64::from_bits(bits >> DROPPED_BITS << DROPPED_BITS);
    }
    weights.iter().any(|&ratio| ratio != 1.0).then_some(weights)
}
