//! The best split of each feature that a histogram shows.

use super::context::{LEAST_GAIN, Search, follows};
use super::histogram::Histogram;
use super::matrix::{COARSE_BINS, COARSE_MISSING, Ordering};
use super::node::Rule;
use super::sums::{Lanes, SIZE, Score, VALUE, WEIGHT, add};

/// A split between coarse bins.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cut {
    pub feature: usize,
    /// A bit for each bin that goes left.
    left: u32,
    /// After the penalty.
    pub gain: f32,
    penalty: f32,
}

impl Cut {
    pub fn rule(&self, search: &Search) -> Rule {
        let left = search.matrix.codes_in(self.feature, self.left);
        Rule { feature: self.feature, left, penalty: f64::from(self.penalty) }
    }
}

/// The greatest gain, and the first among equals.
pub(super) fn best_of(cuts: impl Iterator<Item = Cut>) -> Option<Cut> {
    cuts.reduce(|best, cut| if cut.gain > best.gain { cut } else { best })
}

impl Histogram {
    /// Each feature's best split, if it has one that gains. Splits are scored without the part
    /// that counts correct predictions, which is blind to progress below them, unless `is_last`.
    pub fn cuts<'h>(
        &'h self,
        search: &'h Search,
        sums: &'h [Lanes],
        is_last: bool,
    ) -> impl Iterator<Item = Cut> + 'h {
        let accuracy_share = match search.targets.score {
            Score::Scalar { accuracy_share } | Score::Vector { accuracy_share }
                if is_last || search.grows_by_accuracy =>
            {
                accuracy_share as f32
            }
            _ => 0.0,
        };
        // Less than this may be the rounding of single precision.
        let rounding = match search.targets.score {
            Score::Scalar { .. } | Score::Vector { .. } => 1e-10,
            Score::ScalarNewton { .. } | Score::VectorNewton { .. } => 1e-6,
        };
        let least_gain = (LEAST_GAIN + rounding * search.targets.leaf_score(sums)) as f32;
        let sweep = Sweep { search, histogram: self, sums, accuracy_share };
        (0..search.matrix.features.len())
            .filter_map(move |feature| sweep.best_cut(feature))
            .filter(move |cut| cut.gain > least_gain)
    }

    /// The split of a sorted feature that has closest to `share` of the known weight on its left.
    pub fn quantile(&self, search: &Search, feature: usize, share: f64) -> Option<Rule> {
        if matches!(search.matrix.features[feature].ordering, Ordering::Unsorted { .. }) {
            return None;
        }
        let weights =
            self.bins(0, feature)[..usize::from(COARSE_MISSING)].iter().map(|bin| bin[WEIGHT]);
        let total: i32 = weights.clone().sum();
        let below = weights.scan(0, |sum, weight| {
            *sum += weight;
            Some(*sum)
        });
        let wanted = (share * f64::from(total)) as i32;
        let inner = below.enumerate().filter(|&(_, weight)| 0 < weight && weight < total);
        let (last, _) = inner.min_by_key(|&(_, weight)| weight.abs_diff(wanted))?;
        Some(Cut { feature, left: (2 << last) - 1, gain: 0.0, penalty: 0.0 }.rule(search))
    }
}

/// Moves a feature's bins to the left side one at a time, and scores each split on the way.
#[derive(Clone, Copy)]
struct Sweep<'a> {
    search: &'a Search<'a>,
    histogram: &'a Histogram,
    sums: &'a [Lanes],
    accuracy_share: f32,
}

