//! Rows that try every threshold of a model, and every odd cell.

use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::data::{ColumnId, Kind};
use crate::model::{Missing, Model, Split, Test, Values};
use crate::support::Float;

const ODD_CELLS: [f64; 8] =
    [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.0, -1.0, 0.5, 1e5, 1e30];

/// Inputs, exact in the model's float. For each split there are rows that reach it with each of
/// its thresholds, both their neighbours, and a missing value; then come `random` rows with odd cells too.
pub(crate) fn probes(model: &Model, random: usize) -> Vec<Vec<f64>> {
    let (schema, float) = (&model.schema, model.schema.float);
    let inputs = schema.inputs();
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut usual = vec![vec![0.0, 1.0]; inputs.len()];
    for split in model.predictor.trees().flat_map(|tree| tree.nodes()).flat_map(|node| &node.split)
    {
        for (column, test) in tests(split).filter(|test| test.0 < inputs.len()) {
            usual[column].extend(edges(float, &inputs[column].kind, test));
        }
    }
    let mut any_row = |odd: f64| -> Vec<f64> {
        let cell = |usual: &Vec<f64>| {
            let cells = if rng.random_bool(odd) { &ODD_CELLS[..] } else { usual };
            float.round(*cells.choose(&mut rng).unwrap())
        };
        usual.iter().map(cell).collect()
    };

    let mut rows = Vec::new();
    for tree in model.predictor.trees() {
        let mut waiting = vec![(0, any_row(0.0))];
        while let Some((node, row)) = waiting.pop() {
            let Some(split) = tree.split(node) else { continue };
            let with = |row: &[f64], column: ColumnId, value| {
                let mut row = row.to_vec();
                row.get_mut(column).into_iter().for_each(|cell| *cell = value);
                row
            };
            // Each test is asked once those before it have met a missing value.
            let mut asked = row.clone();
            for (column, test) in tests(split) {
                let edges = edges(float, &schema.columns[column].kind, test);
                rows.extend(edges.into_iter().map(|edge| with(&asked, column, edge)));
                asked = with(&asked, column, f64::NAN);
            }
            rows.push(asked);
            for (child, condition) in tree.children(node).zip(split.conditions(schema)) {
                let cell = row.get(split.column).copied().unwrap_or(0.0);
                let value = match condition.values {
                    Values::Levels(levels) if levels.contains(&(cell as u32)) => cell,
                    Values::Levels(levels) => {
                        levels.first().map_or(f64::NAN, |&level| level.into())
                    }
                    Values::Range { above: Some(low), .. } if cell <= low => {
                        neighbours(float, low)[2]
                    }
                    Values::Range { at_most, .. } => at_most.map_or(cell, |high| cell.min(high)),
                };
                waiting.push((child, with(&row, split.column, value)));
            }
        }
    }
    rows.extend((0..random).map(|number| any_row([0.0, 0.1, 0.5][number % 3])));
    rows
}

fn tests(split: &Split) -> impl Iterator<Item = (ColumnId, &Test)> {
    let surrogates = match &split.missing {
        Missing::Surrogates { ranked, .. } => &ranked[..],
        _ => &[],
    };
    std::iter::once((split.column, &split.test))
        .chain(surrogates.iter().map(|s| (s.column, &s.test)))
}

fn edges(float: Float, kind: &Kind, test: &Test) -> Vec<f64> {
    let whole = |bound: f64| [bound.floor(), bound.floor() + 1.0].map(|edge| float.round(edge));
    match (kind.level_count(), test.bounds()) {
        (Some(count), None) => {
            (0..=count).step_by(count / 8 + 1).map(|level| level as f64).collect()
        }
        (_, bounds) => {
            let around = |&bound: &f64| {
                let whole = (*kind != Kind::Number).then(|| whole(bound));
                neighbours(float, bound).into_iter().chain(whole.into_iter().flatten())
            };
            bounds.unwrap_or_default().iter().flat_map(around).collect()
        }
    }
}

fn neighbours(float: Float, value: f64) -> [f64; 3] {
    match float {
        Float::F32 => [(value as f32).next_down().into(), value, (value as f32).next_up().into()],
        Float::F64 => [value.next_down(), value, value.next_up()],
    }
}
