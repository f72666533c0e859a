//! `[model]`, `[stop]` and `[ensemble]` become a [`Plan`].
//!
//! A spec is planned twice: without its data, to find early what can be found and which task it
//! needs, and then with it, to resolve names.

use super::{budget_learners, constraints, pipeline};
use crate::data::{Dataset, Task};
use crate::plan::{
    Algorithm, Backfitting, Boosting, Criterion, Effort, Ensemble, Forest, Growing, Lookahead,
    Loss, MaxFeatures, MissingPolicy, Plan, Stop, Vote,
};
use crate::spec::syntax::document::Node;
use crate::spec::syntax::section::{Findings, Section};
use crate::spec::syntax::words::{
    ALGORITHMS, CATEGORIES, CRITERIA, ENSEMBLES, EnsembleMethod, FEATURE_RULES, MISSING_POLICIES,
    VOTES,
};
use crate::support::error::listed;

const TREES: usize = 100;
const ADABOOST_TREES: usize = 50;

pub(in crate::spec) fn plan(root: &Node, data: Option<&Dataset>, findings: &mut Findings) -> Plan {
    let task = data.map_or(Task::Classification, |data| data.schema.task());
    let mut model = Section::of(root, "model");
    let algorithm = algorithm(&mut model, findings);
    let ensemble = ensemble(root, algorithm, task, data, findings);
    let is_gradient = matches!(ensemble, Some(Ensemble::GradientBoosting(_)));
    let user = if is_gradient { "gradient_boosting" } else { algorithm.name() };

    let mut growing = algorithm.defaults(task);
    match ensemble {
        Some(Ensemble::GradientBoosting(_)) => {
            let sets_size =
                ["stop.max_depth", "stop.max_leaves"].iter().any(|key| root.get(key).is_some());
            growing = Growing { algorithm, ..Boosting::growing(data, sets_size) };
        }
        Some(Ensemble::Backfitting(_)) => growing.stop.max_leaves = Some(Backfitting::LEAVES),
        Some(Ensemble::AdaBoost { .. }) if algorithm == Algorithm::Cart => {
            growing.stop.max_depth = Some(1);
        }
        _ => {}
    }
    growing.stop = stop(root, growing.stop, findings);
    let max_bins = algorithm.takes_bins().then(|| model.take("max_bins")).flatten();
    if algorithm == Algorithm::Cart
        && let Some((categories, _)) = model.choice("categories", &CATEGORIES)
    {
        growing.categories = categories;
    }
    let takes_criterion = !is_gradient && !algorithm.criteria().is_empty();
    let criterion = takes_criterion.then(|| model.choice("criterion", &CRITERIA)).flatten();
    let missing = model.choice("missing", &MISSING_POLICIES);
    let leaf_bits = model.whole("leaf_bits").map(|bits| bits as u8);
    let seed = model.take("seed").and_then(Node::whole).unwrap_or(0);
    let [class_weight, cost, monotone] =
        ["class_weight", "cost", "monotone"].map(|k| model.take(k));
    model.finish(&format!("`{user}`"), findings);

    if let Some(node) = max_bins {
        // Its only word is "exact".
        growing.max_bins = node.whole();
        if node.text().is_some() && algorithm != Algorithm::Cart {
            let mistake = node.error(format!("`{user}` always bins numbers"));
            findings.set_aside(node, mistake.help("give the number of bins"));
        }
    }
    if let Some((criterion, node)) = criterion {
        set_criterion(&mut growing, criterion, node, data, findings);
    }
    if let Some((policy, node)) = missing {
        set_missing(&mut growing, policy, node, is_gradient, findings);
    }
    let loss = if task == Task::Regression { Loss::SquaredError } else { Loss::Misclassification };
    let is_choice = data.is_some_and(|data| data.schema.is_choice());
    let pruning = pipeline::steps(root, algorithm, ensemble.as_ref(), is_choice, findings);
    let mut plan = Plan { pruning, ensemble, leaf_bits, seed, ..Plan::new(growing, loss) };
    if let Some(share) = root.get("data.validation").and_then(Node::number) {
        plan.validation_share = share;
    }
    let schema = data.map(|data| &*data.schema);
    if let Some(node) = class_weight {
        plan.class_weight = constraints::class_weight(node, schema, findings);
    }
    if let Some(costs) = cost.and_then(|node| constraints::costs(node, schema, findings)) {
        plan.loss = Loss::Cost(costs);
    }
    if let Some(node) = monotone {
        plan.growing.monotone = constraints::monotone(node, &plan, schema, findings);
    }
    budget_learners::check_sized_learner(root, &plan, findings);
    if is_choice {
        super::choice::adapt(root, &mut plan, findings);
    }
    if let Some(data) = data {
        check_columns(root, &plan, data, findings);
    }
    plan
}

