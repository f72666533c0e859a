//! What `task = "choice"` changes in a plan, and the keys that have no meaning under it.

use crate::plan::{Algorithm, Criterion, Ensemble, Plan};
use crate::spec::syntax::document::Node;
use crate::spec::syntax::section::Findings;

/// Each key that a choice cannot use, and why.
const UNUSABLE: [(&str, &str); 3] = [
    ("model.criterion", "each split is chosen by the cost that it saves; remove this"),
    ("model.class_weight", "the cost columns say what each answer is worth; remove this"),
    ("model.cost", "the cost columns say what each answer is worth; remove this"),
];

pub(in crate::spec) fn adapt(root: &Node, plan: &mut Plan, findings: &mut Findings) {
    plan.growing.criterion = Criterion::Error;
    let mut refuse = |key: &str, remedy: &str| {
        let Some(node) = root.get(key) else { return };
        let named = node.text().map_or(key.to_owned(), |text| format!("{key} = \"{text}\""));
        let mistake = node.error(format!("`{named}` does not apply to `task = \"choice\"`"));
        findings.mistakes.push(mistake.help(remedy));
    };
    for (key, remedy) in UNUSABLE {
        refuse(key, remedy);
    }
    if matches!(
        plan.growing.algorithm,
        Algorithm::Id3
            | Algorithm::C45
            | Algorithm::C50 { .. }
            | Algorithm::Chaid { .. }
            | Algorithm::Ctree { .. }
    ) {
        refuse("model.algorithm", "use `cart` or `lookahead`, which work towards the least cost");
    }
    if !matches!(plan.ensemble, None | Some(Ensemble::Forest(_))) {
        refuse("ensemble.method", "use `random_forest` or `bagging`");
    }
}
