use super::*;

const STUMPS: &str = "stop = { max_depth = 1, min_samples_leaf = 1 }";

/// Boosted stumps on the lowest step. They start from 6.5, and the four rows on the left are 22
/// below that in all.
#[track_caller]
fn boosted(keys: &str) -> f64 {
    let ensemble = format!("ensemble = {{ method = 'gradient_boosting', subsample = 1, {keys} }}");
    on_steps(&[STUMPS, &ensemble])[0]
}

fn members(model: &Model) -> Vec<Value> {
    stored(model)["members"].as_array().unwrap().clone()
}

#[test]
fn gradient_boosting_takes_learning_rate_trees_and_l2() {
    assert_close(boosted("trees = 1, learning_rate = 1, l2 = 0"), 6.5 - 22.0 / 4.0);
    assert_close(boosted("trees = 1, learning_rate = 0.5, l2 = 0"), 6.5 - 2.75);
    assert_close(boosted("trees = 2, learning_rate = 0.5, l2 = 0"), 6.5 - 2.75 - 1.375);
    assert_close(boosted("trees = 1, learning_rate = 1, l2 = 7"), 6.5 - 22.0 / (4.0 + 7.0));
}

#[test]
fn min_child_weight() {
    let with = |least| {
        boosted(&format!("trees = 1, learning_rate = 1, l2 = 0, min_child_weight = {least}"))
    };
    assert_close(with(4.0), 1.0);
    assert_close(with(4.5), 6.5);
}

#[test]
fn subsample() {
    for (share, expected) in [(0.25, 35.0..=65.0), (1.0, 200.0..=200.0)] {
        let ensemble = format!(
            "ensemble = {{ method = 'gradient_boosting', trees = 3, subsample = {share} }}"
        );
        for member in members(&train(noisy_classes(), &[STUMPS, &ensemble])) {
            let rows = member["nodes"][0]["rows"].as_f64().unwrap();
            assert!(expected.contains(&rows), "{rows} rows for {share}");
        }
    }
}

#[test]
fn early_stopping_keeps_the_rounds_up_to_the_best() {
    // Two rounds at the rate 0.5 answer exactly these.
    let sandbox = Sandbox::new(STEPS, "");
    sandbox.write("held.csv", "x,y\n12,2.375\n77,10.625\n");
    let ensemble = "ensemble = { method = 'gradient_boosting', subsample = 1, l2 = 0, \
                    learning_rate = 0.5, min_child_weight = 4, trees = 9, early_stopping = 2 }";
    let model = try_in(&sandbox, &[REGRESSION, "data.validation = 'held.csv'", STUMPS, ensemble]);
    assert_eq!(members(&model.unwrap()).len(), 2);
}

#[test]
fn adaboost_scales_a_vote_by_learning_rate() {
    // The first stump is wrong on one row in eight.
    let rows = "x,y\n10,a\n19,a\n31,a\n40,a\n50,b\n59,b\n71,a\n80,b\n";
    for rate in [1.0, 0.25] {
        let ensemble =
            format!("ensemble = {{ method = 'adaboost', trees = 2, learning_rate = {rate} }}");
        let vote = members(&train(rows, &[&ensemble]))[0]["role"]["vote"].as_f64().unwrap();
        assert_close(vote, rate * 7.0_f64.ln());
    }
}

#[test]
fn max_features_and_method() {
    let roots_on_noise = |keys: &str| {
        let ensemble = format!("ensemble = {{ trees = 40, {keys} }}");
        let trees = members(&train(noisy_classes(), &[STUMPS, &ensemble]));
        assert_eq!(trees.len(), 40);
        trees.iter().filter(|tree| tree["nodes"][0]["split"]["column"] == 1).count()
    };
    assert_eq!(roots_on_noise("method = 'bagging'"), 0);
    assert_eq!(roots_on_noise("method = 'random_forest', max_features = 2"), 0);
    assert!((10..=30).contains(&roots_on_noise("method = 'random_forest', max_features = 1")));

    let slow = "method = 'gradient_boosting', learning_rate = 0.001";
    assert_eq!(roots_on_noise(&format!("{slow}, max_features = 2")), 0);
    assert!((10..=30).contains(&roots_on_noise(&format!("{slow}, max_features = 1"))));
}

#[test]
fn vote() {
    let probability = |vote| {
        let ensemble = format!("ensemble = {{ method = 'bagging', trees = 20, vote = '{vote}' }}");
        output(&train(noisy_classes(), &[STUMPS, &ensemble]), &[90.0, 40.0])
    };
    assert_eq!(probability("majority"), 1.0);
    assert!((0.7..0.9).contains(&probability("soft")));
}
