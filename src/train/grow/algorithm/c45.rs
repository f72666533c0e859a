//! C4.5 (Quinlan 1993), with the charge for choosing a threshold from its eighth release
//! (Quinlan 1996).

use super::Search;
use super::by_gain::{Division, Offer};
use super::groups::{Groups, MOST_PAIRED};
use crate::data::ColumnId;
use crate::model::Tree;
use crate::plan::Criterion;
use crate::train::grow::search::{GrowContext, SplitRules};

/// Each side of a threshold needs this share of an average class's rows, but never over
/// [`AMPLE_SIDE`] on that account.
const LEAST_SIDE_SHARE: f64 = 0.1;
const AMPLE_SIDE: f64 = 25.0;

/// A category with this many levels per training row has a high gain by chance alone.
const MANY_LEVELS_PER_ROW: f64 = 0.3;

/// In errors: a subtree must save more than this on the training rows.
const LEAST_SAVING: f64 = 0.001;

impl Search<'_> {
    pub(super) fn c45_threshold(&mut self, column: ColumnId) -> Option<Offer> {
        let (node, rules) = (self.node, self.node.rules());
        let stats = &node.summary.stats;
        let scored_size = if node.encoded(column).has_missing && !rules.learns_missing {
            let known = (0..node.samples.len())
                .filter(|&position| !node.value_at(column, position).is_nan());
            known.map(|position| node.size_at(position)).sum()
        } else if node.counts_sizes {
            stats.rows
        } else {
            stats.weight
        };
        let by_share = LEAST_SIDE_SHARE * scored_size / node.context.data.schema.width() as f64;
        let min_size = rules.min_size.max(by_share.min(AMPLE_SIDE));
        let rules = SplitRules { bar: rules.slack, min_size, counts_cuts: true, ..rules };
        let split = self.in_two(column, &rules)?;
        let bits = libm::log2(split.cut.cuts.max(1) as f64);
        Offer::new(split.cut.gain, Division::InTwo(split)).charged(node, bits)
    }

    pub(super) fn c45_category(&mut self, column: ColumnId) -> Option<Offer> {
        let context = self.node.context;
        let groups = self.groups(column, MOST_PAIRED)?;
        if !has_two_branches(&groups, context) || !groups.can_be_branches(self.node) {
            return None;
        }
        let is_many_valued = |&column: &ColumnId| {
            let levels = context.data.schema.columns[column].kind.level_count().unwrap_or(0);
            !context.is_ordered(column) && levels as f64 >= MANY_LEVELS_PER_ROW * context.size
        };
        let counts_in_average =
            !is_many_valued(&column) || context.tie_order.iter().all(is_many_valued);
        Some(Offer { counts_in_average, ..Offer::of_groups(self.node, groups) })
    }
}

/// C4.5 asks `min_samples_leaf` of only two branches.
pub(super) fn has_two_branches(groups: &Groups, context: &GrowContext) -> bool {
    groups.ids().filter(|&id| groups.reaches(id, context.min_size())).nth(1).is_some()
}

/// The tree without the subtrees that make no fewer training errors than a leaf would.
pub(super) fn collapsed(tree: &Tree) -> Tree {
    let mut errors: Vec<f64> = tree.nodes().iter().map(|node| node.stats.error).collect();
    for node in (0..tree.len()).rev().filter(|&node| !tree.is_leaf(node)) {
        errors[node] = tree.children(node).map(|child| errors[child]).sum();
    }
    // Costs and class weights change what one error amounts to.
    let root = tree.stats(0);
    let wrong_rows = root.rows * Criterion::Error.impurity(&tree.totals(0));
    let least_saving = LEAST_SAVING * root.error / wrong_rows;
    tree.pruned(|node| errors[node] >= tree.stats(node).error - least_saving)
}
