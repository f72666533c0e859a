//! Boosting and forests against values worked out by hand.

use std::sync::Arc;

use super::objective::{Gradients, Thinning};
use crate::data::{Dataset, Kind, Rows, Task};
use crate::model::Predictor;
use crate::model::samples::{column, labels, schema};
use crate::plan::{Algorithm, Boosting, Ensemble, Forest, Loss, MaxFeatures, Plan, Vote};
use crate::predict::Batch;
use crate::support::Float;
use crate::train::fit::{Fitted, Progress, fit};
use crate::train::grow::Lottery;

/// One stump that takes whole steps on every row.
const PLAIN: Boosting = Boosting {
    trees: 1,
    learning_rate: 1.0,
    l2: 0.0,
    min_child_weight: 0.0,
    subsample: 1.0,
    max_features: MaxFeatures::ALL,
    early_stopping: None,
};

fn dataset(columns: Vec<Vec<f64>>, targets: Vec<f64>, classes: usize) -> Dataset {
    let described = labels(columns.len()).iter().map(|name| column(name, Kind::Number)).collect();
    let schema = schema(Float::F64, described, (classes > 0).then(|| labels(classes)));
    Dataset::new(Arc::new(schema), columns, targets)
}

/// `copies` of four rows, whose one column is 0 to 3. Many copies are grown from histograms.
fn four_rows(targets: [f64; 4], classes: usize, copies: usize) -> Dataset {
    dataset(vec![[0.0, 1.0, 2.0, 3.0].repeat(copies)], targets.repeat(copies), classes)
}

fn stumps(data: &Dataset, ensemble: Ensemble) -> Fitted {
    let is_gradient = matches!(ensemble, Ensemble::GradientBoosting(_));
    let mut growing =
        Algorithm::Cart.defaults(if is_gradient { Task::Regression } else { data.schema.task() });
    growing.stop.max_depth = Some(1);
    let loss =
        if data.schema.classes().is_some() { Loss::Misclassification } else { Loss::SquaredError };
    let plan = Plan { ensemble: Some(ensemble), ..Plan::new(growing, loss) };
    fit(&plan, data, None, &Progress::default())
}

fn boost(data: &Dataset, boosting: Boosting) -> Predictor {
    stumps(data, Ensemble::GradientBoosting(boosting)).predictor
}

/// Checks the first outputs, one row after another.
#[track_caller]
fn assert_answers(data: &Dataset, boosting: Boosting, expected: &[f64]) {
    let found = Batch::new(&data.schema, &boost(data, boosting)).dataset(data).outputs;
    let is_close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-6);
    assert!(is_close, "{:?} for {expected:?}", &found[..expected.len()]);
}

#[test]
fn each_boosting_key_has_its_worked_effect() {
    for copies in [1, 16] {
        // The mean is 3, so the residuals are −3, −3, −1 and 7.
        let (data, n) = (four_rows([0.0, 0.0, 2.0, 10.0], 0, copies), copies as f64);
        let low = 3.0 - 7.0 / 3.0;
        assert_answers(&data, PLAIN, &[low, low, low, 10.0]);
        let halved = Boosting { learning_rate: 0.5, ..PLAIN };
        assert_answers(&data, halved, &[3.0 - 7.0 / 6.0, 3.0 - 7.0 / 6.0, 3.0 - 7.0 / 6.0, 6.5]);
        assert_answers(&data, Boosting { l2: n, ..PLAIN }, &[1.25, 1.25, 1.25, 6.5]);
        let even = Boosting { min_child_weight: 1.5 * n, ..PLAIN };
        assert_answers(&data, even, &[0.0, 0.0, 6.0, 6.0]);
        // The second stump sees −⅔, −⅔, 1⅓ and 0, and cuts in the middle.
        let twice = Boosting { trees: 2, ..PLAIN };
        assert_answers(&data, twice, &[0.0, 0.0, 4.0 / 3.0, 32.0 / 3.0]);
    }
}

#[test]
fn two_classes_take_newton_steps_on_the_log_odds() {
    for copies in [1, 16] {
        let data = four_rows([0.0, 0.0, 1.0, 1.0], 2, copies);
        // From p = ½, a step is ½ / ¼. From p, the next is (1 − p) / (p·(1 − p)).
        let share = |score: f64| 1.0 / (1.0 + (-score).exp());
        assert_answers(&data, PLAIN, &[share(2.0), share(-2.0)]);
        let score = 2.0 + 1.0 / share(2.0);
        assert_answers(&data, Boosting { trees: 2, ..PLAIN }, &[share(score), share(-score)]);
    }
}

#[test]
fn three_classes_take_half_steps() {
    for copies in [1, 16] {
        let data = four_rows([0.0, 0.0, 1.0, 2.0], 3, copies);
        // In row 0: ½ / (2·¼) for its own class, and −¼ / (2·³⁄₁₆) for each other.
        let odds = [0.5 * 1_f64.exp(), 0.25 * (-2.0 / 3_f64).exp(), 0.25 * (-2.0 / 3_f64).exp()];
        assert_answers(&data, PLAIN, &odds.map(|own| own / odds.iter().sum::<f64>()));
    }
}

