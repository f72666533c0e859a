use super::*;

const FULL: [f64; 4] = [0.0, 2.0, 10.0, 14.0];
const STUMP: [f64; 4] = [1.0, 1.0, 12.0, 12.0];
const RIGHT_SPLIT_ONLY: [f64; 4] = [1.0, 1.0, 10.0, 14.0];

#[track_caller]
fn stopped(rule: &str) -> [f64; 4] {
    on_steps(&[UNPRUNED, &format!("stop.{rule}")])
}

#[test]
fn max_depth() {
    assert_eq!(stopped("max_depth = 0"), [6.5; 4]);
    assert_eq!(stopped("max_depth = 1"), STUMP);
    assert_eq!(stopped("max_depth = 2"), FULL);
}

#[test]
fn min_samples_split() {
    assert_eq!(stopped("min_samples_split = 5"), STUMP);
    assert_eq!(stopped("min_samples_split = 4"), FULL);
}

#[test]
fn min_samples_leaf() {
    assert_eq!(stopped("min_samples_leaf = 3"), STUMP);
    assert_eq!(stopped("min_samples_leaf = 2"), FULL);
}

#[test]
fn max_leaves_takes_the_greater_gain_first() {
    assert_eq!(stopped("max_leaves = 3"), RIGHT_SPLIT_ONLY);
}

#[test]
fn min_impurity_is_a_nodes_own_variance() {
    // The two halves have the variances 1 and 4.
    assert_eq!(stopped("min_impurity = 0.9"), FULL);
    assert_eq!(stopped("min_impurity = 3.9"), RIGHT_SPLIT_ONLY);
    assert_eq!(stopped("min_impurity = 4.1"), STUMP);
}

#[test]
fn min_gain_is_weighted_by_the_share_of_rows() {
    // The halves' splits gain 4 / 8 and 16 / 8.
    assert_eq!(stopped("min_gain = 0.4"), FULL);
    assert_eq!(stopped("min_gain = 0.6"), RIGHT_SPLIT_ONLY);
    assert_eq!(stopped("min_gain = 2.1"), STUMP);
}
