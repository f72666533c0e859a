//! What generated code says about its model, and the limit on its size.

use xxhash_rust::xxh3::Xxh3;

use crate::model::{Metrics, Model, Role, Tree};
use crate::plan::{EmitOptions, Form};
use crate::predict::leaf_answer;
use crate::support::error::{Diagnostic, Result};

use super::{DistinctRows, Inputs, Sums, View};

/// A compiler needs about as much memory for this many numbers in a table as for one node.
const NUMBERS_PER_NODE: usize = 16;

/// Refuses a model that is larger than `emit.max_nodes` allows.
pub(crate) fn check_size(model: &Model) -> Result<()> {
    let (predictor, budget) = (&model.predictor, model.emit.max_nodes);
    let nodes = predictor.node_count();
    if nodes > budget && model.record.metrics.train.is_empty() {
        return Err(EmitOptions::import_over_budget(budget, nodes).into());
    }
    if nodes > budget {
        return Err(EmitOptions::over_budget(budget, nodes, predictor.only_tree().is_none()).into());
    }
    let mut distinct = DistinctRows::default();
    for tree in predictor.members.iter().filter(|m| m.role == Role::Answer).map(|m| &m.tree) {
        for leaf in tree.leaves().filter(|_| tree.width() > NUMBERS_PER_NODE) {
            distinct.insert(leaf_answer(predictor.float, tree, leaf));
        }
    }
    // For contributions, every node of such a tree has a row of its own.
    let is_credited = |tree: &&Tree| model.emit.contributions && tree.width() > NUMBERS_PER_NODE;
    let credited: usize = predictor.trees().filter(is_credited).map(Tree::len).sum();
    let (rows, width) = (distinct.rows.len() + credited, model.schema.width());
    let counted = rows * width / NUMBERS_PER_NODE;
    if counted <= budget {
        return Ok(());
    }
    let mistake = Diagnostic::error(format!(
        "the model holds {rows} different rows of {width} probabilities, which count as {counted} \
         nodes, and `emit.max_nodes` allows {budget}"
    ))
    .help("lower `stop.max_leaves`, or set `model.leaf_bits`, which makes more rows equal")
    .help("or raise `emit.max_nodes`: the compiler's time and memory grow in step with the count");
    Err(mistake.into())
}

/// Refuses an `[emit]` key that this model cannot have.
pub(crate) fn check_form(model: &Model) -> Result<()> {
    if model.emit.contributions && !model.predictor.has_weights() {
        let mistake =
            Diagnostic::error("`emit.contributions` needs node counts, and the model has none");
        return Err(mistake.help("import it in a spec that names typical rows in `[data]`").into());
    }
    let inputs = || Inputs::new(&model.schema, &model.predictor, View::Fields);
    if model.emit.form != Some(Form::Table) || !Sums::new(&inputs(), &model.predictor).can_blend() {
        return Ok(());
    }
    let mistake = Diagnostic::error(
        "`emit.form = \"table\"` cannot spread a row with a missing value over several leaves",
    )
    .help("set `model.missing` to something other than `fractional`, or use `branches`");
    Err(mistake.into())
}

/// A line such as `test: 68 rows, accuracy 0.9706` for each set of rows that was scored.
pub(crate) fn metric_lines(model: &Model) -> Vec<String> {
    let metrics = &model.record.metrics;
    let sets = [
        ("train", Some(&metrics.train).filter(|train| !train.is_empty())),
        ("validation", metrics.validation.as_ref()),
        ("out of bag", metrics.oob.as_ref()),
        ("test", metrics.test.as_ref()),
    ];
    sets.into_iter().filter_map(|(name, set)| Some(format!("{name}: {}", summary(set?)))).collect()
}

fn summary(metrics: &Metrics) -> String {
    let spell = |(name, value): (_, Option<f64>)| Some(format!(", {name} {:.4}", value?));
    let figures = metrics.figures().into_iter().filter_map(spell);
    let noun = if metrics.rows == 1 { "row" } else { "rows" };
    format!("{} {noun}{}", metrics.rows, figures.collect::<String>())
}

/// Changes with what the model computes, and not with comments, metrics or `[emit]`.
pub(crate) fn model_id(Model { schema, predictor, .. }: &Model) -> String {
    fn absorb(hasher: &mut Xxh3, value: &impl serde::Serialize) {
        hasher.update(&serde_json::to_vec(value).expect("a model's parts have no map keys"));
    }
    let mut hasher = Xxh3::new();
    absorb(&mut hasher, &(schema.float, &schema.columns, &schema.target));
    absorb(&mut hasher, &(&predictor.base, predictor.link, &predictor.loss));
    if predictor.scale != 1.0 {
        absorb(&mut hasher, &predictor.scale);
    }
    if let Some(decision) = predictor.decision.as_ref().filter(|it| it.changes_answers()) {
        absorb(&mut hasher, decision);
    }
    for markers in (0..schema.columns.len()).map(|id| (id, schema.markers(id))) {
        if !markers.1.is_empty() {
            absorb(&mut hasher, &markers);
        }
    }
    for member in &predictor.members {
        absorb(&mut hasher, &member.role);
        for node in 0..member.tree.len() {
            match member.tree.split(node) {
                Some(split) => absorb(&mut hasher, split),
                None => absorb(&mut hasher, &leaf_answer(schema.float, &member.tree, node)),
            }
        }
    }
    format!("{:016x}", hasher.digest())
}
