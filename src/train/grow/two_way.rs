//! A column's best two-way split: a threshold, or a subset of its levels.

use super::median::MedianSide;
use super::node::{NodeRows, Scratch};
use super::subset::{self, Subset, Subsets};
use super::sweep::{Cut, Rules, SortedRows, Sweep, best_cut};
use super::table::Bins;
use super::{Candidate, Grower, Objective};
use crate::data::ColumnId;
use crate::model::{Branch, Test};
use crate::plan::MissingPolicy;
use crate::support::Float;

pub(super) struct TwoWay {
    pub column: ColumnId,
    pub cut: Cut,
    pub shape: Shape,
}

pub(super) enum Shape {
    /// The neighbouring values that the cut lies between.
    Between(f64, f64),
    KnownOrGap,
    /// The first `cut.left` go one way. NaN stands for the gaps.
    Levels(Vec<f64>),
}

/// What a search of one column found.
pub(super) enum Outcome {
    Split(TwoWay),
    NoneBetter,
    /// The column has one value here, and so in every node below.
    Constant,
}

impl NodeRows<'_> {
    /// What the plan asks of any two-way split of this node.
    #[inline]
    pub fn rules(&self) -> Rules {
        let growing = &self.grower.plan.growing;
        let (slack, weight) = (self.summary.slack(), self.summary.stats.weight);
        // A lighter side is rounding noise: the right's sums come from a subtraction.
        let least = weight * 1e-10;
        let (bar, min_weight) = match self.objective {
            Objective::Newton { min_weight, .. } => (slack, min_weight.max(least)),
            Objective::Impurity(_) => (f64::MIN, least),
        };
        Rules {
            bar,
            slack,
            min_size: self.grower.min_size(),
            min_weight,
            learns_gaps: matches!(growing.missing, MissingPolicy::Learn | MissingPolicy::Category),
            direction: None,
            counts_cuts: false,
        }
    }

    #[inline]
    pub fn two_way(&self, column: ColumnId, rules: &Rules, scratch: &mut Scratch) -> Outcome {
        if self.tally(column).is_some_and(|tally| tally.unusual_samples == 0) {
            return Outcome::Constant;
        }
        let is_ordered = self.grower.is_ordered(column);
        if !self.is_by_median() && (!is_ordered || self.suits_histogram(self.encoded(column))) {
            let bins = self.table(column, &mut scratch.tables[0], &mut scratch.sorter);
            return self.two_way_of_bins(column, &bins, rules, &mut scratch.side);
        }
        let sorted = self.sorted(column, &mut scratch.sorter);
        if !sorted[1..].iter().any(|entry| entry.starts_value()) {
            return Outcome::Constant;
        }
        let rows = SortedRows { node: self, sorted, known: self.known_count(column, sorted) };
        if !is_ordered {
            return Outcome::of_subset(column, subset::by_medians(rows, column, rules));
        }
        let rules = &Rules { direction: self.grower.direction(column), ..*rules };
        let cut = if self.is_by_median() {
            best_cut(&rows, MedianSide::new(&self.summary.ranked), rules)
        } else {
            self.with_side(&mut scratch.side, Sweep(&rows, rules))
        };
        Outcome::of_cut(column, cut, rows.known, |step| {
            self.value_at(column, sorted[step].position())
        })
    }

    #[inline]
    pub fn two_way_of_bins(
        &self,
        column: ColumnId,
        bins: &Bins,
        rules: &Rules,
        buffer: &mut Vec<f64>,
    ) -> Outcome {
        if bins.occupied.len() < 2 {
            return Outcome::Constant;
        }
        if !self.grower.is_ordered(column) {
            return Outcome::of_subset(column, self.with_side(buffer, Subsets(bins, rules)));
        }
        let rules = &Rules { direction: self.grower.direction(column), ..*rules };
        let cut = self.with_side(buffer, Sweep(bins, rules));
        Outcome::of_cut(column, cut, bins.known().len(), |step| bins.value(bins.occupied[step]))
    }
}

