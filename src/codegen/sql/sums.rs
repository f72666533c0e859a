//! A column for each tree, and the sums of those columns in the trainer's order.

use super::blend::{self, SPREAD};
use super::inputs::Columns;
use super::query::{Answers, Value};
use super::{chain, link};
use crate::codegen::ir::graph::{Graph, UNSETTLED};
use crate::codegen::ir::{Addend, Adds, SettledTree, Sums};
use crate::model::Predictor;
use crate::support::Float;

/// The most trees in a layer. A sum nests as deeply as it is long, and Spark stops at about 500.
const MOST_TREES: usize = 200;

/// The answers of a model that is one tree, each worked out here. None for an ensemble, and for a
/// tree that can spread a row over several leaves.
pub(super) fn of_one_tree(columns: &Columns, predictor: &Predictor) -> Option<Answers> {
    let (query, tree) = (columns.query, SettledTree::of(&columns.inputs, predictor)?);
    let Some(labels) = columns.inputs.schema.classes() else {
        let (graph, numbers) = &tree.by_answer;
        let prediction = bind_tree(columns, graph, &|answer| query.number(numbers[answer]), &[]);
        return Some(Answers { prediction, probabilities: Vec::new() });
    };
    let (graph, positions) = &tree.by_outcome;
    let leaf = bind_tree(columns, graph, &|answer| positions[answer].to_string(), &[]);
    let of_leaf = |stem, items: Vec<String>| query.bind(stem, query.item(&items, &leaf), [&leaf]);
    let classes = tree.classes.iter().map(|&class| query.dialect.string(&labels[class]));
    let probability = |class: usize| {
        of_leaf("proba", tree.outputs.iter().map(|row| query.number(row[class])).collect())
    };
    Some(Answers {
        prediction: of_leaf("prediction", classes.collect()),
        probabilities: (0..labels.len()).map(probability).collect(),
    })
}

/// The column for a graph's answer. It stands in a later layer than any of `after`.
fn bind_tree(
    columns: &Columns,
    graph: &Graph,
    spell: &dyn Fn(usize) -> String,
    after: &[Value],
) -> Value {
    let mut reads = after.to_vec();
    let spell =
        |answer| if answer == UNSETTLED { SPREAD.to_string() } else { spell(answer as usize) };
    let sql = chain::case(columns, graph, &spell, &mut reads);
    columns.query.bind("tree", sql, &reads)
}

/// The model's scores, as doubles.
pub(super) fn scores(columns: &Columns, predictor: &Predictor) -> Vec<Value> {
    let (query, sums) = (columns.query, Sums::new(&columns.inputs, predictor));
    // Where the engine has single precision, adding in it gives the trainer's bits.
    let in_float = |term: String| {
        query.dialect.as_single(&term).filter(|_| query.float == Float::F32).unwrap_or(term)
    };
    let mut totals: Vec<_> =
        sums.base.iter().map(|&base| query.bind("base", query.number(base), [])).collect();
    for (number, group) in sums.addends.chunks(MOST_TREES).enumerate() {
        let mut sql: Vec<_> = totals.iter().map(|total| in_float(total.to_string())).collect();
        let mut reads = totals.clone();
        for addend in group {
            let after = if number == 0 { &[] } else { &totals[..1] };
            for (score, term) in terms(columns, &sums, addend, after, &mut reads) {
                sql[score] += &format!("\n+ {}", in_float(term));
            }
        }
        let as_double =
            |sum| if query.float == Float::F32 { query.dialect.as_double(sum) } else { sum };
        totals = sql.into_iter().map(|sum| query.bind("score", as_double(sum), &reads)).collect();
    }
    totals
}

/// What a tree adds, and to which score. The values that the terms read are added to `reads`.
fn terms(
    columns: &Columns,
    sums: &Sums,
    addend: &Addend,
    after: &[Value],
    reads: &mut Vec<Value>,
) -> Vec<(usize, String)> {
    let (query, graph) = (columns.query, &addend.lookup.graph);
    let can_blend = graph.can_be_unsettled();
    let found = match addend.adds {
        Adds::Number(_) if !can_blend => {
            bind_tree(columns, graph, &|it| query.number(addend.values[it]), after)
        }
        Adds::Vote(_) => bind_tree(columns, graph, &|it| addend.values[it].to_string(), after),
        _ => bind_tree(columns, graph, &|answer| answer.to_string(), after),
    };
    let blended = if can_blend { blend::answers(columns, addend.tree, &found) } else { Vec::new() };
    reads.extend(blended.iter().chain([&found]).cloned());
    let of_leaf = |output: usize, value: &dyn Fn(f64) -> f64| {
        let items: Vec<_> = addend.values.iter().map(|&it| query.number(value(it))).collect();
        let settled = query.item(&items, &found);
        blended
            .get(output)
            .map_or(settled.clone(), |blended| format!("COALESCE({blended}, {settled})"))
    };
    match addend.adds {
        Adds::Number(score) if can_blend => vec![(score, of_leaf(0, &|value| value))],
        Adds::Number(score) => vec![(score, found.to_string())],
        Adds::Row => {
            let term =
                |score: usize| (score, of_leaf(score, &|row| sums.rows[row as usize][score]));
            (0..sums.base.len()).map(term).collect()
        }
        Adds::Vote(weight) => {
            let mut class = found.clone();
            if can_blend {
                let ballot = link::first_greatest(query, &blended, &|class| class.to_string());
                let sql = format!("CASE {found} WHEN {SPREAD} THEN {ballot} ELSE {found} END");
                class = query.bind("vote", sql, blended.iter().chain([&found]));
                reads.push(class.clone());
            }
            let weight = query.number(weight);
            let term =
                |score| (score, format!("CASE {class} WHEN {score} THEN {weight} ELSE 0 END"));
            (0..sums.base.len()).map(term).collect()
        }
    }
}
