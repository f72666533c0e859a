//! Keeps a mistyped target from deciding a choice that is made on held-out rows.
//!
//! Under squared error, one target that is a hundred times too large outweighs all the other rows.
//! It does so where it is held out, and again wherever a held-out row lands in its leaf. Shrinkage
//! then spreads it over its neighbours. So such a target is winsorised: it counts as the nearest of
//! the usual values. A long tail is left alone, since its values are spaced widely all along.

use std::borrow::Cow;

use super::{Dataset, Task};

/// At each end, more values than this are a part of the data, however far out they lie.
const MOST_OUTLIERS: usize = 3;

/// Each outlier needs this many values beside it.
const VALUES_PER_OUTLIER: usize = 20;

/// An outlier is farther from the usual values than this many times the span of their last few.
const TAIL_SPANS: f64 = 5.0;
const TAIL_LENGTH: usize = 6;

/// An outlier's squared deviation is at least this share of the sum of the usual values'.
const LEAST_SHARE: f64 = 0.02;

/// The range of a dataset's usual targets, or of its usual costs, where some lie far outside it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct UsualRange {
    pub low: f64,
    pub high: f64,
}

impl Dataset {
    /// None if there are no outliers, as with classes.
    pub fn usual_range(&self) -> Option<UsualRange> {
        UsualRange::of(self.quantities())
    }

    /// The numeric targets, or the costs of a choice.
    pub fn quantities(&self) -> &[f64] {
        match (&self.costs, self.schema.task()) {
            (Some(costs), _) => costs,
            (None, Task::Regression) => &self.targets,
            (None, Task::Classification) => &[],
        }
    }

    /// The same rows, with each outlying target or cost moved to the nearest usual value.
    pub fn winsorised(&self) -> Cow<'_, Self> {
        let Some(UsualRange { low, high }) = self.usual_range() else { return Cow::Borrowed(self) };
        let mut data = self.clone();
        let values = data.costs.as_mut().unwrap_or(&mut data.targets);
        values.iter_mut().for_each(|value| *value = value.clamp(low, high));
        Cow::Owned(data)
    }
}

impl UsualRange {
    fn of(values: &[f64]) -> Option<Self> {
        let most = MOST_OUTLIERS.min(values.len() / VALUES_PER_OUTLIER);
        if most == 0 {
            return None;
        }
        let mut values = values.to_vec();
        let lowest = least(&mut values);
        values.iter_mut().for_each(|value| *value = -*value);
        let highest: Vec<_> = least(&mut values).into_iter().map(|value| -value).collect();

        // The core leaves out whatever could be an outlier, so that none hides another.
        let (low, high) = (lowest[most], highest[most]);
        let core =
            || values.iter().map(|value| -value).filter(|value| (low..=high).contains(value));
        let mean = core().sum::<f64>() / core().count() as f64;
        let squares: f64 = core().map(|value| (value - mean) * (value - mean)).sum();

        // `extremes` run from the most extreme inwards.
        let outliers = |extremes: &[f64]| {
            let stands_apart = |&count: &usize| {
                let (outlier, usual) = (extremes[count - 1], extremes[count]);
                let range = (usual - low).abs().max((usual - high).abs());
                let tail = (usual - extremes[count + TAIL_LENGTH - 1]).abs();
                range > 0.0
                    && (outlier - usual).abs() > range.max(TAIL_SPANS * tail)
                    && (outlier - mean) * (outlier - mean) >= LEAST_SHARE * squares
            };
            (1..=most).rev().find(stands_apart).unwrap_or(0)
        };
        let (below, above) = (outliers(&lowest), outliers(&highest));
        (below + above > 0).then(|| Self { low: lowest[below], high: highest[above] })
    }
}

/// As many of the least values as are looked at, ascending.
fn least(values: &mut [f64]) -> Vec<f64> {
    let (least, ..) = values.select_nth_unstable_by(MOST_OUTLIERS + TAIL_LENGTH, f64::total_cmp);
    least.sort_unstable_by(f64::total_cmp);
    least.to_vec()
}

#[cfg(test)]
mod tests {
    use super::UsualRange;

    fn range(usual: impl Iterator<Item = f64>, more: &[f64]) -> Option<(f64, f64)> {
        let values: Vec<_> = more.iter().copied().chain(usual).collect();
        UsualRange::of(&values).map(|range| (range.low, range.high))
    }

    fn one_to_hundred() -> impl Iterator<Item = f64> {
        (1..=100).map(f64::from)
    }

    #[test]
    fn up_to_three_values_at_each_end_are_outliers() {
        for outliers in [&[5e3][..], &[-5e3], &[5e3, 6e3, 9e9], &[-9e9, 5e3]] {
            assert_eq!(range(one_to_hundred(), outliers), Some((1.0, 100.0)), "{outliers:?}");
        }
        assert_eq!(range(one_to_hundred(), &[5e3; 4]), None);
    }

    #[test]
    fn an_outlier_is_more_than_the_range_of_the_others_beyond_them() {
        assert_eq!(range(one_to_hundred(), &[190.0]), None);
        assert_eq!(range(one_to_hundred(), &[205.0]), Some((1.0, 100.0)));
    }

    #[test]
    fn a_long_tail_a_rare_event_and_a_short_list_are_left_alone() {
        assert_eq!(range((0..40).map(|power| 3.0_f64.powi(power)), &[]), None);
        assert_eq!(range([0.0; 100].into_iter(), &[70.0]), None);
        assert_eq!(range((1..=18).map(f64::from), &[5e3]), None);
    }

    #[test]
    fn a_value_that_very_many_rows_outweigh_is_left_alone() {
        let zeros_and_ones = |count: u32| (0..count).map(|row| f64::from(row % 2));
        assert_eq!(range(zeros_and_ones(200), &[3.0]), Some((0.0, 1.0)));
        assert_eq!(range(zeros_and_ones(2000), &[3.0]), None);
    }
}
