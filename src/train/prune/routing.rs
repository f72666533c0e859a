//! Sends many rows down a tree together, which reads each split once.

use crate::data::{Dataset, Rows};
use crate::model::{Branch, Missing, NodeId, Route, Split, Test, Tree};

/// A draw, or the part of it that reaches a node after missing values were blended.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Portion {
    pub row: u32,
    /// Its position among the draws.
    pub draw: u32,
    pub weight: f64,
}

pub(super) fn portions(rows: Rows) -> Vec<Portion> {
    let draws = (0..).zip(rows.draws);
    draws
        .map(|(position, draw)| Portion { row: draw.row, draw: position, weight: draw.weight })
        .collect()
}

/// Each portion with its row's cell. Fetching all cells first lets their cache misses overlap.
pub(super) fn with_cells(
    portions: &[Portion],
    column: &[f64],
) -> impl Iterator<Item = (Portion, f64)> {
    let cells: Vec<_> = portions.iter().map(|portion| column[portion.row as usize]).collect();
    portions.iter().copied().zip(cells)
}

/// A node's rows, sorted by branch.
pub(super) struct Partition {
    pub branches: Vec<Vec<Portion>>,
    /// The rows whose value is missing, and which are to go down every branch.
    pub blended: Vec<Portion>,
}

impl Partition {
    pub fn of(portions: &[Portion], split: &Split, data: &Dataset) -> Self {
        // Each kind of test gets a loop of its own, so that the loop has no unpredictable jump.
        match (&split.test, data.schema.columns[split.column].kind.level_count()) {
            (&Test::AtMost(threshold), _) => {
                Self::by(portions, split, data, |value| Test::AtMost(threshold).branch(value))
            }
            (test, Some(levels)) if levels < portions.len() => {
                let table: Vec<_> = (0..levels).map(|level| test.branch(level as f64)).collect();
                let look_up = |value: f64| table[value as u32 as usize].filter(|_| !value.is_nan());
                Self::by(portions, split, data, look_up)
            }
            (test, _) => Self::by(portions, split, data, |value| test.branch(value)),
        }
    }

    fn by(
        portions: &[Portion],
        split: &Split,
        data: &Dataset,
        test: impl Fn(f64) -> Option<Branch>,
    ) -> Self {
        let mut blended = Vec::new();
        let routed =
            with_cells(portions, &data.columns[split.column]).filter_map(|(portion, cell)| {
                let branch = test(cell);
                Some((
                    portion,
                    branch.or_else(|| route_missing(portion, split, data, &mut blended))?,
                ))
            });
        let branches = if split.branches == 2 {
            in_two(routed, portions.len())
        } else {
            let mut branches = vec![Vec::new(); split.branches as usize];
            routed.for_each(|(portion, branch)| branches[branch as usize].push(portion));
            branches
        };
        Self { branches, blended }
    }

    /// Each branch's share of the weight of the rows with a value, counting what it already `held`.
    pub fn known_shares(&self, held: impl Fn(usize) -> f64) -> Vec<f64> {
        let weight = |(branch, rows): (_, &Vec<Portion>)| {
            rows.iter().fold(held(branch), |sum, portion| sum + portion.weight)
        };
        let weights: Vec<_> = self.branches.iter().enumerate().map(weight).collect();
        let total: f64 = weights.iter().sum();
        weights.into_iter().map(|weight| weight / total).collect()
    }

    /// Adds to each branch its share of the blended rows.
    pub fn blend(&mut self, shares: &[f64]) {
        for (branch, share) in self.branches.iter_mut().zip(shares).filter(|(_, s)| **s > 0.0) {
            branch.extend(
                self.blended.iter().map(|row| Portion { weight: row.weight * share, ..*row }),
            );
        }
    }
}

/// The branch of a row that the split's test cannot answer; none if it joins the `blended`.
#[cold]
fn route_missing(
    portion: Portion,
    split: &Split,
    data: &Dataset,
    blended: &mut Vec<Portion>,
) -> Option<Branch> {
    if let Route::One(branch) = split.route(data.cells(portion.row as usize)) {
        return Some(branch);
    }
    blended.push(portion);
    None
}

/// Fills one list from both ends. To avoid a jump, each row is written at both ends, and only the
/// end that it belongs to moves on.
fn in_two(routed: impl Iterator<Item = (Portion, Branch)>, most: usize) -> Vec<Vec<Portion>> {
    let mut first = vec![Portion::default(); most];
    let (mut front, mut back) = (0, most);
    for (portion, branch) in routed {
        (first[front], first[back - 1]) = (portion, portion);
        front += 1 - branch as usize;
        back -= branch as usize;
    }
    let second = first[back..].iter().rev().copied().collect();
    first.truncate(front);
    // Otherwise a very deep tree would hold room for all rows at every level.
    first.shrink_to(4 * front + 16);
    vec![first, second]
}

/// Visits every node that some row reaches, parents first, with the rows that reach it.
pub(super) fn descend(tree: &Tree, rows: Rows, mut visit: impl FnMut(NodeId, &[Portion])) {
    let mut waiting = vec![(0, portions(rows))];
    while let Some((node, portions)) = waiting.pop() {
        visit(node, &portions);
        let Some(split) = tree.split(node) else { continue };
        let mut partition = Partition::of(&portions, split, rows.data);
        if let Missing::Blend(shares) = &split.missing {
            partition.blend(shares);
        }
        waiting.extend(tree.children(node).zip(partition.branches).filter(|(_, p)| !p.is_empty()));
    }
}
