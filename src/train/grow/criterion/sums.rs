//! What a node's rows add up to, and each row's part in those sums.

use super::median::Ranked;
use super::objective::SplitObjective;
use crate::data::Dataset;
use crate::model::Stats;
use crate::plan::{Criterion, Loss};
use crate::train::grow::columns::{Sample, SquaredSums, squares_by_row};

/// What the sums of a set of rows mean. Bins, sides and totals all share the node's layout.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum SumLayout {
    /// Σ weight·(target − centre), then Σ weight.
    #[default]
    Moments,
    /// The weight of each of this many classes: only those in the node.
    Classes(usize),
}

impl SumLayout {
    /// How many sums there are.
    #[inline]
    pub fn stride(self) -> usize {
        match self {
            Self::Moments => 2,
            Self::Classes(count) => count,
        }
    }

    #[inline]
    pub fn weight(self, sums: &[f64]) -> f64 {
        match self {
            Self::Moments => sums[1],
            Self::Classes(_) => sums.iter().sum(),
        }
    }

    /// The mean target less the centre, or the share of the second class.
    #[inline]
    pub fn mean(self, sums: &[f64]) -> f64 {
        sums[usize::from(self != Self::Moments)] / self.weight(sums)
    }
}

/// One node's sums. The buffers serve node after node.
#[derive(Default)]
pub(crate) struct NodeSums {
    pub stats: Stats,
    pub layout: SumLayout,
    pub totals: Vec<f64>,
    /// Subtracted from targets, so that a large offset costs no precision.
    pub centre: f64,
    /// The classes in the node, ascending.
    pub classes: Vec<usize>,
    /// For a number or two classes: each sample's two sums.
    pub pairs: Vec<[f64; 2]>,
    /// For more classes: each sample's index in `classes`.
    pub slots: Vec<u32>,
    /// The samples in order of target, for absolute error.
    pub ranked: Ranked,
    /// Only if there is a wide category. For classes, only the first of the three is filled in.
    pub squares: SquaredSums,
    /// Each class's part of that first sum.
    pub class_squares: Vec<f64>,
    slot_of_class: Vec<u32>,
    /// A buffer for every class's weight. It is all 0 between nodes.
    by_class: Vec<f64>,
}

impl NodeSums {
    /// Sums up a node whose rows may have any of `class_count` classes. Returns whether it is
    /// mixed.
    pub fn of_classes(
        &mut self,
        samples: &[Sample],
        criterion: Criterion,
        class_count: usize,
    ) -> bool {
        let mut rows = 0.0;
        self.pairs.clear();
        self.by_class.resize(class_count, 0.0);
        if class_count == 2 {
            let mut sums = [0.0; 2];
            self.pairs.extend(samples.iter().map(|sample| {
                let pair = pair_of(sample, 1.0);
                (sums, rows) =
                    ([sums[0] + pair[0], sums[1] + pair[1]], rows + f64::from(sample.size));
                pair
            }));
            self.by_class.copy_from_slice(&sums);
        } else {
            for sample in samples {
                self.by_class[class_of(sample)] += sample.weight;
                rows += f64::from(sample.size);
            }
        }
        if samples.len() * 4 < class_count {
            // A small node looks only at its own classes.
            self.classes.clear();
            self.classes.extend(samples.iter().filter(|it| it.weight > 0.0).map(class_of));
            self.classes.sort_unstable();
            self.classes.dedup();
        } else {
            self.classes.resize(class_count, 0);
            let mut present = 0;
            for (class, &weight) in self.by_class.iter().enumerate() {
                self.classes[present] = class;
                present += usize::from(weight > 0.0);
            }
            self.classes.truncate(present);
        }
        self.totals.clear();
        self.totals
            .extend(self.classes.iter().map(|&class| std::mem::take(&mut self.by_class[class])));
        self.layout = SumLayout::Classes(self.classes.len());
        self.stats = Stats::of_classes(&self.totals, rows, criterion, &Loss::Misclassification);
        self.classes.len() > 1
    }

