//! ID3 (Quinlan 1986): a branch for each value. A value with too few rows for a leaf shares the
//! branch that it resembles most.

use super::Search;
use super::by_gain::{Division, Offer};
use super::groups::{Groups, MOST_PAIRED};
use crate::data::ColumnId;
use crate::plan::Criterion;
use crate::train::grow::criterion::median;
use crate::train::grow::search::NodeRows;

impl Search<'_> {
    pub(super) fn id3(&mut self, column: ColumnId) -> Option<Offer> {
        let node = self.node;
        let mut groups = self.groups(column, MOST_PAIRED)?;
        let needs_counts = node.criterion() == Criterion::Poisson;
        let is_fit = |groups: &Groups, id| {
            groups.reaches(id, node.context.min_size())
                && (!needs_counts || groups.sums(id)[0] > 0.0)
        };
        groups.join_unfit(is_fit, &self.gain_lost());
        groups.pool_violators(node);
        groups.can_be_branches(node).then(|| {
            if node.is_by_median() {
                Offer::new(gain_by_medians(node, &groups), Division::Groups(groups))
            } else {
                Offer::of_groups(node, groups)
            }
        })
    }
}

fn gain_by_medians(node: &NodeRows, groups: &Groups) -> f64 {
    let absolute_error = |mut targets: Vec<(f64, f64)>| {
        targets.sort_by(|a, b| a.0.total_cmp(&b.0));
        let median = median(&targets);
        targets.iter().map(|(target, weight)| weight * (target - median).abs()).sum::<f64>()
    };
    let split = groups.candidate(node, 0.0, false);
    let mut branches = vec![Vec::new(); split.branches as usize];
    for (position, branch) in node.placed(&split) {
        branches[branch].push((node.samples[position].target, node.samples[position].weight));
    }
    absolute_error(branches.concat()) - branches.into_iter().map(absolute_error).sum::<f64>()
}
