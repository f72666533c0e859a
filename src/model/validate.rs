//! Everything that prediction, the views and the emitter take for granted in a model.

use std::collections::BTreeSet;
use std::mem::discriminant;

use crate::data::{Column, ColumnId, Format, Kind, Schema, Task};
use crate::model::{
    Branch, Link, Missing, Model, NodeId, Predictor, Record, Role, Split, Test, Tree,
};
use crate::plan::{EmitOptions, Loss};
use crate::support::Float;
use crate::support::error::{Diagnostic, Error};

/// What is wrong with a model, as the end of a sentence.
#[derive(Debug)]
pub(crate) struct Invalid(pub String);

impl From<Invalid> for Error {
    fn from(Invalid(cause): Invalid) -> Self {
        Diagnostic::error(format!("the model cannot be used: {cause}")).into()
    }
}

/// The error says what is wrong, as the end of a sentence.
pub(super) type Verdict<T = ()> = Result<T, String>;

macro_rules! ensure {
    ($holds:expr, $($cause:tt)+) => {{
        let holds: bool = $holds;
        if !holds {
            return Err(format!($($cause)+));
        }
    }};
}
pub(super) use ensure;

pub(super) fn model(model: &Model) -> Verdict {
    schema(&model.schema)?;
    for (index, member) in model.predictor.members.iter().enumerate() {
        tree(&member.tree, model.predictor.link, member.role, &model.schema)
            .map_err(|cause| format!("in member {index}, {cause}"))?;
    }
    predictor(&model.predictor, &model.schema)?;
    emit(&model.emit)?;
    record(&model.record, &model.schema)
}

fn is_exact(float: Float, value: f64) -> bool {
    value.is_finite() && float.round(value) == value
}

fn are_distinct<'a>(mut names: impl Iterator<Item = &'a String>) -> bool {
    let mut seen = BTreeSet::new();
    names.all(|name| seen.insert(name))
}

/// Whether these are parts of a whole, to well beyond any rounding.
fn are_shares(shares: &[f64]) -> bool {
    const SLACK: f64 = 1e-3;
    shares.iter().all(|&share| share >= 0.0) && (shares.iter().sum::<f64>() - 1.0).abs() <= SLACK
}

fn schema(schema: &Schema) -> Verdict {
    let columns = &schema.columns;
    ensure!(are_distinct(columns.iter().map(|column| &column.name)), "two columns share a name");
    ensure!(
        columns.is_sorted_by_key(|column| column.formula.is_some()),
        "an input column follows a derived one"
    );
    let is_bool: Vec<_> = columns.iter().map(|column| column.kind == Kind::Bool).collect();
    for (id, Column { name, kind, formula, .. }) in columns.iter().enumerate() {
        if let Kind::Category { levels, .. } = kind {
            ensure!(are_distinct(levels.iter()), "the column `{name}` repeats a label");
        }
        if let Some(formula) = formula {
            let is_condition = formula
                .is_condition(&is_bool[..id], schema.float)
                .map_err(|cause| format!("the formula of `{name}` {cause}"))?;
            let has_its_type = *kind == Kind::Number || *kind == Kind::Bool && is_condition;
            ensure!(has_its_type, "the formula of `{name}` does not have the column's type");
        }
    }
    if let Some(classes) = schema.classes() {
        ensure!(!classes.is_empty(), "the target has no classes");
        ensure!(are_distinct(classes.iter()), "the target repeats a class");
    }
    let Format { delimiter, decimal, encoding, .. } = &schema.reading.format;
    delimiter.map(|mark| Format::parse_delimiter(&mark.to_string())).transpose()?;
    decimal.map(|mark| Format::parse_decimal(&mark.to_string())).transpose()?;
    encoding.as_deref().map(Format::parse_encoding).transpose()?;
    Ok(())
}

fn tree(tree: &Tree, link: Link, role: Role, schema: &Schema) -> Verdict {
    let holds_scores = (role, link) == (Role::Answer, Link::Softmax);
    (0..tree.len()).try_for_each(|id| {
        node(tree, id, holds_scores, schema).map_err(|cause| format!("node {id} {cause}"))
    })
}