impl Outcome {
    #[inline]
    fn of_cut(
        column: ColumnId,
        cut: Option<Cut>,
        known: usize,
        value: impl Fn(usize) -> f64,
    ) -> Self {
        let Some(cut) = cut else { return Self::NoneBetter };
        let shape = if cut.left < known {
            Shape::Between(value(cut.left - 1), value(cut.left))
        } else {
            Shape::KnownOrGap
        };
        Self::Split(TwoWay { column, cut, shape })
    }

    fn of_subset(column: ColumnId, subset: Option<Subset>) -> Self {
        subset.map_or(Self::NoneBetter, |Subset { cut, levels }| {
            Self::Split(TwoWay { column, cut, shape: Shape::Levels(levels) })
        })
    }
}

impl TwoWay {
    /// The split, with its threshold midway between the neighbours, or at a real value if binned.
    #[inline]
    pub fn candidate(self, grower: &Grower) -> Candidate {
        let Self { column, cut, shape } = self;
        let (test, gap) = match shape {
            Shape::Between(below, above) => {
                (Test::AtMost(grower.threshold(column, below, above)), cut.gap)
            }
            Shape::KnownOrGap => (Test::Cuts(Box::new([])), cut.gap),
            Shape::Levels(levels) => group(&levels, cut.left),
        };
        Candidate { column, test, branches: 2, gap, gain: cut.gain }
    }
}

/// A finite threshold `t`, exact in `float`, with `below <= t < above`.
pub(super) fn midpoint(below: f64, above: f64, float: Float) -> f64 {
    let middle = float.round(f64::midpoint(below, above));
    let tidy = tidy(middle, float);
    match float {
        _ if below <= tidy && tidy < above && tidy.is_finite() => tidy,
        _ if middle.is_finite() && middle < above => middle,
        _ if below.is_finite() => below,
        Float::F32 => f64::from(f32::MIN),
        Float::F64 => f64::MIN,
    }
}

/// The short decimal next to `value`, if there is one: halfway from 43.1 to 43.2 is 43.15, which
/// floats make 43.150000000000006.
fn tidy(value: f64, float: Float) -> f64 {
    // Powers of ten are exact up to here, so the quotient is the float nearest the decimal.
    const POWERS: [f64; 23] = {
        let (mut powers, mut exponent) = ([1.0; 23], 1);
        while exponent < powers.len() {
            powers[exponent] = powers[exponent - 1] * 10.0;
            exponent += 1;
        }
        powers
    };
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    let (digits, epsilon) =
        if float == Float::F32 { (6, f64::from(f32::EPSILON)) } else { (13, f64::EPSILON) };
    // log₁₀ from the binary exponent: 77/256 is about log₁₀ 2.
    let magnitude = (((value.abs().to_bits() >> 52) as i32 - 1023) * 77) >> 8;
    let Some(scale) = POWERS.get((digits - 1 - magnitude) as usize) else { return value };
    let decimal = float.round((value * scale + ROUNDER - ROUNDER) / scale);
    if (decimal - value).abs() <= 4.0 * epsilon * value.abs() { decimal } else { value }
}

/// The lowest level always takes the first branch.
fn group(levels: &[f64], left: usize) -> (Test, Option<Branch>) {
    let sides =
        || levels.iter().enumerate().map(|(index, &level)| (level, Branch::from(index >= left)));
    let mut known: Box<[_]> =
        sides().filter(|(level, _)| !level.is_nan()).map(|(l, side)| (l as u32, side)).collect();
    known.sort_unstable();
    let flip = known[0].1;
    known.iter_mut().for_each(|(_, side)| *side ^= flip);
    let gap = sides().find(|(level, _)| level.is_nan()).map(|(_, side)| side ^ flip);
    (Test::Groups { levels: known, other: None }, gap)
}
