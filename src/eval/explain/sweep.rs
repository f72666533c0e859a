//! One pass over one tree that credits a block of rows.
//!
//! For a leaf, let z be the share of training weight, and o the share of the row, that passes all
//! of its path's splits on one column, and let g(u) = z + u·(o − z). The leaf credits that column with
//!
//! ```text
//! value · ∫₀¹ (o − z) / g(u) · Π g(u) du        (the product runs over the path's columns)
//! ```
//!
//! At fixed quadrature points the product is carried down the tree, each branch replacing its
//! column's factor, and value × product is summed back up. Each branch then credits its column once
//! for all the leaves below it, with its change to (o − z) / g. That is O(leaves × depth) per row.
//! Unless a missing value was blended, o is 0 or 1, so the divisions are done per branch and not per row.

use std::array::from_fn;

use crate::data::ColumnId;
use crate::model::{Branch, NodeId, Route, Tree};

/// How many rows share a pass.
pub(super) const BLOCK: usize = 64;

/// In place of a branch, for a row that goes down several.
const BLENDED: Branch = Branch::MAX;

/// A node as a pass needs it, with the branch that leads to it.
#[derive(Clone, Copy, Default)]
pub(super) struct Edge {
    /// The root's is 0, and its other fields mean nothing.
    depth: usize,
    branch: Branch,
    column: ColumnId,
    /// The branch's share of its parent's weight.
    share: f64,
    /// The depth of the nearest branch above on the same column, or else 0.
    previous: usize,
}

/// A tree's edges in preorder, and the most columns on one path.
pub(super) fn edges(tree: &Tree, columns: usize) -> (Vec<Edge>, usize) {
    let mut edges = vec![Edge::default(); tree.len()];
    let mut latest = vec![0; columns];
    let mut path: Vec<Edge> = Vec::new();
    let (mut distinct, mut most) = (0, 0);
    for node in 0..tree.len() {
        let edge = edges[node];
        while let Some(left) = path.pop_if(|above| above.depth >= edge.depth) {
            latest[left.column] = left.previous;
            distinct -= usize::from(left.previous == 0);
        }
        if node > 0 {
            path.push(edge);
            latest[edge.column] = edge.depth;
            distinct += usize::from(edge.previous == 0);
            most = most.max(distinct);
        }
        let Some(split) = tree.split(node) else { continue };
        for (branch, (child, share)) in (0..).zip(tree.child_shares(node)) {
            let (depth, column) = (edge.depth + 1, split.column);
            edges[child] = Edge { depth, branch, column, share, previous: latest[column] };
        }
    }
    (edges, most)
}

/// Up to [`BLOCK`] rows, and their credits so far. Both lie column by column, `BLOCK` apart.
pub(super) struct RowBlock {
    pub rows: usize,
    pub cells: Vec<f64>,
    pub credits: Vec<f64>,
}

/// What a branch does to a row, at each of `N` points.
#[derive(Clone, Copy)]
struct Effect<const N: usize> {
    /// The column's new g over its old one.
    factor: [f64; N],
    /// The change in (o − z) / g, times the point's weight.
    credit: [f64; N],
}

/// A node on the current path, with an entry per row.
struct Frame<const N: usize> {
    node: NodeId,
    /// The z and o of the column whose branch leads here.
    cover: f64,
    follows: [f64; BLOCK],
    effects: Vec<Effect<N>>,
    effect_of: [u8; BLOCK],
    product: [[f64; N]; BLOCK],
    sum: [[f64; N]; BLOCK],
    /// Where the node's own split sends each row.
    route: [Branch; BLOCK],
    /// Whether a missing value was blended here or above.
    blends: bool,
}

/// The working memory of passes that take `N` quadrature points at a time.
#[derive(Default)]
pub(super) struct Sweeper<const N: usize> {
    frames: Vec<Frame<N>>,
}

impl<const N: usize> Sweeper<N> {
    /// Adds the tree's SHAP values to the block's credits. `rule` has a multiple of `N` points.
    pub fn sweep(
        &mut self,
        (tree, edges): (&Tree, &[Edge]),
        rule: &[(f64, f64)],
        value: impl Fn(NodeId) -> f64,
        block: &mut RowBlock,
    ) {
        for points in rule.as_chunks::<N>().0 {
            let mut open = 0;
            for (node, edge) in edges.iter().enumerate() {
                self.close(open, edge.depth.max(1), edges, block);
                if self.frames.len() == edge.depth {
                    self.frames.push(Frame::root());
                }
                let (above, rest) = self.frames.split_at_mut(edge.depth);
                let frame = &mut rest[0];
                frame.node = node;
                if let Some(parent) = above.last() {
                    frame.follow(edge, parent, &above[edge.previous], tree, points, block.rows);
                }
                match (above.last_mut(), tree.is_leaf(node)) {
                    (Some(parent), true) => {
                        frame.credit_leaf(parent, value(node), block.credits_of(edge.column));
                        open = edge.depth;
                    }
                    (parent, _) => {
                        frame.open(parent.as_deref(), tree, block);
                        open = edge.depth + 1;
                    }
                }
            }
            self.close(open, 1, edges, block);
        }
    }