fn algorithm(model: &mut Section, findings: &mut Findings) -> Algorithm {
    findings.is_unsure |= model.is_invalid("algorithm");
    let Some((algorithm, node)) = model.choice("algorithm", &ALGORITHMS) else {
        return Algorithm::Cart;
    };
    if !algorithm.handles(Task::Regression) {
        findings.needs(Task::Classification, "algorithm", node);
    }
    match algorithm {
        Algorithm::C50 { winnow } => {
            Algorithm::C50 { winnow: model.flag("winnow").unwrap_or(winnow) }
        }
        Algorithm::Chaid { alpha, alpha_merge } => Algorithm::Chaid {
            alpha: model.number("alpha").unwrap_or(alpha),
            alpha_merge: model.number("alpha_merge").unwrap_or(alpha_merge),
        },
        Algorithm::Ctree { alpha } => {
            Algorithm::Ctree { alpha: model.number("alpha").unwrap_or(alpha) }
        }
        Algorithm::Lookahead(default) => Algorithm::Lookahead(Lookahead {
            teacher: model.flag("teacher").unwrap_or(default.teacher),
            ..default
        }),
        plain => plain,
    }
}

fn stop(root: &Node, default: Stop, findings: &mut Findings) -> Stop {
    let mut keys = Section::of(root, "stop");
    let stop = Stop {
        max_depth: keys.whole("max_depth").or(default.max_depth),
        min_samples_split: keys.whole("min_samples_split").unwrap_or(default.min_samples_split),
        min_samples_leaf: keys.whole("min_samples_leaf").unwrap_or(default.min_samples_leaf),
        max_leaves: keys.whole("max_leaves").or(default.max_leaves),
        min_impurity: keys.number("min_impurity").unwrap_or(default.min_impurity),
        min_gain: keys.number("min_gain").unwrap_or(default.min_gain),
    };
    keys.finish("this model", findings);
    stop
}

fn set_criterion(
    growing: &mut Growing,
    criterion: Criterion,
    node: &Node,
    data: Option<&Dataset>,
    findings: &mut Findings,
) {
    let (algorithm, name) = (growing.algorithm, CRITERIA.name(&criterion));
    if !algorithm.criteria().contains(&criterion) {
        let usable = listed(algorithm.criteria().iter().map(|usable| CRITERIA.name(usable)));
        let mistake = node.error(format!("`{}` cannot split by `{name}`", algorithm.name()));
        return findings.set_aside(node, mistake.help(format!("it takes {usable}")));
    }
    growing.criterion = criterion;
    findings.needs(criterion.task(), "criterion", node);
    if let Some(data) = data.filter(|_| criterion == Criterion::Poisson) {
        let target = &data.schema.target.name;
        let cause = match data.targets.iter().find(|&&value| value < 0.0) {
            Some(negative) => format!("`{target}` has the negative value {negative}"),
            None if data.targets.iter().all(|&value| value == 0.0) => {
                format!("`{target}` is all 0")
            }
            None => return,
        };
        let mistake = node.error(format!("`poisson` is for counts and rates, but {cause}"));
        findings.mistakes.push(mistake.help("use `squared_error` or `absolute_error`"));
    }
}

fn set_missing(
    growing: &mut Growing,
    policy: MissingPolicy,
    node: &Node,
    is_gradient: bool,
    findings: &mut Findings,
) {
    use MissingPolicy::{Category, Learn, Majority};
    let (user, usable) = if is_gradient {
        ("gradient_boosting", &[Learn, Category, Majority][..])
    } else {
        (growing.algorithm.name(), growing.algorithm.missing_policies())
    };
    if usable.contains(&policy) {
        growing.missing = policy;
    } else {
        let name = MISSING_POLICIES.name(&policy);
        let usable = listed(usable.iter().map(|usable| MISSING_POLICIES.name(usable)));
        let mistake = node.error(format!("`{user}` cannot route missing values by `{name}`"));
        findings.set_aside(node, mistake.help(format!("it takes {usable}")));
    }
}

