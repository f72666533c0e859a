use proptest::prelude::*;

use super::*;
use crate::model::Model;
use crate::model::samples::{self, probes};

fn bits(answers: Answers) -> (Vec<u64>, Vec<usize>) {
    (answers.outputs.iter().map(|output| output.to_bits()).collect(), answers.classes)
}

fn assert_same_as_one_at_a_time(model: &Model) {
    assert_same_on(model, &probes(model, 600));
}

fn assert_same_on(model: &Model, rows: &[Vec<f64>]) {
    let mut expected = Answers { outputs: Vec::new(), classes: Vec::new() };
    let (mut row, mut output) = (Vec::new(), vec![0.0; model.schema.width()]);
    for inputs in rows {
        model.schema.complete_row(inputs, &mut row);
        expected.classes.push(model.predictor.predict(|column| row[column], &mut output));
        expected.outputs.extend(&output);
    }
    let batch = Batch::of(model);
    let found = batch.inputs(rows.len(), |row, column| rows[row][column]);
    assert!(batch.prepared.tables.get().is_some_and(Option::is_some));
    assert!(bits(found) == bits(expected));
}

proptest! {
    #![proptest_config(samples::seeded(50))]

    #[test]
    fn many_rows_get_the_bits_of_one_at_a_time(seed: u64) {
        assert_same_as_one_at_a_time(&samples::random(seed));
    }

    #[test]
    fn many_small_trees_are_sliced_and_get_the_same_bits(seed: u64) {
        let model = samples::random_shallow(seed);
        let routes = addends(&model.predictor);
        let reading = Reading { float: Float::F64, columns: &Routes::columns(&routes) };
        prop_assert!(matches!(Layout::new(&routes, reading, usize::MAX), Some(Layout::Sliced(_))));
        assert_same_as_one_at_a_time(&model);
    }
}

#[test]
fn deep_trees_many_thresholds_and_wide_label_sets_get_the_same_bits() {
    // The number of stages, or none for the walk.
    let cases =
        [(Float::F32, 13, 40, Some(1)), (Float::F64, 60, 256, Some(2)), (Float::F32, 3, 400, None)];
    for (float, trees, leaves, stages) in cases {
        let (model, rows) = samples::leafy(float, trees, leaves);
        let routes = addends(&model.predictor);
        let reading = Reading { float: Float::F64, columns: &Routes::columns(&routes) };
        match Layout::new(&routes, reading, usize::MAX).unwrap() {
            Layout::Sliced(sliced) => assert_eq!(Some(sliced.stages.len()), stages),
            Layout::Walk(_) => assert_eq!(None, stages),
        }
        assert_same_on(&model, &rows);
    }
}

#[test]
fn no_rows_get_no_answers() {
    let model = samples::random(0);
    let answers = Batch::new(&model.schema, &model.predictor).inputs(0, |_, _| unreachable!());
    assert_eq!(answers, Answers { outputs: Vec::new(), classes: Vec::new() });
}

#[test]
fn partial_scores_are_the_sums_of_the_included_members() {
    let models = (0..60).map(samples::random);
    for model in models.filter(|model| model.predictor.link == crate::model::Link::Mean) {
        let (schema, predictor) = (&model.schema, &model.predictor);
        let (mut columns, mut row) = (vec![Vec::new(); schema.columns.len()], Vec::new());
        for inputs in probes(&model, 300) {
            schema.complete_row(&inputs, &mut row);
            columns.iter_mut().zip(&row).for_each(|(column, &cell)| column.push(cell));
        }
        let targets = vec![0.0; columns[0].len()];
        let data = Dataset::new(Arc::clone(schema), columns, targets);
        let includes = |member: usize, row: usize| (member + row) % 3 == 1;
        let (mut expected, mut answer) =
            (vec![0.0; data.len() * schema.width()], predictor.base.clone());
        for (row, scores) in expected.chunks_exact_mut(schema.width()).enumerate() {
            for (_, member) in
                predictor.members.iter().enumerate().filter(|(at, _)| includes(*at, row))
            {
                member.tree.answer(schema.float, data.cells(row), &mut answer);
                predictor.add(member.role, &answer, scores);
            }
        }
        assert_eq!(Batch::of(&model).partial_scores(&data, includes).0, expected);
    }
}
