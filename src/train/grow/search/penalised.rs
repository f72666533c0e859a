//! The best subset of a wide category's commoner labels in one node, charged for its choice.
//!
//! Labels with few rows in the node are pooled. Dividing g groups by their means lowers the squared
//! error by chance in proportion to g, so 3·(g − 2)·σ² is taken from the fall in squared error,
//! where σ² is the variance within groups. Any other criterion's gain loses the same share.

use super::histogram::Bins;
use super::node::NodeRows;
use super::subset::{Subset, Subsets};
use super::sweep::SplitRules;
use crate::train::grow::columns::{SquaredSums, WideCategory, squares_by_row};
use crate::train::grow::criterion::{SumLayout, add_sums};

/// Stands, among labels, for all those that are pooled.
pub(crate) const POOLED: f64 = -1.0;

/// A label with fewer rows in the node is pooled.
const FEWEST_ROWS: f64 = 5.0;
/// The charge for each group after the second, in variances.
const CHARGE: f64 = 3.0;
/// The variance within groups is shrunk by this many rows towards that of the whole node.
const PRIOR_ROWS: f64 = 10.0;

impl NodeRows<'_> {
    pub fn penalised_subset(
        &self,
        category: &WideCategory,
        bins: &Bins,
        rules: &SplitRules,
        buffer: &mut Vec<f64>,
    ) -> Option<Subset> {
        let weight = self.summary.stats.weight;
        let rows = self.summary.effective_rows() / category.rows_per_block;
        let least_weight = (FEWEST_ROWS - 1e-6) * weight / rows;
        let groups = Groups::new(bins, category, least_weight, rules.learns_missing)?;
        let pooled = &groups.bins(bins.layout);
        let mut subset = self.with_scorer(buffer, Subsets(pooled, rules))?;
        if subset.levels.len() > 2 {
            subset.cut.gain *= self.share_kept(pooled, &subset, rows);
            if subset.cut.gain <= rules.bar.max(0.0) {
                return None;
            }
        }
        Some(subset)
    }

    /// The share of a subset's gain that its charge leaves. `rows` is the node's effective size.
    fn share_kept(&self, groups: &Bins, subset: &Subset, rows: f64) -> f64 {
        let (layout, summary) = (groups.layout, self.summary);
        let bin_of = |&label: &f64| match groups.missing() {
            Some(missing) if label.is_nan() => missing,
            _ => groups.values.partition_point(|&value| value < label) as u32,
        };
        let mut sides = [0, 1].map(|_| vec![0.0; layout.stride()]);
        for (place, bin) in subset.levels.iter().map(bin_of).enumerate() {
            add_sums(&mut sides[usize::from(place >= subset.cut.left)], groups.sums(bin));
        }
        // Classes become one number: each is worth how much its share differs between the sides.
        let [left, right] = sides.each_ref().map(|sums| layout.weight(sums));
        let worths: Vec<f64> =
            sides[0].iter().zip(&sides[1]).map(|(a, b)| a / left - b / right).collect();
        let by_worth = |sums: &[f64], power: i32| -> f64 {
            sums.iter().zip(&worths).map(|(sum, worth)| sum * worth.powi(power)).sum()
        };
        type Moments<'a> = &'a dyn Fn(&[f64]) -> [f64; 2];
        let (moments, squares): (Moments, _) = match layout {
            SumLayout::Moments => (&|sums| [sums[0], sums[1]], summary.squares),
            SumLayout::Classes(_) => (
                &|sums| [by_worth(sums, 1), layout.weight(sums)],
                match self.context.soft_labels {
                    None => {
                        SquaredSums([0, 1, 2].map(|power| by_worth(&summary.class_squares, power)))
                    }
                    Some(_) => squares_by_row(self.context.data, self.samples, |sample| {
                        worths[summary
                            .classes
                            .partition_point(|&class| (class as f64) < sample.target)]
                    }),
                },
            ),
        };
        let mean = (moments(&sides[0])[0] + moments(&sides[1])[0]) / (left + right);
        let explained = |sums: &[f64]| {
            let [moment, weight] = moments(sums);
            (moment - mean * weight) * (moment - mean * weight) / weight
        };
        let between: f64 =
            subset.levels.iter().map(|label| explained(groups.sums(bin_of(label)))).sum();
        let error = squares.noise(moments(&summary.totals)) * summary.effective_rows();
        let count = subset.levels.len() as f64;
        let variance = ((error - between).max(0.0) + PRIOR_ROWS * error / rows)
            / ((rows - count).max(0.0) + PRIOR_ROWS);
        let gain = explained(&sides[0]) + explained(&sides[1]);
        (1.0 - CHARGE * (count - 2.0) * variance / gain).max(0.0)
    }
}

/// A histogram with the pool first, if any label is in it, and missing values last.
#[derive(Default)]
struct Groups {
    occupied: Vec<u32>,
    has_missing: bool,
    sums: Vec<f64>,
    sizes: Vec<f64>,
    labels: Vec<f64>,
}

impl Groups {
    /// None if every label is pooled.
    fn new(
        bins: &Bins,
        category: &WideCategory,
        least_weight: f64,
        pools_missing: bool,
    ) -> Option<Self> {
        let stride = bins.layout.stride();
        let mut groups = Self {
            sums: vec![0.0; stride],
            sizes: vec![0.0],
            labels: vec![POOLED],
            ..Self::default()
        };
        for &bin in bins.occupied {
            let is_missing = Some(bin) == bins.missing();
            let label = if is_missing { f64::NAN } else { bins.value(bin) };
            let is_common = bins.weight(bin) >= least_weight;
            let stands_alone = match is_missing {
                true => is_common || !pools_missing,
                false => is_common && label != POOLED && !category.is_local[label as usize],
            };
            if stands_alone {
                groups.sums.extend_from_slice(bins.sums(bin));
                groups.sizes.push(bins.size(bin));
                groups.labels.push(label);
                groups.has_missing = is_missing;
            } else {
                add_sums(&mut groups.sums[..stride], bins.sums(bin));
                groups.sizes[0] += bins.size(bin);
            }
        }
        let first = u32::from(groups.sizes[0] == 0.0);
        groups.occupied = (first..groups.labels.len() as u32).collect();
        (groups.occupied.len() > 1).then_some(groups)
    }

    fn bins(&self, layout: SumLayout) -> Bins<'_> {
        let Self { occupied, has_missing, sums, sizes, labels } = self;
        Bins { layout, occupied, has_missing: *has_missing, sums, sizes, values: labels }
    }
}
