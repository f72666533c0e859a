//! A plan in a few words.

use crate::plan::{Algorithm, Ensemble, MaxFeatures, Plan};

/// Such as "cart, gini" or "random forest of 100 cart trees".
pub(super) fn describe(plan: &Plan, trees: usize) -> String {
    let algorithm = plan.growing.algorithm.name();
    let plural = if trees == 1 { "" } else { "s" };
    let ensemble = match (plan.ensemble, plan.growing.algorithm) {
        (None, Algorithm::Chaid { .. } | Algorithm::Ctree { .. }) => return algorithm.to_owned(),
        (None, _) => {
            let criterion = heck::AsSnakeCase(format!("{:?}", plan.growing.criterion));
            return format!("{algorithm}, {criterion}");
        }
        (Some(Ensemble::Forest(forest)), _) if forest.max_features == MaxFeatures::ALL => "bagging",
        (Some(Ensemble::Forest(_)), _) => "random forest",
        (Some(Ensemble::AdaBoost { .. }), _) => "AdaBoost",
        (Some(Ensemble::GradientBoosting(_)), _) => "gradient boosting",
        (Some(Ensemble::Backfitting(_)), _) => {
            return format!("backfitting of {trees} tree{plural}");
        }
    };
    format!("{ensemble} of {trees} {algorithm} tree{plural}")
}
