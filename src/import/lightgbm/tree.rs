//! The nodes of one of LightGBM's trees.

use std::collections::BTreeMap;

use super::text::Section;
use crate::data::ColumnId;
use crate::expr::{Binary, Term, Unary};
use crate::import::codes::Codes;
use crate::import::draft::Derived;
use crate::import::refusal::{Outcome, Refusal, ensure, item};
use crate::import::trees::{Content, Question, SourceNode, SourceSplit};
use crate::support::Float;

/// LightGBM takes any input within this distance of 0 as 0.
const ZERO_BAND: f64 = 1e-35_f32 as f64;

// The parts of a `decision_type`.
const IS_CATEGORY: u8 = 1;
const DEFAULT_LEFT: u8 = 2;
const MISSING_TYPE: u8 = 12;
const ZERO_IS_MISSING: u8 = 4;
const NAN_IS_MISSING: u8 = 8;

/// The file's lists, under its names for them. Splits are numbered from 0, and here the leaves
/// follow them.
pub(super) struct Source {
    split_feature: Vec<ColumnId>,
    split_gain: Vec<f64>,
    threshold: Vec<f64>,
    decision_type: Vec<u8>,
    left_child: Vec<i32>,
    right_child: Vec<i32>,
    internal_count: Vec<f64>,
    leaf_value: Vec<f64>,
    leaf_count: Vec<f64>,
    /// The sets of codes that go left. A split on a category has its set's index as its threshold.
    code_sets: Vec<Vec<u32>>,
}

impl Source {
    pub fn new(section: &Section) -> Outcome<Self> {
        if section.text("is_linear").is_some_and(|flag| flag != "0") {
            return Err(Refusal::unsupported(
                "the LightGBM model has linear leaves (`linear_tree`), which treespec lacks",
                "train without `linear_tree`",
            ));
        }
        let source = Self {
            split_feature: section.list("split_feature")?,
            split_gain: section.list("split_gain")?,
            threshold: section.list("threshold")?,
            decision_type: section.list("decision_type")?,
            left_child: section.list("left_child")?,
            right_child: section.list("right_child")?,
            internal_count: section.list("internal_count")?,
            leaf_value: section.list("leaf_value")?,
            leaf_count: section.list("leaf_count")?,
            code_sets: code_sets(
                &section.list("cat_boundaries")?,
                &section.list("cat_threshold")?,
            )?,
        };
        let leaves = section.count("num_leaves")?;
        let has_all = source.leaf_value.len() == leaves && source.split_feature.len() + 1 == leaves;
        ensure!(has_all, "the nodes are not as many as `num_leaves` says");
        Ok(source)
    }

    /// The feature and the set of codes of each split on a category, without repeating a set.
    pub fn category_splits(&self) -> impl Iterator<Item = (ColumnId, &[u32])> {
        let splits = self.split_feature.iter().zip(&self.decision_type).zip(&self.threshold);
        let features: BTreeMap<_, _> = (splits.filter(|((_, kind), _)| *kind & IS_CATEGORY != 0))
            .map(|((&feature, _), &set)| (set as usize, feature))
            .collect();
        features.into_iter().filter_map(|(set, it)| Some((it, &self.code_sets.get(set)?[..])))
    }

    pub fn node(&self, node: usize, columns: &mut Columns) -> Outcome<SourceNode> {
        let (content, rows) = match node.checked_sub(self.split_feature.len()) {
            Some(leaf) => {
                let value = *item(&self.leaf_value, leaf, "leaf_value")?;
                (Content::Leaf(vec![value]), self.leaf_count.get(leaf))
            }
            None => (Content::Split(self.split(node, columns)?), self.internal_count.get(node)),
        };
        // LightGBM's SHAP values weigh nodes by their rows.
        let rows = rows.copied().unwrap_or(0.0);
        Ok(SourceNode { content, rows, weight: rows })
    }

