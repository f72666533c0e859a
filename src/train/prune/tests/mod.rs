//! Laws that hold on any data, checked on small seeded tables of every kind.

mod grafting;
mod laws;
mod searches;
mod worked;

use std::sync::Arc;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::{Context, prune};
use crate::data::{Column, Dataset, Kind, Reading, Rows, Schema, Target, Task};
use crate::model::{StepReport, Tree};
use crate::plan::{
    Algorithm, Loss, MissingPolicy, Penalty, Plan, PruneStep, Risk, SelectBy, SizeGoal,
};
use crate::support::Float;
use crate::train::grow::Grower;

struct Case {
    plan: Plan,
    train: Dataset,
    validation: Dataset,
}

impl Case {
    /// Successive seeds cycle through tasks, weights, costs, algorithms and policies for missing values.
    fn new(seed: u64, rows: usize) -> Self {
        let (algorithm, missing) = [
            (Algorithm::Cart, MissingPolicy::Learn),
            (Algorithm::Cart, MissingPolicy::Fractional),
            (Algorithm::Cart, MissingPolicy::Surrogate),
            (Algorithm::C45, MissingPolicy::Fractional),
            (Algorithm::C45, MissingPolicy::Category),
        ][seed as usize % 5];
        let costs = vec![vec![0.0, 4.0, 1.0], vec![1.0, 0.0, 0.5], vec![2.0, 1.0, 0.0]];
        let (task, loss) = match seed % 3 {
            0 if algorithm == Algorithm::Cart => (Task::Regression, Loss::SquaredError),
            1 => (Task::Classification, Loss::Cost(costs)),
            _ => (Task::Classification, Loss::Misclassification),
        };
        let mut plan = Plan::new(algorithm.defaults(task), loss);
        plan.growing.missing = missing;
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut draw = || table(&mut rng, rows, task, seed.is_multiple_of(2));
        Self { plan, train: draw(), validation: draw() }
    }

    /// With trees so small that every pruning can be tried.
    fn shallow(seed: u64) -> Self {
        let mut case = Self::new(seed, 90);
        case.plan.growing.stop.max_depth = Some(4);
        case
    }

    fn classifies(&self) -> bool {
        self.train.schema.task() == Task::Classification
    }

    fn run(&self, steps: &[PruneStep]) -> (Tree, Vec<StepReport>) {
        let grower = Grower::new(&self.train, &self.plan);
        let (train, validation) = (self.train.draws(), self.validation.draws());
        let context = Context {
            plan: &self.plan,
            train: Rows { data: &self.train, draws: &train },
            validation: Some(Rows { data: &self.validation, draws: &validation }),
            grow: &|draws| grower.grow(draws),
        };
        prune(grower.grow(&train), steps, context)
    }

    fn tree(&self, steps: &[PruneStep]) -> Tree {
        self.run(steps).0
    }

    /// Every method that applies, choosing its own parameter. None grafts.
    fn steps(&self) -> Vec<PruneStep> {
        let steps = [
            cost_complexity(SelectBy::CrossValidation { folds: 3 }),
            cost_complexity(SelectBy::Validation),
            PruneStep::ReducedError,
            PruneStep::Pessimistic,
            PruneStep::MinimumError { m: None },
            PruneStep::CriticalValue { threshold: None },
            PruneStep::ErrorBased { confidence: 0.25, graft: false },
            PruneStep::Global,
            PruneStep::Optimal(SizeGoal::Validation),
            PruneStep::HierarchicalShrinkage { lambda: None, trim: 0.01, folds: Some(3) },
            PruneStep::LeafShrinkage { lambda: None, folds: Some(3) },
        ];
        steps.into_iter().filter(|step| self.classifies() || !step.needs_classes()).collect()
    }
}

fn cost_complexity(by: SelectBy) -> PruneStep {
    let penalty = Penalty::Chosen { by, one_standard_error: false };
    PruneStep::CostComplexity { penalty, risk: Risk::Error }
}

fn hierarchical(lambda: f64) -> PruneStep {
    PruneStep::HierarchicalShrinkage { lambda: Some(lambda), trim: 0.0, folds: None }
}

/// Two numbers and two categories, some missing, that partly explain the target.
fn table(rng: &mut ChaCha8Rng, rows: usize, task: Task, weighted: bool) -> Dataset {
    let category = |count| Kind::Category { levels: names(count), ordered: false };
    let kinds = [Kind::Number, Kind::Number, category(3), category(7)];
    let mut cells = |count: u32| (0..rows).map(|_| f64::from(rng.random_range(0..count))).collect();
    let mut columns: Vec<Vec<f64>> = [20, 20, 3, 7].map(&mut cells).into();
    let (noise, weights): (Vec<f64>, Vec<f64>) = (cells(14), cells(20));
    let target = |row: usize| {
        let value =
            columns[0][row] + 4.0 * columns[2][row] + columns[3][row] % 3.0 * 4.0 + noise[row];
        if task == Task::Regression { value } else { (value / 16.0).floor().min(2.0) }
    };
    let targets = (0..rows).map(target).collect();
    for column in [0, 2] {
        columns[column]
            .iter_mut()
            .filter(|_| rng.random_bool(0.06))
            .for_each(|cell| *cell = f64::NAN);
    }
    let schema = schema(kinds, (task == Task::Classification).then_some(3));
    let weights = weighted.then(|| weights.iter().map(|tenths| 0.5 + tenths / 10.0).collect());
    Dataset { weights, ..Dataset::new(Arc::new(schema), columns, targets) }
}

fn schema<const N: usize>(kinds: [Kind; N], classes: Option<usize>) -> Schema {
    let column = |(name, kind)| Column { name, kind, formula: None, splittable: true };
    Schema {
        float: Float::F64,
        columns: names(N).into_iter().zip(kinds).map(column).collect(),
        target: Target { name: "y".into(), classes: classes.map(names) },
        reading: Reading::default(),
    }
}

fn names(count: usize) -> Vec<String> {
    (0..count).map(|number| format!("l{number}")).collect()
}

#[track_caller]
fn assert_close(a: &[f64], b: &[f64]) {
    let close = a.iter().zip(b).all(|(a, b)| (a - b).abs() <= 1e-8 * (1.0 + b.abs()));
    assert!(close && a.len() == b.len(), "{a:?}\n{b:?}");
}
