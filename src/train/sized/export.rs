//! Turns a searched tree into a model's tree: codes become thresholds and labels again.

use super::examples::Examples;
use super::features::{Coding, Source};
use super::search::{CodeSet, MISSING, Matrix, Ordering, Rule, SearchNode};
use crate::data::Task;
use crate::model::{Branch, Missing, Node, Split, Stats, Test, Tree};
use crate::train::grow::midpoint;

/// The search's rows. Those past the examples are a teacher's.
pub(super) struct Encoded<'a> {
    pub examples: &'a Examples<'a>,
    pub sources: Vec<Source>,
    pub matrix: Matrix,
    pub rows: usize,
}

/// What a node's rows add up to.
pub(super) struct NodeSummary {
    pub stats: Stats,
    pub totals: Vec<f64>,
    pub output: Vec<f64>,
}

impl Encoded<'_> {
    /// `summarise` is given each node's rows, ascending, in the preorder of the result.
    pub fn export(
        &self,
        tree: &SearchNode,
        task: Task,
        mut summarise: impl FnMut(&[u32]) -> NodeSummary,
    ) -> Tree {
        let (mut nodes, mut totals, mut outputs) = (Vec::new(), Vec::new(), Vec::new());
        let mut rows: Vec<u32> = (0..self.rows as u32).collect();
        let (mut waiting, mut spare) = (vec![(tree, &mut rows[..])], Vec::new());
        while let Some((node, rows)) = waiting.pop() {
            let summary = summarise(rows);
            let split = node.split.as_deref().map(|(rule, [left, right])| {
                let count = self.matrix.partition(rule, rows, &mut spare);
                let (left_rows, right_rows) = rows.split_at_mut(count);
                let (split, is_swapped) = self.split(rule, [left_rows, right_rows]);
                let mut children = [(right, right_rows), (left, left_rows)];
                children.rotate_left(usize::from(is_swapped));
                waiting.extend(children);
                split
            });
            nodes.push(Node { stats: summary.stats, split });
            totals.extend(summary.totals);
            outputs.extend(summary.output);
        }
        let mut tree = Tree::new(task, nodes, totals);
        tree.outputs_mut().copy_from_slice(&outputs);
        tree
    }

    /// The split that divides the rows into `sides`, and whether its first branch is the right one.
    fn split(&self, rule: &Rule, sides: [&[u32]; 2]) -> (Split, bool) {
        let (Source { column, coding }, feature) =
            (&self.sources[rule.feature], &self.matrix.features[rule.feature]);
        let [left, right]: [CodeSet; 2] =
            sides.map(|rows| rows.iter().map(|&row| feature.codes[row as usize]).collect());
        let is_seen = |code: u8| left.contains(code) || right.contains(code);
        let [left_size, right_size]: [f64; 2] = sides
            .map(|rows| self.real(rows).iter().map(|&row| self.examples.size(row as usize)).sum());
        let larger = Branch::from(right_size >= left_size);
        let is_sorted = !matches!(feature.ordering, Ordering::Unsorted { .. });
        // A code that no row here has takes the larger branch, unless it has a place in an order.
        let branch = |code: u8| match is_seen(code) || is_sorted && code != MISSING {
            true => Branch::from(!rule.left.contains(code)),
            false => larger,
        };
        let split = |test, missing| Split {
            column: *column,
            test,
            missing: Missing::Branch(missing),
            branches: 2,
        };
        match coding {
            Coding::Ranges(ranges) => {
                let below = (0..MISSING).rfind(|&code| left.contains(code));
                let above = (0..MISSING).find(|&code| right.contains(code));
                let (Some(below), Some(above)) = (below, above) else {
                    return (split(Test::Cuts(Box::default()), 1), below.is_none());
                };
                let (below, above) = (ranges[usize::from(below)][1], ranges[usize::from(above)][0]);
                let threshold = midpoint(below, above, self.examples.schema().float);
                (split(Test::AtMost(threshold), branch(MISSING)), false)
            }
            Coding::Labels { codes, is_wide } => {
                let (&missing, codes) = codes.split_last().expect("a missing value has a code");
                // A wide category lists only the labels on the side that has fewer of them.
                let on_right = codes.iter().filter(|&&code| branch(code) == 1).count();
                let other =
                    if *is_wide { Branch::from(2 * on_right >= codes.len()) } else { larger };
                let is_listed =
                    |code: u8| if *is_wide { branch(code) != other } else { is_seen(code) };
                let listed = (0..).zip(codes).filter(|(_, code)| is_listed(**code));
                let levels = listed.map(|(level, &code)| (level, branch(code))).collect();
                (split(Test::Groups { levels, other: Some(other) }, branch(missing)), false)
            }
        }
    }

    /// The examples among some ascending rows.
    pub fn real<'r>(&self, rows: &'r [u32]) -> &'r [u32] {
        &rows[..rows.partition_point(|&row| (row as usize) < self.examples.len())]
    }
}
