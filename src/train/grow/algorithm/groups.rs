//! A column's values in a node, as groups that can be joined until each is a branch.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::iter::successors;

use crate::data::ColumnId;
use crate::model::{Branch, Test};
use crate::plan::{Direction, MissingPolicy};
use crate::train::grow::columns::SIZE_SLACK;
use crate::train::grow::criterion::{SumLayout, add_sums};
use crate::train::grow::search::{Bins, Candidate, NodeRows, midpoint, sort_by_score};

/// Among more unordered groups than this, pairs are too many to compare. They are then lined up by
/// their mean targets or class shares, and only neighbours join.
pub(super) const MOST_PAIRED: usize = 128;

/// Under `missing = "fractional"` each missing value becomes a sample in every branch. A split may
/// make this many per sample of its node, or [`FEW_FRAGMENTS`] in all.
const FRAGMENTS_PER_SAMPLE: usize = 64;
const FEW_FRAGMENTS: usize = 1 << 20;

/// A group is known by the position of its first value.
pub(super) type GroupId = usize;

/// How unlike two groups are.
pub(super) trait Distance: Fn(&Groups, GroupId, GroupId) -> f64 {}

impl<F: Fn(&Groups, GroupId, GroupId) -> f64> Distance for F {}

#[derive(Clone)]
pub(super) struct Groups {
    column: ColumnId,
    pub layout: SumLayout,
    is_ordered: bool,
    most_paired: usize,
    values: Vec<GroupedValue>,
    /// For each value, the sums of the group that it leads.
    sums: Vec<f64>,
    count: usize,
    /// The missing values, while they are a group by themselves. They may join any other.
    floating: Option<GroupId>,
}

/// A value, and the group that it leads until that joins an earlier one.
#[derive(Clone, Copy)]
struct GroupedValue {
    /// NaN for the missing values.
    value: f64,
    size: f64,
    /// Σ weight·(target − centre)², where a test needs it.
    squares: f64,
    joined: Option<GroupId>,
    previous: Option<GroupId>,
    next: Option<GroupId>,
}

impl Groups {
    /// A group per value, and one for the missing values if the policy lets them choose a branch.
    pub fn new(node: &NodeRows, column: ColumnId, bins: &Bins, most_paired: usize) -> Self {
        let is_ordered = node.context.is_ordered(column);
        let mut order =
            if node.rules().learns_missing { bins.occupied } else { bins.known() }.to_vec();
        if !is_ordered && order.len() > most_paired {
            sort_by_score(bins, &mut order);
        }
        let values: Vec<GroupedValue> = (order.iter().enumerate())
            .map(|(id, &bin)| GroupedValue {
                value: if Some(bin) == bins.missing() { f64::NAN } else { bins.value(bin) },
                size: bins.size(bin),
                squares: 0.0,
                joined: None,
                previous: id.checked_sub(1),
                next: Some(id + 1).filter(|&next| next < order.len()),
            })
            .collect();
        let mut sums = Vec::with_capacity(order.len() * bins.layout.stride());
        order.iter().for_each(|&bin| sums.extend_from_slice(bins.sums(bin)));
        let floating = values.iter().position(|entry| entry.value.is_nan());
        Self {
            column,
            layout: bins.layout,
            is_ordered,
            most_paired,
            values,
            sums,
            count: order.len(),
            floating,
        }
    }

