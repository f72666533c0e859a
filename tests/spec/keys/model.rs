use super::*;

const ONE_LEAF: &str = "stop.max_depth = 0";

#[test]
fn algorithm() {
    let rows = counted(&[("a,p", 5), ("b,q", 5), ("c,r", 5)]);
    let depth = |name| train(&rows, &[UNPRUNED, &format!("model.algorithm = '{name}'")]).depth();
    assert_eq!([depth("cart"), depth("id3")], [2, 1], "only id3 has a branch for each label");
}

#[test]
fn criterion() {
    let leaf = |name| {
        let criterion = format!("model.criterion = '{name}'");
        output(&train("x,y\n5,1\n7,2\n9,30\n", &[ONE_LEAF, UNPRUNED, &criterion]), &[5.0])
    };
    assert_eq!([leaf("squared_error"), leaf("absolute_error")], [11.0, 2.0]);
}

#[test]
fn missing() {
    let rows = "x,y\n10,0\n21,0\n30,0\n50,10\n62,10\n,10\n";
    let of_missing = |policy| {
        let policy = format!("model.missing = '{policy}'");
        output(&train(rows, &[REGRESSION, UNPRUNED, "stop.max_depth = 1", &policy]), &[f64::NAN])
    };
    assert_close(of_missing("learn"), 10.0);
    assert_close(of_missing("majority"), 10.0 / 4.0);
    assert_close(of_missing("fractional"), 0.6 * (6.0 / 3.6) + 0.4 * 10.0);
}

#[test]
fn class_weight() {
    let rows = counted(&[("p,a", 6), ("q,b", 2)]);
    let share_of_b = |setting| output(&train(&rows, &[ONE_LEAF, UNPRUNED, setting]), &[0.0]);
    assert_close(share_of_b(""), 0.25);
    assert_close(share_of_b("model.class_weight = { b = 9 }"), 0.75);
    assert_close(share_of_b("model.class_weight = 'balanced'"), 0.5);
}

#[test]
fn cost_changes_the_class_and_not_its_probability() {
    // Answering `b` costs 0.75, and answering `a` a quarter of the given cost.
    for (cost, class) in [(2, "a"), (4, "b")] {
        let setting = format!("model.cost = {{ b = {{ a = {cost} }} }}");
        let model = train(counted(&[("p,a", 6), ("q,b", 2)]), &[ONE_LEAF, UNPRUNED, &setting]);
        assert_eq!(model.predict_row(&[0.0]).unwrap().label(), Some(class));
        assert_close(output(&model, &[0.0]), 0.25);
    }
}

#[test]
fn monotone() {
    assert_eq!(on_steps(&[UNPRUNED, "model.monotone.x = 'increasing'"]), [0.0, 2.0, 10.0, 14.0]);
    assert_eq!(on_steps(&[UNPRUNED, "model.monotone.x = 'decreasing'"]), [6.5; 4]);
}

#[test]
fn seed() {
    let trained = |seed| {
        let seed = format!("model.seed = {seed}");
        stored(&train(noisy_classes(), &[UNPRUNED, "data.test = 0.5", &seed]))["members"].take()
    };
    assert!(trained(1) == trained(1) && trained(1) != trained(2));
}

#[test]
fn max_bins() {
    assert_eq!(on_steps(&[UNPRUNED, "model.max_bins = 2"]), [1.0, 1.0, 12.0, 12.0]);
}

/// Pearson's χ² is 4, so p is 0.046. That of ctree, 3.96, gives 0.047.
const JUST_SIGNIFICANT: [(&str, usize); 4] = [("p,a", 30), ("p,b", 20), ("q,a", 20), ("q,b", 30)];

#[test]
fn alpha() {
    for algorithm in ["model.algorithm = 'chaid'", "model.algorithm = 'ctree'"] {
        let leaves = |alpha| train(counted(&JUST_SIGNIFICANT), &[algorithm, alpha]).leaves();
        assert_eq!([leaves("model.alpha = 0.045"), leaves("model.alpha = 0.047")], [1, 2]);
    }
}

#[test]
fn alpha_merge() {
    let rows = counted(&[&JUST_SIGNIFICANT[..], &[("r,b", 50)]].concat());
    let leaves = |alpha| {
        let alpha = format!("model.alpha_merge = {alpha}");
        train(&rows, &["model.algorithm = 'chaid'", "stop.max_depth = 1", &alpha]).leaves()
    };
    assert_eq!([leaves(0.045), leaves(0.047)], [2, 3]);
}

#[test]
fn winnow() {
    let rows = dataset("wdbc", "diagnosis");
    let columns_used = |winnow| {
        let settings = ["model.algorithm = 'c50'", &format!("model.winnow = {winnow}"), UNPRUNED];
        let model = train(&rows, &settings);
        model.importance().iter().filter(|column| column.impurity > 0.0).count()
    };
    assert!(columns_used(true) < columns_used(false));
}
