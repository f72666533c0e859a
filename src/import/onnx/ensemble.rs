//! The trees of a `TreeEnsembleClassifier` or `TreeEnsembleRegressor`.
//!
//! onnxruntime adds up the leaves' weights, adds `base_values` last, and then applies
//! `post_transform`. A forest's weights are already divided by the number of its trees.

use std::collections::{BTreeMap, BTreeSet};

use super::CLASSIFIER;
use super::inputs::{Encoding, Inputs, Traced};
use super::proto::NodeProto;
use crate::import::draft::{Draft, MAX_CLASSES};
use crate::import::refusal::{Outcome, Refusal, ensure, item};
use crate::import::trees::{Builder, Content, Question, SourceNode, SourceSplit};
use crate::model::{Link, Role};
use crate::support::Float;

/// One tree's share of the operator's lists.
#[derive(Default)]
struct TreeParts {
    /// The first node that is listed.
    root: usize,
    /// Each node's position in the lists of nodes.
    positions: BTreeMap<usize, usize>,
    /// What each leaf adds to each score.
    weights: BTreeMap<(usize, usize), f64>,
}

pub(super) fn read(operator: &NodeProto, inputs: Inputs, file_bytes: usize) -> Outcome<Draft> {
    let classes = (operator.op_type == CLASSIFIER).then(|| operator.labels("classlabels"));
    let class_count = classes.as_ref().map(Vec::len);
    ensure!(
        class_count.is_none_or(|it| (1..=MAX_CLASSES).contains(&it)),
        "it has no classes, or too many"
    );
    let parts = tree_parts(operator, if classes.is_some() { "class" } else { "target" })?;
    let weights = || parts.iter().flat_map(|tree| &tree.weights);
    let used: BTreeSet<_> = weights().map(|(&(_, score), _)| score).collect();
    let mut base = operator.floats("base_values");
    if base.iter().all(|&value| value == 0.0) {
        base.clear();
    }
    let are_probabilities = base.is_empty() && weights().all(|(_, &weight)| weight >= 0.0);
    let link = link(operator, class_count, used.len() == 1, are_probabilities)?;
    let scores = if link.boundary().is_some() { 1 } else { class_count.unwrap_or(1) };
    ensure!(used.last() < Some(&scores), "a leaf has a weight for a class that the model lacks");
    if !base.is_empty() && (base.len() != scores || link == Link::Mean) {
        return Err(unsupported(format!("{} `base_values` here", base.len())));
    }

    // One tree with probabilities in its leaves is the same as a tree that treespec trains.
    let is_lone = parts.len() == 1 && base.is_empty();
    let is_lone_binary = is_lone && link == Link::Probability;
    let nodes = Nodes::new(operator, &inputs);
    let mut trees = Builder::for_file_of(file_bytes);
    for (index, tree) in parts.iter().enumerate() {
        let weight = |leaf, score| tree.weights.get(&(leaf, score)).copied().unwrap_or(0.0);
        let mut add = |role, width, values: &dyn Fn(usize) -> Vec<f64>| {
            let node = |id| nodes.node(tree, id, values);
            trees.add(role, width, tree.root, node).map_err(|refusal| refusal.in_tree(index))
        };
        if is_lone_binary {
            let pair = |second: f64| vec![inputs.float.round(1.0 - second).max(0.0), second];
            add(Role::Answer, 2, &|leaf| pair(weight(leaf, 0)))?;
        } else if link == Link::Mean || link == Link::Identity && (is_lone || classes.is_some()) {
            add(Role::Answer, scores, &|leaf| (0..scores).map(|it| weight(leaf, it)).collect())?;
        } else {
            let own: BTreeSet<_> = tree.weights.keys().map(|&(_, score)| score).collect();
            for score in own {
                add(Role::Score(score), 1, &|leaf| vec![weight(leaf, score)])?;
            }
        }
    }
    // Sums round differently in another order, so the base is a last tree of one leaf.
    for (score, &value) in base.iter().enumerate() {
        trees.add(Role::Score(score), 1, 0, |_| Ok(uncounted(Content::Leaf(vec![value]))))?;
    }

    Ok(Draft {
        origin: String::new(),
        float: inputs.float,
        features: inputs.features.clone(),
        derived: Vec::new(),
        classes,
        base: vec![0.0; if is_lone_binary { 2 } else { scores }],
        scale: 1.0,
        link: if is_lone_binary { Link::Identity } else { link },
        trees,
        warnings: Vec::new(),
    })
}

