//! The names, types and labels of an XGBoost model's features.

use std::collections::{BTreeMap, BTreeSet};

use super::json::{Forest, Labels, Learner};
use super::tree::Source;
use crate::import::codes::Codes;
use crate::import::draft::Feature;
use crate::import::refusal::{Outcome, Refusal, ensure};
use crate::support::error::Diagnostic;

/// Earlier versions count a label's characters as its bytes, and so save too few of them.
const FIRST_WITH_WHOLE_LABELS: [u32; 3] = [3, 4, 0];

pub(super) fn read(
    learner: &Learner,
    forest: &Forest,
    version: [u32; 3],
    trees: &[Source],
    warnings: &mut Vec<Diagnostic>,
) -> Outcome<(Vec<Feature>, Vec<Codes>)> {
    let mut features = Feature::unnamed(learner.learner_model_param.num_feature.0)?;
    let names = &learner.feature_names;
    ensure!([0, features.len()].contains(&names.len()), "`feature_names` has the wrong length");
    features.iter_mut().zip(names).for_each(|(feature, name)| feature.name.clone_from(name));

    let mut used: BTreeMap<_, BTreeSet<u32>> = BTreeMap::new();
    for (feature, codes) in trees.iter().flat_map(Source::category_splits) {
        used.entry(feature).or_default().extend(codes);
    }
    let mut codes = vec![Codes::default(); features.len()];
    for (index, feature) in features.iter_mut().enumerate() {
        let saved = forest.cats.enc.get(index).filter(|labels| !labels.values.is_empty());
        if let Some(saved) = saved {
            feature.label(labels(saved, &feature.name, version)?, false)?;
        } else if let Some(used) = used.remove(&index) {
            // A code that no split lists goes left, wherever missing values go.
            feature.has_catch_all = true;
            codes[index] = Codes::label(feature, used, warnings);
        }
    }
    Ok((features, codes))
}

fn labels(saved: &Labels, feature: &str, version: [u32; 3]) -> Outcome<Vec<String>> {
    let Some(offsets) = &saved.offsets else {
        return Ok(saved.values.iter().map(ToString::to_string).collect());
    };
    // The bytes are signed.
    let bytes: Vec<_> = saved.values.iter().map(|it| it.as_i64().unwrap_or(0) as u8).collect();
    if version < FIRST_WITH_WHOLE_LABELS && !bytes.is_ascii() {
        return Err(Refusal::unsupported(
            format!("`{feature}` has non-ASCII labels, which XGBoost before 3.4 saves truncated"),
            "train with XGBoost 3.4 or later, or with ASCII labels",
        ));
    }
    let label = |ends: &[usize]| String::from_utf8(bytes.get(ends[0]..ends[1])?.to_vec()).ok();
    let labels: Option<_> = offsets.windows(2).map(label).collect();
    labels.ok_or_else(|| Refusal::damaged(format!("the labels of `{feature}` are not text")))
}
