//! Hold-outs and cross-validation folds that honour classes, groups and time.

use super::shuffle::Units;
use crate::data::{Dataset, Draw, Rows};

/// One round of cross-validation.
pub(crate) struct Fold {
    pub train: Vec<Draw>,
    pub held_out: Vec<Draw>,
}

/// Which rows each fold holds out. A fold's lists are made only when it is wanted.
pub(crate) struct Folds<'a> {
    draws: &'a [Draw],
    part_of: Vec<u32>,
    /// How many draws lie in the parts before each, and in all.
    starts: Vec<usize>,
    /// The parts before this one are never held out.
    first: usize,
    is_timed: bool,
}

impl<'a> Folds<'a> {
    /// Up to `count` folds, neither side of any empty: fewer (even none) if the rows allow no more.
    ///
    /// With times, each fold trains on all that precedes it, so the earliest rows are never held out.
    pub fn new(rows: Rows<'a>, count: usize, seed: u64) -> Self {
        let (units, draws) = (Units::new(rows, seed), rows.draws);
        let is_timed = rows.data.times.is_some();
        let parts = count.saturating_add(usize::from(is_timed)).min(units.len());
        let (mut part_of, mut starts, mut unit) = (vec![0; draws.len()], vec![0], 0);
        for part in 0..parts {
            let even_end = draws.len() as f64 * (part + 1) as f64 / parts as f64;
            unit = units.nearest_cut(even_end).clamp(unit + 1, units.len() - (parts - part - 1));
            starts.push(units.start(unit));
            let members = &units.members[starts[part]..starts[part + 1]];
            members.iter().for_each(|&member| part_of[member as usize] = part as u32);
        }
        let first = if parts < 2 { parts } else { usize::from(is_timed) };
        Self { draws, part_of, starts, first, is_timed }
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1 - self.first
    }

    pub fn get(&self, fold: usize) -> Fold {
        let part = self.first + fold;
        let size = self.starts[part + 1] - self.starts[part];
        let mut train = Vec::with_capacity(self.draws.len() - size);
        let mut held_out = Vec::with_capacity(size);
        for (&draw, &own) in self.draws.iter().zip(&self.part_of) {
            if own as usize == part {
                held_out.push(draw);
            } else if !self.is_timed || (own as usize) < part {
                train.push(draw);
            }
        }
        Fold { train, held_out }
    }

    /// Keeps only as many of the last folds as hold out `rows`. In time order, those train on most.
    pub fn keep_enough(&mut self, rows: usize) {
        let spare = self.starts.iter().rposition(|start| self.draws.len() - start >= rows);
        self.first = self.first.max(spare.unwrap_or(0));
    }

    #[cfg(test)]
    pub fn all(&self) -> Vec<Fold> {
        (0..self.len()).map(|fold| self.get(fold)).collect()
    }
}

/// The rows to keep and the `fraction` to hold out, each in ascending order. Neither is empty,
/// unless all rows must stay together: then none is held out.
pub(crate) fn hold_out(data: &Dataset, fraction: f64, seed: u64) -> (Vec<u32>, Vec<u32>) {
    let units = Units::new(Rows { data, draws: &data.draws() }, seed);
    let mut is_held = vec![false; data.len()];
    if units.len() > 1 {
        let cut = units.nearest_cut(data.len() as f64 * (1.0 - fraction)).clamp(1, units.len() - 1);
        units.members[units.start(cut)..].iter().for_each(|&row| is_held[row as usize] = true);
    }
    (0..data.len() as u32).partition(|&row| !is_held[row as usize])
}
