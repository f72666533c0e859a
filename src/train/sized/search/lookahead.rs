//! Improves a tree by trying rival splits at each node, and by moving leaves between branches.
//!
//! A rival is judged by the subtree that grows greedily below it, to the size of the present one.
//! That is a rollout (Bertsekas, Tsitsiklis and Wu 1997).

use std::collections::VecDeque;

use rayon::prelude::*;

use super::context::{Limit, Search};
use super::histogram::Histogram;
use super::node::{Rule, SearchNode};
use super::refit::Change;

/// How hard the search looks at each node.
#[derive(Clone, Copy, Debug)]
pub(in crate::train::sized) struct Rivals {
    /// How many splits are tried.
    count: usize,
    /// They are first ranked on a sample of at least this many rows.
    least_sample: usize,
    /// How many of the best are then grown on all rows.
    finalists: usize,
    /// A rollout grows this many times the leaves that it may keep, and is pruned back.
    overgrowth: f64,
    /// What is refitted in a finalist before it is compared.
    change: Change,
}

impl Rivals {
    pub const QUICK: Self = Self { count: 6, finalists: 2, overgrowth: 1.0, ..Self::USUAL };
    pub const USUAL: Self = Self {
        count: 16,
        least_sample: 1_000,
        finalists: 3,
        overgrowth: 1.5,
        change: Change::Nothing,
    };
    pub const THOROUGH: Self = Self {
        count: 32,
        least_sample: 2_500,
        finalists: 4,
        change: Change::Feature,
        ..Self::USUAL
    };
}

/// The sample that ranks the rivals has at least this many rows for each leaf.
const SAMPLE_PER_LEAF: usize = 64;

impl Search<'_> {
    /// Gives each node of `tree`, from the root down, the best subtree that a rival leads to.
    pub fn look_ahead(
        &self,
        tree: &mut SearchNode,
        rows: &mut [u32],
        limit: Limit,
        rivals: Rivals,
    ) {
        if limit.most_leaves() < 3 || limit.depth < 2 || self.matrix.features.is_empty() {
            return;
        }
        let mut rules = self.rival_rules(tree, rows, rivals.count);
        let roll_out = |search: &Self, rule: &Rule, rows: &[u32]| {
            let grown =
                search.grow(&SearchNode::stump(*rule), rows, limit.times(rivals.overgrowth));
            match limit.leaves {
                Some(leaves) if grown.leaf_count() > leaves => search.prune_to(grown, leaves),
                _ => grown,
            }
        };
        let step = rows.len() / (SAMPLE_PER_LEAF * tree.leaf_count()).max(rivals.least_sample);
        if rules.len() > rivals.finalists && (step > 1 || rivals.change != Change::Nothing) {
            let sample: Vec<u32> = rows.iter().copied().step_by(step.max(1)).collect();
            let search = self.sampled(step.max(1));
            let score = |rule: &Rule| (search.score(&roll_out(&search, rule, &sample)), *rule);
            let mut ranked: Vec<_> = rules.par_iter().map(score).collect();
            ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
            rules = ranked.iter().take(rivals.finalists).map(|(_, rule)| *rule).collect();
        }
        let finalist = |rule: &Rule| {
            let grown = roll_out(self, rule, rows);
            let is_allowed = self.has_enough_rows(&grown) && self.is_in_order(&grown);
            is_allowed.then(|| match rivals.change {
                Change::Nothing => grown,
                change => self.refit(&grown, rows, change),
            })
        };
        for finalist in rules.par_iter().filter_map(finalist).collect::<Vec<_>>() {
            self.keep_better(tree, finalist);
        }

        let Some((rule, [left, right])) = tree.split.as_deref_mut() else { return };
        let count = self.matrix.partition(rule, rows, &mut Vec::new());
        let (left_rows, right_rows) = rows.split_at_mut(count);
        let descend = |child: &mut SearchNode, rows: &mut [u32]| {
            self.look_ahead(child, rows, limit.below(child), rivals);
        };
        rayon::join(|| descend(left, left_rows), || descend(right, right_rows));
    }

    /// The subtree's own next splits, then each feature's best in order of gain. Medians are mixed
    /// in, since an interaction may show no gain until both of its features have been split.
    fn rival_rules(&self, tree: &SearchNode, rows: &[u32], count: usize) -> Vec<Rule> {
        let mut waiting = VecDeque::from_iter(tree.children());
        let breadth_first = std::iter::from_fn(|| {
            let node = waiting.pop_front()?;
            waiting.extend(node.children());
            Some(node)
        });
        let own = breadth_first.filter_map(|node| node.rule().copied()).take(count / 3);

        let histogram = Histogram::of(self, rows);
        let mut cuts: Vec<_> = histogram.cuts(self, &tree.sums, false).collect();
        cuts.sort_by(|a, b| b.gain.total_cmp(&a.gain));
        let mut features: Vec<_> = cuts.iter().map(|cut| cut.feature).take(count).collect();
        let gainless = (0..self.matrix.features.len()).filter(|it| !features.contains(it));
        features.extend(gainless.take(count).collect::<Vec<_>>());
        let mut quantiles =
            [0.5, 0.25, 0.75, 0.125, 0.875, 0.375, 0.625].into_iter().flat_map(|share| {
                let histogram = &histogram;
                features.iter().filter_map(move |&feature| histogram.quantile(self, feature, share))
            });
        let mut listed: Vec<_> = own.collect();
        for pair in cuts.chunks(2).take(count) {
            listed.extend(pair.iter().map(|cut| cut.rule(self)).chain(quantiles.next()));
        }

        let mut rules = Vec::with_capacity(count);
        for rule in listed.into_iter().chain(quantiles) {
            if rules.len() == count {
                break;
            }
            if tree.rule() != Some(&rule) && !rules.contains(&rule) {
                rules.push(rule);
            }
        }
        rules
    }

    /// Grows `tree` to `factor` times its leaves and prunes it back, so that leaves move to the
    /// branches where they gain most.
    pub fn rebalance(&self, tree: &mut SearchNode, rows: &[u32], limit: Limit, factor: f64) {
        let Some(leaves) = limit.leaves else { return };
        let grown =
            self.refit(&self.grow(tree, rows, limit.times(factor)), rows, Change::Threshold);
        let pruned = self.refit(&self.prune_to(grown, leaves), rows, Change::Threshold);
        self.keep_better(tree, pruned);
    }

    /// Refits `tree`, and regrows the leaves that this frees, up to `passes` times.
    pub fn polish(&self, tree: &mut SearchNode, rows: &[u32], limit: Limit, passes: usize) {
        for _ in 0..passes {
            let mut refitted = self.refit(tree, rows, Change::Feature);
            if refitted.leaf_count() < limit.most_leaves() {
                refitted = self.grow(&refitted, rows, limit);
            }
            if !self.keep_better(tree, refitted) {
                break;
            }
        }
    }
}
