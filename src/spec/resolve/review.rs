//! Everything that a spec says beside `[data]`, checked as a whole.

use std::collections::{BTreeMap, BTreeSet};

use super::budget::budget;
use super::decision::decision;
use super::grid::Grid;
use super::metrics::Scope;
use super::planning::plan;
use crate::data::{Dataset, Placed, Request, Task};
use crate::plan::{Budget, DecisionPlan, Measure, Metric, Plan};
use crate::spec::syntax::document::{Identity, Node};
use crate::spec::syntax::section::Findings;
use crate::spec::syntax::words::TASKS;
use crate::spec::{Check, GridPoint, Quantity, RowSet, Tune};
use crate::support::error::Diagnostic;

const TUNING_FOLDS: usize = 5;

/// Without data, only the mistakes and the task mean anything.
pub(in crate::spec) struct Review {
    pub plan: Plan,
    pub tune: Option<Tune>,
    pub budget: Option<Budget>,
    pub decision: Option<DecisionPlan>,
    pub checks: Vec<Check>,
    /// What `data.task` says, or else what another key needs.
    pub task: Option<Placed<Task>>,
}

pub(in crate::spec) fn review(
    root: &Node,
    grid: &Grid,
    data: Option<(&Request, &Dataset)>,
    mistakes: &mut Vec<Diagnostic>,
) -> Review {
    let mut findings = Findings::default();
    let mut points = points(root, grid, data, &mut findings);
    let plans: Vec<_> = points.iter().map(|point| &point.plan).collect();
    let tunes_costs = grid.axes.iter().any(|axis| axis.name.starts_with("model.cost"));
    let is_choice = root.get("data.task").and_then(Node::text) == Some("choice");
    let has_costs = is_choice || tunes_costs || root.get("model.cost").is_some();
    let schema = data.map(|(_, data)| &*data.schema);
    let scope = Scope { root, plans: &plans, has_costs, is_choice, schema };
    let decision = decision(&scope, &mut findings);
    scope.check_baseline(&mut findings);
    let checks = scope.checks(&mut findings);
    let metric =
        root.get("tune").map(|tune| tuning_metric(tune, &scope, tunes_costs, &mut findings));

    let mut quantities = checks.iter().flat_map(|check| &check.quantities);
    let is_scored = quantities.any(|(_, it)| matches!(it, Quantity::Metric(RowSet::Validation, _)));
    points.iter_mut().for_each(|point| point.plan.scores_validation = is_scored);
    let budget = budget(root, &points[0].plan, data.map(|(_, data)| data), &mut findings);
    let task = settle_task(root, data.map(|(_, data)| data), &mut findings);
    mistakes.append(&mut findings.mistakes);
    if mistakes.is_empty() && !points.iter().any(|point| point.plan.needs_validation()) {
        mistakes.extend(unused_validation(root, grid));
    }
    if !findings.is_unsure {
        let used: BTreeSet<_> = findings.used.into_iter().collect();
        let unused = findings.unused.into_iter().filter(|(value, _)| !used.contains(value));
        mistakes.extend(unused.map(|(_, mistake)| mistake));
    }

    let plan = points[0].plan.clone();
    let folds = root.get("tune.folds").and_then(Node::whole).unwrap_or(TUNING_FOLDS);
    let tune = metric.map(|(metric, metric_name)| Tune { metric, metric_name, folds, points });
    Review { plan, tune, budget, decision, checks, task }
}

/// The distinct points, up to the first with a mistake: the others would repeat it.
fn points(
    root: &Node,
    grid: &Grid,
    data: Option<(&Request, &Dataset)>,
    findings: &mut Findings,
) -> Vec<GridPoint> {
    let (mut points, mut seen) = (Vec::new(), BTreeSet::new());
    let mut unused = BTreeMap::<Identity, Diagnostic>::new();
    for point in 0..grid.len() {
        let spec = grid.spec_at(root, point, &mut findings.mistakes);
        let mut plan = plan(&spec, data.map(|(_, data)| data), findings);
        if let Some((request, data)) = data {
            plan.withheld = grid.withheld(&spec, request, &data.schema, &mut findings.mistakes);
        }
        let is_dropped =
            |value: &Node| findings.unused.iter().any(|(it, _)| *it == value.identity());
        let settings = grid.settings(point).into_iter().filter(|(_, value)| !is_dropped(value));
        let settings: Vec<_> =
            settings.map(|(axis, value)| (axis.name.clone(), value.to_toml())).collect();
        for (value, mistake) in findings.unused.drain(..) {
            unused.entry(value).or_insert(mistake);
        }
        // Points that differ only in keys that they do not use are one point.
        if data.is_none() || seen.insert(settings.clone()) {
            points.push(GridPoint { settings, plan });
        }
        if !findings.mistakes.is_empty() {
            findings.is_unsure |= point + 1 < grid.len();
            break;
        }
    }
    findings.unused = unused.into_iter().collect();
    points
}

fn tuning_metric(
    tune: &Node,
    scope: &Scope,
    tunes_costs: bool,
    findings: &mut Findings,
) -> (Measure, String) {
    let given = tune.get("metric");
    if let Some(node) = given
        && let Some(metric) = scope.tuning_metric(node, findings)
    {
        if metric.metric == Metric::Cost && tunes_costs {
            let mistake = node.error("points with different costs cannot be compared by `cost`");
            findings.mistakes.push(mistake.help("choose another metric, such as `f1`"));
        }
        return (metric, node.text().unwrap_or_default().trim().to_owned());
    }
    let metric = match scope.schema.map(|schema| schema.task()) {
        Some(Task::Regression) => Metric::Rmse,
        _ if scope.has_costs && !tunes_costs => Metric::Cost,
        // Accuracy says little of a rare class, and the threshold is chosen afterwards.
        _ if scope.root.get("decision").is_some() => Metric::AveragePrecision,
        _ => Metric::Accuracy,
    };
    (metric.into(), metric.name().to_owned())
}

/// The first key that speaks of the task settles it, and each that disagrees is a mistake.
fn settle_task(
    root: &Node,
    data: Option<&Dataset>,
    findings: &mut Findings,
) -> Option<Placed<Task>> {
    let given = root.get("data.task").and_then(|node| {
        let task = TASKS.of(node)?;
        Some((task, node.placed(format!("task = \"{}\"", TASKS.name(&task)))))
    });
    let (settled, first) = given.as_ref().or(findings.tasks.first())?;
    let (settled, cause) = match data.map(|data| &data.schema) {
        Some(schema) => (schema.task(), format!("the target `{}`", schema.target.name)),
        None => (*settled, format!("`{}`", first.value)),
    };
    let mut reported = BTreeSet::new();
    for (task, key) in &findings.tasks {
        if *task != settled && reported.insert(&key.value) {
            let [needed, actual] = [task, &settled].map(|task| TASKS.name(task));
            findings.mistakes.push(
                Diagnostic::error(format!("`{}` is for {needed} only", key.value))
                    .at(key.place.clone())
                    .help(format!("{cause} makes the task {actual}")),
            );
        }
    }
    Some(Placed { value: settled, place: first.place.clone() })
}

fn unused_validation(root: &Node, grid: &Grid) -> Option<Diagnostic> {
    let key = match grid.axis("data.validation") {
        Some(axis) => axis.path.last()?,
        None => &root.get("data")?.entry("validation")?.key,
    };
    Some(
        Diagnostic::error("`validation` is not used: no step needs a pruning set")
            .at(key.place.clone())
            .help("for rows that only measure the model, write `test`")
            .help("or add a step that uses it, such as `reduced_error`"),
    )
}