    /// Of `open` frames, finishes all but the first `kept`.
    fn close(&mut self, open: usize, kept: usize, edges: &[Edge], block: &mut RowBlock) {
        for depth in (kept..open).rev() {
            let [.., parent, frame] = &mut self.frames[..=depth] else { return };
            let credits = block.credits_of(edges[frame.node].column);
            for (row, credit) in credits.iter_mut().enumerate().take(BLOCK) {
                frame.effect(row).settle(frame.sum[row], &mut parent.sum[row], credit);
            }
        }
    }
}

impl RowBlock {
    fn credits_of(&mut self, column: ColumnId) -> &mut [f64] {
        &mut self.credits[column * BLOCK..][..self.rows]
    }
}

impl<const N: usize> Frame<N> {
    fn root() -> Self {
        Self {
            node: 0,
            cover: 1.0,
            follows: [1.0; BLOCK],
            effects: Vec::new(),
            effect_of: [0; BLOCK],
            product: [[1.0; N]; BLOCK],
            sum: [[0.0; N]; BLOCK],
            route: [0; BLOCK],
            blends: false,
        }
    }

    #[inline]
    fn effect(&self, row: usize) -> &Effect<N> {
        &self.effects[usize::from(self.effect_of[row])]
    }

    /// Works out what `edge` does to each row, given the `earlier` branch on its column.
    fn follow(
        &mut self,
        edge: &Edge,
        parent: &Self,
        earlier: &Self,
        tree: &Tree,
        points: &[(f64, f64); N],
        rows: usize,
    ) {
        self.cover = earlier.cover * edge.share;
        self.blends = parent.blends;
        let effect = |old, new| Effect::new(points, edge.share, earlier.cover, old, new);
        self.effects.clear();
        self.effects.extend([effect(0.0, 0.0), effect(1.0, 0.0), effect(1.0, 1.0)]);
        for row in 0..rows.min(BLOCK) {
            let (followed, stays) = (earlier.follows[row] > 0.0, parent.route[row] == edge.branch);
            self.follows[row] = f64::from(followed & stays);
            self.effect_of[row] = u8::from(followed) + u8::from(followed & stays);
        }
        if !self.blends {
            return;
        }
        let blended_share = match tree.split(parent.node).map(|split| split.route(|_| f64::NAN)) {
            Some(Route::Shared(shares)) => shares[edge.branch as usize],
            _ => 0.0,
        };
        for row in 0..rows {
            let (old, route) = (earlier.follows[row], parent.route[row]);
            if old > 0.0 && (old != 1.0 || route == BLENDED) {
                let passes = if route == BLENDED { blended_share } else { self.follows[row] };
                self.follows[row] = old * passes;
                self.effect_of[row] = self.effects.len() as u8;
                self.effects.push(effect(old, old * passes));
            }
        }
    }

    /// Readies an inner node for its children.
    fn open(&mut self, parent: Option<&Self>, tree: &Tree, block: &RowBlock) {
        let Some(split) = tree.split(self.node) else { return };
        let rows = block.rows.min(BLOCK);
        self.sum[..rows].fill([0.0; N]);
        for row in 0..rows {
            self.route[row] = match split.route(|column| block.cells[column * BLOCK + row]) {
                Route::One(branch) => branch,
                Route::Shared(_) => BLENDED,
            };
        }
        self.blends =
            parent.is_some_and(|parent| parent.blends) || self.route[..rows].contains(&BLENDED);
        if let Some(parent) = parent {
            for row in 0..rows {
                let factor = &self.effect(row).factor;
                self.product[row] = from_fn(|point| parent.product[row][point] * factor[point]);
            }
        }
    }

    fn credit_leaf(&self, parent: &mut Self, value: f64, credits: &mut [f64]) {
        if value == 0.0 {
            return;
        }
        for (row, credit) in credits.iter_mut().enumerate().take(BLOCK) {
            let effect = self.effect(row);
            let sum = from_fn(|point| parent.product[row][point] * effect.factor[point] * value);
            effect.settle(sum, &mut parent.sum[row], credit);
        }
    }
}

impl<const N: usize> Effect<N> {
    /// Of a branch that takes z from `cover` to `cover × share`, and o from `old` to `new`.
    #[inline]
    fn new(points: &[(f64, f64); N], share: f64, cover: f64, old: f64, new: f64) -> Self {
        if old == 0.0 {
            return Self { factor: [share; N], credit: [0.0; N] };
        }
        let g = |z: f64, o: f64, u: f64| z + u * (o - z);
        let narrowed = cover * share;
        // Where o is 0, z cancels, which also serves an empty leaf.
        let slope =
            |z: f64, o: f64, u: f64| if o == 0.0 { 1.0 / (u - 1.0) } else { (o - z) / g(z, o, u) };
        Self {
            factor: points.map(|(u, _)| g(narrowed, new, u) / g(cover, old, u)),
            credit: points
                .map(|(u, weight)| weight * (slope(narrowed, new, u) - slope(cover, old, u))),
        }
    }

    /// Credits the branch's column for a finished subtree, and hands its `sum` up.
    #[inline]
    fn settle(&self, sum: [f64; N], parent_sum: &mut [f64; N], credit: &mut f64) {
        // Two running totals fill a vector register.
        let mut totals = [0.0; 2];
        for point in 0..N {
            totals[point % 2] += sum[point] * self.credit[point];
            parent_sum[point] += sum[point];
        }
        *credit += totals[0] + totals[1];
    }
}
