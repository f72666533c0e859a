//! A model's probabilities of the positive class for some labelled rows, and how much evidence
//! those rows are.

use crate::data::{Dataset, Truth};
use crate::eval::metrics::{Ranking, ScoreGroup};
use crate::model::Predictor;
use crate::predict::Batch;

#[derive(Clone, Default)]
pub(super) struct RankedRows {
    pub ranking: Ranking,
    pub rows: usize,
    pub positives: ClassSample,
    pub negatives: ClassSample,
}

/// The rows of one class.
#[derive(Clone, Copy, Default)]
pub(super) struct ClassSample {
    pub count: f64,
    weight: f64,
    squared_weights: f64,
}

impl RankedRows {
    pub fn of(predictor: &Predictor, data: &Dataset, positive: usize) -> Self {
        let outputs = Batch::new(&data.schema, predictor).dataset(data).outputs;
        Self::new(outputs.chunks_exact(2).enumerate().map(|(row, probabilities)| {
            let is_positive = data.truth(row) == Truth::Class(positive);
            (
                ScoreGroup::of_row(probabilities[positive], is_positive, data.weight(row)),
                data.row_size(row),
            )
        }))
    }

    /// Each row comes with the number of observations that it stands for.
    pub fn new(rows: impl Iterator<Item = (ScoreGroup, f64)>) -> Self {
        let (mut all, mut groups) = (Self::default(), Vec::new());
        for (row, count) in rows {
            let weight = row.weight();
            let class = if row.positives > 0.0 { &mut all.positives } else { &mut all.negatives };
            class.add(ClassSample { count, weight, squared_weights: weight * weight / count });
            groups.push(row);
        }
        Self { rows: groups.len(), ranking: Ranking::new(groups), ..all }
    }

    pub fn pooled(parts: &[Self]) -> Self {
        let groups = parts.iter().flat_map(|part| part.ranking.groups()).copied();
        let mut all = Self { ranking: Ranking::new(groups.collect()), ..Self::default() };
        for part in parts {
            all.rows += part.rows;
            all.positives.add(part.positives);
            all.negatives.add(part.negatives);
        }
        all
    }

    /// Replaces each probability.
    pub fn map(&mut self, replace: impl Fn(f64) -> f64) {
        let groups = self.ranking.groups().iter();
        let groups =
            groups.map(|&group| ScoreGroup { probability: replace(group.probability), ..group });
        self.ranking = Ranking::new(groups.collect());
    }

    pub fn at_or_above(&self, threshold: f64) -> ScoreGroup {
        self.ranking.at_or_above(threshold)
    }

    pub fn all(&self) -> ScoreGroup {
        self.at_or_above(f64::NEG_INFINITY)
    }

    /// How many equally weighted observations would measure a rate of positives as precisely as
    /// rows of this `weight` do.
    pub fn effective_count(&self, weight: f64, rate: f64) -> f64 {
        weight / (self.positives.unit() * (1.0 - rate) + self.negatives.unit() * rate)
    }
}

impl ClassSample {
    fn add(&mut self, other: Self) {
        self.count += other.count;
        self.weight += other.weight;
        self.squared_weights += other.squared_weights;
    }

    /// The weight that counts as one observation. Unequal weights leave fewer effective
    /// observations than rows (Kish 1965).
    pub fn unit(self) -> f64 {
        self.squared_weights / self.weight
    }
}
