//! C5.0's splits of a category into groups of levels, as Quinlan (1993, chapter 7) describes them.

use super::Search;
use super::by_gain::Offer;
use super::c45::has_two_branches;
use super::groups::{GroupId, Groups};
use super::significance::ln_partitions;
use crate::data::ColumnId;
use crate::plan::Growing;
use crate::train::grow::search::NodeRows;

/// Joining by gain ratio takes cubic time, so more levels than this are first joined where that
/// loses the least gain.
const MOST_GROUPS: usize = 32;

impl Search<'_> {
    pub(super) fn c50_category(&mut self, column: ColumnId) -> Option<Offer> {
        let mut groups = self.groups(column, MOST_GROUPS)?;
        let levels = groups.count();
        groups.join_closest(MOST_GROUPS, f64::INFINITY, &self.gain_lost());
        for (one, other) in best_joins(self.node, groups.clone())? {
            groups.join(one, other);
        }
        let bits = ln_partitions(levels, groups.count()) / std::f64::consts::LN_2;
        let offer = Offer::of_groups(self.node, groups);
        // Among so many groupings some gain by chance, so the choice is charged as a threshold is.
        let kind = &self.node.context.data.schema.columns[column].kind;
        if kind.level_count() > Some(Growing::MOST_LABELS_EXACT) {
            offer.charged(self.node, bits)
        } else {
            Some(offer)
        }
    }
}

/// Two groups, and what joining them would take from the gain and from the split information.
struct Pair {
    ids: (GroupId, GroupId),
    gain: f64,
    information: f64,
}

/// Keeps joining the pair that leaves the best gain ratio. Returns the joins that led to the best
/// usable grouping on the way, the coarser on a tie.
fn best_joins(node: &NodeRows, mut groups: Groups) -> Option<Vec<(GroupId, GroupId)>> {
    if groups.count() < 2 {
        return None;
    }
    let pair = |groups: &Groups, a: GroupId, b: GroupId| {
        let (x_log_x, weights) = (&node.context.x_log_x, [groups.weight(a), groups.weight(b)]);
        let information =
            x_log_x.of(weights[0] + weights[1]) - x_log_x.of(weights[0]) - x_log_x.of(weights[1]);
        Pair { ids: (a, b), gain: node.gain_lost(groups.sums(a), groups.sums(b)), information }
    };
    let mut gain = node.gain(groups.ids().map(|id| groups.sums(id)));
    let mut information = node.split_information(groups.ids().map(|id| groups.weight(id)));
    let mut pairs: Vec<Pair> = Vec::new();
    for b in groups.ids() {
        pairs.extend(groups.ids().take_while(|&a| a < b).map(|a| pair(&groups, a, b)));
    }
    let (slack, mut joins, mut best) = (node.summary.slack(), Vec::new(), None);
    loop {
        if has_two_branches(&groups, node.context)
            && best.is_none_or(|(ratio, _)| (gain + slack) / information >= ratio)
        {
            best = Some((gain / information, joins.len()));
        }
        if groups.count() <= 2 {
            break;
        }
        let (mut chosen, mut ratio) = (&pairs[0], f64::NEG_INFINITY);
        for pair in &pairs {
            if gain - pair.gain - slack > ratio * (information - pair.information) {
                (chosen, ratio) = (pair, (gain - pair.gain) / (information - pair.information));
            }
        }
        let (a, b) = chosen.ids;
        (gain, information) = (gain - chosen.gain, information - chosen.information);
        joins.push((a, b));
        let joint = groups.join(a, b);
        pairs.retain(|Pair { ids, .. }| ![a, b].contains(&ids.0) && ![a, b].contains(&ids.1));
        pairs.extend(groups.ids().filter(|&id| id != joint).map(|id| pair(&groups, id, joint)));
    }
    joins.truncate(best?.1);
    Some(joins)
}
