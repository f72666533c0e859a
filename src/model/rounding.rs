//! `model.leaf_bits`: rounds the leaves to whole numbers of one step. It happens in the model, so
//! metrics, explanations and generated code all describe the same rounded model.

use super::grid::extremes;
use super::{Link, Predictor, Role, Tree};
use crate::data::Task;
use crate::plan::Loss;

/// The steps to try, as shares of the step that spans the widest tree. A smaller step resolves the
/// common leaves better, and clips the extreme ones.
const STEP_SHARES: [f64; 7] = [1.0, 0.85, 0.7, 0.55, 0.4, 0.3, 0.2];
/// The significant bits of a step. They are few, so that its multiples are exact in a float.
const STEP_BITS: i32 = 4;

impl Predictor {
    /// Afterwards each tree's leaves take at most `2^bits` values, and [`Self::grid`] finds a grid.
    pub fn round_leaves(&mut self, bits: u8) {
        let Some(first) = self.members.first() else { return };
        // A majority vote is a whole number already.
        if matches!(first.role, Role::Vote(_)) && self.link == Link::Mean {
            return;
        }
        let has_shares = first.role == Role::Answer
            && first.tree.task() == Task::Classification
            && matches!(self.link, Link::Identity | Link::Mean);
        if has_shares {
            return self.round_shares(bits);
        }
        let levels = f64::from((1_u32 << bits) - 1);
        let wanted = self.best_step(levels);
        // Sums that would be inexact or overflow get a rounder step first, and then a larger one.
        let steps =
            [(wanted, STEP_BITS)].into_iter().chain((0..200).map(|k| (libm::ldexp(wanted, k), 1)));
        let mut rounded =
            steps.map(|(step, bits)| self.rounded(self.short_step(step, bits), levels));
        if let Some(rounded) = rounded.find(|rounded| rounded.grid().is_some()) {
            *self = rounded;
        }
    }

    /// Class shares become whole parts of a power of two, and still add up to 1.
    fn round_shares(&mut self, bits: u8) {
        let exact_bits = self.float.significant_bits().min(u32::BITS) - 1;
        let room = exact_bits.saturating_sub(self.members.len().next_power_of_two().ilog2());
        let parts = f64::from(1_u32 << room.min(u32::from(bits) - 1));
        let is_alone = self.members.len() == 1;
        for member in &mut self.members {
            let width = member.tree.width();
            for shares in member.tree.outputs_mut().chunks_mut(width) {
                let likeliest = Loss::Misclassification.decide(shares);
                apportion(shares, parts);
                // A tie would go to the first class, and no other tree is there to break it.
                let winner = Loss::Misclassification.decide(shares);
                if is_alone && winner != likeliest {
                    shares[winner] -= 1.0 / parts;
                    shares[likeliest] += 1.0 / parts;
                }
            }
        }
    }

    /// The step at which rounding and clipping change the training rows' leaves least.
    fn best_step(&self, levels: f64) -> f64 {
        let widths = self.ranges().into_iter().map(|range| range.greatest - range.least);
        let largest = extremes(self.members.iter().flat_map(|m| self.added_by(m)).map(f64::abs)).1;
        let widest = [extremes(widths).1, largest, 1.0].into_iter().find(|&width| width > 0.0);
        let spanning = widest.unwrap_or(1.0) / levels;
        let errors = STEP_SHARES.map(|share| {
            let step = self.short_step(share * spanning, STEP_BITS);
            (step, self.squared_error(step, levels))
        });
        errors.into_iter().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(spanning, |best| best.0)
    }

    /// The least step from `step` up that has `bits` significant bits. A mean's step is that many
    /// times the number of trees, which makes the division exact too.
    fn short_step(&self, step: f64, bits: i32) -> f64 {
        let is_mean = self.link == Link::Mean && self.members[0].role == Role::Answer;
        let trees = if is_mean { self.members.len() as f64 } else { 1.0 };
        let (fraction, exponent) = libm::frexp(step / trees);
        trees * libm::ldexp(libm::ldexp(fraction, bits).ceil(), exponent - bits)
    }

    /// For each member, the values that it adds. Trees with a row of values in each leaf share one
    /// range, and so do votes.
    fn ranges(&self) -> Vec<LeafRange> {
        let own = self.members.iter().map(|member| {
            let (least, greatest) = extremes(self.added_by(member));
            let outputs = 0..member.tree.width();
            let mean = outputs.map(|k| leaf_mean(&member.tree, |row| row[k])).sum::<f64>();
            LeafRange { least, greatest, middle: mean / member.tree.width() as f64 }
        });
        let own: Vec<_> = own.collect();
        let (least, greatest) =
            extremes(own.iter().flat_map(|range| [range.least, range.greatest]));
        let middle = match self.members[0].role {
            Role::Vote(_) => 0.0,
            Role::Answer if self.base.len() > 1 => own[0].middle,
            _ => return own,
        };
        vec![LeafRange { least, greatest, middle }; own.len()]
    }

    fn squared_error(&self, step: f64, levels: f64) -> f64 {
        let of_member = self.members.iter().zip(self.ranges()).map(|(member, range)| {
            let error = |&value: &f64| (range.round(value, step, levels) - value).powi(2);
            match member.role {
                Role::Vote(weight) => error(&weight),
                _ => leaf_mean(&member.tree, |row| row.iter().map(error).sum()),
            }
        });
        of_member.sum()
    }