impl Sweep<'_> {
    fn best_cut(&self, feature: usize) -> Option<Cut> {
        let (mut order, mut count) = ([0_u8; COARSE_BINS], 0);
        for (bin, sums) in (0..).zip(self.histogram.bins(0, feature)) {
            order[count % COARSE_BINS] = bin;
            count += usize::from(sums[WEIGHT] > 0);
        }
        if count < 2 {
            return None;
        }
        let order = &mut order[..count];
        if let Ordering::Unsorted { penalty } = self.search.matrix.features[feature].ordering {
            return self.best_subset(feature, order, penalty);
        }
        let threshold = |order: &[u8]| {
            let (count, gain) = self.best_prefix(feature, order)?;
            let last = order[count - 1];
            let known = if last == COARSE_MISSING { 0 } else { (2 << last) - 1 };
            let missing = u32::from(order[0] == COARSE_MISSING) << COARSE_MISSING;
            Some(Cut { feature, left: known | missing, gain, penalty: 0.0 })
        };
        let missing_right = threshold(order);
        if order[count - 1] != COARSE_MISSING {
            return missing_right;
        }
        order.rotate_right(1);
        best_of(missing_right.into_iter().chain(threshold(order)))
    }

    /// Sorting the bins by their mean finds the best subset for one value (Breiman et al. 1984).
    /// For a vector, it tries the order of each of the few outputs that differ most between bins.
    fn best_subset(&self, feature: usize, order: &mut [u8], penalty: f64) -> Option<Cut> {
        const MOST_ORDERS: usize = 3;
        let targets = self.search.targets;
        let read = |output: usize, bin: u8| {
            let sum = |at: usize| self.histogram.bins(at / 4, feature)[usize::from(bin)][at % 4];
            targets.value_and_weight(output).map(|at| f64::from(sum(at)))
        };
        let mean = |[value, weight]: [f64; 2]| value / weight.max(1.0);
        let spread = |output: usize| {
            let all =
                targets.value_and_weight(output).map(|at| f64::from(self.sums.as_flattened()[at]));
            let between: f64 =
                order.iter().map(|&bin| read(output, bin)).map(|it| it[0] * mean(it)).sum();
            between - all[0] * mean(all)
        };
        let outputs = match targets.score {
            Score::Scalar { .. } | Score::ScalarNewton { .. } => 1,
            Score::Vector { .. } => 4 * (targets.stride - 1),
            Score::VectorNewton { .. } => 2 * (targets.stride - 1),
        };
        let mut outputs: Vec<_> = (0..outputs).map(|output| (output, spread(output))).collect();
        outputs.sort_by(|a, b| b.1.total_cmp(&a.1));
        let penalty = (penalty * self.search.noise * (order.len() - 2) as f64) as f32;
        best_of(outputs.into_iter().take(MOST_ORDERS).filter_map(|(output, _)| {
            let mut means = [0.0; COARSE_BINS];
            order.iter().for_each(|&bin| means[usize::from(bin)] = mean(read(output, bin)));
            order.sort_by(|&a, &b| means[usize::from(a)].total_cmp(&means[usize::from(b)]));
            let (count, gain) = self.best_prefix(feature, order)?;
            let left = order[..count].iter().fold(0, |left, bin| left | 1 << bin);
            Some(Cut { feature, left, gain: gain - penalty, penalty })
        }))
    }

    /// How many of the bins in `order` are best sent left, and what that gains.
    #[inline]
    fn best_prefix(&self, feature: usize, order: &[u8]) -> Option<(usize, f32)> {
        let order = &order[..order.len() - 1];
        let (mut heads, mut gains) = ([[0; 4]; COARSE_BINS], [0.0; COARSE_BINS]);
        let (heads, gains) = (&mut heads[..order.len()], &mut gains[..order.len()]);
        heads.iter_mut().zip(self.running(0, feature, order)).for_each(|(head, sums)| *head = sums);
        match self.search.targets.score {
            Score::Scalar { .. } => self.scalar_gains(heads, gains),
            Score::Vector { .. } => self.vector_gains(feature, order, heads, gains),
            Score::ScalarNewton { l2 } => self.scalar_newton_gains(l2, heads, gains),
            Score::VectorNewton { l2 } => self.vector_newton_gains(feature, order, l2, gains),
        }
        if let Ordering::Monotone { output, direction } =
            self.search.matrix.features[feature].ordering
        {
            let places = self.search.targets.value_and_weight(output);
            let all = places.map(|at| self.sums.as_flattened()[at]);
            let [values, weights] =
                places.map(|at| self.running(at / 4, feature, order).map(move |it| it[at % 4]));
            for (gain, (value, weight)) in gains.iter_mut().zip(values.zip(weights)) {
                if !follows(direction, [value, weight], [all[0] - value, all[1] - weight]) {
                    *gain = 0.0;
                }
            }
        }
        let least = self.search.least_leaf;
        let most = self.sums[0][SIZE] - least;
        // The bits of a positive float order as it does, so one integer holds a gain and its place.
        let ranked = (0..).zip(heads.iter().zip(gains)).map(|(at, (head, gain)): (i64, _)| {
            let is_allowed = (least <= head[SIZE]) & (head[SIZE] <= most);
            (i64::from(gain.to_bits().cast_signed()) << 8 | (255 - at)) * i64::from(is_allowed)
        });
        let best = ranked.fold(0, i64::max);
        (best >> 8 > 0).then(|| (256 - (best & 255) as usize, f32::from_bits((best >> 8) as u32)))
    }

    /// One `Lanes` of the left side's sums, after each bin of `order`.
    #[inline]
    fn running(&self, place: usize, feature: usize, order: &[u8]) -> impl Iterator<Item = Lanes> {
        let (bins, mut left) = (self.histogram.bins(place, feature), [0; 4]);
        order.iter().map(move |&bin| {
            add(&mut left, bins[usize::from(bin) % COARSE_BINS]);
            left
        })
    }

    /// The gain in v²/w is (left v − left w × mean)² × w / (left w × right w). Written so, it is
    /// not the small difference of two large numbers.
    #[inline]
    fn scalar_gains(&self, heads: &[Lanes], gains: &mut [f32]) {
        let [weight, _, value, _] = self.sums[0];
        let (mean, share) = (value as f32 / weight as f32, self.accuracy_share);
        let scale = (1.0 - share) * weight as f32;
        for (gain, head) in gains.iter_mut().zip(heads) {
            let (left, right) = (head[WEIGHT] as f32, (weight - head[WEIGHT]) as f32);
            let excess = head[VALUE] as f32 - left * mean;
            *gain = excess * excess * scale / (left * right);
        }
        if share > 0.0 {
            for (gain, head) in gains.iter_mut().zip(heads) {
                let correct = head[VALUE].abs() + (value - head[VALUE]).abs();
                *gain += share * (correct - value.abs()) as f32;
            }
        }
    }

    fn vector_gains(&self, feature: usize, order: &[u8], heads: &[Lanes], gains: &mut [f32]) {
        let (weight, share) = (self.sums[0][WEIGHT], self.accuracy_share);
        let mut squares = [[0.0_f32; 4]; COARSE_BINS];
        for (place, totals) in self.vector_places() {
            let means = totals.map(|total| total as f32 / weight as f32);
            let sides = self.running(place, feature, order).zip(heads);
            for (squares, (left, head)) in squares.iter_mut().zip(sides) {
                for lane in 0..4 {
                    let excess = left[lane] as f32 - head[WEIGHT] as f32 * means[lane];
                    squares[lane] += excess * excess;
                }
            }
        }
        let scale = (1.0 - share) * weight as f32;
        for ((gain, head), [a, b, c, d]) in gains.iter_mut().zip(heads).zip(squares) {
            *gain = ((a + b) + (c + d)) * scale
                / (head[WEIGHT] as f32 * (weight - head[WEIGHT]) as f32);
        }
        if share > 0.0 {
            let mut greatest = [[0; 2]; COARSE_BINS];
            for (place, totals) in self.vector_places() {
                for (greatest, left) in greatest.iter_mut().zip(self.running(place, feature, order))
                {
                    for (left, total) in left.into_iter().zip(totals) {
                        *greatest = [greatest[0].max(left), greatest[1].max(total - left)];
                    }
                }
            }
            let before = self.sums[1..].as_flattened().iter().copied().fold(0, i32::max);
            for (gain, [left, right]) in gains.iter_mut().zip(greatest) {
                *gain += share * (left - before + right) as f32;
            }
        }
    }

    #[inline]
    fn scalar_newton_gains(&self, l2: f64, heads: &[Lanes], gains: &mut [f32]) {
        let ([weight, _, value, _], l2) = (self.sums[0], self.search.targets.ridge(l2) as f32);
        let score = |value: i32, weight: i32| value as f32 * value as f32 / (weight as f32 + l2);
        let before = score(value, weight);
        for (gain, head) in gains.iter_mut().zip(heads) {
            let right = score(value - head[VALUE], weight - head[WEIGHT]);
            *gain = score(head[VALUE], head[WEIGHT]) + right - before;
        }
    }

    fn vector_newton_gains(&self, feature: usize, order: &[u8], l2: f64, gains: &mut [f32]) {
        let l2 = self.search.targets.ridge(l2) as f32;
        let (mut scores, mut before) = ([[0.0_f32; 4]; COARSE_BINS], 0.0);
        for (place, totals) in self.vector_places() {
            let [g0, h0, g1, h1] = totals.map(|total| total as f32);
            before += g0 * g0 / (h0 + l2) + g1 * g1 / (h1 + l2);
            for (scores, left) in scores.iter_mut().zip(self.running(place, feature, order)) {
                let gradients = [left[0], left[2], totals[0] - left[0], totals[2] - left[2]];
                let hessians = [left[1], left[3], totals[1] - left[1], totals[3] - left[3]];
                for lane in 0..4 {
                    let gradient = gradients[lane] as f32;
                    scores[lane] += gradient * gradient / (hessians[lane] as f32 + l2);
                }
            }
        }
        for (gain, [a, b, c, d]) in gains.iter_mut().zip(scores) {
            *gain = (a + b) + (c + d) - before;
        }
    }

    /// The node's vector, without the `Lanes` whose classes it lacks.
    fn vector_places(&self) -> impl Iterator<Item = (usize, Lanes)> {
        self.sums.iter().copied().enumerate().skip(1).filter(|(_, totals)| *totals != [0; 4])
    }
}
