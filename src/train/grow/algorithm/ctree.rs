//! Conditional inference trees (Hothorn, Hornik and Zeileis 2006): a permutation test picks the
//! column, so that having many cuts is no advantage, and only then is the cut chosen.
//!
//! For these tests the quadratic statistic is n − 1 times the variance that column and target
//! explain of each other, and is referred to its χ² limit.

use super::Search;
use super::significance::{is_clearly_below, ln_chi_squared_tail, ln_least_of};
use crate::data::ColumnId;
use crate::train::grow::criterion::{SumLayout, add_sums, pearson};
use crate::train::grow::search::{Candidate, NodeRows};

/// A χ² statistic. The sum of independent ones is another.
#[derive(Clone, Copy, Default)]
struct Evidence {
    statistic: f64,
    freedom: usize,
}

/// Splits on the most significant column that the leaf size lets split.
pub(super) fn search(mut search: Search, columns: &[ColumnId], alpha: f64) -> Option<Candidate> {
    let node = search.node;
    let mut tested: Vec<(f64, ColumnId)> = (columns.iter())
        .filter_map(|&column| {
            let Evidence { statistic, freedom } = search.evidence(column)?;
            Some((ln_chi_squared_tail(statistic, freedom as f64), column))
        })
        .collect();
    let (tests, ln_alpha) = (tested.len(), libm::log(alpha));
    tested.retain(|&(ln_p, _)| ln_least_of(ln_p, tests) < ln_alpha);
    loop {
        let least = (0..tested.len()).reduce(|best, next| {
            if is_clearly_below(tested[next].0, tested[best].0) { next } else { best }
        })?;
        if let Some(split) = search.in_two(tested.remove(least).1, &node.rules()) {
            return Some(with_impurity_gain(node, split.candidate(node.context)));
        }
    }
}

/// The search's gain is a test statistic, but the stopping rules are in units of impurity.
fn with_impurity_gain(node: &NodeRows, split: Candidate) -> Candidate {
    let mut sums = [0, 1].map(|_| vec![0.0; node.summary.layout.stride()]);
    for (position, branch) in node.placed(&split) {
        node.summary.add(node.samples, position, &mut sums[branch]);
    }
    Candidate { gain: node.gain(sums.iter().map(Vec::as_slice)), ..split }
}

impl Search<'_> {
    /// None if the column does not vary.
    fn evidence(&mut self, column: ColumnId) -> Option<Evidence> {
        let node = self.node;
        let counts_missing = node.rules().learns_missing;
        if !node.context.is_ordered(column) {
            let bins = self.bins(column)?;
            let levels = if counts_missing { bins.occupied } else { bins.known() };
            let size = levels.iter().map(|&bin| bins.size(bin)).sum();
            let left_out = (bins.has_missing && !counts_missing).then_some(column);
            return between_groups(node, levels.iter().map(|&bin| bins.sums(bin)), size, left_out);
        }
        let trend = along_column(node, column);
        if !node.encoded(column).has_missing && trend.is_none() {
            self.constant.push(column);
        }
        // Where missing values may choose a side, being missing is evidence too.
        let absence = (counts_missing && node.encoded(column).has_missing)
            .then(|| of_absence(node, column))
            .flatten();
        [trend, absence].into_iter().flatten().reduce(|a, b| Evidence {
            statistic: a.statistic + b.statistic,
            freedom: a.freedom + b.freedom,
        })
    }
}

impl Evidence {
    /// `explained` is Pearson's φ², or a share of a sum of squares.
    fn new(explained: f64, size: f64, freedom: usize) -> Self {
        // Where the target does not vary, the share is 0/0.
        let explained = if explained.is_finite() { explained } else { 0.0 };
        Self { statistic: (size - 1.0) * explained, freedom }
    }
}

/// Do groups with these sums differ? They hold every sample, but for the missing values of
/// `left_out`.
fn between_groups<'a>(
    node: &NodeRows,
    groups: impl ExactSizeIterator<Item = &'a [f64]> + Clone,
    size: f64,
    left_out: Option<ColumnId>,
) -> Option<Evidence> {
    let (layout, contrasts) =
        (node.summary.layout, groups.len().checked_sub(1).filter(|&count| count > 0)?);
    Some(match layout {
        SumLayout::Classes(classes) => {
            let weight: f64 = groups.clone().map(|sums| layout.weight(sums)).sum();
            let (statistic, present) = pearson(groups, classes);
            Evidence::new(statistic / weight, size, contrasts * (present - 1))
        }
        SumLayout::Moments => {
            let spread = left_out
                .map_or(node.summary.stats.error, |column| known_targets(node, column).spread());
            Evidence::new(node.gain(groups) / spread, size, contrasts)
        }
    })
}

