//! The grower against exhaustive search, and laws that hold on any data.

mod exhaustive;
mod laws;
mod wide;

use std::sync::Arc;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::Grower;
use crate::data::{Dataset, Kind, Task};
use crate::model::Tree;
use crate::model::samples::{column, labels, schema};
use crate::plan::{Algorithm, Criterion, Loss, Plan};
use crate::support::Float;

#[derive(Clone, Copy)]
struct Shape {
    rows: usize,
    /// 0 for regression.
    classes: usize,
    has_missing: bool,
    is_weighted: bool,
}

/// Numbers with few, many and all-distinct values, and a category, that partly explain the target.
fn table(seed: u64, Shape { rows, classes, has_missing, is_weighted }: Shape) -> Dataset {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut cells = |count: u32| (0..rows).map(|_| f64::from(rng.random_range(0..count))).collect();
    let mut columns: Vec<Vec<f64>> = [6, 200, 1 << 30, 5].map(&mut cells).into();
    let (noise, tenths): (Vec<f64>, Vec<f64>) = (cells(9), cells(30));
    let target = |row: usize| {
        let [few, many, distinct, level] = [0, 1, 2, 3].map(|column| columns[column][row]);
        let value = (few + many / 40.0 + distinct / 2e8 + level * 3.0 % 5.0 + noise[row]).floor();
        if classes == 0 { value } else { (value / 4.0).floor() % classes as f64 }
    };
    let targets = (0..rows).map(target).collect();
    for cell in columns.iter_mut().flatten().filter(|_| has_missing && rng.random_bool(0.1)) {
        *cell = f64::NAN;
    }
    let category = Kind::Category { levels: labels(5), ordered: false };
    let kinds = [Kind::Number, Kind::Number, Kind::Number, category];
    let described = labels(4).iter().zip(kinds).map(|(name, kind)| column(name, kind)).collect();
    let schema = Arc::new(schema(Float::F64, described, (classes > 0).then(|| labels(classes))));
    let weights = is_weighted.then(|| tenths.iter().map(|tenths| 0.3 + tenths / 10.0).collect());
    Dataset { weights, ..Dataset::new(schema, columns, targets) }
}

fn cart(criterion: Criterion) -> Plan {
    let task = criterion.task();
    let loss = if task == Task::Regression { Loss::SquaredError } else { Loss::Misclassification };
    let mut plan = Plan::new(Algorithm::Cart.defaults(task), loss);
    plan.growing.criterion = criterion;
    plan
}

fn grow(data: &Dataset, plan: &Plan) -> Tree {
    Grower::new(data, plan).grow(&data.draws())
}

/// Each criterion, with a number of classes that takes each path through it.
const CRITERIA: [(Criterion, usize); 9] = [
    (Criterion::Gini, 2),
    (Criterion::Gini, 5),
    (Criterion::Entropy, 2),
    (Criterion::Entropy, 4),
    (Criterion::Error, 2),
    (Criterion::Error, 3),
    (Criterion::SquaredError, 0),
    (Criterion::AbsoluteError, 0),
    (Criterion::Poisson, 0),
];
