//! The generated code gives the trainer's bits.

use super::compiled::{Answered, run};
use super::{shapes, trained};
use crate::eval::explain::Explainer;
use crate::model::Model;
use crate::model::samples::{self, probes};
use crate::support::Float;

/// The class's index or the number, then the probabilities.
fn expected(model: &Model, row: &[f64]) -> Vec<f64> {
    let mut output = vec![0.0; model.schema.width()];
    let class = model.predictor.predict(|column| row[column], &mut output);
    model.schema.classes().map(|_| class as f64).into_iter().chain(output).collect()
}

fn bits(values: &[f64]) -> Vec<u64> {
    values.iter().map(|value| value.to_bits()).collect()
}

fn check(model: &Model, inputs: &[f64], answered: &Answered, context: &dyn Fn() -> String) {
    let mut row = Vec::new();
    model.schema.complete_row(inputs, &mut row);
    let of_row = expected(model, &row);
    assert_eq!(bits(&answered.by_row), bits(&of_row), "row: {of_row:?} in {}", context());
    assert_eq!(answered.by_batch.to_bits(), of_row[0].to_bits(), "batch: {}", context());

    model.schema.complete_row(&answered.fields, &mut row);
    let of_fields = expected(model, &row);
    assert_eq!(bits(&answered.by_fields), bits(&of_fields), "fields: {}", context());

    if !answered.in_integers.is_empty() {
        let bytes = of_fields[1..].iter().map(|share| (share * 255.0).round()).collect();
        let expected = if model.schema.classes().is_some() { bytes } else { of_fields };
        assert_eq!(answered.in_integers, expected, "in integers: {}", context());
    }

    let Some(tree) = model.predictor.only_tree() else { return };
    let mut heaviest = (0, -1.0);
    let visit = |node, share| {
        if tree.is_leaf(node) && share > heaviest.1 {
            heaviest = (node, share);
        }
    };
    tree.walk(model.schema.float, |column| row[column], visit);
    let leaf = tree.leaves().position(|leaf| leaf == heaviest.0).unwrap();
    assert_eq!(answered.leaf, [leaf as f64, 1.0], "leaf and rule: {}", context());
}

/// The base is that of `explain`, and with the contributions it adds up to the score.
fn check_contributions(
    model: &Model,
    row: &[f64],
    answered: &Answered,
    context: &dyn Fn() -> String,
) {
    let (predictor, explainer) = (&model.predictor, Explainer::new(model));
    let slack = if predictor.float == Float::F32 { 1e-4 } else { 1e-11 };
    let of_classes = answered.contributions.chunks(1 + model.schema.inputs().len());
    assert_eq!(of_classes.len(), model.schema.width());
    for (class, parts) in of_classes.enumerate() {
        let base = explainer.base(class);
        let score = base + explainer.explain(row, &[class]).iter().sum::<f64>();
        for (ours, theirs) in [(parts[0], base), (parts.iter().sum(), score)] {
            assert!(
                (ours - theirs).abs() <= slack * (1.0 + base.abs()),
                "{theirs} in {}",
                context()
            );
        }
    }
}

fn assert_identical(cases: &[(&Model, Vec<Vec<f64>>)], flags: &str) {
    for (number, ((model, rows), answers)) in cases.iter().zip(run(cases, flags)).enumerate() {
        for (inputs, answered) in rows.iter().zip(&answers) {
            check(model, inputs, answered, &|| format!("model {number}, {inputs:?}, {answered:?}"));
        }
    }
}

fn assert_identical_at_every_edge(models: &[Model], flags: &str) {
    let cases: Vec<_> = models.iter().map(|model| (model, probes(model, 300))).collect();
    assert_identical(&cases, flags);
}

#[test]
fn the_example_specs() {
    assert_identical_at_every_edge(&trained::examples(), "");
}

#[test]
fn trained_models_of_every_kind() {
    assert_identical_at_every_edge(&trained::combinations(), "");
}

#[test]
fn many_thresholds_and_wide_label_sets() {
    let [single, double] = [Float::F32, Float::F64].map(|float| samples::leafy(float, 13, 24));
    assert_identical(&[(&single.0, single.1), (&double.0, double.1)], "");
}

#[test]
fn contributions_add_up_to_what_explain_divides() {
    // Blends, votes on blends, derived columns, a table, vector leaves, numbers and two classes.
    let all = trained::combinations();
    let mut models = [2, 11, 12, 14, 17, 18, 21].map(|number| all[number].clone());
    models.iter_mut().for_each(|model| model.emit.contributions = true);
    let cases: Vec<_> = models
        .iter()
        .map(|model| (model, probes(model, 30).into_iter().rev().take(30).collect()))
        .collect();
    let mut row = Vec::new();
    for (number, (model, answers)) in models.iter().zip(run(&cases, "")).enumerate() {
        for answered in answers {
            model.schema.complete_row(&answered.fields, &mut row);
            check_contributions(model, &row, &answered, &|| {
                format!("model {number}, {answered:?}")
            });
        }
    }
}

#[test]
fn random_models() {
    let models: Vec<_> = (0..18)
        .map(samples::random)
        .chain([4, 8, 10, 13, 28].map(samples::random_shallow))
        .collect();
    assert_identical_at_every_edge(&models, "");
}

#[test]
fn random_models_optimised_for_this_processor() {
    let models: Vec<_> =
        [samples::random(44), samples::random(49), samples::random_shallow(6)].into();
    assert_identical_at_every_edge(&models, "-O -C target-cpu=native");
}

#[test]
fn markers_links_calibrations_and_thresholds() {
    assert_identical_at_every_edge(&Vec::from_iter((0..10).map(samples::random_extended)), "");
}

#[test]
fn imported_models() {
    let imported = crate::import::tests::cases();
    let cases: Vec<_> = imported.iter().map(|case| (&case.model, case.inputs())).collect();
    assert_identical(&cases, "");
}

#[test]
fn tables_and_rounded_leaves() {
    assert_identical_at_every_edge(&Vec::from_iter((0..14).map(samples::random_firmware)), "");
}

#[test]
fn awkward_names_and_the_smallest_models() {
    assert_identical_at_every_edge(
        &[shapes::awkward(), shapes::one_leaf(), shapes::no_columns()],
        "",
    );
}

#[test]
fn the_deepest_and_widest_models() {
    let cell = |at: usize| (at * 7_919 % 10_007) as f64;
    let rows = |count, width| {
        (0..count).map(|row| (0..width).map(|id| cell(row + id)).collect()).collect()
    };
    let (deep, levels, columns) =
        (shapes::deep(5_000), shapes::levels(10_000), shapes::columns(5_000));
    let trees = shapes::stumps(300);
    let mut by_level: Vec<_> = rows(300, 1);
    by_level.push(vec![f64::NAN]);
    let cases = [
        (&deep, rows(12, 1)),
        (&levels, by_level),
        (&columns, rows(3, 5_000)),
        (&trees, rows(300, 1)),
    ];
    assert_identical(&cases, "");
}
