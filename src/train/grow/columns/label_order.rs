//! Orders a wide category's labels by their mean target, out of fold, so that it can be cut like a
//! number without fitting noise.
//!
//! A label's score is the sum of its rows' deviations from the overall mean, divided by their
//! weight plus a prior. A training row is scored from its label's rows in the *other* folds, and
//! follows that score down the tree, so its own target never decides which leaf it reaches. The
//! finished split holds the labels whose score over all rows passes the cut.

use super::blocks::{Blocks, FOLDS};
use super::encoded::{Codes, EncodedColumn};
use super::noise::SquaredSums;
use super::wide::WideCategory;
use crate::model::{Branch, Test};

/// The least and the greatest prior, in rows.
const PRIOR_ROWS: (f64, f64) = (1.0, 30.0);

/// How orders are fitted for one tree.
#[derive(Clone, Copy)]
pub(crate) struct OrderSettings<'a> {
    pub blocks: &'a Blocks,
    /// Random bits, which choose the folds.
    pub seed: u64,
    /// Whether a missing value is scored as one more label. If not, it stays missing.
    pub scores_missing: bool,
    /// At most 255.
    pub max_bins: usize,
    /// No order is made unless the labels differ by this many standard errors more than chance.
    pub least_evidence: f64,
}

pub(crate) struct LabelOrder {
    /// Each row's bin, by its out-of-fold score. The values are the bins' numbers.
    pub rows: EncodedColumn,
    /// Each label's bin, by its score over all rows, and then that of missing values.
    pub label_bins: Vec<u8>,
    scores_missing: bool,
}

impl LabelOrder {
    /// `rows` gives each row's number, weight × target, and weight. `squares` is of the same rows.
    pub fn fit(
        category: &WideCategory,
        rows: impl Iterator<Item = (usize, [f64; 2])>,
        squares: SquaredSums,
        settings: OrderSettings,
    ) -> Option<Self> {
        let (labels, blocks) = (&category.labels, &settings.blocks.of_row);
        let folds = settings.blocks.folds(settings.seed);
        let mut by_fold = vec![[[0.0; 2]; FOLDS]; category.label_count + 1];
        rows.for_each(|(row, pair)| {
            let sums = &mut by_fold[labels[row] as usize][folds.fold(blocks[row])];
            *sums = plus(*sums, pair);
        });
        let by_label: Vec<_> =
            by_fold.iter().map(|folds| folds.iter().copied().fold([0.0; 2], plus)).collect();
        let totals = by_label.iter().copied().fold([0.0; 2], plus);
        let prior = prior(&by_label, totals, squares, category, settings.least_evidence)?;
        let mean = totals[0] / totals[1];
        let score = |[moment, weight]: [f64; 2]| (moment - mean * weight) / (weight + prior);

        let scores: Vec<f64> = by_label.iter().copied().map(score).collect();
        let bins = ScoreBins::new(&scores, settings.max_bins)?;
        let out_of_fold = |(all, folds): (&[f64; 2], &[[f64; 2]; FOLDS])| {
            folds.map(|own| bins.of(score([all[0] - own[0], all[1] - own[1]])))
        };
        let mut table: Vec<[u8; FOLDS]> = by_label.iter().zip(&by_fold).map(out_of_fold).collect();
        if !settings.scores_missing {
            table[category.label_count] = [bins.count; FOLDS];
        }
        let code = |(&label, &block): (&u32, &u32)| table[label as usize][folds.fold(block)];
        Some(Self {
            rows: EncodedColumn {
                codes: Codes::Bytes(labels.iter().zip(blocks).map(code).collect()),
                values: (0..bins.count).map(f64::from).collect(),
                has_missing: !settings.scores_missing,
            },
            label_bins: scores.iter().map(|&score| bins.of(score)).collect(),
            scores_missing: settings.scores_missing,
        })
    }

    pub fn codes(&self) -> &[u8] {
        self.rows.bytes().unwrap_or_default()
    }

    /// A training row's bin, or NaN if its value stays missing.
    #[inline]
    pub fn value(&self, row: usize) -> f64 {
        self.rows.values.get(usize::from(self.codes()[row])).copied().unwrap_or(f64::NAN)
    }

