//! The keys of `[model]` that name classes and columns. Without a schema, they are only noted.

use std::collections::BTreeMap;

use crate::data::{ColumnId, Placed, Schema, Task, find_column};
use crate::plan::{ClassWeight, Costs, Direction, Ensemble, MissingPolicy, Plan};
use crate::spec::syntax::document::{Entry, Node};
use crate::spec::syntax::section::Findings;
use crate::spec::syntax::words::DIRECTIONS;
use crate::support::error::Diagnostic;

pub(in crate::spec) fn find_class(
    label: &Placed<String>,
    classes: &[String],
) -> Result<usize, Diagnostic> {
    crate::data::find_class(classes, &label.value).map_err(|error| error.at(label.place.clone()))
}

/// The entries of `table` whose keys are classes, each with its class.
fn by_class<'a>(
    table: &'a Node,
    classes: &[String],
    findings: &mut Findings,
) -> Vec<(usize, &'a Entry)> {
    let resolve = |entry: &'a Entry| {
        let class = find_class(&entry.key, classes);
        Some((class.map_err(|mistake| findings.mistakes.push(mistake)).ok()?, entry))
    };
    table.entries().iter().filter_map(resolve).collect()
}

pub(in crate::spec) fn class_weight(
    node: &Node,
    schema: Option<&Schema>,
    findings: &mut Findings,
) -> ClassWeight {
    findings.needs(Task::Classification, "class_weight", node);
    let Some(classes) = schema.and_then(Schema::classes) else { return ClassWeight::Equal };
    if node.text().is_some() {
        return ClassWeight::Balanced;
    }
    let mut weights = vec![1.0; classes.len()];
    for (class, entry) in by_class(node, classes, findings) {
        weights[class] = entry.node.number().unwrap_or(1.0);
    }
    ClassWeight::Given(weights)
}

pub(in crate::spec) fn costs(
    node: &Node,
    schema: Option<&Schema>,
    findings: &mut Findings,
) -> Option<Costs> {
    findings.needs(Task::Classification, "cost", node);
    let classes = schema?.classes()?;
    let usual = |actual| (0..classes.len()).map(|k| f64::from(k != actual)).collect();
    let mut costs: Costs = (0..classes.len()).map(usual).collect();
    for (actual, row) in by_class(node, classes, findings) {
        for (predicted, entry) in by_class(&row.node, classes, findings) {
            let cost = entry.node.number().unwrap_or(1.0);
            costs[actual][predicted] = cost;
            if predicted == actual && cost != 0.0 {
                let mistake = entry.error("a right answer cannot have a cost");
                findings.mistakes.push(mistake.help("write `actual = { predicted = cost }`"));
            }
        }
        if classes.len() > 1 && costs[actual].iter().all(|&cost| cost == 0.0) {
            let mistake = row.error(format!("every mistake on `{}` costs 0", classes[actual]));
            let remedy = "give one a cost above 0, or leave these rows out with `data.filter`";
            findings.mistakes.push(mistake.help(remedy));
        }
    }
    Some(costs)
}

/// In the order of the columns.
pub(in crate::spec) fn monotone(
    node: &Node,
    plan: &Plan,
    schema: Option<&Schema>,
    findings: &mut Findings,
) -> Vec<(ColumnId, Direction)> {
    let class_count = schema.and_then(Schema::classes).map_or(0, <[_]>::len);
    let obstacle = if matches!(plan.ensemble, Some(Ensemble::AdaBoost { .. })) {
        Some(("under `adaboost`".to_owned(), "use `gradient_boosting` or a forest"))
    } else if plan.growing.missing == MissingPolicy::Surrogate {
        let remedy =
            "a surrogate may send a higher value to a lower leaf: use `missing = \"learn\"`";
        Some(("with `missing = \"surrogate\"`".to_owned(), remedy))
    } else {
        let remedy = "it is for a number, or for the second of two classes' probability";
        (class_count > 2).then(|| (format!("for {class_count} classes"), remedy))
    };
    if let Some((obstacle, remedy)) = obstacle.filter(|_| !node.entries().is_empty()) {
        findings
            .mistakes
            .push(node.error(format!("`monotone` cannot hold {obstacle}")).help(remedy));
    }
    let Some(schema) = schema else { return Vec::new() };
    let names: Vec<_> = schema.columns.iter().map(|column| column.name.as_str()).collect();
    let mut directions = BTreeMap::new();
    for entry in node.entries() {
        match (constrained_column(entry, schema, &names), DIRECTIONS.of(&entry.node)) {
            (Err(mistake), _) => findings.mistakes.push(mistake),
            (Ok(id), _) if directions.contains_key(&id) => {
                findings.mistakes.push(entry.error(format!("`{}` is named twice", names[id])));
            }
            (Ok(id), direction) => directions.extend(direction.map(|direction| (id, direction))),
        }
    }
    directions.into_iter().collect()
}

fn constrained_column(
    entry: &Entry,
    schema: &Schema,
    names: &[&str],
) -> Result<ColumnId, Diagnostic> {
    let id = find_column(&entry.key, names)?;
    let name = names[id];
    if !schema.columns[id].kind.is_ordered() {
        return Err(entry.error(format!("`{name}` has no order to be monotone in")).help(
            "in `[data.columns]`, list its labels from low to high, or declare 0 and 1 as \"u8\"",
        ));
    }
    let reader = schema.columns[schema.inputs().len()..]
        .iter()
        .find(|derived| derived.formula.as_ref().is_some_and(|formula| formula.reads(id)));
    match reader {
        None => Ok(id),
        Some(derived) => Err(entry
            .error(format!(
                "`monotone` cannot hold for `{name}`, since `{}` reads it",
                derived.name
            ))
            .help(format!(
                "constrain `{}` instead, or remove it from `[data.derive]`",
                derived.name
            ))),
    }
}
