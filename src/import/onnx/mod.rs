//! ONNX graphs with one `TreeEnsembleClassifier` or `TreeEnsembleRegressor`, as skl2onnx writes
//! them. The answers are those of onnxruntime.

mod ensemble;
mod inputs;
mod proto;

use std::collections::BTreeSet;

use prost::Message;
use proto::{ModelProto, NodeProto};

use super::draft::Draft;
use super::refusal::{Outcome, Refusal, ensure};

const CLASSIFIER: &str = "TreeEnsembleClassifier";
const REGRESSOR: &str = "TreeEnsembleRegressor";

/// The operators that may follow the trees, since they change no answer.
const AFTER_TREES: [&str; 4] = ["Identity", "Cast", "Reshape", "ZipMap"];

pub(super) fn read(bytes: &[u8]) -> Outcome<Draft> {
    let model = ModelProto::decode(bytes)
        .map_err(|error| Refusal::damaged(format!("it is cut short or unreadable ({error})")))?;
    let graph = model.graph.ok_or_else(|| Refusal::damaged("it has no graph"))?;
    ensure!(!graph.node.is_empty(), "its graph is empty");
    let position = trees_position(&graph.node)?;
    let (before, [trees, after @ ..]) = graph.node.split_at(position) else { unreachable!() };
    if let Some(node) = after.iter().find(|node| !AFTER_TREES.contains(&node.op_type.as_str())) {
        return Err(unknown_operator(node));
    }
    let inputs = inputs::trace(&graph, before, trees)?;
    let draft = ensemble::read(trees, inputs, bytes.len())?;
    let origin = match model.producer_name.as_str() {
        "" => "ONNX".to_owned(),
        producer => format!("ONNX, {producer}"),
    };
    Ok(Draft { origin, ..draft })
}

fn trees_position(nodes: &[NodeProto]) -> Outcome<usize> {
    let has_trees = |node: &NodeProto| [CLASSIFIER, REGRESSOR].contains(&node.op_type.as_str());
    let positions: Vec<_> = (0..nodes.len()).filter(|&at| has_trees(&nodes[at])).collect();
    match positions[..] {
        [position] => Ok(position),
        [] => {
            let operators: BTreeSet<_> =
                nodes.iter().map(|it| format!("`{}`", it.op_type)).collect();
            let operators = Vec::from_iter(operators).join(", ");
            Err(Refusal::unsupported(
                format!("the ONNX graph has no trees that treespec reads, only {operators}"),
                format!("treespec imports `{CLASSIFIER}` and `{REGRESSOR}`"),
            ))
        }
        [first, ..] => Err(Refusal::unsupported(
            format!(
                "the ONNX graph has {} `{}` operators, and treespec imports only one",
                positions.len(),
                nodes[first].op_type
            ),
            "bagging, AdaBoost, voting and stacking make several: use a forest or gradient boosting",
        )),
    }
}

fn unknown_operator(node: &NodeProto) -> Refusal {
    Refusal::unsupported(
        format!("treespec cannot reproduce this use of the ONNX operator `{}`", node.op_type),
        "docs/importing.md lists the operators that may come before and after the trees",
    )
}
