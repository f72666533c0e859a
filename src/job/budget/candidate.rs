//! One kind and size of model, and the plan that trains it.

use crate::data::{Schema, Task};
use crate::model::Size;
use crate::plan::{Algorithm, Backfitting, Budget, Effort, Ensemble, Plan, SizeLimits, Vote};

/// About how many bytes of flash a model takes before it has any nodes.
const FIXED_BYTES: usize = 160;

#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    pub budget: &'a Budget,
    pub schema: &'a Schema,
    /// One of the budget's kinds.
    pub kind: &'a Plan,
    /// As `ensemble.trees` counts them; 1 for a single tree.
    pub trees: usize,
    /// What its trees may have between them.
    pub nodes: usize,
    pub comparisons: Option<usize>,
    /// For backfitting, unless the spec gives one.
    pub l2: Option<f64>,
    /// Under a budget of flash, unless the spec gives them or the leaves need no rounding.
    pub leaf_bits: Option<u8>,
}

impl<'a> Candidate<'a> {
    /// The usual best shape for a model of this kind with this many nodes.
    pub fn typical(budget: &'a Budget, schema: &'a Schema, kind: &'a Plan, nodes: usize) -> Self {
        let limits = budget.limits;
        let (trees, l2) = match kind.ensemble {
            None => (1, None),
            Some(Ensemble::Forest(forest)) => (forest.trees, None),
            Some(Ensemble::AdaBoost { trees, .. }) => (trees, None),
            Some(Ensemble::GradientBoosting(boosting)) => (boosting.trees, None),
            Some(Ensemble::Backfitting(Backfitting { trees, l2, .. })) => {
                (trees, l2.is_none().then(|| Backfitting::l2_candidates(schema)[1]))
            }
        };
        let answers_classes = schema.task() == Task::Classification
            && match kind.ensemble {
                None => true,
                Some(Ensemble::Forest(forest)) => forest.vote == Vote::Majority,
                Some(_) => false,
            };
        let leaf_bits = (limits.flash.is_some() && kind.leaf_bits.is_none() && !answers_classes)
            .then_some(if kind.ensemble.is_some() { 4 } else { 8 });
        let candidate = Self {
            budget,
            schema,
            kind,
            trees,
            nodes,
            comparisons: limits.comparisons,
            l2,
            leaf_bits,
        };
        let trees = match kind.ensemble {
            Some(Ensemble::Forest(_)) => (nodes / 32).isqrt(),
            Some(Ensemble::Backfitting(_)) => (nodes / 2).isqrt(),
            _ => 2 * nodes.isqrt() / candidate.trees_per_round(),
        };
        let deep_enough =
            limits.comparisons.map_or(usize::MAX, |most| most / 4 / candidate.trees_per_round());
        candidate.with_trees(trees.min(deep_enough))
    }

    /// The same size in about this many trees, if their number is free.
    pub fn with_trees(self, trees: usize) -> Self {
        if self.kind.ensemble.is_none() || self.budget.has_fixed_trees {
            return self;
        }
        let nodes = self.nodes / self.trees_per_round();
        // All the trees have one size, so their number is rounded to leave few nodes unused.
        let leaves = (nodes / trees.max(1)).div_ceil(2).max(2);
        let leaves = leaves.min(self.kind.growing.stop.max_leaves.unwrap_or(usize::MAX));
        let with_a_split =
            self.comparisons.map_or(usize::MAX, |most| most / self.trees_per_round());
        let fitting = (nodes / (2 * leaves - 1)).min(trees + trees / 3);
        Self { trees: fitting.min(with_a_split).max(1), ..self }
    }

    /// The same shape with other nodes: the trees' number and size change alike.
    pub fn with_nodes(self, nodes: usize) -> Self {
        let factor = (nodes as f64 / self.nodes.max(1) as f64).sqrt();
        let trees = (self.trees as f64 * factor).round() as usize;
        let is_short_of_comparisons = self.comparisons.is_some() && trees > self.trees;
        Self { nodes, ..self }.with_trees(if is_short_of_comparisons { self.trees } else { trees })
    }

    /// The model of this kind that has the fewest trees, each with this many leaves.
    pub fn smallest(self, leaves: usize) -> Self {
        let fewest = self.with_trees(1);
        Self { nodes: (2 * leaves - 1) * fewest.trees * self.trees_per_round(), ..fewest }
    }

    /// One that should just fill `flash`, given that this one came out at `size`.
    pub fn filling(self, size: Size, flash: usize) -> Self {
        let fixed = FIXED_BYTES.min(flash / 2);
        let used = size.flash.unwrap_or(usize::MAX).saturating_sub(fixed).max(1);
        self.with_nodes(size.nodes * (flash - fixed) / used)
    }

    /// A smaller one, given that this one came out at a `size` that is not within `limits`.
    pub fn shrunk(self, size: Size, limits: SizeLimits) -> Self {
        if let Some((allowed, most)) =
            self.comparisons.zip(limits.comparisons).filter(|&(_, most)| size.comparisons > most)
        {
            return Self { comparisons: Some(allowed * most / size.comparisons), ..self };
        }
        let filling =
            limits.flash.map_or(usize::MAX, |flash| self.filling(size, flash - flash / 100).nodes);
        self.with_nodes(filling.min(size.nodes.min(self.nodes).saturating_sub(1)))
    }

    /// Boosting grows a tree for each of three or more classes.
    fn trees_per_round(&self) -> usize {
        match (self.kind.ensemble, self.schema.width()) {
            (Some(Ensemble::GradientBoosting(_)), classes @ 3..) => classes,
            _ => 1,
        }
    }

    pub fn plan(&self, effort: Effort) -> Plan {
        let mut plan = self.kind.clone();
        let (members, stop) = (self.trees * self.trees_per_round(), &mut plan.growing.stop);
        let lower = |own: Option<usize>, given: Option<usize>| own.into_iter().chain(given).min();
        stop.max_leaves = lower(Some((self.nodes / members).div_ceil(2).max(1)), stop.max_leaves);
        stop.max_depth = lower(self.comparisons.map(|most| most / members), stop.max_depth);
        plan.leaf_bits = plan.leaf_bits.or(self.leaf_bits);
        if let Algorithm::Lookahead(lookahead) = &mut plan.growing.algorithm {
            lookahead.effort = effort;
        }
        match &mut plan.ensemble {
            None => {}
            Some(Ensemble::Forest(forest)) => forest.trees = self.trees,
            Some(Ensemble::AdaBoost { trees, .. }) => *trees = self.trees,
            Some(Ensemble::GradientBoosting(boosting)) => {
                boosting.trees = self.trees;
                // Few rounds need long steps to reach the target.
                if !self.budget.has_fixed_rate {
                    boosting.learning_rate = (1.5 / (self.trees as f64).sqrt()).min(1.0);
                }
            }
            Some(Ensemble::Backfitting(backfitting)) => {
                *backfitting =
                    Backfitting { trees: self.trees, l2: backfitting.l2.or(self.l2), effort };
            }
        }
        plan
    }
}
