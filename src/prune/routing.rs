//! Sends many rows down a tree together, which reads each split once.

use crate::data::{Dataset, Rows};
use crate::model::{Gap, NodeId, Route, Split, Tree};

/// A draw, or the part of it that blended gaps have sent this way.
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

/// A node's rows, sorted by branch.
pub(super) struct Division {
    pub branches: Vec<Vec<Portion>>,
    /// The rows whose gap is to be blended.
    pub gaps: Vec<Portion>,
}

impl Division {
    pub fn of(portions: &[Portion], split: &Split, data: &Dataset) -> Self {
        let gap = split.branches as usize;
        let mut counts = vec![0; gap + 1];
        let route = |portion: &Portion| {
            let branch = match split.route(data.cells(portion.row as usize)) {
                Route::One(branch) => branch,
                Route::Shared(_) => split.branches,
            };
            counts[branch as usize] += 1;
            branch
        };
        let routes: Vec<_> = portions.iter().map(route).collect();
        let mut branches: Vec<_> = counts.into_iter().map(Vec::with_capacity).collect();
        for (&portion, branch) in portions.iter().zip(routes) {
            branches[branch as usize].push(portion);
        }
        let gaps = branches.swap_remove(gap);
        Self { branches, gaps }
    }

    /// Adds to each branch its share of the gaps.
    pub fn blend(&mut self, shares: &[f64]) {
        for (branch, share) in self.branches.iter_mut().zip(shares).filter(|(_, s)| **s > 0.0) {
            branch
                .extend(self.gaps.iter().map(|gap| Portion { weight: gap.weight * share, ..*gap }));
        }
    }
}

/// Visits every node that some row reaches, parents first, with the rows that reach it.
pub(super) fn descend(tree: &Tree, rows: Rows, mut visit: impl FnMut(NodeId, &[Portion])) {
    let mut waiting = vec![(0, portions(rows))];
    while let Some((node, portions)) = waiting.pop() {
        visit(node, &portions);
        let Some(split) = tree.split(node) else { continue };
        let mut division = Division::of(&portions, split, rows.data);
        if let Gap::Blend(shares) = &split.gap {
            division.blend(shares);
        }
        waiting.extend(tree.children(node).zip(division.branches).filter(|(_, p)| !p.is_empty()));
    }
}