    fn rounded(&self, step: f64, levels: f64) -> Self {
        let mut rounded = self.clone();
        for (member, range) in rounded.members.iter_mut().zip(self.ranges()) {
            let round = |value: &mut f64| *value = range.round(*value, step, levels);
            let slot = match &mut member.role {
                Role::Vote(weight) => {
                    round(weight);
                    continue;
                }
                Role::Score(slot) => Some(*slot),
                Role::Answer => (self.link == Link::Softmax).then_some(0),
            };
            // A base takes up what rounding adds on average. One tree and a forest have none.
            for (k, base) in rounded
                .base
                .iter_mut()
                .skip(slot.unwrap_or(usize::MAX))
                .take(member.tree.width())
                .enumerate()
            {
                *base += leaf_mean(&member.tree, |row| row[k] - range.round(row[k], step, levels));
            }
            member.tree.outputs_mut().iter_mut().for_each(round);
        }
        rounded.base.iter_mut().for_each(|base| *base = nearest(*base / step) * step);
        rounded
    }
}

#[derive(Clone, Copy)]
struct LeafRange {
    least: f64,
    greatest: f64,
    /// If the range is too wide, the part around this is kept.
    middle: f64,
}

impl LeafRange {
    /// The nearest multiple of `step` in a window of `levels` steps. It never falls as `value`
    /// rises, so monotone columns stay monotone.
    fn round(self, value: f64, step: f64, levels: f64) -> f64 {
        let (least, greatest) = (nearest(self.least / step), nearest(self.greatest / step));
        let lowest = nearest(self.middle / step - levels / 2.0).min(greatest - levels).max(least);
        nearest(value / step).clamp(lowest, lowest + levels) * step
    }
}

/// Halves go up, so that values which are a whole number apart stay that far apart.
fn nearest(value: f64) -> f64 {
    (value + 0.5).floor()
}

/// The mean of something about a leaf's outputs, over the training rows.
fn leaf_mean(tree: &Tree, of_outputs: impl Fn(&[f64]) -> f64) -> f64 {
    let weight = |leaf| tree.stats(leaf).weight;
    let sum: f64 = tree.leaves().map(|leaf| weight(leaf) * of_outputs(&tree.output(leaf))).sum();
    sum / tree.leaves().map(weight).sum::<f64>()
}

/// Rounds shares to multiples of `1 / parts` by the largest remainder method.
fn apportion(shares: &mut [f64], parts: f64) {
    let mut by_remainder: Vec<_> =
        shares.iter().map(|share| (share * parts).fract()).zip(0..).collect();
    by_remainder.sort_by(|a, b| b.0.total_cmp(&a.0));
    shares.iter_mut().for_each(|share| *share = (*share * parts).floor() / parts);
    let left = (1.0 - shares.iter().sum::<f64>()) * parts;
    by_remainder
        .iter()
        .take(left as usize)
        .for_each(|&(_, class): &(f64, usize)| shares[class] += 1.0 / parts);
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;
    use crate::model::samples::{self, node};
    use crate::model::{Member, Missing, Split, Test};
    use crate::support::Float;

    /// One split for each leaf but the last.
    fn tree(task: Task, leaves: &[&[f64]]) -> Tree {
        let split = |at| Split {
            column: 0,
            test: Test::AtMost(at),
            missing: Missing::Branch(0),
            branches: 2,
        };
        let (mut nodes, mut totals) = (Vec::new(), Vec::new());
        for (at, leaf) in leaves.iter().enumerate() {
            let own = (at + 1 < leaves.len()).then(|| node(Some(split(at as f64))));
            for node in own.into_iter().chain([node(None)]) {
                nodes.push(node);
                totals.extend_from_slice(leaf);
            }
        }
        Tree::new(task, nodes, totals)
    }

    fn leaves(predictor: &Predictor) -> Vec<f64> {
        predictor.added_by(&predictor.members[0]).collect()
    }

    #[test]
    fn shares_become_whole_parts_that_keep_the_likeliest_class() {
        let shares = tree(Task::Classification, &[&[6.0, 3.0, 1.0], &[4.0, 5.0, 0.0]]);
        let mut predictor = Predictor::single(Float::F64, shares, Loss::Misclassification);
        predictor.round_leaves(3);
        assert_eq!(leaves(&predictor), [0.5, 0.25, 0.25, 0.25, 0.75, 0.0]);
    }

    #[test]
    fn numbers_become_multiples_of_one_step() {
        let numbers = tree(Task::Regression, &[&[10.0], &[13.9], &[16.0]]);
        let mut predictor = Predictor::single(Float::F64, numbers, Loss::SquaredError);
        predictor.round_leaves(2);
        assert_eq!(leaves(&predictor), [10.0, 14.0, 16.0]);
        assert_eq!(predictor.grid().map(|grid| grid.step()), Some(2.0));
    }

    #[test]
    fn the_step_grows_where_sums_would_be_inexact() {
        let tree = tree(Task::Regression, &[&[0.0], &[0.37], &[1.0]]);
        let mut predictor = Predictor::single(Float::F32, tree.clone(), Loss::SquaredError);
        predictor.members = vec![Member { tree, role: Role::Score(0) }; 2_000];
        predictor.round_leaves(16);
        let step = predictor.grid().unwrap().step();
        assert!((2_000.0 / f64::from(1 << 24)..1e-3).contains(&step), "{step}");
    }

    proptest! {
        #![proptest_config(samples::seeded(60))]

        #[test]
        fn every_tree_fits_its_bits_on_one_grid(seed: u64, bits in 1..=16_u8) {
            let mut predictor = samples::random(seed).predictor;
            predictor.round_leaves(bits);
            let is_majority = predictor.link == Link::Mean && predictor.members[0].role != Role::Answer;
            prop_assume!(!is_majority);
            let step = predictor.grid().unwrap().step();
            for member in &predictor.members {
                let steps: BTreeSet<_> = predictor.added_by(member).map(|value| (value / step) as i64).collect();
                prop_assert!(steps.last().unwrap() - steps.first().unwrap() < 1 << bits);
            }
        }
    }
}
