//! The conditions on the path from the root to each node, merged by column.

use super::Condition;
use crate::data::Schema;
use crate::model::{Missing, NodeId, Tree};

/// Which branches of a split count as taking its missing values.
#[derive(Clone, Copy)]
pub(crate) enum MissingValues {
    /// Every branch that one can reach: always, in part, or by a surrogate.
    Anywhere,
    /// Only a branch that takes all of them, so that no row meets the conditions of two leaves.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    OnTheirOwnBranch,
}

/// A node, and how a row gets there.
#[cfg_attr(not(feature = "cli"), expect(dead_code))]
pub(crate) struct Arrival<'a> {
    pub node: NodeId,
    pub depth: usize,
    /// Whether the walk goes no deeper: the node is a leaf, or is at the depth asked for.
    pub is_end: bool,
    /// One condition for each column, in the order that the path first tests the columns.
    pub path: &'a [Condition],
    /// The condition of the last branch alone. The root has none.
    pub branch: Option<&'a Condition>,
    /// The entry of `path` for the column that the last branch tests.
    pub narrowed: Option<&'a Condition>,
}

/// A split whose children are being visited.
struct Fork {
    remaining: std::vec::IntoIter<(NodeId, Condition)>,
    /// Where its column is in the path, and the condition that stood there before the split.
    slot: usize,
    earlier: Option<Condition>,
}

impl Tree {
    /// Visits the nodes down to `max_depth`, in preorder.
    pub fn walk_paths(
        &self,
        schema: &Schema,
        missing: MissingValues,
        max_depth: Option<usize>,
        mut visit: impl FnMut(Arrival),
    ) {
        let (mut path, mut forks) = (Vec::<Condition>::new(), Vec::<Fork>::new());
        let mut next = Some((0, None));
        while let Some((node, branch)) = next.take() {
            let depth = forks.len();
            let split = self.split(node).filter(|_| max_depth != Some(depth));
            visit(Arrival {
                node,
                depth,
                is_end: split.is_none(),
                path: &path,
                branch: Option::as_ref(&branch),
                narrowed: forks.last().map(|fork| &path[fork.slot]),
            });
            if let Some(split) = split {
                let conditions = match missing {
                    MissingValues::Anywhere => split.conditions(schema),
                    MissingValues::OnTheirOwnBranch => split.conditions_where(schema, |branch| {
                        split.missing == Missing::Branch(branch)
                    }),
                };
                let remaining = self.children(node).zip(conditions).collect::<Vec<_>>().into_iter();
                let slot = path.iter().position(|earlier| earlier.column == split.column);
                let slot = slot.unwrap_or(path.len());
                forks.push(Fork { remaining, slot, earlier: path.get(slot).cloned() });
            }
            while let (None, Some(fork)) = (&next, forks.last_mut()) {
                match &fork.earlier {
                    Some(earlier) => path[fork.slot].clone_from(earlier),
                    None => path.truncate(fork.slot),
                }
                let Some((child, own)) = fork.remaining.next() else {
                    forks.pop();
                    continue;
                };
                match path.get_mut(fork.slot) {
                    Some(merged) => *merged = merged.and(&own),
                    None => path.push(own.clone()),
                }
                next = Some((child, Some(own)));
            }
        }
    }
}