fn node(tree: &Tree, id: NodeId, holds_scores: bool, schema: &Schema) -> Verdict {
    let (stats, totals, output) = (tree.stats(id), &*tree.totals(id), &*tree.output(id));
    ensure!(stats.rows >= 0.0 && stats.weight >= 0.0, "has a negative weight");
    ensure!(tree.has_weights() || stats.weight == 0.0, "has a weight, although the root has none");
    if tree.task() == Task::Classification {
        ensure!(totals.iter().all(|&total| total >= 0.0), "has a negative class weight");
        ensure!(stats.weight == 0.0 || totals.iter().any(|&total| total > 0.0), "has no class");
    }
    if tree.task() == Task::Classification && !holds_scores {
        // The members of an imported forest may each hold only their part of the probabilities.
        ensure!(output.iter().all(|&share| share >= 0.0), "has a negative probability");
        let is_whole = are_shares(output) || !tree.has_weights();
        ensure!(is_whole, "has probabilities that do not add up to 1");
    }
    let fits = |&value: &f64| schema.float.round(value).is_finite();
    ensure!(output.iter().all(fits), "has an output too large for the model's float");
    let Some(node_split) = tree.split(id) else { return Ok(()) };
    split(node_split, schema)?;
    ensure!(
        stats.weight == 0.0 || tree.children(id).any(|child| tree.stats(child).weight > 0.0),
        "has only empty branches"
    );
    Ok(())
}

fn split(split: &Split, schema: &Schema) -> Verdict {
    let branches = split.branches;
    ensure!(branches >= 2, "has fewer than two branches");
    test(&split.test, split.column, branches, schema)?;
    match &split.missing {
        Missing::Branch(branch) => {
            ensure!(*branch < branches, "sends missing values to a branch that it lacks")
        }
        Missing::Surrogates { ranked, otherwise } => {
            ensure!(branches == 2 && *otherwise < 2, "has surrogates for other than two branches");
            for surrogate in ranked {
                test(&surrogate.test, surrogate.column, 2, schema)
                    .map_err(|cause| format!("has a surrogate that {cause}"))?;
            }
        }
        Missing::Blend(shares) => {
            ensure!(shares.len() == branches as usize, "lacks a share for each branch");
            let are_exact = shares.iter().all(|&share| is_exact(schema.float, share));
            ensure!(are_exact && are_shares(shares), "has shares that do not add up to 1");
        }
    }
    Ok(())
}

fn test(test: &Test, column: ColumnId, branches: Branch, schema: &Schema) -> Verdict {
    let Some(Column { name, kind, .. }) = schema.columns.get(column).filter(|it| it.splittable)
    else {
        return Err(format!("tests column {column}, which is not a feature"));
    };
    if let Some(bounds) = test.bounds() {
        ensure!(kind.is_ordered(), "cuts `{name}`, which has no order");
        let are_exact = bounds.iter().all(|&bound| is_exact(schema.float, bound));
        ensure!(are_exact, "has a threshold that the model's float cannot hold");
        ensure!(bounds.is_sorted_by(|a, b| a < b), "has thresholds out of order");
        // One more may be for missing values alone.
        let fits = (bounds.len() + 1..=bounds.len() + 2).contains(&(branches as usize));
        ensure!(fits, "has {branches} branches for {} thresholds", bounds.len());
    } else if let Test::Groups { levels, other } = test {
        let Some(count) = kind.level_count().filter(|_| !kind.is_ordered()) else {
            return Err(format!("groups the values of `{name}`, which has an order"));
        };
        ensure!(levels.is_sorted_by(|a, b| a.0 < b.0), "has labels out of order");
        let are_known = levels.iter().all(|&(level, _)| (level as usize) < count);
        ensure!(are_known, "tests a label that `{name}` lacks");
        let mut taken = levels.iter().map(|&(_, branch)| branch).chain(*other);
        ensure!(taken.all(|branch| branch < branches), "sends a label to a branch that it lacks");
    }
    Ok(())
}

