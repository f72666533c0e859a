//! Hold-outs and cross-validation folds that honour classes, groups and time.

use super::shuffle::Units;
use super::{Dataset, Draw, Rows};

/// One round of cross-validation.
pub(crate) struct Fold {
    pub train: Vec<Draw>,
    pub held_out: Vec<Draw>,
}

/// Up to `count` folds, neither side of any empty: fewer (even none) if the rows allow no more.
///
/// With times, each fold trains on all that precedes it, so the earliest rows are never held out.
pub(crate) fn folds(rows: Rows, count: usize, seed: u64) -> Vec<Fold> {
    let units = Units::new(rows, seed);
    let is_timed = rows.data.times.is_some();
    let parts = count.saturating_add(usize::from(is_timed)).min(units.len());
    if parts < 2 {
        return Vec::new();
    }
    let mut part_of = vec![0; rows.draws.len()];
    let (mut bounds, mut unit) = (vec![0], 0);
    for part in 0..parts {
        let even_end = rows.draws.len() as f64 * (part + 1) as f64 / parts as f64;
        unit = units.nearest_cut(even_end).clamp(unit + 1, units.len() - (parts - part - 1));
        bounds.push(units.start(unit));
        units.members[bounds[part]..bounds[part + 1]]
            .iter()
            .for_each(|&member| part_of[member as usize] = part as u32);
    }
    let fold = |part: usize| {
        let size = bounds[part + 1] - bounds[part];
        let mut train =
            Vec::with_capacity(if is_timed { bounds[part] } else { rows.draws.len() - size });
        let mut held_out = Vec::with_capacity(size);
        for (&draw, &own) in rows.draws.iter().zip(&part_of) {
            if own as usize == part {
                held_out.push(draw);
            } else if !is_timed || (own as usize) < part {
                train.push(draw);
            }
        }
        Fold { train, held_out }
    };
    (usize::from(is_timed)..parts).map(fold).collect()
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
