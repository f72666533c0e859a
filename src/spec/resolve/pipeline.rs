//! `[[prune]]` becomes a list of steps.

use crate::data::Task;
use crate::plan::{Algorithm, Ensemble, Penalty, PruneStep, Risk, SelectBy, SizeGoal};
use crate::spec::syntax::document::Node;
use crate::spec::syntax::section::{Findings, Section};
use crate::spec::syntax::words::{PRUNERS, Pruner, RISKS, SELECTIONS};

const MAX_STEPS: usize = 32;
/// A cross-validated step repeats the steps before it in each fold, so their folds multiply.
const MAX_NESTED_FOLDS: usize = 2_000;

pub(in crate::spec) fn steps(
    root: &Node,
    algorithm: Algorithm,
    ensemble: Option<&Ensemble>,
    is_choice: bool,
    findings: &mut Findings,
) -> Vec<PruneStep> {
    let Some(tables) = root.get("prune").map(Node::items) else {
        return PruneStep::defaults(algorithm, ensemble);
    };
    if let Some(excess) = tables.get(MAX_STEPS) {
        findings.mistakes.push(excess.error(format!("more steps than the limit of {MAX_STEPS}")));
        return Vec::new();
    }
    let (mut steps, mut nested_folds) = (Vec::new(), 1);
    for table in tables {
        let Some(step) = step(table, ensemble, is_choice, findings) else { continue };
        nested_folds *= step.folds(0).unwrap_or(1);
        if nested_folds > MAX_NESTED_FOLDS {
            let message =
                format!("cross-validation nests past the limit of {MAX_NESTED_FOLDS} folds");
            findings.mistakes.push(table.error(message).help(
                "each fold repeats the steps before it: lower `folds`, or fix a step's parameter",
            ));
            break;
        }
        steps.push(step);
    }
    steps
}

fn step(
    table: &Node,
    ensemble: Option<&Ensemble>,
    is_choice: bool,
    findings: &mut Findings,
) -> Option<PruneStep> {
    let mut keys = Section::new("prune", Some(table));
    let (pruner, method) = keys.method(&PRUNERS, findings)?;
    let is_in_forest = matches!(ensemble, Some(Ensemble::Forest(_)));
    let step = parameters(pruner, &mut keys, is_in_forest);
    let name = PRUNERS.name(&pruner);
    let deciding_keys: &[&str] = match pruner {
        Pruner::CostComplexity => &["alpha", "cp", "select"],
        Pruner::Optimal => &["max_leaves"],
        Pruner::HierarchicalShrinkage | Pruner::LeafShrinkage => &["lambda"],
        _ => &[],
    };
    findings.is_unsure |= deciding_keys.iter().any(|key| keys.is_invalid(key));
    let user = match deciding_keys.iter().find_map(|key| Some((key, table.get(key)?))) {
        Some((key, value)) => format!("`{name}` with `{key} = {}`", value.to_toml()),
        None if is_in_forest => format!("`{name}` in a forest"),
        None => format!("`{name}`"),
    };
    keys.finish(&user, findings);

    if step?.needs_classes() {
        let accuracy = table.get("min_accuracy").filter(|_| pruner == Pruner::Optimal);
        let (key, node) = accuracy.map_or(("method", method), |node| ("min_accuracy", node));
        let obstacle = match ensemble {
            Some(Ensemble::GradientBoosting(_)) => Some("gradient-boosted trees fit numbers"),
            _ => is_choice.then_some("a choice adds up costs"),
        };
        if let Some(obstacle) = obstacle {
            let what = if accuracy.is_some() { key } else { name };
            let message = format!("`{what}` counts classes, but {obstacle}");
            let remedy = "use a step that takes numbers, such as `cost_complexity`";
            findings.mistakes.push(node.error(message).help(remedy));
        } else {
            findings.needs(Task::Classification, key, node);
        }
    }
    step
}

fn parameters(pruner: Pruner, keys: &mut Section, is_in_forest: bool) -> Option<PruneStep> {
    // A forest chooses λ out of bag.
    let shrinkage = |keys: &mut Section| {
        let lambda = keys.number("lambda");
        let folds = (lambda.is_none() && !is_in_forest).then(|| keys.whole("folds")).flatten();
        (lambda, folds)
    };
    Some(match pruner {
        Pruner::None => return None,
        Pruner::CostComplexity => PruneStep::CostComplexity {
            penalty: penalty(keys),
            risk: keys.choice("risk", &RISKS).map_or(Risk::Error, |(risk, _)| risk),
        },
        Pruner::ReducedError => PruneStep::ReducedError,
        Pruner::Pessimistic => PruneStep::Pessimistic,
        Pruner::MinimumError => PruneStep::MinimumError { m: keys.number("m") },
        Pruner::CriticalValue => PruneStep::CriticalValue { threshold: keys.number("threshold") },
        Pruner::ErrorBased => PruneStep::ErrorBased {
            confidence: keys.number("confidence").unwrap_or(PruneStep::CONFIDENCE),
            graft: keys.flag("graft").unwrap_or(true),
        },
        Pruner::Global => PruneStep::Global,
        Pruner::Optimal => PruneStep::Optimal(
            (keys.whole("max_leaves").map(SizeGoal::MaxLeaves))
                .or_else(|| keys.number("min_accuracy").map(SizeGoal::MinAccuracy))
                .unwrap_or(SizeGoal::Validation),
        ),
        Pruner::HierarchicalShrinkage => {
            let (lambda, folds) = shrinkage(keys);
            let trims = lambda.is_none() && !is_in_forest;
            let trim = trims.then(|| keys.number("trim").unwrap_or(PruneStep::TRIM));
            PruneStep::HierarchicalShrinkage { lambda, trim: trim.unwrap_or(0.0), folds }
        }
        Pruner::LeafShrinkage => {
            let (lambda, folds) = shrinkage(keys);
            PruneStep::LeafShrinkage { lambda, folds }
        }
    })
}

fn penalty(keys: &mut Section) -> Penalty {
    if let Some(alpha) = keys.number("alpha") {
        return Penalty::Alpha(alpha);
    }
    if let Some(cp) = keys.number("cp") {
        return Penalty::Cp(cp);
    }
    let select = keys.choice("select", &SELECTIONS).map(|(select, _)| select);
    let by = if select.is_none_or(|select| select.is_cross_validated) {
        SelectBy::CrossValidation { folds: keys.whole("folds").unwrap_or(PruneStep::FOLDS) }
    } else {
        SelectBy::Validation
    };
    Penalty::Chosen { by, one_standard_error: select.is_some_and(|s| s.one_standard_error) }
}