    /// Notes each value's sum of squares, before any are joined.
    pub fn set_squares(&mut self, of_value: impl Fn(f64) -> f64) {
        self.values.iter_mut().for_each(|entry| entry.squares = of_value(entry.value));
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn has_lone_missing(&self) -> bool {
        self.floating.is_some()
    }

    pub fn ids(&self) -> impl Iterator<Item = GroupId> + Clone {
        successors((self.count > 0).then_some(0), |&id| self.values[id].next)
    }

    pub fn sums(&self, id: GroupId) -> &[f64] {
        &self.sums[id * self.layout.stride()..][..self.layout.stride()]
    }

    pub fn weight(&self, id: GroupId) -> f64 {
        self.layout.weight(self.sums(id))
    }

    pub fn size(&self, id: GroupId) -> f64 {
        self.values[id].size
    }

    pub fn squares(&self, id: GroupId) -> f64 {
        self.values[id].squares
    }

    pub fn reaches(&self, id: GroupId, min_size: f64) -> bool {
        self.size(id) + SIZE_SLACK >= min_size
    }

    /// Whether there are several groups, yet few enough to share the node's missing values among.
    pub fn can_be_branches(&self, node: &NodeRows) -> bool {
        let are_too_many = || {
            let samples = node.samples.len();
            let missing = (0..samples)
                .filter(|&position| node.value_at(self.column, position).is_nan())
                .count();
            missing * self.count > (FRAGMENTS_PER_SAMPLE * samples).max(FEW_FRAGMENTS)
        };
        let shares_missing = node.context.plan.growing.missing == MissingPolicy::Fractional;
        self.count > 1 && !(shares_missing && self.count > FRAGMENTS_PER_SAMPLE && are_too_many())
    }

    /// Returns the joint group, which is the earlier of the two.
    pub fn join(&mut self, one: GroupId, other: GroupId) -> GroupId {
        let (kept, gone, stride) = (one.min(other), one.max(other), self.layout.stride());
        let (before, after) = self.sums.split_at_mut(gone * stride);
        add_sums(&mut before[kept * stride..][..stride], &after[..stride]);
        let GroupedValue { size, squares, previous, next, .. } = self.values[gone];
        self.values[kept].size += size;
        self.values[kept].squares += squares;
        self.values[gone].joined = Some(kept);
        if let Some(previous) = previous {
            self.values[previous].next = next;
        }
        if let Some(next) = next {
            self.values[next].previous = previous;
        }
        self.floating = self.floating.filter(|&missing| missing != kept && missing != gone);
        self.count -= 1;
        kept
    }

    /// Joins the closest pair, again and again, while over `fewest` groups remain and it is
    /// closer than `limit`.
    pub fn join_closest(&mut self, fewest: usize, limit: f64, distance: &impl Distance) {
        // An entry is out of date if either group has changed since the count that it notes.
        let (mut queue, mut changed_at) = (BinaryHeap::new(), vec![self.count; self.values.len()]);
        let mut fresh: Vec<GroupId> = self.ids().collect();
        while self.count > fewest {
            for &id in &fresh {
                // When all are fresh, each pair would come up twice.
                for partner in self.partners(id).filter(|&partner| fresh.len() == 1 || partner > id)
                {
                    let pair = (id.min(partner), id.max(partner));
                    let apart = distance(self, pair.0, pair.1);
                    if apart < limit {
                        queue.push(Reverse((rounded(apart), pair, self.count)));
                    }
                }
            }
            let is_current = |id: GroupId, noted: usize| noted <= changed_at[id];
            let mut entries = std::iter::from_fn(|| queue.pop());
            let closest = entries.find(|Reverse((_, (a, b), noted))| {
                is_current(*a, *noted) && is_current(*b, *noted)
            });
            let Some(Reverse((_, (kept, gone), _))) = closest else { break };
            self.join(kept, gone);
            (changed_at[kept], changed_at[gone]) = (self.count, 0);
            fresh.clear();
            if self.count == self.most_paired {
                fresh.extend(self.ids());
            } else {
                fresh.push(kept);
            }
        }
    }

    /// Joins each group that cannot be a branch to its closest partner, the smallest first.
    pub fn join_unfit(
        &mut self,
        is_fit: impl Fn(&Self, GroupId) -> bool,
        distance: &impl Distance,
    ) {
        let entry = |groups: &Self, id| {
            (!is_fit(groups, id)).then(|| Reverse((rounded(groups.size(id)), id)))
        };
        let mut queue: BinaryHeap<_> = self.ids().filter_map(|id| entry(self, id)).collect();
        while let Some(popped @ Reverse((_, id))) = queue.pop() {
            if self.values[id].joined.is_none() && entry(self, id) == Some(popped) {
                let Some(joint) = self.join_to_closest(id, distance) else { break };
                queue.extend(entry(self, joint));
            }
        }
    }

    /// Under `missing = "learn"` the missing values join the group that they resemble most, unless
    /// the only split is between them and it.
    pub fn place_missing(&mut self, node: &NodeRows, distance: &impl Distance) {
        let must_join = node.context.plan.growing.missing == MissingPolicy::Learn && self.count > 2;
        if let Some(missing) = self.floating.filter(|_| must_join) {
            self.join_to_closest(missing, distance);
        }
    }

    /// Joins neighbours whose means go against the column's monotone constraint, if it has one.
    pub fn pool_violators(&mut self, node: &NodeRows) {
        let Some(direction) = node.context.direction(self.column) else { return };
        let mut current = self.ids().nth(1);
        while let Some(id) = current.filter(|&id| Some(id) != self.floating) {
            let violated = self.values[id].previous.filter(|&previous| {
                let rise = self.layout.mean(self.sums(id)) - self.layout.mean(self.sums(previous));
                if direction == Direction::Increasing { rise < 0.0 } else { rise > 0.0 }
            });
            current = match violated {
                Some(previous) => Some(self.join(previous, id)),
                None => self.values[id].next,
            };
        }
    }

    /// The split with a branch per group. With `sets_absent_apart`, the levels that no row here
    /// has share an empty branch.
    pub fn candidate(&self, node: &NodeRows, gain: f64, sets_absent_apart: bool) -> Candidate {
        let mut leaders: Vec<GroupId> = Vec::with_capacity(self.values.len());
        for (id, entry) in self.values.iter().enumerate() {
            leaders.push(entry.joined.map_or(id, |earlier| leaders[earlier]));
        }
        let (missing, mut known): (Vec<_>, Vec<_>) = self
            .values
            .iter()
            .map(|entry| entry.value)
            .zip(leaders)
            .partition(|(value, _)| value.is_nan());
        known.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));

