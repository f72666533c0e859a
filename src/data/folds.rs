//! Hold-outs and cross-validation folds that honour classes, groups and time.

use super::{Dataset, Draw, Rows};

/// One round of cross-validation.
pub(crate) struct Fold {
    pub train: Vec<Draw>,
    pub held_out: Vec<Draw>,
}

/// Up to `count` folds, neither side of any empty: fewer (even none) if the rows allow no more.
pub(crate) fn folds(_rows: Rows, _count: usize, _seed: u64) -> Vec<Fold> {
    todo!()
}

/// The rows to keep and the `fraction` to hold out, each in ascending order.
pub(crate) fn hold_out(_data: &Dataset, _fraction: f64, _seed: u64) -> (Vec<u32>, Vec<u32>) {
    todo!()
}

pub(crate) struct Bootstrap<'a>(Rows<'a>);

pub(crate) struct Bag {
    pub draws: Vec<Draw>,
    pub out_of_bag: Vec<Draw>,
}

impl<'a> Bootstrap<'a> {
    pub fn new(rows: Rows<'a>) -> Self {
        Self(rows)
    }

    pub fn subsample(&self, _share: f64, _rng: &mut impl rand::Rng) -> Vec<Draw> {
        todo!()
    }

    pub fn draw(&self, _rng: &mut impl rand::Rng) -> Bag {
        todo!()
    }
}