/// Do the rows that lack the column differ from the rest?
fn of_absence(node: &NodeRows, column: ColumnId) -> Option<Evidence> {
    let layout = node.summary.layout;
    let mut sums = [0, 1].map(|_| vec![0.0; layout.stride()]);
    for position in 0..node.samples.len() {
        node.summary.add(
            node.samples,
            position,
            &mut sums[usize::from(node.value_at(column, position).is_nan())],
        );
    }
    let groups: Vec<&[f64]> =
        sums.iter().map(Vec::as_slice).filter(|sums| layout.weight(sums) > 0.0).collect();
    between_groups(node, groups.into_iter(), node.summary.stats.rows, None)
}

/// Does an ordered column's mean differ between the classes, or is it correlated with the target?
fn along_column(node: &NodeRows, column: ColumnId) -> Option<Evidence> {
    let values = node.context.data.columns[column].as_slice();
    let scale = Scale::of(node.samples.iter().map(|sample| values[sample.row as usize]))?;
    let known = node
        .samples
        .iter()
        .map(|sample| (sample, values[sample.row as usize]))
        .filter(|(_, x)| !x.is_nan());
    let (mut size, mut moments) = (0.0, Moments::default());
    let scaled = known.map(|(sample, value)| {
        let x = scale.apply(value);
        size += f64::from(sample.size);
        moments.add(x, sample.weight);
        (sample, x)
    });
    match node.summary.layout {
        SumLayout::Classes(_) => {
            let mut by_class = vec![[0.0; 2]; node.context.data.schema.width()];
            scaled.for_each(|(sample, x)| {
                add_sums(&mut by_class[sample.target as usize], &[sample.weight * x, sample.weight])
            });
            by_class.retain(|[_, weight]| *weight > 0.0);
            let offset = |[sum, weight]: [f64; 2]| sum / weight - moments.mean();
            let between: f64 =
                by_class.iter().map(|&class| class[1] * offset(class) * offset(class)).sum();
            Some(Evidence::new(between / moments.spread(), size, by_class.len() - 1))
        }
        SumLayout::Moments => {
            let products: f64 = scaled
                .map(|(sample, x)| sample.weight * x * (sample.target - node.summary.centre))
                .sum();
            let targets = known_targets(node, column);
            let covariance = products - moments.sum * targets.mean();
            Some(Evidence::new(
                covariance / moments.spread() * (covariance / targets.spread()),
                size,
                1,
            ))
        }
    }
}

/// Of the targets, less the node's centre, of the rows that have the column.
fn known_targets(node: &NodeRows, column: ColumnId) -> Moments {
    let (stats, mut moments) = (&node.summary.stats, Moments::default());
    if !node.encoded(column).has_missing {
        return Moments { weight: stats.weight, sum: 0.0, squares: stats.error };
    }
    let values = &node.context.data.columns[column];
    for sample in node.samples.iter().filter(|sample| !values[sample.row as usize].is_nan()) {
        moments.add(sample.target - node.summary.centre, sample.weight);
    }
    moments
}

#[derive(Clone, Copy, Default)]
struct Moments {
    weight: f64,
    sum: f64,
    squares: f64,
}

impl Moments {
    #[inline]
    fn add(&mut self, value: f64, weight: f64) {
        self.weight += weight;
        self.sum += weight * value;
        self.squares += weight * value * value;
    }

    fn mean(self) -> f64 {
        self.sum / self.weight
    }

    /// The sum of squares about the mean; 0 if it is only what rounding leaves of equal values.
    fn spread(self) -> f64 {
        let spread = self.squares - self.sum * self.mean();
        if spread > self.squares * 1e-12 { spread } else { 0.0 }
    }
}

/// Maps a column's finite values onto 0 to 1, where their squares neither overflow nor cancel. An
/// infinity lands that far again beyond them.
struct Scale {
    half_least: f64,
    half_range: f64,
}

impl Scale {
    /// None unless two known values differ.
    fn of(values: impl Iterator<Item = f64> + Clone) -> Option<Self> {
        let widen = |(least, greatest): (f64, f64), value| {
            (
                if value < least { value } else { least },
                if value > greatest { value } else { greatest },
            )
        };
        let (mut least, mut greatest) =
            values.clone().fold((f64::INFINITY, f64::NEG_INFINITY), widen);
        if least >= greatest {
            return None;
        }
        if least.is_infinite() || greatest.is_infinite() {
            (least, greatest) =
                values.filter(|value| value.is_finite()).fold((f64::MAX, f64::MIN), widen);
        }
        Some(Self {
            half_least: least / 2.0,
            half_range: (greatest / 2.0 - least / 2.0).max(f64::MIN_POSITIVE),
        })
    }

    #[inline]
    fn apply(&self, value: f64) -> f64 {
        ((value / 2.0 - self.half_least) / self.half_range).clamp(-1.0, 2.0)
    }
}