        // Branches go in order of their lowest values.
        let (mut branches, mut branch_of) = (0, vec![None; self.values.len()]);
        let mut new_branch = || {
            branches += 1;
            branches - 1
        };
        let known: Vec<(f64, Branch)> = known
            .iter()
            .map(|&(value, id)| (value, *branch_of[id].get_or_insert_with(&mut new_branch)))
            .collect();
        let schema = &node.context.data.schema;
        let test = if self.is_ordered {
            let lasts = known.windows(2).filter(|two| two[0].1 != two[1].1).map(|two| two[0].0);
            // A value stands for all of its bin that lie below it, so it is the bound itself.
            let bounds: Box<[f64]> = lasts.map(|last| midpoint(last, last, schema.float)).collect();
            if let [bound] = *bounds { Test::AtMost(bound) } else { Test::Cuts(bounds) }
        } else {
            let has_absent = Some(known.len()) < schema.columns[self.column].kind.level_count();
            Test::Groups {
                levels: known.iter().map(|&(level, branch)| (level as u32, branch)).collect(),
                other: (sets_absent_apart && has_absent).then(&mut new_branch),
            }
        };
        let missing = missing.first().map(|&(_, id)| branch_of[id].unwrap_or_else(&mut new_branch));
        Candidate {
            column: self.column,
            test,
            order: None,
            last_code: None,
            branches,
            missing,
            gain,
        }
    }

    fn join_to_closest(&mut self, id: GroupId, distance: &impl Distance) -> Option<GroupId> {
        let closest = self
            .partners(id)
            .min_by_key(|&partner| (rounded(distance(self, id, partner)), partner))?;
        Some(self.join(id, closest))
    }

    /// The groups that one may join.
    fn partners(&self, id: GroupId) -> impl Iterator<Item = GroupId> {
        let joins_any =
            Some(id) == self.floating || (!self.is_ordered && self.count <= self.most_paired);
        let near = [self.values[id].previous, self.values[id].next, self.floating];
        let any = self.ids().take(if joins_any { self.count } else { 0 });
        any.chain(near.into_iter().flatten().filter(move |_| !joins_any))
            .filter(move |&other| other != id)
    }
}

/// Orders numbers as they are ordered, but for their last bits, so that rounding breaks no tie.
fn rounded(number: f64) -> u64 {
    (number.max(0.0).abs().to_bits() + (1 << 19)) >> 20
}
