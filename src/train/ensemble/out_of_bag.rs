//! What a forest answers for each training row from the trees that did not draw it.

use crate::data::{Dataset, Draw};
use crate::predict::Batch;

/// For each member, a bit for each row that it left out.
pub(crate) struct LeftOut(Vec<Vec<u64>>);

#[derive(Default)]
pub(crate) struct OutOfBag {
    /// The rows that some tree left out.
    pub rows: Vec<u32>,
    /// Their probabilities or numbers, one row after another.
    pub outputs: Vec<f64>,
    /// Every row's scores from all the trees, which the same pass over them gives.
    pub whole_scores: Vec<f64>,
}

impl LeftOut {
    pub(super) fn new(masks: Vec<Vec<u64>>) -> Self {
        Self(masks)
    }

    pub(super) fn mask(left_out: &[Draw], rows: usize) -> Vec<u64> {
        let mut mask = vec![0; rows.div_ceil(64)];
        left_out.iter().for_each(|draw| mask[draw.row as usize / 64] |= 1 << (draw.row % 64));
        mask
    }

    pub(super) fn contains(&self, member: usize, row: u32) -> bool {
        self.0[member][row as usize / 64] >> (row % 64) & 1 == 1
    }

    /// None if every tree drew every row.
    pub fn answers(&self, batch: &Batch, data: &Dataset) -> Option<OutOfBag> {
        let width = data.schema.width();
        let (scores, voters, whole_scores) =
            batch.partial_scores(data, |member, row| self.contains(member, row as u32));
        let mut answers = OutOfBag { whole_scores, ..OutOfBag::default() };
        for ((scores, &voters), row) in scores.chunks_exact(width).zip(&voters).zip(0..) {
            if voters > 0 {
                answers.outputs.extend(scores.iter().map(|score| score / f64::from(voters)));

                answers.rows.push(row);
            }
        }
        (!answers.rows.is_empty()).then_some(answers)
    }
}
