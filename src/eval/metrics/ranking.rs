//! Rows of two classes in the order of the positive class's probability. The ROC, precision-recall
//! and reliability curves, their areas, and the choice of a threshold all come from this order.

use rayon::prelude::*;

use super::ratio;

const RELIABILITY_BINS: f64 = 10.0;

/// Some rows, as the weight of each class and a probability of the positive one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct ScoreGroup {
    pub probability: f64,
    pub positives: f64,
    pub negatives: f64,
}

/// A group for each distinct probability, from the highest to the lowest.
#[derive(Clone, Default)]
pub(crate) struct Ranking {
    groups: Vec<ScoreGroup>,
    cumulative: Vec<ScoreGroup>,
}

impl ScoreGroup {
    pub fn of_row(probability: f64, is_positive: bool, weight: f64) -> Self {
        let (positives, negatives) = if is_positive { (weight, 0.0) } else { (0.0, weight) };
        Self { probability, positives, negatives }
    }

    pub fn weight(self) -> f64 {
        self.positives + self.negatives
    }

    /// The share of the weight that is positive.
    pub fn rate(self) -> f64 {
        self.positives / self.weight()
    }

    /// The rows of both groups, at their mean probability.
    pub fn merged(self, other: Self) -> Self {
        let share = other.weight() / (self.weight() + other.weight());
        Self {
            probability: self.probability + share * (other.probability - self.probability),
            positives: self.positives + other.positives,
            negatives: self.negatives + other.negatives,
        }
    }
}

impl Ranking {
    pub fn new(mut groups: Vec<ScoreGroup>) -> Self {
        // A stable sort, so that tied weights add up in one order.
        groups.par_sort_by(|a, b| b.probability.total_cmp(&a.probability));
        groups.dedup_by(|next, kept| {
            let is_tied = next.probability == kept.probability;
            if is_tied {
                *kept = kept.merged(*next);
            }
            is_tied
        });
        let cumulative = groups.iter().scan(ScoreGroup::default(), |above, group| {
            *above = ScoreGroup { probability: group.probability, ..above.merged(*group) };
            Some(*above)
        });
        Self { cumulative: cumulative.collect(), groups }
    }

    pub fn groups(&self) -> &[ScoreGroup] {
        &self.groups
    }

    /// For each probability as the threshold, from the highest: the rows at or above it.
    pub fn cumulative(&self) -> impl DoubleEndedIterator<Item = ScoreGroup> + Clone {
        self.cumulative.iter().copied()
    }

    pub fn at_or_above(&self, threshold: f64) -> ScoreGroup {
        let count = self.groups.partition_point(|group| group.probability >= threshold);
        self.cumulative[..count].last().copied().unwrap_or_default()
    }

    /// The weights of all rows, unless a class has none.
    pub fn total(&self) -> Option<ScoreGroup> {
        self.cumulative().next_back().filter(|all| all.positives > 0.0 && all.negatives > 0.0)
    }

    /// The chance that a positive row outranks a negative one, with a tie counting half.
    pub fn auc(&self) -> Option<f64> {
        let all = self.total()?;
        let pairs = self.groups.iter().zip(self.cumulative());
        let in_order =
            pairs.map(|(tied, above)| tied.negatives * (above.positives - tied.positives / 2.0));
        ratio(in_order.sum(), all.positives * all.negatives)
    }

    /// The mean, over the positive rows, of the precision with the row's probability as the
    /// threshold. Nothing is interpolated, as in scikit-learn.
    pub fn average_precision(&self) -> Option<f64> {
        let pairs = self.groups.iter().zip(self.cumulative());
        ratio(
            pairs.map(|(tied, above)| tied.positives * above.rate()).sum(),
            self.total()?.positives,
        )
    }

    /// Up to ten bins of about equal weight, from the highest probability. Tied rows share a bin.
    pub fn reliability(&self) -> Vec<ScoreGroup> {
        let total: f64 = self.groups.iter().map(|group| group.weight()).sum();
        let bin_of = |(tied, above): (&ScoreGroup, ScoreGroup)| {
            let middle = above.weight() - tied.weight() / 2.0;
            ((RELIABILITY_BINS * middle / total) as usize, *tied)
        };
        let binned: Vec<_> = self.groups.iter().zip(self.cumulative()).map(bin_of).collect();
        let bins = binned.chunk_by(|a, b| a.0 == b.0);
        bins.filter_map(|bin| bin.iter().map(|member| member.1).reduce(ScoreGroup::merged))
            .collect()
    }

    /// The expected calibration error (Naeini, Cooper and Hauskrecht 2015): the weighted mean, over
    /// the bins, of the distance between the mean probability and the observed rate.
    pub fn calibration_error(&self) -> Option<f64> {
        let distance = |bin: &ScoreGroup| bin.weight() * (bin.probability - bin.rate()).abs();
        ratio(self.reliability().iter().map(distance).sum(), self.total()?.weight())
    }
}
