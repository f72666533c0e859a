//! Boosted models with many distinct thresholds, deep trees and a wide category.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::{column, labels, model, node, schema};
use crate::data::{Kind, Task};
use crate::model::{Link, Member, Missing, Model, Predictor, Role, Split, Test, Tree};
use crate::plan::Loss;
use crate::support::Float;

const LEVELS: u32 = 300;

/// A model of three classes, and rows whose numbers are often exactly at a threshold.
pub(crate) fn leafy(float: Float, trees: usize, leaves: usize) -> (Model, Vec<Vec<f64>>) {
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    let wide = Kind::Category { levels: labels(LEVELS as usize), ordered: false };
    let columns = vec![column("a", Kind::Number), column("b", Kind::Number), column("c", wide)];
    let member = |index| Member { tree: tree(rng, leaves), role: Role::Score(index % 3) };
    let members = (0..trees).map(member).collect();
    let (link, loss) = (Link::Softmax, Loss::Misclassification);
    let predictor =
        Predictor { float, base: vec![0.5; 3], members, scale: 1.0, link, loss, decision: None };

    // The first block has no missing value, since the kernels treat such blocks apart.
    let row = |index: usize| {
        let mut row = vec![number(rng), number(rng), rng.random_range(0..LEVELS).into()];
        if index > 256 && index.is_multiple_of(2) {
            row[index % 3] = [f64::NAN, f64::NAN, f64::INFINITY, f64::NEG_INFINITY][index / 6 % 4];
        }
        row
    };
    let rows = (0..600).map(row).collect();
    (model(schema(float, columns, Some(labels(3))), predictor), rows)
}

fn number(rng: &mut ChaCha8Rng) -> f64 {
    f64::from(rng.random_range(-8_000..8_000)) / 8.0
}

fn tree(rng: &mut ChaCha8Rng, leaves: usize) -> Tree {
    let (mut nodes, mut waiting) = (Vec::new(), vec![leaves]);
    while let Some(leaves) = waiting.pop() {
        nodes.push(node((leaves > 1).then(|| split(rng))));
        if leaves > 1 {
            let first = rng.random_range(1..leaves);
            waiting.extend([leaves - first, first]);
        }
    }
    let values = nodes.iter().map(|_| number(rng) / 3_000.0).collect();
    Tree::new(Task::Regression, nodes, values)
}

fn split(rng: &mut ChaCha8Rng) -> Split {
    let column = [0, 0, 0, 1, 1, 1, 1, 2][rng.random_range(0..8)];
    let test = if column == 2 {
        let levels = (0..LEVELS).filter(|_| rng.random_bool(0.3)).map(|level| (level, 0));
        Test::Groups { levels: levels.collect(), other: Some(1) }
    } else {
        Test::AtMost(number(rng))
    };
    Split { column, test, missing: Missing::Branch(rng.random_range(0..2)), branches: 2 }
}
