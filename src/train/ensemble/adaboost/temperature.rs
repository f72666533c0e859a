//! Temperature scaling (Guo, Pleiss, Sun and Weinberger 2017): the one factor on the summed votes
//! whose softmax has the least log loss on held-out rows.

use crate::data::Rows;
use crate::model::{Link, Predictor};
use crate::predict::Batch;
use crate::support::Float;

/// The scale is looked for between 2 to the power of minus and plus this.
const LOG_RANGE: f64 = 32.0;
const BISECTIONS: usize = 32;

/// What an ensemble says of rows that it was not trained on.
pub(super) struct HeldOutVotes {
    /// Each class's summed votes, one row after another.
    pub votes: Vec<f64>,
    /// Each row's class and weight.
    pub rows: Vec<(usize, f64)>,
}

impl HeldOutVotes {
    pub fn of(predictor: &Predictor, held_out: Rows) -> Self {
        let rows: Vec<_> = held_out.draws.iter().map(|draw| draw.row).collect();
        let data = held_out.data.select(&rows);
        let (votes, ..) = Batch::new(&data.schema, predictor).partial_scores(&data, |_, _| true);
        let rows = data.targets.iter().zip(held_out.draws);
        Self { votes, rows: rows.map(|(&class, draw)| (class as usize, draw.weight)).collect() }
    }

    /// The derivative of the log loss by the scale, where a row's true class has the probability
    /// 1 − `smoothing`, and all classes share the rest.
    fn slope(&self, scale: f64, smoothing: f64) -> f64 {
        let classes = self.votes.len() / self.rows.len();
        let mut probabilities = vec![0.0; classes];
        let of_row = |(votes, &(class, weight)): (&[f64], &(usize, f64))| {
            Link::Softmax.apply(Float::F64, scale, 1, votes, &mut probabilities);
            let expected: f64 = votes.iter().zip(&probabilities).map(|(vote, p)| vote * p).sum();
            let mean = votes.iter().sum::<f64>() / classes as f64;
            weight * (expected - (1.0 - smoothing) * votes[class] - smoothing * mean)
        };
        self.votes.chunks_exact(classes).zip(&self.rows).map(of_row).sum()
    }
}

/// 1 if no rows could be held out.
pub(super) fn best_scale(folds: &[HeldOutVotes]) -> f64 {
    let rows: usize = folds.iter().map(|fold| fold.rows.len()).sum();
    if rows == 0 {
        return 1.0;
    }
    // As in Platt (1999), n rows without a mistake support a probability of (n + 1)/(n + 2), not 1.
    let smoothing = 2.0 / (rows + 2) as f64;
    let (mut low, mut high) = (-LOG_RANGE, LOG_RANGE);
    for _ in 0..BISECTIONS {
        let middle = f64::midpoint(low, high);
        let slope: f64 = folds.iter().map(|fold| fold.slope(libm::exp2(middle), smoothing)).sum();
        *(if slope < 0.0 { &mut low } else { &mut high }) = middle;
    }
    libm::exp2(high)
}
