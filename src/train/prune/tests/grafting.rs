//! Grafting against a slow twin that sends every row down every time.

use std::sync::Arc;

use super::{Case, assert_close, names};
use crate::data::{Dataset, Kind};
use crate::model::{Missing, NodeId, Route, Split, Test, Tree};
use crate::plan::{Algorithm, PruneStep};
use crate::train::prune::methods::error_based::without_useless_splits;
use crate::train::prune::methods::error_estimate::ErrorEstimator;

const GRAFT: PruneStep = PruneStep::ErrorBased { confidence: 0.25, graft: true };

type Weighted = Vec<(usize, f64)>;

struct Twin<'a> {
    data: &'a Dataset,
    estimator: ErrorEstimator<'a>,
}

#[derive(Clone)]
struct Subtree<'a>(Option<&'a Split>, Vec<Self>);

impl<'a> Subtree<'a> {
    const LEAF: Self = Self(None, Vec::new());

    fn of(tree: &'a Tree, node: NodeId) -> Self {
        Self(tree.split(node), tree.children(node).map(|child| Self::of(tree, child)).collect())
    }
}

fn weight(rows: &Weighted) -> f64 {
    rows.iter().map(|(_, weight)| weight).sum()
}

impl Twin<'_> {
    fn divide(&self, split: &Split, rows: &Weighted) -> Vec<Weighted> {
        let (mut parts, mut missing) = (vec![Vec::new(); split.branches as usize], Vec::new());
        for &row in rows {
            match split.route(self.data.cells(row.0)) {
                Route::One(branch) => parts[branch as usize].push(row),
                Route::Shared(_) => missing.push(row),
            }
        }
        let known: f64 = parts.iter().map(weight).sum();
        for part in &mut parts {
            let share = weight(part) / known;
            part.extend(missing.iter().map(|&(row, weight)| (row, weight * share)));
        }
        parts
    }

    /// Each leaf's class weights.
    fn leaves(&self, tree: &Subtree, rows: &Weighted) -> Vec<Vec<f64>> {
        let Some(split) = tree.0 else {
            let mut totals = vec![0.0; self.data.schema.width()];
            rows.iter()
                .for_each(|&(row, weight)| totals[self.data.targets[row] as usize] += weight);
            return vec![totals];
        };
        let parts = tree.1.iter().zip(self.divide(split, rows));
        parts.flat_map(|(child, rows)| self.leaves(child, &rows)).collect()
    }

    fn errors(&self, tree: &Subtree, rows: &Weighted) -> f64 {
        self.leaves(tree, rows).iter().map(|totals| self.estimator.of_leaf(totals)).sum()
    }

    fn prune<'t>(&self, tree: &Subtree<'t>, rows: &Weighted) -> Subtree<'t> {
        let Some(split) = tree.0 else { return Subtree::LEAF };
        let parts = self.divide(split, rows);
        let kept = Subtree(
            tree.0,
            tree.1.iter().zip(&parts).map(|(c, rows)| self.prune(c, rows)).collect(),
        );
        let heaviest = &kept.1[usize::from(weight(&parts[0]) <= weight(&parts[1]) + 1e-9)];
        let [as_leaf, as_kept, as_graft] =
            [&Subtree::LEAF, &kept, heaviest].map(|t| self.errors(t, rows));
        if as_leaf <= as_kept.min(as_graft) + self.estimator.margin() {
            Subtree::LEAF
        } else if as_graft <= as_kept + self.estimator.margin() {
            self.prune(heaviest, rows)
        } else {
            kept
        }
    }
}

fn cases() -> impl Iterator<Item = Case> {
    (0..60).map(|seed| Case::new(seed, 400)).filter(Case::classifies)
}

fn twin<'a>(case: &'a Case, tree: &Tree) -> (Twin<'a>, Weighted) {
    let data = &case.train;
    let rows = (0..data.len()).map(|row| (row, data.weight(row))).collect();
    (Twin { data, estimator: ErrorEstimator::new(tree, 0.25, &case.plan.loss) }, rows)
}

fn leaf_totals(tree: &Tree) -> Vec<f64> {
    tree.leaves().flat_map(|leaf| tree.totals(leaf).into_owned()).collect()
}

#[test]
fn two_way_trees_are_grafted_as_the_slow_twin_grafts_them() {
    let mut grafted = 0;
    for case in cases().filter(|case| case.plan.growing.algorithm == Algorithm::Cart) {
        let grown = case.tree(&[]);
        let (twin, rows) = twin(&case, &grown);
        let useful = without_useless_splits(&grown, &twin.estimator);
        let expected = twin.leaves(&twin.prune(&Subtree::of(&useful, 0), &rows), &rows);
        let found = case.tree(&[GRAFT]);
        assert_close(&leaf_totals(&found), &expected.concat());
        let only_cut = case.tree(&[PruneStep::ErrorBased { confidence: 0.25, graft: false }]);
        grafted += usize::from(found.depths() != only_cut.depths());
    }
    assert!(grafted >= 10, "{grafted}");
}

#[test]
fn a_grafted_tree_describes_its_rows() {
    for case in cases() {
        let tree = case.tree(&[GRAFT]);
        let (twin, rows) = twin(&case, &tree);
        assert_close(&leaf_totals(&tree), &twin.leaves(&Subtree::of(&tree, 0), &rows).concat());
        for (node, split) in (0..tree.len()).filter_map(|node| Some((node, tree.split(node)?))) {
            let shares: Vec<_> = tree
                .children(node)
                .map(|c| tree.stats(c).weight / tree.stats(node).weight)
                .collect();
            if let Missing::Blend(blend) = &split.missing {
                assert_close(blend, &shares);
                if let Test::Groups { other: Some(other), .. } = split.test {
                    assert_eq!(shares[other as usize], 0.0);
                }
            }
        }
    }
}

/// Replaying the rows through a regularised split would put each label's rows in one leaf, and so
/// make a column of noise look useful.
#[test]
fn nodes_below_a_regularised_split_keep_their_counts() {
    let mut case = Case::new(5, 900);
    let levels = names(60);
    Arc::make_mut(&mut case.train.schema).columns[3].kind =
        Kind::Category { levels, ordered: false };
    for (row, class) in case.train.targets.iter_mut().enumerate() {
        let label = row * 7 % 60;
        case.train.columns[3][row] = label as f64;
        *class = if row % 11 < 6 { (label % 3) as f64 } else { *class };
    }
    let only_cut = case.tree(&[PruneStep::ErrorBased { confidence: 0.25, graft: false }]);
    assert_eq!(only_cut.split(0).unwrap().column, 3);
    assert_eq!(case.tree(&[GRAFT]), only_cut);

    // With that split lower down, the nodes above it still add up.
    for row in 0..450 {
        (case.train.columns[1][row], case.train.targets[row]) = (99.0, 0.0);
    }
    let (grafted, grown) = (case.tree(&[GRAFT]), case.tree(&[]));
    assert_eq!([0, 1].map(|node| grafted.split(node).unwrap().column), [1, 3]);
    assert_close(
        &[0, 1, 2].map(|it| grafted.totals(it)).concat(),
        &[0, 1, 2].map(|it| grown.totals(it)).concat(),
    );
}
