//! Improves a tree by trying rival splits at each node, and by moving leaves between branches.
//!
//! A rival is judged by the subtree that grows greedily below it, to the size of the present one.
//! That is a rollout (Bertsekas, Tsitsiklis and Wu 1997).

use std::collections::VecDeque;

use rayon::prelude::*;

use super::context::{Limit, Search};
use super::cuts::Cut;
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
    /// For this many levels from the top, each finalist is itself searched before it is compared.
    nested_levels: usize,
    /// Whether the last two levels under a limit on depth are searched exhaustively.
    is_exhaustive: bool,
}

impl Rivals {
    pub const USUAL: Self = Self {
        count: 16,
        least_sample: 1_000,
        finalists: 3,
        overgrowth: 1.5,
        change: Change::Nothing,
        nested_levels: 0,
        is_exhaustive: false,
    };
    pub const QUICK: Self = Self { count: 6, finalists: 2, overgrowth: 1.0, ..Self::USUAL };
    pub const NESTED: Self = Self { nested_levels: 2, ..Self::USUAL };
    pub const THOROUGH: Self = Self {
        count: 32,
        least_sample: 2_500,
        finalists: 4,
        change: Change::Threshold,
        nested_levels: 1,
        is_exhaustive: true,
        ..Self::USUAL
    };
}

/// An exhaustive search tries every threshold of this many features, those that gain most first.
const EXHAUSTIVE_FEATURES: usize = 10;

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
        let is_exhaustive = rivals.is_exhaustive && limit.depth == 2 && limit.leaves.is_none();
        let rules = match is_exhaustive {
            true => self.two_level_rules(tree, rows, rivals.finalists.min(2)),
            false => self.finalist_rules(tree, rows, limit, rivals),
        };
        let grow = |rule: &Rule| {
            let grown = self.roll_out(rule, rows, limit, rivals);
            (self.has_enough_rows(&grown) && self.is_in_order(&grown)).then_some(grown)
        };
        let mut finalists: Vec<_> = rules.par_iter().filter_map(grow).collect();
        finalists.par_iter_mut().chain([&mut *tree]).for_each(|finalist| {
            if rivals.nested_levels > 0 {
                let Rivals { change, is_exhaustive, .. } = rivals;
                let quick = Rivals { change, is_exhaustive, ..Rivals::QUICK };
                self.look_below(finalist, &mut rows.to_vec(), limit, quick);
                self.rebalance(finalist, rows, limit, 1.5);
            }
            if rivals.change != Change::Nothing {
                *finalist = self.refit(finalist, rows, rivals.change);
            }
        });
        for finalist in finalists {
            self.keep_better(tree, finalist);
        }
        let nested_levels = rivals.nested_levels.saturating_sub(1);
        self.look_below(tree, rows, limit, Rivals { nested_levels, ..rivals });
    }

    fn look_below(&self, tree: &mut SearchNode, rows: &mut [u32], limit: Limit, rivals: Rivals) {
        let Some((rule, [left, right])) = tree.split.as_deref_mut() else { return };
        let count = self.matrix.partition(rule, rows, &mut Vec::new());
        let (left_rows, right_rows) = rows.split_at_mut(count);
        let descend = |child: &mut SearchNode, rows: &mut [u32]| {
            self.look_ahead(child, rows, limit.below(child), rivals);
        };
        rayon::join(|| descend(left, left_rows), || descend(right, right_rows));
    }

    /// The subtree that grows greedily under `rule`.
    fn roll_out(&self, rule: &Rule, rows: &[u32], limit: Limit, rivals: Rivals) -> SearchNode {
        let grown = self.grow(&SearchNode::stump(*rule), rows, limit.times(rivals.overgrowth));
        match limit.leaves {
            Some(leaves) if grown.leaf_count() > leaves => self.prune_to(grown, leaves),
            _ => grown,
        }
    }

    /// The rivals that do best on a sample, or all of them if that would save no time.
    fn finalist_rules(
        &self,
        tree: &SearchNode,
        rows: &[u32],
        limit: Limit,
        rivals: Rivals,
    ) -> Vec<Rule> {
        let rules = self.rival_rules(tree, rows, rivals.count);
        let sample_size = (SAMPLE_PER_LEAF * tree.leaf_count()).max(rivals.least_sample);
        let step = (rows.len() / sample_size).max(1);
        let is_cheap = step == 1 && rivals.change == Change::Nothing && rivals.nested_levels == 0;
        if rules.len() <= rivals.finalists || is_cheap {
            return rules;
        }
        let (sample, search) =
            (rows.iter().copied().step_by(step).collect::<Vec<_>>(), self.sampled(step));
        let score = |rule: &Rule| {
            let grown = search.roll_out(rule, &sample, limit, rivals);
            let refitted = match rivals.change {
                Change::Nothing => grown,
                change => search.refit(&grown, &sample, change),
            };
            // Refitting may have moved the rule's threshold to a better place.
            (search.score(&refitted), *refitted.rule().unwrap_or(rule))
        };
        best_rules(rules.par_iter().map(score).collect(), rivals.finalists)
    }

    fn two_level_rules(&self, tree: &SearchNode, rows: &[u32], count: usize) -> Vec<Rule> {
        let histogram = Histogram::of(self, rows);
        let (_, features) = self.ranked_cuts(&histogram, tree, EXHAUSTIVE_FEATURES);
        let best = |&feature: &usize| self.best_over_two_levels(feature, rows, &histogram);
        best_rules(features.par_iter().filter_map(best).collect(), count)
    }

    /// Each feature's best cut by falling gain, and the first `count` features in that order.
    fn ranked_cuts(
        &self,
        histogram: &Histogram,
        tree: &SearchNode,
        count: usize,
    ) -> (Vec<Cut>, Vec<usize>) {
        let mut cuts: Vec<_> = histogram.cuts(self, &tree.sums, false).collect();
        cuts.sort_by(|a, b| b.gain.total_cmp(&a.gain));
        let gaining = || cuts.iter().map(|cut| cut.feature);
        let others =
            (0..self.matrix.features.len()).filter(|&feature| gaining().all(|it| it != feature));
        let features = gaining().chain(others).take(count).collect();
        (cuts, features)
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
        let (cuts, features) = self.ranked_cuts(&histogram, tree, count);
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

/// The `count` distinct rules with the highest scores, and the earliest among equals.
fn best_rules(mut scored: Vec<(f64, Rule)>, count: usize) -> Vec<Rule> {
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut rules = Vec::with_capacity(count);
    for (_, rule) in scored {
        if rules.len() < count && !rules.contains(&rule) {
            rules.push(rule);
        }
    }
    rules
}
