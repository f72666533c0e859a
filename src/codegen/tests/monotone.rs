use super::compiled::run;
use super::trained::train;
use crate::model::samples::probes;

#[test]
fn raising_a_monotone_column_never_lowers_the_generated_output() {
    let kinds = [
        "stop.max_depth=6",
        "ensemble.method=random_forest; ensemble.trees=5; stop.max_depth=4; data.float=f32",
        "ensemble.method=gradient_boosting; ensemble.trees=10; stop.max_depth=3",
    ];
    let sets =
        [("concrete", "compressive_strength", "fly_ash"), ("synthetic_loans", "outcome", "debt")];
    let (mut models, mut ladders) = (Vec::new(), Vec::new());
    for (kind, (data, target, name)) in
        kinds.into_iter().flat_map(|kind| sets.map(|set| (kind, set)))
    {
        // The data pull against both constraints.
        let model = train(data, target, &format!("{kind}; model.monotone.{name}=increasing"));
        let column = model.schema.columns.iter().position(|column| column.name == name).unwrap();
        let rows = probes(&model, 60);
        let mut rungs: Vec<_> =
            rows.iter().map(|row| row[column]).filter(|cell| !cell.is_nan()).collect();
        rungs.sort_by(f64::total_cmp);
        rungs.dedup();
        let climb = |row: &Vec<f64>| {
            let at = |&rung| [&row[..column], &[rung], &row[column + 1..]].concat();
            rungs.iter().map(at).collect::<Vec<_>>()
        };
        ladders.push((rows.iter().rev().take(60).flat_map(climb).collect::<Vec<_>>(), rungs.len()));
        models.push(model);
    }

    let cases: Vec<_> =
        models.iter().zip(&ladders).map(|(model, ladder)| (model, ladder.0.clone())).collect();
    let mut rises = 0;
    for (answers, (_, rungs)) in run(&cases, "").iter().zip(&ladders) {
        for ladder in answers.chunks(*rungs) {
            let outputs: Vec<_> =
                ladder.iter().map(|answer| *answer.by_row.last().unwrap()).collect();
            assert!(outputs.is_sorted(), "{outputs:?}");
            rises += usize::from(outputs[0] < outputs[rungs - 1]);
        }
    }
    assert!(rises > 0, "no model reads its monotone column");
}