fn predictor(predictor: &Predictor, schema: &Schema) -> Verdict {
    let Predictor { float, base, members, scale, link, loss, decision } = predictor;
    let (width, has_classes) = (schema.width(), schema.task() == Task::Classification);
    let suits_target = match loss {
        Loss::SquaredError => !has_classes,
        Loss::Misclassification => has_classes,
        Loss::Cost(costs) => {
            let is_row = |row: &Vec<f64>| row.len() == width && row.iter().all(|&cost| cost >= 0.0);
            has_classes && costs.len() == width && costs.iter().all(is_row)
        }
    };
    ensure!(suits_target, "`loss` does not suit the target");
    decision.iter().try_for_each(|decision| decision.validate(*float, width))?;
    let scores = if link.boundary().is_some() { 1 } else { width };
    ensure!(base.len() == scores, "`base` has {} scores, not {scores}", base.len());
    ensure!(
        base.iter().all(|&score| is_exact(*float, score)),
        "`base` is inexact in the model's float"
    );
    ensure!(*scale > 0.0 && is_exact(*float, *scale), "`scale` is not an exact number above 0");
    let Some(first) = members.first() else { return Err("it has no trees".to_owned()) };
    let suits_members = match (first.role, link) {
        (Role::Answer, Link::Identity) => *scale == 1.0 && base.iter().all(|&it| it == 0.0),
        (Role::Answer, Link::Mean) => true,
        (Role::Answer, Link::Softmax) => has_classes,
        (Role::Vote(_), Link::Identity | Link::Mean | Link::Softmax) => has_classes,
        (Role::Score(_), Link::Identity | Link::Exp | Link::Softplus | Link::SignedSquare) => {
            !has_classes
        }
        (Role::Score(_), Link::Logistic | Link::Step) => has_classes && width == 2,
        (Role::Score(_), Link::Probability) => has_classes && width == 2 && *scale == 1.0,
        (Role::Score(_), Link::Sigmoid) => true,
        (Role::Score(_), Link::Softmax) => has_classes,
        _ => false,
    };
    ensure!(suits_members, "`link` and `base` do not suit the members and the target");
    for (index, member) in members.iter().enumerate() {
        let is_possible = match member.role {
            Role::Answer => true,
            Role::Vote(weight) => weight >= 0.0 && is_exact(*float, weight),
            Role::Score(slot) => slot < scores,
        };
        let is_like_first = discriminant(&member.role) == discriminant(&first.role);
        ensure!(is_possible && is_like_first, "member {index} cannot have its role");
    }
    Ok(())
}

fn emit(options: &EmitOptions) -> Verdict {
    for name in std::iter::once(&options.name).chain(options.rename.values()) {
        EmitOptions::check_identifier(name)
            .map_err(|why| format!("`{name}` cannot be a name in Rust: {why}"))?;
    }
    let visibility = options.visibility.as_str();
    ensure!(EmitOptions::VISIBILITIES.contains(&visibility), "`{visibility}` is not a visibility");
    Ok(())
}

fn record(record: &Record, schema: &Schema) -> Verdict {
    let classes = schema.classes().unwrap_or_default();
    let sets = &record.metrics;
    let others = [&sets.validation, &sets.test, &sets.oob, &sets.constant, &sets.baseline];
    for metrics in others.into_iter().flatten().chain([&sets.train]) {
        let labels = metrics.classes.iter().map(|class| &class.label);
        let confusion = &metrics.confusion;
        let has_each_class = |count: usize| count == classes.len();
        let is_square = has_each_class(confusion.len())
            && confusion.iter().all(|row| has_each_class(row.len()));
        let is_absent = metrics.classes.is_empty() && confusion.is_empty();
        ensure!(is_absent || labels.eq(classes) && is_square, "its metrics are for other classes");
    }
    let mut points =
        record.budget.iter().flat_map(|it| it.points.iter().zip(std::iter::repeat(it)));
    let has_scores = points.all(|(point, budget)| point.scores.len() == budget.metrics.len());
    ensure!(has_scores, "a point of its budget lacks a score");
    let mut selections = record.pruning.iter().filter_map(|step| step.selection.as_ref());
    ensure!(
        selections.all(|selection| selection.chosen < selection.candidates.len()),
        "a pruning step chose a candidate that it lacks"
    );
    ensure!(
        record.tuning.as_ref().is_none_or(|tuning| tuning.chosen < tuning.points.len()),
        "tuning chose a point that it lacks"
    );
    Ok(())
}
