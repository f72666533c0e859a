//! What the learners that search for a model of a given size need from a spec, and cannot use.

use crate::plan::{Algorithm, Ensemble, MissingPolicy, Plan};
use crate::spec::syntax::document::Node;
use crate::spec::syntax::section::Findings;

/// Keys of the greedy grower, and what to do without each.
const GREEDY_KEYS: [(&str, &str); 4] = [
    ("model.max_bins", "it always cuts a number into at most 255 bins"),
    ("model.categories", "it always guards against the noise in a category of many labels"),
    (
        "stop.min_gain",
        "it keeps a weak split that leads to strong ones; lower `max_leaves` instead",
    ),
    ("stop.min_impurity", "lower `max_leaves` instead"),
];

/// Refuses what has no meaning under `lookahead` or `backfitting`.
pub(super) fn check_sized_learner(root: &Node, plan: &Plan, findings: &mut Findings) {
    let algorithm = plan.growing.algorithm;
    let (learner, node) = match (plan.ensemble, algorithm) {
        (Some(Ensemble::Backfitting(_)), _) => ("backfitting", root.get("ensemble.method")),
        (_, Algorithm::Lookahead(_)) => ("lookahead", root.get("model.algorithm")),
        _ => return,
    };
    let Some(node) = node else { return };
    let mut refuse = |key: &str, remedy: &str| {
        if let Some(value) = root.get(key) {
            let mistake = value.error(format!("`{key}` is not used by `{learner}`"));
            findings.set_aside(value, mistake.help(remedy));
        }
    };
    GREEDY_KEYS.into_iter().for_each(|(key, remedy)| refuse(key, remedy));
    if plan.growing.missing != MissingPolicy::Learn {
        refuse("model.missing", "it always learns where missing values go");
    }
    let is_unlimited =
        ["stop.max_leaves", "stop.max_depth", "budget"].iter().all(|key| root.get(key).is_none());
    let mistake = match (plan.ensemble, algorithm) {
        (Some(Ensemble::Backfitting(_)), Algorithm::Cart) => {
            refuse("model.criterion", "it lowers the squared error or the log loss");
            if !plan.pruning.is_empty() {
                refuse(
                    "prune",
                    "each tree is fitted to the others as they are; raise `l2` instead",
                );
            }
            return;
        }
        (Some(Ensemble::Backfitting(_)), _) => node
            .error(format!("`backfitting` cannot grow `{}` trees", algorithm.name()))
            .help("it has a search of its own: remove `model.algorithm`"),
        (Some(_), _) => node
            .error("`lookahead` makes one tree, not the members of an ensemble")
            .help("for several searched trees, use `method = \"backfitting\"` without `algorithm`"),
        (None, _) if is_unlimited => node
            .error("`lookahead` needs a size to search for")
            .help("add `max_leaves` or `max_depth` under `[stop]`, or a `[budget]`"),
        (None, _) => return,
    };
    findings.mistakes.push(mistake);
}