/// With two classes, leaves may have one weight. It is marked as the first class's, but it is the
/// second's.
fn link(
    operator: &NodeProto,
    classes: Option<usize>,
    has_one_weight: bool,
    are_probabilities: bool,
) -> Outcome<Link> {
    let text = |name, default| operator.get(name).map_or(default, |it| it.s.as_str());
    let transform = text("post_transform", "NONE");
    let is_binary = classes == Some(2) && has_one_weight;
    if let Some(targets @ 2..) = operator.get("n_targets").map(|targets| targets.i) {
        return Err(unsupported(format!("several targets (`n_targets` is {targets})")));
    }
    Ok(match (classes, transform, text("aggregate_function", "SUM")) {
        (None, "NONE", "SUM") => Link::Identity,
        (None, "NONE", "AVERAGE") => Link::Mean,
        (None, "NONE", other) => {
            return Err(unsupported(format!("the `aggregate_function` `{other}`")));
        }
        (Some(_), "NONE", _) if !are_probabilities => {
            return Err(unsupported("a classifier that gives raw scores (`raw_scores`)"));
        }
        (Some(_), "NONE", _) if is_binary => Link::Probability,
        (Some(_), "NONE", _) => Link::Identity,
        (Some(_), "LOGISTIC", _) if is_binary => Link::Logistic,
        (Some(_), "LOGISTIC", _) => Link::Sigmoid,
        (Some(_), "SOFTMAX", _) if !is_binary => Link::Softmax,
        _ => return Err(unsupported(format!("the `post_transform` `{transform}` here"))),
    })
}

fn unsupported(what: impl std::fmt::Display) -> Refusal {
    Refusal::unsupported(
        format!("treespec cannot reproduce an ONNX model with {what}"),
        "docs/importing.md lists what it reproduces; XGBoost's and LightGBM's own files import directly",
    )
}

/// The trees, in the order that they are listed. The lists of weights start with `prefix`.
fn tree_parts(operator: &NodeProto, prefix: &str) -> Outcome<Vec<TreeParts>> {
    let (mut trees, mut by_id) = (Vec::<TreeParts>::new(), BTreeMap::new());
    let (tree_ids, node_ids) = (operator.ints("nodes_treeids"), operator.ints("nodes_nodeids"));
    ensure!(tree_ids.len() == node_ids.len(), "its lists of nodes differ in length");
    for (position, (&tree, &node)) in tree_ids.iter().zip(node_ids).enumerate() {
        let index = *by_id.entry(tree).or_insert_with(|| {
            trees.push(TreeParts { root: node as usize, ..TreeParts::default() });
            trees.len() - 1
        });
        let is_new = trees[index].positions.insert(node as usize, position).is_none();
        ensure!(is_new, "tree {tree} lists node {node} twice");
    }

    let [tree_ids, leaves, scores] =
        ["treeids", "nodeids", "ids"].map(|name| operator.ints(&format!("{prefix}_{name}")));
    let weights = operator.floats(&format!("{prefix}_weights"));
    let are_alike = [tree_ids, leaves, scores].iter().all(|list| list.len() == weights.len());
    ensure!(are_alike, "its lists of weights differ in length");
    for (at, weight) in weights.into_iter().enumerate() {
        let Some(&index) = by_id.get(&tree_ids[at]) else {
            return Err(Refusal::damaged("a weight is for a tree that the model lacks"));
        };
        *trees[index].weights.entry((leaves[at] as usize, scores[at] as usize)).or_default() +=
            weight;
    }
    Ok(trees)
}

