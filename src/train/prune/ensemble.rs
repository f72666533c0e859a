//! Pruning's part in ensembles: one λ for a whole forest, and reports summed over members.

use rayon::prelude::*;

use super::methods::shrinkage::{self, RoutedRows, Shrinker};
use super::objective::Objective;
use super::selection::{Scores, winner};
use crate::data::Rows;
use crate::model::{StepReport, Tree};
use crate::plan::{Loss, PruneStep};

/// Shrinks every tree by the λ, perhaps 0, that gives their mean answer the least loss out of bag.
/// `out_of_bag(member)` lists, in ascending order, the positions in `rows.draws` that it did not draw.
pub(crate) fn shrink_forest(
    trees: &mut [Tree],
    step: PruneStep,
    rows: Rows,
    out_of_bag: &(dyn Fn(usize) -> Vec<u32> + Sync),
    loss: &Loss,
) -> StepReport {
    let shrinker = Shrinker::of(step).expect("only a shrinker has a λ");
    let objective = Objective::of(rows.data, loss);
    let reach = |(member, tree)| {
        let positions = out_of_bag(member);
        let draws: Vec<_> = positions.iter().map(|&at| rows.draws[at as usize]).collect();
        RoutedRows::by(tree, Rows { draws: &draws, ..rows }).among(&positions)
    };
    let members: Vec<_> = trees.par_iter().enumerate().map(reach).collect();
    let scored = shrinkage::answered(&members, rows);
    let leaves = trees.iter().map(Tree::leaf_count).sum();
    let lambdas = [vec![0.0], shrinker.candidates(rows)].concat();
    let selection = (!scored.is_empty()).then(|| {
        let sums =
            lambdas.par_iter().map(|&lambda| shrinker.score(lambda, &members, rows, objective));
        let scored_by = format!("out-of-bag {}", objective.name_of_estimate());
        let candidates = lambdas.iter().map(|&lambda| (lambda, leaves));
        Scores::new(sums.collect(), Rows { draws: &scored, ..rows }, scored_by)
            .choose(candidates, false)
    });
    let lambda = selection.as_ref().map_or(0.0, |selection| winner(selection).parameter);
    let error = |trees: &[Tree]| {
        trees.iter().map(|tree| objective.training_error(tree)).sum::<f64>() / trees.len() as f64
    };
    let error_before = error(trees);
    trees.par_iter_mut().for_each(|tree| shrinker.shrink(tree, lambda));
    StepReport {
        method: step.name().to_owned(),
        leaves_before: leaves,
        leaves_after: leaves,
        error_before,
        error_after: error(trees),
        parameter: Some(("lambda".to_owned(), lambda)),
        selection,
    }
}

/// One report per step, with the members' leaves summed and their errors averaged. It names a
/// parameter only if all members have the same.
pub(crate) fn sum_reports(members: &[Vec<StepReport>]) -> Vec<StepReport> {
    let Some((first, rest)) = members.split_first() else { return Vec::new() };
    let mut sums = first.clone();
    for reports in rest {
        for (sum, report) in sums.iter_mut().zip(reports) {
            sum.leaves_before += report.leaves_before;
            sum.leaves_after += report.leaves_after;
            sum.error_before += report.error_before;
            sum.error_after += report.error_after;
            sum.parameter.take_if(|own| Some(&*own) != report.parameter.as_ref());
            sum.selection = None;
        }
    }
    for sum in &mut sums {
        sum.error_before /= members.len() as f64;
        sum.error_after /= members.len() as f64;
    }
    sums
}
