//! Which node statistics a model has. Training records all of them, but an imported model has only
//! those that its file held. A statistic that is absent is 0 in every node.

use super::{Node, NodeId, Predictor, Stats, Tree};
use crate::data::{Dataset, Task};
use crate::support::error::Diagnostic;

impl Tree {
    /// Whether nodes know how many rows reached them.
    pub fn has_rows(&self) -> bool {
        self.stats(0).rows > 0.0
    }

    /// Whether nodes have a weight and totals. Without them, only a leaf's output means anything.
    pub fn has_weights(&self) -> bool {
        self.stats(0).weight > 0.0
    }

    /// A node's children, each with its share of their training weight, or else an even share.
    pub fn child_shares(&self, node: NodeId) -> impl Iterator<Item = (NodeId, f64)> {
        let total: f64 = self.children(node).map(|child| self.stats(child).weight).sum();
        let even = 1.0 / self.children(node).count() as f64;
        self.children(node).map(move |child| {
            (child, if total > 0.0 { self.stats(child).weight / total } else { even })
        })
    }

    /// This tree with each node's rows and weight. A split then outputs the weighted mean of its
    /// children. None if the numbers cannot be counts of anything.
    pub fn with_counts(&self, stats: &[Stats]) -> Option<Self> {
        let is_count = |count: f64| count.is_finite() && count >= 0.0;
        let are_counts = stats.iter().all(|it| is_count(it.rows) && is_count(it.weight));
        if !are_counts || stats[0].weight == 0.0 {
            return None;
        }
        let width = self.width();
        let mut outputs: Vec<_> = (0..self.len()).flat_map(|id| self.output(id).to_vec()).collect();
        for id in (0..self.len()).rev().filter(|&id| !self.is_leaf(id)) {
            let total: f64 = self.children(id).map(|child| stats[child].weight).sum();
            let even = 1.0 / self.children(id).count() as f64;
            let share = |child: usize| if total > 0.0 { stats[child].weight / total } else { even };
            for slot in 0..width {
                let parts = self.children(id).map(|it| share(it) * outputs[it * width + slot]);
                outputs[id * width + slot] = parts.sum();
            }
        }
        let totals = match self.task() {
            Task::Regression => outputs.clone(),
            Task::Classification => (outputs.chunks(width).zip(stats))
                .flat_map(|(parts, stats)| {
                    let whole = parts.iter().sum::<f64>().max(f64::MIN_POSITIVE);
                    parts.iter().map(move |part| part / whole * stats.weight)
                })
                .collect(),
        };
        let node = |(id, &stats)| Node { stats, split: self.split(id).cloned() };
        let mut tree = Self::new(self.task(), stats.iter().enumerate().map(node).collect(), totals);
        tree.outputs_mut().copy_from_slice(&outputs);
        Some(tree)
    }
}

impl Predictor {
    /// Whether every split knows how the rows divided among its branches, as SHAP values need.
    pub fn has_weights(&self) -> bool {
        self.trees().all(|tree| tree.has_weights() || tree.is_leaf(0))
    }

    /// Asks for rows, if SHAP values need them.
    pub fn expect_weights(&self) -> Result<(), Diagnostic> {
        if self.has_weights() {
            return Ok(());
        }
        Err(Diagnostic::error("SHAP values need rows to count, since the model has no node counts")
            .help(
                "give `explain` typical rows, such as the training rows, with `--background ROWS`",
            )
            .help("or import the model in a spec that names such rows in `[data]`"))
    }

    /// Gives each tree that has no weights those of some sets of rows.
    pub fn count_rows(&mut self, sets: &[&Dataset]) {
        for member in self.members.iter_mut().filter(|member| !member.tree.has_weights()) {
            let mut stats = vec![Stats::default(); member.tree.len()];
            for (data, row) in
                sets.iter().flat_map(|data| (0..data.len()).map(move |row| (data, row)))
            {
                member.tree.walk(self.float, data.cells(row), |node, share| {
                    stats[node].rows += share * data.row_size(row);
                    stats[node].weight += share * data.weight(row);
                });
            }
            if let Some(counted) = member.tree.with_counts(&stats) {
                member.tree = counted;
            }
        }
    }
}
