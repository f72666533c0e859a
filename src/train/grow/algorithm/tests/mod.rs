//! Seeded datasets, on which the searches meet their slow twins and every preset obeys the same
//! laws.

mod laws;
mod twins;

use std::sync::Arc;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::data::{Dataset, Kind, Task};
use crate::model::{Tree, samples};
use crate::plan::{Algorithm, Growing, Loss, Plan};
use crate::support::Float;
use crate::train::grow::Grower;

const C50: Algorithm = Algorithm::C50 { winnow: false };
const CHAID: Algorithm = Algorithm::Chaid { alpha: 0.05, alpha_merge: 0.05 };
const CTREE: Algorithm = Algorithm::Ctree { alpha: 0.05 };

fn category(levels: usize, ordered: bool) -> Kind {
    Kind::Category { levels: samples::labels(levels), ordered }
}

/// Rows whose target, one of three classes or a number, depends on every column by a random amount.
fn dataset(seed: u64, rows: usize, kinds: &[Kind], task: Task, missing_share: f64) -> Dataset {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut scores: Vec<f64> = (0..rows).map(|_| rng.random_range(-1.0..1.0)).collect();
    let mut draw_column = |kind: &Kind| {
        let levels = kind.level_count().unwrap_or(40);
        let mut effects: Vec<f64> = (0..levels).map(|_| rng.random_range(-1.0..1.0)).collect();
        if kind.level_count().is_none() {
            effects.sort_by(f64::total_cmp);
        }
        let draw_cell = |score: &mut f64| {
            let level = rng.random_range(0..levels);
            *score += effects[level];
            if rng.random_bool(missing_share) { f64::NAN } else { level as f64 }
        };
        scores.iter_mut().map(draw_cell).collect()
    };
    let columns = kinds.iter().map(&mut draw_column).collect();
    let target = |score: f64| match task {
        Task::Classification => f64::from(score > -0.5) + f64::from(score > 0.5),
        Task::Regression => (score * 64.0 + 64.0).round().max(0.0),
    };
    let described =
        kinds.iter().enumerate().map(|(id, kind)| samples::column(&format!("x{id}"), kind.clone()));
    let classes = (task == Task::Classification).then(|| samples::labels(3));
    let schema = samples::schema(Float::F64, described.collect(), classes);
    let targets = scores.into_iter().map(target).collect();
    Dataset::new(Arc::new(schema), columns, targets)
}

fn plan(data: &Dataset, growing: &Growing) -> Plan {
    let loss =
        if data.schema.classes().is_some() { Loss::Misclassification } else { Loss::SquaredError };
    Plan::new(growing.clone(), loss)
}

fn grow(data: &Dataset, growing: &Growing) -> Tree {
    Grower::new(data, &plan(data, growing)).grow(&data.draws())
}