    /// Sums up a node of numbers. Returns its value as a leaf, and whether it is mixed.
    pub fn of_numbers(&mut self, samples: &[Sample], objective: SplitObjective) -> (f64, bool) {
        let first = samples.first().map_or(0.0, |sample| sample.target);
        let (mut rows, mut weight, mut offset, mut least, mut greatest) =
            (0.0, 0.0, 0.0, first, first);
        for sample in samples {
            rows += f64::from(sample.size);
            weight += sample.weight;
            offset += sample.weight * (sample.target - first);
            least = if sample.target < least { sample.target } else { least };
            greatest = if sample.target > greatest { sample.target } else { greatest };
        }
        let is_mixed = least < greatest;
        let mean = if is_mixed { first + offset / weight } else { first };
        let mut value = mean;
        self.centre = mean;
        let mut deviance = None;
        match objective {
            SplitObjective::Newton { l2, .. } => {
                (self.centre, value) = (0.0, mean * weight / (weight + l2))
            }
            SplitObjective::Impurity(Criterion::Poisson) => {
                let counted = samples.iter().filter(|sample| sample.target > 0.0);
                deviance =
                    Some(counted.map(|s| s.weight * s.target * libm::log(s.target / mean)).sum());
                self.centre = 0.0;
            }
            SplitObjective::Impurity(Criterion::AbsoluteError) if is_mixed => {
                value = self.ranked.rank(samples);
                deviance = Some(samples.iter().map(|s| s.weight * (s.target - value).abs()).sum());
            }
            SplitObjective::Impurity(_) => {}
        }
        let (mut sum, mut error) = (0.0, 0.0);
        self.pairs.clear();
        self.pairs.extend(samples.iter().map(|sample| {
            let moment = sample.weight * (sample.target - self.centre);
            sum += moment;
            error += sample.weight * (sample.target - value) * (sample.target - value);
            [moment, sample.weight]
        }));
        self.layout = SumLayout::Moments;
        self.totals.clear();
        self.totals.extend([sum, weight]);
        let impurity =
            if is_mixed { f64::max(deviance.unwrap_or(error) / weight, 0.0) } else { 0.0 };
        self.stats = Stats { rows, weight, impurity, error };
        (value, is_mixed)
    }

    /// Fills in what only a search needs.
    pub fn prepare(&mut self, samples: &[Sample]) {
        match self.layout {
            SumLayout::Moments => {}
            SumLayout::Classes(2) => {
                let (second, unpaired) = (self.classes[1] as f64, &samples[self.pairs.len()..]);
                self.pairs.extend(unpaired.iter().map(|sample| pair_of(sample, second)));
            }
            SumLayout::Classes(_) => {
                self.slot_of_class.resize(self.classes.last().map_or(0, |last| last + 1), 0);
                self.classes
                    .iter()
                    .zip(0..)
                    .for_each(|(&class, slot)| self.slot_of_class[class] = slot);
                self.slots.clear();
                self.slots
                    .extend(samples.iter().map(|sample| self.slot_of_class[class_of(sample)]));
            }
        }
    }

    /// Fills in what only the search of a wide category needs, after [`Self::prepare`].
    pub fn sum_squares(&mut self, samples: &[Sample], data: &Dataset) {
        if data.costs.is_some() {
            self.squares = squares_by_row(data, samples, |_| 0.0);
            return;
        }
        let mut squares = SquaredSums::default();
        self.class_squares.clear();
        self.class_squares.resize(self.layout.stride(), 0.0);
        for (position, sample) in samples.iter().enumerate() {
            let frequency = data.row_size(sample.row as usize);
            let slot = match self.layout {
                SumLayout::Moments => {
                    squares.add(self.pairs[position], frequency);
                    continue;
                }
                SumLayout::Classes(2) => usize::from(self.pairs[position][1] > 0.0),
                SumLayout::Classes(_) => self.slots[position] as usize,
            };
            self.class_squares[slot] += sample.weight * sample.weight / frequency;
        }
        squares.0[0] += self.class_squares.iter().sum::<f64>();
        self.squares = squares;
    }

    pub fn effective_rows(&self) -> f64 {
        self.squares.effective_rows(self.stats.weight)
    }

    /// Adds one sample to sums in the node's layout.
    #[inline]
    pub fn add(&self, samples: &[Sample], position: usize, sums: &mut [f64]) {
        if let [first, second] = sums {
            *first += self.pairs[position][0];
            *second += self.pairs[position][1];
        } else {
            sums[self.slots[position] as usize] += samples[position].weight;
        }
    }

    /// Gains closer than this differ only by rounding, and count as a tie.
    pub fn slack(&self) -> f64 {
        match self.layout {
            SumLayout::Moments => self.stats.weight * self.stats.impurity * 1e-11,
            SumLayout::Classes(_) => self.stats.weight * 1e-13,
        }
    }
}

#[inline]
fn class_of(sample: &Sample) -> usize {
    sample.target as u32 as usize
}

/// A sample's weight in the first of two classes, and in the `second`.
#[inline]
fn pair_of(sample: &Sample, second: f64) -> [f64; 2] {
    let as_second = sample.weight * f64::from(sample.target == second);
    [sample.weight - as_second, as_second]
}

pub(crate) fn add_sums(sums: &mut [f64], more: &[f64]) {
    sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
}
