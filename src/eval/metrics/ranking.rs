//! Rows of two classes in the order of the positive class's probability. The ROC, precision-recall
//! and reliability curves, their areas, and the choice of a threshold all come from this order.

use rayon::prelude::*;

use super::ratio;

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

    pub fn of_all<'a>(groups: impl IntoIterator<Item = &'a Self>) -> Self {
        groups.into_iter().fold(Self::default(), |all, group| all.merged(*group))
    }

    /// The same rows, with their weight divided between the classes by `rate`.
    pub fn at_rate(self, rate: f64) -> Self {
        Self { positives: self.weight() * rate, negatives: self.weight() * (1.0 - rate), ..self }
    }

    /// The sum of its shares of the two classes in `all`, so that a rare class counts as much as a
    /// common one.
    pub fn balanced_share(self, all: Self) -> f64 {
        self.positives / all.positives + self.negatives / all.negatives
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

    /// The expected calibration error (Naeini, Cooper and Hauskrecht 2015): the weighted mean
    /// distance between the mean probability and the observed rate, over ten bins of equal weight.
    pub fn calibration_error(&self) -> Option<f64> {
        let bins = equal_bins(&self.groups, 10, |group| group.weight()).map(ScoreGroup::of_all);
        let distance = |bin: ScoreGroup| bin.weight() * (bin.probability - bin.rate()).abs();
        ratio(bins.map(distance).sum(), self.total()?.weight())
    }
}

/// Cuts `items` into up to `count` runs of about equal size. An item goes where its middle lies.
pub(crate) fn equal_bins<T>(
    items: &[T],
    count: usize,
    size: impl Fn(&T) -> f64,
) -> impl Iterator<Item = &[T]> {
    let total: f64 = items.iter().map(&size).sum();
    let mut before = 0.0;
    let bin_of = |item: &T| {
        let middle = before + size(item) / 2.0;
        before += size(item);
        (count as f64 * middle / total) as usize
    };
    let bins: Vec<_> = items.iter().map(bin_of).collect();
    let start = move |bin: usize| bins.partition_point(|&other| other < bin);
    let end = move |bin: usize| if bin == count { items.len() } else { start(bin) };
    (0..count).map(move |bin| &items[end(bin)..end(bin + 1)]).filter(|bin| !bin.is_empty())
}