/// Column 0 is the target, and column 1 says little about it.
fn strong_and_weak() -> Dataset {
    let strong: Vec<f64> = (0..1000).map(f64::from).collect();
    dataset(vec![strong.clone(), strong.iter().map(|x| x % 400.0).collect()], strong, 0)
}

#[test]
fn each_round_draws_its_share_of_the_rows() {
    let model = boost(&strong_and_weak(), Boosting { trees: 5, subsample: 0.3, ..PLAIN });
    assert!(model.trees().all(|tree| (270.0..330.0).contains(&tree.stats(0).rows)));
}

#[test]
fn only_a_draw_of_columns_lets_a_weak_one_win() {
    for (max_features, expected) in [(MaxFeatures::ALL, 0..1), (MaxFeatures::Count(1), 10..31)] {
        let boosting = Boosting { trees: 40, learning_rate: 1e-3, max_features, ..PLAIN };
        let forest = Forest { trees: 40, max_features, vote: Vote::Soft };
        for ensemble in [Ensemble::GradientBoosting(boosting), Ensemble::Forest(forest)] {
            let model = stumps(&strong_and_weak(), ensemble).predictor;
            let weak = model.trees().filter(|tree| tree.split(0).unwrap().column == 1).count();
            assert!(expected.contains(&weak), "{ensemble:?}: {weak}");
        }
    }
}

#[test]
fn a_row_is_scored_out_of_bag_by_the_trees_that_left_it_out() {
    let data = strong_and_weak();
    let forest = Forest { trees: 3, max_features: MaxFeatures::ALL, vote: Vote::Soft };
    let Fitted { predictor, left_out, .. } = stumps(&data, Ensemble::Forest(forest));
    let (left_out, batch) = (left_out.unwrap(), Batch::new(&data.schema, &predictor));
    let answers = left_out.answers(&batch, &data).unwrap();
    // A tree leaves a row out with the chance 1/e, so one of three does for 75% of the rows.
    assert!((700..800).contains(&answers.rows.len()));
    for (&row, found) in answers.rows.iter().zip(&answers.outputs) {
        let voters = predictor.trees().enumerate().filter(|(it, _)| left_out.contains(*it, row));
        let own = voters.map(|(_, tree)| {
            let mut answer = [0.0];
            tree.answer(Float::F64, data.cells(row as usize), &mut answer);
            answer[0]
        });
        let own: Vec<f64> = own.collect();
        assert_eq!(*found, own.iter().sum::<f64>() / own.len() as f64);
    }
    let means: Vec<f64> = answers.whole_scores.iter().map(|sum| sum / 3.0).collect();
    assert_eq!(means, batch.dataset(&data).outputs);
}

#[test]
fn thinning_keeps_the_sums_and_drops_most_rows_that_are_already_right() {
    let data = dataset(vec![vec![0.0; 20_000]], vec![0.0; 20_000], 2);
    let draws = data.draws();
    let gradients = Gradients::new(Rows { data: &data, draws: &draws });
    let (blocks, mut found): (Vec<u32>, _) = ((0..20_000).collect(), Vec::new());
    let thinning = Thinning { blocks: &blocks, lottery: Lottery::new(0x9e37_79b9_0000_0000) };
    // Every row has p = 1/640, a tenth of the residual below which rows are thinned.
    gradients.compute(
        0,
        &vec![1.0 / 639.0; 20_000],
        &gradients.weights,
        Some(thinning),
        &mut found,
    );
    assert!(found.iter().filter(|[_, hessian]| *hessian > 0.0).count().abs_diff(2000) < 10);
    let [gradient, hessian] = [0, 1].map(|half| found.iter().map(|it| it[half]).sum::<f64>());
    assert!((gradient + 31.25).abs() < 0.2 && (hessian - 31.2).abs() < 0.2, "{gradient} {hessian}");
}

/// The rows weigh 2 and 3. As numbers they are off by 0.25 and 3. As classes, odds of 0.25 and 4
/// give each row's own class a probability of 0.8.
#[test]
fn weighted_losses_and_gradients_are_as_worked_out() {
    let (scores, weights) = (vec![0.25, 4.0], vec![2.0, 3.0]);
    let figures = |classes: usize, is_thinned: bool| {
        let data = dataset(vec![vec![0.0, 1.0]], vec![0.0, 1.0], classes);
        let data = Dataset { weights: Some(weights.clone()), ..data };
        let draws = data.draws();
        let gradients = Gradients::new(Rows { data: &data, draws: &draws });
        let lottery = Lottery::new(0);
        let thinning = is_thinned.then_some(Thinning { blocks: &[0, 1], lottery });
        let mut pairs = Vec::new();
        gradients.compute(0, &scores, &weights, thinning, &mut pairs);
        let all = [gradients.loss(std::slice::from_ref(&scores))].into_iter().chain(pairs.concat());
        all.map(|figure| (figure * 1e4).round() / 1e4).collect::<Vec<_>>()
    };
    assert_eq!(figures(0, false), [27.125, -0.5, 2.0, -9.0, 3.0]);
    for is_thinned in [false, true] {
        assert_eq!(figures(2, is_thinned), [1.1157, -0.4, 0.32, 0.6, 0.48]);
    }
}
