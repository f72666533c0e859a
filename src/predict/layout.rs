//! Chooses a kernel for some trees, and builds its tables.

use rayon::prelude::*;

use super::kernels::keys::{Key, key};
use super::{Routes, Sliced, Walk, leaf_answer};
use crate::data::ColumnId;
use crate::model::{Predictor, Role};
use crate::support::Float;

pub(crate) enum Layout {
    /// For any trees: rows step through a table of nodes.
    Walk(Walk),
    /// For trees of up to 256 leaves: each test is made once, for a block of rows in a bit mask.
    Sliced(Sliced),
}

/// How the kernels are to read a row.
#[derive(Clone, Copy)]
pub(crate) struct Reading<'a> {
    /// The precision of the cells that keys are made of.
    pub float: Float,
    /// The columns in the order that kernels number them, which is ascending.
    pub columns: &'a [ColumnId],
}

impl Reading<'_> {
    pub(super) fn position(self, column: ColumnId) -> u16 {
        self.columns.partition_point(|&earlier| earlier < column) as u16
    }

    /// The greatest key of a cell that is at most `bound`.
    pub(super) fn bound(self, bound: f64) -> Key {
        match self.float {
            Float::F64 => key(bound + 0.0),
            Float::F32 => {
                key(f64::from_bits(u64::from((bound as f32 + 0.0).to_bits()) << 32)) >> 32
            }
        }
    }

    pub(super) fn key_bits(self) -> usize {
        self.greatest_key().count_ones() as usize
    }

    pub(super) fn greatest_key(self) -> Key {
        if self.float == Float::F32 { u32::MAX.into() } else { Key::MAX }
    }
}

impl Layout {
    /// The faster layout that needs at most `most_masks` masks. There is none for more columns
    /// than the tables can number.
    pub fn new(trees: &[Routes], reading: Reading, most_masks: usize) -> Option<Self> {
        u16::try_from(reading.columns.len()).ok()?;
        let sliced = Sliced::new(trees, reading, most_masks)
            .filter(|sliced| sliced.time(reading) < Walk::time(trees, reading));
        Some(sliced.map_or_else(|| Self::Walk(Walk::new(trees, reading)), Self::Sliced))
    }
}

/// Each member's routes, whose values are what it adds to its scores.
pub(crate) fn addends(predictor: &Predictor) -> Vec<Routes> {
    let routes = predictor.members.par_iter().map(|member| {
        let first_score = if let Role::Score(score) = member.role { score } else { 0 };
        Routes::new(&member.tree, first_score, |leaf| {
            let answer = leaf_answer(predictor.float, &member.tree, leaf);
            let Role::Vote(_) = member.role else { return answer };
            let mut votes = vec![0.0; answer.len()];
            predictor.add(member.role, &answer, &mut votes);
            votes
        })
    });
    routes.collect()
}
