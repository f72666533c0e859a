//! Bagging (Breiman 1996) and random forests (Breiman 2001): each tree grows on a bootstrap sample,
//! and in a random forest each node sees only some columns.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::{Combined, LeftOut, OverBudget, Training, monotone};
use crate::data::{Bootstrap, Draw};
use crate::model::{Link, Member, Predictor, Role, Tree};
use crate::plan::{Forest, Vote};
use crate::train::grow::Grower;
use crate::train::prune::{shrink_forest, sum_reports};

pub(super) fn train(training: Training, forest: &Forest) -> Result<Combined, OverBudget> {
    let Training { plan, train, progress, .. } = training;
    let (grower, bootstrap) =
        rayon::join(|| Grower::new(train.data, plan), || Bootstrap::new(train));
    let bag = |member: usize| bootstrap.draw(&mut training.stream(2 * member));
    let grow = |member: usize, draws: &[Draw]| {
        let rng = &mut training.stream(2 * member + 1);
        grower.grow_member(draws, forest.max_features, rng)
    };
    let prune = |member: usize, tree: Tree, steps, draws: &[Draw]| {
        training.prune(tree, steps, draws, &|draws| grow(member, draws))
    };
    // Choosing λ out of bag needs every tree, so such a step divides the pipeline into stages.
    let stages: Vec<_> = plan.pruning.split(|step| step.chooses_lambda()).collect();
    let shrinkers = plan.pruning.iter().filter(|step| step.chooses_lambda());

    progress.expect(forest.trees);
    let nodes = AtomicUsize::new(0);
    let grow_member = |member: usize| {
        let bag = bag(member);
        let (tree, reports) = prune(member, grow(member, &bag.draws), stages[0], &bag.draws);
        progress.advance();
        if stages[1..].iter().all(|steps| steps.is_empty()) {
            training.within_budget(nodes.fetch_add(tree.len(), Ordering::Relaxed) + tree.len())?;
        }
        Ok((tree, (reports, LeftOut::mask(&bag.out_of_bag, train.data.len()))))
    };
    let members = (0..forest.trees).into_par_iter().with_max_len(1).map(grow_member);
    let (mut trees, (reports, masks)): (Vec<_>, (Vec<_>, _)) = members.collect::<Result<_, _>>()?;
    let left_out = LeftOut::new(masks);

    let mut pruning = sum_reports(&reports);
    for (&shrinker, &steps) in shrinkers.zip(&stages[1..]) {
        let positions = |member: usize| {
            let draws = train.draws.iter().zip(0..);
            draws
                .filter(|(draw, _)| left_out.contains(member, draw.row))
                .map(|(_, position)| position)
                .collect()
        };
        pruning.push(shrink_forest(&mut trees, shrinker, train, &positions, &plan.loss));
        if !steps.is_empty() {
            let members = trees.into_par_iter().enumerate();
            let reports: Vec<_>;
            (trees, reports) = members
                .map(|(member, tree)| prune(member, tree, steps, &bag(member).draws))
                .unzip();
            pruning.extend(sum_reports(&reports));
        }
    }
    trees.par_iter_mut().for_each(|tree| monotone::enforce(tree, &plan.growing));

    let schema = &train.data.schema;
    let role = if forest.vote == Vote::Majority { Role::Vote(1.0) } else { Role::Answer };
    let predictor = Predictor {
        float: schema.float,
        base: vec![0.0; schema.width()],
        members: trees.into_iter().map(|tree| Member { tree, role }).collect(),
        scale: 1.0,
        decision: None,
        link: Link::Mean,
        loss: plan.loss.clone(),
    };
    Ok(Combined { predictor, pruning, left_out: Some(left_out) })
}
