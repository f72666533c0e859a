//! `algorithm = "lookahead"`: one tree of a given size, found by search.

use super::answers::Answers;
use super::examples::Examples;
use super::export::{Encoded, NodeSummary};
use super::features;
use super::search::{Limit, Matrix, Rivals, Search, SearchNode};
use super::teacher::{self, SyntheticRows, TrainEnsemble};
use crate::data::{Draw, Task};
use crate::model::{StepReport, Tree};
use crate::plan::{Algorithm, Categories, Criterion, Effort, Growing, Lookahead, Plan};
use crate::train::grow::Grower;
use crate::train::monotone;
use crate::train::progress::{OverBudget, Progress};
use crate::train::training::Training;

/// Under a teacher, each node's output is shrunk towards its parent's by this many rows, so that
/// no probability is exactly 0.
const SHRINKAGE: f64 = 3.0;

pub(crate) fn train(
    training: Training,
    lookahead: Lookahead,
    train_ensemble: TrainEnsemble,
) -> Result<(Tree, Vec<StepReport>), OverBudget> {
    let Training { plan, train, progress, .. } = training;
    let examples = Examples::new(train);
    let limit = Limit::of(&plan.growing.stop);
    let (sources, mut features) = features::encode(&examples, plan);
    let wanted = match lookahead.teacher && !features.is_empty() && limit.most_leaves() > 1 {
        true => teacher::wanted_rows(&examples, limit.most_leaves(), lookahead.effort),
        false => 0,
    };
    let steps = schedule(limit, plan.growing.criterion, lookahead.effort);
    progress.expect(steps.len() + usize::from(wanted > 0));
    let mut synthetic = SyntheticRows::default();
    if wanted > 0 {
        let teachers = teacher::train(training, lookahead.effort, train_ensemble)?;
        synthetic =
            teacher::synthesise(training, &examples, (&sources, &mut features), wanted, &teachers);
        progress.advance();
    }
    let rows = examples.len() + wanted;
    let encoded = Encoded { examples: &examples, sources, matrix: Matrix::new(features), rows };
    let answers = Answers { examples: &examples, synthetic };

    let (targets, noise) = answers.targets(plan);
    let mut search = Search::new(&encoded.matrix, &targets, &plan.growing.stop, noise);
    search.grows_by_accuracy = examples.schema().is_choice();
    let found = run(&search, limit, &steps, progress);

    let mut weights = Vec::new();
    let mut tree = encoded.export(&found, examples.schema().task(), |rows| {
        let (stats, totals) =
            examples.summarise(encoded.real(rows), plan.growing.criterion, &plan.loss);
        let (weight, output) = answers.mean(rows);
        weights.push(weight);
        NodeSummary { stats, totals, output }
    });
    if lookahead.teacher {
        shrink(&mut tree, &weights);
    }
    let (mut tree, reports) = prune(training, tree);
    monotone::enforce(&mut tree, &plan.growing);
    Ok((tree, reports))
}

/// A step that cross-validates grows greedy trees of the same size, so that the search runs once.
fn prune(training: Training, tree: Tree) -> (Tree, Vec<StepReport>) {
    let Training { plan, train, .. } = training;
    if plan.pruning.is_empty() {
        return (tree, Vec::new());
    }
    let growing = Growing {
        algorithm: Algorithm::Cart,
        categories: Categories::Regularised,
        ..plan.growing.clone()
    };
    let greedy = &Plan { growing, ..plan.clone() };
    let grower = Grower::new(train.data, greedy);
    Training { plan: greedy, ..training }.prune(
        tree,
        &plan.pruning,
        train.draws,
        &|draws: &[Draw]| grower.grow(draws),
    )
}

#[derive(Clone, Copy)]
enum Step {
    LookAhead(Rivals),
    /// Grow to this many times the leaves, and prune back.
    Rebalance(f64),
    /// Refit every split, up to this many times.
    Polish(usize),
}

/// What follows greedy growing.
fn schedule(limit: Limit, criterion: Criterion, effort: Effort) -> Vec<Step> {
    /// A tree this small can afford a search that comes close to the optimum.
    const FEW_LEAVES: usize = 16;
    /// Up to this size, there is time to search below the rivals near the root too.
    const MOST_LEAVES_NESTED: usize = 32;
    /// In a tree this large, more rivals take long and gain little.
    const MANY_LEAVES: usize = 512;
    let rivals = match effort {
        Effort::Draft => return vec![Step::LookAhead(Rivals::QUICK), Step::Rebalance(1.5)],
        Effort::Full if criterion == Criterion::Error && limit.most_leaves() <= FEW_LEAVES => {
            Rivals::THOROUGH
        }
        Effort::Full if limit.most_leaves() > MANY_LEAVES => Rivals::QUICK,
        Effort::Full if limit.most_leaves() <= MOST_LEAVES_NESTED => Rivals::NESTED,
        Effort::Full => Rivals::USUAL,
    };
    vec![Step::LookAhead(rivals), Step::Rebalance(2.0), Step::Rebalance(1.4), Step::Polish(3)]
}

fn run(search: &Search, limit: Limit, steps: &[Step], progress: &Progress) -> SearchNode {
    let rows = search.all_rows();
    let mut tree = search.grow(&SearchNode::default(), &rows, limit);
    for &step in steps {
        match step {
            Step::LookAhead(rivals) => {
                search.look_ahead(&mut tree, &mut rows.clone(), limit, rivals)
            }
            Step::Rebalance(factor) => search.rebalance(&mut tree, &rows, limit, factor),
            Step::Polish(passes) => search.polish(&mut tree, &rows, limit, passes),
        }
        progress.advance();
    }
    search.without_idle_splits(tree)
}

/// Hierarchical shrinkage, by `weights` that count the synthetic rows too.
fn shrink(tree: &mut Tree, weights: &[f64]) {
    let (means, width) = (tree.outputs().to_vec(), tree.width());
    // Only rounding could take a share below 0.
    let least = if tree.task() == Task::Classification { 0.0 } else { f64::MIN };
    for (parent, weight) in weights.iter().enumerate() {
        let trust = weight / (weight + SHRINKAGE);
        for child in tree.children(parent).collect::<Vec<_>>() {
            let outputs = tree.outputs_mut();
            for (own, above) in (child * width..).zip(parent * width..).take(width) {
                outputs[own] = (outputs[above] + trust * (means[own] - means[above])).max(least);
            }
        }
    }
}