    /// A test on the bins as a test on the labels, with the branch that missing values learnt. Only
    /// the side with fewer labels is listed.
    pub fn as_labels(&self, on_bins: &Test) -> (Test, Option<Branch>) {
        let sides: Vec<Branch> =
            self.rows.values.iter().map(|&bin| on_bins.branch(bin).unwrap_or(0)).collect();
        let side = |&bin: &u8| sides[usize::from(bin)];
        let (known, missing) = self.label_bins.split_at(self.label_bins.len() - 1);
        let higher = known.iter().map(side).sum::<Branch>() as usize;
        let lower = known.len() - higher;
        let lists_higher = lower == 0 || (1..=lower).contains(&higher);
        let (listed, count) = if lists_higher { (1, higher) } else { (0, lower) };
        // Every label is written and only the listed are kept, since a branch would be a coin toss.
        let (mut levels, mut kept) = (vec![(0, listed); count + 1], 0);
        for (bin, label) in known.iter().zip(0..) {
            levels[kept].0 = label;
            kept += usize::from(side(bin) == listed);
        }
        levels.truncate(count);
        let test = Test::Groups { levels: levels.into(), other: Some(1 - listed) };
        (test, self.scores_missing.then(|| side(&missing[0])))
    }
}

/// The weight that pulls a label's score towards 0: the variance within labels over that between
/// them, by the method of moments. None if the labels differ too little.
fn prior(
    by_label: &[[f64; 2]],
    totals: [f64; 2],
    squares: SquaredSums,
    category: &WideCategory,
    least_evidence: f64,
) -> Option<f64> {
    let (mean, weight) = (totals[0] / totals[1], totals[1]);
    let noise = squares.noise(totals) * category.rows_per_block;
    let row_weight = weight / squares.effective_rows(weight) * category.rows_per_block;
    let (mut present, mut between, mut squared_weights) = (0.0, 0.0, 0.0);
    for &[moment, weight] in by_label.iter().filter(|sums| sums[1] > 0.0) {
        present += 1.0;
        between += (moment - mean * weight) * (moment - mean * weight) / weight;
        squared_weights += weight * weight;
    }
    // If labels had no effect, `between / noise` would be χ² with `present − 1` degrees of freedom.
    let excess = between / noise - (present - 1.0);
    let prior = (weight - squared_weights / weight) / excess.max(f64::MIN_POSITIVE) - row_weight;
    (present > 1.0 && noise > 0.0 && excess >= least_evidence * f64::sqrt(2.0 * present))
        .then(|| prior.min(PRIOR_ROWS.1 * row_weight).max(PRIOR_ROWS.0 * row_weight))
}

/// Equal steps from the least score to the greatest. A step that holds no label joins the nearest
/// that does, so every cut has labels on both sides.
struct ScoreBins {
    least: f64,
    scale: f64,
    of_step: [u8; 256],
    count: u8,
}

impl ScoreBins {
    fn new(scores: &[f64], steps: usize) -> Option<Self> {
        let (least, greatest) =
            scores.iter().fold((0.0, 0.0), |(a, b), &score| (score.min(a), score.max(b)));
        let scale = Some((steps as f64 - 0.5) / (greatest - least)).filter(|s| s.is_finite())?;
        let mut bins = Self { least, scale, of_step: [0; 256], count: 1 };
        let mut is_held = [false; 256];
        scores.iter().for_each(|&score| is_held[bins.step(score)] = true);
        let held: Vec<usize> = (0..256).filter(|&step| is_held[step]).collect();
        for two in held.windows(2) {
            bins.of_step[usize::midpoint(two[0], two[1]) + 1..].fill(bins.count);
            bins.count += 1;
        }
        Some(bins)
    }

    #[inline]
    fn step(&self, score: f64) -> usize {
        usize::from(((score - self.least) * self.scale) as u8)
    }

    #[inline]
    fn of(&self, score: f64) -> u8 {
        self.of_step[self.step(score)]
    }
}

#[inline]
fn plus(a: [f64; 2], b: [f64; 2]) -> [f64; 2] {
    [a[0] + b[0], a[1] + b[1]]
}
