//! `[budget]` becomes its limits, and a plan for each kind of model that the spec leaves open.

use super::planning::plan;
use crate::data::Dataset;
use crate::plan::{Budget, Form, Plan, SizeLimits};
use crate::spec::syntax::document::{Node, Value};
use crate::spec::syntax::section::{Findings, Section};
use crate::spec::syntax::setting::{parse_override, set};
use crate::spec::syntax::words::FORMS;

/// The kinds of model that a budget tries if the spec names none, as the key that asks for each.
const KINDS: [&str; 4] = [
    "model.algorithm=lookahead",
    "ensemble.method=backfitting",
    "ensemble.method=random_forest",
    "ensemble.method=gradient_boosting",
];

/// `own` is the plan of the spec as it stands.
pub(super) fn budget(
    root: &Node,
    own: &Plan,
    data: Option<&Dataset>,
    findings: &mut Findings,
) -> Option<Budget> {
    let table = root.get("budget")?;
    let mut keys = Section::of(root, "budget");
    let [nodes, comparisons, flash] = ["nodes", "comparisons", "flash"].map(|key| keys.whole(key));
    keys.finish("`[budget]`", findings);
    if matches!(&table.value, Value::Table(entries) if entries.is_empty()) {
        let mistake = table.error("`[budget]` needs a limit");
        findings.mistakes.push(mistake.help("give `nodes`, `comparisons` or `flash`"));
    }
    if let Some(tune) = root.get("tune") {
        let mistake = tune.error("`[tune]` and `[budget]` would both choose the model");
        findings
            .mistakes
            .push(mistake.help("remove one; `[require]` can limit a tuned model's size"));
    }
    if let Some(form) = root.get("emit.form")
        && comparisons.is_some()
        && FORMS.of(form) == Some(Form::Selects)
    {
        let mistake = form.error(
            "`selects` makes comparisons off a row's path, which `budget.comparisons` cannot count",
        );
        findings.mistakes.push(mistake.help("use `branches`"));
    }

    let has = |key: &str| root.get(key).is_some();
    let open = match has("ensemble.method") {
        _ if has("model.algorithm") || own.ensemble.is_some() => 0,
        true => 1,
        false => KINDS.len(),
    };
    let mut kinds: Vec<_> = KINDS[..open].iter().map(|kind| plan_with(root, kind, data)).collect();
    // Lookahead stands in for cart, unless the spec has a key that only cart can honour.
    if kinds.first().is_none_or(Option::is_none) {
        kinds.insert(0, Some(own.clone()));
    }
    let sized = |mut plan: Plan| {
        if plan.ensemble.is_some() {
            let stop = &mut plan.growing.stop;
            stop.max_leaves = stop.max_leaves.filter(|_| has("stop.max_leaves"));
            stop.max_depth = stop.max_depth.filter(|_| has("stop.max_depth"));
        }
        Plan { scores_validation: own.scores_validation, ..plan }
    };
    Some(Budget {
        limits: SizeLimits { nodes, comparisons, flash },
        kinds: kinds.into_iter().flatten().map(sized).collect(),
        has_fixed_trees: has("ensemble.trees"),
        has_fixed_rate: has("ensemble.learning_rate"),
        place: table.place.clone(),
    })
}

/// The plan of the spec with one more key, unless that makes any of its keys wrong or unused.
fn plan_with(root: &Node, setting: &str, data: Option<&Dataset>) -> Option<Plan> {
    let (mut spec, mut findings) = (root.clone(), Findings::default());
    let (path, value) = parse_override(setting).ok()?;
    set(&mut spec, &path, value).ok()?;
    let plan = plan(&spec, data, &mut findings);
    (findings.mistakes.is_empty() && findings.unused.is_empty()).then_some(plan)
}
