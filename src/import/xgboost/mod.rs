//! XGBoost's `save_model` files.
//!
//! XGBoost works in `f32`. A row's scores start at the base, and each tree adds to one of them, in
//! the order of the file.

mod features;
mod json;
mod tree;
mod ubjson;

use json::{Booster, Count, Document, Forest, Learner};

use super::draft::{Draft, MAX_CLASSES, numbered};
use super::format::without_bom;
use super::refusal::{Outcome, Refusal, ensure, item};
use super::trees::Builder;
use crate::model::{Link, Role};
use crate::support::Float;
use crate::support::error::Diagnostic;

pub(super) fn from_ubjson(bytes: &[u8]) -> Outcome<Draft> {
    from_json(&ubjson::to_json(bytes)?)
}

pub(super) fn from_json(bytes: &[u8]) -> Outcome<Draft> {
    let Document { learner, version } = json::parse(without_bom(bytes))?;
    let (forest, dart_weights) = forest(&learner.gradient_booster)?;
    let link = link(&learner.objective.name)?;
    let parameters = &learner.learner_model_param;
    if let Some(Count(targets @ 2..)) = parameters.num_target
        && link != Link::Softmax
    {
        return Err(Refusal::unsupported(
            format!("the XGBoost model has several targets (`num_target` is {targets})"),
            "train a model for each target",
        ));
    }
    let scores = parameters.num_class.0.max(1);
    ensure!(scores <= MAX_CLASSES, "it has {scores} classes, and the limit is {MAX_CLASSES}");
    ensure!(scores == 1 || link == Link::Softmax, "`num_class` does not suit the objective");

    let mut warnings = Vec::new();
    let used = &forest.trees[..trees_to_use(&learner, forest, scores, &mut warnings)?];
    let sources = used
        .iter()
        .enumerate()
        .map(|(index, tree)| tree::Source::new(tree).map_err(|refusal| refusal.in_tree(index)));
    let sources = sources.collect::<Outcome<Vec<_>>>()?;
    let (features, codes) = features::read(&learner, forest, version, &sources, &mut warnings)?;

    let mut trees = Builder::for_file_of(bytes.len());
    for (index, source) in sources.iter().enumerate() {
        let weight =
            dart_weights.map_or(Ok(&1.0), |weights| item(weights, index, "weight_drop"))?;
        let first_score = *item(&forest.tree_info, index, "tree_info")?;
        // A tree whose leaves hold a score for every class becomes one tree for each class.
        for part in 0..source.leaf_width() {
            let score = first_score.saturating_add(part);
            ensure!(score < scores, "tree {index} is for a class that the model lacks");
            let node = |number| source.node(number, part, *weight, &codes);
            trees.add(Role::Score(score), 1, 0, node).map_err(|refusal| refusal.in_tree(index))?;
        }
    }

    let [major, minor, patch] = version;
    Ok(Draft {
        origin: format!("XGBoost {major}.{minor}.{patch}, {}", learner.objective.name),
        float: Float::F32,
        features,
        derived: Vec::new(),
        classes: match link {
            Link::Softmax => Some(numbered(scores)),
            _ => link.boundary().map(|_| numbered(2)),
        },
        base: base(&parameters.base_score, link, scores)?,
        scale: 1.0,
        link,
        trees,
        warnings,
    })
}

/// The trees, and dart's weight for each. Versions differ in where they keep both.
fn forest(booster: &Booster) -> Outcome<(&Forest, Option<&Vec<f32>>)> {
    if !["gbtree", "dart"].contains(&booster.name.as_str()) {
        return Err(Refusal::unsupported(
            format!("XGBoost's booster `{}` has no trees to import", booster.name),
            "train with `booster=\"gbtree\"` or `booster=\"dart\"`",
        ));
    }
    let forest = booster.gbtree.as_deref().unwrap_or(booster).model.as_ref();
    let forest = forest.ok_or_else(|| Refusal::damaged("it has no trees"))?;
    let has_all = forest.gbtree_model_param.num_trees.is_none_or(|it| it.0 == forest.trees.len());
    ensure!(has_all, "it does not have as many trees as `num_trees` says");
    let weights = booster.weight_drop.as_ref().or(forest.weight_drop.as_ref());
    Ok((forest, weights.filter(|weights| !weights.is_empty())))
}

fn link(objective: &str) -> Outcome<Link> {
    Ok(match objective {
        "reg:squarederror"
        | "reg:linear"
        | "reg:absoluteerror"
        | "reg:squaredlogerror"
        | "reg:pseudohubererror"
        | "reg:quantileerror"
        | "binary:logitraw"
        | "rank:pairwise"
        | "rank:ndcg"
        | "rank:map" => Link::Identity,
        "binary:logistic" => Link::Logistic,
        "reg:logistic" => Link::Sigmoid,
        "binary:hinge" => Link::Step,
        "count:poisson" | "reg:gamma" | "reg:tweedie" | "survival:cox" | "survival:aft" => {
            Link::Exp
        }
        "multi:softprob" | "multi:softmax" => Link::Softmax,
        _ => {
            return Err(Refusal::unsupported(
                format!("treespec does not know XGBoost's objective `{objective}`"),
                "docs/importing.md lists the objectives that it reproduces",
            ));
        }
    })
}

/// The scores before any tree. The file holds what the link makes of them: one number, or a list.
fn base(text: &str, link: Link, scores: usize) -> Outcome<Vec<f64>> {
    let score = |number: &str| {
        let answer: f32 = number.trim().parse().ok()?;
        // The system's `ln`, as XGBoost calls it: another could differ in the last bit.
        let score = match link {
            Link::Logistic | Link::Sigmoid => -(1.0 / answer - 1.0).ln(),
            Link::Exp => answer.ln(),
            _ => answer,
        };
        score.is_finite().then_some(f64::from(score))
    };
    let base: Option<Vec<_>> = text.trim_matches(['[', ']']).split(',').map(score).collect();
    match base {
        Some(base) if base.len() == scores => Ok(base),
        Some(base) if base.len() == 1 => Ok(base.repeat(scores)),
        _ => Err(Refusal::damaged(format!("`{text}` cannot be its `base_score`"))),
    }
}

/// Early stopping leaves the trees of the later rounds in the file.
fn trees_to_use(
    learner: &Learner,
    forest: &Forest,
    scores: usize,
    warnings: &mut Vec<Diagnostic>,
) -> Outcome<usize> {
    let all = forest.trees.len();
    ensure!(all > 0, "it has no trees");
    let Some(Count(best)) = learner.attributes.best_iteration else { return Ok(all) };
    let has_vector_leaves = forest.trees[0].tree_param.size_leaf_vector.0 > 1;
    let rounds = best.saturating_add(1);
    let per_score = match forest.gbtree_model_param.num_parallel_tree {
        Some(Count(parallel)) => rounds.saturating_mul(parallel),
        None => learner.attributes.best_ntree_limit.map_or(rounds, |limit| limit.0),
    };
    let used = per_score.saturating_mul(if has_vector_leaves { 1 } else { scores }).min(all);
    if used < all {
        let message = format!(
            "training stopped early, so only the first {used} of the file's {all} trees are used"
        );
        warnings.push(Diagnostic::warning(message).help(
            "`XGBClassifier` and `XGBRegressor` also stop at `best_iteration`; to use every tree, \
             as `Booster.predict` does, call `set_attr(best_iteration=None)` before saving",
        ));
    }
    Ok(used)
}
