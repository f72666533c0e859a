//! AdaBoost against rounds worked out by hand.

use super::temperature::{HeldOutVotes, best_scale};
use crate::model::{Predictor, Role};
use crate::{Spec, Table};

fn boosted(labels: &str, ensemble: &str) -> Predictor {
    let x = (0..labels.len()).map(|x| x as f64);
    let rows = Table::new().numbers("x", x).labels("y", labels.chars().map(String::from));
    let spec = format!("data.target = 'y'\n[ensemble]\nmethod = 'adaboost'\n{ensemble}");
    Spec::from_toml(&spec).rows(rows).train().unwrap().model.inner.predictor.clone()
}

#[track_caller]
fn assert_votes(predictor: &Predictor, expected: &[f64]) {
    let vote = |role| if let Role::Vote(alpha) = role { alpha } else { f64::NAN };
    let votes: Vec<_> = predictor.members.iter().map(|member| vote(member.role)).collect();
    let is_close = votes.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-12);
    assert!(is_close && votes.len() == expected.len(), "{votes:?}\n{expected:?}");
}

/// The first stump cuts after the fifth row and gets the last wrong: e = 1/8. That row then weighs
/// 7 of 14. The second stump answers `a` on both sides or cuts it off, and gets the two `b` wrong.
#[test]
fn wrong_rows_gain_weight_by_the_odds() {
    assert_votes(&boosted("aaaaabba", "trees = 2"), &[7.0_f64.ln(), (12.0_f64 / 2.0).ln()]);
}

/// At half the rate the last row weighs √7. The second stump cuts after the fifth row again, and
/// since √7 > 2 it answers `a` there.
#[test]
fn the_learning_rate_scales_the_votes_and_the_reweighting() {
    let second = (5.0 + 7.0_f64.sqrt()) / 2.0;
    let predictor = boosted("aaaaabba", "trees = 2\nlearning_rate = 0.5");
    assert_votes(&predictor, &[7.0_f64.ln() / 2.0, second.ln() / 2.0]);
}

/// The first stump gets the two `c` wrong: α = ln(7/2) + ln 2. Each then weighs 7, of 21 in all,
/// and the second stump gets the three `b` wrong: α = ln(18/3) + ln 2.
#[test]
fn more_classes_add_the_logarithm_of_the_other_classes() {
    assert_votes(&boosted("aaaabbbcc", "trees = 2"), &[7.0_f64.ln(), 12.0_f64.ln()]);
}

#[test]
fn a_perfect_tree_ends_the_ensemble() {
    assert_votes(&boosted("aaabb", "trees = 9"), &[(5.5_f64 / 0.5).ln()]);
}

#[test]
fn a_tree_no_better_than_chance_ends_the_ensemble() {
    // With one leaf, the second tree sees both classes at equal weight.
    let predictor = boosted("aaab", "trees = 9\n[stop]\nmin_samples_split = 9");
    assert_votes(&predictor, &[3.0_f64.ln()]);
}

/// Every row has a lead of 4 votes for the first class, which is right on 7 of 8. Smoothed, that is
/// a probability of 8/10, so the scale s solves 4s = ln(8/2).
#[test]
fn the_scale_makes_the_probability_the_observed_rate() {
    let rows = (0..8).map(|row| (usize::from(row == 0), 1.0)).collect();
    let fold = HeldOutVotes { votes: [5.0, 1.0].repeat(8), rows };
    assert!((best_scale(&[fold]) - 4.0_f64.ln() / 4.0).abs() < 1e-7);

    let weighted = HeldOutVotes { votes: [5.0, 1.0].repeat(2), rows: vec![(0, 3.0), (1, 1.0)] };
    assert!((best_scale(&[weighted]) - (5.0_f64 / 3.0).ln() / 4.0).abs() < 1e-7);
}

#[test]
fn deep_trees_on_noisy_labels_are_not_certain() {
    // One label in eight is flipped, so no probability should be far above 7/8.
    let label = |x: u32| (x < 150) != (x.wrapping_mul(2_654_435_761) >> 29 == 0);
    let labels: String = (0..300).map(|x| if label(x) { 'a' } else { 'b' }).collect();
    let predictor = boosted(&labels, "trees = 20\n[stop]\nmax_depth = 4");
    let (mut output, mut confidence) = ([0.0; 2], 0.0);
    for x in 0..300 {
        predictor.predict(|_| f64::from(x), &mut output);
        confidence += output[0].max(output[1]) / 300.0;
    }
    assert!((0.65..0.92).contains(&confidence), "{confidence}");
}
