//! The names, types and labels of a LightGBM model's features.
//!
//! Only Python saves labels: a list for each pandas category, in the order of the columns but
//! without their names. An ordered category has a list although LightGBM splits it as a number, and
//! a column of plain codes has none. So the lists must be matched to the features.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::text::Document;
use super::tree::Source;
use crate::import::codes::Codes;
use crate::import::draft::Feature;
use crate::import::refusal::{Outcome, Refusal, ensure};
use crate::support::error::Diagnostic;

/// What training saw of a feature.
struct Seen {
    is_category: bool,
    /// None if the feature has values that cannot be codes. 0 if it was of no use.
    greatest_code: Option<usize>,
}

pub(super) fn read(
    document: &Document,
    trees: &[Source],
    warnings: &mut Vec<Diagnostic>,
) -> Outcome<(Vec<Feature>, Vec<Codes>)> {
    let header = &document.header;
    let mut features = Feature::unnamed(header.count("max_feature_idx")?.saturating_add(1))?;
    let names: Vec<_> = header.words("feature_names").collect();
    let infos: Vec<_> = header.words("feature_infos").collect();
    let has_each = names.len() == features.len() && infos.len() == features.len();
    ensure!(has_each, "its features are not as many as `max_feature_idx` says");
    // LightGBM calls features without names `Column_0`, `Column_1` and so on.
    if names.iter().enumerate().any(|(index, name)| **name != format!("Column_{index}")) {
        features.iter_mut().zip(names).for_each(|(feature, name)| feature.name = name.to_owned());
    }

    let mut used: BTreeMap<_, BTreeSet<u32>> = BTreeMap::new();
    for (feature, codes) in trees.iter().flat_map(Source::category_splits) {
        used.entry(feature).or_default().extend(codes);
    }
    let declared = document.footer_line("[categorical_feature: ").unwrap_or_default();
    let declared: BTreeSet<usize> =
        declared.trim_end_matches(']').split(',').filter_map(|it| it.parse().ok()).collect();
    let seen: Vec<_> = (infos.iter().enumerate())
        .map(|(index, info)| Seen::of(info, declared.contains(&index) || used.contains_key(&index)))
        .collect();

    let lists = label_lists(document)?;
    for (index, labels) in owners(&seen, &lists)?.into_iter().zip(lists) {
        features[index].label(labels, !seen[index].is_category)?;
        used.remove(&index);
    }
    let mut codes = vec![Codes::default(); features.len()];
    for (index, mut used) in used.into_iter().filter(|&(index, _)| index < infos.len()) {
        used.extend(infos[index].split(':').filter_map(|code| code.parse::<u32>().ok()));
        codes[index] = Codes::label(&mut features[index], used, warnings);
    }
    Ok((features, codes))
}

impl Seen {
    /// `info` is `none`, a range such as `[0:3.5]`, or codes such as `-1:2:0:1`.
    fn of(info: &str, is_category: bool) -> Self {
        let numbers = info.trim_matches(['[', ']']).split(':');
        if info.starts_with('[') {
            let ends: Result<Vec<usize>, _> = numbers.map(str::parse).collect();
            return Self {
                is_category,
                greatest_code: ends.ok().and_then(|it| it.last().copied()),
            };
        }
        let greatest = numbers.filter_map(|code| code.parse().ok()).max();
        Self { is_category: is_category || info != "none", greatest_code: greatest.or(Some(0)) }
    }
}

fn label_lists(document: &Document) -> Outcome<Vec<Vec<String>>> {
    let line = document.footer_line("pandas_categorical:").unwrap_or("null");
    let lists: Option<Vec<Vec<Value>>> = serde_json::from_str(line).map_err(|error| {
        Refusal::damaged(format!("`pandas_categorical` is unreadable: {error}"))
    })?;
    let label = |value| match value {
        Value::String(text) => text,
        other => other.to_string(),
    };
    Ok(lists.into_iter().flatten().map(|list| list.into_iter().map(label).collect()).collect())
}

/// The feature that each list of labels belongs to.
fn owners(features: &[Seen], lists: &[Vec<String>]) -> Outcome<Vec<usize>> {
    let categories = features.iter().filter(|feature| feature.is_category).count();
    // From the likeliest reading to the least: every list is of an unordered category; an ordered
    // category's last label occurred in training; it need not have.
    type Fits = fn(&Seen, usize) -> bool;
    let readings: [Fits; 3] = [
        |seen, labels| seen.is_category && seen.greatest_code.is_some_and(|it| it < labels.max(1)),
        |seen, labels| {
            seen.greatest_code
                .is_some_and(|it| it < labels && (seen.is_category || it + 1 == labels))
        },
        |seen, labels| seen.greatest_code.is_some_and(|it| it < labels.max(1)),
    ];
    for fits in readings {
        let needs_list = |seen: &Seen| seen.is_category && lists.len() >= categories;
        match matchings(features, lists, fits, needs_list) {
            Matchings::None => {}
            Matchings::One(owners) => return Ok(owners),
            Matchings::Several => break,
        }
    }
    Err(Refusal::unsupported(
        "the file does not say which features the labels in `pandas_categorical` belong to",
        "remove that last line of the file and give codes as inputs, or train with every category \
         as an unordered pandas category",
    ))
}

enum Matchings {
    None,
    One(Vec<usize>),
    Several,
}

/// The ways to give the lists, in order, to features that they fit.
fn matchings(
    features: &[Seen],
    lists: &[Vec<String>],
    fits: impl Fn(&Seen, usize) -> bool,
    needs_list: impl Fn(&Seen) -> bool,
) -> Matchings {
    const MOST_PAIRS: usize = 1 << 28;
    let width = lists.len() + 1;
    if width.saturating_mul(features.len()) > MOST_PAIRS {
        return Matchings::Several;
    }
    // `ways[f * width + l]` counts, up to 2, the ways to give the first `l` lists to the first `f`
    // features.
    let mut ways = vec![0_u8; (features.len() + 1) * width];
    ways[0] = 1;
    let by_skipping = |ways: &[u8], feature: usize, given: usize| {
        if needs_list(&features[feature]) { 0 } else { ways[feature * width + given] }
    };
    for (feature, seen) in features.iter().enumerate() {
        for given in 0..width {
            let last = given.checked_sub(1).filter(|&last| fits(seen, lists[last].len()));
            let by_taking = last.map_or(0, |last| ways[feature * width + last]);
            ways[(feature + 1) * width + given] =
                (by_skipping(&ways, feature, given) + by_taking).min(2);
        }
    }
    match ways[ways.len() - 1] {
        0 => Matchings::None,
        1 => {
            let mut owners = Vec::new();
            for feature in (0..features.len()).rev() {
                if by_skipping(&ways, feature, lists.len() - owners.len()) == 0 {
                    owners.push(feature);
                }
            }
            owners.reverse();
            Matchings::One(owners)
        }
        _ => Matchings::Several,
    }
}