fn ensemble(
    root: &Node,
    algorithm: Algorithm,
    task: Task,
    data: Option<&Dataset>,
    findings: &mut Findings,
) -> Option<Ensemble> {
    let mut keys = Section::of(root, "ensemble");
    let (method, node) = keys.method(&ENSEMBLES, findings)?;
    let ensemble = match method {
        EnsembleMethod::None => None,
        EnsembleMethod::Bagging => Some(forest(&mut keys, MaxFeatures::ALL, findings)),
        EnsembleMethod::RandomForest => {
            let default = match task {
                Task::Classification => MaxFeatures::Sqrt,
                Task::Regression => MaxFeatures::Share(1.0 / 3.0),
            };
            let max_features = max_features(&mut keys).unwrap_or(default);
            Some(forest(&mut keys, max_features, findings))
        }
        EnsembleMethod::AdaBoost => {
            findings.needs(Task::Classification, "method", node);
            Some(Ensemble::AdaBoost {
                trees: keys.whole("trees").unwrap_or(ADABOOST_TREES),
                learning_rate: keys.number("learning_rate").unwrap_or(1.0),
            })
        }
        EnsembleMethod::Backfitting => Some(Ensemble::Backfitting(Backfitting {
            trees: keys.whole("trees").unwrap_or(Backfitting::TREES),
            l2: keys.number("l2"),
            effort: Effort::Full,
        })),
        EnsembleMethod::GradientBoosting => {
            Some(Ensemble::GradientBoosting(boosting(&mut keys, data)))
        }
    };
    keys.finish(&format!("`method = \"{}\"`", ENSEMBLES.name(&method)), findings);
    if method == EnsembleMethod::GradientBoosting && algorithm != Algorithm::Cart {
        let mistake =
            node.error(format!("`gradient_boosting` cannot grow `{}` trees", algorithm.name()));
        findings
            .mistakes
            .push(mistake.help("it grows `cart` trees; `adaboost` takes any algorithm"));
    }
    ensemble
}

fn boosting(keys: &mut Section, data: Option<&Dataset>) -> Boosting {
    let default = Boosting::defaults(data.map_or(1, |data| data.schema.width()));
    Boosting {
        trees: keys.whole("trees").unwrap_or(default.trees),
        learning_rate: keys.number("learning_rate").unwrap_or(default.learning_rate),
        l2: keys.number("l2").unwrap_or(default.l2),
        min_child_weight: keys.number("min_child_weight").unwrap_or(default.min_child_weight),
        subsample: keys.number("subsample").unwrap_or(default.subsample),
        max_features: max_features(keys).unwrap_or(default.max_features),
        early_stopping: keys.whole("early_stopping"),
    }
}

fn forest(keys: &mut Section, max_features: MaxFeatures, findings: &mut Findings) -> Ensemble {
    let vote = keys.choice("vote", &VOTES);
    if let Some((_, node)) = vote {
        findings.needs(Task::Classification, "vote", node);
    }
    Ensemble::Forest(Forest {
        trees: keys.whole("trees").unwrap_or(TREES),
        max_features,
        vote: vote.map_or(Vote::Soft, |(vote, _)| vote),
    })
}

fn max_features(keys: &mut Section) -> Option<MaxFeatures> {
    let node = keys.take("max_features")?;
    let count = node.whole().map(MaxFeatures::Count);
    FEATURE_RULES.of(node).or(count).or(node.number().map(MaxFeatures::Share))
}

/// What the plan asks of the features.
fn check_columns(root: &Node, plan: &Plan, data: &Dataset, findings: &mut Findings) {
    let features = || data.schema.columns.iter().filter(|column| column.splittable);
    if let Some(node) = root.get("model.algorithm")
        && plan.growing.algorithm == Algorithm::Id3
    {
        let numeric = features().filter(|column| column.kind.level_count().is_none());
        let numeric = listed(numeric.map(|column| column.name.as_str()));
        if !numeric.is_empty() {
            let mistake = node.error(format!("`id3` cannot split on numbers: {numeric}"));
            findings.mistakes.push(mistake.help(
                "use `c45`, which cuts numbers, or declare each a \"category\" in `[data.columns]`",
            ));
        }
    }
    if let Some(node) = root.get("ensemble.max_features")
        && let Some(count) = node.whole::<usize>().filter(|&count| count > features().count())
    {
        let message =
            format!("`max_features` is {count}, but there are {} features", features().count());
        findings.mistakes.push(node.error(message).help("write `1.0` for all of them"));
    }
}