/// ONNX records nothing about the training rows.
fn uncounted(content: Content) -> SourceNode {
    SourceNode { content, rows: 0.0, weight: 0.0 }
}

/// The operator's lists that have an item for each node.
struct Nodes<'a> {
    modes: &'a [String],
    feature_ids: &'a [i64],
    thresholds: Vec<f64>,
    true_ids: &'a [i64],
    false_ids: &'a [i64],
    missing_is_true: &'a [i64],
    inputs: &'a Inputs,
}

impl<'a> Nodes<'a> {
    fn new(operator: &'a NodeProto, inputs: &'a Inputs) -> Self {
        Self {
            modes: operator.strings("nodes_modes"),
            feature_ids: operator.ints("nodes_featureids"),
            thresholds: operator.floats("nodes_values"),
            true_ids: operator.ints("nodes_truenodeids"),
            false_ids: operator.ints("nodes_falsenodeids"),
            missing_is_true: operator.ints("nodes_missing_value_tracks_true"),
            inputs,
        }
    }

    fn node(
        &self,
        tree: &TreeParts,
        id: usize,
        values: &dyn Fn(usize) -> Vec<f64>,
    ) -> Outcome<SourceNode> {
        let at = *tree
            .positions
            .get(&id)
            .ok_or_else(|| Refusal::damaged(format!("node {id} is absent")))?;
        type Ask = fn(f64, Float) -> Question;
        // "Greater than" is "at most" with the answers exchanged.
        let (ask, is_reversed): (Ask, _) = match item(self.modes, at, "nodes_modes")?.as_str() {
            "LEAF" => return Ok(uncounted(Content::Leaf(values(id)))),
            "BRANCH_LEQ" => (Question::at_most, false),
            "BRANCH_LT" => (Question::less_than, false),
            "BRANCH_GT" => (Question::at_most, true),
            "BRANCH_GTE" => (Question::less_than, true),
            other => return Err(unsupported(format!("the node mode `{other}`"))),
        };
        let threshold = *item(&self.thresholds, at, "nodes_values")?;
        // Nothing is less or greater than NaN.
        let question = if threshold.is_nan() {
            Question::Always(is_reversed)
        } else {
            ask(threshold, self.inputs.float)
        };
        let answer = |value: f64| match question {
            Question::AtMost(bound) => value <= bound,
            ref other => matches!(other, Question::Always(true)),
        };

        let feature_id = *item(self.feature_ids, at, "nodes_featureids")? as usize;
        let Traced { feature: column, encoding } =
            *item(&self.inputs.columns, feature_id, "input")?;
        let (mut yes, mut no) = (
            *item(self.true_ids, at, "nodes_truenodeids")? as usize,
            *item(self.false_ids, at, "nodes_falsenodeids")? as usize,
        );
        if is_reversed {
            (yes, no) = (no, yes);
        }
        let (if_missing, question) = match encoding {
            Encoding::OneHot(_) if answer(0.0) == answer(1.0) => {
                (answer(0.0), Question::Always(answer(0.0)))
            }
            // Only 0 is below the threshold, and any other label or none is encoded as 0.
            Encoding::OneHot(level) => {
                (yes, no) = (no, yes);
                (false, Question::AmongLevels(vec![level]))
            }
            Encoding::Number { imputed, .. } if !imputed.is_nan() => (answer(imputed), question),
            _ => (self.missing_is_true.get(at).is_some_and(|&it| it != 0) != is_reversed, question),
        };
        Ok(uncounted(Content::Split(SourceSplit {
            column,
            question,
            if_missing,
            yes,
            no,
            gain: 0.0,
        })))
    }
}
