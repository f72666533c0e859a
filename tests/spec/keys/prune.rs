use super::*;

const FULL: [f64; 4] = [0.0, 2.0, 10.0, 14.0];
const RIGHT_SPLIT_ONLY: [f64; 4] = [1.0, 1.0, 10.0, 14.0];

#[track_caller]
fn pruned_steps(keys: &str) -> [f64; 4] {
    on_steps(&[&format!("prune = {{ {keys} }}")])
}

#[track_caller]
fn pruned(rows: &str, keys: &str) -> Model {
    train(rows, &[&format!("prune = {{ {keys} }}")])
}

/// The split lowers the Gini impurity from 0.32 to 0.24, and both sides still answer `a`.
fn purer_but_as_wrong() -> String {
    counted(&[("p,a", 5), ("q,a", 3), ("q,b", 2)])
}

/// The split lowers the errors from 4 to 3 in 12.
fn one_error_fewer() -> String {
    counted(&[("p,a", 7), ("p,b", 2), ("q,a", 1), ("q,b", 2)])
}

#[test]
fn alpha_is_a_share_of_all_rows() {
    assert_eq!(pruned_steps("method = 'ccp', alpha = 0.49"), FULL);
    assert_eq!(pruned_steps("method = 'ccp', alpha = 0.51"), RIGHT_SPLIT_ONLY);
}

#[test]
fn cp_is_a_share_of_the_roots_risk() {
    // 4 / 262 is 0.01527.
    assert_eq!(pruned_steps("method = 'ccp', cp = 0.0152"), FULL);
    assert_eq!(pruned_steps("method = 'ccp', cp = 0.0153"), RIGHT_SPLIT_ONLY);
}

#[test]
fn risk() {
    let leaves = |keys| pruned(&purer_but_as_wrong(), &format!("method = 'ccp', {keys}")).leaves();
    assert_eq!(leaves("alpha = 0.079, risk = 'error'"), 1);
    assert_eq!(leaves("alpha = 0.079, risk = 'impurity'"), 2);
    assert_eq!(leaves("alpha = 0.081, risk = 'impurity'"), 1);
}

#[test]
fn select_and_folds() {
    let rows = dataset("concrete", "compressive_strength");
    let selection = |keys| {
        let model = pruned(&rows, &format!("method = 'ccp', {keys}"));
        stored(&model)["record"]["pruning"][0]["selection"].take()
    };
    let chosen = |selection: &Value, figure| {
        selection["candidates"][selection["chosen"].as_u64().unwrap() as usize][figure]
            .as_f64()
            .unwrap()
    };
    let (least, within) =
        (selection("select = 'cv', folds = 3"), selection("select = 'cv_1se', folds = 3"));
    assert!(chosen(&within, "leaves") < chosen(&least, "leaves"));
    assert!(chosen(&within, "error") <= chosen(&least, "error") + chosen(&least, "standard_error"));
    assert!(least["scored_by"].as_str().unwrap().starts_with("3-fold"));
    assert_ne!(chosen(&least, "error"), chosen(&selection("select = 'cv', folds = 2"), "error"));
    assert!(!selection("select = 'validation'")["scored_by"].as_str().unwrap().contains("fold"));
}

#[test]
fn m() {
    // The root's expected error is 0.1 for any m. That of its leaves is 0.1 too for m = 0, and
    // 0.7 × 0.1 / 8 + 0.3 × 1.1 / 4 = 0.091 for m = 1.
    let rows = counted(&[("p,a", 7), ("q,a", 2), ("q,b", 1)]);
    let leaves = |m| pruned(&rows, &format!("method = 'mep', m = {m}")).leaves();
    assert_eq!([leaves(0), leaves(1)], [1, 2]);
}

#[test]
fn threshold() {
    assert_eq!(pruned_steps("method = 'cvp', threshold = 0.4"), FULL);
    assert_eq!(pruned_steps("method = 'cvp', threshold = 1.5"), RIGHT_SPLIT_ONLY);
}

#[test]
fn confidence() {
    // At 0.5, each leaf is charged only half an error more than it makes: 3 + 1 against 4.5.
    let leaves = |level| {
        pruned(&one_error_fewer(), &format!("method = 'ebp', confidence = {level}")).leaves()
    };
    assert_eq!([leaves(0.5), leaves(0.01)], [2, 1]);
}

#[test]
fn graft() {
    let rows = dataset("synthetic_loans", "outcome");
    let leaves = |graft| pruned(&rows, &format!("method = 'ebp', graft = {graft}")).leaves();
    assert!(leaves(true) < leaves(false));
}

#[test]
fn max_leaves() {
    assert_eq!(pruned_steps("method = 'optimal', max_leaves = 3"), RIGHT_SPLIT_ONLY);
}

#[test]
fn min_accuracy() {
    let leaves = |least| {
        pruned(&one_error_fewer(), &format!("method = 'optimal', min_accuracy = {least}")).leaves()
    };
    assert_eq!([leaves(0.66), leaves(0.67)], [1, 2]);
}

#[test]
fn lambda() {
    // From 6.5, the steps −5.5 and −1 leave nodes of 8 and 4 rows, for a leaf of 2.
    assert_close(pruned_steps("method = 'hs', lambda = 8")[0], 6.5 - 5.5 / 2.0 - 1.0 / 3.0);
    assert_close(pruned_steps("method = 'lbs', lambda = 8")[0], 6.5 - 6.5 / 5.0);
}

#[test]
fn trim() {
    let rows = dataset("concrete", "compressive_strength");
    let leaves = |trim| pruned(&rows, &format!("method = 'hs', folds = 3, trim = {trim}")).leaves();
    assert!(leaves(0.5) < leaves(0.05) && leaves(0.05) < leaves(0.0));
}