    /// The file writes leaf `n` as `!n`.
    fn child(&self, children: &[i32], node: usize, list: &str) -> Outcome<usize> {
        let (child, splits) = (*item(children, node, list)?, self.split_feature.len());
        ensure!(child < 0 || (child as usize) < splits, "node {node} has a child that is absent");
        Ok(if child < 0 { splits + !child as usize } else { child as usize })
    }

    fn split(&self, node: usize, columns: &mut Columns) -> Outcome<SourceSplit> {
        let feature = self.split_feature[node];
        let codes = item(&columns.codes, feature, "feature_names")?;
        let threshold = *item(&self.threshold, node, "threshold")?;
        let kind = *item(&self.decision_type, node, "decision_type")?;
        let default_left = kind & DEFAULT_LEFT != 0;
        let (column, question, if_missing) = if kind & IS_CATEGORY != 0 {
            let set = item(&self.code_sets, threshold as usize, "cat_boundaries")?;
            let levels = set.iter().map(|&code| codes.level(code)).collect();
            (feature, Question::AmongLevels(levels), false)
        } else {
            let question = Question::at_most(outside_zero_band(threshold), Float::F64);
            match kind & MISSING_TYPE {
                NAN_IS_MISSING => (feature, question, default_left),
                ZERO_IS_MISSING => (columns.without_zeros(feature), question, default_left),
                // Training saw no missing value, and one is then compared as 0.
                _ => (feature, question, 0.0 <= threshold),
            }
        };
        Ok(SourceSplit {
            column,
            question,
            if_missing,
            yes: self.child(&self.left_child, node, "left_child")?,
            no: self.child(&self.right_child, node, "right_child")?,
            gain: self.split_gain.get(node).copied().unwrap_or(0.0),
        })
    }
}

/// The codes in each of some bit sets, which lie one after another in `words`.
fn code_sets(boundaries: &[usize], words: &[u32]) -> Outcome<Vec<Vec<u32>>> {
    let set = |ends: &[usize]| {
        let words = words.get(ends[0]..ends[1])?;
        let count = u32::try_from(words.len()).ok()?.checked_mul(u32::BITS)?;
        let is_set = |code: &u32| words[(code / u32::BITS) as usize] >> (code % u32::BITS) & 1 == 1;
        Some((0..count).filter(is_set).collect())
    };
    let sets: Option<_> = boundaries.windows(2).map(set).collect();
    sets.ok_or_else(|| Refusal::damaged("`cat_boundaries` does not fit `cat_threshold`"))
}

/// A threshold that sends the whole of the band the way that `threshold` sends 0.
fn outside_zero_band(threshold: f64) -> f64 {
    match threshold.abs() <= ZERO_BAND {
        true if threshold < 0.0 => (-ZERO_BAND).next_down(),
        true => ZERO_BAND,
        false => threshold,
    }
}

/// The columns that splits read: the features, and then some that are derived from them.
pub(super) struct Columns {
    codes: Vec<Codes>,
    pub derived: Vec<Derived>,
    derived_from: BTreeMap<ColumnId, ColumnId>,
}

impl Columns {
    pub fn new(codes: Vec<Codes>) -> Self {
        Self { codes, derived: Vec::new(), derived_from: BTreeMap::new() }
    }

    /// The column that is `feature`, but missing where that is 0.
    fn without_zeros(&mut self, feature: ColumnId) -> ColumnId {
        *self.derived_from.entry(feature).or_insert_with(|| {
            // With `k` as 1 outside the band and 0 within it, `x * k / k` is `x` or NaN.
            let size = Term::Unary(Unary::Abs, Box::new(Term::Variable(feature)));
            let k = Term::binary(Binary::Greater, size, Term::Constant(ZERO_BAND));
            let product = Term::binary(Binary::Multiply, Term::Variable(feature), k.clone());
            let formula = Term::binary(Binary::Divide, product, k);
            self.derived.push(Derived { feature, suffix: "_nonzero", formula });
            self.codes.len() + self.derived.len() - 1
        })
    }
}
