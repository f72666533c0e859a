//! `[decision]` becomes a [`DecisionPlan`].

use super::constraints::find_class;
use super::metrics::Scope;
use crate::data::Task;
use crate::plan::{Cutoff, DecisionPlan, Demand};
use crate::spec::syntax::document::{Node, Value};
use crate::spec::syntax::section::{Findings, Section};
use crate::support::error::listed;

/// Without a schema, this only finds mistakes.
pub(super) fn decision(scope: &Scope, findings: &mut Findings) -> Option<DecisionPlan> {
    let Scope { root, schema, has_costs, is_choice, .. } = *scope;
    let table = root.get("decision").filter(|table| matches!(table.value, Value::Table(_)))?;
    if is_choice {
        let mistake = table.error("`[decision]` has no meaning for `task = \"choice\"`");
        findings
            .mistakes
            .push(mistake.help("remove it: a choice answers the option of least expected cost"));
        return None;
    }
    let mut keys = Section::of(root, "decision");
    let label = keys.take("positive");
    let (cutoff, rule) = cutoff(table, &mut keys, has_costs, findings).unzip();
    let mut plan = DecisionPlan {
        positive: 0,
        cutoff,
        calibrate: keys.flag("calibrate").unwrap_or(false),
        folds: DecisionPlan::FOLDS,
        may_shrink: root.get("prune").is_none(),
        place: rule.unwrap_or(table).place.clone(),
    };
    // An imported model cannot be trained again on folds.
    if plan.needs_held_out_rows() && root.get("import").is_none() {
        plan.folds = keys.whole("folds").unwrap_or(plan.folds);
    }
    keys.finish("this decision", findings);

    let Some(label) = label else {
        let mistake = table.error("`[decision]` needs the `positive` class");
        findings
            .mistakes
            .push(mistake.help("name the class to find, as in `positive = \"fraud\"`"));
        return None;
    };
    findings.needs(Task::Classification, "positive", label);
    let classes = schema?.classes()?;
    let positive = if classes.len() == 2 {
        find_class(&label.placed(label.text()?.to_owned()), classes)
    } else {
        let names = listed(classes.iter().map(String::as_str));
        Err(label
            .error(format!("`[decision]` needs two classes, but the target has {names}"))
            .help(
                "for more classes, price the mistakes with `model.cost`, or derive a target of two",
            ))
    };
    plan.positive = positive.map_err(|mistake| findings.mistakes.push(mistake)).ok()?;
    Some(plan)
}

/// The rule for the threshold, and the value of its first key.
fn cutoff<'a>(
    table: &Node,
    keys: &mut Section<'a>,
    has_costs: bool,
    findings: &mut Findings,
) -> Option<(Cutoff, &'a Node)> {
    let names = ["threshold", "min_precision", "min_recall"];
    let [threshold, precision, recall] = names.map(|name| keys.take(name));
    let demand = precision.or(recall);
    let rival = match (threshold, demand) {
        (Some(_), Some(_)) => Some("`threshold`"),
        _ => has_costs.then_some("`model.cost`"),
    };
    if let Some((rival, entry)) = rival.zip(names.iter().rev().find_map(|name| table.entry(name))) {
        let key = &entry.key.value;
        let mistake =
            entry.error(format!("`{key}` and {rival} both say when to answer `positive`"));
        findings.mistakes.push(mistake.help("remove one of them"));
    }
    if let Some(node) = threshold {
        return Some((Cutoff::Fixed(node.number()?), node));
    }
    let [min_precision, min_recall] = [precision, recall].map(|node| node?.number());
    Some((Cutoff::Chosen(Demand { min_precision, min_recall }), demand?))
}
