//! The conditions on the way to each node, merged by column.

use super::Subject;
use crate::model::{Condition, Missing, NodeId, Values};

/// A node, and how a row gets there. A row that meets `path` goes there whole, so gaps count only
/// where they have a branch of their own choosing, and not where they are blended or rerouted.
pub(super) struct Arrival<'a> {
    pub node: NodeId,
    pub depth: usize,
    /// Whether the walk stops here: at a leaf, or at the depth asked for.
    pub is_end: bool,
    /// One condition per column, in the order that the columns are first asked about.
    pub path: &'a [Condition],
    /// The last branch alone, less what the branches above it have ruled out.
    pub branch: Option<Condition>,
}

/// A split whose children are being visited.
struct Fork {
    remaining: std::vec::IntoIter<(NodeId, Condition)>,
    /// Where its column is in the path, and what stood there before.
    slot: usize,
    earlier: Option<Condition>,
}

/// Visits the nodes down to `max_depth`, in preorder.
pub(super) fn walk(subject: Subject, max_depth: Option<usize>, mut visit: impl FnMut(Arrival)) {
    let (mut path, mut forks) = (Vec::<Condition>::new(), Vec::<Fork>::new());
    let mut next = Some((0, None));
    while let Some((node, branch)) = next.take() {
        let depth = forks.len();
        let split = subject.tree.split(node).filter(|_| max_depth != Some(depth));
        visit(Arrival { node, depth, is_end: split.is_none(), path: &path, branch });
        if let Some(split) = split {
            let conditions = split.conditions_where(subject.schema, |branch| {
                split.missing == Missing::Branch(branch)
            });
            let remaining: Vec<_> = subject.tree.children(node).zip(conditions).collect();
            let slot = path.iter().position(|earlier| earlier.column == split.column);
            let slot = slot.unwrap_or(path.len());
            forks.push(Fork {
                remaining: remaining.into_iter(),
                slot,
                earlier: path.get(slot).cloned(),
            });
        }
        while let (None, Some(fork)) = (&next, forks.last_mut()) {
            match (fork.remaining.next(), &fork.earlier) {
                (Some((child, own)), Some(earlier)) => {
                    path[fork.slot] = earlier.and(&own);
                    next = Some((child, Some(within(own, &path[fork.slot], subject))));
                }
                (Some((child, own)), None) => {
                    path.truncate(fork.slot);
                    path.push(own.clone());
                    next = Some((child, Some(own)));
                }
                (None, _) => {
                    match fork.earlier.take() {
                        Some(earlier) => path[fork.slot] = earlier,
                        None => path.truncate(fork.slot),
                    }
                    forks.pop();
                }
            }
        }
    }
}

/// A branch's `own` condition without the gaps and levels that cannot get that far, where leaving
/// them out makes it shorter.
fn within(own: Condition, merged: &Condition, subject: Subject) -> Condition {
    let count = subject.schema.columns[own.column].kind.level_count().unwrap_or(0);
    let spelt = |levels: &[u32]| levels.len().min(count - levels.len());
    match (&own.values, &merged.values) {
        (Values::Levels(all), Values::Levels(possible))
            if !possible.is_empty() && spelt(possible) <= spelt(all).max(3) =>
        {
            merged.clone()
        }
        _ => Condition { missing: merged.missing, ..own },
    }
}
